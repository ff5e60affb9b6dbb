"""`ada-verify vault`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ada_verify.cli.options import FILE, Exit, at_home, count, echo_json, json_option, number
from ada_verify.errors import InputError

directory_argument = click.argument("directory", metavar="DIR", type=at_home)

METRICS = ("accuracy", "precision", "recall", "f1", "auc", "brier", "mae", "mse", "score")
_QUESTION_OPTIONS = [
    click.option(
        "--metric",
        type=click.Choice(METRICS, case_sensitive=False),
        help="What to judge by.  [default: accuracy; score if the vault has no labels]",
    ),
    click.option(
        "--positive", metavar="LABEL", help="The class that counts as positive.  [default: 1 or yes]"
    ),
    click.option("--where", metavar="COLUMN=VALUE", multiple=True, help="Judge only this slice of the rows."),
    click.option("--range", metavar="LOW..HIGH", help="Replaces the range that 'create' was given."),
    click.option(
        "--id", metavar="COLUMN", help="The predictions' column of ids.  [default: as in the labels]"
    ),
    click.option("--column", metavar="COLUMN", help="The column of predictions or scores."),
    click.option("--name", help="A name for the log."),
    json_option,
]


def question_options(function: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_QUESTION_OPTIONS):
        function = option(function)
    return function


@click.group("vault", short_help="Reuse a test set, with intervals that stay true.")
def command() -> None:
    """Reuse a test set: look freely at an open half, and ask a vault about the rest.

    With probability 1 - beta, everything that the vault ever states is true. Each answer is charged for its
    surprise, and later intervals widen with the balance.

    Files are CSV, TSV, JSON Lines or Parquet. A model's file has every id, and a 'prediction' or, for a
    graded evaluation, a 'score'. Whoever reads the vault's labels or scores voids the guarantee.
    """


@command.command(short_help="Split a test set into an open half and a vault.")
@directory_argument
@click.option("--labels", type=FILE, required=True, help="A table with an id and a label in each row.")
@click.option("--id", default="id", show_default=True, help="The column of ids.")
@click.option("--label", help="The column of labels.  [default: label; with none, the vault takes scores]")
@click.option("--group", metavar="COLUMN", help="Keep related rows together, and score each group as one.")
@click.option("--range", metavar="LOW..HIGH", help="Of numeric labels, or of scores.  [default: 0..1]")
@click.option(
    "--spellings",
    type=click.Choice(["merge", "apart"]),
    help="Whether labels such as Yes and yes are one class.",
)
@click.option("--open-share", type=number, default=0.5, show_default=True, help="The share that is open.")
@click.option("--beta", type=number, default=0.05, show_default=True, help="Chance that the guarantee fails.")
@click.option(
    "--cap", type=number, default=100, show_default=True, help="Take no question past this balance."
)
@click.option("--seed", type=count, help="Makes the split repeatable.  [default: a fresh split]")
@json_option
def create(directory: str, labels: Path, as_json: bool, **options: Any) -> None:
    """Split the rows at random, and write the open half to DIR/open.csv. A vault is never overwritten."""
    from ada_verify.vault.presentation import describe_creation
    from ada_verify.vault.vault import OPEN_FILE_NAME, Vault

    log = Vault.create(directory, labels, **options).log()
    _echo(as_json, log.to_json(), describe_creation(log, Path(directory, OPEN_FILE_NAME)))


@command.command(short_help="State an interval for a model's true score.")
@directory_argument
@click.argument("predictions", type=FILE)
@question_options
def measure(directory: str, predictions: Path, as_json: bool, **options: Any) -> None:
    """State an interval for a model's true score. The same predictions get their recorded answer, free."""
    from ada_verify.vault.presentation import describe_score
    from ada_verify.vault.vault import Vault

    score = Vault(directory).measure(predictions, **options)
    _echo(as_json, score.to_json(), describe_score(score))


@command.command(short_help="Ask whether one model is better than another.")
@directory_argument
@click.argument("new", type=FILE)
@click.argument("old", type=FILE)
@click.option("--margin", type=number, default=0.0, help="By more than this, such as 1%. It may be negative.")
@click.option("--screen", is_flag=True, help="Skip the vault, free, if the open half leaves little chance.")
@question_options
def better(directory: str, new: Path, old: Path, as_json: bool, **options: Any) -> Exit:
    """Exit with 0 if NEW is shown to be better than OLD, and with 3 if that is not shown."""
    from ada_verify.vault.presentation import describe_comparison
    from ada_verify.vault.vault import Vault

    comparison = Vault(directory).better(new, old, **options)
    _echo(as_json, comparison.to_json(), describe_comparison(comparison))
    return Exit.HOLDS if comparison.shown else Exit.UNDECIDED


@command.command(short_help="Reveal final scores, and answer nothing more.")
@directory_argument
@click.argument("predictions", type=FILE, nargs=-1, required=True)
@click.option("--yes", "-y", is_flag=True, help="Do not ask first at a terminal.")
@question_options
def close(directory: str, predictions: tuple[Path, ...], yes: bool, as_json: bool, **options: Any) -> None:
    """Reveal each model's exact score, with an interval, and compare the models. This cannot be undone."""
    from ada_verify.vault.presentation import describe_closing
    from ada_verify.vault.vault import Vault

    vault = Vault(directory)
    question = f"Close the vault in {directory}? It will never answer anyone again"
    if not yes and sys.stdin is not None and sys.stdin.isatty() and not click.confirm(question, err=True):
        raise InputError("closing was not confirmed, so the vault is still open")
    scores = vault.close(*predictions, **options)
    _echo(as_json, {"results": [score.to_json() for score in scores]}, describe_closing(scores))


@command.command(short_help="List all that the vault has stated.")
@directory_argument
@click.option("--plot", type=FILE, help="Also draw the intervals in this .png, .svg or .pdf file.")
@json_option
def log(directory: str, plot: Path | None, as_json: bool) -> None:
    """List all that the vault has stated, and what each answer cost. This is free."""
    from ada_verify.common.figures import require_plottable
    from ada_verify.vault.presentation import describe_log, plot_log
    from ada_verify.vault.vault import Vault

    if plot:
        require_plottable(plot)
    history = Vault(directory).log()
    _echo(as_json, history.to_json(), describe_log(history))
    if plot:
        plot_log(plot, history)


def _echo(as_json: bool, document: dict[str, Any], words: str) -> None:
    if as_json:
        echo_json(document)
    else:
        click.echo(words)
