"""Every rule is checked against mpmath, and nothing in the kernel is computed in floating point."""

import ast
import sys
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
from mpmath_oracle import Undecided
from rule_checks import CHECKS

from ada_verify import kernel

FOLDER = Path(kernel.__file__).parent
NODES = [
    (file.name, node)
    for file in sorted(FOLDER.rglob("*.py"))
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
]
EXACT_MODULES = {"collections", "contextlib", "dataclasses", "enum", "flint", "fractions", "functools"}
EXACT_MODULES |= {"itertools", "operator", "os", "signal", "threading", "typing", "z3", "ada_verify"}


def confirmed(name, cases):
    random, count = Random(name), 0
    for _ in range(cases):
        with suppress(Undecided):
            theorem = CHECKS[name].one_case(random)
            count += theorem is not None and theorem.rule == name
    return count


def test_every_rule_has_a_check():
    """test_laws.py has the laws. A remark names its own rule, and repeats its premise."""
    calls = [
        node for _, node in NODES if isinstance(node, ast.Call) and ast.unparse(node.func) == "_conclude"
    ]
    named = [ast.unparse(call.args[0]).strip("'") for call in calls]
    assert sorted(named) == sorted([*CHECKS, "law", "rule"])


@pytest.mark.parametrize("name", CHECKS)
def test_a_rule_agrees_with_mpmath(name, repeats):
    cases = CHECKS[name].cases * repeats
    assert confirmed(name, cases) >= max(5, cases // 10)


def is_inexact(node):
    match node:
        case ast.Constant(float() | complex()) | ast.Name("float" | "complex" | "round"):
            return True
        case ast.Import(names):
            return not {name.name.partition(".")[0] for name in names} <= EXACT_MODULES
        case ast.ImportFrom(module):
            return module.partition(".")[0] not in EXACT_MODULES
    return False


def test_the_kernels_source_names_no_float():
    assert [f"{file}:{node.lineno}" for file, node in NODES if is_inexact(node)] == []


def test_no_float_arises_while_the_rules_run():
    """Dividing two integers, or raising one to a negative power, makes a float without naming one."""
    found, watched = set(), set()

    def watch(frame, event, result):
        if event == "return" and frame.f_code.co_filename.startswith(str(FOLDER)):
            watched.add(frame.f_code.co_name)
            for value in (result, *frame.f_locals.values()):
                if any(type(each) is float for each in (value if type(value) in (list, tuple) else [value])):
                    found.add(frame.f_code.co_qualname)

    sys.setprofile(watch)
    try:
        for name, check in CHECKS.items():
            confirmed(name, 1 + check.cases // 40)
    finally:
        sys.setprofile(None)
    assert watched >= {"_at_infinity", "_combine", "_partial_derivatives", "_text"}
    assert found == set()
