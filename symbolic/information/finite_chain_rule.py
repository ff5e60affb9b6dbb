"""The chain rule for KL divergence.

A distribution on pairs is a marginal p(i), and for each i a conditional distribution P(i, j).
"""

from ada_verify.proofs.language import REAL, Claim, Point, Reason, Term, averaged, conjuncts, equal, fn
from ada_verify.proofs.language import forall, functions, if_else, implies, index, log, note, show
from ada_verify.proofs.language import suppose, theorem, total, variable

from ..probability.finite_supports import (
    added_up,
    at_each,
    for_each,
    is_distribution,
    mean,
    nonnegative,
    p,
    q,
)
from ..variables import a, b, i, j, m, n, u, w
from .chain_rule import kl_adds, one_more_draw
from .finite_kl import FAIR, SOURCE, SURE, TWO_COINS, covers, finite_kl, kl, kl_term

P, Q = (variable(name, functions(REAL, REAL, REAL)) for name in "PQ")
p_second, q_second = (variable(name, p.sort) for name in ("p'", "q'"))


@theorem(
    "A term of the divergence at a product",
    given=[a >= 0, covers(b, a), implies(a > 0, (u >= 0) & covers(w, u))],
    shows=covers(b * w, a * u) & equal(kl_term(a * u, b * w), u * kl_term(a, b) + a * kl_term(u, w)),
)
def term_of_product() -> list[Reason]:
    with suppose(a > 0, b > 0, u > 0, w > 0) as positive:
        note(show(a / b > 0), show(u / w > 0), show(a * u > 0), show(b * w > 0))
        logs = show(equal(log(a * u / (b * w)), log(a / b) + log(u / w)), why="the logarithm of a product")
        split = equal(kl_term(a * u, b * w), u * kl_term(a, b) + a * kl_term(u, w))
        with_mass = positive.close(show((b * w > 0) & split, logs, kl_term))
    return [with_mass, kl_term]


def joint_kl(first: Term, second: Term) -> Term:
    """The divergence on pairs, between the marginals p and q with these conditionals."""
    return total(i, n, total(j, m, kl_term(p(i) * first(i, j), q(i) * second(i, j))))


# A conditional distribution matters only where its condition can happen.
_possible = index(i, n) & (p(i) > 0)
_CONDITIONALS = (
    nonnegative(p),
    finite_kl(p, q),
    forall([i, j], implies(_possible & index(j, m), P(i, j) >= 0)),
    forall(i, implies(_possible, equal(total(j, m, P(i, j)), 1))),
    forall([i, j], implies(_possible & index(j, m), covers(Q(i, j), P(i, j)))),
)
_EXAMPLE: Point = {**TWO_COINS, m: 2, P: fn(i, SURE), Q: fn(i, FAIR)}
_conditional_kl = if_else(p(i) > 0, kl(P(i), Q(i), m), 0)


@theorem(
    "The chain rule",
    given=_CONDITIONALS,
    shows=for_each(i, n, for_each(j, m, covers(q(i) * Q(i, j), p(i) * P(i, j))))
    & equal(joint_kl(P, Q), kl(p, q, n) + mean(p, _conditional_kl)),
    example=_EXAMPLE,
    aside=lambda: added_up(SURE),
)
def chain_rule() -> list[Reason]:
    row = total(j, m, kl_term(p(i) * P(i, j), q(i) * Q(i, j)))
    with at_each(i, n) as first:
        with at_each(j, m) as second:
            term = term_of_product(a=p(i), b=q(i), u=P(i, j), w=Q(i, j))
            finite, terms = map(second.close, conjuncts(term))
        summed = averaged(
            equal(row, total(j, m, P(i, j)) * kl_term(p(i), q(i)) + p(i) * kl(P(i), Q(i), m)),
            [(j, m)],
            terms,
            kl,
            why="add up over the second variable",
        )
        without_mass = show(implies(equal(p(i), 0), equal(kl_term(p(i), q(i)), 0)), kl_term)
        rows = first.close(
            show(
                equal(row, kl_term(p(i), q(i)) + p(i) * _conditional_kl),
                summed,
                without_mass,
                why="the conditional masses add up to 1",
            )
        )
    whole = equal(joint_kl(P, Q), kl(p, q, n) + mean(p, _conditional_kl))
    return [first.close(finite), averaged(whole, [(i, n)], rows, kl, why="add up over the first variable")]


@theorem(
    "The chain rule with the worst conditional divergence",
    given=[*_CONDITIONALS, equal(total(i, n, p(i)), 1), forall(i, implies(_possible, _conditional_kl <= b))],
    shows=joint_kl(P, Q) <= kl(p, q, n) + b,
    example={**_EXAMPLE, b: kl(SURE, FAIR, 2)},
    aside=lambda: added_up(SURE),
)
def chain_rule_bound() -> list[Reason]:
    worst = averaged(
        mean(p, _conditional_kl) <= b * total(i, n, p(i)), [(i, n)], why="a mean is at most the largest value"
    )
    return [chain_rule(), worst]


@theorem(
    "Divergence adds up over independent variables",
    given=[
        *is_distribution(p),
        finite_kl(p, q),
        *is_distribution(p_second, m),
        finite_kl(p_second, q_second, m),
    ],
    shows=equal(joint_kl(fn(i, p_second), fn(i, q_second)), kl(p, q, n) + kl(p_second, q_second, m)),
    example={**TWO_COINS, m: 2, p_second: SURE, q_second: FAIR},
    aside=lambda: added_up(SURE),
)
def kl_of_product() -> list[Reason]:
    second_kl = kl(p_second, q_second, m)
    constant = averaged(
        equal(mean(p, if_else(p(i) > 0, second_kl, 0)), second_kl * total(i, n, p(i))),
        [(i, n)],
        why="the conditional divergence is the same at every point",
    )
    return [chain_rule(P=fn(i, p_second), Q=fn(i, q_second)), constant]


CHAIN_RULE = Claim(
    "chain-rule",
    "The chain rule for KL divergence",
    [chain_rule, chain_rule_bound, kl_of_product, kl_adds],
    SOURCE,
    idea="A joint mass is a marginal mass times a conditional one, so its log ratio is a sum of two. Summed "
    "over the second variable, the first part gives the divergence of the marginals. The second part gives "
    "the mean of the conditional divergences, which is at most the largest. On any space the same step works "
    "with likelihood ratios, and by induction the divergences of k draws in a row add up.",
    key_lemmas=[one_more_draw],
)
