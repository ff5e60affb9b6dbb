"""The manual's links lead somewhere, and its quick commands run."""

import re
import shlex
from pathlib import Path

import pytest

from ada_verify.cli.main import run

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
README = PAGES[0].read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^pytest .*$", README, re.MULTILINE)
    assert command in (ROOT / ".ci/run").read_text(encoding="utf-8").splitlines()


# The whole gate and the whole report are too slow for a test, and `.ci/run` runs both.
QUICK = re.findall(r"\| `ada-verify ((?!check|report).*?)` \|", README)


@pytest.mark.slow
@pytest.mark.parametrize(("command", "status"), list(zip(QUICK, [1, 0, 0, 0, 0, 0, 0], strict=True)))
def test_the_readmes_commands_run(command, status, capsys):
    assert run(shlex.split(command)) == status
    assert capsys.readouterr().out


@pytest.mark.slow
def test_the_readmes_counterexample_is_real(capsys):
    command, shown = re.search(r"```console\n\$ ada-verify (.*?)\n(.*?)```", README, re.DOTALL).groups()
    assert run(shlex.split(command)) == 0
    printed, promised = (
        float(re.search(r"^error +(\S+)", text, re.MULTILINE)[1]) for text in (capsys.readouterr().out, shown)
    )
    assert printed == pytest.approx(promised, abs=0.02)


@pytest.mark.slow
def test_the_python_in_the_page_on_check_runs(capsys):
    (code,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/check.md").read_text(encoding="utf-8"), re.DOTALL
    )
    exec(code, {})
    assert "('markov', 'proved')" in capsys.readouterr().out
