"""Nothing free depends on a hidden row.

Two vaults that differ only in hidden labels or scores are given the same commands. They must give the same
text, JSON, exit status and files until an answer is charged. Both must charge for the same commands, and they
are compared further for as long as their charged answers happen to agree.
"""

import contextlib
import io
import re
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ada_verify import Vault
from ada_verify.cli.main import run
from ada_verify.vault import classes, scoring
from ada_verify.vault import vault as vault_module

ROWS = 48
IS_OPEN = np.random.default_rng(0).permutation(ROWS) < ROWS // 2
LABELS = {
    "words": (["cat", "dog"], ["cat", "Cat", "dog", "bird", "7"]),
    "binary": (["0", "1"], ["0", "1", "1.0", "2", "0.5", "x"]),
}
PREDICTIONS = [
    ["cat", "dog"],
    ["CAT", "dog"],
    ["bird"],
    ["cat", "bird"],
    ["0", "1"],
    ["1", "2"],
    ["0.2", "0.9"],
]
# None drops the row, as a job might where it fails.
SCORES = ["0", "1", "0.5", "0,5", "1,234", "1.234", "7", "-1", "", "nan", "inf", "high", "TRUE", None]
OPTIONS = [
    *("", "--json", "--where label=bird", "--where label=1", "--where part=a"),
    *(f"--metric {metric}" for metric in ("f1", "auc", "brier", "mae", "recall --positive bird")),
]
SCORED = [
    f"{line} --metric score"
    for line in ("measure v s.csv", "measure v t.csv", "better v s.csv t.csv --screen")
]


def commands():
    asked = st.sampled_from(
        ["measure v p.csv", "better v p.csv q.csv --screen", "better v q.csv p.csv", "close v p.csv"]
    )
    question = st.builds("{} {}".format, asked, st.sampled_from(OPTIONS))
    return st.lists(question | st.sampled_from([*SCORED, "log v", "log v --json"]), min_size=3, max_size=5)


def write(path, header, values):
    lines = (f"{row};{value}" for row, value in enumerate(values) if value is not None)
    path.write_text("\n".join([header, *lines]))


def column(opened, hidden):
    return [
        (opened if is_open else hidden)[row % len(opened if is_open else hidden)]
        for row, is_open in enumerate(IS_OPEN)
    ]


def observed(folder, line):
    """All that the caller sees of one command."""
    printed = io.StringIO()
    with contextlib.chdir(folder), contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        status = run(["vault", *line.split()])
    files = {path.name: path.name == "vault.sqlite" or path.read_bytes() for path in (folder / "v").iterdir()}
    # The twins live in different folders, and are asked at different times.
    text = printed.getvalue().replace(str(folder), "")
    return status, re.sub(r"\d{4}-\d\d-\d\dT[\d:+]+", "", text), files


def assert_twins_agree(
    lines,
    kind="binary",
    hidden=(["0"], ["1"]),
    predictions=(["0", "1"], ["1"]),
    scores=("1", "1"),
    spellings="merge",
):
    """`hidden` and `scores` are each twin's own. The two files of scores differ in one hidden row."""
    with tempfile.TemporaryDirectory() as name:
        folders = [Path(name, twin) for twin in "ab"]
        for folder, labels, graded in zip(folders, hidden, scores, strict=True):
            folder.mkdir()
            parts = (f"{label};{'ab'[row % 2]}" for row, label in enumerate(column(LABELS[kind][0], labels)))
            write(folder / "labels.csv", "id;label;part", parts)
            for file, values in zip(("p.csv", "q.csv"), predictions, strict=True):
                write(folder / file, "id;prediction", column(values, values))
            usual = column(["0", "1"], ["1"])
            write(folder / "s.csv", "id;score", usual)
            usual[IS_OPEN.argmin()] = graded
            write(folder / "t.csv", "id;score", usual)
        for line in [f"create v --labels labels.csv --seed 0 --spellings {spellings}", *lines]:
            before = (folders[0] / "v").exists() and len(Vault(folders[0] / "v").log().entries)
            first, second = (observed(folder, line) for folder in folders)
            charged = [len(Vault(folder / "v").log().entries) > before for folder in folders]
            assert charged[0] == charged[1], line
            assert "unexpected" not in first[1] + second[1]
            if first != second:
                assert charged[0], line
                return


@st.composite
def twins(draw):
    kind = draw(st.sampled_from(sorted(LABELS)))

    def two(strategy):
        return draw(strategy), draw(strategy)

    return {
        "lines": draw(commands()),
        "kind": kind,
        "hidden": two(st.lists(st.sampled_from(LABELS[kind][1]), min_size=1, max_size=3)),
        "predictions": two(st.sampled_from(PREDICTIONS)),
        "scores": two(st.sampled_from(SCORES)),
        "spellings": draw(st.sampled_from(["merge", "apart"])),
    }


BY_REFUSALS = {"lines": SCORED[1:], "scores": ("1", "7")}
BY_REPEATS = {"lines": SCORED, "scores": ("1", "0")}
BY_CLASSES = {"lines": ["measure v p.csv"], "hidden": (["1"], ["2"]), "predictions": (["1", "2"], ["1"])}
BY_RANGE = {"lines": ["measure v p.csv --metric mae"], "hidden": (["1"], ["2"])}
BY_SLICES = {"lines": ["measure v p.csv --where label=2"], "hidden": (["1"], ["2"])}

BY_MARKS = {"lines": SCORED[1:], "scores": ("1", "1.234")}


@settings(max_examples=5, deadline=None, derandomize=True, database=None)
@given(twins())
@example(BY_REFUSALS)
@example(BY_REPEATS)
@example(BY_CLASSES)
@example(BY_RANGE)
@example(BY_SLICES)
@example(BY_MARKS)
def test_twins_agree_until_an_answer_is_charged(case):
    assert_twins_agree(**case)


@pytest.mark.slow
@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(twins())
def test_many_twins_agree(case):
    assert_twins_agree(**case)


def checks_every_row(monkeypatch):
    monkeypatch.setattr(scoring.Scorer, "_on_open", lambda self, flags: flags)


def repeats_equal_scores(monkeypatch):
    def by_scores(scorer, models, *details):
        return str([model.tallied.halves.vault.good.tolist() for model in models])

    monkeypatch.setattr(vault_module, "_identity", by_scores)


def knows_every_class(monkeypatch):
    monkeypatch.setattr(
        classes.Classes, "on_open", property(lambda self: self.labels.counts(np.arange(ROWS)))
    )


@pytest.mark.parametrize(
    ("fault", "case"),
    [
        (checks_every_row, BY_REFUSALS),
        (repeats_equal_scores, BY_REPEATS),
        (knows_every_class, BY_CLASSES),
        (checks_every_row, BY_RANGE),
    ],
)
def test_a_broken_twin_is_caught(monkeypatch, fault, case):
    fault(monkeypatch)
    with pytest.raises(AssertionError, match="measure v"):
        assert_twins_agree(**case)
