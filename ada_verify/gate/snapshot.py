"""What the claims and their definitions say, as one text, so that a weakened theorem shows in a diff.

`python -m ada_verify.gate.snapshot` writes it to symbolic/statements.txt.
"""

from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from importlib import resources
from itertools import chain
from pathlib import Path

from ada_verify.gate.claims import all_claims
from ada_verify.kernel.syntax import definitions
from ada_verify.kernel.terms import Term
from ada_verify.notation import text
from ada_verify.notation.reading import constructs
from ada_verify.proofs.theorems import Lemma, Quotation, Refutation, declared_lemmas

_SYMBOLIC = "ada_verify.symbolic"
_PREFACE = """\
Every claim's statement, the theorems behind a user's mechanism table, and every definition that these or a
user's statement can use. Review each change to this file.
To write it again: python -m ada_verify.gate.snapshot
A code in brackets is a digest of the term itself. It also covers what is not printed, such as sorts."""


def snapshot_path() -> Path:
    return Path(str(resources.files(_SYMBOLIC))) / "statements.txt"


def snapshot() -> str:
    groups = {f"claim {claim_id}": claim.parts for claim_id, claim in sorted(all_claims().items())}
    groups["behind a user's mechanism table"] = [
        lemma
        for _, lemma in sorted(declared_lemmas.items())
        if lemma.argument.__module__.startswith(f"{_SYMBOLIC}.noise.")
    ]
    sections = ["\n".join([heading, *chain(*map(_lines, parts))]) for heading, parts in groups.items()]
    stated = [
        part.statement.proposition for part in chain(*groups.values()) if not isinstance(part, Quotation)
    ]
    for name in sorted(set(_names_in([stated, vars(constructs)]))):
        (body,) = definitions[name].args
        sections.append(f"definition {name} [{_digest(body)}]\n  {text(body)}")
    return "\n\n".join([_PREFACE, *sections]) + "\n"


def _lines(part: Lemma | Refutation | Quotation) -> list[str]:
    if isinstance(part, Quotation):
        return [f"  quoted: {part.title}", f"    {part.words}"]
    statement, kind = part.statement, "false" if isinstance(part, Refutation) else "theorem"
    return [
        f"  {kind}: {part.title} [{_digest(statement.proposition)}]",
        *(f"    given {text(hypothesis)}" for hypothesis in statement.given),
        f"    shows {text(statement.conclusion)}",
    ]


def _names_in(value: object) -> Iterator[str]:
    """Of the definitions in a term, or in the terms of a table."""
    if isinstance(value, Term):
        yield from [value.label] * (value.op == "defined")
        yield from _names_in(value.args)
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _names_in(each)


@cache
def _digest(term: Term) -> str:
    """A definition counts by its name, so that a change to it shows only in its own entry."""
    parts = [] if term.op == "defined" else [*map(_digest, term.args)]
    return sha256(repr((term.op, str(term.sort), str(term.label), parts)).encode()).hexdigest()[:8]


if __name__ == "__main__":
    snapshot_path().write_text(snapshot(), encoding="utf-8")
