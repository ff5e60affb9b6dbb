"""Each built-in mechanism keeps the promise that `ada-verify list` and `explore` state for it."""

from functools import partial

from hypothesis import strategies as st

from ada_verify.gate.harness.accuracy import AccuracyCase, contests, fixed_contests, named_contest
from ada_verify.gate.harness.estimated import estimated
from ada_verify.gate.harness.experiments import Experiment
from ada_verify.gate.harness.privacy import Divergence, PrivacyCase, duels, plain_duels
from ada_verify.gate.harness.promises import promised_accuracy, promised_privacy

accuracy = partial(estimated, examples=8, screen=10, runs=400)
privacy = partial(estimated, examples=12, screen=2_000, runs=40_000)


@accuracy("promise-empirical", contest=fixed_contests((200, 20), (50, 4)))
def empirical_keeps_its_promise(contest: AccuracyCase) -> Experiment:
    """Exact answers to queries fixed in advance are within Hoeffding's width in 95% of runs."""
    return promised_accuracy("empirical", contest)


@accuracy("promise-rounded", contest=fixed_contests((200, 20), (2_000, 8)), digits=st.integers(1, 3))
def rounded_keeps_its_promise(contest: AccuracyCase, digits: int) -> Experiment:
    """Rounded answers to queries fixed in advance are within that width and half a last digit."""
    return promised_accuracy("rounded", contest, digits=digits)


@accuracy(
    "promise-splitting",
    known=[{"contest": named_contest("weighted-majority", 500, 12)}],
    contest=contests((500, 12)),
)
def splitting_keeps_its_promise(contest: AccuracyCase) -> Experiment:
    """Answers from fresh blocks are within Hoeffding's width for one block, even to adaptive queries."""
    return promised_accuracy("splitting", contest, k=contest.k)


@accuracy(
    "promise-ladder",
    known=[{"contest": named_contest("leaderboard-boosting", 400, 20, "best-min"), "step": 0.02}],
    contest=contests((400, 20), error="best-min"),
    step=st.sampled_from([0.05, 0.02]),
)
def ladder_keeps_its_promise(contest: AccuracyCase, step: float) -> Experiment:
    """The Ladder's answer stays near the lowest true loss so far."""
    return promised_accuracy("ladder", contest, step=step)


@accuracy(
    "promise-vault",
    examples=3,
    screen=3,
    runs=80,
    known=[{"contest": named_contest("weighted-majority", 100, 60)}],
    contest=contests((100, 60)),
)
def vault_keeps_its_promise(contest: AccuracyCase) -> Experiment:
    """In 95% of runs, no true value lies outside the interval that the vault states for it."""
    return promised_accuracy("vault", contest)


@accuracy(
    "promise-gaussian",
    runs=200,
    known=[{"contest": named_contest("digit-packing", 300, 30)}],
    contest=contests((300, 30)),
)
def gaussian_keeps_its_promise_of_accuracy(contest: AccuracyCase) -> Experiment:
    """The mean largest error is at most the generalisation term plus the expected largest noise."""
    return promised_accuracy("gaussian", contest, sigma=0.06)


@privacy(
    "promise-gaussian", known=[{"duel": duel} for duel in plain_duels(20, 4)], duel=duels((20, 4), (10, 1))
)
def gaussian_keeps_its_promise(duel: PrivacyCase) -> Divergence:
    """The transcript is mu-Gaussian differentially private, with mu = sqrt(k)/(n sigma)."""
    return promised_privacy("gaussian", duel, sigma=0.1)


@privacy(
    "promise-laplace", known=[{"duel": duel} for duel in plain_duels(20, 2)], duel=duels((20, 2), (10, 1))
)
def laplace_keeps_its_promise(duel: PrivacyCase) -> Divergence:
    """The transcript is differentially private, with epsilon = k/(n scale)."""
    return promised_privacy("laplace", duel, scale=0.1)


@privacy(
    "promise-sparse-vector",
    known=[{"duel": duel, "variant": 1, "cutoff": 1} for duel in plain_duels(21, 8)],
    duel=duels((21, 8)),
    variant=st.sampled_from([1, 2]),
    cutoff=st.integers(1, 2),
)
def sparse_vector_keeps_its_promise(duel: PrivacyCase, variant: int, cutoff: int) -> Divergence:
    """The two correct variants are differentially private at their epsilon, whatever k is."""
    return promised_privacy("sparse-vector", duel, epsilon=1.0, threshold=0.5, cutoff=cutoff, variant=variant)


@privacy(
    "promise-thresholdout",
    known=[{"duel": duel, "budget": 1} for duel in plain_duels(40, 8, public=20)],
    duel=duels((40, 8), public=20),
    budget=st.integers(1, 2),
)
def thresholdout_keeps_its_promise(duel: PrivacyCase, budget: int) -> Divergence:
    """The transcript is differentially private for the holdout, with epsilon = 2 budget/(sigma n_holdout)."""
    return promised_privacy("thresholdout", duel, threshold=0.1, sigma=0.1, budget=budget)


@privacy(
    "promise-multiplicative-weights",
    runs=20_000,
    known=[{"duel": duel} for duel in plain_duels(20, 6)],
    duel=duels((20, 6)),
)
def multiplicative_weights_keeps_its_promise(duel: PrivacyCase) -> Divergence:
    """The transcript is (epsilon, delta)-differentially private."""
    # A small universe and a large alpha allow few corrections, so that a short game can spend them all.
    return promised_privacy("multiplicative-weights", duel, epsilon=2.0, delta=0.001, alpha=0.8, size=2)
