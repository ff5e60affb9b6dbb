"""Each metric is the one that scikit-learn computes, in its own units, and `better` knows its direction."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference

from ada_verify import InputError, Vault
from ada_verify.vault.metrics import BLOCK, Partition, auc_of

N = 2560
rng = np.random.default_rng(0)
POSITIVE, RATING, PART = rng.random(N) < 0.3, rng.uniform(1, 5, N).round(1), np.arange(N) % 2
NOISE = rng.normal(size=N)


def classified(noise):
    return POSITIVE + noise * NOISE > 0.5


def probability(noise):
    return (POSITIVE + noise * NOISE).clip(0, 1).round(1)


def estimated(noise):
    return (RATING + 2 * noise * NOISE).clip(1, 5)


METRICS = {
    "accuracy": (POSITIVE, classified, reference.accuracy_score),
    "precision": (POSITIVE, classified, reference.precision_score),
    "recall": (POSITIVE, classified, reference.recall_score),
    "f1": (POSITIVE, classified, reference.f1_score),
    "auc": (POSITIVE, probability, reference.roc_auc_score),
    "brier": (POSITIVE, probability, reference.brier_score_loss),
    "mae": (RATING, estimated, reference.mean_absolute_error),
    "mse": (RATING, estimated, reference.mean_squared_error),
    "score": (RATING, lambda noise: 5 - abs(RATING - estimated(noise)), lambda _, scores: scores.mean()),
}


def created(tmp_path, labels, **options):
    table = pd.DataFrame({"label": labels, "Part": np.where(PART, "odd", "even"), "row": range(N)})
    return Vault.create(tmp_path, table, seed=0, range="1..5" if labels is RATING else None, **options)


@pytest.mark.parametrize("where", [None, {"part": "ODD"}])
@pytest.mark.parametrize("metric", METRICS)
def test_each_metric_is_measured_compared_and_revealed(tmp_path, metric, where):
    labels, model, expected = METRICS[metric]
    vault, good, poor, asked = (
        created(tmp_path, labels),
        model(0.35),
        model(1.5),
        {"metric": metric, "where": where},
    )
    is_open, chosen = np.isin(range(N), vault.open_rows), bool(where) <= PART
    opened, kept, rival = (
        expected(labels[chosen & half], each[chosen & half])
        for half, each in ((is_open, good), (~is_open, good), (is_open, poor))
    )
    gain, score = abs(opened - rival), vault.measure(good, **asked)
    assert (score.metric, score.open) == (metric, pytest.approx(opened))
    assert score.low < kept < score.high < score.low + 2.5 * gain
    assert score.next_half_width == pytest.approx((score.high - score.low) / 2, rel=0.4)
    questions = [(good, poor, 0.1 * gain), (good, poor, 1.2 * gain), (poor, good, 0), (poor, good, -2 * gain)]
    answers = [vault.better(new, old, margin=margin, **asked) for new, old, margin in questions]
    assert ([each.shown for each in answers], answers[0].open) == (
        [True, False, False, True],
        pytest.approx(gain),
    )
    assert vault.better(poor, good, margin=0.01 * gain, screen=True, **asked).screened
    worse, final = vault.close(poor, good, **asked)
    assert (final.vault, final.better_than, worse.better_than) == (pytest.approx(kept), [0], [])
    assert final.low < kept < final.high < final.low + 3 * gain


def test_auc_counts_the_pairs_of_different_groups_within_each_block():
    groups, scores = np.repeat(np.arange(40), np.arange(40) % 3 + 1), probability(1)
    scores, positive, in_vault = scores[: len(groups)], POSITIVE[: len(groups)], np.arange(40) % 5 == 0
    tallied = auc_of("", scores, positive, None, Partition(in_vault, groups))
    weight = in_vault[groups] / np.bincount(groups)[groups]
    pairs = np.outer(weight * positive, weight * ~positive) * (groups[:, None] != groups)
    right = (pairs * (1 + np.sign(scores[:, None] - scores)) / 2).sum()
    assert (in_vault.sum(), len(tallied.halves.open.good)) == (BLOCK, 4)
    assert np.ravel(tallied.halves.vault) * 16 == pytest.approx([right, pairs.sum() - right])
    assert tallied.on_vault == pytest.approx(right / pairs.sum())


def test_auc_on_a_slice_counts_a_full_block_of_its_rows_and_no_more():
    split, rows = Partition(np.arange(N) >= N // 2, None), np.arange(N)
    tallies = auc_of("", NOISE, rows % 8 == 0, rows % 4 == 0, split).halves.vault
    assert len(tallies.good) == N // 2 // (4 * BLOCK)
    assert set(16 * (tallies.good + tallies.bad)) <= {
        few * more for few in range(9) for more in range(9 - few)
    }
    assert (tallies.good + tallies.bad).mean() > 0.5


def test_auc_takes_labels_that_are_sorted(tmp_path):
    labels = np.arange(N) < N // 2
    score = created(tmp_path, labels).measure(labels + NOISE, metric="auc")
    assert 0.6 < score.low < 0.76 < score.high < 0.9


def test_probabilities_named_score_need_their_metric(tmp_path):
    vault = created(tmp_path, POSITIVE)
    sharp, bold = (
        pd.DataFrame({"score": 0.1 + 0.2 * probability(0.3)}),
        pd.DataFrame({"score": 0.8 + 0.1 * probability(5)}),
    )
    with pytest.raises(InputError, match="--metric auc"):
        vault.better(bold, sharp)
    assert (bool(vault.better(bold, sharp, metric="auc")), bool(vault.better(sharp, bold, metric="auc"))) == (
        False,
        True,
    )


def test_an_error_past_the_range_is_refused_on_the_open_half_and_capped_in_the_vault(tmp_path):
    vault = created(tmp_path, RATING)
    is_open = np.isin(range(N), vault.open_rows)
    with pytest.raises(InputError, match="more than the labels' whole range"):
        vault.measure(RATING + 4.5 * is_open, metric="mae")
    assert vault.close(RATING + 100 * ~is_open, metric="mse")[0].vault == 16


@pytest.mark.parametrize(
    ("predictions", "options", "message"),
    [
        (POSITIVE, {"metric": "f2"}, "unknown metric"),
        (POSITIVE, {"positive": 1}, "--positive goes with"),
        (POSITIVE, {"range": "0..1"}, "--range goes with"),
        (POSITIVE, {"where": "part"}, "COLUMN=VALUE"),
        (POSITIVE, {"where": "row=3"}, "keeps no column 'row'.*'label', 'Part'"),
        (POSITIVE, {"where": "part=third"}, "the open half has 'even', 'odd'"),
        (POSITIVE, {"where": ["part=odd", "Part=even"]}, "once"),
        (POSITIVE, {"where": "label=False", "metric": "auc"}, "lacks a positive and a negative row"),
        (POSITIVE, {"metric": "mae", "range": "2..3"}, "the open half has '[01]'; state the labels' range"),
        (POSITIVE * 0, {"metric": "precision"}, "undefined"),
        (POSITIVE * 1.5, {"metric": "brier"}, "a probability from 0 to 1"),
        (POSITIVE - 0.5, {"metric": "brier"}, "a probability from 0 to 1"),
        (["cat"] * N, {"metric": "auc"}, "needs a number"),
        (np.full(N, np.inf), {"metric": "mse"}, "needs a number"),
    ],
)
def test_a_question_that_makes_no_sense_costs_nothing(tmp_path, predictions, options, message):
    vault = created(tmp_path, POSITIVE)
    with pytest.raises(InputError, match=message):
        vault.measure(predictions, **options)
    assert not vault.log().entries


def test_the_length_of_a_block_goes_by_the_open_half_alone():
    hidden, rows = np.arange(N) >= N // 2, np.arange(N)
    halves = auc_of("", NOISE, POSITIVE, hidden | (rows % 2 == 0), Partition(hidden, None)).halves
    assert len(halves.open.good) == len(halves.vault.good) == N // 2 // (2 * BLOCK)
