"""The parts of a verdict on a statement, typeset for a notebook."""

from collections.abc import Iterable

from ada_verify.common.notebook import words
from ada_verify.notation.phrases import Phrase
from ada_verify.notation.sentences import parts_of
from ada_verify.notation.typeset import LatexPrinter
from ada_verify.proofs.outline import Math, Step


def _inline(formula: Phrase) -> str:
    return f"${LatexPrinter().print(formula).strip()}$"


def formulas(parts: Iterable[Math], between: str) -> str:
    return between.join(_inline(part.phrase) for part in parts)


def numbered(steps: Iterable[Step]) -> str:
    return "\n".join(f"{number}. {_step(step)}" for number, step in enumerate(steps, start=1))


def _step(step: Step) -> str:
    where = f" where {formulas(step.supposing, ', ')}" if step.supposing else ""
    why = "".join(words(part) if isinstance(part, str) else _inline(part) for part in parts_of(step.why))
    return f"{formulas(step.shows, ' and ')}{where}" + f" ({why})" * bool(why)
