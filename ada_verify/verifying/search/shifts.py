"""Guesses at the shifts of a round's draws, read off the places where each draw is used."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice, product
from typing import TypeAlias

from ada_verify.kernel.terms import Term
from ada_verify.verifying.program import CodePath, Draw
from ada_verify.verifying.search.differences import Combination, Differences, combined, summands, written

# At most this many sets of shifts are ranked for one label.
_MOST_RANKED = 20_000

# The shift of each noise that moves.
Shifts: TypeAlias = Mapping[Term, Combination]


def margin(condition: Term) -> Term:
    """A term that is at least 0 where the comparison holds."""
    is_negated = condition.op == "not"
    left, right = (condition.args[0] if is_negated else condition).args
    return left - right if is_negated else right - left


def candidate_shifts(
    differences: Differences, paths: Sequence[CodePath], draws: Sequence[Draw], *, keeps_state: bool
) -> list[Shifts]:
    """Shifts of these draws that may bring the second run onto the first one's path, the cheapest first.

    A draw that is released or stored must make up its sum's difference exactly. A draw that is only compared
    needs to move just far enough to keep the comparison. Without `keeps_state`, stored values may differ.
    """
    outputs: list[tuple[Term, Combination]] = [(number, {}) for path in paths for number in path.numbers]
    for path in paths if keeps_state else ():
        offsets = {field: related.offset for field, related in differences.relation.items()}
        outputs += [(path.after[field], offset) for field, offset in offsets.items() if offset is not None]
    conditions = [*dict.fromkeys(condition for path in paths for condition in path.conditions)]
    scales = {draw.noise: differences.setting.value(draw.scale) for draw in draws}
    shown = [noise for noise in scales if any(term.mentions(noise) for term, _ in outputs)]
    compared = [noise for noise in scales if noise not in shown]

    def priced(noise: Term, shifts: Iterator[Combination]) -> list[tuple[float, Term, Combination]]:
        options: list[tuple[float, Term, Combination]] = []
        for shift in shifts:
            reach = differences.reach(shift)
            if reach is not None and all(shift != earlier for _, _, earlier in options):
                options.append((differences.setting.value(written(reach)) / scales[noise], noise, shift))
        return options or [(0.0, noise, {})]

    def choices() -> Iterator[tuple[tuple[float, Term, Combination], ...]]:
        for exact in product(*(priced(noise, _exact(differences, noise, outputs)) for noise in shown)):
            fixed = {noise: shift for _, noise, shift in exact}
            options = [
                priced(noise, _sufficient(differences, noise, conditions, fixed)) for noise in compared
            ]
            yield from ((*exact, *rest) for rest in product(*options))

    ranked = sorted(
        islice(choices(), _MOST_RANKED), key=lambda chosen: round(sum(c for c, _, _ in chosen), 9)
    )
    return [{noise: shift for _, noise, shift in chosen if shift} for chosen in ranked]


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


def _exact(
    differences: Differences, noise: Term, outputs: Sequence[tuple[Term, Combination]]
) -> Iterator[Combination]:
    for term, offset in outputs:
        for parts in _sums_with(term, noise):
            yield combined((1, _cancelling(differences, noise, parts, {})), (1 / parts[noise], offset))
            if any(part != noise and differences.setting.is_noisy(part) for part in parts):
                yield {}


def _sufficient(
    differences: Differences, noise: Term, conditions: Sequence[Term], fixed: Shifts
) -> Iterator[Combination]:
    yield {}
    for condition in (each for each in conditions if each.mentions(noise)):
        whole = summands(margin(condition))
        for parts in _sums_with(margin(condition), noise):
            difference = _difference(differences, parts, fixed)
            if (radius := differences.radius(difference)) is None:
                continue
            if parts == whole:
                yield combined(
                    (1 / parts[noise], radius), (-1 / parts[noise], differences.centre(difference))
                )
            else:  # Inside a maximum or the like, the direction is unknown and a rival may move too.
                yield from (combined((times / parts[noise], radius)) for times in (1, -1, 2, -2))
            if not any(
                part != noise and part not in fixed and differences.setting.is_noisy(part) for part in parts
            ):
                yield _cancelling(differences, noise, parts, fixed)
        for side in (condition.args[0] if condition.op == "not" else condition).args:
            if noise in (parts := summands(side)):
                yield _cancelling(differences, noise, parts, fixed)
