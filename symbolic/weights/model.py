"""The model of multiplicative weights, and how each correction brings it nearer to the sample.

The universe is the N records point(0), ..., point(N - 1). The model gives x a weight in proportion to
exp(h(x)), so adding to h multiplies the weights.
"""

from ada_verify.proofs.language import REAL, Reason, Term, at, at_most, averaged, between, calculate, define
from ada_verify.proofs.language import equal, equals, exp, fn, forall, functions, identity, if_else, index
from ada_verify.proofs.language import laws, log, natural, note, show, theorem, total, use, variable

from ..definitions import counting, on_sample
from ..probability.exponential import below_chord, coin_mgf
from ..probability.inequalities import product_of_exponentials, times
from ..probability.sequences import constant_sum, term_below_sum
from ..probability.uniform_points import N
from ..stateful.definitions import dialogue
from ..variables import RECORD, A, S, a, b, i, k, n, q, r, rate, u, x
from .correcting import correcting, left, level, restart

point, number = variable("point", functions(REAL, RECORD)), variable("number", functions(RECORD, REAL))
IS_FINITE = forall(x, index(number(x), N) & equal(point(number(x)), x))

log_weights = variable("h", functions(RECORD, REAL))
UNIFORM = fn(x, 0)


def mass(weights: Term) -> Term:
    return total(u, N, exp(weights(point(u))))


_weighted_sum = total(u, N, exp(log_weights(point(u))) * q(point(u)))
model_mean = define("model_mean", [point, N, log_weights, q], _weighted_sum / mass(log_weights))
_guess = model_mean(point, N, log_weights, q)


def _moved(distance: Term) -> Term:
    return fn(x, log_weights(x) + distance * q(x))


# The model after a step of 2a towards the noisy answer r.
_step = 2 * a * if_else(r > _guess, 1, if_else(r < _guess, -1, 0))
tilted = define("tilted", [point, N, a, log_weights, q, r], _moved(_step))

# The mechanism, with the accuracy a, noise of scale b and C corrections, and its transcript on the sample S.
sample_mean, LEVEL = fn(q, on_sample(q, S, n)), 3 * a / 4
MECHANISM = correcting(model_mean(point, N), tilted(point, N, a), sample_mean, LEVEL, b)
uniform_start = define("uniform_start", [level, b, left], restart(left, UNIFORM))
START = uniform_start(LEVEL, b, left)
weights_transcript = define(
    "weights_transcript", [A, point, N, a, b, left, S, n, k], dialogue(A, START, MECHANISM, k)
)
WEIGHTS = fn(S, weights_transcript(A, point, N, a, b, left, S, n, k))

# The mean over the sample of -log(the model's weight). It exceeds the KL divergence by the sample's entropy.
cross_entropy = define(
    "cross_entropy",
    [point, N, log_weights, S, n],
    log(mass(log_weights)) - total(i, n, log_weights(S(i))) / n,
)


def surprise(weights: Term) -> Term:
    return cross_entropy(point, N, weights, S, n)


@theorem("The weights have a positive sum", given=[counting(N)], shows=mass(log_weights) > 0)
def positive_mass() -> list[Reason]:
    return [term_below_sum(n=N, j=0, v=fn(u, exp(log_weights(point(u)))))]


@theorem(
    "A cross entropy is not negative",
    given=[counting(n), counting(N), IS_FINITE],
    shows=surprise(log_weights) >= 0,
)
def not_negative() -> list[Reason]:
    listed = at(show(IS_FINITE), S(i))
    one = term_below_sum(listed, n=N, j=number(S(i)), v=fn(u, exp(log_weights(point(u)))))
    whole, own = log(mass(log_weights)), log_weights(S(i))
    below = show(
        exp(own) <= exp(whole), one, listed, use(laws.EXP_OF_LOG, positive_mass(), a=mass(log_weights))
    )
    summed = averaged(
        total(i, n, own) <= n * whole, [(i, n)], show(own <= whole, below), why="no weight is above 1"
    )
    return [summed, cross_entropy]


@theorem("The uniform model's cross entropy", given=[natural(N)], shows=equal(surprise(UNIFORM), log(N)))
def at_the_start() -> list[Reason]:
    summed = show(equal(mass(UNIFORM), N), constant_sum(n=N, c=exp(0)), show(equal(exp(0), 1)))
    return [summed, averaged(equal(total(i, n, 0), 0), [(i, n)]), cross_entropy]


@theorem(
    "Hoeffding's lemma, for the model",
    given=[counting(N)],
    shows=mass(_moved(rate)) <= mass(log_weights) * exp(_guess * rate + rate**2 / 8),
)
def _moved_mass() -> list[Reason]:
    weight, value, whole = exp(log_weights(point(u))), q(point(u)), mass(log_weights)
    note(positive_mass())
    ends = (averaged(side, [(u, N)]) for side in between(0, _weighted_sum, whole).args)
    in_range = show(between(0, _guess, 1), *ends, model_mean)
    product = product_of_exponentials(_moved(rate)(point(u)), log_weights(point(u)), rate * value)
    line, coin = whole + (exp(rate) - 1) * _weighted_sum, 1 - _guess + _guess * exp(rate)
    return [
        calculate(
            mass(_moved(rate)),
            at_most(
                line,
                times(weight, below_chord(w=value)),
                product,
                over=[(u, N)],
                why="the exponential is convex",
            ),
            equals(whole * coin, model_mean),
            at_most(whole * exp(_guess * rate + rate**2 / 8), times(whole, coin_mgf(in_range, p=_guess))),
            why="add up the new weights",
        )
    ]


@theorem(
    "How a step changes the cross entropy",
    given=[counting(n), counting(N)],
    shows=surprise(_moved(rate)) <= surprise(log_weights) + rate * (_guess - sample_mean(q)) + rate**2 / 8,
)
def _after_a_step() -> list[Reason]:
    before, after, growth = log(mass(log_weights)), log(mass(_moved(rate))), _guess * rate + rate**2 / 8
    undone = [
        use(laws.EXP_OF_LOG, positive_mass(h=each), a=mass(each)) for each in (log_weights, _moved(rate))
    ]
    grown = show(
        exp(after) <= exp(before + growth),
        _moved_mass(),
        *undone,
        product_of_exponentials(before + growth, before, growth),
    )
    own = total(i, n, log_weights(S(i)))
    summed = averaged(equal(total(i, n, _moved(rate)(S(i))), own + rate * total(i, n, q(S(i)))), [(i, n)])
    sampled = show(
        equal(total(i, n, _moved(rate)(S(i))) / n, own / n + rate * sample_mean(q)), summed, on_sample
    )
    spread = identity(rate * (_guess - sample_mean(q)), _guess * rate - rate * sample_mean(q))
    return [show(after <= before + growth, grown), sampled, spread, cross_entropy]


@theorem(
    "A correction lowers the cross entropy by a^2/2",
    given=[
        counting(n),
        counting(N),
        a > 0,
        abs(sample_mean(q) - _guess) >= a / 2,
        abs(r - sample_mean(q)) < a / 2,
    ],
    shows=surprise(tilted(point, N, a, log_weights, q, r)) <= surprise(log_weights) - a**2 / 2,
)
def correction_helps() -> list[Reason]:
    gain = show(
        _step * (_guess - sample_mean(q)) + _step**2 / 8 <= -(a**2) / 2,
        show(if_else(sample_mean(q) > _guess, equal(_step, 2 * a), equal(_step, -2 * a))),
        times(a, show(a / 2 <= abs(sample_mean(q) - _guess))),
        why="the noisy answer is on the sample mean's side of the guess",
    )
    return [_after_a_step(rate=_step), gain, tilted]
