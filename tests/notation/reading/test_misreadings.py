"""Text that a paper would mean in one way and a parser could read in another, each beside a clear twin."""

import pytest

from ada_verify import InputError
from ada_verify.notation.reading.statements import read_statement


def read(line):
    claim, *rest = (part.strip() for part in line.split(";"))
    whole = [part.removeprefix("int ") for part in rest if part.startswith("int ")]
    return read_statement(claim, [part for part in rest if not part.startswith("int ")], whole)


@pytest.mark.parametrize(
    "name",
    ["x_ij", "x_ji", "x_ijk", "x_i_j", "x_i1", "x_2i", "x_ip1", "xi", "ai", "xij", "epsi", "εi", "Xi2"],
)
def test_a_name_that_hides_the_index_is_no_constant(name):
    with pytest.raises(InputError, match=f"{name} would be one constant for every i"):
        read(f"sum({name}^2, i, 1, n) >= 0")
    assert name in dict(read(f"sum({name}^2, t, 1, n) >= 0").conclusion.free)


@pytest.mark.parametrize(
    "name", ["x_j", "x_1", "i_0", "x_min", "x_init", "n_train", "ξ", "psi", "chi", "width"]
)
def test_other_names_are_constants_under_a_sum(name):
    assert name in dict(read(f"sum({name}*i, i, 1, n) >= 0").conclusion.free)


@pytest.mark.parametrize(
    ("line", "message", "twin"),
    [
        ("sum(i, i, 1, n_i) > 0", "n_i would be one constant", "sum(i, i, 1, n_1) > 0"),
        ("integral(p_x, x, 0, 1) = 1", "p_x would be one constant", "integral(p_max, x, 0, 1) = 1"),
        ("integral(x*dx, x, 0, 1) = 1", "dx would be one constant", "integral(x*d, x, 0, 1) = 1"),
        ("integral(w_eps, eps, 0, 1) = 1", "w_eps would be one", "integral(w_e, eps, 0, 1) = 1"),
        ("integral(w_t_1, t_1, 0, 1) = 1", "w_t_1 would be one", "integral(w_t_2, t_1, 0, 1) = 1"),
        ("E[w_X for X ~ Bernoulli(p)] = 1", "w_X would be one", "E[w_1 for X ~ Bernoulli(p)] = 1"),
        ("E[x^2 for X ~ Normal(0, 1)] = 1", "has only x", "P[X < x for X ~ Normal(0, 1)] = 1"),
        ("E[X_1*X_2 for X ~ Normal(0, 1)] = 0", "has only X_1", "E[X*X_2 for X ~ Normal(0, 1)] = 0"),
        ("sum(pi^2, i, 1, n) = 1/n", "pi would be 3.14", "sum(pi^2/i, i, 1, n) = 1/n"),
        ("sum(x*pi, i, 1, n) = 1/n", "pi would be 3.14", "sum(x/sqrt(2*pi), i, 1, n) = 1/n"),
        ("integral(f^2, x, 0, 1) >= 0", "not a function of x", "integral(c^2, x, 0, 1) >= f"),
        ("sum(x[i + 1], i, 1, n) <= n*x", "would be a product", "sum(i[x + 1], i, 1, n) <= n*x"),
        ("sum(x(i + 1), i, 1, n) > 0; x > 0", "unknown function 'x'", "sum(x(i + 1), i, 1, n) > x"),
        ("f^2(x) >= 0", "unknown function 'f'", "f^2*(x) >= 0"),
        ("integral(phi^2(x), x, -1, 1) = 0", "a power of a function", "integral(phi(x)^2, x, -1, 1) = 0"),
        ("sum(f_{t+1}(0), t, 1, n) = 0", "sequence of functions", "sum(f_{t+1}(1 - t), t, 1, n) = 0"),
        ("sum(l_t(w_{t+1}), t, 1, n) < l_1", "unknown function", "sum(l_t*w_{t+1}, t, 1, n) < l_1"),
        ("L_n(x) <= x - 1", "unknown function 'L_n'", "Log_2(x) <= x - 1"),
        ("log 2 cosh(x) > 0", "argument of log", "log 2 log x > 0"),
        ("exp n log x > 0", "argument of exp", "sqrt n log x > 0"),
        (r"\log \frac1n \sum_{i=1}^n x_i > 0", "argument of log", r"\log \frac1n \cdot \sum_{i=1}^n x_i > 0"),
        (r"\exp \lambda \cdot x > 0", "argument of exp", r"\exp(\lambda) \cdot x > 0"),
        (r"\mathrm{ln}(1 + x)^n > \pi", "a power or a factorial", r"\mathrm{ln}(x)^n > \pi"),
        ("x - y <= b - a; a <= x, y <= b", "its own comparison", "x - y <= b - a; a <= x, b <= y"),
        (r"\rho := x^2/2 \le x", "defines a name", r"\rho \le x; \rho := x^2/2"),
        ("e^-t^2/(2*s^2) <= 1", "is ambiguous here", "e^-t^2/t <= 1"),
        ("e^-2*n*t <= 1", "is ambiguous here", "e^-t*n <= 1"),
        ("x^1/p <= 1", "is ambiguous here", "x^2/p <= 1"),
        ("sum(x_t - x_t-1, t, 1, n) = 0", "subscript in braces", "sum(y_t - x_t-1, t, 1, n) = 0"),
        (r"\theta^1 - \theta^0 > 0", "an upper index", r"\theta^2 - \theta > 0"),
        (r"\epsilon^{opt} < 1", "may be a label", r"\epsilon^{pt} < e^{npq}"),
        (r"\sigma > \Delta_2 f", "before a letter", r"\sigma > \Delta_2 k"),
        (r"\int_0^1 2 d k e^{-u} du > 0", "which d ends", r"\int_0^1 2 d \cdot k e^{-u} du > 0"),
        (r"\int_0^1 |p - q| dx < 2", "not a function of x", r"\int_0^1 |p - q x| dx < 2"),
        (r"p = 0; p \in \{0, \dots, (n-1)/n\}", "whole numbers", r"p = 0; p \in \{0, \dots, (n-1)/2\}"),
        (
            "E[sum(X_i, i, 1, n) for X ~ Bernoulli(p)] = n*p",
            "only X would vary",
            "E[sum(a_i*X, i, 1, n) for X ~ Bernoulli(p)] = n*p",
        ),
        ("eps <= 1 + ε", "spell them alike", "eps <= 1 + ε_1"),
        ("x1 = x_1", "spell them alike", "x1 = x_2"),
        ("sum(x⁽ⁱ⁾, i, 1, n) > 0", "no upper index", "sum(xⁱ, i, 1, n) > 0"),
        ("sum(i, i, 1, n) <= 6; i <= 3", "a condition mentions i", "sum(i, i, 1, n) <= i; i <= 3"),
        ("E[X for X ~ Normal(0, 1)] = 0; X > 0", "mentions X", "E[X for X ~ Normal(0, s)] = 0; s > 0"),
        ("integral(x, x, 0, 2) = 2; int x", "integer variable", "sum(x, x, 0, 2) = 2; int x"),
        ("P[X > 0 for X ~ Normal(0, 1)] = 2; int X", "integer", "P[X > 0 for X ~ Bernoulli(1)] = 2; int X"),
        ("sum_i p_i = 1", "sum_i would be a factor", "sum_i*p_i = 1"),
        ("max_i x_i >= x_i", "max_i would be a factor", "max_norm*x >= x"),
        ("Σ p = 1", "Σ would be a factor", "Σ*p = 1"),
        ("Σp_i = 1", "for a sum, write", "Σ_1 = 1"),
        ("f(x + y) >= x; f > 0", "unknown function 'f'", "c(x + y) >= x; c > 0"),
        ("⌊x⌉ <= x", "nearest integer", "⌊⌈x⌉/2⌋ <= x"),
        ("𝐱 = x", "would be one variable", "𝑥 = x"),
        ("ℓ <= 1; l <= 1", "would be one variable", "ℓ <= log(ℓ) + ℓ_1"),
        ("E[X for X ~ Normal(0, sigma^2)] = 0", "deviation", "E[X for X ~ Normal(s^2, sigma*sigma)] = 0"),
        ("E[X for X ~ Normal(0, k*σ²/n)] = 0", "deviation", "E[X for X ~ Normal(0, sqrt(k*σ²/n))] = 0"),
        ("E[X for X ~ Normal(0, s^2)] = 0", "deviation", "E[X for X ~ Normal(0, s^3 + 1/s^2)] = 0"),
        ("E[X for X ~ Exponential(λ)] = 0", "for a rate write 1/λ", "E[X for X ~ Exponential(1/λ)] = 0"),
    ],
    ids=lambda value: value[:30],
)
def test_a_misreading_is_refused_and_its_twin_is_read(line, message, twin):
    with pytest.raises(InputError, match=message):
        read(line)
    assert read(twin).conclusion.op in ("le", "lt", "eq")
