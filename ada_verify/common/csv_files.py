"""Writes CSV in which users' text stays text when a spreadsheet opens it."""

import re
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pandas import DataFrame

# A spreadsheet runs a cell that starts in this way as a formula, unless it is just a number.
_FORMULA = r"(?![+-][\d.,]+(?:[eE][+-]?\d+)?\Z)'*[=+\-@\t\r]"


def csv_text(table: "DataFrame") -> str:
    """The table as CSV. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    formula = re.compile(_FORMULA)

    def guarded(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and formula.match(cell) else cell

    # With a bare \n, a cell that holds \r would go unquoted.
    return str(
        table.astype(object).map(guarded).rename(columns=guarded).to_csv(index=False, lineterminator="\r\n")
    )


def unguarded(cell: str) -> str:
    """A cell as it was before `csv_text` put an apostrophe in front."""
    return cell[1:] if cell.startswith("'") and re.match(_FORMULA, cell[1:]) else cell
