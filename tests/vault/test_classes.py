"""A prediction matches its class however it is spelled, and one that would be misread is refused, free."""

import numpy as np
import pandas as pd
import pytest

from ada_verify import InputError, Vault


def rows(values):
    return list(values) * (240 // len(values))


def accuracy(vault, predictions):
    (score,) = vault.close(predictions)
    return (score.open + score.vault) / 2


@pytest.mark.parametrize(
    ("labels", "predictions"),
    [
        (["cat", "dog", "Straße"], ["Cat", " DOG", "STRASSE"]),
        (["é", "Ａ"], ["E\u0301", "a"]),
        (["0231", "1.50", "1,234"], [231, 1.5, 1234]),
        (["1,5", "2"], [1.5, 2.0]),
        ([True, False], ["1", "FALSE"]),
    ],
)
def test_case_unicode_form_and_numeric_value_pick_out_a_class(tmp_path, labels, predictions):
    vault = Vault.create(tmp_path, rows(labels), seed=0)
    assert vault.measure(rows(labels)).open == 1
    assert vault.measure(rows(predictions)).repeated
    assert accuracy(vault, rows(predictions)) == 1


def test_a_decimal_comma_under_semicolons_is_a_decimal_point(tmp_path):
    pd.DataFrame({"id": range(240), "label": rows([1.125, 2.5])}).to_csv(
        tmp_path / "l.csv", sep=";", decimal=","
    )
    assert accuracy(Vault.create(tmp_path, tmp_path / "l.csv"), rows([1.125, 2.5])) == 1


@pytest.mark.parametrize("alike", [["Yes", "yes"], ["0231", "231"], ["1.1", "1.10"]])
def test_create_asks_whether_labels_that_look_alike_are_one_class(tmp_path, alike):
    labels, swapped = rows([*alike, "x", "y"]), rows([*alike[::-1], "X", "Y"])
    with pytest.raises(InputError, match=f"look alike, such as '{alike[0]}', '{alike[1]}'.*--spellings"):
        Vault.create(tmp_path, labels)
    assert accuracy(Vault.create(tmp_path / "merged", labels, spellings="merge"), swapped) == 1
    apart = Vault.create(tmp_path / "apart", labels, spellings="apart")
    assert apart.measure(labels).digest != apart.measure(rows([*alike[::-1], "x", "y"])).digest
    assert accuracy(apart, swapped) == 0.5


def test_look_alikes_that_only_the_vault_has_stay_apart_and_change_nothing_open(tmp_path):
    opened = Vault.create(tmp_path / "probe", rows("ab"), seed=0).open_rows
    labels = np.where(np.isin(range(240), opened), rows("ab"), rows("Ab"))
    labels[np.setdiff1d(range(0, 240, 2), opened)[:12]] = "a"
    (score,) = Vault.create(tmp_path, labels, seed=0, spellings="apart").close(rows("Ab"))
    assert (score.open, score.vault) == (1, 0.9)


PRICES = np.random.default_rng(0).integers(100, 300, 240)


@pytest.mark.parametrize(
    ("labels", "predictions", "message"),
    [
        (["cat", "dog"], ["['cat']", "['dog']"], "most of them match no class; write them alike$"),
        ("ABCD", ["(A)", "(B)", "(C)", "D"], "match no class"),
        ([0, 1, 2], [1, 2, 3], "such as '3', but the open half's labels are '0', '1', '2'.*another way"),
        ([0] * 18 + [1, 2], [1] * 18 + [2, 3], "another way"),
        ([1] * 18 + [2, 3], [0] * 2 + [1] * 16 + [1, 2], "another way"),
        ([0, 1], [-1, 1], "another way"),
        (["positive", "neutral", "negative"], ["pos", "neutral", "negative"], "another way"),
        ([0, 1], [0, 1, 0, 1, 0, 0.7], "--metric auc or brier"),
        ([0, 1], [0, 1, 0, 1, 0, "NaN"], "a number is missing"),
        ([0, 1], [0, 1, 0, 1, 0, "#N/A"], "a number is missing"),
        (PRICES + 0.99, PRICES + 0.123, "--metric mae"),
        (PRICES, PRICES[::-1], "--metric mae"),
        (["Yes", "yes", "no"], ["YES", "yes", "no"], "write each exactly"),
    ],
)
def test_predictions_unlike_the_labels_cost_nothing(tmp_path, labels, predictions, message):
    vault = Vault.create(tmp_path, rows(labels), seed=0, spellings="apart")
    with pytest.raises(InputError, match=message):
        vault.measure(rows(predictions))
    assert not vault.log().entries


@pytest.mark.parametrize(
    ("labels", "predictions", "right"),
    [
        ("abc", ["a", "b", "c", "a", "b", "unsure"], 5 / 6),
        ("ab", ["a"] * 239 + ["unsure"], 1 / 2),
        ("ab" * 23 + "ac", ["a", "b", "a", "unsure"], 3 / 4),
        ([0, 1], [1], 1 / 2),
        (
            [f"answer {n}" for n in range(240)],
            [f"answer {n}" if n % 8 == 0 else "no idea" for n in range(240)],
            1 / 8,
        ),
        (range(240), [n if n % 4 == 0 else n + 0.5 for n in range(240)], 1 / 4),
    ],
)
def test_a_model_may_abstain_or_be_weak(tmp_path, labels, predictions, right):
    assert accuracy(Vault.create(tmp_path, rows(labels), seed=0), rows(predictions)) == pytest.approx(right)


def test_exact_matches_of_numbers_are_counted_on_request(tmp_path):
    assert Vault.create(tmp_path, PRICES, seed=0).measure(PRICES[::-1], metric="accuracy").open < 0.05


@pytest.mark.parametrize(
    ("labels", "positive"),
    [([0, 1], "1"), ([-1, 1], "1"), (["No", "Yes"], "Yes"), ([0, 1, 2], None), ("ab", None)],
)
def test_the_positive_class_is_the_customary_one_or_must_be_named(tmp_path, labels, positive):
    vault = Vault.create(tmp_path, rows(labels), seed=0)
    if positive:
        assert vault.measure(rows(labels), metric="recall").positive == positive
    for wrong in ["other"] if positive else ["other", None]:
        with pytest.raises(InputError, match="give --positive one of the open half's labels"):
            vault.measure(rows(labels), metric="recall", positive=wrong)


def test_whether_numbers_look_like_a_regression_is_judged_on_the_open_half(tmp_path):
    vault = Vault.create(tmp_path, PRICES, seed=0)
    with pytest.raises(InputError, match="hardly any is exact"):
        vault.measure(np.where(np.isin(range(240), vault.open_rows), PRICES[::-1], PRICES))
