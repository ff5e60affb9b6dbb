"""What every property has: a claim, a function that states it, and the cases to try it on."""

import inspect
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib import import_module
from textwrap import indent
from typing import Any
from unittest.mock import patch

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st

from ada_verify.gate.harness.result import Measurement
from ada_verify.stats.seeds import stream

Case = Mapping[str, Any]
Strategies = Mapping[str, st.SearchStrategy[Any]]


class _Counterexample(Exception):
    def __init__(self, case: Case) -> None:
        self.case = case


def find_counterexample(
    strategies: Strategies, holds: Callable[[Case], bool], *, examples: int, seed: int, shrink: bool
) -> Case | None:
    """A generated case for which `holds` is false, shrunk if asked, or None if there was none."""

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=examples,
        phases=[Phase.generate, Phase.shrink] if shrink else [Phase.generate],
        # The rest is spelt out because a user's profile, or CI=true, changes the defaults.
        backend="hypothesis",
        database=None,
        deadline=None,
        derandomize=False,
        print_blob=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    @hypothesis.given(st.tuples(*strategies.values()))
    def search(values: tuple[Any, ...]) -> None:
        case = dict(zip(strategies, values, strict=True))
        if not holds(case):
            raise _Counterexample(case)

    try:
        with _without_local_constants():
            search()
    except _Counterexample as counterexample:
        return counterexample.case
    return None


@contextmanager
def _without_local_constants() -> Iterator[None]:
    """Hypothesis mixes into its draws the literals of every imported module outside site-packages.

    Cases would then differ between a worker and its parent, and the literals be cached in `.hypothesis/`.
    Hypothesis has no setting for that, so this patches private names, and a test fails if they move.
    """
    with ExitStack() as stack:
        try:
            providers = import_module("hypothesis.internal.conjecture.providers")
            stack.enter_context(patch.object(providers, "_get_local_constants", providers.Constants))
            stack.enter_context(patch.object(providers, "CONSTANTS_CACHE", providers.LRUCache(1024)))
        except (ImportError, AttributeError) as error:
            warnings.warn(
                f"Hypothesis {hypothesis.__version__} has changed ({error}). Verdicts are still sound, "
                "but the same seed may give other cases; upgrade ada-verify",
                RuntimeWarning,
                stacklevel=1,
            )
        yield


@dataclass(frozen=True)
class Property(ABC):
    """`known` cases are always tried, beside `examples` generated ones."""

    claim: str
    statement: Callable[..., Any]
    strategies: Strategies
    examples: int
    known: Sequence[Case]

    @property
    def name(self) -> str:
        return self.statement.__name__.replace("_", "-")

    @property
    def description(self) -> str:
        """The first paragraph of the function's docstring."""
        return " ".join((inspect.getdoc(self.statement) or "").split("\n\n")[0].split())

    @abstractmethod
    def search(self, *, seed: int, false_alarm: float, shrink: bool = True) -> tuple[Case, Measurement]:
        """The case that came closest to the bound, or one that broke it, and its measurement."""

    @abstractmethod
    def measure(self, case: Case, *, seed: int, false_alarm: float) -> Measurement:
        """Measure one given case."""

    def hypothesis_seed(self, seed: int) -> int:
        return int(stream(seed, self.name).integers(2**63))


def describe(case: Case) -> str:
    """Short values share the first line, and a value of several lines stands under its name."""
    texts = {name: str(value) for name, value in case.items()}
    short = ", ".join(f"{name} = {text}" for name, text in texts.items() if "\n" not in text)
    long = [f"{name}:\n{indent(text, '  ')}" for name, text in texts.items() if "\n" in text]
    return "\n".join(filter(None, [short, *long]))
