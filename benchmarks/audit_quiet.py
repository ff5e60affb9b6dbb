"""Audits the faults of quiet_faults.py and their twins: `python benchmarks/audit_quiet.py [CASE]...`.

Each fault must be violated on every seed, and each twin must pass.
"""

import sys
from statistics import median
from typing import Any

import click
import quiet_faults as faults

from ada_verify import audit

_COUNT = {"columns": "x=0..1", "neighbours": "add-remove"}
_SMALL_DELTA = {"epsilon": 1, "delta": 1e-6}
_ACCURACY = {"n": 1000, "k": 200, "alpha": 0.3, "beta": 0.05}

CASES: dict[str, dict[str, Any]] = {
    "gaussian_count": {"target": faults.gaussian_count, **_COUNT, **_SMALL_DELTA},
    "keys": {"target": faults.keys, **_COUNT, "columns": "k=a,b", "rows": "0..100", **_SMALL_DELTA},
    "never_halts": {
        "target": faults.never_halts,
        "columns": [f"q{at}=0..1" for at in range(10)],
        "rows": "1..1",
        "as_": "array",
        "neighbours": "replace",
        "epsilon": 0.1,
    },
    "microbatches": {"target": faults.microbatches, **_COUNT, "columns": "x=-10..10", "mu": 1},
    "floored_divisor": {
        "target": faults.floored_divisor,
        **_COUNT,
        "columns": "x=-1..1",
        "rows": "100..1000",
        "epsilon": 1,
        "delta": 1e-5,
    },
    "exact_count": {"target": faults.exact_count, **_COUNT, "epsilon": 1, "calls": 180},
    "exact_count_at_8": {
        "target": faults.exact_count,
        "params": {"epsilon": 8},
        **_COUNT,
        **_SMALL_DELTA,
        "epsilon": 8,
    },
    "Subsampled": {"target": faults.Subsampled, "n": 24, "k": 10, "mu": 0.39},
    "OneDrawABatch": {"target": faults.OneDrawABatch, "n": 20, "k": 2, "epsilon": 1},
    "HugePredictions": {
        "target": faults.HugePredictions,
        **_ACCURACY,
        "k": 50,
        "alpha": 0.35,
        "leaderboard": True,
        "score": "brier",
        "hostile": True,
    },
    "OneDraw": {"target": faults.OneDraw, **_ACCURACY},
    "FixedSeed": {"target": faults.FixedSeed, **_ACCURACY},
}


def options(name: str, *, bug: bool) -> dict[str, Any]:
    """The time limit is lifted, so that a busy machine changes no result."""
    case = CASES[name]
    twin_calls = {} if bug or "calls" not in case else {"calls": None}
    return {**case, "params": {**case.get("params", {}), "bug": bug}, "seconds": 3600, **twin_calls}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(CASES)))
@click.option("--seeds", default=5, show_default=True, help="Audit on this many seeds.")
def main(names: tuple[str, ...], seeds: int) -> None:
    all_right = True
    for name in names or CASES:
        for bug, right in ((True, "violated"), (False, "passed")):
            results = [audit(**options(name, bug=bug), seed=seed) for seed in range(seeds)]
            count = sum(result.verdict == right for result in results)
            calls = median(result.calls for result in results)
            label = name if bug else f"{name}, twin"
            print(f"{label}: {right} on {count} of {seeds} seeds, median {calls:,.0f} calls", flush=True)
            all_right &= count == seeds
    sys.exit(not all_right)


if __name__ == "__main__":
    main()
