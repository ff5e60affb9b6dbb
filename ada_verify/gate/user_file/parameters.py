"""Formulas and conditions at the numbers that a table gives for n, k and the params."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from ada_verify.common.arguments import is_number
from ada_verify.errors import InputError
from ada_verify.gate.user_file.tables import MechanismTable
from ada_verify.kernel.precision import working_precision
from ada_verify.kernel.sorts import REAL
from ada_verify.kernel.terms import Term, as_term, substitute, variable
from ada_verify.kernel.verdicts import Statement
from ada_verify.notation import text
from ada_verify.proofs.search import numeric
from ada_verify.proofs.search.terms import constructs_in
from ada_verify.proofs.statements.api import judge, judge_derivation
from ada_verify.proofs.statements.result import RISKS, Derivation, Problem


def numbers(table: MechanismTable) -> dict[Term, Term]:
    return numbers_in({"params": table.params, "n": table.n, "k": table.k})


def numbers_in(options: Mapping[str, Any]) -> dict[Term, Term]:
    """The values of the variables that a formula may have. A decimal is read as it was typed."""
    params = options.get("params", options.get("param"))
    game = {key: options[key] for key in ("n", "k") if options.get(key) is not None}
    # A noise that has a delta or a beta of its own leaves the primed name for the claim's.
    risks = {key + prime: options.get(key) for key in RISKS.values() for prime in ("", "'")}
    named: dict[str, Any] = risks | (params if isinstance(params, dict) else {}) | game
    finite = {name: value for name, value in named.items() if is_number(value) and abs(value) < math.inf}
    return {variable(name): as_term(Fraction(str(value))) for name, value in finite.items()}


def require_numbers(term: Term, values: Mapping[Term, Term]) -> None:
    for name in sorted(name for name, sort in substitute(term, values).free if sort == REAL):
        raise InputError(f"{name} has no value; give it a number in params")


def require_met(condition: Term, values: Mapping[Term, Term], complaint: str) -> None:
    """A condition that still has a variable once the values are put in is not judged."""
    closed = substitute(condition, values)
    if closed.free:
        return
    if constructs_in(closed):
        holds = judge(Problem(Statement((), closed))).verdict == "proved"
    else:
        with working_precision(numeric.BITS):
            holds = numeric.value(closed)
    if not holds:
        raise InputError(f"{complaint} {text(condition)}")


def evaluated(formula: Term, values: Mapping[Term, Term]) -> float:
    closed = substitute(formula, values)
    if constructs_in(closed):
        result = judge_derivation(Derivation(Problem(Statement((), closed))))
        if result.found is None:
            raise InputError(f"cannot evaluate {text(formula)}: {result.reason}")
        closed = result.found.value
    with working_precision(numeric.BITS):
        if not (ball := numeric.value(closed)).is_finite():
            raise InputError(f"{text(formula)} is undefined at these values")
    return float(ball)
