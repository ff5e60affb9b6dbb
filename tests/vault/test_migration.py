"""Vaults that version 0.2.0 saved open whole, and go on from their balance. Never save these again."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ada_verify import InputError, Vault


def copied(name, folder):
    return Path(
        shutil.copy(Path(__file__).with_name(f"saved_version_1{name}.sqlite"), folder / "vault.sqlite")
    )


def test_it_keeps_its_log_its_answers_and_its_balance(tmp_path):
    """It has 60 groups of two rows, and was asked three things."""
    copied("", tmp_path)
    vault, rows = Vault(tmp_path), np.arange(120)
    right = pd.Series(np.where(rows % 3, "cat", "dog"), index=[f"r{row}" for row in rows])
    cats = right.replace("dog", "cat")
    score, comparison = vault.measure(cats), vault.better(right, cats, margin=0.01)
    assert (score.repeated, score.low, score.high) == (True, 0.30911033251002856, 0.9372323392861425)
    assert (comparison.repeated, comparison.shown) == (True, True)
    entries = vault.log().entries
    assert [(e["kind"], e["metric"], e["digest"]) for e in entries] == [
        ("measure", "accuracy", score.digest),
        ("better", "accuracy", comparison.digest),
        ("measure", "score", None),
    ]
    assert (entries[1]["old_digest"], len(pd.read_csv(tmp_path / "open.csv"))) == (score.digest, 60)
    assert vault.measure(right).balance == pytest.approx(4.4724259)
    assert not vault.measure(pd.DataFrame({"score": rows / 128}), metric="score").repeated
    assert vault.measure(right, metric="f1", positive="cat").open == 1


def test_classes_that_it_kept_apart_stay_apart(tmp_path):
    copied("_look_alikes", tmp_path)
    vault = Vault(tmp_path)
    assert vault.measure(["Yes", "Yes", "no", "no"] * 20).repeated
    (score,) = vault.close(["yes", "Yes", "NO", "NO"] * 20)
    assert score.open + score.vault == 1


@pytest.mark.parametrize("is_writable", [True, False])
def test_a_closed_one_stays_closed_and_opens_where_it_cannot_be_written(tmp_path, monkeypatch, is_writable):
    path = copied("_closed", tmp_path)
    before, access = path.read_bytes(), os.access
    monkeypatch.setattr(
        os, "access", lambda path, mode: access(path, mode) and (is_writable or mode != os.W_OK)
    )
    log = Vault(tmp_path).log()
    assert (log.closed, [entry["vault"] for entry in log.entries][::2]) == (True, [None, 1])
    assert log.balance == pytest.approx(np.log(20) + sum(entry["cost"] for entry in log.entries))
    assert (path.read_bytes() != before) == is_writable


@pytest.mark.parametrize(
    "change",
    [
        "account = replace(account, '\"balance\": 4', '\"balance\": 2')",
        "answer = '{'",
        "kind = 'clnse'",
        "account = replace(account, '30', '31')",
    ],
)
def test_a_damaged_one_is_not_given_checksums(tmp_path, change):
    path = copied("", tmp_path)
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(
            f"DROP TRIGGER no_update_of_ledger; UPDATE ledger SET {change} WHERE number = 3"
        )
    before = path.read_bytes()
    with pytest.raises(InputError, match="damaged: entry 3"):
        Vault(tmp_path)
    assert path.read_bytes() == before
