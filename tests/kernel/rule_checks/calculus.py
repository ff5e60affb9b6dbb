"""The mean value theorem, quadrature, and the limits in the fundamental theorem of calculus and in series."""

from contextlib import suppress
from fractions import Fraction

import mpmath
from extreme_cases import NUMERIC, number, number_within_floats, term
from mpmath_oracle import Oracle, Undecided, compare, inexact, mp

from ada_verify.kernel.calculus import derivative, mean_value
from ada_verify.kernel.domains import regular
from ada_verify.kernel.integrals import SignedInfinity, fundamental_theorem, inside, limit, telescoping_series
from ada_verify.kernel.quadrature import area, enclosed_integral
from ada_verify.kernel.signature import SIGNATURE
from ada_verify.kernel.sorts import REAL, KernelError
from ada_verify.kernel.syntax import exp, fn, if_else, log, phi, reals
from ada_verify.kernel.terms import as_term, make

x, y = reals("x y")
# Over a segment this short, the slope at the middle is the slope of the chord to many digits.
STEP = Fraction(1, 2**300)
# A limit is compared with the value at the first of these distances that mpmath can reach.
# None is far enough to outweigh a literal such as 10^400, so the limits that are tried have none.
DISTANCES = [mp.ldexp(1, bits) for bits in (2**205, 2**100, 2**40, 300, 205, 100)]


def check_mean_value(random):
    """Where the premises hold, the function is defined, and has the stated slope on both sides of a point."""
    f, at = fn(x, term(random, [x, x, y], depth=random.choice([1, 2]))), number_within_floats(random)
    oracle = Oracle({"y": number(random)}, {REAL: [at - STEP, at, at + STEP]}, undefined=number(random))
    try:
        theorem = mean_value(f, as_term(at - STEP), as_term(at + STEP))
    except KernelError:
        return None
    premise, somewhere = theorem.conclusion.args
    if not oracle(premise):
        return None
    _, equation = somewhere.args[0].args[0](x).args[0].args
    rise = inexact(oracle(equation.args[1], x=at))
    before, here, after = (inexact(oracle(f(x), x=point)) for point in oracle.points[REAL])
    allowed = abs(rise) * 1e-20 + abs(here) * inexact(STEP) ** 1.5 + inexact(STEP) ** 1.2
    assert abs(2 * (after - here) - rise) <= allowed, (f, oracle)
    assert abs(2 * (here - before) - rise) <= allowed, (f, oracle)
    return theorem


def operand(random, end):
    """A term with any kind of limit at `end`, which is infinite or 0."""
    large, small = (x, 1 / x) if isinstance(end, SignedInfinity) else (log(x), x)
    constant = as_term(number_within_floats(random))
    return random.choice([large, large, -large, large ** abs(constant.label), constant, constant + small])


def check_fundamental_theorem(random):
    """A limit is the value far out, whatever signs are guessed, and only finite limits give an integral."""
    end = random.choice([*SignedInfinity, *SignedInfinity, as_term(0)])
    op = random.choice([*NUMERIC, "pow", "pow", "mul"])
    F = make(op, *(operand(random, end) for _ in SIGNATURE[op][1:]))
    if random.random() < 0.15 and isinstance(end, SignedInfinity):
        rate = random.choice([as_term(number_within_floats(random)), x, -x, 1 / x])
        F = x ** number_within_floats(random) * exp(x * rate)
    oracle, premises = Oracle(undefined=number(random)), []
    lie = random.choice([None, None, None, -1, 0, 1])

    def guess(value):
        return compare(oracle(value)) if lie is None else lie

    try:
        found, smooth = limit(F, x, end, guess, premises), regular(F, x, smooth=True)
    except KernelError:
        return None
    if not all(map(oracle, premises)):
        return None
    value = value_near(end, F, smooth, oracle)
    if isinstance(found, SignedInfinity):
        # The logarithm of a logarithm is only about 140 at the largest distance.
        assert value * found.value > 100, (F, end)
    else:
        expected = inexact(oracle(found))
        assert abs(value - expected) <= 1e-6 * (1 + abs(expected)), (F, end)
    return check_rise(F, end, found, guess, oracle)


def value_near(end, F, smooth, oracle):
    for distance in DISTANCES:
        near = end.value * distance if isinstance(end, SignedInfinity) else 1 / distance
        with suppress(Undecided):
            if not oracle(smooth, x=near):
                break
            return inexact(oracle(F, x=near))
    raise Undecided


def check_rise(F, end, found, guess, oracle):
    """The rule's integral between `end` and a point on its side of 0 is the difference of the two values."""
    other = as_term(-2 if end is SignedInfinity.NEGATIVE else 2)
    low, high = (other, end) if end is SignedInfinity.POSITIVE else (end, other)
    cuts = [cut for cut in (low, high) if not isinstance(cut, SignedInfinity)]
    pieces = [0] * (low in cuts) + [F] + [0] * (high in cuts)
    f = fn(x, if_else(inside(low, x, high), derivative(F, x), 0))
    try:
        theorem = fundamental_theorem(f, cuts, [fn(x, piece) for piece in pieces], guess)
    except KernelError:
        return None
    assert not isinstance(found, SignedInfinity), (F, end)
    premise, conclusion = theorem.conclusion.args
    # A guess may be wrong at the other end. Smoothness, which is stated for all points, does not matter here.
    if not Oracle(points={REAL: []}, undefined=oracle.undefined)(premise):
        return None
    rise, stated = found - fn(x, F)(other), conclusion.args[1].args[1]
    assert oracle(make("eq", stated, rise if high is end else -rise)), (F, end)
    return theorem


def check_telescoping_series(random):
    """The steps are the terms, from a whole start on, and the stated sum is that of very many of them."""
    end, op = SignedInfinity.POSITIVE, random.choice([*NUMERIC, "div", "div", "pow"])
    F = make(op, *(operand(random, end) for _ in SIGNATURE[op][1:]))
    start = random.choice([Fraction(1), Fraction(2), Fraction(-3), Fraction(5, 2), Fraction(2**53 + 1)])
    oracle = Oracle(points={REAL: [start + Fraction(1, 2), start + 1, start + 3]}, undefined=number(random))
    lie = random.choice([None, None, None, -1, 0, 1])
    try:
        theorem = telescoping_series(
            fn(x, F), as_term(start), lambda value: compare(oracle(value)) if lie is None else lie
        )
    except KernelError:
        return None
    premise, conclusion = theorem.conclusion.args
    if not oracle(premise):
        return None
    assert start.denominator == 1
    exists, (total, stated) = conclusion.args[0], conclusion.args[1].args
    assert exists.args == total.args
    step, weight = total.args[1](x).args
    assert weight == phi(x)
    assert oracle(step, x=start - STEP) == 0
    for whole, part in ((0, 0), (0, 1 - STEP), (2, Fraction(1, 2))):
        here, following = (fn(x, F)(as_term(start + whole + more)) for more in (0, 1))
        assert oracle(make("eq", step, here - following), x=start + whole + part), (F, start)
    far = value_near(end, F, regular(F, x, smooth=True), oracle)
    first, expected = inexact(oracle(F, x=start)), inexact(oracle(stated))
    assert abs(first - far - expected) <= 1e-6 * (1 + abs(first) + abs(far)), (F, start)
    return theorem


def smooth_or_kinked(random, depth):
    if depth == 0:
        return random.choice([x, x, x - Fraction(1, 3), as_term(Fraction(random.randrange(-6, 9), 2))])
    op = random.choice([*NUMERIC, "mul", "pow"])
    return make(op, *(smooth_or_kinked(random, random.randrange(depth)) for _ in SIGNATURE[op][1:]))


def check_enclosed_integral(random):
    """The integrand is defined on the range, and a bound that mpmath's integral breaks is refused."""
    body, start = smooth_or_kinked(random, 3), Fraction(random.randrange(-24, 24), 8)
    width = Fraction(1, random.choice([1, 2, 8, 64]))
    cuts = [start + width * share for share in (0, Fraction(1, 3), 1)]
    try:
        found = area(body, x, *cuts[:2]) + area(body, x, *cuts[1:])
    except KernelError:
        return None
    oracle = Oracle()
    for eighth in range(9):
        oracle(body, x=start + width * eighth / 8)  # This raises if it is undefined there.
    with mpmath.workdps(25):
        ends = [mpmath.mpf(cut.numerator) / cut.denominator for cut in cuts]
        value, error = mpmath.quad(
            lambda at: mpmath.mpf(inexact(oracle(body, x=mp.mpf(at)))), ends, error=True, maxdegree=3
        )
        if not (abs(value) < 1e30 and found.rad() < 1e30):
            return None
        doubt = Fraction(str(100 * error + 1e-20 * (1 + abs(value))))
        value = Fraction(str(value))
    far = 3 * Fraction(float(found.rad())) + doubt
    for low, high in ((value + doubt, value + 2 * far), (value - 2 * far, value - doubt)):
        with suppress(KernelError):
            enclosed_integral(fn(x, body), cuts, as_term(low), as_term(high))
            raise AssertionError((body, cuts))
    return enclosed_integral(fn(x, body), cuts, as_term(value - far), as_term(value + far))
