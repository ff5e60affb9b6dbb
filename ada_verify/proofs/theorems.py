"""Declaring theorems and refutations, and the claims that they make up."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from ada_verify.kernel.terms import Operand, Term, as_term
from ada_verify.kernel.theorem import Theorem, remark
from ada_verify.kernel.verdicts import Statement, Verdict, accept, reject
from ada_verify.proofs.failures import located
from ada_verify.proofs.rules.logic import suppose, where
from ada_verify.proofs.steps import Reason, show, use

Argument = Callable[[], Sequence[Reason]]
Point = Mapping[Term, Operand]
# Why a statement is false: the authors slipped, the copy is faulty, or it is not what they meant.
Fault = Literal["slip", "transcription", "reading"]


@dataclass(frozen=True, eq=False)
class Lemma:
    """A statement, proved on first use. Call it with terms for its variables to get its conclusion there.

    A lemma that is part of a claim also needs `example`, a point that satisfies its hypotheses. `aside`
    gives any reasons needed to show that it does, and that the statement is defined.
    """

    title: str
    statement: Statement
    argument: Argument
    example: Point = field(default_factory=dict)
    aside: Argument = tuple

    @cached_property
    def proof(self) -> Theorem:
        with located(), suppose(*self.statement.given, alone=True) as scope:
            shown = scope.close(show(self.statement.conclusion, *self.argument()))
        return remark(shown, self.title, rule="lemma")

    def __call__(self, /, *by: Reason, why: str = "", **values: Operand) -> Theorem:
        instance = where(self.proof, **values)
        # With no hypotheses, an implication is the conclusion and stays whole.
        return remark(use(instance, *by) if self.statement.given else instance, why)

    def verdict(self) -> Verdict:
        point = _terms(self.example)
        with located(), suppose(alone=True):
            reasons = self.aside()
            definedness = show(self.statement.definedness, *reasons)
            example = show(self.statement.satisfied_at(point), *reasons)
        return accept(self.statement, self.proof, definedness=definedness, point=point, example=example)


@dataclass(frozen=True, eq=False)
class Refutation:
    """A statement that is false at `witness`."""

    title: str
    statement: Statement
    argument: Argument
    witness: Point

    @cached_property
    def proof(self) -> Theorem:
        with located(), suppose(alone=True):
            return show(self.statement.broken_at(_terms(self.witness)), *self.argument())

    def verdict(self) -> Verdict:
        return reject(self.statement, point=_terms(self.witness), proof=self.proof)


@dataclass(frozen=True)
class Quotation:
    """A published result that hides its constants. It has no theorem, so no proof can use it."""

    id: str
    title: str
    source: str
    words: str


@dataclass(frozen=True)
class Claim:
    """An entry of the ledger. `repair` is the id of the true claim that a false one was meant to be.

    `idea` tells the proof in two to four sentences, with any LaTeX between dollar signs. `key_lemmas` carry
    the argument, so reports print them with the claim, and set the other lemmas aside.
    """

    id: str
    title: str
    parts: Sequence[Lemma | Refutation | Quotation]
    source: str
    comment: str = ""
    repair: str | None = None
    idea: str = ""
    key_lemmas: Sequence[Lemma] = ()
    fault: Fault | None = None


# Proofs and reports refer to a lemma by its title.
declared_lemmas: dict[str, Lemma] = {}


def theorem(
    title: str,
    *,
    given: Sequence[Term] = (),
    shows: Term,
    example: Point | None = None,
    aside: Argument = tuple,
) -> Callable[[Argument], Lemma]:
    """The decorated function runs with `given` in force, and returns the reasons for `shows`."""

    def declare(argument: Argument) -> Lemma:
        lemma = Lemma(title, Statement(tuple(given), shows), argument, example or {}, aside)
        earlier = declared_lemmas.get(title, lemma).argument
        if (earlier.__module__, earlier.__name__) != (argument.__module__, argument.__name__):
            raise ValueError(f"two lemmas have the title {title!r}")
        declared_lemmas[title] = lemma
        return lemma

    return declare


def refutation(
    title: str, *, given: Sequence[Term] = (), shows: Term, witness: Point
) -> Callable[[Argument], Refutation]:
    """The decorated function returns the reasons why, at the witness, `given` holds and `shows` fails."""
    return lambda argument: Refutation(title, Statement(tuple(given), shows), argument, witness)


def _terms(point: Point) -> dict[Term, Term]:
    return {variable: as_term(value) for variable, value in point.items()}
