"""Small things that every part of a report says in the same way."""

import re
from collections import Counter
from collections.abc import Iterable

from ada_verify.gate.results import CheckResult
from ada_verify.reporting.document import DisplayedMath, Inline, Link, Paragraph, Strong, listed, say

_SYMBOLS = {
    **dict(zip(["alpha", "beta", "delta", "epsilon", "eps", "eta", "lambda", "mu"], "αβδεεηλμ", strict=True)),
    **dict(zip(["phi", "psi", "rho", "sigma", "tau", "Phi", "Omega"], "φψρστΦΩ", strict=True)),
    **{"<=": "≤", ">=": "≥", "sqrt": "√", "Renyi": "Rényi", "^2": "²", "^3": "³", " - ": " − "},
}
_SPELLED = re.compile(r"<=|>=|\^[23](?![\w.]\w|\d)| - |(?<![\w-])[A-Za-z]+(?![\w-])")


def with_symbols(text: str) -> str:
    """Our own prose, with the symbols that its source spells out. Users' text is left as they wrote it."""
    text = re.sub(r"\bsqrt\(([a-z])\)(?![\w/])", r"√\1", text)
    return _SPELLED.sub(lambda found: _SYMBOLS.get(found[0], found[0]), text)


def prose(text: str) -> list[Inline]:
    """Our own prose, in which LaTeX stands between dollar signs."""
    parts = enumerate(text.split("$"))
    return [DisplayedMath(part) if place % 2 else with_symbols(part) for place, part in parts if part]


def unbroken(text: str) -> str:
    return text.replace(" ", "\u00a0")


def slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower().replace("'", "")))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" + "s" * (count != 1)


def tally(verdicts: Iterable[str]) -> list[Inline]:
    return listed(f"{count} {verdict}" for verdict, count in Counter(verdicts).most_common())


def standing(gate: CheckResult, red: list[Link], *more: Inline) -> Paragraph:
    """The first thing that a reader sees."""
    counts = [*tally(claim.verdict for claim in gate.claims), ". ", *more]
    if red:
        return say(
            Strong("The gate is red."), " Look at ", *listed(red), ". Verdicts: ", *counts, style="bad"
        )
    return say(Strong("The gate is green."), " Verdicts: ", *counts, style="good")
