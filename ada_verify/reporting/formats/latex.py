"""Text and statements as plain LaTeX, which needs only amsmath and amssymb."""

import re

from ada_verify.notation.breaking import aligned
from ada_verify.notation.typeset import GREEK
from ada_verify.reporting import document as tree
from ada_verify.reporting.formats import one_line, printable

_MATH_SYMBOLS = GREEK | {
    **{"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "√": r"\surd", "∞": r"\infty", "∈": r"\in"},
    **{"−": "-", "²": "^2", "³": "^3", "<": "<", ">": ">", "|": "|"},
}
_TEXT = {
    **{symbol: rf"\ensuremath{{{{{latex}}}}}" for symbol, latex in _MATH_SYMBOLS.items()},
    **{mark: rf"\{mark}" for mark in "#$%&_{}"},
    **{
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "`": r"\textasciigrave{}",
    },
    # A bracket must not be read as an optional argument, and babel gives the quote a meaning.
    **{"\u00a0": "~", "[": "{[}", "]": "{]}", '"': "{''}"},
}


def statement(stated: tree.Stated) -> str:
    """The statement as it can be pasted into a paper."""
    lines = []
    for block in stated.blocks:
        if isinstance(block, tree.Display):
            lines += [rf"\[ {aligned(formula)} \]" for formula in block.formulas]
        elif isinstance(block, tree.Paragraph):
            lines.append("".join(map(inline, block.line)))
    return "\n".join(lines)


def inline(part: tree.Inline) -> str:
    match part:
        case tree.DisplayedMath():
            return f"${part.latex}$"
        case tree.Link():
            return escaped(part.text)
        case tree.Strong():
            return rf"\textbf{{{escaped(part.text)}}}"
        case tree.Badge():
            return rf"\textsc{{{part.text}}}"
    return escaped(part)


def escaped(text: str) -> str:
    return characters(one_line(text))


def characters(text: str) -> str:
    written = (
        _TEXT.get(c) or (c if c.isascii() else rf"\adachar{{{c}}}{{{ord(c):04X}}}") for c in printable(text)
    )
    return re.sub(r"([-,])(?=\1)", r"\1{}", "".join(written))  # two in a row would join into another sign
