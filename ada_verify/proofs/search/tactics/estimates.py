"""Replacing exp, log or Phi by a Taylor or Padé bound. The search proves each bound when it first uses it."""

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from math import factorial, floor, lcm, log10
from operator import add
from typing import NamedTuple

from ada_verify.kernel.syntax import TRUE, Phi, equal, exp, log, phi, sqrt
from ada_verify.kernel.terms import Term, as_term, variable
from ada_verify.kernel.theorem import Theorem, instantiate, remark
from ada_verify.notation import sentence
from ada_verify.proofs.rules.function_laws import mean_beyond
from ada_verify.proofs.search.goals import Attempt, Goal, Proof, aside, cut, deduce
from ada_verify.proofs.search.normal_form import identical
from ada_verify.proofs.search.numeric import Ball, evaluator, fraction
from ada_verify.proofs.search.polynomials import (
    Powers,
    atoms,
    canonical,
    coefficients,
    constant,
    monomials,
    product,
)
from ada_verify.proofs.search.terms import ONE, ZERO, compare, conditions, replace, signed, slack

# Logarithms are joined only if the ratio of their coefficients has terms of at most this size.
_LARGEST_POWER = 12


class Decomposition(NamedTuple):
    """A way to write a term as rest + weight * part, where `part` is one logarithm or one exponential."""

    rest: Term
    weight: Term
    part: Term


def log_decompositions(f: Term) -> list[Decomposition]:
    """The ways to join logarithms of f, whose coefficients are multiples of each other, into one."""
    weights = {atom: coefficients(f, atom) for atom in atoms(f) if atom.op == "log"}
    linear = {atom: found[1] for atom, found in weights.items() if max(found, default=0) == 1}
    found_for: dict[frozenset[Term], Decomposition] = {}
    for atom, weight in linear.items():
        if not atom.free:
            continue
        ratios = {other: ratio for other in linear if (ratio := constant(linear[other] / weight)) is not None}
        small = {o: r for o, r in ratios.items() if max(abs(r.numerator), r.denominator) <= _LARGEST_POWER}
        for group in (small, {other: ratio for other, ratio in small.items() if other.free}):
            scale = lcm(*(ratio.denominator for ratio in group.values()))
            total = reduce(add, (ratio * other for other, ratio in group.items()))
            part = log(product([(other.args[0], int(ratio * scale)) for other, ratio in group.items()]))
            found_for.setdefault(
                frozenset(group),
                Decomposition(canonical(f - weight * total), canonical(weight / scale), part),
            )
    return list(found_for.values())


def exponential_terms(f: Term) -> dict[tuple[tuple[Term, int], ...], Term]:
    """The coefficient of each product of exponentials that vary."""
    groups: dict[tuple[tuple[Term, int], ...], list[Term]] = {}
    for weight, powers in monomials(f):
        key = tuple((atom, k) for atom, k in powers if atom.op == "exp" and atom.free)
        groups.setdefault(key, []).append(product([power for power in powers if power not in key], weight))
    return {key: canonical(reduce(add, summands)) for key, summands in groups.items()}


def exp_decompositions(f: Term) -> list[Decomposition]:
    return [
        Decomposition(canonical(f - weight * product(list(powers))), weight, _joined(list(powers)))
        for powers, weight in exponential_terms(f).items()
        if powers
    ]


def _joined(powers: Powers) -> Term:
    return exp(canonical(reduce(add, (Fraction(k) * atom.args[0] for atom, k in powers))))


u = variable("u")
_BELOW, _ABOVE = -1, 1
# At most this many bounds are tried on each side of each function.
_MOST_TRIED = 3


class Approximant(NamedTuple):
    """A bound on a function of u, which holds where `condition` does."""

    bound: Term
    condition: Term = TRUE


def _taylor(x: Term, degree: int) -> Term:
    return canonical(reduce(add, (x**k / factorial(k) for k in range(degree + 1))))


_HALF = as_term(Fraction(1, 2))
_PADE_EXP = (12 + 6 * u + u**2) / (12 - 6 * u + u**2)
_PADE_LOG = 3 * (u**2 - 1) / (u**2 + 4 * u + 1)
_SMALL, _LARGE = (u > 0) & (u <= 1), u >= 1

# In each list the coarser bounds come first.
_ESTIMATES: dict[tuple[str, int], list[Approximant]] = {
    ("exp", _BELOW): [
        Approximant(ZERO),
        Approximant(ONE, u >= 0),
        Approximant(1 + u),
        Approximant(_taylor(u, 2), u >= 0),
        Approximant((2 + u) / (2 - u), u <= 0),
        Approximant(_taylor(u, 3)),
        Approximant(_taylor(u, 4), u >= 0),
        Approximant(_taylor(u, 5)),
        Approximant(_taylor(u, 7)),
    ],
    ("exp", _ABOVE): [
        Approximant(ONE, u <= 0),
        Approximant(1 / (1 - u), u < 1),
        Approximant(_taylor(u, 2), u <= 0),
        Approximant(1 + u + u**2, u <= Fraction(7, 4)),
        Approximant((2 + u) / (2 - u), (u >= 0) & (u < 2)),
        Approximant(1 / _taylor(-u, 2), u <= 0),
        Approximant((6 + 4 * u + u**2) / (6 - 2 * u), u < 3),
        Approximant(1 / _taylor(-u, 3), u <= 1),
        Approximant(_PADE_EXP, u <= 0),
        Approximant(1 / _taylor(-u, 5), u <= 2),
    ],
    ("log", _BELOW): [
        Approximant(ZERO, _LARGE),
        Approximant(1 - 1 / u, u > 0),
        Approximant(2 * (u - 1) / (u + 1), _LARGE),
        Approximant((u - 1 / u) / 2, _SMALL),
        Approximant(2 - 2 / sqrt(u), u > 0),
        Approximant((u - 1) / sqrt(u), _SMALL),
        Approximant((u - 1) * (5 * u + 1) / (2 * u * (u + 2)), u > 0),
        Approximant(_PADE_LOG, _LARGE),
    ],
    ("log", _ABOVE): [
        Approximant(ZERO, _SMALL),
        Approximant(u - 1, u > 0),
        Approximant(2 * (u - 1) / (u + 1), _SMALL),
        Approximant((u - 1 / u) / 2, _LARGE),
        Approximant(2 * sqrt(u) - 2, u > 0),
        Approximant((u - 1) / sqrt(u), _LARGE),
        Approximant((u - 1) * (u + 5) / (4 * u + 2), u > 0),
        Approximant(_PADE_LOG, _SMALL),
    ],
    ("Phi", _BELOW): [
        Approximant(ZERO),
        Approximant(_HALF, u >= 0),
        Approximant(-u * phi(u) / (1 + u**2), u <= 0),
    ],
    ("Phi", _ABOVE): [
        Approximant(ONE),
        Approximant(_HALF, u <= 0),
        Approximant(-phi(u) / u, u < 0),
        Approximant(exp(-(u**2) / 2) / 2, u <= 0),
    ],
}
_MILLS = _ESTIMATES["Phi", _ABOVE][2]
_FUNCTIONS = {"exp": exp, "log": log, "Phi": Phi}


def _polynomials(f: Term) -> Iterator[tuple[Term, dict[int, Term]]]:
    """Each exp, log or Phi in f that has standard bounds, with the coefficients of its powers in f."""
    joined = {
        decomposition.part: {0: decomposition.rest, 1: decomposition.weight}
        for decomposition in (*log_decompositions(f), *exp_decompositions(f))
    }
    inverted = {
        log(canonical(1 / part.args[0])): {0: weights[0], 1: -weights[1]}
        for part, weights in joined.items()
        if part.op == "log" and part not in atoms(f)
    }
    single = {atom: coefficients(f, atom) for atom in atoms(f) if atom.op in _FUNCTIONS and atom.free}
    yield from (joined | inverted | single).items()


def by_estimates(goal: Goal) -> Iterator[Attempt]:
    points, (_, f) = goal.samples, goal.claim.args
    for part, weights in _polynomials(f):
        for side in (_BELOW, _ABOVE):
            found = 0
            for estimate in _candidates(goal, part, side):
                bound, condition = (replace(term, {u: part.args[0]}) for term in estimate)
                rougher = _polynomial(weights, bound)
                claim = compare(ZERO, rougher, goal.claim.op == "lt")
                fits = points.allow(condition) and points.allow(claim) and points.allow(rougher <= f)
                if fits and found < _MOST_TRIED and not points.vanishes(part - bound):
                    yield Attempt(0.3 + 0.8 * found, _estimated(goal, part, weights, estimate, side))
                    found += 1


def _candidates(goal: Goal, part: Term, side: int) -> list[Approximant]:
    """The standard bounds, and the constant bound from the end of its argument's range."""
    coarsest, *finer = _ESTIMATES[part.op, side]
    values = [value.mid() for value in goal.samples.values(part.args[0]) if value.is_finite()]
    end = (max if side == _ABOVE else min)(values, default=None)
    if end is None or not 1e-3 < abs(end) < 1e3 or len(goal.variables) > 1:
        return [coarsest, *finer]
    limit = as_term(_rounded(end, side))
    there = evaluator(_FUNCTIONS[part.op](limit))({})
    if not (1e-5 < abs(there) < 1e30):
        return [coarsest, *finer]
    within = compare(u, limit, strict=False, direction=side) & (u > 0 if part.op == "log" else TRUE)
    return [coarsest, Approximant(as_term(_rounded(there, side)), within), *finer]


def _rounded(value: Ball, side: int) -> Fraction:
    """The value to three digits, rounded up if `side` is 1 and down if it is -1."""
    unit = Fraction(10) ** (floor(log10(abs(float(value)))) - 2)
    return (round(fraction(value) / unit) + side) * unit


def _polynomial(weights: dict[int, Term], x: Term) -> Term:
    return reduce(add, (w if k == 0 else w * x if k == 1 else w * x**k for k, w in weights.items()), ZERO)


def _estimated(goal: Goal, part: Term, weights: dict[int, Term], estimate: Approximant, side: int) -> Proof:
    f, bound = goal.claim.args[1], replace(estimate.bound, {u: part.args[0]})
    rougher = canonical(_polynomial(weights, bound))
    shown = yield goal.needs(compare(ZERO, rougher, goal.claim.op == "lt"))
    shown = aside(shown) if goal.samples.vanishes(rougher) else shown
    gain = canonical((_polynomial(weights, part) - rougher) / (part - bound))
    sloping = yield goal.needs(signed(gain, -side, strict=False))
    lemma = instantiate((yield from _lemma(part.op, estimate, side)), {u: part.args[0]})
    for hypothesis in lemma.hypotheses:
        lemma = cut(lemma, (yield goal.needs(hypothesis)))
    identity = yield from identical(goal, f, rougher + gain * (part - bound))
    theorem = deduce(
        goal.claim, shown, aside(sloping), aside(lemma), identity, about=[f, rougher, gain, part, bound]
    )
    return remark(
        theorem,
        sentence(
            "by the bound {} at {}", _claim(part.op, estimate, side), equal(variable("u"), part.args[0])
        ),
    )


def _claim(op: str, estimate: Approximant, side: int) -> Term:
    return compare(_FUNCTIONS[op](u), estimate.bound, strict=False, direction=side)


def _lemma(op: str, estimate: Approximant, side: int) -> Proof:
    goal = Goal.of(_claim(op, estimate, side), conditions(estimate.condition))
    return (yield from _mills(goal)) if estimate == _MILLS else (yield goal)


def _mills(goal: Goal) -> Proof:
    known: Theorem = mean_beyond(-u)
    identity = yield from identical(goal, slack(known.conclusion), -u * slack(goal.claim))
    facts = known, identity, (yield goal.needs(u < 0))
    return deduce(goal.claim, *facts, about=[*known.conclusion.args, *goal.claim.args])
