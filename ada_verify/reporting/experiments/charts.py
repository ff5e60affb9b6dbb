"""The figures: what attacks achieve, beside what the bounds allow."""

import math
from collections.abc import Callable
from functools import partial
from statistics import NormalDist
from typing import Any

from ada_verify import bounds
from ada_verify.analysts.accuracy import named
from ada_verify.auditing.privacy.measurement import measure_divergence
from ada_verify.auditing.promises import Promise
from ada_verify.game.rules import Game
from ada_verify.gate.finite.boosting import expected_holdout_accuracy
from ada_verify.gate.harness.privacy import plain_duels
from ada_verify.mechanisms import Gaussian
from ada_verify.planning import certified, published
from ada_verify.planning.best_attack import REPEATED_SHARE, best_attack
from ada_verify.planning.numerics import crossing
from ada_verify.planning.question import Question
from ada_verify.reporting.experiments.playing import curve, estimates, mean, played, quantile
from ada_verify.reporting.findings import Chart, Estimate, Series
from ada_verify.stats.estimates import TAIL
from ada_verify.stats.seeds import stream

BETA = 0.05


def error_against_sigma(seed: int) -> Chart:
    n, k, runs, rng = 1000, 500, 40, stream(seed, "sigma")
    sigmas = [0.001, 0.004, 0.01, 0.02, 0.03, 0.045, 0.07, 0.1]
    fine = [round(0.001 * 100 ** (step / 24), 5) for step in range(25)]
    games = {
        sigma: list(played(named.weighted_majority, "gaussian", Game(n, k), runs, rng, sigma=sigma))
        for sigma in sigmas
    }

    def predicted_gap(sigma: float) -> float:
        return NormalDist().cdf(math.sqrt(k - 1) / (n * math.sqrt(1 / n + 4 * sigma**2))) - 0.5

    def bound(sigma: float) -> float | None:
        value = bounds.error_at_sigma(n=n, k=k, sigma=sigma)
        return value if value < 0.7 else None

    largest = estimates(sigmas, lambda sigma: mean(run.largest_error() for run in games[sigma]))
    last = estimates(
        sigmas, lambda sigma: mean(run.reported[-1] - run.true_values[-1] for run in games[sigma])
    )
    return Chart(
        "error-against-sigma",
        "Noise lowers the error",
        f"The Gaussian mechanism on n = {n:,} records answers {k - 1} random queries, and then their vote, "
        "weighted by its answers. A little noise blunts the vote by more than it adds to the other answers. "
        f"Each point is the mean of {runs} runs.",
        "noise, σ",
        "mean error",
        "x",
        (
            Series("largest error of any answer", "measured", 0, largest),
            Series("its proved bound", "bound", 0, curve(fine, bound)),
            Series("overfitting of the vote", "measured", 1, last),
            Series("its normal approximation", "curve", 1, curve(fine, predicted_gap)),
        ),
    )


def error_against_k(seed: int) -> Chart:
    n, runs, rng = 5000, 30, stream(seed, "k")
    ks = [4, 16, 64, 256, 1024]
    fine = [round(4 * 2 ** (step / 2)) for step in range(17)]

    def measured(
        mechanism: str, params: Callable[[int], dict[str, Any]]
    ) -> tuple[tuple[float, Estimate], ...]:
        def error(k: int) -> Estimate:
            games = played(named.weighted_majority, mechanism, Game(n, k), runs, rng, **params(k))
            return mean(run.largest_error() for run in games)

        return estimates(ks, error)

    fixed = curve(fine, lambda k: bounds.nonadaptive_error(n=n, k=k, beta=BETA))
    split = curve(fine, lambda k: bounds.splitting_error(n=n, k=k, beta=BETA))
    noisy = measured("gaussian", lambda k: {"sigma": bounds.optimal_sigma(n=n, k=k)})
    return Chart(
        "error-against-k",
        "Three mechanisms under one attack",
        f"Against n = {n:,} records, an analyst asks random queries, and then their vote, weighted by the "
        "answers. Exact answers soon pass the bound that holds for queries fixed in advance. Fresh records "
        "for each query (splitting) and Gaussian noise stay below their bounds, which chapters 2 and 4 "
        "prove. The Gaussian bound is on the mean, and the other two hold in 95% of runs. "
        f"Each point is the mean of {runs} runs.",
        "queries, k",
        "largest error",
        "xy",
        (
            Series("exact answers", "measured", 1, measured("empirical", lambda k: {})),
            Series("splitting", "measured", 2, measured("splitting", lambda k: {"k": k})),
            Series("Gaussian noise", "measured", 0, noisy),
            Series("bound for fixed queries", "bound", 1, fixed),
            Series("bound for splitting", "bound", 2, split),
            Series("bound for noise", "bound", 0, curve(fine, lambda k: bounds.expected_error(n=n, k=k))),
        ),
    )


def wacky_boost(seed: int) -> Chart:
    n, runs, rng = 100, 30, stream(seed, "boost")
    fine = [0.5, 0.7, 1, 1.5, 2, 3, 5, 7, 10, 14, 20, 30, 42, 50]

    def accuracy(ratio: int) -> Estimate:
        games = played(named.wacky_boost, "empirical", Game(n, ratio * n + 1), runs, rng)
        return mean(run.reported[-1] for run in games)

    exact = curve(fine, lambda ratio: float(expected_holdout_accuracy(n, round(ratio * n))))
    limit = curve(fine, lambda ratio: bounds.wacky_boost_accuracy(ratio=ratio))
    ends = [fine[0], fine[-1]]
    return Chart(
        "wacky-boost",
        "Wacky Boost learns random labels",
        f"Holdout accuracy on n = {n} records with d random features. The labels are fair coins, so the true "
        "accuracy is 1/2. The lecture claims a gap of 0.49 once d/n passes some constant; for large n that "
        f"constant is {bounds.wacky_boost_constant():g}. Each point is the mean of {runs} runs.",
        "features per record, d/n",
        "holdout accuracy",
        "x",
        (
            Series(f"measured at n = {n}", "measured", 0, estimates([1, 3, 10, 20, 42], accuracy)),
            Series(f"exact mean at n = {n}", "curve", 0, exact),
            Series("limit for large n", "curve", 1, limit),
            Series("the lecture's 0.99", "published", 3, curve(ends, lambda _: 0.99)),
            Series("true accuracy", "curve", 6, curve(ends, lambda _: 0.5)),
        ),
    )


def tail_bounds(seed: int) -> Chart:
    n, runs, rng = 100, 20_000, stream(seed, "tails")
    heads = rng.binomial(n, 0.5, runs)
    counts = range(1, 21)

    def by_count(values: Callable[[int], float]) -> tuple[tuple[float, Estimate], ...]:
        return tuple((count / n, Estimate.computed(min(1.0, values(count)))) for count in counts)

    def exact(count: int) -> float:
        return 2 * sum(math.comb(n, more) for more in range(n // 2 + count + 1, n + 1)) / 2.0**n

    def markov(count: int) -> float:
        return bounds.markov(mean=1 / (4 * n), level=(count / n) ** 2)

    measured = tuple((count / n, mean(1.0 * (abs(heads - n // 2) > count))) for count in (2, 5, 8, 11, 14))
    return Chart(
        "tail-bounds",
        "Two tail bounds against the truth",
        f"The chance that the share of heads in {n} fair tosses is more than alpha from 1/2. Markov's "
        "inequality for the squared distance falls only as 1/alpha^2. Hoeffding's inequality applies it to "
        f"an exponential instead, and falls as fast as the truth. Each point is a share of {runs:,} runs.",
        "distance from the mean, α",
        "probability",
        "xy",
        (
            Series("Markov, for the square", "bound", 2, by_count(markov)),
            Series("Hoeffding", "bound", 0, by_count(lambda c: bounds.hoeffding_tail(n=n, alpha=c / n))),
            Series("exact", "curve", 1, by_count(exact)),
            Series("measured", "measured", 1, measured),
        ),
    )


def exact_epsilon(mu: float, delta: float) -> float:
    """The least epsilon of a mu-Gaussian-DP transcript at this delta."""
    return crossing(
        lambda epsilon: math.log(bounds.gaussian_profile(mu=mu, epsilon=epsilon) / delta), 0, 10, 1e-9
    )


def privacy_curve(seed: int) -> Chart:
    n, k, sigma, paired_runs, rng = 20, 4, 0.1, 100_000, stream(seed, "privacy")
    mu, duel = bounds.transcript_mu(n=n, k=k, sigma=sigma), plain_duels(n, k)[0]
    fine = [float(f"{0.2 * 10 ** (-step / 3):.2g}") for step in range(15)]

    def lemma_6(delta: float) -> float:
        return bounds.transcript_epsilon(n=n, k=k, sigma=sigma, delta=delta)

    def shown(delta: float) -> Estimate:
        found = measure_divergence(
            partial(Gaussian, sigma=sigma),
            duel.analyst,
            Game(n, k),
            Promise("epsilon", lemma_6(delta), delta),
            paired_runs=paired_runs,
            seed=int(rng.integers(2**63)),
            false_alarm=TAIL,
        )
        value = max(found.estimate, found.lower_bound)
        return Estimate(value, found.lower_bound, value)

    return Chart(
        "privacy-curve",
        "Lemma 6 against the exact privacy curve",
        f"The Gaussian mechanism with n = {n}, k = {k} and sigma = {sigma}, so that mu = {mu:g}. An analyst "
        f"asks about the changed record in every round. Each point is what a learnt test shows on "
        f"{paired_runs:,} fresh pairs of runs. A better test could show more, so a bar only reaches down, to "
        "the certified lower bound.",
        "δ",
        "ε",
        "x",
        (
            Series("Lemma 6", "bound", 1, curve(fine, lemma_6)),
            Series("exact (Balle and Wang 2018)", "published", 0, curve(fine, partial(exact_epsilon, mu))),
            Series("measured", "measured", 0, estimates([0.1, 0.03, 0.01, 0.003, 0.001], shown)),
        ),
    )


def guarantees(seed: int) -> Chart:
    n, runs, rng = 5000, 200, stream(seed, "guarantees")
    fine = [10, 18, 32, 56, 100, 180, 320, 560]

    def alphas(method: Callable[[Question], Any]) -> tuple[tuple[float, Estimate], ...]:
        return curve(fine, lambda k: getattr(method(Question(n, k, BETA)), "alpha", None))

    def attacked(k: int) -> Estimate:
        attack = partial(named.weighted_majority, votes=math.ceil(REPEATED_SHARE * k))
        sigma = best_attack(Question(n, k, BETA)).sigma
        mechanism, params = ("gaussian", {"sigma": sigma}) if sigma else ("empirical", {})
        games = played(attack, mechanism, Game(n, k), runs, rng, **params)
        return quantile((run.largest_error() for run in games), 1 - BETA)

    return Chart(
        "guarantees",
        "Each guarantee against the best attack",
        f"The error that is exceeded in at most 5% of runs on n = {n:,} records, each method at its own best "
        "sigma. No valid guarantee can lie below the attack, which faces the sigma that defends best against "
        f"it. Each point is the 95th percentile of {runs} runs. Always answering 1/2 has error 0.5.",
        "queries, k",
        "guaranteed error, α",
        "xy",
        (
            Series("Theorem 1, by Markov", "published", 3, alphas(published.theorem_1)),
            Series("Lemmas 6 and 7", "published", 4, alphas(published.lemmas_6_and_7)),
            Series("Rogers et al. 2020", "published", 5, alphas(published.rogers)),
            Series("Jung et al. 2020", "published", 6, alphas(published.transfer_theorem)),
            Series("sample splitting", "bound", 2, alphas(certified.splitting)),
            Series("bound from Gaussian privacy", "bound", 7, alphas(certified.tail)),
            Series("sharp (centred) bound", "bound", 0, alphas(certified.centred)),
            Series("best attack, approximately", "curve", 1, alphas(best_attack)),
            Series("best attack, measured", "measured", 1, estimates([10, 32, 100, 320], attacked)),
        ),
    )


CHARTS = (error_against_sigma, error_against_k, wacky_boost, tail_bounds, privacy_curve, guarantees)
