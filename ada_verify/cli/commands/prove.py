"""`ada-verify prove`."""

from typing import Any

import click

from ada_verify.cli.options import Exit
from ada_verify.cli.statement_options import MathCommand, shown, statement_options


@click.command("prove", cls=MathCommand)
@click.argument("statement")
@statement_options
def command(statement: str, as_json: bool, **options: Any) -> Exit:
    """Prove or refute an inequality or identity over the reals.

    \b
    ada-verify prove "log(x) <= x - 1" --given "x > 0"
    ada-verify prove "sum(1/i, i, 1, k) <= 1 + log(k)" --given "k >= 1" --integer k

    It knows + - * / ^, exp, log, sqrt, erf, Phi, abs, min, max, floor, ceil, e and pi; sum, prod, n!,
    binomial and integral; E[...], P[...], KL, Renyi and TV of six distributions; sequences; and LaTeX.
    Exit status: 0 proved, 1 refuted, 2 bad input, 3 undecided.
    """
    from ada_verify.proofs.statements.api import prove

    return shown(prove(statement, **options), as_json)
