"""Markdown as GitHub renders it. Displayed math stays out of lists and folds, where GitHub shows it raw."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from string import ascii_lowercase

from ada_verify.notation.breaking import aligned, stacked
from ada_verify.reporting import document as tree
from ada_verify.reporting.formats import STAMP, one_line, printable
from ada_verify.reporting.formats.pictures import Pictures
from ada_verify.reporting.graph import GRAPH

MAIN = "README.md"

_MARKS = {
    "proved": "🟢",
    "passed": "🟢",
    "conditional": "🔵",
    "cited": "🟡",
    "assumed": "🟡",
    "undecided": "⚪",
}
# Punctuation that is markup anywhere, that makes a link or an emoji, or that opens a block.
_MARKUP = re.compile(r"[\\`*_\[\]<>|#~&@]|!$|:(?=\S)|(?<=www)\.|^ ?[-+=]|^ ?\d+[.)](?= |$)", re.IGNORECASE)


def files(document: tree.Document, pictures: Pictures) -> dict[str, str]:
    paged = [
        block for block in tree.all_blocks(document.blocks) if isinstance(block, tree.Section) and block.page
    ]
    homes = _homes(document.blocks, MAIN)
    for section in paged:
        homes |= _homes([section], section.page)
    main = _Page(MAIN, homes)
    pages = {MAIN: [f"# {main.title(document.title)}", *main.blocks(document.blocks, 2)]}
    for section in paged:
        page = _Page(section.page, homes)
        pages[section.page] = [
            f"[{_escaped(tree.plain(document.title))}]({page.path_to(MAIN)})",
            *page.section(section, 1),
        ]
    footer = f"Written by ada-verify {document.version}."
    written = {path: "\n\n".join([*parts, footer]) + "\n" for path, parts in pages.items()}
    for picture in tree.all_blocks(document.blocks):
        if isinstance(picture, tree.Picture):
            svg = pictures.graph(linked=False) if picture.name == GRAPH else pictures.charts[picture.name]
            written[picture_path(picture.name)] = svg
    return {path: f"<!-- {STAMP} -->\n{text}" for path, text in written.items()}


def picture_path(name: str) -> str:
    return f"figures/{name}.svg"


def _homes(blocks: Iterable[tree.Block], path: str) -> dict[str, str]:
    return {block.anchor: path for block in tree.all_blocks(blocks) if isinstance(block, tree.Section)}


@dataclass(frozen=True)
class _Page:
    """`homes` gives the file of each anchor."""

    path: str
    homes: dict[str, str]

    def path_to(self, path: str) -> str:
        return "" if path == self.path else posixpath.relpath(f"/{path}", posixpath.dirname(f"/{self.path}"))

    def title(self, title: tree.Title) -> str:
        return "".join(map(self.inline, tree.as_line(title)))

    def verdict(self, section: tree.Section) -> str:
        return f" ({self.inline(tree.Badge(section.verdict))})" if section.verdict else ""

    def section(self, section: tree.Section, level: int) -> Iterator[str]:
        yield f'<a id="{section.anchor}"></a>'
        yield f"{'#' * level} {self.title(section.title)}{self.verdict(section)}"
        yield from self.blocks(section.blocks, level + 1)

    def blocks(self, blocks: Iterable[tree.Block], level: int) -> Iterator[str]:
        for block in blocks:
            match block:
                case tree.Section() if block.page:
                    link = self.inline(tree.Link(tree.plain(block.title), block.anchor))
                    yield (
                        f"## {link}" if (self.path, level) == (MAIN, 2) else f"- {link}{self.verdict(block)}"
                    )
                case tree.Section():
                    yield from self.section(block, level)
                case tree.Paragraph():
                    yield "> " * (block.style not in ("", "commentary")) + self.line(block.line)
                case tree.Display():
                    yield from (f"```math\n{_math(aligned(formula))}\n```" for formula in block.formulas)
                case tree.Calculation():
                    yield from self.calculation(block)
                case tree.Listing():
                    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.text))])
                    yield f"{fence}text\n{printable(block.text)}\n{fence}"
                case tree.Table():
                    rows = [
                        block.header,
                        ["---"] * len(block.header),
                        *([*map(self.line, row)] for row in block.rows),
                    ]
                    yield "\n".join(f"| {' | '.join(row)} |" for row in rows)
                case tree.Picture():
                    yield f"![{_escaped(block.description)}]({self.path_to(picture_path(block.name))})"
                case tree.Numbered():
                    yield f"**({block.number})** {self.line(block.line)}"
                    yield from self.blocks(block.blocks, level)
                case tree.Folded():
                    yield f"*{_escaped(block.summary)}:*"
                    yield from self.blocks(block.blocks, level)
                case tree.Stated():
                    yield from self.blocks(block.blocks, level)
                case tree.Pair():
                    yield from self.blocks([*block.left, *block.right], level)

    def calculation(self, chain: tree.Calculation) -> Iterator[str]:
        """Math holds no link, so each reason follows under the letter of its line."""
        letters = iter(ascii_lowercase)
        tags = [f"({next(letters)})" if reason else "" for _, reason in chain.links]
        rows = stacked([chain.start, *(f"{{}}{side}" for side, _ in chain.links)], ["", *tags])
        yield f"```math\n{_math(rows)}\n```"
        if any(tags):
            reasons = (
                f"{tag} {self.line(reason)}"
                for tag, (_, reason) in zip(tags, chain.links, strict=True)
                if tag
            )
            yield "> " + "; ".join(reasons) + "."

    def line(self, line: tree.Line) -> str:
        return "".join(map(self.inline, line)).strip()

    def inline(self, part: tree.Inline) -> str:
        match part:
            case tree.DisplayedMath():
                return f"$`{_math(part.latex)}`$"
            case tree.Link():
                return f"[{_escaped(part.text)}]({self.path_to(self.homes[part.target])}#{part.target})"
            case tree.Strong():
                return f"<b>{_escaped(part.text)}</b>"  # stars would not close after some punctuation
            case tree.Badge():
                return f"{_MARKS.get(part.text, '🔴')}\u00a0{part.text}"
        return _escaped(part)


def _math(latex: str) -> str:
    """GitHub takes a < in math for the start of a tag."""
    return latex.replace("<", r"\lt").replace(">", r"\gt")


def _escaped(text: str) -> str:
    # GitHub looks for math after it has removed backslashes, so a dollar needs an element around it.
    return _MARKUP.sub(lambda mark: f"{mark[0][:-1]}\\{mark[0][-1]}", one_line(text)).replace(
        "$", "<span>$</span>"
    )
