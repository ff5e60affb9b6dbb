"""The vault's proofs are about the formulas that it runs: none survives a formula made more generous."""

import sys
from dataclasses import replace
from fractions import Fraction
from importlib import import_module

import pytest

from ada_verify.bounds import vault as formulas
from ada_verify.bounds.formula import Formula
from ada_verify.kernel import syntax
from ada_verify.kernel.sorts import KernelError
from ada_verify.proofs import theorems

PACKAGE = "ada_verify.symbolic.vault"
MORE, LESS = Fraction(11, 10), Fraction(9, 10)

# Formula: a factor that flatters the analyst, and the lemma that must notice.
GUARDIANS = {
    "cell_of": (2, "questions.misleading_cell"),
    "lower_edge": (MORE, "questions.misleading_cell"),
    "upper_edge": (LESS, "questions.misleading_cell"),
    "cell_share": (MORE, "cells.shares_telescope"),
    "chernoff_tail": (LESS, "tails.chernoff"),
    "log_gain": (MORE, "tails.bet_tail"),
    "bet_share": (MORE, "questions.yes_or_no_is_fair"),
    "bet_factor": (MORE, "ratios.ratio_bet_tail"),
    "rounded_down": (MORE, "questions.own_mean"),
    "closing_share": (MORE, "questions.closing_is_fair"),
    "ladder_top": (LESS, "ladder.starts_high"),
    "ladder_log_queries": (LESS, "ladder.ladder_is_accurate"),
    "ladder_error": (LESS, "ladder.ladder_is_accurate"),
}


@pytest.fixture
def prove_again(monkeypatch):
    """Imports the folder afresh, so that it reads the formulas as they now are, and proves one lemma."""
    import_module(f"{PACKAGE}.notation")
    loaded = [name for name in sys.modules if name.startswith(f"{PACKAGE}.")]
    for name in loaded:
        monkeypatch.delattr(sys.modules[PACKAGE], name.rpartition(".")[2])
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setattr(syntax, "definitions", {})
    monkeypatch.setattr(theorems, "declared_lemmas", {})

    def prove(lemma):
        module, name = lemma.split(".")
        return getattr(import_module(f"{PACKAGE}.{module}"), name).proof

    return prove


def test_every_formula_is_guarded():
    assert set(GUARDIANS) == {name for name, value in vars(formulas).items() if isinstance(value, Formula)}


@pytest.mark.slow
@pytest.mark.parametrize("name", GUARDIANS)
def test_a_generous_formula_breaks_its_proof(name, monkeypatch, prove_again):
    (factor, lemma), formula = GUARDIANS[name], getattr(formulas, name)
    monkeypatch.setattr(formulas, name, replace(formula, expression=factor * formula.expression))
    with pytest.raises(KernelError, match="cannot show"):
        prove_again(lemma)


@pytest.mark.slow
def test_the_same_proofs_stand_when_nothing_is_changed(prove_again):
    assert all(prove_again(lemma).hypotheses == () for _, lemma in GUARDIANS.values())
