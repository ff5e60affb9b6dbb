"""Everything that the vault states is true, and the Ladder stays near the lowest true loss."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import combinations_with_replacement

import numpy as np
from flint import arb, fmpq
from hypothesis import strategies as st

from ada_verify.bounds.compiled import rational
from ada_verify.bounds.vault import ladder_error
from ada_verify.gate.finite.numbers import Rational
from ada_verify.gate.finite.strategies import rationals
from ada_verify.gate.harness.accuracy import AccuracyCase, contests, likely_error, named_contest
from ada_verify.gate.harness.estimated import estimated
from ada_verify.gate.harness.exactly import Comparison, at_most, exactly
from ada_verify.gate.harness.experiments import Experiment, Mean
from ada_verify.gate.harness.vault_attacks import Method, finds_a_false_gain, overfit
from ada_verify.mechanisms import Ladder
from ada_verify.vault.account import Account
from ada_verify.vault.questions import Halves, measure
from ada_verify.vault.ratios import Tallies

BETA = 0.05
attack = partial(estimated, "vault-sound", examples=2, screen=1)
methods = st.sampled_from(["boosting", "block flips"])


@exactly(
    "vault-sound",
    examples=30,
    known=[{"n": 12, "truth": fmpq(1, 2), "open_score": fmpq(1, 2)}],
    n=st.integers(1, 40),
    truth=rationals(0, 1, steps=20),
    open_score=rationals(0, 1, steps=20),
)
def measuring_is_fair(n: int, truth: Rational, open_score: Rational) -> Comparison:
    """The chance of a false interval, plus the wealth left by each true one, is at most the wealth before."""
    before = Account.opened(n, BETA)
    false, left = fmpq(0), {}
    for right in range(n + 1):
        account = replace(before)
        low, high = account.measure(float(open_score), (np.arange(n) < right).astype(float))
        if rational(low) <= truth <= rational(high):
            left[low, high] = arb(-account.balance).exp()
        else:
            false += math.comb(n, right) * truth**right * (1 - truth) ** (n - right)
    return at_most("P[false] + wealth left", sum(left.values(), arb(false)), arb(-before.balance).exp())


def _chance_of_counts(counts: tuple[int, ...], chances: tuple[fmpq, ...]) -> fmpq:
    orders = math.factorial(sum(counts)) // math.prod(map(math.factorial, counts))
    return math.prod(
        (chance**count for chance, count in zip(chances, counts, strict=True)), start=fmpq(orders)
    )


@exactly(
    "vault-sound",
    examples=4,
    known=[{"truth": fmpq(1, 2), "counting": fmpq(9, 10), "open_good": 11}],
    truth=rationals(0, 1, steps=10),
    counting=rationals(0, 1, steps=10),
    open_good=st.integers(0, 12),
)
def measuring_a_ratio_is_fair(truth: Rational, counting: Rational, open_good: int) -> Comparison:
    """The same for a ratio such as precision, to which only some of 12 rows count, at a beta of 1/2."""
    before, rows = Account.opened(12, 0.5), np.arange(12)
    chances = (counting * truth, counting * (1 - truth), 1 - counting)

    def tallies(good: int, bad: int) -> Tallies:
        return Tallies((rows < good).astype(float), (rows >= len(rows) - bad).astype(float))

    false, left, opened = fmpq(0), {}, tallies(open_good, len(rows) - open_good)
    for good, counted in combinations_with_replacement(range(len(rows) + 1), 2):
        bad = counted - good
        account = replace(before)
        low, high = measure(account, Halves("ratio", False, opened.ratio, opened, tallies(good, bad)))
        if rational(low) <= truth <= rational(high):
            left[low, high, account.balance] = arb(-account.balance).exp()
        else:
            false += _chance_of_counts((good, bad, len(rows) - counted), chances)
    return at_most("P[false] + wealth left", sum(left.values(), arb(false)), arb(-before.balance).exp())


def _failures(fails: Callable[[np.random.Generator], bool]) -> Mean:
    return Mean(
        quantity="P[some statement is false]",
        bound=BETA,
        draw=lambda rng, runs: np.array([fails(rng) for _ in range(runs)], dtype=float),
    )


@attack(runs=20, known=[{"method": "boosting"}], method=methods)
def intervals_hide_the_vaults_score(method: Method) -> Experiment:
    """An analyst who weighs each change by the middle of its interval is never told a falsehood."""
    return _failures(lambda rng: not overfit(method, "centre", rng, n=100, k=150, beta=BETA).all_true)


@attack(runs=20, known=[{"method": "block flips"}], method=methods)
def surprises_are_paid_for(method: Method) -> Experiment:
    """Nor is one who puts a cell's edge at the expected score, to get a bit from every answer."""
    return _failures(lambda rng: not overfit(method, "edge", rng, n=100, k=100, beta=BETA).all_true)


@attack(runs=60, n=st.sampled_from([100, 200]))
def a_gain_not_shown_is_paid_for(n: int) -> Experiment:
    """Among 200 equally good models, none is shown to be better."""
    return _failures(partial(finds_a_false_gain, n=n, k=200, beta=BETA))


@estimated(
    "ladder-bound",
    examples=4,
    screen=5,
    runs=300,
    known=[{"contest": named_contest("leaderboard-boosting", 400, 20, "best-min"), "step": 0.02}],
    contest=contests((400, 20), error="best-min"),
    step=st.sampled_from([0.05, 0.02]),
)
def ladder_stays_near_the_best(contest: AccuracyCase, step: float) -> Experiment:
    """In 95% of runs, every answer of the Ladder is within its bound of the lowest true loss so far."""
    bound = ladder_error(n=contest.n, k=contest.k, step=step, beta=BETA)
    return likely_error(contest, partial(Ladder, step=step), beta=BETA, at_most=bound)
