"""Keeps real records out of what a result or an error repeats of the target's answers and exceptions.

A target may cut, encode or add up a record's values, so looking for those values would not be enough. A word
of the target's is shown only if it stands in its source file, or is a column's name, and no record has it.
No number of the target's is shown, and neither is what it writes to stderr.
"""

import inspect
import re
import shlex
import signal
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from ada_verify.auditing.results import AuditResult, ClaimResult
from ada_verify.auditing.session import Session
from ada_verify.auditing.tables.real_records import RealRecords
from ada_verify.common.files import read_bytes
from ada_verify.errors import InputError
from ada_verify.targets.child import crash
from ada_verify.targets.loading import Target

_Result = TypeVar("_Result", AuditResult, ClaimResult)

HIDDEN = "<hidden>"
# A larger file that a command names is taken to be no source file.
_MOST_SOURCE_BYTES = 1_000_000
# A word is a run of anything but blank space and the punctuation of ASCII.
_WORD = re.compile(r"[^\s!-/:-@\[-^`{-~]+")
# A long key is cut before its closing quotation mark, and then ends like this, in a checksum of the whole.
_CUT = r"\.\.\. \([0-9a-f]{8}\)"
_QUOTED = rf"""(?<![^\Wb])(?P<mark>["'])(?P<text>(?:(?!{_CUT})(?:\\(?!{_CUT}).|(?!(?P=mark)).))*)(?P=mark)?"""
_NUMERAL = r"(?<!\w)(?<!number )-?\d[\w.]*(?:[-+]\d+)?"
_IN_PROSE = re.compile(_QUOTED)
_IN_AN_EVENT = re.compile(rf"{_QUOTED}|(?P<numeral>{_CUT}|{_NUMERAL})|(?P<word>\w+)")
# This finds the name of a leaf, which may hold the target's keys without quotation marks.
_LEAF = re.compile(r"answer[\[)]|answer\.\w|\(answer|str\(error\)")
# Neighbouring hidden words are shown as one, since their number and their punctuation tell of the record.
_SEVERAL_HIDDEN = re.compile(rf"{HIDDEN}(?:[^\w<]*{HIDDEN})+")
# Our advice on an exception starts with one of these. Any other text after it is hidden as the target's.
_BEFORE_ADVICE = re.compile(
    r"\. (?:Its data was|If it needs|That looks like|Try again once|Unless that was) "
)
# These fields hold only what the user typed, or descriptions that name the records by their lines already.
_OWN_FIELDS = ("target", "command", "statement", "samples", "neighbours")
_ON_REQUEST = "--show-data prints the records, and all that the target says"


def without_showing(
    records: RealRecords | None, session: Session, run: Callable[[Session], AuditResult]
) -> AuditResult:
    """Run an audit or a replay, and keep the records out of its result, its error and stderr."""
    if records is None:
        return run(session)
    redactor = _Redactor(records, session.target)
    try:
        return redactor.result(run(replace(session, target=replace(session.target, quiet=True))))
    except InputError as error:
        raise InputError(f"{redactor.message(str(error))} ({_ON_REQUEST})") from None


class _Redactor:
    def __init__(self, records: RealRecords, target: Target) -> None:
        self._records, self._target = records, target
        # These are the names of the exceptions' classes that have been met.
        self._kinds: set[str] = set()

    def result(self, result: AuditResult) -> AuditResult:
        exception = result.commonest_exception and self._exception(result.commonest_exception)
        claims = tuple(map(self._with_fields_hidden, result.claims))
        hidden = replace(self._with_fields_hidden(result), claims=claims, commonest_exception=exception)
        paths = self._records.files.paths
        lines = f"Records are named by their lines in {' and '.join(paths)}"
        return replace(hidden, notes=(*hidden.notes, f"{lines}; {_ON_REQUEST}."))

    def message(self, message: str) -> str:
        """An error may quote a line that a program wrote, or give the target's exception and then advice."""
        ours, raised, rest = message.partition("it raised ")
        theirs = _BEFORE_ADVICE.split(rest)[0]
        return f"{self._lines(ours)}{raised}{self._exception(theirs)}{self._lines(rest[len(theirs) :])}"

    def _with_fields_hidden(self, result: _Result) -> _Result:
        def hidden(name: str, value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(hidden(name, each) for each in value)
            return self._lines(value, is_event=name == "event") if isinstance(value, str) else value

        names = (field.name for field in fields(result) if field.name not in _OWN_FIELDS)
        return replace(result, **{name: hidden(name, getattr(result, name)) for name in names})

    def _exception(self, text: str) -> str:
        self._kinds.add(text.partition(": ")[0])
        return self._theirs(text)

    def _lines(self, text: str, *, is_event: bool = False) -> str:
        """Our own text, in which the target's stands in quotes, or as the numbers and names of an event."""
        return "\n".join(
            (_IN_AN_EVENT if is_event or _LEAF.search(line) else _IN_PROSE).sub(self._part, line)
            for line in text.split("\n")
        )

    def _part(self, part: re.Match[str]) -> str:
        if mark := part["mark"]:
            is_typed = part["text"] == self._target.name
            return part[0] if is_typed else f"{mark}{self._theirs(part['text'])}{mark}"
        if part["numeral"]:
            return HIDDEN
        # Outside quotes, only the name of an attribute or of a class can be the target's.
        is_a_name = not part[0].islower() or part.string[: part.start()].endswith(".")
        return self._line_of_text.get(part[0].casefold(), part[0]) if is_a_name else part[0]

    def _theirs(self, text: str) -> str:
        """A whole cell is named by its own line, and in any other text each word by the first that has it."""

        def shown(word: re.Match[str]) -> str:
            folded = word[0].casefold()
            is_public = folded in self._public_words or word[0] in self._kinds
            return self._line_of_text.get(folded) or (word[0] if is_public else HIDDEN)

        if line := self._line_of_text.get(text.casefold()):
            return line
        left = _SEVERAL_HIDDEN.sub(HIDDEN, _WORD.sub(shown, text))
        return left if not text or _WORD.search(left.replace(HIDDEN, "")) else HIDDEN

    @cached_property
    def _line_of_text(self) -> dict[str, str]:
        cells = [(cell.casefold(), f"<{line}>") for cell, line in self._records.texts()][::-1]
        return {word: line for cell, line in cells for word in _WORD.findall(cell)} | dict(cells)

    @cached_property
    def _public_words(self) -> set[str]:
        """A lone letter may be an initial, and so it counts only as the name of a column."""
        crashes = (str(crash(status)) for status in (1, *(-each for each in signal.Signals)))
        words = _WORD.findall(" ".join([*_sources(self._target), *crashes]).casefold())
        names = _WORD.findall(" ".join(column.name for column in self._records.columns).casefold())
        return {word for word in words if len(word) > 1 and not word[0].isdigit()} | set(names)


def _sources(target: Target) -> Iterator[str]:
    """The text of the function's own file, or of the files that a command names."""
    home = target.name.rpartition(":")[0]
    names = shlex.split(target.command) if target.command else [home, f"{home.replace('.', '/')}.py"]
    with suppress(TypeError):
        names.append(inspect.getfile(getattr(target.source, "func", target.source)))  # type: ignore[arg-type]
    for name in names:
        with suppress(OSError, InputError):
            if (file := Path(target.folder, name)).is_file():
                yield read_bytes(file, max_bytes=_MOST_SOURCE_BYTES).decode(errors="replace")
