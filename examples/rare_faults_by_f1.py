"""Tunes a detector of rare faults on a vault's open half, and lets the vault judge it by F1.

One row in twenty is a fault, so a model that never finds one is 95% accurate. The rows are simulated, so the
true F1 is known, and is printed beside each interval.

    python examples/rare_faults_by_f1.py
"""

import tempfile
from typing import Any

import numpy as np
import pandas as pd

from ada_verify import Vault


def machines(count: int, rng: np.random.Generator) -> Any:
    """A fault raises the readings of both sensors."""
    is_faulty = rng.random(count) < 0.05
    return pd.DataFrame(
        {
            "label": np.where(is_faulty, "fault", "fine"),
            "site": rng.choice(["north", "south"], count),
            "heat": rng.normal(2.0 * is_faulty),
            "noise": rng.normal(1.5 * is_faulty),
        }
    )


def detect(rows: Any, weight: float, threshold: float) -> Any:
    return np.where(rows.heat + weight * rows.noise > threshold, "fault", "fine")


def f1(rows: Any, predictions: Any) -> float:
    actual, said = rows.label.to_numpy() == "fault", predictions == "fault"
    return float(2 * (actual & said).sum() / (actual.sum() + said.sum()))


def main() -> None:
    rng = np.random.default_rng(0)
    test_set, population = machines(20_000, rng), machines(500_000, rng)
    with tempfile.TemporaryDirectory() as folder:  # A real vault needs a lasting folder.
        vault = Vault.create(folder, test_set, seed=0)
        opened = test_set.iloc[vault.open_rows]
        candidates = [
            (weight, threshold) for weight in (0.5, 0.75, 1.0) for threshold in np.arange(2, 4, 0.25)
        ]
        old, new = (0.0, 2.0), max(candidates, key=lambda model: f1(opened, detect(opened, *model)))

        gain = vault.better(
            detect(test_set, *new), detect(test_set, *old), metric="f1", positive="fault", margin=0.02
        )
        print(f"a gain of over 2 points in F1 is {'shown' if gain else 'not shown'}")
        score = vault.measure(detect(test_set, *new), metric="f1", positive="fault")
        print(
            f"F1: {score.low:.3f} to {score.high:.3f}; truly {f1(population, detect(population, *new)):.3f}"
        )

        north = population[population.site == "north"]
        score = vault.measure(detect(test_set, *new), metric="f1", positive="fault", where={"site": "north"})
        truth = f1(north, detect(north, *new))
        print(f"F1 in the north: {score.low:.3f} to {score.high:.3f}; truly {truth:.3f}")


if __name__ == "__main__":
    main()
