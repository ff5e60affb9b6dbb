"""A LaTeX appendix. It compiles alone, and a paper can also `\\input` it."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ada_verify.notation.breaking import aligned
from ada_verify.reporting import document as tree
from ada_verify.reporting.formats import fill
from ada_verify.reporting.formats.latex import characters, escaped, inline
from ada_verify.reporting.formats.pictures import Pictures

MAIN = "appendix.tex"

_HEADINGS = (r"\subsection*", r"\subsubsection*", r"\adaheading")


def files(document: tree.Document, pictures: Pictures) -> dict[str, str]:
    has_chapters = any(getattr(block, "style", "") == "chapter" for block in document.blocks)
    body = "\n\n".join(_book(document.blocks) if has_chapters else _blocks(document.blocks, 0))
    return {
        MAIN: fill(
            "appendix.tex",
            title=_line(tree.as_line(document.title)),
            version=escaped(document.version),
            body=body,
        )
    }


def _book(blocks: Sequence[tree.Block]) -> Iterator[str]:
    """The opening page and the contents, and then each chapter from a new page."""
    chapters = [block for block in blocks if isinstance(block, tree.Section) and _is_printed(block)]
    yield from _blocks([block for block in blocks if not isinstance(block, tree.Section)], 0)
    yield r"\adachapter{contents}{Contents}"
    for chapter in chapters:
        yield rf"\medskip\adaentry{{0pt}}{{{chapter.anchor}}}{{\bfseries {_title(chapter)}}}\nopagebreak"
        for inner in chapter.blocks:
            if isinstance(inner, tree.Section) and inner.page:
                yield rf"\adaentry{{1.5em}}{{{inner.anchor}}}{{{_title(inner)}}}"
    for chapter in chapters:
        yield rf"\adachapter{{{chapter.anchor}}}{{{_title(chapter)}}}"
        yield from _blocks(chapter.blocks, 0)


def _is_printed(section: tree.Section) -> bool:
    """Pictures are SVG, which pdfLaTeX cannot read."""
    return not any(isinstance(inner, tree.Picture) for inner in section.blocks)


def _title(section: tree.Section) -> str:
    return _line(tree.as_line(section.title))


def _blocks(blocks: Iterable[tree.Block], level: int) -> Iterator[str]:
    for block in blocks:
        match block:
            case tree.Section() if _is_printed(block):
                verdict = rf" \textnormal{{({block.verdict})}}" if block.verdict else ""
                heading = _HEADINGS[2 if block.style in ("theorem", "lemma") else min(level, 2)]
                yield rf"{heading}{{{_title(block)}{verdict}}}\adalabel{{{block.anchor}}}"
                yield from _blocks(block.blocks, level + 1)
            case tree.Paragraph():
                yield rf"{{\small {_line(block.line)}\par}}" if block.style == "aside" else _line(block.line)
            case tree.Display():
                yield "\n".join(rf"\adaformula{{{aligned(formula)}}}" for formula in block.formulas)
            case tree.Calculation():
                links = (
                    rf"\adalink{{{aligned('{}' + side)}}}{{{_line(reason)}}}" for side, reason in block.links
                )
                yield "\n".join([rf"\adaformula{{{aligned(block.start)}}}", *links])
            case tree.Listing():
                lines = [
                    re.sub(r"^ +", lambda gap: "~" * len(gap[0]), characters(line))
                    for line in block.text.split("\n")
                ]
                yield "\\adalisting{" + "\n".join(rf"\mbox{{}}{line}\par" for line in lines) + "}"
            case tree.Table():
                yield _table(block)
            case tree.Numbered():
                yield rf"\adastep{{{block.number}}}{{{_line(block.line)}}}"
                yield from _blocks(block.blocks, level)
            case tree.Folded():
                yield rf"\emph{{{escaped(block.summary)}:}}\nopagebreak"
                yield from _blocks(block.blocks, level)
            case tree.Stated():
                yield from _blocks(block.blocks, level)
            case tree.Pair():
                yield from _blocks([*block.left, *block.right], level)


def _table(table: tree.Table) -> str:
    columns = "".join(rf"p{{\dimexpr{share}\linewidth-2\tabcolsep}}" for share in table.widths)
    header, *rows = (
        " & ".join(rf"\raggedright {_line(cell)}" for cell in row) + r" \tabularnewline"
        for row in [[[tree.Strong(name)] for name in table.header], *table.rows]
    )
    return "\n".join(
        [
            rf"{{\small\begin{{longtable}}{{{columns}}}",
            rf"{header} \hline \endhead",
            *rows,
            r"\end{longtable}}",
        ]
    )


def _line(line: tree.Line) -> str:
    return "".join(map(_inline, line))


def _inline(part: tree.Inline) -> str:
    if isinstance(part, tree.Link):
        return rf"\adaref{{{part.target}}}{{{escaped(part.text)}}}"
    return inline(part)
