"""What holds for any additive noise. N(a) is the distribution of an answer whose sample mean is a."""

from ada_verify.proofs.language import REAL, Operand, Reason, Term, Theorem, at, at_most, averaged, calculate
from ada_verify.proofs.language import distributions, dominated, exp, expect, first, fn, for_all, forall
from ada_verify.proofs.language import functions, implies, index, integrable, is_ratio, larger, mean_at_most
from ada_verify.proofs.language import natural, second, show, theorem, use, variable

from ..definitions import answer_at, counting, errors, gap, iid, kl_at_most, max_error, max_sample_error
from ..definitions import maximum, on_sample, one_round, overall, query_at, sample_errors, transcript
from ..information.likelihood import entropy
from ..information.rounds import any_query, e, rounds_add_kl
from ..probability.processes import largest_draw
from ..probability.sample_means import neighbour, sensitivity
from ..probability.sequences import maximum_is_attained
from ..probability.worst_query import error_splits, worst_query
from ..variables import SAMPLE, TRANSCRIPT, A, P, S, a, b, c, i, j, k, n, psi, q, r, t, u, v

N = variable("N", functions(REAL, distributions(REAL)))
log_ratio = variable("l", functions(REAL, REAL, REAL, REAL))
largest_noise = max_sample_error(t, k, S, n)


def with_noise(answer: Term) -> Term:
    """The analyst A playing k rounds against this noise, as an algorithm on samples."""
    return fn(S, transcript(A, fn([j, q], answer(on_sample(q, S, n))), k))


_run = with_noise(N)
has_ratio = forall([a, b], is_ratio(N(a), N(b), fn(r, exp(log_ratio(a, b, r)))))
_is_close = forall(
    [a, b], implies(abs(a - b) <= 1 / n, mean_at_most(r, N(b), entropy(log_ratio(a, b, r)), c))
)


@theorem(
    "Lemma 2 for any noise",
    given=[counting(n), natural(k), index(i, n), has_ratio, _is_close],
    shows=kl_at_most(_run(S), _run(neighbour), k * c),
)
def noise_is_stable() -> list[Reason]:
    means = on_sample(q, S, n), on_sample(q, neighbour, n)
    one_answer = use(at(show(_is_close), *means), at(sensitivity(), q))
    answers = {name: fn(q, N(mean)) for name, mean in zip(("M", "M'"), means, strict=True)}
    ratios = for_all([q], at(show(has_ratio), *means))
    return [
        rounds_add_kl(
            ratios,
            for_all([q], one_answer),
            b=c,
            l=fn(q, log_ratio(*means)),
            why="the rounds add up",
            **answers,
        )
    ]


def never_negative(sizes: Term) -> Theorem:
    attained = maximum_is_attained(show(forall(j, sizes(j) >= 0)), v=sizes)
    return show(maximum(k, sizes) >= 0, attained)


_each_penalty = forall(a, mean_at_most(r, N(a), psi(abs(r - a)), b))


@theorem(
    "The union bound over the noises of a transcript",
    given=[counting(k), forall(r, psi(r) >= 0), _each_penalty],
    shows=mean_at_most(t, _run(S), psi(largest_noise), k * b),
)
def any_noise_penalty() -> list[Reason]:
    answers = fn(q, N(on_sample(q, S, n)))
    size = fn(e, abs(second(e) - on_sample(first(e), S, n)))
    each_query = for_all([q], at(show(_each_penalty), on_sample(q, S, n)))
    signs = for_all([e], at(show(forall(r, psi(r) >= 0)), size(e)))
    each_round = for_all([j, t], any_query(each_query, signs, B=A(j, t), M=answers, f=fn(e, psi(size(e)))))
    whole = largest_draw(each_round, K=one_round(A, fn(j, answers)), g=size)
    return [whole, transcript, max_sample_error, answer_at, query_at]


_covers = forall(r, (v(r) >= 0) & (abs(r) <= u + v(r)))
_mean_excess = forall(a, mean_at_most(r, N(a), v(r - a), b))
excess = fn(r, larger(r - u, 0))


@theorem(
    "The largest noise exceeds a threshold by at most the sum of every noise's excess",
    given=[counting(k), _covers, _mean_excess],
    shows=mean_at_most(t, _run(S), excess(largest_noise), k * b),
)
def largest_excess() -> list[Reason]:
    one, covered, mean = excess(abs(r - a)), at(show(_covers), r - a), at(show(_mean_excess), a)
    finite = dominated(r, N(a), one, v(r - a), covered, mean)
    compared = averaged(expect(r, N(a), one) <= expect(r, N(a), v(r - a)), [(r, N(a))], covered, mean, finite)
    each = for_all([a], show(mean_at_most(r, N(a), one, b), finite, compared, mean))
    return [any_noise_penalty(each, psi=excess, why="the largest excess is at most the sum of all k")]


@theorem(
    "The largest noise is at most a threshold plus every noise's excess over it",
    given=[counting(k), _covers, _mean_excess],
    shows=mean_at_most(t, _run(S), largest_noise, u + k * b),
)
def expected_largest_noise() -> list[Reason]:
    runs, union = _run(S), largest_excess(why="a union bound")
    positive = show(largest_noise >= 0, never_negative(sample_errors), max_sample_error)
    whole = dominated(t, runs, largest_noise, u + excess(largest_noise), union, positive)
    above = expect(t, runs, largest_noise) <= u + expect(t, runs, excess(largest_noise))
    return [whole, union, averaged(above, [(t, runs)], whole, union, why="take means")]


error = max_error(t, k, P)
worst_gap = gap(worst_query(t, k, P), S, n, P)
T = variable("T", functions(SAMPLE, distributions(TRANSCRIPT)))
_noise_is_small = forall(S, mean_at_most(t, T(S), largest_noise, a))


def mean_error_at_most(mechanism: Term, bound: Operand) -> Term:
    """The mean is over the sample and then the transcript, and both means exist."""
    given_sample = expect(t, mechanism(S), error)
    return forall(S, integrable(t, mechanism(S), error)) & mean_at_most(S, iid(P, n), given_sample, bound)


@theorem("The largest error is not negative", given=[counting(k)], shows=error >= 0)
def error_is_positive() -> list[Reason]:
    return [never_negative(errors), max_error]


@theorem(
    "The expected largest error is at most the expected largest noise plus an expected gap",
    given=[counting(n), counting(k), _noise_is_small, abs(overall(T, t, worst_gap)) <= c],
    shows=mean_error_at_most(T, a + c),
)
def noise_plus_gap() -> list[Reason]:
    runs, samples, noise = T(S), iid(P, n), at(show(_noise_is_small), S)
    parts = error_splits(why="take the query with the largest error, signed so that its answer is too high")
    finite = dominated(t, runs, error, largest_noise + worst_gap, parts, noise, error_is_positive())
    given_sample = calculate(
        expect(t, runs, error),
        at_most(
            expect(t, runs, largest_noise) + expect(t, runs, worst_gap),
            parts,
            noise,
            finite,
            over=[(t, runs)],
        ),
        at_most(a + expect(t, runs, worst_gap), noise, why="the bound on the noise"),
        why="fix the sample, and take means over the transcript",
    )
    positive = averaged(expect(t, runs, error) >= 0, [(t, runs)], finite, error_is_positive())
    outer = dominated(S, samples, *given_sample.conclusion.args, given_sample, positive)
    whole = calculate(
        overall(T, t, error),
        at_most(a + overall(T, t, worst_gap), given_sample, outer, over=[(S, samples)]),
        at_most(a + c, why="the bound on the gap"),
        why="take means over the sample",
    )
    return [for_all([S], finite), outer, whole]
