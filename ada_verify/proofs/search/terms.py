"""Helpers that look into terms, and that build the few forms in which the search states its claims."""

from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from functools import cache
from typing import Any

from ada_verify.kernel.sorts import REAL
from ada_verify.kernel.syntax import TRUE, equal
from ada_verify.kernel.terms import Term, as_term, fresh, function, make, variable

ZERO, ONE = as_term(0), as_term(1)
COMPARISONS = ("le", "lt")
TRANSCENDENTAL = ("exp", "log", "Phi", "erf")
# `parts` does not look inside these operations.
_WHOLE = ("apply", "forall", "integrable")


@cache
def parts(term: Term) -> tuple[Term, ...]:
    """The distinct parts of a term, innermost first. A sum, an integral or the like is not entered."""
    found: dict[Term, None] = {}

    def visit(part: Term) -> None:
        if part not in found:
            for argument in part.args if part.op not in _WHOLE else ():
                visit(argument)
            found[part] = None

    visit(term)
    return tuple(found)


def constructs_in(term: Term) -> list[Term]:
    """The outermost sums, factorials, integrals, means and divergences."""
    return [part for part in parts(term) if part.op == "apply"]


@cache
def is_elementary(term: Term) -> bool:
    """Whether it is made of arithmetic and the elementary functions, which is all that most tactics know."""
    return not any(part.op in (*_WHOLE, "if") for part in parts(term))


@cache
def size(term: Term) -> int:
    return 1 if term.op == "defined" else 1 + sum(map(size, term.args))


@cache
def simplest_first(term: Term) -> tuple[Any, ...]:
    """A key that sorts terms by size, and in the same order in every run."""
    return size(term), term.op, term.label or 0, tuple(map(simplest_first, term.args))


def variables(*terms: Term) -> tuple[Term, ...]:
    return tuple(map(_named, sorted({name for term in terms for name, sort in term.free if sort == REAL})))


@cache
def _named(name: str) -> Term:
    return variable(name)


# The variables of every goal between the statement and the current goal. A new variable avoids these names,
# so that no letter has two meanings in a printed proof.
names_in_use: ContextVar[frozenset[str]] = ContextVar("names_in_use", default=frozenset())


def unused_variable(names: str, avoided: Iterable[Term]) -> Term:
    """The first of these one-letter names that is not in use, with a number added if all of them are."""
    taken = {name for term in avoided for name, _ in term.free} | names_in_use.get()
    spellings = (f"{name}{number or ''}" for number in range(len(taken) + 1) for name in names)
    return variable(next(name for name in spellings if name not in taken))


def replace(term: Term, changes: Mapping[Term, Term]) -> Term:
    """Replace whole parts, from the outside in."""
    done = dict(changes)

    def walk(part: Term) -> Term:
        if part.op == "lambda" and part not in done:
            x = fresh(part.hint, part.sort.args[0], part, *changes, *changes.values())
            done[part] = function(x, walk(part(x)))
        if part not in done:
            arguments = part.args if part.op == "defined" else tuple(map(walk, part.args))
            done[part] = part if arguments == part.args else make(part.op, *arguments)
        return done[part]

    return walk(term)


def compare(left: Term, right: Term, strict: bool, direction: int = 1) -> Term:
    """The comparison left <= right, or right <= left if `direction` is -1. With `strict` it has <."""
    low, high = (left, right) if direction > 0 else (right, left)
    return low < high if strict else low <= high


def signed(term: Term, direction: int, strict: bool) -> Term:
    """The comparison 0 <= term, or term <= 0 if `direction` is -1. With `strict` it has <."""
    return compare(ZERO, term, strict, direction)


def slack(comparison: Term) -> Term:
    """The right side of a comparison minus its left side."""
    left, right = comparison.args
    return right if left == ZERO else -left if right == ZERO else right - left


def negation(proposition: Term) -> Term:
    """The opposite proposition. In it, `not` remains only before an equation or before `integer`."""
    op, args = proposition.op, proposition.args
    if op in COMPARISONS:
        return compare(args[1], args[0], strict=op == "le")
    if op in ("and", "or"):
        return make("or" if op == "and" else "and", *map(negation, args))
    return args[0] if op == "not" else ~proposition


def conditions(proposition: Term) -> list[Term]:
    """The conjuncts, with each `not` moved inward."""
    if proposition.op == "and":
        return [part for side in proposition.args for part in conditions(side)]
    if proposition.op == "not" and proposition.args[0].op not in ("eq", "integer", "true"):
        return conditions(negation(proposition.args[0]))
    return [] if proposition == TRUE else [proposition]


def trichotomy(term: Term) -> list[Term]:
    return [term > 0, term < 0, equal(term, 0)]


def connected(propositions: Iterable[Term], seed: Term) -> tuple[Term, ...]:
    """The propositions that share a variable with `seed`, directly or through other propositions."""
    remaining, reached, found = list(propositions), seed.free, []
    while near := [proposition for proposition in remaining if not reached.isdisjoint(proposition.free)]:
        remaining = [proposition for proposition in remaining if reached.isdisjoint(proposition.free)]
        reached = reached.union(*(proposition.free for proposition in near))
        found += near
    return tuple(sorted(dict.fromkeys(found), key=simplest_first))
