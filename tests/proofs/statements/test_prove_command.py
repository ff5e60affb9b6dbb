"""`ada-verify prove` and `prove()`, through the worker process."""

import json
import pickle
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from ada_verify import prove
from ada_verify.cli.main import run
from ada_verify.notation.reading.statements import read_statement
from ada_verify.proofs.statements import worker
from ada_verify.proofs.statements.judge import results
from ada_verify.proofs.statements.result import Problem

ROOT = Path(__file__).parents[3]
EXAMPLE = ROOT / "examples" / "paper_constants.toml"


@pytest.fixture
def command(capsys):
    def call(line, status):
        assert run(["prove", *shlex.split(line)]) == status
        return capsys.readouterr()

    return call


def test_a_proof_as_json(command):
    document = json.loads(command("'-log(x) >= 1 - x' --given '-x < 0' --json", 0).out)
    assert (document["verdict"], document["witness"]) == ("proved", None)
    assert document["steps"][-1]["shows"] == document["statement"] == "1 - x <= -log(x)"


def test_a_counterexample_as_json(command):
    document = json.loads(command("'2^n >= n^2' --given 'n >= 0' --integer n --json", 1).out)
    assert (document["verdict"], document["witness"]) == ("refuted", {"n": "3"})


@pytest.mark.parametrize(
    "line", ["'x <'", "'x < 1' --timeout 0", "'x < 1' --timeout nan", "'x < 1' --gven y"]
)
def test_bad_input(command, line):
    output = command(line, 2)
    assert not output.out
    assert re.fullmatch(r"error: .*\n", output.err)


def test_the_time_limit_ends_a_search_that_would_not(command):
    output = command("'floor(9^9^9^9/2) < ((((9^64)^64)^64)^64)^64' --timeout 0.2", 3)
    assert "time limit of 0.2 s" in output.out


@pytest.mark.slow
def test_by_default_work_ends_the_search_and_no_clock_does(command):
    assert "time limit" not in command("'(-1)^n <= 1' --given 'n >= 0' --integer n", 3).out


def test_a_search_that_dies_is_undecided(monkeypatch):
    real = subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda _, **kw: real([sys.executable, "-c", "exit('no memory')"], **kw)
    )
    result = prove("1 < 2", timeout=60)
    assert result.verdict == "undecided"
    assert "broke off: no memory" in result.reason


def test_the_search_ends_when_its_parent_does():
    """The parent's end of the pipe closes however the parent ends."""
    endless = Problem(read_statement("(-1)^n <= 1", "n >= 0", "n"), timeout=600)
    with subprocess.Popen([sys.executable, "-m", worker.__name__], stdin=subprocess.PIPE) as child:
        child.communicate(pickle.dumps((results, endless, 600)), timeout=60)
    assert child.returncode == 1


def test_modules_in_the_working_folder_are_not_imported(tmp_path, monkeypatch):
    (tmp_path / "z3.py").write_text("raise ImportError")
    monkeypatch.chdir(tmp_path)
    assert prove("x^2 >= x", integer="x", timeout=60).verdict == "proved"


def test_the_manual_shows_real_output(command):
    manual = (ROOT / "docs" / "prove.md").read_text(encoding="utf-8")
    sessions = re.findall(r"^\$ ada-verify prove (.*)\n((?:(?!\$ |```).*\n)*)", manual, re.MULTILINE)
    assert len(sessions) >= 3
    for line, shown in sessions:
        status = {"proved": 0, "refuted": 1, "undecided": 3}[shown.split(":")[0]]
        assert command(line, status).out.strip() == shown.strip()
    assert EXAMPLE.read_text(encoding="utf-8") in manual


def test_the_page_on_derive_shows_real_output(capsys):
    manual = (ROOT / "docs" / "derive.md").read_text(encoding="utf-8")
    sessions = re.findall(r"^\$ ada-verify (derive .*)\n((?:(?!\$ |```).*\n)*)", manual, re.MULTILINE)
    assert len(sessions) == 2
    for line, shown in sessions:
        assert run(shlex.split(line)) == 0
        printed, (start, cut, _) = capsys.readouterr().out.strip(), shown.strip().partition("\n...")
        assert printed.startswith(f"{start}\n") if cut else printed == start
