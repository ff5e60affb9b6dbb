"""The transfer theorem for answers that need not lie in [0, 1]."""

from ada_verify.proofs.language import Reason, averaged, clip, equal, exp, fn, forall, implies, index
from ada_verify.proofs.language import indicator, show, theorem

from ..definitions import both_draws, counting, gap, max_error, max_sample_error, overall, private
from ..probability.azuma import steady
from ..probability.draws import population_value_in_range
from ..probability.sample_means import sample_value_in_range
from ..probability.worst_query import error_splits, worst_query
from ..variables import P, S, a, alpha, beta, delta, epsilon, i, k, n, t
from .approximate import interaction, probability
from .weighted_gap import weighted_gap

_fails, _misses_sample = max_error(t, k, P) > alpha, max_sample_error(t, k, S, n) > a


@theorem(
    "The transfer theorem, for answers of any size",
    given=[
        counting(n),
        counting(k),
        epsilon >= 0,
        alpha - a <= 1,
        private(interaction, n, epsilon, delta),
        probability(_misses_sample) <= beta,
    ],
    shows=(alpha - a - (exp(epsilon) - 1)) * probability(_fails) <= 2 * beta + delta,
)
def transfer_unbounded() -> list[Reason]:
    weight, worst = fn([S, t], clip(indicator(_fails))), worst_query(t, k, P)
    reads_no_record = show(forall(i, implies(index(i, n), steady(weight, i, 1))), steady)
    generalises = weighted_gap(
        reads_no_record,
        T=interaction,
        W=weight,
        f=fn(t, worst),
        c=1,
        why="privacy bounds the worst query's gap on failure",
    )
    in_range = show(
        gap(worst, S, n, P) >= -1, sample_value_in_range(q=worst), population_value_in_range(q=worst), gap
    )
    failure = overall(interaction, t, weight(S, t))
    summed = averaged(
        (alpha - a) * failure <= 2 * probability(_misses_sample) + generalises.conclusion.args[0],
        both_draws(interaction, t),
        error_splits(),
        in_range,
        why="on failure, the gap is large unless an answer is far from the sample mean",
    )
    return [generalises, summed, averaged(equal(failure, probability(_fails)), both_draws(interaction, t))]
