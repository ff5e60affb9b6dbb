"""Sequences in a statement: which names are their terms.

The sequence whose terms are x_1, x_2, ... is a variable for a function, and has the name "x_".
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ada_verify.errors import InputError
from ada_verify.kernel.sorts import REAL, functions
from ada_verify.kernel.terms import Term

SEQUENCE = functions(REAL, REAL)
# In a condition on a sequence, each of these letters is an index, even if no sum runs over it.
USUAL_INDICES = frozenset("ijklt")


class IndexRange(NamedTuple):
    """A sum or a product runs from `low` to `high`, and its body has these terms of sequences."""

    letter: str
    low: Term
    high: Term
    entries: frozenset[Term]


@dataclass(frozen=True)
class Subscripts:
    """Which names stand for a term of a sequence, apart from those whose subscript is running.

    Any name does whose subscript is among `indices`. A name of one of the `sequences` also does if its
    subscript is a number or is among `letters`.
    """

    sequences: frozenset[str] = frozenset()
    indices: frozenset[str] = frozenset()
    letters: frozenset[str] = frozenset()

    def term_named(self, name: str, running: Collection[str]) -> tuple[Term, str] | None:
        """The sequence and the subscript, if the name is a term of one."""
        if not (found := re.fullmatch(r"(.+_)([^\W_]+)('*)", name)):
            return None
        label, subscript = found[1] + found[3], found[2]
        is_known = label in self.sequences and (subscript.isdecimal() or subscript in self.letters)
        is_term = is_known or subscript in running or subscript in self.indices
        letter = subscript if subscript in running else "i"
        return (Term("var", (), SEQUENCE, label, hint=letter), subscript) if is_term else None


def sequences_in(*terms: Term) -> frozenset[str]:
    found = (name for term in terms for name, sort in term.free if sort == SEQUENCE)
    return frozenset(name for name in found if name.rstrip("'").endswith("_"))


def is_entry(term: Term) -> bool:
    """Whether the term is one of a sequence's, such as x_i."""
    return term.op == "apply" and term.args[0].op == "var" and bool(sequences_in(term.args[0]))


def entries_in(term: Term) -> Iterator[Term]:
    """Under a sum, an entry's subscript may have that sum's bound variable."""
    if is_entry(term):
        yield term
    elif sequences_in(term):
        for argument in term.args:
            yield from entries_in(argument)


def entries_indexed_by(index: Term, body: Term) -> frozenset[Term]:
    return frozenset(entry for entry in entries_in(body) if entry.mentions(index))


def subscript_variables(term: Term) -> set[str]:
    return {name for entry in entries_in(term) for name, _ in entry.args[1].free}


def plain_variables(term: Term) -> set[str]:
    """The free variables that stand anywhere but in a subscript."""
    if not sequences_in(term):
        return {name for name, sort in term.free if sort == REAL}
    return set() if is_entry(term) else set().union(*map(plain_variables, term.args))


def require_whole_subscript(subscript: Term) -> None:
    if subscript.op in ("add", "sub", "mul", "neg"):
        for argument in subscript.args:
            require_whole_subscript(argument)
    elif subscript.op != "var" and not (subscript.op == "number" and subscript.label.denominator == 1):
        raise InputError("a subscript may hold only variables and whole numbers, with + - and *")
