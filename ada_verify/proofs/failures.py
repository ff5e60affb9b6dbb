"""Telling the author of a proof which step failed, and why."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from inspect import currentframe
from pathlib import Path
from traceback import walk_stack, walk_tb
from types import FrameType

from ada_verify.kernel.sorts import BOOL, REAL, KernelError
from ada_verify.kernel.terms import Term, subterms
from ada_verify.notation import text
from ada_verify.proofs.rules.logic import ProofError
from ada_verify.proofs.search.prover import counterexample
from ada_verify.proofs.search.terms import connected

# No step of a proof is written in these.
_ENGINE = ("ada_verify.proofs.", "ada_verify.kernel.", "ada_verify.bounds.", "contextlib", "functools")


@contextmanager
def located() -> Iterator[None]:
    """Give a step that fails inside its line."""
    try:
        yield
    except KernelError as cause:
        error = cause if isinstance(cause, ProofError) else ProofError(str(cause))
        error.line = error.line or _first_written(reversed([*walk_tb(cause.__traceback__)]))
        raise error.with_traceback(cause.__traceback__) from None


def calling_line(skipping: tuple[str, ...] = ()) -> str:
    """Where the step that is running was written. `skipping` are more modules that hold no steps."""
    return _first_written(walk_stack(currentframe()), skipping)


def explained(error: Exception) -> str:
    """With a counterexample, if the goal has one that is easy to find."""
    if not isinstance(error, ProofError):
        return f"{_first_written(reversed([*walk_tb(error.__traceback__)]))}: {error!r}"
    return str(error) + ("" if error.goal is None else _how_it_fails(error.goal, error.facts))


def _how_it_fails(goal: Term, facts: Sequence[Term]) -> str:
    bearing = connected(facts, goal)
    try:
        witness = counterexample(goal, bearing)
    except KernelError:
        return ""
    if witness is None:
        return ""
    point = ", ".join(f"{text(unknown)} = {text(value)}" for unknown, value in witness.items())
    if all(part.sort in (REAL, BOOL) for term in (goal, *bearing) for part in subterms(term)):
        return f". It is false at {point}" if point else ". It is false"
    # No mean or function need take the value that arithmetic gives it.
    return f". As arithmetic it fails at {point}, so it is false or needs another reason"


def _first_written(frames: Iterable[tuple[FrameType, int]], skipping: tuple[str, ...] = ()) -> str:
    """A lemma's conclusion, and that it is defined, count as written on its first line."""
    for frame, number in frames:
        module = frame.f_globals.get("__name__", "")
        if not module.startswith(_ENGINE + skipping):
            return _line(frame.f_code.co_filename, number)
        if module.endswith(".theorems") and frame.f_code.co_name in ("proof", "verdict"):
            code = getattr(frame.f_locals["self"].argument, "__code__", None)
            return _line(code.co_filename, code.co_firstlineno) if code else ""
    return ""


def _line(file: str, number: int) -> str:
    path, here = Path(file), Path.cwd()
    return f"{path.relative_to(here) if path.is_relative_to(here) else path}:{number}"
