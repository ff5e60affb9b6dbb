"""What a vault's one file holds: parts that never change, and a ledger that only grows."""

import hashlib
import io
import json
import zlib
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np

from ada_verify.vault import ledger
from ada_verify.vault.account import Account
from ada_verify.vault.classes import Coded
from ada_verify.vault.ids import RowIds
from ada_verify.vault.ledger import DamageError, Ledger
from ada_verify.vault.metrics import Partition
from ada_verify.vault.rows import SplitRows
from ada_verify.vault.settings import VaultSettings

FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"AdaV")

_PARTS = "CREATE TABLE parts (name TEXT PRIMARY KEY, sha256 TEXT NOT NULL, content BLOB NOT NULL)"


class VaultFile:
    """The file, within one transaction. `run` executes a statement there."""

    def __init__(self, run: Callable[..., Any]) -> None:
        self.run = run

    def is_blank(self) -> bool:
        """An interrupted creation leaves a file with nothing in it."""
        return self.run("SELECT 1 FROM sqlite_master").fetchone() is None

    def create(self, settings: VaultSettings, rows: SplitRows, open_csv: str, account: Account) -> None:
        self.run(f"PRAGMA application_id = {APPLICATION_ID}")
        self.run(_PARTS)
        self.add_part("settings", json.dumps(settings._asdict()).encode())
        self.add_part("ids", rows.ids.packed)
        self.add_part("open_csv", zlib.compress(open_csv.encode(errors="replace"), 1))
        arrays = {"keys": rows.ids.keys, **rows.partition._asdict()}
        coded = {_names_of(place): rows.columns[name] for place, name in enumerate(settings.columns)}
        for (values, codes), column in (coded | {("classes", "labels"): rows.labels}).items():
            if column is not None:
                self.add_part(values, json.dumps(column.values).encode())
                arrays[codes] = column.codes
        for name, array in arrays.items():
            if array is not None:
                self.add_part(name, _as_npy(array))
        self.start_ledger()
        self.ledger.append("create", None, {}, account)

    def start_ledger(self) -> None:
        """Make an empty ledger in the present format. From here on, the file can only be added to."""
        for statement in (*ledger.SCHEMA, f"PRAGMA user_version = {FORMAT_VERSION}"):
            self.run(statement)
        for table in ("parts", "ledger"):
            for change in ("update", "delete"):
                self.run(
                    f"CREATE TRIGGER IF NOT EXISTS no_{change}_of_{table} BEFORE {change} ON {table} "
                    "BEGIN SELECT RAISE(ABORT, 'a vault is only ever added to'); END"
                )

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.run)

    def settings(self) -> VaultSettings:
        return VaultSettings(**json.loads(self.part("settings")))

    def rows(self, columns: Iterable[str] = ()) -> SplitRows:
        """With just these of the columns that the vault keeps."""
        settings = self.settings()

        def array(name: str) -> Any:
            return np.load(io.BytesIO(self.part(name)))

        def coded(values: str, codes: str) -> Coded:
            return Coded(json.loads(self.part(values)), array(codes))

        return SplitRows(
            RowIds(self.part("ids"), array("keys").astype(np.int64), settings.ids_are_numbers),
            None if settings.graded else coded("classes", "labels"),
            Partition(array("in_vault"), array("groups") if settings.grouped else None),
            {name: coded(*_names_of(settings.columns.index(name))) for name in columns},
        )

    def open_csv(self) -> bytes:
        return zlib.decompress(self.part("open_csv"))

    def part(self, name: str) -> bytes:
        # The + keeps SQLite from using its index, which no checksum covers.
        found = self.run("SELECT sha256, content FROM parts WHERE +name = ?", (name,)).fetchall()
        if len(found) != 1 or not isinstance(found[0][1], bytes) or _sha256(found[0][1]) != found[0][0]:
            raise DamageError(f"its {name} have changed")
        return found[0][1]

    def add_part(self, name: str, content: bytes) -> None:
        self.run("INSERT INTO parts VALUES (?, ?, ?)", (name, _sha256(content), content))


def _names_of(column: int) -> tuple[str, str]:
    return f"values of column {column}", f"codes of column {column}"


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _as_npy(array: Any) -> bytes:
    """Every call reads the arrays again, so integers are kept in their narrowest type."""
    narrow = array.dtype.kind == "i" and array.min() >= 0
    content = io.BytesIO()
    np.save(content, array.astype(np.min_scalar_type(array.max())) if narrow else array)
    return content.getvalue()
