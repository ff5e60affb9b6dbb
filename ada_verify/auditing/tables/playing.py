"""Calls a loaded target on a few tables, many times, with the same randomness."""

from collections.abc import Sequence

import numpy as np

from ada_verify.game.contract import Factory
from ada_verify.game.coupling import take_turns
from ada_verify.game.outcomes import Raised
from ada_verify.game.transcripts import LeafKey, Recorder, Transcripts
from ada_verify.stats.seeds import Seed
from ada_verify.targets.table_data import DataTable

# A leaf is read to this many decimals, unless it varies so little that it needs more.
_DECIMALS = 6


def play(
    factory: Factory,
    tables: Sequence[DataTable],
    runs: int,
    seed: Seed,
    columns: Sequence[LeafKey] | None = None,
) -> Transcripts:
    """`runs` calls on each table. The rows hold one table's after another's."""
    call, recorder = factory(tables), Recorder(columns)

    def run(index: int, rng: np.random.Generator) -> None:
        reply = call(index, rng.bit_generator.random_raw())
        (recorder.add_exception if isinstance(reply, Raised) else recorder.add)(reply)

    order = take_turns(run, len(tables), runs, seed, recorder)
    return recorder.transcripts(np.zeros((len(order), 1), dtype=np.int64), _DECIMALS).rows(order)
