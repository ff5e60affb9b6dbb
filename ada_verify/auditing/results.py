"""What an audit found, as data and as a story."""

from dataclasses import asdict, dataclass
from textwrap import dedent, indent
from typing import Any, Literal, TypeAlias

from ada_verify.auditing.promises import PromiseName
from ada_verify.common.notebook import code, code_block, paragraphs, short_repr, words
from ada_verify.game.rules import NeighbourRule

Verdict: TypeAlias = Literal["violated", "passed", "undecided"]

_OTHER_PROMISES = {
    "replace": (
        "Neighbours here differ by replacing a record. An add/remove promise may double under replacement\n"
        "(epsilon and mu double, and rho grows fourfold)."
    ),
    "add-remove": "Neighbours here differ in size. If the size is public, use --neighbours replace.",
}


@dataclass(frozen=True)
class ClaimResult:
    """One claim. For accuracy, the quantity is the chance of an error above alpha, and `claimed` is beta.

    `lower_bound` is certified, and `detectable` is the largest bound that the runs made could have certified.
    A pass states its `limits` and its `neighbours`. `likely_caught` is only about the event that was tested:
    had that shown this value, it would likely have been caught. A claim that seems violated but is undecided
    has the `evidence`, and the `calls_needed` to certify it if any budget could.
    The other fields describe the counterexample or, without one, the strongest analyst found: its plain
    `estimate` of the quantity, and the share of its fresh `runs` in which the event occurred on each sample.
    """

    name: PromiseName
    statement: str
    verdict: Verdict
    claimed: float
    lower_bound: float = 0.0
    detectable: float = 0.0
    reason: str | None = None
    estimate: float | None = None
    runs: int = 0
    samples: str | None = None
    analyst: str | None = None
    event: str | None = None
    frequencies: tuple[float, ...] = ()
    mean_error: float | None = None
    likely_caught: float | None = None
    neighbours: str | None = None
    limits: str | None = None
    evidence: str | None = None
    calls_needed: int | None = None

    def __str__(self) -> str:
        bound = _told_apart(self.lower_bound, self.claimed)
        if self.verdict == "violated":
            lines = [f"VIOLATED: the claim is {self.statement}, and the truth is at least {bound}"]
            return "\n".join(lines + self._counterexample())
        why = f"{self.reason}" if self.verdict == "undecided" else "no violation found"
        heading = f"{self.verdict.upper()}: {self.statement}: {why}"
        bound += "" if self.estimate is None else f" (estimate {self.estimate:.3g})"
        if self.evidence:
            doubt = _labelled({"evidence": self.evidence, "lower bound": bound})
            return "\n".join([heading, *doubt, *self._counterexample()])
        facts = {
            "lower bound": bound,
            "detectable": f"{self.detectable:.3g}, the largest bound that these runs could have shown",
            "limits": self.limits,
            "mean error": self._mean_error(),
            "neighbours": self.neighbours,
            "strongest": self.analyst,
        }
        return "\n".join([heading, *_labelled(facts)])

    def _mean_error(self) -> str | None:
        return None if self.mean_error is None else f"{self.mean_error:.3g}, taking the largest of each run"

    def _counterexample(self) -> list[str]:
        each = self.runs // max(len(self.frequencies), 1)
        counts = [
            f"{round(share * each):,} of {each:,} fresh runs ({100 * share:.3g}%)"
            for share in self.frequencies
        ]
        played_on = "sample" if self.analyst else "table"
        if len(counts) == 2:
            counts = [f"{counts[0]} on the first {played_on}", f"{counts[1]} on the second"]
        facts = {
            "population" if self.name == "accuracy" else f"{played_on}s": self.samples,
            "analyst": self.analyst,
            "event": self.event,
            "occurred in": "\n".join(counts),
            "mean error": self._mean_error(),
        }
        return _labelled(facts)


@dataclass(frozen=True)
class AuditResult:
    """The verdict on all claims: the chance that any lower bound is too high is at most `false_alarm`.

    `calls` counts the answers asked for, in search and confirmation, and is `answered + refused + raised`.
    If `seconds` stopped the audit, `repeat_with_calls` is the `calls` argument that gives the same result.
    `command` repeats or replays it from the command line, if the target has a name there.
    An audit of tables has no `n` or `k`.
    """

    verdict: Verdict
    claims: tuple[ClaimResult, ...]
    target: str
    params: dict[str, Any]
    n: int | None
    k: int | None
    calls: int
    runs: int
    answered: int
    refused: int
    raised: int
    seed: int
    false_alarm: float
    repeat_with_calls: int | None = None
    command: str | None = None
    notes: tuple[str, ...] = ()
    commonest_exception: str | None = None
    neighbours: NeighbourRule = "replace"

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def title(self) -> str:
        params = ", ".join(f"{name}={value}" for name, value in self.params.items())
        game = f"{self.neighbours} neighbours" if self.n is None else f"n = {self.n:,}, k = {self.k:,}"
        return f"{self.target}{f' ({params})' if params else ''}, {game}"

    def __repr__(self) -> str:
        return short_repr(self, "verdict", "target", "calls")

    def _repr_markdown_(self) -> str:
        parts = [f"**{self.verdict}:** {code(self.title)}"]
        for claim in self.claims:
            heading, _, facts = str(claim).partition("\n")
            parts += [words(heading), facts and code_block(dedent(facts))]
        return paragraphs(*parts, code_block(self._closing()))

    def __str__(self) -> str:
        return "\n\n".join([self.title, *map(str, self.claims), self._closing()])

    def _closing(self) -> str:
        unanswered = (
            f" ({self.refused:,} refused, {self.raised:,} raised)" if self.refused or self.raised else ""
        )
        closing = [
            f"{self.calls:,} calls{unanswered} in {self.runs:,} runs, with seed {self.seed}. "
            f"The chance of a false alarm is at most {self.false_alarm:g}.",
            *self.notes,
        ]
        if self.repeat_with_calls is not None:
            closing.append(f"In place of --seconds, --calls {self.repeat_with_calls} repeats this run.")
        if any(claim.verdict == "violated" and claim.name != "accuracy" for claim in self.claims):
            closing.append(_OTHER_PROMISES[self.neighbours])
        if self.verdict == "violated" and self.command:
            closing.append(f"To replay it: {self.command}")
        return "\n".join(closing)


def overall(verdicts: list[Verdict]) -> Verdict:
    return "violated" if "violated" in verdicts else "undecided" if "undecided" in verdicts else "passed"


def rough_count(count: float) -> int:
    """The count rounded to two significant digits."""
    return int(float(f"{count:.2g}"))


def _labelled(facts: dict[str, str | None]) -> list[str]:
    return [f"  {label:<13}{indent(text, ' ' * 15).lstrip()}" for label, text in facts.items() if text]


def _told_apart(bound: float, claimed: float) -> str:
    """The bound, with as many digits as it takes to show on which side of the claim it lies."""
    texts = (f"{bound:.{digits}g}" for digits in range(3, 18))
    return next(text for text in texts if (float(text) > claimed) == (bound > claimed))
