"""Stability prevents overfitting."""

from ada_verify import bounds
from ada_verify.proofs.language import Claim, Reason, Term, as_test, at, at_most, averaged, calculate, equal
from ada_verify.proofs.language import equals, fn, functions, index, integer, natural, note, restated, show
from ada_verify.proofs.language import suppose, theorem, use, variable

from ..definitions import (
    GAUSSIAN,
    both_draws,
    counting,
    gap,
    kl_at_most,
    on_neighbours,
    on_population,
    on_sample,
    overall,
    update,
)
from ..information.pinsker import pinsker_on_any_space
from ..probability.resampling import BY_RECORD, record_mean, sample_value, seen, true_value, unseen
from ..sources import NOTES
from ..variables import QUERY, TRANSCRIPT, P, S, T, b, epsilon, i, k, n, pick, sigma, t, x, y, z
from .lemma_2_kl import lemma_2
from ..probability.sample_means import neighbour

_gap = overall(T, y, gap(pick(y), S, n, P))


def _stable(divergence: Term) -> Term:
    return on_neighbours(kl_at_most(T(S), T(neighbour), divergence))


_error = bounds.generalisation.at()


@theorem(
    "The Gaussian mechanism is stable",
    given=[counting(n), natural(k), sigma > 0],
    shows=on_neighbours(kl_at_most(GAUSSIAN(S), GAUSSIAN(neighbour), 2 * _error**2)),
)
def gaussian_is_stable() -> list[Reason]:
    same = show(equal(bounds.transcript_kl.at(), 2 * _error**2), why="solve for epsilon")
    with suppose(index(i, n), each=[S, i, z]) as scope:
        stable = kl_at_most(GAUSSIAN(S), GAUSSIAN(neighbour), 2 * _error**2)
        return [scope.close(show(stable, lemma_2(), same))]


@theorem(
    "Stability prevents overfitting",
    given=[counting(n), epsilon >= 0, _stable(2 * epsilon**2)],
    shows=abs(_gap) <= epsilon,
    example={
        n: 2,
        epsilon: bounds.generalisation.at(n=2, k=4, sigma=1),
        T: fn([n, k, sigma], GAUSSIAN)(2, 4, 1),
    },
    aside=lambda: [gaussian_is_stable(n=2, k=4, sigma=1)],
)
def lemma_3() -> list[Reason]:
    sampled, true = (overall(T, y, value) for value in (on_sample(pick(y), S, n), on_population(pick(y), P)))
    with suppose(index(i, n), each=[i]) as scope:
        stable = use(at(show(_stable(2 * epsilon**2)), S, i, x))
        moved = pinsker_on_any_space(
            stable, D=T(S), Q=T(update(S, i, x)), b=2 * epsilon**2, phi=as_test(y, pick(y)(x))
        )
        close_values = calculate(
            abs(seen - unseen),
            at_most(bounds.stable_generalisation.at(kl=2 * epsilon**2), moved, why="Pinsker's inequality"),
            equals(epsilon),
            why="the picked query's value at a record x lies in [0, 1], so it barely depends on whether T "
            "saw x",
        )
    close_values = scope.close(close_values)

    apart = calculate(
        _gap,
        equals(sampled - true, gap, over=both_draws(T, y), why="linearity"),
        equals(
            record_mean(seen) - true,
            sample_value(),
            why="record i may as well be a fresh draw x, put in its place",
        ),
        equals(record_mean(seen) - record_mean(unseen), true_value(), why="a run on S is independent of x"),
        equals(record_mean(seen - unseen), over=BY_RECORD, why="linearity"),
        why="write the gap one record at a time",
    )
    above = averaged(record_mean(seen - unseen) <= epsilon, BY_RECORD, close_values)
    below = averaged(-epsilon <= record_mean(seen - unseen), BY_RECORD, close_values)
    return [
        show(
            abs(_gap) <= epsilon,
            apart,
            above,
            below,
            why="each term is within epsilon of 0, and so is their mean",
        )
    ]


@theorem(
    "A small KL divergence between neighbours bounds the expected gap",
    given=[counting(n), _stable(b)],
    shows=abs(_gap) <= bounds.stable_generalisation.at(kl=b),
)
def stable_gap() -> list[Reason]:
    bound, first_record = (
        bounds.stable_generalisation.at(kl=b),
        use(at(show(_stable(b)), S, 0, z), show(integer(0))),
    )
    note(show(b >= 0, pinsker_on_any_space(first_record, D=T(S), Q=T(update(S, 0, z)))))
    return [lemma_3(restated(show(_stable(b)), show(equal(b, 2 * bound**2))), epsilon=bound)]


chosen = variable("f", functions(TRANSCRIPT, QUERY))


@theorem(
    "The expected gap of any query chosen from the transcript",
    given=[counting(n), natural(k), sigma > 0],
    shows=abs(overall(GAUSSIAN, t, gap(chosen(t), S, n, P))) <= _error,
    example={n: 2, k: 3, sigma: 1},
)
def gaussian_gap() -> list[Reason]:
    divergence = bounds.transcript_kl.at()
    with suppose(index(i, n), each=[S, i, z]) as scope:
        stable = scope.close(lemma_2(why="the transcript is stable"))
    small = stable_gap(stable, T=GAUSSIAN, f=chosen, b=divergence)
    return [
        calculate(
            small.conclusion.args[0],
            at_most(bounds.stable_generalisation.at(kl=divergence), small),
            equals(_error),
            why="Lemma 3, at the epsilon that this divergence allows",
        )
    ]


LEMMA_3 = Claim(
    "lemma-3",
    "Stability prevents overfitting",
    [lemma_3],
    f"{NOTES}, Lemma 3",
    "T is any randomised algorithm on samples, and f picks a query from its outcome y. So f(y) is a query, "
    "and f(y)(x) is its value at the record x.",
    idea="The picked query's sample value is the mean of its values at records that T saw. Its true value "
    "is the mean of its value at a fresh record, which T did not see. The two runs differ in one record, so "
    r"their KL divergence is at most $2\varepsilon^2$. By Pinsker's inequality, the mean of anything in [0, "
    "1] then differs between them by at most epsilon.",
)
GENERALISATION = Claim(
    "generalisation",
    "The Gaussian mechanism generalises",
    [gaussian_gap],
    f"{NOTES}, equation (3)",
    idea=r"Lemma 2 bounds the transcript's KL divergence by $k/(2n^2\sigma^2)$. That is $2\varepsilon^2$ at "
    r"$\varepsilon = \sqrt{k}/(2n\sigma)$, so Lemma 3 bounds the expected gap by this epsilon.",
)
