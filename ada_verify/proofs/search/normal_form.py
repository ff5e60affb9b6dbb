"""Rewriting a term so that its atoms are independent, and polynomial arithmetic sees every identity.

Logarithms and roots are split over irreducible factors, powers become exponentials, and exponentials become
products of independent ones. Which factors are positive is guessed from samples and proved later.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from math import floor, lcm, prod

from flint import fmpz

from ada_verify.kernel import laws
from ada_verify.kernel.syntax import Phi, equal, exp, log, sqrt
from ada_verify.kernel.terms import Term, as_term
from ada_verify.kernel.theorem import modus_ponens
from ada_verify.proofs.rules import function_laws
from ada_verify.proofs.rules.logic import both, where
from ada_verify.proofs.search.equations import Equation, unchanged
from ada_verify.proofs.search.goals import Goal, Proof, deduce
from ada_verify.proofs.search.polynomials import (
    Powers,
    atoms,
    canonical,
    coefficients,
    combinations,
    factors,
    is_rational_operation,
    monomials,
    product,
)
from ada_verify.proofs.search.sample_points import POSITIVE, Samples
from ada_verify.proofs.search.terms import ONE, ZERO, parts, simplest_first

# exp(k u) is written as a power of exp(u) only if k is at most this.
_LARGEST_POWER = 40
# The root of a number is split into the roots of its primes only if there are at most this many.
_MOST_PRIME_ROOTS = 2
# Rewriting the exponentials can reveal new relations, so it is repeated up to this many times.
_ROUNDS = 3


@cache
def normal_form(term: Term, samples: Samples) -> Equation:
    equation = _simplified(term, samples)
    for _ in range(_ROUNDS):
        rebased = equation.then(_with_independent_exponentials)
        if rebased.right == equation.right:
            break
        equation = rebased.then(lambda t: _simplified(t, samples))
    return equation


def identical(goal: Goal, left: Term, right: Term) -> Proof:
    """Prove that two terms are equal, because they have the same normal form."""
    vanishing = yield from normal_form(right - left, goal.samples).proof(goal)
    return deduce(equal(left, right), vanishing, about=[left, right])


def oriented_factors(term: Term, samples: Samples) -> tuple[Fraction, Powers]:
    """As `factors`, but each factor that is never positive at the samples is negated."""
    weight, powers = factors(term)
    turned = [samples.sign(factor).direction < 0 for factor, _ in powers]
    flips = sum(k for (_, k), turn in zip(powers, turned, strict=True) if turn)
    oriented = [(canonical(-f) if turn else f, k) for (f, k), turn in zip(powers, turned, strict=True)]
    return -weight if flips % 2 else weight, oriented


@cache
def _simplified(term: Term, samples: Samples) -> Equation:
    equation = _with_normal_atoms(term, samples).then(_expanded)
    while squares := {part: _power_of_root(part) for part in _outer_powers_of_roots(equation.right)}:
        equation = equation.then(lambda t: Equation.inside(t, squares)).then(_expanded)
    return equation


def _expanded(term: Term) -> Equation:
    return Equation.by_algebra(term, canonical(term))


def _with_normal_atoms(term: Term, samples: Samples) -> Equation:
    return Equation.inside(
        term,
        {
            atom: _normal_atom(atom, samples)
            for atom in atoms(term)
            if atom.args and atom.op not in ("apply", "if")
        },
    )


@cache
def _normal_atom(atom: Term, samples: Samples) -> Equation:
    equation = Equation.inside(atom, {argument: _simplified(argument, samples) for argument in atom.args})
    if is_rational_operation(equation.right) or atom.op not in _RULES:
        return equation
    step = _RULES[atom.op](equation.right, samples)
    if not step.changes:
        return equation
    return equation.then(lambda _: step).then(lambda t: _with_normal_atoms(t, samples))


def _outer_powers_of_roots(term: Term) -> list[Term]:
    if not is_rational_operation(term):
        return []
    if term.op == "pow" and term.args[0].op == "sqrt":
        return [term]
    return [power for argument in term.args for power in _outer_powers_of_roots(argument)]


@cache
def _power_of_root(power: Term) -> Equation:
    root, (half, odd) = power.args[0], divmod(int(power.args[1].label), 2)
    right = product([(root.args[0], half), (root, odd)])

    def argument(goal: Goal) -> Proof:
        return deduce(equal(power, right), (yield goal.needs(root.args[0] >= 0)), about=root.args)

    return Equation(power, right, argument)


def _primes(number: Fraction) -> Powers:
    """The prime factors of a fraction. Only small primes are looked for."""
    return [
        (as_term(int(prime)), sign * int(k))
        for whole, sign in ((abs(number.numerator), 1), (number.denominator, -1))
        for prime, k in (fmpz(whole).factor(trial_limit=200) if whole < 10**30 else [(whole, 1)])
    ]


def _split(term: Term, samples: Samples, is_clear: Callable[[Term], bool]) -> tuple[Powers, Term]:
    """The factors whose sign is clear, and the product of the others."""
    weight, powers = oriented_factors(term, samples)
    unclear = product([(f, k) for f, k in powers if not is_clear(f)], Fraction(1 if weight > 0 else -1))
    return _primes(weight) + [(f, k) for f, k in powers if is_clear(f)], canonical(unclear)


def _logarithm(atom: Term, samples: Samples) -> Equation:
    (argument,) = atom.args
    if argument == ZERO:
        return unchanged(atom)
    powers, rest = _split(argument, samples, lambda factor: samples.sign(factor) == POSITIVE)
    if rest.op == "number" and rest != ONE:
        return unchanged(atom)
    if not powers and rest != ONE:
        return unchanged(atom)
    leaves = powers + [(rest, 1)] * (rest != ONE)
    return _log_of_product(argument, leaves)


def _log_of_product(argument: Term, powers: Powers) -> Equation:
    """log(argument) as a sum, where `argument` is the product of the powers."""
    whole, total = ONE, _log_of_factor(ONE)
    for base, k in sorted(powers, key=lambda power: power[1] < 0):
        factor, single = base, _log_of_factor(base)
        if abs(k) > 1:
            factor, single = base ** abs(k), _log_of_power(base, abs(k), single)
        if whole == ONE and k > 0:
            whole, total = factor, single
        elif k:
            whole, total = _log_of_pair(whole, factor, k > 0, total, single)
    return Equation.inside(log(argument), {argument: Equation.by_algebra(argument, whole)}).then(
        lambda _: total
    )


def _log_of_pair(u: Term, v: Term, multiply: bool, *logs: Equation) -> tuple[Term, Equation]:
    law = function_laws.log_of_product if multiply else function_laws.log_of_quotient
    whole, total = (u * v, log(u) + log(v)) if multiply else (u / v, log(u) - log(v))
    step = Equation.by_law(log(whole), total, lambda: where(law(), a=u, b=v))
    return whole, step.then(lambda t: Equation.inside(t, {equation.left: equation for equation in logs}))


def _log_of_power(base: Term, k: int, single: Equation) -> Equation:
    step = Equation.by_law(
        log(base**k), k * log(base), lambda: where(function_laws.log_of_power(), a=base, b=k)
    )
    return step.then(lambda t: Equation.inside(t, {log(base): single}))


def _log_of_factor(factor: Term) -> Equation:
    match factor.op, factor.args:
        case "exp", (u,):
            return Equation.by_law(log(factor), u, lambda: where(function_laws.log_of_exp(), a=u))
        case "sqrt", (u,):
            return Equation.by_law(log(factor), log(u) / 2, lambda: where(function_laws.log_of_root(), a=u))
    return (
        Equation.by_law(log(ONE), ZERO, function_laws.log_of_one) if factor == ONE else unchanged(log(factor))
    )


def _exp_as_product(atom: Term, powers: Powers) -> Equation:
    """The exponential equals the product of the powers, since both are positive and have one logarithm."""
    whole = product(powers)

    def argument(goal: Goal) -> Proof:
        logs = _log_of_product(whole, powers).then(lambda t: Equation.by_algebra(t, atom.args[0]))
        premise = both((yield goal.needs(whole > 0)), (yield from logs.proof(goal)))
        return modus_ponens(where(function_laws.exp_by_log(), a=whole, b=atom.args[0]), premise)

    return Equation(atom, whole, argument)


def _constant_term(polynomial: Term) -> Fraction:
    return next((weight for weight, unknowns in monomials(polynomial) if not unknowns), Fraction(0))


def _exponential(atom: Term, samples: Samples) -> Equation:
    """Takes whole and half multiples of logarithms, and a constant, out of the exponent."""
    (rest,) = atom.args
    powers: Powers = []
    for inner in atoms(rest):
        weights = coefficients(rest, inner) if inner.op == "log" else {}
        weight = _constant_term(weights[1]) if max(weights, default=0) == 1 else Fraction(0)
        if 0 < abs(weight) <= _LARGEST_POWER:
            half = weight.denominator == 2
            whole = floor(weight) if half else int(weight)
            powers += [(inner.args[0], whole)] * (whole != 0) + [(sqrt(inner.args[0]), 1)] * half
            rest = canonical(rest - (weight if half else whole) * inner)
    shift = _constant_term(rest)
    if shift and rest.free:
        powers.append((exp(shift), 1))
        rest = canonical(rest - shift)
    if not powers and rest != ZERO:
        return unchanged(atom)
    return _exp_as_product(atom, powers + [(exp(rest), 1)] * (rest != ZERO))


def _with_independent_exponentials(term: Term) -> Equation:
    """With exp(a + b) as exp(a) exp(b) beside those two, and with exp(x) as exp(x/2)^2 beside that."""
    found = sorted((part for part in parts(term) if part.op == "exp"), key=simplest_first)
    if len(found) < 2:
        return unchanged(term)
    weights = dict(zip(found, combinations([atom.args[0] for atom in found]), strict=True))
    weights = {
        atom: row
        for atom, row in weights.items()
        if all(max(abs(w.numerator), w.denominator) <= _LARGEST_POWER for w in row.values())
    }
    scale: dict[Term, int] = {}
    for row in weights.values():
        scale |= {base: lcm(scale.get(base, 1), weight.denominator) for base, weight in row.items()}
    products = {
        atom: [
            (exp(canonical(base / scale[base])), int(weight * scale[base])) for base, weight in row.items()
        ]
        for atom, row in weights.items()
    }
    if any(abs(k) > _LARGEST_POWER for powers in products.values() for _, k in powers):
        return unchanged(term)
    return Equation.inside(term, {atom: _exp_as_product(atom, powers) for atom, powers in products.items()})


def _root(atom: Term, samples: Samples) -> Equation:
    (square,) = atom.args
    right = ZERO
    if square != ZERO:
        powers, rest = _split(square, samples, lambda factor: samples.sign(factor).direction > 0)
        if not powers and rest != ONE:
            return unchanged(atom)
        halves: Powers = [(sqrt(rest), 1)] * (rest != ONE)
        odd = [(base, k) for base, k in powers if base.op == "number" and k % 2]
        if len(odd) > _MOST_PRIME_ROOTS:
            together = as_term(prod(base.label for base, _ in odd))
            powers = [(base, k - ((base, k) in odd)) for base, k in powers] + [(together, 1)]
        for base, k in powers:
            if base.op == "exp":
                halves.append((exp(base.args[0] / 2), k))
            else:
                halves += [(base, int(k / 2)), (sqrt(base), k - 2 * int(k / 2))]
        right = product(halves)

    def argument(goal: Goal) -> Proof:
        vanishing = yield from normal_form(right * right - square, samples).proof(goal)
        return deduce(equal(atom, right), vanishing, (yield goal.needs(right >= 0)), about=[square, right])

    return Equation(atom, right, argument)


def _power(atom: Term, samples: Samples) -> Equation:
    base, exponent = atom.args
    if base == ZERO and samples.sign(exponent) == POSITIVE:
        return Equation.by_law(atom, ZERO, lambda: where(laws.POWER_OF_ZERO, b=exponent))
    if samples.sign(base) != POSITIVE:
        return unchanged(atom)
    right = exp(exponent * log(base))
    return Equation.by_law(atom, right, lambda: where(laws.POWER_OF_POSITIVE, a=base, b=exponent))


def _normal_probability(atom: Term, samples: Samples) -> Equation:
    """Phi(u) as 1 - Phi(-u) for a positive u. In that form, rounding cannot hide a small tail."""
    (u,) = atom.args
    if u == ZERO:
        half = as_term(Fraction(1, 2))
        return Equation.by_law(atom, half, lambda: deduce(equal(atom, half), function_laws.phi_of_zero()))
    if (samples.sign(u).direction or factors(u)[0]) < 0 or not any(x > 0 for x in samples.values(u)):
        return unchanged(atom)
    return Equation.by_law(atom, 1 - Phi(-u), lambda: where(function_laws.phi_of_opposite(), a=u))


def _error_function(atom: Term, samples: Samples) -> Equation:
    (u,) = atom.args
    return Equation.by_law(atom, 2 * Phi(sqrt(2) * u) - 1, lambda: where(laws.ERF_BY_PHI, a=u))


_RULES = {
    "log": _logarithm,
    "exp": _exponential,
    "sqrt": _root,
    "pow": _power,
    "Phi": _normal_probability,
    "erf": _error_function,
}
