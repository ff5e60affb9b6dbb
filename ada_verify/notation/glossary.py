"""Where the derivations register how their definitions, patterns and sorts are written and explained."""

from collections.abc import Sequence
from dataclasses import dataclass

from ada_verify.kernel.sorts import BOOL, REAL, UNIT, Sort
from ada_verify.kernel.syntax import define
from ada_verify.kernel.terms import Term, unfolded
from ada_verify.notation.idioms import is_sequence
from ada_verify.notation.phrases import Phrase, phrase, usual_letters
from ada_verify.notation.printer import Level


@dataclass(frozen=True)
class Notation:
    """`usage` is the definition applied to its usual letters, and `body` is what that stands for."""

    usage: Phrase
    body: Phrase
    template: str
    level: Level
    meaning: str


notations: dict[str, Notation] = {}
shorthands: list[Notation] = []
usual_names: dict[Phrase, str] = {}
# Functions that are first chosen and then applied, as a query is in f(y)(x).
chosen_sorts: set[Sort] = set()
_sort_names: dict[Sort, str] = {}
_letter_names: dict[tuple[str, Sort], str] = {}


def notate(usage: Term, template: str, meaning: str, level: Level = Level.ATOM) -> Notation:
    """Give a definition its LaTeX, with #0, #1, ... for the arguments in `usage`, and a line of words.

    An argument that the template leaves out is shown only where it is not the letter that it is in `usage`.
    If the last argument is a function, #8 and #9 may stand for its variable and its body.
    """
    written = phrase(usage)
    body = phrase(unfolded(usage, frozenset({written.label})))
    notations[written.label] = Notation(written, body, template, level, meaning)
    return notations[written.label]


def shorthand(
    name: str, letters: Sequence[Term], body: Term, template: str, meaning: str, level: Level = Level.ATOM
) -> None:
    """Write every term of the same shape as `body` in a notation of its own. Earlier shorthands win."""
    shorthands.append(notate(define(name, letters, body)(*letters), template, meaning, level))


def usually_called(name: str, term: Term) -> None:
    """The name to give this very term where it repeats, or crowds a formula."""
    usual_names[phrase(term)] = name


def name_sort(letter: Term, words: str) -> None:
    """What the values of this letter's sort are called."""
    _sort_names[letter.sort] = words
    usual_letters[letter.sort] = letter.label


def name_letter(letter: Term, words: str) -> None:
    """What this letter stands for, where its sort would mislead."""
    _letter_names[letter.label, letter.sort] = words


def in_words(variable: Phrase) -> str:
    sort = variable.sort
    if (variable.label, sort) in _letter_names:
        return _letter_names[variable.label, sort]
    if is_sequence(variable):
        return "a sequence"
    if sort in _sort_names:
        return _sort_names[sort]
    if sort.name != "function":
        return {"distribution": "a distribution", "pair": "a pair"}.get(sort.name, "an outcome")
    while sort.name == "function":
        sort = sort.args[1]
    by_value = {UNIT: "a function into [0, 1]", REAL: "a real function", BOOL: "an event"}
    return by_value.get(sort, "a randomised map" if sort.name == "distribution" else "a function")
