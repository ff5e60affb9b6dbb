"""The data processing inequality."""

from ada_verify.proofs.language import REAL, Claim, Point, Reason, Term, at, averaged, change_order, conjuncts
from ada_verify.proofs.language import equal, exp, expect, fn, for_all, forall, functions, identity, implies
from ada_verify.proofs.language import index, indicator, laws, log, natural, note, show, suppose, theorem
from ada_verify.proofs.language import total, use, variable

from ..definitions import kl_at_most
from ..probability.draws import mean_of_test
from ..probability.exponential import below_chord
from ..probability.finite_supports import added_up, at_each, coin, for_each, mean, p, q
from ..probability.sequences import single_term
from ..variables import D, Q, a, b, c, i, j, m, n, test, u, w, y
from .finite_chain_rule import term_of_product
from .finite_kl import FAIR, SOURCE, TWO_COINS, TWO_MEASURES, covers, finite_kl, kl, kl_term, log_sum
from .likelihood import donsker_varadhan, kl_from_entropy, no_divergence

# A randomised map sends i to j with probability W(i, j). A function f sends i to f(i).
W, f = variable("W", functions(REAL, REAL, REAL)), variable("f", functions(REAL, REAL))


def loses_divergence(channel: Term) -> Term:
    p_after, q_after = (fn(j, mean(masses, channel(i, j))) for masses in (p, q))
    return for_each(j, m, covers(q_after(j), p_after(j))) & (kl(p_after, q_after, m) <= kl(p, q, n))


@theorem(
    "A term of the divergence scales with both masses",
    given=[a >= 0, covers(b, a), w >= 0],
    shows=covers(b * w, a * w) & equal(kl_term(a * w, b * w), w * kl_term(a, b)),
)
def scaled_term() -> list[Reason]:
    return [term_of_product(u=w), show(equal(kl_term(w, w), 0), kl_term)]


@theorem(
    "Data processing by a randomised map",
    given=[
        natural(n),
        *TWO_MEASURES,
        forall([j, i], implies(index(i, n) & index(j, m), W(i, j) >= 0)),
        for_each(i, n, equal(total(j, m, W(i, j)), 1)),
    ],
    shows=loses_divergence(W),
    example={**TWO_COINS, m: 2, W: fn(i, FAIR)},
    aside=lambda: added_up(FAIR),
)
def data_processing() -> list[Reason]:
    p_part, q_part = p(i) * W(i, j), q(i) * W(i, j)
    term = kl_term(p(i), q(i))
    with at_each(j, m) as output:
        with at_each(i, n) as source:
            covered, scaled = map(source.close, conjuncts(scaled_term(a=p(i), b=q(i), w=W(i, j))))
            signs = [source.close(show(part >= 0)) for part in (p_part, q_part)]
        finite, merged = conjuncts(
            log_sum(
                covered, *signs, p=fn(i, p_part), q=fn(i, q_part), why="merge the ways to reach one output"
            )
        )
        parts = averaged(
            equal(kl(fn(i, p_part), fn(i, q_part), n), total(i, n, W(i, j) * term)), [(i, n)], scaled, kl
        )
        each_output = output.close(
            show(merged.conclusion.args[0] <= total(i, n, W(i, j) * term), merged, parts)
        )
    by_output = total(j, m, total(i, n, W(i, j) * term))
    after = kl(fn(j, total(i, n, p_part)), fn(j, total(i, n, q_part)), m)
    summed = averaged(after <= by_output, [(j, m)], each_output, kl, why="add up over the outputs")
    with at_each(i, n) as source:
        row = averaged(equal(total(j, m, W(i, j) * term), total(j, m, W(i, j)) * term), [(j, m)])
        rows = source.close(show(equal(total(j, m, W(i, j) * term), term), row))
    by_source = averaged(
        equal(total(i, n, total(j, m, W(i, j) * term)), kl(p, q, n)),
        [(i, n)],
        rows,
        kl,
        why="each point is sent somewhere",
    )
    return [output.close(finite), summed, change_order(by_output), by_source]


_sends = fn([i, j], indicator(equal(j, f(i))))


@theorem(
    "Data processing by a function",
    given=[natural(n), natural(m), *TWO_MEASURES, for_each(i, n, index(f(i), m))],
    shows=loses_divergence(_sends),
    example={**TWO_COINS, m: 1, f: fn(i, 0)},
)
def data_processing_by_function() -> list[Reason]:
    with at_each(i, n) as source:
        one_output = source.close(show(equal(total(j, m, _sends(i, j)), 1), single_term(n=m, j=f(i), c=1)))
    return [data_processing(one_output, W=_sends, why="a function is a map that uses no randomness")]


_tangents_are_below = forall(u, a * u + a - b * exp(u) <= c)


@theorem(
    "A term of the divergence is the least bound on its tangents",
    given=[a >= 0, b >= 0, _tangents_are_below],
    shows=covers(b, a) & (kl_term(a, b) <= c),
)
def highest_tangent() -> list[Reason]:
    tangents = show(_tangents_are_below)
    with suppose(a > 0) as positive:
        steep = at(tangents, c / a)
        note(show(b > 0, steep, identity(a * (c / a), c), why="if b were 0, the tangents would be unbounded"))
        note(show(a / b > 0))
        touching = (
            at(tangents, log(a / b)),
            show(equal(b * exp(log(a / b)), a), use(laws.EXP_OF_LOG, a=a / b)),
        )
        with_mass = positive.close(
            show((b > 0) & (a * log(a / b) <= c), *touching, why="take the tangent at u = log(a/b)")
        )
    with suppose(equal(a, 0), c < 0) as empty:
        note(show(b > 0, at(tangents, 0)))
        low = -c / (2 * b)
        flat = at(tangents, log(low)), show(equal(b * exp(log(low)), -c / 2), use(laws.EXP_OF_LOG, a=low))
        without_mass = empty.close(
            show(c >= 0, *flat, why="with no mass, the tangents come as near 0 as we like")
        )
    return [with_mass, without_mass, kl_term]


# The chances that a test says yes, under each of two distributions on any space.
yes, other_yes = expect(y, D, test(y)), expect(y, Q, test(y))
ON_ONE_SPACE: Point = {Q: D, b: 0}


def same_distribution() -> list[Reason]:
    """The example `ON_ONE_SPACE` has a divergence of 0."""
    zero = fn(y, 0)
    return [kl_from_entropy(no_divergence(g=zero), Q=D, g=zero, b=0)]


def _tangent(chance: Term, other_chance: Term, slope: Term) -> Term:
    return chance * slope + chance - other_chance * exp(slope)


@theorem(
    "Data processing by a test, on any space",
    given=[kl_at_most(D, Q, b)],
    shows=finite_kl(coin(yes), coin(other_yes), 2) & (kl(coin(yes), coin(other_yes), 2) <= b),
    example=ON_ONE_SPACE,
    aside=lambda: [*same_distribution(), mean_of_test()],
)
def data_processing_by_test() -> list[Reason]:
    in_range = mean_of_test(), mean_of_test(D=Q)
    tilt = exp((u - w) * test(y) + w)
    chord = show(
        tilt <= exp(u) * test(y) + exp(w) * (1 - test(y)),
        below_chord(w=test(y), rate=u - w),
        show(equal(tilt, exp(w) * exp((u - w) * test(y)))),
        show(equal(exp(u), exp(w) * exp(u - w))),
    )
    mixed = averaged(expect(y, Q, tilt) <= exp(u) * other_yes + exp(w) * (1 - other_yes), [(y, Q)], chord)
    heads, tails = _tangent(yes, other_yes, u), _tangent(1 - yes, 1 - other_yes, w)
    together = show(
        heads + tails <= b,
        donsker_varadhan(rate=u - w, c=w),
        mixed,
        why="for any numbers u and w, score a yes by u and a no by w",
    )
    first = highest_tangent(
        for_all([u], show(heads <= b - tails, together)), *in_range, a=yes, b=other_yes, c=b - tails
    )
    left = b - kl_term(yes, other_yes)
    second = highest_tangent(
        for_all([w], show(tails <= left, first, why="take the best u")),
        *in_range,
        a=1 - yes,
        b=1 - other_yes,
        c=left,
        why="take the best w",
    )
    return [first, second, *added_up(fn(i, kl_term(coin(yes)(i), coin(other_yes)(i)))), kl]


DATA_PROCESSING = Claim(
    "data-processing",
    "The data processing inequality",
    [log_sum, data_processing, data_processing_by_function, data_processing_by_test],
    f"{SOURCE}, equation (4)",
    idea="By the log-sum inequality, merging points never raises their part of the divergence. A randomised "
    "map first splits each point in the same shares under both distributions, which changes nothing. It "
    "then merges the pieces that reach one output. On any space, a test is a randomised map to a coin, and "
    "the Donsker-Varadhan inequality bounds that coin's divergence.",
)
