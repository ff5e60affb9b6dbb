"""Replacing each construct in a term by its closed form, under some conditions."""

from contextlib import suppress
from dataclasses import dataclass
from dataclasses import replace as changed
from functools import cache

from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import all_of, equal, integer, natural
from ada_verify.kernel.terms import Term
from ada_verify.notation import text
from ada_verify.notation.reading.constructs import (
    CONTINUOUS,
    UNDEFINED,
    applied,
    integral_of,
    product_between,
    series_from,
    sum_between,
    total_mass,
)
from ada_verify.proofs.rules.counting_laws import definition, linearly, sum_empty
from ada_verify.proofs.rules.logic import ProofError
from ada_verify.proofs.search.closed_forms import summation
from ada_verify.proofs.search.closed_forms.expansions import tidying
from ada_verify.proofs.search.closed_forms.integration import integration
from ada_verify.proofs.search.closed_forms.power_series import known_sum
from ada_verify.proofs.search.closed_forms.series import InfiniteSum
from ada_verify.proofs.search.closed_forms.summation import COUNTED, FiniteSum
from ada_verify.proofs.search.equations import Equation, unchanged
from ada_verify.proofs.search.goals import Goal, NoDistribution, NoValue, Proof, Undetermined, detach, routine
from ada_verify.proofs.search.sample_points import Samples
from ada_verify.proofs.search.terms import (
    ZERO,
    conditions,
    connected,
    constructs_in,
    is_elementary,
    negation,
    parts,
    slack,
    trichotomy,
)


@dataclass(frozen=True)
class Evaluation:
    """Equations that give closed forms, where `given` holds. A construct without one is left as it is.

    An if, abs, min or max is replaced by the branch that the conditions choose. If they choose neither, that
    raises `Undetermined`, with two exceptions in which it is left as it is: when `is_lenient`, and for an
    abs, min or max that does not depend on the variable of integration `x`.
    """

    given: tuple[Term, ...]
    x: Term | None = None
    is_lenient: bool = False

    def samples(self, term: Term) -> Samples:
        return Goal.of(term, self.given).samples

    def of(self, term: Term) -> Equation:
        return _evaluated(changed(self, given=connected(self.given, term)), term)

    def _by_form(self, term: Term) -> Equation:
        if term.op == "apply":
            return self._construct(term)
        if term.op == "if":
            return self._parts(term, term.args[:1]).then(self._branch)
        equation = self._parts(term, term.args if term.op not in ("forall", "integrable") else ())
        return equation.then(self._branch) if term.op in ("abs", "min", "max") else equation

    def _parts(self, term: Term, arguments: tuple[Term, ...]) -> Equation:
        return Equation.inside(term, {part: self.of(part) for part in arguments if _has_work(part)})

    def _branch(self, term: Term) -> Equation:
        u, v = term.args[0], term.args[-1]
        match term.op:
            case "if":
                condition, yes, no = term.args
                otherwise = negation(condition)
            case "abs":
                condition, otherwise, yes, no = u >= 0, u <= 0, u, -u
            case _:
                condition, otherwise = (u <= v, v <= u) if term.op == "min" else (v <= u, u <= v)
                yes, no = u, v
        if no == UNDEFINED:
            self._require(condition)
        try:
            holds = (term.op == "if" or not self.samples(term).allow(otherwise)) and self._truth(condition)
        except Undetermined:
            if self.is_lenient or (term.op != "if" and (self.x is None or not term.mentions(self.x))):
                return unchanged(term)
            raise
        reason, value = (condition, yes) if holds else (otherwise, no)

        def argument(goal: Goal) -> Proof:
            return linearly(equal(term, value), (yield from routine(goal, reason)))

        return Equation(term, value, argument).then(self.of)

    def _require(self, condition: Term) -> None:
        for part in conditions(condition):
            if not self._truth(part):
                raise NoValue(f"is undefined unless {text(part)}")

    def _truth(self, condition: Term) -> bool:
        """Whether the condition holds at all samples or at none. Otherwise this raises `Undetermined`."""
        points = self.samples(condition)
        if condition.op in ("and", "or"):
            deciding = condition.op == "or"
            for side in condition.args:
                with suppress(Undetermined):
                    if self._truth(side) == deciding:
                        return deciding
            return min(map(self._truth, condition.args))
        if condition.op == "not":
            return not self._truth(condition.args[0])
        if condition.op == "integer":
            if len(set(points.values(condition))) > 1:
                raise Undetermined(condition.args[0], [condition, ~condition])
            return all(points.values(condition)[:1])
        gap = slack(condition)
        sign = points.sign(gap)
        if points.vanishes(gap):
            return condition.op != "lt"
        if sign.strict or (sign.direction, condition.op) in ((1, "le"), (-1, "lt")):
            return sign.direction > 0 and condition.op != "eq"
        raise Undetermined(gap, trichotomy(gap) if condition.op == "eq" else [condition, negation(condition)])

    def _construct(self, term: Term) -> Equation:
        head, _ = applied(term)
        if head.op != "defined":
            return unchanged(term)
        if head == total_mass:
            return self._mass(term)
        if head not in (integral_of, series_from, *COUNTED):
            return self._by_definition(term)
        try:
            if head == series_from:
                series = self.infinite_series(term)
                known = known_sum(series)
                return known.equation(series).then(self.of) if known else series.closed_form()
            return self._integral(term) if head == integral_of else self._counted(term)
        except (Undetermined, NoValue):
            raise
        except KernelError:
            return unchanged(term)

    def _by_definition(self, term: Term) -> Equation:
        return Equation.by_law(term, definition(term).conclusion.args[1], lambda: definition(term)).then(
            self.of
        )

    def _mass(self, term: Term) -> Equation:
        law = text(CONTINUOUS["Density"](term.args[1]))
        try:
            equation = self._by_definition(term)
        except NoValue as obstacle:
            cause = "its body is negative somewhere" if ">= 0" in str(obstacle) else f"its mass {obstacle}"
            raise NoDistribution(f"{law} is no distribution: {cause}") from None
        if equation.right == ZERO:
            raise NoDistribution(f"{law} is no distribution: its mass is 0")
        return equation

    def _integral(self, term: Term) -> Equation:
        rule, working = integration(term.args[1], self.given, resolved)
        value = rule.conclusion.args[1].args[1].args[1]

        def argument(goal: Goal) -> Proof:
            return linearly(equal(term, value), definition(term), (yield from detach(goal, rule)))

        return Equation(term, value, argument, working).then(lambda t: tidying(t, self.samples(term)))

    def _counted(self, term: Term) -> Equation:
        head, arguments = applied(term)
        has_range = head in (sum_between, product_between)
        counts = arguments[1:] if has_range else arguments
        if (simpler := self._parts(term, tuple(counts))).changes:
            return simpler.then(self.of)
        self._require(all_of(*map(integer, counts)) if has_range else natural(counts[-1]))
        if (short := summation.written_out(term)).changes:
            return short.then(self.of)
        if head != sum_between:
            return unchanged(term)
        if (points := self.samples(term)).allow(counts[1] + 1 <= counts[0]):
            return Equation.by_counting(sum_empty(), f=arguments[0], a=counts[0], b=counts[1])
        series = self.series(term)
        if not series.inside.samples.defines(series.summand):
            raise NoValue("has a term that is undefined")
        closed = summation.by_binomial_theorem(series, points)
        if closed is None and not any(count.free for count in counts):
            closed = summation.telescoped(series, points)
        return closed or unchanged(term)

    def infinite_series(self, term: Term) -> InfiniteSum:
        self._require(integer(term.args[1]))
        return InfiniteSum.of(term, connected(self.given, term), _simplified)

    def series(self, term: Term) -> FiniteSum:
        return FiniteSum.of(term, connected(self.given, term), _simplified)


def _simplified(summand: Term, given: tuple[Term, ...]) -> Term:
    return Evaluation(given, is_lenient=True).of(summand).right


_evaluated = cache(Evaluation._by_form)


def _has_work(term: Term) -> bool:
    return any(part.op in ("apply", "if", "abs", "min", "max") for part in parts(term))


def resolved(term: Term, given: tuple[Term, ...], x: Term) -> Term:
    """The term in elementary form, with no abs, min or max of x left in it."""
    value = Evaluation(given, x).of(term).right
    if not is_elementary(value):
        raise ProofError(f"{text(constructs_in(value)[0])} has no closed form")
    return value
