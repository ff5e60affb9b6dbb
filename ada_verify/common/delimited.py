"""CSV and TSV as people and spreadsheets save them. pandas does the parsing, once the header is found."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Collection, Mapping
from itertools import pairwise
from statistics import mode
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ada_verify.common.numerals import parse_numbers
from ada_verify.errors import InputError

_DELIMITERS = ",;\t|"
_ADVICE = (
    "put quotes around any cell that holds the separator; a decimal comma needs semicolons between columns"
)
# The header is looked for among this many lines at the top of the file.
_TOP_LINES = 50
# Those lines are taken from this many bytes, which is also the longest that a header may be.
_TOP_BYTES = 2**17
# A row may leave out its last cells. A table with this many cells for each byte of its file is mostly gaps.
_MOST_CELLS_PER_BYTE = 4
# Before version 3.1, pandas may read a fraction as a float next to the nearest one.
_PARSES_EXACTLY = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)


class _Line(NamedTuple):
    """A line near the top of a file, cut into cells. Lines are numbered from 1."""

    number: int
    delimiter: str
    cells: list[str]
    is_comment: bool
    has_number: bool

    @property
    def width(self) -> int:
        """The number of cells up to the last one that is filled."""
        return max((place + 1 for place, cell in enumerate(self.cells) if cell), default=0)


def read_delimited(
    content: bytes,
    source: str,
    require_size: Callable[[int, int], None],
    expected: Collection[str],
    kinds: Mapping[str, str],
) -> tuple[pd.DataFrame, str]:
    """The cells, indexed by line number, and the delimiter. `read_table` explains the arguments."""
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    top = _top_lines(content, source)
    named = _named_header(top, expected)
    header = named or _guessed_header(top)
    *above, body = content.split(b"\n", header.number - 1)
    names, first_line, body = _names(body, header, len(above) + 1)
    line_count = body.count(b"\n") + (not body.endswith(b"\n"))
    if b'"' not in body:
        require_size(line_count, len(names))
    quoting, continued = _quoting(body, header.delimiter, len(names), first_line, source)
    require_size(rows := line_count - len(continued), len(names))
    if rows * len(names) > _MOST_CELLS_PER_BYTE * len(content):
        raise InputError(f"{source} has {len(names):,} columns in its header, and far fewer in its rows")

    def parse(types: dict[int, Any]) -> Any:
        return _parse(body, header.delimiter, len(names), quoting, types, first_line, source)

    hinted = {place: kinds.get(name.casefold()) for place, name in enumerate(names)}
    # Under semicolons, 1.234 may be a whole number, which only the text shows.
    allowed = {"whole": "i", "real": "if"} if _PARSES_EXACTLY and header.delimiter != ";" else {"whole": "i"}
    inferred = {place: allowed[kind] for place, kind in hinted.items() if kind in allowed}
    types = {p: "category" if kind == "repeating" else str for p, kind in hinted.items() if p not in inferred}
    cells = parse(types)
    if failed := [place for place, wanted in inferred.items() if cells[place].dtype.kind not in wanted]:
        cells = parse(types | dict.fromkeys(failed, str))
    starts = pd.RangeIndex(first_line, first_line + len(cells) + len(continued))
    cells = cells.set_axis(starts.delete(continued) if len(continued) else starts).set_axis(names, axis=1)
    if named is None:
        _require_names(header, cells, source)
    elif cells.dtypes.iloc[0].kind == "O" and (again := cells.iloc[:, 0] == names[0]).any():
        # Files that were joined end to end repeat their header.
        cells = cells.drop(index=cells[again].index[(cells[again] == names).all(axis=1)])
    return cells, header.delimiter


def _top_lines(content: bytes, source: str) -> list[_Line]:
    """The first lines that hold something. Each is cut at the delimiter that it has most of."""
    lines = []
    for number, text in enumerate(content[:_TOP_BYTES].decode(errors="replace").split("\n"), 1):
        # Excel reads a first line such as sep=; and some programs write one for it.
        if text.strip(_DELIMITERS + ' "') and not re.fullmatch(r'"?sep=."?', text):
            delimiter = max(_DELIMITERS, key=re.sub(r'"[^"]*"', "", text).count)
            cells = _cells(text, delimiter)
            has_number = bool(np.isfinite(parse_numbers(cells)).any())
            lines.append(_Line(number, delimiter, cells, text.startswith("#"), has_number))
            if len(lines) == _TOP_LINES:
                break
    if not lines:
        raise InputError(f"{source} is empty; it needs a header and then a line for each row")
    return lines


def _cells(text: str, delimiter: str) -> list[str]:
    """NumPy writes its header as a comment, so a leading "# " is no part of the first name."""
    reader = csv.reader(io.StringIO(text.removeprefix("# ")), delimiter=delimiter, skipinitialspace=True)
    return [cell.strip() for cell in next(reader, [])]


def _named_header(lines: list[_Line], expected: Collection[str]) -> _Line | None:
    """The first line with an expected name in it, unless a row of the table stands above it."""
    named = [line for line in lines if any(cell.casefold() in expected for cell in line.cells)]
    if not named:
        return None
    header = min(named, key=lambda line: line.is_comment)
    above = (line for line in lines if line.number < header.number and not line.is_comment)
    return None if sum(line.width == header.width > 1 for line in above) > 1 else header


def _guessed_header(lines: list[_Line]) -> _Line:
    """The first line that is no comment or title."""
    width = mode(line.width for line in reversed(lines))
    numbers = {line.number for line in lines}
    for place, (line, following) in enumerate(pairwise(lines)):
        # Where a line of words stands over a line with numbers, the table begins.
        starts = [
            upper
            for upper, lower in pairwise(lines[place + 1 :])
            if upper.width == width and not upper.has_number and lower.has_number
        ]
        if line.is_comment:
            is_title = line.width != width or following.is_comment or not following.has_number
        elif line.width == 1 < width:
            is_title = following.is_comment or not following.has_number
        else:
            stands_apart = line.number + 1 < following.number and following.number + 1 in numbers
            is_title = bool(starts) and not following.has_number and (line.width < width or stands_apart)
        if not is_title:
            return line
    return lines[-1]


def _names(rest: bytes, header: _Line, number: int) -> tuple[list[str], int, bytes]:
    """The header's names, which may run over several lines, and the number and text of the lines below."""
    separator = re.escape(header.delimiter.encode())
    found = re.match(rb'(?:(?<![^%s]) *"(?:[^"]++|"")*+"|[^\n])*+' % separator, rest[:_TOP_BYTES])
    text = found[0] if found else b""
    return _cells(text.decode(), header.delimiter), number + text.count(b"\n") + 1, rest[len(text) + 1 :]


def _quoting(
    body: bytes, delimiter: str, width: int, first_line: int, source: str
) -> tuple[int, NDArray[np.intp]]:
    """How quotation marks are to be read, and the places of the lines that only continue a quoted cell.

    A mark that is part of a cell's text would swallow every row up to the next mark. Programs that write tabs
    often do not quote at all, so a file whose every line is a full row of tabs is read literally.
    """
    separator = delimiter.encode()
    quoted = re.compile(rb'(?<![^%s\n]) *+"(?:[^"]++|"")*+("|\Z) *+' % re.escape(separator))
    continued: list[int] = []
    line, position, stray = 0, 0, None
    for cell in quoted.finditer(body) if b'"' in body else ():
        if (breaks := cell[0].count(b"\n")) or not cell[1]:
            line += body.count(b"\n", position, cell.start())
            position = cell.start()
            continued.extend(range(line + 1, line + breaks + 1))
            if not cell[1] or body[cell.end() : cell.end() + 1] not in (separator, b"\n", b""):
                stray = line
                break
    if stray is None and not continued:
        return csv.QUOTE_MINIMAL, np.empty(0, np.intp)
    if all(text.count(separator) == width - 1 for text in io.BytesIO(body) if text.strip()) and width > 1:
        if delimiter == "\t":
            return csv.QUOTE_NONE, np.empty(0, np.intp)
        stray = continued[0] - 1 if stray is None else stray
    if stray is not None:
        raise InputError(
            f"{source} has a quotation mark in line {first_line + stray:,} that would swallow the lines "
            'below it; put the cell in quotes, and write each mark inside it as ""'
        )
    return csv.QUOTE_MINIMAL, np.array(continued, np.intp)


def _parse(
    body: bytes, delimiter: str, width: int, quoting: int, types: dict[int, Any], first_line: int, source: str
) -> Any:
    """Empty lines are kept, so that each row's line is known.

    pandas takes the table's width from its first row. So a row goes in front with one spare cell, which lets
    any row end in a delimiter. It has a word in each column of text, because pandas reads text many times
    faster where it infers the type. With no text, even rows need no spare, and are quicker to read in pieces.
    """
    is_even = str not in types.values() and _is_even(body, delimiter, width)
    first_row = ["x" if place in types else "0" for place in range(width)] + ([] if is_even else [""])
    declared = {place: kind for place, kind in types.items() if kind is not str} | {width: "category"}
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            cells = pd.read_csv(
                io.BytesIO(f"{delimiter.join(first_row)}\n".encode() + body),
                sep=delimiter,
                header=None,
                dtype=declared,
                quoting=quoting,
                skipinitialspace=True,
                skip_blank_lines=False,
                na_filter=False,
                low_memory=is_even,
            )[1:]
    except pd.errors.ParserError as error:
        if not (found := re.search(r"fields in line (\d+)", str(error))):
            raise InputError(f"{source} is not a table: {str(error).strip()}; {_ADVICE}") from error
        row = int(found[1]) - 2
    else:
        if is_even or not (is_long := (cells.pop(width) != "").to_numpy()).any():
            return cells
        row = int(is_long.argmax())
    raise InputError(f"{source} has more cells than its header near line {first_line + row:,}; {_ADVICE}")


def _is_even(body: bytes, delimiter: str, width: int) -> bool:
    """Whether every line has just the header's number of cells, and none is quoted."""
    others = bytes(set(range(256)) - set(f'{delimiter}"\n'.encode()))
    marks, row = body.translate(None, others), f"{delimiter * (width - 1)}\n".encode()
    return body.endswith(b"\n") and marks == row * (len(marks) // width)


def _require_names(header: _Line, cells: Any, source: str) -> None:
    """A header has no number in it, and no word that is also a value of its own column."""
    for place, name in enumerate(cells.columns):
        if name and (np.isfinite(parse_numbers([name])[0]) or (cells.iloc[:, place] == name).any()):
            raise InputError(
                f"{source} has no header: column {place + 1} of line {header.number} looks like a value, and "
                "not a name; add a first line that names the columns"
            )
