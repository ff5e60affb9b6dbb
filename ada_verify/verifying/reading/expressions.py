"""Reading expressions, in the order in which Python evaluates them."""

import ast
import builtins
import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from types import FunctionType, ModuleType, UnionType
from typing import Any

from ada_verify.verifying.program import VALUE, SourceLine
from ada_verify.verifying.reading import library, operators, texts
from ada_verify.verifying.reading.answers import RaisedAnswer
from ada_verify.verifying.reading.objects import Getter, Instance, Parents, from_outside, member, unknown_call
from ada_verify.verifying.reading.state import UNSET
from ada_verify.verifying.reading.values import (
    BoundMethod,
    Container,
    Handle,
    Number,
    Slice,
    Unreadable,
    from_python,
    items,
    number,
    whole,
)
from ada_verify.verifying.reading.walk import Walk

# One path may evaluate this many expressions, which bounds nested loops.
_MOST_STEPS = 20_000
# These take all of a generator expression at once, so it can be read as a list.
_CONSUMERS = (sum, min, max, tuple, list)


@dataclass
class Frame:
    function: FunctionType
    names: dict[str, Any]
    in_comprehension: bool = False

    def line(self, node: ast.expr | ast.stmt) -> SourceLine:
        return SourceLine(self.function.__code__.co_filename, node.lineno)

    def is_local(self, name: str) -> bool:
        """Python decides this for the whole function, even by statements that never run."""
        return name in self.function.__code__.co_varnames + self.function.__code__.co_cellvars


class ExpressionReader(ABC):
    def __init__(self, walk: Walk, instance: Instance) -> None:
        self.walk, self.instance, self._steps = walk, instance, 0

    @abstractmethod
    def run_function(self, function: FunctionType, arguments: list[Any], named: dict[str, Any]) -> Any: ...

    @abstractmethod
    def store(self, target: ast.expr, value: object, frame: Frame) -> None: ...

    def value(self, node: ast.expr, frame: Frame) -> Any:
        self._steps += 1
        try:
            if self._steps > _MOST_STEPS:
                raise Unreadable("this takes too many steps to write out; shorten the loops")
            found = self._value(node, frame)
        except Unreadable as error:
            error.where = error.where or frame.line(node)
            raise
        self.walk.line, self.walk.column = frame.line(node), node.col_offset
        if isinstance(found, Number):
            self.walk.note(found, frame.line(node))
        return found

    def holds(self, node: ast.expr, frame: Frame) -> bool:
        return operators.truth(self.walk, self.value(node, frame))

    def _value(self, node: ast.expr, frame: Frame) -> Any:
        def of(inner: ast.expr | None) -> Any:
            return None if inner is None else self.value(inner, frame)

        walk = self.walk
        match node:
            case ast.Constant(value):
                return from_python(value)
            case ast.Name(name):
                return self._named(name, frame)
            case ast.Attribute(owner, name):
                return self.attribute(of(owner), name)
            case ast.NamedExpr(target, assigned) if not frame.in_comprehension:
                self.store(target, result := of(assigned), frame)
                return result
            case ast.Tuple(elements) | ast.List(elements):
                return Container(tuple if isinstance(node, ast.Tuple) else list, tuple(map(of, elements)))
            case ast.ListComp():
                return self.listed(node, frame)
            case ast.Dict(keys, values) if all(keys):
                pairs = [
                    (operators.new_key(of(key)), of(each)) for key, each in zip(keys, values, strict=True)
                ]
                return Container(dict, tuple(dict(pairs).values()), tuple(dict(pairs)))
            case ast.JoinedStr(pieces):
                return texts.concatenated(map(of, pieces))
            case ast.FormattedValue(field, conversion, spec):
                return texts.shown(
                    of(field), "" if conversion == -1 else chr(conversion), of(spec) if spec else ""
                )
            case ast.Subscript(owner, ast.Slice(low, high, None)):
                return operators.sliced(walk, of(owner), of(low), of(high))
            case ast.Subscript(owner, place):
                return operators.entry(of(owner), of(place))
            case ast.BinOp(left, op, right):
                a, b = of(left), of(right)
                if isinstance(op, ast.BitOr) and all(type(each) in (type, UnionType) for each in (a, b)):
                    return a | b
                return operators.operate(walk, op, a, b)
            case ast.UnaryOp(ast.Not(), operand):
                return not self.holds(operand, frame)
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                return operators.negated(of(operand)) if isinstance(sign, ast.USub) else number(of(operand))
            case ast.IfExp(test, chosen, otherwise):
                return of(chosen if self.holds(test, frame) else otherwise)
            case ast.BoolOp(connective, [*early, last]):
                for result in map(of, early):
                    if operators.truth(walk, result) == isinstance(connective, ast.Or):
                        return result
                return of(last)
            case ast.Compare(first, [ast.In() | ast.NotIn() as test_of_set], [ast.Set(members)]) if all(
                isinstance(each, ast.Constant) for each in members
            ):
                return operators.compare(
                    walk, test_of_set, of(first), Container(tuple, tuple(map(of, members)))
                )
            case ast.Compare(first, comparisons, others):
                a = of(first)
                for comparison, b in zip(comparisons, map(of, others), strict=True):
                    is_of_arrays = any(isinstance(side, Slice) for side in (a, b)) and None not in (a, b)
                    if is_of_arrays and len(comparisons) == 1:
                        return operators.compared_array(walk, comparison, a, b)
                    if not (outcome := operators.compare(walk, comparison, a, b)):
                        break
                    a = b
                return outcome
            case ast.Call():
                return self._call(node, frame)
        raise Unreadable(
            f"`{ast.unparse(node):.40}` is not read; write it with plain names, calls and operators"
        )

    def _named(self, name: str, frame: Frame) -> Any:
        if name.startswith("__"):
            raise Unreadable(f"Python treats {name} specially; choose a name without two leading underscores")
        if name in frame.names:
            return frame.names[name]
        if frame.is_local(name):
            raise Unreadable(f"{name} may be read before it is set")
        function = frame.function
        return from_outside(function.__globals__ if name in function.__globals__ else vars(builtins), name)

    def attribute(self, owner: object, name: str) -> Any:
        mechanism = self.instance.mechanism
        if name.startswith("__") and name not in ("__init__", "__post_init__"):
            raise Unreadable(f"Python treats {name} specially; choose a name without two leading underscores")
        if owner is Handle.SELF:
            found = self.instance.get(name)
        elif isinstance(owner, Parents):
            found = member(owner.classes, name, mechanism, on_self=True)
        elif isinstance(owner, type) and any(owner is each for each in mechanism.__mro__):
            found = member(owner.__mro__, name, owner, on_self=False)
        elif type(owner) is ModuleType:
            found = from_outside(vars(owner), name)
        else:
            found = library.attribute_of(self.walk, owner, name)
        if found is UNSET:
            raise Unreadable(f"the class has no attribute {name}")
        return self.run_function(found.function, [Handle.SELF], {}) if isinstance(found, Getter) else found

    def looped(self, node: ast.expr, frame: Frame) -> tuple[Any, ...]:
        """What a loop runs over. `enumerate` and `zip` can be used up, so they are read here alone."""
        match node:
            case ast.Call(ast.Name() as name, [first, *others], []) if self.value(name, frame) is zip:
                columns = [items(self.value(each, frame)) for each in (first, *others)]
            case ast.Call(ast.Name() as name, [first], []) if self.value(name, frame) is enumerate:
                values = items(self.value(first, frame))
                columns = [tuple(map(whole, range(len(values)))), values]
            case _:
                return items(self.value(node, frame))
        return tuple(Container(tuple, row) for row in zip(*columns, strict=False))

    def listed(self, node: ast.ListComp | ast.GeneratorExp, frame: Frame) -> Container:
        loop, results = node.generators[0], []
        if len(node.generators) > 1 or loop.is_async:
            raise Unreadable("a comprehension is read with one loop only")
        for item in self.looped(loop.iter, frame):
            inner = Frame(frame.function, dict(frame.names), in_comprehension=True)
            self.store(loop.target, item, inner)
            try:
                if all(self.holds(test, inner) for test in loop.ifs):
                    results.append(self.value(node.elt, inner))
            except RaisedAnswer:
                raise Unreadable("a raise inside a comprehension is not read; write a loop") from None
        return Container(list, tuple(results))

    def _call(self, node: ast.Call, frame: Frame) -> Any:
        function, arguments, named = self.value(node.func, frame), [], {}
        for each in node.args:
            if isinstance(each, ast.GeneratorExp) and any(function is known for known in _CONSUMERS):
                if len(node.args) + len(node.keywords) > 1:
                    raise Unreadable("a generator expression is read only as the one argument of a call")
                arguments.append(self.listed(each, frame))
            elif isinstance(each, ast.Starred):
                arguments += items(self.value(each.value, frame))
            else:
                arguments.append(self.value(each, frame))
        for keyword in node.keywords:
            given = self.value(keyword.value, frame)
            if keyword.arg is None and not (isinstance(given, Container) and given.kind is dict):
                raise Unreadable("** needs a dict")
            for name, held in (
                [(keyword.arg, given)] if keyword.arg else zip(given.keys, given.values, strict=True)
            ):
                if name in named or not isinstance(name, str):
                    raise Unreadable(f"the argument {name} is given twice, or is no name")
                named[name] = held
        if function is super and not named:
            return self._parents(arguments, frame)
        return self.apply(function, arguments, named)

    def _parents(self, arguments: list[Any], frame: Frame) -> Parents:
        code, closure = frame.function.__code__, frame.function.__closure__
        if not arguments and closure and code.co_argcount and not frame.in_comprehension:
            arguments = [closure[0].cell_contents, frame.names[code.co_varnames[0]]]
        classes = self.instance.mechanism.__mro__
        for place, each in enumerate(classes):
            if len(arguments) == 2 and arguments[0] is each and arguments[1] is Handle.SELF:
                return Parents(classes[place + 1 :])
        raise Unreadable("super() is read only in an ordinary method")

    def apply(self, function: Any, arguments: list[Any], named: dict[str, Any]) -> Any:
        if function is Handle.QUERY:
            if named or len(arguments) != 1 or not isinstance(arguments[0], Slice) or arguments[0].entry:
                raise Unreadable("the query must be given the sample, or a slice of it")
            return replace(arguments[0], entry=Number(VALUE, VALUE))
        meaning = library.meaning_of(function)
        if isinstance(function, BoundMethod):
            meaning, arguments = (
                function.function if function.is_meaning else None,
                [function.owner, *arguments],
            )
            if meaning is None:
                return self.run_function(function.function, arguments, named)  # type: ignore[arg-type]
        if meaning is not None:
            try:
                return meaning(self.walk, *arguments, **named)
            except TypeError:
                raise Unreadable(
                    "this call is not read with these arguments; leave out the optional ones"
                ) from None
        home = str(getattr(function, "__module__", None)).partition(".")[0]
        if type(function) is FunctionType and home not in (*sys.stdlib_module_names, "numpy", "scipy"):
            return self.run_function(function, arguments, named)
        raise unknown_call(getattr(function, "__name__", "this"))
