"""What `ada-verify explore` finds with no hint, and how long it takes as a whole process.

python benchmarks/explore_strength.py
"""

import json
import math
import os
import subprocess
import sys
import time
from functools import partial

import numpy as np
from tabulate import tabulate

from ada_verify.analysts.accuracy.named import weighted_majority
from ada_verify.analysts.accuracy.runs import largest_errors
from ada_verify.game.rules import Game
from ada_verify.mechanisms import Gaussian

SEEDS = range(3)
NOISY = "gaussian --param sigma=0.012 --n 10000 --k 1000"
# Each game with the least error to reach, and the most seconds to take.
TARGETS = (
    ("empirical --n 1000 --k 500", 0.87, 20),
    ("rounded --param digits=5 --n 1000 --k 500", 0.25, 20),
    ("rounded --param digits=2 --n 1000 --k 500", 0.25, 20),
    ("rounded --param digits=5 --n 1000 --k 500 --leaderboard", 0.25, 20),
    (NOISY, 0.07, math.inf),
    *(
        (f"ada_verify.mechanisms.naive:{name} --param sigma=0.03 --n 1000 --k 200", 0.6, 20)
        for name in ("OneDraw", "FixedSeed", "WholeCounts")
    ),
)
# Two attacks on the Gaussian mechanism differ by about 0.001, and one run's error varies by 0.005.
CLOSE_RUNS = 1500


def explore(line: str) -> tuple[float, float, float, float]:
    """The error, its standard error, and the seconds taken on the clock and on the CPU."""
    start, cpu_before = time.perf_counter(), sum(os.times()[2:4])
    command = [sys.executable, "-m", "ada_verify", "explore", *line.split(), "--json"]
    result = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    seconds, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - cpu_before
    return result["error"], result["standard_error"], seconds, cpu


def compare_with_the_repeated_vote() -> None:
    game = Game(10_000, 1000)
    attack, rng = weighted_majority(game, votes=150), np.random.default_rng(0)
    errors = largest_errors(attack, partial(Gaussian, sigma=0.012), game, runs=CLOSE_RUNS, rng=rng)
    rows = [
        (
            "850 features, then their vote 150 times",
            errors.mean(),
            errors.std(ddof=1) / math.sqrt(CLOSE_RUNS),
        ),
        ("the analyst that explore finds", *explore(f"{NOISY} --runs {CLOSE_RUNS}")[:2]),
    ]
    print(tabulate(rows, (f"{NOISY}, {CLOSE_RUNS} runs", "error", "standard error"), floatfmt=".4f"))


def main() -> int:
    rows, missed = [], False
    for line, least, most_seconds in TARGETS:
        errors, _, seconds, cpu = zip(*(explore(f"{line} --seed {seed}") for seed in SEEDS), strict=True)
        rows.append((line, least, min(errors), max(errors), max(seconds), max(cpu)))
        missed |= min(errors) < least or max(seconds) > most_seconds
    headers = (
        f"explore, {len(SEEDS)} seeds",
        "target",
        "least error",
        "most error",
        "most wall s",
        "most CPU s",
    )
    print(tabulate(rows, headers, floatfmt=("", "g", ".4f", ".4f", ".1f", ".1f")), end="\n\n", flush=True)
    compare_with_the_repeated_vote()
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
