"""Audits of tables from the command line: saving, crashes, other programs, and the examples."""

import json
import runpy
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from ada_verify import InputError, audit, replay

EXAMPLES = Path(__file__).parents[3] / "examples" / "audit_tables"
OPTIONS = "--column x=0..1 --neighbours add-remove --epsilon 1"
COUNT = {"columns": "x=0..1", "neighbours": "add-remove", "epsilon": 1}
PYTHON = f"{shlex.quote(sys.executable)} -S"

FUNCTIONS = """
import enum, os
import numpy as np

own = np.random.default_rng(0)
Key = enum.Enum("Key", "COUNT")

def count(data, rng, scale=0.1):
    return {Key.COUNT: len(data) + rng.laplace(0, scale)}

def aborts_on_no_rows(data, rng):
    return len(data) + rng.laplace() if len(data) else os.abort()

def aborts_by_its_noise(data):
    noisy = len(data) + own.laplace()
    return noisy if noisy > -1 else os.abort()
"""
SERVICE = """
import json, os, random, subprocess, sys, time
with open("pids", "a") as pids:
    print(os.getpid(), file=pids)
for line in sys.stdin:
    request = json.loads(line, parse_constant=sys.exit)
    rows, noise = request["rows"], random.expovariate(1) - random.expovariate(1)
    {body}
    print(json.dumps(len(rows) + noise * request["params"].get("scale", 1)), flush=True)
    {after}
"""
HANGS = 'print(subprocess.Popen(["sleep", "60"]).pid, file=open("pids", "a"), flush=True); time.sleep(60)'


def service(project, body="", after=""):
    project.write("service.py", SERVICE.format(body=body, after=after))
    return f"{PYTHON} service.py"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def all_have_ended(project):
    def running(pid):
        try:
            return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(map(running, (project.path / "pids").read_text().split()))


def test_a_violation_is_saved_and_replayed_and_a_fix_passes(cli, project):
    project.write("f.py", FUNCTIONS)
    found = cli(f"audit f.py:count {OPTIONS} --save found.json --junit found.xml --json")
    assert (found.status, found.json["n"], found.json["command"]) == (1, None, "ada-verify replay found.json")
    assert "answer[<Key.COUNT: 1>]" in found.json["claims"][0]["event"]
    assert "40,000 calls or 180 seconds" in found.json["notes"][0]
    assert "on the first table" in (project.path / "found.xml").read_text()
    assert cli("replay found.json").status == 1
    assert cli("replay found.json --param scale=1 --calls 1000").status == 0


def test_saved_tables_that_are_no_longer_neighbours_are_refused(project):
    audit(lambda data: len(data), **COUNT, save="found.json")
    saved = json.loads((project.path / "found.json").read_text())
    assert replay("found.json", target=len).verdict == "violated"
    saved["content"]["claims"][0]["evidence"]["pair"]["first"] *= 2
    project.write("found.json", json.dumps(saved))
    with pytest.raises(InputError, match="damaged: the tables are not neighbours"):
        replay("found.json", target=len)


@pytest.mark.slow
def test_the_printed_command_repeats_the_audit_with_any_number_of_jobs(cli, project):
    project.write("f.py", FUNCTIONS)
    first = cli(f"audit f.py:count {OPTIONS} --column c=a,b --unit user:2 --rows 1..50 --dirty --json").json
    again = cli("audit --json", *shlex.split(first["command"])[2:], "--jobs", 2).json
    assert (again["claims"], again["calls"]) == (first["claims"], first["calls"])


def test_an_abort_that_depends_on_the_data_is_a_leak(project):
    project.write("f.py", FUNCTIONS)
    result = audit("f.py:aborts_on_no_rows", **COUNT)
    assert (result.verdict, result.commonest_exception) == ("violated", "Crash: the process ended: aborted")


@pytest.mark.slow
def test_an_abort_that_is_itself_private_passes(project):
    """A restart that repeated the module's generator would abort again and again."""
    project.write("f.py", FUNCTIONS)
    result = audit("f.py:aborts_by_its_noise", **COUNT, calls=2000)
    assert result.verdict == "passed"
    assert 10 < result.raised < 0.2 * result.calls


def test_a_program_is_audited_and_replayed_only_when_given_again(cli, project):
    command = service(project)
    found = cli(f"audit {OPTIONS} --dirty --param scale=0.1 --save found.json --json --command", command)
    assert (found.status, found.json["raised"]) == (1, 0)
    assert all_have_ended(project)
    (project.path / "pids").unlink()
    refused = cli("replay found.json")
    assert (refused.status, "give it again with --command" in refused.err) == (2, True)
    assert not (project.path / "pids").exists()
    assert cli("", *shlex.split(found.json["command"])[1:]).status == 1


def test_a_program_that_dies_on_some_tables_leaks(project):
    project.write(
        "service.sh", """while read line; do case "$line" in *'"x": 1.0'*) exit 3;; esac; echo 1; done"""
    )
    result = audit(command="sh service.sh", **COUNT, rows="0..1")
    assert (result.verdict, result.commonest_exception) == (
        "violated",
        "Crash: the process ended: exit status 3",
    )


def test_a_program_that_ends_between_calls_is_restarted(project):
    result = audit(
        command=service(project, after="random.random() < 0.01 and sys.exit()"), **COUNT, calls=1000
    )
    assert (result.verdict, result.raised) == ("passed", 0)
    assert len((project.path / "pids").read_text().split()) > 2


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('print("starting", flush=True)', "wrote 'starting'; it must write one line of JSON"),
        ("print(1)", "a line that was not asked for"),
        (HANGS, "did not answer within 2 s"),
    ],
)
def test_a_program_that_breaks_the_protocol_is_bad_input(project, body, message):
    with pytest.raises(InputError, match=message):
        audit(command=service(project, body=body), **COUNT, timeout=2 if body == HANGS else 30)
    wait_until(lambda: all_have_ended(project))


@pytest.mark.parametrize(
    ("command", "message"), [("no-such-program", "cannot run"), ("false", "exit status 1")]
)
def test_a_program_that_cannot_start_is_bad_input(command, message):
    with pytest.raises(InputError, match=message):
        audit(command=command, **COUNT)


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_program_does_not_outlive_an_audit_that_is_killed(project, jobs):
    # One worker alone takes the first look at the smallest tables, so the program hangs only after that.
    command = service(project, body=f"if len(rows) > 5: {HANGS}")
    words = [*OPTIONS.split(), "--jobs", str(jobs), "--command", command]
    with subprocess.Popen([sys.executable, "-m", "ada_verify", "audit", *words]) as auditing:
        pids = project.path / "pids"
        wait_until(lambda: pids.exists() and len(pids.read_text().split()) >= 2 * jobs)
        auditing.send_signal(signal.SIGKILL)
    wait_until(lambda: all_have_ended(project))


@pytest.mark.slow
def test_on_a_cluster_a_function_may_abort_and_a_program_ends_with_the_audit(project):
    from distributed import LocalCluster

    project.write("f.py", FUNCTIONS)
    with LocalCluster(n_workers=1, threads_per_worker=1, dashboard_address=None) as cluster:
        options = {**COUNT, "scheduler": cluster.scheduler_address}
        assert audit("f.py:aborts_on_no_rows", **options).verdict == "violated"
        assert audit(command=service(project), params={"scale": 0.1}, **options).verdict == "violated"
        wait_until(lambda: all_have_ended(project))


@pytest.mark.slow
def test_the_examples_pass_and_their_mistakes_do_not(cli, project):
    shutil.copytree(EXAMPLES, project.path, dirs_exist_ok=True)
    assert cli("audit").out.endswith("PASSED: 4 of 4 audits passed\n")
    report, claim = runpy.run_path("report.py"), {"neighbours": "add-remove", "epsilon": 1}
    mistakes = [
        {"target": report["histogram"], "params": {"edges_from_data": True}, "columns": "age=0..100"},
        {
            "target": report["Line"],
            "params": {"keep_residual": True},
            "columns": ["x=-1..1", "y=-1..1"],
            "as_": "array",
        },
        {
            "target": report["by_city"],
            "params": {"bound_users": False},
            "columns": ["city=a,b", "spend=0..100"],
            "unit": "user:8",
        },
        {"command": "node service.js", "params": {"scale": 0.3}, "columns": "spend=0..100"},
    ]
    assert [audit(**mistake, **claim).verdict for mistake in mistakes] == ["violated"] * 4


@pytest.mark.parametrize(("form", "given"), [(None, "an array"), ("rows", "a list of rows")])
def test_a_function_that_expects_another_form_is_told_which_it_got(form, given):
    def total(data):
        return data["x"].sum()

    with pytest.raises(InputError, match=f"never answered .* Its data was {given}.* --as "):
        audit(total, **COUNT, as_=form, calls=500)
    assert audit(total, **COUNT, as_="frame").verdict == "violated"
