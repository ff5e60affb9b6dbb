"""Guesses at a ceiling on the cost so far: the start's price, plus a rate for each meter times its advance.

A meter is a counter, a counter that is cut off at one value, or the number of rounds.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, product

from ada_verify.kernel.syntax import all_of, equal, implies, larger, smaller
from ada_verify.kernel.terms import Term, as_term
from ada_verify.proofs.search.terms import ONE, ZERO, parts, replace
from ada_verify.verifying.program import K
from ada_verify.verifying.search.counters import Counters, Transition, possible_steps
from ada_verify.verifying.search.setting import ROUND, Setting, tidy

# A ceiling charges the cost to at most this many meters.
_MOST_METERS = 3
# At most this many systems of equations are solved for the rates of a ceiling.
_MOST_SYSTEMS = 200
# Two values at the example that differ by less than this share are taken to be equal.
_TIE = 1e-9


@dataclass(frozen=True)
class Meter:
    """`reading` starts at `first`, and usually ends at one of `ends`. `moves` has its possible steps."""

    reading: Term
    first: Term
    ends: Sequence[Term]
    moves: dict[Transition, list[Term]]


def meters_of(counters: Counters) -> list[Meter]:
    """Only those whose every step is known are of use."""
    found = [
        Meter(
            counter,
            first,
            counters.landmarks[counter],
            {t: _moves(counters, counter, t) for t in counters.transitions},
        )
        for counter, first in counters.start.after
        if counters.landmarks[counter]
    ]
    found = [meter for meter in found if all(meter.moves.values())]
    found += [capped for meter in found for capped in _cut_off(counters, meter)]
    return [*found, Meter(ROUND, ZERO, [K], {each: [ONE] for each in counters.transitions})]


def _moves(counters: Counters, counter: Term, transition: Transition) -> list[Term]:
    setting, after = counters.setting, dict(transition.after)[counter]
    before = all_of(~counters.stopped, *counters.facts, *transition.conditions)
    for step in filter(setting.is_public, possible_steps(counter, after)):
        is_clamped = after.op in ("min", "max")
        if not is_clamped or setting.follows(
            implies(before, equal(after, counter + step)), *counters.whole_marks
        ):
            return [step]
    tested = all_of(*transition.conditions)
    held = [
        v
        for v in counters.flags.get(counter, [])
        if not setting.ask(~(tested & equal(counter, v)), [], "linear")
    ]
    return [as_term(after.label - value.label) for value in held]


def _cut_off(counters: Counters, meter: Meter) -> Iterator[Meter]:
    """A counter that runs on past a test, as after a warm-up, may be charged only up to there."""
    setting, counter = counters.setting, meter.reading
    moving = [transition for transition, steps in meter.moves.items() if steps != [ZERO]]
    tests = {test for transition in moving for test in transition.conditions if test.mentions(counter)}
    if counter in counters.flags or not any(~test in tests for test in tests):
        return
    cut = smaller if setting.value(meter.moves[moving[0]][0]) > 0 else larger
    for end in meter.ends:
        reading, moves = cut(counter, end), {}
        for transition, (step,) in meter.moves.items():
            before = all_of(~counters.stopped, *counters.facts, transition.premise)
            moves[transition] = [
                each
                for each in dict.fromkeys([step, ZERO])
                if setting.follows(
                    implies(before, equal(counters.afterwards(reading), reading + each)),
                    *counters.whole_marks,
                )
            ][:1]
        if all(moves.values()) and setting.follows(equal(cut(meter.first, end), meter.first)):
            yield Meter(reading, meter.first, [end], moves)


def guessed_ceilings(
    setting: Setting, meters: Sequence[Meter], first_price: Term, prices: Sequence[tuple[Transition, Term]]
) -> Iterator[Term]:
    """Every step must be charged at least its price. The tightest rates charge some steps exactly that."""
    grouped: dict[tuple[Term, ...], list[Term]] = {}
    for transition, price in prices:
        for step in product(*(meter.moves.get(transition, []) for meter in meters)):
            grouped.setdefault(step, []).append(price)
    highest = {step: setting.largest(each) for step, each in grouped.items()}
    systems = (
        (places, exact)
        for count in range(1, _MOST_METERS + 1)
        for places in combinations(range(len(meters)), count)
        for exact in combinations(highest, count)
    )
    for places, exact in islice(systems, _MOST_SYSTEMS):
        rows = {step: [step[place] for place in places] for step in highest}
        if (rates := _solved([rows[step] for step in exact], [highest[step] for step in exact])) and all(
            setting.value(_charged(ZERO, rates, rows[step])) >= (1 - _TIE) * setting.value(price)
            for step, price in highest.items()
        ):
            chosen = [meters[place] for place in places]
            yield _charged(
                first_price, rates, [m.reading if m.first == ZERO else m.reading - m.first for m in chosen]
            )
    yield _charged(first_price, [setting.largest(highest.values())], [ROUND])


def at_the_end(ceiling: Term, meters: Sequence[Meter]) -> Iterator[Term]:
    """The ceiling with its meters at each of their usual ends."""
    used = [meter for meter in meters if meter.reading in parts(ceiling)]
    for ends in product(*(meter.ends for meter in used)):
        yield replace(ceiling, {meter.reading: end for meter, end in zip(used, ends, strict=True)})


def _solved(rows: list[list[Term]], prices: list[Term]) -> list[Term] | None:
    """The rates with which each row is charged exactly its price, by Cramer's rule. None may be 0."""
    if (divisor := tidy(_determinant(rows))) == ZERO:
        return None
    rates = []
    for column in range(len(rows)):
        replaced = [
            [*row[:column], price, *row[column + 1 :]] for row, price in zip(rows, prices, strict=True)
        ]
        rates.append(tidy(_determinant(replaced) / divisor))
    return None if ZERO in rates else rates


def _determinant(rows: Sequence[Sequence[Term]]) -> Term:
    if not rows:
        return ONE
    minors = [[[*row[:column], *row[column + 1 :]] for row in rows[1:]] for column in range(len(rows))]
    return sum(
        ((-1) ** place * rows[0][place] * _determinant(minor) for place, minor in enumerate(minors)), ZERO
    )


def _charged(fixed: Term, rates: Sequence[Term], amounts: Sequence[Term]) -> Term:
    """A fixed charge plus each rate times its amount, written without its zeros."""
    charges = [
        rate * amount for rate, amount in zip(rates, amounts, strict=True) if ZERO not in (rate, amount)
    ]
    first, *rest = [fixed] * (fixed != ZERO) + charges or [ZERO]
    return sum(rest, first)
