"""Running a search in a process of its own, so that a time limit holds inside native code too."""

import faulthandler
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from tempfile import TemporaryFile
from typing import IO, TypeVar

from ada_verify.proofs.statements.result import ProveResult

Question = TypeVar("Question")
Result = TypeVar("Result", bound=ProveResult)

DEFAULT_ROUNDS = 4
# Far beyond what the default work takes. They end a single step that runs away in native code.
_BACKSTOP_SECONDS, _BACKSTOP_CPU_SECONDS = 1200, 120
_MOST_BYTES = 4 * 2**30
_GRACE = 5


def in_worker(
    search: Callable[[Question, int | None], Iterable[Result]],
    question: Question,
    known: tuple[Result, ...],
    timeout: float | None,
) -> list[Result]:
    """`search(question, rounds)` yields results. Each replaces the one of the same name in `known`.

    `search` must be a function at the top level of a module, so that it can be pickled.
    """
    command = [sys.executable, "-P", "-m", __name__]
    # The worker finds the same packages, and orders its sets the same way in every run.
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "PYTHONHASHSEED": "0"}
    seconds = timeout or _BACKSTOP_SECONDS
    with TemporaryFile() as out, TemporaryFile() as errors:
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=out, stderr=errors, env=environment, bufsize=0
        ) as worker:
            try:
                with suppress(OSError):  # It has ended already, and its status will say so.
                    pickle.dump((search, question, timeout), worker.stdin)  # type: ignore[arg-type]
                note = _complaint(errors, worker.returncode) if worker.wait(seconds) else None
            except subprocess.TimeoutExpired:
                note = f"stopped at the time limit of {seconds:g} s"
            finally:
                worker.kill()
        latest = {result.name: result for result in known}
        out.seek(0)
        with suppress(EOFError, pickle.UnpicklingError):
            while result := pickle.load(out):
                latest[result.name] = result
    return [
        replace(result, reason=f"{result.reason} ({note})")
        if note and result.verdict in ("undecided", "assumed")
        else result
        for result in latest.values()
    ]


def _complaint(errors: IO[bytes], status: int) -> str:
    if -status in (getattr(signal, name, None) for name in ("SIGXCPU", "SIGKILL")):
        return f"the search was killed, as it is after {_BACKSTOP_CPU_SECONDS} s of processor time"
    errors.seek(0)
    last = errors.read().decode(errors="replace").strip().splitlines()[-1:]
    return f"the search broke off: {last[0][:200] if last else f'status {status}'}"


def _follow_parent() -> None:
    os.read(0, 1)  # Nothing more is sent: the pipe closes when the parent ends.
    os._exit(1)


def _limit(name: str, most: int) -> None:
    """Windows has no such limits, macOS refuses the one on memory, and a lower one may be in force."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(getattr(resource, name), (most, most))


def main() -> None:
    sys.setrecursionlimit(10_000)
    gc.set_threshold(200_000)  # The search keeps nearly all that it makes.
    search, question, timeout = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_follow_parent, daemon=True).start()
    out = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Native libraries print their complaints to standard output.
    faulthandler.dump_traceback_later((timeout or _BACKSTOP_SECONDS) + _GRACE, exit=True)
    _limit("RLIMIT_AS", _MOST_BYTES)
    if timeout is None:
        _limit("RLIMIT_CPU", _BACKSTOP_CPU_SECONDS)
    for result in search(question, None if timeout else DEFAULT_ROUNDS):
        out.write(pickle.dumps(result))
        out.flush()
    os._exit(0)  # Taking the search's tables apart would only cost time.


if __name__ == "__main__":
    main()
