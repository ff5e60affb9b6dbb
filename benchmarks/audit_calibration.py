"""How often a mechanism exactly at its claim raises an alarm: `python benchmarks/audit_calibration.py`.

With a false-alarm chance of 0.05, more than 18 alarms in 200 seeds has a chance below 1%.
The cases of doubts count how often correct code is undecided at the default chance of a false alarm.
"""

import sys
from collections.abc import Callable
from statistics import median
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from ada_verify import audit

SEEDS, MOST_ALARMS, MOST_DOUBTS = 200, 18, 2


class FailsOneRunInTwenty:
    def __init__(self, sample: Any, rng: np.random.Generator) -> None:
        self.sample, self.fails = sample, rng.random() < 0.05

    def answer(self, query: Callable[[Any], Any]) -> float:
        return float("nan") if self.fails else float(query(self.sample).mean())


def count_of_rows(data: Any, rng: np.random.Generator) -> float:
    return len(data) + rng.laplace()


def sum_with_its_own_noise(data: Any) -> dict[str, float]:
    return {"rows": len(data), "sum": data.sum() + np.random.default_rng().normal()}


class PureEpsilon:
    """A count with noise that keeps epsilon = 1, though much of it looks normal in the bulk."""

    batched = True

    def __init__(self, sample: Any, rng: np.random.Generator, noise: str, runs: int = 1) -> None:
        self.sample, self.rng, self.noise, self.runs = sample, rng, noise, runs

    def answer(self, query: Callable[[Any], Any]) -> Any:
        rng, runs = self.rng, self.runs
        noises = {
            "logistic": rng.logistic(size=runs),
            "four Laplace": rng.laplace(size=(4, runs)).sum(axis=0),
            "Laplace and normal": rng.laplace(size=runs) + rng.normal(0, 2, runs),
        }
        return query(self.sample).sum(axis=-1) + noises[self.noise]


# Calls of a function of a table cost more, so these audits are shorter.
TABLES = {"columns": "x=0..1", "calls": 3000}
LAPLACE = {"target": "laplace", "params": {"scale": 0.01}, "n": 100, "k": 1}
GAUSSIAN = {"target": "gaussian", "params": {"sigma": 0.01}, "n": 100, "k": 1}
CASES: dict[str, dict[str, Any]] = {
    "epsilon": {**LAPLACE, "epsilon": 1},
    # Phi(-1/2) - e Phi(-3/2), rounded up: the least delta of a Gaussian with mu = 1 at epsilon = 1.
    "epsilon with delta": {**GAUSSIAN, "epsilon": 1, "delta": 0.12693674},
    "mu": {**GAUSSIAN, "mu": 1},
    "kl": {**GAUSSIAN, "kl": 0.5},
    "rho": {**GAUSSIAN, "rho": 0.5},
    "tables, epsilon": {**TABLES, "target": count_of_rows, "neighbours": "add-remove", "epsilon": 1},
    "tables, mu": {**TABLES, "target": sum_with_its_own_noise, "neighbours": "replace", "mu": 1},
    "accuracy": {"target": FailsOneRunInTwenty, "n": 500, "k": 10, "alpha": 0.3, "beta": 0.05},
}
SMALL_DELTA = {"n": 100, "k": 1, "epsilon": 1, "delta": 1e-6, "calls": 40_000}
DOUBTS: dict[str, dict[str, Any]] = {
    "doubts, Laplace": LAPLACE | SMALL_DELTA,
    # This is the least noise that keeps the claim.
    "doubts, normal": GAUSSIAN | SMALL_DELTA | {"params": {"sigma": 0.042247}},
    **{
        f"doubts, {noise}": {"target": PureEpsilon, "params": {"noise": noise}, **SMALL_DELTA}
        for noise in ("logistic", "four Laplace", "Laplace and normal")
    },
}


def seldom_doubted(name: str) -> bool:
    results = Parallel(n_jobs=-1)(delayed(audit)(**DOUBTS[name], seed=seed) for seed in range(SEEDS))
    doubts = sum(result.verdict != "passed" for result in results)
    print(f"{name}: {doubts} of {SEEDS} seeds did not pass", flush=True)
    return doubts <= MOST_DOUBTS


def main(names: list[str]) -> bool:
    held = True
    for name in names or CASES | DOUBTS:
        if name in DOUBTS:
            held &= seldom_doubted(name)
            continue
        results = Parallel(n_jobs=-1)(
            delayed(audit)(**{"calls": 20_000} | CASES[name], false_alarm=0.05, seed=seed)
            for seed in range(SEEDS)
        )
        alarms = sum(result.verdict == "violated" for result in results)
        reach = median(result.claims[0].lower_bound / result.claims[0].claimed for result in results)
        print(
            f"{name}: {alarms} alarms in {SEEDS} seeds; the median bound is {reach:.2f} of the claim",
            flush=True,
        )
        held &= alarms <= MOST_ALARMS
    return held


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]))
