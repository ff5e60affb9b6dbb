"""An outcome that only one input gave is found even if it occurred just once."""

import numpy as np
import pytest

from ada_verify.auditing.events.sightings import one_sided_outcome
from ada_verify.auditing.events.wording import describe_event
from ada_verify.game.transcripts import Recorder


def recorded(first, second):
    recorder = Recorder()
    for reply in (*first, *second):
        (recorder.add_exception if isinstance(reply, Exception) else recorder.add)(reply)
    return recorder.transcripts(np.zeros((2 * len(first), 1), dtype=np.int64), 6)


@pytest.mark.parametrize("swapped", [False, True])
@pytest.mark.parametrize(
    ("usual", "rare", "event"),
    [
        ({"all": 1.0}, {"all": 1.0, "a": 7.5}, "len(answer) > 1.5"),
        (0.0, 7.0, "the answer > 3.5"),
        (1.0, -7.0, "the answer <= -3"),
        (None, 7.0, "the answer is not a refusal"),
        (7.0, None, "the answer is a refusal"),
        (7.0, ValueError(), "the answer is a raised exception"),
        (np.nan, 7.0, "the answer is present"),
    ],
)
def test_one_departure_from_the_usual_reply_is_seen(usual, rare, event, swapped):
    sides = [[usual] * 49 + [rare], [usual] * 50]
    distinguisher, tally = one_sided_outcome(recorded(*sides[:: -1 if swapped else 1]))
    assert (describe_event(distinguisher, 1), distinguisher.swapped) == (event, swapped)
    assert tally.tolist() == [49, 0, 1, 0]


def test_noise_rounding_errors_and_outcomes_of_both_inputs_are_no_sighting():
    noise = np.random.default_rng(0).normal(size=50)
    first = [{"count": 1 + each, "width": (1 + each + 0.3) - (1 + each)} for each in noise[1:]]
    second = [{"count": each, "width": 0.3} for each in noise[2:]]
    assert one_sided_outcome(recorded([None, *first], [None, None, *second])) is None


@pytest.mark.parametrize("swapped", [False, True])
def test_an_exact_value_amid_noise_is_seen_unless_both_inputs_give_it(swapped):
    noise = np.random.default_rng(0).laplace(size=500)
    noise[:6] = 0
    distinguisher, tally = one_sided_outcome(
        recorded(*[noise + 1, np.linspace(2, 3, 500)][:: -1 if swapped else 1])
    )
    assert (distinguisher.swapped, tally.tolist()) == (swapped, [494, 0, 6, 0])
    assert one_sided_outcome(recorded(noise, 2 * noise)) is None


def test_the_tail_of_noise_on_a_grid_is_no_sighting():
    noise = np.random.default_rng(0).integers(0, 5, size=500) * 1.0
    assert one_sided_outcome(recorded(noise + 1, noise)) is None
