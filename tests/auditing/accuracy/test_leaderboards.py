"""Each kind of faulty leaderboard is caught, and its repaired twin passes."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from ada_verify import InputError, audit, explore, replay
from ada_verify.cli.main import run


def board(reply, arrange=None):
    """A leaderboard that answers `reply(predictions, labels, rng)`, on labels that it may first rearrange."""

    class Board:
        def __init__(self, labels, rng):
            self.labels, self.rng = labels if arrange is None else arrange(labels, rng), rng

        def submit(self, predictions):
            return reply(predictions, self.labels, self.rng)

    return Board


def verdict(factory, **options):
    options = {"n": 400, "k": 4, "alpha": 0.2, "beta": 0.05, "calls": 12_000, "leaderboard": True} | options
    return audit(factory, **options).verdict


def accuracy(p, y, rng=None):
    return float((p == y).mean())


def brier(p, y, rng=None):
    return float(((p - y) ** 2).mean())


def log_loss(p, y, rng=None, clip=1e-15):
    p = np.clip(p, clip, 1 - clip)
    return float(-(y * np.log(p) + (1 - y) * np.log(1 - p)).mean())


def auc(p, y, rng=None):
    _, tie, sizes = np.unique(p, return_inverse=True, return_counts=True)
    ranks = (sizes.cumsum() - (sizes - 1) / 2)[tie]
    return float((ranks[y == 1].mean() - (y.sum() + 1) / 2) / (1 - y).sum())


SCORES = {"accuracy": accuracy, "brier": brier, "log-loss": log_loss, "auc": auc}


def rows(selected):
    return np.flatnonzero(selected).tolist()


@dataclass
class Report:
    score: float
    folds: list


FEEDBACK = {
    "flat tuple": lambda s, right: (s, len(right), *right.astype(float), 7),
    "losses in a dict": lambda s, right: {"score": s, "debug": {"n": len(right), "loss": 1.0 - right}},
    "bools": lambda s, right: [s, right.tolist()],
    "words": lambda s, right: (s, ["hit" if each else "miss" for each in right]),
    "by id": lambda s, right: (s, {f"row_{i + 1}": bool(right[i]) for i in np.argsort(right)}),
    "records, worst first": lambda s, right: (
        s,
        [{"id": i, "ok": right[i]} for i in np.argsort(right).tolist()],
    ),
    "frame": lambda s, right: (s, pd.DataFrame({"row": range(len(right)), "ok": right})),
    "wrong rows": lambda s, right: {"score": s, "wrong": rows(~right)},
    "right rows from 1": lambda s, right: (s, np.flatnonzero(right) + 1),
    "ids from 5000": lambda s, right: (s, np.flatnonzero(~right) + 5000),
    "file names": lambda s, right: (s, [f"img{row}.png" for row in rows(~right)]),
    "set": lambda s, right: (s, set(rows(~right))),
    "rows in text": lambda s, right: f"scored {s}; wrong: {','.join(map(str, rows(~right)))}",
    "marks": lambda s, right: f"scored {s} " + "".join("✓" if each else "✗" for each in right),
    "bits": lambda s, right: (s, "".join(map(str, right.astype(int)))),
    "blocks": lambda s, right: Report(s, [100 * part.mean() for part in np.array_split(right, 70)]),
    "interleaved": lambda s, right: (s, {f"fold {j}": int(right[j::50].sum()) for j in range(50)}),
}


SLOW_TO_READ = {"records, worst first", "frame", "by id", "file names", "words"}


@pytest.mark.parametrize(
    "form", [pytest.param(form, marks=[pytest.mark.slow] * (form in SLOW_TO_READ)) for form in FEEDBACK]
)
@pytest.mark.slow
def test_news_of_the_rows_gives_the_labels_away_in_any_form(form):
    leaky = board(lambda p, y, rng: FEEDBACK[form](accuracy(p, y), p == y))
    assert verdict(leaky, n=200, k=3) == "violated"


@pytest.mark.parametrize("form", ["losses in a dict", "blocks"])
@pytest.mark.slow
def test_the_same_forms_pass_when_they_say_nothing_of_the_labels(form):
    twin = board(lambda p, y, rng: FEEDBACK[form](accuracy(p, y), rng.random(len(y)) < 0.5))
    assert verdict(twin, n=200, k=3, calls=2000) == "passed"


@pytest.mark.parametrize(("score", "k"), [("accuracy", 14), ("brier", 2), ("log-loss", 3)])
@pytest.mark.slow
def test_each_block_is_solved_on_its_own(score, k):
    def reply(p, y, rng):
        blocks = zip(p.reshape(10, -1), y.reshape(10, -1), strict=True)
        return SCORES[score](p, y), [SCORES[score](*block) for block in blocks]

    assert verdict(board(reply), score=score, n=200, k=k, alpha=0.45) == "violated"


@pytest.mark.slow
def test_a_few_wrong_rows_at_a_time_add_up():
    first_ten = board(lambda p, y, rng: (accuracy(p, y), rows(p != y)[:10]))
    assert explore(first_ten, leaderboard=True, n=400, k=25, calls=3000, runs=5).error > 0.45


def test_labels_that_are_sent_back_are_read():
    assert verdict(board(lambda p, y, rng: {"score": accuracy(p, y), "expected": y})) == "violated"


@pytest.mark.slow
def test_rows_named_in_an_exception_are_read():
    def strict(p, y, rng):
        if accuracy(p, y) < 0.7 and p.any() and not p.all():
            raise ValueError(f"these rows are wrong: {rows(p != y)}")
        return accuracy(p, y)

    assert explore(board(strict), leaderboard=True, n=400, k=4, calls=2000, runs=5).error > 0.45


@pytest.mark.parametrize("score", ["brier", "log-loss"])
def test_the_loss_of_each_row_is_read(score):
    def reply(p, y, rng):
        losses = (p - y) ** 2 if score == "brier" else -np.log(np.where(y, p, 1 - p))
        return round(losses.mean(), 2), losses

    assert verdict(board(reply), score=score, alpha=0.4) == "violated"


@pytest.mark.slow
def test_an_exact_score_beside_the_noisy_one_is_used():
    def noisy(p, y, rng):
        return brier(p, y) + rng.normal(0, 0.02)

    leaky = board(lambda p, y, rng: {"score": noisy(p, y, rng), "debug": {"percent": 100 * brier(p, y)}})
    assert verdict(leaky, score="brier", k=15, alpha=0.35) == "violated"
    twin = board(lambda p, y, rng: {"score": noisy(p, y, rng), "debug": {"rows": len(y)}})
    assert verdict(twin, score="brier", k=15, alpha=0.35) == "passed"


@pytest.mark.slow
def test_an_exact_mean_beside_a_noisy_answer_to_a_query_is_used():
    class Chatty:
        def __init__(self, sample, rng):
            self.sample, self.rng = sample, rng

        def answer(self, query):
            exact = query(self.sample).mean()
            return exact + self.rng.normal(0, 0.05), exact

    assert explore(Chatty, n=200, k=100, calls=6000, runs=3).error > 0.8


@pytest.mark.parametrize("calls", [4, 12, 32, 100])
def test_scouting_keeps_within_the_calls_and_survives_nonsense(calls):
    def reply(p, y, rng):
        junk = rng.choice([np.nan, np.inf, -1e308, 1e99, 0, 3], size=rng.integers(5))
        return 0.5 + rng.random() / 9, junk, {"*": None, f"key {rng.integers(9)}": "a b 1e999 c d e"}

    found = explore(board(reply), leaderboard=True, hostile=True, n=30, k=4, calls=calls, runs=1)
    assert found.search_runs * 4 <= calls


def dealt(labels, cycle):
    """The labels, moved to follow a cycle of 0s and 1s for as long as both kinds last."""
    arranged = np.empty_like(labels)
    arranged[np.resize(cycle, len(labels)).argsort(kind="stable")] = np.sort(labels)
    return arranged


def shuffled_blocks(labels, rng):
    return rng.permutation(np.sort(labels).reshape(10, -1)).ravel()


ORDERS = {
    "ascending": lambda y, rng: np.sort(y),
    "descending": lambda y, rng: np.sort(y)[::-1],
    "sorted in each of 5 files": lambda y, rng: np.sort(y.reshape(5, -1)).ravel(),
    "blocks of 16": lambda y, rng: dealt(y, [1] * 16 + [0] * 16),
    "alternating": lambda y, rng: dealt(y, [0, 1]),
    "period 7": lambda y, rng: dealt(y, [0, 1, 1, 0, 1, 0, 0]),
    "blocks in a random order": shuffled_blocks,
}


@pytest.mark.parametrize("order", ORDERS)
def test_the_order_of_the_rows_gives_the_labels_away(order):
    assert verdict(board(accuracy, ORDERS[order]), k=6, alpha=0.25, calls=40_000) == "violated"


@pytest.mark.parametrize("score", ["brier", "log-loss", "auc"])
def test_sorted_labels_are_caught_under_every_score_and_in_one_round(score):
    assert verdict(board(SCORES[score], ORDERS["descending"]), score=score, k=1) == "violated"


@pytest.mark.parametrize(("order", "score"), [("ascending", "accuracy"), ("descending", "brier")])
def test_sorted_labels_are_caught_when_only_the_best_score_is_shown(order, score):
    best = min if score == "brier" else max

    class BestOnly:
        def __init__(self, labels, rng):
            self.labels, self.scores = ORDERS[order](labels, rng), []

        def submit(self, predictions):
            self.scores.append(SCORES[score](predictions, self.labels))
            return best(self.scores)

    assert verdict(BestOnly, score=score, error=f"best-{best.__name__}", alpha=0.4) == "violated"


def test_labels_that_are_sorted_and_then_shuffled_pass():
    assert verdict(board(accuracy, lambda y, rng: rng.permutation(np.sort(y)))) == "passed"


@pytest.mark.parametrize("score", ["brier", "log-loss", "auc"])
@pytest.mark.slow
def test_an_exact_score_is_caught_and_a_noisy_one_passes(score):
    options = {"score": score, "k": 40, "alpha": 0.3, "calls": 16_000}
    assert verdict(board(SCORES[score]), **options) == "violated"
    assert verdict(board(lambda p, y, rng: SCORES[score](p, y) + rng.normal(0, 0.03)), **options) == "passed"


@pytest.mark.slow
def test_a_noisy_log_loss_passes_however_it_is_clipped():
    clipped = board(lambda p, y, rng: log_loss(p, y, clip=0.1) + rng.normal(0, 0.03))
    assert verdict(clipped, score="log-loss", k=10, alpha=0.25) == "passed"


def test_a_board_that_reports_another_score_is_caught():
    absolute_error = board(lambda p, y, rng: np.abs(p - y).mean())
    assert verdict(absolute_error, score="brier") == "violated"


@pytest.mark.parametrize("score", ["brier", "log-loss", "auc"])
@pytest.mark.slow
def test_privacy_is_audited_under_every_score(score):
    options = {"leaderboard": True, "score": score, "n": 20, "k": 1, "epsilon": 1, "calls": 6000}
    assert audit("empirical", **options).verdict == "violated"
    assert audit("laplace", params={"scale": 2 if score == "log-loss" else 1}, **options).verdict == "passed"


def test_a_log_loss_that_is_never_clipped_is_audited_for_privacy():
    raw = board(lambda p, y, rng: -(y * np.log(p) + (1 - y) * np.log(1 - p)).mean())
    assert (
        audit(raw, leaderboard=True, score="log-loss", n=20, k=1, epsilon=1, calls=6000).verdict == "violated"
    )


def padded(p, n):
    """The first n predictions as floats, with NaN for any that is missing or is no probability."""
    values = np.full(n, np.nan)
    values[: len(p)] = np.array(p[:n], dtype=float)
    return np.where((values >= 0) & (values <= 1), values, np.nan)


def is_valid(p, y):
    return len(p) == len(y) and not np.isnan(padded(p, len(y))).any()


def rejecting(score):
    def reply(p, y, rng):
        if not is_valid(p, y):
            raise ValueError("malformed submission")
        return score(p, y)

    return reply


def counting_as_wrong(score):
    def reply(p, y, rng):
        values = padded(p, len(y))
        return score(np.where(np.isnan(values), 1 - y, values), y)

    return reply


def dropping_blanks(p, y, rng):
    kept = np.array([each is not None for each in p])
    return rejecting(accuracy)(p[kept], y[kept], rng)


def needing_most_rows(p, y, rng):
    kept = ~np.isnan(padded(p, len(y)))
    return accuracy(p[: len(y)][kept[: len(p)]], y[kept]) if kept.mean() >= 0.5 else None


MALFORMED = {
    "None is dropped": dropping_blanks,
    "half the rows suffice": needing_most_rows,
    "zip stops at the shorter": lambda p, y, rng: rejecting(accuracy)(p[: len(y)], y[: len(p)], rng),
    "NaN becomes 0": lambda p, y, rng: rejecting(accuracy)(np.nan_to_num(p), y, rng),
    "out of range is clipped": lambda p, y, rng: rejecting(accuracy)(np.clip(p, 0, 1), y, rng),
    "repeated rows count twice": lambda p, y, rng: (p == np.resize(y, len(p))).sum() / len(y),
}


@pytest.mark.parametrize("fault", MALFORMED)
def test_a_malformed_submission_that_scores_well_is_caught(fault):
    assert verdict(board(MALFORMED[fault]), hostile=True) == "violated"


@pytest.mark.slow
def test_only_a_hostile_audit_sends_malformed_submissions():
    assert verdict(board(MALFORMED["NaN becomes 0"])) == "passed"


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize("repair", [rejecting, counting_as_wrong])
@pytest.mark.slow
def test_rejecting_or_counting_as_wrong_passes(repair, score):
    assert verdict(board(repair(SCORES[score])), hostile=True, score=score, k=2, calls=3000) == "passed"


@pytest.mark.parametrize(
    "reply", [accuracy, lambda p, y, rng: (padded(p, len(y)) == y).sum() / max(len(p), len(y))]
)
@pytest.mark.slow
def test_a_plain_comparison_passes_and_so_does_a_charge_for_extra_rows(reply):
    assert verdict(board(reply), hostile=True) == "passed"


@pytest.mark.slow
def test_the_worst_score_is_a_way_to_reject():
    zero = board(lambda p, y, rng: accuracy(p, y) if is_valid(p, y) else 0.0)
    assert verdict(zero, hostile=True) == "passed"


@pytest.mark.parametrize("score", ["brier", "log-loss", "auc"])
def test_dropped_rows_are_caught_under_every_score(score):
    def reply(p, y, rng):
        values = padded(p, len(y))
        kept = ~np.isnan(values)
        return SCORES[score](values[kept], y[kept]) if kept.sum() >= 30 else None

    assert verdict(board(reply), hostile=True, score=score, k=2) == "violated"


def test_a_saved_counterexample_replays_and_passes_once_repaired(tmp_path):
    saved = tmp_path / "found.json"
    faulty = board(lambda p, y, rng: np.nanmean((padded(p, len(y)) - y) ** 2))
    assert verdict(faulty, hostile=True, score="Brier", save=saved) == "violated"
    assert json.loads(saved.read_text())["game"]["score"] == "brier"
    assert replay(saved, target=faulty).verdict == "violated"
    assert replay(saved, target=board(rejecting(brier))).verdict == "passed"


def test_a_saved_exploration_keeps_its_score_and_its_reading(tmp_path):
    saved = tmp_path / "found.json"
    leaky = board(lambda p, y, rng: {"loss": round(brier(p, y), 2), "rows": (p - y) ** 2})
    found = explore(leaky, leaderboard=True, score="brier", n=100, k=3, calls=600, runs=8, save=saved)
    assert 'answer["rows"][*]' in found.analyst
    again = replay(saved, target=leaky)
    assert (again.score, again.error) == ("brier", pytest.approx(0.5, abs=0.1))


def test_the_command_line_and_a_table_take_the_score(tmp_path, monkeypatch, capsys):
    game = "empirical --leaderboard --score log_loss --n 100 --k 6"
    assert run(f"explore {game} --hostile --calls 600 --runs 4 --json".split()) == 0
    assert json.loads(capsys.readouterr().out)["error"] > 3
    assert run(f"audit {game} --alpha 1 --beta 0.05".split()) == 1
    assert "--score log-loss" in capsys.readouterr().out
    (tmp_path / "pyproject.toml").write_text(
        '[[tool.ada-verify.audit]]\ntarget = "empirical"\nleaderboard = true\nscore = "brier"\n'
        "n = 100\nk = 6\nalpha = 0.45\nbeta = 0.05\n"
    )
    monkeypatch.chdir(tmp_path)
    assert run(["audit"]) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"score": "brier"}, "add --leaderboard"),
        ({"score": "bier", "leaderboard": True}, "did you mean 'brier'"),
        ({"hostile": True}, "needs --leaderboard"),
        ({"leaderboard": True, "attack": "decoding"}, "--score brier"),
        ({"leaderboard": True, "score": "auc", "attack": "coin-weighing"}, "try decoding"),
        (
            {"leaderboard": True, "score": "auc", "target": "multiplicative-weights"},
            "cannot keep --score auc",
        ),
    ],
)
def test_options_that_do_not_go_together_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        explore(**{"target": "empirical", "n": 10, "k": 3} | options)


def test_a_built_in_promises_only_what_holds_for_its_score():
    def promise(score):
        options = {"leaderboard": True, "n": 100, "k": 3, "attack": "weighted-majority", "runs": 1}
        return explore("ladder", params={"step": 0.1}, score=score, **options).promise

    assert "best-max" in promise("accuracy")
    assert "best-min" in promise("brier")
    assert promise("log-loss") == promise("auc") == "nothing"
