"""Fits the `Cancel` statements to recorded noise, with a row for each run and a column for each round."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ada_verify.analysts.accuracy.cancelling import GRID_MARGIN
from ada_verify.analysts.accuracy.grammar import (
    Batches,
    Cancel,
    GridNoise,
    KnownNoise,
    RepeatingNoise,
    SteadyNoise,
)
from ada_verify.game.contract import Values
from ada_verify.game.rules import Game

# Differences below this are rounding errors, and no noise.
NO_NOISE = 1e-13
# A fit counts if the noise that it leaves is below this share of the whole, in root mean square.
_USEFUL = 0.5
# Each length of cycle is first tried on this many rounds of each run.
_CYCLE_WINDOW = 64
# Cycles up to this long are looked for.
_LONGEST_CYCLE = 4096
# A change in the noise is a new draw if it is this many times the lower quartile of the changes.
_JUMP = 10
# Measuring on demand misses some changes, so its rounds count for this share of those of a fixed schedule.
_ON_DEMAND_SHARE = 0.95
# Noise counts as near a grid only if it takes at least this many different values.
_FEWEST_VALUES = 12
# Besides one record's weight, these grids are tried for fresh noise that comes on top of another fault.
_USUAL_STEPS = (0.1, 0.01, 1e-3, 1e-4)


class Cancellation(NamedTuple):
    """The `statements` leave this noise, and the `share` of the rounds that measure no noise."""

    statements: tuple[Cancel, ...]
    left: Values
    share: float


def useful_fits(noise: Values, game: Game, batch: int = 1) -> list[Cancellation]:
    """The ways to cancel most of the noise of rounds that were played `batch` at a time."""
    if (size := size_of(noise)) < NO_NOISE:
        return []
    tried = [*_by_round(noise, batch), *_on_a_grid(noise, game.n)]
    if batch == 1:
        tried += _steady(noise, has_digits=not game.leaderboard)
    fits = [fit for fit in tried if is_much_less(fit.left, size)]
    if (least := min([size, *(size_of(fit.left) for fit in fits)])) > NO_NOISE:
        fits += [fit for fit in _beside_a_grid(noise, game.n, batch) if is_much_less(fit.left, least)]
    return fits


def is_much_less(noise: Values, size: float) -> bool:
    return bool(noise.size) and size_of(noise) < _USEFUL * size


def _by_round(noise: Values, batch: int) -> Iterator[Cancellation]:
    """The faults under which a round's place tells which draw it gets."""
    # Unlike a mean of the runs, the first run's noise is also right up to a multiple of a grid's step.
    yield Cancellation((KnownNoise(tuple(noise[0].tolist())),), noise[0] - noise[1], 1.0)
    yield from _cyclic(noise)
    if batch == 1:
        yield from _held(noise)
    else:
        rounds = np.arange(noise.shape[1])
        left = (noise - noise[:, rounds - rounds % batch])[:, rounds % batch > 0]
        yield Cancellation((Batches(batch, "shared"),), left, 1 - 1 / batch)


def _beside_a_grid(noise: Values, n: int, batch: int) -> Iterator[Cancellation]:
    """Fresh noise on a grid hides any other fault, except in the remainders."""
    for step in dict.fromkeys([1 / n, *_USUAL_STEPS]):
        for statements, left, share in _by_round(_off_grid(noise, step), batch):
            if left.size and np.abs(left := _off_grid(left, step)).max() < GRID_MARGIN * step:
                yield Cancellation((*statements, GridNoise(step)), left, share)


def _cyclic(noise: Values) -> Iterator[Cancellation]:
    """A multiple of the true period fits as well, so the shortest that fits about as well as any is taken."""
    rounds = noise.shape[1]
    periods = range(1, min(rounds * 3 // 4, _LONGEST_CYCLE) + 1)
    windows = (noise[:, period : period + _CYCLE_WINDOW] for period in periods)
    misfits = np.array([size_of(window - noise[:, : window.shape[1]]) for window in windows])
    period = 1 + int(np.argmax(misfits <= 2 * misfits.min() + NO_NOISE))
    left = noise - noise[:, np.arange(rounds) % period]
    yield Cancellation((RepeatingNoise(period=period),), left, 1 - period / rounds)


def _held(noise: Values) -> Iterator[Cancellation]:
    """Noise that is drawn anew at regular times."""
    changes = np.diff(noise)
    is_jump = (np.abs(changes) > _jump_size(changes)).any(axis=0)
    if len(draws := 1 + np.flatnonzero(is_jump)):
        hold = int(np.gcd.reduce(np.diff(draws))) or noise.shape[1]
        if hold > 1:
            held = RepeatingNoise(hold=hold, shift=-int(draws[0]) % hold)
            yield Cancellation((held,), changes[:, ~is_jump], 1 - 1 / hold)


def _steady(noise: Values, *, has_digits: bool) -> Iterator[Cancellation]:
    """Noise that drifts, or that is drawn anew at random times."""
    before, after = noise[:, :-2], noise[:, 2:]
    misfits = noise[:, 1:-1] - (before + after) / 2
    is_smooth = np.abs(misfits) <= _jump_size(misfits)
    # Another run may drift faster than these did, so the tolerance is generous.
    tolerance = float(f"{_JUMP * np.abs(after - before)[is_smooth].max() + NO_NOISE:.1g}")
    left, share = misfits[is_smooth], float(is_smooth.mean())
    yield Cancellation((SteadyNoise(tolerance),), left, share / 2)
    if has_digits and tolerance < 10 * NO_NOISE:
        yield Cancellation((SteadyNoise(tolerance, on_demand=True),), left, share * _ON_DEMAND_SHARE)


def _on_a_grid(noise: Values, n: int) -> Iterator[Cancellation]:
    """The coarsest step of which all the noise is a multiple: a round number, or the least gap in it.

    The noise may miss the grid by a little, as it does if the answer is then rounded.
    """
    gaps = np.diff(np.sort(np.append(noise, 0)))
    least = float(gaps[gaps > NO_NOISE].min(initial=1))
    multiples = np.round(noise / least)
    fitted = float((multiples * noise).sum() / max((multiples**2).sum(), 1))
    fractions = [*(2.0**-power for power in range(34)), *(10.0**-power for power in range(1, 11))]
    # The round steps come first, so that one of them is preferred to a fitted step that is equal to it.
    steps = [*(each / n for each in fractions), *fractions, fitted]
    # A few values are near some grid by chance, so they must lie on it exactly.
    share = GRID_MARGIN * (np.count_nonzero(gaps > NO_NOISE) >= _FEWEST_VALUES)
    fitting = [
        step
        for step in steps
        if 100 * NO_NOISE < step < 2 * np.abs(noise).max()
        and np.abs(_off_grid(noise, step)).max() < max(share * step, NO_NOISE)
    ]
    if fitting:
        step = next(step for step in fitting if step > 0.999 * max(fitting))
        yield Cancellation((GridNoise(step),), _off_grid(noise, step), 1.0)


def _off_grid(noise: Values, step: float) -> Values:
    return noise - step * np.round(noise / step)


def size_of(noise: Values) -> float:
    return math.sqrt(float(np.mean(noise**2)))


def _jump_size(changes: Values) -> float:
    return _JUMP * float(np.quantile(np.abs(changes), 0.25)) + NO_NOISE
