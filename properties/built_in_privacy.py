"""Generated analysts against the bounds that were proved about the built-in mechanisms' own code."""

from functools import partial
from typing import Any

from hypothesis import strategies as st

from ada_verify.gate.built_in_privacy import (
    CLIPPED_GAUSSIAN,
    GAUSSIAN,
    LAPLACE,
    SPARSE_VECTOR,
    THRESHOLDOUT,
    BuiltInPrivacy,
)
from ada_verify.gate.harness.estimated import estimated
from ada_verify.gate.harness.privacy import Divergence, PrivacyCase, divergence, duels, plain_duels
from ada_verify.mechanisms.registry import built_in

privacy = partial(estimated, examples=8, screen=2_000, runs=30_000)


def within(proved: BuiltInPrivacy, duel: PrivacyCase, **params: Any) -> Divergence:
    mechanism = partial(built_in(proved.name), **{**proved.params, **params})
    return divergence(proved.unit, duel, mechanism, at_most=proved.bound(n=duel.n, k=duel.k, **params))


@privacy(
    "laplace-private",
    known=[{"duel": duel, "scale": 0.2} for duel in plain_duels(10, 2)],
    duel=duels((10, 2), (20, 3)),
    scale=st.sampled_from([0.2, 0.1]),
)
def laplace_is_as_private_as_proved(duel: PrivacyCase, scale: float) -> Divergence:
    """The transcript's epsilon is at most k/(n scale)."""
    return within(LAPLACE, duel, scale=scale)


@privacy(
    "gaussian-private",
    known=[{"duel": duel, "clip": False} for duel in plain_duels(20, 3)],
    duel=duels((20, 3), (10, 1)),
    clip=st.booleans(),
)
def gaussian_is_as_private_as_proved(duel: PrivacyCase, clip: bool) -> Divergence:
    """The transcript's rho is at most k/(2 n^2 sigma^2), with clipping or without."""
    return within(CLIPPED_GAUSSIAN if clip else GAUSSIAN, duel, sigma=0.1)


@privacy(
    "sparse-vector-private",
    known=[{"duel": duel, "variant": 2, "cutoff": 1} for duel in plain_duels(21, 6)],
    duel=duels((21, 6)),
    variant=st.sampled_from([1, 2]),
    cutoff=st.integers(1, 2),
)
def sparse_vector_is_as_private_as_proved(duel: PrivacyCase, variant: int, cutoff: int) -> Divergence:
    """The transcript's epsilon is at most the parameter of that name, in variants 1 and 2."""
    return within(SPARSE_VECTOR[variant], duel, epsilon=1.0, cutoff=cutoff)


@privacy(
    "thresholdout-private",
    known=[{"duel": duel, "budget": 1} for duel in plain_duels(40, 6, public=20)],
    duel=duels((40, 6), public=20),
    budget=st.integers(1, 2),
)
def thresholdout_is_as_private_as_proved(duel: PrivacyCase, budget: int) -> Divergence:
    """For a record of the holdout, the transcript's epsilon is at most 2 budget/(sigma n_holdout)."""
    return within(THRESHOLDOUT, duel, threshold=0.1, sigma=0.1, budget=budget)
