"""How sums, integrals, means and divergences are read."""

import pytest

from ada_verify import InputError
from ada_verify.kernel.domains import defined
from ada_verify.notation import text
from ada_verify.notation.reading.parser import parse
from ada_verify.notation.reading.statements import read_statement
from ada_verify.proofs.rules.counting_laws import linearly


@pytest.mark.parametrize(
    "written",
    [
        "sum(i!, i, 1, n) > binomial(n, 2)",
        "sum(2^(-i), i, n, inf) = sum(2^j, j, -inf, -n) + sum(exp(-k^2), k, -inf, inf)",
        "integral(exp(-x), x, 0, inf) = integral(x^2, x, -inf, a)",
        "2*E[abs(X) for X ~ Exponential(s)] > Pr[Y = 1 for Y ~ Bernoulli(p)]",
        "KL(Logistic(0, s), Density(exp(-x^4/s), x)) > E[x for x ~ Density(1/(1 + x^4), x)]",
        "Renyi(2, Density(exp(-x^4), x), Density(exp(-y^2), y)) > KL(Density(2^(-x^2), x), Density(x!, x))",
        "Renyi(a, Normal(0, 1), Laplace(m, 1)) > TV(Bernoulli(p), Binomial(3, q))",
    ],
)
def test_a_construct_prints_as_it_is_read(written):
    term = parse(written).term
    assert parse(text(term)).term == term


@pytest.mark.parametrize(
    ("written", "meaning"),
    [
        ("sum(x + 1) > sum", "sum*(x + 1) > sum"),
        ("E[x + 1] + P(x + 2) > E*P", "E*(x + 1) + P*(x + 2) > E*P"),
        ("KL(Normal(x + 1)) > KL + Normal", "KL*(Normal*(x + 1)) > KL + Normal"),
        ("TV(min(x, 1)) > TV", "TV*min(x, 1) > TV"),
        ("n!=3", "n != 3"),
        ("Uniform(1 - x) in (0, Uniform)", "0 < Uniform*(1 - x) < Uniform"),
    ],
)
def test_the_new_names_are_still_variables(written, meaning):
    assert parse(written).term == parse(meaning).term


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("product(i, i, 1, n) > 0", "did you mean 'prod'"),
        ("E[X for X ~ Poisson(r)] > 0", r"Poisson\(...\) is not supported"),
        ("KL(Poisson(a), Poisson(b)) > 0", r"Poisson\(...\) is not supported"),
        ("Var[X for X ~ Normal(0, 1)] > 0", "Var.* is not supported"),
        ("sum(1/i^2, i, inf, 1) < 2", "runs upward"),
        ("sum(1/i^2, i, 1, -inf) < 2", "runs upward"),
        ("KL(Normal(0, 1), Bernoulli(p)) > 0", "discrete and a continuous"),
        ("sum(i, i, 1, i) > 0", "its own range"),
        ("sum(i, i, 1, 1,000) > 0", "ambiguous"),
        ("integral(x, 0, 1) > 0", r"write integral\(BODY, x, LOW, HIGH\)"),
        ("Normal(0, 1) > 0", "is a distribution"),
        ("n!=n*(n - 1)!", "ambiguous beside a factorial"),
        ("2³! = 64", "after a superscript"),
        ("0 < 1 < inf > integral(1/x, x, 1, inf)", "only end a chain"),
        ("log n! > 0", "in brackets"),
        ("sin(x) <= 1", "'sin', which is not supported"),
        ("Gamma(x) > 0", "'Gamma', which is not supported"),
    ],
)
def test_an_error_names_the_construct(written, message):
    with pytest.raises(InputError, match=message):
        read_statement(written)


@pytest.mark.parametrize(
    ("written", "is_defined"),
    [
        ("sum(i, i, 1, 3)", True),
        ("sum(i, i, -2, -5)", True),
        ("sum(i, i, 1/2, 5/2)", False),
        ("sum(i, i, 1/2, 2)", False),
        ("sum(i, i, 1, 5/2)", False),
    ],
)
def test_both_ends_of_a_sum_must_be_integers(written, is_defined):
    obligation = defined(parse(written, "number").term)
    assert linearly(obligation if is_defined else ~obligation).hypotheses == ()
