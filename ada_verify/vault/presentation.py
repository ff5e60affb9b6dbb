"""A vault's answers in words, and its log as a table and a plot."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from pathlib import Path
from typing import Any

from tabulate import tabulate

from ada_verify.common.figures import new_figure, save_figure
from ada_verify.vault.results import VaultAnswer, VaultComparison, VaultLog, VaultScore

_SCORES_WARNING = "whoever reads the scores of the vault's rows voids the guarantee"


def describe_creation(log: VaultLog, open_file: Path) -> str:
    unit = "groups" if log.grouped else "rows"
    takes = "a 'score' from 0 to 1, as there is no column of labels" if log.graded else "a 'prediction'"
    secret = (
        _SCORES_WARNING
        if log.graded
        else "whoever reads the vault's labels voids the guarantee: lock the file away"
    )
    return _aligned(
        ("open half", f"{log.open_rows:,} {unit}, in {open_file}: look at them as often as you like"),
        ("vault", f"{log.vault_rows:,} {unit}"),
        ("promise", f"with probability {_confidence(log)}, everything that the vault ever states is true"),
        ("each model", f"a file with every id of both halves, and {takes}"),
        ("secret", secret),
        (
            "one copy",
            "keep the vault out of git and CI caches: a copy that can be rolled back gives free retries",
        ),
    )


def describe_score(score: VaultScore) -> str:
    return _aligned(
        ("true score", _interval(score.low, score.high)),
        ("open half", f"{score.open:.2%}, with no guarantee"),
        *_bill(score),
    )


def describe_comparison(comparison: VaultComparison) -> str:
    claim = f"{comparison.new} is {_relation(comparison.margin)} {comparison.old}"
    verdict = ("shown", claim) if comparison.shown else ("not shown", f"that {claim}; it may still be")
    return _aligned(
        verdict,
        ("open half", f"a gain of {100 * comparison.open:+.2f} points, with no guarantee"),
        *_bill(comparison),
    )


def describe_closing(scores: list[VaultScore]) -> str:
    rows = [(s.name, _interval(s.low, s.high), f"{s.vault:.2%}", f"{s.open:.2%}") for s in scores]
    table = tabulate(rows, ("model", "true score", "on the vault", "on the open half"), disable_numparse=True)
    return f"{table}\n\nThe vault is closed. All that it stated earlier still stands."


def describe_log(log: VaultLog) -> str:
    state = "closed" if log.closed else f"balance {log.balance:.2f} of {log.cap:g}"
    unit = "groups" if log.grouped else "rows"
    heading = f"{log.vault_rows:,} {unit} in the vault; {state}; all true with probability {_confidence(log)}"
    rows = [
        (
            entry["number"],
            entry["time"],
            entry["kind"],
            _stated(entry),
            f"{entry['cost']:.2f}",
            f"{entry['balance']:.2f}",
        )
        for entry in log.entries
    ]
    table = tabulate(rows, ("", "time", "question", "answer", "cost", "balance"), disable_numparse=True)
    return f"{heading}\n\n{table if rows else 'No question has been asked.'}"


def plot_log(path: Path, log: VaultLog) -> None:
    figure, axes = new_figure(height=4)
    for kind, colour, label in (
        ("measure", "tab:blue", "stated interval"),
        ("close", "tab:red", "at closing"),
    ):
        if entries := [entry for entry in log.entries if entry["kind"] == kind]:
            numbers, lows, highs = (
                [100 * e[key] if key != "number" else e[key] for e in entries]
                for key in ("number", "low", "high")
            )
            axes.vlines(numbers, lows, highs, colour, linewidth=3, alpha=0.6, label=label)
    if scored := [entry for entry in log.entries if entry["kind"] != "better"]:
        axes.plot([e["number"] for e in scored], [100 * e["open"] for e in scored], "k.", label="open half")
    shown = [entry for entry in log.entries if entry["kind"] == "better" and entry["shown"]]
    for is_gain, colour, label in (
        (True, "tab:green", "shown better"),
        (False, "grey", "shown not much worse"),
    ):
        for place, entry in enumerate(entry for entry in shown if (entry["margin"] >= 0) == is_gain):
            axes.axvline(entry["number"], color=colour, linestyle=":", label=None if place else label)
    axes.set(
        xlabel="question", ylabel="score (%)", title=f"All true at once, with probability {_confidence(log)}"
    )
    axes.locator_params(axis="x", integer=True)
    if axes.get_legend_handles_labels()[0]:
        axes.legend(frameon=False)
    save_figure(figure, path)


def _stated(entry: dict[str, Any]) -> str:
    if entry["kind"] != "better":
        return f"{entry['name'] or 'a model'}: {_interval(entry['low'], entry['high'])}"
    claim = f"{entry['new'] or 'the new model'} is {_relation(entry['margin'])} {entry['old'] or 'the old'}"
    return f"{'shown' if entry['shown'] else 'not shown'}: {claim}"


def _relation(margin: float) -> str:
    if margin < 0:
        return f"less than {round(-100 * margin, 9)} points worse than"
    return f"more than {round(100 * margin, 9)} points better than" if margin else "better than"


def _bill(answer: VaultAnswer) -> list[tuple[str, str]]:
    if answer.repeated:
        cost = "nothing: this question was asked before, and this is its recorded answer"
    elif not answer.cost:
        cost = "nothing: the open half's gain is too small to be confirmed, so the vault was not asked"
    else:
        wider = math.sqrt(answer.balance / (answer.balance - answer.cost)) - 1
        cost = (
            f"{answer.cost:.2f}, for a balance of {answer.balance:.2f}: intervals widen by about {wider:.1%}"
        )
    following = f"the next interval would be about +/- {100 * (answer.next_half_width or 0):.2f} points"
    return [("cost", cost), ("width", following), *([("scores", _SCORES_WARNING)] if answer.graded else [])]


def _interval(low: float, high: float) -> str:
    """Rounded outward, so that what is printed is as true as what was proved."""
    ends = (
        Decimal(end).quantize(Decimal("0.0001"), way)
        for end, way in ((low, ROUND_FLOOR), (high, ROUND_CEILING))
    )
    return " to ".join(f"{end:.2%}" for end in ends)


def _confidence(log: VaultLog) -> str:
    return f"{(100 - 100 * Decimal(repr(log.beta))).normalize():f}%"


def _aligned(*lines: tuple[str, str]) -> str:
    return "\n".join(f"{name:<12}{text}" for name, text in lines)
