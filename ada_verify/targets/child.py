"""A process that is spoken to in lines. It, and all that it starts, ends when we do, however that happens."""

import os
import select
import signal
import subprocess
import time
import weakref
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ada_verify.common.worker_process import ending_of
from ada_verify.errors import InputError
from ada_verify.game.outcomes import CRASH, Raised

MAX_LINE_BYTES = 10_000_000
_TICK_MS = 100
# Leads the child's process group. Its input closes when we end, and it then kills the group.
_SUPERVISOR = ("/bin/sh", "-c", "read line; kill -s KILL 0")


class NoReply(Exception):
    """The child is alive, and has not written a line in time."""


class ChildProcess:
    """Start it with `execute`. If `quiet`, what it writes to stderr is dropped."""

    def __init__(self, *, quiet: bool) -> None:
        if os.name != "posix":
            raise InputError("running a target in a process of its own needs Linux or macOS")
        self._quiet = quiet
        # We keep our copy of the child's end of its input, to see what it leaves unread.
        (self._its_input, self._requests), (self._replies, self._its_output) = os.pipe(), os.pipe()
        self._supervisor = subprocess.Popen(
            _SUPERVISOR, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, process_group=0
        )
        self._open = [self._its_input, self._requests, self._replies, self._its_output]
        self._processes: list[subprocess.Popen[bytes]] = []
        self.close = weakref.finalize(self, _end, self._supervisor, self._open, self._processes)
        self._received, self._sent = bytearray(), 0
        os.set_blocking(self._requests, False)

    def execute(
        self, words: Sequence[str], folder: Path, environment: Mapping[str, str] | None = None
    ) -> None:
        process = subprocess.Popen(
            words,
            cwd=folder,
            env=environment,
            stdin=self._its_input,
            stdout=self._its_output,
            stderr=subprocess.DEVNULL if self._quiet else None,
            process_group=self._supervisor.pid,
        )
        self._processes.append(process)
        os.close(self._open.pop())

    def exchange(self, request: bytes, timeout: float) -> bytes | Raised:
        """Send the request, which may be empty, and give the next line or else how the child ended."""
        deadline, silent, self._sent = time.monotonic() + timeout, False, 0
        while (end := self._line_end()) < 0:
            if len(self._received) > MAX_LINE_BYTES:
                raise InputError(f"the target wrote a line of more than {MAX_LINE_BYTES:,} bytes")
            if time.monotonic() > deadline:
                raise NoReply
            to_read, to_write = (
                None if silent else self._replies,
                self._requests if self._sent < len(request) else None,
            )
            ready = _ready(to_read, to_write, 1 if silent else _TICK_MS)
            if self._requests in ready:
                self._sent += os.write(self._requests, memoryview(request)[self._sent :])
            if self._replies in ready:
                self._received += (chunk := os.read(self._replies, 1 << 20))
                if silent := not chunk:
                    self._received += b"\n" if self._received else b""  # The last line may lack its end.
            elif (
                not ready
                and (status := self._processes[0].poll()) is not None
                and not _ready(to_read, None, 0)
            ):
                return crash(status)
        line = bytes(self._received[:end])
        del self._received[: end + 1]
        return line

    @property
    def has_spoken(self) -> bool:
        """Whether it has written anything, besides blank space, that `exchange` has not yet given."""
        if _ready(self._replies, None, 0):
            self._received += os.read(self._replies, 1 << 20)
        return bool(self._received.strip())

    def left_request_unread(self) -> bool:
        """Once it has ended: whether it took no byte of the last request."""
        waiting = _ready(self._its_input, None, 0) and os.read(self._its_input, self._sent)
        return len(waiting or b"") == self._sent

    def _line_end(self) -> int:
        if self._received[:1].isspace():
            self._received = self._received.lstrip()  # Blank lines say nothing.
        return self._received.find(b"\n")


def _ready(readable: int | None, writable: int | None, milliseconds: int) -> set[int]:
    watched = select.poll()
    for descriptor, event in ((readable, select.POLLIN), (writable, select.POLLOUT)):
        if descriptor is not None:
            watched.register(descriptor, event)
    return {descriptor for descriptor, _ in watched.poll(milliseconds)}


def crash(status: int) -> Raised:
    return Raised(CRASH, f"the process ended: {ending_of(status)}")


def _end(
    supervisor: "subprocess.Popen[bytes]", descriptors: list[int], processes: "list[subprocess.Popen[bytes]]"
) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(supervisor.pid, signal.SIGKILL)
    for descriptor in descriptors:
        os.close(descriptor)
    with supervisor:
        for process in processes:
            process.kill()  # It may have left the group.
            process.wait()
