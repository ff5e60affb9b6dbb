"""On a small universe, multiplicative weights needs only about log k records."""

from fractions import Fraction

from ada_verify import bounds
from ada_verify.bounds.weights import epsilon_each, root_of_rho
from ada_verify.proofs.language import BOOL, Claim, Point, Reason, Term, all_of, as_term, averaged, between
from ada_verify.proofs.language import conjuncts, enclosure, equal, exp, first, floor, fn, for_all, identity
from ada_verify.proofs.language import indicator, integer, laws, log, note, replaced, restated, second, show
from ada_verify.proofs.language import sqrt, substitute, suppose, theorem, use, variable, where

from ..definitions import counting, iid, max_error, max_sample_error, overall
from ..probability.exponential import tangent_line
from ..probability.inequalities import times
from ..probability.uniform_points import N
from ..sources import NOTES
from ..stateful.noise import laplace_is_density
from ..transfer.unbounded import transfer_unbounded
from ..variables import P, S, a, alpha, b, beta, c, delta, epsilon, k, n, p, r, s, t, u, w
from .composition import episodes_add_up
from .correcting import left
from .episodes import episode_is_private
from .model import IS_FINITE, WEIGHTS, correction_helps, number, point, positive_mass
from .privacy import weights_are_private
from .sample_accuracy import accurate_on_sample, position

_ACCURACY, _EPSILON, _DELTA = alpha / 2, alpha / 4, alpha * beta / 40
CORRECTIONS = bounds.weights_corrections.at(a=_ACCURACY)


def _as_set(term: Term) -> Term:
    return fn([epsilon, delta, left], term)(_EPSILON, _DELTA, CORRECTIONS)


NOISE_SCALE = _as_set(bounds.weights_scale.at())
_MECHANISM = fn([a, b, left], WEIGHTS)(_ACCURACY, NOISE_SCALE, CORRECTIONS)
_RANGES = [counting(N, 2), counting(k), alpha > 0, alpha <= 1, beta > 0, beta <= 1]
_risk, _rounds = log(40 / (alpha * beta)), log(80 * k / (alpha * beta))


@theorem(
    "The logarithms in the number of records",
    given=_RANGES,
    shows=all_of(
        between(0, _DELTA, Fraction(1, 40)),
        _DELTA > 0,
        40 / (alpha * beta) > 0,
        80 * k / (alpha * beta) > 0,
        equal(log(1 / _DELTA), _risk),
        _risk >= Fraction("3.68"),
        _rounds > 0,
        log(N) >= Fraction("0.693"),
    ),
)
def _logarithms() -> list[Reason]:
    large = show(40 / (alpha * beta) >= 40), show(80 * k / (alpha * beta) > 1)
    return [
        show((_DELTA > 0) & (Fraction(1, 40) >= _DELTA)),
        *large,
        replaced(log(1 / _DELTA), identity(1 / _DELTA, 40 / (alpha * beta))),
        show(_risk >= Fraction("3.68"), large[0], show(log(40) >= Fraction("3.68"))),
        show(_rounds > 0, large[1]),
        show(log(N) >= Fraction("0.693"), show(log(2) >= Fraction("0.693"))),
    ]


@theorem(
    "The number of corrections",
    given=_RANGES,
    shows=counting(CORRECTIONS)
    & (log(N) < CORRECTIONS * (_ACCURACY**2 / 2))
    & (CORRECTIONS * alpha**2 <= Fraction("9.45") * log(N)),
)
def _corrections() -> list[Reason]:
    ratio, size = 2 * log(N) / _ACCURACY**2, conjuncts(_logarithms())[-1]
    ends = show((ratio < CORRECTIONS) & (ratio + 1 >= CORRECTIONS))
    rounded = _rounded_up(ends, size, s=log(N), C=CORRECTIONS)
    return [
        rounded,
        show(counting(CORRECTIONS), show(ratio >= 0, size), show(integer(0)), show(integer(floor(ratio)))),
    ]


@theorem(
    "Rounding the number of corrections up",
    given=[
        alpha > 0,
        alpha <= 1,
        s >= Fraction("0.693"),
        2 * s / _ACCURACY**2 < left,
        left <= 2 * s / _ACCURACY**2 + 1,
    ],
    shows=(s < left * (_ACCURACY**2 / 2)) & (left * alpha**2 <= Fraction("9.45") * s),
)
def _rounded_up() -> list[Reason]:
    return [show((8 * s < left * alpha**2) & (left * alpha**2 <= 8 * s + alpha**2)), show(alpha**2 <= 1)]


@theorem(
    "The budget's root is about epsilon over twice the root of log(1/delta)",
    given=[epsilon > 0, epsilon <= Fraction(1, 4), w >= Fraction("3.68")],
    shows=(sqrt(epsilon + w) - sqrt(w) >= 0)
    & (epsilon**2 <= Fraction("4.2") * w * (sqrt(epsilon + w) - sqrt(w)) ** 2),
)
def _root_is_large() -> list[Reason]:
    apart, together = sqrt(epsilon + w) - sqrt(w), sqrt(epsilon + w) + sqrt(w)
    product = show(equal(epsilon**2, apart**2 * together**2), show(equal(apart * together, epsilon)))
    small = show(together**2 <= Fraction("4.2") * w, show(together**2 <= 2 * epsilon + 4 * w))
    return [show(apart >= 0), product, times(apart**2, small)]


@theorem(
    "Each correction's epsilon, in numbers",
    given=[
        r >= 0,
        s > 0,
        w > 0,
        left > 0,
        Fraction("4.2") * w * r**2 >= _EPSILON**2,
        left * alpha**2 <= Fraction("9.45") * s,
    ],
    shows=alpha**2 <= 18 * sqrt(s * w) * (r * sqrt(2 / left)),
)
def _each_in_numbers() -> list[Reason]:
    right = 18 * sqrt(s * w) * (r * sqrt(2 / left))
    squares = show(equal(sqrt(s * w) ** 2, s * w)), show(equal(sqrt(2 / left) ** 2, 2 / left))
    square = restated(identity(right**2, 324 * sqrt(s * w) ** 2 * r**2 * sqrt(2 / left) ** 2), *squares)
    first_bound = times(left * alpha**2, show(alpha**2 <= 68 * (w * r**2)))
    second_bound = times(68 * (w * r**2), show(left * alpha**2 <= Fraction("9.5") * s))
    product = show(
        left * alpha**4 <= 648 * (s * w * r**2), first_bound, second_bound, show(s * w * r**2 >= 0)
    )
    divided = times(1 / left, product)
    same = (
        identity(divided.conclusion.args[0], (alpha**2) ** 2),
        identity(divided.conclusion.args[1], square.conclusion.args[1]),
    )
    ordered = show((alpha**2) ** 2 <= right**2, divided, *same, square)
    return [
        _ordered_roots(
            ordered, show(right >= 0, show(sqrt(s * w) >= 0), show(sqrt(2 / left) >= 0)), a=alpha**2, b=right
        )
    ]


@theorem("Squares keep the order of their roots", given=[a**2 <= b**2, b >= 0], shows=a <= b)
def _ordered_roots() -> list[Reason]:
    return []


@theorem(
    "The scale of the noise, in numbers",
    given=[alpha > 0, n > 0, r > 0, w > 0, alpha**2 <= 18 * s * r, 1440 * s * w / alpha**3 <= n],
    shows=w <= _ACCURACY / (8 * (5 / (n * r))),
)
def _scale_in_numbers() -> list[Reason]:
    enough = times(r, show(1440 * s * w <= n * alpha**3)), times(80 * w, show(alpha**2 <= 18 * s * r))
    cancelled = show(
        80 * w <= n * r * alpha, show(alpha**2 * (80 * w) <= alpha**2 * (n * r * alpha), *enough)
    )
    return [cancelled, identity(_ACCURACY / (8 * (5 / (n * r))), n * r * alpha / 80)]


_GIVEN = [counting(n), *_RANGES, n >= bounds.weights_samples.at()]
_sample_failure = bounds.weights_sample_failure.at(a=_ACCURACY, b=NOISE_SCALE)


@theorem("With enough records, the noise is small", given=_GIVEN, shows=_sample_failure <= alpha * beta / 20)
def noise_is_small() -> list[Reason]:
    logs, count = _logarithms(), _corrections()
    size, root, each = log(N), _as_set(root_of_rho), _as_set(epsilon_each)
    budget = _root_is_large(logs, epsilon=_EPSILON, w=log(1 / _DELTA))
    numbers = _each_in_numbers(budget, logs, count, r=root, s=size, w=log(1 / _DELTA), C=CORRECTIONS)
    spread, same = sqrt(size * _risk), show(equal(log(1 / _DELTA), _risk), logs)
    better = times(18 * spread, show(each.args[1] <= each), show(size * _risk >= 0, logs))
    large = show(
        alpha**2 <= 18 * spread * each,
        numbers,
        replaced(sqrt(size * log(1 / _DELTA)), same),
        better,
        why="concentrated composition leaves this epsilon for each correction",
    )
    positive = show(each > 0, show(each.args[0] > 0, conjuncts(count)[1]))
    far = _scale_in_numbers(
        large, positive, logs, r=each, s=spread, w=_rounds, why="so a/8 is many times the noise's scale"
    )
    tail = _sample_failure.args[1]
    rare = show(tail <= exp(-_rounds), far)
    undone = (
        use(laws.EXP_OF_LOG, logs, a=80 * k / (alpha * beta)),
        show(equal(exp(-_rounds) * exp(_rounds), 1)),
    )
    return [_few_draws(rare, *undone, u=tail, w=exp(-_rounds), c=exp(_rounds))]


@theorem(
    "The union bound over the noises, in numbers",
    given=[k >= 1, alpha > 0, beta > 0, between(0, u, w), equal(w * c, 1), equal(c, 80 * k / (alpha * beta))],
    shows=(3 * k + 1) * u <= alpha * beta / 20,
)
def _few_draws() -> list[Reason]:
    return [show(equal(80 * k * w, alpha * beta)), times(k, show(u <= w)), times(u, show(k >= 1))]


_SIZES: Point = {N: 2, k: 1, alpha: 1, beta: 1, n: 20_000}


def _is_defined() -> list[Reason]:
    masses = for_all([position], where(positive_mass.proof, h=second(second(first(position)))))
    with suppose(*_GIVEN[:-1]) as ranges:
        note(_logarithms())
        count = show(counting(CORRECTIONS), _corrections())
        scale = weights_are_private(count, epsilon=_EPSILON, delta=_DELTA, C=CORRECTIONS)
        each = _as_set(epsilon_each)
        signs = [
            show(n * each > 0, show(each > 0, show(each.args[0] > 0, count))),
            show(alpha * beta > 0),
            _logarithms(),
            show(log(N) * _risk >= 0),
            show(2 / CORRECTIONS >= 0, count),
            show((1 / _DELTA > 0) & (alpha**3 > 0) & (_ACCURACY**2 > 0)),
        ]
        defined = ranges.close(
            show(
                all_of(*(fact.conclusion for fact in (count, *signs)), NOISE_SCALE > 0), count, scale, *signs
            )
        )
    enough = enclosure(substitute(_GIVEN[-1], {letter: as_term(value) for letter, value in _SIZES.items()}))
    return [laplace_is_density(), masses, defined, enough]


_two_points: Point = {
    point: fn(u, equal(u, 1)),
    number: fn(variable("x", BOOL), indicator(variable("x", BOOL))),
}


@theorem(
    "Multiplicative weights is accurate on the population",
    given=[IS_FINITE, *_GIVEN],
    shows=overall(_MECHANISM, t, indicator(max_error(t, k, P) > alpha)) <= beta,
    example={**_two_points, **_SIZES},
    aside=_is_defined,
)
def multiplicative_weights() -> list[Reason]:
    logs, count = _logarithms(), _corrections()
    scale, privacy = conjuncts(
        weights_are_private(
            logs,
            count,
            a=_ACCURACY,
            epsilon=_EPSILON,
            delta=_DELTA,
            C=CORRECTIONS,
            why="the transcript is private",
        )
    )
    each = accurate_on_sample(scale, count, a=_ACCURACY, b=NOISE_SCALE, C=CORRECTIONS)
    on_sample_too = averaged(
        overall(_MECHANISM, t, indicator(max_sample_error(t, k, S, n) > _ACCURACY)) <= alpha * beta / 20,
        [(S, iid(P, n))],
        each,
        noise_is_small(),
        why="and accurate to alpha/2 on the sample",
    )
    transferred = transfer_unbounded(
        privacy,
        on_sample_too,
        T=_MECHANISM,
        a=_ACCURACY,
        beta=alpha * beta / 20,
        epsilon=_EPSILON,
        delta=_DELTA,
        why="the transfer theorem",
    )
    return [_in_numbers(transferred, p=multiplicative_weights.statement.conclusion.args[0])]


@theorem(
    "The transfer theorem's terms, in numbers",
    given=[
        alpha > 0,
        alpha <= 1,
        beta > 0,
        (alpha - _ACCURACY - (exp(_EPSILON) - 1)) * p <= 2 * (alpha * beta / 20) + _DELTA,
    ],
    shows=p <= beta,
)
def _in_numbers() -> list[Reason]:
    inverse = times(exp(_EPSILON), tangent_line(u=-_EPSILON)), show(equal(exp(_EPSILON) * exp(-_EPSILON), 1))
    return [show(exp(_EPSILON) - 1 <= alpha / 3, *inverse)]


MULTIPLICATIVE_WEIGHTS = Claim(
    "multiplicative-weights",
    "A small universe needs only about log k samples",
    [multiplicative_weights],
    f"{NOTES}, section 6; after Hardt and Rothblum (2010)",
    comment=r"The mechanism is the built-in one, with the accuracy $\alpha/2$, $\varepsilon = \alpha/4$ and "
    r"$\delta = \alpha\beta/40$. A refusal counts as a miss. At 256 points, $\alpha = 0.1$ and "
    r"$\beta = 0.05$, it needs fewer records than theorem-5 only from about 7 million queries on.",
    idea="The mechanism answers from a public model, and corrects it when a noisy test finds it off. While "
    r"the noise is small, each correction lowers the model's cross entropy, which starts at $\log N$, so "
    "there are few. The rounds up to a correction are private however many they are, and the squares of "
    "those episodes' epsilons add up. The transfer theorem carries accuracy from the sample to the "
    "population.",
    key_lemmas=[correction_helps, accurate_on_sample, episode_is_private, episodes_add_up],
)
