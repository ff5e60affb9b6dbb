"""A sample cut into blocks. Blocks are independent, so a bet on each is as fair as a bet on each record."""

from ada_verify.proofs.language import REAL, UNIT, Operand, Reason, Term, Theorem, alike, all_of, arbitrary
from ada_verify.proofs.language import as_term, as_test, at, averaged, by_induction, certain, define, equal
from ada_verify.proofs.language import exp, expect, fn, for_all, forall, functions, has_mean, if_else
from ada_verify.proofs.language import implies, index, integrable, iterate, laws, log, mean_at_most, natural
from ada_verify.proofs.language import recursion, replaced, restated, show, split, suppose, theorem, total
from ada_verify.proofs.language import use, variable, where

from ..definitions import iid, process, update
from ..probability.draws import mean_is_a_test
from ..probability.processes import next_draw_exactly
from ..variables import SAMPLE, P, S, c, i, j, k, m, n, s, x
from .tails import W, markov_for_bets, risk

d, U = variable("d"), variable("U", SAMPLE)
H, F = variable("H", functions(SAMPLE, UNIT)), variable("F", functions(SAMPLE, REAL))
_SAME_LAW = fn([j, S], P)

# Records m, m + 1, ..., m + d - 1 of S, as a sample of their own.
block = define("block", [S, m, d], iterate(d, arbitrary(SAMPLE), fn([i, U], update(U, i, S(m + i)))))


@theorem(
    "A later record leaves a block as it was",
    given=[natural(d), j >= m + d],
    shows=equal(block(update(S, j, x), m, d), block(S, m, d)),
)
def block_ignores() -> list[Reason]:
    changed = update(S, j, x)

    def unfolded(size: Operand) -> list[Reason]:
        return [recursion(block(sample, m, size), block) for sample in (S, changed)]

    def step(size: Term, _: Theorem) -> list[Reason]:
        return [
            *unfolded(size + 1),
            show(implies(j > m + size, equal(changed(m + size), S(m + size))), update),
        ]

    goal = implies(j >= m + d, equal(block(changed, m, d), block(S, m, d)))
    return [by_induction(goal, d, base=unfolded(0), step=step, why="induction on the block's size")]


_with_one_more = F(update(S, n, x))
_last_is_finite = forall(S, integrable(x, P, _with_one_more))
_last_mean = expect(x, P, _with_one_more)


@theorem(
    "The mean over one more record",
    given=[natural(n), forall(S, F(S) >= 0), _last_is_finite, integrable(S, iid(P, n), _last_mean)],
    shows=has_mean(S, iid(P, n + 1), F(S), expect(S, iid(P, n), _last_mean)),
)
def next_record() -> list[Reason]:
    each = for_all([S], show(has_mean(x, P, _with_one_more, _last_mean), at(show(_last_is_finite), S)))
    finite = show(integrable(S, process(_SAME_LAW, n), _last_mean), iid)
    return [next_draw_exactly(each, finite, K=_SAME_LAW, k=n, f=F, g=fn(S, _last_mean)), iid]


_reads_only_the_first = forall([S, j, x], implies(j >= m, equal(F(update(S, j, x)), F(S))))
_first_mean = expect(S, iid(P, m), F(S))


def _factorises(size: Operand, test: Term = H) -> Term:
    product = F(S) * test(block(S, m, size))
    return has_mean(S, iid(P, m + size), product, _first_mean * expect(U, iid(P, size), test(U)))


@theorem(
    "A block is independent of the records before it",
    given=[
        natural(m),
        natural(d),
        forall(S, F(S) >= 0),
        integrable(S, iid(P, m), F(S)),
        _reads_only_the_first,
    ],
    shows=_factorises(d),
)
def next_block() -> list[Reason]:
    def step(size: Term, earlier: Theorem) -> list[Reason]:
        place, so_far = m + size, block(S, m, size)
        longer, product = update(S, place, x), fn(S, F(S) * H(block(S, m, size + 1)))
        last = expect(x, P, H(update(U, size, x)))
        averaged_out = as_test(U, last)
        is_mean = for_all([U], mean_is_a_test(D=P, phi=as_test(x, H(update(U, size, x)))))
        grown = show(
            equal(block(longer, m, size + 1), update(so_far, size, x)),
            recursion(block(longer, m, size + 1), block),
            block_ignores(d=size, j=place),
            show(equal(longer(place), x), update),
        )
        same = at(show(_reads_only_the_first), S, place, x)
        one = split(x, P, product(longer), F(S) * H(update(so_far, size, x)), grown, same)
        inner = show(has_mean(x, P, product(longer), F(S) * averaged_out(so_far)), one, at(is_mean, so_far))
        before = at(earlier, averaged_out)
        outer = split(
            S, iid(P, place), expect(x, P, product(longer)), F(S) * averaged_out(so_far), inner, before
        )
        counted = show(natural(place), use(laws.INTEGERS_FORM_A_RING, a=m, b=size))
        signs = for_all([S], show(product(S) >= 0, at(show(forall(S, F(S) >= 0)), S)))
        finite = for_all([S], show(integrable(x, P, product(longer)), inner))
        whole = next_record(
            counted, signs, finite, outer, n=place, F=product, why="draw the block's last record"
        )
        alone = next_record(n=size, F=fn(U, H(U)))
        clipped = alike(expect(U, iid(P, size), last), expect(U, iid(P, size), averaged_out(U)), is_mean)
        renumbered = restated(whole, show(equal(place + 1, m + (size + 1))))
        return [for_all([H], show(_factorises(size + 1), renumbered, outer, before, alone, clipped))]

    empty = arbitrary(SAMPLE)
    nothing = [recursion(block(S, m, 0), block)]
    start = split(S, iid(P, m), F(S) * H(block(S, m, 0)), F(S) * H(empty), *nothing)
    no_draw = replaced(
        expect(U, iid(P, 0), H(U)),
        show(equal(iid(P, 0), certain(empty)), recursion(process(_SAME_LAW, 0), process), iid),
    )
    sure = where(laws.MEAN_OF_CERTAIN, x=empty, f=fn(U, H(U)))
    base = for_all(
        [H], show(_factorises(0), start, no_draw, sure, replaced(_factorises(0), show(equal(m + 0, m))))
    )
    return [
        at(
            by_induction(
                forall(H, _factorises(d)), d, base=[base], step=step, why="induction on the block's size"
            ),
            H,
        )
    ]


# A bet multiplies what it holds by f(U) for each of k blocks U of d records, which start at record s.
f = variable("f", F.sort)
_is_fair = [forall(U, (f(U) > 0) & (f(U) <= c)), mean_at_most(U, iid(P, d), f(U), 1)]


def paid(factor: Term) -> Term:
    """The logarithm of a factor. Every bet that is allowed has positive factors."""
    return if_else(factor > 0, log(factor), 0)


def _winnings(sample: Term, start: Operand, count: Operand) -> Term:
    return total(i, count, paid(f(block(sample, start + i * d, d))))


@theorem(
    "Means multiply over blocks",
    given=[natural(s), natural(k), natural(d), *_is_fair],
    shows=mean_at_most(S, iid(P, s + k * d), exp(_winnings(S, s, k)), 1),
)
def blocks_multiply() -> list[Reason]:
    bounded = show(_is_fair[0])
    scaled = as_test(U, f(U) / c)
    is_scaled = for_all([U], show(equal(f(U), c * scaled(U)), at(bounded, U)))
    one_block = split(U, iid(P, d), f(U), c * scaled(U), is_scaled)

    def step(count: Term, earlier: Theorem) -> list[Reason]:
        place, so_far = s + count * d, exp(_winnings(S, s, count))
        newest, product = block(S, place, d), exp(_winnings(S, s, count + 1))
        ring = [use(laws.INTEGERS_FORM_A_RING, a=count, b=d)]
        counted = show(natural(place), *ring, use(laws.INTEGERS_FORM_A_RING, *ring, a=s, b=count * d))
        with suppose(j >= place, each=[S, j, x]) as later:
            with suppose(index(i, count), each=[i]) as each:
                kept = each.close(block_ignores(show(j >= s + i * d + d, show(i + 1 <= count)), m=s + i * d))
            unchanged = later.close(alike(exp(_winnings(update(S, j, x), s, count)), so_far, kept))
        both_parts = next_block(counted, unchanged, earlier, m=place, F=fn(S, so_far), H=scaled)
        factored = show(
            equal(c * (so_far * scaled(newest)), product),
            recursion(_winnings(S, s, count + 1)),
            where(laws.EXP_OF_SUM, a=_winnings(S, s, count), b=paid(f(newest))),
            show(equal(exp(log(f(newest))), f(newest)), at(bounded, newest)),
            replaced(exp(paid(f(newest))), show(equal(paid(f(newest)), log(f(newest))), at(bounded, newest))),
            at(is_scaled, newest),
        )
        whole = split(S, iid(P, place + d), product, c * (so_far * scaled(newest)), factored, both_parts)
        sign = averaged(expect(S, iid(P, place), so_far) >= 0, [(S, iid(P, place))], earlier)
        fair = show(
            mean_at_most(S, iid(P, place + d), product, 1),
            whole,
            both_parts,
            one_block,
            earlier,
            sign,
            why="the next block multiplies the mean by at most 1",
        )
        return [restated(fair, show(equal(place + d, s + (count + 1) * d)))]

    one = show(equal(1, exp(_winnings(S, s, 0))), recursion(_winnings(S, s, 0)))
    base = split(S, iid(P, s + 0 * d), exp(_winnings(S, s, 0)), as_term(1), one)
    goal = mean_at_most(S, iid(P, s + k * d), exp(_winnings(S, s, k)), 1)
    return [by_induction(goal, k, base=[base], step=step, why="induction on the blocks")]


# The bet on the last k blocks of d records, out of n, multiplies what it holds by at least 1/W.
wins = define("wins", [S, n, k, d, f, W], exp(-_winnings(S, n - k * d, k)) <= W)
BLOCKS_FIT = all_of(natural(n), natural(k), natural(d), k * d <= n)


@theorem(
    "A fair bet on blocks rarely wins",
    given=[BLOCKS_FIT, *_is_fair, W >= 0],
    shows=risk(wins(S, n, k, d, f, W)) <= W,
)
def block_bet_tail() -> list[Reason]:
    ring = use(laws.INTEGERS_FORM_A_RING, a=k, b=d)
    spare = show(natural(n - k * d), ring, use(laws.INTEGERS_FORM_A_RING, ring, a=n, b=k * d))
    moment = restated(blocks_multiply(spare, s=n - k * d), show(equal(n - k * d + k * d, n)))
    return [markov_for_bets(moment, D=iid(P, n), X=fn(S, _winnings(S, n - k * d, k))), wins]
