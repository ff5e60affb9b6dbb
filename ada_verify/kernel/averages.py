"""Finite sums and expectations: linearity, monotonicity, change of order and Gaussian integrals."""

from ada_verify.kernel.domains import argument_for, is_bounded
from ada_verify.kernel.sorts import REAL, KernelError
from ada_verify.kernel.syntax import (
    Phi,
    all_of,
    equal,
    exp,
    expect,
    forall,
    implies,
    index,
    indicator,
    integrable,
    natural,
    normal,
    phi,
)
from ada_verify.kernel.terms import Term, as_term, fresh, function, make, natural_number, require_terms
from ada_verify.kernel.theorem import Theorem, _conclude

_ZERO = as_term(0)


def pointwise(goal: Term, x: Term, over: Term) -> Theorem:
    """A <= or = between linear combinations of means holds if it holds at every point `x`.

    `over` is a distribution, or the length n of sums. The first premise is the comparison at each point,
    and the rest are side conditions. Under sums, a constant c is spread as c/n over the points.
    """
    require_terms(goal, x, over)
    if goal.op not in ("le", "eq") or goal.args[0].sort != REAL or goal.mentions(x) or over.mentions(x):
        raise KernelError(
            "pointwise needs a <= or = between numbers, and a variable that they do not mention"
        )
    summed = over.sort == REAL
    conditions: list[Term] = []

    def is_mean(term: Term) -> bool:
        return term.op in ("sum", "expect") and term.args[0] == over

    def varies(term: Term) -> bool:
        linear_parts = term.args[:1] if term.op == "div" else term.args
        return is_mean(term) or (
            term.op in ("add", "sub", "neg", "mul", "div") and any(map(varies, linear_parts))
        )

    def at_x(term: Term) -> Term:
        if not varies(term):
            if not summed or term == _ZERO:
                return term
            conditions.append(natural(over) & (over > 0))
            return term / over
        if is_mean(term):
            if not summed:
                conditions.append(make("integrable", *term.args))
            return make("apply", term.args[1], x)
        if term.op in ("add", "sub", "neg"):
            return make(term.op, *map(at_x, term.args))
        left, right = term.args  # One factor is opened, and the other stays a constant.
        return left * at_x(right) if term.op == "mul" and varies(right) else make(term.op, at_x(left), right)

    comparison = make(goal.op, *map(at_x, goal.args))
    everywhere = forall(x, implies(index(x, over), comparison) if summed else comparison)
    return _conclude("pointwise", implies(everywhere & all_of(*conditions), goal))


def change_order(nested: Term) -> Theorem:
    """Swap two nested sums or expectations whose ranges are independent. Expectations need a bounded body."""
    require_terms(nested)
    if nested.op not in ("sum", "expect"):
        raise KernelError("not a sum or an expectation")
    x = argument_for(nested.args[1], nested)
    inner = make("apply", nested.args[1], x)
    if inner.op not in ("sum", "expect") or inner.args[0].mentions(x):
        raise KernelError("the body is not a sum or an expectation over a range of its own")
    y = argument_for(inner.args[1], nested, x)
    body = make("apply", inner.args[1], y)
    if not is_bounded(body, tuple(z for z, mean in ((x, nested), (y, inner)) if mean.op == "expect")):
        raise KernelError("the body is not visibly bounded")
    swapped = make(inner.op, inner.args[0], function(y, make(nested.op, nested.args[0], function(x, body))))
    return _conclude("change of order", equal(nested, swapped))


def bounded_is_integrable(distribution: Term, f: Term) -> Theorem:
    require_terms(distribution, f)
    x = argument_for(f, f)
    if not is_bounded(make("apply", f, x), (x,)):
        raise KernelError("the function is not visibly bounded")
    return _conclude("bounded", make("integrable", distribution, f))


def gaussian_integral(
    mean: Term, deviation: Term, *, power: int, rate: Term, above: Term | None = None, strictly: bool = True
) -> Theorem:
    """The mean of x^power exp(rate x) under a normal distribution, on the whole line or above a point.

    Completing the square moves the mean to `centre`. Integration by parts then lowers the power.
    """
    if natural_number(as_term(power)) is None:
        raise KernelError("the power must be a natural number")
    x = fresh("x", REAL, mean, deviation, rate, *([] if above is None else [above]))
    body, centre = x**power * exp(rate * x), mean + rate * deviation**2
    previous, moment = _ZERO, as_term(1)
    if above is not None:
        body = body * indicator(x > above if strictly else x >= above)
        moment = Phi((centre - above) / deviation)
    for lower in range(power):
        edge = _ZERO if above is None else deviation * above**lower * phi((above - centre) / deviation)
        previous, moment = moment, centre * moment + lower * deviation**2 * previous + edge
    value = exp(rate * mean + rate**2 * deviation**2 / 2) * moment
    law = normal(mean, deviation)
    result = integrable(x, law, body) & equal(expect(x, law, body), value)
    return _conclude("Gaussian integral", implies(deviation > 0, result))
