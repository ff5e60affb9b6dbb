"""The report on the built-in claims."""

import math
from collections.abc import Iterator, Mapping, Sequence

from ada_verify.gate.dossier import Dossier
from ada_verify.gate.harness.result import Measurement
from ada_verify.gate.results import CheckedClaim, CheckResult, PromiseResult, closest
from ada_verify.proofs.chapters import Book
from ada_verify.reporting.contents.chapters import chapter_sections
from ada_verify.reporting.contents.claims import claim_link, heading, number_in_notes, property_blocks
from ada_verify.reporting.contents.measured import experiment_sections, mishap_link, picture_of
from ada_verify.reporting.contents.proofs import expound
from ada_verify.reporting.contents.reference import notation_section
from ada_verify.reporting.contents.wording import prose, standing, with_symbols
from ada_verify.reporting.document import (
    Badge,
    Block,
    Inline,
    Line,
    Link,
    Numbered,
    Pair,
    Picture,
    Section,
    Strong,
    Table,
    listed,
    say,
)
from ada_verify.reporting.findings import Findings
from ada_verify.reporting.graph import GRAPH

TITLE = "Adaptive data analysis, checked"

_VERDICTS = {
    "proved": "follows from the kernel's rules alone",
    "cited": "is taken from the literature, and no proof uses it",
    "refuted": "fails at a checked witness",
}


def gate_of(dossiers: Sequence[Dossier], findings: Findings) -> CheckResult:
    tests = {
        claim_id: tuple(result for result in findings.properties if result.claim == claim_id)
        for claim_id in [
            *(dossier.id for dossier in dossiers),
            *(result.claim for result in findings.properties),
        ]
    }
    claims = tuple(CheckedClaim.of_claim(each.id, each.judgement, tests.pop(each.id)) for each in dossiers)
    return CheckResult(claims, tuple(PromiseResult(*item) for item in tests.items()), findings.seed)


def ledger_blocks(book: Book, dossiers: Sequence[Dossier], findings: Findings) -> list[Block]:
    gate = gate_of(dossiers, findings)
    red = [claim_link(entry.id) for entry in gate.entries if not entry.ok] + [
        *map(mishap_link, findings.mishaps)
    ]
    passing = sum(result.passed for result in findings.properties)
    return [
        standing(
            gate, red, f"Tests: {passing} of {len(findings.properties)} pass, with seed {findings.seed}."
        ),
        say(*prose(book.preface)),
        _first_screen(book, {dossier.id: dossier for dossier in dossiers}, findings),
        *chapter_sections(book, dossiers, findings),
        _verdicts(dossiers, gate),
        _graph(),
        *experiment_sections(findings, [name for chapter in book.chapters for name in chapter.opens_with]),
        notation_section(),
        *_promises(gate),
    ]


def _first_screen(book: Book, by_id: Mapping[str, Dossier], findings: Findings) -> Block:
    """The main theorem, beside the main figure and a reading path."""
    left: list[Block] = []
    if (main := by_id.get(book.main_theorem)) and main.parts:
        left.append(say(Strong(heading(main)), " ", Badge(main.judgement.verdict)))
        left += expound(main.parts[0].outline).statement
        left.append(say(*prose(book.main_theorem_in_words)))
    right: list[Block] = []
    for chart in findings.charts:
        if chart.name == book.main_figure:
            title, summary = Link(chart.title, f"figure-{chart.name}"), chart.caption.partition(". ")[0]
            right += [picture_of(chart), say(title, f". {with_symbols(summary)}.", style="aside")]
    right.append(
        say(Strong("A reading path."), " Begin with ", Link("the model", "chapter-1"), ", and then:")
    )
    path = [(by_id[claim_id], why) for claim_id, why in book.reading_path if claim_id in by_id]
    for place, (dossier, why) in enumerate(path, 1):
        link = Link(number_in_notes(dossier) or with_symbols(dossier.title), claim_link(dossier.id).target)
        right.append(Numbered(place, [link, ": ", *prose(why), "."], []))
    return Pair(left, right)


def _how_near(found: Measurement | None) -> str:
    if found is None:
        return ""
    if found.relation == "=":
        return "equal" if found.passed else "not equal"
    if math.isclose(found.measured, found.bound):
        return "meets the bound"
    is_upper_bound = found.relation.startswith("<")
    if is_upper_bound and found.ratio is not None and 0 <= found.ratio < 0.001:
        return "under 0.1% of the bound"
    if found.ratio is None or found.ratio < 0.001:
        return with_symbols(f"{found.measured:.3g} {found.relation} {found.bound:.3g}")
    # A measurement just short of its bound must not be rounded up to it.
    return f"{math.floor(1000 * found.ratio) / 10:g}% of the {'bound' if is_upper_bound else 'least allowed'}"


def _verdicts(dossiers: Sequence[Dossier], gate: CheckResult) -> Section:
    def row(dossier: Dossier, claim: CheckedClaim) -> list[Line]:
        failed: list[Inline] = (
            [" ", Badge("failed")] if not all(test.passed for test in claim.properties) else []
        )
        return [
            [claim_link(claim.id)],
            [Badge(claim.verdict)],
            [heading(dossier)],
            [_how_near(closest(claim.properties)), *failed],
        ]

    meanings: list[list[Inline]] = [
        ["a ", Badge(verdict), f" claim {words}"] for verdict, words in _VERDICTS.items()
    ]
    legend = say(
        "Verdicts are computed from the proofs: ",
        *listed(meanings, "; ", "; and "),
        ". Tests stand beside a verdict and never raise it. The last column gives the measurement that "
        "came nearest to its bound; for a refuted claim, it is the repair's.",
    )
    header, widths = ["Claim", "Verdict", "Subject", "Nearest test"], [0.27, 0.16, 0.35, 0.22]
    table = Table(header, widths, [*map(row, dossiers, gate.claims)])
    return Section("verdicts", "Verdicts", [legend, table], folded=gate.ok)


def _graph() -> Section:
    caption = say(
        "An arrow runs from a result to one whose proof uses it, unless a longer path already does. A "
        "dashed line joins a repair to the statement that it repairs."
    )
    return Section("graph", "What rests on what", [Picture(GRAPH, "The claims' dependency graph"), caption])


def _promises(gate: CheckResult) -> Iterator[Section]:
    sections = [
        Section(claim_link(promise.id).target, promise.id, [*property_blocks(promise.properties)], "theorem")
        for promise in gate.promises
    ]
    if sections:
        introduction = say(
            "Each built-in mechanism is tested against its own promise. This page has only those tests."
        )
        title, all_kept = "The mechanisms' promises", all(promise.ok for promise in gate.promises)
        yield Section("promises", title, [introduction, *sections], page="promises.md", folded=all_kept)
