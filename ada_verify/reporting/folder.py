"""The folder that holds a report, among files that may be someone else's."""

import hashlib
import io
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import StringConstraints, TypeAdapter, ValidationError

from ada_verify.common.files import read_bytes, require_writable, write_atomically
from ada_verify.errors import InputError
from ada_verify.reporting.contents.summaries import ClaimDigest
from ada_verify.reporting.findings import Findings
from ada_verify.reporting.formats import STAMP
from ada_verify.reporting.formats.page import without_mathml

RECORD = "report.json"

_STAMP_WITHIN = 300  # bytes of a file's start
_EMBEDDED_FIGURE = re.compile(r"(?<=svg\+xml;base64,)[\w+/=]+")
_Inside = Annotated[str, StringConstraints(pattern=r"^([\w-]+/)?[\w-]+\.\w+$")]


@dataclass(frozen=True)
class Record:
    """What a report measured, and a digest of each file and each claim that it wrote.

    Version 1 had neither `claims` nor `proofs`, and always had the proofs.
    """

    stamp: str = STAMP
    version: Literal[1, 2] = 2
    proofs: bool = True
    files: dict[_Inside, str] = field(default_factory=dict)
    claims: dict[str, ClaimDigest] = field(default_factory=dict)
    findings: Findings = field(default_factory=Findings)


_MAX_FILE_BYTES = 100_000_000
_RECORDS = TypeAdapter(Record)


@dataclass(frozen=True)
class Folder:
    path: Path

    def record(self) -> Record | None:
        """None if it is missing or damaged: the report is then stale, and a new one mends it."""
        try:
            return _RECORDS.validate_json(self.text(RECORD) or "")
        except ValidationError:
            return None

    def text(self, name: str) -> str | None:
        """Line ends are as git may have changed them."""
        if not os.path.isfile(self.path / name):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
            return None
        content = read_bytes(self.path / name, max_bytes=_MAX_FILE_BYTES)
        return io.TextIOWrapper(io.BytesIO(content), "utf-8", errors="replace").read()

    def is_ours(self, name: str) -> bool:
        return not (self.path / name).is_symlink() and STAMP in (self.text(name) or "")[:_STAMP_WITHIN]

    def require_free(self, names: Iterable[str]) -> None:
        for name in names:
            path = self.path / name
            require_writable(path)
            if (path.exists() or path.is_symlink()) and not self.is_ours(name):
                raise InputError(f"{path} was not written by ada-verify; move it, or choose another --out")

    def write(self, files: Mapping[str, str], record: Record) -> list[Path]:
        """All or, if one is in the way, none. What the last report left over goes, unless it was edited."""
        record = replace(record, files={name: _digest(text) for name, text in files.items()})
        contents = {**files, RECORD: _RECORDS.dump_json(record, indent=1).decode() + "\n"}
        self.require_free(contents)
        left_over = self._left_over(files, self.record() or Record())
        for name, text in contents.items():
            write_atomically(self.path / name, text)
        for name in left_over:
            (self.path / name).unlink()
        return [self.path / name for name in contents]

    def differences(self, files: Mapping[str, str], record: Record, drawn: Iterable[str]) -> list[str]:
        """How the folder departs from `files`. Those that are `drawn` need only be there."""
        found = []
        for name, expected in files.items():
            text = self.text(name)
            if text is None:
                found.append(f"{name} is missing")
            elif name in drawn:
                continue
            elif _digest(without_mathml(text)) != _digest(without_mathml(expected)):
                found.append(f"{name} differs")
            elif _digest(text) != record.files.get(name):
                found.append(f"{name} was edited")
        return found + [f"{name} is left over" for name in self._left_over(files, record)]

    def _left_over(self, files: Mapping[str, str], record: Record) -> list[str]:
        return [
            name
            for name, digest in record.files.items()
            if name not in files and self.is_ours(name) and _digest(self.text(name) or "") == digest
        ]


def _digest(text: str) -> str:
    """Figures differ between releases of Matplotlib, so those inside a page do not count."""
    return hashlib.sha256(_EMBEDDED_FIGURE.sub("", text).encode()).hexdigest()[:16]
