"""The pool of workers."""

import os
import subprocess
import sys
import threading

import pytest

from ada_verify.common.processes import process_pool
from ada_verify.common.worker_process import WorkerDied

LEAVES_TASKS = """
import time
from ada_verify.common.processes import process_pool

with process_pool(1) as submit:
    submit(int).result()
    futures = [submit(time.sleep, 600) for _ in range(20)]
    assert futures[-1].cancel()
"""


def test_a_pool_with_cancelled_and_running_tasks_ends_at_once_and_in_silence():
    ended = subprocess.run([sys.executable, "-c", LEAVES_TASKS], capture_output=True, text=True, timeout=120)
    assert (ended.returncode, ended.stderr) == (0, "")


BARS_IN_WORKERS = """
from ada_verify.common.processes import in_parallel
from ada_verify.common.progress import progress_bar

def work():
    progress_bar("working", total=1, unit="tasks", shown=False).close()

print(len(list(in_parallel([work, work], jobs=2))))
"""


def test_workers_that_made_progress_bars_leave_no_warning():
    done = subprocess.run([sys.executable, "-c", BARS_IN_WORKERS], capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("2\n", "")


def test_a_pool_leaves_no_thread_that_an_exit_could_cut_off():
    earlier = set(threading.enumerate())
    for _ in range(2):
        with process_pool(1) as submit:
            submit(int).result()
        assert set(threading.enumerate()) <= earlier


def test_an_exception_comes_back_with_the_place_where_it_was_raised():
    def divide():
        return 1 / 0

    with process_pool(1) as submit:
        error = submit(divide).exception()
        assert isinstance(error, ZeroDivisionError)
        assert "in divide" in str(error.__cause__)
        assert isinstance(submit(threading.Lock).exception(), TypeError)
        assert isinstance(submit(input).exception(), EOFError)
        assert submit(os.write, 1, b"printing does not garble a reply").result() == 32


def test_a_death_is_reported_with_its_status_even_if_a_forked_copy_lives_on():
    def fork_and_exit():
        os._exit(3) if os.fork() else threading.Event().wait()

    with process_pool(1) as submit, pytest.raises(WorkerDied, match="exit status 3"):
        submit(fork_and_exit).result()
