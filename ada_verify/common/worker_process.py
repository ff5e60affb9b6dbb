"""A fresh Python process that runs the calls sent to it. It ignores Ctrl-C, and never outlives its parent.

`multiprocessing` does not fit: it either forks a process that has threads or runs the caller's script again,
and a Dask worker may not use it. Installing loky beside joblib would replace the start method of joblib's own
copy, in every program that imports both.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, BinaryIO, TypeVar

T = TypeVar("T")

# The workers share the cores among themselves, so a numerical library's own threads would only compete.
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


class WorkerDied(Exception):
    """The process ended with this `status`, after it had worked on a call for so many `seconds`."""

    def __init__(self, status: int, seconds: float) -> None:
        super().__init__(status, seconds)
        self.status, self.seconds = status, seconds

    def __str__(self) -> str:
        return f"a worker process ended: {ending_of(self.status)}"


class _WorkerTraceback(Exception):
    """Is the cause of an exception from a worker, so that a traceback shows where that one was raised."""


def ending_of(status: int) -> str:
    """A process's return code in words."""
    return f"exit status {status}" if status >= 0 else (signal.strsignal(-status) or "a signal").lower()


def python_command(module: str) -> list[str]:
    """The command that runs a module's `main()` in a new interpreter, which finds the same packages."""
    code = f"import sys; sys.path[:] = sys.argv[1:]; del sys.argv[1:]; from {module} import main; main()"
    return [sys.executable, "-c", code, *map(str, sys.path)]


def worker_environment() -> dict[str, str]:
    return {**os.environ, **_ONE_THREAD}


def take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Reserve stdin and stdout for the parent. Other code then reads nothing, and prints to stderr."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, replies


class WorkerProcess:
    """It takes one call at a time. Any thread may `kill` it."""

    def __init__(self) -> None:
        self._death: WorkerDied | None = None
        # Ctrl-C goes to the terminal's process group, so a worker has a group of its own.
        self._process = subprocess.Popen(
            python_command(__name__),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=worker_environment(),
            process_group=0 if os.name == "posix" else None,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """What the function returns or raises in the worker. Raises `WorkerDied` if the process ends."""
        import cloudpickle

        requests, replies = self._process.stdin, self._process.stdout
        assert requests
        assert replies
        request, start = cloudpickle.dumps((function, arguments)), time.monotonic()
        try:
            pickle.dump(request, requests)
            requests.flush()
            reply = pickle.load(replies)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.kill()
            # Later calls report the same death, since only the first knows how long the process had worked.
            self._death = self._death or WorkerDied(self._process.wait(), time.monotonic() - start)
            raise self._death from None
        outcome: tuple[T, BaseException | None, str] = pickle.loads(reply)
        result, error, trace = outcome
        if error is not None:
            raise error from _WorkerTraceback(trace)
        return result

    def kill(self) -> None:
        """End the process, and those that it has started."""
        if os.name == "posix" and self._process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()

    def close(self) -> None:
        """Kill it and free its pipes."""
        self.kill()
        with suppress(OSError), self._process:  # A request may be left half sent.
            pass
        self._process.wait()


def main() -> None:
    requests, replies = take_standard_streams()
    if hasattr(os, "register_at_fork"):
        # A forked copy that kept the pipe open would hide this process's death from its parent.
        os.register_at_fork(after_in_child=lambda: os.dup2(0, replies.fileno()))
    waiting: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_receive, args=(requests, waiting), daemon=True).start()
    while True:
        pickle.dump(_reply_to(waiting.get()), replies)
        replies.flush()


def _receive(requests: BinaryIO, waiting: SimpleQueue[bytes]) -> None:
    """The pipe closes when the parent ends, and the worker then ends too, even in the middle of a call."""
    try:
        while True:
            waiting.put(pickle.load(requests))
    finally:
        if os.name == "posix":
            os.killpg(0, signal.SIGKILL)
        os._exit(1)


def _reply_to(request: bytes) -> bytes:
    import cloudpickle

    try:
        function, arguments = pickle.loads(request)
        return bytes(cloudpickle.dumps((function(*arguments), None, "")))
    except BaseException as error:
        trace = f"\n{traceback.format_exc()}"
        try:
            return bytes(cloudpickle.dumps((None, error, trace)))
        except (pickle.PicklingError, TypeError):
            return pickle.dumps((None, RuntimeError(repr(error)), trace))
