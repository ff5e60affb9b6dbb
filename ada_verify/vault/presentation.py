"""A vault's answers in words, and its log as a table and a plot."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from pathlib import Path
from typing import Any

from tabulate import tabulate

from ada_verify.common.figures import new_figure, save_figure
from ada_verify.vault.ids import some_of
from ada_verify.vault.results import VaultComparison, VaultLog, VaultScore
from ada_verify.vault.scoring import LOSSES

_SCORES_WARNING = "whoever reads the scores of the vault's rows voids the guarantee"
_NAMES = {"f1": "F1", "auc": "AUC", "brier": "Brier score", "mae": "MAE", "mse": "MSE"}
# A number in a metric's own units is shown to this many significant digits.
_DIGITS = 5

# An answer's JSON, or an entry of the log.
_Answer = dict[str, Any]


def describe_creation(log: VaultLog, open_file: Path) -> str:
    unit = "groups" if log.grouped else "rows"
    low, high = log.range or (0, 1)
    takes = (
        f"a 'score' from {low:g} to {high:g}, as there is no column of labels"
        if log.graded
        else "a 'prediction'"
    )
    secret = "whoever reads the vault's labels voids the guarantee: lock the labels file away"
    copies = f"rows with the same {some_of(log.copies)} count as one, unless --group names the column of ids"
    widths, gain = log.forecast.in_words()
    return _aligned(
        ("open half", f"{log.open_rows:,} {unit}, in {open_file}: look at them as often as you like"),
        ("vault", f"{log.vault_rows:,} {unit}"),
        *([("copies", copies)] if log.copies else []),
        ("promise", f"with probability {_confidence(log)}, everything that the vault ever states is true"),
        ("intervals", widths),
        ("better", gain),
        ("each model", f"a file with every id of both halves, and {takes}"),
        ("secret", _SCORES_WARNING if log.graded else secret),
        (
            "one copy",
            "keep the vault out of git and CI caches: a copy that can be rolled back gives free retries",
        ),
    )


def describe_score(score: VaultScore) -> str:
    answer = score.to_json()
    return _aligned(
        ("metric", _metric(answer)),
        ("true score", _interval(answer)),
        ("open half", f"{_value(answer, score.open)}, with no guarantee"),
        *_bill(answer),
    )


def describe_comparison(comparison: VaultComparison) -> str:
    answer = comparison.to_json()
    claim = f"{comparison.new} is {_relation(answer)} {comparison.old}"
    return _aligned(
        ("metric", _metric(answer)),
        ("shown", claim) if comparison.shown else ("not shown", f"that {claim}; it may still be"),
        ("open half", f"a gain of {_distance(answer, comparison.open, '+')}, with no guarantee"),
        *_bill(answer),
    )


def describe_closing(scores: list[VaultScore]) -> str:
    answers = [score.to_json() for score in scores]
    rows = [(a["name"], _interval(a), _value(a, a["vault"]), _value(a, a["open"])) for a in answers]
    table = tabulate(rows, ("model", "true score", "on the vault", "on the open half"), disable_numparse=True)
    beats = [
        ("shown", f"{s.name} is better than {scores[other].name}") for s in scores for other in s.better_than
    ]
    if len(scores) > 1 and not beats:
        beats = [("not shown", "that any of them is better than another; one may still be")]
    ending = "The vault is closed. All that it stated earlier still stands."
    return "\n\n".join(
        filter(None, [_aligned(("metric", _metric(answers[0]))), table, _aligned(*beats), ending])
    )


def describe_log(log: VaultLog) -> str:
    state = "closed" if log.closed else f"balance {log.balance:.2f} of {log.cap:g}"
    unit = "groups" if log.grouped else "rows"
    heading = f"{log.vault_rows:,} {unit} in the vault; {state}; all true with probability {_confidence(log)}"
    finalists = [entry["name"] or "a model" for entry in log.entries if entry["kind"] == "close"]
    rows = [
        (
            *(entry["number"], entry["time"], entry["user"], entry["kind"], _metric(entry)),
            _stated(entry, finalists),
            (entry["digest"] or "")[:8],
            *(f"{entry[key]:.2f}" for key in ("cost", "balance")),
        )
        for entry in log.entries
    ]
    headings = ("", "time", "user", "question", "metric", "answer", "digest", "cost", "balance")
    table = tabulate(rows, headings, disable_numparse=True)
    return f"{heading}\n\n{table if rows else 'No question has been asked.'}"


def plot_log(path: Path, log: VaultLog) -> None:
    """One panel for each metric and slice."""
    metrics = list(dict.fromkeys(map(_metric, log.entries))) or ["score"]
    figure, first = new_figure(height=1 + 3 * len(metrics))
    first.remove()
    panels = figure.subplots(len(metrics), sharex=True, squeeze=False)[:, 0]
    for metric, axes in zip(metrics, panels, strict=True):
        entries = [entry for entry in log.entries if _metric(entry) == metric]
        in_percent = all(map(_is_percentage, entries))
        _draw(axes, entries, 100 if in_percent else 1)
        axes.set_ylabel(f"{metric} (%)" if in_percent else metric, parse_math=False)
    panels[0].set_title(f"All true at once, with probability {_confidence(log)}")
    panels[-1].set_xlabel("question")
    save_figure(figure, path)


def _draw(axes: Any, entries: list[_Answer], scale: int) -> None:
    for kind, colour, label in (
        ("measure", "tab:blue", "stated interval"),
        ("close", "tab:red", "at closing"),
    ):
        if stated := [entry for entry in entries if entry["kind"] == kind]:
            lows, highs = ([scale * entry[key] for entry in stated] for key in ("low", "high"))
            axes.vlines(
                [e["number"] for e in stated], lows, highs, colour, linewidth=3, alpha=0.6, label=label
            )
    if scored := [entry for entry in entries if entry["kind"] != "better"]:
        axes.plot([e["number"] for e in scored], [scale * e["open"] for e in scored], "k.", label="open half")
    shown = [entry for entry in entries if entry["kind"] == "better" and entry["shown"]]
    for is_gain, colour, label in (
        (True, "tab:green", "shown better"),
        (False, "grey", "shown not much worse"),
    ):
        for place, entry in enumerate(entry for entry in shown if (entry["margin"] >= 0) == is_gain):
            axes.axvline(entry["number"], color=colour, linestyle=":", label=None if place else label)
    axes.locator_params(axis="x", integer=True)
    if axes.get_legend_handles_labels()[0]:
        axes.legend(frameon=False)


def _metric(answer: _Answer) -> str:
    name = _NAMES.get(answer["metric"], answer["metric"])
    positive = "" if answer["positive"] is None else f", with {answer['positive']!r} as positive"
    where = " and ".join(f"{column}={value}" for column, value in answer["where"].items())
    lower = " (lower is better)" if answer["metric"] in LOSSES else ""
    return f"{name}{lower}{positive}{where and ', where '}{where}"


def _stated(entry: _Answer, finalists: list[str]) -> str:
    if entry["kind"] == "refusal":
        return "scores with only the open half's ids"
    if entry["kind"] != "better":
        beaten = "".join(f"; better than {finalists[other]}" for other in entry["better_than"])
        return f"{entry['name'] or 'a model'}: {_interval(entry)}{beaten}"
    claim = f"{entry['new'] or 'the new model'} is {_relation(entry)} {entry['old'] or 'the old'}"
    name = f" ({entry['name']})" if entry["name"] else ""
    return f"{'shown' if entry['shown'] else 'not shown'}: {claim}{name}"


def _relation(answer: _Answer) -> str:
    margin = answer["margin"]
    size = f"{round(100 * abs(margin), 9)} points" if _is_percentage(answer) else repr(abs(margin))
    if margin < 0:
        return f"less than {size} worse than"
    return f"more than {size} better than" if margin else "better than"


def _bill(answer: _Answer) -> list[tuple[str, str]]:
    if answer["repeated"]:
        cost = "nothing: this question was asked before, and this is its recorded answer"
    elif not answer["cost"]:
        cost = "nothing: the open half shows too little for an answer, so the vault was not asked"
    else:
        wider = math.sqrt(answer["balance"] / (answer["balance"] - answer["cost"])) - 1
        cost = f"{answer['cost']:.2f}, for a balance of {answer['balance']:.2f}"
        cost += f": intervals widen by about {wider:.1%}"
    lines = [
        ("cost", cost),
        ("width", f"the next interval would be about +/- {_distance(answer, answer['next_half_width'])}"),
    ]
    if answer["graded"]:
        low, high = answer["range"]
        rule = (
            f"in the vault, a missing score counts as {low:g}, and any other is clipped to {low:g}..{high:g}"
        )
        lines += [("scores", _SCORES_WARNING), ("", rule)]
    return lines


def _is_percentage(answer: _Answer) -> bool:
    return answer["metric"] not in LOSSES and answer["range"] == [0, 1]


def _value(answer: _Answer, value: float) -> str:
    return f"{value:.2%}" if _is_percentage(answer) else f"{value:.{_DIGITS}g}"


def _distance(answer: _Answer, size: float, sign: str = "") -> str:
    return f"{100 * size:{sign}.2f} points" if _is_percentage(answer) else f"{size:{sign}.3g}"


def _interval(answer: _Answer) -> str:
    """Rounded outward, so that what is printed is as true as what was proved."""
    ends = ((Decimal(answer["low"]), ROUND_FLOOR), (Decimal(answer["high"]), ROUND_CEILING))
    if _is_percentage(answer):
        return " to ".join(f"{end.quantize(Decimal('0.0001'), way):.2%}" for end, way in ends)
    return " to ".join(f"{Context(_DIGITS, way).plus(end):f}" for end, way in ends)


def _confidence(log: VaultLog) -> str:
    return f"{(100 - 100 * Decimal(repr(log.beta))).normalize():f}%"


def _aligned(*lines: tuple[str, str]) -> str:
    return "\n".join(f"{name:<12}{text}" for name, text in lines)
