"""A printed formula must say what its term says."""

import operator
import re
import sys
from fractions import Fraction

import pytest
from ada_verify.symbolic.definitions import on_sample
from ada_verify.symbolic.variables import D, S, g, q, v, y
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from ada_verify.gate.claims import all_claims
from ada_verify.kernel.sorts import REAL, distributions, functions
from ada_verify.kernel.syntax import (
    between,
    bind,
    certain,
    chance,
    exists,
    exp,
    expect,
    forall,
    implies,
    index,
    integrable,
    pair,
    reals,
    sqrt,
    total,
)
from ada_verify.kernel.terms import Term, as_term, make, variable
from ada_verify.notation import latex, text
from ada_verify.notation.abbreviating import Abbreviator
from ada_verify.notation.breaking import aligned, pieces, with_fixed_brackets
from ada_verify.notation.glossary import notations
from ada_verify.notation.phrases import phrase
from ada_verify.notation.reading import constructs
from ada_verify.notation.reading.statements import read_statement
from ada_verify.notation.tidying import tidied
from ada_verify.notation.typed_names import WRITTEN_OUT, typed
from ada_verify.notation.typeset import LatexPrinter
from ada_verify.proofs.outline import Math

all_claims()  # loads the glossary
a, b, c, i, j, n = reals("a b c i j n")
F = variable("F", functions(y.sort, distributions(REAL)))
OPERATIONS = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "div": operator.truediv}
POINT = {"a": Fraction(3, 7), "b": Fraction(-11, 5), "c": Fraction(13, 2)}

terms = st.recursive(
    st.sampled_from([a, b, c, *map(as_term, (0, 1, -1, 2, Fraction(1, 2)))]),
    lambda inner: st.builds(make, st.sampled_from(list(OPERATIONS)), inner, inner) | inner.map(operator.neg),
    max_leaves=12,
)


def value(p, point):
    if p.op in ("var", "number"):
        return point.get(p.label, p.label)
    return {**OPERATIONS, "neg": operator.neg, "pow": operator.pow}[p.op](
        *(value(part, point) for part in p.args)
    )


def value_of(term):
    try:
        return value(phrase(term), POINT)
    except ZeroDivisionError:
        assume(False)


@settings(deadline=None, derandomize=True, database=None)
@given(terms)
def test_printing_and_tidying_keep_a_value(term):
    expected = value_of(term)
    assert eval(text(term), {}, POINT) == pytest.approx(float(expected))
    assert value(tidied(phrase(term)), POINT) == expected


@settings(deadline=None, derandomize=True, database=None, max_examples=40)
@given(terms, terms)
def test_abbreviating_and_breaking_lose_nothing(first, second):
    shared = (first + a * b * c) * (second - c / a + b)
    term = shared * shared - first * shared + shared / 3 + second * shared
    expected = value_of(term)
    (short,), definitions = Abbreviator(set(POINT)).shorten([phrase(term)])
    point = dict(POINT)
    for name, meaning in (definition.args for definition in definitions):
        point[name.label] = value(meaning, point)
    assert definitions
    assert value(short, point) == expected

    def symbols(written):
        return re.sub(r"\\(left|right|Big)| ", "", written.replace(r"\cdot", r"\,"))

    parts = pieces(latex(term), 10)
    assert symbols("".join(parts)) == symbols(latex(term))
    assert all(
        part.count("{") == part.count("}") and part.count(r"\left") == part.count(r"\right") for part in parts
    )


def test_a_long_formula_in_growing_brackets_is_broken_for_paper():
    long = exp(sum((v(as_term(number)) / (a + number) for number in range(1, 20)), b))
    rows = aligned(latex(long)).split(r"\\")
    assert len(rows) > 1
    assert rows[0].startswith(r"\begin{aligned} &\exp\Big(")


def test_a_break_adds_a_sign_only_to_a_product():
    assert pieces(r"f(a \,\Vert\, b \, c)", 1) == ["f(a", r"\,\Vert\, b", r"\cdot c)"]


def test_an_abbreviation_shows_the_variables_that_are_bound_around_it():
    long = exp(v(i) * a + b * v(i) ** 2 + c * n)
    _, (definition,) = Abbreviator(set()).shorten(
        [phrase(total(i, n, long * long) <= total(i, n, long) * long)]
    )
    assert LatexPrinter().print(definition).startswith("U_{1}(")


def test_a_name_inside_a_definition_shows_the_variables_of_that_definition():
    def long(index):
        inner = exp(v(index) * a + b * v(index) ** 2 + c * n)
        return sum((exp(inner * (a + number) + b * c) for number in range(1, 6)), a)

    sums = [total(index, n, long(index) + number) for index in (i, j) for number in (1, 2, 3)]
    _, definitions = Abbreviator(set()).shorten([phrase(each <= a) for each in sums])
    # The same term with j for i gets no second name.
    assert [LatexPrinter().print(each.args[0]) for each in definitions] == ["U_{1}(i)", "U_{2}(i)"]


@pytest.mark.parametrize(
    ("term", "written"),
    [
        ((-a) ** 2, "{(-a)}^{2}"),
        (-(a**2), "-{a}^{2}"),
        (a - (-b) * c, r"a - (-b \, c)"),
        (exp(a) ** 2, "{(e^{a})}^{2}"),
        (as_term(2) * 3, r"2 \cdot 3"),
        (sqrt(a) / 2, r"\frac{\sqrt{a}}{2}"),
        (between(0, a, 1), r"0 \le a \le 1"),
        (total(i, n, v(i)) * a, r"\left(\sum_{i < n} v(i)\right) \, a"),
        (v(i) <= total(j, n, v(j)), r"v(i) \le \sum_{j < n} v(j)"),
        (
            forall(i, implies(index(i, n) & (a < i), v(i) > 0)),
            r"\forall i \in [n] :\; a < i \;\Rightarrow\; v(i) > 0",
        ),
        (exists(i, index(i, n) & (v(i) > 0)), r"\exists i \in [n] :\; v(i) > 0"),
        (chance(y, D, a < g(y)), r"\mathbb{P}_{y \sim D}[g(y) > a]"),
        (on_sample(q, S, n), "q(S)"),
        (on_sample(q, S, b), r"q(S)\vert_{n = b}"),
    ],
)
def test_latex(term, written):
    assert latex(term) == written


def test_that_a_mean_exists_is_left_out_only_beside_a_bound_on_it():
    exists_, bounded = integrable(y, D, g(y)), expect(y, D, g(y)) <= a
    assert tidied(phrase(exists_ & bounded)) == phrase(bounded)
    other = exists_ & (expect(y, D, g(y) ** 2) <= a)
    assert tidied(phrase(other)) == phrase(other)


def test_every_definition_is_in_the_glossary_under_a_name_of_its_own():
    modules = [
        module
        for name, module in sys.modules.items()
        if name.startswith(("ada_verify.symbolic.", "ada_verify.kernel."))
    ]
    found = {
        each
        for module in modules
        for each in vars(module).values()
        if isinstance(each, Term) and each.op == "defined"
    }
    names = [definition.label for definition in found]
    # What a user can type, such as an integral, is typeset in its own notation and needs no glossary.
    typed = {
        each.label for each in vars(constructs).values() if isinstance(each, Term) and each.op == "defined"
    }
    assert set(names) - set(notations) - typed == set(), "give these a line in symbolic/glossary.py"
    assert len(names) == len(set(names))


@pytest.mark.parametrize(
    ("term", "written"),
    [
        (b * b, "{b}^{2}"),
        (2 * as_term(1) ** 2 * a, r"2 \, a"),
        (2 * (2 * a) * a, r"4 \, {a}^{2}"),
        (bind(y, D, bind(a, F(y), certain(pair(y, a)))), r"(D \otimes F)"),
        (bind(y, D, certain(g(y))), r"\mathrm{image}(D, g)"),
    ],
)
def test_tidying(term, written):
    assert LatexPrinter().print(tidied(phrase(term))) == written


@pytest.mark.parametrize("name", WRITTEN_OUT)
def test_a_function_keeps_its_name_only_if_it_was_typed(name):
    assert typed(name, a + b) == WRITTEN_OUT[name](a + b)
    assert Math.of(typed(name, a + b) <= c).text == f"{name}(a + b) <= c"
    assert Math.of(WRITTEN_OUT[name](a + b)).text == text(WRITTEN_OUT[name](a + b))


def test_only_the_outermost_brackets_are_fixed():
    written = r"f\left[\frac{\left(a\right)}{b} + \left(c\right)\right] \left\lvert d \right\rvert"
    fixed = r"f\Big[\frac{\left(a\right)}{b} + \left(c\right)\Big] \left\lvert d \right\rvert"
    assert with_fixed_brackets(written) == fixed


@pytest.mark.parametrize(
    "written",
    ["6.092114652e-38", "1e-13", "0.000000000001", "2.594719707e52", "1000000000000", f"1/{2**100}", "1/3"],
)
def test_a_number_with_many_zeros_is_printed_with_an_exponent_and_reads_back(written):
    assert text(read_statement(f"x <= {written}").conclusion) == f"x <= {written}"
