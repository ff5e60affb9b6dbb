"""Statements, and the verdict that a proof earns for one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from ada_verify.kernel.domains import defined
from ada_verify.kernel.sorts import KernelError, Sort, match
from ada_verify.kernel.syntax import all_of, implies
from ada_verify.kernel.terms import Term, require_terms, substitute
from ada_verify.kernel.theorem import Theorem

Verdict = Literal["proved", "refuted"]


@dataclass(frozen=True)
class Statement:
    """For all values of its variables that satisfy `given`, `conclusion` is defined and true."""

    given: tuple[Term, ...]
    conclusion: Term

    def __post_init__(self) -> None:
        object.__setattr__(self, "given", tuple(self.given))
        require_terms(*self.given, self.conclusion)

    @property
    def proposition(self) -> Term:
        return implies(all_of(*self.given), self.conclusion) if self.given else self.conclusion

    @property
    def definedness(self) -> Term:
        """The hypotheses are read in order, so each may rely on the ones before it."""
        return defined(self.proposition)

    def satisfied_at(self, point: Mapping[Term, Term]) -> Term:
        return _at(all_of(*self.given), point)

    def broken_at(self, point: Mapping[Term, Term]) -> Term:
        broken = _at(all_of(*self.given, defined(self.proposition), ~self.conclusion), point)
        return all_of(broken, *map(defined, point.values()))


def accept(
    statement: Statement,
    proof: Theorem,
    *,
    definedness: Theorem,
    point: Mapping[Term, Term],
    example: Theorem,
) -> Verdict:
    """The verdict on a true statement. Contradictory hypotheses prove anything, so it needs an example."""
    _require(proof, statement.proposition, "the statement")
    _require(definedness, statement.definedness, "that the statement is defined")
    _require(example, statement.satisfied_at(point), "that the example satisfies the hypotheses")
    return "proved"


def reject(statement: Statement, *, point: Mapping[Term, Term], proof: Theorem) -> Verdict:
    """The verdict on a statement that is defined and false at `point`."""
    _require(proof, statement.broken_at(point), "that the witness breaks the statement")
    return "refuted"


def _at(proposition: Term, point: Mapping[Term, Term]) -> Term:
    sorts: dict[Sort, Sort] = {}
    for variable, value in point.items():
        match(variable.sort, value.sort, sorts)
    return substitute(proposition, point, sorts)


def _require(theorem: Theorem, proposition: Term, purpose: str) -> None:
    if type(theorem) is not Theorem or theorem.hypotheses or theorem.conclusion != proposition:
        raise KernelError(f"the theorem does not prove {purpose}")
