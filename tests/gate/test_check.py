"""`check` as a function and as a command."""

import json

import pytest
from junitparser import Error, Failure, JUnitXml

from ada_verify import InputError, check
from ada_verify.cli.main import run

STATEMENTS = {
    "true": 'claim = "log(x) <= x - 1"\ngiven = ["x > 0"]',
    "false": 'claim = "x^2 >= x"',
    "open": 'claim = "log(x) <= x"',
}


def statements(folder, *kinds, name="{kind}"):
    path = folder / "paper.toml"
    tables = [f"[[statement]]\nname = '{name.format(kind=kind)}'\n{STATEMENTS[kind]}\n" for kind in kinds]
    path.write_text("\n".join(tables), encoding="utf-8")
    return path


def test_json_has_the_published_keys(capsys):
    assert (
        run(["check", "markov", "pinsker-as-written", "lower-bound-computational", "--json", "--jobs", "1"])
        == 0
    )
    document = json.loads(capsys.readouterr().out)
    assert document["ok"] is True
    assert [(claim["id"], claim["verdict"], claim["rests_on"]) for claim in document["claims"]] == [
        ("markov", "proved", []),
        ("lower-bound-computational", "cited", ["lower-bound-computational"]),
        ("pinsker-as-written", "refuted", []),
    ]
    for claim in document["claims"]:
        assert claim["properties"]
        assert all(each["name"] and each["passed"] is True for each in claim["properties"])


@pytest.mark.slow
def test_a_seed_gives_one_result_for_any_number_of_jobs():
    alone, together, other = (
        check("kl-asymmetric", "promise-empirical", seed=seed, jobs=jobs)
        for seed, jobs in ((7, 1), (7, 2), (8, 1))
    )
    assert alone == together
    assert alone.promises != other.promises


def test_the_table_shows_verdict_and_ratio(capsys):
    assert run(["check", "markov", "--jobs", "1"]) == 0
    heading, _, row, _, outcome = capsys.readouterr().out.splitlines()
    assert heading.split()[:3] == ["claim", "verdict", "measured/bound"]
    assert row.split()[:3] == ["markov", "proved", "1.00"]
    assert outcome.startswith("The gate is green")


@pytest.mark.parametrize("typed", ["Union_Bound", " union bound ", "union-bound,", "union-bound,union-bound"])
def test_an_id_is_read_as_people_type_it(typed):
    assert [claim.id for claim in check(typed, jobs=1).claims] == ["union-bound"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["lemma2"], "did you mean 'lemma-2'"),
        ([""], "unknown claim"),
        (["markov", "missing.toml"], "cannot read missing.toml"),
        (["--jobs", "0"], "jobs"),
        (["--seed", "-1"], "seed"),
        (["--seed", "soon"], "--seed"),
        (["--fast"], "--fast"),
        (["--junit", "."], "directory"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(arguments, cause, capsys):
    assert run(["check", *arguments]) == 2
    out, err = capsys.readouterr()
    assert out == ""
    assert err.count("\n") == 1
    assert cause in err


def test_a_file_cannot_stand_in_for_a_claim(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("markov", "mine"):
        statements(tmp_path, "false").rename(name)
    assert check("markov", jobs=1).ok
    with pytest.raises(InputError, match=r"write \./mine"):
        check("mine")


@pytest.mark.parametrize(
    ("kinds", "status"), [(["true"], 0), (["true", "open"], 3), (["open", "false"], 1), (["false"], 1)]
)
def test_a_users_statements_set_the_status(kinds, status, tmp_path, capsys):
    assert run(["check", str(statements(tmp_path, *kinds)), "--json"]) == status
    document = json.loads(capsys.readouterr().out)
    assert document["ok"] == (status == 0)
    assert [claim["id"] for claim in document["claims"]] == kinds
    for claim in document["claims"]:
        assert (claim["witness"] is not None) == (claim["verdict"] == "refuted")


def test_junit_keeps_a_users_text_as_text(tmp_path):
    name = '<b>&"]]>{kind}'
    check(statements(tmp_path, "true", "false", "open", name=name), junit=tmp_path / "out.xml")
    (suite,) = JUnitXml.fromfile(str(tmp_path / "out.xml"))
    assert {case.name: [type(result) for result in case.result] for case in suite} == {
        name.format(kind="true"): [],
        name.format(kind="false"): [Failure],
        name.format(kind="open"): [Error],
    }
