"""What the general theorems need to be told about each family of noise. The kernel checks all of it."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from ada_verify import bounds
from ada_verify.proofs.language import CONTINUOUS, TailDecay, Term, Theorem, as_term, closed_form, exp
from ada_verify.proofs.language import integrated, integrated_in_pieces, larger, log, sentence, sqrt


class NoiseFamily(NamedTuple):
    """`density` takes a mean, a scale and a point. For any u and any rate, |w| <= u + `excess(w, u, rate)`.

    `threshold` and `rate` take the scale and a count to the best u and rate, and `largest` takes them to the
    bound on the largest of so many noises. `mean_excess` takes the variable, the excess times the density,
    the mean, the scale and u to the theorem that gives that integral.
    """

    density: Callable[[Term, Term, Term], Term]
    excess: Callable[[Term, Term, Term], Term]
    threshold: Callable[[Term, Term], Term]
    rate: Callable[[Term, Term], Term]
    largest: Callable[[Term, Term], Term]
    mean_excess: Callable[[Term, Term, Term, Term, Term], Theorem]


_WHY = "the mean of a bound on one noise's excess over {}: {}"


def _by_search(x: Term, body: Term, _mean: Term, _scale: Term, u: Term) -> Theorem:
    value, working = closed_form(x, body)
    return integrated(x, body, value, why=sentence(_WHY, u, working))


def _root(count: Term) -> Term:
    return sqrt(2 * log(2 * count))


def _plain_excess(w: Term, u: Term, _: Term) -> Term:
    return larger(abs(w) - u, 0)


FAMILIES = {
    "Laplace": NoiseFamily(
        CONTINUOUS["Laplace"],
        _plain_excess,
        lambda s, count: s * log(count),
        lambda s, _: 1 / s,
        lambda s, count: s * (1 + log(count)),
        _by_search,
    ),
    "Normal": NoiseFamily(
        CONTINUOUS["Normal"],
        lambda w, u, rate: (exp(rate * (w - u) - 1) + exp(rate * (-w - u) - 1)) / rate,
        lambda s, count: s * _root(count) - s / _root(count),
        lambda s, count: _root(count) / s,
        lambda s, count: bounds.gaussian_max.at(sigma=s, k=count),
        _by_search,
    ),
}


def _with_power_tails(moments: Fraction) -> NoiseFamily:
    """Lomax's distribution on either side of the mean. Its moments below this order are finite."""

    def mean_excess(x: Term, body: Term, mean: Term, s: Term, u: Term) -> Theorem:
        def rise(distance: Term) -> Term:
            t = 1 + distance / s
            return ((s + u) * t ** (-moments) - moments / (moments - 1) * s * t ** (1 - moments)) / 2

        value = s * (1 + u / s) ** (1 - moments) / (moments - 1)
        why = sentence(_WHY, u, sentence("on the right, the antiderivative is {}", rise(x - mean)))
        pieces = [-rise(mean - x), as_term(0), rise(x - mean)]
        return integrated_in_pieces(x, body, value, [mean - u, mean + u], pieces, why=why)

    return NoiseFamily(
        lambda mean, s, x: moments / (2 * s * (1 + abs(x - mean) / s) ** (moments + 1)),
        _plain_excess,
        lambda s, count: s * (count ** (1 / moments) - 1),
        lambda s, _: 1 / s,
        lambda s, count: s * (moments / (moments - 1) * count ** (1 / moments) - 1),
        mean_excess,
    )


def decaying_as(tails: TailDecay) -> tuple[NoiseFamily, Term]:
    """The family that has these tails, and the scale at which it has them."""
    if tails.kind == "normal":
        return FAMILIES["Normal"], sqrt(1 / (2 * tails.rate))
    if tails.kind == "exponential":
        return FAMILIES["Laplace"], as_term(1 / tails.rate)
    return _with_power_tails(tails.rate - 1), as_term(1)
