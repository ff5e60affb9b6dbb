"""Keeps the records of `--data` out of results and saved files, which end up in CI logs and bug reports.

The target gets the real values. Wherever one would be shown or saved, the number of its line stands in its
place. A replay reads the file again to put the values back. Not hidden are what `--column` declares, the
range of a numeric column, and the numbers that the target returns.
"""

import hashlib
import json
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from ada_verify.auditing.results import AuditResult, ClaimResult
from ada_verify.auditing.tables.columns import NOT_FINITE, Column
from ada_verify.auditing.tables.pairs import TablePair, TableRules, Unit
from ada_verify.errors import InputError
from ada_verify.targets.table_data import Cell, Row

if TYPE_CHECKING:
    from ada_verify.auditing.tables.files import FileRows

_Result = TypeVar("_Result", AuditResult, ClaimResult)

_LINE = re.compile(r"line (\d+)")
_WORD = re.compile(r"\w+")
# This is how a saved file refers to one of the `_pieces` of a cell.
_PIECE = re.compile(r"<line (\d+), column (\d+), piece (\d+)>")
# The target's own text stands in quotes wherever it is shown. A long one is cut before its closing mark.
_QUOTED = re.compile(r"""(?<!\w)(["'])((?:\\.|(?!\1).)*)(\1?)""")
# A number with this many digits may identify a person, so it is hidden where it is a key of an answer.
_NUMERIC_KEY = re.compile(r"(?<=[\[(])\d{4,}(?=[\],. ])")
# Our advice on an exception starts with one of these. Any other text after it is hidden as the target's.
_BEFORE_ADVICE = re.compile(
    r"\. (?:Its data was|If it needs|That looks like|Try again once|Unless that was) "
)
# These fields hold only what the user typed, or tables whose cells are hidden already.
_OWN_FIELDS = ("target", "command", "statement", "samples")


@dataclass(frozen=True)
class DataFile:
    """What a saved file keeps of the sample: its `path` as given, and the `declared` columns' names."""

    path: str
    checksum: str
    declared: tuple[str, ...]


class RealRecords:
    def __init__(
        self, path: str, columns: tuple[Column, ...], declared: Collection[str], table: "FileRows"
    ) -> None:
        self._columns = columns
        self._rows = dict(zip(table.lines, table.rows, strict=True))
        checksum = hashlib.sha256(ascii(self._rows).encode()).hexdigest()
        self.file = DataFile(path, checksum, tuple(declared))

    def hidden_rules(self, rules: TableRules) -> TableRules:
        return _with_categories(rules, self._hidden_cell)

    def hidden_pair(self, pair: TablePair) -> TablePair:
        """The cells of a real row all get that row's line. Any other cell gets the first line that has it."""

        def hidden(row: Row) -> Row:
            line = self._line_of_row.get(row)
            return tuple(self._hidden_cell(at, cell, line) for at, cell in enumerate(row))

        return _with_rows(pair, hidden)

    def hidden_name(self, text: str) -> str:
        """The name of a leaf, or an exception's message, in a form that `restored_name` can undo."""

        def reference(place: tuple[int, int, int]) -> str:
            return "<line {}, column {}, piece {}>".format(*place)

        return _WORD.sub(lambda word: self._replaced(word[0], reference), text)

    def restored_rules(self, rules: TableRules) -> TableRules:
        return _with_categories(rules, self._restored_cell)

    def restored_pair(self, pair: TablePair) -> TablePair:
        return _with_rows(pair, lambda row: tuple(self._restored_cell(*each) for each in enumerate(row)))

    def restored_name(self, text: str) -> str:
        def piece(reference: re.Match[str]) -> str:
            line, at, index = map(int, reference.groups())
            return _pieces(self._rows[line][at])[index]

        return _PIECE.sub(piece, text)

    def hidden_result(self, result: AuditResult) -> AuditResult:
        """The result without the records' text, which a target may repeat in its answers and exceptions."""
        kind, colon, message = (result.commonest_exception or "").partition(": ")
        note = f'"line N" stands for a value in that line of {self.file.path}; --show-data prints the values.'
        hidden = replace(
            self._with_quotes_hidden(result),
            claims=tuple(map(self._with_quotes_hidden, result.claims)),
            commonest_exception=f"{kind}{colon}{self._hidden_text(message)}" or None,
        )
        return replace(hidden, notes=(*hidden.notes, note)) if _LINE.search(str(hidden)) else hidden

    def hidden_message(self, message: str) -> str:
        """An error may quote a line that a program wrote, or give the target's exception and then advice."""
        ours, raised, rest = message.partition(" raised ")
        theirs = _BEFORE_ADVICE.split(rest)[0]
        return f"{self._hidden_quotes(ours)}{raised}{self._hidden_text(theirs)}{rest[len(theirs) :]}"

    def _is_private(self, at: int, cell: Cell) -> bool:
        column = self._columns[at]
        if column.is_numeric:
            return cell not in column.corners and cell not in NOT_FINITE
        is_declared = column.name in self.file.declared and column.holds(cell)
        return isinstance(cell, str) and not column.is_id and not is_declared

    @cached_property
    def _line_of_cell(self) -> dict[tuple[int, Cell], int]:
        """The first line of each value that must not be shown, by its column's place and the value."""
        lines = {cell: line for line, row in reversed(self._rows.items()) for cell in enumerate(row)}
        return {cell: line for cell, line in lines.items() if self._is_private(*cell)}

    @cached_property
    def _line_of_row(self) -> dict[Row, int]:
        """The search leaves the ids behind, so the rows are looked up without them."""
        return {
            tuple(
                None if column.is_id else cell for column, cell in zip(self._columns, row, strict=True)
            ): line
            for line, row in reversed(self._rows.items())
        }

    @cached_property
    def _place_of_piece(self) -> dict[str, tuple[int, int, int]]:
        cells = sorted(self._line_of_cell.items(), key=lambda item: -item[1])
        return {
            piece: (line, at, index)
            for (at, cell), line in cells
            for index, piece in enumerate(_pieces(cell))
        }

    def _hidden_cell(self, at: int, cell: Cell, line: int | None = None) -> Cell:
        first_line = self._line_of_cell.get((at, cell))
        return cell if first_line is None else f"line {line or first_line}"

    def _restored_cell(self, at: int, cell: Cell) -> Cell:
        found = _LINE.fullmatch(cell) if isinstance(cell, str) and self._is_private(at, cell) else None
        return self._rows[int(found[1])][at] if found else cell

    def _replaced(self, piece: str, reference: Callable[[tuple[int, int, int]], str]) -> str:
        return reference(self._place_of_piece[piece]) if piece in self._place_of_piece else piece

    def _hidden_text(self, text: str) -> str:
        """A whole cell is named by its own line, and in any other text each word by the first that has it."""

        def reference(place: tuple[int, int, int]) -> str:
            return f"<line {place[0]}>"

        if text in self._place_of_piece:
            return reference(self._place_of_piece[text])
        return _WORD.sub(lambda word: self._replaced(word[0], reference), text)

    def _hidden_quotes(self, text: str) -> str:
        text = _QUOTED.sub(lambda quoted: quoted[1] + self._hidden_text(quoted[2]) + quoted[3], text)
        return _NUMERIC_KEY.sub(lambda key: self._hidden_text(key[0]), text)

    def _with_quotes_hidden(self, result: _Result) -> _Result:
        def hidden(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(hidden, value))
            return self._hidden_quotes(value) if isinstance(value, str) else value

        names = (field.name for field in fields(result) if field.name not in _OWN_FIELDS)
        return replace(result, **{name: hidden(getattr(result, name)) for name in names})


def without_showing(records: RealRecords | None, run: Callable[[], AuditResult]) -> AuditResult:
    """Run an audit or a replay, and keep the records out of its result or its error."""
    if records is None:
        return run()
    try:
        return records.hidden_result(run())
    except InputError as error:
        raise InputError(records.hidden_message(str(error))) from None


def _pieces(cell: Cell) -> list[str]:
    """A cell's text and its words, also in the letter cases and escapes in which a target may repeat them."""
    text = str(cell)
    forms = [text]
    if isinstance(cell, str):
        forms += [text.lower(), text.upper(), text.title(), json.dumps(text), ascii(text.encode())[1:]]
    return list(dict.fromkeys([text, *_WORD.findall(" ".join(forms))]))


def _with_categories(rules: TableRules, changed: Callable[[int, Cell], Cell]) -> TableRules:
    columns = (
        replace(column, categories=tuple(changed(at, each) for each in column.categories))
        for at, column in enumerate(rules.columns)
    )
    return replace(rules, columns=tuple(columns))


def _with_rows(pair: TablePair, changed: Callable[[Row], Row]) -> TablePair:
    def unit(rows: Unit) -> Unit:
        return tuple(map(changed, rows))

    return replace(
        pair, shared=tuple(map(unit, pair.shared)), first=unit(pair.first), second=unit(pair.second)
    )
