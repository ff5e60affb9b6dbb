"""Runs the tests against each fault of mutation.py, as cheaply as it can.

A first run records which tests reach which lines. The tests are then collected once, and each fault is tried
in a fork that swaps the faulty code into the functions already loaded. Only a fault in code that runs during
an import needs a fork that imports everything again.
"""

import gc
import itertools
import multiprocessing
import os
import resource
import shutil
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, NoReturn

import click
import pytest
from coverage import Coverage
from hypothesis import Phase, settings
from mutation_faults import Mutant
from tqdm import tqdm

COPIED = ("ada_verify", "symbolic", "properties", "tests", "examples", "docs", "benchmarks")
# Every run of the tests is a fork of this process, and need not import these again.
PRELOADED = (
    *("flint", "hypothesis.strategies", "lark", "matplotlib.figure", "mpmath", "pandas", "pydantic"),
    *("scipy.optimize", "scipy.stats", "sympy", "z3"),
)
# A test fails if it takes this many times the CPU time that it took without the fault, plus SPARE_SECONDS.
SLOWDOWN = 4
# The spare CPU time lets a test fill the caches that earlier tests filled for it in the first run.
SPARE_SECONDS = 5
# A deadlock uses no CPU time, so a run also fails after this long by the clock.
DEADLOCK_SECONDS = 900
# A fault that allocates without end stops at this many bytes of address space.
MEMORY_BYTES = 8 * 2**30
# The name under which lines are recorded while the tests are being imported.
IMPORT = "import"

Send = Callable[[Any], None]
_modification_times = itertools.count(1)


def preload() -> None:
    for module in PRELOADED:
        import_module(module)
    # Shrinking a failure would be wasted work.
    phases = [Phase.explicit, Phase.generate]
    settings.register_profile("mutation", phases=phases, database=None, deadline=None, derandomize=True)
    settings.load_profile("mutation")


def copy_tree(root: Path, folder: Path) -> Path:
    """Copies the project, and makes this process and its children import the copy."""
    tree = folder / "tree"
    for part in COPIED:
        shutil.copytree(root / part, tree / part, ignore=shutil.ignore_patterns("__pycache__"))
    for part in ("pyproject.toml", "README.md"):
        shutil.copy(root / part, tree)
    for part in ("symbolic", "properties"):
        (tree / "ada_verify" / part).symlink_to(tree / part)
    sys.path.insert(0, str(tree))
    sys.dont_write_bytecode = False
    os.environ["PYTHONPATH"] = str(tree)
    return tree


@dataclass
class Survey:
    """What the tests do without any fault, and which of them have noticed faults so far."""

    seconds: dict[str, float] = field(default_factory=dict)
    reached_by: dict[tuple[Path, int], list[str]] = field(default_factory=dict)
    kills: Counter[tuple[str, ...]] = field(default_factory=Counter)

    def reaching(self, mutant: Mutant) -> set[str]:
        lines = mutant.statement_lines
        return {test for line in lines for test in self.reached_by.get((mutant.path, line), [])}

    def likeliest_first(self, mutant: Mutant, tests: set[str]) -> list[str]:
        def promise(test: str) -> float:
            kills = [self.kills[key] for key in _kill_keys(mutant, test)]
            return (1 + kills[0]) * (1 + kills[1]) ** 3 / (self.seconds[test] + 0.01)

        return sorted(sorted(tests & self.seconds.keys()), key=promise, reverse=True)


def _kill_keys(mutant: Mutant, test: str) -> list[tuple[str, ...]]:
    return [(test, mutant.change.file), (test, mutant.change.file, mutant.change.definition)]


def survivors_among(mutants: list[Mutant], tree: Path, test_paths: list[str]) -> list[Mutant]:
    if not mutants:
        return []
    *_, survey = _forked(partial(_survey, tree, test_paths, {mutant.path for mutant in mutants}))
    if isinstance(survey, str):
        raise click.ClickException(survey)
    swapped = _forked(partial(_try_swapped, tree, test_paths, survey, mutants))
    outcomes = list(tqdm(swapped, "in loaded code", len(mutants), mininterval=20))
    if len(outcomes) < len(mutants) or any(isinstance(outcome, str) for outcome in outcomes):
        raise click.ClickException(f"the run stopped early: {outcomes[-1:]}")
    alive = [mutant for mutant, killed in zip(mutants, outcomes, strict=True) if not killed]
    imported = [mutant for mutant in alive if IMPORT in survey.reaching(mutant)]
    for mutant in tqdm(imported, "in imported code", mininterval=20):
        tests = survey.likeliest_first(mutant, set(survey.seconds))
        with _planted(mutant):
            killer = _first_failure(partial(_import_and_run, tree, test_paths, survey, tests))
        if killer is not None:
            survey.kills.update(_kill_keys(mutant, killer))
            alive.remove(mutant)
    return alive


def _survey(tree: Path, test_paths: list[str], files: set[Path], send: Send) -> None:
    """Sends a Survey, or else a message that says why there is none."""
    survey = Survey()
    coverage = Coverage(data_file=None, include=[str(file) for file in files], config_file=False)

    def run(items: list[pytest.Item]) -> None:
        for item, following in itertools.pairwise([*items, None]):
            assert item is not None
            coverage.switch_context(item.nodeid)
            start = time.process_time()
            if not _passes(item, following):
                return send(f"{item.nodeid} fails before any mutation")
            survey.seconds[item.nodeid] = time.process_time() - start
        coverage.stop()
        for file in files:
            for line, tests in coverage.get_data().contexts_by_lineno(str(file)).items():
                survey.reached_by[file, line] = tests
        return send(survey if survey.reached_by else "the tests never import the copied source")

    send(f"pytest cannot collect {' '.join(test_paths)}")
    coverage.start()
    coverage.switch_context(IMPORT)
    _with_collected(tree, test_paths, run)


def _try_swapped(
    tree: Path, test_paths: list[str], survey: Survey, mutants: list[Mutant], send: Send
) -> None:
    """Sends for each mutant whether a test noticed it."""

    def run(items: list[pytest.Item]) -> None:
        loaded: dict[Path, list[FunctionType]] = {mutant.path: [] for mutant in mutants}
        for function in gc.get_objects():
            if type(function) is FunctionType:
                loaded.get(Path(function.__code__.co_filename), []).append(function)
        gc.freeze()
        pass_alone = set()
        for mutant in mutants:
            tests = survey.likeliest_first(mutant, survey.reaching(mutant))
            original = mutant.path.read_text(encoding="utf-8")
            with _planted(mutant), _swapped(loaded[mutant.path], original, mutant) as changed:
                if not changed and IMPORT in survey.reaching(mutant):
                    tests = []
                killer = _first_failure(partial(_run_tests, survey, tests, items)) if tests else None
            if killer is not None and killer not in pass_alone:
                if _first_failure(partial(_run_tests, survey, [killer], items)) is not None:
                    return send(f"{killer} fails when it runs alone, without any mutation")
                pass_alone.add(killer)
            if killer is not None:
                survey.kills.update(_kill_keys(mutant, killer))
            send(killer is not None)
        return None

    _with_collected(tree, test_paths, run)


def _import_and_run(tree: Path, test_paths: list[str], survey: Survey, tests: list[str], send: Send) -> None:
    _limit_resources(survey.seconds[tests[0]] + SPARE_SECONDS)
    _with_collected(tree, test_paths, lambda items: _run_tests(survey, tests, items, send))


def _run_tests(survey: Survey, tests: list[str], items: list[pytest.Item], send: Send) -> None:
    """Sends each test's name as it starts, and None once all have passed."""
    by_name = {item.nodeid: item for item in items}
    for test, following in zip(tests, [*tests[1:], ""], strict=True):
        send(test)
        _limit_resources(survey.seconds[test])
        if not _passes(by_name[test], by_name.get(following)):
            return
    send(None)


def _first_failure(job: Callable[[Send], None]) -> str | None:
    last: str | None = [IMPORT, *_forked(job)][-1]
    return last


def _passes(item: pytest.Item, following: pytest.Item | None) -> bool:
    item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
    return not item.session.testsfailed


def _limit_resources(usual_seconds: float) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    signal.setitimer(signal.ITIMER_PROF, SLOWDOWN * usual_seconds + SPARE_SECONDS)


def _with_collected(tree: Path, test_paths: list[str], run: Callable[[list[pytest.Item]], None]) -> None:
    """Lets `run` take the place of pytest's loop over the tests, if all of them can be collected."""

    class Plugin:
        @pytest.hookimpl(tryfirst=True)
        def pytest_runtestloop(self, session: pytest.Session) -> NoReturn:
            if session.items and not session.testsfailed:
                run(session.items)
            os._exit(0)

    os.chdir(tree)
    options = ["--assert=plain", "--tb=native", "-pno:cacheprovider", f"--basetemp={tree.parent / 'tmp'}"]
    with Path(os.devnull).open("w") as sys.stdout:
        pytest.main([*test_paths, *options], plugins=[Plugin()])


@contextmanager
def _planted(mutant: Mutant) -> Iterator[None]:
    """Puts the fault in the copied file, where later imports and other processes find it."""

    def write(source: str) -> None:
        mutant.path.write_text(source, encoding="utf-8")
        # Cached bytecode would hide a change of the same size that is made in the same second.
        os.utime(mutant.path, (0, os.getpid() * 10**5 % 2**31 + next(_modification_times)))

    original = mutant.path.read_text(encoding="utf-8")
    write(mutant.source)
    try:
        yield
    finally:
        write(original)


@contextmanager
def _swapped(functions: list[FunctionType], original: str, mutant: Mutant) -> Iterator[bool]:
    """Puts the fault in the functions already loaded from the file, and tells whether any has changed."""
    old, new = (compile(text, mutant.path, "exec", dont_inherit=True) for text in (original, mutant.source))
    counterpart = dict(zip(_code_objects(old), _code_objects(new), strict=False))
    before = {function: function.__code__ for function in functions}
    for function, code in before.items():
        function.__code__ = counterpart.get(code, code)
    try:
        yield any(function.__code__ != code for function, code in before.items())
    finally:
        for function, code in before.items():
            function.__code__ = code


def _code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_objects(constant)


def _forked(job: Callable[[Send], None]) -> Iterator[Any]:
    """What `job` sends from a fork. The fork and any processes that it started are then ended."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = os.fork()
    if child == 0:
        try:
            os.setpgid(0, 0)
            job(sender.send)
        finally:
            os._exit(0)
    sender.close()
    try:
        deadline = time.monotonic() + DEADLOCK_SECONDS
        while time.monotonic() < deadline:
            # A process that the tests started may hold the pipe open, so look at the fork itself as well.
            ended = os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None
            if receiver.poll(0 if ended else 1):
                yield receiver.recv()
                deadline = time.monotonic() + DEADLOCK_SECONDS
            elif ended:
                break
    except EOFError:
        pass
    finally:
        with suppress(ProcessLookupError):
            os.killpg(child, signal.SIGKILL)
        os.waitpid(child, 0)
        receiver.close()
