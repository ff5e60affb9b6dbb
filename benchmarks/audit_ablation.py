"""Which rules of the search pay: `python benchmarks/audit_ablation.py [RULE]...`.

It audits the tuning and held-out privacy faults with all the rules of audit_rules.py, and then with one
switched off at a time. `A+B` switches off two together. A rule may go if, over all faults and five seeds, its
absence loses no catch and costs under 10% more calls. One lost catch settles that a rule stays. Any other
rule takes a quarter of an hour, so each result is kept under build/ while the code stays the same. Stop it at
any time, and run it again to go on.
"""

import hashlib
import json
import runpy
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from importlib import import_module
from itertools import accumulate
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple
from unittest.mock import patch

import audit_quiet
import click
from audit_held_out import CASES as HELD_OUT
from audit_rules import NEEDED_FOR, RULES, SHRINKING

from ada_verify import audit
from ada_verify.cli.commands.audit import command

ROOT = Path(__file__).parents[1]
# The verdict on a rule needs this many seeds.
SEEDS = 5
# A rule pays if the audits without it need this many times the calls.
WORTH_KEEPING = 1.1


class Fault(NamedTuple):
    name: str
    kind: str
    options: dict[str, Any]


class Outcome(NamedTuple):
    caught: bool
    calls: int
    cpu_seconds: float


def parsed(words: Sequence[str], target: object) -> dict[str, Any]:
    options = command.make_context("audit", list(words)).params
    del options["junit"], options["as_json"]
    return options | {"target": target}


def faults() -> Iterator[Fault]:
    """All but those of other libraries, whose noise cannot be seeded."""
    sys.path.append(str(ROOT / "tests" / "auditing"))
    tables = import_module("specimens.table_faults")
    for name, (function, words) in (tables.GROSS | tables.FURTHER).items():
        if not name.startswith(("diffprivlib", "opendp")):
            yield Fault(f"tables/{name}", "tables", parsed(words, function))
    for mechanism in runpy.run_path(str(ROOT / "examples" / "faults.py"))["TWINS"]:
        yield Fault(
            mechanism.__name__, "queries", parsed(mechanism.__doc__.splitlines()[0].split(), mechanism)
        )
    for name, (factory, options) in import_module("specimens").FAULTY.items():
        yield Fault(name, "queries", {"target": factory, **options})
    for case in HELD_OUT:
        if case.right == "violated":
            faulty = {"target": case.factory, "params": {"fixed": False}, "calls": case.calls}
            yield Fault(case.factory.__name__, "queries", faulty | case.options)
    for variant in range(3, 7):
        params = {"epsilon": 0.1, "threshold": 0.5, "cutoff": 1, "variant": variant}
        game = {"n": 100, "k": 10, "epsilon": 0.1, "false_alarm": 0.05, "calls": 26_000_000}
        yield Fault(
            f"sparse_vector_{variant}", "queries", {"target": "sparse-vector", "params": params, **game}
        )
    for variant in (3, 4, 6):
        one_row = {"target": tables.sparse_vector, "params": {"variant": variant}, **tables.ONE_ROW}
        yield Fault(
            f"tables/sparse_vector_{variant}", "tables", one_row | {"epsilon": 0.1, "calls": 2_000_000}
        )
    for k in (1, 10):
        tight = {"target": "gaussian", "params": {"sigma": 0.9 * k**0.5 / 100}, "n": 100, "k": k, "mu": 1}
        yield Fault(f"tight_gaussian_{k}", "queries", tight)
    for name, quiet in audit_quiet.CASES.items():
        kind = "tables" if "columns" in quiet else "queries"
        yield Fault(f"quiet/{name}", kind, audit_quiet.options(name, bug=True))


class Results:
    """The outcome of each audit, from a file that belongs to this version of the search and the faults."""

    def __init__(self) -> None:
        folders = ("ada_verify/auditing", "ada_verify/analysts/privacy", "tests/auditing/specimens")
        sources = [file for folder in folders for file in sorted((ROOT / folder).rglob("*.py"))]
        sources += sorted((ROOT / "benchmarks").glob("*_faults.py"))
        version = hashlib.sha256(b"".join(file.read_bytes() for file in sources)).hexdigest()[:12]
        self._path = ROOT / "build" / "ablation" / f"{version}.jsonl"
        self._path.parent.mkdir(parents=True, exist_ok=True)
        lines = self._path.read_text(encoding="utf-8").splitlines() if self._path.exists() else []
        self.known = {tuple(key): Outcome(*outcome) for key, outcome in map(json.loads, lines)}

    def measure(self, off: str, fault: Fault, seed: int) -> Outcome:
        """`off` names the rules to switch off, joined by `+`."""
        acting = [name for name in off.split("+") if name and RULES[name].kind in (None, fault.kind)]
        if (key := ("+".join(sorted(acting)), fault.name, seed)) not in self.known:
            # The targets are Python objects, so the audit runs in this process, where the patches hold.
            with ExitStack() as patches:
                for rule in (SHRINKING, *(RULES[name] for name in acting)):
                    patches.enter_context(patch(f"ada_verify.{rule.target}", rule.replacement))
                start = time.process_time()
                result = audit(**{**fault.options, "seed": seed, "timeout": 3600, "seconds": 3600})
            self.known[key] = Outcome(result.verdict == "violated", result.calls, time.process_time() - start)
            with self._path.open("a", encoding="utf-8") as file:
                print(json.dumps([key, self.known[key]]), file=file)
        return self.known[key]


def summary(off: str, compared: list[tuple[str, Outcome, Outcome]]) -> str:
    """Each comparison has a fault's name, and the outcomes with the rules and without them."""
    # Any change reshuffles the random runs, so a fault at the limit of its budget is lost on some seeds and
    # gained on others. Only what a fault loses over all its seeds is counted.
    changes = Counter[str]()
    for name, with_it, without in compared:
        changes[name] += with_it.caught - without.caught
    lost, gained = +changes, -changes
    ratio = geometric_mean([without.calls / with_it.calls for _, with_it, without in compared])
    total = sum(without.calls for *_, without in compared) / sum(with_it.calls for _, with_it, _ in compared)
    pays = lost or max(ratio, total) >= WORTH_KEEPING
    return (
        f"{off}: {len(compared)} audits, {lost.total()} lost, {gained.total()} gained, calls x {ratio:.2f} "
        f"for a typical fault and x {total:.2f} in all, {'keep' if pays else 'delete'} {' '.join(lost)}"
    )


def loses_a_catch(results: Results, off: str, fault: Fault, seeds: int) -> bool:
    """It stops at the first seed that settles this, since an audit that misses uses its whole budget."""
    allowed = sum(not results.measure("", fault, seed).caught for seed in range(seeds))
    misses = accumulate(int(not results.measure(off, fault, seed).caught) for seed in range(seeds))
    return any(count > allowed for count in misses)


@click.command(help=__doc__)
@click.argument("rules", nargs=-1)
@click.option("--seeds", default=SEEDS, show_default=True, help="Audit on this many seeds.")
@click.option("--fault", "names", multiple=True, help="Audit only the faults that are named.")
def main(rules: tuple[str, ...], seeds: int, names: tuple[str, ...]) -> None:
    results = Results()
    chosen = [
        fault
        for fault in faults()
        if not fault.options.get("alpha") and fault.name in (names or [fault.name])
    ]
    for off in rules or RULES:
        needing = next((fault for fault in chosen if fault.name == NEEDED_FOR.get(off)), None)
        if needing and loses_a_catch(results, off, needing, seeds):
            print(f"{off}: keep, since a catch of {needing.name} is lost", flush=True)
            continue
        compared = [
            (fault.name, results.measure("", fault, seed), results.measure(off, fault, seed))
            for seed in range(seeds)
            for fault in chosen
            if any(RULES[name].kind in (None, fault.kind) for name in off.split("+"))
        ]
        print(summary(off, compared), flush=True)


if __name__ == "__main__":
    main()
