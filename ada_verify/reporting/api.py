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
from ada_verify.reporting.contents.summaries import ClaimDigest, changes, digests, without_proofs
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
    proofs: bool = True,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
) -> ReportResult:
    """Write a report on the statements in the TOML file `path`, or else on the built-in claims.

    `out` is `reports` by default, or `reports/NAME` for the file NAME.toml. `format` is any of "markdown",
    "html" and "latex". A folder holds one report, so the formats already in it are written again too; an
    empty one gets Markdown and HTML by default. Without `proofs` it gives only statements and verdicts, by
    default as a LaTeX appendix. With `check`, nothing is written, and the result says whether the report is
    stale, and which claims changed. `seed`, `jobs` and `progress` are as in `check`.

    The result has `ok`, and lists what `failed`, was `written` or is `stale`. Bad input raises `InputError`.

    >>> _ = Path("paper.toml").write_text('statement = [{name = "square", claim = "x^2 >= 0"}]')
    >>> [file.name for file in report("paper.toml", proofs=False).written]
    ['appendix.tex', 'report.json']
    """
    seed = whole_number("seed", seed, 0, MAX_SEED)
    jobs = job_count(jobs)
    if out == "":
        raise InputError("out is empty; name a folder, or . for the current one")
    statements = None if path is None else UsersFile(Path(path))
    folder = Folder(Path(out) if out is not None else Path("reports", Path(path or "").stem))
    record = folder.record()
    formats = _formats(format or (() if proofs else "latex"), folder, record, check)
    if check and record:
        proofs = proofs and record.proofs
    if not check:
        folder.require_free([RECORD, *(_FORMATS[name].MAIN for name in formats)])

    if statements:
        subject = users_statements(statements, seed=seed, jobs=jobs, progress=progress)
    else:
        illustrated = proofs and any(name in _ILLUSTRATED for name in formats)
        subject = built_in_claims(experiments=illustrated, seed=seed, jobs=jobs, progress=progress)
    failed = [entry.id for entry in subject.gate.entries if not entry.ok]
    result = ReportResult(
        subject.gate, folder.path, formats, (*failed, *(m.name for m in subject.findings.mishaps))
    )
    if check:
        return replace(result, stale=tuple(_staleness(subject, formats, folder, record, proofs)))
    charts = {chart.name: draw(chart) for chart in subject.findings.charts}
    record = Record(proofs=proofs, findings=subject.findings)
    files, claims = _files(subject, record, formats, charts)
    return replace(result, written=tuple(folder.write(files, replace(record, claims=claims))))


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


def _document(subject: Subject, findings: Findings, proofs: bool) -> Document:
    blocks = subject.blocks(findings)
    return Document(subject.title, version("ada-verify"), blocks if proofs else without_proofs(blocks))


def _files(
    subject: Subject, record: Record, formats: Sequence[str], charts: dict[str, str]
) -> tuple[dict[str, str], dict[str, ClaimDigest]]:
    """The text of each file, with the measurements in `record`, and a digest of each claim in them."""
    files: dict[str, str] = {}
    findings = record.findings
    # The appendix is for a paper, which has experiments of its own.
    unillustrated = Findings(findings.seed, findings.properties, mishaps=findings.mishaps)
    documents: dict[Findings, Document] = {}
    for name in formats:
        shown = findings if name in _ILLUSTRATED else unillustrated
        if shown not in documents:
            documents[shown] = _document(subject, shown, record.proofs)
        files |= _FORMATS[name].files(documents[shown], Pictures(subject.nodes, charts))
    return files, digests(next(iter(documents.values())).blocks)


def _staleness(
    subject: Subject, formats: Sequence[str], folder: Folder, record: Record | None, proofs: bool
) -> list[str]:
    """With the recorded measurements the text must be the same, and new ones must agree with those."""
    if record is None:
        return [f"{RECORD} is missing or damaged"]
    charts = dict.fromkeys((chart.name for chart in record.findings.charts), "")
    expected, claims = _files(subject, replace(record, proofs=proofs), formats, charts)
    differences = folder.differences(expected, record, drawn=[markdown.picture_path(name) for name in charts])
    return [
        *(
            changes(record.claims, claims)
            if differences and record.claims and proofs == record.proofs
            else ()
        ),
        *differences,
        *(f"measured differently: {name}" for name in subject.findings.disagreements(record.findings)),
    ]
