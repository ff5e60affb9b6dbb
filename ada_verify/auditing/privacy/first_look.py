"""A look at the smallest pairs before any search, so that a gross fault is confirmed within 150 calls."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ada_verify.auditing.call_budget import CallBudget
from ada_verify.auditing.events.distinguishers import Distinguisher, Scorecard
from ada_verify.auditing.events.learn import Learned, learn
from ada_verify.auditing.privacy.jobs import pair_job
from ada_verify.auditing.privacy.neighbourhood import Candidate, Neighbourhood
from ada_verify.auditing.privacy.search import FEWEST_PAIRED_RUNS, Study
from ada_verify.auditing.promises import Promise
from ada_verify.game.transcripts import Transcripts

# The looks, and the confirmation of what they find, make this many calls in all.
FIRST_LOOK_CALLS = 150
# Under KL or rho, an event that always tells the inputs apart gets this score, which suits a few dozen runs.
_SCORE = 1.5


class Look(NamedTuple):
    """A very small study. In a `gross` one, the event told the inputs apart in every paired run.

    In a `constant` one, every run gave the same reply.
    """

    study: Study
    gross: bool
    constant: bool


def look_at(neighbourhood: Neighbourhood[Any], index: int, call_budget: CallBudget, promise: Promise) -> Look:
    """A look at the smallest pair with this index."""
    candidate = Candidate(neighbourhood.smallest_pairs()[index])
    learner = partial(
        learn,
        gaps=neighbourhood.gaps(candidate.pair),
        promise=Promise("epsilon", promise.claimed),
        horizon=FIRST_LOOK_CALLS,
        bits=neighbourhood.bits,
    )
    seed = call_budget.seed_outside_the_series(index)
    job = pair_job(neighbourhood, candidate, partial(_judged, learner), FEWEST_PAIRED_RUNS, seed)
    ((learned, gross, constant),) = call_budget.run([job])
    if promise.quadratic:
        learned = replace(learned, distinguisher=_with_a_scorecard(learned.distinguisher))
    return Look(Study(candidate, learned, FEWEST_PAIRED_RUNS), gross, constant)


def _judged(learner: Callable[[Transcripts], Learned], played: Transcripts) -> tuple[Learned, bool, bool]:
    learned = learner(played)
    _, _, only_likelier, _ = learned.distinguisher.tally(played)[:4]
    replies = np.c_[played.marks, np.nan_to_num(played.values, nan=-np.inf).reshape(len(played.marks), -1)]
    return learned, bool(2 * only_likelier == len(replies)), bool((replies == replies[0]).all())


def _with_a_scorecard(found: Distinguisher) -> Distinguisher:
    """With a scorecard that is high where the event's last condition holds, and low elsewhere."""
    last = found.event[-1]
    scores = (-_SCORE, _SCORE, -_SCORE) if last.above else (_SCORE, -_SCORE, -_SCORE)
    return replace(
        found, scorecard=Scorecard(last.statistic, (last.threshold,), scores, 1.0), alternatives=()
    )
