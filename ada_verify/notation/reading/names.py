"""Names that would be read as variables of their own, though their writer meant something else."""

import re
import unicodedata
from collections.abc import Collection, Set

from ada_verify.errors import InputError, unknown_name
from ada_verify.notation.reading import functions
from ada_verify.notation.typeset import LatexPrinter

# Such as sin in "sin x", log_2 in "log_2 x", logx and xlogx.
_FUNCTION_LIKE = re.compile(
    r"(arc|a)?(sin|cos|tan)h?|lg|[a-z]?(log|ln|exp|sqrt)(_?\d+[a-z]?|[a-z])?", re.IGNORECASE
)
_UNSUPPORTED = re.compile(
    r"(arc|a)?(sin|cos|tan|cot|sec|csc)|(arc|ar|a)(sin|cos|tan)h|(l|log|di)?gamma|zeta|lambertw|sign|sgn",
    re.IGNORECASE,
)
# Before a bracket, these letters are functions, even where a condition such as f > 0 has them alone.
FUNCTION_LETTERS = ("f", "g", "h", "F", "G", "H", "psi", "ψ", "φ")
_TYPEFACE = re.compile(r"\b(?:BOLD|SCRIPT|DOUBLE-STRUCK|FRAKTUR|BLACK-LETTER)\b")
# These Greek letters have two shapes each, and both are read as the same letter.
_TWO_SHAPES = {"epsilon": "ϵε", "phi": "ϕφ", "theta": "θϑ", "rho": "ρϱ", "kappa": "κϰ", "pi": "πϖ"}
_SPELT = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in map(chr, range(ord("α"), ord("ω") + 1))
}
_MARKS = ("hat", "bar", "tilde", "star")
GREEK = {*_SPELT.values(), "eps"}


_MEANT = {
    "E": "E[BODY for X ~ D]",
    "P": "P[CONDITION for X ~ D]",
    "Pr": "P[CONDITION for X ~ D]",
    "factorial": "n!",
    "sum": "sum(BODY, i, LOW, HIGH)",
    "prod": "prod(BODY, i, LOW, HIGH)",
    "integral": "integral(BODY, x, LOW, HIGH)",
}


def unknown_function(name: str) -> InputError:
    if name in _MEANT:
        return InputError(f"unknown function {name!r}; write {_MEANT[name]}, or for a product {name}*(...)")
    if name in ("O", "o", "O_tilde", "Theta", "Omega", "Θ", "Ω"):
        return InputError(
            f"{name}(...) hides a constant, so write that out; for a product, write {name}*(...)"
        )
    if _UNSUPPORTED.fullmatch(name):
        return InputError(
            f"unknown function {name!r}, which is not supported; choose from {', '.join(functions.NAMES)} "
            f"(for a product, write {name}*(...))"
        )
    return InputError(
        f"{unknown_name('function', name, functions.NAMES)} (for a product, write {name}*(...))"
    )


def require_variables(names: Collection[str]) -> None:
    for name in names:
        if _FUNCTION_LIKE.fullmatch(name):
            raise InputError(f"{name} looks like a function; the functions are {', '.join(functions.NAMES)}")
        if re.match(r"[ΣΠ][^\W\d_]", name):
            raise InputError(f"{name} would be a variable of its own; for a sum, write {_MEANT['sum']}")
        if name.lower() == "pi":
            raise InputError(f"{name} would be a variable of its own; write pi, or rename it")
        if name.endswith("2") and name[:-1] in names and f"{name[:-1]}1" not in names:
            raise InputError(f"{name} would be a variable of its own; write {name[:-1]}^2, or rename it")
        known = {*names, *functions.CONSTANTS, "log", "ln", "exp", "sqrt"} - {name}
        if name.lower() not in GREEK and (pieces := _pieces(name, known)):
            meant = "".join(piece + (" " if piece in functions.NAMES else "*") for piece in pieces)[:-1]
            raise InputError(f"{name} would be a variable of its own; write {meant}, or rename it")


def require_clear_sequences(sequences: Collection[str], names: Collection[str]) -> None:
    """Refuse ax_i and logx_i as sequences of their own, and x1 and xn as variables beside the sequence x."""
    stems = {sequence.rstrip("'").removesuffix("_") for sequence in sequences}
    known = {*stems, *names, *functions.CONSTANTS, "log", "ln", "exp", "sqrt"}
    subscripted = {name.partition("_")[0] for name in names if "_" in name}
    for stem in sorted(stems | {each for each in subscripted if each.endswith(tuple(stems))}):
        if _FUNCTION_LIKE.fullmatch(stem) or (
            stem.lower() not in GREEK | {"pi"} and _pieces(stem, known - {stem})
        ):
            raise InputError(f"{stem} would be a name of its own; write * or brackets in it, or rename it")
    for name in sorted({*stems, *names}):
        # A name such as x_n_i has n_i for its subscript, unless the second word is an accent, as in x_hat_i.
        stem, *subscripts = name.split("_")
        is_nested = len(subscripts) + (name in stems) > 1 and subscripts[0] not in _MARKS
        if is_nested and stems & {stem, subscripts[0]}:
            raise InputError(f"{stem} has a subscript with a subscript of its own, which is not supported")
    for sequence in sorted(sequences):
        stem, _, primes = sequence.rpartition("_")
        for name in sorted(name for name in names if name.lower() not in GREEK):
            found = re.fullmatch(rf"{re.escape(stem)}_?(\w+){primes}", name)
            if found and (found[1].isdecimal() or found[1] in names):
                raise InputError(
                    f"{name} would be a variable of its own, and no term of the sequence {stem}; "
                    "spell them alike, as in x_1 and x_n in the statement itself, or rename one"
                )


def require_no_imaginary_unit(whole: str) -> None:
    """In the plain text of a whole statement, an i that stands only as in e^(i*t) is the imaginary unit."""
    if _stands_only_as("i", r"(?:(?<!\w)e\^|exp)\(-?(?:2\*)?(?:pi\*)?i\*", whole):
        raise InputError("i would be a real variable, since complex numbers are not supported; rename it")


def require_no_transpose(whole: str) -> None:
    """Likewise, a T that stands only as in x^T y transposes."""
    if _stands_only_as("T", r"\^\(T\)\*|\^T +(?!and |or |in )\w", whole):
        raise InputError("^T would be a power, since vectors are not supported; write a sum, or rename T")


def _stands_only_as(letter: str, pattern: str, text: str) -> bool:
    return 0 < len(re.findall(pattern, text)) == len(re.findall(rf"(?<![^\W_]){letter}(?![\w'])", text))


def require_one_spelling(in_claim: Set[str], in_conditions: Set[str]) -> None:
    """A condition on epsilon says nothing about ε, so a true claim would be refuted."""
    for free in sorted(in_claim - in_conditions):
        for bound in sorted(in_conditions - in_claim):
            if _sound(free) == _sound(bound):
                first, second = (re.sub(r"_('*)$", r"_i\1", name) for name in (free, bound))
                raise InputError(f"the claim has {first} and the conditions have {second}; spell them alike")


def require_distinct_in_print(names: Collection[str], derived: Collection[str] = ()) -> None:
    """A report would typeset ε and eps, or x1 and x_1, as one symbol."""
    seen = {LatexPrinter().name(name): name for name in derived}
    for name in sorted(names):
        if (other := seen.setdefault(LatexPrinter().name(name), name)) != name:
            raise InputError(f"{other} and {name} would be two variables; spell them alike, or rename one")


def require_one_typeface(text: str) -> None:
    """Letters are read without their typeface, so a bold x and a plain x would be one variable."""
    for name, shapes in _TWO_SHAPES.items():
        for pair in ((rf"\{name}", rf"\var{name}"), shapes):
            if all(re.search(re.escape(each) + "(?![A-Za-z])" * each.isascii(), text) for each in pair):
                raise InputError(
                    "{} and {} would be one variable; spell them alike, or rename one".format(*pair)
                )
    seen: dict[str, tuple[str, str]] = {}
    for letter in re.findall(r"(?<![^\W\d_])[^\W\d_](?![^\W\d_])", text):
        face = "".join(_TYPEFACE.findall(unicodedata.name(letter, "")))
        other, other_face = seen.setdefault(unicodedata.normalize("NFKC", letter), (letter, face))
        if face != other_face:
            raise InputError(f"{other} and {letter} would be one variable; spell them alike, or rename one")


def _pieces(name: str, known: Set[str]) -> list[str] | None:
    """The known names that make up this one when they are run together."""
    ways: dict[int, list[str]] = {0: []}
    for start in range(len(name)):
        for piece in sorted(known):
            if start in ways and name.startswith(piece, start):
                ways.setdefault(start + len(piece), [*ways[start], piece])
    return ways.get(len(name))


def in_letters(name: str) -> str:
    """The name with its Greek letters spelt out, so that ε, eps and epsilon are alike."""
    return "".join(_SPELT.get(letter, letter) for letter in name).replace("epsilon", "eps")


def _sound(name: str) -> str:
    return in_letters(name.lower()).replace("_", "")
