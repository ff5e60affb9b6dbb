"""A function of a table in a process of its own, where it may crash."""

from contextlib import closing

import pytest

from ada_verify import InputError, audit
from ada_verify.game.outcomes import Raised
from ada_verify.targets.functions import FunctionTarget
from ada_verify.targets.table_data import DataTable

COUNT = {"columns": "x=0..1", "neighbours": "add-remove", "epsilon": 1}
TABLES = [DataTable(("x",), ("float64",), ((0.0,),) * rows) for rows in (0, 1)]
CRASH = Raised("Crash", "the process ended: exit status 3")
FUNCTIONS = """
import os, threading

imported_in = os.getpid()
if os.path.exists("threaded"):
    threading.Thread(target=threading.Event().wait, daemon=True).start()

def is_forked(data):
    return os.getpid() != imported_in if len(data) else os._exit(3)

def always_exits(data):
    os._exit(3)

def needs_rows(data, rng):
    return len(data) + rng.laplace() if len(data) >= 10 else os._exit(3)
"""


@pytest.mark.parametrize("threaded", [False, True])
def test_only_a_process_with_one_thread_is_forked(project, threaded):
    project.write("f.py", FUNCTIONS)
    if threaded:
        project.write("threaded", "")
    with closing(FunctionTarget("f.py:is_forked", form="frame", timeout=60).load()) as loaded:
        call = loaded(TABLES)
        replies = [call(index, 0) for index in (1, 0, 1, 0, 1)]
    assert replies == [False, CRASH, not threaded, CRASH, not threaded]


@pytest.mark.parametrize(
    "target", [{"target": "f.py:always_exits"}, {"command": "sh -c 'read line; exit 3'"}], ids=str
)
@pytest.mark.slow
def test_a_target_that_always_crashes_is_soon_bad_input(project, target):
    project.write("f.py", FUNCTIONS)
    with pytest.raises(InputError, match=r"never answered in [12]?\d\d runs: .*exit status 3"):
        audit(**target, **COUNT)


@pytest.mark.slow
def test_a_function_that_crashes_only_on_small_tables_leaks(project):
    project.write("f.py", FUNCTIONS)
    assert audit("f.py:needs_rows", **COUNT).verdict == "violated"
