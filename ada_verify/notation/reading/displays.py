"""A formula as a paper displays it: with its condition beside it, with p(i) for a term, or with its
random variable introduced elsewhere. These need the claim and the conditions together.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from ada_verify.errors import InputError
from ada_verify.notation.reading.latex.spellings import BLANK, TEXT, UPRIGHT_MEAN, without_layout
from ada_verify.notation.reading.latex.tokens import is_latex

_DELIMITER = r"(?:\$|\\[][()])"
_QUANTIFIER_FIRST = re.compile(
    rf"(?:{_DELIMITER}|\s)*(?P<quantifier>\\forall\b.+?)(?::(?!=)|\\colon\b|,?\s*(?:\\q?quad\b|~~)){BLANK}*"
    r"(?P<claim>.+)",
    re.DOTALL,
)
_BEFORE_A_CONDITION = re.compile(
    rf",?{BLANK}*(?:\\forall\b|{TEXT}\{{\s*(?:for(?: all| any| each| every)?|if|when|whenever|where)\s*\}})"
)
_RELATION = r"[<>=]|\\(?:[lgn]eq?|in)(?![A-Za-z])"
_LOGIC = rf"\\(?:land|lor|wedge|vee|forall)\b|{TEXT}\{{[^{{}}]*\b(?:and|or)\b"
_DRAW = re.compile(r"(?P<variable>\\?[A-Za-z]+)\s*\\sim\b.+")
_MEAN_WITH_NO_DRAW = re.compile(
    rf"(?:\\mathb[bf](?:\{{[EP]\}}| [EP])|\\(?:Pr|E)(?![A-Za-z])|{UPRIGHT_MEAN})(?!\s*(?:[_}}]|\\limits))"
)
# These letters usually name a distribution or weights, so p(i) is a term and no particular function.
_MASS_FUNCTIONS = (*"pqruvwPQ", r"\mu", r"\nu")
# These letters usually name random variables.
_RANDOM_LETTERS = frozenset("UVWXYZ")


class DisplayedFormula(NamedTuple):
    """`drawn` is the random variable whose distribution was given as a condition, if one was."""

    claim: str
    given: list[str]
    drawn: str | None = None

    def require_one_random_variable(self, variables: Collection[str]) -> None:
        """A mean would treat any other random variable as a constant, and so would the text outside it."""
        for name in variables if self.drawn else ():
            if name.partition("_")[0].rstrip("'") in {*_RANDOM_LETTERS, self.drawn}:
                raise InputError(
                    f"{name} would be a constant here; give each mean and probability its own variable, "
                    r"as in \mathbb{E}_{X \sim D}[...]"
                )


def displayed(claim: str, given: list[str]) -> DisplayedFormula:
    claim, *given = (_with_the_quantifier_last(text) for text in (claim, *given))
    claim, *given = _with_subscripts([*_apart(claim), *given])
    draws = {text: found for text in given if (found := _DRAW.fullmatch(_bare(text)))}
    if len(draws) != 1 or not _MEAN_WITH_NO_DRAW.search(claim):
        return DisplayedFormula(claim, given)
    (draw,) = draws.values()
    others = (text for text in (claim, *given) if text not in draws)
    claim, *given = (_MEAN_WITH_NO_DRAW.sub(lambda mean: f"{mean[0]}_{{{draw[0]}}}", text) for text in others)
    return DisplayedFormula(claim, given, draw["variable"].lstrip("\\"))


def _bare(text: str) -> str:
    """The text without the layout around it and the punctuation after it."""
    inner = re.sub(rf"^(?:{_DELIMITER}|{BLANK})+", "", without_layout(text))
    return re.sub(r"(?:[\s$.,~]|\\[][()\\,;: ])+\Z", "", inner)


def _with_the_quantifier_last(text: str) -> str:
    found = _QUANTIFIER_FIRST.fullmatch(without_layout(text)) if is_latex(text) else None
    return f"{_bare(found['claim'])} {found['quantifier']}" if found else text


def _apart(text: str) -> list[str]:
    """The claim, and the one comparison that may follow it as its condition.

    Anything longer is left for the reader to refuse, since part of it may be a second claim.
    """
    if not is_latex(text) or not (found := _BEFORE_A_CONDITION.search(whole := without_layout(text))):
        return [text]
    claim, condition = whole[: found.start()], _bare(whole[found.end() :])
    outside_intervals = re.sub(r"[(\[][^()\[\]]*[)\]]|\\,", "", condition)
    is_one_comparison = re.search(_RELATION, condition) and not (
        re.search(rf"(?:{_RELATION}).*,", outside_intervals)
        or re.search(rf"{_LOGIC}|{TEXT}|\\\\|\\q?quad|\\sim\b", condition)
    )
    # A condition on an index gives the range of a sequence's terms, which the reader of LaTeX knows.
    letters = re.findall(r"(?<![A-Za-z\\])[a-z](?![A-Za-z])", condition)
    is_on_an_index = any(re.search(rf"_'?\{{?\s*{letter}(?![A-Za-z])", claim) for letter in letters)
    if not is_one_comparison or is_on_an_index or re.search(_LOGIC, claim) or not claim.strip():
        return [text]
    return [f"${claim}$", f"${condition}$"]


def _with_subscripts(texts: list[str]) -> list[str]:
    """Write p_i for p(i), if every bracket after a p holds just the index of a sum."""
    whole = " ".join(texts)
    indices = re.findall(
        r"\\(?:sum|prod)(?:\\limits)?\s*(?:\^\S+?)?_\{(?:\s*\d\s*\\leq?\b)?\s*([a-z])\b", whole
    )
    for letter in _MASS_FUNCTIONS if indices else ():
        applied = rf"(?<![A-Za-z\\_^]){re.escape(letter)}\s*(?:\\left)?\("
        at_an_index = re.compile(rf"{applied}\s*({'|'.join(indices)})\s*(?:\\right)?\)")
        if len(re.findall(applied, whole)) == len(at_an_index.findall(whole)):
            texts = [at_an_index.sub(rf"{re.escape(letter)}_{{\1}}", text) for text in texts]
    return texts
