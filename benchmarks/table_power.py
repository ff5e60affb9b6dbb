"""What an audit of tables catches and passes: `python benchmarks/table_power.py [PART | CASE]...`.

The parts are gross, further, twins, count and sparse_vector. A function "with its own noise" ignores `rng`,
as libraries do.
"""

import runpy
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from ada_verify import audit
from ada_verify.auditing.results import AuditResult
from ada_verify.cli.commands.audit import command

SPECIMENS = runpy.run_path(str(Path(__file__).parents[1] / "tests/auditing/specimens/table_faults.py"))
GROSS, FURTHER = SPECIMENS["GROSS"], SPECIMENS["FURTHER"]
SEEDS, CALLS = 5, 40_000
OWN = " with its own noise"


def run(name: str, seed: int, *, repaired: bool = False, own_noise: bool = False) -> AuditResult:
    function, words = (GROSS | FURTHER)[name]
    options = command.make_context("audit", list(words)).params
    del options["junit"], options["as_json"]
    noise = np.random.default_rng(seed)
    target: Callable[..., Any] = (
        (lambda data, repaired: function(data, noise, repaired)) if own_noise else function
    )
    # The first call imports a library, which may take long on a busy machine.
    options.update(target=target, params={"repaired": repaired}, calls=CALLS, seed=seed, timeout=300)
    return audit(**options)


def caught(name: str, seeds: int, *, own_noise: bool = False) -> list[AuditResult]:
    results = [run(name, seed, own_noise=own_noise) for seed in range(seeds)]
    found, calls = sum(each.verdict == "violated" for each in results), median(each.calls for each in results)
    print(
        f"{name}{OWN * own_noise}: caught on {found} of {seeds} seeds, median {calls:,.0f} calls",
        flush=True,
    )
    return results


def gross(names: list[str]) -> Iterator[bool]:
    results = [result for name in names or GROSS for result in caught(name, SEEDS)]
    print(f"all together: median {(calls := median(each.calls for each in results)):,.0f} calls")
    yield calls <= 2000 and all(each.verdict == "violated" for each in results)


def further(names: list[str]) -> Iterator[bool]:
    for name in names or FURTHER:
        for own_noise in (False, True):
            yield caught(name, 1, own_noise=own_noise)[0].verdict == "violated"


def twins(names: list[str]) -> Iterator[bool]:
    for name in names or GROSS | FURTHER:
        (claim,) = run(name, 0, repaired=True).claims
        print(
            f"{name}, repaired: {claim.verdict}, {claim.lower_bound:.3g} against {claim.claimed:g}",
            flush=True,
        )
        yield claim.verdict == "passed"


def count(_names: list[str]) -> Iterator[bool]:
    for own_noise in (False, True):
        results = [
            run("count_at_130_percent", seed, repaired=True, own_noise=own_noise) for seed in range(SEEDS)
        ]
        bounds = sorted(result.claims[0].lower_bound for result in results)
        print(f"a correct count{OWN * own_noise}: lower bounds from {bounds[0]} to {bounds[-1]}")
        yield bounds[0] >= 0.85 and bounds[-1] <= 1
        yield all(
            each.verdict == "violated" for each in caught("count_at_130_percent", SEEDS, own_noise=own_noise)
        )


def sparse_vector(_names: list[str]) -> Iterator[bool]:
    options = {
        **SPECIMENS["ONE_ROW"],
        "target": SPECIMENS["sparse_vector"],
        "epsilon": 0.1,
        "calls": 2_000_000,
    }
    for variant in (3, 4, 6):
        results = [audit(**options, params={"variant": variant}, seed=seed) for seed in range(SEEDS)]
        found, calls = (
            sum(each.verdict == "violated" for each in results),
            median(each.calls for each in results),
        )
        print(
            f"sparse vector {variant}: caught on {found} of {SEEDS} seeds, median {calls:,.0f} calls",
            flush=True,
        )
        yield calls <= 500_000


if __name__ == "__main__":
    parts = {part.__name__: part for part in (gross, further, twins, count, sparse_vector)}
    cases = [word for word in sys.argv[1:] if word not in parts]
    chosen = [word for word in sys.argv[1:] if word in parts] or parts
    outcomes = [held for name in chosen for held in parts[name](cases)]
    sys.exit(not all(outcomes))
