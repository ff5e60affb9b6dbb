"""The files of `--data` and `--pair`: the columns that they imply, and their rows."""

import hashlib
import json
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ada_verify.auditing.tables.columns import LARGEST_WHOLE, Column, category_of
from ada_verify.auditing.tables.pairs import MAX_CELLS, MAX_COLUMNS, MAX_ROWS
from ada_verify.common.numerals import parse_numbers, require_clear_marks
from ada_verify.common.stray_lines import require_no_totals
from ada_verify.common.table_files import TableFile, TableLimits, find_column, read_table
from ada_verify.errors import InputError, unknown_name
from ada_verify.targets.table_data import Cell, Row

LIMITS = TableLimits(bytes=20_000_000, rows=MAX_ROWS, columns=MAX_COLUMNS, cells=MAX_CELLS)

# In a column of numbers, each of these marks a gap, in any letter case.
_GAPS = {"", "-", "--", "–", "—", ".", "?", "\\n", "na", "n/a", "#n/a", "<na>", "nan", "none", "null"}
# This matches numbers such as $1,200.50 or 12%. Read as categories, they would silently be text.
# It leaves out dates and versions such as 31.12.2026 and 1.2.3, whose dots do not mark thousands.
_FORMATTED_NUMBER = re.compile(r"(?!\d+(\.\d+)*\.\d\d?\.\d+$)[(+−-]?[$€£¥]? ?\d[\d.,'\s]*[%$€£¥)]?")
# A whole number with up to 18 digits fits in 64 bits. It is read from its text, since a float would round it.
_WHOLE = re.compile(r"[+−-]?[0-9]{1,18}")
# This matches a code such as the postcode 01067, which as a number would lose its zero.
_CODE = re.compile(r"0\d+")


class FileRows(NamedTuple):
    """A file's rows, the line on which each of them starts, and a `digest` of the text of its cells."""

    rows: list[Row]
    lines: list[int]
    digest: bytes


class _Entry(NamedTuple):
    """A cell as it was typed, and as a number if it is one. The number of a gap is NaN."""

    text: str
    number: int | float | None
    path: Path
    line: int


@dataclass(frozen=True)
class _Reading:
    """One column of all the files. Unless `quoting`, a message names a cell only by its line."""

    name: str
    entries: list[_Entry]
    quoting: bool

    def place_of(self, entry: _Entry) -> str:
        place = f"line {entry.line:,} of {entry.path}, in the column {self.name!r}"
        return f"{entry.text!r} in {place}" if self.quoting else f"the cell in {place}"


def read_tables(
    paths: Sequence[Path], declared: Sequence[Column], unit: str | None, *, quoting: bool
) -> tuple[tuple[Column, ...], list[FileRows]]:
    """The columns, and each file's rows. A column that is not `declared` spans the values in the files.

    Unless `quoting`, no message quotes the text of a cell.
    """
    expected = [column.name for column in declared] + ([] if unit is None else [unit])
    files = [read_table(path, LIMITS, expected=expected) for path in paths]
    for file, path in zip(files, paths, strict=True):
        require_no_totals(file.cells, str(path))
    names = _names(files, paths)
    given = {_located(column.name, names, paths[0]): column for column in declared}
    ids = None if unit is None else _located(unit, names, paths[0])
    if ids in given:
        raise InputError(f"the column {unit!r} is given twice")
    columns, cells = [], []
    for name in names:
        entries = [
            each for file, path in zip(files, paths, strict=True) for each in _entries(file, path, name)
        ]
        reading = _Reading(name, entries, quoting)
        columns.append(
            column := _ids(reading) if name == ids else given.get(name) or _implied(reading, paths[0])
        )
        for file, path in zip(files, paths, strict=True) if column.is_numeric else ():
            place = f"the column {name!r} of {path}"
            require_clear_marks(_texts(file, name), file.delimiter, place, quoting=quoting)
        cells.append(list(map(_cell_reader(column, reading), entries)))
    rows = iter(zip(*cells, strict=True))
    return tuple(columns), [
        FileRows(list(islice(rows, len(file.cells))), file.cells.index.tolist(), _digest(file, names))
        for file in files
    ]


def _digest(file: TableFile, names: list[str]) -> bytes:
    """Saved files depend on this, so it must stay the same in every release."""
    return hashlib.sha256(json.dumps([_texts(file, name) for name in names]).encode()).digest()


def _names(files: list[TableFile], paths: Sequence[Path]) -> list[str]:
    """The first file's names. The other file may have them in another order or letter case."""
    names, last = list(files[0].cells.columns), list(files[-1].cells.columns)
    for file, path in zip(files, paths, strict=True):
        if any(name.startswith("Unnamed: ") for name in file.cells.columns):
            raise InputError(f"{path} has a column with no name; its header must name every column")
    if sorted(map(str.casefold, names)) != sorted(map(str.casefold, last)):
        raise InputError(f"{paths[0]} and {paths[-1]} do not have the same columns")
    return names


def _located(name: str, names: list[str], path: Path) -> str:
    if (found := find_column(names, name)) is None:
        raise unknown_name(f"column of {path}:", name, names)
    return str(found)


def _texts(file: TableFile, name: str) -> list[str]:
    own_name = name if name in file.cells.columns else find_column(file.cells.columns, name)
    return [text.strip() for text in file.cells[own_name].tolist()]


def _entries(file: TableFile, path: Path, name: str) -> list[_Entry]:
    def number_in(text: str, parsed: float) -> int | float | None:
        if math.isnan(parsed):
            return parsed if text.lower() in _GAPS else None
        return int(text.replace("−", "-")) if _WHOLE.fullmatch(text) else parsed

    texts = _texts(file, name)
    parsed, lines = parse_numbers(texts).tolist(), file.cells.index.tolist()
    return [
        _Entry(text, number_in(text, number), path, line)
        for text, number, line in zip(texts, parsed, lines, strict=True)
    ]


def _ids(reading: _Reading) -> Column:
    if not all(entry.text for entry in reading.entries):
        raise InputError(f"every row needs an id in the column {reading.name!r}")
    are_numbers = all(
        isinstance(entry.number, int) and not _CODE.fullmatch(entry.text) for entry in reading.entries
    )
    return Column(reading.name, "id" if are_numbers else "text-id")


def _implied(reading: _Reading, path: Path) -> Column:
    name, entries = reading.name, reading.entries
    if not (texts := {entry.text for entry in entries} - {""}):
        raise InputError(f"the column {name!r} of {path} has no values; describe it with --column")
    if {text.lower() for text in texts} <= {"true", "false"}:
        return Column(name, "category", categories=(False, True))
    numbers = [entry for entry in entries if entry.number is not None and math.isfinite(entry.number)]
    values = [entry.number for entry in numbers if entry.number is not None]
    are_whole = all(isinstance(value, int) for value in values)
    # Digits that 64 bits cannot hold are ids or codes, and two of them could round to one float.
    are_long_codes = not are_whole and all(entry.text.isdigit() for entry in numbers)
    if are_long_codes or any(map(_CODE.fullmatch, texts)):
        return Column(name, "category", categories=tuple(sorted(texts)))
    words = [entry for entry in entries if entry.number is None]
    if values and not words:
        low, high = min(values), max(values)
        return (
            Column(name, "whole", low, high) if are_whole else Column(name, "real", float(low), float(high))
        )
    mostly_numbers = len(values) > len(words) or len(set(values)) > len({entry.text for entry in words})
    if mostly_numbers or (words and all(_FORMATTED_NUMBER.fullmatch(entry.text) for entry in words)):
        raise InputError(
            f"cannot read {reading.place_of(words[0])}, as a number; "
            "write plain numbers and leave gaps empty, or list the categories with --column"
        )
    return Column(name, "category", categories=tuple(sorted(texts)))


def _cell_reader(column: Column, reading: _Reading) -> Callable[[_Entry], Cell]:
    known = {category: category for category in column.categories}

    def category(entry: _Entry) -> Cell:
        """The category that the cell spells, as text, as JSON or as a number; or else its text."""
        text = entry.text or None
        if text in known:
            return text
        spellings = category_of(entry.text.lower()), text if entry.number is None else entry.number
        return next((known[each] for each in spellings if each in known), text)

    def number(entry: _Entry) -> Cell:
        if (value := entry.number) is None:
            raise InputError(f"cannot read {reading.place_of(entry)}, as a number")
        if not math.isfinite(value):
            return str(value)
        is_whole = column.kind == "whole" and abs(value) <= LARGEST_WHOLE and value == int(value)
        return int(value) if is_whole else float(value)

    if column.is_id:
        return lambda entry: entry.number if column.kind == "id" else entry.text
    return number if column.is_numeric else category
