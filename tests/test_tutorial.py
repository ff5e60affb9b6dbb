"""The tutorial's files and commands, as they stand there, give what it shows."""

import re
import shlex
from pathlib import Path

import pytest

TUTORIAL = (Path(__file__).parents[1] / "docs/tutorial.md").read_text(encoding="utf-8")
FILES = {"python": "holdout.py", "toml": "holdout.toml"}


@pytest.mark.slow
def test_the_tutorial_runs_and_its_gate_can_fail(project, cli):
    for language, text in re.findall(r"```(\w+)\n(.*?)```", TUTORIAL, re.DOTALL):
        if language in FILES:
            project.write(FILES[language], text)
            continue
        command, shown = text.removeprefix("$ ada-verify ").splitlines()
        ran = cli("", *shlex.split(command))
        assert ran.status == 0, ran.out + ran.err
        if shown.startswith("error"):
            error = float(re.search(r"^error +(\S+)", ran.out, re.MULTILINE)[1])
            assert error == pytest.approx(float(shown.split()[1]), abs=0.02)
        else:
            assert shown.lower() in ran.out.lower()

    code = (project.path / "holdout.py").read_text(encoding="utf-8")
    project.write("holdout.py", code.replace("normal(0, self.sigma)", "normal(0, self.sigma / 2)"))
    assert cli("check holdout.toml").status == 1
