"""Comparisons of secrets that rounding may decide, such as a check that two noisy shares add up to 1.

Python may take a branch that real numbers rule out, and of which the proof therefore says nothing. That is
harmless only if each branch uses no secret beyond those that the other one shows, and leaves the same state.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ada_verify.kernel.terms import Term
from ada_verify.verifying.reading.methods import Trace
from ada_verify.verifying.reading.sources import Sources
from ada_verify.verifying.reading.values import Unreadable

_DECIDED = (
    "rounding may decide this comparison, and so decide how the data is used; "
    "compare a noisy sum itself, or use only values that are already noisy in both branches"
)


class Round(NamedTuple):
    """One path through `answer`, the state `after` it, and the numbers that the proof takes as `shown`."""

    trace: Trace
    after: Mapping[Term, Term]
    shown: Sequence[Term]


def require_harmless_rounded_comparisons(
    sources: Sources, starts: Sequence[Trace], rounds: Sequence[Round]
) -> None:
    for start in starts:
        for comparison in filter(sources.may_be_decided_by_rounding, start.comparisons):
            raise Unreadable(_DECIDED, comparison.line)
    for taken in rounds:
        conditions = taken.trace.conditions
        for depth, comparison in enumerate(taken.trace.comparisons):
            if not sources.may_be_decided_by_rounding(comparison):
                continue
            used = sources.of_terms([*conditions[depth:], *(each.term for each in taken.trace.numbers)])
            for other in rounds:
                theirs = other.trace.conditions
                parts_here = theirs[:depth] == conditions[:depth] and theirs[depth] != conditions[depth]
                if parts_here and not (used <= set(other.shown) and taken.after == other.after):
                    raise Unreadable(_DECIDED, comparison.line)
