"""Writing a term as a sum of products, to integrate it, to sum it or to show it as people write it."""

from collections import defaultdict
from contextlib import suppress
from fractions import Fraction
from functools import cache, reduce
from operator import add
from typing import NamedTuple

from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import Phi, exp, log, sqrt
from ada_verify.kernel.terms import Term
from ada_verify.proofs.search.equations import Equation, unchanged
from ada_verify.proofs.search.normal_form import identical, normal_form, oriented_factors
from ada_verify.proofs.search.polynomials import (
    Powers,
    atoms,
    canonical,
    coefficients,
    factors,
    monomials,
    product,
)
from ada_verify.proofs.search.sample_points import Samples
from ada_verify.proofs.search.terms import ZERO, parts, size


class Exponent(NamedTuple):
    """The coefficients of an exponent of the form quadratic x^2 + linear x."""

    quadratic: Term
    linear: Term


def summands_of(term: Term, samples: Samples) -> list[tuple[Fraction, Powers]]:
    """Each monomial of the normal form's numerator, over the factors of its denominator."""
    form = normal_form(term, samples).right
    if form == ZERO or monomials(form):
        return monomials(form)
    scale, below = oriented_factors(form.args[1], samples)
    found = []
    for weight, above in monomials(form.args[0]):
        powers = dict(above)
        powers |= {factor: powers.get(factor, 0) - k for factor, k in below}
        found.append((weight / scale, [(factor, k) for factor, k in powers.items() if k]))
    return found


def _exponent(powers: Powers) -> Term:
    return canonical(reduce(add, (k * atom.args[0] for atom, k in powers if atom.op == "exp"), ZERO))


def exponential_polynomial(
    term: Term, x: Term, samples: Samples
) -> tuple[dict[Exponent, dict[int, Term]], Term]:
    """The coefficient of each x^k exp(exponent) in the term, and the sum of what has no such form."""
    found: dict[Exponent, dict[int, Term]] = defaultdict(lambda: defaultdict(lambda: ZERO))
    rest = ZERO
    for weight, powers in summands_of(term, samples):
        moving = [(factor, k) for factor, k in powers if factor.mentions(x)]
        exponent, degree = coefficients(_exponent(moving), x), dict(moving).get(x, 0)
        is_quadratic = max(exponent, default=3) <= 2 and not any(c.mentions(x) for c in exponent.values())
        if is_quadratic and degree >= 0 and all(factor == x or factor.op == "exp" for factor, _ in moving):
            fixed = [power for power in powers if power not in moving]
            fixed += [(exp(canonical(exponent[0])), 1)] if exponent.get(0, ZERO) != ZERO else []
            polynomial = found[Exponent(*(canonical(exponent.get(k, ZERO)) for k in (2, 1)))]
            polynomial[degree] = canonical(polynomial[degree] + product(fixed, weight))
        else:
            rest = product(powers, weight) if rest == ZERO else rest + product(powers, weight)
    return found, rest


@cache
def tidied(term: Term, samples: Samples) -> Term:
    """The shortest of a few ways to write the term's normal form."""
    with suppress(KernelError):
        terms = summands_of(term, samples)
        grouped: dict[tuple[tuple[Term, int], ...], Term] = defaultdict(lambda: ZERO)
        for weight, powers in terms:
            key = tuple((atom, k) for atom, k in powers if atom.op in ("exp", "log", "Phi", "apply"))
            grouped[key] += product([power for power in powers if power not in key], weight)
        collected = [
            (weight, [*powers, *key])
            for key, c in grouped.items()
            for weight, powers in [oriented_factors(c, samples)]
        ]
        ways = [_written(way, samples) for way in (terms, collected)]
        weight, powers = oriented_factors(normal_form(term, samples).right, samples)
        if len(powers) > 1 or any(k != 1 for _, k in powers):
            ways.append(_written([(weight, powers)], samples))
        return min([*ways, term], key=_length)
    return term


def _length(term: Term) -> int:
    return size(term) + sum(part.op == "number" and part.label < 0 for part in parts(term))


def tidying(term: Term, samples: Samples) -> Equation:
    tidy = tidied(term, samples)
    return unchanged(term) if tidy == term else Equation(term, tidy, lambda goal: identical(goal, term, tidy))


def _written(summands: list[tuple[Fraction, Powers]], samples: Samples) -> Term:
    """The summands as one term. Positive ones come first, and logarithms of equal weight are joined."""
    total = ZERO
    for weight, powers in sorted(_with_logs_joined(summands), key=lambda summand: summand[0] < 0):
        if total == ZERO:
            total = _product(powers, weight, samples)
        else:
            summand = _product(powers, abs(weight), samples)
            is_added = (weight > 0) != (summand.op == "neg")
            summand = summand.args[0] if summand.op == "neg" else summand
            total = total + summand if is_added else total - summand
    return total


def _with_logs_joined(summands: list[tuple[Fraction, Powers]]) -> list[tuple[Fraction, Powers]]:
    groups: dict[tuple[Fraction, tuple[tuple[Term, int], ...]], Powers] = defaultdict(list)
    joined = []
    for weight, powers in summands:
        logs = [atom for atom, k in powers if atom.op == "log" and k == 1]
        if len(logs) == 1:
            others = tuple(power for power in powers if power[0] != logs[0])
            groups[abs(weight), others].append((logs[0].args[0], 1 if weight > 0 else -1))
        else:
            joined.append((weight, powers))
    for (weight, others), inner in groups.items():
        sign = 1 if any(k > 0 for _, k in inner) else -1
        joined.append((sign * weight, [*others, (log(product([(u, sign * k) for u, k in inner])), 1)]))
    return joined


def _product(powers: Powers, weight: Fraction, samples: Samples) -> Term:
    """The product, with its exponentials joined, its roots joined, and exp(c log u) written as u^c."""
    outside, root, weight = _with_one_root(powers, weight, samples)
    found = [(_inside(factor, samples), k) for factor, k in outside if factor.op != "exp"] + root
    exponent = _exponent(powers)
    bases: dict[Term, Powers] = defaultdict(list)
    for atom in atoms(exponent):
        weights = coefficients(exponent, atom) if atom.op == "log" else {}
        if max(weights, default=0) == 1 and not any(inner.op == "log" for inner in atoms(weights[1])):
            side = -1 if oriented_factors(weights[1], samples)[0] < 0 else 1
            bases[canonical(side * weights[1])].append((tidied(atom.args[0], samples), side))
            exponent = canonical(weights.get(0, ZERO))
    for power, inner in bases.items():
        side = 1 if any(k > 0 for _, k in inner) else -1
        found.append((product([(u, side * k) for u, k in inner]) ** tidied(power, samples), side))
    return product(found + [(exp(tidied(exponent, samples)), 1)] * (exponent != ZERO), weight)


def _with_one_root(powers: Powers, weight: Fraction, samples: Samples) -> tuple[Powers, Powers, Fraction]:
    """The factors outside a single square root, that root, and the weight.

    For example, a/sqrt(a b) becomes sqrt(a/b), and sqrt(-log(u)) becomes sqrt(log(1/u)).
    """
    outside, inside = {factor: k for factor, k in powers if factor.op != "sqrt"}, []
    for root, k in (power for power in powers if power[0].op == "sqrt"):
        (base,) = root.args
        if base.op == "neg" and base.args[0].op == "log":
            flipped = log(tidied(1 / base.args[0].args[0], samples))
            outside[flipped] = outside.pop(base.args[0], 0)
            base, weight = flipped, -weight if outside[flipped] % 2 else weight
        if base.op == "number":
            if (weight.numerator if k < 0 else weight.denominator) % base.label == 0:
                weight, k = weight * base.label**k, -k
        elif outside.get(base, 0) * k < 0:
            outside[base], k = outside[base] + k, -k
        inside.append((base, k))
    side = 1 if any(k > 0 for _, k in inside) else -1
    scale, inner = factors(product([(base, side * k) for base, k in inside]))
    joined = [(sqrt(_product(inner, scale, samples)), side)] if inside else []
    return [(factor, k) for factor, k in outside.items() if k], joined, weight


def _inside(factor: Term, samples: Samples) -> Term:
    if factor.op == "Phi":
        return Phi(tidied(factor.args[0], samples))
    return _written(monomials(factor), samples) if factor.op in ("add", "sub") else factor
