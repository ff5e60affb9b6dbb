"""Kills the vault's callers at random moments, runs many at once, and checks that no charge is lost.

Callers are forked from this process, which has imported everything, so each is inside a command when it dies.

    python benchmarks/vault_store.py [KILLS [CALLERS]]
"""

import json
import math
import os
import signal
import sqlite3
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from ada_verify import InputError, Vault
from ada_verify.vault.account import Account

ROWS, BETA, QUESTIONS_EACH = 400, 0.05, 12


def model(number: int) -> Any:
    """Every label is 1, so these predictions are their own scores."""
    return 1.0 * (np.random.default_rng(number).random(ROWS) < 0.8)


def create(folder: Path) -> Vault:
    return Vault.create(folder, np.ones(ROWS), beta=BETA, cap=1e9)


def ask(folder: Path, numbers: Iterable[int], screen: TextIO) -> None:
    for number in numbers:
        print(json.dumps([number, Vault(folder).measure(model(number)).to_json()]), file=screen, flush=True)


def fork(work: Callable[[TextIO], object]) -> tuple[int, TextIO]:
    """A process, and what it shows its user."""
    reading, writing = os.pipe()
    if not (process := os.fork()):
        try:
            work(os.fdopen(writing, "w"))
            os._exit(0)
        finally:
            os._exit(1)
    os.close(writing)
    return process, os.fdopen(reading)


def outcome(process: int, screen: TextIO) -> list[Any]:
    with screen:
        shown = [json.loads(line) for line in screen]
    assert os.waitstatus_to_exitcode(os.waitpid(process, 0)[1]) in (0, -signal.SIGKILL), "a caller failed"
    return shown


def killed(work: Callable[[TextIO], object], seconds: float) -> list[Any]:
    process, screen = fork(work)
    time.sleep(seconds)
    os.kill(process, signal.SIGKILL)
    return outcome(process, screen)


def check_ledger(folder: Path, numbers: list[int]) -> None:
    """The file is whole, and its ledger is just what one undisturbed caller would have got."""
    vault, account = Vault(folder), Account.opened(ROWS // 2, BETA)
    opened = vault.open_rows
    for number, entry in zip(numbers, vault.log().entries, strict=True):
        stated = account.measure(float(model(number)[opened].mean()), np.delete(model(number), opened))
        assert (entry["low"], entry["high"], entry["balance"]) == (*stated, account.balance)
    with closing(sqlite3.connect(folder / "vault.sqlite")) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def wall_seconds(work: Callable[[TextIO], object]) -> float:
    start = time.perf_counter()
    outcome(*fork(work))
    return time.perf_counter() - start


def kill_askers(folder: Path, kills: int, rng: np.random.Generator) -> str:
    vault, journals, unseen = create(folder), 0, 0
    span, charged = wall_seconds(partial(ask, folder, range(3))), 3
    for _ in range(kills):
        shown = killed(partial(ask, folder, count(charged)), rng.uniform(0, span))
        journals += (folder / "vault.sqlite-journal").exists()
        entries = vault.log().entries
        assert all(answer.items() <= entries[number].items() for number, answer in shown), "a charge was lost"
        unseen += len(entries) - charged - len(shown)
        charged = len(entries)
    check_ledger(folder, list(range(charged)))
    return (
        f"{kills} kills: {journals} left a journal, {unseen} after an unseen charge; {charged} charges kept"
    )


def kill_creators(parent: Path, kills: int, rng: np.random.Generator) -> str:
    span, finished = wall_seconds(lambda _: create(parent / "timed")), 0
    for folder in (parent / str(number) for number in range(kills)):
        killed(lambda _, folder=folder: create(folder), rng.uniform(0, 1.5 * span))  # type: ignore[misc]
        was_opened, is_new = (folder / "open.csv").exists(), False
        with suppress(InputError):
            is_new = bool(create(folder))
        assert not (was_opened and is_new), "rows that had been open were split again"
        check_ledger(folder, [])
        assert len((folder / "open.csv").read_text().splitlines()) == 1 + ROWS // 2
        finished += not is_new
    return f"{kills} kills of create: {finished} left a whole vault, and the rest none"


def call_together(folder: Path, callers: int) -> str:
    """Each caller asks questions of its own, and some that all the others ask too."""
    vault, shared = create(folder), range(QUESTIONS_EACH // 2)
    questions = [
        [number + own * (caller + 1) for number in shared for own in (0, 1000)] for caller in range(callers)
    ]
    running = [fork(partial(ask, folder, numbers)) for numbers in questions]
    shown = [pair for caller in running for pair in outcome(*caller)]
    charged = sorted((answer["balance"], number) for number, answer in shown if not answer["repeated"])
    assert len(shown) == callers * QUESTIONS_EACH
    assert len(charged) == len({(number, answer["low"], answer["high"]) for number, answer in shown})
    assert math.isclose(vault.log().balance, sum(answer["cost"] for _, answer in shown) - math.log(BETA))
    check_ledger(folder, [number for _, number in charged])
    return f"{callers} callers: {len(shown)} answers, {len(charged)} different questions, each charged once"


def main(kills: int = 200, callers: int = 8) -> None:
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as name:
        print(kill_askers(Path(name, "asked"), kills, rng), flush=True)
        print(kill_creators(Path(name), kills // 4, rng), flush=True)
        print(call_together(Path(name, "shared"), callers))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
