"""Neither a signal nor a busy machine changes what z3 answers."""

import signal
import threading
import time
from fractions import Fraction
from types import SimpleNamespace

import pytest
import z3

from ada_verify.kernel import solver
from ada_verify.kernel.arithmetic import arithmetic
from ada_verify.kernel.syntax import reals

x, y = reals("x y")


@pytest.mark.parametrize("delay", [0.003 * k for k in range(1, 21)])
def test_no_interrupt_is_lost(delay):
    def prove_until_interrupted():
        timer.start()
        for bound in range(3000):
            arithmetic(x**2 + y**2 + bound >= 2 * x * y)

    solver.solve.cache_clear()
    timer = threading.Timer(delay, signal.raise_signal, [signal.SIGINT])
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            prove_until_interrupted()
    finally:
        timer.join()
        signal.signal(signal.SIGINT, usual)


def test_an_interrupt_in_a_finaliser_arrives_and_leaves_no_answer_behind(monkeypatch):
    usual, finalise = signal.signal(signal.SIGINT, signal.default_int_handler), z3.Solver.__del__
    with monkeypatch.context() as patch:
        patch.setattr(z3.Solver, "__del__", lambda self: (finalise(self), signal.raise_signal(signal.SIGINT)))
        with pytest.raises(KeyboardInterrupt):
            arithmetic(x**4 + 7 > 0)
    signal.signal(signal.SIGINT, usual)
    assert arithmetic(x**4 + 7 > 0).hypotheses == ()


def test_time_spent_waiting_for_the_processor_is_given_back(monkeypatch):
    check = solver._check

    def starved(*arguments):
        if arguments[-1] > 0.3:
            return check(*arguments[:-1])
        time.sleep(float(arguments[-1]))
        return "unknown"

    monkeypatch.setattr(solver, "_check", starved)
    assert arithmetic(x**6 + 7 > 0, cpu_seconds=Fraction(1, 5)).hypotheses == ()


@pytest.mark.parametrize(
    ("tries", "limits"),
    [
        ([(100, 90)], [100]),  # It had nearly all of its processor time.
        ([(89, 10)], [100]),  # It ran out of steps before it ran out of time.
        ([(90, 65), (1, 1)], [100, 200]),
        ([(100, 1), (800, 0), (1, 1)], [100, 800, 6400]),
    ],
)
def test_z3_gets_more_time_only_when_other_programs_took_its_share(monkeypatch, tries, limits):
    """Each try is the seconds that pass by the clock, and those that z3 gets of them."""
    clocks, given = SimpleNamespace(wall=7 * 10**9, processor=3 * 10**9), []

    def undecided(script, method, effort, context, seconds):
        waited, used = tries[len(given)]
        clocks.wall += waited * 10**9
        clocks.processor += used * 10**9
        given.append(seconds)
        return "unknown"

    fake = SimpleNamespace(monotonic_ns=lambda: clocks.wall, thread_time_ns=lambda: clocks.processor)
    monkeypatch.setattr(solver, "time", fake)
    monkeypatch.setattr(solver, "_check", undecided)
    assert solver.solve.__wrapped__("", "mixed", 1, Fraction(100)) == "unknown"
    assert given == limits


def test_z3_is_told_its_limits_and_leaves_interrupts_to_python(monkeypatch):
    told = []
    monkeypatch.setattr(z3.Solver, "set", lambda _, *settings: told.append(settings))
    solver.solve.__wrapped__("", "mixed", 500, Fraction(3, 2))
    solver.solve.__wrapped__("", "linear", 500, None)
    assert told == [("rlimit", 500, "ctrl_c", False, "timeout", 1500), ("rlimit", 51, "ctrl_c", False)]
