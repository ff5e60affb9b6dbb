"""Putting derived values, with their conditions, into later tables. A verdict on a file rests on this."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ada_verify.errors import InputError
from ada_verify.gate.user_file.meanings import Pending
from ada_verify.kernel.syntax import fn
from ada_verify.kernel.terms import Term, substitute
from ada_verify.kernel.verdicts import Statement
from ada_verify.notation.reading.parser import MOST_CHARACTERS
from ada_verify.notation.reading.statements import in_order_of_definition
from ada_verify.proofs.statements.result import Assumption, DeriveResult, Noise, Problem, ProveResult, Use


class DerivedValues:
    """`results` holds the result of each table that has been judged so far, by its name."""

    def __init__(self, pending: Sequence[Pending]) -> None:
        self.results: dict[str, ProveResult] = {}
        self._pending = pending
        self._lemmas: dict[str, Problem] = {}

    def named_in(self, *terms: Term) -> list[str]:
        named = (each for each in self._pending if any(term.mentions(each.function) for term in terms))
        return list(dict.fromkeys(each.result for each in named))

    def unproved_in(self, term: Term) -> list[str]:
        return [name for name in self.named_in(term) if not self.results[name].ok]

    def value(self, name: str, attribute: str = "value") -> Term | None:
        result = self.results.get(name)
        if not isinstance(result, DeriveResult) or result.found is None:
            return None
        if len(getattr(result, attribute)) > MOST_CHARACTERS:
            raise InputError(f"what was derived for {name} is too large to use in another table")
        return result.found.at if attribute == "at" else result.found.value

    def filled(self, term: Term) -> Term:
        """The term with each derived name replaced by what was derived, where that is known."""
        named = (each for each in self._pending if term.mentions(each.function))
        found = ((each, self.value(each.result, each.attribute)) for each in named)
        return substitute(
            term, {each.function: fn(each.parameters, value) for each, value in found if value is not None}
        )

    def requirements(self, *terms: Term) -> Iterator[tuple[str, Term]]:
        """Each derived name in the terms, with each condition under which it is what it is called."""
        for name in self.named_in(*terms):
            if isinstance(result := self.results[name], DeriveResult) and result.found is not None:
                yield from ((name, condition) for condition in result.found.conditions)

    def noise(self, noise: Noise) -> Noise:
        """The noise filled in. It takes on the conditions of the derived names that it is written with."""
        needed = (condition for _, condition in self.requirements(*noise.parameters, *noise.given))
        given = in_order_of_definition((*needed, *map(self.filled, noise.given)))
        return replace(noise, parameters=tuple(map(self.filled, noise.parameters)), given=given)

    def problem(self, problem: Problem) -> Problem:
        """The problem filled in. It requires a proof of the conditions of each derived name in it."""
        return replace(
            problem,
            statement=self._statement(problem.statement),
            uses=tuple(replace(each, statement=self._statement(each.statement)) for each in problem.uses),
            lemmas=tuple(map(self._use, problem.lemmas)),
            hints=tuple(map(self.filled, problem.hints)),
            requires=tuple(self._requires(problem)),
        )

    def _requires(self, problem: Problem) -> Iterator[Assumption]:
        """A name that stands in a condition may not help to meet its own requirements."""
        given, values = problem.statement.given, (value for use in problem.lemmas for _, value in use.values)
        plain = tuple(condition for condition in given if not self.named_in(condition))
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
            self._lemmas[name] = self.problem(use.problem)
        return Use(self._lemmas[name], tuple((x, self.filled(value)) for x, value in use.values))
