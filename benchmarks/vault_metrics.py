"""Each metric's coverage and width on 10,000 rows, in honest use and under boosting.

Test sets are drawn with replacement from a finite population, so each model's true metric is exact. A width
is compared with that of a single look: 1.96 standard deviations of the metric on a vault's rows. Everything
is done on arrays in memory, by the code that `Vault` calls.

    python benchmarks/vault_metrics.py [RUNS [BOOSTED_RUNS]]
"""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import binom
from tabulate import tabulate

from ada_verify.vault import metrics, questions
from ada_verify.vault.account import Account
from ada_verify.vault.metrics import Partition, Tallied

ROWS, POPULATION, BETA = 10_000, 100_000, 0.05
# Honest use measures this many like models, and then closes with the last two.
MODELS = 5
# Boosting measures this many random changes, and then a vote of those that seemed to help.
CHANGES = 30
MOST_RATIO, MOST_RATIO_FOR_AUC = 2.6, 4.0


class Task(NamedTuple):
    """`tally` scores a model's outputs on some of the population's rows."""

    signal: Any
    noise: float
    tally: Callable[[Any, Any, Partition], Tallied]


def tasks(rng: np.random.Generator) -> dict[str, Task]:
    """One row in ten is positive. Ratings run from 1 to 5, and a judge's scores too. The slice is a fifth."""
    positive, in_slice = rng.random(POPULATION) < 0.1, rng.random(POPULATION) < 0.2
    evidence = rng.normal(2.0 * positive, 1) - 1.6
    ratings = rng.normal(3, 0.9, POPULATION).clip(1, 5)
    estimates = (ratings + rng.normal(0, 0.6, POPULATION)).clip(1, 5)

    def mean(scores: Callable[[Any, Any], Any], chosen: Any = None) -> Callable[..., Tallied]:
        return lambda out, rows, split: metrics.mean_of(
            "", scores(out, rows), None if chosen is None else chosen[rows], split
        )

    def ratio(metric: str) -> Callable[..., Tallied]:
        return lambda out, rows, split: metrics.ratio_of(
            "", positive[rows] & (out > 0), metrics.mistakes(metric, positive[rows], out > 0), None, split
        )

    def right(out: Any, rows: Any) -> Any:
        return (out > 0) == positive[rows]

    def error(out: Any, rows: Any) -> Any:
        return np.abs(out.clip(1, 5) - ratings[rows]) / 4

    return {
        "accuracy": Task(evidence, 0.2, mean(right)),
        "accuracy on a slice": Task(evidence, 0.2, mean(right, in_slice)),
        **{metric: Task(evidence, 0.2, ratio(metric)) for metric in ("precision", "recall", "f1")},
        "auc": Task(
            evidence, 0.2, lambda out, rows, split: metrics.auc_of("", out, positive[rows], None, split)
        ),
        "auc on a slice": Task(
            evidence,
            0.2,
            lambda out, rows, split: metrics.auc_of("", out, positive[rows], in_slice[rows], split),
        ),
        "brier": Task(
            evidence, 0.2, mean(lambda out, rows: (1 / (1 + np.exp(1 - 2 * out)) - positive[rows]) ** 2)
        ),
        "mae": Task(estimates, 0.1, mean(error)),
        "mse": Task(estimates, 0.1, mean(lambda out, rows: error(out, rows) ** 2)),
        "score": Task(estimates + 0.6, 0.2, mean(lambda out, rows: (out.clip(1, 5).round() - 1) / 4)),
    }


def truth_of(task: Task, outputs: Any) -> float:
    """The metric of a vault that holds the whole population. A few rows stand again as its open half."""
    rows = np.arange(-100, POPULATION)
    return task.tally(outputs[rows], rows, Partition(rows >= 0, None)).on_vault


def draw(rng: np.random.Generator) -> tuple[Any, Partition, Account]:
    split = Partition(rng.permutation(ROWS) < ROWS // 2, None)
    return rng.integers(POPULATION, size=ROWS), split, Account.opened(ROWS // 2, BETA)


def honest(task: Task, models: list[Any], truths: list[float], rng: np.random.Generator) -> list[float]:
    """Whether all was true, the vault's own metric, and the first, the last and the closing half-width."""
    rows, split, account = draw(rng)
    tallied = [task.tally(model[rows], rows, split) for model in models]
    stated = [questions.measure(account, each.halves) for each in tallied]
    final, higher, _ = questions.close(account, [each.halves for each in tallied[-2:]])
    covered = [
        low <= truth <= high for (low, high), truth in zip(stated + final, truths + truths[-2:], strict=True)
    ]
    ranked = [truths[-2:][first] > truths[-2:][second] for first, second in higher]
    widths = [(high - low) / 2 for low, high in (stated[0], stated[-1], final[-1])]
    return [all(covered + ranked), tallied[0].on_vault, *widths]


def boosted(task: Task, changes: Any, truths: list[float], rng: np.random.Generator) -> bool:
    """The analyst knows every true value, and weighs each change by where its interval lies from it."""
    rows, split, account = draw(rng)
    weights, all_true = [], True
    for change, truth in zip(changes, truths, strict=True):
        model = task.tally(task.signal[rows] + change[rows], rows, split).halves
        # It aims each first bet at the truth, so that every answer tells it something.
        aim = truth + (questions.next_half_width(account, model) / 3) * rng.choice([-1, 1])
        account.offset, account.ratio_offsets = aim - model.guess, {"": aim - model.guess}
        low, high = questions.measure(account, model)
        weights.append((low + high) / 2 - truth)
        all_true &= low <= truth <= high
    vote = task.signal + np.array(weights, np.float32) @ changes / np.linalg.norm(weights)
    last, truth = task.tally(vote[rows], rows, split).halves, truth_of(task, vote)
    stated = [questions.measure(account, last), *questions.close(account, [last])[0]]
    return all_true and all(low <= truth <= high for low, high in stated)


def main(runs: int = 300, boosted_runs: int = 20) -> int:
    rng, lines, met = np.random.default_rng(0), [], True
    for name, task in tasks(rng).items():
        models = [task.signal + rng.normal(0, task.noise, POPULATION) for _ in range(MODELS)]
        truths = [truth_of(task, model) for model in models]
        true, own, *widths = np.transpose([honest(task, models, truths, rng) for _ in range(runs)])
        ratios = [width.mean() / (1.96 * own.std()) for width in widths]
        changes = rng.normal(0, 5 * task.noise, (CHANGES, POPULATION)).astype(np.float32)
        truths = [truth_of(task, task.signal + change) for change in changes]
        withstood = sum(boosted(task, changes, truths, rng) for _ in range(boosted_runs))
        met &= ratios[0] <= (MOST_RATIO_FOR_AUC if name == "auc" else MOST_RATIO) or name == "auc on a slice"
        for count, tried in ((true.sum(), runs), (withstood, boosted_runs)):
            met &= tried - count <= binom.ppf(0.999, tried, BETA)
        lines.append((name, f"{true.sum():.0f} of {runs}", f"{withstood} of {boosted_runs}", *ratios))
    headings = ("metric", "all true", "under boosting", "first width", f"width {MODELS}", "at closing")
    print(tabulate(lines, headings, floatfmt=".2f"))
    return int(not met)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
