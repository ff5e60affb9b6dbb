"""What follows from a mechanism's privacy alone."""

from ada_verify.bounds.formula import Formula
from ada_verify.kernel.syntax import exp, log, reals, sqrt

epsilon, delta, rho = reals("epsilon delta rho")

# The epsilon that rho-concentrated privacy gives at each delta (Bun and Steinke 2016, Proposition 1.3).
concentrated_epsilon = Formula(
    [rho, delta], rho + 2 * sqrt(rho * log(1 / delta)), [rho >= 0, delta > 0, delta < 1]
)

# The most that the mean of a [0, 1] function can move between neighbours. By the argument of Lemma 3, this
# also bounds the expected generalisation error.
private_generalisation = Formula(
    [epsilon, delta], (exp(epsilon) - 1 + 2 * delta) / (exp(epsilon) + 1), [epsilon >= 0, delta >= 0]
)
