"""Which numbers a round may show through Python's rounding, beyond the values of its formulas.

In real numbers 0.0*x and (x + 0.1) - x tell nothing of x. In floats they tell its sign and its size. So a
proof may rely on arithmetic only within a noisy sum: a draw, plus terms whose rounding errors are far below
its scale. Any other float is some function of its sources, which are the noisy sums, means and attributes
that it is computed from. The proof must then hold for an analyst who sees those too.
"""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from ada_verify.kernel.syntax import equal
from ada_verify.kernel.terms import Term, make, subterms, variable
from ada_verify.verifying.program import N
from ada_verify.verifying.reading import floats
from ada_verify.verifying.reading.building import built
from ada_verify.verifying.reading.intervals import Intervals
from ada_verify.verifying.reading.methods import Trace
from ada_verify.verifying.reading.values import ONE, Number, Unreadable
from ada_verify.verifying.reading.walk import PathCondition, Vocabulary, follows

# A rounding error counts as small if it is below this share of the noise, or of one record's weight.
SMALL_ERROR = 1e-5

_HOLE = variable("a source")


@dataclass(frozen=True)
class Sources:
    """`scales` has the scale of each draw. `foreseen` are the variables that no data or noise reaches."""

    shared: Vocabulary
    sizes: Sequence[Intervals]
    scales: Mapping[Term, Term]
    foreseen: frozenset[Term]

    def is_foreseen(self, term: Term) -> bool:
        return floats.variables_of(term) <= self.foreseen

    def of_round(self, trace: Trace, written: Mapping[Term, Number | Term]) -> tuple[list[Term], Hashable]:
        """The answer's numbers and then their sources, and how Python computes from those.

        `written` has each field that the path sets, with its number or else its flag.
        """
        numbers: list[Term] = [each.term for each in trace.numbers]

        def recipe(value: Number) -> tuple[Term, Term]:
            return self._with_holes(value.term, numbers), self._with_holes(value.in_python, None)

        recipes: list[Hashable] = [None if self._is_plain(each) else recipe(each) for each in trace.numbers]
        for field, value in written.items():
            if isinstance(value, Term):
                for test in floats.steps_of(value):
                    self._with_holes(test, numbers)
            elif not (self._is_plain(value) or _is_unchanged(field, value) or self._is_noisy_sum(value.term)):
                is_kept = self._is_linear(value.term)  # Then the field itself is a source when it is used.
                recipes.append((field, value.in_python if is_kept else recipe(value)))
        for each in filter(self.may_be_decided_by_rounding, trace.comparisons):
            self._with_holes(each.term, numbers)
        return numbers, (*recipes, len(numbers))

    def may_be_decided_by_rounding(self, comparison: PathCondition) -> bool:
        """Whether Python may often give a comparison of secrets the outcome that real numbers do not."""
        is_plain = self.shared.is_exact(comparison) or self.is_foreseen(comparison.term)
        return not (is_plain or self._is_sharp(comparison))

    def of_terms(self, terms: Iterable[Term]) -> set[Term]:
        found: list[Term] = []
        for term in terms:
            self._with_holes(term, found)
        return set(found)

    def require_plain_start(self, written: Mapping[Term, Number | Term], trace: Trace) -> None:
        """`__init__` has no answer that could show a source, so each draw may be kept in only one way."""
        terms = {field: each.term if isinstance(each, Number) else each for field, each in written.items()}
        for draw in trace.draws:
            uses = {term for term in (*terms.values(), *trace.conditions) if term.mentions(draw.noise)}
            if len(uses) > 1 and not all(map(self._is_noisy_sum, uses)):
                raise Unreadable(
                    "rounding may show one draw of __init__ through another use of it; keep the draw in one "
                    "attribute, and compute from that in answer",
                    trace.line,
                )
            sums = (part for use in uses for part in subterms(use) if part.op in ("add", "sub"))
            for total in sums:
                is_added = any(part == draw.noise for part, _ in self._summands(total, of_noise=True))
                if is_added and not self._is_covered(total):
                    raise Unreadable(
                        "rounding may swallow this draw, which is tiny beside what it is added to; "
                        "keep it in an attribute of its own",
                        trace.line,
                    )

    def _is_plain(self, value: Number) -> bool:
        """Whether its real value settles every bit of it. A float that is computed may be -0.0."""
        return self.shared.is_exact(value) and (value.is_whole or value.in_python.op == "number")

    def _with_holes(self, term: Term, numbers: list[Term] | None) -> Term:
        """The term with a hole for each source. A source that is not among the numbers is added to them."""
        if self.shared.is_public(term):
            return term
        if term.args and not self._is_noisy_sum(term):
            return make(term.op, *(self._with_holes(part, numbers) for part in term.args))
        if numbers is None:
            return _HOLE
        numbers += [term] * (term not in numbers)
        return variable(f"source {numbers.index(term)}")

    def _summands(self, term: Term, factor: Term = ONE, *, of_noise: bool) -> Iterator[tuple[Term, Term]]:
        """The parts of a sum that are not public, each with its factor, apart from the sign.

        With `of_noise`, a part that has no draw in it is left whole.
        """
        if self.shared.is_public(term):
            return
        private = [part for part in term.args if not self.shared.is_public(part)]
        if of_noise and not floats.variables_of(term) & self.scales.keys():
            yield term, factor
        elif term.op in ("add", "sub", "neg") or floats.is_wrapped(term):
            for part in private:
                yield from self._summands(part, factor, of_noise=of_noise)
        elif term.op in ("mul", "div") and private == [term.args[0]]:
            yield from self._summands(private[0], built(term.op, factor, term.args[1]), of_noise=of_noise)
        elif term.op == "mul" and len(private) == 1:
            yield from self._summands(private[0], built("mul", factor, term.args[0]), of_noise=of_noise)
        else:
            yield term, factor

    def _is_never_zero(self, factor: Term) -> bool:
        """Python's own term for a factor is not asked about, since the real one is."""
        if factor.op == "number":
            return bool(factor.label)
        return any(map(floats.is_wrapped, subterms(factor))) or follows(~equal(factor, 0), self.shared.given)

    def _is_noisy_sum(self, term: Term) -> bool:
        """No secret may be in two of its parts, since it could cancel and leave its rounding error."""
        parts = [part for part, _ in self._summands(term, of_noise=True)]
        secrets = [x for part in parts for x in floats.variables_of(part) - self.foreseen]
        return len(secrets) == len(set(secrets)) and self._is_covered(term)

    def _is_covered(self, term: Term) -> bool:
        """Whether a draw is added that occurs nowhere else in the term, and dwarfs its rounding errors."""
        return any(
            all(
                at.of(term).error <= SMALL_ERROR * at.of(factor * self.scales[part]).size for at in self.sizes
            )
            and self._is_never_zero(factor)
            for part, factor in self._summands(term, of_noise=True)
            if part in self.scales and list(subterms(term)).count(part) == 1
        )

    def _is_linear(self, term: Term) -> bool:
        """Whether it is a sum of different variables, none of which rounding can swallow."""
        summands = list(self._summands(term, of_noise=False))
        are_variables = all(part.op == "var" and self._is_never_zero(factor) for part, factor in summands)
        return are_variables and self._is_well_computed(term)

    def _is_sharp(self, comparison: PathCondition) -> bool:
        """Whether rounding can change the outcome only in the rare case that the sides are very close."""
        real, in_python = (
            list(product(*map(_candidates, sides)))
            for sides in (comparison.sides, comparison.sides_in_python)
        )
        constants, constants_in_python = (
            {pair for pair in pairs if all(map(self.is_foreseen, pair))} for pairs in (real, in_python)
        )
        return all(
            not math.isclose(at.of(a).low, at.of(b).low, rel_tol=SMALL_ERROR)
            for a, b in constants ^ constants_in_python
            for at in self.sizes
        ) and all(
            a == b or self._is_covered(a - b) or (self._is_well_computed(a, b) and self._is_never_flat(a - b))
            for a, b in set(real) - constants
        )

    def _is_never_flat(self, term: Term) -> bool:
        """Whether it moves with some secret that occurs once in it, so that it cannot rest at a tie."""
        return any(
            self._is_never_zero(factor)
            and (self._is_never_flat(*part.args) if part.op == "abs" else not self.is_foreseen(part))
            for part, factor in self._summands(term, of_noise=False)
            if part.op in ("abs", "var")
        )

    def _is_well_computed(self, *terms: Term) -> bool:
        """Whether no secret could cancel, and the errors are small beside what one record can change."""
        secrets = [x for term in terms for x in subterms(term) if x.op == "var" and not self.is_foreseen(x)]
        return len(secrets) == len(set(secrets)) and all(
            sum(at.of(term).error for term in terms)
            <= SMALL_ERROR * sum(at.of(term).width for term in terms) / (at.point[N] if secrets else 1)
            for at in self.sizes
        )


def _is_unchanged(field: Term, value: Number) -> bool:
    """3*x/3 is x in real numbers only."""
    return value.term == field and value.in_python in (field, floats.unknown(field))


def _candidates(term: Term) -> list[Term]:
    """A minimum or a maximum is exactly one of these."""
    return [x for part in term.args for x in _candidates(part)] if term.op in ("min", "max") else [term]
