"""A quick estimate of an integral in floating point. It only guides the search for a counterexample."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ada_verify.kernel.terms import Term

# The double-exponential rule of Takahasi and Mori (1974) takes equal steps in a variable t.
_STEP = 1 / 16
_T = np.arange(-64, 65) * _STEP
_GROWTH = np.exp(np.pi / 2 * np.sinh(_T))
_SLOPE = np.pi / 2 * np.cosh(_T) * _GROWTH * _STEP
_erfc = np.vectorize(math.erfc, otypes=[float])
_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("add", "abs", "exp", "log", "sqrt", "floor", "ceil")},
    **{"sub": np.subtract, "mul": np.multiply, "div": np.divide, "neg": np.negative, "pow": np.power},
    **{"min": np.minimum, "max": np.maximum, "lt": np.less, "le": np.less_equal, "eq": np.equal},
    **{"not": np.logical_not, "and": np.logical_and, "or": np.logical_or, "if": np.where},
    "erf": lambda x: 1 - _erfc(x),
    "Phi": lambda x: _erfc(-x / math.sqrt(2)) / 2,
}


def estimate(
    steps: Sequence[Term], x: Term, fixed: Mapping[Term, float], cuts: Sequence[float]
) -> tuple[float, float]:
    """The integral over the line, and a guess at its error. The integrand should be smooth between the cuts.

    `steps` are its parts that depend on x, innermost first. `fixed` has the values of the other parts.
    """
    if any(step != x and step.op not in _OPERATIONS for step in steps):
        return math.nan, math.nan
    share = _GROWTH**2 / (1 + _GROWTH**2)
    nodes = [cuts[0] - _GROWTH, cuts[-1] + _GROWTH, *(a + (b - a) * share for a, b in pairwise(cuts))]
    weights = [
        _SLOPE,
        _SLOPE,
        *((b - a) * 2 * _SLOPE * _GROWTH / (1 + _GROWTH**2) ** 2 for a, b in pairwise(cuts)),
    ]
    values: dict[Term, Any] = {**fixed, x: np.array(nodes)}
    with np.errstate(all="ignore"):
        for step in (step for step in steps if step != x):
            values[step] = _OPERATIONS[step.op](*(values[argument] for argument in step.args))
        terms = values[steps[-1]] * np.array(weights)
        # Overflow spoils the outermost terms. The last that it spares show how much may be missing.
        is_finite = np.isfinite(terms)
        is_last = is_finite & ~(np.roll(is_finite, 1, axis=1) & np.roll(is_finite, -1, axis=1))
        is_last[:, [0, -1]] = True
        terms = np.where(is_finite, terms, 0)
        total, mass = terms.sum(), abs(terms).sum()
        error = abs(total - 2 * terms[:, ::2].sum()) + abs(terms[is_last]).sum() / _STEP + 1e-12 * mass
    return (float(total), float(error)) if error < mass / 10 else (math.nan, math.nan)
