"""`ada-verify vault`."""

from pathlib import Path
from typing import Any

import click

from ada_verify.cli.options import FILE, Exit, at_home, count, echo_json, json_option, number

directory_argument = click.argument("directory", metavar="DIR", type=at_home)


@click.group("vault", short_help="Reuse a test set, with intervals that stay true.")
def command() -> None:
    """Reuse a test set: look freely at an open half, and ask a vault about the rest.

    With probability 1 - beta, everything that the vault ever states is true. Each answer is charged for its
    surprise, and later intervals widen with the balance.

    A predictions file has every id, and either 'prediction', which is compared with the label, or a 'score'
    from 0 to 1. Whoever reads the labels or the scores of the vault's rows voids the guarantee.
    """


@command.command(short_help="Split a test set into an open half and a vault.")
@directory_argument
@click.option("--labels", type=FILE, required=True, help="A CSV file with one line for each row.")
@click.option("--id", default="id", show_default=True, help="The column of ids.")
@click.option("--label", help="The column of labels.  [default: label; with none, the vault takes scores]")
@click.option("--group", metavar="COLUMN", help="Keep related rows together, and score each group as one.")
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
@json_option
def measure(directory: str, predictions: Path, as_json: bool) -> None:
    """State an interval for a model's true score. An identical question gets its recorded answer, free."""
    from ada_verify.vault.presentation import describe_score
    from ada_verify.vault.vault import Vault

    score = Vault(directory).measure(predictions)
    _echo(as_json, score.to_json(), describe_score(score))


@command.command(short_help="Ask whether one model is better than another.")
@directory_argument
@click.argument("new", type=FILE)
@click.argument("old", type=FILE)
@click.option("--margin", type=number, default=0.0, help="By more than this, such as 1%. It may be negative.")
@click.option("--screen", is_flag=True, help="Skip the vault, free, if the open half's gain is too small.")
@json_option
def better(directory: str, new: Path, old: Path, margin: float, screen: bool, as_json: bool) -> Exit:
    """Exit with 0 if NEW is shown to be better than OLD, and with 3 if that is not shown."""
    from ada_verify.vault.presentation import describe_comparison
    from ada_verify.vault.vault import Vault

    comparison = Vault(directory).better(new, old, margin=margin, screen=screen)
    _echo(as_json, comparison.to_json(), describe_comparison(comparison))
    return Exit.HOLDS if comparison.shown else Exit.UNDECIDED


@command.command(short_help="Reveal final scores, and answer nothing more.")
@directory_argument
@click.argument("predictions", type=FILE, nargs=-1, required=True)
@json_option
def close(directory: str, predictions: tuple[Path, ...], as_json: bool) -> None:
    """Reveal each model's exact score on the vault, with the narrowest interval. This cannot be undone."""
    from ada_verify.vault.presentation import describe_closing
    from ada_verify.vault.vault import Vault

    scores = Vault(directory).close(*predictions)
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
