"""From bounds on the noise and on the gap to an error that is exceeded with probability at most beta."""

from ada_verify.proofs.language import UNIT, Operand, Reason, Term, as_test, at, averaged, expect, fn, forall
from ada_verify.proofs.language import functions, indicator, mean_at_most, show, theorem, variable

from ..definitions import counting, gap, iid, overall
from ..gaussian.lemma_3_gap import chosen
from ..probability.worst_query import error_splits, worst_query
from ..variables import TRANSCRIPT, P, S, a, b, beta, c, k, n, p, t, u
from .any_noise import T, error, excess, largest_noise, worst_gap

tau, event = variable("tau"), variable("phi", functions(TRANSCRIPT, UNIT))
_excess = excess(largest_noise)
excess_is_small = forall(S, mean_at_most(t, T(S), _excess, a))


def gap_under_events(mechanism: Term, offset: Operand, bound: Operand) -> Term:
    """For any query and event picked from the transcript, E[(gap - offset) 1_event] <= bound."""
    return forall(
        [event, chosen], overall(mechanism, t, event(t) * (gap(chosen(t), S, n, P) - offset)) <= bound
    )


def rarely_errs(mechanism: Term, level: Term) -> Term:
    return overall(mechanism, t, indicator(error > level)) <= beta


_margin = (a + b) / beta
_level = u + tau + _margin


@theorem(
    "Conditioning on failure, for any noise",
    given=[counting(n), counting(k), beta > 0, a + b > 0, excess_is_small, gap_under_events(T, tau, b)],
    shows=rarely_errs(T, _level),
)
def failure_is_rare() -> list[Reason]:
    runs, fails, noise = T(S), indicator(error > _level), at(show(excess_is_small), S)
    failed = as_test(t, fails)
    large_gap = failed(t) * (worst_gap - tau)
    each_run = show(
        _margin * fails <= _excess + large_gap,
        error_splits(),
        why="a failure needs noise above the level u, or a gap above tau",
    )
    each_sample = averaged(
        _margin * expect(t, runs, fails) <= expect(t, runs, _excess) + expect(t, runs, large_gap),
        [(t, runs)],
        each_run,
        noise,
    )
    probability = overall(T, t, fails)
    whole = averaged(
        _margin * probability <= a + overall(T, t, large_gap),
        [(S, iid(P, n))],
        each_sample,
        noise,
        why="take means",
    )
    small = show(
        _margin * probability <= a + b,
        whole,
        at(show(gap_under_events(T, tau, b)), failed, fn(t, worst_query(t, k, P))),
        why="the hypothesis, for the event of failure and the worst query",
    )
    return [_cancel(small, c=a + b, p=probability)]


@theorem("A positive factor cancels", given=[c > 0, beta > 0, c / beta * p <= c], shows=p <= beta)
def _cancel() -> list[Reason]:
    return [show(c > 0)]
