"""One HTML page that needs no network. Browsers typeset its MathML, in a font that it carries."""

import re
from base64 import b64encode
from functools import cache
from importlib import resources
from itertools import pairwise

from markupsafe import Markup, escape

from ada_verify.notation.breaking import PHONE, cut, cut_anywhere
from ada_verify.reporting.document import DisplayedMath, Document, Inline, Line, as_line, plain
from ada_verify.reporting.formats import fill, latex, printable
from ada_verify.reporting.formats.mathml import mathml
from ada_verify.reporting.formats.pictures import COLOURS, Pictures
from ada_verify.reporting.graph import GRAPH

MAIN = "index.html"

# Widths are only estimated, so a formula that is wider than this may break even if it should fit a phone.
_SURE_TO_FIT = 22
_DRAWN = re.compile(r'(?<=<math alttext=")([^"]*)".*?</math>')


def files(document: Document, pictures: Pictures) -> dict[str, str]:
    def picture(name: str, description: str) -> Markup:
        if name == GRAPH:
            return Markup(pictures.graph(linked=True))
        data = b64encode(pictures.charts[name].encode()).decode()
        return Markup('<img alt="{}" src="data:image/svg+xml;base64,{}">').format(description, data)

    font = b64encode((resources.files(__package__) / "templates/math.woff2").read_bytes()).decode()
    helpers = {
        "math": _math,
        "punctuated": _punctuated,
        "picture": picture,
        "as_line": as_line,
        "plain": plain,
        "as_latex": latex.statement,
        "kind": lambda node: type(node).__name__,
    }
    return {MAIN: printable(fill("page.html", document=document, colours=COLOURS, font=font, **helpers))}


def without_mathml(page: str) -> str:
    """Each formula reduced to its LaTeX, since converters differ between their releases."""
    return _DRAWN.sub(r"\1", page)


@cache
def _math(latex: str, *, displayed: bool = False) -> Markup:
    """MathML does not wrap, so a formula is set in pieces. They nest, and the loosest joint breaks first."""
    parts = cut_anywhere(latex, PHONE)
    first, *rest = parts if parts[1:] else cut(latex, _SURE_TO_FIT)
    if not rest:
        style = " displaystyle=true" * displayed
        return Markup(f'<math alttext="{escape(latex)}"{style}>{mathml(latex)}</math>')
    # After an empty group, a leading sign is spaced as it is between two terms.
    pieces = [_math(part, displayed=displayed) for part in (first, *(f"{{}}{part}" for part in rest))]
    return Markup("<wbr>").join(Markup('<span class="piece">{}</span>').format(part) for part in pieces)


def _punctuated(line: Line) -> list[Inline]:
    """Punctuation moves into the formula before it, so that it cannot wrap to a line of its own."""
    parts = list(line)
    for at, (formula, words) in enumerate(pairwise(line)):
        if (
            isinstance(formula, DisplayedMath)
            and isinstance(words, str)
            and words.startswith((",", ".", ";"))
        ):
            parts[at : at + 2] = DisplayedMath(rf"{formula.latex}\text{{{words[0]}}}"), words[1:]
    return parts
