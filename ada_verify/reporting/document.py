"""A report as a tree. Every `str` in it is plain text, which each format escapes in its own way."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias


@dataclass(frozen=True)
class DisplayedMath:
    latex: str


@dataclass(frozen=True)
class Link:
    """`target` is the anchor of a section."""

    text: str
    target: str


@dataclass(frozen=True)
class Strong:
    text: str


@dataclass(frozen=True)
class Badge:
    """A verdict, or "passed" or "failed"."""

    text: str


Inline: TypeAlias = str | DisplayedMath | Link | Strong | Badge
Line: TypeAlias = Sequence[Inline]
Title: TypeAlias = str | Line
ParagraphStyle: TypeAlias = Literal["", "aside", "commentary", "good", "bad"]


@dataclass(frozen=True)
class Paragraph:
    """A paragraph of "commentary" is about a proof or a test, and is left out with those."""

    line: Line
    style: ParagraphStyle = ""


@dataclass(frozen=True)
class Display:
    formulas: Sequence[str]


@dataclass(frozen=True)
class Calculation:
    """Each of the `links` is a relation with its right side, and the reason for it, which may be empty."""

    start: str
    links: Sequence[tuple[str, Line]]


@dataclass(frozen=True)
class Listing:
    text: str


@dataclass(frozen=True)
class Table:
    """`widths` are the columns' shares of a printed page."""

    header: Sequence[str]
    widths: Sequence[float]
    rows: Sequence[Sequence[Line]]


@dataclass(frozen=True)
class Picture:
    """`name` is that of an SVG among the document's pictures."""

    name: str
    description: str


@dataclass(frozen=True)
class Numbered:
    """One step of a proof. `line` stands beside its number."""

    number: int
    line: Line
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Folded:
    """Detail that a page may hide until it is asked for."""

    summary: str
    blocks: Sequence["Block"]
    open: bool = False


@dataclass(frozen=True)
class Pair:
    """Two columns, where there is room for them. With `contrasted`, the left is false and the right true."""

    left: Sequence["Block"]
    right: Sequence["Block"]
    contrasted: bool = False


@dataclass(frozen=True)
class Stated:
    """The statement of a result. A page can preview it and copy its LaTeX."""

    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Section:
    """A section with a `page` has a Markdown file of its own. Anchors hold only a-z, 0-9 and -.

    `claim` is the id of the claim that the section sets out, if it sets one out. Of a `folded` section, the
    HTML page shows only the heading until more is asked for.
    """

    anchor: str
    title: Title
    blocks: Sequence["Block"]
    style: Literal["", "chapter", "claim", "theorem", "lemma", "card"] = ""
    verdict: str = ""
    page: str = ""
    claim: str = ""
    folded: bool = False


Block: TypeAlias = (
    Paragraph
    | Display
    | Calculation
    | Listing
    | Table
    | Picture
    | Numbered
    | Folded
    | Pair
    | Stated
    | Section
)


@dataclass(frozen=True)
class Document:
    title: Title
    version: str
    blocks: Sequence[Block]


def say(*line: Inline, style: ParagraphStyle = "") -> Paragraph:
    return Paragraph(line, style)


def as_line(title: Title) -> Line:
    return [title] if isinstance(title, str) else title


def plain(title: Title) -> str:
    """The title where nothing can be typeset, with each formula as it was typed."""
    return "".join(
        part if isinstance(part, str) else f"${part.latex}$" if isinstance(part, DisplayedMath) else part.text
        for part in as_line(title)
    )


def listed(items: Iterable[Inline | list[Inline]], between: str = ", ", last: str = " and ") -> list[Inline]:
    """As a sentence lists them: a, b and c."""
    phrases = [item if isinstance(item, list) else [item] for item in items]
    line: list[Inline] = []
    for place, words in enumerate(phrases):
        line += [last if place == len(phrases) - 1 else between, *words] if place else words
    return line


def all_blocks(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if isinstance(block, Pair):
            yield from all_blocks([*block.left, *block.right])
        elif isinstance(block, Numbered | Folded | Stated | Section):
            yield from all_blocks(block.blocks)
