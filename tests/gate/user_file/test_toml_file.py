"""Reading a file of statements."""

import pickle
from pathlib import Path

import pytest

from ada_verify import InputError
from ada_verify.gate.user_file.toml_file import load
from ada_verify.proofs.statements.api import judge

EXAMPLE = Path(__file__).parents[3] / "examples" / "paper_constants.toml"


def written(tmp_path, text):
    path = tmp_path / "paper.toml"
    path.write_bytes(text.encode())
    return path


def test_what_is_assumed_shows_as_assumed_and_so_does_what_uses_it(tmp_path):
    text = EXAMPLE.read_text().replace("[[statement]]", "[[statement]]\ntimeout = 60")
    results = [judge(problem) for problem in load(written(tmp_path, text)).problems]
    assert [result.verdict for result in results] == ["proved", "proved", "assumed", "conditional"]
    assert results[3].rests_on == ("expected-loss",)
    assert pickle.loads(pickle.dumps(results)) == results
    unaided = load(written(tmp_path, text.replace('uses = ["expected-loss"]', ""))).problems[3]
    assert judge(unaided).verdict == "refuted"


def test_a_false_assumption_proves_nothing(tmp_path):
    text = """statement = [
        {name = "a", claim = "x < x", assumed = true},
        {name = "b", claim = "x = 1", uses = "a", timeout = 60},
    ]"""
    assert judge(load(written(tmp_path, text)).problems[1]).verdict == "undecided"


def test_a_file_saved_on_windows(tmp_path):
    text = "\ufeff" + EXAMPLE.read_text().replace("\n", "\r\n")
    assert load(written(tmp_path, text)) == load(EXAMPLE)


ONE = '[[statement]]\nname = "a"\nclaim = "x > 0"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", r"begin each statement with the line \[\[statement\]\]"),
        ("[statement]\nname = 'a'", r"\[\[statement\]\]"),
        ("claim = x > 0", "not valid TOML.*line 1"),
        ("version =\u00a01", r"version =\\xa01"),
        ("version = 2\nnew = 1", "has version 2"),
        (ONE + "givens = []", "statement 1: unknown key 'givens'; did you mean 'given'"),
        (ONE + "[[statement]]\nname = 'b'", "statement 2: claim is missing"),
        (ONE + ONE, "an earlier statement has this name"),
        (ONE + "given = ['x >']", "statement 'a': cannot read 'x >'"),
        (ONE + "assumed = 'no'", "assumed: .*boolean"),
        (ONE + "timeout = -1", "timeout must be a number of seconds above 0, not -1"),
        (ONE + "uses = ['a']", "not an earlier statement with assumed = true"),
        ("x = " + "[" * 5000, "not a file of statements"),
    ],
    ids=lambda value: value[-20:],
)
def test_bad_files(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(written(tmp_path, text))
