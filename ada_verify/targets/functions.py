"""A function of a table, `f(data, **params)`, as a target.

It runs in a process of its own, unless the caller passed the function itself and asked for one job.
"""

import importlib
import inspect
import os
import random
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from ada_verify.common.worker_process import python_command, worker_environment
from ada_verify.errors import InputError
from ada_verify.game.contract import Factory
from ada_verify.game.leaves import Leaves, read_leaves
from ada_verify.game.outcomes import Raised, read_exception
from ada_verify.game.transcripts import SCALARS
from ada_verify.targets.child import ChildProcess, NoReply
from ada_verify.targets.function_process import CRASH_MARK, RESTART, Start, decoded, encoded
from ada_verify.targets.guard import IMPORT_ALLOWANCE
from ada_verify.targets.loading import Target
from ada_verify.targets.table_data import DataTable, Form
from ada_verify.targets.watchdog import Interrupt

# What came of one call. None is a refusal.
Reply: TypeAlias = float | Leaves | Raised | None
# A loaded target takes some tables, and gives this: it is called with a table's index and a seed.
Caller: TypeAlias = Callable[[int, int], Reply]


@dataclass(frozen=True, kw_only=True)
class FunctionTarget(Target):
    form: Form
    timeout: float
    caller: int = field(default_factory=os.getpid)

    def __post_init__(self) -> None:
        if self.is_built_in:
            raise InputError(
                f"name a function of a table as file.py:name or module:name, not {self.source!r}"
            )
        super().__post_init__()

    @property
    def runs_in_the_caller(self) -> bool:
        """A function that is given by name starts its own process, where the system allows that."""
        return callable(self.source) or os.name == "posix"

    def load(self) -> Factory:
        in_the_callers_process = callable(self.source) and self.caller == os.getpid()
        return self.load_here() if in_the_callers_process or os.name != "posix" else _Isolated(self)

    def load_here(self) -> Callable[[Sequence[DataTable]], Caller]:
        function = self._look_up() if isinstance(self.source, str) else self.source
        if self.form == "frame":
            importlib.import_module("pandas")  # Or else each copy after a crash would import it anew.
        bound = partial(function, **self.params)
        bound = partial(_without_stderr, bound) if self.quiet else bound
        return partial(_caller, bound, self._takes_rng(function), self.form)

    def _takes_rng(self, function: Callable[..., Any]) -> bool:
        if hasattr(function, "answer") or hasattr(function, "submit"):
            raise InputError(
                f"{self.name} answers queries, so audit it with --n and --k, and with no columns"
            )
        try:
            signature = inspect.signature(function)
        except (TypeError, ValueError):
            return False  # Compiled code may not say.
        takes_rng = "rng" in signature.parameters and "rng" not in self.params
        self._require_known_params(signature, list(signature.parameters)[1:])
        try:
            signature.bind(None, **self.params, **({"rng": None} if takes_rng else {}))
        except TypeError as error:
            fix = (
                "give it with --param NAME=VALUE"
                if "missing" in str(error)
                else "it must take the data first"
            )
            raise InputError(f"cannot call {self.name}: {error}; {fix}") from None
        return takes_rng


def _without_stderr(function: Callable[..., Any], *data: Any, **more: Any) -> Any:
    """While a target runs, stdout leads nowhere."""
    with redirect_stderr(sys.stdout):
        return function(*data, **more)


def _caller(function: Callable[..., Any], takes_rng: bool, form: Form, tables: Sequence[DataTable]) -> Caller:
    copiers = [table.copier(form) for table in tables]

    def call(index: int, seed: int) -> Reply:
        # Libraries often draw from the global generators, so those too are alike in the two runs of a pair.
        random.seed(seed)
        np.random.seed([1, *divmod(seed, 2**32)])
        data, more = copiers[index](), {"rng": np.random.default_rng(seed)} if takes_rng else {}
        try:
            answer = function(data, **more)
            # A generator does its work, and may fail, only as it is read.
            return read_reply(list(answer) if inspect.isgenerator(answer) else answer)
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt | Interrupt):
                raise
            return read_exception(error)

    return call


def read_reply(answer: object) -> Reply:
    """Only some tables may give an answer that is too large to read, and that is an outcome too."""
    if answer is None or answer is np.ma.masked:
        return None
    try:
        return float(answer) if type(answer) in SCALARS else read_leaves(answer)  # type: ignore[arg-type]
    except InputError as error:
        return Raised("Unreadable", str(error))


def hang(name: str, table: DataTable, timeout: float) -> InputError:
    return InputError(
        f"the mechanism hangs: {name} did not answer within {timeout:g} s, on a table of {len(table.rows):,} "
        "rows; if it is only slow, raise --timeout or lower the MAX of --rows"
    )


def _environment() -> dict[str, str]:
    """pandas imports Arrow, whose allocator would start a thread and so rule out forking after a crash."""
    return {"JE_ARROW_MALLOC_CONF": "background_thread:false", **worker_environment()}


class _Isolated:
    """Calls the function in the process of `function_process.py`, and starts that again after a crash."""

    def __init__(self, target: FunctionTarget) -> None:
        self._target, self._pickled = target, target.pickled()
        self._child: ChildProcess | None = None
        self._tables_sent: Sequence[DataTable] | None = None
        self._has_crashed = self._needs_restart = False
        # The modules that the function has imported so far, in order, and how many of them the child has.
        self._modules: dict[str, None] = {}
        self._modules_at_start = 0
        self._start()

    def __call__(self, tables: Sequence[DataTable]) -> Caller:
        return partial(self._call, tables)

    def close(self) -> None:
        if self._child:
            self._child.close()
        self._child = None

    def _call(self, tables: Sequence[DataTable], index: int, seed: int) -> Reply:
        if self._child is None or self._needs_restart:
            self._start()
        # A function may import its library in its first call.
        timeout = self._target.timeout + (IMPORT_ALLOWANCE if self._tables_sent is None else 0)
        unsent, self._tables_sent = None if self._tables_sent is tables else tables, tables
        try:
            return self._exchange(encoded((unsent, index, seed)), timeout)
        except NoReply:
            raise hang(self._target.name, tables[index], self._target.timeout) from None

    def _start(self) -> None:
        """A child that forks its copies is kept, unless each copy would have to import something again."""
        request = RESTART
        if self._child is None or len(self._modules) > self._modules_at_start:
            self.close()
            self._child = ChildProcess(quiet=self._has_crashed or self._target.quiet)
            self._child.execute(python_command(Start.__module__), Path.cwd(), _environment())
            request = encoded(Start(self._pickled, self._has_crashed, list(self._modules)))
        self._needs_restart, self._tables_sent = False, None
        try:
            failure = self._exchange(request, self._target.timeout + IMPORT_ALLOWANCE)
        except NoReply:
            raise InputError(
                f"the import of {self._target.name} hangs; if it is only slow, raise --timeout"
            ) from None
        if failure:
            self.close()
            raise InputError(f"cannot import {self._target.name}: {failure}")
        self._modules_at_start = len(self._modules)

    def _exchange(self, request: bytes, timeout: float) -> Reply:
        assert self._child
        line = None
        try:
            line = self._child.exchange(request, timeout)
        finally:
            if not isinstance(line, bytes):  # If it is still at work, its reply would be taken for the next.
                self.close()
        if isinstance(line, Raised):
            self._has_crashed = True
            return line
        _, mark, line = line.rpartition(CRASH_MARK)
        message: tuple[Reply | InputError, list[str]] = decoded(line)
        reply, modules = message
        self._needs_restart = bool(mark)
        self._modules |= dict.fromkeys(modules)
        if isinstance(reply, InputError):
            self.close()
            raise reply
        return reply
