"""Lines that stand in a table's file without being rows: Markdown's marks, and a spreadsheet's totals."""

import re
from typing import Any

import numpy as np

from ada_verify.common.numerals import parse_numbers
from ada_verify.errors import InputError

_FENCE = rb"[ \t]*(?:`{3,}|~{3,})[ \t]*[\w-]*[ \t]*"
_OPENING = re.compile(rb"\s*?(%s)(?=[\r\n])" % _FENCE)
_CLOSING = re.compile(rb"[\r\n](%s)\s*\Z" % _FENCE)
_ANY_FENCE = re.compile(rb"(?m)^%s\r?$" % _FENCE)
# Fences are looked for within this many bytes of each end of a file.
_END_BYTES = 2**12
_RULE = re.compile(r" *:?-{3,}:? *")
_TOTAL = re.compile(r"(?i)\W*(?:(?:grand |sub-?)?totals?|sum|summe|gesamt(?:ergebnis)?)(?: *[(:].*)?\W*")
# Totals are looked for in this many last rows, since a mean or a footnote may follow them.
_LAST_ROWS = 3
# A row with no label holds totals if it sums this many numbers in all. Each of its empty cells counts as one.
_SUMMED = 4
# A sum of fewer numbers than this does not count, since a column may well run 1, 2, 3.
_FEWEST_TERMS = 3
# A total may differ by this share from the sum of the cells as they were rounded for the file.
_ROUNDING = 1e-3
# This many first cells of a column are usually enough to show that a number is not its total.
_FIRST_CELLS = 2000


def without_fences(content: bytes, source: str) -> bytes:
    """A table copied from Markdown stands between two code fences. Their lines are left empty.

    A quoted cell may hold a fence of its own, as a model's output often does.
    """
    if closing := _CLOSING.search(content, max(len(content) - _END_BYTES, 0)):
        content = content[: closing.start(1)]
    if opening := _OPENING.match(content, 0, _END_BYTES):
        content = content[: opening.start(1)] + content[opening.end(1) :]
    unquoted = content[:_END_BYTES].partition(b'"')[0]
    if stray := _ANY_FENCE.search(content if opening and not closing else unquoted):
        line = content.count(b"\n", 0, stray.start()) + 1
        raise InputError(
            f"{source} has a Markdown code fence in line {line:,}, with text outside it; keep only the table"
        )
    return content


def without_rule(cells: Any) -> Any:
    """A Markdown table has a row of dashes under its header."""
    has_rule = len(cells) and all(_RULE.fullmatch(str(cell)) for cell in cells.iloc[0])
    return cells.iloc[1:] if has_rule else cells


def require_no_totals(cells: Any, source: str) -> None:
    """A record may look like a row of totals, so such a row is never just left out.

    The refusal tells what a column sums to, so this must not see a model's scores on the rows of a vault.
    """
    last = range(len(cells))[-_LAST_ROWS:] if len(cells) > 2 else ()
    numeric = [place for place in last if np.isfinite(parse_numbers([*map(str, cells.iloc[place])])).any()]
    for place in last:
        if _is_labelled_total(cells, place) or (place in numeric[-1:] and _sums_those_above(cells, place)):
            raise InputError(
                f"line {cells.index[place]:,} of {source} looks like a row of totals; "
                "remove it or, if it is a record, move it further up"
            )


def _is_labelled_total(cells: Any, place: int) -> bool:
    """The row starts with a word such as Total, which no other row has in that column."""
    filled = ((column, str(column.iloc[place])) for _, column in cells.items())
    column, label = next(((column, text) for column, text in filled if text.strip()), (None, ""))
    return bool(_TOTAL.fullmatch(label) and np.count_nonzero(column == label) == 1)


def _sums_those_above(cells: Any, place: int) -> bool:
    summed = gaps = 0
    for _, column in cells.items():
        if column.iloc[place] == "":
            gaps += 1
        elif np.isfinite(total := _numbers(column.iloc[place : place + 1])[0]):
            terms = _terms_of(total, column.iloc[:place])
            summed += terms if terms >= _FEWEST_TERMS else 0
    return summed > 0 and summed + gaps >= _SUMMED


def _terms_of(total: float, above: Any) -> int:
    """How many cells other than 0 add up to this total, or 0 if they do not."""
    first = np.nan_to_num(_numbers(above.iloc[:_FIRST_CELLS]))
    # Small numbers of both signs often sum to one of themselves, so a total must be larger than each.
    if abs(total) <= np.abs(first).max(initial=0):
        return 0
    with np.errstate(all="ignore"):
        if first.min(initial=0) >= 0 and first.sum() > total * (1 + _ROUNDING):
            return 0
        terms = np.nan_to_num(_numbers(above))
        return int(np.count_nonzero(terms)) if abs(terms.sum() - total) <= _ROUNDING * abs(total) else 0


def _numbers(column: Any) -> Any:
    return column.to_numpy(float) if column.dtype.kind in "if" else parse_numbers(column.to_numpy(object))
