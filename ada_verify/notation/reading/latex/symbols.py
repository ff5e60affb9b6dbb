"""The names in a LaTeX formula: letters, Greek letters and words, with their accents."""

import re
from collections.abc import Collection

from ada_verify.errors import InputError
from ada_verify.notation.reading import calls, functions
from ada_verify.notation.reading.latex.tokens import LatexToken, LatexTokens
from ada_verify.notation.reading.names import GREEK, in_letters

_LETTERS = {rf"\{name}": name for name in (*GREEK, *map(str.title, GREEK), "ell")}
_LETTERS |= {rf"\var{name}": name for name in ("epsilon", "phi", "theta", "rho")}
_ACCENTS = {
    **{rf"\{name}": name for name in ("hat", "bar", "tilde")},
    **{r"\widehat": "hat", r"\overline": "bar", r"\widetilde": "tilde"},
}
_DISTRIBUTIONS = {
    "Lap": "Laplace",
    "Bern": "Bernoulli",
    "Ber": "Bernoulli",
    "Bin": "Binomial",
    "Unif": "Uniform",
}
# These runs of letters keep the meaning that they have in plain text.
_WORDS = {
    *calls.FORMS,
    *calls.DISTRIBUTIONS,
    *_DISTRIBUTIONS,
    *functions.NAMES,
    *(name for name in GREEK if len(name) > 2),
    *("pi", "inf", "Pr"),
}


def starts_a_name(token: LatexToken) -> bool:
    return token.kind in ("letters", "word") or token.text in _LETTERS or token.text in _ACCENTS


def is_unknown_word(token: LatexToken, names: Collection[str]) -> bool:
    """Upright text is prose, a unit or an operator, unless it is known as a name from elsewhere."""
    return token.is_upright and token.text not in {*_WORDS, *names, "d", "e"}


def marked(name: str, mark: str) -> str:
    """The name with an accent or a star, which goes before any subscript that the name has."""
    return re.sub(r"^[^_]+(_(hat|bar|tilde|star)(?![^_]))*", rf"\g<0>_{mark}", name)


def take_stem(tokens: LatexTokens, names: Collection[str]) -> str:
    """The next name, without its subscript. A Greek letter is spelt as `names` spell it, if they have it."""
    token = tokens.peek()
    if token.text in _ACCENTS:
        tokens.take()
        is_braced = tokens.skip("{")
        if not starts_a_name(tokens.peek()):
            raise InputError(f"{token.text} goes on one letter")
        stem = take_stem(tokens, names)
        if is_braced:
            tokens.expect("}")
        return marked(stem, _ACCENTS[token.text])
    if token.text in _LETTERS:
        stem = _LETTERS[tokens.take().text]
        spellings = {name.partition("_")[0].rstrip("'") for name in names}
        return min((each for each in spellings if in_letters(each) == in_letters(stem)), default=stem)
    if token.kind == "letters" and token.text not in _WORDS:
        _require_product(token.text)
        tokens.split()
    stem = tokens.take().text
    return _DISTRIBUTIONS.get(stem, stem)


def _require_product(run: str) -> None:
    """TeX sets a run of letters as a product, such as npq. One that looks like a word may be meant as one."""
    letters = run.removesuffix("e")  # A last e may be the base of a power.
    is_wordlike = len(letters) > 2 and re.search("[aeiou]", letters[1:])
    is_acronym = len(run) > 2 and run.isupper()
    if run in GREEK or is_wordlike or is_acronym or len(set(run)) < len(run):
        raise InputError(
            rf"{run} is ambiguous; write \mathit{{{run}}} for one name, or {' '.join(run)} for a product"
        )


def subscript_word(texts: list[str]) -> str | None:
    """The subscript as part of a name, if it is one word, letter or number and no formula."""
    if len(texts) == 3 and texts[1] == ",":  # As in w_{t,i}. Only the second part may be a sum's index.
        first, second = (subscript_word([each]) for each in texts[::2])
        return first and second and f"{first}_{second}"
    if len(texts) != 1 and not (len(texts) == 2 and texts[0].isalpha() and texts[1].isdigit()):
        return None
    word = "".join(texts)
    if word in _LETTERS or word in (r"\min", r"\max", r"\infty"):
        return _LETTERS.get(word, word[1:])
    return word if re.fullmatch(r"\w+", word) else None


_NOT_EXACT = "a statement must be exact, so write out its constants"
_CAUSES = {
    **dict.fromkeys([r"\approx", r"\simeq", r"\asymp", r"\lesssim", r"\gtrsim", r"\ll", r"\gg"], _NOT_EXACT),
    **dict.fromkeys(
        [r"\implies", r"\Rightarrow", r"\Longrightarrow"], "give conditions apart from the claim"
    ),
    r"\mid": "write a conditional probability as a quotient",
    r"\pm": "write one statement for each sign",
    r"\lg": r"write \log_2 or \log_{10}",
    r"\positivepart": r"write \max(x, 0)",
}


def unsupported(command: str) -> InputError:
    advice = _CAUSES.get(command, "if it is a macro of your own, write out what it stands for")
    shown = "a raised or lowered + after a function" if command == r"\positivepart" else command
    return InputError(f"{shown} is not supported; {advice}")


# What follows "in", by the letter of the set and the tokens of its script.
_SETS = {
    "Z": "Z",
    "R": "R",
    **dict.fromkeys(["N", "N0", "N>=0", "Z>=0"], "N"),
    **{f"{letter}{script}": "N_1" for letter in "NZ" for script in ("+", ">0", ">=1")},
    **{"R>0": "(0, inf)", "R>=0": "[0, inf)"},
}


def take_set(tokens: LatexTokens) -> str:
    r"""The plain text for a set such as \mathbb{Z}, whose command has been taken."""
    written = "".join(tokens.take_braced())
    is_below = tokens.peek().text == "_"
    if tokens.skip("_", "^"):
        written += "".join(tokens.take_braced())
    if written == "R+" or (written == "Z+" and is_below):
        raise InputError(r"some authors count 0 in that set and some do not; write _{>0} or _{\ge 0} for +")
    if written not in _SETS:
        raise InputError(r"that set is not supported; write an interval, \mathbb{Z}, or a comparison")
    return _SETS[written]
