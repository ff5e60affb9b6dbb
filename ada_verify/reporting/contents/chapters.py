"""The chapters of the built-in report, and the one place at which each lemma is printed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from ada_verify.gate.dossier import Dossier, Part
from ada_verify.proofs.chapters import Book, Chapter
from ada_verify.reporting.contents.claims import claim_section, number_in_notes, theorem_section
from ada_verify.reporting.contents.measured import HOW_TO_READ_FIGURES, illustration
from ada_verify.reporting.contents.proofs import explanation
from ada_verify.reporting.contents.slips import beside_its_repair, faults_by_kind
from ada_verify.reporting.contents.wording import counted, prose, slug, with_symbols
from ada_verify.reporting.document import Block, Section, say
from ada_verify.reporting.findings import Findings


@dataclass(frozen=True)
class _Placement:
    """Where the lemmas that no claim states are printed.

    `key_lemmas` are by the id of a claim. `routine` are by the number of a chapter and then by their file,
    and `numbers` gives each of those its label, such as [3.12], by its title.
    """

    key_lemmas: Mapping[str, Sequence[Part]]
    routine: Mapping[int, Mapping[str, Sequence[Part]]]
    numbers: Mapping[str, str]


def chapter_sections(book: Book, dossiers: Sequence[Dossier], findings: Findings) -> Iterator[Section]:
    by_id = {dossier.id: dossier for dossier in dossiers}
    chapters = list(book.chapters)
    if others := [name for name in by_id if not any(name in chapter.claims for chapter in chapters)]:
        chapters.append(Chapter("Further results", "", others))
    placement = _place_lemmas(chapters, by_id)
    cited_as = {title: label for title, label in placement.numbers.items() if title not in book.famous_lemmas}
    for dossier in dossiers:
        if len(dossier.parts) == 1 and number_in_notes(dossier).startswith(("Lemma", "Theorem")):
            cited_as[dossier.parts[0].outline.title] = number_in_notes(dossier)
    for number, chapter in enumerate(chapters, 1):
        own = [by_id[name] for name in chapter.claims if name in by_id]
        figures = [section for name in chapter.opens_with for section in illustration(name, findings)]
        blocks: list[Block] = [
            *(say(*prose(paragraph)) for paragraph in chapter.introduction.split("\n\n") if paragraph),
            *map(explanation, chapter.definitions),
            *faults_by_kind(own),
            *figures,
        ]
        if number == 1 and figures:
            blocks.append(say(HOW_TO_READ_FIGURES, style="aside"))
        blocks += [
            claim_section(
                dossier,
                placement.key_lemmas[dossier.id],
                [result for result in findings.properties if result.claim == dossier.id],
                cited_as,
                summary=list(beside_its_repair(dossier, by_id)),
                uses=_nearest_uses(dossier, by_id),
                on_reading_path=dossier.id in dict(book.reading_path),
            )
            for dossier in own
        ]
        if by_file := placement.routine.get(number):
            blocks.append(_routine_lemmas(number, by_file, placement.numbers, cited_as))
        yield Section(f"chapter-{number}", f"{number}. {chapter.title}", blocks, "chapter")


def _nearest_uses(dossier: Dossier, by_id: Mapping[str, Dossier]) -> list[str]:
    """The claims that this one uses, without those that it reaches through another of them."""

    def uses(name: str) -> Sequence[str]:
        return by_id[name].uses if name in by_id else ()

    # Two claims may each use a part of the other, and then both are named.
    further = {name for near in dossier.uses for name in uses(near) if near not in uses(name)}
    return [name for name in dossier.uses if name not in further]


def _place_lemmas(chapters: Sequence[Chapter], by_id: Mapping[str, Dossier]) -> _Placement:
    """A key lemma stands with the first claim that calls it one. A routine lemma stays with its file.

    A file goes to the chapter that names its folder, or else to the first chapter that needs it.
    """
    claims = [
        (number, by_id[name])
        for number, chapter in enumerate(chapters, 1)
        for name in chapter.claims
        if name in by_id
    ]
    printed = {part.outline.title for dossier in by_id.values() for part in dossier.parts}

    def not_yet_printed(lemmas: Sequence[Part]) -> list[Part]:
        new = [lemma for lemma in lemmas if lemma.outline.title not in printed]
        printed.update(lemma.outline.title for lemma in new)
        return new

    key_lemmas = {dossier.id: not_yet_printed(dossier.key_lemmas) for _, dossier in claims}
    folders = {folder: number for number, chapter in enumerate(chapters, 1) for folder in chapter.folders}
    homes: dict[str, int] = {}
    routine: dict[int, dict[str, list[Part]]] = defaultdict(lambda: defaultdict(list))
    for number, dossier in claims:
        for lemma in not_yet_printed(dossier.lemmas):
            home = homes.setdefault(lemma.file, folders.get(PurePosixPath(lemma.file).parent.name, number))
            routine[home][lemma.file].append(lemma)
    numbers = {
        lemma.outline.title: f"[{number}.{place}]"
        for number, by_file in routine.items()
        for place, lemma in enumerate((lemma for lemmas in by_file.values() for lemma in lemmas), 1)
    }
    return _Placement(key_lemmas, routine, numbers)


def _routine_lemmas(
    number: int, by_file: Mapping[str, Sequence[Part]], labels: Mapping[str, str], cited_as: Mapping[str, str]
) -> Section:
    topics: list[Block] = []
    for file, lemmas in by_file.items():
        explained: set[Block] = set()
        theorems = [
            theorem_section(lemma, f"{labels[lemma.outline.title]} ", explained, cited_as, unfolded=True)
            for lemma in lemmas
        ]
        name = slug(file.removeprefix("symbolic/").removesuffix(".py"))
        topic = with_symbols(lemmas[0].topic)
        topics.append(Section(f"lemmas-in-{name}", topic, theorems, page=f"lemmas/{name}.md", folded=True))
    count = counted(sum(map(len, by_file.values())), "lemma")
    blocks = [say(f"{count}, which proofs cite by number.", style="aside"), *topics]
    title, page = f"Routine lemmas of chapter {number}", f"lemmas/chapter-{number}.md"
    return Section(f"lemmas-of-chapter-{number}", title, blocks, page=page, folded=True)
