"""Formulas as papers display them. Each is read as its writer means it, or refused with the cause."""

import pytest

from ada_verify import InputError
from ada_verify.notation import text
from ada_verify.notation.reading.statements import read_statement


def read(line):
    """The claim and its conditions are parted by " ; ". SUM stands for a sum over i from 1 to n."""
    claim, *given = line.replace("SUM", r"\sum_{i=1}^n").replace("NEWLINE", "\n").split(" ; ")
    statement = read_statement(claim, given)
    return text(statement.conclusion), sorted(map(text, statement.given))


def rows(table):
    return [pytest.param(*block.splitlines(), id=block[:40]) for block in table.strip().split("\n\n")]


# Each text is followed by the plain text of what its writer means.
MEANT = r"""
\mleft(a\mright) \stackrel{(a)}{\le} \underbrace{b}_{=: d} \overset{\text{Jensen}}{<} c. \qquad (6.3)
a <= b < c

\begin{eqnarray} a &\le& b && \text{since $t > 0$} \\ &=& c % x NEWLINE \quad \text{(by (2))} \end{eqnarray}
a <= b = c

\theta^\ast < \varepsilon_* + \hat{N_1} + x^{\prime 2} ; \theta^\ast \eqdef {\rm e} ; x' := 1
theta_star < epsilon_ast + N_hat_1 + x'^2 ; theta_star = e ; x' = 1

\log \delta^{-1} \log e^x < \log^2 n + \ln^{3/2}(1 + x) + \log 2^n
log(1/delta)*log(e^x) < log(n)^2 + log(1 + x)^(3/2) + log(2^n)

c (p - q)_+^2 \le (2a \wedge 1) + \left[p - 1\right]^{+} (a \vee b \vee c) ; c > 0
c*max(p - q, 0)^2 <= min(2*a, 1) + max(p - 1, 0)*max(a, b, c) ; c > 0

a < b ; a, b, c \ge 0 ; p,q\in(0,1) ; m, n \in \N
a < b ; a >= 0 ; b >= 0 ; c >= 0 ; 0 < p < 1 ; 0 < q < 1 ; m in N ; n in N

k < x ; k \in [n] ; x \in \{0, 1\} ; m \in \{0, 1, \dots, n\}
k < x ; k in Z ; 1 <= k <= n ; x = 0 or x = 1 ; m in Z ; 0 <= m <= n

\sum_{j = 0 : n} j + \sum_{0 \le j < n} j < \sum_{j > n} 2^{-j} + \sum_{j \in \{2, \dots, n\}} j
sum(j, j, 0, n) + sum(j, j, 0, n - 1) < sum(2^(-j), j, n + 1, inf) + sum(j, j, 2, n)

\sum_{i,j=1}^n x_i x_j \ge \sum_{1 \le i < j \le n} x_i x_j
sum(sum(x_i*x_j, j, 1, n), i, 1, n) >= sum(sum(x_i*x_j, j, i + 1, n), i, 1, n)

c + a_1 b_1 + a_2 b_2 + \cdots + a_{n-1} b_{n-1} - 1 > 0 ; 0 \le a_1, a_2, \dots, a_n \le 1
c + sum(a_i*b_i, i, 1, n - 1) - 1 > 0 ; all(0 <= a_i <= 1, i, 1, n)

SUM x_i > 0 ; x_i > 0, \ i = 2, 3, \dots, n ; \forall i \in [m]: x_i < 1
sum(x_i, i, 1, n) > 0 ; all(x_i > 0, i, 2, n) ; all(x_i < 1, i, 1, m)

SUM p(i)(1 - p(i)) \le 1 ; p(i) \ge 0
sum(p_i*(1 - p_i), i, 1, n) <= 1 ; p_i >= 0

$$\log x \le xy, \quad \forall x, y \in (0, 1].$$
log(x) <= x*y ; 0 < x <= 1 ; 0 < y <= 1

\forall t > 0 \quad t^2 > 0
t^2 > 0 ; t > 0

x^2 > 0 \text{ whenever } x > 0
x^2 > 0 ; x > 0

\mathbb P(|X| > t) \le \mathbb{E}[(X - \mathbb{E} X)^2] ; X \sim N(0, \sigma^2)
P[abs(X) > t for X ~ Normal(0, sigma)] <= E[(X - E[X for X ~ Normal(0, sigma)])^2 for X ~ Normal(0, sigma)]

\underset{X \gets \mathsf{Lap}(b)}{\mathbb{E}} X^2 > \mathop{\E}_{U \sim \mathrm{Unif}[0, 1]} e^U
E[X^2 for X ~ Laplace(0, b)] > E[e^U for U ~ Uniform(0, 1)]

D_\alpha(N(0, 1) || N(m, 1)) > d_{\mathrm{TV}}(\mathrm{Ber}(p), \mathrm{Ber}(q))
Renyi(alpha, Normal(0, 1), Normal(m, 1)) > TV(Bernoulli(p), Bernoulli(q))

SUM x_i \ge \bar x ; n \bar x = SUM x_i
sum(x_i, i, 1, n) >= x_bar ; n*x_bar = sum(x_i, i, 1, n)

SUM w_{t,i} {}={} N_{t,a} \mathrm{E}\left[ x/2 \right] \; . ; x \sim \mathcal{N}(0, 1) \; .
sum(w_t_i, i, 1, n) = N_{t,a}*E[x/2 for x ~ Normal(0, 1)]

\gamma^T x > e^{i x} ; T > 0 ; i > 0
gamma^T*x > exp(i*x) ; T > 0 ; i > 0
"""

# Each text is followed by a part of the message that refuses it.
REFUSED = r"""
\log {5 \over 4} \delta^{-1} > 0
argument of log

\log 2\sqrt{n} > 0
argument of log

\log^{(2)} n > 0
script on log

\Sigma_i x_i > 0
may be a sum

E_X X^2 \ge 0
or a mean

SUM (x_i - \bar x)^2 \le SUM x_i^2
x_bar would be any number

SUM x_{n_i} = SUM x_i
subscript of its own

SUM x_i \le \sum_{j=1}^m y_j ; x_i \le y_i
range of x_i <= y_i is unclear

\prod_{i=n}^{n-k+1} i > 0
must run upward

\sum_{i=n}^1 i = 0
must run upward

\sum_{k=0}^n C_n^k = 2^n
binomial coefficient

|e^{itx}| \le 1
complex numbers

x^T x \ge 0
vectors

||x - y||^2 \ge 0
a norm

e^{x}^{2} > 0
two exponents

\sqrt{MSE^2} \ge 0
MSE is ambiguous

x \le \sqrt{y} \; (3)
equation's number

n > 0 ; n \in \mathbb{Z}_+
some authors count 0

\mathbb{E}_{X \sim N(0, 1)}(X + 1) + X = 1
a term with X

\mathbb{E}[XY] = 0 ; X \sim N(0, 1)
Y would be a constant

\mathbb{E}[X] \le X ; X \sim N(0, 1)
X would be a constant

\mathbb{E}[XY] = 0 ; X \sim N(0, 1) ; Y \sim N(0, 1)
needs its distribution

y \le x \wedge 1 \le 2
\wedge is ambiguous

(a + b \wedge 1) > 0
\wedge is ambiguous

(SUM x_i \wedge 1) > 0
\wedge is ambiguous

x^+ \ge 0
positive part

x_1 + x_3 + \dots + x_n > 0
the dots stand for

c - x_1 + \dots + x_n > 0
the dots stand for

1 + 2 + \dots + n > 0
the dots stand for

k > 0 ; k \in \{1, 3, \dots, n\}
the dots stand for

\max(x_1, \dots, x_n) > 0
dots are read only

x > 0 \text{ for } x > 1, \quad x < 0
conditions apart

x > 0 \land y > 0 \text{ if } x > 1
conditions apart

a \le b && \text{as long as } a < 0
conditions apart

a \overset{d}{=} b
not supported

x \le 1 % y
unexpected '%'

SUM p(i) > p(n + 1)
unknown function 'p'

SUM w_{i,t} > 0
one constant for every i

\sum_{i,j=1}^n w_{i,j} > 0
one constant for every i

\sum_{i < j \le n} x_i x_j > 0
which letters run

SUM x_i > 0 ; 0 < y, x_1, \dots, x_n < 1
dots are read only

\mathbb{E}[\xi \xi'] > 0 ; \xi \sim N(0, 1)
xi' would be a constant

SUM f(i) \ge 0
unknown function 'f'

n = O(\log k)
hides a constant

a \lesssim b
must be exact
"""


@pytest.mark.parametrize(("written", "meant"), rows(MEANT))
def test_it_is_read_as_meant(written, meant):
    assert read(written) == read(meant)


@pytest.mark.parametrize(("written", "message"), rows(REFUSED))
def test_it_is_refused_with_the_cause(written, message):
    with pytest.raises(InputError) as refusal:
        read(written)
    assert message in str(refusal.value)
