"""Guesses at how the second run's state stands to the first run's."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, product

from ada_verify.kernel.syntax import TRUE, all_of
from ada_verify.kernel.terms import Term
from ada_verify.verifying.program import CodePath
from ada_verify.verifying.search.counters import Counters, fields_fed_by
from ada_verify.verifying.search.differences import Differences, FieldRelation, combined, summands
from ada_verify.verifying.search.setting import Setting, mentions_any
from ada_verify.verifying.search.shifts import margin

# The search tries at most this many relations.
_MOST_RELATIONS = 12

_EQUAL, _UNRELATED = FieldRelation(offset={}), FieldRelation()


def relations(counters: Counters) -> Iterator[dict[Term, FieldRelation]]:
    """The likeliest come first."""
    setting = counters.setting
    alike = Differences(setting, dict.fromkeys(setting.fields, _EQUAL))
    noisy, private = fields_fed_by(setting, setting.noises), fields_fed_by(setting, [*setting.units])
    options = []
    for field in setting.fields:
        if field in noisy:
            options.append([*_offsets(setting, counters, alike, field), _EQUAL])
        elif field in private:
            options.append([*_radii(setting, alike, field), _UNRELATED, _EQUAL])
        else:
            options.append([_EQUAL])
    for chosen in islice(product(*options), _MOST_RELATIONS):
        yield dict(zip(setting.fields, chosen, strict=True))


def _offsets(setting: Setting, counters: Counters, alike: Differences, field: Term) -> list[FieldRelation]:
    """Offsets with which a comparison that reads the noisy field comes out the same with no further shift.

    Paths that change little of the state come first, since those are the ones that should cost nothing.
    """

    def changes(path: CodePath) -> int:
        return sum(value != letter for letter, value in path.after.items())

    found: list[FieldRelation] = []
    for path in sorted(setting.program.paths, key=changes):
        for side in (margin(condition) for condition in path.conditions if condition.mentions(field)):
            weight, radius = summands(side).get(field), alike.radius(alike.of(side))
            for slope in ([weight] if weight else [1, -1]) if radius else ():
                offset = combined((1 / Fraction(slope), radius or {}))
                if (option := FieldRelation(offset, guard=_guard(setting, counters, field))) not in found:
                    found.append(option)
    return found


def _guard(setting: Setting, counters: Counters, field: Term) -> Term:
    """The tests of flags that every path which reads the field has passed, as in `self.bar is not None`."""
    tests = []
    for path in setting.program.paths:
        stored = [value for letter, value in path.after.items() if value != letter]
        if any(term.mentions(field) for term in (*path.conditions, *path.numbers, *stored)):
            tests.append(
                [test for test in counters.transition(path).conditions if mentions_any(test, counters.flags)]
            )
    return all_of(*(test for test in tests[0] if all(test in others for others in tests))) if tests else TRUE


def _radii(setting: Setting, alike: Differences, field: Term) -> list[FieldRelation]:
    """A field that keeps a mean for a later round can differ by as much as that mean."""
    reaches = [alike.reach(alike.of(path.after[field])) for path in setting.program.paths]
    distinct = [reach for place, reach in enumerate(reaches) if reach and reach not in reaches[:place]]
    return [FieldRelation(radius=reach) for reach in distinct]
