"""`ada-verify verify`."""

from typing import Any

import click

from ada_verify.cli.audit_options import effort_options
from ada_verify.cli.game_options import param_option, together
from ada_verify.cli.options import FILE, Exit, count, echo_json, jobs_option, json_option, number, seed_option

_STATUS = {"proved": Exit.HOLDS, "violated": Exit.VIOLATED, "undecided": Exit.UNDECIDED}


@click.command("verify")
@click.argument("target")
@param_option
@click.option(
    "--given",
    multiple=True,
    metavar="CONDITION",
    help='Such as "eps > 0". A parameter that it mentions stands for all such values.',
)
@click.option("--epsilon", metavar="FORMULA", help="Claim: (epsilon, delta)-differential privacy.")
@click.option("--delta", metavar="FORMULA", help="Goes with --epsilon.  [default: 0]")
@click.option("--rho", metavar="FORMULA", help="Claim: rho-zCDP.")
@click.option("--n", type=count, help="Records in the sample.  [default: any number]")
@click.option("--k", type=count, help="Most queries in one run.  [default: any number]")
@click.option(
    "--public", metavar="FORMULA", default="0", help="This many of the first records are not protected."
)
@effort_options()
@click.option("--save", type=FILE, help="Write what the audit found to this file, for `ada-verify replay`.")
@together(seed_option, jobs_option(1))
@click.option(
    "--timeout",
    type=number,
    default=30.0,
    show_default=True,
    help="Seconds that one call of the mechanism may take.",
)
@json_option
def command(target: str, as_json: bool, **options: Any) -> Exit:
    """Prove that a mechanism's own code is private, for every analyst.

    TARGET is a built-in's name, file.py:Name or module:Name. A formula may have n, k and the parameters.
    With no claim, this proves the best one that it finds. If there is no proof, an audit looks for a
    counterexample, and the options from --calls on are for that.

    \b
      ada-verify verify laplace --param scale=0.1 --given "scale > 0" --epsilon "k/(n*scale)"
      ada-verify verify gaussian --param sigma=0.1 --given "sigma > 0"

    Exit status: 0 proved, 1 violated, 2 bad input, 3 undecided.
    """
    from ada_verify.verifying.api import verify

    result = verify(target, progress=True, **options)
    if as_json:
        echo_json(result.to_json())
    else:
        click.echo(result)
    return _STATUS[result.verdict]
