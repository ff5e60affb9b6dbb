"""For prove_fuzz.py: sums, series, integrals, means and divergences, checked by adding up and by quadrature.

Each has one parameter. It is either derived, or compared with a number just above or below its values.
The check evaluates the generator's own text with mpmath, and shares nothing with the parser or the kernel.
"""

import math
import re
import warnings
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from itertools import pairwise
from random import Random
from typing import Any, NamedTuple

import mpmath
from scipy.integrate import quad

from ada_verify.notation.reading.statements import read_statement
from ada_verify.proofs.statements import derivation
from ada_verify.proofs.statements.judge import judge_here
from ada_verify.proofs.statements.result import Derivation, Problem

Function = Callable[[Any, Any], Any]  # of the running variable t and the parameter x

_EXACT = {
    name: getattr(mpmath, name) for name in ("exp", "log", "sqrt", "erf", "pi", "binomial", "factorial")
}
_EXACT |= {"Phi": mpmath.ncdf}
_FACTORS = [
    "t",
    "t",
    "t^2",
    "x",
    "(t-x)",
    "(1-t)",
    "abs(t)",
    "abs(t-x)",
    "max(t,0)",
    "min(t,1)",
    "exp(-t)",
    "exp(x*t)",
    "exp(-abs(t))",
]
_FACTORS += ["exp(-(t^2))", "exp(x*t^2)", "(1/t)", "(1/t^2)", "(1/(1+t))", "log(t)", "sqrt(t)", "(t^x)"]
_TERMS = [
    "t",
    "t",
    "t^2",
    "(1/t)",
    "(1/(t+1))",
    "(1/t^2)",
    "(2^t)",
    "(1/2^t)",
    "(1/sqrt(t))",
    "log(t)",
    "x",
    "(x-t)",
    "binomial(x,t)",
    "(1/t!)",
    "t!",
]
_SERIES_TERMS = ["(1/t)", "(1/t^2)", "(1/(t+1))", "(1/(t*(t+2)))", "(1/(1+t^2))", "(1/2^t)", "(x^t)", "(t-x)"]
_SERIES_TERMS += ["exp(-x*abs(t))", "exp(-x*t^2)", "exp(-t)", "((-1)^t/t)"]
_RANGES = [
    ("0", "1"),
    ("0", "inf"),
    ("1", "inf"),
    ("-inf", "inf"),
    ("-inf", "x"),
    ("0", "x"),
    ("x", "2"),
    ("-1", "1"),
]
_PARAMETERS = [(0.25, 0.75), (1.0, 2.0), (-2.0, -0.5), (-1.0, 1.0), (0.5, 3.0), (-0.75, -0.25)]
_WEIGHTS = {
    "Normal({0}, {1})": "exp(-(t-{0})^2/(2*{1}^2))/({1}*sqrt(2*pi)) if {1} > 0 else 1/0",
    "Laplace({0}, {1})": "exp(-abs(t-{0})/{1})/(2*{1}) if {1} > 0 else 1/0",
    "Exponential({1})": "(exp(-t/{1})/{1} if t > 0 else 0) if {1} > 0 else 1/0",
    "Uniform({0}, {1})": "(1/({1}-{0}) if {0} < t < {1} else 0) if {0} < {1} else 1/0",
}
# These are drawn for a small share of the distributions. The last bodies are no densities for some or all x.
_LOGISTIC = "exp(-(t-{0})/{1})/({1}*(1+exp(-(t-{0})/{1}))^2) if {1} > 0 else 1/0"
_BODIES = ["exp(-abs(t-{0})/{1})", "3*exp(-{1}*(t-{0})^2)", "(t-{0})^2*exp(-(t^2)/2)", "max(0,1-(t-{0})^2)"]
_BODIES += ["1/(1+abs(t))^3", "1/(1+(t-{0})^2)", "exp(-((t-{0})^4))", "1/(exp(t-{0})+exp({0}-t))^2"]
_BODIES += ["(1+{0}*t)*exp(-abs(t))", "(t^2+{0})*exp(-abs(t))", "exp({0}*t-abs(t))", "max(0,{0}-abs(t))"]
_SHARE_OF_LOGISTIC, _SHARE_OF_DENSITIES = 0.04, 0.08
_MASSES = {
    "Bernoulli({0})": "(binomial(1,t)*{0}^t*(1-{0})^(1-t) if t <= 1 else 0) if 0 <= {0} <= 1 else 1/0",
    "Binomial(3, {0})": "binomial(3,t)*{0}^t*(1-{0})^(3-t) if 0 <= {0} <= 1 else 1/0",
}
_TOLERANCE = 1e-5


class _NoValue(Exception):
    pass


class _Unsure(Exception):
    pass


def _compiled(text: str) -> Function:
    python = re.sub(r"([tx])!", r"factorial(\1)", text).replace("^", "**")
    code = eval(f"lambda t, x: {python}", dict(_EXACT))

    def function(t: Any, x: Any) -> Any:
        try:
            result = mpmath.mpmathify(code(mpmath.mpf(t), mpmath.mpf(x)))
        except (ZeroDivisionError, TypeError):
            raise _NoValue from None
        if not (isinstance(result, mpmath.mpf) and mpmath.isfinite(result)):
            raise _NoValue
        return result

    return function


def _integral(f: Function, x: float, low: float, high: float) -> float:
    if low >= high:
        return 0.0 if low == high else -_integral(f, x, high, low)
    points = sorted({low, high, *(p for p in (-1, 0, 1, 2, x, -x, x - 1, x + 1) if low < p < high)})
    total = 0.0
    for a, b in pairwise(points):
        for end, side in ((a, 1), (b, -1)):
            with mpmath.workdps(40):  # The mass near an end is about |f| times the distance.
                steps = [mpmath.mpf(10) ** (digits if math.isinf(end) else -digits) for digits in (6, 20)]
                far, near = (abs(f(-side * s if math.isinf(end) else end + side * s, x)) * s for s in steps)
            if near > 1e-6:
                raise _NoValue if near >= far * 0.999 else _Unsure
        with warnings.catch_warnings(action="ignore"):
            value, error = quad(lambda t: float(f(t, x)), a, b, epsabs=1e-8, epsrel=1e-8)
        if not error < 1e-7 * (1 + abs(value)):
            raise _Unsure
        total += value
    return total


def _series(f: Function, x: float, first: int, step: int) -> float:
    """The sum of f(first), f(first + step), ..., if it converges absolutely."""
    head = sum(f(first + step * j, x) for j in range(60))
    far, farther = (abs(f(step * 10**digits, x)) * 10**digits for digits in (6, 12))
    if farther > 1e-4:
        raise _NoValue if farther >= far * 0.999 else _Unsure
    rest = mpmath.nsum(lambda j: f(first + step * j, x), [60, mpmath.inf], method="richardson+shanks")
    return float(head + rest)


class Quantity(NamedTuple):
    text: str
    value: Callable[[float], float]
    is_whole: bool = False


def _normalised(body: Function) -> Function:
    @cache
    def mass(x: float) -> float:
        if any(body(t / 8, x) < 0 for t in range(-400, 401)):
            raise _NoValue
        if not (found := _integral(body, x, -math.inf, math.inf)):
            raise _NoValue
        return found

    return lambda t, x: body(t, x) / mass(x)


def _law(random: Random, table: dict[str, str]) -> tuple[str, Function]:
    """A distribution's text, and its density or its masses."""
    name = random.choice(list(table))
    values = (
        random.choice(["x", "(1/2)", "(1/4)"] if table is _MASSES else ["0", "0", "x"]),
        random.choice(["1", "2", "x"]),
    )
    share = random.random() if table is _WEIGHTS else 1
    if share < _SHARE_OF_LOGISTIC:
        return "Logistic({}, {})".format(*values), _compiled(_LOGISTIC.format(*values))
    if share < _SHARE_OF_LOGISTIC + _SHARE_OF_DENSITIES:
        body = random.choice(_BODIES).format(*values)
        return f"Density({body}, t)", _normalised(_compiled(body))
    return name.format(*values), _compiled(table[name].format(*values))


def _quantity(random: Random) -> Quantity:
    def product(pool: list[str]) -> str:
        return "*".join(random.choices(pool, k=random.choice([1, 1, 2])))

    def end(text: str, x: float) -> float:
        return x if text == "x" else float(text)

    kind = random.choice(["integral", "integral", "sum", "sum", "E", "P", "KL", "TV", "Renyi"])
    if kind == "integral":
        f, (low, high) = _compiled(body := product(_FACTORS)), random.choice(_RANGES)
        return Quantity(
            f"integral({body}, t, {low}, {high})", lambda x: _integral(f, x, end(low, x), end(high, x))
        )
    if kind == "sum":
        f, first = _compiled(body := product(_TERMS)), random.choice([0, 1, 1, 2])
        return Quantity(
            f"sum({body}, t, {first}, x)",
            lambda x: float(sum(f(t, x) for t in range(first, int(x) + 1))),
            True,
        )
    table = _MASSES if random.random() < 0.25 else _WEIGHTS
    (first_name, p), (second_name, q) = _law(random, table), _law(random, table)

    def total(term: Function, x: float) -> float:
        if table is _MASSES:
            return float(sum(term(t, x) for t in range(2 if "Bern" in first_name and kind in "EP" else 4)))
        return _integral(term, x, -math.inf, math.inf)

    if kind in ("E", "P"):
        body = (
            product(_FACTORS)
            if kind == "E"
            else random.choice(["t > x", "abs(t) <= 1", "t^2 >= x", "t < 1/2"])
        )
        f, where = _compiled(body if kind == "E" else f"int({body})"), f"for t ~ {first_name}"
        return Quantity(
            f"{kind}[{body} {where}]", lambda x: total(lambda t, x: p(t, x) and f(t, x) * p(t, x), x)
        )
    if kind == "TV":
        return Quantity(
            f"TV({first_name}, {second_name})", lambda x: total(lambda t, x: abs(p(t, x) - q(t, x)) / 2, x)
        )
    order = random.choice([Fraction(1, 2), Fraction(2)])
    term = _compiled("0 if t == 0 else " + ("t*log(t/x)" if kind == "KL" else f"t^({order})*x^(1-{order})"))

    def divergence(x: float) -> float:
        whole = total(lambda t, x: term(p(t, x), q(t, x)), x)
        if kind == "Renyi" and whole <= 0:
            raise _NoValue
        return whole if kind == "KL" else math.log(whole) / float(order - 1)

    return Quantity(f"{kind}({f'{order}, ' * (kind == 'Renyi')}{first_name}, {second_name})", divergence)


def any_series(random: Random) -> Quantity:
    body = "*".join(random.choices(_SERIES_TERMS, k=random.choice([1, 1, 2])))
    f, first = _compiled(body), random.choice([0, 1, 1, 2, -1])
    upward = str(first), "inf", [(first, 1)]
    others = ("-inf", str(first), [(first, -1)]), ("-inf", "inf", [(0, 1), (-1, -1)])
    low, high, halves = random.choice([upward] * 4 + [*others])
    return Quantity(f"sum({body}, t, {low}, {high})", lambda x: sum(_series(f, x, *half) for half in halves))


def judged(seed: int, draw: Callable[[Random], Quantity] = _quantity) -> tuple[str, str | None]:
    """The verdict, and how the check contradicts it if it does."""
    random = Random(seed)
    quantity = draw(random)
    low, high = (random.choice([0, 1, 2]), 9) if quantity.is_whole else random.choice(_PARAMETERS)
    points = [low, (low + high) // 2 if quantity.is_whole else (3 * low + high) / 4, high]
    given = [f"x >= {low}"] if quantity.is_whole else [f"{low} <= x <= {high}"]
    whole = ["x"] * quantity.is_whole
    if random.random() < 0.5:
        problem = Problem(read_statement(quantity.text, given, whole, kind="number"))
        *_, found = derivation.results(Derivation(problem), 1)
        verdict, witness, relation, other = found.verdict, None, "=", found.value or "0"
    else:
        relation = random.choice(["<=", ">="])
        known = [value for x in points if isinstance(value := _tried(quantity, x), float)] or [1.0]
        extreme = (max if relation == "<=" else min)(known)
        other = f"({extreme + random.choice([1, -1]) * 1e-3 * (1 + abs(extreme)):.6g})"
        result = judge_here(Problem(read_statement(f"{quantity.text} {relation} {other}", given, whole)), 1)
        verdict, witness = result.verdict, (result.witness or {}).get("x")
    right = _compiled(other)
    if verdict == "refuted":
        points = [float(_compiled(witness)(0, 0))] if witness else []
    for x in points if verdict != "undecided" else ():
        value = _tried(quantity, x)
        if value is _NoValue:
            return verdict, f"{verdict}, but it has no value at x = {x}: {quantity.text} {relation} {other}"
        if isinstance(value, float):
            gap = float(right(0, x) - value) / (1 + abs(value))
            margin = {"<=": gap, ">=": -gap, "=": -abs(gap)}[relation]
            if margin < -_TOLERANCE if verdict == "proved" else margin > _TOLERANCE:
                return verdict, f"{verdict}, but at x = {x} it is {value}: {quantity.text} {relation} {other}"
    return verdict, None


def _tried(quantity: Quantity, x: float) -> object:
    try:
        return float(quantity.value(x))
    except (_NoValue, _Unsure) as failure:
        return type(failure)
