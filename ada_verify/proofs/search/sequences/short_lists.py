"""A statement about sequences at small lengths, where each sequence is a short list of ordinary variables."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import reduce
from itertools import product
from operator import add, mul

from ada_verify.kernel.domains import defined
from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import TRUE, all_of, equal, fn, if_else
from ada_verify.kernel.terms import Term, as_term, fresh, function, make, substitute, variable
from ada_verify.kernel.theorem import Theorem, instantiate
from ada_verify.kernel.verdicts import Statement
from ada_verify.notation import text
from ada_verify.notation.reading.constructs import applied, every, product_between, sum_between
from ada_verify.notation.reading.sequences import SEQUENCE, is_entry, sequences_in
from ada_verify.proofs.rules.logic import ProofError
from ada_verify.proofs.search.goals import Goal, cut, linearly
from ada_verify.proofs.search.numeric import MOST_TERMS, evaluator, value
from ada_verify.proofs.search.terms import ONE, ZERO, conditions, is_elementary, parts, variables

# Each count takes these values, in this order, and also those that its conditions mention.
_SIZES = (1, 2, 3, 0, 4, 6, 10, 24, -1)
# A count that a condition mentions is tried only if it is at most this.
_LARGEST_SIZE = 100
# The counts take at most this many combinations of values.
_MOST_SHAPES = 10
# In a list with more terms than this, all but the first are equal, which keeps the variables few.
_MOST_DISTINCT = 5
_FOLDS: dict[Term, tuple[Callable[[Term, Term], Term], Term]] = {
    sum_between: (add, ZERO),
    product_between: (mul, ONE),
    every: (all_of, TRUE),
}


class ShortLists:
    """`statement` is the given one at these counts, with its sums and products written out."""

    def __init__(self, whole: Statement, counts: Mapping[Term, Term]) -> None:
        self._counts, self._size = dict(counts), 0
        self._entries: dict[str, dict[int, Term]] = {
            name: {} for name in sorted(sequences_in(whole.proposition))
        }
        claim, *given = (
            self._written_out(substitute(each, counts)) for each in (whole.conclusion, *whole.given)
        )
        shared: dict[Term, Term] = {}
        for entries in self._entries.values():
            later = [entries[j] for j in sorted(entries)[1:] if len(entries) > _MOST_DISTINCT]
            shared |= dict.fromkeys(later, later[0]) if later else {}
        self._shared = shared
        found = (part for each in given for part in conditions(substitute(each, shared)))
        self.statement = Statement(tuple(dict.fromkeys(found)), substitute(claim, shared))

    def _written_out(self, term: Term) -> Term:
        if not sequences_in(term):
            return term
        if is_entry(term):
            name, j = term.args[0].label, self._number(term.args[1])
            return self._entries[name].setdefault(j, variable(text(term.args[0](j))))
        head, arguments = applied(term)
        if head in _FOLDS:
            (f, low, high), (fold, empty) = arguments, _FOLDS[head]
            indices = range(self._number(low), self._number(high) + 1)
            self._size += len(indices)
            if self._size > MOST_TERMS:
                raise ProofError("there are too many terms to write out")
            return reduce(fold, [self._written_out(f(j)) for j in indices] or [empty])
        if term.op == "lambda":
            x = fresh(term.hint, term.sort.args[0], term)
            return function(x, self._written_out(term(x)))
        return make(term.op, *map(self._written_out, term.args))

    @staticmethod
    def _number(term: Term) -> int:
        number = None if term.free else value(term).unique_fmpz()
        if number is None:
            raise ProofError(f"{text(term)} is not a whole number")
        return int(number)

    def lists(self, point: Mapping[Term, Term]) -> dict[str, dict[int, Term]]:
        """The value of each term that the statement has, by sequence and index."""
        return {
            name: {j: point.get(self._shared.get(x, x), ONE) for j, x in sorted(entries.items())}
            for name, entries in self._entries.items()
        }

    def numbers(self, point: Mapping[Term, Term]) -> dict[Term, Term]:
        """The values of the counts and of the other variables that are no terms of a sequence."""
        entries = {x for each in self._entries.values() for x in each.values()}
        return self._counts | {x: each for x, each in point.items() if x not in entries}


def short_lists(statement: Statement) -> Iterator[ShortLists]:
    """The statement at each of the smallest counts that its conditions allow."""
    counts = variables(*_counts_in(statement.proposition))
    own = [
        each
        for each in conditions(all_of(*statement.given))
        if is_elementary(each) and set(variables(each)) <= set(counts)
    ]
    numbers = (part.label for each in own for part in parts(each) if part.op == "number")
    mentioned = [int(number) + step for number in numbers if abs(number) <= _LARGEST_SIZE for step in (0, 1)]
    sizes = list(dict.fromkeys([*_SIZES, *mentioned]))[: 12 if len(counts) < 4 else 3]
    found = 0
    for shape in sorted(
        product(sizes, repeat=len(counts[:6])), key=lambda shape: sum(map(sizes.index, shape))
    ):
        values = dict(zip(counts, map(as_term, shape), strict=False))
        with suppress(KernelError):
            if found < _MOST_SHAPES and evaluator(substitute(all_of(*own), values))({}):
                yield ShortLists(statement, values)
                found += 1


def _counts_in(term: Term) -> Iterator[Term]:
    """The subscripts, and the ends of each range that has a sequence under it."""
    if sequences_in(term):
        head, arguments = applied(term)
        yield from arguments if is_entry(term) else arguments[1:] if head in _FOLDS else ()
        for argument in term.args:
            yield from _counts_in(argument)


def as_function(entries: Mapping[int, Term]) -> Term:
    """The sequence with these terms. Every other term is 1."""
    i = variable("i")
    return fn(i, reduce(lambda rest, j: if_else(equal(i, j), entries[j], rest), entries, ONE))


def proved_at(
    claim_at: Callable[[Mapping[Term, Term]], Term],
    numbers: Mapping[Term, Term],
    lists: Mapping[str, Mapping[int, Term]],
    prove: Callable[[Goal], Theorem | None],
) -> tuple[dict[Term, Term], Theorem] | None:
    """The whole point, and the claim there. It is proved for any sequences that have the listed terms."""
    sequences = {variable(name, SEQUENCE): entries for name, entries in lists.items()}
    listed = [equal(x(j), each) for x, entries in sequences.items() for j, each in entries.items()]
    functions = {x: as_function(entries) for x, entries in sequences.items()}
    goals = [Goal(claim_at(numbers), tuple(listed)), *(Goal(defined(f)) for f in functions.values())]
    theorems = []
    for goal in goals:
        if (theorem := prove(goal)) is None:
            return None
        theorems.append(instantiate(theorem, functions))
    general = cut(theorems[0], *map(linearly, theorems[0].hypotheses))
    point = {**numbers, **functions}
    return point, linearly(claim_at(point), general, *theorems[1:])
