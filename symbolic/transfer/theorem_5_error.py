"""Gaussian noise answers adaptive queries accurately with high probability."""

from fractions import Fraction

from ada_verify import bounds
from ada_verify.proofs.language import Claim, Reason, Term, at, averaged, between, equal, exp, expect, fn
from ada_verify.proofs.language import for_all, forall, identity, indicator, log, show, sqrt, theorem

from ..definitions import (
    GAUSSIAN,
    answer_at,
    argmax,
    both_draws,
    clipped,
    counting,
    iid,
    max_error,
    max_sample_error,
    overall,
    query_at,
    sample_errors,
)
from ..gaussian.largest_noise import noise_tail_probability
from ..gaussian.lemma_6_privacy import lemma_6
from ..probability.exponential import below_chord
from ..probability.sequences import below_maximum, maximum_is_attained
from ..sources import NOTES
from ..variables import P, S, alpha, beta, epsilon, j, k, mu, n, sigma, t, u, w
from .approximate import transfer_theorem
from ..probability.sample_means import sample_value_in_range

_SIGMA = bounds.theorem_5_sigma.at()
_MECHANISM = fn(sigma, GAUSSIAN)(_SIGMA)
_DRAWS = both_draws(_MECHANISM, t)

# Each of the transfer theorem's four terms gets a quarter of alpha, and each of its two risks half of beta.
_C, _D, _DELTA = alpha / 4, alpha / 8, alpha * beta / 16
_EPSILON = bounds.transcript_epsilon.at(sigma=_SIGMA, delta=_DELTA)
_LOG = log(16 * k / (alpha * beta))

_GOAL = [counting(k), alpha > 0, alpha <= 1, beta > 0, beta <= 1]
_ENOUGH = [*_GOAL, counting(n), n >= bounds.theorem_5_samples.at()]


def _probability(event: Term) -> Term:
    return overall(_MECHANISM, t, indicator(event))


@theorem(
    "The logarithm in Theorem 5",
    given=_GOAL,
    shows=(_DELTA > 0)
    & (_DELTA < 1)
    & (log(1 / _DELTA) > 0)
    & (log(1 / _DELTA) <= _LOG)
    & (_LOG >= 2)
    & (_SIGMA > 0),
)
def _logarithm() -> list[Reason]:
    ordered = show((_DELTA > 0) & between(16, 1 / _DELTA, 16 * k / (alpha * beta)))
    logs = show(
        (log(16) <= log(1 / _DELTA)) & (log(1 / _DELTA) <= _LOG),
        ordered,
        why="the logarithm rises, and alpha beta is at most 1",
    )
    large = show(_LOG >= 2, logs, show(log(16) >= 2))
    return [ordered, logs, large, show(log(16) > 0), show(_DELTA < 1), show(_SIGMA > 0, large)]


@theorem(
    "Clipping adds no error on the sample",
    given=[counting(n), counting(k)],
    shows=max_sample_error(clipped(t), k, S, n) <= max_sample_error(t, k, S, n),
)
def clipped_on_sample() -> list[Reason]:
    after = fn(t, sample_errors)(clipped(t))
    attained = maximum_is_attained(show(forall(j, after(j) >= 0)), v=after)
    each = show(
        after(j) <= sample_errors(j),
        sample_value_in_range(q=query_at(t, j)),
        clipped,
        query_at,
        answer_at,
        why="clipping moves an answer towards every point of [0, 1]",
    )
    worst = argmax(k, after)
    return [
        attained,
        at(for_all([j], each), worst),
        below_maximum(attained, v=sample_errors, j=worst),
        max_sample_error,
    ]


_inaccurate = _probability(max_sample_error(clipped(t), k, S, n) > alpha / 4)


@theorem(
    "The noise is rarely above alpha/4", given=[*_GOAL, counting(n)], shows=_inaccurate <= alpha * beta / 8
)
def accurate_on_sample() -> list[Reason]:
    sizes = _logarithm()
    tail = noise_tail_probability(sizes, sigma=_SIGMA, alpha=alpha / 4)
    noisy, bound = tail.conclusion.args
    exponent = show(
        equal(-((alpha / 4) ** 2) / (2 * _SIGMA**2), -_LOG),
        show(_LOG > 0, sizes),
        why="sigma is chosen for this",
    )
    undone = show(equal(exp(_LOG), 16 * k / (alpha * beta)), show(16 * k / (alpha * beta) > 0))
    value = show(
        equal(2 * k * exp(-_LOG), alpha * beta / 8),
        undone,
        show(equal(exp(_LOG) * exp(-_LOG), 1)),
        why="the tail at that exponent",
    )
    clipping = averaged(
        _inaccurate <= expect(S, iid(P, n), noisy), _DRAWS, clipped_on_sample(), why="take means"
    )
    return [clipping, averaged(expect(S, iid(P, n), noisy) <= bound, _DRAWS[:1], tail), exponent, value]


# sqrt(k)/(n sigma), with w for sqrt(k) and u for the root in sigma.
_distance = w / (n * (alpha / (4 * u)))


@theorem(
    "The distance between neighbouring runs in Theorem 5",
    given=[alpha > 0, u > 0, w > 0, n >= 41 * w * (u**2 / 2) / alpha**2],
    shows=(_distance >= 0) & (_distance * u <= 8 * alpha / 41),
)
def _enough_records() -> list[Reason]:
    return []


@theorem(
    "The two terms of epsilon in Theorem 5",
    given=[mu >= 0, mu * u <= 8 * alpha / 41, alpha <= 1, u >= 2, between(0, w, u)],
    shows=between(0, mu**2 / 2 + mu * w, alpha / 5),
)
def _both_terms() -> list[Reason]:
    return []


@theorem(
    "Enough records make epsilon at most alpha/5",
    given=_ENOUGH,
    shows=between(0, _EPSILON, alpha / 5),
)
def epsilon_is_small() -> list[Reason]:
    sizes, root, risk = _logarithm(), sqrt(2 * _LOG), log(1 / _DELTA)
    large = show(_LOG >= 2, sizes)
    roots = show((root >= 2) & equal(_LOG, root**2 / 2), large)
    distance = bounds.transcript_mu.at(sigma=_SIGMA)
    small = _enough_records(
        roots, show(sqrt(k) > 0), u=root, w=sqrt(k), why="the number of records is chosen for this"
    )
    positive = show((risk > 0) & (risk <= _LOG), sizes)
    apart = show(equal(sqrt(2 * k * risk), sqrt(k) * sqrt(2 * risk)), positive)
    parts = show(
        equal(_EPSILON, distance**2 / 2 + distance * sqrt(2 * risk)),
        identity(
            distance**2 / 2 + distance * sqrt(2 * risk),
            sqrt(k) ** 2 / (2 * n**2 * _SIGMA**2) + sqrt(k) * sqrt(2 * risk) / (n * _SIGMA),
            roots,
        ),
        apart,
        show(equal(sqrt(k) ** 2, k)),
        why="write epsilon in terms of the distance between neighbouring runs",
    )
    shorter = show(between(0, sqrt(2 * risk), root), positive)
    return [parts, _both_terms(small, roots, shorter, mu=distance, u=root, w=sqrt(2 * risk))]


@theorem(
    "A fifth of alpha in epsilon is a quarter in the error",
    given=[between(0, epsilon, alpha / 5), alpha <= 1],
    shows=exp(epsilon) - 1 <= alpha / 4,
)
def _quarter() -> list[Reason]:
    chord = below_chord(show(epsilon <= alpha / 5), w=5 * epsilon, rate=Fraction(1, 5))
    return [chord, show(exp(Fraction(1, 5)) <= Fraction(5, 4), why="about 1.2214")]


_error = max_error(clipped(t), k, P)


@theorem(
    "Enough records make the Gaussian mechanism accurate with high probability",
    given=_ENOUGH,
    shows=_probability(_error > alpha) <= beta,
    example={n: 10**6, k: 100, alpha: Fraction(1, 10), beta: Fraction(1, 20)},
)
def theorem_5() -> list[Reason]:
    sizes, small = _logarithm(), epsilon_is_small(why="its epsilon is small")
    transferred = transfer_theorem(
        lemma_6(sizes, sigma=_SIGMA, delta=_DELTA, why="the transcript is private"),
        accurate_on_sample(why="the answers are accurate on the sample"),
        small,
        T=_MECHANISM,
        alpha=alpha / 4,
        beta=alpha * beta / 8,
        epsilon=_EPSILON,
        delta=_DELTA,
        c=_C,
        d=_D,
        why="so they are accurate on the population",
    )
    failure, risk = transferred.conclusion.args
    drift = _quarter(small, epsilon=_EPSILON, why="so each of the four terms of the error is at most alpha/4")
    rarer = averaged(_probability(_error > alpha) <= failure, _DRAWS, drift)
    return [transferred, rarer, identity(risk, beta, why="each of the two risks is beta/2")]


THEOREM_5 = Claim(
    "theorem-5",
    "Gaussian noise is accurate with high probability",
    [theorem_5],
    f"{NOTES}, Theorem 5",
    "The notes give only the order of n. The constant here comes from the transfer theorem and Lemma 6, "
    "and the answers are clipped to [0, 1].",
    idea=r"Choose sigma so that the largest noise is rarely above $\alpha/4$. With enough records, Lemma 6 "
    r"then makes the transcript private with epsilon at most $\alpha/5$. The transfer theorem turns the two "
    "into accuracy on the population.",
    key_lemmas=[accurate_on_sample, epsilon_is_small],
)
