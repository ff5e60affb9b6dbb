"""Which names are terms of a sequence, and the range over which a condition holds."""

import pytest

from ada_verify import InputError
from ada_verify.notation import text
from ada_verify.notation.reading.sequences import sequences_in
from ada_verify.notation.reading.statements import read_statement


def read(line, kind="proposition"):
    claim, *given = line.split(";")
    return read_statement(claim, given, kind=kind)


@pytest.mark.parametrize(
    ("claim", "sequences", "variables"),
    [
        ("sum(x_i + x_j + x, i, 1, j) > x_1", "x_", "j x"),
        ("sum(x_{i+1} - xᵢ₋₁ + x_(2i), i, 1, n) > x_{n+1} + x_n", "x_", "n"),
        ("prod(x_i*x_i' + x'_{i+1}, i, 1, n) > x_top + x_g + y_1", "x_ x_'", "n x_g x_top y_1"),
        ("x_1 + x_i < sum(j, j, 1, n)", "", "n x_1 x_i"),
    ],
)
def test_the_terms_of_a_sequence(claim, sequences, variables):
    term = read(claim).conclusion
    assert sorted(sequences_in(term)) == sequences.split()
    assert sorted(set(dict(term.free)) - sequences_in(term)) == variables.split()
    assert read(text(term)).conclusion == term


@pytest.mark.parametrize(
    ("line", "given"),
    [
        ("sum(x_i, i, 1, n) > 0; 0 < x_i <= 1/i", ["all(x_i > 0, i, 1, n)", "all(x_i <= 1/i, i, 1, n)"]),
        ("sum(x_i, i, 1, n) > 0; x_j > 0, x_n < 1", ["all(x_j > 0, j, 1, n)", "x_n < 1"]),
        ("sum(x_i, i, 1, n) > sum(y_i, i, 0, m); y_i > 0", ["all(y_i > 0, i, 0, m)"]),
        (
            "sum(x_i, i, 1, n) > sum(x_j, j, 0, m); x_i > 0",
            ["all(x_i > 0, i, 1, n)", "all(x_i > 0, i, 0, m)"],
        ),
        ("sum(a_t, t, 1, T) > 0; a_t > 0", ["all(a_t > 0, t, 1, T)"]),
        (r"\sum_{i=1}^n x_i > 0; x_j > 0, j \in [n]", ["all(x_j > 0, j, 1, n)"]),
        ("sum(x_i - x_{i-1}, i, 1, n) > 0; x_0 = 0; x_n = 1", ["x_0 = 0", "x_n = 1"]),
        ("sum(x_i, i, 1, n) > b_1; b_i > 0", ["all(b_i > 0, i, 1, n)"]),
        ("sum(x_i, i, 1, n) > 0; sum(x_i^2, i, 1, n) = 1", ["sum(x_i^2, i, 1, n) = 1"]),
        ("sum(x_i, i, 1, n) > x_j; j in Z, x_j > 0", ["j is an integer", "x_j > 0"]),
        (
            "sum(x_i, i, 1, n) > 0; all(x_i > 0, i, 2, 5), x_i < 1",
            ["all(x_i > 0, i, 2, 5)", "all(x_i < 1, i, 1, n)"],
        ),
    ],
)
def test_a_condition_on_a_term_holds_over_the_range_of_its_sums(line, given):
    assert sorted(map(text, read(line).given)) == sorted(given)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("x_i <= sum(x_i, i, 1, n)", "subscript i stands outside any sum"),
        ("x_j <= sum(x_i, i, 1, n)", "subscript j stands outside any sum"),
        ("x_j <= sum(x_i, i, 1, n); j > 0", "name it among the integer variables"),
        ("sum(x_i, i, 1, n) > 0; x_i <= x_j", "one index"),
        ("sum(x_i, i, 1, n) > 0; i > 2", "a condition mentions i"),
        ("sum(sum(x_j, j, 1, i), i, 1, n) > 0; x_j > 0", r"write all\(x_j > 0, j, 1, n\)"),
        ("sum(x_i, i, 1, n) > 0; x_m > 0", "for every term, write x_i"),
        ("sum(x_i, i, 1, n) > 0; x > 0", "the claim has x_i and the conditions have x;"),
        ("sum(x_(i/2), i, 1, n) > 0", "whole numbers"),
        ("sum(sum(x_i_j, j, 1, n), i, 1, n) > 0", "one constant for every i"),
        ("sum(x_i, i, 1, n) > x_1 + x1", "spell them alike"),
        ("sum(eps_i, i, 1, n) > 0; ε_i > 0", "spell them alike"),
        ("integral(x_(t + 1), t, 0, 1) > 0", "only a sum or a product"),
        ("sum(x_s, s, 1, t) < t; x_t = 1/sqrt(t); x_1 = 1", "for one t or for every t"),
        ("sum(a_k, k, 0, n) < 2; a_{n+1} < a_n/2; a_0 = 1", "for one n or for every n"),
        ("sum(x_i, i, 1, n) > 0; x_j > 0; 1 <= j <= n; j in Z", "for one j or for every j"),
        ("sum(a_t*sum(a_s, s, 0, t - 1), t, 1, n) >= 0; a_t >= 0", "the range of a_t >= 0 is unclear"),
        ("sum(x_t, t, 1, n) <= 2; x_{t+1} = x_t/2; x_0 = 1", "is unclear"),
        ("sum(x_t, t, 0, n) >= 1; x_t = x_{t-1}^2 + 1", "is unclear"),
        ("sum(1/p_i, i, 1, n) <= n/p_min; p_i > 0", "if it is the least of the terms"),
        ("sum(x_{-i}, i, 1, n) > 0", "left out"),
        ("sum(x_i, i, 1, inf) > 0", "two finite ends"),
        ("prod(i, i, 1, inf) > 0", "two finite ends"),
    ],
)
def test_a_sequence_with_no_clear_meaning_is_refused(line, message):
    with pytest.raises(InputError, match=message):
        read(line)


def test_nothing_is_derived_from_a_sequence():
    with pytest.raises(InputError, match="one constant for every i"):
        read("sum(x_i, i, 1, n)", "number")
    with pytest.raises(InputError, match="only in a statement"):
        read("sum(x_(i + 1), i, 1, n)", "number")
