"""From a bound on the gap under every event to an error that holds with probability 1 - beta."""

from ada_verify import bounds
from ada_verify.proofs.language import UNIT, Operand, Phi, Reason, Term, as_term, as_test, at, averaged
from ada_verify.proofs.language import dominated, equal, expect, fn, for_all, forall, functions, identity
from ada_verify.proofs.language import indicator, larger, mean_at_most, normal, show, split, theorem, variable

from ..definitions import GAUSSIAN, both_draws, counting, gap, iid, max_error, overall
from ..gaussian.largest_noise import noise_penalty
from ..noise.any_noise import largest_noise
from ..gaussian.lemma_3_gap import chosen
from ..probability.gaussian_integrals import excess_mean, quadratic_mean
from ..probability.normal_tail import level, overshoot, overshoots
from ..probability.worst_query import error_splits, worst_query
from ..variables import TRANSCRIPT, P, S, a, b, beta, c, k, n, p, r, sigma, t
from .accuracy import accurate

tau, event = variable("tau"), variable("phi", functions(TRANSCRIPT, UNIT))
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


def gap_under_events(offset: Operand, bound: Operand) -> Term:
    """For any query and event picked from the transcript, E[(gap - offset) 1_event] <= bound."""
    return forall(
        [event, chosen], overall(GAUSSIAN, t, event(t) * (gap(chosen(t), S, n, P) - offset)) <= bound
    )


_error = sigma * bounds.noise_tail.at() + (tau + b / beta)


@theorem(
    "Conditioning on failure",
    given=[counting(n), counting(k), sigma > 0, beta > 0, gap_under_events(tau, b)],
    shows=accurate(_error),
)
def condition_on_failure() -> list[Reason]:
    runs, worst = GAUSSIAN(S), worst_query(t, k, P)
    failed, never = as_test(t, indicator(max_error(t, k, P) > _error)), as_test(t, as_term(0))
    excess = gap(worst, S, n, P) - tau
    gaps = [at(show(gap_under_events(tau, b)), each, fn(t, worst)) for each in (failed, never)]
    nothing = averaged(equal(overall(GAUSSIAN, t, never(t) * excess), 0), both_draws(GAUSSIAN, t))

    noise_bound = k * (2 * sigma * overshoot)
    noise = noise_penalty(for_all([a], noise_overshoot()), psi=_penalty, b=2 * sigma * overshoot)
    margin, fails = (noise_bound + b) / beta, indicator(max_error(t, k, P) > _error)
    each_run = show(
        margin * fails <= _penalty(largest_noise) + failed(t) * excess,
        error_splits(),
        identity(_error, sigma * level + tau + margin),
        why="a failure needs noise above the level, or a gap above tau",
    )
    each_sample = averaged(
        margin * expect(t, runs, fails)
        <= expect(t, runs, _penalty(largest_noise)) + expect(t, runs, failed(t) * excess),
        [(t, runs)],
        each_run,
        noise,
    )
    probability = overall(GAUSSIAN, t, fails)
    whole = averaged(
        margin * probability <= noise_bound + overall(GAUSSIAN, t, failed(t) * excess),
        [(S, iid(P, n))],
        each_sample,
        noise,
        why="take means",
    )
    positive = show(
        noise_bound + b > 0,
        show(noise_bound > 0, overshoots()),
        gaps[1],
        nothing,
        why="b is not negative, as the empty event shows",
    )
    return [
        _cancel(
            positive,
            show(
                margin * probability <= noise_bound + b,
                whole,
                gaps[0],
                why="the hypothesis, for the event of failure and the worst query",
            ),
            c=noise_bound + b,
            p=probability,
        )
    ]


@theorem("A positive factor cancels", given=[c > 0, beta > 0, c / beta * p <= c], shows=p <= beta)
def _cancel() -> list[Reason]:
    return [show(c > 0)]
