"""Finds the claims, and computes each one's verdict from its proofs."""

import gc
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
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def book() -> Book:
    found: Book = import_module(f"{_PACKAGE}.book").BOOK
    return found


@cache
def all_claims() -> dict[str, Claim]:
    """Every claim by its id, in reading order."""
    from ada_verify.gate import built_in_privacy

    files = pkgutil.walk_packages(import_module(_PACKAGE).__path__, f"{_PACKAGE}.")
    found: dict[str, Claim] = {}
    for module in (*(import_module(file.name) for file in files), built_in_privacy):
        for claim in vars(module).values():
            if isinstance(claim, Claim) and found.setdefault(claim.id, claim) is not claim:
                raise ValueError(f"two claims have the id {claim.id}")
    return {claim_id: found[claim_id] for claim_id in book().in_reading_order(found)}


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
    # Proofs make millions of terms that are kept, so frequent searches for garbage only waste time.
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        return {claim_id: judge(all_claims()[claim_id]) for claim_id in claim_ids}
    finally:
        gc.set_threshold(*usual)
