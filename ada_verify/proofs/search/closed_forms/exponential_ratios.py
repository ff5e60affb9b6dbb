"""Guessing the antiderivative of a ratio of exponentials, such as the logistic density.

With u = exp(rate x), the integrand is a rational function of u, perhaps times x or a logarithm. The rate is
chosen so that u vanishes at the infinite end of the range, where the kernel can then read off the limit.
"""

from fractions import Fraction
from functools import reduce
from math import lcm
from operator import add

from ada_verify.kernel.calculus import derivative
from ada_verify.kernel.syntax import exp, log
from ada_verify.kernel.terms import Term, substitute, variable
from ada_verify.proofs.rules.logic import ProofError
from ada_verify.proofs.search.closed_forms.antiderivatives import antiderivative, clear_sign, require_divisors
from ada_verify.proofs.search.goals import Undetermined
from ada_verify.proofs.search.normal_form import normal_form, oriented_factors
from ada_verify.proofs.search.polynomials import atoms, canonical, coefficients, constant, factors, product
from ada_verify.proofs.search.sample_points import Samples
from ada_verify.proofs.search.terms import ZERO, parts, replace

_U = variable("_u")
# No exponential is written as a higher power of u than this.
_HIGHEST_POWER = 12


def is_exponential_ratio(integrand: Term, x: Term, samples: Samples) -> bool:
    """Whether a sum of exponentials of x divides the integrand."""
    divisors = (factor for factor, k in factors(normal_form(integrand, samples).right)[1] if k < 0)
    return any(
        {atom.op for atom in atoms(each) if atom.mentions(x)} == {"exp"} and each.op != "exp"
        for each in divisors
    )


def ratio_antiderivative(integrand: Term, x: Term, samples: Samples, *, side: int) -> Term:
    """A guess whose form shows its limit at plus infinity or, if `side` is -1, at minus infinity."""
    try:
        return _by_substitution(integrand, x, side, samples)
    except Undetermined:
        raise
    except ProofError:
        return antiderivative(integrand, x, samples)


def _by_substitution(integrand: Term, x: Term, side: int, samples: Samples) -> Term:
    rate, rest = _in_one_exponential(normal_form(integrand, samples).right, x, side, samples)
    u = exp(x * rate)
    points = samples.with_variable(_U, u)
    rest = replace(rest, {atom: _split_logarithm(atom, x * rate, points) for atom in _logarithms(rest)})
    # Each term with x or a logarithm is integrated by parts, which leaves a rational function.
    found, left = [], ZERO
    for factor in (x, *_logarithms(rest)):
        weights = coefficients(rest, factor)
        if not weights or max(weights) > 1:
            raise ProofError("it needs a polylogarithm, which is not supported")
        if 1 in weights:
            rest = weights.get(0, ZERO)
            inner = _rational_integral(weights[1] / (rate * _U), x, samples)
            if _logarithms(inner):
                raise ProofError("it needs a polylogarithm, which is not supported")
            inner = canonical(inner - substitute(inner, {_U: ZERO}))
            left += inner * (1 / (rate * _U) if factor == x else derivative(factor, _U))
            found.append(x**1 * u * canonical(inner / _U) if factor == x else inner * factor)
    last = _rational_integral(rest / (rate * _U) - left, x, samples)
    last = replace(last, {atom: _split_logarithm(atom, x * rate, points) for atom in _logarithms(last)})
    return substitute(reduce(add, found, last), {_U: u})


def _in_one_exponential(term: Term, x: Term, side: int, samples: Samples) -> tuple[Term, Term]:
    """The rate, and the term with each exponential of x written as a power of u."""
    exponentials = [part for part in parts(term) if part.op == "exp" and part.mentions(x)]
    slopes = [canonical(derivative(each.args[0], x)) for each in exponentials]
    ratios = [ratio for slope in slopes if (ratio := constant(slope / slopes[0])) is not None]
    if slopes[0].mentions(x) or len(ratios) < len(slopes):
        raise ProofError("its exponentials are not powers of one another")
    unit = Fraction(-side * clear_sign(slopes[0], samples), lcm(*(ratio.denominator for ratio in ratios)))
    if not unit or max(abs(ratio / unit) for ratio in ratios) > _HIGHEST_POWER:
        raise ProofError("its exponentials are not low powers of one another")
    powers = {
        each: normal_form(substitute(each, {x: ZERO}), samples).right * product([(_U, int(ratio / unit))])
        for each, ratio in zip(exponentials, ratios, strict=True)
    }
    return canonical(unit * slopes[0]), replace(term, powers)


def _logarithms(term: Term) -> list[Term]:
    return [atom for atom in atoms(term) if atom.op == "log" and atom.mentions(_U)]


def _split_logarithm(logarithm: Term, log_of_u: Term, points: Samples) -> Term:
    """The logarithm as a sum over its argument's factors. Only u itself can vanish with u."""
    weight, powers = oriented_factors(logarithm.args[0], points)
    logs = (k * (log_of_u if factor == _U else log(factor)) for factor, k in powers)
    return reduce(add, logs, ZERO if abs(weight) == 1 else log(abs(weight)))


def _rational_integral(ratio: Term, x: Term, samples: Samples) -> Term:
    """The antiderivative in u. SymPy sees a letter for each other atom, since it would rewrite them."""
    from ada_verify.proofs.rules import sympy_bridge

    ratio = canonical(ratio)
    letters = {atom: variable(f"_c{place}") for place, atom in enumerate(atoms(ratio)) if atom != _U}
    if any(atom.mentions(_U) or atom.mentions(x) for atom in letters):
        raise ProofError("it is not a rational function of one exponential")
    found = sympy_bridge.rational_antiderivative(replace(ratio, letters), _U)
    found = substitute(found, {letter: atom for atom, letter in letters.items()})
    require_divisors(found, _U, samples)
    return found
