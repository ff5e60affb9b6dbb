"""The Gaussian mechanism is differentially private."""

from fractions import Fraction

from ada_verify import bounds
from ada_verify.proofs.language import REAL, UNIT, Claim, Reason, at_most, both, calculate, conjuncts, equal
from ada_verify.proofs.language import equals, exp, expect, fn, for_all, functions, identity, is_ratio, log
from ada_verify.proofs.language import normal, note, restated, show, sqrt, suppose, theorem, variable

from ..definitions import GAUSSIAN, counting, gaussian_transcript, noisy, private
from ..information.likelihood import close_from_renyi, epsilon_from_renyi
from ..information.rounds import rounds_add_renyi
from ..noise.privacy import at_best_order, noise_is_private
from ..sources import NOTES
from ..variables import a, alpha, b, delta, k, n, r, sigma
from .two_runs import answer_moment, log_ratio, shift_reweights

_epsilon = bounds.transcript_epsilon.at()


@theorem(
    "The transcript is differentially private",
    given=[counting(n), counting(k), sigma > 0, delta > 0, delta < 1],
    shows=private(GAUSSIAN, n, _epsilon, delta),
    example={n: 2, k: 3, sigma: 1, delta: Fraction(1, 2)},
)
def lemma_6() -> list[Reason]:
    loss, per_round = log_ratio(a, b, sigma, r), 1 / (2 * n**2 * sigma**2)
    tested = variable("phi", functions(REAL, UNIT))
    ratio = show(
        is_ratio(normal(a, sigma), normal(b, sigma), fn(r, exp(loss))),
        for_all([tested], shift_reweights(s=sigma, v=fn(r, tested(r)))),
        is_ratio,
    )
    with suppose(alpha > 1, each=[alpha]) as any_order:
        with suppose(abs(a - b) <= 1 / n, each=[a, b]) as close_means:
            finite, value = conjuncts(answer_moment(s=sigma))
            exact, most = value.conclusion.args[1].args[0], (alpha - 1) * (alpha * per_round)
            distance = show((a - b) ** 2 / (2 * sigma**2) <= per_round)
            one_answer = calculate(
                expect(r, normal(b, sigma), exp(alpha * loss)),
                equals(exp(exact), value, why="the log ratio is linear in r, so complete the square"),
                at_most(exp(most), show(exact <= most, distance), why="the means are close"),
                why="for sample means a and b within 1/n, one answer's likelihood ratio has a small moment",
            )
        moments = close_means.close(both(finite, one_answer))
    privacy = noise_is_private(
        for_all([a, b], ratio),
        any_order.close(moments),
        N=fn(a, normal(a, sigma)),
        l=fn([a, b, r], loss),
        c=per_round,
        why="the k rounds add up, and the best order gives this epsilon",
    )
    divergence, risk = bounds.transcript_kl.at(), log(1 / delta)
    note(show(risk > 0), show(divergence > 0))
    root = show(equal(2 * sqrt(divergence * risk), _epsilon.args[1]))
    tidied, goal = (
        restated(privacy, identity(k * per_round, divergence)),
        private(GAUSSIAN, n, _epsilon, delta),
    )
    return [show(goal, tidied, root, gaussian_transcript, noisy, why="simplify that epsilon")]


LEMMA_6 = Claim(
    "lemma-6",
    "Gaussian answers are differentially private",
    [lemma_6],
    f"{NOTES}, Lemma 6",
    "The notes give no proof. They allow every delta > 0; above 1 the formula takes the root of a negative "
    "number, and at 1 it says nothing.",
    idea=r"Follow Lemma 2, with the moment $\mathbb{E}[L^{\alpha}]$ of the likelihood ratio L in place of "
    r"its mean logarithm: the transcript's Renyi divergence of order alpha is at most $\alpha\rho$, where "
    r"$\rho = k/(2n^2\sigma^2)$. A small moment makes a large ratio rare, as in Markov's inequality. That "
    r"gives privacy with $\varepsilon = \alpha\rho + \log(1/\delta)/(\alpha - 1)$ at every $\alpha > 1$. "
    "The best alpha gives the stated epsilon.",
    key_lemmas=[noise_is_private, at_best_order, rounds_add_renyi, close_from_renyi, epsilon_from_renyi],
)
