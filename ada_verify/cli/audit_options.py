"""The options and the outputs that `audit` and `replay` share."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from ada_verify.cli.game_options import F, together
from ada_verify.cli.options import FILE, Exit, count, number

if TYPE_CHECKING:
    from ada_verify.auditing.results import AuditResult, Verdict
    from ada_verify.common.junit import Case


def effort_options() -> Callable[[F], F]:
    """Adds the arguments calls, seconds and false_alarm."""
    return together(
        click.option("--calls", type=count, metavar="MAX", help="Most answers to ask for."),
        click.option("--seconds", type=number, metavar="S", help="Stop after this long, if not before."),
        click.option(
            "--false-alarm",
            type=number,
            metavar="P",
            default=1e-4,
            show_default=True,
            help="The chance of reporting a violation that is not there.",
        ),
    )


show_data_option = click.option(
    "--show-data", is_flag=True, help="Show and save the records of --data or --pair, which are hidden."
)


def table_options() -> Callable[[F], F]:
    """Adds the arguments columns, data, pair, command, neighbours, rows, unit, as_, dirty and show_data."""
    return together(
        click.option(
            "--column",
            "columns",
            multiple=True,
            callback=lambda _context, _option, given: given or None,
            metavar="NAME=VALUES",
            help="TARGET takes a table with this column: LOW..HIGH, LOW..HIGH:int or a,b,c.",
        ),
        click.option("--data", type=FILE, help="Take the columns and starting rows from this file."),
        show_data_option,
        click.option("--pair", type=FILE, nargs=2, metavar="A B", help="Play the tables of two files."),
        click.option("--command", metavar="COMMAND", help="Audit this program, in place of a TARGET."),
        click.option(
            "--neighbours",
            type=click.Choice(["add-remove", "replace"]),
            help="How inputs differ. Tables need it, and for queries the default is replace.",
        ),
        click.option("--rows", metavar="MIN..MAX", help="The sizes of the tables.  [default: 0..10000]"),
        click.option("--unit", metavar="NAME:M", help="Neighbours differ in the rows of one id, up to M."),
        click.option(
            "--as",
            "as_",
            type=click.Choice(["array", "frame", "rows"]),
            help="The form of the table.  [default: array for one column, else frame]",
        ),
        click.option(
            "--dirty", is_flag=True, help="Also try NaN, infinities and values outside the columns."
        ),
    )


def exit_status(verdict: "Verdict") -> Exit:
    return {"passed": Exit.HOLDS, "violated": Exit.VIOLATED, "undecided": Exit.UNDECIDED}[verdict]


def junit_cases(group: str, result: "AuditResult") -> "list[Case]":
    from ada_verify.common.junit import Case

    cases = []
    for claim in result.claims:
        # CI shows the first line, so the claim's verdict leads.
        story = str(replace(result, claims=(claim,))).partition("\n\n")[2]
        failure, undecided = (story if claim.verdict == each else None for each in ("violated", "undecided"))
        cases.append(Case(group, claim.statement, failure, undecided))
    return cases
