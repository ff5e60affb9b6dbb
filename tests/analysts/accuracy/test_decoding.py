"""The decoding attack, on scores that are exact, rounded, in single precision or clipped, and on nonsense."""

from functools import partial

import numpy as np
import pytest
from pydantic import TypeAdapter

from ada_verify.analysts.accuracy import board_starts, named
from ada_verify.analysts.accuracy.attack import Attack
from ada_verify.analysts.accuracy.grammar import Read
from ada_verify.analysts.accuracy.runs import transcripts
from ada_verify.analysts.accuracy.starts import known_shapes
from ada_verify.analysts.accuracy.variants import AttackMutator
from ada_verify.game.rules import Game
from ada_verify.game.scoring import SCORING_RULES

ATTACKS = TypeAdapter(Attack)


def share_decoded(score, n, k, shown, clip=0.0):
    """The mean, over runs, of the share of labels that the last submission has on the right side of 1/2."""
    game, shares = Game(n, k, leaderboard=True, score=score), []

    class Board:
        def __init__(self, labels, rng):
            self.labels = labels
            shares.append(None)

        def submit(self, predictions):
            shares[-1] = np.mean((predictions > 0.5) == self.labels)
            return shown(game.scoring.on_sample(predictions.clip(clip, 1 - clip), self.labels))

    list(transcripts(named.decoding(game), Board, game, runs=5, rng=np.random.default_rng(0)))
    return np.mean(shares)


@pytest.mark.parametrize(
    ("score", "n", "k", "shown"),
    [
        ("brier", 1, 2, float),
        ("brier", 40, 2, float),
        ("brier", 1000, 28, float),
        ("brier", 1000, 90, np.float32),
        ("brier", 1000, 150, partial(round, ndigits=5)),
        ("log-loss", 1000, 29, float),
        ("log-loss", 1000, 130, partial(round, ndigits=5)),
        ("auc", 20, 15, float),
        ("auc", 1000, 135, float),
        ("auc", 1000, 190, partial(round, ndigits=5)),
    ],
)
def test_decoding_recovers_the_labels_at_the_precision_shown(score, n, k, shown):
    assert share_decoded(score, n, k, shown) > 0.995


def test_decoding_is_not_put_off_by_clipping():
    assert share_decoded("log-loss", 1000, 29, float, clip=0.1) > 0.995


@pytest.mark.parametrize("score", ["brier", "log-loss", "auc"])
def test_decoding_learns_nothing_from_a_coarse_score(score):
    assert share_decoded(score, 1000, 30, partial(round, ndigits=1)) < 0.55


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("score", SCORING_RULES)
@pytest.mark.parametrize(("n", "k"), [(1, 1), (2, 4), (12, 20)])
def test_every_attack_on_a_board_and_its_mutants_play_print_and_save(score, n, k):
    """On a board whose answers are of every kind, and mean nothing."""

    class Unruly:
        def __init__(self, labels, rng):
            self.rng = rng

        def submit(self, predictions):
            value = [0.5, self.rng.random(), 0.0, -3.0, np.nan, np.inf, 1e308][self.rng.integers(7)]
            return [value, None, (value, [value, 3, 0.25]), "no"][self.rng.integers(4)]

    game, rng = Game(n, k, n // 3, leaderboard=True, score=score), np.random.default_rng(0)
    probes = board_starts.malformed_submissions(game) + board_starts.row_orders(game)[:4]
    reads = [Read("answer[1][*]", form, count=3) for form in ("blocks", "interleaved", "keyed", "listed")]
    shapes = [
        *known_shapes(game),
        *(board_starts.reading(Read("answer[1][0]", "mean"), shape) for shape in known_shapes(game)),
        *(shape for probe in probes for shape in board_starts.shapes_around(probe, game)),
        *(shape for read in reads for shape in board_starts.shapes_reading(read, game)),
    ]
    mutator = AttackMutator(game, shapes, rng)
    for attack in [*shapes, *map(mutator.mutate, shapes)]:
        (run,) = transcripts(attack, Unruly, game, runs=1, rng=rng)
        assert np.isfinite(run.true_values).all()
        assert attack.text_under(game.scoring)
        assert ATTACKS.validate_json(ATTACKS.dump_json(attack), strict=True) == attack
