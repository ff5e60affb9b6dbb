import gc
import signal
import subprocess
import sys
import time
import weakref

import numpy as np
import pytest

from ada_verify import assert_keeps_promise
from ada_verify.targets.watchdog import Watchdog


def test_work_that_was_looked_at_is_freed_without_waiting_for_the_garbage_collector():
    def slow_work():
        sample = np.zeros(10)
        time.sleep(0.3)
        return weakref.ref(sample)

    gc.disable()
    try:
        assert Watchdog(timeout=60).run(slow_work)() is None
    finally:
        gc.enable()


@pytest.fixture
def set_alarm():
    def set_it(handler, *timer):
        signal.signal(signal.SIGALRM, handler)
        signal.setitimer(signal.ITIMER_REAL, *timer)

    handler, timer = signal.getsignal(signal.SIGALRM), signal.getitimer(signal.ITIMER_REAL)
    yield set_it
    set_it(handler, *timer)


class Slow:
    def __init__(self, sample, rng):
        pass

    def answer(self, query):
        time.sleep(600)


QUERIES = {"target": Slow, "n": 10, "k": 1}
TABLES = {"target": lambda data: time.sleep(600), "columns": "x=0..1", "neighbours": "replace"}


@pytest.mark.parametrize(
    ("options", "raised"),
    [
        (QUERIES, pytest.fail.Exception),  # This is what pytest-timeout raises.
        (QUERIES, TimeoutError),
        (TABLES, pytest.fail.Exception),
        ({**QUERIES, "jobs": 2}, TimeoutError),
    ],
)
def test_the_callers_alarm_stops_an_audit_with_the_callers_exception(set_alarm, options, raised):
    def handler(*_):
        raise raised("too slow")

    set_alarm(handler, 0.3)
    with pytest.raises(raised, match="too slow"):
        assert_keeps_promise(**options, epsilon=1)
    assert signal.getsignal(signal.SIGALRM) is handler


def test_the_callers_alarm_runs_down_during_work_that_is_too_short_to_be_looked_at(set_alarm):
    rings = []
    set_alarm(lambda *_: rings.append(1), 0.1)
    for _ in range(20):
        Watchdog(timeout=60).run(lambda: time.sleep(0.01))
    assert rings == [1]


def test_a_repeating_alarm_goes_on_ringing_and_the_work_goes_on_too(set_alarm):
    def work():
        while len(rings) < 3:
            time.sleep(0.01)
        return "done"

    rings = []
    set_alarm(lambda *_: rings.append(1), 0.05, 0.05)
    assert Watchdog(timeout=20).run(work) == "done"
    assert signal.getitimer(signal.ITIMER_REAL)[1] == 0.05


def test_an_alarm_with_no_handler_still_ends_the_process():
    code = (
        "import signal, time; from ada_verify.targets.watchdog import Watchdog; "
        "signal.setitimer(signal.ITIMER_REAL, 0.2); Watchdog(20).run(lambda: time.sleep(600))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == -signal.SIGALRM
