"""The Gaussian mechanism's transcript barely depends on any one record, whoever asks the queries."""

from functools import partial

from hypothesis import strategies as st

from ada_verify import bounds
from ada_verify.gate.finite.numbers import Rational
from ada_verify.gate.finite.strategies import magnitudes
from ada_verify.gate.harness.estimated import estimated
from ada_verify.gate.harness.exactly import Comparison, at_most, exactly
from ada_verify.gate.harness.privacy import Divergence, PrivacyCase, divergence, duels, plain_duels
from ada_verify.mechanisms import Gaussian

# With these, k/(n sigma)^2 runs from 0.1 to 1.6: runs can show a divergence of that size, and no larger.
games = duels((20, 4), (25, 2), (25, 6))
sigmas = st.sampled_from([0.125, 0.08, 0.16])


@estimated(
    "lemma-2",
    examples=30,
    screen=3_000,
    runs=100_000,
    known=[{"duel": duel, "sigma": 0.125} for duel in plain_duels(20, 4)],
    duel=games,
    sigma=sigmas,
)
def transcript_kl(duel: PrivacyCase, sigma: float) -> Divergence:
    """On neighbouring samples, the KL divergence of the transcripts is at most k/(2 n^2 sigma^2)."""
    bound = bounds.transcript_kl(n=duel.n, k=duel.k, sigma=sigma)
    return divergence("kl", duel, partial(Gaussian, sigma=sigma), at_most=bound)


@estimated(
    "lemma-6",
    examples=15,
    screen=2_000,
    runs=40_000,
    known=[{"duel": duel, "sigma": 0.08, "delta": 0.001} for duel in plain_duels(20, 4)],
    duel=games,
    sigma=sigmas,
    delta=st.sampled_from([0.001, 0.01, 0.1]),
)
def transcript_privacy_loss(duel: PrivacyCase, sigma: float, delta: float) -> Divergence:
    """The transcript is (epsilon, delta)-differentially private, at Lemma 6's epsilon."""
    epsilon = bounds.transcript_epsilon(n=duel.n, k=duel.k, sigma=sigma, delta=delta)
    return divergence("epsilon", duel, partial(Gaussian, sigma=sigma), delta=delta, at_most=epsilon)


@exactly(
    "lemma-6",
    n=st.integers(1, 10_000),
    k=st.integers(1, 10_000),
    sigma=magnitudes(-3, 0),
    delta=magnitudes(-12, 0),
)
def exact_privacy_profile(n: int, k: int, sigma: Rational, delta: Rational) -> Comparison:
    """At Lemma 6's epsilon, the exact delta of k Gaussian answers is at most the delta asked for."""
    epsilon = bounds.transcript_epsilon.enclose(n=n, k=k, sigma=sigma, delta=delta)
    mu = bounds.transcript_mu.enclose(n=n, k=k, sigma=sigma)
    return at_most("the exact delta", bounds.gaussian_profile.enclose(mu=mu, epsilon=epsilon), delta)
