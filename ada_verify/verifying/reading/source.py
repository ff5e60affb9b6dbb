"""From a class and its functions to syntax trees, with checks that the trees are what really runs."""

import ast
import builtins
import inspect
import linecache
import warnings
from abc import ABC, ABCMeta
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FunctionType

from ada_verify.verifying.program import SourceLine
from ada_verify.verifying.reading.values import Unreadable

# Python records these about a class, and none of them changes how it behaves.
_RECORDS = {"dict", "weakref", "module", "doc", "firstlineno", "static_attributes", "abstractmethods"}
_RECORDS |= {"annotations", "annotate_func", "annotations_cache", "match_args"}
_RECORDS |= {"dataclass_params", "dataclass_fields"}
# These run only if the code that is read calls them by name, or not at all.
_HARMLESS_METHODS = {"init", "post_init", "repr", "str", "eq", "hash", "call", "len", "replace"}

_NOT_PLAIN = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def require_plain_class(mechanism: object) -> type:
    if not isinstance(mechanism, type):
        raise Unreadable(
            "only a class is read; name the class that has __init__ and answer", line_of(mechanism)
        )
    for each in mechanism.__mro__:
        if type(each) not in (type, ABCMeta):
            raise Unreadable("a metaclass can change what a class does; leave it out", line_of(mechanism))
        if each not in (object, ABC) and (hook := _special_name(each, _RECORDS | _HARMLESS_METHODS)):
            where = line_of(vars(each)[hook]) or line_of(mechanism)
            raise Unreadable(f"{each.__name__}.{hook} changes how the class behaves; leave it out", where)
        if "answer_many" in vars(each):
            raise Unreadable(
                "answer_many answers queries too, and only answer is read; leave it out",
                line_of(vars(each)["answer_many"]),
            )
        if type(vars(each).get("states_intervals", False)) is not bool:
            raise Unreadable("a game reads states_intervals; make it a plain True or False")
    return mechanism


def require_plain_exception(kind: object) -> type:
    if type(kind) is not type or not issubclass(kind, Exception):
        raise Unreadable("raise an Exception that is made on the spot, as in raise RuntimeError('spent')")
    for each in kind.__mro__:
        is_built_in = getattr(builtins, each.__name__, None) is each
        if not is_built_in and (hook := _special_name(each, _RECORDS)):
            raise Unreadable(f"{each.__name__}.{hook} is not read; leave the exception's class empty")
    return kind


def _special_name(owner: type, allowed: set[str]) -> str | None:
    special = (name for name in vars(owner) if name.startswith("__") and name.endswith("__"))
    return next((name for name in special if name[2:-2] not in allowed), None)


def line_of(thing: object) -> SourceLine | None:
    """Where a function or a class is defined, for messages."""
    if isinstance(thing, FunctionType):
        return SourceLine(thing.__code__.co_filename, thing.__code__.co_firstlineno)
    if isinstance(thing, type):
        with suppress(OSError, TypeError, SyntaxError):
            return SourceLine(inspect.getfile(thing), inspect.getsourcelines(thing)[1])
        return next(
            filter(None, (line_of(each) for each in vars(thing).values() if type(each) is FunctionType)), None
        )
    return None


def body_of(function: FunctionType) -> list[ast.stmt]:
    """The function's statements, if they compile to the very code that runs."""
    code, where = function.__code__, line_of(function)
    if set(code.co_freevars) - {"__class__"} or code.co_flags & _NOT_PLAIN:
        raise Unreadable(
            f"{code.co_name} is a closure, a decorator's wrapper or a generator; write it as a plain def",
            where,
        )
    if type(function.__globals__) is not dict or getattr(function, "__builtins__", None) is not vars(
        builtins
    ):
        raise Unreadable(f"the globals of {code.co_name} are not a plain module's", where)
    linecache.checkcache(code.co_filename)
    text = "".join(linecache.getlines(code.co_filename))
    if not text:
        return _dataclass_init(code)
    definitions, codes = _compiled(text)
    if code.co_name == "<lambda>":
        raise Unreadable("a lambda is not read; write it as a def", where)
    if code not in codes or (code.co_name, code.co_firstlineno) not in definitions:
        raise Unreadable(f"{code.co_name} differs from its file, which has changed; load it again", where)
    definition = definitions[code.co_name, code.co_firstlineno]
    for node in ast.walk(definition):
        if isinstance(node, ast.Global | ast.Nonlocal):  # It has its effect even if it never runs.
            raise Unreadable(
                "global is not read; keep the state in self", SourceLine(code.co_filename, node.lineno)
            )
    return definition.body


def signature_of(function: FunctionType) -> inspect.Signature:
    """Taken from a bare copy, since a function's attributes can make it report any signature."""
    if len(function.__defaults__ or ()) > function.__code__.co_argcount:
        raise Unreadable(f"{function.__name__} has more defaults than arguments", line_of(function))
    bare = FunctionType(function.__code__, {}, None, function.__defaults__, function.__closure__)
    bare.__kwdefaults__ = function.__kwdefaults__
    return inspect.signature(bare)


def _dataclass_init(code: CodeType) -> list[ast.stmt]:
    """The `__init__` that `dataclass` writes has no file, so it is written again here and compared."""
    owner, *names = code.co_varnames or ("self",)
    lines = [f"{owner}.{name} = {name}" for name in names]
    lines += [f"{owner}.__post_init__()"] * ("__post_init__" in code.co_names)
    definitions, codes = _compiled(f"def f({', '.join([owner, *names])}):\n " + "\n ".join(lines or ["pass"]))
    for written in codes:
        if all(
            getattr(written, part) == getattr(code, part) for part in ("co_code", "co_names", "co_consts")
        ):
            return definitions["f", 1].body
    raise Unreadable(f"{code.co_name} has no source to read; write it out in a file")


@lru_cache(maxsize=64)
def _compiled(text: str) -> tuple[dict[tuple[str, int], ast.FunctionDef], list[CodeType]]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree, module = ast.parse(text), compile(text, "", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return {}, []
    _mangle_private_attributes(tree)
    definitions = {
        (node.name, min([node.lineno, *(each.lineno for each in node.decorator_list)])): node
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef)
    }
    return definitions, list(_codes_in(module))


def _mangle_private_attributes(tree: ast.Module) -> None:
    """Within a class C, Python reads `self.__x` as `self._C__x`. Inner classes go first."""
    for owner in reversed([node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]):
        for node in ast.walk(owner):
            if (
                isinstance(node, ast.Attribute)
                and node.attr.startswith("__")
                and not node.attr.endswith("__")
            ):
                # A class whose name is all underscores changes nothing, and this then stays refused.
                node.attr = f"_{stem}{node.attr}" if (stem := owner.name.lstrip("_")) else "__unread__"


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield inner
            yield from _codes_in(inner)
