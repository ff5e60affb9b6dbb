import json
import shlex
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from ada_verify.analysts.accuracy.named import NAMED_ATTACKS
from ada_verify.cli.main import run
from ada_verify.mechanisms.registry import BUILT_INS

QUICK = "--n 100 --k 20 --runs 8"
HOLDOUT = """
class Holdout:
    def __init__(self, sample, rng):
        self.sample, self.rng = sample, rng

    def answer(self, query):
        print("scoring")
        return query(self.sample).mean() + self.rng.normal(0, {sigma})
"""


@pytest.fixture
def ada(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(line, status=0):
        assert run(shlex.split(line)) == status
        out, err = capfd.readouterr()
        return err if status == 2 else json.loads(out) if "--json" in line else out

    return command


def test_the_story_has_the_analyst_its_population_both_values_and_the_promise(ada):
    line = f"explore gaussian --param sigma=0.01 {QUICK} --attack weighted-majority"
    story, result = ada(line), ada(f"{line} --json")
    assert "    ask the scores' vote\n" in story
    assert "(cube:64)" in story
    assert (
        f"reported    {result['reported']:.4f}\ntrue value  0.5000\nerror       {result['error']:.4f}"
        in story
    )
    assert f"promised    a mean largest error of at most {result['bound']:.3g}" in story


def test_a_saved_analyst_replays_on_the_code_as_it_is_now(ada):
    Path("holdout.py").write_text(HOLDOUT.format(sigma=0))
    found = ada(f"explore holdout.py:Holdout {QUICK} --calls 1000 --save found.json --json")
    Path("holdout.py").write_text(HOLDOUT.format(sigma=0.02))
    mended = ada("replay found.json --json")
    assert (mended["analyst"], mended["saved_error"]) == (found["analyst"], found["error"])
    assert found["error"] > 0.7
    assert mended["error"] < 0.3
    again = ada("replay found.json --target empirical --json")
    assert 0 < abs(again["error"] - found["error"]) < 0.05


def test_a_saved_file_and_its_array_can_move_together(ada):
    Path("old/saved").mkdir(parents=True)
    np.save("old/my rows.npy", np.random.default_rng(0).normal(size=(400, 3)))
    ada(
        f"explore empirical {QUICK} --attack digit-packing --population 'old/my rows.npy' "
        "--save old/saved/a.json"
    )
    shutil.move("old", "new")
    assert ada("replay new/saved/a.json --json")["error"] > 0.7


def test_saving_never_overwrites_the_population(ada):
    np.save("rows.npy", np.arange(5))
    assert "would overwrite" in ada(f"explore empirical {QUICK} --population rows.npy --save ./rows.npy", 2)
    assert len(np.load("rows.npy")) == 5


def test_a_file_of_the_first_format_still_opens(ada):
    assert ada(f"replay '{Path(__file__).with_name('saved_version_1.json')}' --json")["error"] > 0.4


def test_a_damaged_program_is_bad_input(ada):
    ada(f"explore empirical {QUICK} --attack reconstruction --save found.json")
    Path("found.json").write_text(Path("found.json").read_text().replace('"kept"', '"eval"'))
    assert "found.json is damaged" in ada("replay found.json", 2)


def test_plots_are_drawn_and_users_text_stays_text(ada):
    Path("$a_$.py").write_text(HOLDOUT.format(sigma=0))
    ada(f"explore '$a_$.py:Holdout' {QUICK} --attack wacky-boost --plot rounds.PNG")
    assert Path("rounds.PNG").read_bytes().startswith(b"\x89PNG")
    ada(f"explore gaussian {QUICK} --attack wacky-boost --sweep sigma=.1,.001 --plot new/sweep.svg")
    assert ElementTree.parse("new/sweep.svg").getroot().tag.endswith("svg")


@pytest.mark.parametrize("sweep", ["k=10,1000", "k = 10, 1e3", "k=10;1_000", "k=10.0,1000,"])
def test_a_sweep_reads_as_people_type_it(ada, sweep):
    result = ada(f"explore empirical --n 5 --attack reconstruction --runs 1 --sweep '{sweep}' --json")
    assert [point["k"] for point in result["sweep"]] == [10, 1000]


def test_a_sweep_prints_a_row_for_each_value(ada):
    table = ada(f"explore gaussian --param sigma=1 {QUICK} --attack wacky-boost --sweep clip=true,False")
    assert [line.split()[0] for line in table.splitlines()[:4]] == ["clip", "------", "true", "false"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--sweep k=1,000,2,000", "commas part the values"),
        ("--sweep k=1.000", "ambiguous"),
        ("--sweep 10,20", "write NAME=V1,V2"),
        ("--sweep 'k=100 200'", "commas"),
        ("--sweep k=1,2 --sweep n=3,4", "one name"),
        ("--sweep sigma=1", "no parameter 'sigma'"),
        ("--population rows.npy", "not an array of numbers"),
        ("--save .", "directory"),
    ],
)
def test_bad_options_get_one_line(ada, options, cause):
    Path("rows.npy").write_text("a,b\n1,2\n")
    (line,) = ada(f"explore empirical {QUICK} {options}", 2).splitlines()
    assert cause in line


def test_list_shows_mechanisms_with_their_parameters_then_attacks_and_claims(ada):
    listed = ada("list --json")
    assert [mechanism["name"] for mechanism in listed["mechanisms"]] == list(BUILT_INS)
    assert [attack["name"] for attack in listed["attacks"]] == list(NAMED_ATTACKS)
    assert all(entry["description"] for entry in listed["mechanisms"] + listed["attacks"])
    assert "lemma-2" in [claim["id"] for claim in listed["claims"]]
    text = ada("list mechanisms")
    assert "Parameters: sigma, clip=false\n" in text
    assert "wacky-boost" not in text
