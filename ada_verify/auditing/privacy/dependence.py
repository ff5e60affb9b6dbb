"""Looks for any sign that the answers depend on the query or the data. Without one, no audit could fail."""

import math
from functools import partial
from typing import Any

import numpy as np

from ada_verify.auditing.call_budget import CallBudget, Job
from ada_verify.auditing.events.measures import kinds_of_reply
from ada_verify.auditing.events.resolution import HUGE, coarsened, decimals_by_column
from ada_verify.auditing.privacy.neighbourhood import Candidate, Neighbourhood
from ada_verify.game.contract import Factory, Values
from ada_verify.game.outcomes import Usage
from ada_verify.stats.seeds import Purpose, Seed
from ada_verify.targets.guard import seed_globals, usual_arithmetic

NO_DEPENDENCE = (
    "no answer was seen to depend on the query or the data, so nothing here could have failed; check "
    "that the target returns its result, and that these neighbours can change it, or allow more --calls"
)

# Each contrast is played on these numbers of paired runs in turn, until one shows a dependence.
_SIZES = (20, 100, 1500)
# A contrast is skipped if the calls allow it fewer paired runs than this.
_FEWEST_PAIRED_RUNS = 12
# A slot that repeats exactly under one seed depends on the input if changing that alters this many runs.
_DIFFERING_RUNS = 16
# If whole runs repeat exactly, this many altered ones are enough. Chance does that once in 50,000 times.
_DIFFERING_WHOLE_RUNS = 8
# Of the slots that do not repeat, this many with the largest shifts have their distributions compared.
_SLOTS_TESTED = 8
# One such comparison sees a dependence where there is none with at most this chance.
_LEVEL = 1e-5


def seen_to_depend(call_budget: CallBudget, neighbourhood: Neighbourhood[Any], calls: float) -> bool:
    """Plays each contrast on growing numbers of runs, within about this many calls."""
    contrasts = neighbourhood.contrasts()
    for paired_runs in _SIZES:
        for one, other in contrasts:
            each = 3 * neighbourhood.cost(one.pair)
            # The smallest size may use all the calls. The larger ones leave room for the other contrasts.
            sharing = len(contrasts) if paired_runs > _SIZES[0] else 1
            if (size := min(paired_runs, int(calls / each / sharing))) < _FEWEST_PAIRED_RUNS:
                continue
            calls -= size * each
            seed = call_budget.fresh_seed(Purpose.SEARCH)
            task = partial(_compare, neighbourhood.for_workers(), one, other, size, seed)
            if any(list(call_budget.run([Job(task, size * each, (one, other))]))):
                return True
    return False


def _compare(
    neighbourhood: Neighbourhood[Any],
    one: Candidate,
    other: Candidate,
    paired_runs: int,
    seed: Seed,
    factory: Factory,
) -> tuple[bool, Usage]:
    """Plays one, the other and the first again with one seed, so that drift is not taken for dependence."""
    seed_globals(seed)
    plays = [first := neighbourhood.play(factory, one, paired_runs, seed)]
    for candidate in (other, one):
        seed_globals(seed)
        plays.append(neighbourhood.play(factory, candidate, len(first.marks) // 2, seed, first.columns))
    with usual_arithmetic():
        decimals = decimals_by_column(np.concatenate([first.values, plays[1].values]), first.decimals)
        before, changed, after = (
            np.c_[
                np.nan_to_num(coarsened(each.values, decimals), nan=2 * HUGE).reshape(len(each.marks), -1),
                kinds_of_reply(each.marks),
            ]
            for each in plays
        )
        return _differs(before, changed, after), sum((each.usage for each in plays), Usage())


def _differs(before: Values, changed: Values, after: Values) -> bool:
    """Whether `changed` differs from both the others by more than chance. Each has a row a run."""
    repeatable = (before == after).all(axis=0)
    if ((before != changed).sum(axis=0)[repeatable] >= _DIFFERING_RUNS).any():
        return True
    if repeatable.all() and (before != changed).any(axis=1).sum() >= _DIFFERING_WHOLE_RUNS:
        return True
    # A mechanism with randomness of its own never repeats, so compare the distribution functions instead.
    # The Dvoretzky-Kiefer-Wolfowitz inequality says how far chance alone could move them apart.
    runs, slots = before.shape
    shifts = np.abs(changed.mean(axis=0) - (before + after).mean(axis=0) / 2) / (before.std(axis=0) + 1e-200)
    for slot in np.argsort(-shifts, kind="stable")[:_SLOTS_TESTED]:
        sides = [np.sort(each[:, slot]) for each in (changed, before, after)]
        ours, *theirs = (np.searchsorted(side, np.concatenate(sides), side="right") / runs for side in sides)
        gap = max((ours - np.max(theirs, axis=0)).max(), (np.min(theirs, axis=0) - ours).max())
        # The two runs of a pair may be the same, so only half the runs count.
        if gap > math.sqrt(2 * math.log(2 * slots / _LEVEL) / runs):
            return True
    return False
