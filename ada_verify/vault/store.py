"""A vault's one file. SQLite makes each charge durable and whole, and serves parallel callers in turn."""

import hashlib
import io
import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ada_verify.errors import InputError
from ada_verify.vault.account import Account
from ada_verify.vault.ids import RowIds
from ada_verify.vault.rows import SplitRows

FILE_NAME = "vault.sqlite"
FORMAT_VERSION = 1

_APPLICATION_ID = int.from_bytes(b"AdaV")
_PATIENCE_SECONDS = 600

# Version 1. `parts` holds the settings, the rows and the open half, by name. The ledger's first entry is the
# vault's creation, and each entry holds the account as it stood afterwards. JSON keeps a float exactly.
_SCHEMA = [
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
    "CREATE TABLE parts (name TEXT PRIMARY KEY, sha256 TEXT NOT NULL, content BLOB NOT NULL)",
    """CREATE TABLE ledger (
        number INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL, question TEXT NOT NULL UNIQUE,
        answer TEXT NOT NULL, account TEXT NOT NULL)""",
    *(
        f"CREATE TRIGGER no_{change.lower()}_of_{table} BEFORE {change} ON {table} "
        "BEGIN SELECT RAISE(ABORT, 'a vault is only ever added to'); END"
        for table in ("parts", "ledger")
        for change in ("UPDATE", "DELETE")
    ),
]


class VaultSettings(NamedTuple):
    id_column: str
    ids_are_numbers: bool
    beta: float
    cap: float
    open_rows: int
    grouped: bool
    graded: bool


class VaultFile:
    """One transaction. What it adds is on the disk when the block of `transaction` ends, or not at all."""

    def __init__(self, connection: sqlite3.Connection, directory: Path) -> None:
        self._run, self._directory = connection.execute, directory

    def is_blank(self) -> bool:
        """An interrupted creation leaves a file with nothing in it."""
        return self._run("SELECT 1 FROM sqlite_master").fetchone() is None

    def create(self, settings: VaultSettings, rows: SplitRows, open_csv: str, account: Account) -> None:
        for statement in _SCHEMA:
            self._run(statement)
        parts = {
            "settings": json.dumps(settings._asdict()).encode(),
            "ids": rows.ids.packed,
            "classes": json.dumps(rows.classes).encode(),
            "open_csv": zlib.compress(open_csv.encode(), 1),
        }
        arrays = {
            "keys": rows.ids.keys,
            "labels": rows.labels,
            "groups": rows.groups,
            "in_vault": rows.in_vault,
        }
        parts |= {name: _as_npy(array) for name, array in arrays.items() if array is not None}
        for name, content in parts.items():
            self._run(
                "INSERT INTO parts VALUES (?, ?, ?)", (name, hashlib.sha256(content).hexdigest(), content)
            )
        self.append("create", "", {}, account)

    def settings(self) -> VaultSettings:
        if self.is_blank():
            raise _no_vault(self._directory)
        application, version = (
            self._run(f"PRAGMA {key}").fetchone()[0] for key in ("application_id", "user_version")
        )
        if application != _APPLICATION_ID:
            raise InputError(f"{self._directory / FILE_NAME} is some other program's database")
        if version > FORMAT_VERSION:
            raise InputError(
                f"the vault in {self._directory} has format {version}, and this release reads up to "
                f"{FORMAT_VERSION}; upgrade ada-verify"
            )
        return VaultSettings(**json.loads(self._part("settings")))

    def rows(self) -> SplitRows:
        def array(name: str) -> Any:
            return np.load(io.BytesIO(self._part(name)))

        settings = self.settings()
        return SplitRows(
            settings.id_column,
            RowIds(self._part("ids"), array("keys").astype(np.int64), settings.ids_are_numbers),
            json.loads(self._part("classes")),
            None if settings.graded else array("labels"),
            array("groups") if settings.grouped else None,
            array("in_vault"),
        )

    def open_csv(self) -> bytes:
        return zlib.decompress(self._part("open_csv"))

    def _part(self, name: str) -> bytes:
        digest, content = self._run("SELECT sha256, content FROM parts WHERE name = ?", (name,)).fetchone()
        if hashlib.sha256(content).hexdigest() != digest:
            raise InputError(f"the vault in {self._directory} is damaged: its {name} have changed")
        return bytes(content)

    def latest(self) -> tuple[str, Account]:
        """The kind of the last entry, and the account after it."""
        kind, account = self._run("SELECT kind, account FROM ledger ORDER BY number DESC").fetchone()
        return kind, Account(**json.loads(account))

    def recorded(self, question: str) -> dict[str, Any] | None:
        found = self._run("SELECT answer FROM ledger WHERE question = ?", (question,)).fetchone()
        return None if found is None else dict(json.loads(found[0]))

    def append(self, kind: str, question: str, answer: dict[str, Any], account: Account) -> None:
        time = datetime.now(UTC).isoformat(timespec="seconds")
        self._run(
            "INSERT INTO ledger SELECT count(*), ?, ?, ?, ?, ? FROM ledger",
            (time, kind, question, json.dumps(answer), json.dumps(asdict(account))),
        )

    def entries(self) -> list[dict[str, Any]]:
        found = self._run("SELECT number, time, kind, answer FROM ledger WHERE number > 0 ORDER BY number")
        return [
            {"number": number, "time": time, "kind": kind, **json.loads(answer)}
            for number, time, kind, answer in found
        ]


@contextmanager
def transaction(directory: Path, *, writing: bool = False, creating: bool = False) -> Iterator[VaultFile]:
    """A writer has the vault to itself from before it reads the balance until its charge is committed."""
    path = directory / FILE_NAME
    try:
        if creating:
            directory.mkdir(parents=True, exist_ok=True)
        elif not path.is_file():
            raise _no_vault(directory)
        address = f"{path.absolute().as_uri()}?mode={'rwc' if creating else 'rw'}"
        with closing(
            sqlite3.connect(address, timeout=_PATIENCE_SECONDS, isolation_level=None, uri=True)
        ) as connection:
            # EXTRA also syncs the folder, without which a power cut could undo a commit.
            connection.execute("PRAGMA synchronous = EXTRA")
            connection.execute("PRAGMA fullfsync = ON")
            connection.execute("BEGIN IMMEDIATE" if writing or creating else "BEGIN")
            yield VaultFile(connection, directory)
            connection.execute("COMMIT")
    except (sqlite3.Error, OSError) as error:
        raise InputError(
            f"cannot use {path}: {getattr(error, 'strerror', error)}; no answer was given"
        ) from error


def _as_npy(array: Any) -> bytes:
    """Every call reads the arrays again, so integers are kept in their narrowest type."""
    narrow = array.dtype.kind == "i" and array.min() >= 0
    content = io.BytesIO()
    np.save(content, array.astype(np.min_scalar_type(array.max())) if narrow else array)
    return content.getvalue()


def _no_vault(directory: Path) -> InputError:
    return InputError(f"{directory} holds no vault; make one with 'ada-verify vault create'")
