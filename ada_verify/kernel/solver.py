"""Running z3, so that its answer depends on no earlier call, no signal and no other load on the machine."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import Literal

import z3

# "polynomial" is complete for real polynomials. "mixed" also knows integers, and that equal arguments
# give equal values, but may give up on products. "linear" is "mixed" with products left unknown.
Method = Literal["linear", "mixed", "polynomial"]


@lru_cache(maxsize=4096)
def solve(script: str, method: Method, effort: int) -> str:
    """One of sat, unsat and unknown. Side conditions repeat often, hence the cache."""
    with _signals_deferred():
        # Most linear problems take less time than a new context. What one with a past decides in a tenth of
        # the effort, a new one would too.
        answer = (
            _check(script, method, effort // 10 + 1, _reused.context) if method == "linear" else "unknown"
        )
        return _check(script, method, effort, z3.Context()) if answer == "unknown" else answer


def _check(script: str, method: Method, effort: int, context: z3.Context) -> str:
    solver = (
        z3.Tactic("qfnra-nlsat", context).solver() if method == "polynomial" else z3.SimpleSolver(context)
    )
    solver.set("rlimit", effort, "ctrl_c", False)
    solver.from_string(script)
    return str(solver.check())


@contextmanager
def _signals_deferred() -> Iterator[None]:
    """An exception from a signal's handler is lost in z3's finalisers, and disguised by its ctypes calls."""
    received: list[int] = []
    handled = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    usual = {number: handler for number in handled if callable(handler := signal.getsignal(number))}
    try:
        for number in usual:
            signal.signal(number, lambda arrived, _: received.append(arrived))
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
        for arrived in received:
            signal.raise_signal(arrived)


class _Reused(threading.local):
    """A context serves one thread."""

    @cached_property
    def context(self) -> z3.Context:
        return z3.Context()


_reused = _Reused()
