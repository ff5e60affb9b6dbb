"""Pinsker's inequality, from Hoeffding's lemma."""

from typing import Any

from ada_verify import bounds
from ada_verify.proofs.language import Claim, Reason, at, averaged, both, define, equal, exp, fn, for_all
from ada_verify.proofs.language import indicator, show, theorem, total

from ..definitions import kl_at_most
from ..probability.draws import mean_of_test
from ..probability.finite_supports import added_up, at_each, coin, mean, p, q
from ..probability.markov_union_hoeffding import finite_hoeffding_lemma, in_unit_interval
from ..variables import D, Q, a, b, c, i, n, rate, v
from .data_processing import ON_ONE_SPACE, data_processing_by_test, other_yes, same_distribution, yes
from .finite_kl import FAIR, SOURCE, SURE, TWO_COINS, TWO_DISTRIBUTIONS, above_tangents, kl, kl_nonnegative

shift = mean(p, v(i)) - mean(q, v(i))

total_variation = define("total_variation", [p, q, n], total(i, n, abs(p(i) - q(i))) / 2)


def _aside() -> list[Reason]:
    return [kl_nonnegative.proof, *added_up(SURE, FAIR)]


@theorem(
    "The Donsker-Varadhan bound",
    given=[*TWO_DISTRIBUTIONS, mean(q, exp(v(i))) <= exp(c)],
    shows=mean(p, v(i)) - c <= kl(p, q, n),
)
def donsker_varadhan() -> list[Reason]:
    with at_each(i, n) as point:
        tangent = above_tangents(a=p(i), b=q(i), u=v(i) - c)
        factored = show(equal(exp(v(i) - c), exp(-c) * exp(v(i))))
        tangents = point.close(both(tangent, factored))
    summed = averaged(
        mean(p, v(i)) + (1 - c) * total(i, n, p(i)) - exp(-c) * mean(q, exp(v(i))) <= kl(p, q, n),
        [(i, n)],
        tangents,
        kl,
        why="add up a tangent at each point",
    )
    return [
        summed,
        show(
            exp(-c) * mean(q, exp(v(i))) <= 1,
            show(equal(exp(-c) * exp(c), 1)),
            why="the last hypothesis, divided by exp(c)",
        ),
    ]


@theorem(
    "The mean of a rescaled value",
    given=[equal(total(i, n, p(i)), 1)],
    shows=equal(mean(p, a * (v(i) - c)), a * (mean(p, v(i)) - c)),
)
def linear_mean() -> list[Reason]:
    return [averaged(equal(mean(p, a * (v(i) - c)), a * (mean(p, v(i)) - c * total(i, n, p(i)))), [(i, n)])]


@theorem(
    "Moving a mean costs divergence",
    given=[*TWO_DISTRIBUTIONS, in_unit_interval],
    shows=rate * shift - rate**2 / 8 <= kl(p, q, n),
)
def cost_of_shift() -> list[Reason]:
    centred = rate * (v(i) - mean(q, v(i)))
    under_q = finite_hoeffding_lemma(p=q, why="under q, the centred value has light tails")
    under_p = donsker_varadhan(under_q, v=fn(i, centred), c=rate**2 / 8, why="so p must pay to move its mean")
    return [under_p, linear_mean(a=rate, c=mean(q, v(i)))]


@theorem(
    "Pinsker's inequality for means",
    given=[*TWO_DISTRIBUTIONS, in_unit_interval],
    shows=abs(shift) <= bounds.pinsker.at(kl=kl(p, q, n)),
    example={**TWO_COINS, v: fn(i, i)},
    aside=_aside,
)
def pinsker_expectation() -> list[Reason]:
    return [
        show(
            2 * shift**2 <= kl(p, q, n),
            at(for_all([rate], cost_of_shift()), 4 * shift),
            why="the best rate is 4 times the shift",
        )
    ]


@theorem(
    "Pinsker's inequality",
    given=TWO_DISTRIBUTIONS,
    shows=total_variation(p, q, n) <= bounds.pinsker.at(kl=kl(p, q, n)),
    example=TWO_COINS,
    aside=_aside,
)
def pinsker() -> list[Reason]:
    likelier = indicator(p(i) > q(i))
    excess = mean(p, likelier) - mean(q, likelier)
    attained = averaged(
        equal(total_variation(p, q, n), excess - (total(i, n, p(i)) - total(i, n, q(i))) / 2),
        [(i, n)],
        total_variation,
        why="total variation is what p gains on the points that it makes likelier",
    )
    return [attained, pinsker_expectation(v=fn(i, likelier))]


@theorem(
    "Pinsker's inequality on any space",
    given=[kl_at_most(D, Q, b)],
    shows=(b >= 0) & (abs(yes - other_yes) <= bounds.pinsker.at(kl=b)),
    example=ON_ONE_SPACE,
    aside=same_distribution,
)
def pinsker_on_any_space() -> list[Reason]:
    coins: dict[str, Any] = {"p": coin(yes), "q": coin(other_yes), "n": 2}
    tossed = data_processing_by_test(why="toss a coin whose chance of 1 is the test's value")
    sums = added_up(coin(yes), coin(other_yes), fn(i, coin(yes)(i) * i), fn(i, coin(other_yes)(i) * i))
    reasons = [tossed, mean_of_test(), mean_of_test(D=Q), *sums]
    for_coins = pinsker_expectation(
        *reasons, v=fn(i, i), why="Pinsker's inequality for the two coins", **coins
    )
    return [for_coins, kl_nonnegative(*reasons, **coins), tossed, *sums]


PINSKER = Claim(
    "pinsker",
    "Pinsker's inequality",
    [pinsker],
    SOURCE,
    idea="The total variation distance is the difference that the two distributions give to one event: the "
    "points that the first makes likelier. Apply Pinsker's inequality for means to that event's indicator.",
)
PINSKER_EXPECTATION = Claim(
    "pinsker-expectation",
    "Pinsker's inequality for means",
    [pinsker_expectation, pinsker_on_any_space],
    SOURCE,
    idea="Under q, Hoeffding's lemma bounds the moment generating function of the centred value. By the "
    r"Donsker-Varadhan bound, moving its mean by s then costs a divergence of at least $\lambda s - "
    r"\lambda^2/8$, at every rate lambda. The best rate makes that $2s^2$. On any space, data processing "
    "reduces the matter to two coins.",
    key_lemmas=[cost_of_shift, donsker_varadhan],
)
