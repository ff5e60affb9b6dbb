"""Two kinds of series that do not telescope: geometric ones with a negative ratio, and those of exp."""

from collections.abc import Callable, Generator
from contextlib import suppress
from functools import cache, reduce
from typing import NamedTuple

from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import equal, exp, fn
from ada_verify.kernel.terms import Term, make
from ada_verify.kernel.theorem import Theorem
from ada_verify.notation import sentence
from ada_verify.notation.reading.constructs import factorial
from ada_verify.proofs.rules import series_tests as tests
from ada_verify.proofs.rules.logic import ProofError, conjuncts, where
from ada_verify.proofs.rules.series_laws import converges, series_next
from ada_verify.proofs.search.closed_forms.expansions import tidying
from ada_verify.proofs.search.closed_forms.series import InfiniteSum
from ada_verify.proofs.search.closed_forms.summation import aligned, whole_constant, with_powers_aligned
from ada_verify.proofs.search.equations import Equation
from ada_verify.proofs.search.goals import Goal, NoValue, Proof, Undetermined, detach, linearly
from ada_verify.proofs.search.normal_form import normal_form
from ada_verify.proofs.search.polynomials import canonical, coefficients
from ada_verify.proofs.search.sample_points import Samples
from ada_verify.proofs.search.terms import ONE, ZERO, constructs_in, is_elementary

# The series of exp is used with polynomials up to this degree, and with up to this many first terms left out.
_HIGHEST_DEGREE = 6


class KnownSum(NamedTuple):
    """`argument` proves that the series converges and equals `value`."""

    value: Term
    argument: Callable[[Goal], Proof]
    working: str

    def equation(self, series: InfiniteSum) -> Equation:
        def argument(goal: Goal) -> Proof:
            return conjuncts((yield from self.argument(goal)))[1]

        equation = Equation(series.term, self.value, argument, (self.working,))
        return equation.then(
            lambda t: tidying(t, series.parameters) if is_elementary(t) else Equation.inside(t, {})
        )


def _cancelled(quotient: Term, points: Samples) -> Term:
    """The quotient without the factorials and powers that its two parts share."""
    plain = canonical(with_powers_aligned(aligned(quotient, points).right, (), points).right)
    if not is_elementary(plain):
        raise ProofError("its factorials do not cancel")
    return canonical(normal_form(plain, points).right)


@cache
def ratio_of_terms(series: InfiniteSum, start: Term) -> Term | None:
    """Term i + 1 over term i, in elementary form, where i is at least `start`."""
    with suppress(KernelError):
        following = fn(series.i, series.summand)(series.i + 1)
        return _cancelled(following / series.summand, series.indices_from(start))
    return None


@cache
def known_sum(series: InfiniteSum) -> KnownSum | None:
    if series.signed_powers and is_elementary(series.summand):
        return _geometric(series)
    with suppress(KernelError):
        return _exponential(series)
    return None


def _geometric(series: InfiniteSum) -> KnownSum | None:
    if (r := ratio_of_terms(series, series.start)) is None or r.mentions(series.i):
        return None
    if series.parameters.allow(abs(r) >= 1):
        raise NoValue("diverges")
    if not series.parameters.allow(abs(r) < 1):
        raise Undetermined(1 - abs(r), [abs(r) < 1, abs(r) >= 1])
    law = where(tests.geometric_series(), f=series.f, a=series.start, r=r)
    value = law.conclusion.args[1].args[1].args[1]
    return KnownSum(value, lambda goal: detach(goal, law), sentence("each term is {} times the last", r))


def _exponential(series: InfiniteSum) -> KnownSum:
    """Term i is p(j) x^j/j!, for a polynomial p and j = i + `shift`."""
    i, points = series.i, series.indices_from(series.start)
    found = [term for term in constructs_in(series.summand) if term.mentions(i)]
    if (
        len(found) != 1
        or found[0].args[0] != factorial
        or (shift := whole_constant(found[0].args[1] - i)) is None
    ):
        raise ProofError("it is not a series of exp")
    count, first = found[0].args[1], whole_constant(series.start + shift)
    growth = _exponential_factors(series.summand, i)
    x = _cancelled(fn(i, _cancelled(fn(i, growth)(i + 1) / growth, points))(0), points)
    p = fn(i, fn(i, _cancelled(series.summand * found[0] / x**count, points))(i - shift))
    weights = coefficients(canonical(p(i)), i)
    is_polynomial = weights and not any(each.mentions(i) for each in (x, *weights.values()))
    if not is_polynomial or first is None or max(*weights, first) > _HIGHEST_DEGREE or first < 0:
        raise ProofError("it is not a series of exp")
    terms = _weighted(p(i), x, i)
    value = reduce(lambda rest, j: rest - terms(j), range(first), _sum(p(i), x, i))

    def argument(goal: Goal) -> Proof:
        facts = yield from _summed(goal, p(i), x, i)
        for j in range(first):
            facts.append((yield from detach(goal, where(series_next(), f=terms, a=j, c=j + 1))))
        shifted = where(tests.series_shifted(), f=terms, g=series.f, a=series.start, c=first, d=shift)
        claim = converges(series.f, series.start) & equal(series.term, value)
        return linearly(claim, (yield from detach(goal, shifted)), *facts)

    return KnownSum(value, argument, sentence("by the series of {}", exp(x)))


def _exponential_factors(term: Term, i: Term) -> Term:
    """The product of those factors of the term that have i in an exponent."""
    if term.op in ("mul", "div"):
        return make(term.op, *(_exponential_factors(factor, i) for factor in term.args))
    if term.op == "neg":
        return _exponential_factors(term.args[0], i)
    return term if term.op in ("pow", "exp") and term.args[-1].mentions(i) else ONE


def _weighted(p: Term, x: Term, i: Term) -> Term:
    return fn(i, p * (x**i / factorial(i)))


def _by_horner(p: Term, i: Term) -> tuple[Term, Term]:
    """The c and q for which p(i) is c + i q(i)."""
    c = canonical(fn(i, p)(0))
    return c, canonical((p - c) / i)


def _sum(p: Term, x: Term, i: Term) -> Term:
    """Since i x^i/i! is x times the term before, the sum for i q(i) is x times the sum for q(i + 1)."""
    c, q = _by_horner(p, i)
    return c * exp(x) if q == ZERO else c * exp(x) + x * _sum(canonical(fn(i, q)(i + 1)), x, i)


def _summed(goal: Goal, p: Term, x: Term, i: Term) -> Generator[Goal, Theorem, list[Theorem]]:
    """Facts from which it follows linearly that the series of p(i) x^i/i! converges to `_sum`."""
    (c, q), plain = _by_horner(p, i), fn(i, x**i / factorial(i))
    facts = [where(tests.exponential_series(), a=x)]

    def combination(f: Term, b: Term, g: Term, c: Term, h: Term) -> Proof:
        return (yield from detach(goal, where(tests.series_of_combination(), f=f, a=0, b=b, g=g, c=c, h=h)))

    if q == ZERO:
        return [*facts, (yield from combination(_weighted(p, x, i), c, plain, ZERO, plain))]
    later, rest = canonical(fn(i, q)(i + 1)), fn(i, i * _weighted(q, x, i)(i))
    facts += yield from _summed(goal, later, x, i)
    facts.append((yield from combination(tests.advanced(rest), x, _weighted(later, x, i), ZERO, plain)))
    facts.append(where(tests.series_advanced(), f=rest, a=0))
    return [*facts, (yield from combination(_weighted(p, x, i), c, plain, ONE, rest))]
