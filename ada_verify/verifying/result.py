"""What `verify` found, as data and as a story."""

from dataclasses import dataclass, fields
from textwrap import fill, indent
from typing import Any, Literal

from ada_verify.auditing.results import AuditResult

_WIDTH = 100


@dataclass(frozen=True)
class VerifyResult:
    """The verdict on `claim`, for all values of n, k and `parameters` that satisfy `given`.

    The other `params` are fixed. `epsilon`, `delta` and `rho` are the claim's formulas, and `claim` is None
    if none was given and none was found. `file` and `line` are where the reading or the proof failed.
    `paths`, `proof`, `left_out` and `consequences` are lines of text. `audit` is the one that found a
    violation, or else the one that came closest.
    """

    verdict: Literal["proved", "violated", "undecided"]
    claim: str | None
    reason: str
    target: str
    params: dict[str, Any]
    parameters: tuple[str, ...]
    given: tuple[str, ...]
    public: str
    epsilon: str | None = None
    delta: str | None = None
    rho: str | None = None
    file: str | None = None
    line: int | None = None
    paths: tuple[str, ...] = ()
    proof: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    consequences: tuple[str, ...] = ()
    audit: AuditResult | None = None

    def to_json(self) -> dict[str, Any]:
        shallow = {each.name: getattr(self, each.name) for each in fields(self)}
        return shallow | {"audit": self.audit and self.audit.to_json()}

    @property
    def coverage(self) -> list[str]:
        """What the claim is about, in a line each."""
        free = {*self.parameters, *(name.removesuffix("_parameter") for name in self.parameters)}
        fixed = [f"{name} = {value!r}" for name, value in self.params.items() if name not in free]
        whole = [name for name, value in self.params.items() if name in free and type(value) is int]
        return [
            f"for all {', '.join(['n', 'k', *self.parameters])} with {', '.join(self.given)}",
            *[f"with {', '.join(whole)} whole only, as written in --param; 1.0 would stand for real values"]
            * bool(whole),
            *[f"with {', '.join(fixed)} fixed"] * bool(fixed),
            *[f"for a change in any record but the first {self.public}"] * (self.public != "0"),
        ]

    def __str__(self) -> str:
        if self.verdict == "proved":
            headline = f"PROVED: {self.target} is private against every analyst, with {self.claim}"
        else:
            headline = f"{self.verdict.upper()}: {self.target}" + f", with {self.claim}" * bool(self.claim)
        parts = [
            "\n".join([headline, *(_wrapped(line) for line in self.coverage)]),
            "" if self.verdict == "proved" else _wrapped(f"Reason: {self.reason}.", ""),
            _section("The code, as it was read", self.paths),
            _section("The proof, which the kernel checked as one theorem", self.proof),
            _section("What the model leaves out", self.left_out),
            _section("What follows for a query that is picked from the transcript", self.consequences),
            f"The audit\n{indent(str(self.audit), '  ')}" if self.audit else "",
        ]
        return "\n\n".join(filter(None, parts))


def _section(title: str, lines: tuple[str, ...]) -> str:
    return "\n".join([title, *map(_wrapped, lines)]) if lines else ""


def _wrapped(line: str, margin: str = "  ") -> str:
    hanging = margin + " " * (len(line) - len(line.lstrip()) + len(margin))
    return fill(
        line,
        _WIDTH,
        initial_indent=margin,
        subsequent_indent=hanging,
        break_long_words=False,
        break_on_hyphens=False,
    )
