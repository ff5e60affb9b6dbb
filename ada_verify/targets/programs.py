"""A program in any language as a target: one line of JSON goes in, and one comes out."""

import json
import reprlib
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ada_verify.errors import InputError
from ada_verify.game.contract import Factory
from ada_verify.game.outcomes import Raised
from ada_verify.targets.child import ChildProcess, NoReply
from ada_verify.targets.functions import Caller, Reply, hang, read_reply
from ada_verify.targets.loading import Target
from ada_verify.targets.table_data import DataTable, Form

_PROTOCOL = "it must write one line of JSON for each line that it reads, and anything else to stderr"
# A program that cannot start ends at once, every time.
_FAILED_STARTS = 3


@dataclass(frozen=True, kw_only=True)
class ProgramTarget(Target):
    """`source` is the command. It is split as a shell would split it, and run in `folder` with no shell."""

    form: Form
    timeout: float

    def __post_init__(self) -> None:
        try:
            words = isinstance(self.source, str) and shlex.split(self.source)
        except ValueError as error:
            raise InputError(f"cannot read the command {self.source!r}: {error}") from error
        if not words:
            raise InputError(f"the command must be text such as 'node service.js', not {self.source!r}")
        self._require_named_params()
        self.params_as_json()

    @property
    def command(self) -> str:
        return self.name

    @property
    def runs_in_the_caller(self) -> bool:
        return True

    @property
    def has_name(self) -> bool:
        """No file may name a command to run."""
        return False

    def load(self) -> Factory:
        return _Program(self)


class _Program:
    def __init__(self, target: ProgramTarget) -> None:
        self._target = target
        self._child: ChildProcess | None = None
        self._has_crashed = False
        self._start()

    def __call__(self, tables: Sequence[DataTable]) -> Caller:
        params, form = self._target.params_as_json(), self._target.form
        requests = [f'{{"rows": {table.as_json(form)}, "params": {params}}}\n'.encode() for table in tables]
        return partial(self._call, tables, requests)

    def close(self) -> None:
        if self._child:
            self._child.close()
        self._child = None

    def _call(self, tables: Sequence[DataTable], requests: list[bytes], index: int, _seed: int) -> Reply:
        try:
            line = self._ask(requests[index])
        except NoReply:
            self.close()
            raise hang(self._target.name, tables[index], self._target.timeout) from None
        except BaseException:
            self.close()  # If it is still at work, its reply would be taken for the next.
            raise
        if isinstance(line, Raised):
            return line
        try:
            return read_reply(json.loads(line))
        except (ValueError, RecursionError):
            shown = reprlib.Repr()
            shown.maxstring = 80
            raise self._misspoke(shown.repr(line.decode(errors="replace"))) from None

    def _ask(self, request: bytes) -> bytes | Raised:
        """A program that ended before it read anything did not crash on this table, and is asked again."""
        for _ in range(_FAILED_STARTS):
            child = self._child or self._start()
            if child.has_spoken:
                raise self._misspoke("a line that was not asked for")
            line = child.exchange(request, self._target.timeout)
            if isinstance(line, bytes):
                return line
            untouched, self._has_crashed = child.left_request_unread(), True
            self.close()
            if not untouched:
                return line
            ending = line.message
        raise InputError(f"the command {self._target.name!r} does not read its input: {ending}")

    def _start(self) -> ChildProcess:
        self._child = child = ChildProcess(quiet=self._has_crashed or self._target.quiet)
        try:
            child.execute(shlex.split(self._target.name), self._target.folder)
        except (OSError, ValueError) as error:
            self.close()
            raise InputError(
                f"cannot run {self._target.name!r}: {getattr(error, 'strerror', error)}"
            ) from error
        return child

    def _misspoke(self, what: str) -> InputError:
        return InputError(f"the command {self._target.name!r} wrote {what}; {_PROTOCOL}")
