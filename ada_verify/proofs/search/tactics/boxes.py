"""Interval arithmetic on a bounded domain, halving it until each piece is decided."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from math import ceil, floor

from ada_verify.kernel.enclosure import Box, enclosure, interval
from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.terms import Term
from ada_verify.kernel.theorem import remark
from ada_verify.proofs.rules.logic import ProofError
from ada_verify.proofs.search.goals import Attempt, Goal, Proof, each, linearly
from ada_verify.proofs.search.numeric import fraction, is_ordinary, simple_fraction, value
from ada_verify.proofs.search.tactics.conditions import LOWER, UPPER, constant_bounds
from ada_verify.proofs.search.terms import COMPARISONS, slack, variables

# Interval arithmetic on a box works with this many bits.
BITS = 256
# There are three attempts. Each has a cost for each variable, and looks at no more than this many boxes.
_BUDGETS = {0.0: 40, 1.1: 500, 3.5: 5000}
# An irrational end of a range is rounded outward to a multiple of one over this.
_GRID = 10**12


def by_boxes(goal: Goal) -> Iterator[Attempt]:
    has_slack = goal.claim.op in COMPARISONS and goal.samples.sign(slack(goal.claim)).strict
    if has_slack and (box := _outer_box(goal)):
        for cost, budget in _BUDGETS.items():
            yield Attempt(cost * len(box), _piece_by_piece(goal, box, budget))


def _outer_box(goal: Goal) -> Box | None:
    box = {}
    for x in variables(goal.claim):
        ends = constant_bounds(goal, x)
        if len(ends) < 2 or not all(is_ordinary(value(bound.end)) for bound in ends.values()):
            return None
        box[x] = _outside(ends[LOWER].end, LOWER), _outside(ends[UPPER].end, UPPER)
    return box


def _outside(end: Term, side: int) -> Fraction:
    if end.op == "number":
        return Fraction(end.label)
    exact = simple_fraction(value(end))
    rounded = Fraction((ceil if side == UPPER else floor)(fraction(value(end)) * _GRID), _GRID)
    return rounded if exact is None else exact


def is_settled(comparison: Term, box: Box) -> bool:
    with suppress(KernelError):
        (_, left), (right, _) = (interval(side, box, bits=BITS) for side in comparison.args)
        return bool(left < right)
    return False


def _cover(comparison: Term, whole: Box, budget: int) -> list[Box]:
    """Boxes that cover `whole`, on each of which interval arithmetic proves the comparison."""
    done, pending = [], deque([(whole, 0)])
    order = list(whole)
    for _ in range(budget):
        box, depth = pending.popleft()
        if is_settled(comparison, box):
            done.append(box)
        else:
            x = order[depth % len(order)]
            (low, high), middle = box[x], _middle(*box[x])
            pending += [({**box, x: half}, depth + 1) for half in ((low, middle), (middle, high))]
        if not pending:
            return done
    raise ProofError("too many pieces")


def _middle(low: Fraction, high: Fraction) -> Fraction:
    """Where to split a range. One that spans many orders of magnitude is split near its geometric mean."""
    if low > 0 and high > 64 * low:
        return Fraction(low * 2 ** (int(high / low).bit_length() // 2))
    return (low + high) / 2


def _piece_by_piece(goal: Goal, box: Box, budget: int) -> Proof:
    pieces = [enclosure(goal.claim, piece, bits=BITS) for piece in _cover(goal.claim, box, budget)]
    ranges = yield from each(goal.needs(side) for x, (a, b) in box.items() for side in (x >= a, x <= b))
    why = "by interval arithmetic" + (f" on {len(pieces)} pieces" if len(pieces) > 1 else "")
    return remark(linearly(goal.claim, *pieces, *ranges), why)
