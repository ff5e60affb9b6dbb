"""Generated analysts against a user's mechanism, measured by the bounds that were derived for its noise."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from ada_verify.analysts.accuracy.attack import Attack
from ada_verify.analysts.accuracy.grammar import Ask, Feature, Repeat
from ada_verify.analysts.accuracy.populations import OnCube
from ada_verify.errors import InputError, described
from ada_verify.game.contract import Factory
from ada_verify.gate.harness.accuracy import AccuracyCase, Run, contests
from ada_verify.gate.harness.estimated import EstimatedProperty
from ada_verify.gate.harness.experiments import Experiment, Mean
from ada_verify.gate.harness.privacy import PrivacyCase, divergence, duels, plain_duels
from ada_verify.gate.harness.result import PropertyResult

_EXAMPLES = 8
# How many answers confirm a case, at up to 1,000 records.
_KL_ANSWERS, _ERROR_ANSWERS = 100_000, 12_000
# A confidence bound needs a range, so each run's error is cut off at this many times the bound.
_CUT_OFF = 4
# Epsilon is tested at this delta, and the tail at this beta. Much rarer events would need far more runs.
RISK = Fraction(1, 20)


def largest_error_in(run: Run) -> float:
    return run.transcript.largest_error("each")


def _largest_noise_in(run: Run) -> float:
    means = np.array([query(run.sample).mean() for query in run.queries])
    distances = np.abs(run.transcript.reported - means)[run.transcript.answered]
    return float(np.nan_to_num(distances, nan=np.inf).max(initial=0))


def plain_contest(n: int, k: int) -> AccuracyCase:
    """An analyst who is sure to ask all k queries, about features that half the records have."""
    return AccuracyCase(n, k, Attack(OnCube(k), (Repeat((Ask(Feature(0.5)),)),)))


@dataclass(frozen=True)
class NoiseTests:
    """`bounds` has the values at this n and k: "kl", and any of "error", "noise", "epsilon" and "tail"."""

    name: str
    n: int
    k: int
    bounds: dict[str, float]

    def tasks(self, *, seed: int, false_alarm: float) -> list[Callable[[Factory], PropertyResult]]:
        # A search that does not shrink spends half of what it is given, so five of them spend 5/6 in all.
        return [partial(self._run, kind, seed, false_alarm / 3) for kind in self.bounds]

    def would_catch(self, faulty: Factory, *, seed: int, false_alarm: float) -> bool:
        """Whether the test of the KL divergence fails this mechanism. With too few runs it fails none."""
        test = self._property("kl", faulty)
        return not test.measure(test.known[0], seed=seed, false_alarm=false_alarm / 6).passed

    def _property(self, kind: str, mechanism: Factory) -> EstimatedProperty:
        bound, risk = self.bounds[kind], float(RISK)

        def transcript_kl(case: PrivacyCase) -> Experiment:
            """On neighbouring samples, the transcripts' KL divergence is at most the derived bound."""
            return divergence("kl", case, mechanism, at_most=bound)

        def largest_error(case: AccuracyCase) -> Experiment:
            """The expected largest error against the population is at most the derived bound."""
            return _mean("E[largest error]", case, mechanism, largest_error_in, bound)

        def largest_noise(case: AccuracyCase) -> Experiment:
            """The expected largest distance from a sample mean is at most that bound's part for the noise."""
            return _mean("E[largest noise]", case, mechanism, _largest_noise_in, bound)

        def transcript_epsilon(case: PrivacyCase) -> Experiment:
            """On neighbouring samples, the transcripts are as close as the derived epsilon says."""
            return divergence("epsilon", case, mechanism, at_most=bound, delta=risk)

        def large_error(case: AccuracyCase) -> Experiment:
            """The largest error exceeds the derived level with probability at most beta."""
            draw = case.draws(mechanism, lambda run: float(not largest_error_in(run) <= bound))
            return Mean(quantity=f"P[largest error > {bound:.3g}]", draw=draw, bound=risk)

        n, k = self.n, self.k
        tests: dict[str, tuple[Any, ...]] = {
            "kl": ("kl", transcript_kl, duels((n, k)), plain_duels(n, k), _KL_ANSWERS),
            "error": ("error", largest_error, contests((n, k)), [plain_contest(n, k)], _ERROR_ANSWERS // 4),
            "noise": ("error", largest_noise, contests((n, k)), [plain_contest(n, k)], _ERROR_ANSWERS),
            "epsilon": ("epsilon", transcript_epsilon, duels((n, k)), plain_duels(n, k), _KL_ANSWERS // 4),
            "tail": ("tail", large_error, contests((n, k)), [plain_contest(n, k)], _ERROR_ANSWERS // 4),
        }
        claim, statement, cases, known, answers = tests[kind]
        runs = max(answers * 1000 // (k * max(n, 1000)), 200)
        known = [{"case": case} for case in known]
        return EstimatedProperty(
            f"{self.name}-{claim}", statement, {"case": cases}, _EXAMPLES, known, max(runs // 80, 12), runs
        )

    def _run(self, kind: str, seed: int, false_alarm: float, mechanism: Factory) -> PropertyResult:
        test = self._property(kind, mechanism)
        result = partial(PropertyResult, f"{self.name}-{test.name}", test.claim, test.description)
        try:
            return result(test.search(seed=seed, false_alarm=false_alarm, shrink=False)[1])
        except InputError:
            raise
        except Exception as failure:  # A mechanism that raises or stays silent fails its test.
            return result(None, described(failure))


def _mean(
    quantity: str, case: AccuracyCase, mechanism: Factory, statistic: Callable[[Run], float], bound: float
) -> Mean:
    most = _CUT_OFF * bound
    draw = case.draws(mechanism, lambda run: min(statistic(run), most))
    return Mean(quantity=quantity, draw=draw, within=(0, most), bound=bound)
