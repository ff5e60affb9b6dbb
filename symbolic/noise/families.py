"""What the general theorems need to be told about each family of noise. The kernel checks all of it."""

from collections.abc import Callable
from typing import NamedTuple

from ada_verify import bounds
from ada_verify.proofs.language import Term, exp, larger, log, sqrt


class NoiseFamily(NamedTuple):
    """|w| <= u + `excess(w, u, rate)`, whatever u and the rate are.

    `threshold` and `rate` take the scale and a count to the best u and rate, and `largest` takes them to the
    bound on the largest of so many noises. `has_bounded_loss` says that moving the mean by d changes the log
    density by at most d/scale.
    """

    excess: Callable[[Term, Term, Term], Term]
    threshold: Callable[[Term, Term], Term]
    rate: Callable[[Term, Term], Term]
    largest: Callable[[Term, Term], Term]
    has_bounded_loss: bool


def _root(count: Term) -> Term:
    return sqrt(2 * log(2 * count))


FAMILIES = {
    "Laplace": NoiseFamily(
        lambda w, u, _: larger(abs(w) - u, 0),
        lambda s, count: s * log(count),
        lambda s, _: 1 / s,
        lambda s, count: s * (1 + log(count)),
        has_bounded_loss=True,
    ),
    "Normal": NoiseFamily(
        lambda w, u, rate: (exp(rate * (w - u) - 1) + exp(rate * (-w - u) - 1)) / rate,
        lambda s, count: s * _root(count) - s / _root(count),
        lambda s, count: _root(count) / s,
        lambda s, count: bounds.gaussian_max.at(sigma=s, k=count),
        has_bounded_loss=False,
    ),
}
