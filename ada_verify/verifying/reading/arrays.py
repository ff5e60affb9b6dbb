"""A query's values, and arrays that are computed from them one record at a time.

The mean of such an array is the mean of another function of the record. Once that function is moved and
stretched into [0, 1], it is a query like any other, whose mean one record moves only a little.
"""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from ada_verify.kernel.sorts import REAL
from ada_verify.kernel.syntax import between
from ada_verify.kernel.terms import Term, as_term, subterms
from ada_verify.verifying.program import VALUE
from ada_verify.verifying.reading import floats
from ada_verify.verifying.reading.building import built, replaced
from ada_verify.verifying.reading.values import ONE, ZERO, Number, Slice, Unreadable
from ada_verify.verifying.reading.walk import Walk, follows

_HALF = as_term(Fraction(1, 2))


def elementwise(meaning: Callable[..., Number]) -> Callable[..., Number | Slice]:
    """A meaning for numbers, extended to arrays as NumPy does it."""

    def extended(walk: Walk, /, *operands: Any, **named: Any) -> Number | Slice:
        arrays = [each for each in operands if isinstance(each, Slice)]
        if not arrays:
            return meaning(walk, *operands, **named)
        if any(
            each.entry is None or (each.low, each.high) != (arrays[0].low, arrays[0].high) for each in arrays
        ):
            raise Unreadable("the data may be used only through the mean or the sum of query(records)")
        if any(each.holds_bools for each in arrays):
            raise Unreadable("an array of truth values is read only when it is counted or averaged")
        for other in (each for each in (*operands, *named.values()) if not isinstance(each, Slice | None)):
            if not (
                isinstance(other, Number) and all(map(walk.shared.is_public, (other.term, other.is_float)))
            ):
                raise Unreadable("a query's values may be combined only with n, parameters and constants")
        entries = (each.entry if isinstance(each, Slice) else each for each in operands)
        return replace(arrays[0], entry=meaning(walk, *entries, **named))

    return extended


def mean(walk: Walk, array: object) -> Number:
    if not isinstance(array, Slice) or array.entry is None:
        raise Unreadable("only the values of query(records) may be averaged or added up")
    entry = array.entry.term
    is_indicator = entry.op == "if" and entry.args[1:] == (ONE, ZERO)
    if walk.shared.may_jump(array.entry) and not is_indicator:
        raise Unreadable(
            "rounding may move these values by a whole step; count or average each comparison by itself"
        )
    least, most = (ZERO, ONE) if entry == VALUE else (_bound(walk, entry, -1), _bound(walk, entry, 1))
    walk.require(least < most, "these values may all be the same", on_every_path=True)
    width = built("sub", most, least)
    unit_entry = built("div", built("sub", entry, least), width)
    unit_mean = walk.mean(array.low, array.high, unit_entry, array.entry.in_python)
    term = built("add", least, built("mul", width, unit_mean))
    # Each way of adding up the values rounds differently, so no two places in the code share a rounding.
    place = f"at {walk.line} {walk.column}"
    if entry == VALUE or is_indicator:
        return Number(term, built("min", ONE, floats.rounded(term, place)), is_numpy=ONE)
    return Number(term, floats.unknown(term, place), is_numpy=ONE)


def _bound(walk: Walk, entry: Term, side: int) -> Term:
    """The tightest upper bound on the entries among a few guesses, or for side -1 the tightest lower one."""

    def is_within(inner: Term, outer: Term) -> bool:
        return follows(
            inner <= outer if side == 1 else outer <= inner, [*walk.shared.given, between(0, VALUE, 1)]
        )

    constants = [part for part in subterms(entry) if part.sort == REAL and walk.shared.is_public(part)]
    guesses = dict.fromkeys([*constants, *(replaced(entry, VALUE, value) for value in (ZERO, ONE, _HALF))])
    best = None
    for guess in (each for each in guesses if is_within(entry, each)):
        best = guess if best is None or (is_within(guess, best) and not is_within(best, guess)) else best
    if best is None:
        raise Unreadable("found no bound on these values; clip them with np.clip")
    return best
