"""Each rule takes real terms and theorems only, since an imitation could answer inconsistently."""

from fractions import Fraction

import pytest

from ada_verify.kernel import theorem as logic
from ada_verify.kernel.algebra import algebra
from ada_verify.kernel.arithmetic import arithmetic
from ada_verify.kernel.averages import bounded_is_integrable, change_order, gaussian_integral, pointwise
from ada_verify.kernel.calculus import mean_value
from ada_verify.kernel.enclosure import enclosure
from ada_verify.kernel.integrals import fundamental_theorem, telescoping_series
from ada_verify.kernel.quadrature import enclosed_integral
from ada_verify.kernel.sorts import REAL, KernelError
from ada_verify.kernel.syntax import equal, fn, normal, reals, total
from ada_verify.kernel.terms import Term, as_term
from ada_verify.kernel.verdicts import Statement

x, y, n = reals("x y n")
zero, one = as_term(0), as_term(1)
flat, same = fn(x, zero), arithmetic(equal(x, x))


class Imitation:
    """It passes every attribute and call on to a real term or theorem."""

    def __init__(self, real):
        self.real = real

    def __getattr__(self, name):
        return getattr(self.real, name)

    def __call__(self, *arguments):
        return self.real(*arguments)


USES = {
    "assume": (logic.assume, x > 0),
    "discharge": (logic.discharge, x > 0, same),
    "modus_ponens": (logic.modus_ponens, logic.discharge(same.conclusion, same), same),
    "generalise": (logic.generalise, x, same),
    "specialise": (logic.specialise, logic.generalise(x, same), y),
    "instantiate": (lambda theorem, old, new: logic.instantiate(theorem, {old: new}), same, x, y),
    "unfold": (logic.unfold, x),
    "congruence": (lambda equation: logic.congruence("exp", [equation]), same),
    "extensionality": (logic.extensionality, x, same),
    "transitivity": (logic.transitivity, same, same),
    "symmetry": (logic.symmetry, same),
    "remark": (lambda theorem: logic.remark(theorem, "a note"), same),
    "algebra": (algebra, x, x),
    "arithmetic": (lambda goal, fact: arithmetic(goal, [fact]), x <= x, same),
    "enclosure": (lambda goal, v: enclosure(goal, {v: (Fraction(0), Fraction(1))}), x < 2, x),
    "mean_value": (mean_value, flat, zero, one),
    "fundamental_theorem": (
        lambda f, cut, left, right: fundamental_theorem(f, [cut], [left, right], lambda _: 0),
        *(flat, one, flat, flat),
    ),
    "telescoping_series": (lambda F, start: telescoping_series(F, start, lambda _: 0), flat, one),
    "enclosed_integral": (
        lambda f, cut, low, high: enclosed_integral(f, [0, cut], low, high),
        *(flat, one, zero, one),
    ),
    "pointwise": (pointwise, total(x, n, x) <= total(x, n, x), y, n),
    "change_order": (change_order, total(x, n, total(y, n, x * y))),
    "bounded_is_integrable": (bounded_is_integrable, normal(0, 1), flat),
    "gaussian_integral": (
        lambda mean, sd, rate, above: gaussian_integral(mean, sd, power=1, rate=rate, above=above),
        *(zero, one, one, zero),
    ),
    "Term": (lambda argument: Term("exp", (argument,), REAL), x),
    "Statement": (lambda condition, claim: Statement((condition,), claim), x > 0, x >= 0),
}


@pytest.mark.parametrize("name", USES)
def test_an_imitation_is_refused_in_every_place(name):
    rule, *arguments = USES[name]
    rule(*arguments)
    for place, real in enumerate(arguments):
        with pytest.raises(KernelError, match=r"not a term|not a theorem|not exact"):
            rule(*arguments[:place], Imitation(real), *arguments[place + 1 :])
