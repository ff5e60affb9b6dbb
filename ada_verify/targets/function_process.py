"""The process in which a function of a table runs, so that its crash is an outcome like any other.

Each message is one line, a pickle in base 64. The first request is a `Start`, and each later one is a call.
The first process simply runs the function. If that crashes, more crashes are likely, so the next process
imports the function once and lets forked copies of itself run it. It does so only where a fork is safe: on
Linux, while it has a single thread. Elsewhere every crash costs a new process.
"""

import faulthandler
import importlib
import io
import os
import pickle
import sys
from base64 import b64decode, b64encode
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from ada_verify.common.worker_process import take_standard_streams
from ada_verify.errors import InputError, described
from ada_verify.targets.child import crash
from ada_verify.targets.fresh_code import import_from_source
from ada_verify.targets.loading import unpickled_target
from ada_verify.targets.reseeding import generators, reseed, reseed_new

# Asks for a new copy after a crash. The line end in front closes any request that the crash cut short.
RESTART = b"\nrestart\n"
# Stands before the report of a copy's crash, to part it from any reply that the crash cut short.
CRASH_MARK = b"!"

# Looking for generators is slow, so those that a function makes on first use are sought after these calls.
_CALLS_WATCHED = (1, 16)


class Start(NamedTuple):
    """The pickled target, and after a crash the modules that the function had imported."""

    target: bytes
    after_a_crash: bool
    modules: Sequence[str]


@dataclass(frozen=True, repr=False)
class _Key:
    """Stands in for a key of the user's own class, which the other process may not have imported."""

    text: str

    def __repr__(self) -> str:
        return self.text


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        ours = type(value).__module__.partition(".")[0] in ("ada_verify", "array", "builtins")
        return NotImplemented if ours else (_Key, (repr(value),))


def encoded(message: object) -> bytes:
    _Pickler(buffer := io.BytesIO()).dump(message)
    return b64encode(buffer.getvalue()) + b"\n"


def decoded(line: bytes) -> Any:
    return pickle.loads(b64decode(line))


def main() -> None:
    requests, replies = take_standard_streams()
    _Server(requests, replies).run()
    os._exit(1)


class _Server:
    def __init__(self, requests: BinaryIO, replies: BinaryIO) -> None:
        self._requests, self._replies = requests, replies
        self._known_modules = set(sys.modules)

    def run(self) -> None:
        import resource

        # A crash is routine here, so it leaves no core file and no stack dump.
        faulthandler.disable()
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        import_from_source()
        try:
            start: Start = decoded(self._requests.readline())
            loaded = unpickled_target(start.target).load_here()
            for module in start.modules:
                with suppress(Exception):
                    importlib.import_module(module)
            seen = generators()
            if start.after_a_crash and _can_fork():
                self._fork_until_in_a_copy()
            self._answer_calls(loaded, seen, watched=() if start.after_a_crash else _CALLS_WATCHED)
        except (Exception, KeyboardInterrupt) as error:
            self._send(InputError(str(error) if isinstance(error, InputError) else described(error)))

    def _fork_until_in_a_copy(self) -> None:
        """Returns only in a copy. The original waits, reports the copy's end, and forks again when asked."""
        while copy := os.fork():
            status = os.waitstatus_to_exitcode(os.waitpid(copy, 0)[1])
            self._replies.write(CRASH_MARK + encoded((crash(status), [])))
            self._replies.flush()
            if not any(line.strip() == RESTART.strip() for line in self._requests):
                os._exit(0)

    def _answer_calls(self, loaded: Callable[..., Any], seen: dict[int, Any], watched: Sequence[int]) -> None:
        reseed(seen.values())  # They must not repeat the draws of another process.
        self._send(None)
        for calls, line in enumerate(self._requests, 1):
            tables, index, seed = decoded(line)
            if tables is not None:
                call = loaded(tables)
            reply = call(index, seed)
            if calls in watched:
                reseed_new(seen)
            self._send(reply)

    def _send(self, reply: object) -> None:
        """Each reply also names the modules that were imported since the last one."""
        imported = []
        if len(self._known_modules) != len(sys.modules):
            imported = [name for name in [*sys.modules] if name not in self._known_modules]
            self._known_modules = set(sys.modules)
        self._replies.write(encoded((reply, imported)))
        self._replies.flush()


def _can_fork() -> bool:
    """A fork copies the locks that other threads hold, and on macOS it breaks system libraries."""
    threads = Path("/proc/self/task")
    return sys.platform == "linux" and threads.is_dir() and len(list(threads.iterdir())) == 1
