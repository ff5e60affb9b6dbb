"""The sections that show experiments: figures, reproductions and counterexamples."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace

from ada_verify.reporting.contents.wording import slug, unbroken, with_symbols
from ada_verify.reporting.document import Block, Link, Listing, Picture, Section, Strong, Table, say
from ada_verify.reporting.findings import Chart, Estimate, Exhibit, Findings, Mishap

HOW_TO_READ_FIGURES = (
    "In a figure, points are measured, and bars are 95% intervals; some are smaller than their points. Solid "
    "lines are bounds from this report, and dashed lines are published results or their formulas. "
    "Figures illustrate: no verdict depends on one."
)


def mishap_link(mishap: Mishap) -> Link:
    return Link(mishap.name, f"mishap-{slug(mishap.name)}")


def illustration(name: str, findings: Findings) -> Iterator[Section]:
    """The figure or the counterexample of this name, if the report has one."""
    yield from (_chart(chart) for chart in findings.charts if chart.name == name)
    yield from (_exhibit(exhibit) for exhibit in findings.exhibits if exhibit.name == name)


def experiment_sections(findings: Findings, shown: Collection[str] = ()) -> Iterator[Section]:
    """All experiments but the figures and counterexamples that are `shown` elsewhere."""
    for mishap in findings.mishaps:
        title = f"The experiment {mishap.name} failed"
        yield Section(mishap_link(mishap).target, title, [Listing(mishap.reason)], "card", "failed")
    if charts := [chart for chart in findings.charts if chart.name not in shown]:
        yield Section("figures", "Figures", [say(HOW_TO_READ_FIGURES), *map(_chart, charts)])
    if findings.reproductions:
        yield _reproductions(findings)
    if exhibits := [exhibit for exhibit in findings.exhibits if exhibit.name not in shown]:
        introduction = say(
            "Each mechanism here breaks the promise claimed for it. An audit found an analyst that shows "
            "this, and shrank it. The figures come from playing that analyst again, on fresh runs, until "
            "the violation is confirmed. The command under each starts a new search."
        )
        folded = [replace(_exhibit(exhibit), folded=True) for exhibit in exhibits]
        yield Section("gallery", "Counterexamples", [introduction, *folded])


def picture_of(chart: Chart) -> Picture:
    return Picture(chart.name, f"{chart.y_label} against {chart.x_label}")


def _chart(chart: Chart) -> Section:
    body: list[Block] = [picture_of(chart), say(with_symbols(chart.caption))]
    return Section(f"figure-{chart.name}", chart.title, body, "card")


def _reproductions(findings: Findings) -> Section:
    rows = [
        [
            [with_symbols(each.quantity)],
            [with_symbols(each.published)],
            [unbroken(_figure(each.ours))],
            [each.source],
        ]
        for each in findings.reproductions
    ]
    table = Table(["Quantity", "Published", "Ours", "Source"], [0.35, 0.2, 0.2, 0.25], rows)
    introduction = say("Each published result stands beside our own run of it, with a 95% interval.")
    return Section("reproductions", "Published results, reproduced", [introduction, table], folded=True)


def _figure(estimate: Estimate) -> str:
    reach = estimate.high - estimate.value
    return f"{estimate.value:.3f} ± {reach:.3f}" if reach else f"{estimate.value:.3g}"


def _exhibit(exhibit: Exhibit) -> Section:
    shares = [f"{round(frequency.value * exhibit.runs):,}" for frequency in exhibit.frequencies]
    occurs = f"{shares[0]} of {exhibit.runs:,} runs" + (
        f" on the first sample, and in {shares[1]} on the second" if shares[1:] else ""
    )
    certain = math.floor(exhibit.lower_bound * 1000) / 1000
    blocks: list[Block] = [
        say(with_symbols(exhibit.fault)),
        say(
            Strong("Claimed:"),
            f" {with_symbols(exhibit.claim)}. ",
            Strong("Shown:"),
            f" at least {certain:g}, with 99.99% confidence.",
        ),
        Listing(f"{exhibit.samples}\n\n{exhibit.analyst}"),
        say(Strong("Event:"), f" {with_symbols(exhibit.event)}. It occurred in {occurs}."),
        Listing(exhibit.command),
    ]
    return Section(f"exhibit-{exhibit.name}", exhibit.title, blocks, "card", "violated")
