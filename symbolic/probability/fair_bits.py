"""Fair bits, and the random walk that their signs make: its symmetry, its moments and its light tails."""

from collections.abc import Callable
from fractions import Fraction
from math import comb

from ada_verify.proofs.language import REAL, UNIT, Operand, Reason, Term, Theorem, alike, all_of, as_term
from ada_verify.proofs.language import as_test, at, at_most, averaged, by_induction, calculate, clip, equal
from ada_verify.proofs.language import equals, exp, expect, fn, for_all, forall, functions, identity
from ada_verify.proofs.language import indicator, natural, recursion, replaced, restated, show, theorem, total
from ada_verify.proofs.language import transitivity, variable

from ..definitions import iid, update
from ..variables import a, i, n, r, s, v
from .exponential import coin_mgf
from .finite_supports import added_up, coin, mean_of_toss, tossed
from .inequalities import product_of_exponentials, times
from .resampling import draw_by_draw, one_more_record

HALF = Fraction(1, 2)
FAIR_BIT = tossed(HALF)


def fair_masses() -> list[Theorem]:
    """A statement about fair bits is defined because their masses add up to 1."""
    return added_up(coin(HALF))


Y = variable("Y", functions(REAL, REAL))
is_one = fn(r, clip(indicator(equal(r, 1))))


def walk(count: Operand, sizes: Term | None = None, bits: Term = Y) -> Term:
    """Step i goes up if bit i is 1, and otherwise down, by sizes(i) or else by 1."""
    sign = 2 * is_one(bits(i)) - 1
    return total(i, count, sign if sizes is None else sizes(i) * sign)


def walk_mean(outer: Term, count: Operand, sizes: Term | None = None) -> Term:
    return expect(Y, iid(FAIR_BIT, count), outer(walk(count, sizes)))


def last_step(outer: Term, count: Term, sizes: Term | None = None) -> Theorem:
    """The mean of `outer` after count + 1 steps, with the two directions of the last one written out."""
    size, so_far = 1 if sizes is None else sizes(count), walk(count, sizes)
    ends = so_far - size, so_far + size

    def arrives(bit: int) -> Theorem:
        bits = update(Y, count, bit)
        earlier = alike(walk(count, sizes, bits), so_far, update)
        whole = walk(count + 1, sizes, bits)
        return show(equal(whole, ends[bit]), recursion(whole), earlier, update)

    apart = draw_by_draw(walk_mean(outer, count + 1, sizes), one_more_record(P=FAIR_BIT, n=count))
    toss = mean_of_toss(a=HALF, v=fn(r, outer(walk(count + 1, sizes, update(Y, count, r)))))
    either = expect(Y, iid(FAIR_BIT, count), (outer(ends[0]) + outer(ends[1])) / 2)
    written = restated(toss, arrives(0), arrives(1))
    same = averaged(equal(apart.conclusion.args[1], either), [(Y, iid(FAIR_BIT, count))], written)
    return transitivity(apart, same)


def _no_steps(outer: Term, sizes: Term | None = None) -> Theorem:
    start = replaced(outer(walk(0, sizes)), recursion(walk(0, sizes)))
    return averaged(equal(walk_mean(outer, 0, sizes), outer(0)), [(Y, iid(FAIR_BIT, 0))], start)


_itself, _exponential = fn(s, s), fn(s, exp(s))


@theorem("A random walk has mean 0", given=[natural(n)], shows=equal(walk_mean(_itself, n, v), 0))
def walk_is_fair() -> list[Reason]:
    def step(m: Term, _: Theorem) -> list[Reason]:
        last = last_step(_itself, m, v)
        return [
            last,
            averaged(equal(last.conclusion.args[1], walk_mean(_itself, m, v)), [(Y, iid(FAIR_BIT, m))]),
        ]

    return [by_induction(equal(walk_mean(_itself, n, v), 0), n, base=[_no_steps(_itself, v)], step=step)]


@theorem("Hoeffding's lemma for one step", shows=(exp(a - s) + exp(a + s)) / 2 <= exp(s**2 / 2) * exp(a))
def _one_step() -> list[Reason]:
    scaled = times(exp(a - s), coin_mgf(p=HALF, rate=2 * s))
    return [
        scaled,
        product_of_exponentials(a + s, a - s, 2 * s),
        product_of_exponentials(s**2 / 2 + a, a - s, HALF * (2 * s) + (2 * s) ** 2 / 8),
        product_of_exponentials(s**2 / 2 + a, s**2 / 2, a),
    ]


def _is_light(count: Operand) -> Term:
    return walk_mean(_exponential, count, v) <= exp(total(i, count, v(i) ** 2 / 2))


@theorem("A random walk is sub-Gaussian", given=[natural(n)], shows=_is_light(n))
def walk_is_light() -> list[Reason]:
    def step(m: Term, earlier: Theorem) -> list[Reason]:
        last, newest = last_step(_exponential, m, v), v(m) ** 2 / 2
        before, after = (total(i, count, v(i) ** 2 / 2) for count in (m, m + 1))
        return [
            calculate(
                walk_mean(_exponential, m + 1, v),
                equals(last.conclusion.args[1], last),
                at_most(
                    exp(newest) * walk_mean(_exponential, m, v),
                    _one_step(a=walk(m, v), s=v(m)),
                    over=[(Y, iid(FAIR_BIT, m))],
                ),
                at_most(exp(newest) * exp(before), times(exp(newest), earlier)),
                equals(
                    exp(after), product_of_exponentials(before + newest, newest, before), recursion(after)
                ),
                why="add one step",
            )
        ]

    base = [_no_steps(_exponential, v), recursion(total(i, 0, v(i) ** 2 / 2))]
    return [by_induction(_is_light(n), n, base=base, step=step, why="induction on the steps")]


_test = variable("phi", functions(REAL, UNIT))
_as_is, _mirrored = fn(s, _test(s)), fn(s, _test(-s))


def _is_symmetric(count: Operand) -> Term:
    return forall(_test, equal(walk_mean(_as_is, count), walk_mean(_mirrored, count)))


@theorem("A random walk is symmetric", given=[natural(n)], shows=_is_symmetric(n))
def walk_is_symmetric() -> list[Reason]:
    def step(m: Term, earlier: Theorem) -> list[Reason]:
        hypothesis = at(earlier, as_test(s, (_test(s - 1) + _test(s + 1)) / 2))
        sides = [last_step(outer, m) for outer in (_as_is, _mirrored)]
        same = [
            averaged(equal(side.conclusion.args[1], mean), [(Y, iid(FAIR_BIT, m))])
            for side, mean in zip(sides, hypothesis.conclusion.args, strict=True)
        ]
        goal = equal(walk_mean(_as_is, m + 1), walk_mean(_mirrored, m + 1))
        return [for_all([_test], show(goal, hypothesis, *sides, *same))]

    start = show(
        equal(walk_mean(_as_is, 0), walk_mean(_mirrored, 0)), _no_steps(_as_is), _no_steps(_mirrored)
    )
    return [by_induction(_is_symmetric(n), n, base=[for_all([_test], start)], step=step)]


def even_moments(count: Term) -> dict[int, Term]:
    """The mean of each of these powers of the walk."""
    return {
        2: count,
        4: 3 * count**2 - 2 * count,
        6: 15 * count**3 - 30 * count**2 + 16 * count,
        8: 105 * count**4 - 420 * count**3 + 588 * count**2 - 272 * count,
    }


def _has_moments(count: Term) -> Term:
    return all_of(
        *(equal(walk_mean(fn(s, s**power), count), value) for power, value in even_moments(count).items())
    )


@theorem("The even moments of a random walk, up to the eighth", given=[natural(n)], shows=_has_moments(n))
def walk_moments() -> list[Reason]:
    def step(m: Term, earlier: Theorem) -> list[Reason]:
        return [next_moment(power, m, earlier) for power in even_moments(m)]

    def next_moment(power: int, m: Term, earlier: Theorem) -> Theorem:
        def expanded(term: Callable[[int], Term]) -> Term:
            """The binomial theorem for the two directions. Their odd powers cancel."""
            return sum((comb(power, lower) * term(lower) for lower in range(2, power + 1, 2)), as_term(1))

        last, known = last_step(fn(s, s**power), m), expanded(even_moments(m).__getitem__)
        each = identity(last.conclusion.args[1].args[1](Y), expanded(lambda lower: walk(m) ** lower))
        return calculate(
            last.conclusion.args[0],
            equals(last.conclusion.args[1], last),
            equals(expanded(lambda lower: walk_mean(fn(s, s**lower), m)), each, over=[(Y, iid(FAIR_BIT, m))]),
            equals(known, earlier),
            equals(even_moments(m + 1)[power], identity(known, even_moments(m + 1)[power])),
        )

    base = [_no_steps(fn(s, s**power)) for power in even_moments(n)]
    return [by_induction(_has_moments(n), n, base=base, step=step, why="induction on the steps")]
