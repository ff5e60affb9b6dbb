"""The functions and constants that a statement may name."""

from collections.abc import Callable
from functools import partial, reduce

from ada_verify.kernel.syntax import PI, Phi, ceil, erf, exp, floor, larger, log, smaller, sqrt
from ada_verify.kernel.terms import Term
from ada_verify.notation.typed_names import WRITTEN_OUT, typed

EULER = exp(1)
CONSTANTS = {"e": EULER, "pi": PI}

OF_ONE: dict[str, Callable[[Term], Term]] = {
    "exp": exp,
    "log": log,
    "ln": log,
    "sqrt": sqrt,
    "abs": abs,
    "floor": floor,
    "ceil": ceil,
    "ceiling": ceil,
    "erf": erf,
    "Phi": Phi,
    **{name: partial(typed, name) for name in WRITTEN_OUT},
}
OF_SEVERAL: dict[str, Callable[[list[Term]], Term]] = {
    "min": lambda arguments: reduce(smaller, arguments),
    "max": lambda arguments: reduce(larger, arguments),
}
NAMES = [*OF_ONE, *OF_SEVERAL]
_LOGARITHMS = ("log", "ln", "log2", "log10")


def argument_ends_before(function: str, following: str) -> bool:
    """Whether the next function ends an argument that has no brackets, as it does in log x log y.

    It does not in log 2 cosh x or exp n log x, by which papers mean one function of the whole product.
    """
    if function in _LOGARITHMS:
        return following in _LOGARITHMS
    return function != "exp" or following == "exp"
