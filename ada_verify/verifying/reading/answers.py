"""An answer as a fixed shape with numbers in its holes. Equal shapes and numbers mean equal answers."""

from dataclasses import dataclass, replace

from ada_verify.kernel.terms import Term
from ada_verify.verifying.reading.values import (
    ONE,
    ZERO,
    Container,
    Formatted,
    Number,
    NumpyTruth,
    Unreadable,
    is_constant,
)
from ada_verify.verifying.reading.walk import Walk


@dataclass
class RaisedAnswer(Exception):
    """A `raise` in the code that is being read. The analyst sees it, so it is an answer."""

    kind: type
    arguments: tuple[object, ...]
    is_from_none: bool = False


@dataclass(frozen=True)
class Shape:
    """`kind` is the answer's type. `labels` are a constant itself, a dict's keys or an f-string's pieces."""

    kind: type
    labels: tuple[object, ...] = ()
    parts: tuple["Shape", ...] = ()
    is_numpy: bool = False

    def __str__(self) -> str:
        parts = list(map(str, self.parts))
        if self.kind is Formatted:
            return "f" + repr(
                "".join(
                    "{" + parts.pop(0) + "}" if isinstance(each, tuple) else str(each) for each in self.labels
                )
            )
        if self.kind is dict:
            return (
                "{"
                + ", ".join(f"{key!r}: {part}" for key, part in zip(self.labels, parts, strict=True))
                + "}"
            )
        if self.kind in (tuple, list):
            return ("({})" if self.kind is tuple else "[{}]").format(", ".join(parts))
        if issubclass(self.kind, Exception):
            return f"raise {self.kind.__name__}({', '.join(parts)})"
        return repr(self.labels[0]) if self.labels else self.kind.__name__


def shape_of(walk: Walk, answer: object, numbers: list[Number], kept: set[int]) -> Shape:
    """The answer's numbers go to the list. `kept` has the ids of all that has another owner."""

    def shapes(parts: tuple[object, ...]) -> tuple[Shape, ...]:
        return tuple(shape_of(walk, part, numbers, kept) for part in parts)

    match answer:
        case Number(is_float=is_float, is_numpy=is_numpy):
            numbers.append(answer)
            return Shape(float if _is_set(walk, is_float) else int, is_numpy=_is_set(walk, is_numpy))
        case NumpyTruth(value, is_numpy):
            return Shape(bool, (value,), is_numpy=_is_set(walk, is_numpy))
        case RaisedAnswer(kind, arguments, is_from_none):
            # An exception prints some arguments by repr, which shows whether a number is NumPy's.
            if not all(isinstance(each, str | Formatted) for each in arguments):
                raise Unreadable("an exception is read with texts as its arguments; use an f-string")
            return Shape(kind, (is_from_none,), shapes(arguments))
        case Formatted(pieces):
            labels = tuple(piece if isinstance(piece, str) else piece[1:] for piece in pieces)
            # Only a repr shows whose scalar a number is, and its label has that.
            shown = tuple(replace(each[0], is_numpy=ZERO) for each in pieces if isinstance(each, tuple))
            return Shape(Formatted, labels, shapes(shown))
        case Container(kind, values, keys) if kind is not range:
            if kind is not tuple and id(answer) in kept:
                raise Unreadable(
                    "the analyst could change this list or dict, which is shared; return a new one"
                )
            kept.add(id(answer))
            return Shape(kind, keys, shapes(values))
    if not is_constant(answer):
        raise Unreadable(
            "an answer must be a number, a truth value, a text or None, or a tuple or dict of them"
        )
    return Shape(type(answer), (answer,))


def _is_set(walk: Walk, flag: Term) -> bool:
    """The analyst can tell 0, 0.0 and np.float64(0) apart, so a type that varies splits the path."""
    match flag.op, flag.args:
        case "number", _:
            return flag == ONE
        case "if", (condition, chosen, otherwise):
            holds = walk.decide(condition, walk.type_tests.get(condition, condition))
            return _is_set(walk, chosen if holds else otherwise)
        case "max", parts:
            return any(_is_set(walk, part) for part in parts)
    return walk.decide(flag >= 1, flag >= 1)
