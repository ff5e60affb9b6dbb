"""A mechanism that answers from a public model, and corrects the model when a noisy test finds it off.

Its state is a noisy threshold, the number of corrections that are left, and the model.
"""

from collections.abc import Callable

from ada_verify.proofs.language import REAL, Operand, Term, Theorem, any_sort, averaged, bind, certain, chance
from ada_verify.proofs.language import define, equal, first, fn, functions, if_else, image, make, nested, pair
from ada_verify.proofs.language import pairs, reals, replaced, second, show, transitivity, variable
from ada_verify.proofs.language import written_out

from ..definitions import centre
from ..stateful.definitions import laplace_noise
from ..variables import QUERY, b, q, r

MODEL = any_sort("model")
model, threshold, left, level = variable("h", MODEL), variable("theta"), variable("C"), variable("l")
test_noise, answer_noise = reals("nu xi")

# The model's answer to a query, and the model once it has been told a noisy answer.
guess = variable("guess", functions(MODEL, QUERY, REAL))
learn = variable("learn", functions(MODEL, QUERY, REAL, MODEL))

state = variable("s", pairs(REAL, pairs(REAL, MODEL)))

# A refusal is written as this number. It is further than 1 from every true value, so it counts as a miss.
REFUSAL = 3

Noise = Callable[[Term], Term]


def state_of(noisy_threshold: Term, count: Operand, current: Term) -> Term:
    return pair(noisy_threshold, pair(count, current))


def restart(count: Operand, current: Term, noise: Noise = laplace_noise) -> Term:
    """The state with a fresh threshold."""
    return image(noise(b / 2), fn(r, state_of(level + r, count, current)))


def is_off(means: Term, current: Term, noisy_threshold: Term) -> Term:
    return abs(means(q) - guess(current, q)) + test_noise >= noisy_threshold


def after_test(condition: Term, if_off: Term, otherwise: Term, noise: Noise = laplace_noise) -> Term:
    return bind(test_noise, noise(b), if_else(condition, if_off, otherwise))


def replies(noise: Noise = laplace_noise) -> Term:
    """The next state and the answer, in the state s, when the query q has the sample mean c(q)."""
    count, current = first(second(state)), second(second(state))
    noisy_answer, later = centre(q) + answer_noise, variable("s'", state.sort)
    corrected = image(
        restart(count - 1, learn(current, q, noisy_answer), noise), fn(later, pair(later, noisy_answer))
    )
    answered = after_test(
        is_off(centre, current, first(state)),
        bind(answer_noise, noise(b), corrected),
        certain(pair(state, guess(current, q))),
        noise,
    )
    return if_else(count < 1, certain(pair(state, REFUSAL)), answered)


correcting = define("correcting", [guess, learn, centre, level, b], fn([state, q], replies()))


def by_outcome(mean: Term) -> Theorem:
    """A bounded mean under an `after_test` law, as its mean after each result times that result's chance."""
    drawn = nested(mean)
    noise, (condition, *laws_after) = (
        drawn.conclusion.args[1].args[0],
        drawn.conclusion.args[1].args[1](test_noise).args[0].args,
    )
    if_off, otherwise = (
        make("expect", law, drawn.conclusion.args[1].args[1](test_noise).args[1]) for law in laws_after
    )
    off = chance(test_noise, noise, condition)
    mixed = averaged(
        equal(drawn.conclusion.args[1], if_off * off + otherwise * (1 - off)), [(test_noise, noise)]
    )
    return transitivity(transitivity(drawn, mixed), nested(mixed.conclusion.args[1]))


def reply_mean(mean: Term, *, is_spent: bool = False) -> Theorem:
    """A bounded mean under a reply of `correcting`, one draw at a time."""
    law = mean.args[0]
    written = written_out(show(equal(law, law)), correcting).conclusion.args[0]
    opened = replaced(mean, show(equal(law, written.args[1 if is_spent else 2]), correcting))
    return transitivity(opened, (nested if is_spent else by_outcome)(opened.conclusion.args[1]))
