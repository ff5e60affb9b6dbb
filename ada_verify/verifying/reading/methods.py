"""Every path through `__init__` and through `answer`, and which attributes turn out to be state."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ada_verify.errors import InputError
from ada_verify.kernel.syntax import all_of, integer
from ada_verify.kernel.terms import Term
from ada_verify.verifying.program import Draw, N, SourceLine
from ada_verify.verifying.reading.answers import RaisedAnswer, Shape, shape_of
from ada_verify.verifying.reading.building import built
from ada_verify.verifying.reading.objects import Instance, inherited
from ada_verify.verifying.reading.scope import ProofScope
from ada_verify.verifying.reading.source import line_of
from ada_verify.verifying.reading.state import UNSET, Attribute
from ada_verify.verifying.reading.statements import MethodReader, NotBuilt
from ada_verify.verifying.reading.values import ZERO, Handle, Number, Slice, Unreadable, contents, numpy_flag
from ada_verify.verifying.reading.walk import MOST_PATHS, PathCondition, Vocabulary, Walk, every_path


@dataclass(frozen=True)
class Trace:
    """One path as the interpreter met it. `written` has the attributes that it sets."""

    comparisons: tuple[PathCondition, ...]
    draws: tuple[Draw, ...]
    written: dict[str, Any]
    shape: Shape
    numbers: tuple[Number, ...]
    line: SourceLine
    doubt: Unreadable | None

    @property
    def conditions(self) -> tuple[Term, ...]:
        return tuple(each.term for each in self.comparisons)


def read_init(mechanism: type, scope: ProofScope) -> tuple[Vocabulary, list[Trace]]:
    """Parameters that `__init__` turns away are left out, by adding to the conditions given."""
    shared = Vocabulary(frozenset([N, *scope.letters.values()]), scope.given, is_building=True)
    arguments = scope.arguments

    def follow(walk: Walk) -> Trace | Term | Unreadable | None:
        reader = MethodReader(walk, Instance(mechanism, walk, {}, {}))
        try:
            init = reader.attribute(Handle.SELF, "__init__")
            if reader.apply(init, [Slice(ZERO, N), Handle.RNG], arguments) is not None:
                raise Unreadable("__init__ must return nothing", reader.line)
        except NotBuilt:
            if walk.doubt:
                return None
            if not walk.conditions:
                raise InputError(f"__init__ raises at {reader.line}, with these parameters") from None
            return all_of(*walk.conditions)
        except Unreadable as error:
            # It may go away once the checks of the parameters are among the conditions.
            return walk.doubt or error
        return walk.doubt or _trace(reader, Shape(type(None), (None,)), [])

    for _ in range(MOST_PATHS):
        ends = list(every_path(shared, [], follow))
        if turned_away := [end for end in ends if isinstance(end, Term)]:
            check = min(turned_away, key=lambda conditions: conditions.op == "and")
            shared = replace(shared, given=(*shared.given, _negation(check)))
        elif errors := [end for end in ends if isinstance(end, Unreadable)]:
            raise errors[0]
        else:
            return replace(shared, is_building=False), [end for end in ends if isinstance(end, Trace)]
    raise Unreadable("__init__ has too many checks to follow")


def read_answer(
    mechanism: type, shared: Vocabulary, starts: Sequence[Trace]
) -> tuple[dict[str, Attribute], list[Trace]]:
    """Reads `answer` again and again, until no path writes anything that the state does not allow for."""
    fixed: dict[str, Any] = {}
    state: dict[str, Attribute] = {}

    def allow(name: str, held: object, trace: Trace) -> None:
        try:
            if name not in state:
                state[name] = Attribute(name)
                for start in starts:
                    state[name] = state[name].holding(first_value(mechanism, start, name))
            state[name] = state[name].holding(held)
        except Unreadable as error:
            raise Unreadable(str(error), trace.line) from None

    for name in dict.fromkeys(name for start in starts for name in start.written):
        fixed[name] = _common_value(starts, [first_value(mechanism, start, name) for start in starts])
        numbers = [each for each in contents(fixed[name]) if isinstance(each, Number)]
        terms = [term for each in numbers for term in (each.term, each.in_python, each.is_float)]
        terms += map(numpy_flag, contents(fixed[name]))
        if fixed[name] is UNSET or not all(map(shared.is_public, terms)):
            allow(name, first_value(mechanism, starts[0], name), starts[0])
    kept = {id(each) for value in fixed.values() for each in contents(value)}

    def follow(known: dict[str, Attribute], walk: Walk) -> Trace:
        reader, numbers = MethodReader(walk, Instance(mechanism, walk, fixed, known)), []  # type: ignore[var-annotated]
        try:
            answer = reader.apply(reader.attribute(Handle.SELF, "answer"), [Handle.QUERY], {})
        except RaisedAnswer as raised:
            answer = raised
        try:
            return _trace(reader, shape_of(walk, answer, numbers, set(kept)), numbers)
        except Unreadable as error:
            raise Unreadable(str(error), reader.line) from None

    while True:
        known = dict(state)
        facts = [integer(each.variable) for name in known for each in known[name].fields if each.whole]
        traces = list(every_path(shared, facts, partial(follow, known)))
        for trace in traces:
            for name, held in trace.written.items():
                allow(name, held, trace)
        if state == known:
            # An earlier reading took some state for a constant, so its doubts do not count.
            for doubt in filter(None, (trace.doubt for trace in traces)):
                raise doubt
            return state, traces


def first_value(mechanism: type, start: Trace, name: str) -> Any:
    """What `self.name` gives when this path of `__init__` has ended."""
    return start.written[name] if name in start.written else inherited(mechanism, name)


def by_path(starts: Sequence[Trace], terms: Sequence[Term]) -> Term:
    """One term that has, on each path of `__init__`, the value of that path's own term."""
    result = terms[-1]
    for start, term in reversed(list(zip(starts, terms, strict=True))):
        result = result if term == result else built("if", all_of(*start.conditions), term, result)
    return result


def _common_value(starts: Sequence[Trace], values: list[Any]) -> Any:
    """One value for all paths of `__init__`, or else `UNSET`."""
    if all(value == values[0] for value in values):
        return values[0]
    if not all(isinstance(value, Number) for value in values):
        return UNSET
    columns = zip(*((x.term, x.in_python, x.is_float, x.is_numpy) for x in values), strict=True)
    return Number(*(by_path(starts, column) for column in columns))


def _trace(reader: MethodReader, shape: Shape, numbers: list[Number]) -> Trace:
    walk = reader.walk
    line = getattr(reader, "line", None) or line_of(reader.instance.mechanism) or SourceLine("", 0)
    met = tuple(walk.comparisons), tuple(walk.draws)
    return Trace(*met, reader.instance.written, shape, tuple(numbers), line, walk.doubt)


def _negation(condition: Term) -> Term:
    match condition.op, condition.args:
        case "not", (inner,):
            return inner
        case "le" | "lt", (low, high):
            return high < low if condition.op == "le" else high <= low
    return ~condition
