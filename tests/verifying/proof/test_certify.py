"""Each proof is one theorem that the kernel accepts, about the program as it was read."""

import pickle
from dataclasses import replace

import pytest

from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import TRUE
from ada_verify.mechanisms import Gaussian, Laplace, SparseVector
from ada_verify.notation import text
from ada_verify.verifying.program import K, PrivacyClaim
from ada_verify.verifying.proof import certify as certifying
from ada_verify.verifying.proof.certificate import NoProof
from ada_verify.verifying.proof.certify import certify
from ada_verify.verifying.proof.statement import privacy_statement
from ada_verify.verifying.reading.classes import read_class
from ada_verify.verifying.reading.scope import scope_of
from ada_verify.verifying.search import setting

LAPLACE = scope_of({"scale": 0.25}, ["scale > 0"])


def sparse_vector(variant):
    params = {"epsilon": 2.0, "threshold": 0.5, "cutoff": 3, "variant": variant}
    scope = scope_of(params, ["epsilon > 0", "cutoff >= 1"])
    return read_class(SparseVector, scope), PrivacyClaim(epsilon=scope.formula("epsilon"))


def test_a_certificate_holds_one_theorem_with_no_hypotheses():
    program, claim = read_class(Laplace, LAPLACE), PrivacyClaim(epsilon=LAPLACE.formula("k/(n*scale)"))
    certificate = certify(program, claim)
    assert certificate.statement == privacy_statement(program, claim)
    assert certificate.theorem.conclusion == certificate.statement.proposition
    assert certificate.theorem.hypotheses == ()
    assert certificate.lemma.verdict() == "proved"


def test_the_account_of_sparse_vector_is_the_textbook_one():
    certificate = certify(*sparse_vector(1))
    (start,) = certificate.start
    assert ([*map(text, start.shifts.values())], text(start.cost)) == (["1/n"], "epsilon/2")
    paying = [move for move in certificate.moves if move.shifts]
    assert [([*map(text, m.shifts.values())], text(m.cost)) for m in paying] == [
        (["2/n"], "epsilon/(2*cutoff)")
    ]
    assert text(certificate.stopped) == "cutoff <= self.aboves"
    assert "self.noisy_threshold' = self.noisy_threshold + 1/n" in map(text, certificate.invariant)


def test_a_failure_names_the_path_that_no_shift_fits():
    program, claim = sparse_vector(5)
    with pytest.raises(NoProof) as failure:
        certify(program, claim)
    assert (failure.value.step, program.paths[failure.value.path].shape) == ("shift", "True")


def test_a_failure_gives_the_claim_that_can_be_proved_and_a_size_that_shows_the_gap():
    with pytest.raises(NoProof) as failure:
        certify(*sparse_vector(6))
    copy = pickle.loads(pickle.dumps(failure.value))
    assert (copy.step, text(copy.provable.epsilon), copy.sizes[K]) == ("cost", "epsilon*k/2", 3)


def test_normal_noise_is_not_purely_private():
    scope = scope_of({"sigma": 0.25}, ["sigma > 0"])
    with pytest.raises(NoProof, match="normal noise gives no pure privacy"):
        certify(read_class(Gaussian, scope), PrivacyClaim(epsilon=scope.formula("1000*k/sigma")))


def test_a_claim_that_may_be_undefined_is_not_proved():
    claim = PrivacyClaim(epsilon=LAPLACE.formula("k/(n*scale) + 0*log(n - 1)"))
    with pytest.raises(NoProof) as failure:
        certify(read_class(Laplace, LAPLACE), claim)
    assert failure.value.step == "definedness"


def lowered_total(plan):
    return replace(plan, bound=replace(plan.bound, total=plan.bound.total / 2))


def lowered_claim(plan):
    return replace(plan, claim=PrivacyClaim(epsilon=plan.claim.epsilon / 2))


def no_shifts(plan):
    moves = tuple(replace(move, shifts={}, price=0 * move.price) for move in plan.alignment.moves)
    return replace(plan, alignment=replace(plan.alignment, moves=moves))


def no_relation(plan):
    return replace(plan, alignment=replace(plan.alignment, related=TRUE))


def a_label_left_out(plan):
    return replace(plan, alignment=replace(plan.alignment, moves=plan.alignment.moves[:-1]))


@pytest.mark.parametrize("fault", [lowered_total, lowered_claim, no_shifts, no_relation, a_label_left_out])
def test_the_kernel_rejects_a_faulty_search(fault, monkeypatch):
    find_plan = certifying.find_plan
    monkeypatch.setattr(certifying, "find_plan", lambda *asked: fault(find_plan(*asked)))
    with pytest.raises(NoProof, match="the kernel did not accept") as failure:
        certify(*sparse_vector(1))
    assert isinstance(failure.value.__cause__, KernelError)


def test_the_search_stops_at_its_limit(monkeypatch):
    monkeypatch.setattr(setting, "MOST_QUESTIONS", 10)
    with pytest.raises(NoProof, match="gave up after 10 questions"):
        certify(*sparse_vector(1))
