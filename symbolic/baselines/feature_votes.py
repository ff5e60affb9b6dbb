"""One feature of Wacky Boost: when it is kept, and how its vote on one record leans."""

from ada_verify.proofs.language import Reason, Term, as_term, at_most, averaged, calculate, clip, define
from ada_verify.proofs.language import equal, equals, exp, expect, fn, index, indicator, laws, log, note, show
from ada_verify.proofs.language import sqrt, theorem, use

from ..definitions import counting, iid, on_sample
from ..probability.exponential import tangent_line
from ..probability.fair_bits import FAIR_BIT, HALF, Y, is_one
from ..probability.independent_draws import exchangeable
from ..variables import a, i, m, n, p, r

# Y(i) is 1 if the feature agrees with the label of record i.
agrees = is_one
columns = iid(FAIR_BIT, n)


def is_often(agreement: Term) -> Term:
    return agreement >= HALF + 1 / sqrt(n)


share = on_sample(agrees, Y, n)
is_kept = indicator(is_often(share))
keep_rate = define("keep_rate", [n], expect(Y, columns, is_kept))

# The vote on record i is 1 if it is right, -1 if it is wrong, and 0 if the feature is not kept.
vote = is_kept * (2 * agrees(Y(i)) - 1)
edge = 2 / sqrt(n)


@theorem(
    "A feature's vote leans towards the label",
    given=[counting(n), index(i, n)],
    shows=edge * keep_rate(n) <= expect(Y, columns, vote),
)
def vote_leans() -> list[Reason]:
    weight = fn(r, clip(indicator(is_often(r))))
    on_record, on_average = (expect(Y, columns, weight(share) * value) for value in (agrees(Y(i)), share))
    kept = expect(Y, columns, is_kept)
    return [
        calculate(
            edge * keep_rate(n),
            equals(edge * kept, keep_rate),
            at_most(
                2 * on_average - kept,
                over=[(Y, columns)],
                why="a kept feature agrees with this share of the labels",
            ),
            equals(
                2 * on_record - kept,
                exchangeable(P=FAIR_BIT, q=agrees, phi=weight),
                why="record i is like any other",
            ),
            equals(expect(Y, columns, vote), over=[(Y, columns)]),
            why="average over the feature's agreements",
        )
    ]


rate = log(1 + edge)


@theorem(
    "The best rate for a vote",
    given=[a > 0, p >= 0, a * p <= m],
    shows=1 + ((1 + a + 1 / (1 + a)) / 2 - 1) * p - (1 + a - 1 / (1 + a)) / 2 * m <= 1 - a**2 * p / 2,
)
def _best_rate() -> list[Reason]:
    return [show(a * p <= m)]


@theorem(
    "The moment generating function of one vote",
    given=[counting(n), index(i, n)],
    shows=expect(Y, columns, exp(-rate * vote)) <= exp(-2 * keep_rate(n) / n),
)
def vote_moment() -> list[Reason]:
    note(show(edge > 0))
    up, down, kept = 1 + edge, 1 / (1 + edge), expect(Y, columns, is_kept)

    def line(is_kept: Term, vote: Term) -> Term:
        return 1 + ((up + down) / 2 - 1) * is_kept - (up - down) / 2 * vote

    wrong = show(equal(exp(-rate * -1), up), use(laws.EXP_OF_LOG, a=up))
    right = show(equal(exp(-rate * 1), down), wrong, show(equal(exp(-rate * 1) * exp(-rate * -1), 1)))
    values = [wrong, right, show(equal(exp(-rate * 0), 1))]
    cases = [
        show(equal(exp(-rate * v), line(as_term(abs(v)), as_term(v))), each)
        for v, each in zip((-1, 1, 0), values, strict=True)
    ]
    three_values = show(
        (equal(is_kept, 0) & equal(vote, 0)) | (equal(is_kept, 1) & (equal(vote, 1) | equal(vote, -1)))
    )
    leans = show(edge * kept <= expect(Y, columns, vote), vote_leans(), keep_rate)
    return [
        calculate(
            expect(Y, columns, exp(-rate * vote)),
            equals(
                line(kept, expect(Y, columns, vote)),
                *cases,
                three_values,
                over=[(Y, columns)],
                why="a vote is -1, 0 or 1",
            ),
            at_most(
                1 - edge**2 * kept / 2,
                _best_rate(
                    leans, averaged(kept >= 0, [(Y, columns)]), a=edge, p=kept, m=expect(Y, columns, vote)
                ),
                why="the vote leans towards the label",
            ),
            equals(1 - edge**2 * keep_rate(n) / 2, keep_rate),
            equals(1 + -2 * keep_rate(n) / n),
            at_most(exp(-2 * keep_rate(n) / n), tangent_line(u=-2 * keep_rate(n) / n)),
            why="take means",
        )
    ]
