"""The largest error of the Gaussian mechanism: its mean, and Theorem 1."""

from fractions import Fraction

from ada_verify import bounds
from ada_verify.proofs.language import Claim, Reason, at_most, calculate
from ada_verify.proofs.language import conjuncts, equal, fn, for_all, indicator
from ada_verify.proofs.language import log, mean_at_most, note, show, theorem

from ..baselines.naive_answers import clipped_transcript
from ..definitions import GAUSSIAN, both_draws, clipped, counting, max_error, overall
from ..probability.worst_query import worst_query
from ..sources import NOTES
from ..variables import P, S, alpha, k, n, sigma, t
from .largest_noise import expected_noise, simpler_bound
from ..noise.any_noise import error_is_positive, mean_error_at_most, noise_plus_gap, largest_noise
from .lemma_3_gap import gaussian_gap
from .optimal_sigma import optimal_sigma

_error, _best_sigma = max_error(t, k, P), bounds.optimal_sigma.at()
_tuned = fn(sigma, GAUSSIAN)(_best_sigma)


@theorem(
    "The expected largest error at any sigma",
    given=[counting(n), counting(k, 2), sigma > 0],
    shows=mean_error_at_most(GAUSSIAN, bounds.error_at_sigma.at()),
    example={n: 1, k: 2, sigma: 1},
)
def error_at_sigma() -> list[Reason]:
    noise_bound = bounds.gaussian_max_simple.at()
    noise = show(
        mean_at_most(t, GAUSSIAN(S), largest_noise, noise_bound),
        expected_noise(),
        simpler_bound(),
        why="the largest of k normal noises",
    )
    small_gap = gaussian_gap(f=fn(t, worst_query(t, k, P)), why="equation (3), for the query answered worst")
    return [
        noise_plus_gap(
            for_all([S], noise),
            small_gap,
            T=GAUSSIAN,
            a=noise_bound,
            c=bounds.generalisation.at(),
            why="the error is at most noise plus gap",
        )
    ]


@theorem(
    "The expected largest error at the best sigma",
    given=[counting(n), counting(k, 2)],
    shows=mean_error_at_most(_tuned, bounds.expected_error.at()),
    example={n: 1, k: 2},
)
def expected_error() -> list[Reason]:
    note(show(_best_sigma > 0, show(log(k) > 0)))
    at_best = error_at_sigma(sigma=_best_sigma, why="the bound above, at the best sigma")
    value = equal(bounds.error_at_sigma.at(sigma=_best_sigma), bounds.expected_error.at())
    return [at_best, show(value, optimal_sigma(sigma=1), why="its value there")]


_fails = indicator(max_error(clipped(t), k, P) > alpha)


@theorem(
    "Enough records answer k adaptive queries",
    given=[counting(n), counting(k, 2), alpha > 0, n >= bounds.theorem_1_samples.at()],
    shows=overall(_tuned, t, _fails) <= Fraction(1, 100),
    example={n: 50_000, k: 2, alpha: 1},
)
def theorem_1() -> list[Reason]:
    finite, *mean = conjuncts(expected_error())
    each = show(
        _fails <= _error / alpha,
        clipped_transcript(),
        error_is_positive(),
        why="clipping adds no error, so a transcript that fails has an error above alpha",
    )
    small = show(
        bounds.expected_error.at() / alpha <= Fraction(1, 100),
        show(log(k) > 0),
        show(n >= bounds.theorem_1_samples.at()),
    )
    return [
        calculate(
            overall(_tuned, t, _fails),
            at_most(
                overall(_tuned, t, _error) / alpha,
                each,
                finite,
                *mean,
                over=both_draws(_tuned, t),
                why="Markov's inequality",
            ),
            at_most(bounds.expected_error.at() / alpha, *mean, why="noise plus overfitting"),
            at_most(Fraction(1, 100), small, why="by the choice of n"),
            why="take means",
        )
    ]


EXPECTED_ERROR = Claim(
    "expected-error",
    "The expected largest error",
    [error_at_sigma, expected_error],
    f"{NOTES}, section 5.1",
    idea="The largest error is one query's error, which is its noise plus its gap between sample and "
    "population. That noise is at most the largest of the k noises. The query is picked from the "
    "transcript, so equation (3) bounds its expected gap. The best sigma balances the two terms.",
    key_lemmas=[noise_plus_gap],
)
THEOREM_1 = Claim(
    "theorem-1",
    "Enough records answer k adaptive queries",
    [theorem_1],
    f"{NOTES}, Theorem 1",
    "The answers are clipped to [0, 1], and the constant is the one that the notes' argument gives.",
    idea=r"At the best sigma, the expected largest error is at most $2(k \log(k)/n^2)^{1/4}$, and "
    r"clipping adds none. This many records make that at most $\alpha/100$. By Markov's inequality, the "
    "error then exceeds alpha with probability at most 1/100.",
)
