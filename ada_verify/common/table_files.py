"""The one reader of users' tables: CSV, TSV, JSON Lines and Parquet, chosen by the file's ending."""

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ada_verify.common.delimited import read_delimited
from ada_verify.common.stray_lines import without_fences, without_rule
from ada_verify.errors import InputError

_JSON_LINES = (".jsonl", ".ndjson", ".json")
_PARQUET = (".parquet", ".pq")
_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".zip", ".bz2", ".xz", ".zst", ".npy", ".pkl", ".feather")
# A file is read in pieces of this size, so that reading stops soon after a limit is passed.
_PIECE_BYTES = 2**24


class TableLimits(NamedTuple):
    """The most that a table may have. `bytes` counts a compressed file as it is once unpacked."""

    bytes: int
    rows: int
    columns: int
    cells: int


@dataclass(frozen=True)
class TableFile:
    """A file's `cells` as text, with "" for an empty one, and the `delimiter` if it is CSV or TSV.

    The index of `cells` is the line on which each row starts, from 1. In Parquet it is the row's number.
    """

    cells: pd.DataFrame
    delimiter: str | None


def read_table(
    path: Path, limits: TableLimits, *, expected: Iterable[str] = (), **kinds: Iterable[str]
) -> TableFile:
    """Read a table, without its empty rows, its empty nameless columns or a nameless column of row numbers.

    The header is the first line that holds one of the `expected` names, in any letter case, or else the first
    that is no title. An object inside a JSON line gives columns such as `doc.id`.
    Markdown's marks are left out.

    `kinds` make a long file quicker to read. The columns named in `whole` may come as integers, and those in
    `real` as floats, if every cell is one. Those in `repeating` may come as pandas' categories.
    """
    is_gzipped = path.suffix.lower() == ".gz"
    ending = (Path(path.stem) if is_gzipped else path).suffix.lower()
    if ending in _OTHER_FORMATS:
        raise InputError(f"{path} is a {ending} file; save it as CSV, TSV, JSON Lines or Parquet")
    require_size, delimiter = partial(_require_size, path, limits), None
    content = _content(path, limits.bytes, is_gzipped=is_gzipped, is_text=ending not in _PARQUET)
    if ending not in _PARQUET:
        content = without_fences(content, str(path))
    try:
        if ending in _PARQUET:
            cells = _read_parquet(content, path, limits)
        elif ending in _JSON_LINES:
            cells = _read_json_lines(content, path, require_size)
        else:
            by_name = {name: kind for kind, names in kinds.items() for name in _folded(names)}
            cells, delimiter = read_delimited(content, str(path), require_size, _folded(expected), by_name)
    except UnicodeDecodeError as error:
        raise _not_text(path) from error
    return TableFile(without_rule(_tidied(cells, path)), delimiter)


def find_column(columns: Iterable[Any], name: str) -> Any:
    """The column of this name, in any letter case, or None. Raises if that could mean two columns."""
    found = [column for column in columns if str(column).strip().casefold() == name.strip().casefold()]
    if len(found) > 1:
        raise InputError(f"{name!r} could mean any of the columns {', '.join(map(repr, found))}; rename one")
    return found[0] if found else None


def as_text(column: Any) -> Any:
    """A Series of any type as an array of text, with "" for a missing value."""
    try:
        codes, values = column.factorize()
    except (TypeError, NotImplementedError):  # A list or a dictionary in a cell cannot be hashed.
        codes, values = np.where(column.isna(), -1, np.arange(len(column))), column
    return np.array([*map(str, values.tolist()), ""], dtype=object)[codes]


def _folded(names: Iterable[str]) -> Collection[str]:
    return {name.strip().casefold() for name in names}


def _content(path: Path, most: int, *, is_gzipped: bool, is_text: bool) -> bytes:
    """The bytes are counted as they come, since a pipe or a compressed file does not tell its size."""
    pieces, size = [], 0
    try:
        with gzip.open(path) if is_gzipped else path.open("rb") as file:
            while piece := file.read(min(_PIECE_BYTES, most + 1 - size)):
                if is_text and b"\0" in piece:
                    raise _not_text(path)
                if (size := size + len(piece)) > most:
                    raise _too_large(path, most)
                pieces.append(piece)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole gzip file: {error}") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    return b"".join(pieces).removeprefix(codecs.BOM_UTF8)


def _not_text(path: Path) -> InputError:
    return InputError(f"{path} is not UTF-8 text; save it as CSV UTF-8")


def _too_large(path: Path, most: int) -> InputError:
    return InputError(f"{path} is larger than the limit of {most:,} bytes")


def _require_size(path: Path, limits: TableLimits, rows: int, columns: int) -> None:
    for unit, count in (("columns", columns), ("rows", rows), ("cells", rows * columns)):
        if count > (most := getattr(limits, unit)):
            raise InputError(f"{path} is past the limit of {most:,} {unit}: it has {count:,}")


def _read_json_lines(content: bytes, path: Path, require_size: Callable[[int, int], None]) -> Any:
    """Numbers keep their digits. pandas' own reader would round long ids, and fail on very long ones."""
    rows = content.count(b"\n") + (not content.endswith(b"\n"))
    require_size(rows, 1)
    decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str).decode
    columns: dict[str, Any] = {}
    for place, line in enumerate(io.BytesIO(content)):
        try:
            record = decode(line.decode().strip() or "{}")
            if not isinstance(record, dict):
                raise json.JSONDecodeError("Expecting an object", "", 0)
            for name, text in _flattened(record):
                if name not in columns:
                    require_size(rows, len(columns) + 1)
                    columns[name] = np.full(rows, "", dtype=object)
                columns[name][place] = text
        except (json.JSONDecodeError, RecursionError, UnicodeEncodeError) as error:
            cause = getattr(error, "msg", "it is nested too deeply, or is not Unicode")
            raise InputError(
                f"{path} is not JSON Lines, which has one object on each line; in line {place + 1:,}: {cause}"
            ) from error
    if not columns:
        raise InputError(f"{path} is empty; it needs an object on each line")
    return pd.DataFrame(columns, index=pd.RangeIndex(1, rows + 1), dtype=object)


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        elif isinstance(value, str):
            # A model's output may be cut in the middle of a surrogate pair, which UTF-8 cannot hold.
            yield prefix + key, value if value.isascii() else value.encode(errors="replace").decode()
        else:
            yield prefix + key, "" if value is None else json.dumps(value)


def _read_parquet(content: bytes, path: Path, limits: TableLimits) -> Any:
    from pyarrow import parquet  # It is slow to import, and few files need it.

    try:
        about = parquet.read_metadata(pa.BufferReader(content))
        groups = [about.row_group(group) for group in range(about.num_row_groups)]
        chunks = [group.column(place) for group in groups for place in range(group.num_columns)]
        _require_size(path, limits, about.num_rows, about.num_columns)
        _require_size(path, limits._replace(rows=limits.cells), sum(chunk.num_values for chunk in chunks), 1)
        if sum(chunk.total_uncompressed_size for chunk in chunks) > limits.bytes:
            raise _too_large(path, limits.bytes)
        # Text stays in its dictionary, so that a long value is not copied for each row that has it.
        table = pd.read_parquet(
            pa.BufferReader(content),
            dtype_backend="numpy_nullable",
            read_dictionary=list({chunk.path_in_schema for chunk in chunks}),
            use_threads=False,
        )
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path} is not a whole Parquet file: {error}") from error
    table = table.reset_index([name for name in table.index.names if name and name not in table.columns])
    texts = {str(name): as_text(column) for name, column in table.items()}
    return pd.DataFrame(texts, index=pd.RangeIndex(1, len(table) + 1), dtype=object)


def _tidied(cells: Any, path: Path) -> Any:
    empty = np.arange(len(cells))
    for _, column in cells.items():
        empty = empty[np.asarray(column.array[empty] == "")] if column.dtype.kind == "O" else empty[:0]
    if len(empty):
        cells = cells.drop(index=cells.index[empty])
    kept: dict[str, int] = {}
    for place, (name, column) in enumerate(cells.items()):
        if not name or re.fullmatch(r"Unnamed: \d+", name):
            # pandas and R write each row's number in a first column with no name.
            if column.str.fullmatch(r"\d*" if not kept else "").all():
                continue
            name = f"Unnamed: {place}"
        if name in kept:
            raise InputError(f"{path} has two columns named {name!r}")
        kept[name] = place
    return (
        cells
        if list(kept) == list(cells.columns)
        else cells.iloc[:, [*kept.values()]].set_axis([*kept], axis=1)
    )
