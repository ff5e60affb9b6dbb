"""The tokens of a LaTeX formula, without its spacing and its delimiters."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from ada_verify.errors import InputError
from ada_verify.notation.reading.latex.spellings import respelt

Kind = Literal["number", "letters", "word", "command", "symbol", "end"]
# What stands before a token: nothing, blanks, a typeset space such as \, or a wide gap such as \quad.
Gap = Literal["none", "blank", "space", "wide"]

# These spaces are wide enough to part two formulas, though they may also stand inside one.
_PARTING = re.compile(r"&|\\(?:[;: ]|(?:med|thick|en|h)space)")
_TOKEN = (
    r"(?P<wide>\\\\|\\q?quad(?![A-Za-z])|\$+|\\[][()])"
    r"|(?P<space>\\[,;: ]|\\(?:thin|med|thick|en)space(?![A-Za-z])|\\hspace\{[^{}]*\})"
    r"|(?P<blank>\s+|&)"
    r"|(?P<text>\\(?:text(?:rm|it|sf|tt|normal)?|math(?:rm|it|sf|tt)|operatorname|mbox)\s*\{(?P<inside>[^{}]*)\})"
    r"|(?P<command>\\[A-Za-z]+|\\.)"
    r"|(?P<number>[0-9]+(?:\.[0-9]+)?|\.[0-9]+)"
    r"|(?P<letters>[^\W\d_]+)"
    r"|(?P<symbol><=|>=|==|!=|\*\*|\.\.\.|.)"
)
_SYNONYMS = {
    **dict.fromkeys([r"\le", r"\leq", r"\leqslant", r"\leqq"], "<="),
    **dict.fromkeys([r"\ge", r"\geq", r"\geqslant", r"\geqq"], ">="),
    **dict.fromkeys([r"\cdot", r"\times", r"\ast"], "*"),
    **dict.fromkeys([r"\dots", r"\ldots", r"\cdots", r"\dotsc", r"\dotsb"], "..."),
    **dict.fromkeys([r"\dfrac", r"\tfrac", r"\cfrac", r"\nicefrac"], r"\frac"),
    **dict.fromkeys([r"\dbinom", r"\tbinom"], r"\binom"),
    **dict.fromkeys([r"\Vert", r"\parallel"], r"\|"),
    **{r"\ne": "!=", r"\neq": "!=", r"\lt": "<", r"\gt": ">", r"\div": "/", r"\vert": "|", "**": "^"},
    **{r"\land": "and", r"\lor": "or", r"\in": "in", r"\sim": "~"},
    **{r"\lbrace": r"\{", r"\rbrace": r"\}", r"\lbrack": "[", r"\rbrack": "]", r"\forall": "for"},
}
# In a string of TOML or Python, the first letter of these commands makes an escape with the backslash.
_SWALLOWED = re.compile(
    r"[\a\b\f\v](?=[a-z])|\t(?=(au|imes|ext|heta|ilde|anh|frac)(?![a-z]))|\r(?=ho|ight|vert|floor|ceil)"
    r"|\n(?=(u|eq)(?![a-z]))"
)


@dataclass(frozen=True)
class LatexToken:
    """`letters` are a run of letters that may be a product. A `word` is known to be one name.

    `is_apart` says that the gap before it could part two formulas, and `is_upright` that it is set as text.
    """

    kind: Kind
    text: str
    gap: Gap = "none"
    is_apart: bool = False
    is_upright: bool = False


def is_latex(text: str) -> bool:
    if _SWALLOWED.search(text):
        raise InputError(
            "a backslash was taken for an escape; put LaTeX in 'single quotes', or in Python in r'...'"
        )
    return "\\" in text or "$" in text


class LatexTokens:
    """`names` are read as one word each, though they have several letters."""

    def __init__(self, text: str, names: Collection[str]) -> None:
        tokens = list(_tokens(respelt(text), names))
        if tokens and tokens[-1].text in (".", ",", ";"):
            tokens.pop()
        self._rest = [LatexToken("end", ""), *reversed(tokens)]

    def peek(self, ahead: int = 0) -> LatexToken:
        return self._rest[max(len(self._rest) - 1 - ahead, 0)]

    def take(self) -> LatexToken:
        if self.peek().kind == "end":
            raise InputError("it ends too soon")
        return self._rest.pop()

    def skip(self, *texts: str) -> bool:
        """Take the next token if it is one of these."""
        return self.peek().text in texts and bool(self.take())

    def expect(self, *texts: str) -> str:
        if self.peek().text not in texts:
            found = f"{self.peek().text} stands" if self.peek().text else "it ends"
            raise InputError(f"{found} where {texts[0]} should")
        return self.take().text

    def split(self, count: int = 1) -> None:
        """Cut the next run of letters or digits in two, after this many of them."""
        token = self.peek()
        if token.kind in ("letters", "number") and len(token.text) > count:
            tail = replace(token, text=token.text[count:], gap="none", is_apart=False)
            self._rest[-1:] = [tail, replace(token, text=token.text[:count])]

    def braced(self) -> list[str]:
        """The texts of the tokens of the next argument, if it has no braces of its own. Nothing is taken."""
        if self.peek().text != "{":
            return [self.peek().text]
        texts = [token.text for token in self._rest[-2::-1]]
        return texts[: texts.index("}")] if "}" in texts else texts

    def take_braced(self) -> list[str]:
        texts = self.braced()
        for _ in range(len(texts) + 2 * (self.peek().text == "{")):
            self.take()
        return texts


def _tokens(text: str, names: Collection[str]) -> Iterator[LatexToken]:
    longer = [
        re.escape(name) for name in sorted(names, key=len, reverse=True) if name[1:] and name[-1] != "_"
    ]
    known = rf"(?P<word>(?:{'|'.join(longer)})(?![^\W_]))|" if longer else ""
    gaps: list[Gap] = ["none", "blank", "space", "wide"]
    gap, is_apart = gaps[0], False
    for found in re.finditer(known + _TOKEN, text, re.DOTALL):
        kind, written = found.lastgroup, found[0]
        if kind in gaps:
            gap = max(gap, kind, key=gaps.index)
            is_apart = is_apart or kind == "wide" or bool(_PARTING.match(written))
            continue
        if kind == "text":
            for word in re.findall(r"\w[\w-]*|\S", found["inside"].replace(r"\_", "_")):
                is_upright = not written.startswith((r"\mathit", r"\mathtt", r"\texttt"))
                yield LatexToken("word" if word[0].isalnum() else "symbol", word, gap, is_apart, is_upright)
        else:
            yield LatexToken(kind, _SYNONYMS.get(written, written), gap, is_apart)  # type: ignore[arg-type]
        gap, is_apart = "none", False
