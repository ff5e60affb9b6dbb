"""The work that a privacy audit sends to workers. Transcripts stay there, and only summaries come back."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from ada_verify.auditing.call_budget import Job
from ada_verify.auditing.privacy.neighbourhood import Candidate, Neighbourhood
from ada_verify.game.contract import Factory
from ada_verify.game.outcomes import Usage
from ada_verify.game.transcripts import LeafKey, Transcripts
from ada_verify.stats.seeds import Seed
from ada_verify.targets.guard import usual_arithmetic

T = TypeVar("T")


def pair_job(
    neighbourhood: Neighbourhood[Any],
    candidate: Candidate,
    summarise: Callable[[Transcripts], T],
    paired_runs: int,
    seed: Seed,
    columns: Sequence[LeafKey] | None = None,
) -> Job[T]:
    """A job that plays the candidate on both its inputs, and summarises the transcripts."""
    play = partial(
        neighbourhood.for_workers().play, candidate=candidate, runs=paired_runs, seed=seed, columns=columns
    )
    return Job(
        partial(_summarised, play, summarise), paired_runs * neighbourhood.cost(candidate.pair), candidate
    )


def _summarised(
    play: Callable[[Factory], Transcripts], summarise: Callable[[Transcripts], T], factory: Factory
) -> tuple[T, Usage]:
    played = play(factory)
    with usual_arithmetic():
        return summarise(played), played.usage
