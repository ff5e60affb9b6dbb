"""Ratios of means, such as F1, and the bets that bound one ratio or compare two."""

from ada_verify.bounds import vault as formulas
from ada_verify.proofs.language import REAL, Operand, Reason, Term, all_of, as_test, at, averaged, between
from ada_verify.proofs.language import define, distributions, equal, exp, expect, first, fn, for_all
from ada_verify.proofs.language import functions, if_else, implies, mean_at_most, pairs, reals, second
from ada_verify.proofs.language import show, split, suppose, theorem, total, variable

from ..definitions import iid
from ..probability.draws import mean_of_test
from ..variables import SAMPLE, P, S, a, b, c, i, k, n, s, u, w
from .blocks import BLOCKS_FIT, H, U, block, block_bet_tail, d, paid, wins
from .tails import SAMPLES, W, risk

# A model has two tallies in [0, 1] on each block: a good one and a bad one. A block may be a single record.
TALLIES = pairs(H.sort, H.sort)
model, rival = variable("M", TALLIES), variable("N", TALLIES)
BLOCKS, D, t = iid(P, d), variable("D", distributions(SAMPLE)), variable("t")


def _means(tallies: Term, law: Term) -> tuple[Term, Term]:
    return expect(U, law, first(tallies)(U)), expect(U, law, second(tallies)(U))


_good, _bad = _means(model, D)
ratio = define("ratio", [model, D], if_else(_good + _bad > 0, _good / (_good + _bad), 0))
lead = define("lead", [model, D, t], (1 - t) * _good - t * _bad)


@theorem(
    "A ratio is above a level only if its lead over that level is positive",
    shows=all_of(
        between(0, ratio(model, D), 1),
        implies(ratio(model, D) <= t, lead(model, D, t) <= 0),
        implies(ratio(model, D) >= t, lead(model, D, t) >= 0),
    ),
)
def sign_of_lead() -> list[Reason]:
    good, bad = (mean_of_test(D=D, phi=as_test(U, part(model)(U))) for part in (first, second))
    return [good, bad, ratio, lead]


# A stake and a level for the model, and then for the rival.
_Terms = tuple[Operand, Operand, Operand, Operand]

# The bet stakes u on the model's ratio being above t, and w on the rival's being below s.
_ROLES = {"stake": u, "level": t, "rival_stake": w, "rival_level": s}
_FACTOR = formulas.bet_factor.at(
    good=first(model)(U),
    bad=second(model)(U),
    rival_good=first(rival)(U),
    rival_bad=second(rival)(U),
    **_ROLES,
)
bet = define("bet", [model, rival, u, t, w, s], fn(U, _FACTOR))
may_bet = define("may_bet", [u, t, w, s], formulas.domain(formulas.bet_factor, **_ROLES))


def bet_wins(terms: _Terms, wealth: Term, other: Term = rival) -> Term:
    return wins(S, n, k, d, bet(model, other, *terms), wealth)


def _edge(terms: _Terms) -> Term:
    stake, level, rival_stake, rival_level = terms
    return stake * lead(model, BLOCKS, level) - rival_stake * lead(rival, BLOCKS, rival_level)


def _factor_is_bounded(tallies: Term, stake: Term, level: Term) -> Reason:
    good, bad = first(tallies)(U), second(tallies)(U)
    part = (1 - level) * good - level * bad
    inside = show(between(-level, part, 1 - level), may_bet)
    return show(between(-(stake * level), stake * part, stake * (1 - level)), inside, may_bet)


@theorem(
    "A bet on ratios that has no edge rarely wins",
    given=[BLOCKS_FIT, may_bet(u, t, w, s), _edge((u, t, w, s)) <= 0, W >= 0],
    shows=risk(bet_wins((u, t, w, s), W)) <= W,
)
def ratio_bet_tail() -> list[Reason]:
    factor, most = bet(model, rival, u, t, w, s), 1 + u * (1 - t) + w * s
    parts = [_factor_is_bounded(model, u, t), _factor_is_bounded(rival, w, s)]
    bounded = show(
        (factor(U) > 0) & (factor(U) <= most), *parts, bet, may_bet, why="it never loses everything"
    )
    mean = split(U, BLOCKS, factor(U), _FACTOR, bet)
    fair = show(mean_at_most(U, BLOCKS, factor(U), 1), mean, lead, why="its mean is 1 plus its edge")
    return [block_bet_tail(for_all([U], bounded), fair, f=factor, c=most)]


@theorem(
    "A bet that a ratio is above a level rarely wins if it is not",
    given=[BLOCKS_FIT, may_bet(u, t, 0, 0), ratio(model, BLOCKS) <= t, W >= 0],
    shows=risk(bet_wins((u, t, 0, 0), W, model)) <= W,
)
def level_tail() -> list[Reason]:
    no_edge = show(u * lead(model, BLOCKS, t) <= 0, sign_of_lead(D=BLOCKS), show(u >= 0, may_bet))
    return [ratio_bet_tail(no_edge, w=0, s=0, N=model)]


@theorem(
    "A bet that wins at one level wins at any lower one",
    given=[may_bet(u, t, 0, 0), between(0, s, t)],
    shows=may_bet(u, s, 0, 0) & implies(bet_wins((u, t, 0, 0), W, model), bet_wins((u, s, 0, 0), W, model)),
)
def lower_level_wins() -> list[Reason]:
    higher, lower = (bet(model, model, u, level, 0, 0) for level in (t, s))
    ordered = show((higher(U) > 0) & (higher(U) <= lower(U)), _factor_is_bounded(model, u, t), bet, may_bet)
    logs = for_all([U], show(paid(higher(U)) <= paid(lower(U)), ordered))
    unit = block(S, n - k * d + i * d, d)
    small, large = (total(i, k, paid(factor(unit))) for factor in (higher, lower))
    summed = averaged(small <= large, [(i, k)], at(logs, unit), why="each block pays no less")
    return [show(may_bet(u, s, 0, 0), may_bet), show(exp(-large) <= exp(-small), summed), wins]


# The level may be chosen after the sample is seen, so long as the stake is not.
level = variable("L", functions(SAMPLE, REAL))
CHOSEN_LEVEL_MISLEADS = all_of(
    may_bet(u, level(S), 0, 0), bet_wins((u, level(S), 0, 0), W, model), ratio(model, BLOCKS) <= level(S)
)


@theorem(
    "A level at which the bet wins is rarely too high, however it is chosen",
    given=[BLOCKS_FIT, W >= 0],
    shows=risk(CHOSEN_LEVEL_MISLEADS) <= W,
)
def chosen_level_tail() -> list[Reason]:
    truth = ratio(model, BLOCKS)
    at_truth = bet_wins((u, truth, 0, 0), W, model)
    with suppose(CHOSEN_LEVEL_MISLEADS) as misled:
        lowered = lower_level_wins(
            sign_of_lead(D=BLOCKS), t=level(S), s=truth, why="it then wins at the truth"
        )
        lowered = misled.close(show(may_bet(u, truth, 0, 0) & at_truth, lowered))
    with suppose(may_bet(u, truth, 0, 0)) as allowed:
        fewer = averaged(risk(CHOSEN_LEVEL_MISLEADS) <= risk(at_truth), SAMPLES, lowered)
        rare = allowed.close(show(risk(CHOSEN_LEVEL_MISLEADS) <= W, fewer, level_tail(t=truth)))
    with suppose(~may_bet(u, truth, 0, 0)) as forbidden:
        return [rare, forbidden.close(averaged(risk(CHOSEN_LEVEL_MISLEADS) <= 0, SAMPLES, lowered))]


# To show a gain of more than c, four bets must win. One says that the model's ratio is above a' + c, and one
# that the rival's is below b', unless b' = 1. The other two bet on the difference, at the levels a' and b'.
low, high, below, above = reals("a' b' u' w'")
_FOUR: list[_Terms] = [
    (below, low + c, 0, 0),
    (0, 0, above, high),
    (u, low + c, w, low),
    (u, high + c, w, high),
]
FOUR_ARE_ALLOWED = all_of(*(may_bet(*terms) for terms in _FOUR))
NO_RATIO_GAIN = ratio(model, BLOCKS) - ratio(rival, BLOCKS) <= c


def four_win(wealth: Term) -> Term:
    floor, ceiling, at_a, at_b = (bet_wins(terms, wealth) for terms in _FOUR)
    return all_of(floor, (high >= 1) | ceiling, at_a, at_b)


_no_edge = [_edge(terms) <= 0 for terms in _FOUR]


@theorem(
    "If there is no gain, one of the four bets has no edge",
    given=[FOUR_ARE_ALLOWED, NO_RATIO_GAIN],
    shows=_no_edge[0] | ((high < 1) & _no_edge[1]) | _no_edge[2] | _no_edge[3],
)
def some_bet_has_no_edge() -> list[Reason]:
    truth, signs = ratio(rival, BLOCKS), show(all_of(below >= 0, above >= 0, u >= 0, w >= 0), may_bet)

    def lead_of(tallies: Term, at_level: Term) -> Reason:
        return sign_of_lead(M=tallies, D=BLOCKS, t=at_level)

    def edge_at(at_level: Term) -> Term:
        return _edge((u, at_level + c, w, at_level))

    with suppose(truth <= low) as lower:
        behind = show(lead(model, BLOCKS, low + c) <= 0, lead_of(model, low + c))
        if_low = lower.close(show(_no_edge[0], behind, signs, why="if the rival's ratio is at most $a'$"))
    with suppose(truth > high) as higher:
        ahead = show((high < 1) & (lead(rival, BLOCKS, high) >= 0), lead_of(rival, high))
        if_high = higher.close(show((high < 1) & _no_edge[1], ahead, signs, why="if it is above $b'$"))
    with suppose(low < truth, truth <= high) as inside:
        leads = (lead(model, BLOCKS, truth + c) <= 0) & (lead(rival, BLOCKS, truth) >= 0)
        none = show(edge_at(truth) <= 0, show(leads, lead_of(model, truth + c), lead_of(rival, truth)), signs)
        linear = equal(
            (high - low) * edge_at(truth), (high - truth) * edge_at(low) + (truth - low) * edge_at(high)
        )
        ends = one_end_is_no_higher(
            none,
            show(linear, lead),
            a=low,
            b=high,
            t=truth,
            u=edge_at(low),
            w=edge_at(high),
            c=edge_at(truth),
            why="the edge is linear in the level",
        )
        return [if_low, if_high, inside.close(ends)]


@theorem(
    "A line that is at most 0 between two points is so at one of them",
    given=[a < t, t <= b, c <= 0, equal((b - a) * c, (b - t) * u + (t - a) * w)],
    shows=(u <= 0) | (w <= 0),
)
def one_end_is_no_higher() -> list[Reason]:
    return []


@theorem(
    "Four bets on a gain between two ratios rarely all win if it is not there",
    given=[BLOCKS_FIT, FOUR_ARE_ALLOWED, NO_RATIO_GAIN, W >= 0],
    shows=risk(four_win(W)) <= W,
)
def four_bets_tail() -> list[Reason]:
    cases = []
    for place, terms in enumerate(_FOUR):
        with suppose(_no_edge[place], *([high < 1] if place == 1 else [])) as scope:
            needed = averaged(risk(four_win(W)) <= risk(bet_wins(terms, W)), SAMPLES)
            rare = ratio_bet_tail(u=terms[0], t=terms[1], w=terms[2], s=terms[3])
            cases.append(scope.close(show(risk(four_win(W)) <= W, needed, rare)))
    return [*cases, some_bet_has_no_edge(why="that bet rarely wins, and all four are needed")]
