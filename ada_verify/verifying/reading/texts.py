"""Texts with values in them. Only formats that can never raise are read."""

import re
from collections.abc import Iterable, Sequence
from string import Formatter

from ada_verify.verifying.reading.values import (
    ONE,
    ZERO,
    Container,
    Formatted,
    Number,
    NumpyTruth,
    Unreadable,
)

# These suit every int and every float.
_NUMBER_FORMAT = re.compile(r"[<>^]?\+?\d{0,2},?((\.\d{1,2})?[efg%])?", re.ASCII)
_PERCENT_FIELD = re.compile(r"%(d|s|(?:\.\d{1,2})?[efg])", re.ASCII)

_ADVICE = "a text is read with other texts in it, and with numbers in plain formats such as :.3f"


def shown(value: object, conversion: str = "", spec: object = "") -> str | Formatted:
    """One field of an f-string. The repr of a number shows whether it is NumPy's, so that must be known."""
    match value, conversion, spec:
        case Number(), "", str() if _NUMBER_FORMAT.fullmatch(spec) or (spec == "d" and value.is_whole):
            return Formatted(((value, spec),))
        case Number(), "r", "" if value.is_numpy in (ZERO, ONE):
            return Formatted(((value, f"!r {value.is_numpy.label}"),))
        case NumpyTruth(), "", "":
            return str(value.value)
        case str(), "r", "":
            return repr(value)
        case None | bool() | str(), "", "":
            return str(value)
        case Formatted(), "", "":
            return value
    raise Unreadable(_ADVICE)


def concatenated(texts: Iterable[object]) -> str | Formatted:
    pieces: list[str | tuple[Number, str]] = []
    for each in texts:
        if not isinstance(each, str | Formatted):
            raise Unreadable(_ADVICE)
        pieces += [each] if isinstance(each, str) else each.pieces
    plain = [piece for piece in pieces if isinstance(piece, str)]
    return "".join(plain) if len(plain) == len(pieces) else Formatted(tuple(pieces))


def with_format(template: str, values: Sequence[object]) -> str | Formatted:
    """`template.format(*values)`, where no field has a name or a number."""
    try:
        parts = list(Formatter().parse(template))
    except ValueError:
        raise Unreadable(_ADVICE) from None
    if [name for _, name, _, _ in parts if name is not None] != [""] * len(values):
        raise Unreadable("format is read with one {} for each value; use an f-string")
    left = list(values)
    return concatenated(
        each
        for before, name, spec, conversion in parts
        for each in (before, "" if name is None else shown(left.pop(0), conversion or "", spec))
    )


def with_percent(template: str, held: object) -> str | Formatted:
    values = held.values if isinstance(held, Container) and held.kind is tuple else (held,)
    first, *rest = _PERCENT_FIELD.split(template)
    if len(rest) != 2 * len(values) or "%" in "".join([first, *rest]):
        raise Unreadable("% is read with one %s, %d or %f for each value; use an f-string")
    fields = zip(values, rest[::2], rest[1::2], strict=True)
    return concatenated(
        [first, *(each for x, spec, after in fields for each in (shown(x, "", spec.strip("s")), after))]
    )
