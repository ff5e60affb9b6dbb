"""What was released keeps working.

released.txt lists the names of every release. Version 0.1.0 wrote the files in saved/, and each later version
those in the folder that bears its number.
"""

import json
import runpy
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pydantic import TypeAdapter

from ada_verify import Vault, check, replay, report
from ada_verify.cli.main import run
from ada_verify.reporting.folder import Folder

HERE = Path(__file__).parent
SAVED = HERE / "saved"


@pytest.fixture(scope="module")
def surface():
    return runpy.run_path(str(HERE / "surface.py"))["surface"]()


@pytest.fixture(scope="module")
def released():
    return set((HERE / "released.txt").read_text(encoding="utf-8").splitlines())


def test_every_released_name_argument_flag_key_and_attribute_remains(surface, released):
    assert sorted(fact for fact in released - surface if ": requires " not in fact) == []


def test_nothing_released_has_a_new_required_argument(surface, released):
    demands = {fact for fact in surface - released if ": requires " in fact}
    assert sorted(fact for fact in demands if f"{fact.partition(':')[0]}: exists" in released) == []


@pytest.mark.parametrize("name", ["privacy", "hostile", "leaderboard", "accuracy"])
def test_a_saved_audit_still_shows_each_violation(name):
    path = SAVED / f"{name}.json"
    saved = json.loads(path.read_text(encoding="utf-8"))["content"]["claims"]
    assert [(claim.name, claim.claimed, claim.verdict) for claim in replay(path).claims] == [
        (claim["promise"]["name"], claim["promise"]["claimed"], "violated") for claim in saved
    ]


def test_a_saved_exploration_still_shows_its_error():
    result = replay(SAVED / "exploration.json")
    assert result.saved_error == pytest.approx(0.5, abs=1e-3)
    assert result.error == pytest.approx(result.saved_error, abs=0.01)


def test_a_saved_statements_file_keeps_its_verdicts():
    assert [(claim.id, claim.verdict) for claim in check(SAVED / "statements.toml").claims] == [
        ("small-epsilon", "proved"),
        ("sample-size", "proved"),
        ("expected-loss", "assumed"),
        ("quadratic-loss", "conditional"),
    ]


def test_saved_audit_tables_keep_their_verdicts(tmp_path, monkeypatch, capsys):
    shutil.copy(SAVED / "tables.toml", tmp_path / "pyproject.toml")
    monkeypatch.chdir(tmp_path)
    assert run(["audit", "--json"]) == 1
    assert [(each["name"], each["verdict"]) for each in json.loads(capsys.readouterr().out)["audits"]] == [
        ("too little noise", "violated"),
        ("2: thresholdout", "passed"),
    ]


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, (*path, key))
    else:
        yield path, value


@pytest.mark.parametrize("name", ["report.json", "built_in_report.json", "0.2.0/report.json"])
def test_a_saved_report_record_opens_whole(name, tmp_path):
    shutil.copy(SAVED / name, tmp_path / "report.json")
    saved, record = json.loads((SAVED / name).read_text(encoding="utf-8")), Folder(tmp_path).record()
    opened = json.loads(TypeAdapter(type(record)).dump_json(record))
    assert set(leaves(saved)) <= set(leaves(opened))


def test_a_saved_report_can_be_written_over(tmp_path):
    shutil.copy(SAVED / "report.json", tmp_path)
    assert report(SAVED / "statements.toml", out=tmp_path, format="markdown").ok


def test_a_saved_table_counterexample_still_shows_its_violation(tmp_path, monkeypatch):
    for name in ("table.json", "release.py"):
        shutil.copy(SAVED / "0.2.0" / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    (claim,) = replay("table.json").claims
    assert (claim.name, claim.claimed, claim.verdict) == ("epsilon", 1, "violated")
    assert "(6 rows)" in claim.samples


@pytest.mark.slow
def test_saved_derivations_mechanisms_and_audits_keep_their_verdicts_and_values():
    claims = {claim.id: claim for claim in check(SAVED / "0.2.0/derived.toml", jobs=1).claims}
    proved = ["one-round", "quadratic", "mine-kl", "mine-gap", "mine-error", "mine-best"]
    assert {name: claims[name].verdict for name in proved} == dict.fromkeys(proved, "proved")
    assert claims["too-quiet"].verdict == "violated"
    assert claims["one-round"].value == "exp(-d/b) + d/b - 1"
    assert claims["mine-kl"].value == "k*exp(-1/(b*n)) + k/(b*n) - k"


def test_a_saved_vault_keeps_its_log_and_goes_on_from_its_balance(tmp_path):
    shutil.copy(SAVED / "0.2.0/vault.sqlite", tmp_path)
    saved = json.loads((SAVED / "0.2.0/vault_log.json").read_text(encoding="utf-8"))
    vault = Vault(tmp_path)
    assert set(leaves(saved)) <= set(leaves(json.loads(json.dumps(vault.log().to_json()))))

    rows = np.arange(300)
    labels = pd.Series(np.where(rows % 3, "cat", "dog"), index=[f"r{row}" for row in rows])
    answer = vault.measure(labels.where(rows % 10 > 0, "cat"))
    assert answer.open == pytest.approx(143 / 150)
    assert answer.balance == pytest.approx(saved["balance"] + answer.cost)
    assert (answer.low, answer.high) == pytest.approx((0.8437, 0.9988), abs=1e-4)
