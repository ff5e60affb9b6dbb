"""The manual's examples run, and the runs that the report plots are the example's."""

import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from ada_verify.reporting.drawing import draw
from ada_verify.reporting.experiments.tuning import reusing_a_test_set, saved_runs

ROOT = Path(__file__).parents[2]


def test_the_python_in_the_manual_runs(capsys):
    (code,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/vault.md").read_text(encoding="utf-8"), re.DOTALL
    )
    exec(code, {})
    low, _, high, entries = capsys.readouterr().out.split()
    assert float(low) < 1 - np.arctan(1 / 3) / np.pi < float(high)
    assert entries == "3"


def test_the_figure_bears_out_its_caption():
    chart = reusing_a_test_set(0)
    vault, noise, blocks, locked, closed = (
        np.array([y.value for _, y in each.points]) for each in chart.series
    )
    assert ((locked < closed) & (closed < vault) & (vault < blocks) & (blocks < noise)).all()
    assert draw(chart).startswith("<svg")


@pytest.mark.slow
def test_the_example_repeats_the_first_saved_run(tmp_path):
    command = [
        sys.executable,
        ROOT / "examples/reused_holdout.py",
        "--rows",
        "10000",
        "--save",
        tmp_path / "runs.json",
    ]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"OMP_NUM_THREADS": "1"})
    assert done.returncode == 0, done.stderr
    runs, saved = json.loads((tmp_path / "runs.json").read_text())["10000"], saved_runs()[10_000]
    assert list(runs) == list(saved)
    for method, (run,) in runs.items():
        # The guarded holdout's noise cannot be seeded.
        assert run == pytest.approx(saved[method][0], abs=0.2 if method == "Gaussian noise" else 0.005)
        assert method in done.stdout


@pytest.mark.slow
def test_the_detector_of_rare_faults_gets_true_intervals(capsys):
    runpy.run_path(str(ROOT / "examples/rare_faults_by_f1.py"), run_name="__main__")
    printed = capsys.readouterr().out
    stated = [[*map(float, found)] for found in re.findall(r"(\S+) to (\S+); truly (\S+)", printed)]
    assert [low < truth < high < low + 0.35 for low, high, truth in stated] == [True, True]
    assert "F1 is shown" in printed


@pytest.mark.slow
def test_the_graded_evaluation_gets_a_true_interval(capfd):
    runpy.run_path(str(ROOT / "examples/graded_answers.py"), run_name="__main__")
    printed = capfd.readouterr().out
    low, high = map(float, re.search(r"true score +(\S+) to (\S+)", printed).groups())
    assert 3.4 < low < 3.7 < high < 4
    assert "shown       new.jsonl is more than 0.1 better than old.jsonl" in printed
