"""Building sums, integrals, means and divergences from the parts that were typed."""

import re
from typing import NamedTuple

from ada_verify.errors import InputError, unknown_name
from ada_verify.kernel.syntax import fn, larger
from ada_verify.kernel.terms import Term, as_term
from ada_verify.notation.reading import constructs, functions

FORMS = {
    "sum": "BODY, i, LOW, HIGH",
    "prod": "BODY, i, LOW, HIGH",
    "all": "CONDITION, i, LOW, HIGH",
    "integral": "BODY, x, LOW, HIGH",
    "binomial": "n, k",
    "KL": "D1, D2",
    "TV": "D1, D2",
    "Renyi": "alpha, D1, D2",
}
DISTRIBUTIONS = {
    "Normal": "mean, sd",
    "Laplace": "mean, scale",
    "Logistic": "mean, scale",
    "Exponential": "scale",
    "Uniform": "low, high",
    "Bernoulli": "p",
    "Binomial": "n, p",
    "Density": "BODY, x",
}


class Distribution(NamedTuple):
    """`weights` is a density, or else the masses on 0, ..., `largest`."""

    name: str
    parameters: tuple[Term, ...]
    weights: Term
    largest: Term | None


def form_named(name: str, count: int) -> str:
    if name.rstrip("'").endswith("_"):
        raise InputError("a sequence takes one subscript")
    if name in DISTRIBUTIONS:
        raise InputError(f"{name}(...) is a distribution, and stands only after ~ or in KL, Renyi and TV")
    return _known("function", name, count, FORMS, functions.NAMES)


def distribution_named(name: str, count: int) -> str:
    return _known("distribution", name, count, DISTRIBUTIONS, [])


def distribution(name: str, parameters: list[Term]) -> Distribution:
    _require_usual_parameter(name, parameters[-1])
    largest = {"Bernoulli": as_term(1), "Binomial": parameters[0]}.get(name)
    weights = (constructs.CONTINUOUS | constructs.DISCRETE)[name](*parameters)
    return Distribution(name, tuple(parameters), weights, largest)


def _require_usual_parameter(name: str, last: Term) -> None:
    """Papers give a normal distribution its variance, and an exponential one its rate."""
    if name == "Normal" and _is_variance(last):
        raise InputError(
            "Normal takes the standard deviation; if this is the variance, write its sqrt(...), "
            "and otherwise write the square as a product"
        )
    if name == "Exponential" and last.op == "var" and last.label.partition("_")[0] in ("lambda", "λ", "rate"):
        raise InputError(
            f"Exponential takes the scale; for a rate write 1/{last.label}, and otherwise rename {last.label}"
        )


def _is_variance(term: Term) -> bool:
    """Whether it is a multiple of sigma^2."""
    if term.op in ("mul", "div"):
        return any(map(_is_variance, term.args if term.op == "mul" else term.args[:1]))
    if term.op != "pow" or term.args[0].op != "var" or term.args[1] != as_term(2):
        return False
    return re.fullmatch(r"(sigma|σ|s|sd|tau|τ)(_\w+|\d*)", term.args[0].label) is not None


def _known(kind: str, typed: str, count: int, usages: dict[str, str], others: list[str]) -> str:
    name = {each.lower(): each for each in usages}.get(typed.lower().replace("é", "e"))
    if name is None:
        raise InputError(f"{typed}(...) is not supported: {unknown_name(kind, typed, [*usages, *others])}")
    if count != usages[name].count(",") + 1:
        raise InputError(f"write {name}({usages[name]}); decimals take a point, as in 0.5")
    return name


def series(body: Term, i: Term, low: Term | float, high: Term | float) -> Term:
    f, (start, end) = fn(i, body), (0 if isinstance(each, Term) else each for each in (low, high))
    if start > 0 or end < 0:
        raise InputError("a sum runs upward, so it cannot start at inf or end at -inf")
    if isinstance(low, Term):
        return (
            constructs.sum_between(f, low, high) if isinstance(high, Term) else constructs.series_from(f, low)
        )
    return constructs.series_up_to(f, high) if isinstance(high, Term) else constructs.series_of(f)


def over_a_finite_range(name: str, body: Term, i: Term, low: Term | float, high: Term | float) -> Term:
    """A product, or a condition that holds for every index."""
    if not (isinstance(low, Term) and isinstance(high, Term)):
        raise InputError(f"{name}(...) needs two finite ends; go up to n, and state it for every n")
    return (constructs.product_between if name == "prod" else constructs.every)(fn(i, body), low, high)


def integral(body: Term, x: Term, low: Term | float, high: Term | float) -> Term:
    f, (start, end) = fn(x, body), (0 if isinstance(each, Term) else each for each in (low, high))
    if start > end:
        return -integral(body, x, high, low)
    if isinstance(low, Term):
        return (
            constructs.integral_between(f, low, high)
            if isinstance(high, Term)
            else constructs.integral_above(f, low)
        )
    if start == end:
        raise InputError("an integral's two ends are the same infinity")
    return constructs.integral_below(f, high) if isinstance(high, Term) else constructs.integral_of(f)


def mean(body: Term, x: Term, law: Distribution) -> Term:
    by_density, by_masses = constructs.MEAN
    f = fn(x, body)
    if law.name == "Density":
        return constructs.OF_BODIES["E"](*law.parameters, f)
    return by_density(law.weights, f) if law.largest is None else by_masses(law.weights, f, law.largest)


def divergence(name: str, order: list[Term], first: Distribution, second: Distribution) -> Term:
    by_densities, by_masses = constructs.DIVERGENCES[name]
    if first.name == second.name == "Density" and name in constructs.OF_BODIES:
        return constructs.OF_BODIES[name](*order, *first.parameters, *second.parameters)
    if first.largest is None and second.largest is None:
        return by_densities(*order, first.weights, second.weights)
    if first.largest is None or second.largest is None:
        value = "1" if name == "TV" else "infinite"
        raise InputError(
            f"{name} between a discrete and a continuous distribution is not supported; it is {value}"
        )
    is_first_enough = name != "TV" or first.largest == second.largest
    largest = first.largest if is_first_enough else larger(first.largest, second.largest)
    return by_masses(*order, first.weights, second.weights, largest)
