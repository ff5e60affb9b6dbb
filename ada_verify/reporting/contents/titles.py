"""Formulas between dollar signs in users' titles.

A title reaches pdfLaTeX and the browser, so only well-formed formulas made of known commands are typeset.
Anything else, such as `\\input` or a price in dollars, stays text.
"""

import re
from functools import cache

from lark import Lark

from ada_verify.notation.typeset import GREEK
from ada_verify.reporting.document import DisplayedMath, Inline
from ada_verify.reporting.formats.mathml import mathml

# As in Pandoc, no space stands just inside the dollar signs, and no digit follows the closing one.
_FORMULA = re.compile(r"(?<!\\)\$([^\s$](?:[^$]{0,200}[^\s$\\])?)\$(?!\d)")

_SYMBOLS = r"""
    epsilon varphi vartheta ell infty le leq ge geq ne neq ll gg approx sim simeq equiv propto in notin subset
    subseteq to mapsto rightarrow leftarrow Rightarrow Leftrightarrow cdot times pm circ cup cap setminus mid
    forall exists nabla partial dots ldots cdots sum prod int log ln exp min max sup inf lim sin cos tan sinh
    cosh tanh Pr lfloor rfloor lceil rceil langle rangle lvert rvert lVert rVert vert Vert quad star top
"""
_WITH_ONE_ARGUMENT = "sqrt mathbb mathcal mathbf mathrm mathit hat tilde bar overline vec"
_WITH_TWO_ARGUMENTS = "frac tfrac binom"
_UNICODE = GREEK | {"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "∞": r"\infty", "−": "-"}


def _command(*names: str) -> str:
    return rf"/\\({'|'.join(names)})(?![A-Za-z])/"


@cache
def _parser() -> Lark:
    symbols = [*_SYMBOLS.split(), *(command[1:] for command in GREEK.values())]
    return Lark(
        rf"""
        start: item+
        item: atom "'"+ ("_" argument)? | atom ("^" argument ("_" argument)? | "_" argument ("^" argument)?)?
        atom: argument | UNARY argument | BINARY argument argument | TEXT | SPACING
            | LEFT item* RIGHT
        argument: CHARACTER | SYMBOL | "{{" item+ "}}"
        CHARACTER: /[A-Za-z0-9+\-=<>\/()\[\]|,.;:!*]/
        SYMBOL: {_command(*symbols)} | /\\[{{}}|%]/
        SPACING: /\\[,;]/
        UNARY: {_command(*_WITH_ONE_ARGUMENT.split())}
        BINARY: {_command(*_WITH_TWO_ARGUMENTS.split())}
        TEXT: /\\(text|operatorname)\{{[A-Za-z0-9 ,.-]+\}}/
        LEFT: /\\left[(\[|]/
        RIGHT: /\\right[)\]|]/
        %ignore " "
        """,
        parser="lalr",
    )


def typeset(title: str) -> list[Inline]:
    line: list[Inline] = []
    start = 0
    for found in _FORMULA.finditer(title):
        latex = "".join(f"{_UNICODE[mark]} " if mark in _UNICODE else mark for mark in found[1]).strip()
        if _is_safe(latex):
            line += [title[start : found.start()], DisplayedMath(latex)]
            start = found.end()
    return [part for part in [*line, title[start:]] if part]


def _is_safe(latex: str) -> bool:
    try:
        _parser().parse(latex)
        # The grammar is TeX's, and the converter to MathML refuses a few formulas that TeX takes.
        mathml(latex)
    except Exception:
        return False
    # TeX would read a bracket after a root as its index, and look for the end of it.
    return r"\sqrt[" not in latex.replace(" ", "")
