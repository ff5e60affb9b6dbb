"""How Wacky Boost's accuracy depends on d/n, in the normal approximation."""

from fractions import Fraction

from ada_verify import bounds
from ada_verify.proofs.language import PI, Claim, Phi, Reason, Term, chance, enclosure, equal, expect
from ada_verify.proofs.language import has_mean, identity, implies, indicator, normal, note, phi, reals, show
from ada_verify.proofs.language import split, sqrt, theorem, where

from ..probability.gaussian_integrals import excess_mean, upper_tail
from ..sources import LECTURE
from ..variables import n, r

d, ratio = reals("d ratio")
_HALF, _TARGET = Fraction(1, 2), Fraction(99, 100)

# For large n, the share of the records on which a feature agrees with the label is nearly normal.
_spread = 1 / (2 * sqrt(n))
_agreement, _threshold = normal(_HALF, _spread), _HALF + 1 / sqrt(n)
_kept = r > _threshold

# A kept feature's vote on one record is 1 if it is right and -1 if it is wrong. This is its mean.
_edge = phi(2) / (Phi(-2) * sqrt(n))


@theorem(
    "In the normal approximation, Wacky Boost keeps a feature with probability Phi(-2)",
    given=[n > 0],
    shows=equal(chance(r, _agreement, _kept), Phi(-2)),
    example={n: 100},
)
def kept_share() -> list[Reason]:
    note(show(_spread > 0))
    standard = show(
        equal((_HALF - _threshold) / _spread, -2), why="the threshold is two standard deviations up"
    )
    return [upper_tail(a=_HALF, s=_spread, u=_threshold), standard]


@theorem(
    "In the normal approximation, a kept feature has an edge of order 1/sqrt(n)",
    given=[n > 0],
    shows=has_mean(r, _agreement, (2 * r - 1) * indicator(_kept), Phi(-2) * _edge),
    example={n: 100},
)
def kept_edge() -> list[Reason]:
    note(show(_spread > 0))
    excess = excess_mean(a=_HALF, s=_spread, u=_threshold)
    over = (r - _threshold) * indicator(_kept)
    parts = split(
        r,
        _agreement,
        (2 * r - 1) * indicator(_kept),
        2 * over + 2 / sqrt(n) * indicator(_kept),
        excess,
        why="the edge at the threshold, and the excess over it",
    )
    below, above = (_HALF - _threshold) / _spread, (_threshold - _HALF) / _spread
    value = show(
        equal(expect(r, _agreement, over), -Phi(-2) / sqrt(n) + _spread * phi(2)),
        excess,
        show(equal(Phi(below), Phi(-2))),
        show(equal(phi(above), phi(2)), show(equal(above, 2))),
    )
    return [parts, value, kept_share()]


# About d Phi(-2) features are kept, and each vote has variance near 1.
_voters = Phi(-2) * d


@theorem(
    "In the normal approximation, the vote's holdout accuracy depends on d/n alone",
    given=[n > 0, d > 0],
    shows=equal(
        chance(r, normal(_voters * _edge, sqrt(_voters)), r > 0), bounds.wacky_boost_accuracy.at(ratio=d / n)
    ),
    example={n: 100, d: 4224},
)
def vote_accuracy() -> list[Reason]:
    root = sqrt(Phi(-2) * (d / n))
    note(show(sqrt(_voters) > 0))
    per_record = show(equal(_voters / sqrt(_voters) / sqrt(n), root))
    standard = show(
        equal((_voters * _edge - 0) / sqrt(_voters), phi(2) / Phi(-2) * root),
        per_record,
        identity(
            (_voters * _edge - 0) / sqrt(_voters),
            phi(2) / Phi(-2) * (_voters / sqrt(_voters) / sqrt(n)),
            show(sqrt(n) > 0),
            show(sqrt(2 * PI) > 0),
        ),
        why="the margin's mean, in standard deviations",
    )
    return [upper_tail(a=_voters * _edge, s=sqrt(_voters), u=0), standard]


def _accuracy(features_per_record: Term) -> Term:
    return bounds.wacky_boost_accuracy.at(ratio=features_per_record)


_enough = bounds.wacky_boost_constant.at()
_too_few = _enough - Fraction(1, 100)


@theorem("The curve rises with d/n", given=[d >= 0, d <= ratio], shows=_accuracy(d) <= _accuracy(ratio))
def curve_rises() -> list[Reason]:
    slope, low, high = phi(2) / Phi(-2), sqrt(Phi(-2) * d), sqrt(Phi(-2) * ratio)
    return [show(slope * low <= slope * high, show(low <= high), show(slope > 0))]


@theorem(
    "Where the curve reaches 0.99, to two decimals",
    given=[ratio >= 0],
    shows=implies(ratio >= _enough, _accuracy(ratio) >= _TARGET)
    & implies(ratio <= _too_few, _accuracy(ratio) < _TARGET),
    example={ratio: 50},
)
def least_constant() -> list[Reason]:
    above = show(
        _accuracy(_enough) >= _TARGET, enclosure(_accuracy(_enough) >= _TARGET), why="interval arithmetic"
    )
    below = show(
        _accuracy(_too_few) < _TARGET, enclosure(_accuracy(_too_few) < _TARGET), why="interval arithmetic"
    )
    return [
        above,
        below,
        where(curve_rises.proof, d=_enough),
        where(curve_rises.proof, d=ratio, ratio=_too_few),
    ]


WACKY_BOOST_LIMIT = Claim(
    "wacky-boost-limit",
    "Wacky Boost's curve, in the normal approximation",
    [kept_share, kept_edge, vote_accuracy, least_constant],
    f"This project, after {LECTURE}",
    comment="These theorems are about normal distributions. That Wacky Boost's own accuracy tends to the "
    "same curve is tested, not proved.",
    idea="For large n, a feature's share of agreements is nearly normal, and the threshold is two standard "
    r"deviations up. So a share $\Phi(-2)$ of the features is kept, and each has an edge of order "
    r"$1/\sqrt{n}$ on every record. The majority of d such votes has an accuracy that depends on d/n alone.",
)
