"""Multiplicative weights is private, at the scale of noise that the built-in mechanism chooses."""

from typing import Any

from ada_verify import bounds
from ada_verify.bounds.weights import epsilon_each, root_of_rho
from ada_verify.proofs.language import Lemma, Reason, Term, Theorem, at, averaged, conjuncts, equal, exp
from ada_verify.proofs.language import expect, fn, forall, identity, index, log, natural, note, replaced, show
from ada_verify.proofs.language import sqrt, suppose, theorem, written_out

from ..definitions import centre, close, counting, private
from ..gaussian.two_runs import centres_are_close, other_centre, shift
from ..probability.inequalities import product_of_exponentials, times
from ..probability.sample_means import neighbour, sensitivity
from ..probability.uniform_points import N
from ..stateful.alignments import concentrated, concentrated_shares, primed, pure, pure_shares
from ..stateful.conversions import close_from_concentrated
from ..stateful.guarantees import close_from_pure
from ..stateful.pure_is_concentrated import costs, pure_costs_its_square
from ..variables import D, Q, S, a, b, delta, epsilon, i, k, n, rate, test, w, y, z
from .composition import (
    ARE_CLOSE,
    EPISODE_EPSILON,
    corrections_add_up,
    draws_are_free,
    game,
    one_episode,
    other_episode,
)
from .correcting import left
from .model import (
    LEVEL,
    UNIFORM,
    WEIGHTS,
    model_mean,
    point,
    sample_mean,
    tilted,
    uniform_start,
    weights_transcript,
)


@theorem(
    "Under pure privacy, two runs that are private cost their epsilon",
    given=[close(D, Q, epsilon, 0)],
    shows=costs(pure, D, Q, epsilon),
)
def pure_costs_itself() -> list[Reason]:
    other = primed(test)
    with suppose(forall(y, pure(w, test(y), other(y))), each=[test, other, w]) as scope:
        inner = averaged(
            expect(y, Q, test(y)) <= exp(w) * expect(y, Q, other(y)), [(y, Q)], at(scope.supposed, y), pure
        )
        outer = at(written_out(show(close(D, Q, epsilon, 0)), close), test)
        goal = pure(w + epsilon, expect(y, D, test(y)), expect(y, Q, other(y)))
        product = product_of_exponentials(w + epsilon, epsilon, w)
        return [scope.close(show(goal, outer, times(exp(epsilon), inner), product, pure))]


def _each_episode(lemma: Lemma) -> Theorem:
    with suppose(ARE_CLOSE, each=[one_episode, other_episode]) as scope:
        return scope.close(
            lemma(show(EPISODE_EPSILON > 0), D=one_episode, Q=other_episode, epsilon=EPISODE_EPSILON)
        )


def _is_affordable(each: Term) -> Term:
    """Whether C episodes of this epsilon fit the budget, by basic or by concentrated composition."""
    return (left * each <= epsilon) | (bounds.concentrated_epsilon.at(rho=left * (each**2 / 2)) <= epsilon)


_RISK = [delta > 0, delta < 1]


@theorem(
    "A mechanism that corrects a model is private",
    given=[
        b > 0,
        shift > 0,
        centres_are_close,
        natural(left),
        natural(k),
        *_RISK,
        _is_affordable(EPISODE_EPSILON),
    ],
    shows=close(game(centre), game(other_centre), epsilon, delta),
)
def correcting_is_private() -> list[Reason]:
    runs: dict[str, Any] = {"D": game(centre), "Q": game(other_centre)}
    by_basic, by_concentrated = _is_affordable(EPISODE_EPSILON).args
    with suppose(by_basic) as basic:
        rule = *draws_are_free(pure_shares()), _each_episode(pure_costs_itself)
        spent = corrections_add_up(*rule, B=pure, rho=EPISODE_EPSILON, why="the episodes' epsilons add up")
        if_basic = basic.close(close_from_pure(spent, c=left * EPISODE_EPSILON, **runs))
    with suppose(by_concentrated) as squared:
        price = EPISODE_EPSILON**2 / 2
        with suppose(rate > 0, each=[rate]) as any_rate:
            rule = *draws_are_free(concentrated_shares()), _each_episode(pure_costs_its_square)
            spent = any_rate.close(
                corrections_add_up(*rule, B=concentrated(rate), rho=price, why="and so do their squares")
            )
        if_squared = squared.close(
            close_from_concentrated(spent, show(left * price >= 0), rho=left * price, **runs)
        )
    return [if_basic, if_squared]


@theorem(
    "The built-in's epsilon for each correction fits the budget",
    given=[left >= 1, epsilon > 0, *_RISK],
    shows=(epsilon_each > 0) & _is_affordable(epsilon_each),
)
def _calibrated() -> list[Reason]:
    basic, squared = epsilon_each.args
    risk = log(1 / delta)
    note(show(risk > 0, show(1 / delta > 1)))
    positive = show(root_of_rho >= 0)
    spent = show(equal(left * (squared**2 / 2), root_of_rho**2), show(equal(sqrt(2 / left) ** 2, 2 / left)))
    budget = replaced(_is_affordable(squared).args[1].args[0], spent)
    root = _root_of_product(positive, a=root_of_rho, b=risk)
    whole = show(equal(root_of_rho**2 + 2 * (root_of_rho * sqrt(risk)), epsilon))
    with suppose(equal(epsilon_each, squared)) as concentrated_wins:
        if_squared = concentrated_wins.close(
            replaced(_is_affordable(epsilon_each), concentrated_wins.supposed)
        )
    return [show(basic > 0), show(equal(left * basic, epsilon)), if_squared, budget, root, whole]


@theorem(
    "The root of a square times a number", given=[a >= 0, b >= 0], shows=equal(sqrt(a**2 * b), a * sqrt(b))
)
def _root_of_product() -> list[Reason]:
    return []


SCALE = bounds.weights_scale.at()


@theorem(
    "Multiplicative weights is differentially private",
    given=[counting(n), natural(k), counting(left), epsilon > 0, *_RISK],
    shows=(SCALE > 0) & private(fn(b, WEIGHTS)(SCALE), n, epsilon, delta),
)
def weights_are_private() -> list[Reason]:
    positive, affordable = conjuncts(_calibrated())
    scale = show(SCALE > 0, positive)
    each = identity(epsilon_each, fn([shift, b], EPISODE_EPSILON)(1 / n, SCALE), positive, scale)
    values: dict[str, Any] = {
        "guess": model_mean(point, N),
        "learn": tilted(point, N, a),
        "h": UNIFORM,
        "l": LEVEL,
        "c": sample_mean,
        "c'": fn(S, sample_mean)(neighbour),
    }
    fits = show(_is_affordable(each.conclusion.args[1]), replaced(affordable.conclusion, each), affordable)
    with suppose(index(i, n), each=[S, i, z]) as scope:
        runs = correcting_is_private(
            sensitivity(), scale, fits, show(1 / n > 0), b=SCALE, Delta=1 / n, **values
        )
        return [scale, scope.close(runs), private, weights_transcript, uniform_start]
