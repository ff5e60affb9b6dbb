"""The time and memory of one run at n = 100,000 and k = 1,000, and their growth at ten times n or k.

The targets are 2 s and 300 MB, and at most 20 times the time and 10 times the memory. Time is the CPU time
of the run, and memory the peak of its whole process.

python benchmarks/game_scaling.py
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context

import numpy as np
from tabulate import tabulate

from ada_verify.analysts.accuracy.named import NAMED_ATTACKS
from ada_verify.analysts.accuracy.runs import largest_errors
from ada_verify.analysts.accuracy.starts import known_shapes
from ada_verify.game.rules import Game
from ada_verify.mechanisms.registry import built_in

N, K = 100_000, 1000
MOST_SECONDS, MOST_MEGABYTES, MOST_TIME_GROWTH, MOST_MEMORY_GROWTH = 2, 300, 20, 10
FAVOURITE = "the search's favourite"
ON_LEADERBOARDS = ("leaderboard-boosting", "coin-weighing", "decoding")
WITH_PUBLIC_HALF = ("feature-selection", "memorisation")


def one_run(name: str, n: int, k: int) -> tuple[float, float]:
    game = Game(n, k, n // 2 if name in WITH_PUBLIC_HALF else 0, name in ON_LEADERBOARDS)
    game = replace(game, score="brier") if name == "decoding" else game
    attack = known_shapes(game)[0] if name == FAVOURITE else NAMED_ATTACKS[name](game)
    factory = partial(built_in("gaussian", game.board), sigma=1e-9)
    start = time.process_time()
    largest_errors(attack, factory, game, runs=1, rng=np.random.default_rng(0))
    seconds = time.process_time() - start
    bytes_in_unit = 1 if sys.platform == "darwin" else 1024
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_in_unit / 1e6


def main() -> int:
    rows, missed = [], False
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh_processes:
        for name in (*NAMED_ATTACKS, FAVOURITE):
            sizes = ((N, K), (10 * N, K), (N, 10 * K))
            costs = np.array([fresh_processes.submit(one_run, name, *size).result() for size in sizes])
            growth = costs[1:] / costs[0]
            rows.append((name, *costs[0], *growth.flat))
            missed |= bool((costs[0] > (MOST_SECONDS, MOST_MEGABYTES)).any())
            missed |= bool((growth > (MOST_TIME_GROWTH, MOST_MEMORY_GROWTH)).any())
    headers = ("attack", "s", "MB", "10 n: time x", "memory x", "10 k: time x", "memory x")
    print(tabulate(rows, headers, floatfmt=("", ".2f", ".0f", ".1f", ".1f", ".1f", ".1f")))
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
