"""Plays the real class, and checks that the program as it was read explains every call."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from ada_verify.errors import InputError, described
from ada_verify.game.contract import Query, read_only
from ada_verify.kernel.terms import Term, subterms
from ada_verify.verifying.program import VALUE, CodePath, Draw, N, Program
from ada_verify.verifying.reading.answers import Shape
from ada_verify.verifying.reading.evaluation import holds_at, value_at
from ada_verify.verifying.reading.methods import Trace
from ada_verify.verifying.reading.state import UNSET, Attribute
from ada_verify.verifying.reading.values import ONE, Formatted, NumpyTruth, Unreadable, from_python

# The number of rounds in each run. The long runs are there to use up a budget.
_ROUNDS = (10,) * 12 + (150,) * 2
# These sizes get a short run each. At round numbers 0.07*n may fall either side of a whole number, and large
# ones may overflow.
_OTHER_SIZES = (1, 2, 3, *range(10, 101, 10), *range(200, 1001, 200), 3000, 10_000, 30_000)
# With many records, the runs are cut short so that queries are evaluated on about this many in all.
_MOST_EVALUATIONS = 20_000_000
# In every third run some draws are this many times too large, so that rare branches are taken too.
_WILD_FACTOR = 30.0
# The records take this many different values.
_KINDS_OF_RECORD = 8
# Two numbers that are this close, in proportion or outright, are the same up to floating point.
_TOLERANCE = 1e-9


@dataclass(frozen=True)
class ClassReading:
    """A program, with what it takes to compare it with real calls. `traces` go with `program.paths`."""

    mechanism: type
    program: Program
    starts: Sequence[Trace]
    traces: Sequence[Trace]
    draws: Mapping[Draw, Draw]
    attributes: Sequence[Attribute]
    rounding_digits: Sequence[int]


class _Recorder(np.random.Generator):
    """A generator that notes the family, the scale and the standardised value of each draw."""

    def __init__(self, seed: int, is_wild: bool) -> None:
        super().__init__(np.random.PCG64(seed))
        self._source, self._is_wild = np.random.default_rng(seed), is_wild
        self.log: list[tuple[str, float, float]] = []

    def _draw(self, family: str, loc: Any, scale: Any) -> float:
        getattr(self._source, family)(loc, scale)  # This raises whatever a real generator would.
        standard = getattr(self._source, family)()
        standard *= _WILD_FACTOR if self._is_wild and self._source.random() < 1 / 4 else 1
        if scale:
            self.log.append((family, scale, standard))
        return float(loc + scale * standard)

    def laplace(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        return self._draw("laplace", loc, scale)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        return self._draw("normal", loc, scale)

    def standard_normal(self, size: Any = None, *_: Any, **__: Any) -> Any:
        return self._draw("normal", 0.0, 1.0)


def replay(reading: ClassReading, params: Mapping[str, Any]) -> frozenset[int]:
    """The places of the paths that were met. Raises `Unreadable` at a call that no path explains."""
    program, chance, met = reading.program, np.random.default_rng(0), set()
    constants: dict[Term, Any] = {letter: value.label for letter, value in program.example.items()}
    for rounding, digits in zip(program.roundings, reading.rounding_digits, strict=True):
        constants[rounding] = partial(round, ndigits=digits)
    for seed, (n, rounds) in enumerate(_runs(program, constants)):
        constants[N] = Fraction(n)
        rng, sample = _Recorder(seed, seed % 3 == 2), read_only(chance.integers(0, _KINDS_OF_RECORD, n))
        try:
            real = reading.mechanism(sample, rng, **deepcopy(params))
        except Exception as error:
            if seed:
                raise Unreadable(_disagreement("__init__", constants), program.start.ends_at) from error
            if isinstance(error, InputError):
                raise
            raise InputError(f"building {program.name} raised {described(error)}") from error
        state = _start(reading, constants, rng, real)
        for _ in range(rounds):
            # Some queries are 0 everywhere or 1 everywhere, and some have values in between.
            table = np.clip(chance.normal(chance.uniform(-1, 2), 1, _KINDS_OF_RECORD), 0, 1)
            point, rng.log = constants | state, []
            for block in program.blocks:
                low, high = (int(value_at(end, constants)) for end in (block.low, block.high))
                entries = [float(value_at(block.entry, constants | {VALUE: Fraction(x)})) for x in table]
                point[block.mean] = Fraction(np.array(entries)[sample[low:high]].mean())
            try:
                answer = real.answer(Query(table.__getitem__, math.nan))
            except Exception as error:
                answer = error
            try:
                place, state = _round(reading, point, rng, real, answer)
            except OverflowError:
                raise Unreadable(_disagreement("answer", point), program.paths[-1].ends_at) from None
            met.add(place)
    return frozenset(met)


def _runs(program: Program, point: dict[Term, Any]) -> list[tuple[int, int]]:
    """The records and the rounds of each run."""
    n = int(point[N])
    share = min(1.0, _MOST_EVALUATIONS / (n * sum(_ROUNDS)))
    others = [
        m for m in _OTHER_SIZES if all(holds_at(each, point | {N: Fraction(m)}) for each in program.given)
    ]
    return [(n, rounds) for rounds in _ROUNDS[: math.ceil(share * len(_ROUNDS))]] + [(m, 3) for m in others]


def _start(
    reading: ClassReading, constants: dict[Term, Any], rng: _Recorder, real: object
) -> dict[Term, Any]:
    start = reading.program.start
    for trace in reading.starts:
        if (noises := _noises(reading, trace, constants, rng)) is not None:
            point = constants | {draw.noise: Fraction(0) for draw in start.draws} | noises
            if _holds_state(reading, real, state := _next_state(start, point)):
                return state
    raise Unreadable(_disagreement("__init__", constants), start.ends_at)


def _round(
    reading: ClassReading, point: dict[Term, Any], rng: _Recorder, real: object, answer: object
) -> tuple[int, dict[Term, Any]]:
    """The path that explains this call, and the state after it."""
    paths, close_calls = reading.program.paths, []
    means = [block.mean for block in reading.program.blocks]
    inexact = means + [field.variable for field in reading.program.state if not field.whole]
    for place, (path, trace) in enumerate(zip(paths, reading.traces, strict=True)):
        if (noises := _noises(reading, trace, point, rng)) is None:
            continue
        here = point | noises
        failed = [condition for condition in path.conditions if not holds_at(condition, here)]
        if all(_is_tie(condition, here, inexact) for condition in failed):
            numbers = iter([value_at(number, here) for number in path.numbers])
            state = _next_state(path, here)
            if _fits(trace.shape, answer, numbers) and _holds_state(reading, real, state):
                if not failed:
                    return place, state
                close_calls.append((place, state))
    if close_calls:  # `ties` has made sure that a tie is harmless.
        return close_calls[0]
    raise Unreadable(_disagreement("answer", point), paths[-1].ends_at)


def _disagreement(method: str, point: dict[Term, Any]) -> str:
    return (
        f"at n = {point[N]}, a real call of {method} did not do what its code says in exact arithmetic; look "
        "for rounding, as in int(0.7*n) where 7*n//10 is exact, for overflow, or for outside changes"
    )


def _noises(
    reading: ClassReading, trace: Trace, point: dict[Term, Any], rng: _Recorder
) -> dict[Term, Any] | None:
    """The values of the path's noises, if the real call made just this path's draws."""
    if [draw.family for draw in trace.draws] != [family for family, _, _ in rng.log]:
        return None
    noises = {}
    for draw, (_, scale, standard) in zip(trace.draws, rng.log, strict=True):
        if not math.isclose(value_at(draw.scale, point), scale, rel_tol=_TOLERANCE):
            return None
        if named := reading.draws.get(draw):
            noises[named.noise] = Fraction(standard) * value_at(named.scale, point)
    return noises


def _next_state(path: CodePath, point: dict[Term, Any]) -> dict[Term, Any]:
    return {field: value_at(term, point) for field, term in path.after.items()}


def _is_tie(condition: Term, point: dict[Term, Any], inexact: list[Term]) -> bool:
    """Whether the two sides are so close that floating point could order them either way."""
    comparison = condition.args[0] if condition.op == "not" else condition
    if comparison.op not in ("le", "lt", "eq"):
        return False
    try:
        parts = [value_at(part, point) for side in comparison.args for part in subterms(side)]
        is_whole = all(isinstance(part, Fraction) and part.denominator == 1 for part in parts)
        is_rounded = not is_whole or any(map(comparison.mentions, inexact))
        return is_rounded and _close(*(value_at(side, point) for side in comparison.args))
    except (ArithmeticError, ValueError):
        return False


def _close(a: Any, b: Any) -> bool:
    return math.isclose(a, b, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)


def _holds_state(reading: ClassReading, real: object, state: dict[Term, Any]) -> bool:
    for attribute in reading.attributes:
        if any(field.variable in state for field in attribute.fields):
            held = _as_read(getattr(real, attribute.name, UNSET))
            if replace(attribute.holding(held), is_rounded=attribute.is_rounded) != attribute:
                return False
            if not all(
                _close(state[field], term.label)
                for field, term in attribute.written(held).items()
                if field in state
            ):
                return False
    return True


def _as_read(value: Any) -> Any:
    if isinstance(value, np.bool_):
        return NumpyTruth(bool(value))
    if isinstance(value, np.number):
        return replace(from_python(value.item()), is_numpy=ONE)
    return value if value is UNSET else from_python(value)


def _fits(shape: Shape, answer: Any, numbers: Iterator[Any]) -> bool:
    if isinstance(answer, np.generic) != shape.is_numpy:
        return False
    answer = answer.item() if shape.is_numpy else answer
    if shape.kind is Formatted:
        pattern = "".join(re.escape(each) if isinstance(each, str) else ".+" for each in shape.labels)
        for _ in shape.parts:
            next(numbers)
        return type(answer) is str and re.fullmatch(pattern, answer) is not None
    if type(answer) is not shape.kind:
        return False
    if shape.kind in (int, float):
        return _close(next(numbers), answer)
    if isinstance(answer, Exception):
        parts = answer.args
    elif isinstance(answer, dict):
        parts = tuple(answer.values()) if tuple(answer) == shape.labels else (None,) * (len(shape.parts) + 1)
    elif isinstance(answer, tuple | list):
        parts = tuple(answer)
    else:
        return (answer,) == shape.labels
    return len(parts) == len(shape.parts) and all(map(partial(_fits, numbers=numbers), shape.parts, parts))
