"""The query that was answered worst, signed so that its error is an overestimate."""

from ada_verify.proofs.language import Reason, Term, averaged, clip, define, equal, first, fn, forall, if_else
from ada_verify.proofs.language import larger, natural, pair, recursion, replaced, second, show, suppose
from ada_verify.proofs.language import theorem, total

from ..definitions import answer_at, argmax, centre, counting, errors, gap, max_error, max_sample_error
from ..definitions import maximum, on_population, on_sample, query_at, sample_errors, update
from ..variables import P, S, i, j, k, n, q, r, t, x
from .sequences import below_maximum, maximum_is_attained, same_maximum

complement = define("complement", [q], fn(x, clip(1 - q(x))))

_round = argmax(k, errors)
_asked = query_at(t, _round)
_too_high = answer_at(t, _round) >= on_population(_asked, P)
worst_query = define("worst_query", [t, k, P], if_else(_too_high, _asked, complement(_asked)))


@theorem(
    "The values of a query's complement",
    given=[counting(n)],
    shows=equal(on_sample(complement(q), S, n), 1 - on_sample(q, S, n))
    & equal(on_population(complement(q), P), 1 - on_population(q, P)),
)
def complement_values() -> list[Reason]:
    summed = averaged(equal(total(i, n, complement(q, S(i))), n - total(i, n, q(S(i)))), [(i, n)], complement)
    sampled = show(equal(on_sample(complement(q), S, n), 1 - on_sample(q, S, n)), summed, on_sample)
    true = averaged(
        equal(on_population(complement(q), P), 1 - on_population(q, P)), [(x, P)], complement, on_population
    )
    return [sampled, true]


@theorem(
    "A query's complement has the opposite gap",
    given=[counting(n)],
    shows=equal(gap(complement(q), S, n, P), -gap(q, S, n, P)),
)
def opposite_gap() -> list[Reason]:
    return [complement_values(), gap]


@theorem(
    "The largest error is at most the largest error on the sample plus one query's gap",
    given=[counting(n), counting(k)],
    shows=max_error(t, k, P) <= max_sample_error(t, k, S, n) + gap(worst_query(t, k, P), S, n, P),
)
def error_splits() -> list[Reason]:
    attained = maximum_is_attained(show(forall(j, errors(j) >= 0)), v=errors, why="some round is worst")
    on_the_sample = below_maximum(attained, v=sample_errors, j=_round)
    return [attained, on_the_sample, opposite_gap(q=_asked), max_error, max_sample_error, worst_query, gap]


_longer = update(t, k, pair(q, r))


def _largest_distance(history: Term, count: Term) -> Term:
    return maximum(count, fn(j, abs(answer_at(history, j) - centre(query_at(history, j)))))


@theorem(
    "The largest distance from any values, after one more round",
    given=[natural(k)],
    shows=equal(_largest_distance(_longer, k + 1), larger(_largest_distance(t, k), abs(r - centre(q)))),
)
def one_more_distance() -> list[Reason]:
    before, now = (_largest_distance(history, k).args[1] for history in (t, _longer))
    with suppose(j < k, each=[j]) as scope:
        entry = show(equal(_longer(j), t(j)), update)
        unchanged = scope.close(show(equal(now(j), before(j)), entry, answer_at, query_at))
    parts = [
        replaced(part(_longer(k)), show(equal(_longer(k), pair(q, r)), update)) for part in (first, second)
    ]
    last = show(equal(now(k), abs(r - centre(q))), *parts, answer_at, query_at)
    earlier = same_maximum(unchanged, v=now, **{"v'": before}, why="the earlier rounds are as they were")
    return [earlier, last, recursion(maximum(k + 1, now), maximum)]


@theorem(
    "The largest error after one more round",
    given=[natural(k)],
    shows=equal(max_error(_longer, k + 1, P), larger(max_error(t, k, P), abs(r - on_population(q, P)))),
)
def one_more_error() -> list[Reason]:
    return [one_more_distance(c=fn(q, on_population(q, P))), max_error]
