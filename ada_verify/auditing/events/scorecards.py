"""Learns a scorecard: a guess at the log-likelihood ratio, through which KL and rho are bounded."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ada_verify.auditing.events.binning import BINS, Binned, histograms
from ada_verify.auditing.events.distinguishers import MAX_EXPONENT, Counts, Scorecard
from ada_verify.auditing.events.forecasts import renyi_forecast
from ada_verify.auditing.promises import Promise
from ada_verify.stats.divergences import renyi_terms

# A claim on rho covers every order of the Renyi divergence, and these are tried. Order 1 is KL.
_ORDERS = (1.0, 1.5, 2.5, 5.0, 12.0, 30.0)
# Scorecards are fitted to this many of the statistics whose histograms differ most.
_STATISTICS_TRIED = 3
# A scorecard's cell joins this many neighbouring bins. The three finest allowed choices are tried.
_STRIDES = (1, 3, 8, 20, BINS)
# A choice is allowed if it leaves this many paired runs for each cell.
_PAIRED_RUNS_A_CELL = 12
# Scores are capped at each of these shares of the highest log-ratio, since a high score is a risky bet.
_CAPS = np.linspace(0.3, 1, 5)
# A score times its order is clipped to this, so that rounding cannot take it past the limit.
_CLIPPED_EXPONENT = 0.99 * MAX_EXPONENT


def centred(scorecard: Scorecard, cells: Counts) -> Scorecard:
    """The scorecard with that constant added to all scores which gives the highest bound on these counts."""
    scores, order = np.array(scorecard.scores), scorecard.order
    joint = cells.reshape(len(scores), -1)
    likelier = joint.sum(axis=1) @ np.exp((order - 1) * scores)
    other = joint.sum(axis=0) @ np.exp(order * scores)
    limit = _CLIPPED_EXPONENT / order
    return replace(
        scorecard, scores=tuple(np.clip(scores + np.log(likelier / other), -limit, limit).tolist())
    )


def best_scorecard(
    binned: Binned, promise: Promise, caution: float, records_changed: int
) -> tuple[Scorecard, int, bool, float]:
    """The scorecard, its statistic's index, whether it favours the second sample, and its forecast.

    Log-likelihood ratios grow about in proportion to `records_changed`, so the scores are divided by it.
    """
    first, second = histograms(binned.bins[:, 0]), histograms(binned.bins[:, 1])
    occupied = first + second > 0
    information = ((first - second) ** 2 / np.maximum(first + second, 1) - occupied).sum(axis=1)
    # A rare bin that only one input fills matters much to a divergence of high order, though it adds little
    # to the chi-square above. So the statistic with the most lopsided bin is tried too.
    giveaway = np.abs(np.log((first + 3) / (second + 3))).max(axis=1)
    tried = dict.fromkeys([*np.argsort(-information, kind="stable")[:_STATISTICS_TRIED], giveaway.argmax()])
    options = [
        (*_best_scores(joint.T if swapped else joint, promise, caution), int(statistic), kept, swapped)
        for statistic in tried
        for kept, joint in _coarsenings(binned, statistic)
        for swapped in (False, True)
    ]
    forecast, scores, order, statistic, kept, swapped = max(options, key=lambda option: option[0])
    cuts = tuple(binned.threshold(statistic, cut) for cut in kept)
    scorecard = Scorecard(
        binned.statistics[statistic], cuts, tuple((scores / records_changed).tolist()), order
    )
    return scorecard, statistic, swapped, forecast / records_changed**2


def _coarsenings(binned: Binned, statistic: int) -> list[tuple[list[int], NDArray[np.int64]]]:
    """Ways to join bins into cells: the cuts that each keeps, and the joint counts of its cells."""
    count = binned.cut_count(statistic)
    first, second = binned.bins[statistic].astype(np.intp)
    joint = np.bincount(first * (BINS + 1) + second, minlength=(BINS + 1) ** 2).reshape(BINS + 1, -1)
    middle = int(np.abs((joint.sum(axis=1) - joint.sum(axis=0)).cumsum()[: max(count, 1)]).argmax())
    coarsenings = []
    strides = [
        stride for stride in _STRIDES if count // stride <= max(binned.paired_runs / _PAIRED_RUNS_A_CELL, 2)
    ]
    for stride in strides[: 3 if count > 3 else 1]:
        kept = list(range(middle % stride, count, stride))
        starts = [0, *(cut + 1 for cut in kept), BINS]
        coarsenings.append((kept, np.add.reduceat(np.add.reduceat(joint, starts, axis=0), starts, axis=1)))
    return coarsenings


def _best_scores(
    joint: NDArray[np.int64], promise: Promise, caution: float
) -> tuple[float, NDArray[np.float64], float]:
    """The highest forecast over all caps and orders, with its scores and its order."""
    paired_runs = int(joint.sum())
    p, q = joint.sum(axis=1), joint.sum(axis=0)
    ratios = np.log((p + 0.5) / (q + 0.5))
    # This is the variance of each cell's log-ratio. A pair whose two runs fell in the same cell adds none.
    variance = np.minimum((p + q - 2 * np.diag(joint)) / ((p + 0.5) * (q + 0.5)), 2.0)
    caps = _CAPS * max(ratios.max(), 1e-3)
    orders = np.repeat(_ORDERS if promise.name == "rho" else _ORDERS[:1], len(caps))
    # The scores have one row for each combination of an order and a cap.
    limits = _CLIPPED_EXPONENT / orders[:, None]
    scores = np.clip(np.minimum.outer(np.resize(caps, len(orders)), ratios), -limits, limits)
    gains, costs = renyi_terms(scores, orders[:, None])
    # A cell with a high score may have stayed empty on the second input by luck, so half a run is added.
    unseen = np.where(scores > 0, 0.5, 0.0)
    means = (gains @ p - (costs * (q + unseen)).sum(axis=1)) / paired_runs
    squares = gains**2 @ p + (costs**2 * (q + unseen)).sum(axis=1) - 2 * ((gains @ joint) * costs).sum(axis=1)
    # A score that was fitted to these counts does worse on fresh ones, so its expected loss is deducted.
    # That does not apply where the cap, and not the counts, decided the score.
    fitted = ratios - scores < np.sqrt(variance) / 2
    overfit = orders * (((costs + 1) * fitted) @ (variance * (q + 0.5))) / paired_runs
    forecasts = renyi_forecast(
        means - overfit, squares / paired_runs - means**2, costs.max(axis=1), orders, paired_runs, caution
    )
    if ratios.max() <= 0 or (ratios != 0).sum() < 2:
        # Scores that are all 0 would beat any negative forecast, though they can never show anything.
        forecasts -= 2
    best = int(forecasts.argmax())
    return float(forecasts[best]), scores[best], float(orders[best])
