"""Chooses the event, or the scorecard, that promises the highest bound on fresh runs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ada_verify.auditing.events.binning import BINS, Binned, histograms
from ada_verify.auditing.events.candidates import propose
from ada_verify.auditing.events.distinguishers import MAX_CELLS, Distinguisher
from ada_verify.auditing.events.forecasts import CONFIRMATION, event_forecast, tangent_for
from ada_verify.auditing.events.measures import Reader
from ada_verify.auditing.events.normal_shift import NormalShift, largest_normal_shift
from ada_verify.auditing.events.resolution import decimals_by_column
from ada_verify.auditing.events.scorecards import best_scorecard
from ada_verify.auditing.events.slots import LeftOut, Slots
from ada_verify.auditing.promises import Promise
from ada_verify.game.contract import Values
from ada_verify.game.transcripts import Transcripts

# A third of a study's runs serve to propose statistics, but no more than this many plus a fifth of them.
_PROPOSING_RUNS = 30
# A safe forecast allows for this many standard errors of chance, and for more where many events compete.
_CHANCE = 1.5
# The square of that allowance grows by this times the logarithm of the number of competing events.
_COMPETITION = 1.6
# An event with two conditions was chosen among more, so it allows for this many further standard errors.
_SECOND_CONDITION_CAUTION = 0.6
# The separation is lowered by this many standard errors, since it is the best over all statistics.
_SEPARATION_CAUTION = 2.5
# The separation is measured on at most this many paired runs.
_SEPARATION_RUNS = 2000
# A second condition must raise the forecast by this share.
_PER_CONDITION = 0.03
# In shrinking, a plainer event is preferred if it keeps this share of the best forecast.
_PLAIN_SHARE = 0.75
# A count or mean with fewer cuts than this is taken to summarise answers of yes or no.
_FEW_CUTS = 32


@dataclass(frozen=True)
class Learned:
    """Two events, with guesses at what they show about true neighbours.

    `forecast` is the bound that a confirmation of `distinguisher` would safely reach. `rare_event` has been
    seen too seldom to be sure of, and may be worth `optimistic_forecast`. `separation`, the samples' distance
    in units of the noise, needs the fewest runs to estimate. A claim with a delta also gets a
    `normal_shift`.
    """

    distinguisher: Distinguisher
    forecast: float
    rare_event: Distinguisher
    optimistic_forecast: float
    separation: float
    left_out: LeftOut
    normal_shift: NormalShift | None = None


class _Tail(NamedTuple):
    """The runs whose bin, for one statistic, is above a cut or is not."""

    statistic: int
    above: bool
    cut: int


class _Choice(NamedTuple):
    forecast: float
    tails: tuple[_Tail, ...]
    swapped: bool
    hits: tuple[int, int]


def learn(
    transcripts: Transcripts,
    gaps: Sequence[float],
    promise: Promise,
    horizon: float,
    records_changed: int = 1,
    enough: float = math.inf,
    bits: bool = False,
) -> Learned:
    """Fit statistics on some of the paired runs, and choose among their events on the rest.

    `gaps` say by how much each query differs between the samples.
    `horizon` is the number of fresh paired runs to plan for.
    A plain event whose forecast is `enough`, and not far from the best, is preferred to an intricate one.
    """
    paired_runs = len(transcripts.values) // 2
    early = np.arange(2 * paired_runs) % paired_runs < max(
        1, min(paired_runs // 3, _PROPOSING_RUNS + paired_runs // 5)
    )
    with np.errstate(all="ignore"):
        decimals = decimals_by_column(transcripts.values, transcripts.decimals)
        proposing, reader = (
            transcripts.rows(np.flatnonzero(early)),
            Reader(transcripts.rows(np.flatnonzero(~early))),
        )
        slots = Slots(proposing, decimals)
        binned, left_out = Binned(reader, propose(proposing, slots, gaps, bits)), slots.left_out()
        normal_shift = (
            largest_normal_shift(reader, binned.statistics, records_changed) if promise.delta else None
        )
    # The bound of the planned confirmation will lie this many of the study's standard errors below the truth.
    margin = CONFIRMATION * math.sqrt(binned.paired_runs * records_changed**1.5 / horizon)
    counts = _tail_counts(binned.bins)
    leads = np.abs(counts[0] - counts[1])
    if promise.quadratic:
        scorecard, statistic, swapped, forecast = best_scorecard(
            binned, promise, math.hypot(_CHANCE, margin), records_changed
        )
        leads = (counts[0] - counts[1])[statistic] * (-1 if swapped else 1)
        above, cut = np.unravel_index(leads.argmax(), leads.shape)
        distinguisher = Distinguisher(
            (binned.condition(statistic, bool(above), int(cut)),), swapped, 0.0, scorecard
        )
        return Learned(
            distinguisher, forecast, distinguisher, forecast, _separation(binned) / records_changed, left_out
        )

    bias = _selection_bias(binned)
    caution = np.hypot(bias, margin)
    best = _best_tail(counts, promise, binned.paired_runs, caution)
    for tail in _first_conditions(binned, best, leads) if len(binned.statistics) > 2 else ():
        restricted = _tail_counts(np.where(_inside(binned.bins, tail), binned.bins, np.uint8(BINS)))
        choice = _best_tail(
            restricted,
            promise,
            binned.paired_runs,
            np.hypot(np.maximum(bias, bias[tail.statistic]) + _SECOND_CONDITION_CAUTION, margin),
        )
        if choice.forecast > best.forecast + _PER_CONDITION * abs(best.forecast):
            best = choice._replace(tails=(tail, *choice.tails))
    for statistics_tried in (
        range(1, len(binned.statistics) + 1) if best.forecast > enough * records_changed else ()
    ):
        plain = _best_tail(
            counts[:, :statistics_tried], promise, binned.paired_runs, caution[:statistics_tried]
        )
        if plain.forecast >= max(enough * records_changed, _PLAIN_SHARE * best.forecast):
            best = plain
            break
    rare = max(_best_tail(counts, promise, binned.paired_runs, np.hypot(bias - 1, margin / 4)), best)
    if (
        records_changed > 1
        and promise.name == "epsilon"
        and rare.forecast > promise.claimed * records_changed
    ):
        rare = _quickest_tail(counts, promise.claimed, records_changed, bias - 1)._replace(
            forecast=rare.forecast
        )
    return Learned(
        _distinguisher(best, binned, promise),
        best.forecast / records_changed,
        _distinguisher(rare, binned, promise),
        rare.forecast / records_changed,
        _separation(binned) / records_changed,
        left_out,
        normal_shift,
    )


def _distinguisher(choice: _Choice, binned: Binned, promise: Promise) -> Distinguisher:
    centre = tangent_for(choice.hits, binned.paired_runs) if promise.name == "mu" else 0.0
    event = tuple(binned.condition(*tail) for tail in choice.tails)
    alternatives = binned.conditions(choice.tails[-1].statistic, choice.tails[-1].above)
    # A sum of scores over the rounds is strongest far out in its tail, where a study has too few runs to see
    # that. So its conditions are always among the alternatives, which a long confirmation can switch to.
    for index, ((_, measure), *_) in enumerate(binned.statistics):
        if measure.kind == "score" and measure.round is None and index != choice.tails[-1].statistic:
            alternatives += binned.conditions(index, not choice.swapped)
    return Distinguisher(event, choice.swapped, centre, alternatives=tuple(alternatives[:MAX_CELLS]))


def _selection_bias(binned: Binned) -> Values:
    """By how many standard errors each statistic's best event may look better than it is.

    The best of many events looks good by luck. A statistic competes with those before it, and each of its
    cuts with the others, so the allowance grows with its place and its cuts, as in a weighted union bound.
    """
    cuts = np.array([binned.cut_count(index) for index in range(len(binned.statistics))])
    choices = (np.arange(len(cuts)) / 2 + 1) * (cuts / 4 + 1)
    return np.asarray(np.sqrt(_CHANCE**2 + _COMPETITION * np.log(choices))[:, None, None])


def _separation(binned: Binned) -> float:
    """The largest shift of any statistic between the inputs, in units of its noise.

    The two runs of a pair share their randomness, so this is sharp long before any event could be weighed.
    """
    first, second = (
        binned.bins[:, 0, :_SEPARATION_RUNS].astype(float),
        binned.bins[:, 1, :_SEPARATION_RUNS].astype(float),
    )
    differences = first - second
    shifts = (
        np.abs(differences.mean(axis=1))
        - _SEPARATION_CAUTION * differences.std(axis=1) / first.shape[1] ** 0.5
    )
    return float((shifts / np.sqrt((first.var(axis=1) + second.var(axis=1)) / 2 + 0.02)).max())


def _tail_counts(bins: NDArray[np.uint8]) -> NDArray[np.int64]:
    """How often each tail occurred, as an array `[where, statistic, above, cut]`.

    `where` is 0 for the first input, 1 for the second, and 2 for both runs of a pair.
    """
    first, second = bins[:, 0], bins[:, 1]
    higher = np.maximum(first, second)
    lower = np.where(higher == BINS, np.uint8(BINS), np.minimum(first, second))
    first_up_to, second_up_to, higher_up_to, lower_up_to = (
        histograms(side)[:, :BINS].cumsum(axis=1) for side in (first, second, higher, lower)
    )
    return np.array(
        [
            np.stack([up_to, rest[:, -1:] - rest], axis=1)
            for up_to, rest in [(first_up_to,) * 2, (second_up_to,) * 2, (higher_up_to, lower_up_to)]
        ]
    )


def _best_tail(counts: NDArray[np.int64], promise: Promise, paired_runs: int, caution: Values) -> _Choice:
    likelier, other = counts[:2].max(axis=0), counts[:2].min(axis=0)
    forecasts = event_forecast(promise, likelier, other, counts[2], paired_runs, caution)
    # An event that occurred equally often on both inputs shows nothing, so it ranks below every other.
    forecasts[likelier == other] = -30.0
    return _choice(counts, forecasts)


def _choice(counts: NDArray[np.int64], forecasts: Values) -> _Choice:
    index = statistic, above, cut = np.unravel_index(forecasts.argmax(), forecasts.shape)
    return _Choice(
        float(forecasts[index]),
        (_Tail(int(statistic), bool(above), int(cut)),),
        bool(counts[1][index] > counts[0][index]),
        (int(max(counts[0][index], counts[1][index])), int(min(counts[0][index], counts[1][index]))),
    )


def _quickest_tail(
    counts: NDArray[np.int64], epsilon: float, records_changed: int, caution: Values
) -> _Choice:
    """The event that should break the claim in the fewest runs, by its counts scaled to true neighbours."""
    likelier, other = counts[:2].max(axis=0) + 0.5, counts[:2].min(axis=0) + 0.5
    discordant = likelier + other - 2 * counts[2]
    log_ratio = (
        np.log(likelier / other) - caution * np.sqrt(discordant / (likelier * other))
    ) / records_changed
    hits = np.sqrt(likelier * other)
    variance = discordant / records_changed + hits * epsilon**2
    return _choice(counts, hits * (log_ratio - epsilon) / np.sqrt(variance))


def _first_conditions(binned: Binned, best: _Choice, leads: NDArray[np.int64]) -> list[_Tail]:
    """The conditions to which a second one may be added.

    They are the best so far, both sides of the cut that separates the inputs most, and for each query that
    all of its answers are alike.
    """
    statistic, above, cut = np.unravel_index(leads.argmax(), leads.shape)
    tails = [best.tails[0], *(_Tail(int(statistic), side, int(cut)) for side in (bool(above), not above))]
    unanimous: dict[int | None, _Tail] = {}
    for index, ((_, measure), *_) in enumerate(binned.statistics):
        if (
            measure.kind in ("equal", "mean")
            and measure.round is None
            and 0 < binned.cut_count(index) < _FEW_CUTS
        ):
            top = measure.kind == "equal"
            unanimous.setdefault(measure.query, _Tail(index, top, binned.cut_count(index) - 1 if top else 0))
    return list(dict.fromkeys([*tails, *unanimous.values()]))


def _inside(bins: NDArray[np.uint8], tail: _Tail) -> NDArray[np.bool_]:
    row = bins[tail.statistic]
    return np.asarray((row > tail.cut) & (row < BINS) if tail.above else row <= tail.cut)
