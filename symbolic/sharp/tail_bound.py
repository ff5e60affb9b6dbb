"""An error bound from Gaussian differential privacy alone."""

from fractions import Fraction

from ada_verify import bounds
from ada_verify.proofs.language import Claim, Point, Reason, Term, as_term, at, averaged, between, clip
from ada_verify.proofs.language import define, equal, exp, expect, fn, for_all, index, show, suppose
from ada_verify.proofs.language import theorem, total, use, written_out

from ..definitions import (
    GAUSSIAN,
    both_draws,
    close,
    counting,
    gap,
    on_population,
    on_sample,
    overall,
    private,
)
from ..probability.sample_means import neighbour
from ..gaussian.lemma_3_gap import chosen
from ..noise.failures import event, failure_is_rare
from ..probability.resampling import ghost_sample, put_back
from ..probability.worst_query import complement, complement_values
from ..sources import OURS
from ..variables import P, S, T, beta, delta, epsilon, i, k, n, p, pick, q, sigma, test, x, y, z
from .accuracy import accurate, accurate_when_clipped, clipping_keeps_accuracy, shown_clipped
from .conditioning import condition_on_failure
from .convex_order import runs_divergence
from .gaussian_dp import gaussian_dp, runs_profile, transcript_profile

scaled = define("scaled", [p, q], fn(x, clip(p * q(x))))


@theorem(
    "Scaling a query scales its values",
    given=[counting(n), between(0, p, 1)],
    shows=equal(on_sample(scaled(p, q), S, n), p * on_sample(q, S, n))
    & equal(on_population(scaled(p, q), P), p * on_population(q, P)),
)
def scaled_values() -> list[Reason]:
    summed = averaged(equal(total(i, n, scaled(p, q, S(i))), p * total(i, n, q(S(i)))), [(i, n)], scaled)
    true = averaged(equal(expect(x, P, scaled(p, q, x)), p * expect(x, P, q(x))), [(x, P)], scaled)
    return [summed, true, on_sample, on_population]


_ratio = exp(epsilon)
_offset, _remainder = (_ratio - 1) / (_ratio + 1), 2 * delta / (_ratio + 1)
_weighted_gap = overall(T, y, test(y) * (gap(pick(y), S, n, P) - _offset))


@theorem(
    "The gap under any event, for a private algorithm",
    given=[counting(n), private(T, n, epsilon, delta)],
    shows=_weighted_gap <= _remainder,
)
def private_gap() -> list[Reason]:
    privacy = written_out(show(private(T, n, epsilon, delta)), private, close)
    here, there = (expect(y, T(sample), test(y)) for sample in (S, neighbour))
    with suppose(index(i, n), each=[S, i, z]) as scope:
        forward = show(1 * here - _ratio * there <= delta, at(use(at(privacy, S, i, z)), test))
        backward = at(use(at(privacy, neighbour, i, S(i))), test)
        backward = show(-_ratio * here - as_term(-1) * there <= delta, backward, put_back())
        directions = [scope.close(for_all([test], each)) for each in (forward, backward)]

    up, down = (fn(y, scaled(test(y), query)) for query in (pick(y), complement(pick(y))))
    too_high = ghost_sample(directions[0], a=1, b=_ratio, f=up, why="the query, where the event occurs")
    too_low = ghost_sample(directions[1], a=-_ratio, b=-1, f=down, why="and its complement")

    def values(query: Term) -> tuple[Term, Term]:
        return on_sample(query(y), S, n), on_population(query(y), P)

    def left_side(means: list[Term]) -> Term:
        return means[0] - _ratio * means[1] + (means[3] - _ratio * means[2])

    four = [*values(up), *values(down)]
    each = show(
        equal(left_side(four), (_ratio + 1) * (test(y) * (gap(pick(y), S, n, P) - _offset))),
        *(scaled_values(p=test(y), q=query) for query in (pick(y), complement(pick(y)))),
        complement_values(q=pick(y)),
        gap,
    )
    added = averaged(
        equal(left_side([overall(T, y, value) for value in four]), (_ratio + 1) * _weighted_gap),
        both_draws(T, y),
        each,
        why="add the two",
    )
    return [show((_ratio + 1) * _weighted_gap <= 2 * delta, too_high, too_low, added)]


_CONDITIONS = [counting(n), counting(k), sigma > 0, beta > 0]
_EXAMPLE: Point = {n: 1, k: 1, sigma: 1, beta: Fraction(1, 20)}


@theorem("The tail bound", given=_CONDITIONS, shows=accurate(bounds.tail_bound.at()), example=_EXAMPLE)
def tail_bound() -> list[Reason]:
    risk = bounds.gaussian_profile.at(mu=bounds.transcript_mu.at())
    privacy = transcript_profile(why="the transcript is private at every epsilon")
    gaps = private_gap(
        privacy, T=GAUSSIAN, delta=risk, phi=event, f=chosen, why="so no event brings a large mean gap"
    )
    return [condition_on_failure(for_all([event, chosen], gaps), tau=_offset, b=fn(delta, _remainder)(risk))]


@theorem(
    "The tail bound, for clipped answers",
    given=_CONDITIONS,
    shows=accurate_when_clipped(bounds.tail_bound.at()),
    example=_EXAMPLE,
)
def clipped_tail_bound() -> list[Reason]:
    unclipped = tail_bound(A=shown_clipped, why="an analyst can clip the answers for itself")
    return [clipping_keeps_accuracy(unclipped, alpha=bounds.tail_bound.at())]


TAIL_BOUND = Claim(
    "tail-bound",
    "An error bound from Gaussian differential privacy",
    [gaussian_dp, tail_bound, clipped_tail_bound],
    OURS,
    "The bound holds at every z and epsilon, so a search may choose them loosely.",
    idea="Each answer adds a normal term to the log likelihood ratio of two neighbouring runs, so the runs "
    r"are no easier to tell apart than $\mathcal{N}(\mu, 1)$ and $\mathcal{N}(0, 1)$, with $\mu = "
    r"\sqrt{k}/(n\sigma)$. That gives the exact delta at every epsilon, and privacy bounds a query's mean "
    "gap on any event. Take the event to be failure itself: there the error is too large to be made of the "
    "largest noise and such a gap, unless failure has probability at most beta.",
    key_lemmas=[runs_divergence, runs_profile, private_gap, failure_is_rare, condition_on_failure],
)
