"""`read_class`: from a class to its `Program`, which is tried against the class before it is handed on."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import count

from ada_verify.kernel.sorts import REAL, Sort
from ada_verify.kernel.terms import Term, as_term, fresh
from ada_verify.verifying.program import Block, CodePath, Draw, Program, StateField
from ada_verify.verifying.reading import floats, precision
from ada_verify.verifying.reading.draws import rewritten, shared_draws
from ada_verify.verifying.reading.intervals import at_each_size
from ada_verify.verifying.reading.methods import Trace, by_path, first_value, read_answer, read_init
from ada_verify.verifying.reading.replay import ClassReading, replay
from ada_verify.verifying.reading.rounded_comparisons import Round, require_harmless_rounded_comparisons
from ada_verify.verifying.reading.scope import ProofScope
from ada_verify.verifying.reading.source import line_of, require_plain_class
from ada_verify.verifying.reading.sources import Sources
from ada_verify.verifying.reading.state import Attribute
from ada_verify.verifying.reading.ties import require_harmless_ties
from ada_verify.verifying.reading.values import ZERO, Number, Unreadable
from ada_verify.verifying.reading.walk import Vocabulary


def read_class(mechanism: object, scope: ProofScope) -> Program:
    """Raises `Unreadable` if the class is outside the subset, or if a real run disagrees with the reading."""
    return read_and_replay(mechanism, scope)[0]


def read_and_replay(mechanism: object, scope: ProofScope) -> tuple[Program, frozenset[int]]:
    """The program, and the places of the paths that real runs took."""
    try:
        reading = _read(require_plain_class(mechanism), scope)
        return reading.program, replay(reading, scope.params)
    except Unreadable as error:
        error.where = error.where or line_of(mechanism)
        raise


def _read(mechanism: type, scope: ProofScope) -> ClassReading:
    shared, starts = read_init(mechanism, scope)
    example = scope.example(shared.given)
    attributes, traces = read_answer(mechanism, shared, starts)
    state = _state_that_matters(attributes, traces)
    fields = [each.variable for each in state]
    afters = [_after(attributes, trace.written, {field: field for field in fields}) for trace in traces]
    # An attribute that `__init__` does not set starts with the value that its class has.
    starts = [
        replace(start, written={name: first_value(mechanism, start, name) for name in attributes})
        for start in starts
    ]
    firsts = [_after(attributes, start.written, dict.fromkeys(fields, ZERO)) for start in starts]
    first = {field: by_path(starts, [each[field] for each in firsts]) for field in fields}

    sources = _sources(shared, example, attributes, starts, traces)
    for start in starts:
        sources.require_plain_start(_written(attributes, start, fields), start)
    shown = [sources.of_round(trace, _written(attributes, trace, fields)) for trace in traces]
    kinds: list[Hashable] = [(trace.shape, recipe) for trace, (_, recipe) in zip(traces, shown, strict=True)]
    tags = list(dict.fromkeys(kinds))

    def named(name: str, sort: Sort = REAL) -> Term:
        return fresh(name, sort, *shared.letters)

    serials = count(1)

    def new_noise() -> Term:
        return named(f"noise{next(serials)}")

    terms = [term for trace, after in zip(traces, afters, strict=True) for term in _terms(trace, after)]
    terms += [term for numbers, _ in shown for term in numbers]
    draws, changes = shared_draws(shared, [each.draws for each in starts], list(first.values()), new_noise)
    later_draws, later_changes = shared_draws(shared, [each.draws for each in traces], terms, new_noise)
    draws, changes = draws | later_draws, changes | later_changes

    means = {ends: mean for ends, mean in shared.means.items() if any(term.mentions(mean) for term in terms)}
    for place, mean in enumerate(means.values(), 1):
        changes[mean] = named("mean" if len(means) == 1 else f"mean{place}")
    for digits, rounding in shared.roundings.items():
        changes[rounding] = named(f"round{digits}", rounding.sort)

    def path(trace: Trace, made: Sequence[Draw], after: dict[Term, Term], shown: Sequence[Term]) -> CodePath:
        conditions = tuple(rewritten(each, changes) for each in trace.conditions)
        numbers = tuple(rewritten(each, changes) for each in shown)
        after = {field: rewritten(term, changes) for field, term in after.items()}
        used = [
            draws[each]
            for each in made
            if each in draws
            and any(term.mentions(draws[each].noise) for term in (*conditions, *numbers, *after.values()))
        ]
        extra = len(shown) - len(trace.numbers)
        return CodePath(
            conditions, tuple(dict.fromkeys(used)), after, 0, str(trace.shape), numbers, trace.line, extra
        )

    program = Program(
        name=mechanism.__name__,
        parameters=tuple(scope.letters.values()),
        given=shared.given,
        example={letter: as_term(value) for letter, value in example.items()},
        public=scope.public,
        state=tuple(state),
        blocks=tuple(Block(changes[mean], *ends[:3]) for ends, mean in means.items()),
        roundings=tuple(changes[each] for each in shared.roundings.values()),
        start=path(replace(starts[0], comparisons=()), [draw for x in starts for draw in x.draws], first, []),
        paths=tuple(
            replace(path(trace, trace.draws, after, numbers), tag=tags.index(kind))
            for trace, after, (numbers, _), kind in zip(traces, afters, shown, kinds, strict=True)
        ),
    )
    precision.require_no_jumps(sources, program)
    require_harmless_ties(sources, program, starts, traces)
    rounds = map(Round, traces, afters, (numbers for numbers, _ in shown))
    require_harmless_rounded_comparisons(sources, starts, list(rounds))
    return ClassReading(
        mechanism, program, starts, traces, draws, list(attributes.values()), list(shared.roundings)
    )


def _sources(
    shared: Vocabulary,
    example: Mapping[Term, Fraction],
    attributes: dict[str, Attribute],
    starts: Sequence[Trace],
    traces: Sequence[Trace],
) -> Sources:
    fields = [field.variable for attribute in attributes.values() for field in attribute.fields]
    first_writes, writes = (
        list(
            dict.fromkeys(
                (field, each.term if isinstance(each, Number) else each)
                for trace in group
                for field, each in _written(attributes, trace, fields).items()
            )
        )
        for group in (starts, traces)
    )
    draws = list(dict.fromkeys(draw for trace in (*starts, *traces) for draw in trace.draws))
    sizes = list(at_each_size(shared, example, draws, first_writes, writes))
    foreseen = shared.letters | frozenset(fields)
    while reached := {
        field
        for field, term in (*first_writes, *writes)
        if field in foreseen and not floats.variables_of(term) <= foreseen
    }:
        foreseen -= reached
    sources = Sources(shared, sizes, {draw.noise: draw.scale for draw in draws}, foreseen)
    precision.require_accurate_numbers(sources)
    return sources


def _written(
    attributes: dict[str, Attribute], trace: Trace, fields: Sequence[Term]
) -> dict[Term, Number | Term]:
    """Those of the fields that the path sets, each with its number or else its flag."""
    return {
        field: held if field == attributes[name].value else term
        for name, held in trace.written.items()
        for field, term in attributes[name].written(held).items()
        if field in fields
    }


def _after(
    attributes: dict[str, Attribute], written: dict[str, object], before: dict[Term, Term]
) -> dict[Term, Term]:
    changed = {
        field: term
        for name, held in written.items()
        for field, term in attributes[name].written(held).items()
    }
    return {field: changed.get(field, term) for field, term in before.items()}


def _terms(trace: Trace, after: dict[Term, Term]) -> list[Term]:
    return [*trace.conditions, *(each.term for each in trace.numbers), *after.values()]


def _state_that_matters(attributes: dict[str, Attribute], traces: Sequence[Trace]) -> list[StateField]:
    """The fields that a condition or an answer mentions, and those from which such a field is computed."""
    state: list[StateField] = []
    while True:
        unchanged = {each.variable: each.variable for each in state}
        terms = [
            term for trace in traces for term in _terms(trace, _after(attributes, trace.written, unchanged))
        ]
        fields = (field for attribute in attributes.values() for field in attribute.fields)
        needed = [field for field in fields if any(term.mentions(field.variable) for term in terms)]
        if set(needed) <= set(state):
            return state
        state = list(dict.fromkeys([*state, *needed]))
