"""The vault's file loses no charge, shows any damage, and is private."""

import logging
import os
import resource
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from ada_verify import InputError, Vault
from ada_verify.vault import transactions


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def test_kills_and_parallel_callers_lose_nothing():
    script = Path(__file__).parents[2] / "benchmarks" / "vault_store.py"
    done = subprocess.run([sys.executable, script, "20", "4"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "48 answers, 30 different questions" in done.stdout


def test_threads_may_share_a_vault(vault, model):
    with ThreadPoolExecutor(4) as pool:
        scores = list(pool.map(vault.measure, [model(accuracy) for accuracy in (0.6, 0.7, 0.8)] * 3))
    assert sorted(score.balance for score in scores if score.cost) == [
        e["balance"] for e in vault.log().entries
    ]
    assert len(vault.log().entries) == 3


@contextmanager
def disk_ends_at(size):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@pytest.mark.parametrize("size", [0, 5_000, 13_000], ids=["no journal", "half a journal", "half a commit"])
def test_a_full_disk_gives_no_answer_and_damages_nothing(vault, model, size):
    vault.measure(model(0.7))
    before = vault.log()
    for question in (vault.measure, vault.close):
        with disk_ends_at(size), pytest.raises(InputError, match="no answer was given"):
            question(model(0.8))
        assert vault.log() == before
    assert vault.measure(model(0.8)).cost > 0


def test_a_creation_that_fills_the_disk_can_be_repeated(tmp_path, labels):
    with disk_ends_at(9_000), pytest.raises(InputError):
        Vault.create(tmp_path, labels)
    assert not (tmp_path / "open.csv").exists()
    with pytest.raises(InputError, match="holds no vault"):
        Vault(tmp_path)
    assert Vault.create(tmp_path, labels).log().vault_rows == 200


def test_a_lost_open_half_is_written_again(tmp_path, vault):
    opened = tmp_path / "vault/open.csv"
    content = opened.read_bytes()
    opened.unlink()
    Vault(opened.parent)
    assert opened.read_bytes() == content


@pytest.mark.parametrize(
    "script", ["DELETE FROM ledger", "UPDATE ledger SET account = ''", "DELETE FROM parts"]
)
def test_the_file_is_only_ever_added_to(tmp_path, vault, script):
    with pytest.raises(sqlite3.IntegrityError):
        run_sql(tmp_path / "vault/vault.sqlite", script)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("PRAGMA user_version = 3", "format 3.*upgrade"),
        ("DROP TRIGGER no_delete_of_parts; DELETE FROM parts WHERE name = 'labels'", "damaged"),
        ("PRAGMA user_version = 0", "damaged"),
        ("DROP TRIGGER no_delete_of_ledger; DELETE FROM ledger WHERE number = 1", "end of its ledger"),
        (
            "DROP TRIGGER no_update_of_ledger; UPDATE ledger SET account = replace(account, ': 3.', ': 2.')",
            "entry 1",
        ),
        ("PRAGMA application_id = 0", "other program"),
        (
            "DROP TRIGGER no_update_of_parts; UPDATE parts SET content = x'00' WHERE name = 'labels'",
            "damaged",
        ),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused(tmp_path, vault, model, script, message):
    vault.measure(model(0.7))
    run_sql(tmp_path / "vault/vault.sqlite", script)
    with pytest.raises(InputError, match=message):
        vault.measure(model(0.8))


def test_opening_what_is_no_vault_changes_nothing(tmp_path):
    with pytest.raises(InputError, match="holds no vault"):
        Vault(tmp_path)
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "vault.sqlite").write_text("my notes " * 100)
    for use in (Vault, lambda folder: Vault.create(folder, [0, 1])):
        with pytest.raises(InputError, match="not a database"):
            use(tmp_path)


def test_missing_folders_are_made(tmp_path):
    assert Vault.create(tmp_path / "two/deep", [0, 1]).log().vault_rows == 1


def test_a_folder_may_have_any_name(tmp_path):
    Vault.create(tmp_path / "a b?mode=ro#%41 é", [0, 1])
    assert [path.parent.name for path in tmp_path.rglob("vault.sqlite")] == ["a b?mode=ro#%41 é"]


def test_the_file_is_private_and_the_open_half_is_not(tmp_path, labels):
    usual = os.umask(0o022)
    try:
        Vault.create(tmp_path, labels)
    finally:
        os.umask(usual)
    assert [(tmp_path / name).stat().st_mode & 0o777 for name in ("vault.sqlite", "open.csv")] == [
        0o600,
        0o644,
    ]


def test_a_flipped_bit_in_the_ledger_is_refused_or_changes_nothing(tmp_path, vault, model):
    vault.measure(model(0.7))
    path, before, refused = tmp_path / "vault/vault.sqlite", vault.log(), 0
    content = path.read_bytes()
    page = content.index(b'"balance"') // 4096 * 4096
    filled = [place for place in range(page, page + 4096) if content[place]]
    for place in [*range(page, page + 12), *filled[::12]]:
        path.write_bytes(content[:place] + bytes([content[place] ^ 1 << place % 8]) + content[place + 1 :])
        try:
            assert vault.log() == before
        except InputError:
            refused += 1
    assert refused > 50


def test_a_caller_that_waits_says_so_and_can_be_interrupted(tmp_path, vault, monkeypatch):
    def interrupt(record):
        assert "waiting for another command" in record.getMessage()
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(transactions, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(logging.getLogger(transactions.__name__), "filters", [interrupt])
    with closing(sqlite3.connect(tmp_path / "vault/vault.sqlite")) as other:
        other.execute("BEGIN EXCLUSIVE")
        usual = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            with pytest.raises(KeyboardInterrupt):
                vault.log()
        finally:
            signal.signal(signal.SIGINT, usual)
        monkeypatch.setattr(transactions, "_PATIENCE_SECONDS", 0)
        with pytest.raises(InputError, match="locked"):
            vault.log()
