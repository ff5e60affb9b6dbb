"""Names that would be read as constants under a sum, an integral or a mean, though they are meant to vary."""

import re

from ada_verify.errors import InputError
from ada_verify.kernel.sorts import REAL
from ada_verify.kernel.syntax import PI
from ada_verify.kernel.terms import Term
from ada_verify.notation.reading.names import GREEK

# A subscript that is made of these letters alone, as in x_ijk, is a list of indices and no word.
_USUAL_INDICES = set("ijklmnst")
# Under a sum, an integral or a mean, these letters are functions whose argument was left out.
_FUNCTION_LETTERS = ("f", "g")
# So are these, where x or y runs and the body does not have it.
_DENSITY_LETTERS = ("p", "q", "h", "phi")


def require_no_hidden_dependence(x: Term, body: Term, *range_: Term) -> None:
    """Refuse each name in the body or the range whose spelling suggests that it depends on `x`."""
    running = x.label
    # A sequence's name is its terms' without the subscript, and must not hide another.
    for name in sorted({name for part in (body, *range_) for name, _ in part.free if name[0] != "_"}):
        if name.rstrip("'") == f"{running}_":
            raise InputError(
                f"the terms {name}i would be constants, and only {running} would vary; "
                "several random variables need a mean each, and a constant needs another name"
            )
        if name != running and _has_index(name, running):
            raise InputError(
                f"{name} would be one constant for every {running}; a sequence under a sum is written "
                f"x_{running}, and a constant needs a name without {running}"
            )
    for name in sorted(name for name, sort in body.free if sort == REAL and name != running):
        is_a_density = name in _DENSITY_LETTERS and running in ("x", "y") and not body.mentions(x)
        if name in _FUNCTION_LETTERS or is_a_density:
            raise InputError(
                f"{name} would be a constant, and not a function of {running}; write the function out, "
                "or give the constant another name"
            )
        if not body.mentions(x) and re.split(r"[_\d']", name)[0].lower() == running.lower():
            raise InputError(f"{running} runs, but the body has only {name}; spell them alike")
    if running == "i" and not body.mentions(x) and _has_pi(body):
        raise InputError("pi would be 3.14... for every i; write p_i for a term, or move pi outside")


def _has_index(name: str, running: str) -> bool:
    """Whether the name is like x_i, x_ij, x_i1, x_i', xi or epsi, where the running variable is i."""
    stem, *subscripts = name.replace("'", "").split("_")
    words = [word for part in subscripts for word in re.split(r"\d+", part)]
    if "_" in running and f"_{running}_" in f"{name}_":
        return True
    if any(_is_index_list(word, running) for word in words):
        return True
    if stem.lower() in GREEK and stem.lower() != "xi":
        return False
    letters = stem.rstrip("0123456789")
    heads = [letters[:1], *(word for word in GREEK if letters.lower().startswith(word))]
    tails = (letters[len(head) :] for head in heads)
    return any(tail == running or (running in tail and set(tail) <= set("ijk")) for tail in tails)


def _is_index_list(word: str, running: str) -> bool:
    if len(running) > 1 or word in ("min", "init", "lim"):
        return word == running
    return running in word and (len(word) <= 2 or set(word) <= {*_USUAL_INDICES, running})


def _has_pi(term: Term) -> bool:
    return term == PI or (term.op not in ("defined", "sqrt") and any(map(_has_pi, term.args)))
