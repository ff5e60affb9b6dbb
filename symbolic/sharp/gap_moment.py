"""Above mu/4, the gap of a query picked from the transcript is no more spread out than a fixed query's."""

from fractions import Fraction

from ada_verify import bounds
from ada_verify.proofs.language import Claim, Operand, Reason, Term, Theorem, alike, as_term, at, at_most
from ada_verify.proofs.language import averaged, between, by_induction, calculate, change_order, equal, equals
from ada_verify.proofs.language import exp, expect, fn, for_all, forall, identity, implies, indicator, laws
from ada_verify.proofs.language import log, natural, note, recursion, replaced, show, sqrt, theorem, total
from ada_verify.proofs.language import transitivity, use, variable

from ..definitions import GAUSSIAN, both_draws, centre, counting, gap, gaussian_transcript, iid, on_population
from ..definitions import on_sample, overall, update
from ..gaussian.lemma_3_gap import chosen
from ..probability.inequalities import mixture_grows, product_of_exponentials, times
from ..probability.resampling import last_record
from ..probability.sequences import one_more_term
from ..sources import OURS
from ..variables import P, S, beta, i, k, m, n, q, rate, sigma, t, x, z
from .stretching import (
    GAME,
    HALF,
    almost_a_mixture,
    deviation,
    growth,
    moment,
    run,
    share,
    stretched_answer,
    stretched_or_dropped,
)
from .stretching import with_record, with_stretched_record

theta = variable("theta")


def _with_records(means: Term, sample: Term, count: Operand) -> Term:
    return fn(q, means(q) + total(i, count, q(sample(i)) - HALF) / n)


def _given_sample(means: Term, sample: Term, count: Operand) -> Term:
    return expect(t, run(_with_records(means, sample, count)), moment(sample, count))


def records_moment(means: Term, count: Operand) -> Term:
    """The moment of `count` records, when their effects are added to the centre `means`."""
    return expect(S, iid(P, count), _given_sample(means, S, count))


_earlier = _with_records(centre, S, m)
_with_last = expect(t, run(with_record(_earlier)), moment(S, m) * exp(rate * deviation(x)))


@theorem(
    "The last record's part of the centre and of the moment",
    given=[n > 0, natural(m)],
    shows=equal(_given_sample(centre, update(S, m, x), m + 1), _with_last),
)
def _last_apart() -> list[Reason]:
    longer = update(S, m, x)
    effects, deviations = (
        one_more_term(h=S, n=m, y=x, g=fn(z, term)) for term in (q(z) - HALF, deviation(z))
    )
    means, moved = _with_records(centre, longer, m + 1), with_record(_earlier)
    same_centre = alike(means, moved, for_all([q], show(equal(means(q), moved(q)), effects)))
    so_far = total(i, m, deviation(S(i)))
    product = product_of_exponentials(rate * (so_far + deviation(x)), rate * so_far, rate * deviation(x))
    factored = transitivity(replaced(moment(longer, m + 1), deviations), product)
    return [
        calculate(
            _given_sample(centre, longer, m + 1),
            equals(
                expect(t, run(moved), moment(longer, m + 1)),
                replaced(_given_sample(centre, longer, m + 1), same_centre),
            ),
            equals(_with_last, factored, over=[(t, run(moved))]),
        )
    ]


def _is_small(count: Operand) -> Term:
    return forall(centre, records_moment(centre, count) <= exp(count * growth))


@theorem(
    "Each record raises the moment by a fixed factor, whatever the centre",
    given=[*GAME, natural(m)],
    shows=_is_small(m),
)
def record_by_record() -> list[Reason]:
    def step(count: Term, earlier: Theorem) -> list[Reason]:
        samples, before, most = iid(P, count), _with_records(centre, S, count), exp(count * growth)
        new_centre = with_stretched_record(centre)
        stretched_last = expect(t, run(with_stretched_record(before)), moment(S, count))
        reordered = alike(with_stretched_record(before), _with_records(new_centre, S, count))
        swapped = change_order(expect(S, samples, expect(x, P, _given_sample(new_centre, S, count))))
        stretched, dropped = expect(S, samples, expect(x, P, stretched_last)), records_moment(centre, count)
        absorbed = calculate(
            stretched,
            equals(
                swapped.conclusion.args[0], replaced(stretched_last, reordered), over=[(S, samples), (x, P)]
            ),
            equals(swapped.conclusion.args[1], swapped),
            at_most(most, at(earlier, new_centre), over=[(x, P)], why="the induction hypothesis"),
            why="a stretched record only changes the centre",
        )
        apart = last_record(count, _given_sample(centre, S, count + 1))
        mixed = mixture_grows(
            absorbed,
            at(earlier, centre),
            show(between(0, share, 1)),
            c=exp(growth),
            p=share,
            a=stretched,
            b=dropped,
            u=most,
            w=most,
        )
        whole = calculate(
            records_moment(centre, count + 1),
            equals(apart.conclusion.args[1], apart, why="draw the last record on its own"),
            equals(
                expect(S, samples, expect(x, P, fn(m, _with_last)(count))),
                _last_apart(m=count),
                over=[(S, samples), (x, P)],
            ),
            at_most(
                exp(growth) * (share * stretched + (1 - share) * dropped),
                stretched_or_dropped(c=before, m=count),
                over=[(S, samples)],
                why="the last record is stretched or dropped",
            ),
            at_most(mixed.conclusion.args[1], mixed, why="the induction hypothesis"),
            equals(exp(growth) * most, identity(mixed.conclusion.args[1], exp(growth) * most)),
            equals(
                exp((count + 1) * growth),
                product_of_exponentials((count + 1) * growth, growth, count * growth),
            ),
            why="add one record",
        )
        return [for_all([centre], whole)]

    no_records = averaged(
        records_moment(centre, 0) <= exp(0 * growth),
        [(S, iid(P, 0)), (t, run(_with_records(centre, S, 0)))],
        show(equal(moment(S, 0), 1), recursion(total(i, 0, deviation(S(i))))),
        show(equal(exp(0 * growth), 1)),
    )
    base = [for_all([centre], no_records)]
    return [by_induction(_is_small(m), m, base=base, step=step, why="induction on the records")]


picked_gap = gap(chosen(t), S, n, P)
_CONDITIONS = [counting(n), counting(k), sigma > 0]


@theorem(
    "The moment generating function of the gap",
    given=[*_CONDITIONS, theta > 0],
    shows=overall(GAUSSIAN, t, exp(theta * picked_gap)) <= bounds.gap_moment.at(),
    example={n: 1, k: 1, sigma: 1, theta: 1},
)
def gap_moment() -> list[Reason]:
    distance, middle = bounds.transcript_mu.at(), fn(q, as_term(HALF))
    game = show(distance > 0), show(k / (n * sigma) ** 2 <= distance**2), show(theta / n > 0)
    bound = at(record_by_record(*game, mu=distance, rate=theta / n, m=n), middle)

    means, sample_means = _with_records(middle, S, n), fn(q, on_sample(q, S, n))
    halves = averaged(equal(total(i, n, q(S(i)) - HALF), total(i, n, q(S(i))) - n / 2), [(i, n)])
    same = alike(means, sample_means, for_all([q], show(equal(means(q), sample_means(q)), halves, on_sample)))
    real_run = show(equal(run(means), GAUSSIAN(S)), replaced(run(means), same), gaussian_transcript)

    summed = total(i, n, deviation(S(i)))
    apart = averaged(equal(summed, total(i, n, chosen(t)(S(i))) - n * on_population(chosen(t), P)), [(i, n)])
    scaled = show(equal(picked_gap, summed / n), apart, gap, on_sample)
    body = exp(theta / n * summed)
    return [
        calculate(
            overall(GAUSSIAN, t, exp(theta * picked_gap)),
            equals(
                overall(GAUSSIAN, t, body),
                transitivity(
                    replaced(theta * picked_gap, scaled), identity(theta * (summed / n), theta / n * summed)
                ),
                over=both_draws(GAUSSIAN, t),
                why="a gap is a mean over the records",
            ),
            equals(
                bound.conclusion.args[0],
                replaced(expect(t, run(means), body), real_run),
                over=[(S, iid(P, n))],
                why="all n records, added to the centre 1/2, give the real run",
            ),
            at_most(bound.conclusion.args[1], bound, why=r"each record's factor, at $\lambda = \theta/n$"),
            equals(bounds.gap_moment.at()),
            why="take the records one at a time",
        )
    ]


_bias = bounds.centred_generalisation.at()


@theorem(
    "Hoeffding's bound for a picked query, moved by mu/4",
    given=[*_CONDITIONS, beta > 0, beta < 1],
    shows=overall(GAUSSIAN, t, indicator(picked_gap > bounds.likely_gap.at())) <= beta,
    example={n: 1, k: 1, sigma: 1, beta: Fraction(1, 20)},
)
def likely_gap() -> list[Reason]:
    surprise = log(1 / beta)
    width = sqrt(surprise / (2 * n))
    note(show(surprise > 0, show(1 / beta > 1)))
    note(show(surprise / (2 * n) > 0))
    best, level = 4 * n * width, _bias + width
    positive, scale = show(best > 0, show(width > 0)), exp(-best * level)
    exponent = best * (picked_gap - level)
    above = show(
        indicator(picked_gap > level) <= exp(exponent),
        show(implies(picked_gap > level, exponent >= 0), positive),
    )
    factored = product_of_exponentials(exponent, -best * level, best * picked_gap)
    moments = gap_moment(positive, theta=best)
    return [
        calculate(
            overall(GAUSSIAN, t, indicator(picked_gap > level)),
            at_most(
                scale * moments.conclusion.args[0],
                above,
                factored,
                over=both_draws(GAUSSIAN, t),
                why="Markov's inequality, on the exponential",
            ),
            at_most(scale * moments.conclusion.args[1], times(scale, moments)),
            equals(exp(-2 * n * width**2), why=r"at the best $\theta$"),
            equals(exp(-surprise), show(equal(-2 * n * width**2, -surprise))),
            equals(beta, use(laws.EXP_OF_LOG, a=1 / beta), show(equal(exp(-surprise) * exp(surprise), 1))),
            why="Chernoff's method",
        )
    ]


GAP_MOMENT = Claim(
    "gap-moment",
    "The gap of a picked query is sub-Gaussian above mu/4",
    [gap_moment, likely_gap],
    OURS,
    r"Here $\mu = \sqrt{k}/(n\sigma)$. The query may be any function of the transcript, asked or not."
    "\n\n"
    "The mixture comes from the normal density. Its log likelihood ratio is quadratic in the move, so the "
    "ratio at d is at most the p-th power of the ratio at d/p, times a small factor. Now let y be this "
    r"record's own factor in the moment, and L the ratio at d/p. The inequality of the means gives "
    r"$L^p\,y \le p\,L + (1 - p)\,y^{1/(1 - p)}$. So y appears only in the second term, where the record is "
    "absent.",
    idea="A record that moves the answers by d is almost a mixture: with probability p it moves them by d/p, "
    "and otherwise it is absent. A stretched record only changes the mechanism's centre, so an induction "
    "over the records, for every centre at once, absorbs it. An absent record is independent of the "
    "transcript, so Hoeffding's lemma applies. Each record raises the moment generating function by a fixed "
    "factor, and the factors multiply.",
    key_lemmas=[record_by_record, stretched_or_dropped, almost_a_mixture, stretched_answer],
)
