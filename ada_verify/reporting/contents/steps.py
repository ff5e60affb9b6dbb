"""The steps of a proof, each with its reasons."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Literal

from ada_verify.notation.idioms import idiom
from ada_verify.notation.phrases import Phrase
from ada_verify.notation.sentences import parts_of
from ada_verify.proofs.outline import Math, Step
from ada_verify.reporting.contents.wording import slug, with_symbols
from ada_verify.reporting.document import DisplayedMath, Inline, Link, listed

RELATIONS = {"eq": "=", "le": r"\le", "lt": "<"}
_EVERYDAY_MEANS = ("the definitions", "comparing sums or means term by term")


def lemma_anchor(title: str) -> str:
    return f"lemma-on-{slug(title)}"


def lemma_link(title: str, number: str = "") -> Link:
    """A lemma is cited by its number if it has one, and otherwise by its title."""
    return Link(number or f"“{with_symbols(title)}”", lemma_anchor(title))


def formulas_in_reasons(steps: Sequence[Step]) -> Iterator[Phrase]:
    for step in steps:
        yield from (part for part in parts_of(step.why) if isinstance(part, Phrase))
        yield from formulas_in_reasons(step.links)


def sides(calculation: Step) -> list[Phrase]:
    """The first term, and the term after each link."""
    first, *_ = comparisons = [link.shows[0].phrase for link in calculation.links]
    return [first.args[0], *(comparison.args[1] for comparison in comparisons)]


def reasons(
    step: Step,
    words: Callable[[str], list[Inline]],
    latex: Mapping[Phrase, str],
    numbers: Mapping[str, str],
    *,
    place: Literal["step", "link", "conclusion"] = "step",
) -> list[Inline]:
    """A step's reasons are sentences. A link's are one phrase, and arithmetic goes without saying.

    `numbers` has the number of each routine lemma, such as [3.12], and of each result that the notes number.
    A routine lemma's title is given only where a step has no other reason.
    """
    is_link = place == "link"
    why: list[Inline] = []
    for part in parts_of(step.why):
        why += [DisplayedMath(_full_size(latex[part]))] if isinstance(part, Phrase) else words(part)
    is_only_reason = not why and not is_link and len(step.lemmas) == 1
    routine = {title for title in step.lemmas if numbers.get(title, "").startswith("[")}
    grounds: list[Inline | list[Inline]] = [
        lemma_link(title, "" if is_only_reason and title in routine else numbers.get(title, ""))
        for title in sorted(step.lemmas, key=lambda title: title in routine)
    ]
    if step.after:
        earlier = "".join(map(str, listed(map(str, step.after))))
        grounds.append(("steps " if step.after[1:] else "step ") + earlier)
    if not why and not step.lemmas and not step.links:
        # Beside earlier steps, unfolding a definition or comparing term by term goes without saying.
        telling = [words for words in step.means if not grounds or words not in _EVERYDAY_MEANS]
        grounds += telling or ([] if grounds or is_link else ["arithmetic"])
    if is_link:
        return [*why, *([", by " if why else "by ", *listed(grounds)] if grounds else [])]
    # A reason that opens with a formula or a one-letter variable keeps its case.
    if why and isinstance(why[0], str) and _starts_with_word(why[0]):
        why[0] = why[0][0].upper() + why[0][1:]
    why += [". "] * bool(why)
    if place == "conclusion":
        return [*why, "The statement follows", *([" by ", *listed(grounds)] if grounds else []), "."]
    return [*why, *(["By ", *listed(grounds), "."] if grounds else [])]


def _full_size(latex: str) -> str:
    """Among words, a fraction would be set small."""
    return (
        latex.replace(r"\frac", r"\displaystyle \frac", 1)
        if latex.lstrip("-").startswith(r"\frac")
        else latex
    )


def _starts_with_word(text: str) -> bool:
    first = text.split(" ")[0].rstrip(",:")
    return (
        first.isascii()
        and first.replace("'", "").replace("-", "").isalpha()
        and (len(first) > 1 or first == "a")
    )


def suppositions(steps: Sequence[Step]) -> tuple[list[list[Math]], list[list[int]]]:
    """What steps suppose, in groups that each begin at one step, and the groups that each step is under."""
    cases: list[list[Math]] = []
    under = []
    for step in steps:
        held = [number for number, case in enumerate(cases) if set(case) <= set(step.supposing)]
        if new := [math for math in step.supposing if not any(math in cases[number] for number in held)]:
            held.append(len(cases))
            cases.append(new)
        under.append(held)
    return cases, under


def is_induction_hypothesis(case: Sequence[Math], steps: Sequence[Step]) -> bool:
    """`by_induction` supposes its claim at a new natural number, which it calls m, or m' if m is taken."""
    counts = [idiom(math.phrase).args[0] for math in case if idiom(math.phrase).op == "natural"]
    return (
        len(case) > 1
        and any(count.op == "var" and count.label.rstrip("'") == "m" for count in counts)
        and any("induction" in step.means for step in steps)
    )


def case_name(number: int) -> str:
    return chr(ord("A") + number) if number < 26 else f"A{number}"
