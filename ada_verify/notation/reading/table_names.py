"""The names that the tables of a file give, and the slips that would turn one of them into variables."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import Literal

from ada_verify.errors import InputError, unknown_name
from ada_verify.kernel.terms import Term
from ada_verify.notation.reading import functions

TableKind = Literal["statement", "derive", "mechanism"]

_WORD = r"[^\W\d_]\w*'*"
# A name starts where no other name goes on. A number may stand before it, as in 2best.
_START = r"(?<![\w'])([\d.]*)"
_HYPHENATED = re.compile(rf"{_START}({_WORD}(?:-\w+'*)+)")


def spelt(name: str) -> str:
    return name.replace("-", "_")


def as_single_words(source: str, derived: Collection[str]) -> str:
    """The text with _ for each hyphen in a derived name."""
    for name in sorted(derived, key=len, reverse=True):
        source = re.sub(rf"{_START}{re.escape(name)}(?!\w)", rf"\g<1>{spelt(name)}", source)
    return source


def require_known_names(
    sources: Sequence[str], meanings: Mapping[str, Term], tables: Mapping[str, TableKind]
) -> None:
    """`sources` are a claim and then its conditions. `tables` are all the other tables of the file."""
    claim, *conditions = (as_single_words(source, meanings) for source in sources)
    whole, derived = " ".join([claim, *conditions]), set(map(spelt, meanings))
    variables = {*re.findall(_WORD, _HYPHENATED.sub(" ", whole))} - derived
    variables |= {name for meaning in meanings.values() for name, _ in meaning.free}
    for source in sources:
        _require_no_difference(source, meanings, {*variables, *re.findall(_WORD, whole)})
    for _, run in _HYPHENATED.findall(whole):
        if _is_misspelt(run, derived, variables, tables):
            raise _unknown(run, meanings, tables, f"for a difference, write {run.replace('-', ' - ')}")
    constrained = re.findall(_WORD, " ".join(conditions))
    for name in re.findall(_WORD, whole):
        if name not in derived and name.rstrip("'") in derived:
            raise InputError(f"{name} would be a variable of its own, and no derivative; write it out")
        if name not in (*derived, *constrained) and _belongs_to_a_table(name, derived, tables):
            raise _unknown(name, meanings, tables, "if it is a variable, rename it")


def _require_no_difference(source: str, derived: Collection[str], variables: Collection[str]) -> None:
    """Where a and b have meanings of their own, the derived name a-b also reads as a difference."""
    known = {*derived, *variables, *functions.CONSTANTS}
    for name in derived:
        pieces = name.split("-")
        is_difference = len(pieces) > 1 and all(piece in known or piece.isdigit() for piece in pieces)
        if is_difference and re.search(rf"(?<!-){_START}{re.escape(name)}(?!\w)", source):
            raise InputError(
                f"{name} is ambiguous; write {'_'.join(pieces)} for the derived name, "
                f"or {' - '.join(pieces)} for the difference"
            )


def _is_misspelt(
    run: str, derived: Collection[str], variables: Collection[str], tables: Mapping[str, TableKind]
) -> bool:
    """Whether words that are joined by hyphens look like a table's name, or one of its results."""
    pieces, known = run.split("-"), {*derived, *variables, *functions.CONSTANTS, *functions.NAMES}
    for at, (word, following) in enumerate(pairwise(pieces)):
        rest = "-".join(pieces[at:]).lower()
        if word in derived and following not in known and not following[0].isdigit():
            return True
        for name, kind in ((name.lower(), kind) for name, kind in tables.items()):
            if kind == "mechanism" and re.match(rf"{re.escape(name)}-[^\W\d]", rest):
                return True
            begins_alike = kind != "statement" and len(word) > 1 and name.split("-")[0] == word.lower()
            if word not in known and (begins_alike or rest == name):
                return True
    return False


def _belongs_to_a_table(word: str, derived: Collection[str], tables: Mapping[str, TableKind]) -> bool:
    """Whether the word is a mechanism's own name, a result that it lacks, or a name that comes later."""
    if word.endswith("_at") and word.removesuffix("_at") in derived:
        return True
    patterns = {"derive": "(_at)?", "mechanism": r"(_[a-z]{2,})?"}
    return any(
        re.fullmatch(re.escape(spelt(name)) + patterns[kind], word)
        for name, kind in tables.items()
        if kind in patterns
    )


def _unknown(name: str, meanings: Collection[str], tables: Mapping[str, TableKind], fix: str) -> InputError:
    kind = {spelt(table): kind for table, kind in tables.items()}.get(spelt(name))
    if kind == "statement":
        return InputError(f"{name} names a statement, which goes in uses; {fix}")
    if kind == "derive" or not meanings:
        return InputError(f"unknown name {name!r}; a table must come before those that name it ({fix})")
    return InputError(f"{unknown_name('name', name, meanings)} ({fix})")
