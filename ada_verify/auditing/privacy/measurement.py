"""One analyst's divergence, measured in this process: learn on some runs, and bound on fresh ones."""

from dataclasses import dataclass

from ada_verify.analysts.privacy.analyst import StabilityAnalyst
from ada_verify.analysts.privacy.runs import play
from ada_verify.analysts.privacy.script import Script
from ada_verify.auditing.events.forecasts import tally_forecast
from ada_verify.auditing.events.learn import learn
from ada_verify.auditing.promises import Promise
from ada_verify.game.contract import Factory
from ada_verify.game.rules import Game


@dataclass(frozen=True)
class MeasuredDivergence:
    """`estimate` is what the learned distinguisher showed on fresh runs. The truth may be higher."""

    estimate: float
    lower_bound: float
    runs: int


def measure_divergence(
    factory: Factory,
    analyst: StabilityAnalyst,
    game: Game,
    promise: Promise,
    *,
    paired_runs: int,
    seed: int,
    false_alarm: float,
) -> MeasuredDivergence:
    """The promise's quantity on this many fresh paired runs, after learning on half as many others."""
    script, learning = Script(analyst, game), max(paired_runs // 2, 3)
    distinguisher = learn(
        play(factory, script, learning, (seed, 1)), [ask.gap for ask in analyst.asks], promise, paired_runs
    ).distinguisher
    tally = distinguisher.tally(play(factory, script, paired_runs, (seed, 2)))
    return MeasuredDivergence(
        max(tally_forecast(distinguisher, promise, tally, 0.0), 0.0),
        distinguisher.lower_bound(promise, tally, false_alarm),
        2 * (learning + paired_runs),
    )
