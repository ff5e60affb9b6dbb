"""Every claim reaches its verdict, and no proof survives a stronger constant or a lost hypothesis."""

import inspect
import pkgutil
import re
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from importlib import import_module
from pathlib import Path
from types import ModuleType

import pytest

from ada_verify import bounds
from ada_verify.gate.claims import all_claims, judge
from ada_verify.gate.dossier import dossier
from ada_verify.gate.harness.registry import discover_properties
from ada_verify.gate.snapshot import snapshot, snapshot_path
from ada_verify.kernel.sorts import BOOL, REAL, UNIT, KernelError, distributions, functions
from ada_verify.kernel.syntax import chance, equal, forall, implies, index, natural
from ada_verify.kernel.terms import variable
from ada_verify.kernel.theorem import Theorem
from ada_verify.kernel.verdicts import Statement
from ada_verify.notation import text
from ada_verify.proofs.outline import lemmas_used, outline
from ada_verify.proofs.theorems import Claim, Lemma, Quotation, declared_lemmas

VERDICTS = {
    "proved": """
        kl-gaussian optimal-sigma lemma-2 lemma-6 lemma-3 generalisation gaussian-max expected-error
        kl-nonnegative kl-asymmetric pinsker pinsker-expectation chain-rule data-processing markov
        union-bound hoeffding-lemma hoeffding nonadaptive-bound reconstruction clipping theorem-1 lemma-7
        theorem-5 sample-splitting transfer-approx transfer-pure gaussian-rate centred-generalisation
        tail-bound gap-moment centred-bound wacky-boost wacky-boost-limit wacky-boost-finite
        multiplicative-weights
        lower-bound vault-sound ladder-bound alignment concentrated-privacy private-generalisation
        """,
    "cited": "lower-bound-computational",
    "refuted": """
        gaussian-max-as-written pinsker-as-written answers-in-range-as-written lemma-3-step-pointwise
        wacky-boost-as-written nonadaptive-sketch-as-written splitting-as-written
        """,
}
EXPECTED = {claim_id: verdict for verdict, ids in VERDICTS.items() for claim_id in ids.split()}
CLAIMS = dict(all_claims())
PACKAGE = import_module("ada_verify.symbolic")
MODULES = [
    import_module(file.name) for file in pkgutil.walk_packages(PACKAGE.__path__, f"{PACKAGE.__name__}.")
]


@pytest.mark.slow
def test_each_claim_reaches_its_verdict():
    judged = {claim_id: judge(claim) for claim_id, claim in CLAIMS.items()}
    assert {claim_id: j.failure for claim_id, j in judged.items() if j.failure} == {}
    assert {claim_id: judged[claim_id].verdict for claim_id in EXPECTED} == EXPECTED
    for judgement in judged.values():
        assert bool(judgement.rests_on) == (judgement.verdict == "cited")


def test_each_claim_has_a_property_and_each_property_a_claim():
    tested = {prop.claim for prop in discover_properties() if not prop.claim.startswith("promise-")}
    assert tested == set(CLAIMS)


def test_each_refuted_claim_names_a_repair_that_stands():
    for claim_id in VERDICTS["refuted"].split():
        assert EXPECTED[CLAIMS[claim_id].repair] != "refuted"


@pytest.mark.parametrize(
    ("claim_id", "repair"),
    [("pinsker-as-written", None), ("pinsker-as-written", "none"), ("markov", "pinsker")],
)
def test_only_a_refuted_claim_has_a_repair_and_it_must(claim_id, repair):
    assert judge(replace(CLAIMS[claim_id], repair=repair)).verdict == "undecided"


def test_a_claim_with_no_parts_is_not_proved():
    assert judge(replace(CLAIMS["markov"], parts=[])).verdict == "undecided"


def argued(claim):
    return [part for part in claim.parts if not isinstance(part, Quotation)]


def titles_used(claim):
    return {lemma.note for part in argued(claim) for lemma in lemmas_used(part.proof)}


@pytest.mark.slow
def test_theorem_5_comes_from_the_transfer_theorem_and_not_from_lemma_7():
    used = titles_used(CLAIMS["theorem-5"])
    assert used & {part.title for part in CLAIMS["transfer-approx"].parts}
    assert not used & {part.title for part in CLAIMS["lemma-7"].parts}


@pytest.mark.slow
def test_each_lemma_is_used():
    used = {title for claim in CLAIMS.values() for title in titles_used(claim)}
    for part in (part for claim in CLAIMS.values() for part in claim.parts if isinstance(part, Lemma)):
        used |= {
            lemma.note
            for reason in part.aside()
            if isinstance(reason, Theorem)
            for lemma in lemmas_used(reason)
        }
    ours = {
        title
        for title, lemma in declared_lemmas.items()
        if lemma.argument.__module__.startswith(PACKAGE.__name__)
    }
    # Only a user's mechanism table uses the rest.
    assert {
        title for title in ours - used if ".noise." not in declared_lemmas[title].argument.__module__
    } == set()


def test_the_snapshot_of_the_statements_is_current():
    saved = snapshot_path().read_text(encoding="utf-8").splitlines()
    assert saved == snapshot().splitlines(), "run python -m ada_verify.gate.snapshot, and review the diff"


def test_the_snapshot_has_what_a_users_statements_rest_on():
    saved = snapshot_path().read_text(encoding="utf-8")
    for name in ("factorial", "Laplace", "Binomial", "KL_of_densities", "Renyi_of_masses", "mean_of_masses"):
        assert f"definition {name} [" in saved
    for lemma in vars(import_module("ada_verify.symbolic.noise.any_noise")).values():
        if isinstance(lemma, Lemma) and lemma.argument.__module__.endswith("any_noise"):
            assert f"theorem: {lemma.title} [" in saved


def test_the_snapshot_shows_a_change_that_the_printed_text_hides(monkeypatch):
    def with_test_into(values):
        f = variable("f", functions(REAL, values))
        part = replace(CLAIMS["markov"].parts[0], statement=Statement((), forall(f, f(0) <= f(0))))
        monkeypatch.setitem(all_claims(), "markov", replace(CLAIMS["markov"], parts=[part]))
        return set(snapshot().splitlines())

    (changed,) = with_test_into(REAL) - with_test_into(UNIT)
    assert changed.startswith("  theorem: Markov's inequality on any space [")


@pytest.mark.parametrize("claim", CLAIMS.values(), ids=CLAIMS)
@pytest.mark.slow
def test_a_claim_opens_with_its_idea_and_keeps_its_main_proofs_short(claim):
    assert 2 <= len(re.findall(r"[.?](?: |$)", claim.idea)) <= 4
    assert {lemma.title for lemma in claim.key_lemmas} <= titles_used(claim)
    for lemma in (*argued(claim), *claim.key_lemmas):
        assert len(outline(lemma.title, lemma.statement, lemma.proof).steps) <= 12, lemma.title


def test_each_refuted_claim_and_no_other_says_whose_fault_it_is():
    assert {claim.id for claim in CLAIMS.values() if claim.fault} == set(VERDICTS["refuted"].split())


i = variable("i")


def is_measurable(term):
    """Whether it compares only numbers, and quantifies only over indices."""
    if term.op == "eq":
        return term.args[0].sort in (REAL, BOOL)
    if term.op != "forall":
        return True
    body = term.args[0](i) if term.args[0].sort.args[0] == REAL else term
    guard = body.args[0] if body.op == "implies" else body.args[0].args[0] if body.op == "not" else None
    return guard is not None and guard.args[:1] == (natural(i),)


def unmeasurable_parts(propositions):
    """The parts of any mean's body that may not be measurable."""
    seen, stack = set(), [(proposition, False) for proposition in propositions]
    while stack:
        term, is_inside = entry = stack.pop()
        if entry not in seen:
            seen.add(entry)
            if is_inside and not is_measurable(term):
                yield term
            stack += [(part, is_inside or term.op in ("expect", "integrable", "bind")) for part in term.args]


@pytest.mark.slow
def test_no_mean_in_any_proof_is_of_an_event_that_may_not_be_measurable():
    f, g = (variable(name, functions(REAL, REAL)) for name in "fg")
    law = variable("D", distributions(f.sort))
    events = [equal(f, g), forall(i, f(i) > 0), forall(i, implies(index(i, 3), f(i) > 0))]
    assert len([*unmeasurable_parts(chance(f, law, event) for event in events)]) == 2

    theorems, stack = set(), [part.proof for claim in CLAIMS.values() for part in argued(claim)]
    while stack:
        if (theorem := stack.pop()) not in theorems:
            theorems.add(theorem)
            stack += theorem.premises
    assert [*unmeasurable_parts(theorem.conclusion for theorem in theorems)] == []


@pytest.mark.slow
def test_a_second_solver_confirms_every_arithmetic_step():
    script = Path(__file__).parents[2] / "benchmarks/second_solver.py"
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert int(re.search(r"confirms (\d+) of \1 ", done.stdout)[1]) > 1000


HYPOTHESES = [
    pytest.param(part, position, id=f"{claim_id}: {part.argument.__name__}: {text(hypothesis)[:40]}")
    for claim_id, claim in CLAIMS.items()
    for part in claim.parts
    # A theorem about code states every condition on its sizes and parameters, needed or not.
    if isinstance(part, Lemma) and part.argument.__module__.startswith(PACKAGE.__name__)
    for position, hypothesis in enumerate(part.statement.given)
]


@pytest.mark.slow
@pytest.mark.parametrize(("part", "position"), HYPOTHESES)
def test_a_proof_fails_without_any_one_hypothesis(part, position):
    given = part.statement.given
    weakened = Statement(given[:position] + given[position + 1 :], part.statement.conclusion)
    with pytest.raises(KernelError):
        replace(part, statement=weakened).verdict()


def claims_in(module):
    return [value for value in vars(module).values() if isinstance(value, Claim)]


def rerun(module):
    """A copy of a file of `symbolic/`, run again so that it reads `bounds` as it now is."""
    again = ModuleType(module.__name__)
    again.__package__ = module.__package__
    exec(compile(inspect.getsource(module), module.__file__, "exec"), vars(again))
    return again


# Formula: the claim that must go red.
GUARDIANS = {
    "centred_bound": "centred-bound",
    "centred_generalisation": "centred-generalisation",
    "concentrated_epsilon": "concentrated-privacy",
    "error_at_sigma": "optimal-sigma",
    "expected_error": "optimal-sigma",
    "gap_moment": "gap-moment",
    "gaussian_kl": "kl-gaussian",
    "gaussian_max": "gaussian-max",
    "gaussian_max_simple": "gaussian-max",
    "generalisation": "generalisation",
    "hoeffding_mgf": "hoeffding-lemma",
    "hoeffding_tail": "hoeffding",
    "lemma_7_error": "lemma-7",
    "lemma_7_probability": "lemma-7",
    "lemma_7_samples": "lemma-7",
    "likely_gap": "gap-moment",
    "markov": "markov",
    "nonadaptive_error": "nonadaptive-bound",
    "nonadaptive_samples": "nonadaptive-bound",
    "optimal_sigma": "optimal-sigma",
    "pinsker": "pinsker",
    "private_generalisation": "private-generalisation",
    "pure_transfer_error": "transfer-pure",
    "rate_at_sigma": "gaussian-rate",
    "rate_minimum": "gaussian-rate",
    "rate_sigma": "gaussian-rate",
    "reconstruction_value": "reconstruction",
    "splitting_error": "sample-splitting",
    "stable_generalisation": "lemma-3",
    "tail_bound": "tail-bound",
    "theorem_1_samples": "theorem-1",
    "theorem_5_samples": "theorem-5",
    "theorem_5_sigma": "theorem-5",
    "too_many_queries": "lower-bound",
    "tracing_points": "lower-bound",
    "tracing_success": "lower-bound",
    "tracing_threshold": "lower-bound",
    "transcript_epsilon": "lemma-6",
    "transcript_kl": "lemma-2",
    "transcript_mu": "tail-bound",
    "transfer_error": "transfer-approx",
    "transfer_probability": "transfer-approx",
    "wacky_boost_accuracy": "wacky-boost-limit",
    "wacky_boost_constant": "wacky-boost-limit",
    "wacky_boost_enough": "wacky-boost",
    "wacky_boost_failure": "wacky-boost",
    "wacky_boost_error": "wacky-boost-finite",
    "wacky_boost_features": "wacky-boost-finite",
    "weights_corrections": "multiplicative-weights",
    "weights_sample_failure": "multiplicative-weights",
    "weights_samples": "multiplicative-weights",
    "weights_scale": "multiplicative-weights",
    # These are parts of larger formulas, which change with them.
    "gaussian_profile": "tail-bound",
    "noise_tail": "tail-bound",
    "tail_gap": "tail-bound",
}


def test_every_formula_is_guarded():
    assert set(GUARDIANS) == set(bounds.__all__)


@pytest.fixture
def shrink(monkeypatch):
    """Make one formula 10% smaller, together with the formulas that are built from it."""
    monkeypatch.setattr("ada_verify.proofs.theorems.declared_lemmas", dict(declared_lemmas))

    def apply(name):
        formula = getattr(bounds, name)
        smaller = replace(formula, expression=Fraction(9, 10) * formula.expression)
        monkeypatch.setattr(bounds, name, smaller)
        if name in ("noise_tail", "tail_gap"):
            sharp = import_module("ada_verify.bounds.sharp")
            source = inspect.getsource(sharp).replace("\ntail_bound = ", f"\n{name} = shrunk\ntail_bound = ")
            rebuilt = {"shrunk": smaller}
            exec(source, rebuilt)
            monkeypatch.setattr(bounds, "tail_bound", rebuilt["tail_bound"])

    return apply


def judged_again(claim_id):
    (home,) = [module for module in MODULES if CLAIMS[claim_id] in claims_in(module)]
    (claim,) = [claim for claim in claims_in(rerun(home)) if claim.id == claim_id]
    return judge(claim)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "claim_id"), GUARDIANS.items())
def test_a_formula_made_smaller_turns_its_claim_red(shrink, name, claim_id):
    shrink(name)
    judgement = judged_again(claim_id)
    assert judgement.verdict == "undecided"
    assert re.search(
        "cannot show|different rational functions|enclosures overlap|does not", judgement.failure
    )


@pytest.mark.parametrize("claim_id", sorted(set(GUARDIANS.values())))
@pytest.mark.slow
def test_running_a_file_again_unchanged_keeps_its_claim_green(shrink, claim_id):
    assert judged_again(claim_id).verdict == EXPECTED[claim_id]


@pytest.mark.parametrize("claim_id", ["gaussian-rate", "lemma-3-step-pointwise"])
def test_an_outline_drops_steps_that_say_nothing_and_refers_only_to_those_it_keeps(claim_id):
    for part in dossier(claim_id).parts:
        for number, step in enumerate(part.outline.steps, 1):
            assert all(0 < earlier < number for earlier in step.after)
            for shown in step.shows:
                left, _, right = shown.text.partition(" = ")
                assert left != right
