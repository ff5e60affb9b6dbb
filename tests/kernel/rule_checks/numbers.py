"""The rules that compute: z3's arithmetic, rational identities and enclosures."""

from contextlib import suppress
from fractions import Fraction

import pytest
from extreme_cases import NUMERIC, RATIONAL, TINY, number, term
from mpmath_oracle import TIE, Oracle, Undecided, inexact, is_exact, mp

from ada_verify.kernel.algebra import algebra
from ada_verify.kernel.arithmetic import arithmetic
from ada_verify.kernel.enclosure import enclosure, interval
from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import PI, all_of, between, clip, equal, implies, integer, real, reals
from ada_verify.kernel.terms import as_term, make, subterms

x, y = reals("x y")


def as_fraction(value):
    if is_exact(value):
        return value
    if abs(mp.mag(value)) > 2000:
        raise Undecided
    with mp.workprec(200):
        return int(mp.sign(value)) * (+value).man * Fraction(2) ** (+value).exp


def description(part, oracle):
    """A true proposition that pins down the value of `part`."""
    value = oracle(part)
    if is_exact(value):
        return equal(part, value) & (integer(part) if value.denominator == 1 else ~integer(part))
    middle = as_fraction(value)
    return between(middle - abs(middle) * TINY, part, middle + abs(middle) * TINY)


def check_arithmetic(random):
    """z3 must not rule out the true values of a formula's parts, and must find them if they are rational."""
    method = random.choice(["linear", "mixed", "polynomial"])
    oracle = Oracle({"x": number(random), "y": number(random)}, undefined=number(random))
    facts = []
    for _ in range(4):
        with suppress(Undecided):
            formula = term(random, [x, y, PI, real(clip(x))])
            facts += [description(part, oracle) for part in subterms(formula) if part.op != "clip"]
    with pytest.raises(KernelError):
        arithmetic(~all_of(*facts), method=method)
    formula = term(random, [x, y, real(clip(x)), y**2], ["add", "sub", "mul", "neg", "abs", "min", "max"])
    point = all_of(description(x, oracle), description(y, oracle))
    return arithmetic(implies(point, equal(formula, oracle(formula))))


def check_algebra(random):
    """Identities are accepted, and whatever is accepted holds at points that include each divisor's zeros."""
    u, v = (term(random, [x, y], [*RATIONAL, "exp"], depth=random.choice([1, 2])) for _ in range(2))
    identities = [(u * v / v, u), ((u + v) ** 2 - v**2, u * (u + 2 * v)), (u / v - 1, (u - v) / v)]
    identities += [(-(u**3), u * u * -u), (u**0 + v, 1 + v), (1 / u + 1 / v, (u + v) / (u * v))]
    left, right = random.choice(identities)
    is_altered = random.random() < 0.3
    if is_altered:
        right = random.choice([right + TINY, right * (1 + TINY), -right, u])
    try:
        theorem = algebra(left, right)
    except KernelError as error:
        if is_altered or "always 0" in str(error):
            return None
        raise
    for _ in range(4):
        with suppress(Undecided):
            oracle = Oracle({"x": number(random), "y": number(random)}, undefined=number(random))
            assert oracle(theorem.conclusion), (theorem.conclusion, oracle)
    return theorem


def check_enclosure(random):
    """The formula is defined and inside its enclosure at the box's corners, at its middle and at 0."""
    formula, bits = term(random, [x, x, y, PI], NUMERIC, random.choice([1, 2])), random.choice([8, 53, 128])
    box = {each: tuple(sorted([number(random), number(random)])) for each in (x, y)}
    if random.random() < 0.3:
        box[y] = (box[y][0], box[y][0])
    try:
        low, high = (mp.ldexp(*map(int, end.man_exp())) for end in interval(formula, box, bits=bits))
    except KernelError:
        return None
    xs, ys = ([a, b, (a + b) / 2, min(max(a, Fraction(0)), b)] for a, b in box.values())
    oracles = [Oracle({"x": at_x, "y": at_y}) for at_x, at_y in [*zip(xs, ys, strict=True), (xs[0], ys[1])]]
    for value in (inexact(oracle(formula)) for oracle in oracles):
        assert low - abs(low) * TIE <= value <= high + abs(high) * TIE, (formula, box, bits)
    sides = [formula, as_term(random.choice([number(random), as_fraction(low), as_fraction(high)]))]
    random.shuffle(sides)
    try:
        theorem = enclosure(make(random.choice(["le", "lt"]), *sides), box, bits=bits)
    except KernelError:
        return None
    for oracle in [*oracles, Oracle({"x": number(random), "y": number(random)})]:
        assert oracle(theorem.conclusion), (theorem.conclusion, oracle)
    return theorem
