"""Sequences in a statement: which names are their terms, and over which range a condition on one holds.

The sequence whose terms are x_1, x_2, ... is a variable for a function, and has the name "x_".
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ada_verify.errors import InputError
from ada_verify.kernel.sorts import REAL, functions
from ada_verify.kernel.syntax import fn
from ada_verify.kernel.terms import Term, substitute, variable
from ada_verify.notation import text
from ada_verify.notation.reading.constructs import every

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


def with_ranges(
    claim: Term, conditions: Sequence[Term], ranges: Sequence[IndexRange], integers: Collection[str]
) -> list[Term]:
    """The conditions, where each that has an open index holds for every value of it that a sum takes."""
    indices = {each.letter for each in ranges}
    plain = [claim, *(condition for condition in conditions if not subscript_variables(condition))]
    fixed = set().union(*map(plain_variables, plain)) - indices
    counts = {*integers, *(name for each in ranges for name, _ in each.low.free | each.high.free)}
    for entry in (entry for term in (claim, *conditions) for entry in entries_in(term)):
        if not ranges:
            raise InputError(f"the subscript of {text(entry)} is a formula, which needs a sum or a product")
        for name in sorted((subscript_variables(entry) & fixed) - counts):
            raise InputError(f"{name} is a subscript, so name it among the integer variables")
    for name in sorted(subscript_variables(claim) - fixed):
        raise InputError(f"the subscript {name} stands outside any sum or product over {name}")
    related = {name for term in (claim, *conditions) if sequences_in(term) for name, _ in term.free}
    for name in sorted(fixed - related - plain_variables(claim)):
        found = re.fullmatch(r"(.+?)(?:_(?:[^\W\d]|ell)|[ijk])", name)
        if found and f"{found[1]}_" in sequences_in(claim):
            raise InputError(f"{name} would be a variable of its own; for every term, write {found[1]}_i")
    open_indices = set().union(*map(subscript_variables, conditions)) - fixed
    for name in sorted(open_indices):
        is_variable = name in plain_variables(claim) or (name in counts and name not in indices)
        if is_variable or name not in indices | USUAL_INDICES:
            raise InputError(
                f"it is unclear whether a condition holds for one {name} or for every {name}; give {name} a "
                f"condition such as 1 <= {name} <= n and a letter that no sum uses, "
                "or write all(CONDITION, i, 1, n)"
            )
    return [each for condition in conditions for each in _over_its_ranges(condition, fixed, ranges)]


def require_defined_means(claim: Term, conditions: Sequence[Term]) -> None:
    """Beside a sequence x, papers write x_bar for its mean without saying so. It would be any number."""
    for name in sorted(plain_variables(claim)):
        found = re.fullmatch(r"(.+_)bar(_[^\W_]+)?", name)
        if found and found[1] in sequences_in(claim):
            about_it = (each for each in conditions if each.mentions(variable(name)))
            if found[1] not in sequences_in(*about_it):
                raise InputError(
                    f"{name} would be any number; if it is the mean of the terms {found[1]}i, "
                    "say so in a condition, and otherwise rename it"
                )


def _over_its_ranges(condition: Term, fixed: set[str], ranges: Sequence[IndexRange]) -> list[Term]:
    """The ranges are those of the sums that have its sequences, or else of the sums over its index."""
    open_indices = sorted(subscript_variables(condition) - fixed)
    if not open_indices:
        return [condition]
    if len(open_indices) > 1:
        raise InputError(f"a condition may have one index, and one has {' and '.join(open_indices)}")
    (index,) = open_indices
    own = [each for each in ranges if sequences_in(*each.entries) & sequences_in(condition)]
    own = own or [each for each in ranges if each.letter == index]
    running = {each.letter for each in ranges}
    ends = [(each.low, each.high) for each in own if not plain_variables(each.low + each.high) & running]
    reach = [
        {(each.low, each.high) for each in own if name in sequences_in(*each.entries)}
        for name in sequences_in(condition) & sequences_in(*(entry for each in own for entry in each.entries))
    ]
    has_no_common_range = bool(reach) and not set.intersection(*reach)
    # A condition on x_i may or may not be meant for the last term of a sum of x_{i+1}.
    summed = {
        substitute(entry, {variable(each.letter): variable(index)}) for each in own for entry in each.entries
    }
    is_shifted = sequences_in(*(summed - set(entries_in(condition)))) & sequences_in(condition)
    if not ends or is_shifted or has_no_common_range:
        raise InputError(
            f"the range of {text(condition)} is unclear; write all({text(condition)}, {index}, 1, n)"
        )
    return [every(fn(variable(index), condition), low, high) for low, high in dict.fromkeys(ends)]
