"""A statement and its proof, set out for reading."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, takewhile

from ada_verify.kernel.sorts import REAL
from ada_verify.notation.abbreviating import Abbreviator
from ada_verify.notation.breaking import width
from ada_verify.notation.glossary import in_words, notations, usual_names
from ada_verify.notation.idioms import chained, conjunction, conjuncts
from ada_verify.notation.phrases import Phrase
from ada_verify.notation.tidying import simplified, tidied
from ada_verify.notation.typeset import LatexPrinter
from ada_verify.proofs.outline import Math, Outline
from ada_verify.reporting.contents.steps import (
    RELATIONS,
    case_name,
    formulas_in_reasons,
    reasons,
    sides,
    suppositions,
)
from ada_verify.reporting.contents.wording import prose, slug
from ada_verify.reporting.document import (
    Block,
    Calculation,
    Display,
    DisplayedMath,
    Inline,
    Link,
    Numbered,
    Stated,
    Strong,
    listed,
    say,
)

# A wider formula stands on a line of its own.
_INLINE_WIDTH = 30


def notation_anchor(name: str) -> str:
    return f"notation-{slug(name)}"


@dataclass(frozen=True)
class Exposition:
    """`notation` explains each definition that the statement uses, and `proof_notation` the steps'."""

    statement: list[Block]
    notation: list[Block]
    proof: list[Block]
    proof_notation: list[Block]


def expound(
    outline: Outline,
    *,
    refuted: bool = False,
    as_typed: bool = False,
    numbers: Mapping[str, str] | None = None,
) -> Exposition:
    """A user's statement stays `as_typed`: the glossary's names and shorthands mean nothing there.

    `numbers` has the number by which each routine lemma is cited.
    """
    tidy = simplified if as_typed else tidied
    given, shows = (_formulas(maths, None if as_typed else tidy) for maths in (outline.given, outline.shows))
    # The conclusion has been stated, so the last step gives only its reasons, unless it is a calculation.
    steps = [step for step in outline.steps if step is not outline.steps[-1] or step.links]
    cases, under = suppositions(steps)
    quoted = list(dict.fromkeys(formulas_in_reasons(outline.steps)))
    groups = [
        [*map(tidy, sides(step))] if step.links else _in_proof(_formulas(step.shows, tidy)) for step in steps
    ]
    groups += [*(_in_proof(_formulas(case, tidy)) for case in cases), [*map(tidy, quoted)]]
    parts = _all_parts([given, shows, *groups])
    names = {} if as_typed else {tidied(term): name for term, name in usual_names.items()}
    abbreviator = Abbreviator({part.label for part in parts if part.op == "var"}, names)

    statement: list[Block] = [Stated(list(_statement(given, shows, abbreviator)))]
    written, where = _written(groups, abbreviator)
    why = partial(
        reasons,
        words=_verbatim if as_typed else prose,
        numbers=numbers or {},
        latex=dict(zip(quoted, written[-1], strict=True)),
    )
    proof: list[Block] = [*_with_formulas(["Write"], where)] if where else []
    opened = 0
    for number, (step, formulas, supposed) in enumerate(zip(steps, written, under, strict=False), 1):
        for case in [case for case in supposed if case >= opened]:
            lead: list[Inline] = [Strong(f"({case_name(case)})"), " For the steps marked so, suppose"]
            proof += _with_formulas(lead, written[len(steps) + case])
            opened += 1
        marks = [f"({', '.join(map(case_name, supposed))}) "] if supposed else []
        links = [
            (f"{RELATIONS[link.shows[0].phrase.op]} {side}", why(link, is_link=True))
            for link, side in zip(step.links, formulas[1:], strict=False)
        ]
        shown = Calculation(formulas[0], links) if links else Display(formulas)
        proof.append(Numbered(number, [*marks, *why(step)], [shown]))
    ending = " So at the witness the hypotheses hold, and the conclusion fails." * refuted
    for last in outline.steps[-1:]:
        if not last.links and not _restates_the_step_before(outline):
            proof.append(Numbered(len(outline.steps), [*why(last), ending or " This is the statement."], []))
        elif refuted:
            proof.append(say(ending.strip()))
    return Exposition(statement, [*_notation([given, shows])], proof, [*_notation(groups)])


def _restates_the_step_before(outline: Outline) -> bool:
    last = outline.steps[-1]
    return not last.why and not last.lemmas and last.after == (len(outline.steps) - 1,)


def _verbatim(text: str) -> list[Inline]:
    return [text] if text else []


def definition(usage: Phrase, body: Phrase) -> list[Block]:
    """What a notation stands for."""
    abbreviator = Abbreviator({part.label for part, _ in body.walk() if part.op == "var"})
    relation = "means" if body.sort.name == "bool" else "defines"
    (formulas,), where = _written([[Phrase(relation, (usage, body))]], abbreviator)
    return [Display(formulas), *(_with_formulas(["where"], where) if where else [])]


def assignments(lead: str, point: Sequence[tuple[Math, Math]]) -> list[Block]:
    equations = [Phrase("defines", (name.phrase, tidied(value.phrase))) for name, value in point]
    printer = LatexPrinter()
    return list(_with_formulas([lead], [printer.print(equation) for equation in equations]))


def _formulas(maths: Sequence[Math], tidy: Callable[[Phrase], Phrase] | None) -> list[Phrase]:
    phrases = [math.phrase for math in maths]
    if phrases and tidy:
        phrases = [tidy(conjunction(phrases))]
    return chained([part for whole in phrases for part in conjuncts(whole)])


def _all_parts(groups: list[list[Phrase]]) -> list[Phrase]:
    return [part for group in groups for formula in group for part, _ in formula.walk()]


def _in_proof(formulas: list[Phrase]) -> list[Phrase]:
    """A step leaves out that its means exist."""
    return [formula for formula in formulas if formula.op != "integrable"] or formulas


def _written(groups: list[list[Phrase]], abbreviator: Abbreviator) -> tuple[list[list[str]], list[str]]:
    """Each group's formulas, and the definitions of the abbreviations made for them."""
    short, definitions = abbreviator.shorten([formula for group in groups for formula in group])
    printed = map(abbreviator.printer.print, short)
    return [list(islice(printed, len(group))) for group in groups], [
        *map(abbreviator.printer.print, definitions)
    ]


def _statement(given: list[Phrase], shows: list[Phrase], abbreviator: Abbreviator) -> Iterator[Block]:
    kinds: dict[str, list[str]] = {}
    for variable in dict.fromkeys(v for formula in (*given, *shows) for v in formula.variables):
        if variable.sort != REAL:
            kinds.setdefault(in_words(variable), []).append(abbreviator.printer.print(variable))
    letters: list[list[Inline]] = [
        [DisplayedMath(", ".join(names)), f" {'each ' * (len(names) > 1)}{'be ' * (not place)}{kind}"]
        for place, (kind, names) in enumerate(kinds.items())
    ]
    lead: list[Inline] = ["Let ", *listed(letters), ". "] if letters else []
    (hypotheses, conclusions), where = _written([given, shows], abbreviator)
    if not hypotheses:
        yield from [say(*lead, "Then")] if lead else []
    elif all(map(_fits_a_line, hypotheses)):
        yield say(*lead, "If ", *_in_line(hypotheses), ", then")
    else:
        yield from (
            *_with_formulas([*lead, "Suppose"], sorted(hypotheses, key=_fits_a_line, reverse=True)),
            say("Then"),
        )
    yield Display(conclusions)
    yield from _with_formulas(["where"], where) if where else []


def _fits_a_line(formula: str) -> bool:
    """Among words, a fraction is set small."""
    stacked = (
        "\\frac" in formula and formula.count("\\frac") + formula.count("\\sqrt") + formula.count("\\Phi") > 1
    )
    return width(formula) <= _INLINE_WIDTH and not stacked


def _with_formulas(lead: list[Inline], formulas: Sequence[str]) -> Iterator[Block]:
    """A sentence that ends in formulas: the first few in its line, if they fit, and the rest displayed."""
    short = list(takewhile(_fits_a_line, formulas))
    if len(short) == len(formulas):
        yield say(*lead, " ", *_in_line(short), ".")
    else:
        yield say(*lead, *([" ", *_in_line(short, goes_on=True), " and"] if short else []))
        yield Display(formulas[len(short) :])


def _in_line(formulas: Sequence[str], *, goes_on: bool = False) -> list[Inline]:
    """After a quantifier or an arrow, a comma would leave its reach unclear."""
    between = (
        "; " if any("\\forall" in formula or "\\Rightarrow" in formula for formula in formulas[:-1]) else ", "
    )
    last = between if goes_on else "; and " if between == "; " else " and "
    return listed(map(DisplayedMath, formulas), between, last)


def _notation(groups: list[list[Phrase]]) -> Iterator[Block]:
    used = {part.label for part in _all_parts(groups) if part.op == "defined"}
    return (explanation(name) for name in notations if name in used)


def explanation(name: str) -> Block:
    """One line on an entry of the glossary, with a link to its definition."""
    usage = DisplayedMath(LatexPrinter().print(notations[name].usage))
    link = Link("Definition", notation_anchor(name))
    return say(usage, ": ", *prose(notations[name].meaning), " ", link, ".", style="aside")
