"""Runs the command of each published attack, at full size, beside the result that it should give.

python benchmarks/known_attacks.py
"""

import json
import math
import subprocess
import sys
from collections.abc import Callable
from statistics import NormalDist
from typing import Any, NamedTuple

from tabulate import tabulate

from ada_verify import bounds

Phi = NormalDist().cdf
Point = dict[str, Any]
HOLDOUT = "thresholdout --attack feature-selection --n 20000 --public 10000 --k 10005 --param budget=10005"


class Experiment(NamedTuple):
    """`expected` gives a point's error, which should agree with it ("="), or lie on one side of it."""

    command: str
    relation: str
    expected: Callable[[Point], float]


def vote_gap(point: Point) -> float:
    n, sigma = point["n"], point["params"]["sigma"]
    return Phi(math.sqrt(point["k"] - 1) / (n * math.sqrt(1 / n + 4 * sigma**2))) - 0.5


EXPERIMENTS = (
    Experiment(
        "empirical --attack reconstruction --n 100 --k 1001", ">=", lambda p: 1 - p["n"] / (p["k"] - 1)
    ),
    Experiment(
        "empirical --attack wacky-boost --n 1056 --sweep k=1057,10561,44353 --runs 20",
        "=",
        lambda p: bounds.wacky_boost_accuracy(ratio=(p["k"] - 1) / p["n"]) - 0.5,
    ),
    Experiment(
        "gaussian --attack weighted-majority --n 1000 --k 501 --sweep sigma=0.001,0.01,0.02 --runs 1000",
        "=",
        vote_gap,
    ),
    Experiment(
        "rounded --param digits=5 --leaderboard --attack leaderboard-boosting --n 4001 "
        "--sweep k=100,400,1600",
        "=",
        lambda p: Phi(math.sqrt((p["k"] - 1) / (math.pi * p["n"]))) - 0.5,
    ),
    Experiment(
        "ladder --param step=0.001 --leaderboard --error best-max --attack leaderboard-boosting --n 4001 "
        "--sweep k=100,400,1600",
        "<=",
        lambda p: math.sqrt(math.log(p["k"]) / (2 * p["n"])),
    ),
    Experiment(f"{HOLDOUT} --param threshold=0 --param sigma=0 --runs 30", ">=", lambda p: 0.13),
    Experiment(
        f"{HOLDOUT} --param threshold=0.04 --param sigma=0.01 --param noise=gaussian --runs 30",
        "<=",
        lambda p: 0.04,
    ),
    Experiment(
        "gaussian --param sigma=0.05 --param clip=true --attack fingerprinting --k 10000 "
        "--sweep n=50,100 --runs 8",
        ">=",
        lambda p: 0.9,
    ),
)


def points_of(line: str) -> list[Point]:
    command = [sys.executable, "-m", "ada_verify", "explore", *line.split(), "--json"]
    result = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return list(result["sweep"] or [result])


def main() -> int:
    missed = False
    for experiment in EXPERIMENTS:
        rows = []
        for point in points_of(experiment.command):
            expected = experiment.expected(point)
            excess = (point["error"] - expected) / point["standard_error"]
            agrees = {"=": abs(excess), ">=": -excess, "<=": excess}[experiment.relation] <= 3
            measured = [point[key] for key in ("n", "k", "reported", "error", "standard_error")]
            rows.append((*measured, f"{experiment.relation} {expected:.4f}", "yes" if agrees else "NO"))
            missed |= not agrees
        headers = ("n", "k", "reported", "error", "standard error", "expected", "within 3 standard errors")
        print(f"ada-verify explore {experiment.command}")
        print(tabulate(rows, headers, floatfmt=".4f"), end="\n\n", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
