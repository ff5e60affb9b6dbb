"""Each finding of docs/library-findings.md, with the library alone: `python reproduce.py`.

It prints how often one event occurs on two neighbouring inputs. At epsilon = 1 neither share may be more than
2.72 times the other, plus delta.
"""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import of_diffprivlib as ibm
import of_google as google
import of_opendp

NAN = float("nan")
ANN = {"user": 1, "city": "a", "spend": 1.0}
BOB = {"user": 2, "city": "b", "spend": 0.0}


def show(finding: str, event: Callable[[Any], Any], first: Any, second: Any, runs: int = 1000) -> None:
    shares = [sum(bool(event(np.array(table))) for _ in range(runs)) / runs for table in (first, second)]
    print(f"{finding}: {shares[0]:.1%} against {shares[1]:.1%} of {runs:,} runs", flush=True)


def raises(function: Callable[[Any], object]) -> Callable[[Any], bool]:
    def event(table: Any) -> bool:
        try:
            function(table)
        except (RuntimeError, ValueError):
            return True
        return False

    return event


def is_nan(metric: str, table: Any) -> bool:
    return bool(np.isnan(getattr(pipeline(table, metric)["b"], metric.lower())))


def pipeline(table: Any, metric: str) -> Any:
    return google.aggregate(table.tolist(), metric, sort=False)


warnings.simplefilter("ignore")
show("nanmean", lambda x: ibm.tool(x, "nanmean") > 0.5, [1, *[NAN] * 9], [0, *[NAN] * 9])
show("nanmean, a row added", lambda x: ibm.tool(x, "nanmean") > 0.25, [0, 1, *[NAN] * 8], [0, *[NAN] * 8])
show("nanvar", lambda x: ibm.tool(x, "nanvar") > 0.125, [0, 1, *[NAN] * 98], [0, 0, *[NAN] * 98])
show("nanstd", lambda x: ibm.tool(x, "nanstd") > 0.35, [0, 1, *[NAN] * 98], [0, 0, *[NAN] * 98])
show("nansum", lambda x: ibm.tool(x, "nansum", 10, 11) > 20, [11, 11], [11, NAN])
show(
    "histogram with weights",
    lambda rows: ibm.weighted_histogram({"x": rows[:, 0], "weight": rows[:, 1]})[0][1] > 2,
    [[0, 1], [1, 5]],
    [[0, 1]],
)
show(
    "histogram2d with weights",
    lambda rows: (
        ibm.weighted_histogram2d({"x": rows[:, 0], "y": rows[:, 0], "weight": rows[:, 1]})[0][1, 1] > 2
    ),
    [[0, 1], [1, 5]],
    [[0, 1]],
)
show("median of NaN", lambda x: np.isnan(ibm.tool(x, "median")), [0.5, NAN], [0.5])
show("median of many", raises(lambda x: ibm.tool(x, "median")), [0.5] * 2978, [0.5] * 2977, runs=20)
show(
    "GaussianNB",
    lambda rows: ibm.naive_bayes(rows)[0, 0] != 0,
    [[0, 1], [0, 1], [1, 0]],
    [[0, 1], [0, 1], [1, 1]],
)
show(
    "LinearRegression",
    lambda rows: abs(ibm.linear_regression(rows, False)[0][0]) > 1e6,
    [[0, 0], [0, 1]],
    [[0, 0], [1, 1]],
    runs=50,
)
show("DecisionTreeClassifier", lambda rows: ibm.decision_tree(rows)[1] == 1, [[1, 1]], [[1, 0]])
show("laplace_threshold", lambda keys: "a" in of_opendp.laplace_threshold(keys), ["b", "a"], ["b"], runs=3000)
show(
    "PipelineDP, order", lambda rows: next(iter(pipeline(rows, "COUNT"))) == "b", [BOB, ANN], [ANN], runs=200
)
for metric in ("SUM", "MEAN", "VARIANCE"):
    show(
        f"PipelineDP, NaN in {metric}", partial(is_nan, metric), [ANN, BOB | {"spend": NAN}], [ANN], runs=200
    )
show("PipelineDP, no rows", raises(lambda rows: pipeline(rows, "COUNT")), [], [ANN], runs=200)
