"""`plan`: from any two of n, k and alpha, the third and the noise to use."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache

from ada_verify import bounds
from ada_verify.bounds.lower import LARGEST_ALPHA, LEAST_FAILURE
from ada_verify.common.arguments import whole_number
from ada_verify.errors import InputError
from ada_verify.planning import certified
from ada_verify.planning.best_attack import best_attack
from ada_verify.planning.certified import Method, candidates
from ada_verify.planning.numerics import crossing, last_true, rounded_down, rounded_up, safely_above
from ada_verify.planning.published import PUBLISHED
from ada_verify.planning.question import (
    ALPHA_DIGITS,
    MOST_QUERIES,
    MOST_ROWS,
    SHOWN_DIGITS,
    Guarantee,
    Question,
    checked_alpha,
    checked_beta,
    checked_sigma,
)
from ada_verify.planning.result import LockedHalf, Plan, QueryLimit


def plan(
    n: float | None = None,
    k: float | None = None,
    *,
    alpha: float | None = None,
    beta: float = 0.05,
    sigma: float | None = None,
) -> Plan:
    """Plan a holdout of `n` rows whose `k` answers are all within `alpha`, but for probability `beta`.

    Give two of `n`, `k` and `alpha`. The result has the least error, the fewest rows or the most queries that
    can be certified. With `sigma`, it is for the Gaussian mechanism at that noise. Raises `InputError` if the
    request is out of range or cannot be met. The result has all five numbers, the `method` that certifies
    them, and `holdout()`, which answers queries in that way.

    >>> round(plan(1_000_000, 1000).alpha, 4)
    0.011
    """
    question = _question(n, k, alpha, checked_beta(beta), None if sigma is None else checked_sigma(sigma))
    best = recommended(question)
    found = [method(question) for method in certified.candidates(sigma=None)]
    found += [method(question) for method in PUBLISHED.values()]
    rows = sorted(filter(None, found), key=lambda row: row.alpha)
    half = max(1, question.n // 2)
    return Plan(
        n=question.n,
        k=question.k,
        alpha=best.alpha,
        beta=question.beta,
        sigma=best.sigma,
        method=best.method,
        methods=(*rows, certified.nonadaptive(question)),
        attack=best_attack(question),
        locked_half=LockedHalf(half, certified.nonadaptive(Question(half, 1, question.beta)).alpha),
        limit=_limit(question, best.alpha),
    )


def _limit(question: Question, alpha: float) -> QueryLimit | None:
    """At the plan's alpha as the text shows it, or else at the largest that the lower bound covers."""
    if question.beta > LEAST_FAILURE:
        return None
    shown = min(Fraction(repr(rounded_up(alpha, SHOWN_DIGITS))), LARGEST_ALPHA)
    queries = certified.enclose(bounds.too_many_queries, n=question.n, alpha=shown).upper
    return QueryLimit(math.ceil(queries), float(shown))


def _question(
    n: float | None, k: float | None, alpha: float | None, beta: float, sigma: float | None
) -> Question:
    rows = None if n is None else whole_number("n", n, 1, MOST_ROWS)
    queries = None if k is None else whole_number("k", k, 1, MOST_QUERIES)
    match rows, queries, None if alpha is None else checked_alpha(alpha):
        case int(rows), int(queries), None:
            return Question(rows, queries, beta, sigma)
        case None, int(queries), float(target):
            return Question(fewest_rows(queries, target, beta, sigma), queries, beta, sigma)
        case int(rows), None, float(target):
            return Question(rows, most_queries(rows, target, beta, sigma), beta, sigma)
    raise InputError("give exactly two of n (rows), k (queries) and alpha (error); the third is worked out")


# Stands for the error of a method that does not apply. Every target is below 1.
_USELESS = 2.0


def recommended(question: Question) -> Guarantee:
    """The least certified error that holds under adaptivity. Splitting wins a tie, as it needs no noise."""
    found = filter(None, (method(question) for method in candidates(question.sigma)))
    return min(found, key=lambda guarantee: guarantee.alpha)


def fewest_rows(k: int, alpha: float, beta: float, sigma: float | None) -> int:
    n = _furthest(lambda n: Question(n, k, beta, sigma), alpha, easiest=MOST_ROWS, hardest=1)
    if n is None:
        least = recommended(Question(MOST_ROWS, k, beta, sigma)).alpha
        raise InputError(
            f"alpha = {alpha:g} is out of reach for k = {k:,}: the limit of {MOST_ROWS:,} rows gives "
            f"{least:g}; {_remedy('ask fewer queries' if k > 1 else 'raise beta', sigma)}"
        )
    return n


def most_queries(n: int, alpha: float, beta: float, sigma: float | None) -> int:
    k = _furthest(lambda k: Question(n, k, beta, sigma), alpha, easiest=1, hardest=MOST_QUERIES)
    if k is None:
        least = recommended(Question(n, 1, beta, sigma)).alpha
        raise InputError(
            f"alpha = {alpha:g} is out of reach for n = {n:,}: even one query gives {least:g}; "
            f"{_remedy('get more rows', sigma)}"
        )
    return k


def _remedy(other: str, sigma: float | None) -> str:
    return f"raise alpha or {other if sigma is None else 'leave sigma out'}"


def _furthest(ask: Callable[[int], Question], alpha: float, *, easiest: int, hardest: int) -> int | None:
    """The size nearest to `hardest` at which some method guarantees `alpha`, if any does at `easiest`."""
    reached = None
    for method in candidates(ask(easiest).sigma):
        if reached != hardest:
            reached = _advance(method, ask, alpha, reached or easiest, hardest) or reached
    return reached


def _advance(
    method: Method, ask: Callable[[int], Question], alpha: float, start: int, end: int
) -> int | None:
    target = rounded_down(alpha, ALPHA_DIGITS)
    best = cache(lambda size: method.best(ask(size)))

    def suffices(size: int) -> bool:
        found = best(size)
        return found is not None and safely_above(found.upper, ALPHA_DIGITS) <= alpha

    def shortfall(log_size: float) -> float:
        found = best(round(math.exp(log_size)))
        return math.log(min(float(found.upper) if found else _USELESS, _USELESS) / target)

    if not suffices(start):
        return None
    if suffices(end):
        return end
    # The error is nearly a power of the size, so interpolating logarithms lands close in a few steps.
    guess = math.exp(crossing(shortfall, math.log(start), math.log(end), 1e-13))
    return last_true(suffices, start, end, round(guess))
