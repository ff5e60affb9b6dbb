"""Ranges of integers in translated text: below a sum, after "for", and where dots stand for terms."""

import re
from typing import NamedTuple

from ada_verify.errors import InputError
from ada_verify.notation.reading.latex.factors import NAME, mentions

_END = r"[^=<>,]+"
_LETTERS = rf"(?P<letters>{NAME}(?:, ?{NAME})*)"
_FROM, _TO = rf"(?P<low>{_END}) (?P<after><=?) ", rf" (?P<before><=?) (?P<high>{_END})"
_WITH_AN_UPPER_END = rf"{_LETTERS} = (?P<low>[^=<>]+)"
_WHOLE_RANGES = [
    rf"(?P<letters>(?:{NAME}, ?)*)\((?P<last>{NAME}) in Z and (?P<low>{_END}) <= (?P=last){_TO}\)",
    rf"{_FROM}{_LETTERS}{_TO}",
    rf"{_LETTERS} = (?P<low>{_END}), ?\.\.\., ?(?P<high>{_END})",
    rf"{_LETTERS} (?P<after>>=?) (?P<low>{_END})",
    rf"{_LETTERS} in Z",
]
_SUBSCRIPT = r"_([^\W_]+|\([^()]*\))"
_NO_PATTERN = r"the terms that the dots stand for are unclear; write a sum, or a condition on x_i"


class IntegerRange(NamedTuple):
    letter: str
    low: str
    high: str


def ranges_in(below: str, above: str = "") -> list[IntegerRange]:
    """The ranges that the limits of a sum give, from the outermost. It is empty if they give none."""
    if not above and (pair := re.fullmatch(rf"({_END} <=? ({NAME})) (<=? {NAME}( <=? {_END}))", below)):
        return ranges_in(pair[1] + pair[4]) + ranges_in(f"{pair[2]} {pair[3]}")  # As in 1 <= i < j <= n.
    for form in [_WITH_AN_UPPER_END] if above else _WHOLE_RANGES:
        if found := re.fullmatch(form, below.strip()):
            parts = found.groupdict()
            low, high = parts.get("low", "-inf"), above or parts.get("high", "inf")
            if "..." in below:
                require_upward(low, high)
            elif _surely_runs_downward(low, high):
                raise _downward(low, high)
            if parts.get("after") in ("<", ">"):
                low = str(int(low) + 1) if low.isdecimal() else f"{low} + 1"
            high += " - 1" * (parts.get("before") == "<" and high != "inf")
            letters = re.findall(NAME, parts["letters"] + parts.get("last", ""))
            return [IntegerRange(letter, low, high) for letter in letters]
    return []


def membership(member: str, elements: list[str]) -> str:
    """That the member is in the set with these elements, which may be LOW, ..., HIGH."""
    elements = [each.strip() for each in elements]
    if "..." not in elements:
        return "({})".format(" or ".join(f"{member} = {each}" for each in elements))
    if elements[1:-1] != ["..."] or "..." in (elements[0], elements[-1]):
        raise InputError(r"the members that the dots stand for are unclear; write \{1, \dots, n\}")
    low, _, high = elements
    if re.search(r"[./^]", low) or re.search(r"\.|/\(*[^\d(]", high):
        raise InputError("dots in a set stand for whole numbers; for a grid, write k/n and give k a range")
    require_upward(low, high)
    return f"({member} in Z and {low} <= {member} <= {high})"


def require_upward(first: str, last: str) -> None:
    """Refuse n, ..., 1 and n, ..., n - k. Such a range would be empty, and anything would hold on it."""
    is_to_a_number = last.isdigit() or last.startswith("-")
    if _surely_runs_downward(first, last) or (is_to_a_number and not re.match(r"-|\d+$", first)):
        raise _downward(first, last)


def _surely_runs_downward(first: str, last: str) -> bool:
    first, last = first.replace(" ", ""), last.replace(" ", "")
    if re.fullmatch(r"-?\d+", first) and re.fullmatch(r"-?\d+", last):
        return int(first) > int(last)
    if first.startswith("-") or first.isdigit():
        return False
    return (
        last in ("0", "1")
        or last.startswith(f"{first}-")
        or first.startswith(f"{last}+")
        or (first.endswith(f"*{last}"))
    )


def _downward(first: str, last: str) -> InputError:
    return InputError(f"a range must run upward, or it is empty; write it from {last} to {first}")


def _progression(first: str, last: str) -> tuple[str, int, str]:
    """What the two terms share, with _# for the subscript in which they differ, and its two values."""
    for number in re.findall(r"_(\d+)(?!\w)", first):
        shape = re.sub(rf"_{number}(?!\w)", "_#", first)
        if (high := _subscript_in(shape, last)) is not None:
            require_upward(number, high)
            return shape, int(number), high
    raise InputError(_NO_PATTERN)


def _subscript_in(shape: str, term: str) -> str | None:
    start, *rest = map(re.escape, shape.split("_#"))
    found = re.fullmatch(start + _SUBSCRIPT + r"_\1".join(rest), term)
    return found and found[1].removeprefix("(").removesuffix(")")


def _over(form: str, shape: str, low: int, high: str) -> str:
    index = "j" if mentions(f"{shape} {high}", "i") else "i"
    if mentions(f"{shape} {high}", index):
        raise InputError(_NO_PATTERN)
    return f"{form}({shape.replace('#', index)}, {index}, {low}, {high})"


def with_a_sum_for_dots(before: list[tuple[str, str]], last: str) -> list[tuple[str, str]]:
    """`before` are the terms before "+ ... + last", each after its sign. Those that it continues join it."""
    shape, low, high = _progression(before[-1][1], last)
    kept, sign, low = list(before), "", low + 1
    while kept and (subscript := _subscript_in(shape, kept[-1][1])) is not None:
        (sign, _), low = kept.pop(), low - 1
        if subscript != str(low) or "-" in sign or shape.startswith("-"):
            raise InputError(_NO_PATTERN)
    return [*kept, (sign, _over("sum", shape, low, high))]


def with_conditions_for_dots(items: list[str]) -> list[str]:
    """The items of a list, where "x_1, ..., x_n > 0" is one condition on every term."""
    for at in (at for at in range(1, len(items) - 1) if items[at].strip() == "..."):
        first = re.fullmatch(rf"(.* [<>]=? )?({NAME})", items[at - 1].strip())
        last = re.fullmatch(rf"({NAME}(?:\([^()]*\))?)( (?:[<>!]?=|[<>]|in) .*)", items[at + 1].strip())
        # In "0 < y, x_1, ..., x_n < 1" the bounds may be shared, so its dots are left to be refused.
        may_share_bounds = at > 1 and re.fullmatch(rf".* [<>]=? {NAME}", items[at - 2])
        if first and last and not may_share_bounds:
            shape, low, high = _progression(first[2], last[1])
            condition = _over("all", (first[1] or "") + shape + last[2], low, high)
            return with_conditions_for_dots([*items[: at - 1], condition, *items[at + 2 :]])
    return items
