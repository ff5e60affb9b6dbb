"""A dialogue with C corrections is at most C episodes, so their costs add up."""

from typing import Any

from ada_verify.proofs.language import REAL, UNIT, Operand, Reason, Term, Theorem, alike, arbitrary, as_term
from ada_verify.proofs.language import as_test, at, averaged, by_induction, calculate, conjuncts
from ada_verify.proofs.language import distributions, equal, equals, expect, first, fn, for_all, forall
from ada_verify.proofs.language import functions, identity, if_else, implies, natural, nested, pair, replaced
from ada_verify.proofs.language import restated, second, show, suppose, theorem, transitivity, use, variable
from ada_verify.proofs.language import where

from ..definitions import centre, close
from ..gaussian.two_runs import centres_are_close, other_centre, shift

from ..stateful.alignments import B, aligned, hidden, moved, primed, respects, shareable
from ..stateful.definitions import dialogue, laplace_noise
from ..stateful.laplace_means import is_a_chance
from ..stateful.pure_is_concentrated import costs
from ..stateful.remaining_play import first_of_the_rest, from_the_end, remaining_play
from ..variables import TRANSCRIPT, A, b, k, m, q, r, s, t
from .correcting import (
    REFUSAL,
    correcting,
    guess,
    learn,
    left,
    level,
    model,
    reply_mean,
    restart,
    state_of,
    threshold,
)
from .episodes import (
    ending,
    episode_from,
    episode_is_private,
    extended,
    first_query,
    whole_episode,
)

_last, _test = variable("t'", TRANSCRIPT), variable("f", functions(TRANSCRIPT, UNIT))
_other_test = primed(_test)


def mechanism(means: Term) -> Term:
    return correcting(guess, learn, means, level, b)


def _rest(means: Term, remaining: Operand) -> Term:
    return remaining_play(A, mechanism(means), k, remaining)


def _place(noisy_threshold: Term, count: Operand, current: Term = model, history: Term = t) -> Term:
    return pair(state_of(noisy_threshold, count, current), history)


def _rest_mean(means: Term, remaining: Operand, place: Term, tested: Term = _test) -> Term:
    return expect(_last, _rest(means, remaining)(place), tested(_last))


def _after_reply(
    means: Term, remaining: Term, place: Term, *, is_spent: bool = False
) -> tuple[Theorem, Theorem]:
    """The mean over the rest with its first query drawn on its own, and then its mean given that query."""
    opened = first_of_the_rest(_rest(means, remaining + 1), place, _test)
    return opened, reply_mean(opened.conclusion.args[1].args[1](q), is_spent=is_spent)


def _ignores_the_sample(remaining: Operand) -> Term:
    return forall(
        t, equal(*(_rest_mean(means, remaining, _place(threshold, 0)) for means in (centre, other_centre)))
    )


@theorem(
    "With no corrections left, the sample plays no part", given=[natural(m)], shows=_ignores_the_sample(m)
)
def _when_spent() -> list[Reason]:
    def more(count: Term, earlier: Theorem) -> list[Reason]:
        (one, reply), (other, other_reply) = (
            _after_reply(means, count, _place(threshold, 0), is_spent=True)
            for means in (centre, other_centre)
        )
        refused = at(earlier, extended(count, as_term(REFUSAL)))
        means = one.conclusion.args[1], other.conclusion.args[1]
        same = averaged(equal(*means), [(q, means[0].args[0])], reply, other_reply, refused)
        return [for_all([t], show(_ignores_the_sample(count + 1).args[0](t), one, other, same))]

    ends = [
        first_of_the_rest(_rest(means, 0), _place(threshold, 0), _test) for means in (centre, other_centre)
    ]
    base = for_all([t], show(_ignores_the_sample(0).args[0](t), *ends))
    return [by_induction(_ignores_the_sample(m), m, base=[base], step=more)]


def _whole(number: Term) -> Term:
    """An episode ends with a natural number of rounds to go. Reading any other as 0 saves proving that."""
    return if_else(natural(number), number, 0)


def _restarted(means: Term, count: Operand, tested: Term = _test, outcome: Term = ending) -> Term:
    """The mean of a test once a fresh threshold is drawn at the end of an episode, and play goes on."""
    place = _place(level + s, count, first(second(outcome)), second(second(outcome)))
    return expect(s, laplace_noise(b / 2), _rest_mean(means, _whole(first(outcome)), place, tested))


def _is_split(remaining: Operand) -> Term:
    by_episode = expect(ending, episode_from(centre, threshold, remaining)(t), _restarted(centre, left - 1))
    return forall(t, equal(_rest_mean(centre, remaining, _place(threshold, left)), by_episode))


@theorem(
    "The remaining play is an episode, and then the rest", given=[natural(m), left >= 1], shows=_is_split(m)
)
def episode_first() -> list[Reason]:
    def more(count: Term, earlier: Theorem) -> list[Reason]:
        played, reply = _after_reply(centre, count, _place(threshold, left))
        opened = first_query(episode_from(centre, threshold, count + 1), _restarted(centre, left - 1))
        opened = restated(opened, show(equal(_whole(count), count)))
        means = played.conclusion.args[1], opened.conclusion.args[1]
        quiet = at(earlier, extended(count, guess(model, q)))
        same = averaged(
            equal(*means), [(q, means[0].args[0])], reply, quiet, why="a round corrects the model, or goes on"
        )
        return [for_all([t], show(_is_split(count + 1).args[0](t), played, opened, same))]

    ended = first_query(episode_from(centre, threshold, 0), _restarted(centre, left - 1))
    ended = restated(ended, show(equal(_whole(as_term(0)), 0)))
    places = _place(threshold, left), _place(level + s, left - 1)
    ends = [first_of_the_rest(_rest(centre, 0), place, _test) for place in places]
    unchanged = averaged(equal(ended.conclusion.args[1], _test(t)), [(s, laplace_noise(b / 2))], ends[1])
    base = for_all([t], show(_is_split(0).args[0](t), ended, ends[0], unchanged))
    return [by_induction(_is_split(m), m, base=[base], step=more, why="induction on the rounds")]


def _as_a_test(means: Term, count: Operand, tested: Term) -> tuple[Term, Theorem]:
    value = _restarted(means, count, tested)
    return as_test(ending, value), show(equal(as_test(ending, value)(ending), value), is_a_chance(value))


_here = pair(m, pair(model, t))


@theorem(
    "One more correction is one more episode",
    given=[natural(m), left >= 0],
    shows=equal(
        _restarted(centre, left + 1, outcome=_here),
        expect(ending, whole_episode(centre), as_test(ending, _restarted(centre, left))(ending)),
    ),
)
def _one_more_episode() -> list[Reason]:
    tested, same = _as_a_test(centre, left, _test)
    drawn = nested(expect(ending, whole_episode(centre), _restarted(centre, left)))
    split_up = restated(at(episode_first(theta=level + r, C=left + 1), t), identity(left + 1 - 1, left))
    plain = replaced(_restarted(centre, left + 1, outcome=_here), show(equal(_whole(m), m)))
    return [
        calculate(
            plain.conclusion.args[0],
            equals(plain.conclusion.args[1], plain),
            equals(drawn.conclusion.args[1], split_up, over=[(r, laplace_noise(b / 2))]),
            equals(drawn.conclusion.args[0], drawn),
            equals(
                expect(ending, whole_episode(centre), tested(ending)),
                same,
                over=[(ending, whole_episode(centre))],
            ),
        )
    ]


price = variable("rho")
EPISODE_EPSILON = 5 * (shift / b)
one_episode, other_episode = (variable(name, distributions(ending.sort)) for name in "DQ")
ARE_CLOSE = close(one_episode, other_episode, EPISODE_EPSILON, 0) & close(
    other_episode, one_episode, EPISODE_EPSILON, 0
)
_EACH_EPISODE_PAYS = forall(
    [one_episode, other_episode], implies(ARE_CLOSE, costs(B, one_episode, other_episode, price))
)
_number_law, _transcript_law = variable("E", distributions(REAL)), variable("E", distributions(TRANSCRIPT))
_DRAWS_ARE_FREE = forall(_number_law, shareable(B, _number_law)) & forall(
    _transcript_law, shareable(B, _transcript_law)
)
_GIVEN = [b > 0, shift >= 0, centres_are_close, _DRAWS_ARE_FREE, _EACH_EPISODE_PAYS]
_EXCUSED = forall(t, B(0, _test(t), _other_test(t)))


def draws_are_free(shares: Theorem) -> list[Theorem]:
    """That hypothesis, from the fact that a rule lets two runs share a draw from any distribution."""
    return [for_all([law], where(shares, D=law)) for law in (_number_law, _transcript_law)]


def _values(count: Operand, outcome: Term = ending) -> tuple[Term, Term]:
    return _restarted(centre, count, _test, outcome), _restarted(other_centre, count, _other_test, outcome)


def _is_paid(count: Operand) -> Term:
    return forall(ending, B(count * price, *_values(count)))


@theorem("With no corrections left, nothing is spent", given=[_DRAWS_ARE_FREE, _EXCUSED], shows=_is_paid(0))
def _nothing_spent() -> list[Reason]:
    over_numbers, over_transcripts = conjuncts(show(_DRAWS_ARE_FREE))
    remaining, current, history = _whole(first(ending)), first(second(ending)), second(second(ending))
    place, budget = _place(level + s, 0, current, history), 0 * price
    excused = for_all([t], show(B(budget - 0 - 0, _test(t), _other_test(t)), at(show(_EXCUSED), t)))
    same_run = moved(
        at(over_transcripts, _rest(centre, remaining)(place)), _test, _other_test, budget - 0, excused
    )
    unread = at(_when_spent(m=remaining, theta=level + s, h=current, f=_other_test), history)
    inner = [value.args[1](s) for value in _values(0)]
    tests = [as_test(s, value) for value in inner]
    plain = [
        for_all([s], show(equal(each(s), value), is_a_chance(value)))
        for each, value in zip(tests, inner, strict=True)
    ]
    each = show(B(budget - 0, tests[0](s), tests[1](s)), same_run, unread, *(at(fact, s) for fact in plain))
    whole = moved(at(over_numbers, laplace_noise(b / 2)), *tests, budget, for_all([s], each))
    unclipped = (
        alike(fn(s, test_of_noise(s)), fn(s, value), fact)
        for test_of_noise, value, fact in zip(tests, inner, plain, strict=True)
    )
    return [for_all([ending], restated(whole, *unclipped))]


@theorem(
    "Each correction adds one episode's price", given=[*_GIVEN, _EXCUSED, natural(left)], shows=_is_paid(left)
)
def episodes_add_up() -> list[Reason]:
    def more(count: Term, earlier: Theorem) -> list[Reason]:
        remaining = _whole(first(ending))
        here: dict[str, Any] = {"m": remaining, "h": first(second(ending)), "t": second(second(ending))}
        runs = (centre, _test), (other_centre, _other_test)
        tests, plain = zip(*(_as_a_test(means, count, tested) for means, tested in runs), strict=True)
        excused = for_all(
            [ending], show(B(count * price, *(each(ending) for each in tests)), at(earlier, ending), *plain)
        )
        opened = [
            restated(
                _one_more_episode(c=means, f=tested, C=count, **here),
                show(equal(_whole(remaining), remaining)),
            )
            for means, tested in runs
        ]
        backward: dict[str, Any] = {"c": other_centre, "c'": centre}
        is_private = episode_is_private(**here), episode_is_private(**here, **backward)
        episodes = (fact.conclusion.args[1].args[0] for fact in opened)
        priced = use(at(show(_EACH_EPISODE_PAYS), *episodes), *is_private)
        paid = use(at(priced, *tests, count * price), excused)
        budget = identity(count * price + price, (count + 1) * price)
        goal = B((count + 1) * price, *_values(count + 1))
        return [
            for_all(
                [ending],
                show(
                    goal, paid, *opened, budget, why="the first episode is private, and the rest is paid for"
                ),
            )
        ]

    return [
        by_induction(
            _is_paid(left), left, base=[_nothing_spent()], step=more, why="induction on the corrections"
        )
    ]


def game(means: Term) -> Term:
    return dialogue(A, restart(left, model), mechanism(means), k)


@theorem(
    "A dialogue with C corrections costs C episodes",
    given=[*_GIVEN, natural(left), natural(k)],
    shows=hidden(B, game(centre), game(other_centre), left * price),
)
def corrections_add_up() -> list[Reason]:
    goal, opening = corrections_add_up.statement.conclusion, pair(k, pair(model, arbitrary(TRANSCRIPT)))
    with suppose(respects(B, goal.args[0].args[1], _test, _other_test), each=[_test, _other_test]) as scope:
        paid = at(episodes_add_up(for_all([t], use(at(scope.supposed, t, t, 0)))), opening)
        whole = []
        for means, tested in ((centre, _test), (other_centre, _other_test)):
            backward = from_the_end(A=A, start=restart(left, model), M=mechanism(means), phi=tested)
            whole.append(transitivity(backward, nested(backward.conclusion.args[1])))
        means_of_tests = (fact.conclusion.args[0] for fact in whole)
        each = show(B(left * price, *means_of_tests), restated(paid, show(equal(_whole(k), k))), *whole)
    return [scope.close(each), aligned]
