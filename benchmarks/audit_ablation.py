"""Which rules of the search pay: `python benchmarks/audit_ablation.py [RULE]...`.

It audits the tuning and held-out privacy faults with all the rules of audit_rules.py, and then with one
switched off at a time. A rule may go if, over all faults and five seeds, its absence loses no catch and costs
under 10% more calls. That takes hours, so each result is kept under build/ while the code stays the same.
Stop it at any time, and run it again to go on.
"""

import hashlib
import json
import runpy
import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple
from unittest.mock import patch

import click
from audit_held_out import CASES as HELD_OUT
from audit_rules import RULES

from ada_verify import audit
from ada_verify.cli.commands.audit import command

ROOT = Path(__file__).parents[1]
# The verdict on a rule needs this many seeds.
SEEDS = 5
# A rule pays if the audits without it need this many times the calls.
WORTH_KEEPING = 1.1
# The audits with every rule on are recorded under this name.
ALL_RULES = "all"


class Fault(NamedTuple):
    name: str
    kind: str
    options: dict[str, Any]


class Outcome(NamedTuple):
    caught: bool
    calls: int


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


class Results:
    """The outcome of each audit, from a file that belongs to this version of the search and the faults."""

    def __init__(self) -> None:
        folders = ("ada_verify/auditing", "ada_verify/analysts/privacy", "tests/auditing/specimens")
        sources = [file for folder in folders for file in sorted((ROOT / folder).rglob("*.py"))]
        sources += [ROOT / "benchmarks" / name for name in ("audit_rules.py", "held_out_faults.py")]
        version = hashlib.sha256(b"".join(file.read_bytes() for file in sources)).hexdigest()[:12]
        self._path = ROOT / "build" / "ablation" / f"{version}.jsonl"
        self._path.parent.mkdir(parents=True, exist_ok=True)
        lines = self._path.read_text(encoding="utf-8").splitlines() if self._path.exists() else []
        self.known = {tuple(key): Outcome(*outcome) for key, outcome in map(json.loads, lines)}

    def measure(self, rule: str, fault: Fault, seed: int) -> None:
        if (key := (rule, fault.name, seed)) in self.known:
            return
        off = RULES.get(rule)
        options: dict[str, Any] = {**fault.options, "seed": seed, "timeout": 3600}
        # The targets are Python objects, so the audit runs in this process, where the patch holds.
        with patch(f"ada_verify.{off.target}", off.replacement) if off else nullcontext():
            result = audit(**options)
        self.known[key] = Outcome(result.verdict == "violated", result.calls)
        with self._path.open("a", encoding="utf-8") as file:
            print(json.dumps([key, self.known[key]]), file=file)


def summary(rule: str, results: Results, needed: int) -> str:
    compared = [
        (name, results.known[ALL_RULES, name, seed], without)
        for (each, name, seed), without in results.known.items()
        if each == rule
    ]
    lost = [name for name, with_it, without in compared if with_it.caught > without.caught]
    gained = sum(with_it.caught < without.caught for _, with_it, without in compared)
    ratios = [
        without.calls / with_it.calls for _, with_it, without in compared if with_it.caught and without.caught
    ]
    ratio = geometric_mean(ratios or [1])
    verdict = "keep" if lost or ratio >= WORTH_KEEPING else "delete"
    verdict = verdict if len(compared) >= needed else "open"
    return (
        f"{rule:27} {len(compared):4} of {needed:4} audits, {len(lost):3} lost, {gained:3} gained, "
        f"calls x {ratio:.2f}  {verdict:6} {' '.join(sorted(set(lost)))}"
    )


@click.command(help=__doc__)
@click.argument("rules", nargs=-1, type=click.Choice(list(RULES)))
@click.option("--seeds", default=SEEDS, show_default=True, help="Audit on this many seeds.")
@click.option("--kind", type=click.Choice(["queries", "tables"]), help="Audit only the faults of this kind.")
@click.option("--report", is_flag=True, help="Print what has been measured, and audit nothing.")
def main(rules: tuple[str, ...], seeds: int, kind: str | None, report: bool) -> None:
    results, every = Results(), [fault for fault in faults() if not fault.options.get("alpha")]
    for rule in rules or RULES:
        relevant = [fault for fault in every if RULES[rule].kind in (None, fault.kind)]
        for seed in range(0 if report else seeds):
            for fault in (each for each in relevant if kind in (None, each.kind)):
                results.measure(ALL_RULES, fault, seed)
                results.measure(rule, fault, seed)
        print(summary(rule, results, SEEDS * len(relevant)), flush=True)


if __name__ == "__main__":
    main()
