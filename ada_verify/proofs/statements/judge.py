"""Judging a statement in this process. Every "proved" and "refuted" comes from the kernel's verdicts."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace as changed
from itertools import chain, count, islice

from ada_verify.kernel.domains import defined
from ada_verify.kernel.precision import working_precision
from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import FALSE, TRUE, all_of
from ada_verify.kernel.terms import Term, substitute
from ada_verify.kernel.theorem import Theorem, instantiate
from ada_verify.kernel.verdicts import Statement
from ada_verify.notation import text
from ada_verify.proofs.outline import outline
from ada_verify.proofs.rules.logic import ProofError
from ada_verify.proofs.search import numeric
from ada_verify.proofs.search.best_first import BestFirstSearch
from ada_verify.proofs.search.closed_forms.explicit import Explicit, has_value
from ada_verify.proofs.search.counterexamples import CounterexampleSearch, Witness
from ada_verify.proofs.search.goals import Goal
from ada_verify.proofs.search.normal_form import normal_form
from ada_verify.proofs.search.numeric import Point
from ada_verify.proofs.search.tactics.lemmas import Proved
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
from ada_verify.proofs.statements import claims
from ada_verify.proofs.statements.assumptions import quantities, ruled_out
from ada_verify.proofs.statements.printed_steps import readable
from ada_verify.proofs.statements.result import Problem, ProveResult, Use, bare

_EFFORTS = [(60, 2), (140, 4), (400, 6)]  # steps of proof search and descents, by round; the last repeats
_STEPS_AT_A_POINT = 60


def judge_here(problem: Problem, rounds: int | None = None) -> ProveResult:
    """The last word on a statement after at most this many rounds of search, however long they take."""
    *_, result = results(problem, rounds)
    return result


def results(problem: Problem, rounds: int | None = None) -> Iterator[ProveResult]:
    """What is known so far, each time that it changes."""
    with working_precision(numeric.BITS):
        if objection := _cut_by_assumptions(problem):
            yield objection
            return
        requirements = []
        for each in problem.requires:
            if not (met := BestFirstSearch().prove(Goal(each.statement.proposition), _STEPS_AT_A_POINT)):
                needed = text(each.statement.conclusion)
                yield bare(problem, "undecided", f"{each.name} was derived for {needed}; add that condition")
                return
            requirements.append(met)
        if problem.assumed:
            yield _scrutinised(problem, requirements)
        else:
            yield from Judge(problem, requirements).results(rounds)


def _scrutinised(problem: Problem, requirements: Sequence[Theorem]) -> ProveResult:
    """An assumption is taken on trust, unless it is false somewhere in its own range."""
    statement = problem.statement
    explicit = Explicit(tuple(conditions(all_of(*statement.given))))
    explicit.of(statement.conclusion)
    for obstacle in explicit.obstacles:
        return bare(problem, "undecided", obstacle)
    if not (unknown := quantities([statement], statement.given)):
        refuted = Judge(problem, requirements).counterexample()
    elif (point := ruled_out(statement.given, [statement.conclusion], unknown)) is not None:
        names = " or ".join(x.label for x in unknown)
        refuted = _at(bare(problem, "refuted", f"no value of {names} satisfies it there"), point)
    else:
        refuted = None
    if refuted is None:
        return bare(problem, "assumed", "taken on trust; no point was found at which it fails")
    return changed(refuted, reason=f"the assumption is false in its own range: {refuted.reason}".rstrip(": "))


def _cut_by_assumptions(problem: Problem) -> ProveResult | None:
    """A proof would mislead if the assumptions ruled out part of the stated range."""
    given, assumed = problem.statement.given, [each.statement for each in problem.uses]
    point = (
        ruled_out(given, [each.proposition for each in assumed], quantities(assumed, given))
        if assumed
        else None
    )
    if point is not None:
        names, where = " and ".join(each.name for each in problem.uses), _written(point)
        reason = f"what it assumes ({names}) rules out " + (
            f"{where}, which is in its range" if point else "its whole range"
        )
        return _at(bare(problem, "undecided", reason), point)
    return None


def _written(point: Witness) -> str:
    return ", ".join(f"{x.label} = {text(point[x])}" for x in variables(*point))


def _at(result: ProveResult, point: Witness) -> ProveResult:
    return changed(result, witness={x.label: text(point[x]) for x in variables(*point)})


class Judge:
    """Counterexamples are sought in the statement's explicit form, and checked in the form that was typed."""

    def __init__(
        self, problem: Problem, requirements: Sequence[Theorem] = (), proved: dict[str, Theorem] | None = None
    ) -> None:
        self._problem, self._stated, self._requirements = problem, problem.statement, requirements
        self._proved = {} if proved is None else proved
        self._search = BestFirstSearch([self._lemma(use) for use in problem.lemmas])
        self._statement = claims.with_assumptions(problem)
        self._explicit = Explicit(tuple(conditions(all_of(*self._statement.given))))
        self._form = Statement(
            tuple(map(self._explicit.of, self._statement.given)), self._explicit.of(self._stated.conclusion)
        )
        self._given = tuple(conditions(all_of(*self._form.given)))
        self._counterexamples = CounterexampleSearch(
            self._given, self._form.conclusion, has_value(self._form.proposition)
        )

    def _lemma(self, use: Use) -> Proved:
        """A theorem cannot leave its process, so an earlier statement is proved again here."""
        name, statement = use.problem.name, claims.with_assumptions(use.problem)
        if name not in self._proved:
            earlier = Judge(use.problem, proved=self._proved)
            while (
                theorem := earlier._prove(statement.proposition)
            ) is None and not earlier._search.is_exhausted:
                continue
            if theorem is None:
                raise ProofError(f"{name} could not be proved again")
            self._proved[name] = theorem
        values = dict(use.values)
        instance = Statement(
            tuple(substitute(c, values) for c in statement.given), substitute(statement.conclusion, values)
        )
        assumed = (assumption.statement.proposition for assumption in use.problem.uses)
        fixed = {*values, *variables(*values.values(), *assumed)}
        free = tuple(x for x in variables(statement.proposition) if x not in fixed)
        return Proved(name, instance, instantiate(self._proved[name], values), free)

    def results(self, rounds: int | None) -> Iterator[ProveResult]:
        """Each round looks for a counterexample by drawing, then for a proof, then by descent."""
        obstacle = None
        for round_ in islice(count(), rounds):
            points, (steps, descents) = (
                self._counterexamples.drawn(round_),
                _EFFORTS[min(round_, len(_EFFORTS) - 1)],
            )
            if refuted := self._refutation(self._drawn(points, round_)):
                yield refuted
                return
            if obstacle is None and (obstacle := self._obstacle(points)):
                yield self._undecided(obstacle)
            if not obstacle and (proved := self._proof(points, steps)):
                yield proved
                return
            if refuted := self._refutation(self._sought(points, round_, descents)):
                yield refuted
                return
            if obstacle:
                return
            yield self._undecided(self._what_is_missing())
            if self._search.is_exhausted and round_ >= 9:
                return

    def counterexample(self) -> ProveResult | None:
        points = self._counterexamples.drawn(0)
        return self._refutation(chain(self._drawn(points, 0), self._sought(points, 0, descents=4)))

    def _drawn(self, points: Sequence[Point], round_: int) -> Iterator[Witness]:
        yield from self._counterexamples.witnesses(points)
        yield from () if round_ else self._counterexamples.ties()

    def _sought(self, points: Sequence[Point], round_: int, descents: int) -> Iterator[Witness]:
        search = self._counterexamples
        for point in search.local_minima(points, descents):
            yield from search.witnesses([point])
        yield from () if round_ else chain(search.after_cancelling(points), search.spikes())

    def _undecided(self, reason: str) -> ProveResult:
        return bare(self._problem, "undecided", reason)

    def _prove(self, claim: Term, steps: int = _STEPS_AT_A_POINT) -> Theorem | None:
        return self._search.prove(Goal(claim), steps)

    def _complete(self, point: Witness) -> Witness:
        """A variable may have dropped out of the explicit form, and then any value will do."""
        return dict.fromkeys(variables(self._statement.proposition), ONE) | point

    def _proof(self, points: Sequence[Point], steps: int) -> ProveResult | None:
        statement = self._statement
        proof = self._prove(statement.proposition, steps)
        if proof is None or (definedness := self._prove(statement.definedness, steps)) is None:
            return None
        allowed = CounterexampleSearch(self._given, self._form.conclusion, has_value(all_of(*self._given)))
        for point in map(self._complete, allowed.examples(points)):
            if example := self._prove(statement.satisfied_at(point)):
                result = claims.proved(
                    self._problem,
                    proof,
                    requirements=self._requirements,
                    definedness=definedness,
                    point=point,
                    example=example,
                )
                steps_shown = readable(
                    outline(result.title, statement, proof, each_case=True).steps, result.outline.given
                )
                return changed(result, outline=changed(result.outline, steps=steps_shown))
        return None

    def _what_is_missing(self) -> str:
        if self._prove(self._statement.proposition, 0) is None:
            return next(iter(self._explicit.failures), "neither a proof nor a counterexample was found")
        if self._prove(self._statement.definedness, 0) is None:
            return next(
                iter(self._explicit.failures),
                "it could not be shown to be defined wherever the conditions hold",
            )
        return "no values were found that satisfy the conditions"

    def _refutation(self, witnesses: Iterable[Witness]) -> ProveResult | None:
        for witness in map(self._complete, witnesses):
            if proof := self._prove(self._statement.broken_at(witness)):
                result = claims.refuted(self._problem, proof, requirements=self._requirements, point=witness)
                reason = _how_it_fails(self._stated.conclusion, self._explicit, witness)
                return _at(changed(result, reason=reason), witness)
        return None

    def _obstacle(self, points: Sequence[Point]) -> str | None:
        """Why the statement cannot be proved, even if it is nowhere false."""
        if not points:
            impossible = self._search.prove(
                Goal.of(FALSE, filter(is_elementary, self._given)), _STEPS_AT_A_POINT
            )
            if impossible:
                return "the conditions contradict each other, so the statement says nothing"
        if self._prove(self._statement.definedness, _STEPS_AT_A_POINT // 3):
            return None
        for obstacle in self._explicit.obstacles:
            return obstacle
        for given, part in _partial_parts(self._form):
            search = CounterexampleSearch(given, defined(part), TRUE)
            for witness in chain(
                search.witnesses(search.drawn(0)), search.where_zero([[part.args[part.op == "div"]]])
            ):
                if self._prove(replace(all_of(*given, ~defined(part)), witness)):
                    where = _written({x: witness[x] for x in variables(defined(part))})
                    fix = f" at {where}; add a condition that rules this out" if where else ""
                    whole = (typed for typed, form in self._explicit.forms.items() if part in parts(form))
                    return next(
                        (f"{text(each)} is infinite or undefined{fix}" for each in whole),
                        f"{text(part)} is undefined{fix}",
                    )
        return None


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


def _how_it_fails(claim: Term, explicit: Explicit, witness: Witness) -> str:
    for comparison in (part for part in conditions(claim) if part.op in (*COMPARISONS, "eq")):
        closed, (left, right) = substitute(explicit.of(comparison), witness), comparison.args
        gap = numeric.value(slack(closed))
        if gap.contains(0):  # The sides may only agree to many digits.
            with suppress(KernelError):
                gap = numeric.value(normal_form(slack(closed), Goal(closed).samples).right)
        if gap < 0 or (gap > 0 and comparison.op == "eq"):
            larger, smaller = (left, right) if gap < 0 else (right, left)
            return f"there {text(larger)} exceeds {text(smaller)} by {abs(gap).str(3, radius=False)}"
        if comparison.op == "lt" and gap.contains(0):
            return f"there {text(left)} and {text(right)} are equal"
    return ""
