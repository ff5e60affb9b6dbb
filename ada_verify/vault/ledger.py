"""The vault's ledger: every charged answer, with checksums that show any damage."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any, NamedTuple

from ada_verify.vault.account import Account

# The first entry is the vault's creation, and each holds the account as it stood afterwards. JSON keeps a
# float exactly. Each checksum covers its entry and the checksum before it. `head` holds the last one, so a
# lost last entry shows too.
SCHEMA = [
    """CREATE TABLE ledger (
        number INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL, question TEXT,
        answer TEXT NOT NULL, account TEXT NOT NULL, sha256 TEXT NOT NULL)""",
    "CREATE TABLE head (sha256 TEXT NOT NULL)",
    "INSERT INTO head VALUES ('')",
]


class DamageError(Exception):
    """The vault's file is not as it was written. The message says which part."""


class LedgerEntry(NamedTuple):
    """`question` is None for one that is never answered again for free."""

    number: int
    time: str
    kind: str
    question: str | None
    answer: str
    account: str

    def checksum(self, before: str) -> str:
        return hashlib.sha256(ascii((before, *self)).encode()).hexdigest()


class Ledger:
    """All the entries, which are checked as they are read."""

    def __init__(self, run: Callable[..., Any]) -> None:
        self._run, self._entries, self._checksum = run, list[LedgerEntry](), ""
        for *fields, checksum in run(
            "SELECT number, time, kind, question, answer, account, sha256 FROM ledger"
        ):
            self._add(LedgerEntry(*fields))
            if checksum != self._checksum:
                raise DamageError(f"entry {len(self._entries) - 1} of its ledger has changed")
        if run("SELECT sha256 FROM head").fetchall() != [(self._checksum,)]:
            raise DamageError("the end of its ledger has changed")

    @property
    def is_closed(self) -> bool:
        return self._entries[-1].kind == "close"

    def account(self) -> Account:
        """As it stood after the last entry."""
        return Account(**json.loads(self._entries[-1].account))

    def recorded(self, question: str | None) -> dict[str, Any] | None:
        found = (entry for entry in self._entries if question is not None and entry.question == question)
        return next((dict(json.loads(entry.answer)) for entry in found), None)

    def answers(self) -> list[dict[str, Any]]:
        return [
            {"number": entry.number, "time": entry.time, "kind": entry.kind, **json.loads(entry.answer)}
            for entry in self._entries[1:]
        ]

    def append(
        self,
        kind: str,
        question: str | None,
        answer: dict[str, Any],
        account: Account,
        time: str | None = None,
    ) -> None:
        time = time or datetime.now(UTC).isoformat(timespec="seconds")
        entry = LedgerEntry(
            len(self._entries), time, kind, question, json.dumps(answer), json.dumps(asdict(account))
        )
        self._add(entry)
        self._run("INSERT INTO ledger VALUES (?, ?, ?, ?, ?, ?, ?)", (*entry, self._checksum))
        self._run("UPDATE head SET sha256 = ?", (self._checksum,))

    def _add(self, entry: LedgerEntry) -> None:
        self._entries.append(entry)
        self._checksum = entry.checksum(self._checksum)
