"""Labels and predictions as people give them score alike, and bad ones are named and cost nothing."""

import json

import numpy as np
import pandas as pd
import pytest

from ada_verify import InputError, Vault
from ada_verify.vault import given as given_tables
from ada_verify.vault import ids as row_ids
from ada_verify.vault.presentation import describe_log


def saved(tmp_path, frame, name="given.csv", **options):
    frame.to_csv(tmp_path / name, index=False, **options)
    return tmp_path / name


FORMS = {
    "a plain file": lambda frame, save: save(frame),
    "Excel's": lambda frame, save: save(frame, sep=";", encoding="utf-8-sig", lineterminator="\r\n"),
    "headers in capitals": lambda frame, save: save(frame.rename(columns=str.upper)),
    "leading zeros lost": lambda frame, save: save(frame.astype({"id": int})),
    "all as floats": lambda frame, save: save(frame.astype(float)),
    "decimal commas": lambda frame, save: save(frame.astype(float), sep=";", decimal=","),
    "other columns, shuffled": lambda frame, save: save(frame.assign(x="a,b").iloc[::-1, ::-1]),
    "gzipped": lambda frame, save: save(frame, name="given.tsv.gz", sep="\t"),
    "an empty row": lambda frame, save: save(frame.reindex([*frame.index, -1])),
    "an array": lambda frame, save: frame.prediction.to_numpy(float),
    "a column vector": lambda frame, save: frame[["prediction"]].to_numpy(),
    "a list of text": lambda frame, save: [f" {value}.0" for value in frame.prediction],
    "a Series by id": lambda frame, save: frame.set_index("id").prediction[::-1],
    "a shuffled Series": lambda frame, save: frame.prediction.sample(frac=1),
    "nullable columns": lambda frame, save: frame.astype(int).convert_dtypes()[::-1],
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_the_same_predictions_is_the_same_question(tmp_path, vault, model, form):
    first = vault.measure(model(0.8))
    again = vault.measure(FORMS[form](model(0.8), lambda frame, **options: saved(tmp_path, frame, **options)))
    assert (again.open, again.repeated) == (first.open, True)


@pytest.mark.parametrize(
    ("ids", "given"),
    [
        (["7", "007", "07", "x"], ["x", "07", "007", "7"]),
        (["001", "a2", "003", "NA"], ["NA", "3", "a2", "1"]),
        (["=a", "@b", "é", "-d"], ["'-d", "e\u0301", "@b", "'=a"]),
        (
            ["-5", "0", "10000000000000001", "10000000000000002"],
            ["10000000000000002.0", "10000000000000001", "0", "-5"],
        ),
        (["1", "2", "3", str(10**30)], [str(10**30), "3", "2", "1"]),
    ],
)
def test_ids_match_as_written_or_in_their_one_other_spelling(tmp_path, ids, given):
    vault = Vault.create(tmp_path, saved(tmp_path, pd.DataFrame({"id": ids, "label": list("abcd")})))
    (score,) = vault.close(saved(tmp_path, pd.DataFrame({"id": given, "prediction": list("dcba")})))
    assert (score.open, score.vault) == (1, 1)


def test_ids_still_match_if_their_hashes_change_or_collide(tmp_path, labels, monkeypatch):
    labels["id"] = "row " + labels.id
    vaults = [Vault.create(tmp_path / "before", labels)]
    monkeypatch.setattr(row_ids, "_hashes", lambda texts: (np.arange(len(texts)) % 2) * 2**40)
    vaults.append(Vault.create(tmp_path / "after", labels))
    assert [vault.measure(labels.set_index("id").label[::-1]).open for vault in vaults] == [1, 1]


@pytest.mark.parametrize(
    ("same", "other"),
    [
        ([1, 1.0, "1.00", "01", "+1", " 1 ", "1,0", True, "TRUE", "1e0", "１", np.float32(1)], "10"),
        ([0, -0.0, "000", "false"], "0.1"),
        ([100, "1e2", "100.0"], "1"),
        (["cat", " cat"], "Cat"),
        (["1,1"], "1,10"),
    ],
)
def test_a_value_has_one_spelling(same, other):
    assert len({row_ids.canonical(value) for value in same}) == 1
    assert row_ids.canonical(other) != row_ids.canonical(same[0])


def changed(column, value):
    return lambda frame: frame.assign(**{column: frame[column].astype(object).mask(frame.index == 5, value)})


@pytest.mark.parametrize("in_file", [False, True])
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda frame: frame.drop(index=5), "missing ids: '0005'$"),
        (lambda frame: frame[:10], "missing ids: '0010', .* and 385 more"),
        (lambda frame: frame[:0], "missing ids: '0000'"),
        (lambda frame: pd.concat([frame, frame[5:6]]), "doubled ids: '0005'$"),
        (changed("id", "9999"), "missing ids: '0005'; extra ids: '9999'$"),
        (changed("id", "-1"), "extra ids: '-1'$"),
        (changed("id", "0006"), "missing ids: '0005'; doubled ids: '0006'$"),
        (changed("id", None), "no id in (row 6|line 7)"),
        (changed("prediction", None), "no prediction for the ids '0005'$"),
        (lambda frame: frame.rename(columns={"prediction": "y"}), "no column 'prediction'.*--column"),
        (lambda frame: frame.assign(score=1), "has a 'score' column"),
        (lambda frame: frame.assign(prediction="cat"), "most of them match no class"),
    ],
)
def test_bad_predictions_are_named_and_cost_nothing(tmp_path, vault, model, spoil, message, in_file):
    bad = saved(tmp_path, spoil(model(0.8))) if in_file else spoil(model(0.8))
    for question in (
        vault.measure,
        lambda old: vault.better(model(0.9), old),
        lambda last: vault.close(model(0.9), last),
    ):
        with pytest.raises(InputError, match=message):
            question(bad)
    assert vault.log().entries == []


@pytest.mark.parametrize(
    "bad", [np.zeros(399), np.zeros((400, 3)), 1, None, [[1], [1, 2]], np.ma.masked_equal(np.arange(400), 5)]
)
def test_an_array_of_the_wrong_shape_is_refused(vault, bad):
    with pytest.raises(InputError):
        vault.measure(bad)


@pytest.mark.parametrize("guess", [0, 7, 0.5, "secret", None])
def test_no_error_depends_on_a_label_in_the_vault(tmp_path, vault, labels, guess):
    other = labels.assign(
        label=labels.label.astype(object).where(labels.index.isin(vault.open_rows), "secret")
    )
    outcomes = []
    for each in (vault, Vault.create(tmp_path / "other", other, seed=0)):
        try:
            outcomes.append(each.measure([guess] * 400).open)
        except InputError as error:
            outcomes.append(str(error))
    assert outcomes[0] == outcomes[1]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (changed("id", "0006"), "doubled ids: '0006'"),
        (changed("id", None), "no id in (row 6|line 7)"),
        (changed("label", None), "no label for the ids '0005'"),
        (changed("label", "#N/A"), "'#N/A' in place of a number for the ids '0005'"),
        (lambda frame: frame[:1], "too few"),
        (lambda frame: frame[:0], "too few"),
        (lambda frame: frame[["label"]], "no column 'id'"),
    ],
)
def test_bad_labels_are_named(tmp_path, labels, spoil, message):
    with pytest.raises(InputError, match=message):
        Vault.create(tmp_path, saved(tmp_path, spoil(labels)))


def test_a_graded_vault_takes_scores_and_no_predictions(tmp_path, labels, model):
    vault = Vault.create(tmp_path, labels[["id"]])
    with pytest.raises(InputError, match="no labels"):
        vault.measure(model(0.8))
    scores = labels[["id"]].assign(Score=0.25)
    assert vault.measure(saved(tmp_path, scores, sep=";", decimal=",")).open == 0.25
    assert vault.measure(saved(tmp_path, scores, decimal=",")).open == 0.25
    assert not vault.measure(np.full(400, 0.25)).repeated


def test_a_series_of_labels_gives_its_index_as_the_ids(tmp_path):
    labels = pd.Series(list("abcd"), index=[40, 10, 30, 20])
    vault = Vault.create(tmp_path, labels)
    assert pd.read_csv(tmp_path / "open.csv").id.tolist() == labels.index[vault.open_rows].tolist()
    assert (vault.measure(labels.sort_index()).open, vault.measure(labels.to_numpy()).repeated) == (1, True)


def test_too_many_rows_are_refused(tmp_path, labels, monkeypatch):
    monkeypatch.setattr(given_tables, "LIMITS", given_tables.LIMITS._replace(rows=399))
    with pytest.raises(InputError, match="400 rows, and the limit is 399"):
        Vault.create(tmp_path, labels)


def test_rows_that_match_both_by_id_and_by_position_are_refused(tmp_path):
    labels = pd.Series(np.arange(400) % 2).sample(frac=1, random_state=0)
    vault = Vault.create(tmp_path, labels, seed=0)
    by_id = labels.sort_index()
    for given in (by_id, labels.reindex(range(400)), by_id.to_frame("prediction")):
        with pytest.raises(InputError, match="the index of the predictions holds the vault's ids"):
            vault.measure(given)
    assert not vault.log().entries
    for given in (labels, labels.to_numpy(), by_id.rename_axis("id")):
        assert vault.measure(given).open == 1


def test_ids_in_a_column_of_another_name_are_not_passed_over(tmp_path):
    labels = pd.DataFrame({"id": [f"r{row}" for row in range(400)], "label": np.arange(400) % 3})
    vault = Vault.create(tmp_path, labels, seed=0)
    given = labels.set_axis(["row", "prediction"], axis=1).assign(other=[[1]] * 400)
    assert vault.measure(given).open == 1
    with pytest.raises(InputError, match="the column 'row' of the predictions holds the vault's ids"):
        vault.measure(given[::-1].reset_index(drop=True))


def test_a_series_named_score_holds_scores(vault, labels):
    scores = pd.Series(np.ones(len(labels)), name="score")
    with pytest.raises(InputError, match="--metric score"):
        vault.measure(scores)
    score = vault.measure(scores, metric="score")
    assert (score.graded, score.open, score.metric) == (True, 1, "score")


@pytest.mark.parametrize("wild", [1.01, -0.1, np.nan, np.inf, "high"])
def test_a_wild_score_is_refused_on_the_open_half_and_has_a_fixed_value_in_the_vault(tmp_path, labels, wild):
    vault = Vault.create(tmp_path, labels[["id"]], seed=0)
    opened, hidden = vault.open_rows[0], np.setdiff1d(range(400), vault.open_rows)[0]
    with pytest.raises(InputError, match=f"from 0 to 1 for the ids '{opened:04}'; --range"):
        vault.measure([wild if row in (opened, hidden) else 0.5 for row in range(400)])
    (score,) = vault.close([wild if row == hidden else 0.5 for row in range(400)])
    assert score.vault == pytest.approx((199 * 0.5 + (wild in (1.01, np.inf))) / 200)


def test_a_hidden_row_with_no_score_counts_as_the_lowest(tmp_path, labels):
    vault = Vault.create(tmp_path, labels[["id"]], seed=0, range="1..5")
    scores, hidden = labels[["id"]].assign(score=5), np.setdiff1d(range(400), vault.open_rows)
    with pytest.raises(InputError, match=f"missing ids: '{vault.open_rows[0]:04}'$"):
        vault.measure(scores.drop(index=[vault.open_rows[0], hidden[0]]))
    assert vault.close(scores.drop(index=hidden[:50]))[0].vault == 4


@pytest.mark.parametrize("question", ["measure", "better", "close"])
def test_the_open_half_alone_is_refused_and_both_outcomes_of_that_test_are_charged(
    tmp_path, labels, question
):
    vault = Vault.create(tmp_path, labels[["id"]], seed=0)
    scores = labels[["id"]].assign(score=np.arange(400) % 2)
    before = vault.log().balance
    with pytest.raises(InputError, match=r"only the open half's ids.*cost 4\.61"):
        getattr(vault, question)(scores.loc[vault.open_rows], *[scores] * (question != "measure"))
    log = vault.log()
    assert ([entry["kind"] for entry in log.entries], log.closed) == (["refusal"], False)
    assert "only the open half's ids" in describe_log(log)
    # The shares of all the outcomes, with "shown" and "not shown" at a half each, must add up to 1.
    answered = vault.better(scores, scores)
    assert np.exp(before - log.balance) + 2 * np.exp(-answered.cost) == pytest.approx(1)


def test_a_comparison_that_is_screened_out_is_free_whichever_hidden_rows_it_has(tmp_path, labels):
    vault = Vault.create(tmp_path, labels[["id"]], seed=0)
    scores = labels[["id"]].assign(score=0.5)
    whole, part = (vault.better(new, scores, screen=True) for new in (scores, scores.loc[vault.open_rows]))
    assert (whole.to_json(), whole.cost) == (part.to_json(), 0)


def test_a_guess_at_the_sum_of_the_hidden_scores_learns_nothing(tmp_path, labels):
    vault = Vault.create(tmp_path / "vault", labels[["id"]], seed=0)
    messages = set()
    for guess in (200, 123):
        scores = pd.concat(
            [labels[["id"]].assign(score=0.5), pd.DataFrame({"id": ["all"], "score": [guess]})]
        )
        with pytest.raises(InputError, match="all") as refusal:
            vault.measure(saved(tmp_path, scores))
        messages.add(str(refusal.value))
    assert len(messages) == 1


def test_labels_with_a_row_of_totals_are_refused(tmp_path):
    (tmp_path / "labels.csv").write_text(
        "id,label\n" + "".join(f"{at},1\n" for at in range(50)) + "Total,50\n"
    )
    with pytest.raises(InputError, match=r"line 52 .* totals"):
        Vault.create(tmp_path / "vault", tmp_path / "labels.csv")


def test_a_harness_file_is_read_as_it_is(tmp_path, labels):
    vault = Vault.create(tmp_path, labels[["id"]], seed=0)
    lines = (
        f'{{"doc_id": {row}, "resps": [["x"]], "metrics": {{"ok": {"true" if row % 4 else "false"}}}}}\n'
        for row in range(400)
    )
    (tmp_path / "samples.jsonl").write_text("".join(lines))
    with pytest.raises(InputError, match="no column 'key'"):
        vault.measure(tmp_path / "samples.jsonl", id="key", column="metrics.ok")
    (score,) = vault.close(tmp_path / "samples.jsonl", id="doc_id", column="metrics.ok")
    assert score.open + score.vault == 1.5


def test_labels_under_a_title_and_in_a_column_named_labels(tmp_path, labels, model):
    (tmp_path / "l.csv").write_text(
        "Test set, March 2024\n" + labels.rename(columns={"label": "labels"}).to_csv()
    )
    vault = Vault.create(tmp_path, tmp_path / "l.csv")
    assert (vault.log().vault_rows, vault.measure(model(1)).open) == (200, 1)


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet"])
def test_scores_are_the_floats_that_were_written(tmp_path, ending):
    scores = pd.DataFrame({"id": range(400), "score": np.random.default_rng(0).random(400)})
    path, vault = tmp_path / f"scores.{ending}", Vault.create(tmp_path, scores[["id"]])
    if ending == "jsonl":
        path.write_text("\n".join(map(json.dumps, scores.to_dict("records"))))
    else:
        getattr(scores, f"to_{ending}")(path)
    assert vault.measure(path).digest == vault.measure(scores).digest


def test_a_point_that_may_mark_thousands_is_refused(tmp_path):
    vault = Vault.create(tmp_path, np.arange(400), range=(0, 5000))
    with pytest.raises(InputError, match="may mark thousands"):
        vault.measure(
            saved(tmp_path, pd.DataFrame({"id": range(400), "prediction": 1.234}), sep=";"), metric="mae"
        )


def test_numeric_labels_may_have_decimal_commas_between_tabs(tmp_path):
    labels = pd.DataFrame({"id": range(400), "label": [1.125, 0.5] * 200})
    vault = Vault.create(tmp_path, saved(tmp_path, labels, sep="\t", decimal=","), range="0..2")
    assert vault.close(labels.label, metric="mae")[0].vault == 0


def test_a_matrix_is_refused_though_it_has_one_value_for_each_row(vault):
    with pytest.raises(InputError, match="one value a row"):
        vault.measure(np.zeros((200, 2)))
