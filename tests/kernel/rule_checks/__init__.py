"""For each rule of the kernel, a check of one generated case against mpmath.

A check returns the theorem that it confirmed, or None if the case showed nothing.
"""

from collections.abc import Callable
from typing import NamedTuple

from rule_checks import calculus, logic, means, numbers


class Check(NamedTuple):
    one_case: Callable
    cases: int


CHECKS = {
    "algebra": Check(numbers.check_algebra, 80),
    "arithmetic": Check(numbers.check_arithmetic, 24),
    "enclosure": Check(numbers.check_enclosure, 400),
    "mean value": Check(calculus.check_mean_value, 250),
    "fundamental theorem": Check(calculus.check_fundamental_theorem, 400),
    "telescoping series": Check(calculus.check_telescoping_series, 300),
    "enclosed integral": Check(calculus.check_enclosed_integral, 40),
    "pointwise": Check(means.check_pointwise, 100),
    "change of order": Check(means.check_change_of_order, 40),
    "bounded": Check(means.check_bounded, 200),
    "Gaussian integral": Check(means.check_gaussian_integral, 10),
    **{name: Check(logic.check_of(rule), 20) for name, rule in logic.RULES.items()},
}
