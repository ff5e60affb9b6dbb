"""The vault's half-widths in three honest searches, in standard errors of the whole test set.

Each test set is drawn with replacement from a finite population, so true accuracy is exact. The search
steers by the open half, and keeps a candidate that scores better there. A release measures the best model so
far, and asks `better --screen` against the one in production. Closing follows the releases.

    python benchmarks/vault_widths.py [RUNS]
"""

import sys
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from sklearn.datasets import load_digits, make_classification
from sklearn.tree import DecisionTreeClassifier
from tabulate import tabulate

from ada_verify.vault.account import Account, StatedInterval
from ada_verify.vault.questions import Halves, is_higher, screened_share

SIZES, BETA, STEPS, MORE_STEPS, RELEASES = (2_000, 10_000, 50_000), 0.05, 300, 1_000, 10
TARGETS = {"all 300": 13.5, "all 1,000": 14.5, "10 releases": 11, "close": 7.2}
MOST_POINTS_LOST = 1.2  # against plain reuse of all the rows, from 10,000 rows on


class Tuning(NamedTuple):
    """A first model, a random change to a model, and which rows of the population a model gets right."""

    start: Any
    change: Callable[[Any, np.random.Generator], Any]
    correct: Callable[[Any], Any]


def digits() -> Tuning:
    """Ridge regression on 100 images. The 64 scales of the pixels are tuned."""
    images, labels = load_digits(return_X_y=True)
    training, rest = np.split(np.random.default_rng(0).permutation(len(labels)), [100])
    centred = (images - images[training].mean(axis=0)) / 16
    targets = 2 * np.eye(10)[labels[training]] - 1
    gram, moments = centred[training].T @ centred[training], centred[training].T @ targets
    population, truth, intercept = centred[rest], labels[rest], targets.mean(axis=0)

    def correct(scales: Any) -> Any:
        weights = np.linalg.solve(gram + np.diag(scales**-2), moments)
        return (population @ weights + intercept).argmax(axis=1) == truth

    return Tuning(np.ones(64), lambda scales, rng: scales * rng.lognormal(0, 0.3, 64), correct)


def features() -> Tuning:
    """Naive Bayes on 300 features, of which 60 carry signal. Each step switches three in or out."""
    rng = np.random.default_rng(0)
    means = np.where(np.arange(300) < 60, 0.16, 0.0)
    weights = means + rng.normal(0, 0.1, 300)  # as estimated from 100 rows
    evidence = (weights[:, None] * rng.normal(means[:, None], 1, (300, 20_000))).astype(np.float32)

    def change(model: Any, rng: np.random.Generator) -> Any:
        signs, margins = model[0].copy(), model[1]
        chosen = rng.choice(300, 3, replace=False)
        signs[chosen] *= -1
        return signs, margins + signs[chosen] @ evidence[chosen]

    signs = rng.choice(np.array([-1, 1], np.float32), 300)
    return Tuning((signs, evidence[signs > 0].sum(axis=0)), change, lambda model: model[1] > 0)


def trees() -> Tuning:
    """Ensemble selection: each step adds one of 200 trees to a weighted vote."""
    rng = np.random.default_rng(0)
    rows, labels = make_classification(24_000, n_informative=10, class_sep=1.5, flip_y=0.01, random_state=0)
    votes = []
    for seed in range(200):
        bag = rng.integers(4_000, size=4_000)
        tree = DecisionTreeClassifier(max_features="sqrt", random_state=seed).fit(rows[bag], labels[bag])
        votes.append(np.where(tree.predict(rows[4_000:]) == labels[4_000:], 1, -1).astype(np.float32))

    def change(margins: Any, rng: np.random.Generator) -> Any:
        return margins + rng.uniform(0.5, 1.5) * votes[rng.integers(200)]

    return Tuning(votes[0], change, lambda margins: margins > 0)


def search(tuning: Tuning, rows: Any, rng: np.random.Generator) -> Iterator[tuple[Any, Any]]:
    """Each candidate, and the best so far on these rows, as the population's rows that they get right."""
    model, best = tuning.start, tuning.correct(tuning.start)
    weights = np.bincount(rows, minlength=len(best)).astype(np.float32)
    score = weights @ best
    yield best, best
    while True:
        correct = tuning.correct(candidate := tuning.change(model, rng))
        if (tried := weights @ correct) >= score:
            model, best, score = candidate, correct, tried
        yield correct, best


def one_run(tuning: Tuning, n: int, rng: np.random.Generator) -> list[float]:
    """The half-widths, the accuracy found, that found by plain reuse, and whether all was true."""
    rows = rng.integers(len(tuning.correct(tuning.start)), size=n)
    opened, kept = np.split(rows, 2)
    every, releasing = Account.opened(len(kept), BETA), Account.opened(len(kept), BETA)
    truths, widths = [], {}

    def half_width(stated: StatedInterval, correct: Any) -> float:
        truths.append(stated.low <= correct.mean() <= stated.high)
        return (stated.high - stated.low) / 2

    recorded: dict[tuple[int, int], float] = {}

    def measure(account: Account, correct: Any) -> float:
        """As in a real vault, a model that was measured before gets its recorded answer."""
        if (question := (id(account), hash(correct.tobytes()))) not in recorded:
            recorded[question] = half_width(
                account.measure(correct[opened].mean(), 1.0 * correct[kept]), correct
            )
        return recorded[question]

    production = final = tuning.correct(tuning.start)
    for step, (candidate, best) in enumerate(islice(search(tuning, opened, rng), MORE_STEPS), 1):
        measure(every, candidate)
        if step in (STEPS, MORE_STEPS):
            widths[f"all {step:,}"] = measure(every, best)
        if step <= STEPS and step % (STEPS // RELEASES) == 0:
            new, old = (Halves.of_scores(1.0 * each[opened], 1.0 * each[kept]) for each in (best, production))
            hit = screened_share(releasing, new, old, 0.0)
            if hit is not None and is_higher(releasing, new, old, 0.0, hit):
                truths.append(best.mean() > production.mean())
                production = best
            widths["10 releases"], final = measure(releasing, best), best
    widths["close"] = half_width(releasing.close([1.0 * final[kept]])[0], final)
    _, plain = next(islice(search(tuning, rows, rng), STEPS - 1, None))
    return [*(widths[name] for name in TARGETS), final.mean(), plain.mean(), all(truths)]


def main(runs: int) -> int:
    lines, met = [], True
    for trace in (digits, features, trees):
        tuning = trace()
        for n in SIZES:
            rng = np.random.default_rng(n)
            *widths, found, plain, all_true = np.mean([one_run(tuning, n, rng) for _ in range(runs)], axis=0)
            error, lost = np.sqrt(found * (1 - found) / n), 100 * (plain - found)
            met &= all(width / error <= most for width, most in zip(widths, TARGETS.values(), strict=True))
            met &= n < 10_000 or lost <= MOST_POINTS_LOST
            shown = (f"{100 * width:.2f} ({width / error:.1f})" for width in widths)
            lines.append((trace.__name__, n, 100 * found, *shown, lost, f"{all_true:.0%}"))
    lines.append(("target", None, None, *(f"({most})" for most in TARGETS.values()), MOST_POINTS_LOST, "95%"))
    print(
        tabulate(lines, ("search", "rows", "accuracy", *TARGETS, "points lost", "all true"), floatfmt=".2f")
    )
    return int(not met)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 40))
