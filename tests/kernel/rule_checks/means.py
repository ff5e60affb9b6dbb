"""The rules for sums and means."""

from fractions import Fraction

import mpmath
from extreme_cases import COUNTS, EXTREME, NUMERIC, OUTCOMES, POINTS, TINY, distribution, number, table, term
from mpmath_oracle import Oracle, exp, indices, inexact, mp

from ada_verify.kernel.averages import bounded_is_integrable, change_order, gaussian_integral, pointwise
from ada_verify.kernel.sorts import REAL, UNIT, KernelError, distributions, functions
from ada_verify.kernel.syntax import Phi, clip, expect, fn, if_else, indicator, real, reals, total
from ada_verify.kernel.terms import as_term, variable

a, c, i, j, m, n = reals("a c i j m n")
D, E = (variable(name, distributions(REAL)) for name in "DE")
f, g = (variable(name, functions(REAL, REAL)) for name in "fg")
score = variable("score", functions(REAL, REAL, UNIT))


def generated_oracle(random):
    values = {"a": number(random), "m": random.choice(COUNTS), "n": random.choice(COUNTS)}
    values |= {"D": distribution(random), "E": distribution(random), "f": table(random), "g": table(random)}
    values["score"] = table(random, lambda random: table(random, lambda random: abs(number(random)) % 1))
    return Oracle(values, POINTS, undefined=number(random))


def mean_over(extent, point, body):
    return total(point, extent, body) if extent.sort == REAL else expect(point, extent, body)


def check_pointwise(random):
    """The formula need not be linear. The bound c is the least that the rule's premise allows."""
    extent, oracle = random.choice([D, n]), generated_oracle(random)
    leaves = [mean_over(extent, i, body) for body in (f(i), g(i), as_term(1))] + [a, total(i, m, f(i))]
    left = term(random, leaves, ["add", "sub", "mul", "div", "neg", "max"])
    theorem = pointwise(left <= c, i, extent)
    everywhere, conditions = theorem.conclusion.args[0].args
    if not oracle(conditions):
        return None
    at_point = everywhere.args[0](i)
    if extent == n:
        count = oracle.values["n"]
        least = count * max(oracle(at_point.args[1].args[0], i=point) for point in indices(count))
    else:
        oracle = Oracle(oracle.values, {REAL: OUTCOMES}, oracle.undefined)
        least = max(oracle(at_point.args[0], i=point) for point in OUTCOMES)
    assert oracle(everywhere, c=least), left
    assert oracle(theorem.conclusion, c=least), (left, oracle)
    return theorem


def check_change_of_order(random):
    outer, inner = random.choice([D, n]), random.choice([E, m, D, n, i])
    body = term(random, [score(i, j), indicator(i < j + a), score(j, i), a, j], ["add", "mul", "max", "div"])
    try:
        theorem = change_order(mean_over(outer, i, mean_over(inner, j, body)))
    except KernelError:
        return None
    assert theorem.conclusion.args[1].args[0] == inner
    assert generated_oracle(random)(theorem.conclusion), theorem.conclusion
    return theorem


def check_bounded(random):
    """What counts as bounded is not much larger very near 0, or very far out, than it is nearer 1."""
    leaves = [i, a, real(clip(i)), real(clip(i)), Phi(i), indicator(i > 0), if_else(i > 0, 1, i)]
    leaves += [total(j, 2, i * j), total(j, 2, j * indicator(i > 0)), expect(j, D, i * j)]
    body = term(random, leaves, NUMERIC, random.choice([1, 2]))
    try:
        theorem = bounded_is_integrable(D, fn(i, body))
    except KernelError:
        return None
    oracle = generated_oracle(random)

    def largest(*points):
        return max(abs(inexact(oracle(body, i=sign * point))) for point in points for sign in (1, -1))

    near = largest(Fraction(0), Fraction(1, 2), Fraction(1), Fraction(40))
    assert largest(TINY**20, Fraction(2**90)) <= 1000 * (1 + near), body
    return theorem


def check_gaussian_integral(random):
    """Against quadrature around the integrand's peak, which may be very far out and very narrow."""
    mean, deviation = (random.choice(EXTREME if random.random() < 0.5 else COUNTS[1:5]) for _ in range(2))
    deviation, power = abs(deviation), random.randrange(5)
    rate = random.choice([0, TINY, Fraction(-3, 2), Fraction(2, 3), 2**53 + 1]) / deviation
    peak, start = mean + rate * deviation**2, random.choice([None, Fraction(-1), Fraction(1, 3), Fraction(2)])
    above, strictly = None if start is None else peak + deviation * start, random.random() < 0.5
    theorem = gaussian_integral(
        as_term(mean),
        as_term(deviation),
        power=power,
        rate=as_term(rate),
        above=None if above is None else as_term(above),
        strictly=strictly,
    )
    premise, conclusion = theorem.conclusion.args
    integral, value = conclusion.args[1].args
    oracle = Oracle()
    assert oracle(premise)
    if above:
        assert (oracle(integral.args[1](above)) == 0) == strictly

    def integrand(z):
        at = peak + deviation * Fraction(z)
        return inexact(at**power) * inexact(exp(rate * at - ((at - mean) / deviation) ** 2 / 2))

    at_3 = peak + 3 * deviation
    assert mp.almosteq(
        inexact(oracle(integral.args[1](at_3))), inexact(at_3**power) * inexact(exp(rate * at_3)), 1e-30, 0
    )
    scale = max(abs(integrand(z)) for z in (-1, 1))
    panels = [-10, 0, 10] if start is None else [float(start), 10]
    area = mpmath.fp.quad(lambda z: float(integrand(z) / scale), panels, maxdegree=4)
    assert abs(inexact(oracle(value)) * mp.sqrt(2 * mp.pi) / scale - area) < 1e-8, theorem.conclusion
    return theorem
