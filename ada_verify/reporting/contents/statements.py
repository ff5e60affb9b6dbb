"""The report on a user's file of statements."""

from collections.abc import Iterator, Mapping, Sequence

from ada_verify.gate.results import CheckedClaim, CheckResult
from ada_verify.gate.user_file.statements_file import CheckedFile
from ada_verify.proofs.statements.result import DeriveResult, ProveResult
from ada_verify.reporting.contents.claims import property_blocks
from ada_verify.reporting.contents.measured import experiment_sections
from ada_verify.reporting.contents.proofs import expound
from ada_verify.reporting.contents.titles import typeset
from ada_verify.reporting.contents.wording import slug, standing
from ada_verify.reporting.document import (
    Badge,
    Block,
    Folded,
    Line,
    Link,
    Listing,
    Picture,
    Section,
    Strong,
    Table,
    listed,
    say,
)
from ada_verify.reporting.findings import Findings
from ada_verify.reporting.graph import GRAPH


def statement_links(claims: Sequence[CheckedClaim]) -> dict[str, Link]:
    """Two names may have one slug, so each anchor has its statement's number too."""
    return {
        claim.id: Link(claim.id, slug(f"statement {number} {claim.id[:40]}"))
        for number, claim in enumerate(claims, 1)
    }


def statement_blocks(checked: CheckedFile, gate: CheckResult, findings: Findings) -> list[Block]:
    results, links = checked.proofs, statement_links(checked.claims)
    rows: list[list[Line]] = [
        [[links[each.name]], [Badge(each.verdict)], typeset(each.title)] for each in results
    ]
    rows += [[[links[each.id]], [Badge(each.verdict)], ["An audit"]] for each in checked.audits]
    rows += [[[links[each.id]], [Badge(each.verdict)], ["Privacy of code"]] for each in checked.verified]
    blocks: list[Block] = [
        standing(gate, [links[claim.id] for claim in checked.claims if not claim.ok]),
        say(
            "Each statement is claimed for all real values of its variables that satisfy its conditions. A "
            "proof prints its main steps, and a kernel has checked those and the arithmetic between them. "
            "An assumed statement is not checked, and a conditional one is true if those that it rests on "
            "are."
        ),
        Section("verdicts", "Verdicts", [Table(["Statement", "Verdict", "Title"], [0.35, 0.15, 0.5], rows)]),
    ]
    if any(result.rests_on for result in results):
        blocks.append(
            Section("graph", "What rests on what", [Picture(GRAPH, "The statements' dependency graph")])
        )
    sections = [
        Section(
            links[each.name].target,
            typeset(each.title) or each.name,
            [
                *_statement(each, links),
                *property_blocks([p for p in findings.properties if p.claim == each.name]),
            ],
            "claim",
            each.verdict,
            claim=each.name,
        )
        for each in results
    ]
    audits = [
        Section(links[each.id].target, each.id, [*_audit(each)], "card", each.verdict, claim=each.id)
        for each in checked.audits
    ]
    blocks += [Section("statements", "Statements and proofs", sections)] * bool(sections)
    verified = [
        Section(
            links[each.id].target,
            each.id,
            [say(Badge(each.verdict)), Listing(each.detail or "")],
            "card",
            each.verdict,
        )
        for each in checked.verified
    ]
    blocks += [Section("verified", "Proofs about code", verified)] * bool(verified)
    return [*blocks, *experiment_sections(findings), *[Section("audits", "Audits", audits)] * bool(audits)]


def _audit(audit: CheckedClaim) -> Iterator[Block]:
    """The output of one that passed is left out, since its figures would differ on another machine."""
    yield say(Badge(audit.verdict), f" The claim is {audit.value}." * bool(audit.value))
    if not audit.ok:
        yield Listing(audit.detail or "")


def _statement(result: ProveResult, links: Mapping[str, Link]) -> Iterator[Block]:
    if result.title or result.source:
        yield say(Strong(result.name), f". Source: {result.source}" if result.source else "", style="aside")
    if isinstance(result, DeriveResult) and result.value is None:
        yield say(Strong("Undecided:"), f" {result.subject}: {result.reason}.")
        return
    is_about_a_mechanism = isinstance(result, DeriveResult) and bool(result.noise)
    told = expound(result.outline, as_typed=not is_about_a_mechanism)
    yield from told.statement
    if isinstance(result, DeriveResult):
        yield Listing(f"{result.name} = {result.value}")
    if result.rests_on:
        yield say(
            "This rests on ", *listed(links[name] for name in result.rests_on), ", assumed without proof."
        )
    if result.verdict == "refuted":
        point = ", ".join(f"{name} = {value}" for name, value in (result.witness or {}).items())
        yield say(
            Strong("False"),
            f" at {point}" * bool(point),
            f": {result.reason}" * bool(result.reason),
            ".",
            style="bad",
        )
    elif result.reason:
        yield say(Strong(f"{result.verdict.title()}:"), f" {result.reason}.")
    if told.proof:
        yield Folded("Proof", told.proof, open=True)
