"""The figures of `explore --plot`."""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np

from ada_verify.auditing.explore.result import Exploration, as_typed, swept_value, title_of
from ada_verify.common.figures import new_figure, save_figure
from ada_verify.game.contract import Values

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FIXED_QUERIES = "sample mean on fixed queries (95% bound)"


def plot_rounds(path: Path, result: Exploration, by_round: Values) -> None:
    """The mean error in each round, and the mean of the largest error up to it."""
    rounds = np.arange(1, result.k + 1)
    with _drawing(path, f"{title_of(result)}; mean of {result.runs:,} runs") as axes:
        axes.plot(rounds, by_round[0], linewidth=0.8, label="error in that round")
        axes.plot(rounds, by_round[1], marker="o", markevery=[-1], label="largest error so far")
        if result.bound is not None and result.bound != result.nonadaptive_bound and result.bound <= 1:
            axes.axhline(result.bound, color="black", linestyle="--", label="promised")
        axes.axhline(result.nonadaptive_bound, color="grey", linestyle=":", label=_FIXED_QUERIES)
        axes.set_xlabel("round")


def plot_sweep(path: Path, result: Exploration) -> None:
    """The error at each swept value, with two standard errors either way."""
    assert result.swept is not None
    with _drawing(path, title_of(result)) as axes:
        _draw_sweep(axes, list(result.sweep), result.swept)


def _draw_sweep(axes: "Axes", points: list[Exploration], name: str) -> None:
    if all(isinstance(swept_value(point, name), Real) for point in points):
        points.sort(key=lambda point: swept_value(point, name))
        places = [swept_value(point, name) for point in points]
        if places[0] > 0 and places[-1] >= 20 * places[0]:
            axes.set_xscale("log")
    else:
        places = list(range(len(points)))
        axes.set_xticks(places, [as_typed(swept_value(point, name)) for point in points], parse_math=False)
    bars = [2 * (point.standard_error or 0) for point in points]
    axes.errorbar(
        places, [point.error for point in points], bars, marker="o", capsize=3, label="largest error"
    )
    if all(point.bound not in (None, point.nonadaptive_bound) for point in points):
        axes.plot(places, np.array([point.bound for point in points]), "k--", label="promised")
    fixed = [point.nonadaptive_bound for point in points]
    axes.plot(places, fixed, color="grey", linestyle=":", label=_FIXED_QUERIES)
    axes.set_xlabel(name, parse_math=False)


@contextmanager
def _drawing(path: Path, title: str) -> Iterator["Axes"]:
    """Axes whose first line is the errors. They are saved once drawn."""
    figure, axes = new_figure(height=4.2)
    axes.set_title(fill(title, 80), parse_math=False, fontsize="medium")
    axes.set_ylabel("error against the population")
    yield axes
    # A bound above 1 says nothing, and would flatten the errors beneath it.
    errors = np.max(axes.lines[0].get_ydata())
    axes.set_ylim(0, min(axes.get_ylim()[1], 1.05 * max(1.0, float(errors))))
    axes.legend(frameon=False)
    save_figure(figure, path)
