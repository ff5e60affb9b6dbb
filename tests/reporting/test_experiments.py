"""The committed measurements must bear out what their captions say, and the graph must be readable."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from ada_verify.reporting.document import Link
from ada_verify.reporting.experiments.charts import exact_epsilon
from ada_verify.reporting.experiments.playing import mean, quantile
from ada_verify.reporting.findings import Estimate
from ada_verify.reporting.folder import Folder
from ada_verify.reporting.graph import HEIGHT, Node, lay_out


@pytest.fixture(scope="module")
def findings():
    return Folder(Path(__file__).parents[2] / "reports").record().findings


def series(findings, chart, label):
    (found,) = [s for c in findings.charts for s in c.series if (c.name, s.label) == (chart, label)]
    return dict(found.points)


def along(curve, x):
    xs = sorted(curve)
    return np.interp(np.log(x), np.log(xs), [curve[each].value for each in xs])


def test_noise_lowers_the_error(findings):
    errors = series(findings, "error-against-sigma", "largest error of any answer")
    assert errors[0.03].high < min(errors[0.001].low, errors[0.1].low)


@pytest.mark.parametrize(
    ("chart", "measured", "bound", "holds"),
    [
        ("error-against-k", "exact answers", "bound for fixed queries", False),
        ("error-against-k", "splitting", "bound for splitting", True),
        ("error-against-k", "Gaussian noise", "bound for noise", True),
        ("privacy-curve", "measured", "exact (Balle and Wang 2018)", True),
        ("privacy-curve", "exact (Balle and Wang 2018)", "Lemma 6", True),
        ("guarantees", "best attack, measured", "sharp (centred) bound", True),
    ],
)
def test_only_exact_answers_pass_their_bound(findings, chart, measured, bound, holds):
    limit = series(findings, chart, bound)
    assert all(y.low <= along(limit, x) for x, y in series(findings, chart, measured).items()) == holds


def test_wacky_boost_and_the_published_results_are_reproduced(findings):
    exact = series(findings, "wacky-boost", "exact mean at n = 100")
    assert all(
        y.agrees_with(exact[x]) for x, y in series(findings, "wacky-boost", "measured at n = 100").items()
    )
    plain, guarded, reconstruction, rounded, ladder, _ = (each.ours for each in findings.reproductions)
    assert plain.high > 0.63
    assert 0.46 < guarded.low < guarded.high < 0.54
    assert reconstruction.low >= 0.9
    assert rounded.low > 3 * ladder.high


def test_the_exact_curve_agrees_with_a_published_accountant():
    assert exact_epsilon(1 / 3.730632, 1e-5) == pytest.approx(1, rel=1e-5)


def test_error_bars_cover_the_truth_as_often_as_they_say():
    samples = np.random.default_rng(0).normal(size=(600, 200))
    assert 0.92 < np.mean([(bar := mean(sample[:5])).low <= 0 <= bar.high for sample in samples]) < 0.98
    assert (
        0.94
        < np.mean([(bar := quantile(sample, 0.95)).low <= 1.6449 <= bar.high for sample in samples])
        < 0.995
    )


def test_estimates_agree_only_within_their_intervals():
    assert Estimate(1, 0.9, 1.1).agrees_with(Estimate(1.3, 1.2, 1.4))
    assert not Estimate(1, 0.9, 1.1).agrees_with(Estimate(2, 1.9, 2.1))
    assert not Estimate.computed(1).agrees_with(Estimate.computed(1.02))


def test_boxes_never_overlap_and_implied_arrows_are_left_out():
    uses = {"a": "", "b": "a", "c": "ab", "d": "ce", "e": "a", "f": "", "g": "h", "h": "g"}
    layout = lay_out([Node(Link(name, name), "proved", tuple(used)) for name, used in uses.items()])
    assert len(layout.arrows) == 6
    assert all(
        one.x != other.x or abs(one.y - other.y) >= HEIGHT for one, other in combinations(layout.boxes, 2)
    )
    x = {box.node.link.text: box.x for box in layout.boxes}
    assert x["a"] < x["b"] < x["c"] < x["d"]
