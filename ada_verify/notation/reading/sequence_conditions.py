"""Over which indices a condition on a sequence holds. Where a paper could mean others, it is refused."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction

from ada_verify.errors import InputError
from ada_verify.kernel.syntax import fn
from ada_verify.kernel.terms import Term, substitute, variable
from ada_verify.notation import text
from ada_verify.notation.reading.constructs import every
from ada_verify.notation.reading.sequences import (
    USUAL_INDICES,
    IndexRange,
    entries_in,
    plain_variables,
    sequences_in,
    subscript_variables,
)


def with_ranges(
    claim: Term, conditions: Sequence[Term], ranges: Sequence[IndexRange], integers: Collection[str]
) -> list[Term]:
    """The conditions, where each that has an open index holds for every value of it that a sum takes."""
    indices = {each.letter for each in ranges}
    plain = [claim, *(condition for condition in conditions if not subscript_variables(condition))]
    fixed = set().union(*map(plain_variables, plain)) - indices
    ends = {name for each in ranges for name, _ in each.low.free | each.high.free}
    counts = {*integers, *ends}
    for entry in (entry for term in (claim, *conditions) for entry in entries_in(term)):
        if not ranges:
            raise InputError(f"the subscript of {text(entry)} is a formula, which needs a sum or a product")
        for name in sorted((subscript_variables(entry) & fixed) - counts):
            raise InputError(f"{name} is a subscript, so name it among the integer variables")
    for name in sorted(subscript_variables(claim) - fixed):
        raise InputError(f"the subscript {name} stands outside any sum or product over {name}")
    related = {name for term in (claim, *conditions) if sequences_in(term) for name, _ in term.free}
    for name in sorted(fixed - related - plain_variables(claim)):
        found = re.fullmatch(r"(.+?)(?:_(?:[^\W\d]|ell)|[ijk])", name)
        if found and f"{found[1]}_" in sequences_in(claim):
            raise InputError(f"{name} would be a variable of its own; for every term, write {found[1]}_i")
    open_indices = set().union(*map(subscript_variables, conditions)) - fixed
    for name in sorted(open_indices):
        is_variable = name in plain_variables(claim) or (name in counts and name not in indices)
        if is_variable or name not in indices | USUAL_INDICES:
            raise InputError(
                f"it is unclear whether a condition holds for one {name} or for every {name}; give {name} a "
                f"condition such as 1 <= {name} <= n and a letter that no sum uses, "
                "or write all(CONDITION, i, 1, n)"
            )
    _require_clear_single_terms(claim, conditions, fixed, ends)
    statement = [claim, *conditions]
    return [
        each for condition in conditions for each in _over_its_ranges(condition, fixed, ranges, statement)
    ]


def require_defined_summaries(claim: Term, conditions: Sequence[Term]) -> None:
    """Beside a sequence x, papers leave x_bar, x_min and x_max undefined. Each would be any number."""
    for name in sorted(plain_variables(claim)):
        found = re.fullmatch(r"(.+_)(bar|min|max)(_[^\W_]+)?", name)
        if found and found[1] in sequences_in(claim):
            about_it = (each for each in conditions if each.mentions(variable(name)))
            if found[1] not in sequences_in(*about_it):
                summary = {"bar": "mean", "min": "least", "max": "largest"}[found[2]]
                raise InputError(
                    f"{name} would be any number; if it is the {summary} of the terms {found[1]}i, "
                    "say so in a condition, and otherwise rename it"
                )


def _over_its_ranges(
    condition: Term, fixed: set[str], ranges: Sequence[IndexRange], statement: Sequence[Term]
) -> list[Term]:
    """The ranges are those of the sums that have its sequences, or else of the sums over its index."""
    open_indices = sorted(subscript_variables(condition) - fixed)
    if not open_indices:
        return [condition]
    if len(open_indices) > 1:
        raise InputError(f"a condition may have one index, and one has {' and '.join(open_indices)}")
    (index,) = open_indices
    own = [each for each in ranges if sequences_in(*each.entries) & sequences_in(condition)]
    own = own or [each for each in ranges if each.letter == index]
    running = {each.letter for each in ranges}
    ends = [(each.low, each.high) for each in own if not plain_variables(each.low + each.high) & running]
    reach = [
        {(each.low, each.high) for each in own if name in sequences_in(*each.entries)}
        for name in sequences_in(condition) & sequences_in(*(entry for each in own for entry in each.entries))
    ]
    has_no_common_range = bool(reach) and not set.intersection(*reach)
    # A condition on x_i may or may not be meant for the last term of a sum of x_{i+1}.
    summed = {
        substitute(entry, {variable(each.letter): variable(index)}) for each in own for entry in each.entries
    }
    is_shifted = sequences_in(*(summed - set(entries_in(condition)))) & sequences_in(condition)
    # An inner sum up to the outer index may still start at a term that the outer sum leaves out.
    reaches_further = any(
        not plain_variables(end) & running and end not in [pair[side] for pair in ends]
        for each in own
        for side, end in enumerate((each.low, each.high))
    )
    has_unclear_start = (
        any(_has_unclear_start(condition, index, low, statement) for low, _ in ends)
        and not set(entries_in(condition)) <= summed
    )
    if not ends or is_shifted or has_no_common_range or reaches_further or has_unclear_start:
        raise InputError(
            f"the range of {text(condition)} is unclear; write all({text(condition)}, {index}, 1, n)"
        )
    return [every(fn(variable(index), condition), low, high) for low, high in dict.fromkeys(ends)]


def _require_clear_single_terms(
    claim: Term, conditions: Sequence[Term], fixed: set[str], ends: set[str]
) -> None:
    """Refuse a condition on one term, such as a_n or x_j, that may well be meant for every term."""
    for condition in conditions:
        sequences = sequences_in(condition)
        subscripts = [
            entry.args[1]
            for each in conditions
            for entry in entries_in(each)
            if sequences_in(entry) & sequences
        ]
        # Whoever writes x_i in one condition and x_n in another means the last term by the second.
        has_general_index = any(
            each.op != "number" and not plain_variables(each) & fixed for each in subscripts
        )
        has_numbered_term = any(each.op == "number" for each in subscripts)
        for name in sorted(subscript_variables(condition) & fixed):
            is_a_rule = name in plain_variables(condition) or _is_a_recurrence(condition, name)
            may_be_general = name in ends and not has_general_index and (is_a_rule or not has_numbered_term)
            if may_be_general or not (name in ends or claim.mentions(variable(name))):
                raise InputError(
                    f"it is unclear whether {text(condition)} holds for one {name} or for every {name}; "
                    "write it as all(CONDITION, i, LOW, HIGH), with equal ends for one term"
                )


def _is_a_recurrence(condition: Term, index: str) -> bool:
    entries = {entry for entry in entries_in(condition) if entry.mentions(variable(index))}
    return max(Counter(entry.args[0] for entry in entries).values(), default=0) > 1


def _shifts(condition: Term, index: str) -> Iterator[Fraction]:
    """The c of each subscript i + c, where i is the index."""
    for subscript in (entry.args[1] for entry in entries_in(condition)):
        if subscript == variable(index):
            yield Fraction(0)
        elif subscript.op in ("add", "sub"):
            left, right = subscript.args
            if left == variable(index) and right.op == "number":
                yield right.label if subscript.op == "add" else -right.label


def _has_unclear_start(condition: Term, index: str, low: Term, statement: Sequence[Term]) -> bool:
    """Whether a recurrence from `low` on would leave out a first term that is named, or invent an x_{-1}."""
    if low.op != "number" or not _is_a_recurrence(condition, index):
        return False
    first = low.label + min(_shifts(condition, index), default=0)
    named = [
        entry.args[1].label
        for term in statement
        for entry in entries_in(term)
        if entry.args[1].op == "number" and sequences_in(entry) & sequences_in(condition)
    ]
    return bool(min(named, default=first) < first or first < 0 <= min([low.label, *named]))
