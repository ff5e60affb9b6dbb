"""Infinite series, summed by telescoping: each term is written as F(i) - F(i + 1), where F has a limit."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from dataclasses import replace as changed
from functools import cache, cached_property, partial, reduce
from math import comb
from operator import add

from ada_verify.kernel.integrals import Extended, SignedInfinity, limit, telescoping_series
from ada_verify.kernel.sorts import REAL, KernelError
from ada_verify.kernel.syntax import all_of, exp, fn
from ada_verify.kernel.terms import Term, fresh
from ada_verify.kernel.theorem import Theorem, modus_ponens
from ada_verify.notation import sentence
from ada_verify.notation.reading.constructs import applied
from ada_verify.proofs.rules.counting_laws import from_start
from ada_verify.proofs.rules.logic import ProofError, conjuncts, where
from ada_verify.proofs.rules.series_laws import series_alike
from ada_verify.proofs.search.closed_forms.antiderivatives import (
    antiderivative,
    clear_sign,
    damped,
    forms,
    signed_variables,
)
from ada_verify.proofs.search.closed_forms.expansions import Exponent, exponential_polynomial, tidied, tidying
from ada_verify.proofs.search.closed_forms.summation import whole_powers
from ada_verify.proofs.search.equations import Equation
from ada_verify.proofs.search.goals import Goal, NoValue, Proof, Undetermined, detach
from ada_verify.proofs.search.polynomials import canonical
from ada_verify.proofs.search.sample_points import Samples
from ada_verify.proofs.search.terms import ONE, ZERO, conditions, is_elementary, replace


@dataclass(frozen=True)
class InfiniteSum:
    """The series of f(i) over the integers from `start` on. Under `given`, f(i) simplifies to `summand`."""

    term: Term
    given: tuple[Term, ...]
    f: Term
    start: Term
    i: Term
    summand: Term

    @staticmethod
    @cache
    def of(
        term: Term, given: tuple[Term, ...], simplify: Callable[[Term, tuple[Term, ...]], Term]
    ) -> "InfiniteSum":
        f, start = applied(term)[1]
        i = fresh(f.hint.rstrip("'") or "i", REAL, term, *given)
        summand = simplify(f(i), (*given, *conditions(from_start(start, i))))
        return InfiniteSum(term, given, f, start, i, summand)

    @cached_property
    def parameters(self) -> Samples:
        return Goal(self.term, self.given).samples

    def indices_from(self, start: Term) -> Samples:
        return Goal(self.term + self.i, (*self.given, *conditions(from_start(start, self.i)))).samples

    def with_limit(self, F: Term) -> tuple[Term, Extended]:
        """F in a form from which the kernel can read its limit as i grows, and that limit."""
        for form in forms(F, self.i, self.indices_from(self.start)):
            premises: list[Term] = []
            with suppress(KernelError):
                end = limit(form, self.i, SignedInfinity.POSITIVE, self._sign, premises)
                if self.parameters.allow(all_of(*premises)):
                    return form, end
        raise ProofError("the limit was not found")

    def _sign(self, term: Term) -> int:
        return clear_sign(term, self.parameters)

    def telescoping(self, F: Term, start: Term) -> Theorem:
        """The kernel's theorem on the series of F(i) - F(i + 1). Its premise is not yet proved."""
        return telescoping_series(fn(self.i, F), start, self._sign)

    def differences(self, F: Term) -> Term:
        return fn(self.i, F - fn(self.i, F)(self.i + 1))

    @cached_property
    def signed_powers(self) -> list[Term]:
        """The powers such as (-1)^i in a term, which are defined only at whole indices."""
        points = self.indices_from(self.start)
        powers = whole_powers([self.summand], points)
        return [p for p in powers if p.args[1].mentions(self.i) and not points.allow(p.args[0] >= 0)]

    @cached_property
    def is_smooth(self) -> bool:
        """Whether the summand is a function of a real index, to which calculus applies."""
        return is_elementary(self.summand) and not self.signed_powers

    @cached_property
    def area(self) -> Term | None:
        """An F whose derivative is minus the summand. This raises `NoValue` if it grows without bound."""
        if not self.is_smooth:
            return None
        try:
            found = antiderivative(-self.summand, self.i, self.indices_from(self.start))
            form, end = self.with_limit(found)
        except KernelError:
            return None
        if not isinstance(end, Term):
            raise NoValue("diverges")
        return form

    @cached_property
    def exact(self) -> Term | None:
        """An F with a finite limit for which each term is F(i) - F(i + 1), if one is found."""
        points = self.indices_from(self.start)
        if not self.is_smooth:
            return None
        if not points.defines(self.summand):
            raise NoValue("has a term that is undefined")
        try:
            groups, rest = exponential_polynomial(self.summand, self.i, points)
            if rest == ZERO:
                return reduce(add, [self._geometric(*group) for group in groups.items()] or [ZERO])
            from ada_verify.proofs.rules import sympy_bridge

            signed = signed_variables(self.summand + self.i, points)
            form, end = self.with_limit(sympy_bridge.telescoping_form(self.summand, self.i, signed=signed))
        except (NoValue, Undetermined):
            raise
        except KernelError:
            return None
        if not isinstance(end, Term):
            raise NoValue("diverges")
        return form

    def _geometric(self, exponent: Exponent, polynomial: dict[int, Term]) -> Term:
        """For terms p(i) r^i, F is q(i) r^i, where q(i) - r q(i + 1) = p(i) is solved from the top down."""
        curvature = self._sign(exponent.quadratic)
        if (curvature or self._sign(exponent.linear)) >= 0:
            raise NoValue("diverges")
        if curvature:
            raise ProofError("its terms are not geometric")
        ratio, found = exp(exponent.linear), dict[int, Term]()
        for k in reversed(range(max(polynomial) + 1)):
            higher = reduce(add, (comb(m, k) * c for m, c in found.items()), ZERO)
            found[k] = canonical((polynomial.get(k, ZERO) + ratio * higher) / (1 - ratio))
        return damped(exponent, found, self.i)

    def summed(self, goal: Goal, F: Term) -> Proof:
        """Prove that the series converges and has the sum that the kernel gives for F."""
        rule = self.telescoping(F, self.start)
        alike = where(series_alike(), f=self.f, g=self.differences(F), a=self.start, c=sum_in(rule))
        return (yield from detach(goal, modus_ponens(alike, (yield from detach(goal, rule)))))

    def _require_absolute_convergence(self) -> None:
        """Raise if the terms alternate in sign, and the integral test fails without those signs."""
        signs = [power for power in self.signed_powers if canonical(power.args[0] + 1) == ZERO]
        unsigned = replace(self.summand, dict.fromkeys(signs, ONE))
        if len(signs) == 1 and canonical(self.summand - signs[0] * unsigned) == ZERO:
            try:
                _ = changed(self, summand=unsigned).area
            except NoValue:
                raise NoValue("has no value, since it does not converge absolutely") from None

    def closed_form(self) -> Equation:
        if (F := self.exact) is None:
            _ = self.area  # This raises if the integral test shows that the series diverges.
            self._require_absolute_convergence()
            raise ProofError("it does not telescope")
        shown = tidied(F, self.indices_from(self.start))
        working = sentence("each term is F({}) - F({}), where F({}) is {}", self.i, self.i + 1, self.i, shown)

        def argument(goal: Goal) -> Proof:
            return conjuncts((yield from self.summed(goal, F)))[1]

        equation = Equation(self.term, sum_in(self.telescoping(F, self.start)), argument, (working,))
        return equation.then(partial(tidying, samples=self.parameters))


def sum_in(telescoping: Theorem) -> Term:
    return telescoping.conclusion.args[1].args[1].args[1]
