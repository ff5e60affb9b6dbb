"""`ada-verify report`."""

import click

from ada_verify.cli.options import Exit, at_home, count, echo_json, json_option, seed_option


@click.command("report", short_help="Write the proofs and measurements out for readers.")
@click.argument("path", type=at_home, required=False)
@click.option(
    "--out",
    type=at_home,
    metavar="DIR",
    help="The folder.  [default: reports, or reports/NAME for NAME.toml]",
)
@click.option(
    "--format",
    "formats",
    multiple=True,
    metavar="markdown|html|latex",
    help="May be repeated.  [default: markdown and html]",
)
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if the report is stale.")
@click.option(
    "--no-proofs", is_flag=True, help="Give only statements and verdicts, by default as a LaTeX appendix."
)
@json_option
@seed_option
@click.option("--jobs", type=count, help="Worker processes.  [default: one a core, up to 4]")
def command(
    path: str | None,
    out: str | None,
    formats: tuple[str, ...],
    check: bool,
    no_proofs: bool,
    as_json: bool,
    seed: int,
    jobs: int | None,
) -> Exit:
    """Write a report on the built-in claims, or on your own statements in the TOML file PATH.

    \b
      ada-verify report
      ada-verify report paper.toml --format latex --out appendix
    """
    from ada_verify.reporting.api import report

    result = report(
        path, out=out, format=formats, check=check, proofs=not no_proofs, seed=seed, jobs=jobs, progress=True
    )
    if as_json:
        echo_json(result.to_json())
    else:
        click.echo(result)
    if result.ok:
        return Exit.HOLDS
    return Exit.UNDECIDED if result.gate.only_undecided and not result.stale else Exit.VIOLATED
