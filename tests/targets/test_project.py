"""A file may name only a built-in or the user's own code. All foreign code here leaves a mark if it runs."""

import json
import shlex
from pathlib import Path
from textwrap import dedent

import pytest

from ada_verify import InputError, audit, check
from ada_verify.targets.project import Project

FOREIGN = """
open(MARK, "w").close()

def count(data):
    return len(data)
"""
MINE = """
import functools, os, subprocess
from subprocess import Popen, call

def count(data):
    return len(data)

@functools.singledispatch
def decorated(data):
    return len(data)

class Counter:
    def __call__(self, data):
        return len(data)

class Child(Popen):
    pass

counter, bound, shell = Counter(), functools.partial(count), functools.partial(call, shell=True)
"""
TABLE = {"columns": "x=0..1", "neighbours": "add-remove", "epsilon": 1}


@pytest.fixture(scope="module")
def counterexample(tmp_path_factory):
    file = tmp_path_factory.mktemp("saved") / "found.json"
    audit(lambda data: len(data), **TABLE, save=file)
    return json.loads(file.read_text())


@pytest.fixture
def mark(tmp_path, monkeypatch):
    """Makes a project the current folder, with foreign code beside it and installed within it."""
    mark, root = tmp_path / "mark", tmp_path / "project"
    foreign = FOREIGN.replace("MARK", repr(str(mark)))
    files = {
        "pyproject.toml": "",
        "mine.py": MINE,
        "src/package/__init__.py": "",
        "src/package/inner.py": MINE,
        "../outside/foreign.py": foreign,
        "../outside/library/__init__.py": foreign,
        "../outside/library/inner.py": foreign,
        "env/pyvenv.cfg": "",
        "env/bin/tool.py": foreign,
        "other/site-packages/installed.py": foreign,
        "other/lib/python3.12/standard.py": foreign,
        "vendor/vendored.py": foreign,
        "vendor/vendored-1.dist-info/RECORD": "vendored.py,sha256=0,1\n",
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(dedent(text))
    (root / "link.py").symlink_to(tmp_path / "outside/foreign.py")
    (root / "linked").symlink_to(tmp_path / "outside")
    for folder in ("src", "../outside", "other/site-packages"):
        monkeypatch.syspath_prepend((root / folder).resolve())
    monkeypatch.chdir(root)
    return mark


def save_as(counterexample, target, folder="."):
    Path("found.json").write_text(json.dumps(counterexample | {"target": target, "folder": folder}))


@pytest.mark.parametrize(
    "file",
    [
        "../outside/foreign.py",
        "src/../../outside/foreign.py",
        "link.py",
        "linked/foreign.py",
        "env/bin/tool.py",
        "other/site-packages/installed.py",
        "other/lib/python3.12/standard.py",
        "vendor/vendored.py",
    ],
)
def test_code_that_only_seems_to_lie_in_the_project_is_not_its_own(mark, file):
    assert Project.of_a_replay().holds(Path("src/package/inner.py"))
    assert not Project.of_a_replay().holds(Path(file))


def test_the_home_folder_is_no_project_even_under_version_control(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in (".git", "Downloads", "work"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "work")
    assert Project.of_a_replay().root == tmp_path / "work"
    monkeypatch.chdir(tmp_path)
    assert Project.of_a_replay().holds(Path("mine.py"))
    assert not Project.of_a_replay().holds(Path("Downloads/theirs.py"))


@pytest.mark.parametrize(
    "target",
    [
        "subprocess:call",
        "library.inner:count",
        "linked.foreign:count",
        "mine:call",
        "link.py:count",
        *(
            pytest.param(target, marks=pytest.mark.slow)
            for target in [
                "builtins:eval",
                "os:system",
                "installed:count",
                "mine:os.system",
                "mine.py:subprocess.call",
                "mine:Popen",
                "mine:shell",
                "mine:Child.communicate",
                "mine:count.__globals__.get",
            ]
        ),
    ],
)
def test_a_saved_file_runs_no_foreign_code(cli, mark, counterexample, target):
    save_as(counterexample, target)
    done = cli("replay found.json")
    assert (done.status, f"give it again with --target {target}" in done.err) == (2, True)
    assert not mark.exists()


def test_a_saved_folder_outside_the_project_is_not_searched(cli, mark, counterexample):
    (mark.parent / "outside/mine.py").write_text((mark.parent / "outside/foreign.py").read_text())
    save_as(counterexample, "mine:count", folder="../outside")
    assert cli("replay found.json").status == 1
    assert not mark.exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    "target", ["mine.py:count", "mine:decorated", "mine:counter", "mine:bound", "package.inner:count"]
)
def test_the_projects_own_code_replays_also_from_a_subfolder(cli, mark, counterexample, monkeypatch, target):
    save_as(counterexample, target)
    monkeypatch.chdir("vendor")
    assert cli("replay ../found.json").status == 1


def test_the_command_that_an_audit_prints_gives_a_foreign_target_again(cli, mark):
    found = audit("foreign:count", **TABLE, save="found.json")
    assert found.command == "ada-verify replay found.json --target foreign:count"
    assert cli("", *shlex.split(found.command)[1:]).status == 1


AUDIT = '[[audit]]\ncolumns = "x=0..1"\nneighbours = "add-remove"\nepsilon = 1\n'
MECHANISM = '[[mechanism]]\nname = "mine"\nnoise = "Laplace(0, 1)"\nn = 2\nk = 1\n'


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (AUDIT + 'target = "foreign:count"', "not defined in your project"),
        (AUDIT + 'command = "touch ../mark"', "may not give a command"),
        (AUDIT + 'target = "mine:count"\nscheduler = "inproc://unused"', "may not give a scheduler"),
        (AUDIT + 'target = "mine:count"\nsave = "../found.json"', "may save only"),
        (AUDIT + 'target = "mine:count"\nsave = "README.md"', "may save only"),
        (MECHANISM + 'target = "foreign:count"', "not defined in your project"),
        (AUDIT + 'target = "mine:call"', "not defined in your project"),
    ],
)
def test_a_statements_file_reaches_nothing_outside_its_project(mark, table, message):
    Path("mine.toml").write_text(table)
    with pytest.raises(InputError, match=message):
        check("mine.toml", jobs=1)
    assert not mark.exists()


@pytest.mark.parametrize("subject", ['target = "mine:count"', 'command = "unused"'])
@pytest.mark.parametrize("files", ['data = "../other.csv"', 'pair = ["own.csv", "link.csv"]'])
def test_a_statements_file_reads_no_table_outside_its_project(mark, subject, files):
    Path("../other.csv").write_text("secret\n1\n")
    Path("own.csv").write_text("x\n1\n")
    Path("link.csv").symlink_to("../other.csv")
    Path("mine.toml").write_text(f"{AUDIT}{subject}\n{files}")
    with pytest.raises(InputError, match="may read only tables within") as refusal:
        check("mine.toml", jobs=1)
    assert "secret" not in str(refusal.value)
