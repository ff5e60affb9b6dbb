"""Sorting the outcomes of a round into labels, each of which gets its own shifts."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import TypeAlias

from ada_verify.kernel.sorts import REAL
from ada_verify.kernel.syntax import FALSE, if_else
from ada_verify.kernel.terms import Term, as_term, make, substitute
from ada_verify.proofs.search.terms import ZERO
from ada_verify.verifying.program import CodePath
from ada_verify.verifying.proof.certificate import Accounting
from ada_verify.verifying.proof.statement import by_path
from ada_verify.verifying.search.counters import Counters
from ada_verify.verifying.search.setting import Setting, mentions_any

# The places of some of the program's paths, and one path that computes what they do.
_Merged: TypeAlias = tuple[tuple[int, ...], CodePath]


@dataclass(frozen=True)
class Label:
    """The outcomes on the paths at these places. If `then_stops` is set, only those that do, or do not.

    The shifts are guessed from `guides`, which compute what those paths do.
    """

    places: tuple[int, ...]
    guides: Sequence[CodePath]
    then_stops: bool | None = None
    is_stopped: bool = False


def labels_of(counters: Counters, accounting: Accounting) -> tuple[list[Label], Term]:
    """The labels, and the term that gives each outcome the place of its label.

    The paths of a stopped mechanism come first. A path that draws new state has a second label for the round
    in which it stops the mechanism, because state that is never read again needs no shift.
    """
    setting, paths, stopped = counters.setting, counters.paths, counters.stopped
    groups: dict[Hashable, list[_Merged]] = {}
    for places, guide in _merged(setting, [((place,), path) for place, path in enumerate(paths)], 0):
        kind = None if counters.is_stopped(guide) else _kind(setting, accounting, guide)
        groups.setdefault(kind, []).append((places, guide))
    silent = tuple(place for places, _ in groups.pop(None, []) for place in places)
    labels = [] if stopped == FALSE else [Label(silent, [], is_stopped=True)]
    going, stopping = [ZERO] * len(paths), [ZERO] * len(paths)
    for group in groups.values():
        label = Label(tuple(place for places, _ in group for place in places), [guide for _, guide in group])
        is_split = any(map(setting.is_noisy, label.guides[0].after.values()))
        is_split = is_split and stopped != FALSE and accounting == "pure"
        for place in label.places:
            going[place], stopping[place] = as_term(len(labels)), as_term(len(labels) + is_split)
        labels += [replace(label, then_stops=stops) for stops in (False, True)] if is_split else [label]
    labelling = by_path(paths, going)
    if going != stopping:
        stops = substitute(stopped, setting.next_state(paths))
        labelling = if_else(stops, by_path(paths, stopping), labelling)
    return labels, labelling if stopped == FALSE else if_else(stopped, 0, labelling)


def _kind(setting: Setting, accounting: Accounting, path: CodePath) -> Hashable:
    """Paths of one kind share a label. Under concentrated accounting the noise must not decide it."""
    if accounting == "concentrated":
        return tuple(takewhile(lambda test: not setting.is_noisy(test), path.conditions))
    return path.tag, path.numbers, tuple(path.after.values())


def _merged(setting: Setting, rows: Sequence[_Merged], depth: int) -> list[_Merged]:
    """Paths that differ only in how they compute from the means, as in a clip written with `if`, become one.

    The two runs may take different ones of them. The rows share their first `depth` conditions.
    """
    if len(rows) == 1:
        return list(rows)
    test = rows[0][1].conditions[depth]
    yes = _merged(setting, [row for row in rows if row[1].conditions[depth] == test], depth + 1)
    no = _merged(setting, [row for row in rows if row[1].conditions[depth] != test], depth + 1)
    outlines = [[(path.tag, path.draws, len(path.conditions)) for _, path in side] for side in (yes, no)]
    if setting.is_noisy(test) or not mentions_any(test, setting.units) or outlines[0] != outlines[1]:
        return yes + no
    return [
        (places + others, _either_path(setting, depth, one, other))
        for (places, one), (others, other) in zip(yes, no, strict=True)
    ]


def _either_path(setting: Setting, depth: int, one: CodePath, other: CodePath) -> CodePath:
    """The two paths part at the condition at this depth."""

    def either(left: Term, right: Term) -> Term:
        """The choice is made deep enough inside that the noise stays outside it."""
        if left == right:
            return left
        if left.op == right.op and left.args and (left.sort != REAL or setting.is_noisy(left)):
            return make(left.op, *map(either, left.args, right.args))
        return if_else(one.conditions[depth], left, right)

    later = zip(one.conditions[depth + 1 :], other.conditions[depth + 1 :], strict=True)
    return replace(
        one,
        conditions=(*one.conditions[:depth], *(either(a, b) if a.op == b.op else a for a, b in later)),
        numbers=tuple(map(either, one.numbers, other.numbers)),
        after={field: either(value, other.after[field]) for field, value in one.after.items()},
    )
