"""Small facts about numbers. Used as lemmas, they spare the solver from looking inside large terms."""

from ada_verify.proofs.language import Reason, Term, Theorem, between, equal, exp, identity, laws, replaced
from ada_verify.proofs.language import show, theorem, transitivity, where

from ..variables import a, b, c, p, u, w


@theorem("A factor that is not negative keeps an inequality", given=[a <= b, c >= 0], shows=c * a <= c * b)
def scaling() -> list[Reason]:
    return []


def times(factor: Term, inequality: Theorem, *by: Reason) -> Theorem:
    """Both sides of a <= multiplied by `factor`. The reasons show that it is not negative."""
    small, large = inequality.conclusion.args
    return scaling(inequality, show(factor >= 0, *by), a=small, b=large, c=factor)


@theorem(
    "A mixture grows with its parts",
    given=[between(0, p, 1), c >= 0, a <= u, b <= w],
    shows=c * (p * a + (1 - p) * b) <= c * (p * u + (1 - p) * w),
)
def mixture_grows() -> list[Reason]:
    parts = times(p, show(a <= u)), times(1 - p, show(b <= w))
    return [times(c, show(p * a + (1 - p) * b <= p * u + (1 - p) * w, *parts))]


def product_of_exponentials(whole: Term, first: Term, *others: Term) -> Theorem:
    """exp(whole) is the product of the parts' exponentials, since they add up to it as rational functions."""
    so_far, product = first, show(equal(exp(first), exp(first)))
    for part in others:
        factors = product.conclusion.args[1] * exp(part)
        law = where(laws.EXP_OF_SUM, a=so_far, b=part)
        so_far, product = so_far + part, show(equal(exp(so_far + part), factors), law, product)
    return transitivity(replaced(exp(whole), identity(whole, so_far)), product)
