"""Leaks in every part of an answer are caught, their twins pass, and a pass could have failed."""

import gc
import itertools
import json
import uuid
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from ada_verify import InputError, audit, replay
from ada_verify.analysts.privacy.script import Script

GAME = {"n": 100, "k": 1, "epsilon": 1}


@dataclass
class Summary:
    estimate: float
    rows: list


def mechanism(reply):
    """`reply` gets a private mean, another value, and the generator."""

    def build(leaks):
        def factory(sample, rng):
            def answer(query):
                exact = query(sample).mean()
                noisy = exact + rng.laplace(0, 1 / len(sample))
                return reply(noisy, exact if leaks else noisy, rng)

            return SimpleNamespace(answer=answer)

        return factory

    return build


def fail(message):
    raise ValueError(message)


def wide(noisy, other, rng):
    values = rng.random(10_000)
    values[7777] = other
    return values


# Each leaks if `other` is the exact mean. The text is what the story must name.
REPLIES = {
    "nested": (lambda x, y, rng: {"mean": x, "debug": {"high": y + 0.1}}, 'answer["debug"]["high"]'),
    "attribute": (lambda x, y, rng: Summary(x, [0.0, y]), "answer.rows[1]"),
    "frame": (lambda x, y, rng: pd.DataFrame({"mean": [x], "raw": [y]}), 'answer["raw"][0]'),
    "key": (lambda x, y, rng: {"mean": x, **({"warning": None} if y <= 0 else {})}, "answer"),
    "order": (lambda x, y, rng: dict.fromkeys("ab" if y > 0 else "ba", x), "list(answer).index"),
    "length": (lambda x, y, rng: [x] * (1 + (y > 0)), "answer"),
    "category": (lambda x, y, rng: (x, f"{uuid.uuid4().hex} is {'some' if y > 0 else 'none'}"), "answer[1]"),
    "text": (lambda x, y, rng: f"request {rng.integers(10**6)}: {x}, from {y}", "number 3 in answer"),
    "message": (lambda x, y, rng: fail(f"{x} is far from {y}") if rng.random() < 0.9 else x, "str(error)"),
    "new keys": (lambda x, y, rng: {"mean": x, uuid.uuid4().hex: y}, "number 2 of"),
    "tiny": (lambda x, y, rng: (x, y * 1e-15), "answer[1]"),
    "the noise": (lambda x, y, rng: {"mean": x, "noise in counts": 100 * (x - y)}, "noise in counts"),
    "wide": (wide, "answer[7777]"),
}


@pytest.mark.parametrize("name", REPLIES)
def test_a_leak_anywhere_in_an_answer_is_caught_named_and_replayed(name, tmp_path):
    reply, named = REPLIES[name]
    factory, saved = mechanism(reply)(leaks=True), tmp_path / "found.json"
    (claim,) = audit(factory, **GAME, calls=4000, save=saved).claims
    assert claim.verdict == "violated"
    assert named in claim.event
    assert replay(saved, target=factory).verdict == "violated"


@pytest.mark.slow
@pytest.mark.parametrize("name", REPLIES)
def test_its_twin_passes(name):
    assert audit(mechanism(REPLIES[name][0])(leaks=False), **GAME, calls=6000).verdict == "passed"


def test_rounding_errors_in_values_computed_from_the_noisy_one_raise_no_alarm():
    def reply(x, y, rng):
        low, high = x - 0.03, x + 0.03
        return {"mean": x, "width": high - low, "check": (1 - x) + x - 1, "text": f"{high - low}"}

    assert audit(mechanism(reply)(leaks=False), **GAME, calls=20_000).verdict == "passed"


@pytest.mark.slow
@pytest.mark.parametrize("remark", [lambda few: "unreliable" if few else "good", lambda few: [0.5] * few])
def test_a_remark_that_changes_at_one_unknown_level_is_caught(remark):
    def reply(x, y, rng):
        return x, x - 1, x + 1, {"remark": remark(bool(y < 0.365))}

    assert audit(mechanism(reply)(leaks=True), **GAME, calls=40_000).verdict == "violated"


def test_a_budget_spent_on_each_of_many_leaves_is_caught():
    def reply(x, y, rng):
        return y + rng.laplace(0, 0.04, 100)

    assert audit(mechanism(reply)(leaks=True), **GAME, calls=20_000).verdict == "violated"


def test_a_mechanism_that_only_raises_can_still_leak():
    factory = mechanism(lambda x, y, rng: fail(f"{x} is far from {y}"))
    assert audit(factory(leaks=True), **GAME).verdict == "violated"
    with pytest.raises(InputError, match="never answered"):
        audit(factory(leaks=False), **GAME, calls=3000)


@pytest.mark.parametrize(
    "reply",
    [
        lambda x, y, rng: 100,
        lambda x, y, rng: np.nan,
        lambda x, y, rng: {"status": "ok", "mean": rng.normal()},
        lambda x, y, rng, unseeded=np.random.default_rng(1): unseeded.random(),  # noqa: B008
        lambda x, y, rng, calls=itertools.count(): next(calls),  # noqa: B008
    ],
    ids=["constant", "nan", "noise", "other noise", "counter"],
)
def test_answers_that_depend_on_nothing_are_undecided(reply, tmp_path):
    factory = mechanism(reply)(leaks=True)
    (claim,) = audit(factory, **GAME, calls=8000).claims
    assert (claim.verdict, "depend on the query or the data" in claim.reason) == ("undecided", True)
    audit("empirical", **GAME, save=tmp_path / "found.json")
    assert replay(tmp_path / "found.json", target=factory, calls=8000).verdict == "undecided"


@pytest.mark.parametrize(
    "answer",
    [
        lambda query, sample, rng: query(sample).mean() + rng.laplace(0, 1000),
        lambda query, sample, rng: query(np.arange(5)).mean(),
        lambda query, sample, rng, own=np.random.default_rng(1): query(sample).mean() + own.laplace(0, 1),  # noqa: B008
    ],
    ids=["much noise", "only the query", "its own generator"],
)
def test_a_faint_dependence_is_enough_for_a_pass(answer):
    def factory(sample, rng):
        return SimpleNamespace(answer=lambda query: answer(query, sample, rng))

    assert audit(factory, **GAME, calls=20_000).verdict == "passed"


def test_an_outage_is_named_as_one():
    def service(is_down):
        calls = itertools.count()

        def reply(x, y, rng):
            if is_down(next(calls)):
                raise ConnectionError(f"no reply after {rng.integers(100)} ms")
            return x

        return mechanism(reply)(leaks=False)

    result = audit(service(lambda call: call % 1000 >= 800), **GAME, calls=10_000)
    assert result.verdict == "passed"
    assert result.commonest_exception.startswith("ConnectionError: no reply after")
    assert f"{100 * result.raised / result.calls:.3g}% of the calls raised" in str(result)
    assert f"({result.raised:,} times)" in str(result)
    assert "outage" in str(result)
    with pytest.raises(InputError, match="had an outage") as refusal:
        audit(service(lambda call: call > 2000), **GAME, calls=10_000)
    assert "state" not in str(refusal.value)


@pytest.mark.slow
def test_a_pass_says_what_it_tried_and_what_it_would_likely_have_caught():
    game = {"n": 100, "k": 1, "kl": 0.5, "calls": 60_000}
    result = audit("gaussian", **game, params={"sigma": 0.01})
    (claim,) = json.loads(json.dumps(result.to_json()))["claims"]
    assert "one record replaced" in claim["neighbours"]
    assert 0.52 < claim["likely_caught"] < 0.8 < claim["detectable"]
    sigma = 0.01 * (0.5 / claim["likely_caught"]) ** 0.5
    verdicts = [audit("gaussian", **game, params={"sigma": sigma}, seed=seed).verdict for seed in range(12)]
    assert verdicts.count("violated") >= 9


@pytest.mark.slow
def test_a_rare_outcome_that_delta_does_not_cover_is_caught():
    def lone(chance):
        def reply(x, y, rng):
            return "present" if rng.random() < min(chance * 100 * y, 0.5) else None

        return mechanism(reply)(leaks=True)

    assert audit(lone(0.015), **GAME, delta=0.005, calls=400_000).verdict == "violated"
    assert audit(lone(0.005), **GAME, delta=0.005, calls=100_000).verdict == "passed"


class Subsampled:
    batched = True

    def __init__(self, sample, rng, runs=None):
        self.sample, self.rng, self.runs = sample, rng, runs

    def answer(self, query):
        kept = self.rng.random((self.runs, len(self.sample))) < 0.1
        return (query(self.sample) * kept).sum(axis=1) + self.rng.normal(size=self.runs)


@pytest.mark.slow
def test_subsampled_noise_is_caught_in_its_tails():
    """No event on the sum of the answers shows mu = 0.39 within these calls."""
    (claim,) = audit(Subsampled, n=24, k=10, mu=0.39).claims
    assert (claim.verdict, "score" in claim.event) == ("violated", True)


@pytest.mark.parametrize(
    "target", ["empirical", mechanism(lambda noisy, other, rng: other)(False)], ids=["batched", "plain"]
)
@pytest.mark.slow
def test_samples_are_freed_without_waiting_for_the_garbage_collector(target):
    """At ten million records, each pair that lingers holds 160 MB."""
    gc.collect()
    gc.disable()
    try:
        audit(target, n=100, k=4, epsilon=1, calls=10_000)
        lingering = sum(isinstance(each, Script) for each in gc.get_objects())
    finally:
        gc.enable()
    assert lingering == 0
