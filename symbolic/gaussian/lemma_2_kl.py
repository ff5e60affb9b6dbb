"""The Gaussian mechanism is stable in KL divergence."""

from typing import Any

from ada_verify import bounds
from ada_verify.proofs.language import Claim, Reason, at_most, both, calculate, conjuncts, equal
from ada_verify.proofs.language import equals, expect, fn, for_all, identity, in_factors, index, log, natural
from ada_verify.proofs.language import normal, normal_density, normal_mean, show, summed, theorem

from ..definitions import GAUSSIAN, counting, gaussian_transcript, kl_at_most, noisy, on_sample
from ..information.chain_rule import kl_adds, one_more_draw
from ..information.gaussian_kl import shift_kl
from ..information.rounds import round_kl, rounds_add_kl, transcript_kl
from ..probability.sample_means import neighbour, one_record_changes
from ..sources import NOTES
from ..variables import S, a, b, i, j, k, n, q, r, sigma, z
from .two_runs import answer_kl, answers_have_ratio, normal_kl, two_mechanisms


def on_these_neighbours() -> dict[str, Any]:
    """The two mechanisms of `two_runs`, when they answer from S and from its neighbour."""
    return {"c": fn(q, on_sample(q, S, n)), "c'": fn(q, on_sample(q, neighbour, n)), "Delta": 1 / n}


@theorem(
    "The transcript's KL divergence between neighbouring samples",
    given=[counting(n), natural(k), sigma > 0, index(i, n)],
    shows=kl_at_most(GAUSSIAN(S), GAUSSIAN(neighbour), bounds.transcript_kl.at()),
    example={n: 2, k: 3, sigma: 1, i: 0},
)
def lemma_2() -> list[Reason]:
    here, there = on_sample(q, S, n), on_sample(q, neighbour, n)
    log_densities = log(normal_density(a, sigma, r) / normal_density(b, sigma, r))
    integral = in_factors(normal_mean(log_densities, r, a, sigma, signed=(a, b, r)))
    loss, integral = (fn([a, b], each)(here, there) for each in (log_densities, integral))
    per_round = 1 / (2 * n**2 * sigma**2)

    moved = show(
        equal(here - there, (q(S(i)) - q(z)) / n),
        one_record_changes(),
        why="take any query q. Replacing record i changes one of the n terms of its mean",
    )
    definition = answer_kl(a=here, b=there, s=sigma)
    one_answer = calculate(
        normal_kl(here, there, sigma),
        equals(expect(r, normal(here, sigma), loss), definition, why="the definition of the divergence"),
        equals(integral, shift_kl(a=here, b=there, s=sigma), why="a Gaussian integral"),
        equals(((q(S(i)) - q(z)) / n) ** 2 / (2 * sigma**2), moved),
        at_most(per_round, why="a query's values lie in [0, 1]"),
        why="the two answers to q are normal, with close means",
    )

    means: dict[str, Any] = {name: fn(q, mean) for name, mean in (("c", here), ("c'", there))}
    each_query = for_all([q], both(conjuncts(definition)[0], one_answer))
    all_rounds = rounds_add_kl(
        answers_have_ratio(**means), each_query, b=per_round, **two_mechanisms(*means.values())
    )
    whole = summed(per_round, j, k)
    added = show(
        kl_at_most(GAUSSIAN(S), GAUSSIAN(neighbour), k * per_round),
        all_rounds,
        gaussian_transcript,
        noisy,
        why="that holds for every q, so the analyst's choice does not matter, and the k rounds add up",
    )
    return [added, identity(k * per_round, whole), identity(whole, bounds.transcript_kl.at())]


LEMMA_2 = Claim(
    "lemma-2",
    "Gaussian answers are stable in KL divergence",
    [lemma_2],
    f"{NOTES}, Lemma 2",
    r"The induction, in full: let $D_m$ and $Q_m$ be the first $m$ rounds on the two samples, and let "
    r"$b = 1/(2n^2\sigma^2)$. With no rounds, the divergence is 0. After any history, the next query has the "
    r"same distribution on both samples, and its answer has a divergence of at most $b$. So by the chain "
    r"rule, $\mathrm{KL}(D_m \,\Vert\, Q_m) \le m b$ gives "
    r"$\mathrm{KL}(D_{m+1} \,\Vert\, Q_{m+1}) \le m b + b$. The key lemmas take these steps."
    "\n\n"
    "The analyst A is any rule that draws each query from the transcript so far. The notes use the data "
    "processing inequality for the analyst's draw. Here that draw cancels from the likelihood ratio instead.",
    idea="Replacing one record moves a query's sample mean by at most $1/n$. So the two answers to any "
    r"query are normal with means that close, and their KL divergence is at most $1/(2n^2\sigma^2)$. The "
    "analyst sees the sample only through the answers, so choosing the next query adds no divergence. By "
    "the chain rule and induction, k rounds have at most k times that of one answer.",
    key_lemmas=[transcript_kl, round_kl, kl_adds, one_more_draw],
)
