"""Reading statements and calls of the user's own functions."""

import ast
import math
from types import FunctionType
from typing import Any

import numpy as np

from ada_verify.verifying.program import SourceLine
from ada_verify.verifying.reading import operators, source
from ada_verify.verifying.reading.answers import RaisedAnswer
from ada_verify.verifying.reading.expressions import ExpressionReader, Frame
from ada_verify.verifying.reading.values import (
    Container,
    Handle,
    Number,
    Slice,
    Unreadable,
    from_python,
    items,
)

# Calls may nest this deep, which also ends any recursion.
_DEEPEST_CALL = 12

_IMPORTABLE = {"math": math, "numpy": np}
_INSTEAD: dict[type, str] = {
    ast.While: "a while loop is not read; loop over a fixed list instead",
    ast.Try: "try is not read; test for the case with if",
    ast.FunctionDef: "a function inside a function is not read; make it a method",
}


class NotBuilt(Exception):
    """`__init__` turns these parameters away, so there is no mechanism to prove anything about."""


class _Return(Exception):
    def __init__(self, value: object) -> None:
        self.value = value


class _Break(Exception):
    pass


class _Continue(Exception):
    pass


class MethodReader(ExpressionReader):
    """Follows one path through one call. `line` is the last statement that the outermost function began."""

    line: SourceLine
    _depth = 0

    def run_function(self, function: FunctionType, arguments: list[Any], named: dict[str, Any]) -> Any:
        if self._depth >= _DEEPEST_CALL:
            raise Unreadable("calls nest too deeply here; write it without recursion")
        body, frame = source.body_of(function), Frame(function, _bound(function, arguments, named))
        self._depth += 1
        try:
            self._run(body, frame)
        except _Return as returned:
            return returned.value
        finally:
            self._depth -= 1
        return None

    def _run(self, body: list[ast.stmt], frame: Frame) -> None:
        for node in body:
            if self._depth == 1:
                self.line = frame.line(node)
            try:
                self._execute(node, frame)
            except Unreadable as error:
                error.where = error.where or frame.line(node)
                raise

    def _execute(self, node: ast.stmt, frame: Frame) -> None:
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(ast.Name(), _, None):
                pass
            case ast.Expr(value) | ast.AnnAssign(ast.Attribute(value), _, None):
                self.value(value, frame)
            case ast.Assign([ast.Tuple() as target], ast.GeneratorExp() as generator):
                self.store(target, self.listed(generator, frame), frame)
            case ast.Assign(targets, value):
                assigned = self.value(value, frame)
                for each in targets:
                    self.store(each, assigned, frame)
            case ast.AnnAssign(annotated, _, ast.expr() as value):
                self.store(annotated, self.value(value, frame), frame)
            case ast.AugAssign(ast.Name() | ast.Attribute(ast.Name()) as changed, op, value):
                if isinstance(old := self.value(changed, frame), Slice):
                    raise Unreadable("this changes an array in place; write it as x = x + y")
                new = operators.operate(self.walk, op, old, self.value(value, frame))
                if isinstance(new, Number):
                    self.walk.note(new, frame.line(node))
                self.store(changed, new, frame)
            case ast.If(test, body, otherwise):
                self._run(body if self.holds(test, frame) else otherwise, frame)
            case ast.For():
                self._loop(node, frame)
            case ast.Break() | ast.Continue():
                raise _Break if isinstance(node, ast.Break) else _Continue
            case ast.Return(returned):
                raise _Return(returned and self.value(returned, frame))
            case ast.Import([ast.alias(module, alias)]) if module in _IMPORTABLE:
                self.store(ast.Name(alias or module), _IMPORTABLE[module], frame)
            case ast.Assert(test):
                self._assert(test, frame)
            case ast.Raise() if self.walk.shared.is_building:
                self._turn_away()
            case ast.Raise(ast.Call(kind, arguments, []), None | ast.Constant(None) as cause):
                exception = source.require_plain_exception(self.value(kind, frame))
                raise RaisedAnswer(
                    exception, tuple([self.value(each, frame) for each in arguments]), bool(cause)
                )
            case ast.Raise(ast.Name() as kind, None):
                raise RaisedAnswer(source.require_plain_exception(self.value(kind, frame)), ())
            case ast.AugAssign():
                raise Unreadable("only local names and self.name may be assigned")
            case _:
                first_line = ast.unparse(node).partition("\n")[0]
                raise Unreadable(_INSTEAD.get(type(node), f"`{first_line:.40}` is not read; leave it out"))

    def _loop(self, node: ast.For, frame: Frame) -> None:
        for item in self.looped(node.iter, frame):
            self.store(node.target, item, frame)
            try:
                self._run(node.body, frame)
            except _Break:
                return
            except _Continue:
                continue
        self._run(node.orelse, frame)

    def _assert(self, test: ast.expr, frame: Frame) -> None:
        """`python -O` drops an assert, so one is read only if dropping it would change nothing."""
        before = dict(frame.names), dict(self.instance.written), len(self.walk.draws)
        try:
            holds = self.holds(test, frame)
        except RaisedAnswer:
            holds = False
        if not holds and self.walk.shared.is_building:
            self._turn_away()
        if not holds or before != (frame.names, self.instance.written, len(self.walk.draws)):
            raise Unreadable("an assert that may fail, or that has an effect, is not read; use if and raise")

    def _turn_away(self) -> None:
        if not self.walk.is_at_start:
            raise Unreadable("whether __init__ raises must depend on n and the parameters alone")
        raise NotBuilt

    def store(self, target: ast.expr, value: object, frame: Frame) -> None:
        match target:
            case ast.Name(name) if not name.startswith("__") and (
                frame.in_comprehension or frame.is_local(name)
            ):
                frame.names[name] = value
            case ast.Attribute(owner, name) if (
                not frame.in_comprehension and self.value(owner, frame) is Handle.SELF
            ):
                self.instance.set(name, value)
            case ast.Tuple(targets) | ast.List(targets) if len(items(value)) == len(targets):
                for inner, item in zip(targets, items(value), strict=True):
                    self.store(inner, item, frame)
            case _:
                raise Unreadable("only local names and self.name may be assigned, one value each")


def _bound(function: FunctionType, arguments: list[Any], named: dict[str, Any]) -> dict[str, Any]:
    """The function's local names as the call begins."""
    signature = source.signature_of(function)
    try:
        names = dict(signature.bind(*arguments, **named).arguments)
    except TypeError as error:
        raise Unreadable(f"{function.__name__} cannot be called so: {error}") from None
    for name, parameter in signature.parameters.items():
        if parameter.kind is parameter.VAR_POSITIONAL:
            names[name] = Container(tuple, names.get(name, ()))
        elif parameter.kind is parameter.VAR_KEYWORD:
            names[name] = Container(dict, tuple(names.get(name, {}).values()), tuple(names.get(name, {})))
        elif name not in names:
            names[name] = from_python(parameter.default)
    return names
