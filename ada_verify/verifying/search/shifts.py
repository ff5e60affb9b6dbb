"""Guesses at the shifts of a round's draws, read off the places where each draw is used."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice, product
from typing import TypeAlias

from ada_verify.kernel.terms import Term
from ada_verify.verifying.program import CodePath, Draw
from ada_verify.verifying.proof.certificate import Accounting
from ada_verify.verifying.search.differences import Combination, Differences, combined, summands, written
from ada_verify.verifying.search.labels import Label

# For one label, at most this many ways to shift the released or stored draws are tried.
_MOST_EXACT = 40
# At most this many sets of shifts are ranked for each of those.
_MOST_RANKED = 20_000

# The shift of each noise that moves.
Shifts: TypeAlias = Mapping[Term, Combination]
# A released or stored term, and how much larger it is to be in the second run.
_Output: TypeAlias = tuple[Term, Combination]


def margin(condition: Term) -> Term:
    """A term that is at least 0 where the comparison holds."""
    is_negated = condition.op == "not"
    left, right = (condition.args[0] if is_negated else condition).args
    return left - right if is_negated else right - left


def candidate_shifts(
    differences: Differences, label: Label, draws: Sequence[Draw], accounting: Accounting
) -> list[Shifts]:
    """Shifts of these draws that may bring the second run onto the first one's path, the cheapest first.

    A draw that is released or stored must make up its sum's difference exactly. Under pure accounting, a draw
    that is only compared needs to move just far enough to keep the comparison.
    """
    setting, paths = differences.setting, label.guides
    outputs: list[_Output] = [(number, {}) for path in paths for number in path.numbers]
    for path in () if label.then_stops else paths:
        offsets = {field: related.offset for field, related in differences.relation.items()}
        outputs += [(path.after[field], offset) for field, offset in offsets.items() if offset is not None]
    scales = {draw.noise: setting.value(draw.scale) for draw in draws}
    shown = [noise for noise in scales if any(term.mentions(noise) for term, _ in outputs)]

    def cost(noise: Term, shift: Combination) -> float:
        reach = setting.value(written(differences.reach(shift) or {})) / scales[noise]
        return reach if accounting == "pure" else reach**2

    def bounded(shifts: Iterable[Combination]) -> list[Combination]:
        distinct = {frozenset(shift.items()): shift for shift in shifts}.values()
        return [shift for shift in distinct if differences.reach(shift) is not None] or [{}]

    def exact(noises: Sequence[Term], fixed: Shifts) -> Iterator[Shifts]:
        if not noises:
            yield fixed
        for shift in bounded(_exact(differences, noises[0], outputs, fixed)) if noises else ():
            yield from exact(noises[1:], {**fixed, noises[0]: shift})

    choices = []
    for fixed in islice(exact(shown, {}), _MOST_EXACT):
        options = {noise: [shift] for noise, shift in fixed.items()}
        for noise in (each for each in scales if each not in fixed):
            options[noise] = bounded(_sufficient(differences, noise, paths, fixed, accounting))
        priced = [[(cost(noise, shift), noise, shift) for shift in each] for noise, each in options.items()]
        choices += [[each for each in chosen if each[2]] for chosen in islice(product(*priced), _MOST_RANKED)]
    choices.sort(key=lambda chosen: (float(f"{sum(price for price, _, _ in chosen):.9g}"), len(chosen)))
    return [{noise: shift for _, noise, shift in chosen} for chosen in choices]


def _sums_with(term: Term, noise: Term) -> Iterator[Combination]:
    """The largest sums inside the term that have the noise itself as a summand."""
    if term.mentions(noise):
        parts = summands(term) if term.sort == noise.sort else {term: Fraction(1)}
        if noise in parts:
            yield parts
        for part in parts:
            for argument in part.args:
                yield from _sums_with(argument, noise)


def _difference(differences: Differences, parts: Combination, fixed: Shifts) -> Combination:
    """The difference of a sum, once the fixed shifts are made."""
    return combined(*((weight, fixed.get(part) or differences.of(part)) for part, weight in parts.items()))


def _cancelling(differences: Differences, noise: Term, parts: Combination, fixed: Shifts) -> Combination:
    """The shift that leaves a sum as it is in the first run. Noisy parts are left to their own draws."""
    plain = {
        part: weight
        for part, weight in parts.items()
        if part in fixed or not differences.setting.is_noisy(part)
    }
    return combined((-1 / parts[noise], _difference(differences, plain, fixed)))


def _unshifted(differences: Differences, parts: Combination, fixed: Shifts) -> int:
    """How many of a sum's parts are noisy, and have no shift yet."""
    return sum(part not in fixed and differences.setting.is_noisy(part) for part in parts)


def _exact(
    differences: Differences, noise: Term, outputs: Sequence[_Output], fixed: Shifts
) -> Iterator[Combination]:
    """Beside other draws in a sum, this one makes up an equal share of the difference, or all or none."""
    for term, offset in outputs:
        for parts in _sums_with(term, noise):
            whole = combined((1, _cancelling(differences, noise, parts, fixed)), (1 / parts[noise], offset))
            sharers = _unshifted(differences, parts, fixed)
            yield from [combined((Fraction(1, sharers), whole)), whole, {}] if sharers > 1 else [whole]


def _sufficient(
    differences: Differences, noise: Term, paths: Sequence[CodePath], fixed: Shifts, accounting: Accounting
) -> Iterator[Combination]:
    """No shift is an option too, unless every path hangs on a comparison that only this draw can keep."""
    may_stay = True
    for condition in dict.fromkeys(
        each for path in paths for each in path.conditions if each.mentions(noise)
    ):
        whole = summands(margin(condition))
        for parts in _sums_with(margin(condition), noise):
            difference = _difference(differences, parts, fixed)
            radius, is_alone = differences.radius(difference), _unshifted(differences, parts, fixed) == 1
            if radius is not None and accounting == "pure" and parts == whole:
                yield combined(
                    (1 / parts[noise], radius), (-1 / parts[noise], differences.centre(difference))
                )
                may_stay &= not (is_alone and all(condition in path.conditions for path in paths))
            elif radius is not None and accounting == "pure":
                # Inside a maximum or the like, the direction is unknown and a rival may move too.
                yield from (combined((times / parts[noise], radius)) for times in (1, -1, 2, -2))
            if is_alone:
                yield _cancelling(differences, noise, parts, fixed)
        for side in (condition.args[0] if condition.op == "not" else condition).args:
            if noise in (parts := summands(side)):
                yield _cancelling(differences, noise, parts, fixed)
    if may_stay:
        yield {}
