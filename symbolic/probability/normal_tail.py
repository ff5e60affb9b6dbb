"""Bounds on the normal tail: Mills' inequality, and an exponential that lies above the whole tail."""

from ada_verify.proofs.language import PI, Phi, Reason, Term, Theorem, at_most, averaged, calculate, chance
from ada_verify.proofs.language import derivative, equal, equals, exp, expect, fn, for_all, identity
from ada_verify.proofs.language import increasing, indicator, normal, phi, show, sqrt, suppose, theorem
from ada_verify.proofs.language import variable

from ..variables import a, alpha, b, r, sigma, u
from .gaussian_integrals import excess_mean, upper_tail
from .inequalities import times

level = variable("z")

# The mean excess of a standard normal over the level.
overshoot = phi(level) - level * Phi(-level)


@theorem("A normal overshoots every level", shows=overshoot > 0)
def overshoots() -> list[Reason]:
    law, excess = normal(0, 1), (r - level) * indicator(r > level)
    mean, further = excess_mean(a=0, s=1, u=level), upper_tail(a=0, s=1, u=level + 1)
    compared = averaged(
        expect(r, law, indicator(r > level + 1)) <= expect(r, law, excess),
        [(r, law)],
        mean,
        why="beyond one more unit, the excess is at least 1",
    )
    return [compared, further, show(equal(expect(r, law, excess), overshoot), mean)]


_growth = exp(level * (u + level))
_envelope = phi(level) / level * _growth


@theorem("The normal density lies below an exponential", shows=phi(u) <= phi(level) * _growth)
def density_below_exponential() -> list[Reason]:
    tangent = -(level**2) / 2 + level * (u + level)
    below = show(-(u**2) / 2 <= tangent, why="the parabola lies below its tangent at -z")
    return [
        show(exp(-(u**2) / 2) <= exp(tangent), below),
        show(equal(exp(tangent), exp(-(level**2) / 2) * _growth)),
        show(phi(u) > 0),
    ]


@theorem(
    "Far out, the normal tail lies below an exponential",
    given=[level > 0, u <= -level],
    shows=Phi(u) <= _envelope,
)
def _far_tail() -> list[Reason]:
    distance = -u
    symmetric = show(equal(Phi(-distance), Phi(u))), show(equal(exp(-(distance**2) / 2), exp(-(u**2) / 2)))
    scaled = calculate(
        Phi(u) * level,
        at_most(Phi(u) * distance, times(Phi(u), show(level <= distance))),
        at_most(phi(u), overshoots(z=distance), *symmetric, why="Mills' inequality"),
        at_most(phi(level) * _growth, density_below_exponential()),
        why="compare the tail with the density",
    )
    return [
        times(1 / level, scaled),
        identity(1 / level * (Phi(u) * level), Phi(u)),
        identity(1 / level * (phi(level) * _growth), _envelope, show(sqrt(2 * PI) > 0)),
    ]


@theorem("The normal tail lies below an exponential", given=[level > 0], shows=Phi(u) <= _envelope)
def tail_below_exponential() -> list[Reason]:
    slack = fn(u, _envelope - Phi(u))
    slope = identity(derivative(slack(r), r), phi(level) * exp(level * (r + level)) - phi(r))
    rising = for_all([r], show(derivative(slack(r), r) >= 0, slope, density_below_exponential(u=r)))
    with suppose(u <= -level) as scope:
        far_out = scope.close(_far_tail())
    nearer = increasing(slack, -level, u, rising, why="from -z on, the exponential rises faster")
    return [far_out, _far_tail(u=-level), nearer]


# The chance that a normal draw misses b by more than alpha is at most this factor times `both_ways`.
miss_factor = phi(level) / level * exp(level * (level - alpha / sigma))


def both_ways(bias: Term) -> Term:
    return exp(level / sigma * bias) + exp(level / sigma * -bias)


@theorem(
    "The chance that a biased normal draw misses its target",
    given=[level > 0, sigma > 0],
    shows=chance(r, normal(a, sigma), abs(r - b) > alpha) <= miss_factor * both_ways(a - b),
)
def normal_miss() -> list[Reason]:
    law = normal(a, sigma)
    too_high, not_too_low = (chance(r, law, r > end) for end in (b + alpha, b - alpha))
    either = averaged(
        chance(r, law, abs(r - b) > alpha) <= too_high + 1 - not_too_low,
        [(r, law)],
        why="a miss is too high or too low",
    )

    def one_side(probability: Term, bias: Term, end: Term) -> Theorem:
        point, tilt = (bias - alpha) / sigma, exp(level / sigma * bias)
        factored = show(equal(fn(u, _growth)(point), exp(level * (level - alpha / sigma)) * tilt))
        return calculate(
            probability,
            equals(Phi(point), upper_tail(s=sigma, u=end)),
            at_most(fn(u, _envelope)(point), tail_below_exponential(u=point)),
            equals(miss_factor * tilt, factored),
            why="bound one tail",
        )

    return [either, one_side(too_high, a - b, b + alpha), one_side(1 - not_too_low, -(a - b), b - alpha)]
