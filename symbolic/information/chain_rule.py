"""The chain rule on any space: along a process, likelihood ratios multiply and divergences add."""

from ada_verify.proofs.language import REAL, UNIT, Operand, Reason, Term, Theorem, alike, arbitrary
from ada_verify.proofs.language import as_test, at, at_most, by_induction, calculate, equal, exp
from ada_verify.proofs.language import expect, fn, for_all, forall, functions, has_mean, identity, implies
from ada_verify.proofs.language import is_ratio, laws, mean_at_most, natural, recursion, show, split, suppose
from ada_verify.proofs.language import theorem, total, use, variable, where

from ..definitions import K, h, process, update
from ..probability.draws import mean_is_a_test
from ..probability.processes import next_draw, next_draw_exactly
from ..variables import HISTORY, a, alpha, b, g, j, k, m, u, y
from .likelihood import entropy, entropy_is_positive, kl_by_log_ratio, mean_of_ratio, no_divergence
from .likelihood import reweighted, written_out_parts

# The other process. g(y) is the log likelihood ratio of one draw, and `loss` is that of the first few.
other = variable("K'", K.sort)
score = variable("phi", functions(HISTORY, UNIT))


def loss(count: Operand, history: Term = h) -> Term:
    return total(j, count, g(history(j)))


_each_has_ratio = forall([j, h], is_ratio(K(j, h), other(j, h), fn(y, exp(g(y)))))


@theorem(
    "One more draw adds its term to a running sum",
    given=[natural(k)],
    shows=equal(loss(k + 1, update(h, k, y)), loss(k) + g(y)),
)
def running_sum() -> list[Reason]:
    return [recursion(loss(k + 1, update(h, k, y))), alike(loss(k, update(h, k, y)), loss(k), update), update]


def _before_any_draw(steps: Term, body: Term) -> list[Reason]:
    """With no draws the history is one fixed point, and its loss is 0."""
    start = arbitrary(HISTORY)
    at_start = where(laws.MEAN_OF_CERTAIN, x=start, f=fn(h, body))
    return [recursion(process(steps, 0), process), at_start, recursion(loss(0, start))]


def _reweights(count: Operand) -> Term:
    weighted = score(h) * exp(loss(count))
    return has_mean(h, process(other, count), weighted, expect(h, process(K, count), score(h)))


@theorem(
    "Likelihood ratios multiply",
    given=[natural(k), _each_has_ratio],
    shows=is_ratio(process(K, k), process(other, k), fn(h, exp(loss(k)))),
)
def ratios_multiply() -> list[Reason]:
    def step(m: Term, earlier: Theorem) -> list[Reason]:
        extended = score(update(h, m, y))
        ahead = as_test(h, expect(y, K(m, h), extended))
        unclipped = mean_is_a_test(D=K(m, h), phi=as_test(y, extended))
        each = for_all([h], show(has_mean(y, K(m, h), extended, ahead(h)), unclipped))
        plain = next_draw_exactly(each, k=m, f=fn(h, score(h)), g=fn(h, ahead(h)))

        last = reweighted(
            at(show(_each_has_ratio), m, h),
            D=K(m, h),
            Q=other(m, h),
            L=fn(y, exp(g(y))),
            phi=as_test(y, extended),
            why="the last draw, given those before it",
        )
        weighted = extended * exp(loss(m + 1, update(h, m, y)))
        product = show(equal(exp(loss(m) + g(y)), exp(loss(m)) * exp(g(y))))
        factored = split(
            y, other(m, h), weighted, exp(loss(m)) * (extended * exp(g(y))), running_sum(k=m), product, last
        )
        each = show(
            has_mean(y, other(m, h), weighted, ahead(h) * exp(loss(m))),
            factored,
            last,
            unclipped,
            why="the earlier draws' ratio is a constant factor",
        )
        so_far = at(earlier, ahead)
        whole = next_draw_exactly(
            for_all([h], each),
            so_far,
            K=other,
            k=m,
            f=fn(h, score(h) * exp(loss(m + 1))),
            g=fn(h, ahead(h) * exp(loss(m))),
        )
        return [
            for_all(
                [score],
                show(
                    _reweights(m + 1),
                    plain,
                    whole,
                    so_far,
                    why="the induction hypothesis, for the test that averages out the last draw",
                ),
            )
        ]

    empty = [*_before_any_draw(K, score(h)), *_before_any_draw(other, score(h) * exp(loss(0)))]
    base = for_all([score], show(_reweights(0), *empty, show(equal(exp(0), 1))))
    goal = forall(score, _reweights(k))
    return [by_induction(goal, k, base=[base], step=step, why="induction on the number of draws"), is_ratio]


def _after(count: Operand, bound: Operand) -> Term:
    """The first draws of the two processes have a KL divergence of at most `bound`."""
    return kl_by_log_ratio(process(K, count), process(other, count), fn(h, loss(count)), bound)


_next_is_close = forall(h, kl_by_log_ratio(K(m, h), other(m, h), g, b))


@theorem(
    "The chain rule for one more draw",
    given=[natural(m), _each_has_ratio, _after(m, a), _next_is_close],
    shows=_after(m + 1, a + b),
)
def one_more_draw() -> list[Reason]:
    u, law, so_far = loss(m), other(m, h), process(other, m)
    earlier_ratio, earlier = written_out_parts(show(_after(m, a)))
    next_ratio, small = written_out_parts(at(show(_next_is_close), h))
    unit_mass = mean_of_ratio(next_ratio, D=K(m, h), Q=law, L=fn(y, exp(g(y))))
    extended = entropy(loss(m + 1, update(h, m, y)))
    parts = exp(u) * entropy(g(y)) + u * exp(u) * exp(g(y)) + (1 - exp(u))
    chain = show(
        equal(entropy(u + g(y)), parts),
        show(equal(exp(u + g(y)), exp(u) * exp(g(y)))),
        why=r"a KL divergence is the mean, under the second distribution, of $\mathrm{ent}(u) = u e^u - e^u "
        "+ 1$ at the log ratio u. After the history h, a further draw y adds g(y) to the log ratio",
    )
    grown = entropy(u) + b * exp(u)
    each = show(
        mean_at_most(y, law, extended, grown),
        split(y, law, extended, parts, running_sum(k=m), chain, small, unit_mass),
        small,
        unit_mass,
        why="average over that draw. Its ratio has mean 1, and its own divergence is at most b",
    )
    mass = mean_of_ratio(earlier_ratio, D=process(K, m), Q=so_far, L=fn(h, exp(u)))
    before = split(h, so_far, grown, entropy(u) + b * exp(u), earlier, mass)
    signs = for_all([h], entropy_is_positive(u=loss(m + 1)))
    whole = next_draw(
        for_all([h], each), signs, before, K=other, k=m, f=fn(h, entropy(loss(m + 1))), g=fn(h, grown)
    )
    bounded = calculate(
        expect(h, process(other, m + 1), entropy(loss(m + 1))),
        at_most(expect(h, so_far, entropy(u)) + b * expect(h, so_far, exp(u)), whole, before),
        at_most(a + b, earlier, mass, why="their divergence is at most a, and their ratio too has mean 1"),
        why="average over the first m draws, to get the divergence of all m + 1",
    )
    reasons: list[Reason] = [whole, bounded, ratios_multiply(k=m + 1), kl_by_log_ratio]
    return [show(_after(m + 1, a + b), *reasons, why="the log ratio of all the draws is the sum of theirs")]


_each_is_close = forall([j, h], kl_by_log_ratio(K(j, h), other(j, h), g, b))


def _ratios() -> Theorem:
    return for_all([j, h], written_out_parts(at(show(_each_is_close), j, h))[0])


@theorem(
    "KL divergences add",
    given=[natural(k), _each_is_close],
    shows=_after(k, k * b),
    example={k: 2, other: K, g: fn(y, 0), b: 0},
    aside=lambda: [for_all([j, h], no_divergence(D=K(j, h), g=fn(y, 0)))],
)
def kl_adds() -> list[Reason]:
    def step(m: Term, earlier: Theorem) -> list[Reason]:
        grown = one_more_draw(
            _ratios(),
            earlier,
            for_all([h], at(show(_each_is_close), m, h)),
            m=m,
            a=m * b,
            why="by the chain rule, the next draw adds at most b, whatever came before it",
        )
        return [grown, identity(m * b + b, (m + 1) * b)]

    same_start = [recursion(process(steps, 0), process) for steps in (K, other)]
    empty = no_divergence(for_all([h], recursion(loss(0))), D=process(K, 0), g=fn(h, loss(0)))
    base = show(_after(0, 0 * b), empty, *same_start, why="before any draw, the two runs are the same")
    return [by_induction(_after(k, k * b), k, base=[base], step=step, why="induction on the number of draws")]


_each_has_small_moment = forall([j, h], mean_at_most(y, K(j, h), exp(alpha * g(y)), exp(b)))


@theorem(
    "Moments of likelihood ratios multiply",
    given=[natural(k), _each_has_small_moment],
    shows=mean_at_most(h, process(K, k), exp(alpha * loss(k)), exp(k * b)),
)
def moments_multiply() -> list[Reason]:
    def step(m: Term, earlier: Theorem) -> list[Reason]:
        moment, law = exp(alpha * loss(m)), K(m, h)
        small = at(show(_each_has_small_moment), m, h)
        extended = exp(alpha * loss(m + 1, update(h, m, y)))
        product = show(equal(exp(alpha * (loss(m) + g(y))), moment * exp(alpha * g(y))))
        factored = split(y, law, extended, moment * exp(alpha * g(y)), running_sum(k=m), product, small)
        each = show(mean_at_most(y, law, extended, exp(b) * moment), factored, small, why="the last draw")
        before = split(h, process(K, m), exp(b) * moment, exp(b) * moment, earlier)
        whole = next_draw(
            for_all([h], each),
            before,
            k=m,
            f=fn(h, exp(alpha * loss(m + 1))),
            g=fn(h, exp(b) * moment),
        )
        return [whole, before, show(equal(exp((m + 1) * b), exp(b) * exp(m * b)))]

    base = [*_before_any_draw(K, exp(alpha * loss(0))), show(equal(exp(alpha * 0), exp(0 * b)))]
    goal = mean_at_most(h, process(K, k), exp(alpha * loss(k)), exp(k * b))
    return [by_induction(goal, k, base=base, step=step, why="induction on the number of draws")]


potential, left = variable("W", functions(REAL, REAL, REAL)), variable("t")
_is_not_negative = forall([left, u], implies(left > 0, potential(left, u) >= 0))
_no_draw_raises_it = forall(
    [j, h, left, u],
    implies(left > 0, mean_at_most(y, K(j, h), potential(left, u + g(y)), potential(left + b, u))),
)


def _potential_after(count: Operand) -> Term:
    return mean_at_most(h, process(K, count), potential(left, loss(count)), potential(left + count * b, 0))


@theorem(
    "A potential that no draw raises is not raised by many",
    given=[natural(k), b >= 0, left > 0, _is_not_negative, _no_draw_raises_it],
    shows=_potential_after(k),
)
def potential_bound() -> list[Reason]:
    t = variable("t'")

    def after(count: Operand) -> Term:
        return implies(t > 0, fn(left, _potential_after(count))(t))

    def step(m: Term, earlier: Theorem) -> list[Reason]:
        with suppose(t > 0, each=[t]) as scope:
            extended, before = potential(t, loss(m + 1, update(h, m, y))), potential(t + b, loss(m))
            each = show(
                mean_at_most(y, K(m, h), extended, before),
                use(at(show(_no_draw_raises_it), m, h, t, loss(m))),
                alike(fn(y, extended), fn(y, potential(t, loss(m) + g(y))), for_all([y], running_sum(k=m))),
                why="the last draw",
            )
            so_far = use(at(earlier, t + b), why="the induction hypothesis, with b more left over")
            signs = for_all([h], use(at(show(_is_not_negative), t, loss(m + 1))))
            whole = next_draw(
                for_all([h], each), signs, so_far, k=m, f=fn(h, potential(t, loss(m + 1))), g=fn(h, before)
            )
            same = identity(t + b + m * b, t + (m + 1) * b)
            return [scope.close(show(after(m + 1).args[1], whole, so_far, same))]

    base = for_all([t], show(after(0), *_before_any_draw(K, potential(t, loss(0)))))
    return [
        at(
            by_induction(
                forall(t, after(k)), k, base=[base], step=step, why="induction on the number of draws"
            ),
            left,
        )
    ]
