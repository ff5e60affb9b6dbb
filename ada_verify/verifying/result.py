"""What `verify` found, as data and as a story."""

from dataclasses import dataclass, fields
from textwrap import fill, indent
from typing import Any, Literal

from ada_verify.auditing.results import AuditResult
from ada_verify.common.notebook import bullets, code, code_block, paragraphs, short_repr, words
from ada_verify.errors import InputError
from ada_verify.notation import latex
from ada_verify.notation.reading.parser import parse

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

    def __repr__(self) -> str:
        return short_repr(self, "verdict", "target", "claim")

    def _repr_markdown_(self) -> str:
        budgets = {r"\varepsilon": self.epsilon, r"\delta": self.delta, r"\rho": self.rho}
        claim = ", ".join(_typeset(letter, formula) for letter, formula in budgets.items() if formula)
        private = " is private against every analyst" * (self.verdict == "proved")
        return paragraphs(
            f"**{self.verdict}:** {code(self.target)}{private}" + f", with {claim}" * bool(claim),
            bullets(map(words, self.coverage)),
            code_block(self._details()),
        )

    def __str__(self) -> str:
        if self.verdict == "proved":
            headline = f"PROVED: {self.target} is private against every analyst, with {self.claim}"
        else:
            headline = f"{self.verdict.upper()}: {self.target}" + f", with {self.claim}" * bool(self.claim)
        return paragraphs("\n".join([headline, *map(_wrapped, self.coverage)]), self._details())

    def _details(self) -> str:
        return paragraphs(
            "" if self.verdict == "proved" else _wrapped(f"Reason: {self.reason}.", ""),
            _section("The code, as it was read", self.paths),
            _section("The proof, which the kernel checked as one theorem", self.proof),
            _section("What the model leaves out", self.left_out),
            _section("What follows for a query that is picked from the transcript", self.consequences),
            f"The audit\n{indent(str(self.audit), '  ')}" if self.audit else "",
        )


def _typeset(letter: str, formula: str) -> str:
    try:
        return f"${letter} = {latex(parse(formula, 'number').term)}$"
    except InputError:  # A parameter of the code may have a name that formulas do not allow.
        return f"${letter}$ = {code(formula)}"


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
