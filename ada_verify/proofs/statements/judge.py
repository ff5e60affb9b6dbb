"""Judging a statement in this process. Every "proved" and "refuted" comes from the kernel's verdicts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace as changed
from functools import reduce
from itertools import count, islice

from ada_verify.kernel.precision import working_precision
from ada_verify.kernel.syntax import all_of, implies
from ada_verify.kernel.terms import substitute
from ada_verify.kernel.theorem import Theorem, instantiate, modus_ponens, remark
from ada_verify.kernel.verdicts import Statement
from ada_verify.notation import text
from ada_verify.notation.reading.sequences import sequences_in
from ada_verify.proofs.outline import outline
from ada_verify.proofs.rules.logic import ProofError
from ada_verify.proofs.search import numeric
from ada_verify.proofs.search.best_first import BestFirstSearch
from ada_verify.proofs.search.closed_forms.explicit import Explicit
from ada_verify.proofs.search.counterexamples import Witness
from ada_verify.proofs.search.goals import Goal, aside
from ada_verify.proofs.search.sequences.letters import has_sequences
from ada_verify.proofs.search.sequences.short_lists import short_lists
from ada_verify.proofs.search.tactics.lemmas import Proved
from ada_verify.proofs.search.terms import conditions, connected, variables
from ada_verify.proofs.statements import claims
from ada_verify.proofs.statements.assumptions import quantities, ruled_out
from ada_verify.proofs.statements.points import PointSources, UncheckedPoint, in_words, written
from ada_verify.proofs.statements.printed_steps import readable
from ada_verify.proofs.statements.result import ClosestPoint, Problem, ProveResult, Use, bare

# Each round has this many steps of the proof search, and this many descents. Later rounds repeat the last.
_EFFORTS = [(60, 2), (140, 4), (400, 6)]
# A proof about sequences has many side conditions, so it gets this many times as many steps.
_MORE_STEPS_FOR_SEQUENCES = 3
# A claim about one point, or a requirement, gets this many steps.
_STEPS_AT_A_POINT = 60
# An assumption about sequences is examined at this many of the shortest lengths.
_LENGTHS_EXAMINED = 2
_NOTHING = "neither a proof nor a counterexample was found"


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
            yield from Judge(problem, requirements, rounds=rounds).results()


def _scrutinised(problem: Problem, requirements: Sequence[Theorem]) -> ProveResult:
    """An assumption is taken on trust, unless it is false somewhere in its own range."""
    statement = problem.statement
    if sequences_in(statement.proposition):
        refuted = None if _has_quantities(statement) else Judge(problem, requirements).counterexample()
    elif obstacle := _obstacle_in(statement):
        return bare(problem, "undecided", obstacle)
    elif not (unknown := quantities([statement], statement.given)):
        refuted = Judge(problem, requirements).counterexample()
    elif (point := ruled_out(statement.given, [statement.conclusion], unknown)) is not None:
        names = " or ".join(x.label for x in unknown)
        refuted = _at(bare(problem, "refuted", f"no value of {names} satisfies it there"), point)
    else:
        refuted = None
    if refuted is None:
        return bare(problem, "assumed", "taken on trust; no point was found at which it fails")
    return changed(refuted, reason=f"the assumption is false in its own range: {refuted.reason}".rstrip(": "))


def _obstacle_in(statement: Statement) -> str | None:
    explicit = Explicit(tuple(conditions(all_of(*statement.given))))
    explicit.of(statement.conclusion)
    return next(iter(explicit.obstacles), None)


def _has_quantities(statement: Statement) -> bool:
    return bool(quantities([statement], statement.given))


def _cut_by_assumptions(problem: Problem) -> ProveResult | None:
    """A proof would mislead if the assumptions ruled out part of the stated range."""
    given, assumed = problem.statement.given, [each.statement for each in problem.uses]
    if not assumed:
        return None
    unknown, together = (
        quantities(assumed, given),
        Statement(given, all_of(*(each.proposition for each in assumed))),
    )
    shapes = islice(short_lists(together), _LENGTHS_EXAMINED) if sequences_in(together.proposition) else None
    for lists in shapes or [None]:
        instance = lists.statement if lists else together
        if (point := ruled_out(instance.given, conditions(instance.conclusion), unknown)) is not None:
            point |= lists.numbers({}) if lists else {}
            names, where = " and ".join(each.name for each in problem.uses), in_words(written(point))
            what = f"{where}, which is in its range" if point else "its whole range"
            return _at(bare(problem, "undecided", f"what it assumes ({names}) rules out {what}"), point)
    return None


def _at(result: ProveResult, point: Witness) -> ProveResult:
    return changed(result, witness=written(point))


class Judge:
    """`proved` holds the theorems of the earlier statements that have been proved again, by name."""

    def __init__(
        self,
        problem: Problem,
        requirements: Sequence[Theorem] = (),
        proved: dict[str, Theorem] | None = None,
        rounds: int | None = None,
    ) -> None:
        self._problem, self._requirements, self._rounds = problem, requirements, rounds
        self._proved = {} if proved is None else proved
        self._statement = claims.with_assumptions(problem)
        self._points = PointSources(self._statement)
        self._use([self._lemma(use) for use in problem.lemmas])

    def knowing(self, lemma: Proved) -> "Judge":
        self._use([*self._lemmas, lemma])
        return self

    def _use(self, lemmas: list[Proved]) -> None:
        """A lemma about sequences is not matched to goals, but becomes a premise of the whole statement."""
        self._lemmas = lemmas
        self._premises = [each for each in lemmas if has_sequences(each.statement.proposition)]
        self._search = BestFirstSearch([each for each in lemmas if each not in self._premises])
        premises = (each.theorem.conclusion for each in self._premises)
        self._goal = Goal(
            reduce(lambda claim, premise: implies(premise, claim), premises, self._statement.proposition)
        )

    def _theorem(self, steps: int) -> Theorem | None:
        theorem = self._search.prove(self._goal, steps)
        used = (remark(aside(each.theorem), f"by {each.name}") for each in reversed(self._premises))
        return theorem and reduce(modus_ponens, used, theorem)

    def _lemma(self, use: Use) -> Proved:
        """A theorem cannot leave its process, so an earlier statement is proved again here."""
        name = use.problem.name
        if name not in self._proved:
            earlier = Judge(use.problem, proved=self._proved)
            earlier._failed_hint()
            while (theorem := earlier._theorem(_STEPS_AT_A_POINT)) is None:
                if earlier._search.is_exhausted:
                    raise ProofError(f"{name} could not be proved again")
            self._proved[name] = theorem
        return _instance(use, self._proved[name])

    def _failed_hint(self) -> ProveResult | None:
        """Prove each hint, and use it from then on. The result says which is the first that is not proved."""
        for number, hint in enumerate(self._problem.hints, 1):
            given = self._problem.statement.given
            claim = Statement(tuple(each for each in given if each in connected(given, hint)), hint)
            problem = Problem(claim, name=f"hint {number}", uses=self._problem.uses)
            judge = Judge(problem, proved=self._proved, rounds=self._rounds)
            judge._use(self._lemmas)
            *_, result = judge.results()
            if not result.ok or (theorem := judge._theorem(0)) is None:
                where = f" at {in_words(result.witness)}" if result.witness else ""
                reason = f"the hint {text(hint)} is {result.verdict}{where}: {result.reason}".rstrip(": ")
                return changed(self._undecided(reason), subgoal=result.subgoal)
            self._use([*self._lemmas, _instance(Use(problem), theorem)])
        return None

    def results(self) -> Iterator[ProveResult]:
        """Each round looks for a counterexample by drawing, then for a proof, then by descent."""
        obstacle = None
        for round_ in islice(count(), self._rounds):
            steps, descents = _EFFORTS[min(round_, len(_EFFORTS) - 1)]
            steps *= _MORE_STEPS_FOR_SEQUENCES if has_sequences(self._goal.claim) else 1
            sources = list(self._points.of_round(round_))
            if refuted := self._refutation(each for source, own in sources for each in source.drawn(own)):
                yield refuted
                return
            if round_ == 0 and (obstacle := self._obstacle() or self._failed_hint()):
                yield obstacle
            if not obstacle and (proved := self._proof(round_, steps)):
                yield proved
                return
            found = (each for source, own in sources for each in source.sought(own, descents))
            if refuted := self._refutation(found):
                yield refuted
                return
            if obstacle:
                return
            yield self._what_is_missing()
            if self._search.is_exhausted and round_ >= 9:
                return

    def counterexample(self) -> ProveResult | None:
        sources = [source for source, _ in self._points.of_round(0)]
        drawn = self._refutation(each for source in sources for each in source.drawn(0))
        return drawn or self._refutation(each for source in sources for each in source.sought(0, descents=4))

    def _undecided(self, reason: str) -> ProveResult:
        return bare(self._problem, "undecided", reason)

    def _prove(self, goal: Goal, steps: int = _STEPS_AT_A_POINT) -> Theorem | None:
        return self._search.prove(goal, steps)

    def _obstacle(self) -> ProveResult | None:
        definedness = Goal(self._statement.definedness)
        reason = self._points.obstacle(self._prove, lambda: self._prove(definedness, _STEPS_AT_A_POINT // 3))
        return self._undecided(reason) if reason else None

    def _proof(self, round_: int, steps: int) -> ProveResult | None:
        statement, proof = self._statement, self._theorem(steps)
        if proof is None or (definedness := self._prove(Goal(statement.definedness), steps)) is None:
            return None
        examples = (each for points in self._points.searched for each in points.examples(round_))
        for values, source in examples:
            if found := source.checked(statement.satisfied_at, values, self._prove):
                point, example = found
                result = claims.proved(
                    self._problem,
                    proof,
                    requirements=self._requirements,
                    definedness=definedness,
                    point=point,
                    example=example,
                )
                shown = outline(result.title, statement, proof, each_case=True).steps
                return changed(
                    result, outline=changed(result.outline, steps=readable(shown, result.outline.given))
                )
        return None

    def _what_is_missing(self) -> ProveResult:
        """Why the statement is undecided, the subgoal that is left, and where it comes nearest to failing."""
        definedness, sources = Goal(self._statement.definedness), self._points.searched
        failure = next((each for source in sources for each in source.explicit.failures), None)
        if self._theorem(0) is None:
            nearest = min(
                filter(None, (source.closest() for source in sources)), key=lambda each: each[0], default=None
            )
            result = changed(
                self._undecided(failure or _NOTHING), closest=nearest and ClosestPoint(*nearest[1:])
            )
            return changed(result, subgoal=self._left_of(self._goal))
        if self._prove(definedness, 0) is None:
            reason = failure or "it could not be shown to be defined wherever the conditions hold"
            return changed(self._undecided(reason), subgoal=self._left_of(definedness))
        return self._undecided("no values were found that satisfy the conditions")

    def _left_of(self, goal: Goal) -> str:
        left = self._search.what_is_left(goal)
        return text(left.claim) + f", given {', '.join(map(text, left.given))}" * bool(left.given)

    def _refutation(self, candidates: Iterable[UncheckedPoint]) -> ProveResult | None:
        for values, source in candidates:
            if found := source.checked(self._statement.broken_at, values, self._prove):
                point, proof = found
                result = claims.refuted(self._problem, proof, requirements=self._requirements, point=point)
                return changed(result, reason=source.how_it_fails(values), witness=source.written(values))
        return None


def _instance(use: Use, theorem: Theorem) -> Proved:
    """The lemma at the values that were given for its variables. Those of an assumption keep their names."""
    statement, values = claims.with_assumptions(use.problem), dict(use.values)
    given = tuple(substitute(condition, values) for condition in statement.given)
    assumed = (assumption.statement.proposition for assumption in use.problem.uses)
    fixed = {*values, *variables(*values.values(), *assumed)}
    free = tuple(x for x in variables(statement.proposition) if x not in fixed)
    instance = Statement(given, substitute(statement.conclusion, values))
    return Proved(use.problem.name, instance, instantiate(theorem, values), free)
