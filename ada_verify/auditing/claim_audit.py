"""The audit of one claim, in stages of growing size: each searches, and then confirms what it found."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ada_verify.auditing.call_budget import MAX_CALLS, CallBudget
from ada_verify.auditing.confirmation import Confirmation, Doubt
from ada_verify.auditing.promises import Promise
from ada_verify.auditing.results import ClaimResult, rough_count
from ada_verify.auditing.schedule import OPEN_SHARE
from ada_verify.stats.budget import FalseAlarmBudget

# An audit yields between pieces of work, so that another claim may take its turn.
Steps = Iterator[None]

# A stage at the default budget, or beyond it, takes this share of the false-alarm budget that is left.
_LARGEST_SHARE = 0.35
# An earlier stage takes less, by this power of its size, since it can only catch gross faults.
_SHARE_EXPONENT = 0.75
# Even the first stage takes this share.
_SMALLEST_SHARE = 0.01


class ClaimAudit(ABC):
    """An audit may be stopped at any moment, and `result` then says what is known.

    `share` is this claim's part of the default budget. Whoever drives `steps` keeps `spent` up to date.
    """

    def __init__(
        self, call_budget: CallBudget, promise: Promise, budget: FalseAlarmBudget, share: float
    ) -> None:
        self._call_budget, self._budget, self._share = call_budget, budget, share
        self.promise = promise
        self.spent = 0
        self._confirmations: list[Confirmation] = []

    @abstractmethod
    def steps(self) -> Steps:
        """The open phase, of search and confirmation. It ends when no more calls can change the verdict."""

    @abstractmethod
    def closing_steps(self, calls: int) -> Steps:
        """Spend up to this many calls on what has been found, with no more search."""

    def overtime_steps(self, calls: int) -> Steps:
        """Spend up to this many calls beyond a default budget, for as long as the verdict is in doubt."""
        return iter(())

    @abstractmethod
    def _vacuous(self) -> str | None:
        """Why a pass would mean nothing, if it would."""

    @property
    def best(self) -> Confirmation | None:
        """What to report: the latest and simplest violation, or a clear doubt, or the highest bound."""
        tried = [each for each in reversed(self._confirmations) if each.trials]
        if found := next((each for each in tried if each.violated), None):
            return found
        clear = {each: doubt.calls for each, doubt in self._doubts().items() if doubt.clear}
        return min(clear, key=clear.__getitem__) if clear else max(tried, key=self._merit, default=None)

    def _doubts(self) -> dict[Confirmation, Doubt]:
        return {each: doubt for each in self._in_play() if (doubt := each.doubt())}

    def _in_play(self) -> Sequence[Confirmation]:
        """The confirmations that have not been given up."""
        return self._confirmations

    @property
    def violated(self) -> bool:
        return any(each.trials and each.violated for each in self._confirmations)

    def result(self) -> ClaimResult:
        promise, best = self.promise, self.best
        result = ClaimResult(promise.name, str(promise), "undecided", promise.claimed)
        if best is None:
            return replace(
                result, reason="it stopped before any analyst was tested; allow more --calls or --seconds"
            )
        longest = max(self._confirmations, key=lambda each: each.trials)
        detectable = max(longest.detectable(), best.detectable(), best.lower_bound())
        result = best.described(replace(result, lower_bound=best.lower_bound(), detectable=detectable))
        if best.violated:
            return replace(result, verdict="violated")
        if (doubt := self._doubts().get(best)) and doubt.clear:
            return self._undecided(result, doubt)
        if promise.claimed >= detectable:
            return replace(
                result, reason="too few runs to show that much of any mechanism; allow more --calls"
            )
        if reason := self._vacuous():
            return replace(result, reason=reason)
        catchable = min(max(best.catchable(), promise.claimed), detectable)
        limits, neighbours = "\n".join(self._limits()) or None, self._neighbours_tried()
        return replace(
            result, verdict="passed", likely_caught=catchable, limits=limits, neighbours=neighbours
        )

    def _undecided(self, result: ClaimResult, doubt: Doubt) -> ClaimResult:
        # A larger audit searches for longer too, and only its closing phase is sure to go to this doubt.
        needed = self._call_budget.charged + doubt.calls / (1 - OPEN_SHARE)
        if needed > MAX_CALLS:
            return replace(
                result, evidence=doubt.evidence, reason="a violation is likely, but too rare to certify"
            )
        calls = rough_count(needed)
        reason = f"a violation is likely, and about --calls {calls} should certify it"
        return replace(result, evidence=doubt.evidence, reason=reason, calls_needed=calls)

    def _limits(self) -> Iterator[str]:
        """What a pass cannot rule out, besides the neighbours that it did not try."""
        return iter(())

    def _neighbours_tried(self) -> str | None:
        return None

    def _merit(self, confirmation: Confirmation) -> tuple[float, float]:
        return confirmation.lower_bound(), confirmation.trials

    def _false_alarm_for(self, milestone: float, parts: int = 1) -> float:
        """Take one of `parts` equal parts of the false-alarm share of the stage that ends at `milestone`."""
        share = _LARGEST_SHARE * (milestone / self._share) ** _SHARE_EXPONENT
        return self._budget.take(min(_LARGEST_SHARE, max(_SMALLEST_SHARE, share)) / parts)

    def _confirm(self, confirmation: Confirmation, calls: float) -> Steps:
        """Spend this many calls in growing waves, unless the matter is decided sooner."""
        goal = confirmation.calls + max(calls, confirmation.cost)
        while goal - confirmation.calls >= confirmation.cost:
            if confirmation.violated or confirmation.settled:
                return
            wave = max(0.3 * confirmation.calls, calls / 6, 6 * confirmation.cost)
            confirmation.extend(min(wave, goal - confirmation.calls))
            yield
