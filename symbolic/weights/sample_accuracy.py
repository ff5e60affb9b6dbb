"""While its noise is small, multiplicative weights is accurate on the sample and never runs out."""

from ada_verify.bounds.weights import weights_sample_failure
from ada_verify.proofs.language import BOOL, REAL, Operand, Reason, Term, Theorem, all_of, arbitrary, averaged
from ada_verify.proofs.language import by_induction, chance, equal, exp, expect, first, fn, identity, implies
from ada_verify.proofs.language import indicator, integer, log, natural, nested, note, pair, pairs, recursion
from ada_verify.proofs.language import replaced, second, show, suppose, theorem, transitivity, variable

from ..definitions import counting, max_sample_error, maximum, sample_errors, update
from ..probability.resampling import draw_by_draw
from ..probability.uniform_points import N
from ..probability.worst_query import one_more_distance
from ..stateful.definitions import dialogue, laplace_noise, play
from ..stateful.laplace_means import is_a_chance, laplace_tails
from ..variables import TRANSCRIPT, A, S, a, b, c, k, m, n, q, r, t, u, w
from .correcting import answer_noise, left, reply_mean, test_noise
from .model import (
    IS_FINITE,
    LEVEL,
    MECHANISM,
    START,
    WEIGHTS,
    at_the_start,
    correction_helps,
    model_mean,
)
from .model import not_negative, point, sample_mean, surprise, uniform_start, weights_transcript

position = variable("e", pairs(START.sort.args[0], TRANSCRIPT))
_reply = variable("o", pairs(START.sort.args[0], REAL))
_threshold, _left, _model = (
    first(first(position)),
    first(second(first(position))),
    second(second(first(position))),
)
_progress = a**2 / 2

# The threshold's noise is small, the corrections left cover the cross entropy, and no answer has missed.
_is_on_course = all_of(
    abs(_threshold - LEVEL) <= a / 8,
    integer(_left),
    surprise(_model) <= log(N) - left * _progress + _left * _progress,
    max_sample_error(second(position), m, S, n) <= a,
)
_off_course = fn([position, m], indicator(~_is_on_course))

SETTING = [counting(n), counting(N), IS_FINITE, a > 0, b > 0, integer(left), log(N) < left * _progress]
_tail = exp(-(a / (8 * b)))


def _is_large(noise: Term) -> Term:
    return indicator(abs(noise) > a / 8)


def _rarely_large(scale: Term) -> Theorem:
    fits = show(a / (8 * b) * scale <= a / 8)
    return laplace_tails(fits, b=scale, s=a / 8, u=a / (8 * b))


def _recorded(count: Term) -> Term:
    return pair(first(_reply), update(second(position), count, pair(q, second(_reply))))


_strays = expect(_reply, MECHANISM(first(position), q), _off_course(_recorded(m), m + 1))


@theorem(
    "A round that begins on course strays only if one of its three noises is large",
    given=[*SETTING, natural(m), _is_on_course],
    shows=_strays <= 3 * _tail,
)
def one_round() -> list[Reason]:
    some = show(_left * _progress > 0, not_negative(h=_model))
    note(
        show(
            _left >= 1,
            show(_left > 0, some),
            show(integer(0)),
            why="the cross entropy is not negative, so a correction is left",
        )
    )
    opened = reply_mean(_strays)
    (corrected, off), (quiet, _) = (part.args for part in opened.conclusion.args[1].args)
    is_off, noisy_answer = off.args[1](test_noise).args[0], sample_mean(q) + answer_noise
    answers, thresholds = laplace_noise(b), laplace_noise(b / 2)

    def with_answer(answer: Term) -> Theorem:
        return one_more_distance(t=second(position), k=m, r=answer, c=sample_mean)

    with suppose(abs(test_noise) <= a / 8, is_off) as called_for:
        with suppose(abs(answer_noise) <= a / 8) as small:
            helps = small.close(correction_helps(h=_model, r=noisy_answer))
        either = averaged(
            corrected
            <= expect(answer_noise, answers, _is_large(answer_noise)) + expect(r, thresholds, _is_large(r)),
            [(answer_noise, answers), (r, thresholds)],
            helps,
            with_answer(noisy_answer),
            identity((_left - 1) * _progress, _left * _progress - _progress),
            max_sample_error,
            why="the model was off by at least a/2, so the correction is paid for",
        )
        if_off = called_for.close(
            show(corrected <= 2 * _tail, either, _rarely_large(b), _rarely_large(b / 2))
        )
    with suppose(abs(test_noise) <= a / 8, ~is_off) as passed:
        guessed = with_answer(model_mean(point, N, _model, q))
        if_quiet = passed.close(
            show(equal(quiet, 0), guessed, max_sample_error, why="the model was off by less than a")
        )
    each = _either_way(
        if_off,
        if_quiet,
        is_a_chance(corrected),
        is_a_chance(quiet),
        u=corrected,
        w=quiet,
        c=2 * _tail,
        r=test_noise,
        z=is_off,
    )
    whole = averaged(
        opened.conclusion.args[1] <= expect(test_noise, answers, _is_large(test_noise)) + 2 * _tail,
        [(test_noise, answers)],
        each,
    )
    return [opened, whole, _rarely_large(b)]


_condition = variable("z", BOOL)


@theorem(
    "The chance of straying, after either result of the test",
    given=[
        implies((abs(r) <= a / 8) & _condition, u <= c),
        implies((abs(r) <= a / 8) & ~_condition, equal(w, 0)),
        u <= 1,
        w <= 1,
        c >= 0,
    ],
    shows=u * indicator(_condition) + w * (1 - indicator(_condition)) <= _is_large(r) + c,
)
def _either_way() -> list[Reason]:
    return []


def _has_strayed(count: Operand) -> Term:
    return expect(position, play(A, START, MECHANISM, count), _off_course(position, count))


@theorem(
    "Multiplicative weights is accurate on the sample",
    given=[*SETTING, natural(k)],
    shows=chance(t, WEIGHTS(S), max_sample_error(t, k, S, n) > a) <= weights_sample_failure.at(),
)
def accurate_on_sample() -> list[Reason]:
    def step(count: Term, earlier: Theorem) -> list[Reason]:
        game = play(A, START, MECHANISM, count)
        opened = draw_by_draw(_has_strayed(count + 1), recursion(play(A, START, MECHANISM, count + 1), play))
        with suppose(fn(m, _is_on_course)(count)) as on_course:
            each = on_course.close(one_round(m=count))
        added = averaged(
            opened.conclusion.args[1] <= _has_strayed(count) + 3 * _tail,
            [(position, game), (q, A(count, second(position)))],
            each,
            is_a_chance(fn(m, _strays)(count)),
            why="the union bound",
        )
        return [opened, added, identity((3 * (count + 1) + 1) * _tail, (3 * count + 1) * _tail + 3 * _tail)]

    empty = replaced(_has_strayed(0), recursion(play(A, START, MECHANISM, 0), play))
    begun = transitivity(empty, nested(empty.conclusion.args[1], uniform_start))
    no_errors = recursion(maximum(0, fn(t, sample_errors)(arbitrary(TRANSCRIPT))), maximum)
    thresholds = laplace_noise(b / 2)
    first_threshold = averaged(
        begun.conclusion.args[1] <= expect(r, thresholds, _is_large(r)),
        [(r, thresholds)],
        at_the_start(),
        no_errors,
        max_sample_error,
    )
    base = [begun, first_threshold, _rarely_large(b / 2)]
    rare = by_induction(
        _has_strayed(k) <= (3 * k + 1) * _tail, k, base=base, step=step, why="induction on the rounds"
    )
    missed = nested(accurate_on_sample.statement.conclusion.args[0], weights_transcript, dialogue)
    return [
        missed,
        averaged(missed.conclusion.args[1] <= _has_strayed(k), [(position, play(A, START, MECHANISM, k))]),
        rare,
    ]
