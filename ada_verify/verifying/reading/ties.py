"""Comparisons that no noise enters, such as a budget's, whose sides may be equal in real numbers only.

Python may then take a path that the proof does not expect. That path must use the data no more than the
expected one does. So rounding may end a budget early, but not late, and may not choose a slice.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import product

from ada_verify.game.rules import MAX_K
from ada_verify.kernel.terms import Term
from ada_verify.verifying.program import CodePath, Program
from ada_verify.verifying.reading.evaluation import holds_at
from ada_verify.verifying.reading.floats import variables_of
from ada_verify.verifying.reading.methods import Trace
from ada_verify.verifying.reading.sources import SMALL_ERROR, Sources
from ada_verify.verifying.reading.values import Unreadable
from ada_verify.verifying.reading.walk import PathCondition


def require_harmless_ties(
    sources: Sources, program: Program, starts: Sequence[Trace], traces: Sequence[Trace]
) -> None:
    doubts = [each for start in starts for each in start.comparisons if _may_tie(sources, each)]
    doubts += [
        each
        for path, trace in zip(program.paths, traces, strict=True)
        for depth, each in enumerate(trace.comparisons)
        if _may_tie(sources, each)
        and not (_is_expected(sources, each) or _Paths(sources, program).is_harmless(path, depth))
    ]
    if doubts:
        raise Unreadable(
            "rounding may decide this comparison when its sides are equal, and so decide how the data is "
            "used; keep count in whole numbers, or stop a budget with spent + cost > total",
            doubts[0].line,
        )


def _may_tie(sources: Sources, comparison: PathCondition) -> bool:
    if sources.shared.is_exact(comparison) or not sources.is_foreseen(comparison.term):
        return False
    a, b = (sources.sizes[0].of(side).low for side in comparison.sides_in_python)
    return bool(variables_of(comparison.in_python)) or math.isclose(a, b, rel_tol=SMALL_ERROR)


def _is_expected(sources: Sources, comparison: PathCondition) -> bool:
    """Whether the proof takes this branch of a budget's test at a tie, and rounding can do little else."""
    condition = comparison.term
    holds_at_tie = condition.args[0].op == "lt" if condition.op == "not" else condition.op != "lt"
    is_well_computed = all(
        a.error + b.error <= SMALL_ERROR * (a.width + b.width)
        for a, b in (map(at.of, comparison.sides) for at in sources.sizes)
    )
    # A width is what the longest game can add. The last place of a float must be small beside one step.
    moving = [side for side in comparison.sides if not sources.shared.is_public(side)]
    keeps_its_steps = all(
        math.ulp(each.size) <= SMALL_ERROR * each.width / MAX_K
        for at in sources.sizes
        for each in map(at.of, moving)
    )
    return holds_at_tie and is_well_computed and bool(moving) and keeps_its_steps


class _Paths:
    """`known` are the variables whose values the analyst can work out from the answers so far."""

    def __init__(self, sources: Sources, program: Program) -> None:
        self.paths, self.known = program.paths, sources.foreseen
        fields = [each.variable for each in program.state]
        while told := {field for field in fields if self._is_told(program, field)} - self.known:
            self.known |= told
        while hidden := {field for field in fields if not self._is_told(program, field)} & self.known:
            self.known -= hidden

    def _secret(self, terms: Iterable[Term]) -> list[Term]:
        return [term for term in terms if not variables_of(term) <= self.known]

    def _is_told(self, program: Program, field: Term) -> bool:
        """Whether each new value of the field is answered, or follows from the kind of answer."""
        values = [(path, path.after[field]) for path in (program.start, *self.paths)]
        if self._secret(term for path, term in values if term not in (field, *path.numbers)):
            return False
        return all(
            one.after[field] == other.after[field] or not self._secret(_parting(one, other))
            for one, other in product(self.paths, repeat=2)
            if one.tag == other.tag
        )

    def is_harmless(self, path: CodePath, depth: int) -> bool:
        """Whether Python may take this path in the place of those on the other side of its comparison."""
        alike = [each for each in self.paths if each.conditions[:depth] == path.conditions[:depth]]
        others = [each for each in alike if each.conditions[depth] != path.conditions[depth]]
        answers = {(x.tag, x.numbers) for x in alike if x not in others and self._secret(x.conditions)}
        is_silent = len(answers) <= 1 and not self._secret((*path.conditions[:depth], *path.numbers))
        is_kept = all(
            term == field or all(each.after[field] == term for each in others)
            for field, term in path.after.items()
        )
        stops = self._stops(path)
        return (is_silent and (is_kept or stops)) or any(
            self._tell_the_same(path, other) and (stops or other.after == path.after) for other in others
        )

    def _tell_the_same(self, one: CodePath, other: CodePath) -> bool:
        if self._secret(one.conditions) != self._secret(other.conditions):
            return False
        if self._secret(one.conditions):
            return (one.tag, one.numbers) == (other.tag, other.numbers)
        return self._secret(one.numbers) == self._secret(other.numbers)

    def _stops(self, path: CodePath) -> bool:
        """Whether the path sets flags that stay set, and with which no path uses a secret."""
        flags = {field: term.label for field, term in path.after.items() if term.op == "number"}
        return all(
            not self._secret((*later.conditions, *later.numbers))
            and all(later.after[field] == field for field in flags)
            for later in self.paths
            if all(holds_at(each, flags) for each in later.conditions if variables_of(each) <= flags.keys())
        )


def _parting(one: CodePath, other: CodePath) -> list[Term]:
    """The condition at which two paths part, if they do."""
    return [a for a, b in zip(one.conditions, other.conditions, strict=False) if a != b][:1]
