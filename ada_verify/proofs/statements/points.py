"""Finding the points at which a statement fails or its conditions hold, and saying what happens there."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain
from typing import NamedTuple, TypeAlias

from ada_verify.kernel.domains import defined
from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import FALSE, TRUE, all_of, integer
from ada_verify.kernel.terms import Term, substitute
from ada_verify.kernel.theorem import Theorem
from ada_verify.kernel.verdicts import Statement
from ada_verify.notation import text
from ada_verify.notation.reading.sequences import sequences_in
from ada_verify.proofs.search import numeric
from ada_verify.proofs.search.closed_forms.explicit import Explicit, has_value
from ada_verify.proofs.search.counterexamples import CounterexampleSearch, Witness
from ada_verify.proofs.search.goals import Goal
from ada_verify.proofs.search.normal_form import normal_form
from ada_verify.proofs.search.numeric import Point, is_estimated
from ada_verify.proofs.search.sequences.letters import entailed
from ada_verify.proofs.search.sequences.short_lists import ShortLists, proved_at, short_lists
from ada_verify.proofs.search.sequences.totals import totals_in
from ada_verify.proofs.search.terms import (
    COMPARISONS,
    ONE,
    conditions,
    is_elementary,
    negation,
    parts,
    replace,
    slack,
    variables,
)

Prover: TypeAlias = Callable[[Goal], Theorem | None]
ClaimAt: TypeAlias = Callable[[Mapping[Term, Term]], Term]

# In each round, lists of this many more lengths are searched for a counterexample.
_LENGTHS_A_ROUND = 4
# Lists of one length are searched in this many rounds.
_ROUNDS_A_LENGTH = 2


class UncheckedPoint(NamedTuple):
    """Exact values that `source` found. The kernel has not yet checked them."""

    values: Witness
    source: "StatementPoints"


class StatementPoints:
    """Points are sought in the statement's explicit form, and checked in the form that was typed.

    With `lists`, the search is in that instance of a statement about sequences.
    """

    def __init__(self, whole: Statement, lists: ShortLists | None = None) -> None:
        self._whole, self._lists = whole, lists
        self._statement = statement = lists.statement if lists else whole
        self.explicit = Explicit(tuple(conditions(all_of(*statement.given))))
        self._form = Statement(
            tuple(map(self.explicit.of, statement.given)), self.explicit.of(statement.conclusion)
        )
        self._given = tuple(conditions(all_of(*self._form.given)))
        self._search = CounterexampleSearch(
            self._given, self._form.conclusion, has_value(self._form.proposition)
        )
        self._drawn = cache(self._search.drawn)
        self._lowest: list[Point] = []

    def drawn(self, round_: int) -> Iterator[UncheckedPoint]:
        found = chain(self._search.witnesses(self._drawn(round_)), () if round_ else self._search.ties())
        if not self._form.proposition.free and is_estimated(self._form.proposition):
            found = chain(found, [Witness()])  # The estimate may be too rough to show that the claim fails.
        return self._candidates(found)

    def sought(self, round_: int, descents: int) -> Iterator[UncheckedPoint]:
        search, points = self._search, self._drawn(round_)
        for point in search.local_minima(points, descents):
            self._lowest.append(point)
            yield from self._candidates(search.witnesses([point]))
        found = () if round_ else chain(search.after_cancelling(points), search.spikes())
        yield from self._candidates(found)

    def _candidates(self, found: Iterable[Witness]) -> Iterator[UncheckedPoint]:
        """At an exact point a series has a better estimate, which often shows that the claim holds there."""
        claim = self._form.conclusion
        is_rough = claim.op in COMPARISONS and is_estimated(claim)
        for values in found:
            if not (is_rough and values and numeric.value(substitute(slack(claim), values)) > 0):
                yield UncheckedPoint(values, self)

    def examples(self, round_: int) -> Iterator[UncheckedPoint]:
        allowed = CounterexampleSearch(self._given, self._form.conclusion, has_value(all_of(*self._given)))
        return (UncheckedPoint(values, self) for values in allowed.examples(self._drawn(round_)))

    def closest(self) -> tuple[numeric.Ball, dict[str, str], str] | None:
        """Of the points seen so far, the one where the claim comes nearest to failing.

        It comes with its margin relative to the sides, its values and its margin as text.
        """
        if (found := self._search.closest([*self._drawn(0), *self._lowest])) is None:
            return None
        relative, values, margin = found
        return relative, self.written(values), margin.str(3, radius=False)

    def _numbers(self, values: Witness) -> Witness:
        """A variable may have dropped out of the explicit form, and then any value will do."""
        known = self._lists.numbers(values) if self._lists else values
        return dict.fromkeys(variables(self._whole.proposition), ONE) | known

    def checked(self, claim_at: ClaimAt, values: Witness, prove: Prover) -> tuple[Witness, Theorem] | None:
        """The whole point, and the theorem that the claim holds there."""
        point = self._numbers(values)
        if self._lists:
            return proved_at(claim_at, point, self._lists.lists(values), prove)
        theorem = prove(Goal(claim_at(point)))
        return theorem and (point, theorem)

    def written(self, values: Witness) -> dict[str, str]:
        """A list that does not start at 1, or that has gaps, is written term by term."""
        found = written(self._numbers(values))
        for name, entries in (self._lists.lists(values) if self._lists else {}).items():
            stem, primes = name.rsplit("_", 1)
            if list(entries) == list(range(1, len(entries) + 1)):
                key = f"{stem}_i{primes}" if stem + primes in found else stem + primes
                found[key] = f"[{', '.join(map(text, entries.values()))}]"
            else:
                found |= {f"{stem}_{j}{primes}": text(each) for j, each in entries.items()}
        return found

    def how_it_fails(self, values: Witness) -> str:
        values = dict.fromkeys(variables(self._statement.proposition), ONE) | values
        typed, ours = (conditions(each.conclusion) for each in (self._whole, self._statement))
        for shown, comparison in zip(typed if len(typed) == len(ours) else ours, ours, strict=True):
            if comparison.op not in (*COMPARISONS, "eq") or shown.op != comparison.op:
                continue
            closed, (left, right) = substitute(self.explicit.of(comparison), values), shown.args
            gap = numeric.value(slack(closed))
            if gap.contains(0):  # The sides may only agree to many digits.
                with suppress(KernelError):
                    gap = numeric.value(normal_form(slack(closed), Goal(closed).samples).right)
            if gap < 0 or (gap > 0 and comparison.op == "eq"):
                larger, smaller = (left, right) if gap < 0 else (right, left)
                margin = f" by {abs(gap).str(3, radius=False)}" if not is_estimated(closed) else ""
                return f"there {text(larger)} exceeds {text(smaller)}{margin}"
            if comparison.op == "lt" and gap.contains(0) and not is_estimated(closed):
                return f"there {text(left)} and {text(right)} are equal"
        return ""

    def is_impossible(self, prove: Prover) -> bool:
        return not self._drawn(0) and bool(prove(Goal.of(FALSE, filter(is_elementary, self._given))))

    def undefined_part(self, prove: Prover) -> str | None:
        """Which part of the statement has no value, and where."""
        for obstacle in self.explicit.obstacles:
            return obstacle
        for given, part in _partial_parts(self._form):
            search = CounterexampleSearch(given, defined(part), TRUE)
            operand = part.args[part.op == "div"]
            for witness in chain(search.witnesses(search.drawn(0)), search.where_zero([[operand]])):
                if prove(Goal(replace(all_of(*given, ~defined(part)), witness))):
                    counts = self._lists.numbers({}) if self._lists else {}
                    where = in_words(written(counts | {x: witness[x] for x in variables(defined(part))}))
                    fix = f" at {where}; add a condition that rules this out" if where else ""
                    whole = (typed for typed, form in self.explicit.forms.items() if part in parts(form))
                    return next(
                        (f"{text(each)} is infinite or undefined{fix}" for each in whole),
                        f"{text(part)} is undefined{fix}",
                    )
        return None


class PointSources:
    """Where a statement's points come from: the statement itself or, if it has sequences, its short lists."""

    def __init__(self, statement: Statement) -> None:
        self._statement, self._has_lists = statement, bool(sequences_in(statement.proposition))
        self._shapes = short_lists(statement) if self._has_lists else iter([None])
        self._made: list[StatementPoints] = []

    def of_round(self, round_: int) -> Iterator[tuple[StatementPoints, int]]:
        """Each source to search in this round, with the number of earlier rounds in which it was searched."""
        for place in range(_LENGTHS_A_ROUND * (round_ + 1)):
            if place == len(self._made):
                try:
                    self._made.append(StatementPoints(self._statement, next(self._shapes)))
                except StopIteration:
                    return
            earlier = round_ - place // _LENGTHS_A_ROUND
            if not self._has_lists or earlier < _ROUNDS_A_LENGTH:
                yield self._made[place], earlier

    @property
    def searched(self) -> Sequence[StatementPoints]:
        return self._made

    def obstacle(self, prove: Prover, is_defined: Callable[[], object]) -> str | None:
        """Why the statement cannot be proved, even if it is nowhere false."""
        given = tuple(conditions(all_of(*self._statement.given)))
        for total in totals_in(self._statement.proposition) if self._has_lists else ():
            for end in (end for end in (total.low, total.high) if not entailed(integer(end), given)):
                needed = text(integer(end))
                return f"{text(total.value)} is undefined unless {needed}; name the integer variables"
        if not self._has_lists and self._made[0].is_impossible(prove):
            return "the conditions contradict each other, so the statement says nothing"
        found = (source.undefined_part(prove) for source in self._made)
        return None if is_defined() else next(filter(None, found), None)


def written(point: Witness) -> dict[str, str]:
    return {x.label: text(point[x]) for x in variables(*point)}


def in_words(point: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in point.items())


def _partial_parts(statement: Statement) -> Iterator[tuple[tuple[Term, ...], Term]]:
    """Each operation that has a domain, with the conditions in force where it stands."""

    def walk(term: Term, given: tuple[Term, ...]) -> Iterator[tuple[tuple[Term, ...], Term]]:
        if term.op in ("and", "implies", "or"):
            first, second = term.args
            yield from walk(first, given)
            yield from walk(second, (*given, *conditions(negation(first) if term.op == "or" else first)))
        elif not any(part.op == "if" for part in parts(term)):
            found = [p for p in parts(term) if p.op in ("div", "log", "sqrt", "pow") and is_elementary(p)]
            yield from ((given, p) for p in found if defined(p) != all_of(*map(defined, p.args)))

    return walk(statement.proposition, ())
