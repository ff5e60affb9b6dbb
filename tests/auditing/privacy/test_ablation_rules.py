"""The ablation benchmark names parts of the search in strings, which no other tool checks."""

import runpy
from pathlib import Path
from pkgutil import resolve_name


def test_every_rule_of_the_benchmark_can_be_switched_off():
    rules = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "audit_rules.py"))["RULES"]
    for name, rule in rules.items():
        original = resolve_name(f"ada_verify.{rule.target}")
        assert original != rule.replacement, name
        assert callable(original) == callable(rule.replacement), name
