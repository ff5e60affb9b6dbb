"""Experiments on what a built-in mechanism promises."""

from functools import partial
from typing import Any

from ada_verify.gate.harness.accuracy import AccuracyCase, likely_error, mean_error
from ada_verify.gate.harness.experiments import Experiment
from ada_verify.gate.harness.privacy import Divergence, PrivacyCase, divergence
from ada_verify.mechanisms.guarantees import promise_of
from ada_verify.mechanisms.registry import built_in


def promised_accuracy(name: str, contest: AccuracyCase, **params: Any) -> Experiment:
    promise, mechanism = promise_of(name, params, n=contest.n, k=contest.k), partial(built_in(name), **params)
    if promise.error == contest.error:
        if promise.expected_error is not None:
            return mean_error(contest, mechanism, at_most=promise.expected_error)
        if promise.alpha is not None:
            return likely_error(contest, mechanism, beta=promise.beta, at_most=promise.alpha)
    raise ValueError(f"{name} promises {promise}, which this contest does not test")


def promised_privacy(name: str, duel: PrivacyCase, **params: Any) -> Divergence:
    promise, mechanism = promise_of(name, params, n=duel.n, k=duel.k), partial(built_in(name), **params)
    if promise.public == duel.public:
        if promise.mu is not None:
            return divergence("mu", duel, mechanism, at_most=promise.mu)
        if promise.epsilon is not None:
            return divergence("epsilon", duel, mechanism, at_most=promise.epsilon, delta=promise.delta)
    raise ValueError(f"{name} promises {promise}, which this duel does not test")
