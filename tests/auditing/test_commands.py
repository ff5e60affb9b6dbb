import json
import shlex
import shutil
from pathlib import Path

import pytest
from junitparser import JUnitXml

from ada_verify import InputError, audit, explore, replay

GAME = "--n 100 --k 1"
LAPLACE = f"audit laplace {GAME} --param scale=0.01"
KEYS = {"verdict", "claims", "calls", "runs", "answered", "refused", "raised", "seed"}
SAVED = Path(__file__).with_name("saved_version_1.json")


def outcomes(path):
    return [
        (case.name, *(type(each).__name__ for each in case.result))
        for suite in JUnitXml.fromfile(path)
        for case in suite
    ]


@pytest.mark.parametrize(
    ("epsilon", "status", "verdict"), [(1, 0, "passed"), (0.3, 1, "violated"), (20, 3, "undecided")]
)
def test_each_verdict_has_its_status_and_json(cli, epsilon, status, verdict):
    done = cli(f"{LAPLACE} --epsilon {epsilon} --calls 5,000 --json")
    assert (done.status, done.json["verdict"]) == (status, verdict)
    assert set(done.json) >= KEYS
    assert set(done.json["claims"][0]) >= {"name", "claimed", "lower_bound", "detectable"}


def test_a_violation_is_told_with_a_command_that_repeats_it(cli):
    done = cli(
        "audit thresholdout --n 40 --k 3 --param threshold=0 --param sigma=1e-3 --param budget=2 --public 20 "
        "--param noise=gaussian --hostile --epsilon 1 --delta 1e-6 --seed 5 --false-alarm 1%"
    )
    for label in (
        "samples",
        "analyst",
        "event",
        "on the first sample",
        "on the second",
        "at least",
        "may double",
    ):
        assert label in done.out
    _, *words = shlex.split(done.out.rpartition("To replay it: ")[2])
    assert cli("", *words).out == done.out


def test_a_saved_violation_replays_until_the_code_is_fixed(cli, project, monkeypatch):
    project.noisy(0.002)
    found = cli(f"audit noisy.py:Noisy {GAME} --epsilon 1 --save found/noisy.json")
    assert found.status == 1
    assert found.out.endswith("ada-verify replay found/noisy.json\n")
    project.write("pyproject.toml", "")
    monkeypatch.chdir("found")
    again = cli("replay noisy.json --json")
    assert (again.status, again.json["verdict"]) == (1, "violated")
    project.noisy(0.01)
    assert cli("replay noisy.json --calls 4000 --junit out.xml").status == 0
    assert outcomes("out.xml") == [("epsilon <= 1",)]
    assert sorted(each.name for each in project.path.iterdir()) == ["found", "noisy.py", "pyproject.toml"]


def test_the_first_saved_format_still_opens():
    verdicts = {claim.name: claim.verdict for claim in replay(SAVED).claims}
    assert verdicts == dict.fromkeys(["kl", "epsilon", "mu", "rho", "accuracy"], "violated")
    fixed = replay(SAVED, params={"sigma": 0.1}, calls=20_000)
    assert [claim.verdict for claim in fixed.claims[:4]] == ["passed"] * 4


def test_a_saved_exploration_replays(cli, tmp_path):
    found = explore(
        "empirical", n=100, k=50, attack="weighted-majority", runs=40, save=tmp_path / "found.json"
    )
    done = cli("replay --json", tmp_path / "found.json")
    assert done.status == 0
    assert set(done.json) >= KEYS
    assert done.json["error"] == pytest.approx(found.error, abs=0.05)
    assert "fresh runs" in cli("replay", tmp_path / "found.json").out


def test_a_factory_with_no_name_is_replayed_on_a_stand_in(tmp_path):
    from ada_verify.mechanisms import Empirical

    audit(lambda sample, rng: Empirical(sample, rng), n=10, k=1, epsilon=1, save=tmp_path / "found.json")
    with pytest.raises(InputError, match="--target"):
        replay(tmp_path / "found.json")
    assert replay(tmp_path / "found.json", target="empirical").verdict == "violated"


def _set(*path_and_value):
    def change(document):
        *path, last, value = path_and_value
        for key in path:
            document = document[key]
        document[last] = value

    return change


EVIDENCE = "content", "claims", 1, "evidence"
CONDITION = *EVIDENCE, "distinguisher", "event", 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (_set("version", 99), "upgrade"),
        (_set("format", "other"), "not written by"),
        (_set("game", "n", 10**12), "n must be"),
        (_set("game", "k", 10**6), "k must be"),
        (_set("target", "__import__('os').getcwd()"), "unknown mechanism"),
        (_set("content", "claims", []), "damaged"),
        (_set("content", "claims", 1, "promise", "claimed", -1), "epsilon must be"),
        (_set("content", "claims", 1, "promise", "name", "accuracy"), "damaged"),
        (_set("content", "claims", 1, "promise", "name", "kl"), "scorecard"),
        (_set(*EVIDENCE, "analyst", "program", []), "at least one step"),
        (_set(*EVIDENCE, "analyst", "program", [{"op": "exec"}]), "damaged"),
        (_set(*EVIDENCE, "analyst", "program", [{"op": "ask", "levl": 1}]), "damaged"),
        (_set(*EVIDENCE, "analyst", "neighbours", "position", 10**9), "position"),
        (_set(*CONDITION, "threshold", float("nan")), "damaged"),
        (_set(*CONDITION, "statistic", 0, 1, "part", -7), "damaged"),
        (_set(*CONDITION, "statistic", 0, 1, "round", 99), "round"),
    ],
)
def test_a_damaged_file_is_refused(cli, tmp_path, change, message):
    document = json.loads(SAVED.read_text())
    change(document)
    (tmp_path / "damaged.json").write_text(json.dumps(document))
    done = cli("replay", tmp_path / "damaged.json")
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err
    assert "unexpected" not in done.err


@pytest.mark.parametrize("content", [b"", b"[]", b"\x80\x04K\x01.", SAVED.read_bytes()[:900], b"[" * 100_000])
def test_a_file_that_is_not_ours_is_refused(cli, tmp_path, content):
    (tmp_path / "other.json").write_bytes(content)
    done = cli("replay", tmp_path / "other.json")
    assert done.status == 2
    assert "other.json" in done.err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (LAPLACE, "state a claim"),
        (f"{LAPLACE} --epsilon -1", "epsilon must be"),
        (f"{LAPLACE} --epsilon nan", "epsilon must be"),
        (f"{LAPLACE} --mu inf", "mu must be"),
        (f"{LAPLACE} --epsilon 0,5", "comma"),
        (f"{LAPLACE} --epsilon 1 --delta 1", "delta must be"),
        (f"{LAPLACE} --delta 0.1", "needs --epsilon"),
        (f"{LAPLACE} --alpha 0.1", "both"),
        (f"{LAPLACE} --alpha 0.1 --beta 5", "beta must be"),
        (f"{LAPLACE} --alpha 0.1 --beta 0.1 --min-answers 2", "min-answers"),
        (f"{LAPLACE} --epsilon 1 --false-alarm 1", "false-alarm"),
        (f"{LAPLACE} --epsilon 1 --calls 0", "calls"),
        (f"{LAPLACE} --epsilon 1 --seconds 0", "seconds"),
        (f"{LAPLACE} --epsilon 1 --jobs 0", "jobs"),
        (f"{LAPLACE} --epsilon 1 --seed -1", "seed"),
        (f"{LAPLACE} --epsilon 1 --public 100", "public"),
        (f"{LAPLACE} --epsilon 1 --param sigma=1", "no parameter 'sigma'"),
        (f"{LAPLACE} --epsilon 1 --save out --junit out", "both name"),
        (f"audit laplace {GAME} --epsilon 1", "--param"),
        (f"audit laplace {GAME} --epsilon 1 --calls 1 --param scale=-1", "scale must be"),
        (f"audit laplase {GAME} --epsilon 1", "did you mean 'laplace'"),
        (f"audit absent.py:Name {GAME} --epsilon 1 --calls 1", "no file"),
        ("audit empirical --k 1 --epsilon 1", "--n"),
        ("audit empirical --n 1e9 --k 1 --epsilon 1", "10,000,000"),
        ("audit empirical --n 10 --k 1e6 --epsilon 1", "100,000"),
        ("audit --epsilon 1", "needs a TARGET"),
        ("audit", "name a TARGET"),
        ("replay absent.json", "cannot read"),
        ("replay found.json --junit ./found.json", "overwrite"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(cli, project, line, message):
    done = cli(line)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err


TABLE = """
    [[tool.ada-verify.audit]]
    target = "laplace"
    params = { scale = 0.01 }
    n = 1e2
    k = 1
    calls = 5000
"""


def test_a_bare_audit_runs_the_tables_of_the_nearest_pyproject(cli, project, monkeypatch):
    more = 'name = "<too & bold>"\nepsilon = 0.2\nmu = 9\nfalse_alarm = 0.01\nsave = "bold.json"'
    project.write("pyproject.toml", f"\ufeff{TABLE}epsilon = 1\n{TABLE}{more}")
    (project.path / "src").mkdir()
    monkeypatch.chdir("src")
    done = cli("audit --json --seed 7 --calls 16000 --junit out.xml")
    assert (done.status, done.json["verdict"], done.json["seed"]) == (1, "violated", 7)
    assert set(done.json) >= KEYS
    assert [each["false_alarm"] for each in done.json["audits"]] == [5e-5, 0.01]
    assert outcomes("out.xml") == [("epsilon <= 1",), ("epsilon <= 0.2", "Failure"), ("mu <= 9", "Error")]
    assert (project.path / "bold.json").is_file()
    assert cli("audit --calls 16000").out.endswith("VIOLATED: 1 of 2 audits passed\n")


def test_a_table_that_cannot_run_does_not_lose_the_others(cli, project):
    project.write("pyproject.toml", f"{TABLE.replace('0.01', '-1')}epsilon = 1\n{TABLE}epsilon = 1")
    done = cli("audit --junit out.xml")
    assert done.status == 2
    assert "scale must be" in done.err
    assert outcomes("out.xml") == [("can be audited", "Error"), ("epsilon <= 1",)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[project]", "has no [[tool.ada-verify.audit]]"),
        ("[[tool", "not valid TOML"),
        (f'{TABLE}epsilon = 1\nsave = "same.json"' * 2 + "\n", "table 2: it saves to"),
        (f"{TABLE}epsilon = 1\n{TABLE}epsilom = 1", "table 2: unknown key 'epsilom'; did you mean 'epsilon'"),
        (f'{TABLE}epsilon = "1"', "epsilon must be"),
        (f'{TABLE}epsilon = 1\nhostile = "false"', "true or false"),
        (f"{TABLE}epsilon = 1\nscheduler = 5", "scheduler"),
        (f"{TABLE.replace('k = 1', '')}epsilon = 1", "needs k"),
        (f"{TABLE.replace('audit]', 'audits]')}epsilon = 1", "may hold"),
    ],
)
def test_a_bad_table_is_refused_before_any_runs(cli, project, text, message):
    project.write("pyproject.toml", text)
    done = cli("audit")
    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_a_saved_file_that_has_moved_finds_its_target_in_the_current_folder(cli, project, tmp_path_factory):
    project.noisy(0.001)
    cli(f"audit noisy:Noisy {GAME} --epsilon 1 --save found.json")
    moved = shutil.move("found.json", tmp_path_factory.mktemp("elsewhere"))
    assert cli("replay", moved).status == 1
