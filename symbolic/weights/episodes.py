"""An episode is the rounds up to the next correction. However long it is, it is private."""

from typing import Any

from ada_verify.proofs.language import REAL, UNIT, Operand, Reason, Term, Theorem, at, averaged, between, bind
from ada_verify.proofs.language import by_induction, certain, define, distributions, equal, exp, expect, fn
from ada_verify.proofs.language import for_all, forall, functions, identity, image, iterate, laws, natural
from ada_verify.proofs.language import nested, pair, pairs, reals, recursion, replaced, restated, show
from ada_verify.proofs.language import theorem, transitivity, use, variable

from ..definitions import centre, close, update
from ..gaussian.two_runs import centres_are_close, other_centre, shift
from ..probability.inequalities import product_of_exponentials, times
from ..stateful.definitions import laplace_noise
from ..stateful.laplace_means import is_a_chance, shifted_chance
from ..variables import TRANSCRIPT, A, b, i, k, m, q, r, s, t, u, w
from .correcting import (
    MODEL,
    answer_noise,
    by_outcome,
    guess,
    is_off,
    learn,
    level,
    model,
    test_noise,
    after_test,
    threshold,
)

# An episode ends with the number of rounds that remain, the model and the transcript.
ending = variable("o", pairs(REAL, pairs(MODEL, TRANSCRIPT)))
ending_test = variable("phi", functions(ending.sort, UNIT))
_later = variable("R", functions(TRANSCRIPT, distributions(ending.sort)))


def extended(remaining: Term, answer: Term) -> Term:
    """The transcript t with q and this answer in the round after which so many remain."""
    return update(t, k - 1 - remaining, pair(q, answer))


_noisy = centre(q) + answer_noise
_corrected = image(
    laplace_noise(b), fn(answer_noise, pair(i, pair(learn(model, q, _noisy), extended(i, _noisy))))
)
_one_round = bind(
    q,
    A(k - 1 - i, t),
    after_test(is_off(centre, model, threshold), _corrected, _later(extended(i, guess(model, q)))),
)
episode = define(
    "episode",
    [A, guess, learn, centre, b, k, threshold, model, r],
    iterate(r, fn(t, certain(pair(0, pair(model, t)))), fn([i, _later], fn(t, _one_round))),
)


def episode_from(means: Term, noisy_threshold: Term, remaining: Operand) -> Term:
    return episode(A, guess, learn, means, b, k, noisy_threshold, model, remaining)


def first_query(law: Term, body: Term) -> Theorem:
    """The mean of a bounded `body` under the episode `law` from t, with its first query drawn on its own."""
    opened = replaced(expect(ending, law(t), body), recursion(law, episode))
    first_draw = opened.conclusion.args[1].args[0]
    if first_draw.op == "certain":
        return transitivity(opened, nested(opened.conclusion.args[1]))
    analyst, given_query = first_draw.args
    apart = use(laws.MEAN_OF_TWO_DRAWS, P=analyst, F=given_query, h=fn(ending, body))
    each = by_outcome(expect(ending, given_query(q), body))
    same = averaged(
        equal(apart.conclusion.args[1], expect(q, analyst, each.conclusion.args[1])), [(q, analyst)], each
    )
    return transitivity(transitivity(opened, apart), same)


_factors = reals("x x' p p' y y'")


@theorem(
    "A stop costs two factors, and going on costs nothing",
    given=[
        between(0, _factors[0], u * _factors[1]),
        between(0, _factors[2], w * _factors[3]),
        between(0, _factors[4], u * w * _factors[5]),
        between(_factors[3], _factors[2], 1),
    ],
    shows=_factors[0] * _factors[2] + _factors[4] * (1 - _factors[2])
    <= u * w * (_factors[1] * _factors[3] + _factors[5] * (1 - _factors[3])),
)
def _stop_or_go_on() -> list[Reason]:
    stop, other_stop, off, other_off, go_on, other_go_on = _factors
    stopped = times(off, show(stop <= u * other_stop)), times(u * other_stop, show(off <= w * other_off))
    went_on = (
        times(go_on, show(1 - off <= 1 - other_off)),
        times(1 - other_off, show(go_on <= u * w * other_go_on)),
    )
    return [
        show(stop * off <= u * w * other_stop * other_off, *stopped),
        show(go_on * (1 - off) <= u * w * other_go_on * (1 - other_off), *went_on),
    ]


_GIVEN = [b > 0, shift >= 0, centres_are_close]
_cost = shift / b


def _runs(remaining: Operand) -> tuple[Term, Term]:
    return episode_from(centre, threshold, remaining), episode_from(
        other_centre, threshold + shift, remaining
    )


def _is_excused(remaining: Operand) -> Term:
    one, other = (expect(ending, law(t), ending_test(ending)) for law in _runs(remaining))
    return forall(t, one <= exp(3 * _cost) * other)


@theorem(
    "A higher threshold excuses an episode on the neighbouring sample",
    given=[*_GIVEN, natural(m)],
    shows=_is_excused(m),
)
def _higher_threshold() -> list[Reason]:
    def step(count: Term, earlier: Theorem) -> list[Reason]:
        opened = [first_query(law, ending_test(ending)) for law in _runs(count + 1)]
        given_query = [fact.conclusion.args[1].args[1](q) for fact in opened]
        (stop, off), (other_stop, other_off) = (each.args[0].args for each in given_query)
        go_on, other_go_on = (each.args[1].args[0] for each in given_query)
        near, one = at(show(centres_are_close), q), show(equal(exp(0), 1))

        def shifted(mean: Term, other: Term, distance: Term, price: Term) -> Theorem:
            chances = mean.args[1](r), other.args[1](r)
            fact = shifted_chance(*chances, near, one, b=b, w=0, d=distance, c=price)
            return restated(fact, identity(0 + price, price))

        answers = shifted(stop, other_stop, centre(q) - other_centre(q), _cost)
        tests = shifted(off, other_off, 2 * shift, 2 * _cost)
        rarer = averaged(
            other_off <= off, [(test_noise, laplace_noise(b))], near, why="it stays quiet at least as often"
        )
        product = product_of_exponentials(3 * _cost, _cost, 2 * _cost)
        values = stop, other_stop, off, other_off, go_on, other_go_on
        letters: dict[str, Any] = {
            factor.label: value for factor, value in zip(_factors, values, strict=True)
        }
        each = _stop_or_go_on(
            answers,
            tests,
            rarer,
            restated(at(earlier, extended(count, guess(model, q))), product),
            *map(is_a_chance, (stop, off, go_on)),
            u=exp(_cost),
            w=exp(2 * _cost),
            why="to stop, shift the test's noise by 2 Delta and the answer's by at most Delta",
            **letters,
        )
        one_mean, other_mean = (fact.conclusion.args[1] for fact in opened)
        means = averaged(one_mean <= exp(3 * _cost) * other_mean, [(q, one_mean.args[0])], each, product)
        return [for_all([t], show(_is_excused(count + 1).args[0](t), means, *opened))]

    ends = [first_query(law, ending_test(ending)) for law in _runs(0)]
    base = show(_is_excused(0).args[0](t), *ends, show(exp(3 * _cost) >= 1, show(3 * _cost >= 0)))
    return [
        by_induction(_is_excused(m), m, base=[for_all([t], base)], step=step, why="induction on the rounds")
    ]


def whole_episode(means: Term, remaining: Term = m) -> Term:
    """An episode that begins by drawing its threshold."""
    return bind(s, laplace_noise(b / 2), episode_from(means, level + s, remaining)(t))


@theorem(
    "An episode is private",
    given=[*_GIVEN, natural(m)],
    shows=close(whole_episode(centre), whole_episode(other_centre), 5 * _cost, 0),
)
def episode_is_private() -> list[Reason]:
    drawn = [
        nested(expect(ending, whole_episode(means), ending_test(ending))) for means in (centre, other_centre)
    ]
    one, other = (fact.conclusion.args[1].args[1](r) for fact in drawn)
    excused = at(_higher_threshold(theta=level + r), t)
    excused = restated(excused, identity(level + r + shift, level + (r + shift)))
    shifted = shifted_chance(one, other, excused, b=b / 2, w=3 * _cost, d=shift, c=2 * _cost)
    whole = restated(shifted, identity(3 * _cost + 2 * _cost, 5 * _cost))
    means = [fact.conclusion.args[0] for fact in drawn]
    each = show(means[0] <= exp(5 * _cost) * means[1] + 0, whole, *drawn, why="shift the threshold by Delta")
    return [for_all([ending_test], each), close]
