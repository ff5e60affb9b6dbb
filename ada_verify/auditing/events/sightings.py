"""Finds an outcome that only one input gave, however seldom. A study overlooks one that came just once."""

from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ada_verify.auditing.events.distinguishers import Condition, Counts, Distinguisher
from ada_verify.auditing.events.forecasts import tangent_for
from ada_verify.auditing.events.measures import Kind, Measure, measure_of
from ada_verify.auditing.events.resolution import coarsened, decimals_by_column
from ada_verify.game.transcripts import ANSWERED, REFUSED, Transcripts

# Where nearly all of a slot's values differ, one that comes this often in a job is no accident of the noise.
_RECURS = 5
# Nearly all means this share.
_NEARLY_ALL = 0.8


class Sighting(NamedTuple):
    """An event that one input never gave, and its tally on the runs in which it was found."""

    distinguisher: Distinguisher
    tally: Counts


def one_sided_outcome(transcripts: Transcripts) -> Sighting | None:
    found = _departure(transcripts) or _recurring_value(transcripts)
    return Sighting(found, found.tally(transcripts)) if found else None


def _recurring_value(transcripts: Transcripts) -> Distinguisher | None:
    """An exact value amid continuous noise, which one input gave again and again and the other never."""
    decimals = decimals_by_column(transcripts.values, transcripts.decimals)
    sides = np.sort(np.split(coarsened(transcripts.values, decimals), 2), axis=1)
    paired_runs = sides.shape[1]
    is_continuous = (np.diff(sides, axis=1) > 0).sum(axis=1).min(axis=0) >= _NEARLY_ALL * paired_runs
    recurs = (sides[:, _RECURS - 1 :] == sides[:, : 1 - _RECURS]) & is_continuous
    for side, run, round_, column in np.argwhere(recurs).tolist():
        value = sides[side, run, round_, column]
        hits = (sides[:, :, round_, column] == value).sum(axis=1)
        if not hits[1 - side]:
            slot = measure_of(transcripts, round_, column, int(decimals[column]))
            condition = Condition(((1.0, replace(slot, kind="equal", at=float(value))),), True, 0.5)
            return Distinguisher((condition,), bool(side), tangent_for([hits[side], 0], paired_runs))
    return None


def _departure(transcripts: Transcripts) -> Distinguisher | None:
    """The commonest departure, on one input, from something that was the same in all runs on the other.

    That may be a leaf's value, its presence, a refusal or an exception, in any round.
    """
    decimals = decimals_by_column(transcripts.values, transcripts.decimals)
    values, marks = coarsened(transcripts.values, decimals), transcripts.marks[:, :, None]
    paired_runs, most, found = len(values) // 2, 0, None
    tables: dict[Kind, NDArray[Any]] = {
        "refused": marks == REFUSED,
        "raised": marks > REFUSED,
        "nan": np.isnan(values) & (marks == ANSWERED),
        "mean": values,
    }
    for (kind, table), swapped, above in product(tables.items(), (False, True), (True, False)):
        ours, theirs = table.reshape(2, paired_runs, *table.shape[1:])[:: -1 if swapped else 1]
        usual = np.where((theirs == theirs[0]).all(axis=0), theirs[0], np.nan)
        departs = ours > usual if above else ours < usual
        hits = departs.sum(axis=0)
        if hits.max() > most:
            most, slot = int(hits.max()), np.unravel_index(hits.argmax(), hits.shape)
            round_, column = map(int, slot)
            seen = ours[departs[:, round_, column], round_, column].astype(float)
            threshold = float(usual[slot] + (seen.min() if above else seen.max())) / 2
            measure = Measure(kind, round_)
            if kind in ("nan", "mean"):
                measure = replace(measure_of(transcripts, round_, column, int(decimals[column])), kind=kind)
            condition = Condition(((1.0, measure),), above, threshold)
            found = Distinguisher((condition,), swapped, tangent_for([most, 0], paired_runs))
    return found
