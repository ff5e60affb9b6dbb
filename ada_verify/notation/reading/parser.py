"""From one text to a kernel term, with a message for each way in which that can fail."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from lark import Lark, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from ada_verify.errors import InputError
from ada_verify.kernel.terms import Term
from ada_verify.notation.reading.builder import TermBuilder
from ada_verify.notation.reading.latex.tokens import is_latex
from ada_verify.notation.reading.lexer import Regulariser, plain
from ada_verify.notation.reading.sequences import IndexRange, Subscripts
from ada_verify.notation.reading.table_names import as_single_words, spelt

MOST_CHARACTERS = 2000

Kind = Literal["proposition", "number", "distribution"]

_HINTS = {
    "{": "use round brackets",
    "∑": "write sum(BODY, i, LOW, HIGH)",
    "∫": "write integral(BODY, x, LOW, HIGH)",
    "∏": "write prod(BODY, i, LOW, HIGH)",
    "&": "write 'and'",
    "%": "write a decimal, as in 0.05",
    ".": "functions have no prefix, and a statement has no full stop",
}


@dataclass(frozen=True)
class Parsed:
    """`applied` are the names that stand before a bracket, and `alone` are those that stand
    anywhere else. `bound` are the running variables, and `counting` those of them that take whole values.
    `source` is the text as plain text.
    """

    term: Term
    applied: frozenset[str]
    alone: frozenset[str]
    called: frozenset[str]
    bound: frozenset[str]
    counting: frozenset[str]
    ranges: tuple[IndexRange, ...]
    source: str
    is_list: bool


@cache
def _parser() -> Lark:
    grammar = files(__package__).joinpath("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer="basic", postlex=Regulariser(), start=["start", "law"])


def parse(
    text: str,
    kind: Kind = "proposition",
    meanings: Mapping[str, Term] | None = None,
    *,
    subscripts: Subscripts | None = None,
    names: Collection[str] = (),
) -> Parsed:
    """A name in `meanings` stands for its term. A hyphen in one may be typed as it is, or as _.

    `subscripts` says which names are terms of sequences, and `names` how other texts spell their variables.
    """
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"a statement or condition has {len(text):,} characters; the limit is {MOST_CHARACTERS:,}"
        )
    if not text.strip():
        raise InputError("a statement or condition is empty")
    derived = {spelt(name): term for name, term in (meanings or {}).items()}
    builder, source = TermBuilder(derived, subscripts), ""
    try:
        typed = plain(as_single_words(text, meanings or {}) if is_latex(text) else text, [*names, *derived])
        source = "~" * (kind == "distribution") + as_single_words(typed, meanings or {})
        tree = _parser().parse(source, "law" if kind == "distribution" else "start")
        term = (
            builder.proposition(tree)
            if kind == "proposition"
            else builder.real(tree)
            if kind == "number"
            else builder.distribution(tree).weights
        )
    except UnexpectedInput as error:
        raise InputError(f"cannot read {_excerpt(text)}: {_complaint(error, source)}") from None
    except InputError as error:
        raise InputError(f"cannot read {_excerpt(text)}: {error}") from None
    tokens: list[Any] = list(tree.scan_values(bool))
    applied, named, called = (
        [str(token) for token in tokens if token.type == kind] for kind in ("BESIDE", "NAME", "FUNCTION")
    )
    for token in tokens if builder.bound else ():
        if token.type == "BESIDE" and token not in builder.bound and source[token.start_pos] == "[":
            raise InputError(f"{token}[...] would be a product; write {token}_(...) or {token}*(...)")
    return Parsed(
        term,
        frozenset(applied),
        frozenset(name for name in named if named.count(name) > applied.count(name)),
        frozenset(called),
        frozenset(builder.bound),
        frozenset(builder.counting),
        tuple(builder.ranges),
        typed,
        tree.data == "listed",
    )


def _excerpt(text: str) -> str:
    """Quoted as Python would, but with each backslash single, as it was typed."""
    return repr(text if len(text) <= 60 else f"{text[:57]}...").replace("\\\\", "\\")


def _complaint(error: UnexpectedInput, source: str) -> str:
    if isinstance(error, UnexpectedCharacters):
        hint = f"; {_HINTS[error.char]}" if error.char in _HINTS else ""
        return f"unexpected {error.char!r}{hint}"
    opened, closed = (sum(map(source.count, brackets)) for brackets in ("([", ")]"))
    if opened != closed:
        return "a bracket is not closed" if opened > closed else "a bracket is closed that was not opened"
    if isinstance(error, UnexpectedToken) and error.token.type != "$END":
        before = source[: error.token.start_pos].rstrip()[-15:]
        return f"unexpected {str(error.token)!r} " + (f"after {before!r}" if before else "at the start")
    return "it ends too soon"
