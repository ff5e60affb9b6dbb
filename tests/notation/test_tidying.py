"""Formulas that the search made, tidied for print."""

import pytest

from ada_verify.notation.phrases import phrase
from ada_verify.notation.printer import Printer
from ada_verify.notation.reading.parser import parse
from ada_verify.notation.tidying import with_numerals_merged


@pytest.mark.parametrize(
    ("written", "merged"),
    [
        ("t/2/x", "t/(2*x)"),
        ("2*(-1/8)/x", "-1/(4*x)"),
        ("1 - (-1/8)/x*y", "1 + y/(8*x)"),
        ("3*x/0", "3*x/0"),
        ("x/(y/2)", "2*x/y"),
        ("2*x*y", "2*x*y"),
    ],
)
def test_a_printed_fraction_has_one_numeral_above_and_one_below(written, merged):
    assert Printer().print(with_numerals_merged(phrase(parse(written, "number").term))) == merged
