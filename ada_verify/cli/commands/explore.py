"""ada-verify explore"""

import re
from typing import Any

import click

from ada_verify.cli.game_options import game_options, param_value, worker_options
from ada_verify.cli.options import FILE, count, echo_json, json_option

# Commas part the values, unless they stand inside a JSON list or string.
_VALUE = re.compile(r'(?:\[[^\]]*\]|"[^"]*"|[^,;])+')


def _sweep(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> Any:
    if not given:
        return None
    name, equals, listed = (part.strip() for part in given[0].partition("="))
    texts = [text.strip() for text in _VALUE.findall(listed) if text.strip()]
    if len(given) > 1:
        raise click.BadParameter("one name can be swept at a time")
    if not (name and equals and texts):
        raise click.BadParameter(f"write NAME=V1,V2,..., not {given[0]!r}")
    if any(re.fullmatch(r"0\d+", text) for text in texts):
        raise click.BadParameter(f"commas part the values in {listed!r}; write 1000 or 0.05 without them")
    if name in ("n", "k") and any(" " in text for text in texts):
        raise click.BadParameter(f"put commas between the values in {listed!r}, and no spaces within them")
    try:
        return {name: [count(text) if name in ("n", "k") else param_value(text) for text in texts]}
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


@click.command("explore")
@click.argument("target")
@game_options(required=False)
@click.option(
    "--hostile", is_flag=True, help="Also send blank, NaN, out-of-range, short and long submissions."
)
@click.option("--attack", metavar="NAME", help="Skip the search, and run one attack of `ada-verify list`.")
@click.option(
    "--population",
    metavar="KIND",
    help="cube[:DIMENSION], normal[:DIMENSION], universe[:SIZE], labels[:BALANCE] or FILE.npy.",
)
@click.option(
    "--sweep", multiple=True, metavar="NAME=V1,V2,...", callback=_sweep, help="Vary n, k or a parameter."
)
@click.option("--runs", type=count, help="Fresh runs that measure the error.  [default: by size]")
@click.option("--calls", type=count, help="Most answers that the search asks for.  [default: by size]")
@click.option("--plot", type=FILE, help="Draw the error by round, or the sweep, as .png, .svg or .pdf.")
@click.option("--save", type=FILE, help="Write the analyst to this file, for `ada-verify replay`.")
@worker_options()
@json_option
def command(as_json: bool, **arguments: Any) -> None:
    """Find the analyst that makes a mechanism's error largest.

    TARGET is a built-in's name, file.py:Name or module:Name. For example:

    \b
      ada-verify explore empirical --n 1000 --k 500
      ada-verify explore gaussian --n 1000 --k 100 --sweep sigma=0.001,0.01,0.1
    """
    from ada_verify.auditing.explore.api import explore

    result = explore(**arguments, progress=True)
    if as_json:
        echo_json(result.to_json())
    else:
        click.echo(result)
