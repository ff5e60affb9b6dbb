"""Notices a mechanism that never answers, or stops answering. Its pass would mean nothing."""

import re
import time
from collections.abc import Hashable

from ada_verify.errors import InputError
from ada_verify.game.outcomes import CRASH, Usage

# Silence is a fault once this many runs in a row got no answer where earlier runs predicted one.
_MISSED_RUNS = 50
# Up to this many answered runs of an analyst could be luck, and are not taken to predict later answers.
_LUCKY_RUNS = 4
# Silence is also a fault once the audit has grown to this many times its size at the last answer. That spans
# several stages, and each of them asks queries at every level, so the analysts are not the cause.
_MOSTLY_SILENT = 8
# Only after this many unanswered calls does an audit stop early. By then a short outage would be over.
_SILENT_CALLS = 60_000
# A replay has at most this many analysts, and a mechanism may rightly turn them all away.
_FEW_ANALYSTS = 5
# Each crash costs a new process, so an audit gives up when its first this many calls have all crashed.
_ONLY_CRASHES = 200
# Where each new process is slow to start, this many crashes are enough.
_ONLY_SLOW_CRASHES = 16
# New processes count as slow once the crashes have gone on for this many seconds.
_CRASHING_SECONDS = 20
_OUTAGE = re.compile(
    r"connect|time[d ]*out|unavailable|unreachable|brokenpipe|socket|urlerror|outage", re.IGNORECASE
)


class NeverAnsweredError(InputError):
    """Every call was refused or raised."""


class SilenceWatch:
    def __init__(self, rounds: int) -> None:
        self.usage, self._start = Usage(), time.monotonic()
        self._since_answered = Usage()
        self._answer_rates: dict[int, float] = {}
        self._missed_runs = 0.0
        self._outages = 0
        self._rounds_to_answer: float = rounds
        # The length of the runs of each analyst that has gone unanswered since the last answer.
        self._unanswered: dict[int, float] = {}

    def add(self, usage: Usage, analyst: Hashable) -> None:
        self.usage += usage
        length = usage.calls / max(usage.runs, 1)
        if usage.answered:
            self._outages += self._missed_runs > _MISSED_RUNS
            self._answer_rates[hash(analyst)] = max(
                usage.answered / usage.calls - _LUCKY_RUNS / usage.runs, 0.0
            )
            self._missed_runs, self._since_answered = 0.0, Usage()
            self._rounds_to_answer, self._unanswered = min(self._rounds_to_answer, length), {}
        else:
            self._since_answered += usage
            self._unanswered[hash(analyst)] = length
            self._missed_runs += usage.runs * self._answer_rates.get(hash(analyst), 0.0)
            self._stop_if_it_only_crashes()

    def _stop_if_it_only_crashes(self) -> None:
        kinds = {raised.kind for raised in self.usage.exceptions}
        is_slow = time.monotonic() - self._start > _CRASHING_SECONDS
        enough = _ONLY_SLOW_CRASHES if is_slow else _ONLY_CRASHES
        if self.usage.calls == self.usage.raised >= enough and kinds == {CRASH}:
            raise NeverAnsweredError(
                f"the mechanism never answered in {self.usage.runs:,} runs: {_instead(self.usage)}. "
                "If it needs a larger table, raise the MIN of --rows"
            )

    def stop_if_long_silent(self) -> None:
        if self._since_answered.calls > _SILENT_CALLS and (self._mostly_silent() or self._fell_silent()):
            self.require_answers()

    def require_answers(self) -> None:
        if self.usage.calls and not self.usage.answered:
            message = f"the mechanism never answered in {self.usage.runs:,} runs: {_instead(self.usage)}"
            if _is_outage(self.usage):
                message += ". That looks like an outage"
            elif max(self._unanswered.values()) < self._rounds_to_answer:
                message += f". No run lasted all {self._rounds_to_answer:,} rounds; more --calls may help"
            raise NeverAnsweredError(message)
        if not (self._mostly_silent() or self._fell_silent()):
            return
        instead = _instead(self._since_answered)
        if self._outages or _is_outage(self._since_answered):
            raise InputError(
                f"the mechanism had an outage, and did not come back: {instead}. Try again once it is up"
            )
        raise InputError(
            f"the mechanism answered only in early runs, and then {instead}. Unless that was an outage, "
            "its state survives from one run to the next: keep every budget, quota and cache in the object "
            "that the factory returns"
        )

    def note(self) -> str | None:
        """What share of the calls raised, and what they said."""
        usage, outage = self.usage, " That looks like an outage, which says nothing of the promise."
        if raised := usage.commonest_exception:
            share = f"{100 * usage.raised / usage.calls:.3g}%"
            times = usage.exceptions[raised]
            text = f"{share} of the calls raised, most often ({times:,} times) {str(raised)!r}."
            return text + outage * bool(self._outages or _is_outage(usage))
        return f"The mechanism stopped answering for a while.{outage}" if self._outages else None

    def _fell_silent(self) -> bool:
        """Whether many expected answers are missing. A mechanism that has come back before gets more time."""
        return self._missed_runs > _MISSED_RUNS and not self._outages

    def _mostly_silent(self) -> bool:
        """Whether it has long been silent, and not just to a few analysts or to those that stop too soon."""
        unanswered, calls = self._unanswered, self.usage.calls
        return calls > _MOSTLY_SILENT * (calls - self._since_answered.calls) and (
            not unanswered.keys().isdisjoint(self._answer_rates)
            or (len(unanswered) > _FEW_ANALYSTS and max(unanswered.values()) >= self._rounds_to_answer)
        )


def _is_outage(usage: Usage) -> bool:
    return bool(usage.commonest_exception and _OUTAGE.search(str(usage.commonest_exception)))


def _instead(usage: Usage) -> str:
    return f"it raised {usage.commonest_exception}" if usage.raised else "it refused every query"
