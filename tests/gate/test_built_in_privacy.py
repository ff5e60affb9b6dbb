"""The claims about the built-ins' code follow that code."""

from dataclasses import replace

import pytest

from ada_verify.gate import built_in_privacy as claims
from ada_verify.gate.claims import judge
from ada_verify.mechanisms import Laplace
from ada_verify.mechanisms.guarantees import promise_of
from ada_verify.proofs import theorems


@pytest.fixture
def judged(monkeypatch):
    """The judgement on a claim whose one part is a changed copy of a statement."""
    monkeypatch.setattr(theorems, "declared_lemmas", {})
    return lambda proved, **changes: judge(
        replace(claims.LAPLACE_PRIVATE, parts=[replace(proved, **changes).lemma])
    )


@pytest.mark.parametrize(
    "proved", [claims.LAPLACE, claims.SPARSE_VECTOR[2], claims.THRESHOLDOUT], ids=lambda p: p.name
)
def test_the_proved_epsilon_is_the_one_that_the_built_in_promises(proved):
    promise = promise_of(proved.name, proved.params, n=41, k=7)
    assert proved.bound(n=41, k=7) == pytest.approx(promise.epsilon)


@pytest.mark.slow
@pytest.mark.parametrize(
    "proved", [claims.LAPLACE, claims.GAUSSIAN, claims.SPARSE_VECTOR[1]], ids=lambda p: p.name
)
def test_a_bound_made_smaller_turns_its_claim_red(judged, proved):
    assert judged(proved, formula=f"0.9*({proved.formula})").verdict == "undecided"


def without_noise(self, query):
    return query(self.sample).mean()


@pytest.mark.parametrize(
    ("answer", "failure"), [(without_noise, "no shift"), (lambda self, query: 0, "lambda")]
)
def test_a_change_to_the_code_turns_its_claim_red(judged, monkeypatch, answer, failure):
    monkeypatch.setattr(Laplace, "answer", answer)
    assert failure in judged(claims.LAPLACE).failure
