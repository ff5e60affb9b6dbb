"""Wacky Boost, defined, and what it means for it to overfit."""

from fractions import Fraction

from ada_verify.proofs.language import REAL, Operand, Reason, Term, averaged, chance, change_order, clip
from ada_verify.proofs.language import define, equal, expect, first, fn, functions, indicator, joint, nested
from ada_verify.proofs.language import pairs, reals, second, theorem, total, variable

from ..definitions import gap, iid, on_population
from ..probability.fair_bits import FAIR_BIT, HALF
from ..probability.finite_supports import mean_of_toss
from ..variables import i, j, n
from .feature_votes import is_often

# A record is a label and d features, all of them fair bits.
LABELLED = pairs(REAL, functions(REAL, REAL))
d, label = reals("d y")
record, features = variable("x", LABELLED), variable("f", functions(REAL, REAL))
D, X = (variable(name, functions(REAL, LABELLED)) for name in "DX")
random_labels = define("random_labels", [d], joint(FAIR_BIT, fn(label, iid(FAIR_BIT, d))))

# Wacky Boost keeps each feature that agrees with the labels often enough, and predicts by their majority.
agreements = total(i, n, indicator(equal(second(D(i))(j), first(D(i)))))
kept = define("kept", [D, n, j], indicator(is_often(agreements / n)))
voters, ones = total(j, d, kept(D, n, j)), total(j, d, kept(D, n, j) * second(record)(j))
boost_is_right = define(
    "boost_is_right",
    [D, n, d],
    fn(record, clip(indicator(equal(indicator(ones >= voters / 2), first(record))))),
)


def overfits(records: Operand, count: Term) -> Term:
    """The probability that the accuracy on the records and the true accuracy differ by at least 0.49."""
    population = random_labels(count)
    difference = gap(boost_is_right(D, records, count), D, records, population)
    return chance(D, iid(population, records), abs(difference) >= Fraction("0.49"))


@theorem(
    "The true accuracy is 1/2", shows=equal(on_population(boost_is_right(D, n, d), random_labels(d)), HALF)
)
def true_accuracy() -> list[Reason]:
    drawn = nested(
        expect(record, random_labels(d), boost_is_right(D, n, d)(record)), random_labels, boost_is_right
    )
    swapped = change_order(drawn.conclusion.args[1])
    given_features = swapped.conclusion.args[1].args[1](features).args[1]
    half = averaged(
        equal(swapped.conclusion.args[1], HALF),
        [(features, iid(FAIR_BIT, d))],
        mean_of_toss(a=HALF, v=given_features),
        why="whatever the prediction, the label is a fair bit",
    )
    return [drawn, swapped, half, on_population]
