"""Judging the tables of a file, each once the results that it names or uses are known."""

from collections.abc import Iterator
from dataclasses import replace
from operator import methodcaller

from joblib import Parallel, delayed

from ada_verify.common.progress import progress_bar
from ada_verify.errors import InputError
from ada_verify.gate.user_file.tables import MechanismTable, Table
from ada_verify.gate.user_file.toml_file import StatementsFile
from ada_verify.kernel.syntax import fn, reals
from ada_verify.kernel.terms import Term, substitute
from ada_verify.kernel.verdicts import Statement
from ada_verify.notation.reading.parser import parse
from ada_verify.notation.reading.statements import in_order_of_definition
from ada_verify.proofs.statements.api import judge, judge_derivation
from ada_verify.proofs.statements.result import (
    Assumption,
    Derivation,
    Noise,
    Problem,
    ProveResult,
    Use,
    bare,
    derived,
)
from ada_verify.proofs.statements.worker import in_worker

_N, _K = reals("n k")


class FileProofs:
    """`noise_search` names the function that a worker runs on a mechanism's noise."""

    def __init__(self, file: StatementsFile, noise_search: str) -> None:
        self._file, self._noise_search = file, noise_search
        self._results: dict[str, ProveResult] = {}
        self._lemmas: dict[str, Problem] = {}
        self._tables: dict[str, Derivation | MechanismTable] = {}
        for table in file.tables:
            if isinstance(table, Derivation):
                self._tables[table.problem.name] = table
            elif isinstance(table, MechanismTable):
                self._tables |= {result.name: table for result in table.noise.results("").values()}

    def judge_all(self, jobs: int, progress: bool) -> list[ProveResult]:
        waiting, done = dict(enumerate(self._file.tables)), {}
        needs = {place: set(self._needs(table)) for place, table in waiting.items()}
        with progress_bar("proving", total=len(waiting), unit="statements", shown=progress) as bar:
            while ready := [place for place in waiting if self._results.keys() >= needs[place]]:
                # Each is judged in a process of its own, so threads are enough to wait on several.
                tasks = [delayed(self._judged)(waiting.pop(place)) for place in ready]
                judged = Parallel(jobs, prefer="threads", return_as="generator")(tasks)
                for place, results in zip(ready, judged, strict=True):
                    done[place] = results
                    self._results |= {result.name: result for result in results}
                    bar.update()
        return [result for place in sorted(done) for result in done[place]]

    def _named_in(self, *terms: Term) -> list[str]:
        return [
            each.result for each in self._file.pending if any(term.mentions(each.function) for term in terms)
        ]

    def _needs(self, table: Table) -> list[str]:
        if isinstance(table, MechanismTable):
            return self._named_in(*table.noise.parameters, *table.noise.given)
        problem = table if isinstance(table, Problem) else table.problem
        values = (value for use in problem.lemmas for _, value in use.values)
        used = [*(each.name for each in problem.uses), *(use.problem.name for use in problem.lemmas)]
        return used + self._named_in(*problem.statement.given, problem.statement.conclusion, *values)

    def _judged(self, table: Table) -> list[ProveResult]:
        failed = [self._results[name] for name in self._needs(table) if not self._results[name].ok]
        reason = "".join(f"it needs {each.name}, which is {each.verdict}" for each in failed[:1])
        if isinstance(table, MechanismTable):
            noise = table.noise
            known = tuple(noise.results(reason or "nothing was derived").values())
            if failed:
                return list(known)
            given = self.conditions_of(noise)
            noise = replace(noise, parameters=tuple(map(self.filled, noise.parameters)), given=given)
            return list(in_worker(self._noise_search, noise, known, noise.timeout))
        problem = self._problem(table if isinstance(table, Problem) else table.problem)
        if isinstance(table, Problem):
            return [bare(problem, "undecided", reason) if failed else judge(problem)]
        table = replace(table, problem=problem)
        return [derived(table, bare(problem, "undecided", reason)) if failed else judge_derivation(table)]

    def value(self, name: str, attribute: str = "value") -> Term | None:
        written = getattr(self._results.get(name), attribute, None)
        try:
            return None if written is None else parse(written, "number").term
        except InputError as error:
            raise InputError(
                f"what was derived for {name} is too large to use in another table: {error}"
            ) from None

    def unproved_in(self, term: Term) -> list[str]:
        return [name for name in self._named_in(term) if not self._results[name].ok]

    def filled(self, term: Term) -> Term:
        """With each derived name replaced by what was derived, where that is known."""
        named = (each for each in self._file.pending if term.mentions(each.function))
        found = ((each, self.value(each.result, each.attribute)) for each in named)
        return substitute(
            term, {each.function: fn(each.parameters, value) for each, value in found if value is not None}
        )

    def conditions_of(self, noise: Noise) -> tuple[Term, ...]:
        """Its own, and those of the derived names that it is written with."""
        needed = (condition for _, condition in self.requirements(*noise.parameters, *noise.given))
        return in_order_of_definition((*needed, *map(self.filled, noise.given)))

    def requirements(self, *terms: Term) -> Iterator[tuple[str, Term]]:
        """Each derived name in the terms, with each condition under which it is what it is called."""
        for name in dict.fromkeys(self._named_in(*terms)):
            table, values = self._tables[name], {}
            if isinstance(table, MechanismTable):
                given, over = (_N >= 1, _K >= 1, *self.conditions_of(table.noise)), table.noise.over
            else:
                given, over = table.problem.statement.given, table.over
            if over is not None and (at := self.value(name, "at")) is not None:
                if isinstance(table, MechanismTable):
                    given = tuple(condition for condition in given if not condition.mentions(over))
                given, values = tuple(sorted(given, key=methodcaller("mentions", over))), {over: at}
            yield from ((name, substitute(self.filled(condition), values)) for condition in given)

    def _requires(self, problem: Problem) -> Iterator[Assumption]:
        """A name that stands in a condition may not help to meet its own requirements."""
        given, values = problem.statement.given, (value for use in problem.lemmas for _, value in use.values)
        plain = tuple(condition for condition in given if not self._named_in(condition))
        for terms, known in ((given, plain), ((problem.statement.conclusion, *values), given)):
            for name, needed in self.requirements(*terms):
                yield Assumption(name, self._statement(Statement(known, needed)))

    def _statement(self, statement: Statement) -> Statement:
        return Statement(
            in_order_of_definition(map(self.filled, statement.given)), self.filled(statement.conclusion)
        )

    def _use(self, use: Use) -> Use:
        """Statements may share a lemma many times over, so each is filled in once."""
        if (name := use.problem.name) not in self._lemmas:
            self._lemmas[name] = self._problem(use.problem)
        return Use(self._lemmas[name], tuple((x, self.filled(value)) for x, value in use.values))

    def _problem(self, problem: Problem) -> Problem:
        return replace(
            problem,
            statement=self._statement(problem.statement),
            uses=tuple(replace(each, statement=self._statement(each.statement)) for each in problem.uses),
            lemmas=tuple(map(self._use, problem.lemmas)),
            requires=tuple(self._requires(problem)),
        )
