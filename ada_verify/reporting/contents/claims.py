"""One section for each claim: the idea, its statements and proofs, its key lemmas and its tests."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ada_verify.gate.dossier import Dossier, Part, source_file
from ada_verify.gate.harness.registry import discover_properties
from ada_verify.gate.harness.result import PropertyResult
from ada_verify.reporting.contents.code import expound_code
from ada_verify.reporting.contents.proofs import assignments, expound
from ada_verify.reporting.contents.steps import lemma_anchor, lemma_link
from ada_verify.reporting.contents.wording import prose, with_symbols
from ada_verify.reporting.document import (
    Badge,
    Block,
    Folded,
    Inline,
    Link,
    Listing,
    Section,
    Stated,
    Strong,
    listed,
    say,
)

# Whose error a refuted claim is: what one is called, and what a list of them is.
FAULTS = {
    "slip": ("A slip of the notes.", "slips of the notes"),
    "transcription": ("A fault of the transcription.", "faults of the transcription that we checked"),
    "reading": ("A reading that the notes do not intend.", "readings that the notes do not intend"),
}


def claim_link(claim_id: str) -> Link:
    return Link(claim_id, f"claim-{claim_id}")


def number_in_notes(dossier: Dossier) -> str:
    """What the notes call the result, such as "Lemma 2", if its source ends in such a name."""
    found = re.search(r", ((?:Lemma|Theorem) \d+|equation \(\d+\))$", dossier.source)
    is_the_notes_own = not dossier.fault and not dossier.source.startswith("After ")
    return found[1].capitalize() if found and is_the_notes_own else ""


def heading(dossier: Dossier) -> str:
    return ". ".join(filter(None, [number_in_notes(dossier), with_symbols(dossier.title)]))


def claim_section(
    dossier: Dossier,
    key_lemmas: Sequence[Part],
    tests: Sequence[PropertyResult],
    numbers: Mapping[str, str],
    *,
    summary: Sequence[Block],
    uses: Sequence[str],
    on_reading_path: bool,
) -> Section:
    """`key_lemmas` are those that stand with this claim, and `summary` comes before its statements.

    A page opens with the first proof of a claim on the reading path, the statement of one that the notes
    number, and the heading of any other. It folds nothing that failed.
    """
    explained: set[Block] = set()
    blocks = [*_heading(dossier, uses), *summary]
    for place, part in enumerate(dossier.parts):
        blocks.append(theorem_section(part, "", explained, numbers, unfolded=on_reading_path and not place))
    for lemma in key_lemmas:
        section = theorem_section(lemma, "Key lemma: ", explained, numbers, unfolded=True)
        blocks.append(replace(section, folded=True))
    if elsewhere := [lemma_link(each.outline.title) for each in dossier.key_lemmas if each not in key_lemmas]:
        blocks.append(
            say("Key lemmas that stand with another claim: ", *listed(elsewhere), ".", style="commentary")
        )
    all_pass = all(test.passed for test in tests)
    if tests:
        blocks.append(Section(f"tests-of-{dossier.id}", "Tests", [*property_blocks(tests)], folded=all_pass))
    is_prominent = on_reading_path or number_in_notes(dossier).startswith(("Lemma", "Theorem"))
    return Section(
        claim_link(dossier.id).target,
        heading(dossier),
        blocks,
        "claim",
        dossier.judgement.verdict,
        page=f"claims/{dossier.id}.md",
        claim=dossier.id,
        folded=all_pass and not dossier.judgement.failure and not is_prominent,
    )


def _remarks(dossier: Dossier) -> Iterator[Block]:
    lead: list[Inline] = [Strong(FAULTS[dossier.fault][0]), " "] if dossier.fault else []
    for place, paragraph in enumerate(filter(None, dossier.comment.split("\n\n"))):
        yield say(*([] if place else lead), *prose(paragraph), style="commentary")


def _heading(dossier: Dossier, uses: Sequence[str]) -> Iterator[Block]:
    facts: list[Inline] = [Strong(dossier.id), f". Source: {dossier.source}."]
    if uses:
        facts += [" Uses ", *listed(map(claim_link, uses)), "."]
    if dossier.judgement.verdict == "proved":
        facts.append(" Rests on the kernel alone.")
    if dossier.repair:
        facts += [" Repaired by ", claim_link(dossier.repair), "."]
    yield say(*facts, style="aside")
    if dossier.judgement.failure:
        yield from (
            say(Strong("The kernel does not accept this proof."), style="bad"),
            Listing(dossier.judgement.failure),
        )
    if dossier.idea:
        yield say(Strong("The idea."), " ", *prose(dossier.idea), style="commentary")
    yield from _remarks(dossier)
    for quotation in dossier.quotations:
        words = f" {with_symbols(quotation.words)} Source: {quotation.source}."
        yield Stated([say(Strong("Cited, and not proved here."), words)])


def theorem_section(
    part: Part, kind: str, explained: set[Block], numbers: Mapping[str, str], unfolded: bool
) -> Section:
    """`kind` stands before the title of a lemma, and is empty for a statement of the claim itself.

    `explained` holds the lines on notation that are already printed nearby, and gains this part's.
    """

    def unexplained(lines: list[Block]) -> list[Block]:
        new = [line for line in lines if line not in explained]
        explained.update(new)
        return new

    title = ("False: " if part.refuted else kind) + with_symbols(part.outline.title)
    if part.code:
        told = expound_code(part.outline, part.code, numbers)
    else:
        told = expound(part.outline, refuted=part.refuted, numbers=numbers)
    blocks = [*told.statement, *unexplained(told.notation), *(witness(part) if part.refuted else [])]
    more = unexplained(told.proof_notation)
    proof = [*told.proof, Folded("Notation in the steps", more)] if more else told.proof
    summary = f"{'Refutation' if part.refuted else 'Proof'}, from {part.file}"
    blocks.append(Folded(summary, proof, open=unfolded))
    return Section(lemma_anchor(part.outline.title), title, blocks, "lemma" if kind else "theorem")


def witness(part: Part) -> list[Block]:
    return assignments("This fails at", part.point) if part.point else []


def property_blocks(results: Sequence[PropertyResult]) -> Iterator[Block]:
    files = {each.name: source_file(each.statement.__module__) for each in discover_properties()}
    for result in results:
        badge = Badge("passed" if result.passed else "failed")
        where = f" In {files[result.name]}." if files.get(result.name) else ""
        about = f" {with_symbols(result.description)}{where}"
        yield say(badge, " ", Strong(f"Test {result.name}."), about, style="commentary")
        if (found := result.measurement) is None:
            yield Listing(result.failure or "")
            continue
        value = f"{found.measured:.4g}"
        shown = f"estimated at {value} ({found.uncertainty})" if found.uncertainty else value
        summary = f"Here {found.quantity} is {shown}, and must be {found.relation} {found.bound:.4g}"
        yield Folded(with_symbols(summary), [Listing(f"{found.case}\n{found.effort}")], open=not found.passed)
