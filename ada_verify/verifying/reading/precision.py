"""Refuses code in which rounding or overflow changes a number by much."""

import math
from contextlib import suppress

from ada_verify.kernel.terms import subterms
from ada_verify.verifying.program import N, Program
from ada_verify.verifying.reading import floats
from ada_verify.verifying.reading.evaluation import holds_at, value_at
from ada_verify.verifying.reading.intervals import OVERFLOW, Intervals
from ada_verify.verifying.reading.sources import SMALL_ERROR, Sources
from ada_verify.verifying.reading.values import ONE, Number, Unreadable

# NumPy's integers wrap around at this size, and its functions refuse Python's from about there.
_LARGEST_INT = 2.0**63

_WHOLE_NUMBERS = "use whole numbers, as in 7*n//100 for int(0.07*n), or keep a count"


def require_accurate_numbers(sources: Sources) -> None:
    """Every number counts, on every path and even if it is not used, since computing it may raise."""
    shared = sources.shared
    for (number, conditions), line in shared.computed.items():
        for at in sources.sizes:
            # A constant is the same at the sizes that reach it, even if none of those is tried.
            if floats.variables_of(number.in_python) and not all(holds_at(x, at.point) for x in conditions):
                continue
            size, where = at.of(number.in_python).size, f"at n = {at.point[N]}"
            if size >= OVERFLOW:
                raise Unreadable(f"{where}, this may overflow; bound it with min, max or a --given", line)
            if size >= _LARGEST_INT and number.is_float != ONE:
                raise Unreadable(
                    f"{where}, this whole number may overflow NumPy's 64 bits; compute it in floats", line
                )
            if shared.is_public(number.term) and not shared.may_jump(number) and not _agrees(number, at):
                raise Unreadable(
                    f"{where}, rounding makes this {at.of(number.in_python).low:g}, which is far from its "
                    f"real value; {_WHOLE_NUMBERS}",
                    line,
                )


def _agrees(number: Number, at: Intervals) -> bool:
    with suppress(ArithmeticError, ValueError):
        return math.isclose(value_at(number.term, at.point), at.of(number.in_python).low, rel_tol=SMALL_ERROR)
    return False


def require_no_jumps(sources: Sources, program: Program) -> None:
    """A floor that rounding may move can be shown, but nothing else may depend on it."""
    paths = (program.start, *program.paths)
    used = [term for path in paths for term in (*path.conditions, *path.after.values())]
    used += [draw.scale for path in paths for draw in path.draws] + [block.entry for block in program.blocks]
    used += [term for path in paths for term in path.numbers if not sources.is_foreseen(term)]
    parts = {part for term in used for part in subterms(term)}
    for (number, _), line in sources.shared.computed.items():
        is_in_doubt = sources.is_foreseen(number.term) and sources.shared.may_jump(number)
        # A real term with no floor left in it is a constant, which Python may have rounded the other way.
        steps = floats.steps_of(number.term)
        if is_in_doubt and (parts & steps or not steps):
            raise Unreadable(f"this is rounded from floats, so it may be off by one; {_WHOLE_NUMBERS}", line)
