"""The error that a private mechanism exceeds with probability at most beta."""

from ada_verify.proofs.language import Reason, averaged, exp, for_all, identity, restated, show, theorem
from ada_verify.proofs.language import worked_out

from ..definitions import both_draws, counting, gap, overall, private
from ..gaussian.lemma_3_gap import chosen
from ..sharp.tail_bound import private_gap
from ..variables import P, S, a, beta, epsilon, k, n, t, u
from .any_noise import T
from .failures import event, excess_is_small, failure_is_rare, rarely_errs


@theorem(
    "The tail of the error, from privacy and the largest noise",
    given=[
        counting(n),
        counting(k),
        beta > 0,
        a >= 0,
        epsilon >= 0,
        excess_is_small,
        private(T, n, epsilon, beta / n),
    ],
    shows=rarely_errs(T, u + a / beta + epsilon / 2 + 1 / n),
)
def private_tail() -> list[Reason]:
    odds, failure = exp(epsilon), beta / n
    offset = (odds - 1) / (odds + 1)
    exact, plain = (
        overall(T, t, event(t) * (gap(chosen(t), S, n, P) - each)) for each in (offset, epsilon / 2)
    )
    gaps = private_gap(T=T, delta=failure, phi=event, f=chosen, why="no event brings a large mean gap")
    relaxed = averaged(plain <= exact, both_draws(T, t), worked_out(offset <= epsilon / 2))
    rest = show(2 * failure / (odds + 1) <= failure, show(odds >= 1), show(failure > 0))
    each = for_all([event, chosen], show(plain <= failure, gaps, relaxed, rest))
    rare = failure_is_rare(each, show(failure > 0), tau=epsilon / 2, b=failure, why="condition on failure")
    same = identity(u + epsilon / 2 + (a + failure) / beta, u + a / beta + epsilon / 2 + 1 / n)
    return [restated(rare, same)]
