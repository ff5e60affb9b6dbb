"""The vault from Python: the split, its three questions, and what is and is not charged."""

import math

import numpy as np
import pandas as pd
import pytest

from ada_verify import InputError, Vault


def test_the_open_half_is_written_whole_and_holds_no_row_of_the_vault(tmp_path, labels):
    labels["note"] = "=1+1"
    vault = Vault.create(tmp_path, labels, open_share=0.3)
    opened = pd.read_csv(tmp_path / "open.csv", dtype=str)
    assert opened.to_dict("list") == labels.iloc[vault.open_rows].assign(note="'=1+1").astype(str).to_dict(
        "list"
    )
    assert (len(opened), vault.log().open_rows, vault.log().vault_rows) == (120, 120, 280)


def test_a_split_is_fresh_unless_it_has_a_seed(tmp_path, labels):
    seeds = (None, None, 1, 1)
    splits = [tuple(Vault.create(tmp_path / str(at), labels, seed=s).open_rows) for at, s in enumerate(seeds)]
    assert (len(set(splits)), splits[2]) == (3, splits[3])


def test_a_group_stays_together_and_counts_as_one_row(tmp_path, labels):
    labels["patient"] = np.maximum(np.arange(400) - 300, 0)  # One group has 301 rows, and 99 have one.
    vault = Vault.create(tmp_path, labels, group="Patient")
    assert len(vault.open_rows) in (50, 350)
    (score,) = vault.close((labels.label + (labels.patient == 0)) % 3)
    assert (vault.log().vault_rows, sorted([score.open, score.vault])) == (50, [0.98, 1.0])


def test_a_vault_is_never_overwritten(tmp_path, vault, labels, model):
    vault.measure(model(0.8))
    for _ in ("with open.csv", "without it"):
        with pytest.raises(InputError, match="ever overwritten"):
            Vault.create(tmp_path / "vault", labels)
        (tmp_path / "vault/open.csv").unlink(missing_ok=True)
    assert len(vault.log().entries) == 1


def test_measuring_tells_the_open_score_and_charges_the_balance(vault, labels, model):
    right = (model(0.8).prediction == labels.label).to_numpy()
    score = vault.measure(model(0.8))
    assert score.open == right[vault.open_rows].mean()
    assert 0.6 < score.low < np.delete(right, vault.open_rows).mean() < score.high < 0.96
    assert score.vault is None
    assert score.cost > 0
    assert vault.log().balance == score.balance == pytest.approx(math.log(20) + score.cost)


def test_the_forecast_is_the_next_width_when_there_is_no_surprise(tmp_path):
    vault = Vault.create(tmp_path, pd.DataFrame({"id": range(1000)}))
    forecast = vault.measure(np.full(1000, 0.75)).next_half_width
    following = vault.measure(np.full(1000, 0.75 + 1e-12))
    assert (following.high - following.low) / 2 == pytest.approx(forecast)
    assert following.graded


def test_vault_scores_in_one_cell_get_the_very_same_answer(tmp_path, labels, model):
    answers = []
    for flips in (0, 1):
        vault, predictions = Vault.create(tmp_path / str(flips), labels, seed=0), model(0.8)
        right = np.setdiff1d(np.flatnonzero(predictions.prediction == labels.label), vault.open_rows)
        predictions.loc[right[:flips], "prediction"] = -1
        answers.append(vault.measure(predictions).to_json() | {"digest": None})
    assert answers[0] == answers[1]


def test_an_identical_question_is_free_in_any_order_and_after_a_restart(tmp_path, vault, model):
    first, comparison = vault.measure(model(0.8)), vault.better(model(0.9), model(0.8))
    reopened = Vault(tmp_path / "vault")
    again, compared_again = (
        reopened.measure(model(0.8)[::-1]),
        reopened.better(model(0.9), model(0.8), margin=-0.0),
    )
    assert (again.low, again.high, again.cost, again.repeated) == (first.low, first.high, 0, True)
    assert (compared_again.shown, compared_again.cost, again.balance) == (True, 0, comparison.balance)
    assert vault.better(model(0.8), model(0.9)).cost > 0
    assert vault.better(model(0.9), model(0.8), margin=0.01).cost > 0


def test_a_gain_shown_at_one_margin_is_not_reused_for_its_opposite(vault, model):
    assert vault.better(model(0.8), model(0.8), margin=-0.05)
    again = vault.better(model(0.8), model(0.8), margin=0.05)
    assert (again.shown, again.repeated) == (False, False)


def test_another_metric_class_or_slice_is_another_question(tmp_path, labels, model):
    vault = Vault.create(tmp_path, labels.assign(part=np.arange(400) % 2), seed=0)
    asked = [{}, {"where": "part=0"}, {"where": "part=1"}]
    asked += [{"metric": metric, "positive": positive} for metric in ("f1", "recall") for positive in (0, 1)]
    assert [vault.measure(model(0.8), **each).repeated for each in asked * 2] == [False] * 7 + [True] * 7


def test_an_answer_records_who_asked_and_what_about(vault, model, monkeypatch):
    monkeypatch.setenv("SUDO_USER", "ann")
    score = vault.measure(model(0.8), name="first try")
    vault.better(model(0.9), model(0.8), name="second try")
    first, second = vault.log().entries
    assert (first["user"], first["name"], second["name"]) == ("ann", "first try", "second try")
    assert second["digest"] != second["old_digest"] == score.digest
    with pytest.raises(InputError, match="one line"):
        vault.measure(model(0.8), name="two\nlines")
    with pytest.raises(TypeError, match="metrik"):
        vault.measure(model(0.8), metrik="f1")


def test_being_a_repeat_tells_nothing_about_a_label(vault, labels):
    """Two wrong guesses have the same scores. A free answer to the second would say that both are wrong."""
    row = np.setdiff1d(range(400), vault.open_rows)[0]
    for guess in (0, 1, 2, 7, 8):
        assert not vault.measure(labels.label.mask(labels.index == row, guess)).repeated


def test_better_is_true_only_when_shown_and_either_answer_is_charged(vault, model):
    questions = [(0.95, 0.7, 0), (0.7, 0.95, 0), (0.95, 0.7, 0.3), (0.8, 0.8, 0), (0.8, 0.8, -0.1)]
    answers = [vault.better(model(new), model(old), margin=margin) for new, old, margin in questions]
    assert [bool(answer) for answer in answers] == [True, False, False, False, True]
    assert [answer.cost for answer in answers] == pytest.approx(-np.log([1 / 2, 1 / 3, 2 / 4, 3 / 5, 2 / 6]))


def test_the_screen_reads_only_the_open_half_and_is_free(vault, labels):
    worse_in_the_vault = np.where(np.isin(range(400), vault.open_rows), labels.label, -1)
    screened = vault.better(labels.label, worse_in_the_vault, screen=True)
    assert (screened.shown, screened.screened, screened.cost, vault.log().entries) == (False, True, 0, [])
    assert vault.better(labels.label, worse_in_the_vault)
    assert vault.better(labels.label, np.zeros(400), screen=True)


def test_closing_reveals_exact_scores_and_ends_all_questions(vault, labels, model):
    before = vault.measure(model(0.8)).balance
    scores = vault.close(model(0.8), labels.label)
    right = np.delete(model(0.8).prediction == labels.label, vault.open_rows)
    assert [score.vault for score in scores] == [right.mean(), 1.0]
    assert (scores[1].low, scores[1].high) == pytest.approx(
        (math.exp(-(before + math.log(4 / 0.9)) / 200), 1)
    )
    for question in (vault.measure, vault.close, lambda old: vault.better(old, old)):
        with pytest.raises(InputError, match="is closed"):
            question(model(0.8))
    assert [score.better_than for score in scores] == [[], [0]]
    assert vault.log().closed
    assert [entry["kind"] for entry in vault.log().entries] == ["measure", "close", "close"]


def test_at_the_cap_only_repeats_and_closing_are_answered(tmp_path, labels, model):
    vault = Vault.create(tmp_path, labels, cap=3.1)
    balance = vault.measure(model(0.8)).balance
    for question in (vault.measure, lambda new: vault.better(new, model(0.8))):
        with pytest.raises(InputError, match=r"cap of 3\.1"):
            question(model(0.9))
    assert vault.measure(model(0.8)).balance == balance
    assert vault.close(model(0.9))[0].low > 0.7


@pytest.mark.parametrize(
    "options",
    [
        {"beta": 0},
        {"beta": 1},
        {"beta": "0.05"},
        {"open_share": math.nan},
        {"open_share": 0.0001},
        {"cap": 2},
        {"cap": math.inf},
        {"seed": -1},
        {"range": "2..1"},
        {"range": "0...5"},
        {"range": 5},
        {"range": (0, 1)},
        {"spellings": "both"},
        {"label": "truth"},
        {"id": "key"},
        {"group": "patient"},
        {"group": np.zeros(400)},
    ],
    ids=lambda options: str(options)[:24],
)
def test_a_bad_option_is_refused_and_leaves_nothing(tmp_path, labels, options):
    with pytest.raises(InputError):
        Vault.create(tmp_path / "new", labels, **options)
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("margin", [1, -1, math.nan, None])
def test_a_bad_margin_is_refused(vault, model, margin):
    with pytest.raises(InputError, match="margin must be"):
        vault.better(model(0.9), model(0.8), margin=margin)
