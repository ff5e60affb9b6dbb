"""How far a term's value in the second run can lie from its value in the first."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TypeAlias

from ada_verify.kernel.syntax import TRUE, equal, implies
from ada_verify.kernel.terms import Term, as_term, natural_number, substitute
from ada_verify.kernel.theorem import Theorem
from ada_verify.proofs.search.terms import ONE, ZERO
from ada_verify.verifying.search.setting import Setting, tidy, twin

# A sum of terms, each with a rational weight. The kernel's linear arithmetic follows such sums exactly.
Combination: TypeAlias = Mapping[Term, Fraction]


def combined(*scaled: tuple[Fraction | int, Combination]) -> Combination:
    weights: dict[Term, Fraction] = {}
    for factor, combination in scaled:
        for term, weight in combination.items():
            weights[term] = weights.get(term, Fraction(0)) + factor * weight
    return {term: weight for term, weight in weights.items() if weight}


def summands(term: Term) -> Combination:
    """The term as a combination of parts that are not sums or rational multiples."""
    match term.op, term.args:
        case "number", _:
            return combined((term.label, {ONE: Fraction(1)}))
        case "neg", (inner,):
            return combined((-1, summands(inner)))
        case "add" | "sub", (left, right):
            return combined((1, summands(left)), (1 if term.op == "add" else -1, summands(right)))
        case ("mul", (Term("number") as factor, inner)) | ("mul", (inner, Term("number") as factor)):
            return combined((factor.label, summands(inner)))
        case "div", (inner, Term("number") as divisor) if divisor.label:
            return combined((1 / divisor.label, summands(inner)))
    return {term: Fraction(1)}


def written(combination: Combination) -> Term:
    total = None
    for term, weight in sorted(combination.items(), key=lambda item: item[1] < 0):
        size = abs(weight)
        if term.op == "div" and term.args[0] == ONE:
            part = size / term.args[1]
        else:
            part = as_term(size) if term == ONE else term if size == 1 else size * term
        if total is None:
            total = part if weight > 0 else -part
        else:
            total = total + part if weight > 0 else total - part
    return ZERO if total is None else total


@dataclass(frozen=True)
class FieldRelation:
    """In the second run, the field is off by exactly `offset`, or by at most `radius` either way.

    With neither, nothing is known of it. The relation need hold only where `guard` does.
    """

    offset: Combination | None = None
    radius: Combination | None = None
    guard: Term = TRUE

    def between(self, one: Term, other: Term) -> Term:
        if self.offset is not None:
            related = equal(other, one + written(self.offset) if self.offset else one)
        elif self.radius is not None:
            related = abs(other - one) <= written(self.radius)
        else:
            return TRUE
        return related if self.guard == TRUE else implies(self.guard, related)


@dataclass
class Differences:
    """Differences between the runs before any noise is shifted, under one relation between their states.

    A difference is a combination of public terms and of changes. A change is a part's value in the second
    run less its value in the first, and `radii` has the most that it can be in size, if there is a most.
    """

    setting: Setting
    relation: Mapping[Term, FieldRelation]
    radii: dict[Term, Combination | None] = field(default_factory=dict)
    products: list[Term] = field(default_factory=list)

    def in_second_run(self, term: Term) -> Term:
        letters = *self.setting.fields, *self.setting.means, *self.setting.noises
        return substitute(term, {letter: twin(letter) for letter in letters})

    def of(self, term: Term) -> Combination:
        return combined(*((weight, self._of_part(part)) for part, weight in summands(term).items()))

    def centre(self, difference: Combination) -> Combination:
        return {term: weight for term, weight in difference.items() if term not in self.radii}

    def radius(self, difference: Combination) -> Combination | None:
        """How far the difference can lie from its centre."""
        changes = [
            (abs(weight), self.radii[term]) for term, weight in difference.items() if term in self.radii
        ]
        bounded = [(weight, radius) for weight, radius in changes if radius is not None]
        return combined(*bounded) if len(bounded) == len(changes) else None

    def reach(self, difference: Combination) -> Combination | None:
        """The most that the difference can be in size."""
        centre, radius = self.centre(difference), self.radius(difference)
        sign = -1 if self.setting.value(written(centre)) < 0 else 1
        return None if radius is None else combined((sign, centre), (1, radius))

    def bounds_on_products(self, related: Term) -> Iterator[Theorem]:
        """The radii that linear arithmetic cannot find alone, where the states are `related`."""
        for change in self.products:
            if (radius := self.radii[change]) is not None:
                goal = implies(related, abs(change) <= written(radius))
                means = [fact for fact in self.setting.placed if fact.conclusion.free & goal.free]
                if bound := self.setting.follows(goal, *means):
                    yield bound

    def _of_part(self, part: Term) -> Combination:
        radius: Combination | None
        if part in self.relation:
            if (offset := self.relation[part].offset) is not None:
                return offset
            radius = self.relation[part].radius
        elif part in self.setting.units:
            radius = {self.setting.units[part]: Fraction(1)}
        else:
            operands = [each for each in _operands(part) if not self.setting.is_public(each)]
            inner = [self.of(each) for each in operands]
            if not any(inner):
                return {}
            radius = self._radius_of(part, [self.reach(each) for each in inner])
        change = self.in_second_run(part) - part
        if change not in self.radii and part.op in ("mul", "div", "pow") and not self.setting.is_noisy(part):
            self.products.append(change)
        self.radii[change] = radius
        return {change: Fraction(1)}

    def _radius_of(self, part: Term, reaches: list[Combination | None]) -> Combination | None:
        """A guess, from the reaches of the operands that are not public. Products assume values in [0, 1]."""
        known = [reach for reach in reaches if reach is not None]
        if len(known) < len(reaches):
            return None
        if part.op in ("abs", "min", "max", "if"):
            return max(known, key=lambda reach: self.setting.value(written(reach)))
        if part.op == "pow" and (power := natural_number(part.args[1])):
            return combined((power, known[0]))
        if part.op == "mul" and len(known) == 2:
            return combined((1, known[0]), (1, known[1]))
        if part.op == "mul" or (part.op == "div" and self.setting.is_public(part.args[1])):
            (factor,) = [each for each in part.args if self.setting.is_public(each)]
            size = -factor if self.setting.value(factor) < 0 else factor
            return summands(tidy(written(known[0]) * size if part.op == "mul" else written(known[0]) / size))
        return None


def _operands(part: Term) -> tuple[Term, ...]:
    return part.args[1:] if part.op in ("if", "apply") else part.args
