"""How reports write and explain the definitions of this folder. Nothing here takes part in a proof."""

from ada_verify import bounds
from ada_verify.proofs.language import name_letter, notate, usually_called

from ..definitions import centre
from ..probability.uniform_points import N
from ..stateful import definitions as stateful
from ..stateful.remaining_play import remaining_play
from ..variables import A, S, a, b, k, n, q, r
from .correcting import correcting, guess, learn, left, level, model, threshold
from .episodes import episode
from .model import (
    cross_entropy,
    log_weights,
    model_mean,
    number,
    point,
    tilted,
    uniform_start,
    weights_transcript,
)
from .multiplicative_weights import CORRECTIONS, NOISE_SCALE

for letter, words in {
    guess: "a model's answer to each query",
    learn: "a rule that corrects a model from a query and its noisy answer",
    point: "a list of the records",
    number: "a numbering of the records",
}.items():
    name_letter(letter, words)

notate(
    remaining_play(stateful.A, stateful.M, k, r),
    r"\mathrm{rest}_{#3}\left(#1\right)",
    "From a state and a transcript, the transcript after the last r of k rounds against the mechanism M.",
)
notate(
    correcting(guess, learn, centre, level, b),
    r"\mathrm{correcting}\left(#2\right)",
    "The mechanism that answers q with its model's guess, unless the guess's distance from c(q), plus "
    "Laplace noise of scale b, reaches its threshold. Then it answers c(q) plus such noise, corrects the "
    "model, and draws a new threshold around l. With no corrections left it refuses, which is written as 3.",
)
notate(
    episode(A, guess, learn, centre, b, k, threshold, model, r),
    r"\mathrm{episode}_{#8}\left(#3, #6, #7\right)",
    "From a transcript with r rounds to go, what that mechanism has after its next correction or its last "
    "round: the number of rounds that remain, the model and the transcript.",
)
notate(
    model_mean(point, N, log_weights, q),
    r"\mathrm{guess}\left(#2, #3\right)",
    "The mean of q when each of the N records x has a weight in proportion to exp(h(x)).",
)
notate(
    tilted(point, N, a, log_weights, q, r),
    r"\mathrm{tilt}\left(#3, #4, #5\right)",
    "The model h plus 2a times q, or minus that if the noisy answer r is below the model's guess.",
)
notate(
    uniform_start(level, b, left),
    r"\mathrm{start}_{#2}",
    "The first state: a threshold of l plus Laplace noise of scale b/2, C corrections, and equal weights.",
)
notate(
    weights_transcript(A, point, N, a, b, left, S, n, k),
    r"\mathrm{MW}_{#3, #4, #5}\left(#6\right)",
    "The transcript when multiplicative weights, with the accuracy a, noise of scale b and C corrections, "
    "answers k queries of the analyst A from the sample S.",
)
notate(
    cross_entropy(point, N, log_weights, S, n),
    r"H\left(#3, #2\right)",
    "The mean, over the sample's records, of minus the logarithm of their weight in the model h.",
)

# Each is named before any that it contains.
usually_called("b", NOISE_SCALE)
usually_called("C", CORRECTIONS)
usually_called("b", bounds.weights_scale.at())
