import gc
import json
from textwrap import dedent
from types import SimpleNamespace

import pytest

from ada_verify.cli.main import run

NOISY = """
class Noisy:
    def __init__(self, sample, rng, scale=SCALE):
        self.sample, self.rng, self.scale = sample, rng, scale

    def answer(self, query):
        return query(self.sample).mean() + self.rng.laplace(0, self.scale)
"""


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail the run if any test is skipped")


def pytest_configure():
    # Proofs fill caches that last for the whole run, which Python would otherwise keep searching for cycles.
    gc.set_threshold(200_000)


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter and "skipped" in reporter.stats:
        for report in reporter.stats["skipped"]:
            reporter.write_line(f"--no-skips: {report.nodeid}: {report.longrepr[-1]}", red=True)
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED


@pytest.fixture(autouse=True)
def _no_inherited_options(monkeypatch):
    """Some tests start pytest in a folder that does not know this run's options."""
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)


def _no_constants(name):
    raise AssertionError(f"{name} is not strict JSON")


@pytest.fixture
def cli(capfd):
    """Runs a command line in this process, and gives its status and its output."""

    def invoke(line, *more):
        capfd.readouterr()
        status = run([*line.split(), *map(str, more)])
        out, err = capfd.readouterr()
        parsed = json.loads(out, parse_constant=_no_constants) if "--json" in line and out else None
        return SimpleNamespace(status=status, out=out, err=err, json=parsed)

    return invoke


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty current folder, with ways to write a file and a Laplace mechanism into it."""
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        (tmp_path / name).write_text(dedent(text), encoding="utf-8")

    return SimpleNamespace(
        path=tmp_path, write=write, noisy=lambda scale: write("noisy.py", NOISY.replace("SCALE", str(scale)))
    )
