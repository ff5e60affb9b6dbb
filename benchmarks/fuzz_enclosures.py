"""For prove_fuzz.py: integrals, series and optima with no closed form, checked with mpmath at 30 digits.

A value is derived, or compared with a number very near it, or compared for every value of a parameter x.
The check evaluates the generator's own text, and shares nothing with the parser or the kernel.
"""

import re
from collections.abc import Callable
from itertools import pairwise
from random import Random
from typing import Any, NamedTuple

import mpmath

from ada_verify.notation.reading.statements import read_statement
from ada_verify.proofs.statements import derivation
from ada_verify.proofs.statements.api import derivation_of
from ada_verify.proofs.statements.judge import judge_here
from ada_verify.proofs.statements.result import Derivation, Problem

Function = Callable[[Any], Any]
Outcome = tuple[str, str | None]

_NAMES = {
    name: getattr(mpmath, name) for name in ("exp", "log", "sqrt", "erf", "pi", "binomial", "factorial")
}
_NAMES |= {"Phi": mpmath.ncdf, "mpf": mpmath.mpf, "inf": mpmath.inf, "e": mpmath.e}
_AWKWARD = [
    "exp(-x*t^4)",
    "log(1+exp(x*t))",
    "(t^t)",
    "(1/(x+t^2))",
    "sqrt(x+t^4)",
    "(Phi(t)^3)",
    "(1/(x+exp(t)))",
]
_AWKWARD += ["(exp(-x*t)/t)", "(exp(-t)/t^(x/2))", "(t/(exp(x*t)-1))", "exp(-(400*(t-x))^4)", "exp(-x/t)"]
_FACTORS = [
    "1",
    "1",
    "(t-x)",
    "abs(t-x)",
    "min(t,1)",
    "max(t,x)",
    "log(t)",
    "(1/sqrt(t))",
    "exp(-abs(t))",
    "(1/t)",
]
_RANGES = [
    ("0", "1"),
    ("0", "inf"),
    ("1", "inf"),
    ("-inf", "inf"),
    ("-1", "2"),
    ("2", "1/3"),
    ("0", "sqrt(2)"),
]
_DENSITIES = {"Normal(0, 1)": "exp(-t^2/2)/sqrt(2*pi)", "Laplace(1, 1/2)": "exp(-2*abs(t-1))"}
_TERMS = ["(x^t/t!)", "((-x)^t/t!)", "((-1)^t/(t+x)^2)", "(binomial(2*t,t)/(4*x)^t)"]
_TERMS += ["(t!/(2*t)!)", "(-x/2)^t", "((-1)^t/(t+x))", "(binomial(t+2,t)/(2*x)^t)"]
_WEIGHTS = ["1", "1", "1", "t", "t^2", "(t-x)", "(1/(t+1))", "log(1+t)", "sqrt(t)", "(1/t)", "abs(t-2)"]
_FALLING = ["x/t", "exp(-x*t)", "-log(t)", "x/sqrt(t)", "Phi(-t)", "log(1+x/t)"]
_RISING = ["t^2", "exp(t)", "t*log(1+t)", "t/9", "sqrt(t)", "log(1+t)", "t*exp(-t)"]
_PARAMETERS = ["1/2", "3/4", "1", "3/2", "2", "3"]
_DIGITS = 30


class _NoValue(Exception):
    pass


class _Unsure(Exception):
    pass


def _compiled(text: str, x: str) -> Function:
    """The text as a function of t. Each number becomes mpmath's, so that 1/3 is not a double."""
    named = re.sub(r"(t|\(2\*t\))!", r"factorial(\1)", _at(text, x))
    python = re.sub(r"[\d.]+(e-?\d+)?", r"mpf('\g<0>')", named).replace("^", "**")
    code = eval(f"lambda t: {python}", dict(_NAMES))

    def function(t: Any) -> Any:
        try:
            result = code(mpmath.mpf(t))
        except (ZeroDivisionError, TypeError):
            raise _NoValue from None
        if not isinstance(result, mpmath.mpf) or (mpmath.isinf(result) and "inf" not in text):
            raise _NoValue
        return result

    return function


def _at(text: str, x: str) -> str:
    return re.sub(r"\bx\b", f"({x})", text)


def _integral(body: str, ends: tuple[str, str], x: str) -> Any:
    f, (start, end) = _compiled(body, x), (_compiled(each, x)(0) for each in ends)
    peak, (low, high) = _compiled(x, x)(0), sorted([start, end])
    inner = [
        p for p in (-1, 0, 1, *(peak + mpmath.mpf(k) / 400 for k in (-3, -1, 0, 1, 3))) if low < p < high
    ]
    for point in inner:
        f(point)
    for edge, side in ((low, 1), (high, -1)):
        with mpmath.workdps(90):  # The mass near an end is about |f| times the distance.
            steps = [mpmath.mpf(10) ** (digits if mpmath.isinf(edge) else -digits) for digits in (6, 25)]
            far, near = (abs(f(-side * s if mpmath.isinf(edge) else edge + side * s)) * s for s in steps)
        if near > 1e-12:
            raise _NoValue if near >= far * 0.999 else _Unsure
    pieces = [mpmath.quad(_precise(f), piece, error=True) for piece in pairwise(sorted({low, high, *inner}))]
    total = sum(value for value, _ in pieces)
    if not sum(error for _, error in pieces) < 1e-13 * abs(total):
        raise _Unsure
    return total if start < end else -total


def _precise(f: Function) -> Any:
    """With enough digits that exp(t) - 1 is not 0 at the nodes nearest to an end."""
    return mpmath.workdps(3 * _DIGITS)(f)


def _series(body: str, first: int, x: str) -> Any:
    f = _compiled(body, x)
    head = sum(f(first + j) for j in range(60))
    far, farther = (abs(f(10**digits)) * 10**digits for digits in (4, 8))
    if farther > 1e-3:
        raise _NoValue if farther >= far * 0.999 else _Unsure
    if abs(f(400)) < 1e-25:
        return head + sum(f(t) for t in range(first + 60, 400))
    guesses = [
        mpmath.nsum(f, [first + 60, mpmath.inf], method=name) for name in ("levin", "richardson+shanks")
    ]
    if abs(guesses[0] - guesses[1]) > 1e-13:
        raise _Unsure
    return head + guesses[0]


class _Quantity(NamedTuple):
    text: str
    value: Callable[[str], Any]

    def tried(self, x: str) -> Any:
        try:
            return self.value(x)
        except (_NoValue, _Unsure) as failure:
            return type(failure)


def _any_integral(random: Random) -> _Quantity:
    body = f"{random.choice(_AWKWARD)}*{random.choice(_FACTORS)}"
    if random.random() < 0.25:
        law, density = random.choice(list(_DENSITIES.items()))
        return _Quantity(
            f"E[{body} for t ~ {law}]", lambda x: _integral(f"{body}*{density}", ("-inf", "inf"), x)
        )
    ends = random.choice(_RANGES)
    return _Quantity(f"integral({body}, t, {ends[0]}, {ends[1]})", lambda x: _integral(body, ends, x))


def _any_series(random: Random) -> _Quantity:
    body, first = f"{random.choice(_TERMS)}*{random.choice(_WEIGHTS)}", random.choice([0, 0, 1, 3])
    return _Quantity(f"sum({body}, t, {first}, inf)", lambda x: _series(body, first, x))


def _derived(expression: str, given: list[str], direction: int) -> Any:
    problem = Problem(read_statement(expression, given, [], kind="number"))
    over = derivation_of(problem, "t", direction).over if direction else None
    *_, result = derivation.results(Derivation(problem, direction, over, needs_a_formula=False), 1)
    return result


def _ends(result: Any) -> list[Any]:
    return [_compiled(end, "0")(0) for end in result.enclosure or (result.value, result.value)]


def _value_derived(quantity: _Quantity, x: str) -> Outcome:
    result = _derived(_at(quantity.text, x), [], 0)
    if result.verdict != "proved" or (value := quantity.tried(x)) is _Unsure:
        return result.verdict, None
    low, high = _ends(result)
    is_right = value is not _NoValue and low - 1e-12 * abs(value) <= value <= high + 1e-12 * abs(value)
    return result.verdict, None if is_right else f"mpmath gives {value}, against {result}"


def _compared(quantity: _Quantity, x: str, random: Random) -> Outcome:
    """One in four claims is about every parameter near x, so that it can fail at a witness."""
    known, relation = quantity.tried(x), random.choice(["<=", ">="])
    known = known if isinstance(known, mpmath.mpf) and 1e-30 < abs(known) < 1e30 else mpmath.mpf(1)
    bound = f"{float(known * (1 + random.choice([1, -1]) * random.choice([1e-2, 1e-4, 1e-8]))):.12g}"
    given = [f"{x} <= x <= {x} + 1"] * (random.random() < 0.25)
    claim = f"{quantity.text if given else _at(quantity.text, x)} {relation} {bound}"
    result = judge_here(Problem(read_statement(claim, given, [])), 1)
    if (
        result.verdict == "undecided"
        or (value := quantity.tried((result.witness or {}).get("x", x))) is _Unsure
    ):
        return result.verdict, None
    if value is not _NoValue:
        slack = (mpmath.mpf(bound) - value) * (1 if relation == "<=" else -1)
        if abs(slack) < 1e-12 * abs(value) or (slack > 0) == (result.verdict == "proved"):
            return result.verdict, None
    return result.verdict, f"mpmath gives {value}, against {result}"


def _optimum(x: str, random: Random) -> Outcome:
    """No point of a grid may pass the optimum, and the stated point must reach it."""
    direction = random.choice([-1, -1, 1])
    body = f"{-direction}*({random.choice(_FALLING)} + {random.choice(_RISING)})"
    result, f = _derived(_at(body, x), ["t > 0"], direction), _compiled(body, x)
    if result.verdict != "proved":
        return result.verdict, None
    (low, high), at = _ends(result), _compiled(result.at, x)(0)
    grid = [mpmath.mpf(2) ** (k / 8) for k in range(-160, 160)]
    grid += [at * (1 + side * mpmath.mpf(10) ** -digits) for side in (1, -1) for digits in range(1, 12)]
    is_passed = any(f(t) < low - 1e-20 if direction < 0 else f(t) > high + 1e-20 for t in grid)
    is_right = at > 0 and low - 1e-20 <= f(at) <= high + 1e-20 and not is_passed
    return result.verdict, None if is_right else f"mpmath contradicts {result}"


def judged(seed: int) -> Outcome:
    """The verdict, and how the check contradicts it if it does."""
    random = Random(seed)
    x, kind = random.choice(_PARAMETERS), random.random()
    with mpmath.workdps(_DIGITS):
        if kind < 0.2:
            return _optimum(x, random)
        quantity = (_any_integral if kind < 0.65 else _any_series)(random)
        return _value_derived(quantity, x) if random.random() < 0.3 else _compared(quantity, x, random)
