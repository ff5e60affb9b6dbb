"""The committed report follows the order of the argument, and cites each lemma in one way."""

import re
from collections import defaultdict
from pathlib import Path

from ada_verify.gate.claims import all_claims, book
from ada_verify.proofs.theorems import declared_lemmas
from ada_verify.reporting.subjects import EXPERIMENTS

REPORT = Path(__file__).parents[2] / "reports"
INDEX = (REPORT / "README.md").read_text(encoding="utf-8")


def page_of(claim_id):
    return (REPORT / f"claims/{claim_id}.md").read_text(encoding="utf-8")


def reached_from(claim_id):
    """Each page names only the nearest claims that it uses."""
    nearest = re.findall(r"\[([a-z0-9-]+)\]", "".join(re.findall(r" Uses (.*?)\. R", page_of(claim_id))))
    return set(nearest).union(*map(reached_from, nearest))


def test_each_claim_has_one_chapter_and_all_that_the_book_names_exists():
    assert sorted(name for chapter in book().chapters for name in chapter.claims) == sorted(all_claims())
    assert {book().main_theorem, *dict(book().reading_path)} <= set(all_claims())
    assert set(book().famous_lemmas) <= set(declared_lemmas)
    for name in (name for chapter in book().chapters for name in chapter.opens_with):
        assert name in EXPERIMENTS


def test_the_notes_numbers_head_their_results_in_the_order_of_the_argument():
    listed = re.findall(r"^- \[((?:Lemma|Theorem) \d)\. ", INDEX, re.MULTILINE)
    assert listed == ["Lemma 2", "Lemma 3", "Theorem 1", "Lemma 6", "Lemma 7", "Theorem 5"]


def test_a_number_always_cites_the_same_lemma():
    targets = defaultdict(set)
    for page in REPORT.rglob("*.md"):
        for number, anchor in re.findall(r"\\\[(\d+\.\d+)\\\]\]\([^#)]*#([^)]*)\)", page.read_text("utf-8")):
            targets[number].add(anchor)
    assert len(targets) > 100
    assert {number for number, anchors in targets.items() if len(anchors) > 1} == set()


def test_general_lemmas_stand_with_the_tools():
    first_step = re.search(r"^\*\*\(1\)\*\*.*", page_of("lemma-2"), re.MULTILINE)[0]
    assert re.search(r"\[3\.\d+\\\]\]\(\.\./lemmas/probability-", first_step)


def test_the_tools_are_used_where_the_notes_use_them():
    uses = {
        "lemma-2": ["chain-rule"],
        "lemma-3": ["data-processing", "pinsker-expectation"],
        "hoeffding": ["markov"],
    }
    for claim_id, tools in uses.items():
        assert set(tools) <= reached_from(claim_id)


def test_no_formula_or_step_is_noise():
    noise = re.compile(r"\\sqrt\{(\\frac\{)?\\sqrt|[{ ]2 \\cdot 2 |\*\* The statement follows by step \d+\.")
    assert [page.name for page in REPORT.glob("claims/*.md") if noise.search(page.read_text("utf-8"))] == []
    assert r"\sigma_{0} = " in INDEX, "the first screen's words speak of this name"
    assert "| 1 ≤ 1 |" not in " ".join(INDEX.split())
