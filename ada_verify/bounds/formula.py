"""A formula with its domain: one expression that proofs, properties and the planner all use."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import arb, ctx

from ada_verify.errors import InputError
from ada_verify.kernel.enclosure import Box, Interval, interval
from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.terms import Operand, Term, as_term, substitute
from ada_verify.notation import text

# Some closed forms cancel, so a value is computed to each of these numbers of bits until its digits settle.
_PRECISIONS = (96, 384, 1536, 6144)
# The digits have settled when the ends of the enclosure differ by at most this share of their size.
_SETTLED = 1e-15


@dataclass(frozen=True)
class Formula:
    """Called with numbers it gives a float. `at` gives a term, and `enclose` a ball that holds the value.

    `domain` is a list of comparisons by < or <=, which must certainly hold.
    Floats are read exactly, as the binary fractions that they are.
    """

    parameters: Sequence[Term]
    expression: Term
    domain: Sequence[Term] = ()

    def at(self, **values: Operand) -> Term:
        """The expression, with terms put for any of its parameters."""
        by_name = {parameter.label: parameter for parameter in self.parameters}
        return substitute(self.expression, {by_name[name]: as_term(value) for name, value in values.items()})

    def __call__(self, **values: Any) -> float:
        """If the digits never settle, as when `floor` meets a tie, this is the end of the larger size."""
        box = self._box(values)
        for bits in _PRECISIONS[:-1]:
            with suppress(InputError):
                low, high = map(float, self._interval(box, bits))
                if math.isfinite(high) and high - low <= _SETTLED * abs(high):
                    return max(high, low, key=abs)
        low, high = map(float, self._interval(box, _PRECISIONS[-1]))
        if low != high and not math.isfinite(high - low):
            raise InputError(f"cannot evaluate {text(self.expression)}: its parts are too large")
        return max(high, low, key=abs)

    def enclose(self, **values: Any) -> Any:
        """An Arb ball, at the caller's precision. The arguments may be balls too."""
        low, high = self._interval(self._box(values), ctx.prec)
        return low.union(high)

    def _box(self, values: dict[str, Any]) -> Box:
        if set(values) != {parameter.label for parameter in self.parameters}:
            raise TypeError(f"the formula takes {', '.join(p.label for p in self.parameters)}")
        return {parameter: _ends(parameter.label, values[parameter.label]) for parameter in self.parameters}

    def _interval(self, box: Box, bits: int) -> Interval:
        try:
            for condition in self.domain:
                if not _certainly_holds(condition, box):
                    raise InputError(f"{text(self.expression)} needs {text(condition)}")
            return interval(self.expression, box, bits=bits)
        except KernelError as error:
            raise InputError(f"cannot evaluate {text(self.expression)}: {error}") from error


def _certainly_holds(condition: Term, box: Box) -> bool:
    """On the whole box. Parameters and numerals are compared exactly, so that they may be equal."""
    if condition.op not in ("le", "lt"):
        raise TypeError(f"a formula's domain is checked only for < and <=, not for {text(condition)}")

    def ends(side: Term, bits: int) -> tuple[Fraction, Fraction]:
        if side in box or side.op == "number":
            return box.get(side, (side.label, side.label))
        low, high = interval(side, box, bits=bits)
        return exact_ends(low)[0], exact_ends(high)[1]

    for bits in _PRECISIONS:
        (_, most), (least, _) = (ends(side, bits) for side in condition.args)
        if most < least or (most == least and condition.op == "le"):
            return True
    return False


def exact_ends(ball: Any) -> tuple[Fraction, Fraction]:
    """The ends of an Arb ball, rounded outward."""
    low, high = (end.man_exp() for end in (ball.lower(), ball.upper()))
    return int(low[0]) * Fraction(2) ** int(low[1]), int(high[0]) * Fraction(2) ** int(high[1])


def _ends(name: str, value: Any) -> tuple[Fraction, Fraction]:
    try:
        if isinstance(value, arb):
            return exact_ends(value)
        ratio = (
            (value.numerator, value.denominator) if hasattr(value, "numerator") else value.as_integer_ratio()
        )
    except (ValueError, OverflowError):
        raise InputError(f"{name} must be finite, not {value}") from None
    point = Fraction(*map(int, ratio))
    return point, point
