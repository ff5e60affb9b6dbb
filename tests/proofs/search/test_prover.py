"""The search as a step of a larger proof."""

import pytest

from ada_verify.kernel.syntax import expect, log, normal, reals
from ada_verify.kernel.theorem import assume
from ada_verify.proofs.rules.logic import ProofError
from ada_verify.proofs.search.prover import counterexample, search

x, y = reals("x y")
mean = expect(x, normal(y, 1), x**2)


def test_a_mean_is_an_unknown_and_the_facts_are_the_only_hypotheses():
    fact = assume(~(mean <= 0) & (y > 3))
    shown = search(log(mean) <= mean - 1, fact)
    assert (shown.conclusion, shown.hypotheses) == (log(mean) <= mean - 1, fact.hypotheses)


def test_a_false_claim_has_a_counterexample_and_no_proof():
    with pytest.raises(ProofError, match="cannot show"):
        search(log(mean) <= mean - 2, assume(mean > 0))
    assert list(counterexample(log(mean) <= mean - 2, [mean > 0])) == [mean]
    assert counterexample(log(mean) <= mean - 1, [mean > 0]) is None
