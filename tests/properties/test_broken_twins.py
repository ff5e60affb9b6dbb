"""Every property has a broken twin, a faulty mechanism or a wrong formula, and catches it."""

from dataclasses import replace
from fractions import Fraction
from importlib import import_module

import numpy as np
import pytest
from ada_verify.properties import lower_bound
from flint import arb, fmpq

from ada_verify import bounds
from ada_verify.analysts.accuracy.scores import ListedScores
from ada_verify.bounds.compiled import rational
from ada_verify.gate.finite import distributions, fingerprints
from ada_verify.gate.harness.registry import (
    discover_properties,
    false_alarm_share,
    find_property,
    run_property,
)
from ada_verify.mechanisms import (
    Empirical,
    Gaussian,
    Ladder,
    Laplace,
    MultiplicativeWeights,
    Rounded,
    SparseVector,
    Splitting,
    Thresholdout,
)
from ada_verify.vault.account import Account, stated_interval


def scaled(name, factor):
    """A formula that is wrong by this factor."""
    formula = getattr(bounds, name)
    wrong = replace(formula, expression=Fraction(factor) * formula.expression)
    return lambda patch, module: patch.setattr(bounds, name, wrong)


def swapped(name, replacement):
    """A wrong function in place of one that the property's file uses."""
    return lambda patch, module: patch.setattr(module, name, replacement)


def method(cls, name, replacement):
    return lambda patch, module: patch.setattr(cls, name, replacement)


def altered(cls, **changes):
    """A mechanism whose attributes are changed once it is built."""
    build = cls.__init__

    def build_wrongly(self, *args, **kwargs):
        build(self, *args, **kwargs)
        for name, change in changes.items():
            setattr(self, name, change(getattr(self, name)))

    return method(cls, "__init__", build_wrongly)


def noise_times(factor):
    return altered(Gaussian, sigma=lambda sigma: factor * sigma)


def one_draw(self):
    if not hasattr(self, "draw"):
        self.draw = self.rng.normal(0.0, self.sigma, self.runs)
    return self.draw


def clips_to_the_middle(self, query):
    answer = float(query(self.sample).mean() + self.noise())
    return float(np.clip(answer, 0.4, 0.6)) if self.clip else answer


def knows_the_population(self, query):
    return query.true_value


class Oracle(Empirical):
    answer = knows_the_population


def forgets_to_clip(self, query):
    return query(self.sample).mean() + self.noise()


def keeps_the_latest(self, query):
    return float(query(self.sample).mean())


def kl_with_the_ratio_inverted(p, q):
    return sum((mass * arb(q[x] / mass).log() for x, mass in p.items() if mass and q[x]), arb(0))


def kl_symmetrised(p, q):
    return distributions.kl(p, q) + distributions.kl(q, p)


def kl_unweighted(p, q):
    return sum((abs(arb(mass / q[x]).log()) for x, mass in p.items() if mass and q.get(x)), arb(0))


def squared_distance(p, q):
    return arb(sum((p.get(x, 0) - q.get(x, 0)) ** 2 for x in p.keys() | q.keys()))


NO_NOISE = method(Gaussian, "noise", lambda self: 0.0 if self.runs is None else np.zeros(self.runs))
REUSED_DRAW = method(Gaussian, "noise", one_draw)


def first_quarter(sample):
    return sample[: len(sample) // 4]


def ends_from_the_score(self, open_score, scores, measure=Account.measure):
    radius, mean = self.cells(open_score)[1], float(scores.mean())
    measure(self, open_score, scores)
    return stated_interval(self.n, rational(mean - radius), rational(mean + radius), self.balance)


def refuses_a_surprise_for_free(self, open_score, scores, measure=Account.measure):
    guess, radius = self.cells(open_score)
    return None if scores.mean() >= guess + radius else measure(self, open_score, scores)


def never_charges(self, open_score, scores):
    return replace(self).close([scores])[0]


def says_no_for_free(self, *question, better=Account.better):
    return better(replace(self), *question) and better(self, *question)


def loses_a_bet_for_free(self, *bet, settle=Account.settle):
    return settle(replace(self), *bet) and settle(self, *bet)


def one_cell_too_high(self, cell, guess, radius, state=Account._state):
    return state(self, cell, guess + 2 * radius, radius)


TWINS = {
    "measuring-is-fair": method(Account, "_state", one_cell_too_high),
    "measuring-a-ratio-is-fair": method(Account, "settle", loses_a_bet_for_free),
    "intervals-hide-the-vaults-score": method(Account, "measure", ends_from_the_score),
    "surprises-are-paid-for": method(Account, "measure", refuses_a_surprise_for_free),
    "a-gain-not-shown-is-paid-for": method(Account, "better", says_no_for_free),
    "vault-keeps-its-promise": method(Account, "measure", never_charges),
    "ladder-stays-near-the-best": method(Ladder, "answer", keeps_the_latest),
    "gaussian-kl-integral": scaled("gaussian_kl", "0.999999"),
    "gaussian-kl-sampled": noise_times(0.8),
    "largest-noise-integral": scaled("gaussian_max", "0.9"),
    "largest-noise-sampled": noise_times(1.25),
    "optimal-sigma-by-search": scaled("optimal_sigma", "0.999999"),
    "transcript-kl": noise_times(0.95),
    "transcript-privacy-loss": REUSED_DRAW,
    "exact-privacy-profile": scaled("transcript_epsilon", "0.7"),
    "prices-bound-the-privacy-loss": swapped("price", lambda noise, shift: noise[0] / noise[shift % 4]),
    "concentrated-privacy-is-approximate": scaled("concentrated_epsilon", "0.7"),
    "privacy-prevents-overfitting": scaled("private_generalisation", "0.4"),
    "stability-prevents-overfitting": scaled("stable_generalisation", "0.3"),
    "generalisation-gap": NO_NOISE,
    "expected-largest-error": NO_NOISE,
    "kl-is-nonnegative": swapped("kl", kl_with_the_ratio_inverted),
    "kl-is-asymmetric": swapped("kl", kl_symmetrised),
    "pinsker-total-variation": scaled("pinsker", "0.999"),
    "pinsker-expectation": scaled("pinsker", "0.999"),
    "chain-rule": swapped("kl", kl_unweighted),
    "chain-rule-on-transcripts": swapped("kl", kl_unweighted),
    "data-processing": swapped("kl", squared_distance),
    "markov": scaled("markov", "0.999"),
    "union-bound": swapped("total", max),
    "hoeffding-lemma": scaled("hoeffding_mgf", "0.999"),
    "hoeffding-binomial": scaled("hoeffding_tail", "0.2"),
    "samples-for-independent-coins": scaled("nonadaptive_samples", "0.5"),
    "fixed-queries-error": altered(Empirical, sample=first_quarter),
    "splitting-error": altered(Splitting, block_size=lambda size: size // 4),
    "clipping-adds-no-error": method(Gaussian, "answer", clips_to_the_middle),
    "theorem-1-error": noise_times(1000),
    "theorem-5-error": scaled("theorem_5_sigma", 8),
    "private-transcript-generalises": NO_NOISE,
    "posterior-stays-near-the-population": scaled("transfer_error", "0.05"),
    "approximate-transfer": scaled("transfer_error", "0.25"),
    "pure-transfer": scaled("pure_transfer_error", "0.25"),
    "pure-transfer-for-laplace-noise": altered(Laplace, scale=lambda scale: 4 * scale),
    "reconstruction-overfits": scaled("reconstruction_value", "0.95"),
    "wacky-boost-on-exact-answers": method(Empirical, "answer", knows_the_population),
    "wacky-boost-keeps-features": swapped("LEAST_KEEP_RATE", Fraction(1, 127)),
    "wacky-boost-on-four-records": scaled("wacky_boost_failure", "0.05"),
    "wacky-boost-curve": scaled("wacky_boost_accuracy", "0.95"),
    "wacky-boost-constant": scaled("wacky_boost_constant", "0.999"),
    "wacky-boost-training-error": scaled("wacky_boost_error", "0.49"),
    "wacky-boost-with-enough-features": scaled("wacky_boost_features", "0.02"),
    "sampled-points-gain-a-sixth": method(fingerprints, "mean_bias", lambda ones, points: fmpq(ones, points)),
    "tracing-is-rarely-survived": swapped("BUILT_INS", dict.fromkeys(lower_bound.BUILT_INS, Oracle)),
    "tracing-exposes-the-sample": method(ListedScores, "trace", lambda self, error, threshold: None),
    "fingerprinting-defeats-noise": method(Gaussian, "answer", knows_the_population),
    "rate-by-search": scaled("rate_minimum", "0.999999"),
    "noise-lowers-the-error": NO_NOISE,
    "weights-are-set-as-proved": altered(MultiplicativeWeights, scale=lambda scale: 0.999 * scale),
    "weights-stay-near-the-sample": altered(MultiplicativeWeights, alpha=lambda alpha: 2 * alpha),
    "multiplicative-weights-error": altered(MultiplicativeWeights, corrections_left=lambda count: 1),
    "tail-bound-error": NO_NOISE,
    "tail-gap-in-finite-games": scaled("tail_gap", "0.25"),
    "centred-bound-error": NO_NOISE,
    "centred-bound-at-a-real-size": scaled("centred_bound", "0.55"),
    "centred-bound-on-coins": scaled("centred_bound", "0.999"),
    "gap-moment-on-coins": scaled("gap_moment", "0.9999"),
    "picked-gap-is-rarely-large": NO_NOISE,
    "centred-generalisation-gap": noise_times(0.1),
    "centred-generalisation-on-coins": scaled("centred_generalisation", "0.75"),
    "largest-of-one-noise": scaled("gaussian_max", "0.6"),
    "kl-outside-the-root": scaled("pinsker", "0.98"),
    "answers-leave-the-range": method(Gaussian, "answer", forgets_to_clip),
    "pinsker-step-for-one-record": scaled("pinsker", 2),
    "wacky-boost-on-two-records": scaled("wacky_boost_constant", "0.2"),
    "sketch-has-the-wrong-width": scaled("nonadaptive_error", "0.7"),
    "splitting-with-one-query": scaled("splitting_error", "0.6"),
    "empirical-keeps-its-promise": altered(Empirical, sample=first_quarter),
    "rounded-keeps-its-promise": altered(Rounded, digits=lambda digits: digits - 1),
    "splitting-keeps-its-promise": altered(Splitting, block_size=lambda size: size // 4),
    "ladder-keeps-its-promise": method(Ladder, "answer", keeps_the_latest),
    "gaussian-keeps-its-promise-of-accuracy": NO_NOISE,
    "gaussian-keeps-its-promise": noise_times(0.9),
    "laplace-keeps-its-promise": altered(Laplace, scale=lambda scale: 0.9 * scale),
    "sparse-vector-keeps-its-promise": altered(SparseVector, query_scale=lambda scale: 0.0),
    "thresholdout-keeps-its-promise": altered(Thresholdout, budget=lambda budget: 1000),
    "laplace-is-as-private-as-proved": altered(Laplace, scale=lambda scale: 0.85 * scale),
    "gaussian-is-as-private-as-proved": noise_times(0.85),
    "sparse-vector-is-as-private-as-proved": altered(SparseVector, query_scale=lambda scale: 0.0),
    "thresholdout-is-as-private-as-proved": altered(Thresholdout, budget=lambda budget: 1000),
    "multiplicative-weights-keeps-its-promise": altered(
        MultiplicativeWeights, scale=lambda scale: scale / 10
    ),
}


def run_with(twin, name, monkeypatch):
    twin(monkeypatch, import_module(find_property(name).statement.__module__))
    return run_property(name, seed=0, false_alarm=false_alarm_share(), shrink=False)


def test_every_property_has_a_twin():
    assert TWINS.keys() == {prop.name for prop in discover_properties()}


@pytest.mark.parametrize("name", TWINS)
@pytest.mark.slow
def test_the_twin_is_caught_by_a_measurement_and_not_by_a_crash(name, monkeypatch):
    result = run_with(TWINS[name], name, monkeypatch)
    assert result.failure is None
    assert not result.passed, str(result.measurement)


@pytest.mark.parametrize("twin", [noise_times(0.8), REUSED_DRAW], ids=["0.8 of the noise", "one draw reused"])
@pytest.mark.parametrize(
    ("name", "claim"), [("transcript-kl", "lemma-2"), ("gaussian-keeps-its-promise", "promise-gaussian")]
)
def test_faulty_gaussian_noise_turns_its_claims_red(twin, name, claim, monkeypatch):
    result = run_with(twin, name, monkeypatch)
    assert (result.claim, result.passed) == (claim, False)
    assert result.measurement.interval[0] > 1.15 * result.measurement.bound


def test_a_mechanism_that_crashes_does_not_pass_for_accurate(monkeypatch):
    result = run_with(method(Gaussian, "noise", lambda self: 1 / 0), "expected-largest-error", monkeypatch)
    assert not result.passed
    assert "ZeroDivisionError" in result.failure


def test_a_mechanism_that_refuses_everything_does_not_pass_for_accurate(monkeypatch):
    result = run_with(method(Splitting, "answer", lambda self, query: None), "splitting-error", monkeypatch)
    assert not result.passed
    assert "refused every query" in result.failure
