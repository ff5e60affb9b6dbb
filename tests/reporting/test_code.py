"""A theorem about a mechanism's code is set out case by case, as the source has it."""

import re

from ada_verify.gate.built_in_privacy import LAPLACE, THRESHOLDOUT
from ada_verify.gate.claims import all_claims
from ada_verify.gate.dossier import code_names
from ada_verify.proofs.outline import Outline
from ada_verify.reporting.contents.code import expound_code
from ada_verify.reporting.formats import latex


def statement_of(privacy):
    """Its lines in LaTeX, without the commands that only choose a font or a size."""
    all_claims()  # Loading the claims also fills the glossary.
    lemma = privacy.lemma
    told = expound_code(Outline.unproved(lemma.title, lemma.statement), code_names(lemma.title), {})
    written = latex.statement(told.statement[0])
    return re.sub(r"\\(mathit|mathrm|textbf|left|right|,)|[{}$]", "", written).splitlines()


def test_a_mechanism_without_state_has_one_case():
    start, one_round, _, conditions, conclusion = statement_of(LAPLACE)
    assert "remembers nothing" in start
    assert one_round.endswith(r"\nu \sim Lap(scale). It answers q(S_0 : n) + \nu.")
    assert conditions == r"If n \in \mathbbN_\ge 1, k \in \mathbbN_\ge 1 and scale > 0, then"
    assert conclusion.startswith(r"\[ (S \mapsto dialogue_k(A, start, M(S))) \in DP(")


def test_each_case_has_its_conditions_its_answer_and_its_changes():
    start, one_round, *cases = statement_of(THRESHOLDOUT)[:6]
    assert start.endswith(r"sets s.noisy\_threshold to threshold + \eta and s.budget to budget.")
    assert r"\nu_1 \sim Lap(4  \sigma), \nu_2 \sim Lap(2  \sigma) and \nu_3 \sim Lap(\sigma)" in one_round
    training, holdout = r"q(S_0 : \lfloor \fracn2 \rfloor)", r"q(S_\lfloor \fracn2 \rfloor : n)"
    level, distance = r"s.noisy\_threshold + \nu_1", rf"\lvert {training} - {holdout} \rvert"
    spends = r", and sets s.noisy\_threshold to threshold + \nu_2 and s.budget to s.budget - 1"
    assert cases == [
        f"Case 1. If s.budget < 1 and {level} < {distance}, it refuses to answer{spends}.",
        rf"Case 2. If s.budget < 1 and {level} \ge {distance}, it refuses to answer.",
        rf"Case 3. If s.budget \ge 1 and {level} < {distance}, it answers {holdout} + \nu_3{spends}.",
        rf"Case 4. If s.budget \ge 1 and {level} \ge {distance}, it answers {training}.",
    ]
