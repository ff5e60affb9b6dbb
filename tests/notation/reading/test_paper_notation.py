"""Notation of papers and of SymPy's latex() that has a second, literal reading. It is never read that way."""

import pytest

from ada_verify import InputError
from ada_verify.notation import text
from ada_verify.notation.reading.statements import read_statement
from ada_verify.notation.typeset import LatexPrinter
from ada_verify.proofs.outline import Math


def read(line, **options):
    """The claim and its conditions are parted by " ; ". MEAN and SUM stand for what usually follows them."""
    line = line.replace("MEAN", r"\mathbb{E}_{X \sim \mathcal{N}(m, 1)}").replace("SUM", r"\sum_{i=1}^n")
    claim, *given = line.split(" ; ")
    return read_statement(claim, given, **options)


def rows(table):
    return [pytest.param(*block.splitlines(), id=block[:40]) for block in table.strip().split("\n\n")]


# Each block has a text, a part of the message that refuses it, and a clear twin that is read.
REFUSED = r"""
MEAN(X - m)^2 = 0
power after a mean
MEAN[(X - m)^2] = MEAN[X]^2

MEAN[X - m]^2 = 0
power after a mean
(MEAN[X - m])^2 = 0

MEAN(X - 1) c (X + 1) = 0
a factor with X
MEAN(X - 1) c = 0

SUM x_{(i)} > 0
order statistic
SUM x_{2(i + 1)} > 0

sum(x_(i), i, 1, n) > 0
order statistic
sum(x_(i + 1), i, 1, n) > 0

SUM x_(i) > 0
order statistic
SUM x_(i + 1) > 0

SUM a_{i n} > 0
one subscript
SUM a_{i \cdot n} > 0

SUM x_{1i} > 0
one subscript
SUM x_{2i} > 0

SUM x_i x_{i+1} \ge 0 ; x_i \ge 0
range of x_i >= 0 is unclear
SUM x_i x_{i+1} \ge 0 ; 0 \le x_i x_{i+1}

SUM x_i \ge 0 ; x_{i+1} \ge 0
is unclear
SUM x_{i+1} y_i \ge 0 ; x_{j+1} \ge 0 ; y_i \ge 0

x^2 > 0 \text{ unless } x > 0
'unless' is not understood
x^2 > 0 \text{ or } x > 0

x \operatorname{sgn} x \ge 0
'sgn' is not understood
x \cdot \mathrm{OPT} \ge 2\mathit{OPT}

\mathrm{H}(X + Y) \le \mathrm{H} X
'H' is not understood
2\mathrm{e}^x \le \mathrm{kl}\, x ; kl > 0

\log 2 \text{ nats} \le 1
argument of log
\log 2 \mathit{nats} \le 1

x^{\mathrm{opt}} > 0
may be a label
x_{\mathrm{opt}} > 2^{\mathrm{OPT}}

f{\left(x \right)} \ge 0
unknown function 'f'
\log{\left(x \right)} \ge 0

f(x + y)^2 \ge 0
unknown function 'f'
p(1 - p)^2 \ge 0

\Gamma\,(n + 1) \ge 0
may be a function
\Gamma \cdot (n + 1) \ge c\,(n + 1)

u\,(x) \ge 0
unknown function 'u'
u\,x \ge 0

F^{-1}(1 - p) \ge F
inverse function
n^{-1}(1 - p) \ge n

1\mathrm{e}{-6} < 0
ambiguous in LaTeX
\frac{2e}{6} < \frac{x + 1}{e-1}

5\mathrm{e}-4 > 1
ambiguous in LaTeX
5\mathrm{e} - 4 > 2\sqrt{e}-1

\delta = 1E-6
ambiguous in LaTeX
\delta = E-6

\delta = 1e^{-6}
ambiguous in LaTeX
\delta = 2e^{-6}

2^{3}! = 64
a^b! is ambiguous
2^{3!} = (2^3)!

n^2! \ge 1
a^b! is ambiguous
n^2 n! \ge 1

\phi = \varphi
one variable
\psi = \varphi

\theta = \vartheta
one variable
\theta = \varrho

ϵ = ε
one variable
ϵ = ϑ

\int_0^1 x \, dF(x) = 1
plain variable
\int_0^1 x \, dx \cdot (1 + y) = 1

\int_0^1 x \, d\mu = 1
plain variable
\int_0^1 \mu \, d\mu = 1

\int_0^1 x \, dx^2 = 1
plain variable
(\int_0^1 x \, dx)^2 = 1

\int_1^2 \frac{dx}{x} x^2 = 1
a factor with x
\int_1^2 \frac{dx}{x} \int_0^1 x \, dx = 1

\frac{d(x^2)}{dx} \ge d
derivative
\frac{d(x + 1)}{d(d - 1)} \ge d

|xy| \le 1 ; 0 \le |x|, |y| \le 1
its own comparison
|xy| \le 1 ; 0 \le x, x + y \le 1

SUM x_i y_i \le n ; -1 \le x_i, y_i^2 \le 1
its own comparison
SUM x_i y_i \le n ; -1 \le x_i, y_i^2 \ge 1

sum(ax_i, i, 1, n) = a*sum(x_i, i, 1, n)
ax would be a name
sum(ax_i, i, 1, n) = sum(pi_i, i, 1, n)

sum(logx_i, i, 1, n) > 0
logx would be a name
sum(loss_i, i, 1, n) > 0

sum(x_i, i, 1, n) >= x1
no term of the sequence x
sum(x_i, i, 1, n) >= y1

sum(x_i, i, 1, n) >= xn
no term of the sequence x
sum(x_i, i, 1, n) >= x_n

SUM x_i \ge 0 ; x_\ell > 0
for every term, write x_i
SUM x_i \ge x_\ell ; x_\ell > 0

2{1 \over 2} = 1
fraction of numbers
2{x \over 2} = 1

$2½ = 1$
fraction of numbers
$½x = 1$

2{\textstyle\frac12} = 1
fraction of numbers
x{\textstyle\frac12} = 1

SUM x_i \ge 0 ; x_k \ge \sum_{j=1}^k y_j
one k or for every k
SUM x_i \ge x_k ; x_k \ge 0 ; k \in \mathbb{Z} ; 1 \le k \le n

SUM x_i \ge \sum_{n=1}^3 y_n ; x_n \ge 0
one n or for every n
SUM x_i \ge \sum_{j=1}^3 y_j ; x_n \ge 0 ; x_i \le 1

x_i > 5 \text{ for } i = n, \dots, 1
must run upward
x_i > 5 \text{ for } i = -n, \dots, 1

x_i > 5 \text{ for } i = n, \dots, n - k
must run upward
x_i > 5 \text{ for } i = n - k, \dots, n

\ln\left(1 + \frac1n\right)^n \le 1
after \ln(...) is ambiguous
\ln(n)^2 \le (\ln(1 + n))^n

1/SUM i \cdot SUM i = 1
sum after / reaches
1/SUM 2 c i = 1

\log SUM x_i / n = 1
argument of log
\log SUM x_i / i = 1

\log SUM 1 + i = 1
sum over i reaches
\log SUM i + 1 = 1

x \ge 1 ; 0 \le x \quad -1 \le y
between two comparisons
0 \le x \\ &\quad - 1 \\ &\le y

x \ge 1 ; x \ge 0 \; y \ge 0
between two comparisons
x \;\ge\; 2 \, y \;+\; 1 \;\ge\; 0

{a + b}^2 \ge 0
braces are not printed
{\displaystyle (a + b)^2 \ge 0}

{2x}^2 \ge 0
braces are not printed
{x \over 2}^2 \ge {2x}

n{-1} \ge 0
braces are not printed
n^{-1} \ge {-1}

\frac{\Delta f}{\Delta g} > 0
before a letter
\frac{\Delta_f}{\Delta \cdot g} > 2\Delta

\max(1{,}500) = 500
1,500 is ambiguous
\max(1, 500) = 500

x &\le 1 & y &\le 2
between two comparisons
x &\le& 2 y &\le& 2

\{n/2\} < 1
fractional part
2\{n + 1\} < \{n/2\}^2

\left[\frac{n}{2}\right] \le n
may be a floor
\left[\frac{n}{2}\right]^2 \le 2[n/2 + 1]

\mathbb{E}_{X \sim \mathrm{Unif}\{0, 1\}}[X] > 0
finite set
\mathbb{E}_{X \sim \mathrm{Unif}(0, 1)}[X] > \min\{0, 1\}

\mathbb{E}_{X \sim \mathcal{N}(0, \sigma)}[X^2] > 0
takes a variance
\mathbb{E}_{X \sim \mathcal{N}(0, v)}[X^2] > 0

$EX^2 = (EX)^2$
may be a mean
$E \cdot X^2 = E x$

0 \le a \wedge b \le c
\wedge is ambiguous
a > 0 \wedge b > 0

\log (x + 1)(x + 2) > 0
where the argument of \log ends
\log(1/x)(x + 2) > \exp(x + 1)(x + 2)

\exp (x + 1)^2 > 0
where the argument of \exp ends
\exp(-x)^2 > 0

\frac123 > 0
no operator
\frac12 \cdot 3 > 0

SUM f_{i+1}(x) > 0
sequence of functions
SUM p_{i+1}(1 - x) > 0

SUM x_i > 0 ; x_n > 0 \text{ for all } n ; x_i < 1
a letter of its own
SUM x_i > 0 ; x_j > 0 \text{ for all } j

\int_0^1 x \, dF_n = 1
plain variable
\int_0^1 x \, dy_n = 1

x \le 2 \text{ (a)}
looks like a remark
x \le 2 \tag{a}
"""


@pytest.mark.parametrize(("written", "message", "twin"), rows(REFUSED))
def test_it_is_refused_and_its_twin_is_read(written, message, twin):
    with pytest.raises(InputError) as refusal:
        read(written)
    assert message in str(refusal.value)
    assert read(twin).conclusion.op in ("le", "lt", "eq", "or", "and", "apply")


# Each text is followed by the plain text of what its writer means.
MEANT = r"""
1/0 in R
1/0 = 1/0

x > 0 ; x \in \mathbb{R} ; \sqrt{x} \in \mathbb{R}
x > 0 ; sqrt(x) = sqrt(x)

SUM x_i > 0 ; x_i \ge \max(1, i, 2) \text{ for } i = 2, \dots, n
sum(x_i, i, 1, n) > 0 ; all(x_i >= max(1, i, 2), i, 2, n)

SUM x_i > 0 ; x_i \ge SUM x_i \text{ for } i = 2, \dots, n
sum(x_i, i, 1, n) > 0 ; all(x_j >= sum(x_i, i, 1, n), j, 2, n)

\hat x_1 = x_1^* \cdot \hat{x_1} ; x_1 > 0
x_hat_1 = x_star_1*x_hat_1 ; x_1 > 0
"""


@pytest.mark.parametrize(("written", "meant"), rows(MEANT))
def test_it_is_read_as_meant(written, meant):
    assert read(written) == read(meant)


@pytest.mark.parametrize(
    ("written", "message"),
    [("α < 1", "alpha and α would be two"), ("first < sum(x_i, i, 1, 2)", "no term of the sequence x")],
)
def test_a_derived_name_and_its_variables_have_no_double(written, message):
    meanings = {name: read("2*x_1", kind="number").conclusion for name in ("alpha", "first")}
    with pytest.raises(InputError, match=message):
        read(written, meanings=meanings)


def test_an_integer_variable_is_no_open_index():
    with pytest.raises(InputError, match="one k or for every k"):
        read("SUM x_i > 0 ; x_k > 0", integers="n, k")


@pytest.mark.parametrize("claim", ["2*f*(x + 1)^2 > Gamma*(x + 1)", "sum(a_(i*n + 2*i), i, 1, n) > 0"])
def test_a_product_that_could_be_a_call_or_two_indices_is_typeset_so_that_it_reads_back(claim):
    typed = read(claim).conclusion
    assert text(read(LatexPrinter().print(Math.of(typed).phrase)).conclusion) == text(typed)
