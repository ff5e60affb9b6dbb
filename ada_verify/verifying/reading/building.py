"""Building terms that stay short."""

from functools import lru_cache, partial, reduce

from ada_verify.kernel.terms import Term, as_term, make
from ada_verify.verifying.reading.evaluation import OPERATIONS
from ada_verify.verifying.reading.values import ONE, ZERO, Unreadable

# A formula with more operations than this is refused. A short loop could double one many times.
_MOST_OPERATIONS = 500
# These powers are ordinary polynomials. Others are read only for n and the parameters.
SMALL_POWERS = range(1, 9)

_EXACT = {"add", "sub", "mul", "div", "neg", "abs", "min", "max", "floor", "ceil"}


def built(op: str, *operands: Term) -> Term:
    """The term, with arithmetic on numerals done, and without adding 0 or multiplying by 1."""
    is_exact = op in _EXACT or (op == "pow" and operands[1].label in SMALL_POWERS)
    if is_exact and all(each.op == "number" for each in operands) and (op, operands[-1]) != ("div", ZERO):
        term = as_term(OPERATIONS[op](*(each.label for each in operands)))
    elif (op, operands[-1]) in (("add", ZERO), ("sub", ZERO), ("mul", ONE), ("div", ONE)):
        term = operands[0]
    elif (op, operands[0]) in (("add", ZERO), ("mul", ONE)):
        term = operands[1]
    elif op == "mul" and operands[1].op == "div" and operands[1].args[0] == ONE:
        term = make("div", operands[0], operands[1].args[1])
    elif op == operands[0].op == "neg":
        term = operands[0].args[0]
    else:
        term = make(op, *operands)
    if _size(term) > _MOST_OPERATIONS:
        raise Unreadable("this formula has grown too long; shorten the loop that builds it")
    return term


def any_of_flags(*flags: Term) -> Term:
    """The largest of some terms that are each 0 or 1."""
    if ONE in flags:
        return ONE
    return reduce(partial(built, "max"), dict.fromkeys(each for each in flags if each != ZERO) or [ZERO])


def replaced(term: Term, old: Term, new: Term) -> Term:
    """The term with `new` in the place of the variable `old`, and with arithmetic on numerals done."""
    if term.args:
        return built(term.op, *(replaced(part, old, new) for part in term.args))
    return new if term == old else term


@lru_cache(maxsize=4096)
def _size(term: Term) -> int:
    digits = sum(map(int.bit_length, term.label.as_integer_ratio())) // 64 if term.op == "number" else 0
    return 1 + digits + sum(map(_size, term.args))
