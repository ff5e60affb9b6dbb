"""Which statement each table of a file stands for. A verdict on a file rests on this code."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

from ada_verify.errors import InputError, unknown_name
from ada_verify.gate.user_file.entries import (
    DeriveEntry,
    MechanismEntry,
    StatementEntry,
    TableEntry,
    TitledEntry,
)
from ada_verify.gate.user_file.noise_scales import centre_and_scale
from ada_verify.gate.user_file.tables import MechanismTable, Table
from ada_verify.kernel.sorts import REAL, functions
from ada_verify.kernel.syntax import all_of, equal, integer, reals
from ada_verify.kernel.terms import Term, as_term, fresh, variable
from ada_verify.kernel.verdicts import Statement
from ada_verify.notation.reading.constructs import applied
from ada_verify.notation.reading.functions import CONSTANTS, NAMES
from ada_verify.notation.reading.lexer import plain
from ada_verify.notation.reading.parser import Kind, parse
from ada_verify.notation.reading.statements import read_statement, require_shared_sequences
from ada_verify.notation.reading.table_names import TableKind, require_known_names, spelt
from ada_verify.proofs.statements.api import derivation_of
from ada_verify.proofs.statements.result import (
    MECHANISM_RESULTS,
    RISKS,
    Assumption,
    Derivation,
    Noise,
    Problem,
    Use,
)

_GAME = reals("n k")


@dataclass(frozen=True)
class Pending:
    """The `value` or `at` of a result that is not yet derived. Terms hold `function(*parameters)` for it.

    `counts` are the variables that are whole numbers in any table that names it.
    """

    result: str
    attribute: str
    function: Term
    parameters: tuple[Term, ...]
    counts: tuple[Term, ...]


class FileNames:
    """What the tables so far have named: terms for later text, and statements for later `uses`.

    A mechanism's epsilon and tail give way to the file's own names: those of its `tables`, the `other_names`
    of its tables about code, and the variables in its `conditions`.
    """

    def __init__(
        self, tables: Mapping[str, TableKind], other_names: Iterable[str] = (), conditions: Iterable[str] = ()
    ) -> None:
        self._tables = tables
        self._own_names = {spelt(name) for name in (*tables, *other_names)}
        self._conditions = tuple(conditions)
        self.pending: list[Pending] = []
        self._taken: set[str] = set()
        self._meanings: dict[str, Term] = {}
        self._usable: dict[str, Problem] = {}

    def table(self, entry: TableEntry) -> Table:
        if isinstance(entry, MechanismEntry):
            return self._mechanism(entry)
        self.take(entry.name)
        if isinstance(entry, StatementEntry):
            return self._statement(entry)
        return self._derivation(cast("DeriveEntry", entry))

    def formula(self, written: str) -> Term:
        parsed = parse(written, "number", self._meanings)
        require_known_names([parsed.source], self._meanings, self._tables)
        return parsed.term

    def take(self, name: str) -> None:
        if re.search(r"[\x00-\x1f\x7f-\x9f]", name):
            raise InputError("a name may hold no line break or other control character")
        if name in self._taken:
            raise InputError(f"an earlier statement has this name: {name}")
        self._taken.add(name)

    def _define(self, name: str, meaning: Term) -> None:
        """A name that is not a word, such as 1.2, cannot be written in a formula."""
        if not re.fullmatch(r"[^\W\d_][\w-]*", name):
            return
        if name in (*CONSTANTS, *NAMES) or any(spelt(other) == spelt(name) for other in self._meanings):
            raise InputError(f"{spelt(name)} has a meaning in formulas already; choose another name")
        self._meanings[name] = meaning

    def _read(self, entry: TableEntry, written: str, kind: Kind) -> Statement:
        others = {name: table for name, table in self._tables.items() if name != entry.name}
        read = read_statement(
            written, entry.given, entry.integer, kind=kind, meanings=self._meanings, tables=others
        )
        whole = map(integer, self._counts_in(read))
        return Statement(tuple(dict.fromkeys((*whole, *read.given))), read.conclusion)

    def _counts_in(self, statement: Statement) -> tuple[Term, ...]:
        terms = (*statement.given, statement.conclusion)
        named = (each for each in self.pending if any(term.mentions(each.function) for term in terms))
        return tuple(dict.fromkeys(count for each in named for count in each.counts))

    def _problem(self, entry: TitledEntry, written: str, kind: Kind) -> Problem:
        return Problem(self._read(entry, written, kind), entry.timeout, entry.name, entry.title, entry.source)

    def _await(self, result: str, attribute: str, parameters: set[str], counts: tuple[Term, ...]) -> Term:
        letters = tuple(map(variable, sorted(parameters))) or (variable("_none"),)
        function = variable(f"_{result}.{attribute}", functions(*[REAL] * (len(letters) + 1)))
        whole = tuple(count for count in counts if count in letters)
        self.pending.append(Pending(result, attribute, function, letters, whole))
        return function(*(letters if parameters else [as_term(0)]))

    def _statement(self, entry: StatementEntry) -> Problem:
        if entry.assumed and (entry.uses or entry.hints or entry.expect == "refuted"):
            raise InputError(
                "an assumed statement is not proved, so it uses nothing, and has no hints or expect"
            )
        uses = list(map(self._use, dict.fromkeys(entry.uses)))
        lemmas = tuple(use for use in uses if not use.problem.assumed)
        assumed = [Assumption(use.problem.name, use.problem.statement) for use in uses if use.problem.assumed]
        assumed += [assumption for use in lemmas for assumption in use.problem.uses]
        problem = self._problem(entry, entry.claim, "proposition")
        require_shared_sequences(problem.statement, *(assumption.statement for assumption in assumed))
        hints = tuple(self._hint(entry, written, problem.statement) for written in entry.hints)
        problem = replace(problem, hints=hints, expects_refutation=entry.expect == "refuted")
        self._usable[entry.name] = replace(
            problem, assumed=entry.assumed, uses=tuple(dict.fromkeys(assumed)), lemmas=lemmas
        )
        return self._usable[entry.name]

    def _hint(self, entry: StatementEntry, written: str, statement: Statement) -> Term:
        """It is read as one more condition would be, so that its names and indices mean the same."""
        longer = self._read(
            entry.model_copy(update={"given": [*entry.given, written]}), entry.claim, "proposition"
        )
        return all_of(*(condition for condition in longer.given if condition not in statement.given))

    def _use(self, written: str) -> Use:
        call = None if written in self._usable else re.fullmatch(r"([^(]*)\((.*)\)\s*", written[:2000])
        if (name := call[1].strip() if call else written) not in self._usable:
            raise InputError(
                f"uses {name!r}, which is not an earlier statement with assumed = true or a proof"
            )
        problem, values = self._usable[name], {}
        if problem.expects_refutation:
            raise InputError(f"uses {name!r}, which is expected to be refuted")
        if call and (problem.assumed or problem.uses):
            raise InputError(f"{name} is or rests on an assumption, which keeps its variables' names")
        for argument in re.split(r",(?=[^,()]*=)", call[2]) if call else ():
            letter, _, value = argument.partition("=")
            if plain(letter) not in (own := _names(problem.statement.proposition)):
                error = unknown_name(f"variable of {name}", letter.strip(), sorted(own))
                raise InputError(f"{error} (write {name}(VARIABLE = VALUE, ...))")
            values[variable(plain(letter))] = self.formula(value)
        return Use(problem, tuple(values.items()))

    def _derivation(self, entry: DeriveEntry) -> Derivation:
        ways = {0: entry.value, -1: entry.minimise, 1: entry.maximise}
        asked = {way: written for way, written in ways.items() if written is not None}
        if len(asked) != 1 or (0 in asked) != (entry.over is None):
            raise InputError("give value, or else minimise or maximise with over")
        ((direction, written),) = asked.items()
        derivation = derivation_of(self._problem(entry, written, "number"), entry.over, direction)
        given, expression = derivation.problem.statement.given, derivation.problem.statement.conclusion
        parameters = _names(expression, *given) - {plain(entry.over or "")}
        counts = self._counts_in(derivation.problem.statement)
        value = self._await(entry.name, "value", parameters, counts)
        # The expression itself means the same under any conditions, which its closed form may not.
        self._define(entry.name, value if direction else expression)
        if direction:
            self._define(f"{entry.name}-at", self._await(entry.name, "at", parameters, counts))
        claim = {0: equal(expression, value), -1: value <= expression, 1: expression <= value}[direction]
        self._usable[entry.name] = replace(derivation.problem, statement=Statement(given, claim))
        return derivation

    @cached_property
    def _words_in_conditions(self) -> set[str]:
        words: set[str] = set()
        for condition in self._conditions:
            with suppress(InputError):  # The table that has this condition will say what is wrong with it.
                words.update(re.findall(r"[^\W\d_]\w*", plain(condition)))
        return words

    def _mechanism(self, entry: MechanismEntry) -> MechanismTable:
        read = self._read(entry, entry.noise, "distribution")
        family, parameters = applied(read.conclusion)
        *others, scale = centre_and_scale(*parameters) if family.label == "Density" else parameters
        choices = sorted(_names(scale) - _names(*others, *_GAME))
        if entry.over is not None and plain(entry.over) not in choices:
            raise unknown_name("parameter of the noise's scale", entry.over, choices or ["(it has none)"])
        over = plain(entry.over) if entry.over else next(iter(choices), None)
        if entry.target is not None and None in (entry.n, entry.k):
            raise InputError("a target needs n and k")
        names = _names(read.conclusion, *read.given, *_GAME)
        risks = {
            kind: fresh(letter, REAL, read.conclusion, *read.given)
            for kind, letter in RISKS.items()
            if spelt(f"{entry.name}-{kind}") not in self._own_names
        }
        for kind in (kind for kind in MECHANISM_RESULTS if kind in risks or kind not in RISKS):
            self.take(name := f"{entry.name}-{kind}")
            if kind in risks and spelt(name) in self._words_in_conditions:
                continue
            parameters_of_result = (
                names - {over} if kind == "best" else names | _names(risks.get(kind, as_term(0)))
            )
            self._define(name, self._await(name, "value", parameters_of_result, tuple(_GAME)))
        timeout = Problem(read, entry.timeout).timeout
        noise = Noise(
            entry.name,
            family.label,
            tuple(parameters),
            read.given,
            variable(over) if over else None,
            timeout,
            risks,
        )
        return MechanismTable(noise, entry.target, entry.params, entry.n, entry.k)


def _names(*terms: Term) -> set[str]:
    return {name for term in terms for name, sort in term.free if sort == REAL}
