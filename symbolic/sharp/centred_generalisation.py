"""The bound on the expected gap is half of the notes'."""

from ada_verify import bounds
from ada_verify.proofs.language import Claim, Reason, at_most, averaged, calculate, equal, exp, fn, forall
from ada_verify.proofs.language import implies, instances, show, suppose, theorem, where

from ..definitions import GAUSSIAN, both_draws, counting, gap, overall
from ..gaussian.lemma_3_gap import chosen
from ..probability.exponential import any_tangent_line
from ..probability.worst_query import complement, opposite_gap
from ..sources import OURS
from ..variables import P, S, a, b, k, n, sigma, t
from .gap_moment import gap_moment, picked_gap, theta

_CONDITIONS = [counting(n), counting(k), sigma > 0]
_mean, _error = overall(GAUSSIAN, t, picked_gap), bounds.centred_generalisation.at()


@theorem("The expected gap, from above", given=_CONDITIONS, shows=_mean <= _error)
def from_above() -> list[Reason]:
    jensen = averaged(
        exp(theta * a) * (1 + (theta * _mean - theta * a)) <= overall(GAUSSIAN, t, exp(theta * picked_gap)),
        both_draws(GAUSSIAN, t),
        any_tangent_line(a=theta * a, b=theta * picked_gap),
    )
    with suppose(theta > 0, each=[theta]) as scope:
        moments = calculate(
            exp(theta * _mean),
            at_most(
                overall(GAUSSIAN, t, exp(theta * picked_gap)),
                where(jensen, a=_mean),
                why="Jensen's inequality",
            ),
            at_most(bounds.gap_moment.at(), gap_moment()),
            why="bound the mean by the moment generating function",
        )
        each = scope.close(
            show(theta * _mean <= theta * _error + theta**2 / (8 * n), moments, why="take logs")
        )
    return [_small_theta(each, a=_mean, b=_error, why=r"let $\theta$ go to 0")]


@theorem(
    "A term in theta squared vanishes beside one in theta",
    given=[n > 0, forall(theta, implies(theta > 0, theta * a <= theta * b + theta**2 / (8 * n)))],
    shows=a <= b,
)
def _small_theta() -> list[Reason]:
    return [*instances([], 4 * n * (a - b))]


@theorem(
    "The expected gap of any query chosen from the transcript, halved",
    given=_CONDITIONS,
    shows=abs(_mean) <= _error,
    example={n: 1, k: 1, sigma: 1},
)
def centred_generalisation() -> list[Reason]:
    opposite = complement(chosen(t))
    mirrored = averaged(
        equal(overall(GAUSSIAN, t, gap(opposite, S, n, P)), -_mean),
        both_draws(GAUSSIAN, t),
        opposite_gap(q=chosen(t)),
    )
    return [from_above(), from_above(f=fn(t, opposite), why="the same, for the complement"), mirrored]


CENTRED_GENERALISATION = Claim(
    "centred-generalisation",
    "Half the notes' bound on the expected gap",
    [centred_generalisation],
    OURS,
    idea="By Jensen's inequality, the bound on the gap's moment generating function also bounds its mean, by "
    r"$\mu/4 + \theta/(8n)$. That holds for every positive $\theta$, however small. The query's complement "
    "gives the other side.",
    key_lemmas=[from_above],
)
