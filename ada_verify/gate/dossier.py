"""Everything that a report says of a claim's proofs, read from the proof objects."""

import inspect
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from ada_verify.gate.claims import Judgement, all_claims, judge
from ada_verify.kernel.terms import as_term
from ada_verify.proofs.outline import Math, Outline, lemmas_used, outline
from ada_verify.proofs.theorems import Fault, Lemma, Quotation, Refutation, declared_lemmas


@dataclass(frozen=True)
class CodeNames:
    """What a mechanism's source calls the `fields` of its state, and each tag's shape of answer."""

    fields: tuple[str, ...]
    shapes: Mapping[int, str]


@dataclass(frozen=True)
class Part:
    """`point` is the witness if the part is `refuted`, and otherwise satisfies the hypotheses.

    `file` holds the proof, and `topic` is the first line of that file's docstring. Only a theorem about
    a mechanism's source has `code`.
    """

    outline: Outline
    refuted: bool
    point: tuple[tuple[Math, Math], ...]
    file: str
    topic: str
    code: CodeNames | None = None


@dataclass(frozen=True)
class Dossier:
    """`lemmas` are all that the parts stand on, each after those that it uses. Titles identify them.

    `uses` are the ids of the claims that hold any of those lemmas as a part.
    """

    id: str
    title: str
    source: str
    idea: str
    comment: str
    fault: Fault | None
    repair: str | None
    judgement: Judgement
    parts: tuple[Part, ...]
    quotations: tuple[Quotation, ...]
    key_lemmas: tuple[Part, ...]
    lemmas: tuple[Part, ...]
    uses: tuple[str, ...]


def dossier(claim_id: str) -> Dossier:
    claim = all_claims()[claim_id]
    judgement = judge(claim)
    argued = [] if judgement.failure else [part for part in claim.parts if not isinstance(part, Quotation)]
    titles = dict.fromkeys(used.note or "" for part in argued for used in lemmas_used(part.proof))
    lemmas = [declared_lemmas[title] for title in titles if declared_lemmas[title] not in argued]
    return Dossier(
        id=claim.id,
        title=claim.title,
        source=claim.source,
        idea=claim.idea,
        comment=claim.comment,
        fault=claim.fault,
        repair=claim.repair,
        judgement=judgement,
        parts=tuple(map(_part, argued)),
        quotations=tuple(part for part in claim.parts if isinstance(part, Quotation)),
        key_lemmas=tuple(_part(lemma) for lemma in claim.key_lemmas if lemma in lemmas),
        lemmas=tuple(map(_part, lemmas)),
        uses=tuple(
            other
            for other, other_claim in all_claims().items()
            if other != claim_id and any(part in lemmas for part in other_claim.parts)
        ),
    )


def source_file(module: str) -> str:
    """The path of a module in the repository, where `symbolic` and `properties` are top-level folders."""
    return re.sub(r"^ada_verify/(?=symbolic/|properties/)", "", module.replace(".", "/")) + ".py"


@cache
def _part(part: Lemma | Refutation) -> Part:
    point = part.witness if isinstance(part, Refutation) else part.example
    module = part.argument.__module__
    return Part(
        outline(part.title, part.statement, part.proof),
        refuted=isinstance(part, Refutation),
        point=tuple((Math.of(variable), Math.of(as_term(value))) for variable, value in point.items()),
        file=source_file(module),
        topic=(inspect.getdoc(sys.modules.get(module)) or module).partition("\n")[0].rstrip("."),
        code=code_names(part.title),
    )


def code_names(title: str) -> CodeNames | None:
    """None unless the lemma with this title is about a built-in mechanism's source."""
    from ada_verify.gate.built_in_privacy import programs_read

    if (program := programs_read.get(title)) is None:
        return None
    fields = tuple(field.variable.label for field in program.state)
    return CodeNames(fields, {path.tag: path.shape for path in program.paths})
