"""The analyst of the lower bound, which traces the sampled points and stops asking about them.

It keeps a score for each of N points, and a point is active while its score is below tau in size. Each
round it draws a bias p and a bit for each point, and asks for the bits of the active points. It then adds
(bit - p) times the answer's error to each active score. Its coins Z are drawn before the game begins.
"""

from typing import Any

from ada_verify.proofs.language import REAL, Reason, Term, Theorem, alike, at, averaged, between, certain
from ada_verify.proofs.language import clip, define, distributions, equal, expect, first, fn, forall
from ada_verify.proofs.language import functions, if_else, implies, index, indicator, iterate, larger, natural
from ada_verify.proofs.language import pair, pairs, real, recursion, replaced, restated, second, show, suppose
from ada_verify.proofs.language import theorem, total, use, variable, written_out

from ..definitions import answer_at, counting, update
from ..probability.biased_bits import centred_bit, coins
from ..probability.fair_bits import Y
from ..probability.resampling import draw_by_draw
from ..probability.sequences import same_recursion, single_term
from ..probability.uniform_points import N
from ..stateful.definitions import STATE, play
from ..variables import QUERY, TRANSCRIPT, A, a, i, j, k, m, q, r, t, u, v

tau = variable("tau")
Z = variable("Z", functions(REAL, coins.sort))

# The analyst's notes: the scores, and the largest error so far. Only the proof uses the second.
page = variable("B", pairs(v.sort, REAL))
BLANK = pair(fn(u, 0), 0)


def is_active(score: Term) -> Term:
    return abs(score) < tau


fingerprint = define("fingerprint", [v, Y, tau], fn(u, clip(indicator(is_active(v(u)) & equal(Y(u), 1)))))


def true_value(scores: Term, bits: Term) -> Term:
    return total(u, N, fingerprint(scores, bits, tau)(u)) / N


# The error of the answer a, once it is moved into [0, 1].
excess = define("answer_excess", [v, Y, tau, N, a], real(clip(a)) - true_value(v, Y))


def evidence(scores: Term, drawn: Term, answer: Term, point: Term) -> Term:
    return centred_bit(drawn, point) * excess(scores, second(drawn), tau, N, answer)


def new_score(scores: Term, drawn: Term, answer: Term, point: Term) -> Term:
    return scores(point) + if_else(is_active(scores(point)), evidence(scores, drawn, answer, point), 0)


_largest = larger(second(page), abs(excess(first(page), second(coins), tau, N, a)))
traced = define(
    "traced", [page, coins, a, tau, N], pair(fn(u, new_score(first(page), coins, a, u)), _largest)
)


def _each_round(all_coins: Term, history: Term) -> Term:
    return fn([j, page], traced(page, all_coins(j), answer_at(history, j), tau, N))


notes = define(
    "tracing_notes", [Z, t, tau, N, m], if_else(natural(m), iterate(m, BLANK, _each_round(Z, t)), BLANK)
)

# ask(j, scores, bits) is the query that stands for the fingerprint in round j: itself, or an encrypted form.
ask = variable("ask", functions(REAL, v.sort, Y.sort, QUERY))


def transcript_of(query: Term) -> Term:
    """The letter t, for transcripts whose queries are on the same records as this one."""
    return variable("t", functions(REAL, pairs(query.sort, REAL)))


def tracer(asking: Term = ask, all_coins: Term = Z) -> Term:
    history = transcript_of(asking(j, v, Y))
    return fn(
        [j, history], certain(asking(j, first(notes(all_coins, history, tau, N, j)), second(all_coins(j))))
    )


# A mechanism with a hidden state, which answers queries with numbers.
start = variable("start", distributions(STATE))
reply, position = variable("o", pairs(STATE, REAL)), variable("e", pairs(STATE, TRANSCRIPT))
M = variable("M", functions(STATE, QUERY, distributions(reply.sort)))


@theorem(
    "A fingerprint's true value is in [0, 1]", given=[counting(N)], shows=between(0, true_value(v, Y), 1)
)
def true_value_in_range() -> list[Reason]:
    summed = true_value(v, Y).args[0]
    return [averaged(summed >= 0, [(u, N)]), averaged(summed <= N, [(u, N)])]


@theorem(
    "An active point's bit moves the true value by 1/N",
    given=[counting(N), index(i, N)],
    shows=equal(
        true_value(v, update(Y, i, 1)), true_value(v, update(Y, i, 0)) + indicator(is_active(v(i))) / N
    ),
)
def one_bit_counts() -> list[Reason]:
    low, high = (true_value(v, update(Y, i, bit)).args[0] for bit in (0, 1))
    counted = indicator(is_active(v(i)))
    summed = averaged(
        equal(high, low + total(u, N, if_else(equal(u, i), counted, 0))), [(u, N)], fingerprint, update
    )
    return [show(equal(high, low + counted), summed, single_term(n=N, j=i, c=counted))]


_other_coins, _other_history = variable("Z'", Z.sort), variable("t'", t.sort)
_same_past = forall(j, implies(index(j, m), equal(_other_coins(j), Z(j)) & equal(_other_history(j), t(j))))


@theorem(
    "The notes depend only on the rounds so far",
    given=[natural(m), _same_past],
    shows=equal(notes(_other_coins, _other_history, tau, N, m), notes(Z, t, tau, N, m)),
)
def _same_notes() -> list[Reason]:
    rules = _each_round(_other_coins, _other_history), _each_round(Z, t)
    with suppose(index(j, m), each=[j]) as scope:
        each = scope.close(alike(rules[0](j), rules[1](j), use(at(show(_same_past), j)), answer_at))
    values: dict[str, Any] = {"F": rules[0], "F'": rules[1]}
    return [same_recursion(each, k=m, y=BLANK, **values), notes]


def same_notes(all_coins: Term, history: Term, count: Term) -> Theorem:
    """Coins or rounds that were written at `count` or later leave the notes of Z and t as they were."""
    same = equal(all_coins(i), Z(i)) & equal(history(i), t(i))
    values: dict[str, Any] = {"Z'": all_coins, "t'": history}
    return _same_notes(show(forall(i, implies(index(i, count), same)), update), m=count, **values)


@theorem(
    "The notes after one more round",
    given=[natural(m)],
    shows=equal(
        notes(Z, update(t, m, pair(q, r)), tau, N, m + 1), traced(notes(Z, t, tau, N, m), Z(m), r, tau, N)
    ),
)
def next_notes() -> list[Reason]:
    longer = update(t, m, pair(q, r))
    last = traced(notes(Z, longer, tau, N, m), Z(m), answer_at(longer, m), tau, N)
    unrolled = show(
        equal(notes(Z, longer, tau, N, m + 1), last),
        recursion(iterate(m + 1, BLANK, _each_round(Z, longer))),
        notes,
    )
    entry = replaced(second(longer(m)), show(equal(longer(m), pair(q, r)), update))
    answer = show(equal(answer_at(longer, m), r), entry, answer_at)
    return [restated(unrolled, same_notes(Z, longer, m), answer)]


@theorem("The notes begin blank", shows=equal(notes(Z, t, tau, N, 0), BLANK))
def first_notes() -> list[Reason]:
    return [recursion(iterate(0, BLANK, _each_round(Z, t))), notes]


_other_analyst = variable("A'", A.sort)
_ask_alike = forall(j, implies(index(j, k), equal(_other_analyst(j), A(j))))


@theorem(
    "Analysts who agree in the first k rounds play alike",
    given=[natural(k), _ask_alike],
    shows=equal(play(_other_analyst, start, M, k), play(A, start, M, k)),
)
def _same_play() -> list[Reason]:
    recursions = [
        written_out(show(equal(each, each)), play).conclusion.args[0]
        for each in _same_play.statement.conclusion.args
    ]
    (_, opening, other_rule), (_, _, rule) = (each.args for each in recursions)
    with suppose(index(j, k), each=[j]) as scope:
        each = scope.close(replaced(other_rule(j), use(at(show(_ask_alike), j))))
    values: dict[str, Any] = {"F": other_rule, "F'": rule}
    return [same_recursion(each, y=opening, **values), play]


def same_play(one: Term, other: Term, agreement: Theorem, **values: Any) -> Theorem:
    """The two analysts play alike, since `agreement` says that they ask alike in each round."""
    analysts: dict[str, Any] = {"A": other, "A'": one}
    return _same_play(agreement, **analysts, **values)


def last_round(analyst: Term, count: Term, body: Term) -> Theorem:
    """The mean of a bounded `body` after count + 1 rounds, with the last reply drawn on its own."""
    game = play(analyst, start, M, count + 1)
    return draw_by_draw(expect(position, game, body), recursion(game, play))
