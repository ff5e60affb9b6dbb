"""From a bound on the gap under every event to an error that holds with probability 1 - beta."""

from ada_verify import bounds
from ada_verify.proofs.language import Phi, Reason, Term, as_term, as_test, at, averaged, dominated, equal
from ada_verify.proofs.language import expect, fn, for_all, identity, indicator, larger, mean_at_most, normal
from ada_verify.proofs.language import restated, show, split, theorem

from ..definitions import GAUSSIAN, both_draws, counting, overall
from ..gaussian.largest_noise import noise_penalty
from ..noise.any_noise import worst_gap
from ..noise.failures import failure_is_rare, gap_under_events, tau
from ..probability.gaussian_integrals import excess_mean, quadratic_mean
from ..probability.normal_tail import level, overshoot, overshoots
from ..probability.worst_query import worst_query
from ..variables import P, S, a, b, beta, k, n, r, sigma, t
from .accuracy import accurate

_penalty = fn(r, larger(r - sigma * level, 0))


def _above(point: Term) -> Term:
    return (r - point) * indicator(r > point)


@theorem(
    "How far one absolute noise overshoots a level",
    given=[sigma > 0],
    shows=mean_at_most(r, normal(a, sigma), _penalty(abs(r - a)), 2 * sigma * overshoot),
)
def noise_overshoot() -> list[Reason]:
    law, top, bottom = normal(a, sigma), a + sigma * level, a - sigma * level
    line = quadratic_mean(s=sigma, c_0=-bottom, c_1=1, c_2=0)
    upward, from_bottom = (excess_mean(s=sigma, u=point) for point in (top, bottom))
    either = _above(top) + (_above(bottom) - (-bottom + 1 * r + 0 * r**2))
    below = show(_penalty(abs(r - a)) <= either, why="the noise is too high or too low")
    parts = split(r, law, either, either, upward, from_bottom, line)
    finite = dominated(r, law, _penalty(abs(r - a)), either, below, parts)
    compared = averaged(
        expect(r, law, _penalty(abs(r - a))) <= expect(r, law, either), [(r, law)], below, finite, parts
    )
    high = show(equal(expect(r, law, _above(top)), sigma * overshoot), upward)
    low = show(
        equal(expect(r, law, _above(bottom)), sigma * (level + overshoot)),
        from_bottom,
        show(equal(Phi(level) + Phi(-level), 1)),
    )
    return [
        finite,
        compared,
        show(
            equal(expect(r, law, either), 2 * sigma * overshoot),
            parts,
            high,
            low,
            line,
            why="the two sides overshoot alike",
        ),
    ]


_error = sigma * bounds.noise_tail.at() + (tau + b / beta)


@theorem(
    "Conditioning on failure",
    given=[counting(n), counting(k), sigma > 0, beta > 0, gap_under_events(GAUSSIAN, tau, b)],
    shows=accurate(_error),
)
def condition_on_failure() -> list[Reason]:
    never, each_noise = as_test(t, as_term(0)), 2 * sigma * overshoot
    noise = noise_penalty(for_all([a], noise_overshoot()), psi=_penalty, b=each_noise)
    positive = show(
        k * each_noise + b > 0,
        show(k * each_noise > 0, overshoots()),
        at(show(gap_under_events(GAUSSIAN, tau, b)), never, fn(t, worst_query(t, k, P))),
        averaged(equal(overall(GAUSSIAN, t, never(t) * (worst_gap - tau)), 0), both_draws(GAUSSIAN, t)),
        why="b is not negative, as the empty event shows",
    )
    rare = failure_is_rare(
        positive,
        for_all([S], noise),
        T=GAUSSIAN,
        u=sigma * level,
        a=k * each_noise,
        why="a failure needs noise above the level, or a gap above tau",
    )
    return [restated(rare, identity(sigma * level + tau + (k * each_noise + b) / beta, _error))]
