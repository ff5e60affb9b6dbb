"""A theorem about a mechanism's code, with the mechanism set out case by case.

The kernel holds a state, an answer and a round's noise as nested pairs, and the whole mechanism as one term.
All that is printed here is read from that term. Only the names come from the source.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from ada_verify.gate.dossier import CodeNames
from ada_verify.kernel.sorts import BOOL
from ada_verify.notation.idioms import ONE
from ada_verify.notation.phrases import Phrase, matched
from ada_verify.notation.tidying import tidied, with_numerals_merged
from ada_verify.notation.typeset import LatexPrinter
from ada_verify.proofs.outline import Math, Outline, Step
from ada_verify.reporting.contents.proofs import Exposition, expound, notation_in
from ada_verify.reporting.document import (
    Block,
    DisplayedMath,
    Inline,
    Stated,
    Strong,
    all_blocks,
    listed,
    say,
)

_START, _MECHANISM, _STATE = (Phrase("var", (), name) for name in ("start", "M", "s"))
# The verifier's own letters cannot clash with a user's, and are too long to read in a formula.
_SHORT_NAMES = {"budget left": "c", "changed record": "i", "rounds so far": "j", "the rate": "lambda"}


def expound_code(outline: Outline, names: CodeNames, numbers: Mapping[str, str]) -> Exposition:
    (conclusion,) = outline.shows
    sample, dialogue = conclusion.phrase.args[0].args
    analyst, start, mechanism, _ = dialogue.args
    state, (query, one_round) = mechanism.args[0], mechanism.args[1].args

    def shortened(p: Phrase) -> Phrase:
        if _instance(start, p, ()) is not None:
            return replace(_START, sort=p.sort)
        if (found := _instance(mechanism, p, [sample])) is not None:
            return Phrase("named", (_MECHANISM, *map(shortened, found)), sort=p.sort)
        if (found := _instance(one_round, p, [sample, state, query])) is not None:
            return Phrase("named", (_MECHANISM, *map(shortened, found)), sort=p.sort)
        whole, place = _entry(p)
        if whole.op == "var" and whole.label.rstrip("'") == state.label and place is not None:
            return _fields(names, whole)[place]
        if p.op == "var" and p.label in _SHORT_NAMES:
            return replace(p, label=_SHORT_NAMES[p.label])
        return p.map(shortened)

    short = replace(
        outline,
        given=_counts_merged(outline.given),
        shows=_changed(outline.shows, shortened),
        steps=tuple(_step_changed(step, shortened) for step in outline.steps),
    )
    told = expound(short, numbers=numbers, described=[analyst, _START, _MECHANISM])
    (stated,) = (block for block in all_blocks(told.statement) if isinstance(block, Stated))
    description = [*_start(start, names), *_cases(one_round, state, names)]
    description.append(say("Let ", DisplayedMath("A"), " be any analyst."))
    laws = [*_entries(start.args[0]), *_entries(one_round.args[0])]
    notation = [*notation_in([[*laws, one_round.args[1]]]), *told.notation]
    return replace(told, statement=[Stated([*description, *stated.blocks])], notation=notation)


def _instance(pattern: Phrase, actual: Phrase, letters: Sequence[Phrase]) -> list[Phrase] | None:
    """What stands for each of the `letters`, if `actual` is `pattern` with no other free letter changed."""
    found = matched(pattern, actual)
    if found is None or any(found[x] != x for x in pattern.variables if x not in letters):
        return None
    return [found.get(letter, letter) for letter in letters]


def _changed(maths: Sequence[Math], change: Callable[[Phrase], Phrase]) -> tuple[Math, ...]:
    return tuple(Math(math.text, change(math.phrase)) for math in maths)


def _step_changed(step: Step, change: Callable[[Phrase], Phrase]) -> Step:
    return replace(step, shows=_changed(step.shows, change), supposing=_changed(step.supposing, change))


def _counts_merged(given: Sequence[Math]) -> tuple[Math, ...]:
    """The two conditions "n is whole" and "n >= 1" become one."""
    phrases = [math.phrase for math in given]
    for whole in [p for p in phrases if p.op == "integer"]:
        if (positive := Phrase("le", (ONE, *whole.args))) in phrases:
            phrases[phrases.index(whole)] = Phrase("and", (whole, positive), sort=BOOL)
            phrases.remove(positive)
    return tuple(map(Math.of, phrases))


def _fields(names: CodeNames, state: Phrase = _STATE) -> list[Phrase]:
    return [Phrase("field", (state,), name.removeprefix("self.")) for name in names.fields]


def _entry(p: Phrase) -> tuple[Phrase, int | None]:
    """The list of which this is an entry, and its place there."""
    if p.op != "first":
        return p, None
    whole, place = p.args[0], 0
    while whole.op == "second":
        whole, place = whole.args[0], place + 1
    return whole, place


def _entries(nested: Phrase) -> list[Phrase]:
    """A list of numbers, or of independent draws, is nested pairs whose last part holds nothing."""
    return [nested.args[0], *_entries(nested.args[1])] if len(nested.args) == 2 else []


def _named(p: Phrase, lists: Mapping[Phrase, Sequence[Phrase]]) -> Phrase:
    whole, place = _entry(p)
    return (
        lists[whole][place] if whole in lists and place is not None else p.map(partial(_named, lists=lists))
    )


def _math(p: Phrase) -> DisplayedMath:
    return DisplayedMath(LatexPrinter().print(with_numerals_merged(tidied(p))))


def _draws(drawing: Phrase, stem: str) -> tuple[list[Phrase], list[Inline]]:
    """A letter for each draw, and the words that introduce them."""
    laws = _entries(drawing.args[0])
    letters = [
        Phrase("var", (), f"{stem}_{place}" if laws[1:] else stem) for place in range(1, len(laws) + 1)
    ]
    drawn = [_math(Phrase("drawn", pair)) for pair in zip(letters, laws, strict=True)]
    return letters, listed(drawn)


def _assignments(names: CodeNames, values: Sequence[Phrase]) -> list[Inline]:
    pairs = zip(_fields(names), values, strict=True)
    return listed([_math(field), " to ", _math(value)] for field, value in pairs if field != value)


def _start(start: Phrase, names: CodeNames) -> Iterator[Block]:
    lead: list[Inline] = [Strong("The first state"), ", ", _math(_START), ", "]
    if not names.fields:
        yield say(*lead, "is empty: this mechanism remembers nothing.")
        return
    noise, first_state = start.args[1].args
    letters, drawn = _draws(start, "eta")
    values = _entries(_named(first_state, {noise: letters}))
    yield say(
        *lead, *(["draws ", *drawn, " and "] if drawn else []), "sets ", *_assignments(names, values), "."
    )


def _cases(one_round: Phrase, state: Phrase, names: CodeNames) -> Iterator[Block]:
    noise, outcome = one_round.args[1].args
    letters, drawn = _draws(one_round, "nu")
    outcome = _named(outcome, {noise: letters, state: _fields(names)})
    cases = list(_split([*_entries(outcome.args[1]), *_entries(outcome.args[0])], []))
    width = len(_entries(outcome.args[1]))
    lead: list[Inline] = [
        Strong("A round"),
        ", ",
        DisplayedMath("M(S)"),
        ", takes the state ",
        _math(_STATE),
        " and a query ",
        DisplayedMath("q"),
    ]
    lead += [", and draws fresh noise ", *drawn, "."] if drawn else ["."]
    lines = []
    for conditions, (tag, *numbers) in cases:
        line: list[Inline] = ["If ", *listed(map(_math, conditions)), ", it "] if conditions else ["It "]
        line += _answer(names.shapes[int(tag.label)], numbers[: width - 1])
        changes = _assignments(names, numbers[width - 1 :])
        lines.append([*line, *([", and sets ", *changes] if changes else []), "."])
    if len(lines) == 1:
        yield say(*lead, " ", *lines[0])
    else:
        yield say(*lead)
        yield from (say(Strong(f"Case {place}."), " ", *line) for place, line in enumerate(lines, 1))


def _answer(shape: str, numbers: Sequence[Phrase]) -> list[Inline]:
    if shape == "float":
        return ["answers ", _math(numbers[0])]
    if shape == "None":
        return ["refuses to answer"]
    # Zeros pad an answer that has fewer numbers than another.
    held = numbers[: shape.count("float")]
    return [f"answers {shape}", *([" with ", *listed(map(_math, held))] if held else [])]


def _split(values: list[Phrase], conditions: list[Phrase]) -> Iterator[tuple[list[Phrase], list[Phrase]]]:
    """Each way to decide the choices among the values, with the conditions that decide it so."""
    choice = next((value for value in values if value.op == "if"), None)
    if choice is None:
        yield conditions, values
        return
    test = choice.args[0]
    for branch, condition in ((1, test), (2, _denied(test))):
        yield from _split([_decided(value, test, branch) for value in values], [*conditions, condition])


def _decided(p: Phrase, test: Phrase, branch: int) -> Phrase:
    if p.op == "if" and p.args[0] == test:
        return _decided(p.args[branch], test, branch)
    return p.map(lambda part: _decided(part, test, branch))


def _denied(test: Phrase) -> Phrase:
    opposite = {"le": "gt", "lt": "ge"}.get(test.op)
    return Phrase(opposite, test.args, sort=BOOL) if opposite else Phrase("not", (test,), sort=BOOL)
