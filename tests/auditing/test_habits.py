"""Harmless habits of real code cause no alarm, no error and no loss of power."""

import itertools

import numpy as np
import pytest

from ada_verify import InputError, audit, replay
from ada_verify.analysts.privacy.analyst import StabilityAnalyst
from ada_verify.analysts.privacy.grammar import Branch, Neighbours, PairQuery
from ada_verify.analysts.privacy.runs import play
from ada_verify.analysts.privacy.script import Script
from ada_verify.game.rules import Game


class Once:
    """One answer at epsilon 1, and after that whatever `spent` does."""

    def __init__(self, sample, rng, spent=lambda self, query: None):
        self.sample, self.rng, self.spent, self.round = sample, rng, spent, 0

    def answer(self, query):
        self.round += 1
        return self.release(query) if self.round == 1 else self.spent(self, query)

    def release(self, query):
        return query(self.sample).mean() + self.rng.laplace(0, 1 / len(self.sample))


def raising(make_error):
    def spent(mechanism, query):
        raise make_error(mechanism, query)

    return lambda sample, rng: Once(sample, rng, spent)


def played(factory, second=None):
    script = Script(StabilityAnalyst(Neighbours(0), (PairQuery(), second or PairQuery())), Game(n=10, k=2))
    return play(factory, script, 5, 0)


@pytest.mark.parametrize(
    "second", [PairQuery(), Branch("last", 0.5, PairQuery(), PairQuery())], ids=["fixed", "adaptive"]
)
@pytest.mark.parametrize("wrap", [lambda out: out, lambda out: (out, True)], ids=["bare", "in a tuple"])
def test_an_answer_is_read_before_its_buffer_is_reused(second, wrap):
    class Buffered(Once):
        def release(self, query):
            self.out = np.array(0.25)
            return wrap(self.out)

    def overwrite(mechanism, query):
        mechanism.out[...] = query(mechanism.sample).mean()

    assert (
        played(lambda sample, rng: Buffered(sample, rng, overwrite), second).values[:, 0, 0] == 0.25
    ).all()


@pytest.mark.parametrize("spelling", ["d", "x", "016X", "#x"])
def test_the_address_of_the_sample_is_no_leak(spelling):
    factory = raising(lambda self, query: RuntimeError(f"dataset {id(self.sample):{spelling}} is spent"))
    assert len(played(factory).exceptions) == 1


class Unprintable(Exception):
    def __str__(self):
        raise AttributeError


@pytest.mark.parametrize("claim", [{"epsilon": 1}, {"alpha": 0.5, "beta": 0.1, "min_answers": 1}])
def test_an_exception_that_cannot_be_printed_is_an_outcome(claim):
    result = audit(raising(lambda self, query: Unprintable()), n=100, k=2, **claim, calls=3000)
    assert result.verdict == "passed"
    assert "Unprintable" in str(result)


def test_an_exception_that_cannot_be_printed_is_named_when_building_fails():
    def factory(sample, rng):
        raise Unprintable

    with pytest.raises(InputError, match="raised Unprintable"):
        audit(factory, n=100, k=2, epsilon=1)


def test_a_message_that_is_not_unicode_is_saved_and_replayed(tmp_path):
    factory = raising(lambda self, query: OSError(f"\udcff {query(self.sample).sum()}"))
    assert audit(factory, n=100, k=2, epsilon=1, save=tmp_path / "found.json").verdict == "violated"
    assert replay(tmp_path / "found.json", target=factory).verdict == "violated"


def test_strict_arithmetic_binds_only_the_mechanism():
    claims = {"n": 100, "k": 1, "epsilon": 1, "kl": 1, "alpha": 0.4, "beta": 0.1, "calls": 6000}
    before, seen = np.geterr(), set()

    def strict(sample, rng):
        seen.add(np.geterr()["divide"])
        np.seterr(all="raise")
        return Once(sample, rng)

    assert audit(strict, **claims).verdict == "passed"
    assert np.geterr() == before
    seen.clear()
    with np.errstate(all="raise"):
        assert audit(strict, **claims).verdict == "passed"
    assert seen == {"raise"}


def test_a_mechanism_that_answers_only_in_a_late_round_is_not_taken_for_silent():
    class Late(Once):
        def answer(self, query):
            self.round += 1
            return self.release(query) if self.round == 1500 else None

    assert audit(Late, n=10, k=1500, epsilon=1, calls=300_000).verdict != "violated"
    with pytest.raises(InputError, match="No run lasted all 1,500 rounds"):
        audit(Late, n=10, k=1500, epsilon=1, calls=2000)


def test_a_fix_that_turns_the_saved_analyst_away_passes_its_replay(tmp_path):
    class Board(Once):
        def submit(self, predictions):
            self.spent(predictions)
            return self.release(lambda labels: predictions * labels)

    def validate(predictions):
        if not np.isin(predictions, (0, 1)).all():
            raise ValueError("predictions must be 0 or 1")

    def board(check):
        return lambda labels, rng: Board(labels, rng, check)

    saved, used = tmp_path / "found.json", itertools.count()
    audit(board(len), n=20, k=1, leaderboard=True, hostile=True, epsilon=1, save=saved)
    fixed = replay(saved, target=board(validate), calls=4000)
    assert (fixed.verdict, fixed.raised > 3000) == ("passed", True)
    with pytest.raises(InputError, match="never answered"):
        replay(saved, target=board(lambda predictions: 1 / 0), calls=4000)
    with pytest.raises(InputError, match="state survives"):
        replay(saved, target=board(lambda predictions: 1 / (next(used) < 1)), calls=20_000)
