"""A factor of a LaTeX formula once it is plain text, and what two factors mean when they are side by side."""

import re
from typing import Literal, NamedTuple

from ada_verify.errors import InputError
from ada_verify.notation.reading.latex.tokens import LatexToken
from ada_verify.notation.typeset import ENDS_IN_A_FUNCTION_LETTER, LatexPrinter

NAME = r"[^\W\d]\w*'*"

# A "word" is upright text that nothing says is a variable. Braces are not printed, so readers of a paper
# cannot see where a "braced product" or a "braced sum" ends.
FactorForm = Literal[
    "name", "word", "number", "numeric fraction", "brackets", "bars", "braced product", "braced sum", "other"
]


class TranslatedFactor(NamedTuple):
    """`form` decides what a factor beside it means. `indices` are those of the sums that end with it.

    `finished` are the variables of an integral or a mean that has just ended, which no later factor may have.
    `has_unclear_end` says that it ends in a sum whose last factor could as well stand outside that sum.
    """

    text: str
    form: FactorForm = "other"
    indices: frozenset[str] = frozenset()
    finished: frozenset[str] = frozenset()
    has_unclear_end: bool = False


def mentions(text: str, variable: str) -> bool:
    """Whether the variable stands in translated text, outside any sum, integral or mean over it."""
    name = re.escape(variable)
    for found in re.finditer(r"\b(?:sum|prod|all|integral)\(", text):
        rest = outside_brackets(text[found.end() :])
        if own := re.match(rf"[^,)]*, *{name} *,", rest):
            return mentions(text[: found.start()] + "(" + text[found.end() + own.end() :], variable)
    for found in re.finditer(r"\b[EP]\[", text):
        if own := re.match(rf"[^\]]* for {name} ~", outside_brackets(text[found.end() :])):
            return mentions(text[: found.start()] + "[" + text[found.end() + own.end() :], variable)
    return bool(re.search(rf"(?<![^\W_]){name}(?![^\W_])", text))


def is_a_sum(text: str) -> bool:
    """Whether translated text has a + or a - outside all its brackets."""
    return bool(re.search("[-+]", outside_brackets(text)))


def outside_brackets(text: str) -> str:
    """The text with a dot for each character of each pair of brackets and of what they hold."""
    while (fewer := re.sub(r"[(\[][^()\[\]]*[)\]]", lambda found: "." * len(found[0]), text)) != text:
        text = fewer
    return text


def braced(inner: str, last: TranslatedFactor) -> TranslatedFactor:
    """A group in braces, whose last factor is `last`. Braces around a single factor change nothing."""
    if inner == last.text and last.form in ("word", "brackets", "numeric fraction") and not is_a_sum(inner):
        return TranslatedFactor(inner, last.form)
    if re.fullmatch(NAME, inner):
        return TranslatedFactor(inner, "name")
    form: FactorForm = "other"
    if inner.isdigit():
        form = "number"
    elif re.fullmatch(r"\(\(\d+\)/\(\d+\)\)", inner):
        form = "numeric fraction"
    elif inner != last.text or inner.startswith(("+", "-")):
        is_closed = re.fullmatch(r"(binomial)?\.*", outside_brackets(inner))
        form = "other" if is_closed else "braced sum" if is_a_sum(inner) else "braced product"
    return TranslatedFactor(f"({inner})", form)


def require_grouping(opener: str, inner: str, *, has_power: bool) -> None:
    """Refuse braces that may be a set or a fractional part, and square brackets that may be a floor."""
    outside = outside_brackets(inner)
    if opener == r"\{" and "," in outside:
        raise InputError("a finite set is not supported; for the two ends of a range, use round brackets")
    if has_power or re.search(r"[-+,<=>~]", outside):
        return
    if opener == r"\{":
        raise InputError(f"{{{inner}}} is ambiguous; a fractional part is {inner} - floor({inner})")
    if opener == "[" and "/" in inner and re.fullmatch(r"[\w.]+(/[\w.]+)?", outside):
        raise InputError(r"a quotient in square brackets may be a floor; write \lfloor, or round brackets")


def unseen_braces(factor: TranslatedFactor) -> InputError:
    return InputError(f"braces are not printed, so it is unclear whether they group; write {factor.text}")


def implied_sign(left: TranslatedFactor, right: TranslatedFactor, first: LatexToken) -> str:
    """What stands between two factors that are side by side. Without a *, the reader judges the product.

    `first` is the first token of the right factor.
    """
    if first.gap == "wide":
        raise InputError(
            r"a gap such as \quad stands between two factors; give conditions apart from the claim"
        )
    for factor in (left, right):
        if factor.form == "braced sum":
            raise unseen_braces(factor)
        if factor.form == "word":
            word = re.findall(NAME, factor.text)[0]
            raise InputError(
                rf"{word!r} is not understood; give conditions apart from the claim, "
                rf"and if it is a variable, write \mathit{{{word}}} or put \cdot beside it"
            )
    if (left.form, right.form) == ("number", "numeric fraction"):
        raise InputError(r"a number before a fraction of numbers is ambiguous; write + or \cdot between them")
    if (
        right.form == "number"
        and left.form in ("name", "number", "numeric fraction")
        and "^" not in left.text
    ):
        raise InputError(f"no operator between {left.text!r} and {right.text!r}")
    is_delta = left.text.lstrip("+-") in ("Delta", "Δ")
    is_sensitivity = re.match(r"[-+]?(Delta|Δ)_[12]\b", left.text) and re.match(r"f\b", right.text)
    if (is_delta or is_sensitivity) and right.form == "name" and first.gap != "space":
        raise InputError(
            r"\Delta before a letter is ambiguous; write \Delta_f for one name, or \Delta \cdot f"
        )
    if (
        left.text.lstrip("+-") == "E"
        and right.form == "name"
        and right.text[0].isupper()
        and first.gap != "space"
    ):
        raise InputError(r"E before a letter may be a mean; write \mathbb{E}_{X \sim D}[X], or E \cdot X")
    if re.match(r"[-+]?(Sigma|Σ|Pi|Π)(_|$)|[-+]?E_", left.text) and first.gap != "space":
        raise InputError(
            rf"{left.text} before a factor may be a sum, a product or a mean; write \sum, \prod or "
            r"\mathbb{E}, or put \cdot after it"
        )
    if "bars" in (left.form, right.form):
        return " "
    if (left.form, right.form) != ("name", "brackets"):
        return "*"
    if first.gap != "space" or re.match(rf"\(({NAME}|\d+)\)", right.text):
        return ""
    if ENDS_IN_A_FUNCTION_LETTER.search(LatexPrinter().name(name := left.text.lstrip("+-"))):
        raise InputError(rf"{name}\,(...) may be a function; for a product, write {name} \cdot (...)")
    return "*"
