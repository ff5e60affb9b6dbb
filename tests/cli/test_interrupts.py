"""Ctrl-C and SIGTERM end a command with their own status, no traceback, and no process left behind."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

EXPLORE = "explore gaussian --param sigma=0.01 --n 10000 --k 1000 --runs 100000 --jobs 2"


def started(arguments):
    return psutil.Popen(
        [sys.executable, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def workers_of(process, busy_for):
    while True:
        assert process.poll() is None
        workers = [each for each in process.children() if "worker_process" in " ".join(each.cmdline())]
        if workers and max(each.cpu_times().user for each in workers) >= busy_for:
            return process.children()
        time.sleep(0.01)


@pytest.mark.parametrize(
    ("line", "busy_for", "stop", "status"),
    [
        (EXPLORE, 0, signal.SIGINT, 130),
        (EXPLORE, 1, signal.SIGINT, 130),
        pytest.param("check --jobs 2", 0, signal.SIGINT, 130, marks=pytest.mark.slow),
        pytest.param("check --jobs 2", 1, signal.SIGTERM, 143, marks=pytest.mark.slow),
        (EXPLORE, 1, signal.SIGKILL, -signal.SIGKILL),
    ],
)
@pytest.mark.slow
def test_a_signal_ends_the_command_and_its_workers(line, busy_for, stop, status):
    with started(["-m", "ada_verify", *line.split()]) as process:
        children = workers_of(process, busy_for)
        # A terminal sends Ctrl-C to the whole group.
        (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
        out, errors = process.communicate(timeout=120)
    assert (process.returncode, out) == (status, "")
    assert stop == signal.SIGKILL or errors.strip() == "interrupted"
    _, alive = psutil.wait_procs(children, timeout=1)
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []


@pytest.mark.parametrize(
    "afterwards", ["pass", "time.sleep(60); print('slept', file=sys.stderr)", "raise ValueError"]
)
def test_an_interrupt_that_a_library_swallows_still_counts(afterwards):
    code = f"""
import signal, sys, time
from ada_verify.cli import main

class Careless:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

@main.cli.command()
def swallow():
    Careless()
    {afterwards}

main.main()
"""
    with started(["-c", code, "swallow"]) as process:
        errors = process.communicate(timeout=120)[1]
    assert (process.returncode, errors.strip()) == (130, "interrupted")
