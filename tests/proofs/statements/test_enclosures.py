"""Optima with no closed form, against mpmath."""

from dataclasses import replace
from fractions import Fraction

import mpmath
import pytest

from ada_verify import derive
from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import reals
from ada_verify.kernel.terms import as_term
from ada_verify.notation import text
from ada_verify.notation.reading.statements import read_statement
from ada_verify.proofs.statements import derivation, enclosures
from ada_verify.proofs.statements.api import derivation_of
from ada_verify.proofs.statements.claims import enclosure_claim
from ada_verify.proofs.statements.result import Problem

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
slow = pytest.mark.slow
(x,) = reals("x")


def wanted(line, direction):
    expression, *given = line.split(";")
    return derivation_of(Problem(read_statement(expression, given, [], kind="number")), "x", direction)


def enclosed(line, direction=-1):
    *_, result = derivation.results(replace(wanted(line, direction), needs_a_formula=False), 1)
    return result


@slow
@pytest.mark.parametrize(
    ("line", "direction", "near"),
    [
        ("x*0.025 + (log(10^6) + (x - 1)*log(1 - 1/x) - log(x))/(x - 1); x > 1", -1, 22),
        ("log(x)/(1 + x); x > 0", 1, 3.5),
    ],
)
def test_the_enclosure_is_narrow_and_holds_the_optimum(line, direction, near):
    result = enclosed(line, direction)
    f = eval("lambda x: " + line.partition(";")[0].replace("^", "**"), {"log": mpmath.log})
    best = float(f(mpmath.findroot(lambda at: mpmath.diff(f, at), near)))
    low, high = map(Fraction, result.enclosure)
    assert (result.verdict, result.value) == ("proved", None)
    assert low < best < high < low + 1e-8
    assert low < float(f(float(result.at))) < high


@slow
def test_derive_shows_the_enclosure():
    result = derive("exp(x) + x^2", minimise="x")
    assert result.to_json()["enclosure"] == ["0.827184026", "0.8271840262"]
    assert "lies in [0.827184026, 0.8271840262]" in str(result)


@slow
@pytest.mark.parametrize("line", ["-exp(x) - x^2; x < y", "log(x)/(1 + x) + x/50; x > 0"])
def test_a_local_optimum_or_one_with_a_parameter_is_not_enclosed(line):
    assert enclosed(line, 1).enclosure is None


@slow
@pytest.mark.parametrize("shift", [-1e-6, 1e-6])
def test_wrong_numbers_cannot_make_an_enclosure(shift, monkeypatch):
    def shifted(near, side, digits, real=enclosures._decimal):
        return real(near + shift * (digits == enclosures._DIGITS and side != 0), side, digits)

    monkeypatch.setattr(enclosures, "_decimal", shifted)
    assert enclosed("exp(x) + x^2").verdict == "undecided"


@pytest.mark.parametrize(
    ("direction", "ends"), [(-1, "exp(3) <= 2 and exp(x) >= 1"), (1, "exp(3) >= 1 and exp(x) <= 2")]
)
def test_what_the_kernel_must_accept(direction, ends):
    claim = enclosure_claim(wanted("exp(x); x > 0", direction), *map(as_term, (1, 2, 3)))
    assert text(claim.statement.conclusion) == f"0 < 3 and {ends}"
    for place in range(3):
        with pytest.raises(KernelError):
            enclosure_claim(wanted("exp(x)", direction), *(x if j == place else as_term(j) for j in range(3)))
