"""The uniform distribution on the points 0, 1, ..., N - 1, and the points that a sample holds."""

from ada_verify.proofs.language import REAL, Reason, all_of, averaged, change_order, define, discrete, equal
from ada_verify.proofs.language import expect, fn, functions, implies, index, indicator, natural, show
from ada_verify.proofs.language import suppose, theorem, total, variable

from ..definitions import counting
from ..variables import i, j, n, u, v
from .finite_supports import is_distribution, mean_is_sum
from .sequences import at_most_one_index, constant_sum, term_below_sum

N = variable("N")
_MASSES = fn(i, 1 / N)
uniform_points = define("uniform_points", [N], discrete(N, _MASSES))


@theorem("Equal masses make a distribution", given=[counting(N)], shows=all_of(*is_distribution(_MASSES, N)))
def equal_masses() -> list[Reason]:
    return [show(equal(total(i, N, 1 / N), 1), constant_sum(n=N, c=1 / N)), show(1 / N >= 0)]


@theorem(
    "A mean over equally likely points",
    given=[counting(N)],
    shows=equal(expect(i, uniform_points(N), v(i)), total(i, N, v(i)) / N),
)
def mean_over_points() -> list[Reason]:
    summed = mean_is_sum(equal_masses(), n=N, p=_MASSES)
    return [
        summed,
        averaged(equal(summed.conclusion.args[1], total(i, N, v(i)) / N), [(i, N)]),
        uniform_points,
    ]


U = variable("U", functions(REAL, REAL))
_copies = total(i, n, indicator(equal(U(i), u)))
in_sample = define("in_sample", [U, n, u], _copies >= 1)


@theorem(
    "A sample holds each of its records",
    given=[natural(n)],
    shows=implies(index(j, n), in_sample(U, n, U(j))),
)
def holds_its_records() -> list[Reason]:
    with suppose(index(j, n)) as scope:
        one_copy = term_below_sum(v=fn(i, indicator(equal(U(i), U(j)))))
        return [scope.close(show(in_sample(U, n, U(j)), one_copy, in_sample))]


@theorem(
    "A sample holds at most n points",
    given=[natural(n), natural(N)],
    shows=total(u, N, indicator(in_sample(U, n, u))) <= n,
)
def holds_few_points() -> list[Reason]:
    swapped = change_order(total(u, N, _copies))
    each_once = averaged(
        swapped.conclusion.args[1] <= total(i, n, 1), [(i, n)], at_most_one_index(n=N, c=U(i))
    )
    counted = averaged(
        total(u, N, indicator(in_sample(U, n, u))) <= total(u, N, _copies),
        [(u, N)],
        averaged(_copies >= 0, [(i, n)]),
        in_sample,
    )
    return [counted, swapped, each_once, constant_sum(c=1)]
