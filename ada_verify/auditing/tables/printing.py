"""Two neighbouring tables side by side, and their rules in words."""

from collections.abc import Callable
from itertools import groupby, zip_longest

from ada_verify.auditing.tables.columns import NOT_FINITE, Column, shown
from ada_verify.auditing.tables.pairs import TablePair, TableRules
from ada_verify.auditing.tables.real_records import RealRecords
from ada_verify.targets.table_data import Cell, Row

# A table that needs more lines than this is abridged.
_MOST_LINES = 12
# The rules list at most this many columns, and otherwise give their number.
_MOST_COLUMNS = 10
# They list at most this many categories of a column, and otherwise give their number.
_MOST_CATEGORIES = 6
# Two tables are printed side by side if they fit in this many characters.
_WIDEST = 95
_MARK = "*"

_CellTexts = Callable[[Row], list[str]]


def pair_text(rules: TableRules, pair: TablePair, hidden: RealRecords | None = None) -> str:
    """The values of `hidden` records are named by their lines."""
    lines = list(rules.lines(pair))
    texts = hidden.cell_names if hidden else lambda row: list(map(_cell_text, rules.columns, row))
    first, second = (
        _table_lines(
            rules, title, [(row, side == title) for row, side in lines if side in ("both", title)], texts
        )
        for title in ("first", "second")
    )
    width = max(map(len, first)) + 5
    if width + max(map(len, second)) > _WIDEST:
        both = [*first, "", *second]
    else:
        both = [
            f"{left:<{width}}{right}".rstrip() for left, right in zip_longest(first, second, fillvalue="")
        ]
    return "\n".join([*both, f"({_MARK} marks the rows that differ)"])


def rules_text(rules: TableRules, hidden: RealRecords | None = None) -> str:
    """Which neighbours an audit under these rules tries."""
    rows = f"{rules.fewest_rows:,} to {rules.most_rows:,} rows"
    texts = [_column_text(column, hidden) for column in rules.columns if not column.is_id]
    columns = "; ".join(texts) if len(texts) <= _MOST_COLUMNS else f"{len(texts)} columns"
    dirt = ", and also missing values, infinities and values outside these" * rules.dirty
    return f"tables of {rows} that differ by {difference_text(rules)}, with {columns}{dirt}"


def difference_text(rules: TableRules) -> str:
    verb = "replacing" if rules.neighbours == "replace" else "adding or removing"
    if rules.id_column is None:
        return f"{verb} one row"
    return f"{verb} the rows of one {rules.columns[rules.id_column].name}, up to {rules.unit_rows:,}"


def _column_text(column: Column, hidden: RealRecords | None) -> str:
    if len(column.categories) <= _MOST_CATEGORIES and (not hidden or hidden.is_declared(column)):
        return str(column)
    count = len(column.categories)
    values = f"{count:,} categor{'y' if count == 1 else 'ies'}" if count else "the file's range"
    return f"{column.name} in {values}"


def _table_lines(rules: TableRules, title: str, rows: list[tuple[Row, bool]], texts: _CellTexts) -> list[str]:
    from tabulate import tabulate

    heading = f"{title}: {len(rows):,} row{'s' * (len(rows) != 1)}"
    if not rows:
        return [heading]
    body = [(differs, len(run), _run_cells(run, differs, texts)) for differs, run in _runs(rules, rows)]
    table = tabulate(
        [cells for *_, cells in _abridged(body)],
        ["", *(shown(column.name) for column in rules.columns), ""],
        tablefmt="plain",
        disable_numparse=True,
    )
    return [heading, *(line.rstrip() for line in table.splitlines())]


def _runs(rules: TableRules, rows: list[tuple[Row, bool]]) -> list[tuple[bool, list[Row]]]:
    """Rows that follow each other and are alike but for their ids. Up to three are shown one by one."""
    at, runs = rules.id_column, list[tuple[bool, list[Row]]]()
    for (_, differs), group in groupby(
        rows, lambda each: (each[0] if at is None else each[0][:at] + each[0][at + 1 :], each[1])
    ):
        run = [row for row, _ in group]
        runs += [(differs, run)] if len(run) > 3 else [(differs, [row]) for row in run]
    return runs


def _run_cells(run: list[Row], differs: bool, texts: _CellTexts) -> list[str]:
    ends = zip(texts(run[0]), texts(run[-1]), strict=True)
    cells = [first if first == last else f"{first} to {last}" for first, last in ends]
    return [_MARK * differs, *cells, f"({len(run):,} rows)" * (len(run) > 1)]


def _abridged(body: list[tuple[bool, int, list[str]]]) -> list[tuple[bool, int, list[str]]]:
    """The first few lines of each kind, shared and differing, and a count of the rest."""
    if len(body) <= _MOST_LINES:
        return body
    lines, room = [], dict.fromkeys((False, True), _MOST_LINES // 2)
    for differs, group in groupby(body, lambda line: line[0]):
        stretch = list(group)
        kept, left_out = stretch[: room[differs]], sum(size for _, size, _ in stretch[room[differs] :])
        room[differs] -= len(kept)
        dots = [_MARK * differs, *["..."] * (len(body[0][2]) - 2), f"({left_out:,} more)"]
        lines += [*kept, *[(differs, left_out, dots)] * bool(left_out)]
    return lines


def _cell_text(column: Column, cell: Cell) -> str:
    if not column.is_numeric:
        return shown(cell)
    return str(cell).replace("nan", "NaN") if cell in NOT_FINITE else shown(cell).removesuffix(".0")
