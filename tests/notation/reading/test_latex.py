"""LaTeX as papers have it, and as reports write it."""

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from ada_verify import InputError
from ada_verify.notation import text
from ada_verify.notation.reading.statements import read_statement
from ada_verify.notation.typeset import LatexPrinter
from ada_verify.proofs.outline import Math


def claim(written):
    return read_statement(written).conclusion


# Each formula in LaTeX is followed by its plain text.
SPELLINGS = r"""
\log(1+x) \le x
log(1 + x) <= x

$$\ln\left(\frac{1}{\delta}\right) \geq 0.$$
log(1/delta) >= 0

\[ \frac12 x \neq \tfrac1n \cdot \dfrac{a}{b+1} \]
1/2*x != 1/n*(a/(b + 1))

\begin{align*} a &< b \label{eq:one} \\ &\leqslant c \end{align*}
a < b <= c

\sqrt{2k\ln(1/\delta')}\,\varepsilon + k\varepsilon(e^\varepsilon - 1) > 0
sqrt(2*k*log(1/delta'))*epsilon + k*epsilon*(exp(epsilon) - 1) > 0

2e^{-2nt^2} \le 2\exp\left\{-\frac{t^2}{2\sigma^2}\right\}
2*exp(-2*n*t^2) <= 2*exp(-t^2/(2*sigma^2))

np(1-p) \le n2^n + x^2y
n*p*(1 - p) <= n*2^n + x^2*y

p\log\frac{p}{q} + \log 2k \log\log n > \log_2 x - \log_b{y}
p*log(p/q) + log(2*k)*log(log(n)) > log2(x) - log(y)/log(b)

\sqrt[3]{x} < \sqrt2 x \times 10^{-6} + 1\,000
x^(1/3) < sqrt(2)*x*10^(-6) + 1000

\bigl| |x| - |y| \bigr| \le |x - y| + 2\lvert x \rvert
abs(abs(x) - abs(y)) <= abs(x - y) + 2*abs(x)

\lfloor x \rfloor \le \Big\lceil \max\{x, 0\} \Big\rceil
floor(x) <= ceil(max(x, 0))

\binom{n}{k} = {n \choose k} + {n! \over 2}
binomial(n, k) = binomial(n, k) + n!/2

1 - \Phi(x) \le \varphi(x)/x + \operatorname{erf}(\pi x)
1 - Phi(x) <= phi(x)/x + erf(pi*x)

\hat\mu - \bar{x}_1 < x^* + \sigma_{\max} + n_\text{train} + \mathit{kl}
mu_hat - x_bar_1 < x_star + sigma_max + n_train + kl

x \in [0, \infty) \land y \in (0, 1] \text{ or } n \in \mathbb{Z}
x >= 0 and 0 < y <= 1 or n in Z

\sum_{i=1}^n \frac{1}{i} + 1 \ge \sum\limits_{1 \le j \le n} j/n
sum(1/i, i, 1, n) + 1 >= sum(j/n, j, 1, n)

\Big(\sum_{i=1}^na_ib_i\Big)^2 \le \sum_{i\in[n]} a_i^2
sum(a_i*b_i, i, 1, n)^2 <= sum(a_i^2, i, 1, n)

\sum_{t=0}^{T-1} (x_{t+1} - x'_t) = x_T - x_0
sum(x_(t + 1) - x_t', t, 0, T - 1) = x_T - x_0

\prod_{i=1}^k (1 - p_i) p_i \ge 1 - c\prod_{i=1}^k i
prod((1 - p_i)*p_i, i, 1, k) >= 1 - c*prod(i, i, 1, k)

\sum_{i \ge 1} 2^{-i} < \sum_{j \in \mathbb{Z}} e^{-j^2} + \sum_{k=-\infty}^0 2^k
sum(2^(-i), i, 1, inf) < sum(exp(-j^2), j, -inf, inf) + sum(2^k, k, -inf, 0)

\int_0^\infty xe^{-x}\,dx = \int_{0}^{1} t + 1 \mathrm{d}t
integral(x*exp(-x), x, 0, inf) = integral(t + 1, t, 0, 1)

\int_1^2 \frac{du}{u} < \int_\mathbb{R} d\,e^{-\theta^2} d\theta
integral(1/u, u, 1, 2) < integral(d*exp(-theta^2), theta, -inf, inf)

\int_0^1\int_0^y xy\,dxdy = \int_0^1 xdx
integral(integral(x*y, x, 0, y), y, 0, 1) = integral(x, x, 0, 1)

\mathbb{E}_{X \sim \mathcal{N}(0, \sigma^2)}[X^2] = \Pr_{Y \sim \mathrm{Lap}(0, b)}[Y > 1]
E[X^2 for X ~ Normal(0, sigma)] = P[Y > 1 for Y ~ Laplace(0, b)]

D_{\mathrm{KL}}(\mathcal{N}(0, 1) \,\|\, \mathcal{N}(m, v)) > 0
KL(Normal(0, 1), Normal(m, sqrt(v))) > 0

\mathbb{E}_{X \sim \mathrm{Density}(\frac{1}{1 + x^4}, x)}[X] < \Pr_{Y \sim \text{Logistic}(0, s)}[Y > 1]
E[X for X ~ Density(1/(1 + x^4), x)] < P[Y > 1 for Y ~ Logistic(0, s)]

sum(eps_i, i, 1, n) \le E[X for X ~ Normal(0, 1)] + δ²
sum(eps_i, i, 1, n) <= E[X for X ~ Normal(0, 1)] + δ^2

e^{-x}/2 < {x_{1}}^{2} + 2^{n+1}
exp(-x)/2 < x_1^2 + 2^(n + 1)
"""


@pytest.mark.parametrize("line", SPELLINGS.strip().split("\n\n"))
def test_latex_is_read_as_its_plain_text(line):
    latex, plain = line.splitlines()
    assert claim(latex) == claim(plain)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (r"1/2\epsilon > 0", "a/b c is ambiguous"),
        (r"1/2\sqrt{n} > 0", "a/b c is ambiguous"),
        (r"2\frac{1}{2} > 0", "fraction of numbers"),
        (r"2^10 \ge 0", r"write \{10\}"),
        (r"e^-x \ge 0", r"write \{-x\}"),
        (r"e^2x \ge 0", "exponent in braces"),
        (r"\sqrt23 \ge 0", r"write \{23\}"),
        (r"x_ij^2 \ge 0", r"write \{ij\}"),
        (r"x^{(t+1)} \ge 0", "upper index"),
        (r"\log x^2 > 0", "argument of log in brackets"),
        (r"\log x y > 0", "argument of log in brackets"),
        (r"\log n/2 > 0", "argument of log in brackets"),
        (r"\log^k x > 0", "script on log"),
        (r"\Phi^{-1}(x) > 0", "script on Phi"),
        (r"\max_i x_i > 0", "max over an index"),
        (r"\sum_{i=1}^n i + i^2 > 0", "how far the sum over i reaches"),
        (r"\sum_{i=1}^n a_i - b_i > 0", "how far the sum over i reaches"),
        (r"\prod_{i=1}^n x_i / n > 0", "how far the product over i reaches"),
        (r"\sum_i x_i > 0", "needs its range"),
        (r"\sum_{i=1}^n x_{i+1,j} > 0", "one subscript"),
        (r"\int x \, dx > 0", "both ends"),
        (r"\int_0^1 x > 0", "one differential"),
        (r"\int_0^1 dx \, x > 0", "one differential"),
        (r"\frac{dy}{dx} > 0", "derivative"),
        (r"\frac{d}{dx} x > 0", "derivative"),
        (r"\|x\| > 0", "norm|not supported"),
        (r"\{x\} < 1", "fractional part"),
        (r"x \le 1 \quad y > 0", "conditions apart"),
        (r"x \le 1 \quad \text{for some } x > 0", "conditions apart"),
        (r"gap \le \alpha", r"write \\mathit\{gap\}"),
        (r"f(x) \le \alpha", "unknown function 'f'"),
        (r"\mathbb{E}[X] \le 1", "needs its distribution"),
        (r"\mathbf{x} \le 1", "plain letter"),
        (r"x \le 1e-6", "ambiguous in LaTeX"),
        (r"\max(1{,}000, x) > 0", "1,000 is ambiguous"),
        (r"n!=1 \cdot n", "ambiguous in LaTeX"),
        (r"\epsilon < \varepsilon", "spell them alike"),
        (r"\sin x \le 1", r"\\sin is not supported"),
        (r"\frac{1}{x \le 1", "where } should"),
        (r"\left(x\right)) \le 1", "closes what was not opened"),
        ("\tau > 0", "single quotes"),
        ("x \ne 1 + \beta", "single quotes"),
        (r"\sqrt{" * 280 + "x" + "}" * 280, "too deep"),
    ],
    ids=lambda value: value[:24],
)
def test_latex_with_two_readings_or_none_is_refused(written, message):
    with pytest.raises(InputError, match=message):
        read_statement(written)


@pytest.mark.parametrize("name", ["eps", "epsilon", "ε"])
def test_a_greek_letter_is_spelt_as_the_plain_conditions_spell_it(name):
    statement = read_statement(r"\varepsilon \le kl", [f"{name} > 0", "kl > 1"])
    assert text(statement.conclusion) == f"{name} <= kl"


def test_conditions_in_latex():
    typeset = [
        r"n \in \mathbb{N}_{\ge 1}, c \in \mathbb{R}",
        r"x_i > 0 \ \forall i",
        r"x_j < c \text{ for } j = 2, \dots, n",
    ]
    plain = ["n >= 1", "x_i > 0", "all(x_j < c, j, 2, n)"]
    assert set(read_statement(r"\sum_{i=1}^n x_i > 0", typeset).given) == set(
        read_statement("sum(x_i, i, 1, n) > 0", plain, "n").given
    )


def test_a_derived_name_in_latex():
    meanings = {"one-round": claim("d^2 > 0").args[1]}
    for written in (r"2 one-round \le 1", r"2\,\text{one-round} \le 1", r"2\mathit{one\_round} \le 1"):
        assert read_statement(written, meanings=meanings).conclusion == claim("2*d^2 <= 1")


LEAVES = ["x", "d", "f_0", "e", "pi", "alpha", "kl", "n_train", "y'", "2", "0.25", "(1/3)", "(-1)", "1000"]
FORMS = [
    *(f"({{}} {sign} {{}})" for sign in "+-**/^"),
    *(
        f"{name}({{}})"
        for name in [
            "exp",
            "log",
            "sqrt",
            "abs",
            "floor",
            "ceil",
            "erf",
            "Phi",
            "phi",
            "cosh",
            "log2",
            "log1p",
            "-",
        ]
    ),
    *("max({}, {})", "binomial({}, {})", "({})!", "sum({}*i, i, 1, 2 + n)", "sum(j - a_j', j, 0, n)*{}"),
    *("prod({} + u_(m + 1), m, 1, n)", "prod(2*l, l, 1, n)/{}", "integral({}*w, w, -inf, 1 + x)"),
    *("E[X*{} for X ~ Laplace(0, d)]", "P[Y < {} for Y ~ Binomial(n, 1/2)]"),
    "KL(Normal({}, 1), Uniform(0, x))",
    "TV(Logistic({}, 1), Density({}*exp(-w^2), w))",
]
NUMBERS = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner),
    max_leaves=8,
)


@settings(max_examples=150, derandomize=True, database=None, deadline=None)
@given(NUMBERS, st.sampled_from(["<", "<=", ">=", "=", "!="]), NUMBERS, st.sampled_from(["", "a_j' > 0"]))
def test_what_a_report_typesets_reads_back_as_the_same_statement(left, relation, right, condition):
    """Print does not show how a run of factors is grouped, so terms are compared by their plain text."""
    try:
        typed = read_statement(f"{left} {relation} {right}", [condition or "x > 0"], "n" * ("n," in left))
    except InputError:
        reject()
    parts = (typed.conclusion, *typed.given)
    written, *conditions = (LatexPrinter().print(Math.of(part).phrase) for part in parts)
    again = read_statement(written, conditions)
    assert list(map(text, (again.conclusion, *again.given))) == list(map(text, parts))
