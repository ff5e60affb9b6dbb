"""Plays one script against a mechanism many times, on several samples with the same randomness."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ada_verify.analysts.privacy.grammar import Memory, PairQuery, Round
from ada_verify.analysts.privacy.script import Script, submitted
from ada_verify.errors import InputError
from ada_verify.game.batches import ask_alone, ask_together
from ada_verify.game.contract import Factory, QueryFunction, Records, Values, is_batched
from ada_verify.game.coupling import take_turns
from ada_verify.game.outcomes import read_batch
from ada_verify.game.transcripts import (
    ANSWERED,
    REFUSED,
    SCALARS,
    LeafKey,
    Recorder,
    Transcripts,
    decimals_for,
)
from ada_verify.stats.seeds import Seed

# A branch compares with its threshold plus this, so that an answer's low bits cannot decide a tie.
_MARGIN = 1.23e-12
# An adaptive batch holds a value for each run and record, so it is cut to at most this many values.
_BATCH_ENTRIES = 1_000_000


def play(
    factory: Factory,
    script: Script,
    runs: int,
    seed: int | Seed,
    columns: Sequence[LeafKey] | None = None,
    samples: Sequence[Records] | None = None,
) -> Transcripts:
    """`runs` runs on each sample, by default the two neighbours. The rows hold one sample after another.

    The i-th runs of all samples get a generator in the same state, independent of all other runs'.
    Unless only some `columns` are wanted, answers with many leaves may allow fewer runs.
    """
    samples = script.samples if samples is None else samples
    if is_batched(factory) and not (script.game.leaderboard or script.batch_sizes):
        # An exception stops a whole batch, so it would seem to come from one sample alone. If a batch raises,
        # all the runs are played again in the plain form.
        with suppress(_BatchRaised):
            played = _play_batched(factory, script, runs, seed, samples)
            return played if columns is None else _with_columns(played, columns)
    return _play_plain(factory, script, runs, seed, samples, Recorder(columns, lambda: script.addresses))


class _BatchRaised(Exception):
    pass


class _Recollection:
    """The `Memory` of one run, on floats, or of a batch, on arrays. NaN stands for no answer."""

    def __init__(self) -> None:
        self.first: Any = np.nan
        self.last: Any = np.nan
        self.change: Any = np.nan
        self._total: Any = 0.0
        self._rounds = 0

    def add(self, answer: Any) -> None:
        self.first = self.first if self._rounds else answer
        self.change, self.last = answer - self.last, answer
        self._total, self._rounds = self._total + answer, self._rounds + 1

    def exceeds(self, memory: Memory, threshold: float) -> Any:
        if memory == "mean":
            return self._rounds > 0 and self._total / self._rounds > threshold + _MARGIN
        return getattr(self, memory) > threshold + _MARGIN


def _play_plain(
    factory: Factory,
    script: Script,
    runs: int,
    seed: int | Seed,
    samples: Sequence[Records],
    recorder: Recorder,
) -> Transcripts:
    asked: list[int] = []
    prepare = _run_with_batches if script.batch_sizes else _adaptive_run if script.adaptive else _fixed_run
    question_all = prepare(script, recorder, asked)

    def run(index: int, rng: np.random.Generator) -> None:
        question_all(factory(samples[index], rng))

    order = take_turns(run, len(samples), runs, seed, recorder)
    numbers = np.broadcast_to(
        np.array(asked).reshape(-1, len(script.rounds)), (len(order), len(script.rounds))
    )
    return recorder.transcripts(numbers, decimals_for(script.game.n)).rows(order)


# A run puts all its questions to one mechanism.
_Run = Callable[[Any], None]


def _fixed_run(script: Script, recorder: Recorder, asked: list[int]) -> _Run:
    """A run without branches. Most time is spent here, so plain numbers are only stored, and read later."""
    asks = [step for step in script.rounds if isinstance(step, PairQuery)]
    questions = [script.question(ask, index) for index, ask in enumerate(asks)]
    asked.extend(script.numbers[ask] for ask in asks)
    add_scalar, leaderboard = recorder.add_scalar, script.game.leaderboard

    def run(mechanism: Any) -> None:
        reply = script.game.kind.reply_method(mechanism)
        for question in map(submitted, questions) if leaderboard else questions:
            try:
                answer = reply(question)
            except Exception as error:
                recorder.add_exception(error)
            else:
                if type(answer) in SCALARS or answer is None:
                    add_scalar(answer)
                else:
                    recorder.add(answer)

    return run


def _compiled(script: Script, step: Round, index: int) -> tuple[Any, ...]:
    """A round as tuples: (query number, question), or (memory, threshold, then, otherwise).

    As a nested function that calls itself, it would keep large samples alive until garbage is collected.
    """
    if isinstance(step, PairQuery):
        return script.numbers[step], script.question(step, index)
    return step.memory, step.above, *(_compiled(script, each, index) for each in (step.then, step.otherwise))


def _chosen(script: Script, step: Round, recollection: _Recollection) -> Any:
    """The number of the query that each run of a batch asks."""
    if isinstance(step, PairQuery):
        return script.numbers[step]
    branches = (_chosen(script, each, recollection) for each in (step.then, step.otherwise))
    return np.where(recollection.exceeds(step.memory, step.above), *branches)


def _adaptive_run(script: Script, recorder: Recorder, asked: list[int]) -> _Run:
    rounds = [_compiled(script, step, index) for index, step in enumerate(script.rounds)]
    leaderboard = script.game.leaderboard

    def run(mechanism: Any) -> None:
        reply, recollection = script.game.kind.reply_method(mechanism), _Recollection()
        for node in rounds:
            number, question = _resolved(node, recollection)
            asked.append(number)
            try:
                answer = reply(submitted(question) if leaderboard else question)
            except Exception as error:
                recorder.add_exception(error)
                recollection.add(np.nan)
            else:
                recollection.add(recorder.add(answer))

    return run


def _resolved(node: tuple[Any, ...], recollection: _Recollection) -> tuple[Any, ...]:
    """The query that a compiled round asks after these answers, as its number and its question."""
    while len(node) == 4:
        node = node[2] if recollection.exceeds(node[0], node[1]) else node[3]
    return node


def _run_with_batches(script: Script, recorder: Recorder, asked: list[int]) -> _Run:
    """A run in which some queries go to `answer_many` together. Each of them is a round of its own."""
    rounds = [_compiled(script, step, index) for index, step in enumerate(script.rounds)]

    def run(mechanism: Any) -> None:
        reply, recollection, waiting = script.game.kind.reply_method(mechanism), _Recollection(), iter(rounds)
        for size in script.batch_sizes or ():
            chosen = [_resolved(node, recollection) for node in islice(waiting, size or 1)]
            asked.extend(number for number, _ in chosen)
            questions = [question for _, question in chosen]
            outcomes = ask_together(mechanism, questions) if size else ask_alone(reply, *questions)
            if isinstance(outcomes, Exception):
                for _ in questions:
                    recorder.add_exception(outcomes)
                    recollection.add(np.nan)
            else:
                for answer in outcomes:
                    recollection.add(recorder.add(answer))

    return run


def _with_columns(played: Transcripts, columns: Sequence[LeafKey]) -> Transcripts:
    """Only the wanted columns. A batch answers flat tuples, so the leaf `answer[i]` is its number i."""
    parts = played.values.shape[2]
    positions: dict[LeafKey, int] = {f"answer[{index}]": index for index in range(parts)}
    chosen = [played.column(positions.get(column, column)) for column in columns]
    return replace(played, values=np.stack(chosen, axis=2), columns=tuple(columns))


def _play_batched(
    factory: Factory, script: Script, runs: int, seed: int | Seed, samples: Sequence[Records]
) -> Transcripts:
    most = max(1, _BATCH_ENTRIES // script.game.n) if script.adaptive else runs
    sizes = [min(most, runs - done) for done in range(0, runs, most)]
    rngs = [np.random.default_rng(seed) for _ in samples]
    batches = [
        _play_batch(factory(sample, rng, runs=size), script, size)
        for sample, rng in zip(samples, rngs, strict=True)
        for size in sizes
    ]
    if any(rng.bit_generator.state != rngs[0].bit_generator.state for rng in rngs):
        raise InputError(
            "the batched mechanism draws more or fewer random numbers depending on the data; "
            "draw for every run and then select, or remove `batched = True`"
        )
    values = _stacked([batch.values for batch in batches], axis=0)
    return Transcripts(
        values,
        np.concatenate([batch.marks for batch in batches]),
        np.concatenate([batch.asked for batch in batches]),
        decimals_for(script.game.n),
        tuple(range(values.shape[2])),
    )


def _play_batch(mechanism: Any, script: Script, runs: int) -> Transcripts:
    reply, asks = script.game.kind.reply_method(mechanism), list(script.numbers)
    recollection = _Recollection()
    marks, asked = np.empty((2, runs, len(script.rounds)), dtype=np.int64)
    columns: list[Values] = []

    for index, step in enumerate(script.rounds):
        asked[:, index] = choices = _chosen(script, step, recollection)
        wanted, which = (
            ([choices], 0) if isinstance(step, PairQuery) else np.unique(choices, return_inverse=True)
        )
        try:
            answer = reply(
                _one_query_a_run([script.question(asks[number], index) for number in wanted], which)
            )
        except Exception as error:
            raise _BatchRaised from error
        numbers, refused = read_batch(answer, runs)
        numbers[:, refused], marks[:, index] = np.nan, np.where(refused, REFUSED, ANSWERED)
        columns.append(numbers.T[:, None, :])
        if script.adaptive:
            with np.errstate(invalid="ignore"):
                recollection.add(numbers[0])
    return Transcripts(_stacked(columns, axis=1), marks, asked, 0)


def _one_query_a_run(queries: list[QueryFunction], which: Any) -> QueryFunction:
    def query(records: ArrayLike) -> Values:
        if len(queries) == 1:
            return queries[0](records)[None]
        return np.asarray(np.stack([each(records) for each in queries])[which])

    return query


def _stacked(blocks: list[Values], axis: int) -> Values:
    """Blocks of values joined, with NaN where an answer had fewer parts than the longest."""
    parts = max(block.shape[2] for block in blocks)
    return np.concatenate(
        [
            block
            if block.shape[2] == parts
            else np.pad(block, [(0, 0), (0, 0), (0, parts - block.shape[2])], constant_values=np.nan)
            for block in blocks
        ],
        axis=axis,
    )
