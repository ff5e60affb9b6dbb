"""Where a noise is centred, and what its scale is. For a `Density` both are guessed from the body's form."""

from collections.abc import Iterator
from fractions import Fraction

from ada_verify.kernel.sorts import REAL, KernelError
from ada_verify.kernel.syntax import sqrt
from ada_verify.kernel.terms import Term, fresh
from ada_verify.notation.reading.constructs import CONTINUOUS
from ada_verify.proofs.search.polynomials import canonical, coefficients, factors, product
from ada_verify.proofs.search.terms import ONE, ZERO
from ada_verify.proofs.statements.result import Noise

# A number within this factor of 1 goes into the standard shape and not the scale, to keep formulas short.
_NEAR_ONE = 8


def placed(noise: Noise) -> tuple[Term, Term, Term]:
    """A function that the noise's density is a multiple of, its centre and its scale."""
    if noise.family == "Density":
        return noise.parameters[0], *centre_and_scale(*noise.parameters)
    centre, scale = noise.parameters
    return CONTINUOUS[noise.family](centre, scale), centre, scale


def centre_and_scale(body: Term) -> tuple[Term, Term]:
    """They are 0 and 1 if the form shows nothing. The body may hold names that are yet to be derived."""
    x = fresh("x", REAL, body)
    try:
        centres = {canonical(-line.get(0, ZERO) / line[1]) for line in _lines(body(x), x)}
        centre = centres.pop() if len(centres) == 1 else ZERO
        scales = list(_scales(body(x), x - centre, x))
    except (KernelError, ArithmeticError):
        return ZERO, ONE
    return centre, next((scale for scale in scales if scale.free), next(iter(scales), ONE))


def _moving_parts(term: Term, x: Term) -> list[Term]:
    """The operands that depend on x. A sum, an integral or the like is not entered."""
    return [] if term.op == "apply" else [part for part in term.args if part.mentions(x)]


def _lines(term: Term, x: Term) -> Iterator[dict[int, Term]]:
    """The coefficients of each outermost part that is linear in x."""
    if is_linear(term, x):
        if 1 in (weights := coefficients(term, x)):
            yield weights
    else:
        yield from (line for part in _moving_parts(term, x) for line in _lines(part, x))


def is_linear(term: Term, x: Term) -> bool:
    moving = _moving_parts(term, x)
    if (term.op == "mul" and len(moving) > 1) or (term.op == "div" and term.args[1].mentions(x)):
        return False
    is_arithmetic = term.op in ("add", "sub", "neg", "mul", "div")
    return term == x or (is_arithmetic and all(is_linear(part, x) for part in moving))


def _power_of(term: Term, distance: Term, x: Term) -> tuple[Term, Fraction] | None:
    """The c and the d for which the term's size is |c| |distance|^d, if its form shows them."""
    if not term.mentions(x):
        return term, Fraction(0)
    if is_linear(term, x):
        weight = canonical(term / distance)
        return None if weight.mentions(x) else (weight, Fraction(1))
    if term.op == "apply":
        return None
    found = [each for part in term.args if (each := _power_of(part, distance, x)) is not None]
    match term.op, found:
        case "abs" | "neg", [inner]:
            return inner
        case "mul", [(a, d), (b, e)]:
            return a * b, d + e
        case "div", [(a, d), (b, e)]:
            return a / b, d - e
        case "pow", [(a, d), (Term("number", label=k), _)] if a == ONE or k.denominator == 1:
            return a ** abs(k.numerator) if k > 0 else 1 / a ** abs(k.numerator), d * k
    return None


def _scales(term: Term, distance: Term, x: Term) -> Iterator[Term]:
    """For each power of the distance in the term, where it equals 1 or what it is added to."""
    if (power := _power_of(term, distance, x)) is not None:
        yield from _root(*power)
        return
    if term.op in ("add", "sub", "min", "max"):
        left, right = (_power_of(part, distance, x) for part in term.args)
        if left and right and ZERO not in (left[0], right[0]):
            yield from _root(left[0] / right[0], left[1] - right[1])
            return
    yield from (scale for part in _moving_parts(term, x) for scale in _scales(part, distance, x))


def _root(coefficient: Term, degree: Fraction) -> Iterator[Term]:
    """The positive s for which |coefficient| s^degree is about 1."""
    weight, powers = factors(coefficient)
    if not (weight and degree):
        return
    size = float(abs(weight)) ** float(-1 / degree)
    number = Fraction(1) if 1 / _NEAR_ONE <= size <= _NEAR_ONE else Fraction(f"{size:.3g}")
    yield product([_raised(base, -k / degree) for base, k in powers], number)


def _raised(base: Term, exponent: Fraction) -> tuple[Term, int]:
    """The power, as a whole power of something."""
    if exponent.denominator <= 2:
        return base if exponent.denominator == 1 else sqrt(base), exponent.numerator
    return base ** abs(exponent), 1 if exponent > 0 else -1
