"""What makes a verdict trustworthy: fresh runs, one budget, no vacuous pass, and repeatable results."""

import itertools
import random
from collections import defaultdict
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from ada_verify import InputError, assert_keeps_promise, audit, replay
from ada_verify.auditing.accuracy.claim_audit import AccuracyConfirmation
from ada_verify.auditing.confirmation import Confirmation
from ada_verify.auditing.privacy import queries
from ada_verify.auditing.privacy.rival import Rival
from ada_verify.mechanisms import Laplace

LAPLACE = {"n": 100, "k": 1, "params": {"scale": 0.01}}


def mechanism(answer):
    return lambda sample, rng: SimpleNamespace(answer=lambda query: answer(query(sample).mean(), rng))


@pytest.fixture
def draws(monkeypatch):
    """A mechanism that notes each run's first draws: under None in search, or else under its confirmation."""
    noted, current = defaultdict(list), [None]
    extend = Confirmation.extend

    def watched(self, calls):
        current[0] = self
        try:
            extend(self, calls)
        finally:
            current[0] = None

    def factory(sample, rng, scale):
        noted[current[0]].append((rng.random(), np.random.random()))
        return Laplace(sample, rng, scale)

    monkeypatch.setattr(Confirmation, "extend", watched)
    return factory, noted


@pytest.mark.parametrize(
    ("claim", "runs_a_trial"), [({"epsilon": 0.5}, 2), ({"alpha": 0.1, "beta": 0.01}, 1)]
)
def test_search_shrinking_confirmation_and_replay_share_no_runs(draws, tmp_path, claim, runs_a_trial):
    factory, noted = draws
    game = {"n": 100, "k": 2, "params": {"scale": 0.02}, "save": tmp_path / "saved.json"}
    assert audit(factory, **game, **claim).verdict == "violated"
    assert replay(tmp_path / "saved.json", target=factory).verdict == "violated"
    assert len(noted) >= 3
    assert len(noted[None]) > 20
    for source in (0, 1):
        seen = [{each[source] for each in runs} for runs in noted.values()]
        assert all(not first & second for first, second in itertools.combinations(seen, 2))
    for confirmation, runs in noted.items():
        if confirmation:
            assert len(runs) == runs_a_trial * confirmation.trials
            assert len({own for own, _ in runs}) == confirmation.trials


def test_all_confirmations_share_one_false_alarm_budget(draws):
    factory, noted = draws
    audit(factory, **LAPLACE, epsilon=1, mu=0.5, alpha=0.2, beta=0.05, false_alarm=0.01, calls=60_000)
    shares = [each._false_alarm for each in noted if each]
    shares += [later.false_alarm for each in noted if isinstance(each, Rival) for later in each._tests[1:]]
    assert {type(each) for each in noted if each} == {
        Rival,
        AccuracyConfirmation,
    }
    assert 0 < sum(shares) <= 0.01


def test_only_true_neighbours_are_confirmed(monkeypatch):
    differing, play = defaultdict(set), queries.play

    def watched(factory, script, runs, seed, columns):
        differing[seed[1]].add(int((script.samples[0] != script.samples[1]).sum()))
        return play(factory, script, runs, seed, columns)

    monkeypatch.setattr(queries, "play", watched)
    audit("laplace", n=100, k=1, params={"scale": 0.1}, epsilon=0.1, calls=30_000)
    in_search, in_confirmation = (differing[purpose] for purpose in sorted(differing))
    assert max(in_search) > 5
    assert in_confirmation == {1}


def test_a_claim_beyond_what_the_budget_can_show_is_undecided():
    (claim,) = audit("empirical", n=100, k=1, epsilon=15, calls=20_000).claims
    assert claim.verdict == "undecided"
    assert 4 < claim.lower_bound <= claim.detectable < 15


@pytest.mark.parametrize("calls", [1, 40, 200])
@pytest.mark.parametrize("claim", [{"epsilon": 3}, {"alpha": 0.5, "beta": 0.5}])
def test_a_tiny_budget_never_passes(calls, claim):
    result = audit("laplace", n=100, k=20, params={"scale": 0.01}, **claim, calls=calls)
    assert result.verdict == "undecided"
    assert result.calls <= calls


def test_a_pass_needs_an_analyst_who_played_every_round():
    (claim,) = audit("laplace", n=100, k=5000, params={"scale": 50}, epsilon=1, calls=20_000).claims
    assert claim.verdict == "undecided"
    assert "all 5,000 rounds" in claim.reason


def test_accuracy_by_refusal_is_undecided_unless_allowed():
    game = {"n": 3000, "k": 20, "params": {"k": 3}, "alpha": 0.2, "beta": 0.1, "calls": 6000}
    (claim,) = audit("splitting", **game).claims
    assert claim.verdict == "undecided"
    assert "--min-answers 3" in claim.reason
    assert audit("splitting", **game, min_answers=3).verdict == "passed"
    assert audit("splitting", **game, min_answers=4).verdict == "undecided"


@pytest.mark.parametrize("claim", [{"epsilon": 1}, {"alpha": 0.2, "beta": 0.05}])
class TestSilence:
    def test_a_mechanism_that_always_refuses(self, claim):
        with pytest.raises(InputError, match=r"never answered .* refused"):
            audit(mechanism(lambda mean, rng: None), n=100, k=3, **claim, calls=3000)

    def test_a_mechanism_that_always_raises(self, claim):
        with pytest.raises(InputError, match=r"never answered .* ZeroDivisionError"):
            audit(mechanism(lambda mean, rng: 1 / 0), n=100, k=3, **claim, calls=3000)

    @pytest.mark.parametrize("quota", [1, 3, 2000])
    @pytest.mark.slow
    def test_a_quota_that_all_runs_share(self, claim, quota):
        used = itertools.count()
        shared = mechanism(lambda mean, rng: mean + rng.laplace(0, 0.003) if next(used) < quota else None)
        with pytest.raises(InputError, match="state survives"):
            audit(shared, n=1000, k=3, **claim, calls=20_000)


def test_a_mechanism_that_answers_only_some_queries_is_not_taken_for_silent():
    choosy = mechanism(lambda mean, rng: True if mean + rng.laplace(0, 0.01) > 0.9 else None)
    assert audit(choosy, n=100, k=1, epsilon=1, calls=40_000).verdict == "passed"


def test_the_counts_are_those_that_the_mechanism_saw():
    seen = defaultdict(int)

    def answer(query, rng):
        seen[outcome := ("answered", "refused", "raised")[rng.integers(3)]] += 1
        return {"answered": 0.5, "refused": None}[outcome]

    def factory(sample, rng):
        seen["runs"] += 1
        return SimpleNamespace(answer=lambda query: answer(query, rng))

    result = audit(factory, n=50, k=3, epsilon=1, alpha=0.6, beta=0.1, calls=9000)
    assert seen == {key: getattr(result, key) for key in seen}
    assert 5000 < result.calls == result.answered + result.refused + result.raised <= 9000


def test_the_seed_alone_settles_the_result_and_global_state_is_restored():
    noisy = mechanism(lambda mean, rng: mean + np.random.laplace(0, 0.01) + random.gauss(0, 1e-3))
    before = random.getstate(), np.random.get_state()[1].tolist()
    first = audit(noisy, n=100, k=1, epsilon=1, calls=4000, seed=3)
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before
    np.random.random()
    assert audit(noisy, n=100, k=1, epsilon=1, calls=4000, seed=3) == first
    assert audit(noisy, n=100, k=1, epsilon=1, calls=4000, seed=4).claims != first.claims


def test_an_audit_that_runs_out_of_time_is_repeated_by_its_calls():
    game = {**LAPLACE, "epsilon": 1, "alpha": 0.12, "beta": 0.05}
    timed = audit("laplace", **game, calls=10**11, seconds=1)
    assert f"--calls {timed.repeat_with_calls} repeats" in str(timed)
    assert audit("laplace", **game, calls=timed.repeat_with_calls) == replace(timed, repeat_with_calls=None)


def test_the_assertion_passes_only_a_pass():
    assert assert_keeps_promise(Laplace, **LAPLACE, epsilon=1, calls=4000).verdict == "passed"
    with pytest.raises(AssertionError, match=r"(?s)VIOLATED.*To replay it: ada-verify audit laplace"):
        assert_keeps_promise(Laplace, **LAPLACE, epsilon=0.2)
    with pytest.raises(AssertionError, match="UNDECIDED"):
        assert_keeps_promise(Laplace, **LAPLACE, epsilon=30, calls=4000)
