"""Neither a signal nor a busy machine changes what z3 answers."""

import signal
import threading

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


def test_z3_is_limited_by_its_own_steps_and_by_no_clock(monkeypatch):
    told = []
    monkeypatch.setattr(z3.Solver, "set", lambda _, *settings: told.append(settings))
    solver.solve.__wrapped__("", "mixed", 500)
    solver.solve.__wrapped__("", "linear", 500)
    assert told == [("rlimit", 500, "ctrl_c", False), ("rlimit", 51, "ctrl_c", False)]
