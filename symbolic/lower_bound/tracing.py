"""The tracer defeats any mechanism that sees only the bits of the active points in its sample."""

from typing import Any

from ada_verify.bounds.lower import miss_cost, round_gain, tracing_success
from ada_verify.proofs.language import Operand, Range, Reason, Term, Theorem, alike, at, at_most, averaged
from ada_verify.proofs.language import by_induction, calculate, chance, change_order, equal, equals, expect
from ada_verify.proofs.language import first, fn, for_all, forall, implies, index, indicator, natural, nested
from ada_verify.proofs.language import recursion, replaced, restated, second, show, suppose, theorem
from ada_verify.proofs.language import transitivity, where

from ..definitions import counting, errors, iid, max_error, maximum, on_population, update
from ..probability.biased_bits import biased_bits, coins
from ..probability.fair_bits import Y
from ..probability.inequalities import times
from ..probability.resampling import draw_by_draw, one_more_record
from ..probability.uniform_points import N
from ..probability.worst_query import one_more_error
from ..stateful.definitions import dialogue, play, state
from ..variables import P, a, alpha, b, c, j, k, m, r, t, u, v
from .one_round import is_hidden
from .potential import (
    FEW_ARE_SAMPLED,
    below_ceiling,
    ceiling,
    first_potential,
    is_accurate,
    potential,
    potential_rises,
)
from .tracer import M, Z, ask, excess, first_notes, last_round, next_notes, notes, position, reply
from .tracer import (
    same_notes,
    same_play,
    start,
    tau,
    traced,
    tracer,
    transcript_of,
    true_value,
    true_value_in_range,
)


def all_coins(count: Operand = k) -> Term:
    return iid(biased_bits(N), count)


def _notes(drawn: Term, count: Operand) -> Term:
    return notes(drawn, second(position), tau, N, count)


def _game(drawn: Term, count: Operand) -> Term:
    return play(tracer(ask, drawn), start, M, count)


def _given_coins(drawn: Term, count: Operand) -> Term:
    return expect(position, _game(drawn, count), potential(count, _notes(drawn, count)))


def _replies(drawn: Term, count: Term, bits: Term) -> Term:
    return M(first(position), ask(count, first(_notes(drawn, count)), bits))


_longer = update(Z, m, coins)
_next_round = expect(
    reply, _replies(Z, m, second(coins)), potential(m + 1, traced(_notes(Z, m), coins, second(reply), tau, N))
)


@theorem(
    "A round's coins play no part before that round",
    given=[natural(m)],
    shows=equal(_given_coins(_longer, m + 1), expect(position, _game(Z, m), _next_round)),
)
def fresh_coins() -> list[Reason]:
    with suppose(index(j, m), each=[j]) as scope:
        earlier = for_all([t], same_notes(_longer, t, j)), show(equal(_longer(j), Z(j)), update)
        agreement = scope.close(alike(tracer(ask, _longer)(j), tracer(ask, Z)(j), *earlier))
    same_game = same_play(tracer(ask, _longer), tracer(ask, Z), agreement, k=m)
    opened = restated(
        last_round(tracer(ask, _longer), m, potential(m + 1, _notes(_longer, m + 1))), same_game
    )

    last = opened.conclusion.args[1].args[1](position)
    law, body = last.args[0], last.args[1](reply)
    written = replaced(body, next_notes(Z=_longer, t=second(position), q=law.args[1], r=second(reply)))
    noted = averaged(equal(last, expect(reply, law, written.conclusion.args[1])), [(reply, law)], written)
    unread = where(same_notes(_longer, t, m), t=second(position)), show(equal(_longer(m), coins), update)
    each = transitivity(noted, replaced(noted.conclusion.args[1], *unread))
    goal = equal(opened.conclusion.args[1], expect(position, _game(Z, m), _next_round))
    return [opened, averaged(goal, [(position, _game(Z, m))], each)]


# No bit of a point that is dropped, or not in the sample, changes the mechanism's reply.
SEES_LITTLE = forall(
    [state, j, v, u, Y, r],
    implies(
        index(u, N) & is_hidden(v, u), equal(M(state, ask(j, v, update(Y, u, r))), M(state, ask(j, v, Y)))
    ),
)
SIZES = [natural(k), counting(N), tau > 0, alpha >= 0, round_gain >= 0]


def _mean_potential(count: Operand) -> Term:
    return expect(Z, all_coins(count), _given_coins(Z, count))


@theorem(
    "The potential's mean is never negative",
    given=[*SIZES, FEW_ARE_SAMPLED, SEES_LITTLE],
    shows=_mean_potential(k) >= 0,
)
def never_negative() -> list[Reason]:
    def step(count: Term, earlier: Theorem) -> list[Reason]:
        apart = draw_by_draw(_mean_potential(count + 1), one_more_record(P=biased_bits(N), n=count))
        fresh_round = fresh_coins(m=count)
        swapped = change_order(expect(coins, biased_bits(N), fresh_round.conclusion.args[1]))
        with suppose(count + 1 <= k) as in_time:
            blind = at(show(SEES_LITTLE), first(position), count, first(_notes(Z, count)))
            rises = potential_rises(blind, m=count, B=_notes(Z, count), F=fn(Y, _replies(Z, count, Y)))
            whole = calculate(
                _mean_potential(count),
                at_most(
                    expect(Z, all_coins(count), swapped.conclusion.args[1]),
                    rises,
                    over=[(Z, all_coins(count)), (position, _game(Z, count))],
                    why="from any position, the potential does not fall on average",
                ),
                equals(
                    expect(Z, all_coins(count), swapped.conclusion.args[0]),
                    swapped,
                    over=[(Z, all_coins(count))],
                ),
                equals(
                    apart.conclusion.args[1],
                    fresh_round,
                    over=[(Z, all_coins(count)), (coins, biased_bits(N))],
                    why="the round's coins may as well be drawn at the start",
                ),
                equals(_mean_potential(count + 1), apart),
                why="add one round",
            )
            return [in_time.close(whole)]

    begun = replaced(potential(0, _notes(Z, 0)), first_notes(t=second(position)))
    draws: list[Range] = [(Z, all_coins(0)), (position, _game(Z, 0))]
    base = averaged(_mean_potential(0) >= 0, draws, begun, first_potential())
    with suppose(natural(m), each=[m]) as scope:
        goal = implies(m <= k, _mean_potential(m) >= 0)
        proved = scope.close(by_induction(goal, m, base=[base], step=step, why="induction on the rounds"))
    return [at(proved, k)]


def noted_accurate(asking: Term = ask, first_state: Term = start, mechanism: Term = M) -> Term:
    """The chance, given the coins, that the tracer's notes show no error above alpha."""
    history = transcript_of(asking(j, v, Y))
    return chance(
        history,
        dialogue(tracer(asking), first_state, mechanism, k),
        is_accurate(notes(Z, history, tau, N, k)),
    )


@theorem(
    "A mechanism that sees little is rarely accurate",
    given=[*SIZES, FEW_ARE_SAMPLED, SEES_LITTLE],
    shows=expect(Z, all_coins(), noted_accurate()) <= tracing_success.at(),
)
def rarely_accurate() -> list[Reason]:
    success, stake = expect(Z, all_coins(), noted_accurate()), k * round_gain + miss_cost
    by_position = nested(success, dialogue)
    bounded = averaged(
        _mean_potential(k) <= ceiling + miss_cost - stake * by_position.conclusion.args[1],
        [(Z, all_coins()), (position, _game(Z, k))],
        below_ceiling(m=k, v=first(_notes(Z, k))),
        why="an accurate run falls short of the gain that is due",
    )
    positive = show(stake > 0, times(k, show(round_gain >= 0)), show(k / (6 * tau**2) >= 0))
    scaled = show(stake * success <= ceiling + miss_cost, never_negative(), bounded, by_position)
    return [_divided(scaled, positive, a=success, b=ceiling + miss_cost, c=stake)]


@theorem("Dividing by a positive number", given=[c * a <= b, c > 0], shows=a <= b / c)
def _divided() -> list[Reason]:
    return []


def accurate_run(asking: Term, first_state: Term, mechanism: Term, population: Term) -> Term:
    """The chance, given the coins, that no answer to the tracer is off by more than alpha."""
    history = transcript_of(asking(j, v, Y))
    return chance(
        history,
        dialogue(tracer(asking), first_state, mechanism, k),
        max_error(history, k, population) <= alpha,
    )


_knows_the_truth = forall([j, v, Y], equal(on_population(ask(j, v, Y), P), true_value(v, Y)))


def _overstated(count: Operand) -> Term:
    return indicator(second(_notes(Z, count)) > max_error(second(position), count, P))


@theorem(
    "The tracer's notes show no error that is not there",
    given=[natural(k), counting(N), _knows_the_truth],
    shows=accurate_run(ask, start, M, P) <= noted_accurate(),
)
def notes_are_true() -> list[Reason]:
    def step(count: Term, _: Theorem) -> list[Reason]:
        opened = last_round(tracer(), count, _overstated(count + 1))
        scores, bits = first(_notes(Z, count)), second(Z(count))
        last: dict[str, Any] = {"t": second(position), "q": ask(count, scores, bits), "r": second(reply)}
        newest = averaged(
            opened.conclusion.args[1] <= expect(position, _game(Z, count), _overstated(count)),
            [(position, _game(Z, count)), (reply, _replies(Z, count, bits))],
            replaced(second(next_notes(m=count, **last).conclusion.args[0]), next_notes(m=count, **last)),
            one_more_error(k=count, **last),
            at(show(_knows_the_truth), count, scores, bits),
            true_value_in_range(v=scores, Y=bits),
            traced,
            excess,
            why="clipping an answer adds no error",
        )
        return [opened, newest]

    def mean(count: Operand) -> Term:
        return expect(position, _game(Z, count), _overstated(count))

    blank = replaced(second(_notes(Z, 0)), first_notes(t=second(position)))
    none = recursion(maximum(0, fn(t, errors)(second(position))), maximum)
    base = averaged(mean(0) <= 0, [(position, _game(Z, 0))], blank, none, max_error)
    never = by_induction(mean(k) <= 0, k, base=[base], step=step, why="induction on the rounds")
    real, noted = (nested(each, dialogue) for each in notes_are_true.statement.conclusion.args)
    compared = averaged(
        real.conclusion.args[1] <= noted.conclusion.args[1] + mean(k), [(position, _game(Z, k))]
    )
    return [real, noted, compared, never]
