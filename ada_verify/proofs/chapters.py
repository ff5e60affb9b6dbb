"""How the claims are arranged for a reader."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Chapter:
    """`introduction` is prose in paragraphs, with any LaTeX between dollar signs.

    `claims` are ids, in the order of reading. `opens_with` names the figures and counterexamples that follow
    the introduction, and `definitions` the entries of the glossary that it sets out. The routine lemmas of
    the `folders` of `symbolic/` are printed in this chapter, whichever claim uses them.
    """

    title: str
    introduction: str
    claims: Sequence[str] = ()
    opens_with: Sequence[str] = ()
    definitions: Sequence[str] = ()
    folders: Sequence[str] = ()


@dataclass(frozen=True)
class Book:
    """`reading_path` gives the ids of a few claims, each with a line on why to read it.

    `main_theorem` is an id too, and `main_figure` stands beside it. A proof cites the `famous_lemmas` by
    these titles, and other routine lemmas by their numbers.
    """

    preface: str
    main_theorem: str
    main_theorem_in_words: str
    main_figure: str
    reading_path: Sequence[tuple[str, str]]
    chapters: Sequence[Chapter]
    famous_lemmas: Sequence[str]

    def in_reading_order(self, claim_ids: Collection[str]) -> list[str]:
        """A claim that no chapter names comes last."""
        placed = [name for chapter in self.chapters for name in chapter.claims if name in claim_ids]
        return list(dict.fromkeys([*placed, *claim_ids]))
