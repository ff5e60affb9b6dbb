"""Seeded numbers, terms, functions and distributions, with literals at which arithmetic may break."""

from fractions import Fraction

from ada_verify.kernel.signature import SIGNATURE
from ada_verify.kernel.sorts import REAL, any_sort
from ada_verify.kernel.terms import as_term, make

ORDINARY = [Fraction(each) for each in (0, 0, 1, 1, -1, 2, -2, 3, -3, "1/2", "-1/2", "1/3", "5/2")]
# A float holds no odd integer past 2^53, and a machine word no integer past 2^64.
LARGE_INTEGERS = [Fraction(each) for each in (2**53 + 1, 2**53 + 2, 2**64 - 1, 2**64, 2**64 + 1, 10**30 + 1)]
TINY = Fraction(1, 10**30)
EXTREME = [*LARGE_INTEGERS, TINY, 1 + TINY, 1 - TINY, 2**53 + Fraction(1, 2), Fraction(10**31, 3)]
EXTREME += [-each for each in EXTREME]
# These overflow and underflow a float.
BEYOND_FLOATS = [Fraction(10**400 + 1), Fraction(-1, 10**400)]
COUNTS = [Fraction(each) for each in (0, 1, 2, 3, 4, -1, "5/2")]

A, B = any_sort("a"), any_sort("b")
OUTCOMES = [Fraction(each) for each in range(3)]
# Counts stay below 5, so these decide any quantifier over indices or over the steps of an induction.
POINTS = {A: OUTCOMES, B: OUTCOMES, REAL: [Fraction(half, 2) for half in range(-6, 10)]}

NUMERIC = [op for op, sorts in SIGNATURE.items() if set(sorts) == {REAL} and sorts[1:]]
RATIONAL = ["add", "sub", "mul", "div", "neg", "pow"]


def number(random):
    return random.choice(EXTREME + BEYOND_FLOATS if random.random() < 0.4 else ORDINARY)


def number_within_floats(random):
    return random.choice(EXTREME if random.random() < 0.4 else ORDINARY)


def term(random, leaves, operations=NUMERIC, depth=2):
    """A formula in these leaves and in literals. Most exponents are literals, as they are in practice."""
    if depth == 0 or random.random() < 0.15:
        return random.choice(leaves) if random.random() < 0.7 else as_term(number(random))
    op = random.choice(operations)
    parts = [term(random, leaves, operations, depth - 1) for _ in SIGNATURE[op][1:]]
    if op == "pow" and random.random() < 0.8:
        parts[1] = as_term(number(random))
    return make(op, *parts)


def table(random, value=number):
    """A function of a number or an outcome, which takes five generated values."""
    values = [value(random) for _ in range(5)]
    return lambda x: values[int(2 * x) % 5]


def distribution(random):
    weights = [abs(number(random)) for _ in OUTCOMES]
    weights[random.randrange(len(OUTCOMES))] += 1
    return [(outcome, weight / sum(weights)) for outcome, weight in zip(OUTCOMES, weights, strict=True)]
