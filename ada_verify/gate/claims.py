"""Finds the claims, and computes each one's verdict from its proofs."""

import pkgutil
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Literal

from ada_verify.kernel.verdicts import Verdict
from ada_verify.proofs.chapters import Book
from ada_verify.proofs.failures import explained
from ada_verify.proofs.theorems import Claim, Quotation

_PACKAGE = "ada_verify.symbolic"


@dataclass(frozen=True)
class Entry:
    """`topic` is the first line of the docstring of the file that declares the claim."""

    claim: Claim
    topic: str


def book() -> Book:
    found: Book = import_module(f"{_PACKAGE}.book").BOOK
    return found


@cache
def all_claims() -> dict[str, Entry]:
    """Every claim by its id, in reading order."""
    from ada_verify.gate import built_in_privacy

    package = import_module(_PACKAGE)
    files = [
        module.name.removeprefix(f"{_PACKAGE}.")
        for module in pkgutil.walk_packages(package.__path__, f"{_PACKAGE}.")
    ]
    names = dict.fromkeys([*(name for name in package.READING_ORDER if name in files), *files])
    entries: dict[str, Entry] = {}
    for module in (*(import_module(f"{_PACKAGE}.{name}") for name in names), built_in_privacy):
        topic = (module.__doc__ or module.__name__).partition("\n")[0].rstrip(".")
        for claim in vars(module).values():
            if (
                isinstance(claim, Claim)
                and entries.setdefault(claim.id, Entry(claim, topic)).claim is not claim
            ):
                raise ValueError(f"two claims have the id {claim.id}")
    return entries


# A refuted claim may carry true lemmas that explain it. Otherwise the weakest part decides.
_PRECEDENCE: tuple[Verdict | Literal["cited"], ...] = ("refuted", "cited", "proved")


@dataclass(frozen=True)
class Judgement:
    """`rests_on` are the ids of a cited claim's quotations. `failure` says why the verdict is undecided."""

    verdict: Verdict | Literal["cited", "undecided"]
    rests_on: tuple[str, ...] = ()
    failure: str | None = None


def judge(claim: Claim) -> Judgement:
    verdicts = set()
    for part in claim.parts:
        try:
            verdicts.add("cited" if isinstance(part, Quotation) else part.verdict())
        except Exception as error:  # A broken proof turns its own claim red, and the rest are still judged.
            return Judgement("undecided", failure=f"{part.title}: {explained(error)}")
    if not verdicts:
        return Judgement("undecided", failure="the claim states nothing")
    verdict = next(each for each in _PRECEDENCE if each in verdicts)
    if (verdict == "refuted") != (claim.repair in all_claims()):
        return Judgement("undecided", failure="a refuted claim, and no other, names its repair in the ledger")
    return Judgement(verdict, tuple(sorted(part.id for part in claim.parts if isinstance(part, Quotation))))


def judge_each(claim_ids: Iterable[str]) -> dict[str, Judgement]:
    return {claim_id: judge(all_claims()[claim_id].claim) for claim_id in claim_ids}
