"""A TOML file of named statements, derivations, mechanisms, audits and classes to verify."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from ada_verify.common.files import read_text
from ada_verify.errors import InputError, unknown_name
from ada_verify.gate.user_file.audit_table import AuditTable
from ada_verify.gate.user_file.entries import DeriveEntry, Line, MechanismEntry, StatementEntry, TableEntry
from ada_verify.gate.user_file.meanings import FileNames, Pending
from ada_verify.gate.user_file.tables import CodeTable, Table
from ada_verify.gate.user_file.verify_table import VerifyTable
from ada_verify.notation.reading.table_names import TableKind
from ada_verify.proofs.statements.result import Problem

VERSION = 1
MOST_BYTES = 1_000_000
MOST_STATEMENTS = 1000
_KINDS: dict[TableKind, type[TableEntry]] = {
    "derive": DeriveEntry,
    "mechanism": MechanismEntry,
    "statement": StatementEntry,
}
CODE_TABLES: dict[str, type[CodeTable]] = {"audit": AuditTable, "verify": VerifyTable}


class _Mathematics(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    version: int = VERSION
    title: Line = ""
    statement: Annotated[list[StatementEntry], Field(max_length=MOST_STATEMENTS)] = []
    derive: Annotated[list[DeriveEntry], Field(max_length=MOST_STATEMENTS)] = []
    mechanism: Annotated[list[MechanismEntry], Field(max_length=MOST_STATEMENTS)] = []


# Each kind of code table checks its own keys.
_ANY_TABLES: Any = (Annotated[list[dict[str, Any]], Field(max_length=MOST_STATEMENTS)], [])
_Document = create_model("_Document", __base__=_Mathematics, **dict.fromkeys(CODE_TABLES, _ANY_TABLES))


@dataclass(frozen=True)
class StatementsFile:
    title: str
    tables: tuple[Table, ...]
    code_tables: tuple[CodeTable, ...]
    pending: tuple[Pending, ...]

    @property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(table for table in self.tables if isinstance(table, Problem))


def load(path: Path) -> StatementsFile:
    source = read_text(path, max_bytes=MOST_BYTES)
    document, tables = _read(path, source), list[Table]()
    entries = [(kind, entry) for kind in _KINDS for entry in getattr(document, kind)]
    names = FileNames(
        {entry.name: kind for kind, entry in entries},
        [str(table.get("name")) for kind in CODE_TABLES for table in getattr(document, kind)],
        [
            text
            for _, entry in entries
            for text in (*entry.given, *entry.integer, *getattr(entry, "hints", ()))
        ],
    )
    for kind, entry in _in_order(document, source):
        try:
            tables.append(names.table(entry))
        except InputError as error:
            raise InputError(f"{path}, {kind} {entry.name!r}: {error}") from None
    code = tuple(_code_tables(document, names, path))
    if not (tables or code):
        raise InputError(f"{path}: begin each statement with the line [[statement]]")
    return StatementsFile(document.title or path.stem, tuple(tables), code, tuple(names.pending))


def _code_tables(document: _Mathematics, names: FileNames, path: Path) -> Iterator[CodeTable]:
    for kind, table in CODE_TABLES.items():
        for number, options in enumerate(map(dict, getattr(document, kind)), 1):
            try:
                names.take(name := str(options.pop("name", f"{kind}-{number}")))
                written = [key for key in table.CLAIMS if isinstance(options.get(key), str)]
                formulas = {key: names.formula(options.pop(key)) for key in written}
            except InputError as error:
                raise InputError(f"{path}, {kind} table {number}: {error}") from None
            yield table(kind, name, options, formulas, path.resolve().parent)


def _in_order(document: _Mathematics, source: str) -> Iterator[tuple[str, TableEntry]]:
    """TOML keeps no order between tables of different kinds, so it is read from their headers."""
    entries: dict[str, list[TableEntry]] = {kind: list(getattr(document, kind)) for kind in _KINDS}
    headers = re.findall(r"""^[ \t]*\[\[[ \t"']*(derive|mechanism|statement)\b""", source, re.MULTILINE)
    usual = [kind for kind, some in entries.items() for _ in some]
    return ((kind, entries[kind].pop(0)) for kind in (headers if sorted(headers) == usual else usual))


def _read(path: Path, source: str) -> _Mathematics:
    try:
        content = tomllib.loads(source)
    except tomllib.TOMLDecodeError as error:
        # The line as Python writes it shows a no-break space or a curly quote for what it is.
        lines = [
            source.split("\n")[int(number) - 1] for number in re.findall(r"at line (\d+)", str(error))[-1:]
        ]
        raise InputError(
            f"{path} is not valid TOML: {error}"
            + "".join(f": {line[:80]!a}" for line in lines)
            + "; put LaTeX in 'single quotes'" * any("\\" in line for line in lines)
        ) from None
    except (RecursionError, ValueError):
        raise InputError(f"{path} is not a file of statements") from None
    if isinstance(version := content.get("version"), int) and version != VERSION:
        raise InputError(
            f"{path} has version {version}, and this release of ada-verify reads version {VERSION}"
        )
    try:
        return _Document.model_validate(content)
    except ValidationError as error:
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        raise InputError(f"{path}{_complaint(first)}") from None


def _complaint(error: Any) -> str:
    kind, *inner = error["loc"]
    place, key = (f", {kind} {inner[0] + 1}", inner[1]) if inner[1:] else ("", kind)
    if error["type"] == "extra_forbidden":
        return f"{place}: {unknown_name('key', key, (_KINDS[kind] if inner else _Document).model_fields)}"
    if key in (*_KINDS, *CODE_TABLES) and error["type"] != "too_long":
        return f": begin each {key} with the line [[{key}]]"
    return f"{place}: {key} is missing" if error["type"] == "missing" else f"{place}: {key}: {error['msg']}"
