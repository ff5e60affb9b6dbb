"""Brings a vault of format 1 up to format 2, with its rows, its answers and its balance."""

import json
import math
from typing import Any

from ada_verify.vault.account import Account
from ada_verify.vault.classes import look_alikes
from ada_verify.vault.ledger import DamageError
from ada_verify.vault.store import VaultFile

# Format 1 has no checksums on its ledger. Its balances must instead agree with its costs to within this.
_TOLERANCE = 1e-9


def migrate(file: VaultFile) -> None:
    """Format 1 kept no other column and no range, knew two metrics, and did not record who asked."""
    entries = file.run("SELECT time, kind, question, answer, account FROM ledger ORDER BY number").fetchall()
    settings = json.loads(file.part("settings")) | {
        "apart": False,
        "range": None,
        "copies": [],
        "columns": [],
    }
    file.run("DROP TRIGGER no_delete_of_parts")
    _replace_settings(file, settings)
    rows = file.rows()
    if rows.labels is not None and look_alikes(rows.labels.counts(rows.open_rows)):
        _replace_settings(file, settings | {"apart": True})  # It kept Yes and yes apart.
    file.run("DROP TABLE ledger")
    file.start_ledger()
    balance, n = -math.log(settings["beta"]), int(rows.partition.in_vault.sum())
    for number, (time, kind, question, answer_json, account_json) in enumerate(entries):
        try:
            answer, account = json.loads(answer_json), Account(**json.loads(account_json))
            balance += answer["cost"] if number else 0
            # The finalists share one charge, so each of their entries has the balance after them all.
            is_whole = account.n == n and (kind == "close" or abs(account.balance - balance) <= _TOLERANCE)
            is_whole &= kind in (("measure", "better", "close") if number else ("create",))
            file.ledger.append(kind, *_brought_up(kind, question, answer), account, time)
        except (ValueError, TypeError, KeyError):
            is_whole = False
        if not is_whole:
            raise DamageError(f"entry {number} of its ledger has changed")
    if not entries:
        raise DamageError("its ledger is empty")


def _replace_settings(file: VaultFile, settings: dict[str, Any]) -> None:
    file.run("DELETE FROM parts WHERE name = 'settings'")
    file.add_part("settings", json.dumps(settings).encode())


def _brought_up(kind: str, question: str, answer: dict[str, Any]) -> tuple[str | None, dict[str, Any]]:
    """The question and the answer. A digest of scores covered the vault's too, so it is dropped."""
    if kind == "create":
        return None, answer
    may_repeat = kind != "close" and not answer["graded"]
    digests = question.split() if may_repeat else [None, None]
    added: dict[str, Any] = {
        "metric": "score" if answer["graded"] else "accuracy",
        "positive": None,
        "where": {},
    }
    added |= {"range": [0.0, 1.0], "name": None, "user": None, "digest": digests[0]}
    if kind == "better":
        added["old_digest"] = digests[1]
    else:
        added["better_than"] = []
    return question if may_repeat else None, added | answer
