"""The vault, defined: its questions, what each answer states and costs, and its transcript."""

from functools import reduce
from operator import or_

from ada_verify.bounds import vault as formulas
from ada_verify.proofs.language import BOOL, REAL, Operand, Term, all_of, arbitrary, define, equal, exists
from ada_verify.proofs.language import exp, first, fn, forall, functions, implies, index, indicator, natural
from ada_verify.proofs.language import pair, pairs, reals, second, total, variable

from ..definitions import counting, on_population, on_sample, update
from ..variables import QUERY, SAMPLE, P, S, a, b, beta, c, i, j, k, m, mu, n, p, q, r, rate, u, v, w
from . import ratios
from .blocks import BLOCKS_FIT, d
from .counting import ever
from .tails import BET_IS_ALLOWED, W, lower_end, rival, search, winnings

# A question is three rules. From the wealth W and the sample comes the answer, a number. From the answer
# comes the share of W that is left. The third says whether what the vault then states of P is false.
QUESTION = pairs(
    functions(REAL, SAMPLE, REAL), pairs(functions(REAL, REAL), functions(P.sort, REAL, SAMPLE, BOOL))
)
Q = variable("Q", QUESTION)
reply = define("reply", [Q, W, S], first(Q)(W, S))
share = define("share", [Q, a], first(second(Q))(a))
untrue = define("untrue", [Q, W, S, P], second(second(Q))(P, W, S))
BET_SHARE, HIT_IS_ALLOWED = formulas.bet_share.at(answer=a, hit=p), formulas.domain(formulas.bet_share, hit=p)


def question(answer: Operand, left: Operand, false: Term) -> Term:
    return pair(fn([W, S], answer), pair(fn(a, left), fn([P, W, S], false)))


def yes_or_no(shown: Term, false: Term) -> Term:
    """A yes leaves the share p of the wealth, and what it states may be `false`. A no states nothing."""
    return question(indicator(shown), BET_SHARE, shown & false)


def last_word(false: Term) -> Term:
    """No wealth is left, so nothing can be stated afterwards, whatever the analyst learns."""
    return question(0, 0, false)


# The interval stated for a mean between a and b misses mu. Its upper end is a lower end for 1 - q.
_outside = (lower_end(n, search, a, W) > mu) | (1 - lower_end(n, search, 1 - b, W) < mu)
misses = define("misses", [n, search, mu, a, b, W], _outside)

# measure: the answer is the cell that holds the sample's mean, and the interval comes from the cell's edges.
h, omega = reals("h omega")
CELL = formulas.cell_of.at(mean=on_sample(q, S, n), guess=m, radius=h)
CELL_SHARE = formulas.cell_share.at(cell=a, miss=omega)
EDGES = [edge.at(cell=a, guess=m, radius=h) for edge in (formulas.lower_edge, formulas.upper_edge)]
CELL_MISLEADS = fn(a, misses(n, search, on_population(q, P), *EDGES, W * CELL_SHARE))
measure = define("measure", [n, q, m, h, omega, search], question(CELL, CELL_SHARE, CELL_MISLEADS(CELL)))
MEASURE = measure(n, q, m, h, omega, search)
MEASURE_IS_ALLOWED = all_of(
    formulas.domain(formulas.cell_of, guess=m, radius=h), formulas.domain(formulas.cell_share, miss=omega)
)

# better: "shown" states that q beats q' by more than c. It needs the bet to win. Rounding may still withhold
# it, on the samples where `clear` fails, and those may be any.
clear = variable("C", functions(SAMPLE, BOOL))
BET_WINS = exp(-total(i, n, winnings(S(i)))) <= W * p
NO_GAIN = on_population(q, P) - on_population(rival, P) <= c
SHOWN = BET_WINS & clear(S)
better = define("better", [n, q, rival, c, rate, p, clear], yes_or_no(SHOWN, NO_GAIN))
BETTER = better(n, q, rival, c, rate, p, clear)
BETTER_IS_ALLOWED = all_of(BET_IS_ALLOWED, HIT_IS_ALLOWED)

# close: an interval for each of r queries, from its own mean on a grid of G steps.
finalists, G = variable("q", functions(REAL, QUERY)), variable("G")
CLOSING_WEALTH = W * formulas.closing_share.at(k=r)


def on_grid(mean: Term) -> Term:
    return formulas.rounded_down.at(mean=mean, grid=G)


_mean = on_sample(q, S, n)
FINAL_MISS = fn(
    q, misses(n, search, on_population(q, P), on_grid(_mean), 1 - on_grid(1 - _mean), CLOSING_WEALTH)
)
SOME_FINAL_MISS = exists(j, index(j, r) & FINAL_MISS(finalists(j)))
closing = define("closing", [n, finalists, r, G, search], last_word(SOME_FINAL_MISS))
CLOSING = closing(n, finalists, r, G, search)
CLOSING_IS_ALLOWED = counting(r) & counting(G)

# exceeds: "shown" states that a ratio is above the level t. The vault measures a ratio with a run of these.
_EXCEEDS = [k, d, ratios.model, u, ratios.t, p, clear]
LEVEL_WINS = ratios.bet_wins((u, ratios.t, 0, 0), W * p, ratios.model)
NOT_ABOVE = ratios.ratio(ratios.model, ratios.BLOCKS) <= ratios.t
exceeds = define("exceeds", [n, *_EXCEEDS], yes_or_no(LEVEL_WINS & clear(S), NOT_ABOVE))
EXCEEDS = exceeds(n, *_EXCEEDS)
EXCEEDS_IS_ALLOWED = all_of(BLOCKS_FIT, ratios.may_bet(u, ratios.t, 0, 0), HIT_IS_ALLOWED)

# outranks: "shown" states that one ratio is above another by more than c.
_OUTRANKS = [
    k,
    d,
    ratios.model,
    ratios.rival,
    c,
    ratios.low,
    ratios.high,
    ratios.below,
    ratios.above,
    u,
    w,
    p,
    clear,
]
ALL_WIN = ratios.four_win(W * p)
outranks = define("outranks", [n, *_OUTRANKS], yes_or_no(ALL_WIN & clear(S), ratios.NO_RATIO_GAIN))
OUTRANKS = outranks(n, *_OUTRANKS)
OUTRANKS_IS_ALLOWED = all_of(BLOCKS_FIT, ratios.FOUR_ARE_ALLOWED, HIT_IS_ALLOWED)

# final_end: at closing, the vault states that a ratio is above some level at which the bet wins.
_FINAL_END = [k, d, ratios.model, u, ratios.level]
final_end = define("final_end", [n, *_FINAL_END], last_word(ratios.CHOSEN_LEVEL_MISLEADS))
FINAL_END = final_end(n, *_FINAL_END)

# A kind of question: its parameters, what they must satisfy, and the question. The analyst chooses them all.
Kind = tuple[list[Term], Term, Term]


def _is_of(kinds: list[Kind]) -> Term:
    return reduce(or_, (~forall(chosen, ~(allowed & equal(Q, asked))) for chosen, allowed, asked in kinds))


KINDS: list[Kind] = [
    ([q, m, h, omega, search], MEASURE_IS_ALLOWED, MEASURE),
    ([q, rival, c, rate, p, clear], BETTER_IS_ALLOWED, BETTER),
    ([finalists, r, G, search], CLOSING_IS_ALLOWED, CLOSING),
    (_EXCEEDS, EXCEEDS_IS_ALLOWED, EXCEEDS),
    (_OUTRANKS, OUTRANKS_IS_ALLOWED, OUTRANKS),
    (_FINAL_END, BLOCKS_FIT, FINAL_END),
]
is_single = define("is_single", [Q, n], _is_of(KINDS))

# together: the last question may be r of those at once, where question j has the part v(j) of the wealth.
parts = variable("R", functions(REAL, QUESTION))
PART_ERRS = untrue(parts(j), W * v(j), S, P)
together = define("together", [parts, r, v], last_word(exists(j, index(j, r) & PART_ERRS)))
TOGETHER = together(parts, r, v)
EACH_IS_SINGLE = forall(j, implies(index(j, r), is_single(parts(j), n) & (v(j) >= 0)))
TOGETHER_IS_ALLOWED = all_of(natural(r), EACH_IS_SINGLE, total(j, r, v(j)) <= 1)
SEVERAL: Kind = ([parts, r, v], TOGETHER_IS_ALLOWED, TOGETHER)
is_question = define("is_question", [Q, n], is_single(Q, n) | _is_of([SEVERAL]))

# A position is the round, the answers so far and one number of the mechanism's own: here, the wealth.
ANSWERS = functions(REAL, REAL)
POSITION = pairs(pairs(REAL, ANSWERS), REAL)
here = variable("z", POSITION)


def opening(number: Operand) -> Term:
    return pair(pair(0, arbitrary(ANSWERS)), number)


def held(position: Term) -> Term:
    return second(position)


def history(position: Term) -> tuple[Term, Term]:
    """An analyst chooses from the round and the answers so far."""
    return first(first(position)), second(first(position))


def asked(analyst: Term, position: Term) -> Term:
    return analyst(*history(position))


def recorded(position: Term, answer: Term, number: Term) -> Term:
    count, answers = history(position)
    return pair(pair(count + 1, update(answers, count, answer)), number)


A = variable("A", functions(REAL, ANSWERS, QUESTION))
ANSWER = fn([here, S], reply(asked(A, here), held(here), S))
ERRS = fn([here, S], untrue(asked(A, here), held(here), S, P))
FOLLOWS = fn([here, a], recorded(here, a, held(here) * share(asked(A, here), a)))

# On the sample S, from the wealth beta, the vault states something false in the first k rounds.
vault_errs = define(
    "vault_errs",
    [A, S, P, beta, k],
    ever(fn(here, ERRS(here, S)), fn(here, FOLLOWS(here, ANSWER(here, S))), opening(beta), k),
)
