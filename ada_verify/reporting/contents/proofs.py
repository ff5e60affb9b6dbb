"""A statement and its proof, set out for reading."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, takewhile
from typing import NamedTuple

from ada_verify.kernel.sorts import REAL
from ada_verify.notation.abbreviating import Abbreviator, name_of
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
    is_induction_hypothesis,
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
    described: Collection[Phrase] = (),
) -> Exposition:
    """A user's statement stays `as_typed`: the glossary's names and shorthands mean nothing there.

    `numbers` has the numbers by which lemmas are cited. The caller has introduced the `described` letters.
    """
    tidy = simplified if as_typed else tidied
    given, shows = (_formulas(maths, None if as_typed else tidy) for maths in (outline.given, outline.shows))
    if not as_typed:
        given = [*map(_records_first, given)]
        shows = shows if refuted else _without_inner_means(shows)
    # The conclusion has been stated, so the last step gives only its reasons, unless it is a calculation.
    steps = [step for step in outline.steps if step is not outline.steps[-1] or step.links]
    cases, under = suppositions(steps)
    # Each group is the formulas of a supposition, of a step's reasons or of a step, in the order of reading.
    groups: dict[tuple[str, int], list[Phrase]] = {}
    for number, step in enumerate(outline.steps, 1):
        for case in under[number - 1] if number <= len(steps) else ():
            groups.setdefault(("case", case), _in_proof(_formulas(cases[case], tidy)))
        groups["reasons", number] = [*map(tidy, formulas_in_reasons([step]))]
        if number <= len(steps):
            shown = [*map(tidy, sides(step))] if step.links else _in_proof(_formulas(step.shows, tidy))
            groups["step", number] = shown
    parts = _all_parts([given, shows, *groups.values()])
    names = {} if as_typed else {tidied(term): name for term, name in usual_names.items()}
    abbreviator = Abbreviator({part.label for part in parts if part.op == "var"}, names)

    statement: list[Block] = [Stated(list(_statement(given, shows, abbreviator, described)))]
    written = dict(zip(groups, _written([*groups.values()], abbreviator), strict=True))
    latex = {
        formula: text
        for number, step in enumerate(outline.steps, 1)
        for formula, text in zip(
            formulas_in_reasons([step]), written["reasons", number].formulas, strict=True
        )
    }
    why = partial(reasons, words=_verbatim if as_typed else prose, numbers=numbers or {}, latex=latex)
    proof: list[Block] = []
    opened = 0
    for number, (step, supposed) in enumerate(zip(steps, under, strict=True), 1):
        for case in [case for case in supposed if case >= opened]:
            is_inductive = not as_typed and is_induction_hypothesis(cases[case], outline.steps)
            label = f"({case_name(case)})" + " The induction hypothesis." * is_inductive
            proof += _names(written["case", case])
            lead: list[Inline] = [Strong(label), f" In the steps marked ({case_name(case)}), suppose"]
            proof += _with_formulas(lead, written["case", case].formulas)
            opened += 1
        proof += _names(written["reasons", number], written["step", number])
        marks = [f"({', '.join(map(case_name, supposed))}) "] if supposed else []
        formulas = written["step", number].formulas
        links = [
            (f"{RELATIONS[link.shows[0].phrase.op]} {side}", why(link, place="link"))
            for link, side in zip(step.links, formulas[1:], strict=False)
        ]
        display = Calculation(formulas[0], links) if links else Display(formulas)
        proof.append(Numbered(number, [*marks, *why(step)], [display]))
    ending = "So at the witness the hypotheses hold, and the conclusion fails."
    for last in outline.steps[-1:]:
        if not last.links and not _restates_the_step_before(outline):
            proof += _names(written["reasons", len(outline.steps)])
            line = [*why(last), " ", ending] if refuted else why(last, place="conclusion")
            proof.append(Numbered(len(outline.steps), line, []))
        elif refuted:
            proof.append(say(ending))
    return Exposition(statement, [*notation_in([given, shows])], proof, [*notation_in([*groups.values()])])


def _records_first(hypothesis: Phrase) -> Phrase:
    """People say that n is at least a formula, and not that the formula is at most n."""
    match hypothesis:
        case Phrase("le", (least, Phrase("var", _, "n") as records)) if least.args:
            return Phrase("ge", (records, least), sort=hypothesis.sort)
    return hypothesis


def _without_inner_means(conclusions: list[Phrase]) -> list[Phrase]:
    """That a mean exists for every sample is left unsaid beside a bound on the mean of those means."""
    bounded = {part.args for part in _all_parts([conclusions]) if part.op == "expect"}
    return [
        formula
        for formula in conclusions
        if not (
            formula.op == "forall" and (body := _body(formula)).op == "integrable" and body.args in bounded
        )
    ]


def _body(formula: Phrase) -> Phrase:
    """The formula without its quantifiers."""
    return _body(formula.args[0].args[1]) if formula.op == "forall" else formula


def _restates_the_step_before(outline: Outline) -> bool:
    last = outline.steps[-1]
    return not last.why and not last.lemmas and last.after == (len(outline.steps) - 1,)


def _verbatim(text: str) -> list[Inline]:
    return [text] if text else []


def definition(usage: Phrase, body: Phrase) -> list[Block]:
    """What a notation stands for."""
    abbreviator = Abbreviator({part.label for part, _ in body.walk() if part.op == "var"})
    relation = "means" if body.sort.name == "bool" else "defines"
    ((formulas, where),) = _written([[Phrase(relation, (usage, body))]], abbreviator)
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
    return [formula for formula in formulas if _body(formula).op != "integrable"] or formulas


class _Written(NamedTuple):
    """Formulas in LaTeX, and the definitions of the abbreviations that they are the first to use."""

    formulas: list[str]
    where: list[str]


def _written(groups: list[list[Phrase]], abbreviator: Abbreviator) -> list[_Written]:
    short, definitions = abbreviator.shorten([formula for group in groups for formula in group])
    remaining, show, written = iter(short), abbreviator.printer.print, []
    for group in groups:
        formulas = list(islice(remaining, len(group)))
        used, needed = set(_all_parts([formulas])), list[Phrase]()
        # A definition comes after those that it uses, so one pass from the end finds them all.
        for equation in reversed(definitions):
            if name_of(equation.args[0]) in used:
                needed.insert(0, equation)
                used.update(_all_parts([[equation]]))
        definitions = [equation for equation in definitions if equation not in needed]
        written.append(_Written([*map(show, formulas)], [*map(show, needed)]))
    return written


def _names(*groups: _Written) -> Iterator[Block]:
    if where := [equation for group in groups for equation in group.where]:
        yield from _with_formulas(["Write"], where)


def _statement(
    given: list[Phrase], shows: list[Phrase], abbreviator: Abbreviator, described: Collection[Phrase]
) -> Iterator[Block]:
    kinds: dict[str, list[str]] = {}
    for variable in dict.fromkeys(v for formula in (*given, *shows) for v in formula.variables):
        if variable.sort != REAL and variable not in described:
            kinds.setdefault(in_words(variable), []).append(abbreviator.printer.print(variable))
    letters: list[list[Inline]] = [
        [DisplayedMath(", ".join(names)), f" {'each ' * (len(names) > 1)}{'be ' * (not place)}{kind}"]
        for place, (kind, names) in enumerate(kinds.items())
    ]
    last = ", and " if any(" and " in kind for kind in kinds) else " and "
    lead: list[Inline] = ["Let ", *listed(letters, last=last), ". "] if letters else []
    (hypotheses, where), (conclusions, more) = _written([given, shows], abbreviator)
    where += more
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


def notation_in(groups: list[list[Phrase]]) -> Iterator[Block]:
    """A line on each definition that the formulas use."""
    used = {part.label for part in _all_parts(groups) if part.op == "defined"}
    return (explanation(name) for name in notations if name in used)


def explanation(name: str) -> Block:
    """One line on an entry of the glossary, with a link to its definition."""
    usage = DisplayedMath(LatexPrinter().print(notations[name].usage))
    link = Link("Definition", notation_anchor(name))
    return say(usage, ": ", *prose(notations[name].meaning), " ", link, ".", style="aside")
