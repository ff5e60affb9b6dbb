"""A dialogue seen from its end: the transcript that the remaining rounds make of a position."""

from ada_verify.proofs.language import UNIT, Operand, Reason, Term, Theorem, at, averaged, bind, by_induction
from ada_verify.proofs.language import certain, define, distributions, equal, expect, fn, forall, functions
from ada_verify.proofs.language import implies, iterate, natural, nested, recursion, replaced, restated
from ada_verify.proofs.language import second, show, suppose, theorem, use, variable

from ..probability.resampling import draw_by_draw
from ..variables import i, k, m, r
from .definitions import EXCHANGES, OPENING, A, M, dialogue, next_round, play, position, start, state

_later, _following = (
    variable("R", functions(position.sort, distributions(EXCHANGES))),
    variable("e'", position.sort),
)
_one_round_first = fn(position, bind(_following, next_round(M, k - 1 - i, position), _later(_following)))

# From a position, the transcript after the last r of k rounds.
remaining_play = define(
    "remaining_play",
    [A, M, k, r],
    iterate(r, fn(position, certain(second(position))), fn([i, _later], _one_round_first)),
)

_ending, _test = variable("t", EXCHANGES), variable("phi", functions(EXCHANGES, UNIT))


def first_of_the_rest(rest: Term, place: Term, test: Term) -> Theorem:
    """The mean of a test under rest(place), with the first round drawn on its own, if there is one."""
    ending = variable("t", test.sort.args[0])
    return draw_by_draw(expect(ending, rest(place), test(ending)), recursion(rest, remaining_play))


def _finished(played: Operand, left: Operand) -> Term:
    rest = expect(_ending, remaining_play(A, M, k, left)(position), _test(_ending))
    return expect(position, play(A, start, M, played), rest)


def _any_split(played: Operand) -> Term:
    return forall(r, implies(natural(r) & equal(played + r, k), equal(_finished(played, r), _finished(0, k))))


_from_the_start = expect(
    state, start, expect(_ending, remaining_play(A, M, k, k)(OPENING(state)), _test(_ending))
)


@theorem(
    "A dialogue is the remaining play from its start",
    given=[natural(k)],
    shows=equal(expect(_ending, dialogue(A, start, M, k), _test(_ending)), _from_the_start),
)
def from_the_end() -> list[Reason]:
    def step(count: Term, earlier: Theorem) -> list[Reason]:
        with suppose(natural(r), equal(count + 1 + r, k), each=[r]) as scope:
            forward = draw_by_draw(_finished(count + 1, r), recursion(play(A, start, M, count + 1), play))
            backward = first_of_the_rest(remaining_play(A, M, k, r + 1), position, _test)
            same = averaged(
                equal(forward.conclusion.args[1], _finished(count, r + 1)),
                [(position, play(A, start, M, count))],
                restated(backward, show(equal(k - 1 - r, count))),
                why="the next round is the last of those played, or the first of the rest",
            )
            goal = equal(_finished(count + 1, r), _finished(0, k))
            return [scope.close(show(goal, forward, same, use(at(earlier, r + 1))))]

    with suppose(natural(r), equal(0 + r, k), each=[r]) as none_played:
        base = none_played.close(replaced(_finished(0, r), show(equal(r, k))))
    with suppose(natural(m), each=[m]) as scope:
        every = scope.close(
            by_induction(_any_split(m), m, base=[base], step=step, why="induction on the rounds played")
        )
    whole = nested(expect(_ending, dialogue(A, start, M, k), _test(_ending)), dialogue)
    at_the_end = first_of_the_rest(remaining_play(A, M, k, 0), position, _test)
    ended = averaged(
        equal(whole.conclusion.args[1], _finished(k, 0)), [(position, play(A, start, M, k))], at_the_end
    )
    begun = draw_by_draw(_finished(0, k), recursion(play(A, start, M, 0), play))
    return [whole, ended, use(at(use(at(every, k)), 0)), begun]
