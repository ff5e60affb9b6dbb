"""A claim with its conditions, checked for names that do not mean what their writer thinks."""

from collections.abc import Iterable, Mapping, Sequence

from ada_verify.errors import InputError, unknown_name
from ada_verify.kernel.domains import defined
from ada_verify.kernel.sorts import REAL
from ada_verify.kernel.syntax import TRUE, integer
from ada_verify.kernel.terms import Term, subterms, variable
from ada_verify.kernel.verdicts import Statement
from ada_verify.notation.reading import functions
from ada_verify.notation.reading.lexer import plain
from ada_verify.notation.reading.names import (
    require_one_spelling,
    require_one_typeface,
    require_variables,
    unknown_function,
)
from ada_verify.notation.reading.parser import Kind, Parsed, parse
from ada_verify.notation.reading.table_names import TableKind, require_known_names

MOST_CONDITIONS = 50
MOST_VARIABLES = 20
# A condition such as f > 0 does not make f(x + y) a product.
_FUNCTION_LETTERS = ("f", "g", "h", "F", "G", "H", "psi", "ψ", "φ")


def read_statement(
    claim: str,
    given: str | Sequence[str] = (),
    integers: str | Sequence[str] = (),
    *,
    kind: Kind = "proposition",
    meanings: Mapping[str, Term] | None = None,
    tables: Mapping[str, TableKind] | None = None,
) -> Statement:
    """With another `kind`, the conclusion is a number or a distribution's weights.

    In a file, `meanings` are the names that have been derived, and `tables` are all the other tables.
    """
    given, integers = ([texts] if isinstance(texts, str) else list(texts) for texts in (given, integers))
    if not all(isinstance(text, str) for text in (claim, *given, *integers)):
        raise InputError("give the statement, its conditions and its integer variables as text")
    if len(given) > MOST_CONDITIONS:
        raise InputError(f"there are {len(given)} conditions; the limit is {MOST_CONDITIONS}")
    conclusion, premises = parse(claim, kind, meanings), [parse(text, meanings=meanings) for text in given]
    everything = [conclusion, *premises]
    if conclusion.is_list:
        raise InputError(
            "a comma in the claim is ambiguous; write 'and', or give conditions apart from the claim"
        )
    require_known_names([plain(text) for text in (claim, *given)], meanings or {}, tables or {})
    names = _variable_names(everything)
    require_one_typeface(" ".join([claim, *given]))
    require_one_spelling(_free([conclusion]), _free(premises))
    _require_no_condition_on_a_running_variable(conclusion, premises)
    whole = dict.fromkeys(name for text in integers for name in plain(text).replace(",", " ").split())
    for name in whole:
        if name not in names and not any(name in part.counting for part in everything):
            raise unknown_name("integer variable", name, names or ["(the statement has no variables)"])
    conditions = [part for premise in premises for part in conjuncts(premise.term)]
    if len(conditions) > MOST_CONDITIONS:
        raise InputError(f"there are {len(conditions)} conditions; the limit is {MOST_CONDITIONS}")
    for name, constant in functions.CONSTANTS.items():
        if any(not each.free and constant in each.args for each in conditions):
            raise InputError(f"{name} is a constant, but a condition treats it as a variable; rename it")
    counts = (integer(variable(name)) for name in whole if name in names)
    return Statement(in_order_of_definition((*counts, *conditions)), conclusion.term)


def in_order_of_definition(conditions: Iterable[Term]) -> tuple[Term, ...]:
    """A condition may rely on those before it to be defined, and users give them in any order."""
    return tuple(sorted(dict.fromkeys(conditions), key=_partial_operations))


def _free(parsed: list[Parsed]) -> set[str]:
    return {name for part in parsed for name, sort in part.term.free if sort == REAL}


def _require_no_condition_on_a_running_variable(claim: Parsed, conditions: list[Parsed]) -> None:
    """The condition would be about another variable of that name, and would not narrow the range."""
    bound = {name for part in (claim, *conditions) for name in part.bound}
    for name in sorted(bound & (_free(conditions) - _free([claim]))):
        raise InputError(
            f"a condition mentions {name}, which runs over a range of its own; change that range, "
            "or give the running variable another name"
        )


def _variable_names(parsed: list[Parsed]) -> list[str]:
    names = sorted(_free(parsed))
    if len(names) > MOST_VARIABLES:
        raise InputError(f"there are {len(names)} variables; the limit is {MOST_VARIABLES}")
    alone = {name for part in parsed for name in part.alone} | set(functions.CONSTANTS)
    for name in sorted({name for part in parsed for name in part.applied} - alone):
        raise unknown_function(name)
    for part in parsed:
        for name in sorted(set(part.applied) - part.alone - {"", *functions.CONSTANTS}):
            if name in _FUNCTION_LETTERS or part.bound or part.applied.count(name) > 1:
                raise unknown_function(name)
    for name in sorted({name for part in parsed for name in part.called} & set(names)):
        raise InputError(f"{name} is both a function and a variable; write {name}*(...), or rename it")
    require_variables(sorted({*names, *(name for part in parsed for name in part.bound)}))
    return names


def conjuncts(proposition: Term) -> list[Term]:
    if proposition.op != "and":
        return [proposition]
    return [part for side in proposition.args for part in conjuncts(side)]


def _partial_operations(condition: Term) -> int:
    return 0 if defined(condition) == TRUE else sum(1 for _ in subterms(defined(condition)))
