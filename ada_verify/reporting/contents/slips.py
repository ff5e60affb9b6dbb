"""The statements that are false as written, each beside its repair."""

from collections.abc import Iterator, Mapping, Sequence

from ada_verify.gate.dossier import Dossier
from ada_verify.reporting.contents.claims import FAULTS, claim_link, witness
from ada_verify.reporting.contents.proofs import expound
from ada_verify.reporting.contents.wording import with_symbols
from ada_verify.reporting.document import Badge, Block, Pair, Strong, listed, say


def faults_by_kind(dossiers: Sequence[Dossier]) -> Iterator[Block]:
    for fault, (_, name) in FAULTS.items():
        if links := [claim_link(dossier.id) for dossier in dossiers if dossier.fault == fault]:
            yield say(Strong(f"{name.capitalize()}:"), " ", *listed(links), ".")


def beside_its_repair(dossier: Dossier, by_id: Mapping[str, Dossier]) -> Iterator[Block]:
    """The first false statement of the claim with its witness, and the claim that it was meant to be."""
    for part in [part for part in dossier.parts if part.refuted][:1]:
        written = [say(Strong("As written:")), *expound(part.outline).statement, *witness(part)]
        yield Pair(written, list(_repair(by_id.get(dossier.repair or ""))), contrasted=True)


def _repair(repair: Dossier | None) -> Iterator[Block]:
    if repair is None:
        return
    yield say(Strong("Repair:"), " ", claim_link(repair.id), " ", Badge(repair.judgement.verdict))
    yield from (say(with_symbols(quotation.words)) for quotation in repair.quotations)
    for part in () if repair.quotations else repair.parts:
        yield from expound(part.outline).statement
