"""Options, value types and output that the commands share."""

import json
import os
from decimal import Decimal
from enum import IntEnum
from pathlib import Path
from typing import Any

import click

from ada_verify.common.arguments import count as count


class Exit(IntEnum):
    HOLDS = 0
    VIOLATED = 1
    BAD_INPUT = 2
    UNDECIDED = 3


def number(value: str | float) -> float:
    """A real number as people type it: 0.05, 5e-2, 5% or 1/20."""
    text = str(value).strip().replace("−", "-")
    if "," in text:
        raise ValueError(f"{value!r} has a comma; write decimals with a point, as in 0.05")
    numerator, slash, denominator = text.partition("/")
    try:
        if text.endswith("%"):
            return float(Decimal(text[:-1]) / 100)
        return float(numerator) / float(denominator) if slash else float(text)
    except (ValueError, ArithmeticError):
        raise ValueError(f"{value!r} is not a number such as 0.05, 1e-5, 5% or 1/20") from None


def at_home(path: str) -> str:
    """A shell leaves the ~ of --out=~/x alone, and so does any quoting."""
    return os.path.expanduser(path)  # noqa: PTH111 (Path's own raises on a name such as ~draft.json)


class _File(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(at_home(value), param, ctx)


FILE = _File(dir_okay=False, path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
junit_option = click.option("--junit", type=FILE, help="Also write JUnit XML to this file.")
seed_option = click.option("--seed", type=count, default=0, show_default=True, help="Random seed.")


def jobs_option(default: int) -> Any:
    return click.option("--jobs", type=count, default=default, show_default=True, help="Worker processes.")


def echo_json(document: dict[str, Any]) -> None:
    """Print strict JSON: a NaN or an infinity is an error here, and never reaches a consumer."""
    click.echo(json.dumps(document, indent=2, allow_nan=False))
