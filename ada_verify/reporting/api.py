"""`report`: writes the proofs and measurements out for readers, or checks that a report still holds."""

import os
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from ada_verify.common.arguments import MAX_SEED, whole_number
from ada_verify.errors import InputError, unknown_name
from ada_verify.gate.api import job_count
from ada_verify.gate.user_file.statements_file import UsersFile
from ada_verify.reporting.document import Document
from ada_verify.reporting.drawing import draw
from ada_verify.reporting.findings import Findings
from ada_verify.reporting.folder import RECORD, Folder, Record
from ada_verify.reporting.formats import appendix, markdown, page
from ada_verify.reporting.formats.pictures import Pictures
from ada_verify.reporting.result import ReportResult
from ada_verify.reporting.subjects import Subject, built_in_claims, users_statements

_FORMATS = {"markdown": markdown, "html": page, "latex": appendix}
_ILLUSTRATED = ("markdown", "html")


def report(
    path: str | os.PathLike[str] | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    format: str | Sequence[str] = (),
    check: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
) -> ReportResult:
    """Write a report on the statements in the TOML file `path`, or else on the built-in claims.

    `out` is `reports` by default, or `reports/NAME` for the file NAME.toml. `format` is any of "markdown",
    "html" and "latex". A folder holds one report, so the formats already in it are written again too; an
    empty one gets Markdown and HTML by default. With `check`, nothing is written, and the result says
    whether the report is stale. Bad input raises `InputError`.
    """
    seed = whole_number("seed", seed, 0, MAX_SEED)
    jobs = job_count(jobs)
    if out == "":
        raise InputError("out is empty; name a folder, or . for the current one")
    statements = None if path is None else UsersFile(Path(path))
    folder = Folder(Path(out) if out is not None else Path("reports", Path(path or "").stem))
    record = folder.record()
    formats = _formats(format, folder, record, check)
    if not check:
        folder.require_free([RECORD, *(_FORMATS[name].MAIN for name in formats)])

    if statements:
        subject = users_statements(statements, seed=seed, jobs=jobs, progress=progress)
    else:
        illustrated = any(name in _ILLUSTRATED for name in formats)
        subject = built_in_claims(experiments=illustrated, seed=seed, jobs=jobs, progress=progress)
    failed = [entry.id for entry in subject.gate.entries if not entry.ok]
    result = ReportResult(
        subject.gate, folder.path, formats, (*failed, *(m.name for m in subject.findings.mishaps))
    )
    if check:
        return replace(result, stale=tuple(_staleness(subject, formats, folder, record)))
    charts = {chart.name: draw(chart) for chart in subject.findings.charts}
    files = _files(subject, subject.findings, formats, charts)
    return replace(result, written=tuple(folder.write(files, subject.findings)))


def _formats(
    asked: str | Sequence[str], folder: Folder, record: Record | None, check: bool
) -> tuple[str, ...]:
    wanted = {
        name.strip().lower()
        for each in ([asked] if isinstance(asked, str) else asked)
        for name in each.split(",")
    }
    for name in sorted(wanted - set(_FORMATS)):
        raise unknown_name("format", name, _FORMATS)
    recorded = record.files if record else {}
    for name, module in _FORMATS.items():
        if module.MAIN in recorded and (check or folder.is_ours(module.MAIN)):
            wanted.add(name)
    if not asked and not (check and wanted):
        wanted.update(_ILLUSTRATED)
    return tuple(name for name in _FORMATS if name in wanted)


def _files(
    subject: Subject, findings: Findings, formats: Sequence[str], charts: dict[str, str]
) -> dict[str, str]:
    files: dict[str, str] = {}
    # The appendix is for a paper, which has experiments of its own.
    proofs_only = Findings(findings.seed, findings.properties, mishaps=findings.mishaps)
    documents: dict[Findings, Document] = {}
    for name in formats:
        shown = findings if name in _ILLUSTRATED else proofs_only
        if shown not in documents:
            documents[shown] = Document(subject.title, version("ada-verify"), subject.blocks(shown))
        files |= _FORMATS[name].files(documents[shown], Pictures(subject.nodes, charts))
    return files


def _staleness(subject: Subject, formats: Sequence[str], folder: Folder, record: Record | None) -> list[str]:
    """With the recorded measurements the text must be the same, and new ones must agree with those."""
    if record is None:
        return [f"{RECORD} is missing or damaged"]
    charts = dict.fromkeys((chart.name for chart in record.findings.charts), "")
    expected = _files(subject, record.findings, formats, charts)
    differences = folder.differences(expected, record, drawn=[markdown.picture_path(name) for name in charts])
    return differences + [
        f"measured differently: {name}" for name in subject.findings.disagreements(record.findings)
    ]
