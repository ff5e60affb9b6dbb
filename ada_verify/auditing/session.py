"""What an audit and a replay share: workers, the call budget, progress, and taking turns among the claims."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from ada_verify.auditing.call_budget import MAX_CALLS, CallBudget, CallsSpent
from ada_verify.auditing.claim_audit import ClaimAudit, Steps
from ada_verify.auditing.results import AuditResult, overall
from ada_verify.auditing.schedule import OPEN_SHARE, cap_for, open_calls
from ada_verify.common.arguments import seconds_in, whole_number
from ada_verify.common.progress import progress_bar
from ada_verify.errors import InputError
from ada_verify.game.contract import Factory, read_only
from ada_verify.game.rules import Game, NeighbourRule
from ada_verify.stats.budget import FalseAlarmBudget
from ada_verify.stats.seeds import Purpose
from ada_verify.targets.guard import usual_arithmetic
from ada_verify.targets.loading import Target
from ada_verify.targets.run_options import RunOptions
from ada_verify.targets.watchdog import OutOfTime
from ada_verify.targets.workers import Workers

DEFAULT_FALSE_ALARM = 1e-4
_LEAST_FALSE_ALARM = 1e-100
# The closing phase has a fixed number of calls. It is cut off only at this multiple of the time.
_OVERRUN = 1.5
# This many more seconds are allowed before that cut, since a short audit's timing is uneven.
_SPARE_SECONDS = 3


@dataclass(frozen=True)
class Session:
    """An audit of tables has no game, only the `neighbours`.

    `spare_calls` may be made beyond `calls`, for as long as a verdict is in doubt and there is time.
    """

    target: Target
    game: Game | None
    neighbours: NeighbourRule
    calls: int
    seconds: float | None
    false_alarm: float
    options: RunOptions
    spare_calls: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "calls", whole_number("calls", self.calls, 1, MAX_CALLS))
        if self.seconds is not None:
            object.__setattr__(self, "seconds", seconds_in("seconds", self.seconds))
        object.__setattr__(self, "false_alarm", require_chance(self.false_alarm))

    def run(
        self, purpose: Purpose, openers: Sequence[Callable[[CallBudget, FalseAlarmBudget], ClaimAudit]]
    ) -> tuple[AuditResult, list[ClaimAudit]]:
        """Open an audit of each claim, with an equal share of the false-alarm budget, and pursue them."""
        bar = progress_bar("auditing", total=self.calls, unit="calls", shown=self.options.progress)
        with bar, self._workers(purpose) as workers, usual_arithmetic():
            soft, end, hard = self._deadlines(workers)
            workers.start_phase()
            call_budget = CallBudget(
                partial(workers.map, deadline=soft),
                cap=open_calls(self.calls),
                rounds=self.game.k if self.game else 1,
                seed=self.options.seed,
                on_charge=partial(self._advance, bar, time.monotonic()),
            )
            budgets = FalseAlarmBudget(self.false_alarm).split(len(openers))
            audits = [opener(call_budget, budget) for opener, budget in zip(openers, budgets, strict=True)]
            pending = {audit: audit.steps() for audit in audits}
            timed = not _take_turns(pending, call_budget)
            call_budget.cap = cap_for(call_budget.charged) if timed else self.calls
            call_budget.runner = partial(workers.map, deadline=hard)
            workers.start_phase()
            left = (call_budget.cap - call_budget.charged) // max(len(pending), 1)
            in_time = _take_turns({audit: audit.closing_steps(left) for audit in pending}, call_budget)
            notes = [] if in_time else ["The mechanism slowed down, so no --calls repeats this run."]
            if in_time and not timed and self.spare_calls and pending:
                call_budget.cap += self.spare_calls
                call_budget.runner = partial(workers.map, deadline=end)
                workers.start_phase()
                left = (call_budget.cap - call_budget.charged) // len(pending)
                ended = _take_turns({audit: audit.overtime_steps(left) for audit in pending}, call_budget)
                if call_budget.charged > self.calls:
                    grew = f"The budget grew beyond {self.calls:,} calls while the verdict was in doubt"
                    notes.append(f"{grew}." if ended else f"{grew}, until time ran out.")
            if not call_budget.charged:
                # However small the budget, a target that cannot be built is bad input.
                with suppress(OutOfTime):
                    list(call_budget.runner([partial(_build, self.game) if self.game else callable]))
            # A mechanism that never answers is bad input, unless its exceptions already show a violation.
            if call_budget.usage.answered or not any(audit.violated for audit in audits):
                call_budget.watch.require_answers()
            claims, usage = tuple(audit.result() for audit in audits), call_budget.usage
        notes += filter(None, [call_budget.watch.note()])
        result = AuditResult(
            verdict=overall([claim.verdict for claim in claims]),
            claims=claims,
            target=self.target.name,
            params=dict(self.target.params),
            n=self.game.n if self.game else None,
            k=self.game.k if self.game else None,
            neighbours=self.neighbours,
            calls=usage.calls,
            runs=usage.runs,
            answered=usage.answered,
            refused=usage.refused,
            raised=usage.raised,
            seed=self.options.seed,
            false_alarm=self.false_alarm,
            repeat_with_calls=call_budget.cap if timed and in_time else None,
            notes=tuple(notes),
            commonest_exception=str(usage.commonest_exception) if usage.raised else None,
        )
        return result, audits

    def _advance(self, bar: Any, start: float, calls: int) -> None:
        """Under `seconds`, the total is the calls that fit in that time at the speed so far."""
        if self.seconds is not None:
            elapsed = max(time.monotonic() - start, 1e-3)
            bar.total = min(self.calls, int((bar.n + calls) * max(self.seconds / elapsed, 1)))
        bar.update(calls)

    def _deadlines(self, workers: Workers) -> tuple[float | None, float | None, float | None]:
        """When the open phase ends, when spare calls do, and when even the closing phase is cut off."""
        if self.seconds is None:
            return None, None, None
        list(workers.map([callable]))  # The clock starts once the target has been imported.
        now = time.monotonic()
        return (
            now + OPEN_SHARE * self.seconds,
            now + self.seconds,
            now + _OVERRUN * self.seconds + _SPARE_SECONDS,
        )

    def _workers(self, purpose: Purpose) -> Workers:
        # The workers seed `random` and `np.random` from this, and a replay must not repeat the audit's draws.
        seed = int(np.random.SeedSequence([self.options.seed, purpose]).generate_state(1, np.uint64)[0])
        return Workers(self.target, replace(self.options, seed=seed))


def require_chance(false_alarm: object) -> float:
    if not (isinstance(false_alarm, Real) and _LEAST_FALSE_ALARM <= float(false_alarm) < 1):
        raise InputError(f"false-alarm must be a chance from 1e-100 to below 1, not {false_alarm!r}")
    return float(false_alarm)


def _build(game: Game, factory: Factory) -> None:
    sample = read_only(np.arange(game.n) % 2)  # These are valid both as records and as labels.
    game.kind.reply_method(factory(sample, np.random.default_rng(0)))


def _take_turns(pending: dict[ClaimAudit, Steps], call_budget: CallBudget) -> bool:
    """The claim with the fewest calls goes next, and leaves `pending` when done. False if time ran out."""
    while pending:
        audit, before = min(pending, key=lambda each: each.spent), call_budget.charged
        try:
            next(pending[audit])
        except StopIteration:
            del pending[audit]
        except (CallsSpent, OutOfTime) as stop:
            return isinstance(stop, CallsSpent)
        finally:
            audit.spent += call_budget.charged - before
        if not audit.violated:
            call_budget.watch.stop_if_long_silent()
    return True
