"""The words and the plot say what the answers do."""

import pytest

from ada_verify.vault import presentation


def test_the_bill_says_how_much_wider_intervals_become(vault, model):
    assert "0.44, for a balance of 3.43: intervals widen by about 7.0%" in presentation.describe_score(
        vault.measure(model(0.8))
    )


def test_the_log_names_the_finalist_that_was_beaten(vault, model):
    vault.measure(model(0.8), name="earlier")
    vault.close(model(0.5), model(1), name="final")
    assert "; better than final: 0 " in presentation.describe_log(vault.log())


def test_the_plot_draws_each_interval_in_percent(vault, model, monkeypatch):
    score, figures = vault.measure(model(0.8)), []
    monkeypatch.setattr(presentation, "save_figure", lambda figure, path: figures.append(figure))
    presentation.plot_log(None, vault.log())
    (segment,) = figures[0].axes[0].collections[0].get_segments()
    assert segment.ravel() == pytest.approx([1, 100 * score.low, 1, 100 * score.high])
