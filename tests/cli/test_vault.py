"""`ada-verify vault`: exit status, JSON and words."""

import io
import json
import re
from pathlib import Path

import pytest

from ada_verify.cli.commands.vault import METRICS
from ada_verify.cli.main import run
from ada_verify.vault import scoring


@pytest.fixture
def vault(tmp_path, monkeypatch, capsys):
    """Runs a subcommand on a new vault, and gives its exit status and all that it printed."""
    monkeypatch.chdir(tmp_path)
    Path("labels.csv").write_text("key,truth\n" + "".join(f"{row},1\n" for row in range(400)))
    for name, wrong_every in (("old", 3), ("new", 20)):
        lines = (f"{row},{int(row % wrong_every > 0)}\n" for row in range(400))
        Path(f"{name}.csv").write_text("key,prediction\n" + "".join(lines))

    def command(line):
        name, *rest = line.split()
        return run(["vault", name, "v", *rest]), "".join(capsys.readouterr())

    status, printed = command("create --labels labels.csv --id key --label truth --beta 1% --seed 0")
    assert status == 0
    assert "with probability 99%" in printed
    assert re.search(
        r"intervals +about \+/- \S+ points.*\nbetter +a gain of \S+ points is shown in 80%", printed
    )
    return command


def test_a_vaults_life_in_json(vault):
    lines = [
        "measure old.csv",
        "better new.csv old.csv",
        "better old.csv new.csv --margin -1%",
        "close new.csv",
        "log",
    ]
    statuses, printed = zip(*(vault(f"{line} --json") for line in lines), strict=True)
    measured, shown, not_shown, closed, log = map(json.loads, printed)
    assert statuses == (0, 0, 3, 0, 0)
    assert measured["low"] < measured["open"] < measured["high"]
    assert (shown["shown"], not_shown["shown"], not_shown["margin"]) == (True, False, -0.01)
    for answer, entry in zip([measured, shown, not_shown, *closed["results"]], log["entries"], strict=True):
        assert answer.items() <= entry.items()
    assert vault("measure old.csv --json")[0] == vault("create --labels labels.csv --id key")[0] == 2


def test_the_printed_interval_is_rounded_outward_and_comes_with_its_cost(vault):
    _, printed = vault("measure old.csv")
    exact = json.loads(vault("measure old.csv --json")[1])
    low, high = (float(end) / 100 for end in re.search(r"true score +(\S+)% to (\S+)%", printed).groups())
    assert exact["low"] - 1e-4 < low <= exact["low"] < exact["high"] <= high < exact["high"] + 1e-4
    assert "intervals widen by" in printed
    assert f"next interval would be about +/- {100 * exact['next_half_width']:.2f} points" in printed
    assert "recorded answer" in vault("measure old.csv")[1]


def test_a_gain_that_is_not_shown_is_not_denied(vault):
    assert "vault was not asked" in vault("better old.csv new.csv --screen")[1]
    assert (
        "not shown   that old.csv is better than new.csv; it may still be"
        in vault("better old.csv new.csv")[1]
    )


def test_scores_come_with_a_warning(vault):
    Path("graded.csv").write_text("id,score\n" + "".join(f"{row},0.5\n" for row in range(400)))
    assert "voids the guarantee" in vault("measure graded.csv --metric score")[1]
    assert "voids the guarantee" not in vault("measure old.csv")[1]


def test_the_log_lists_and_draws_every_answer(vault):
    assert "No question" in vault("log")[1]
    for line in ("measure old.csv", "better new.csv old.csv --margin 0.07", "close old.csv new.csv"):
        vault(line)
    status, printed = vault("log --plot log.svg")
    assert (status, printed.count("% to ")) == (0, 3)
    assert "shown: new.csv is more than 7.0 points better than old.csv" in printed
    assert all(
        label in Path("log.svg").read_text() for label in ("stated interval", "at closing", "shown better")
    )
    assert vault("log --plot log.txt")[0] == 2


def test_every_answer_names_its_metric_in_its_own_units(vault):
    assert set(METRICS) == set(scoring.METRICS)
    assert (
        "metric      F1, with '1' as positive, where truth=1\n"
        in vault("measure old.csv --metric F1 --where truth=1")[1]
    )
    printed = vault("measure old.csv --metric mae --range 0..2")[1]
    exact = json.loads(vault("measure old.csv --metric mae --range 0..2 --json")[1])
    low, high = map(
        float, re.search(r"MAE \(lower is better\)\ntrue score +(\S+) to (\S+)", printed).groups()
    )
    assert exact["low"] - 1e-5 < low <= exact["low"] < exact["high"] <= high < exact["high"] + 1e-5
    assert (
        "new.csv is more than 0.05 better than old.csv"
        in vault("better new.csv old.csv --metric mae --margin 0.05")[1]
    )
    assert "less than 1.0 points worse" in vault("better new.csv old.csv --margin -1% --name nightly")[1]
    assert "shown       new.csv is better than old.csv" in vault("close old.csv new.csv --metric mse")[1]
    status, printed = vault("log --plot log.svg")
    assert (
        status,
        printed.count("MAE"),
        printed.count("; better than old.csv"),
        printed.count("(nightly)"),
    ) == (0, 2, 1, 1)


@pytest.mark.parametrize(
    ("typed", "flag", "closed"), [("\n", "", False), ("y\n", "", True), ("", "--yes", True)]
)
def test_closing_asks_first_at_a_terminal(vault, monkeypatch, typed, flag, closed):
    terminal = io.StringIO(typed)
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", terminal)
    assert vault(f"close new.csv {flag}")[0] == (0 if closed else 2)
    assert json.loads(vault("log --json")[1])["closed"] == closed
