"""What a likelihood ratio, and a bound on its divergence, say about tests. On any space."""

from ada_verify.proofs.language import Reason, Term, Theorem, as_term, as_test, at, at_most, averaged, between
from ada_verify.proofs.language import calculate, conjuncts, equal, equals, exhibit, exp, expect, fn, for_all
from ada_verify.proofs.language import forall, has_mean, is_ratio, laws, log, mean_at_most, obtain, show
from ada_verify.proofs.language import define, split, suppose, theorem, use, where, written_out

from ..definitions import close, kl_at_most, renyi_at_most, x_log_x
from ..probability.exponential import any_tangent_line
from ..variables import D, L, Q, alpha, b, c, delta, epsilon, g, p, rate, test, u, w, y

_under_first, _under_second = expect(y, D, test(y)), expect(y, Q, test(y))


@theorem(
    "A likelihood ratio reweights each test",
    given=[is_ratio(D, Q, L)],
    shows=(L(y) >= 0) & has_mean(y, Q, test(y) * L(y), _under_first),
)
def reweighted() -> list[Reason]:
    sign, means = conjuncts(written_out(show(is_ratio(D, Q, L)), is_ratio))
    return [at(sign, y), at(means, test)]


@theorem("A likelihood ratio has mean 1", given=[is_ratio(D, Q, L)], shows=has_mean(y, Q, L(y), 1))
def mean_of_ratio() -> list[Reason]:
    always = as_test(y, as_term(1))
    weighted = reweighted(phi=always)
    whole = averaged(equal(expect(y, D, always(y)), 1), [(y, D)])
    return [split(y, Q, L(y), always(y) * L(y), weighted), weighted, whole]


@theorem(
    "A likelihood ratio reweights each bounded function",
    given=[is_ratio(D, Q, L), c > 0, forall(y, between(-c, g(y), c))],
    shows=(L(y) >= 0) & has_mean(y, Q, g(y) * L(y), expect(y, D, g(y))),
)
def reweighted_bounded() -> list[Reason]:
    scaled = as_test(y, (g(y) + c) / (2 * c))
    restored = show(
        equal(g(y), 2 * c * scaled(y) - c),
        at(show(forall(y, between(-c, g(y), c))), y),
        why="rescale g into [0, 1], and back",
    )
    weighted, mass = reweighted(phi=scaled), mean_of_ratio()
    plain = split(y, D, g(y), 2 * c * scaled(y) - c, restored)
    parts = split(y, Q, g(y) * L(y), 2 * c * (scaled(y) * L(y)) - c * L(y), restored, weighted, mass)
    return [plain, parts, weighted, mass]


def entropy(log_ratio: Term) -> Term:
    """L log L - L + 1, at L = exp(log_ratio). It has the mean of L log L, and is never negative."""
    return log_ratio * exp(log_ratio) - exp(log_ratio) + 1


@theorem("L log L - L + 1 is never negative", shows=entropy(u) >= 0)
def entropy_is_positive() -> list[Reason]:
    return [any_tangent_line(a=u, b=0), show(equal(exp(0), 1))]


_ratio = fn(y, exp(g(y)))

# The KL divergence is at most b, and g is the log of the likelihood ratio that shows it.
kl_by_log_ratio = define(
    "kl_by_log_ratio", [D, Q, g, b], is_ratio(D, Q, _ratio) & mean_at_most(y, Q, entropy(g(y)), b)
)


def written_out_parts(divergence: Theorem) -> tuple[Theorem, Theorem]:
    """The two things that `kl_by_log_ratio` says: the likelihood ratio, and the bound on a mean."""
    whole = written_out(divergence, kl_by_log_ratio)
    ratio, small = (show(part, whole) for part in whole.conclusion.args)
    return ratio, small


@theorem(
    "A distribution has no divergence from itself",
    given=[forall(y, equal(g(y), 0))],
    shows=kl_by_log_ratio(D, D, g, 0),
)
def no_divergence() -> list[Reason]:
    vanishes = at(show(forall(y, equal(g(y), 0))), y)
    unit = show(equal(exp(g(y)), 1), vanishes, why="the likelihood ratio is 1")
    unweighted = split(y, D, test(y) * exp(g(y)), test(y), unit)
    nothing = split(y, D, entropy(g(y)), as_term(0), vanishes, unit)
    return [for_all([test], unweighted), nothing, is_ratio, kl_by_log_ratio]


@theorem(
    "KL divergence from the log of the likelihood ratio",
    given=[kl_by_log_ratio(D, Q, g, b)],
    shows=kl_at_most(D, Q, b),
)
def kl_from_entropy() -> list[Reason]:
    ratio, small = written_out_parts(show(kl_by_log_ratio(D, Q, g, b)))
    mass = mean_of_ratio(ratio, L=_ratio)
    same = split(
        y,
        Q,
        x_log_x(_ratio(y)),
        entropy(g(y)) + exp(g(y)) - 1,
        small,
        mass,
        log_of(g(y)),
        why="take L = exp(g), and use linearity",
    )
    return [exhibit(kl_at_most(D, Q, b), kl_at_most, _ratio, ratio, same, small, mass)]


@theorem(
    "Renyi divergence from the log of the likelihood ratio",
    given=[is_ratio(D, Q, _ratio), mean_at_most(y, Q, exp(alpha * g(y)), exp((alpha - 1) * b))],
    shows=renyi_at_most(D, Q, alpha, b),
)
def renyi_from_moment() -> list[Reason]:
    power = use(laws.POWER_OF_POSITIVE, a=exp(g(y)), b=alpha)
    same = split(y, Q, _ratio(y) ** alpha, exp(alpha * g(y)), power, log_of(g(y)), why="take L = exp(g)")
    return [exhibit(renyi_at_most(D, Q, alpha, b), renyi_at_most, _ratio, same)]


def log_of(exponent: Term) -> Theorem:
    return show(equal(log(exp(exponent)), exponent))


@theorem("Young's inequality for x log x", given=[w >= 0], shows=u * w <= x_log_x(w) - w + exp(u))
def young() -> list[Reason]:
    return [any_tangent_line(a=log(w), b=u), where(laws.EXP_OF_LOG, a=w)]


_tilt = expect(y, Q, exp(rate * test(y) + c))


@theorem(
    "The Donsker-Varadhan inequality",
    given=[kl_at_most(D, Q, b)],
    shows=rate * _under_first + c <= b - 1 + _tilt,
)
def donsker_varadhan() -> list[Reason]:
    def with_ratio() -> Theorem:
        weighted, mass = reweighted(), mean_of_ratio()
        compared = averaged(
            rate * expect(y, Q, test(y) * L(y)) + (c + 1) * expect(y, Q, L(y))
            <= expect(y, Q, x_log_x(L(y))) + _tilt,
            [(y, Q)],
            young(weighted, u=rate * test(y) + c, w=L(y)),
            weighted,
            mass,
            why="average over the second distribution",
        )
        return show(rate * _under_first + c <= b - 1 + _tilt, compared, weighted, mass)

    return [obtain(written_out(show(kl_at_most(D, Q, b)), kl_at_most), L, with_ratio)]


_slack = exp(-(alpha - 1) * epsilon)


@theorem(
    "A large ratio is small beside its own power",
    given=[alpha > 1, w >= 0, between(0, p, 1)],
    shows=p * w <= exp(epsilon) * p + _slack * w**alpha,
)
def _beyond_threshold() -> list[Reason]:
    power = where(laws.POWER_OF_POSITIVE, a=w, b=alpha)
    positive = show(w**alpha >= 0, power, use(laws.POWER_OF_ZERO, b=alpha))
    with suppose(w > exp(epsilon)) as large:
        restored = use(laws.EXP_OF_LOG, large.supposed, a=w)
        above = show(
            log(w) > epsilon, restored, where(laws.EXP_INCREASES, a=epsilon, b=log(w)), why="take logarithms"
        )
        exponent = alpha * log(w) - (alpha - 1) * epsilon
        grown = show(exp(log(w)) <= exp(exponent), show(log(w) <= exponent, above))
        product = show(equal(exp(exponent), _slack * exp(alpha * log(w))))
        if_large = large.close(
            show(
                w <= _slack * w**alpha,
                grown,
                product,
                power,
                restored,
                why="multiply by alpha - 1, add log w, and take exponentials",
            )
        )
    return [if_large, positive]


@theorem(
    "From Renyi divergence to differential privacy",
    given=[alpha > 1, renyi_at_most(D, Q, alpha, b)],
    shows=close(D, Q, epsilon, exp((alpha - 1) * (b - epsilon))),
)
def close_from_renyi() -> list[Reason]:
    failure = exp((alpha - 1) * (b - epsilon))

    def with_ratio() -> Theorem:
        weighted = reweighted()
        return calculate(
            _under_first,
            equals(expect(y, Q, test(y) * L(y)), weighted, why="L is the likelihood ratio"),
            at_most(
                exp(epsilon) * _under_second + _slack * expect(y, Q, L(y) ** alpha),
                _beyond_threshold(weighted, w=L(y), p=test(y)),
                weighted,
                over=[(y, Q)],
                why=r"either $L \le e^{\varepsilon}$, or $L \le L \, (L/e^{\varepsilon})^{\alpha - 1}$",
            ),
            at_most(
                exp(epsilon) * _under_second + failure,
                show(equal(failure, _slack * exp((alpha - 1) * b))),
                weighted,
                why="the Renyi divergence bounds the last mean",
            ),
            why="take any test phi",
        )

    each_test = obtain(written_out(show(renyi_at_most(D, Q, alpha, b)), renyi_at_most), L, with_ratio)
    return [for_all([test], each_test), close]


@theorem(
    "The epsilon that a Renyi divergence gives at a chosen delta",
    given=[alpha > 1, delta > 0, renyi_at_most(D, Q, alpha, b)],
    shows=close(D, Q, b + log(1 / delta) / (alpha - 1), delta),
)
def epsilon_from_renyi() -> list[Reason]:
    chosen = b + log(1 / delta) / (alpha - 1)
    failure = exp((alpha - 1) * (b - chosen))
    exact = show(
        equal(failure, delta),
        show(equal(failure * exp(log(1 / delta)), 1)),
        use(laws.EXP_OF_LOG, a=1 / delta),
        why="it was chosen to give delta",
    )
    return [close_from_renyi(epsilon=chosen, why="take this epsilon"), exact]
