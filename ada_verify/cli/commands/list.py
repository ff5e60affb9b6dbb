"""ada-verify list"""

from typing import Any

import click

from ada_verify.cli.options import echo_json, json_option

HEADINGS = {
    "mechanisms": "Mechanisms, for audit and explore (set a parameter with --param NAME=VALUE)",
    "attacks": "Attacks, for explore --attack",
    "claims": "Claims, for check",
}


@click.command("list")
@click.argument("section", required=False, type=click.Choice(list(HEADINGS), case_sensitive=False))
@json_option
def command(section: str | None, as_json: bool) -> None:
    """Show the built-in mechanisms, the attacks and the claims."""
    listed = {name: _entries(name) for name in ([section] if section else HEADINGS)}
    if as_json:
        echo_json(listed)
        return
    page = click.HelpFormatter(max_width=130)
    for name, entries in listed.items():
        with page.section(HEADINGS[name]):
            page.write_dl([row for entry in entries for row in _rows(entry)], col_max=34)
    click.echo(page.getvalue(), nl=False)


def _entries(section: str) -> list[dict[str, Any]]:
    if section == "claims":
        from ada_verify.gate.claims import all_claims

        return [{"id": claim.id, "title": claim.title} for claim in all_claims().values()]
    from ada_verify.auditing import catalogue

    return catalogue.mechanisms() if section == "mechanisms" else catalogue.attacks()


def _rows(entry: dict[str, Any]) -> list[tuple[str, str]]:
    from ada_verify.auditing.explore.result import as_typed

    if "id" in entry:
        return [(entry["id"], entry["title"])]
    rows = [(entry["name"], entry["description"])]
    if parameters := entry.get("parameters"):
        names = (p["name"] if p["required"] else f"{p['name']}={as_typed(p['default'])}" for p in parameters)
        rows.append(("", f"Parameters: {', '.join(names)}"))
    if "promise" in entry:
        rows.append(("", f"Promise: {entry['promise']}"))
    return rows
