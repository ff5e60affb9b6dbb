"""Numbers in the cells of a table. A cell's value depends on that cell alone."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ada_verify.errors import InputError

_NUMBER = r"(?i)^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)$"
_WITH_DECIMAL_COMMA = r"(?i)^[+−-]?\d+,\d+(e[+-]?\d+)?$"
_WITH_DECIMAL_POINT = r"(?i)^[+−-]?\d*\.\d+(e[+-]?\d+)?$"
_WITH_THOUSANDS = r"^[+−-]?[1-9]\d{0,2}[.,]\d{3}$"

Texts = Sequence[str] | NDArray[Any]


def parse_numbers(texts: Texts) -> NDArray[np.float64]:
    """The float nearest to each cell, or NaN where it is no number. A comma is read as a decimal mark."""
    cells = pa.array(texts, pa.large_string())
    with suppress(pa.ArrowInvalid):  # Most columns hold only plain numbers, and need no tidying.
        return np.asarray(cells.cast(pa.float64()))
    cells = pc.replace_substring(pc.replace_substring(pc.utf8_trim_whitespace(cells), "−", "-"), ",", ".")
    return np.asarray(pc.if_else(pc.match_substring_regex(cells, _NUMBER), cells, "nan").cast(pa.float64()))


def require_clear_marks(texts: Texts, delimiter: str | None, place: str, *, quoting: bool = True) -> None:
    """Refuse a column in which a comma or a point may mark thousands, and not decimals.

    Files with semicolons between their columns use the decimal comma, so there the point is in doubt.
    `place` names the column and its file in the message, which has the cell's text only if `quoting`.
    """
    cells = pc.utf8_trim_whitespace(pa.array(texts, pa.large_string()))
    usual, doubtful = _WITH_DECIMAL_POINT, _WITH_DECIMAL_COMMA
    if delimiter == ";":
        usual, doubtful = doubtful, usual
    marked = cells.filter(pc.match_substring_regex(cells, doubtful))
    grouped = marked.filter(pc.match_substring_regex(marked, _WITH_THOUSANDS))
    if not len(grouped):
        return
    if len(grouped) == len(marked) or pc.any(pc.match_substring_regex(cells, usual)).as_py():
        mark, other = ("point", "comma") if delimiter == ";" else ("comma", "point")
        cell = (
            repr(grouped[0].as_py()) if quoting else f"a number like 1{'.' if delimiter == ';' else ','}000"
        )
        raise InputError(
            f"in {cell}, in {place}, the {mark} may mark thousands or decimals; "
            f"leave out marks for thousands, and write decimals with a {other}"
        )
