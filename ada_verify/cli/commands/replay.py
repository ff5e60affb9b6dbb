"""`ada-verify replay`."""

from pathlib import Path
from typing import Any

import click

from ada_verify.cli.audit_options import effort_options, exit_status, junit_cases, show_data_option
from ada_verify.cli.game_options import param_option, worker_options
from ada_verify.cli.options import FILE, Exit, echo_json, json_option, junit_option
from ada_verify.errors import InputError


@click.command("replay")
@click.argument("file", type=FILE)
@click.option("--target", metavar="TARGET", help="Replay on this mechanism in place of the saved one.")
@click.option("--command", metavar="COMMAND", help="Replay on this program. A saved one is never run.")
@param_option
@show_data_option
@effort_options()
@worker_options()
@junit_option
@json_option
def command(file: Path, junit: Path | None, as_json: bool, **options: Any) -> Exit:
    """Run a saved analyst again, on the current code.

    FILE comes from the --save of audit or explore. It may name a built-in, or code in the project that you
    are in, which replay then imports. Give any other target again with --target.
    """
    from ada_verify.auditing.replay import replay
    from ada_verify.auditing.results import AuditResult
    from ada_verify.common.files import require_writable
    from ada_verify.common.junit import write_junit

    if junit:
        require_writable(junit)
        if junit.resolve() == file.resolve():
            raise InputError(f"--junit would overwrite {file}, the file to replay")
    result = replay(file, progress=True, **options)
    audits = [result] if isinstance(result, AuditResult) else []
    if junit:
        write_junit(
            junit, "ada-verify replay", [case for each in audits for case in junit_cases(each.title, each)]
        )
    if as_json:
        # An exploration states no claim, so there is none to violate.
        echo_json({"verdict": "passed", "claims": []} | result.to_json())
    else:
        click.echo(result)
    return exit_status(audits[0].verdict) if audits else Exit.HOLDS
