"""A claim with its conditions, checked for names that do not mean what their writer thinks."""

import re
from collections.abc import Iterable, Mapping, Sequence

from ada_verify.errors import InputError, unknown_name
from ada_verify.kernel.domains import defined
from ada_verify.kernel.sorts import REAL
from ada_verify.kernel.syntax import TRUE, integer
from ada_verify.kernel.terms import Term, subterms, variable
from ada_verify.kernel.verdicts import Statement
from ada_verify.notation.reading import functions
from ada_verify.notation.reading.displays import DisplayedFormula, displayed
from ada_verify.notation.reading.latex.spellings import DEFINING_SIGN
from ada_verify.notation.reading.latex.tokens import is_latex
from ada_verify.notation.reading.lexer import plain
from ada_verify.notation.reading.names import (
    FUNCTION_LETTERS,
    require_clear_sequences,
    require_distinct_in_print,
    require_no_imaginary_unit,
    require_no_transpose,
    require_one_spelling,
    require_one_typeface,
    require_variables,
    unknown_function,
)
from ada_verify.notation.reading.parser import MOST_CHARACTERS, Kind, Parsed, parse
from ada_verify.notation.reading.sequence_conditions import require_defined_summaries, with_ranges
from ada_verify.notation.reading.sequences import (
    USUAL_INDICES,
    Subscripts,
    entries_in,
    plain_variables,
    sequences_in,
)
from ada_verify.notation.reading.table_names import TableKind, require_known_names, spelt

MOST_CONDITIONS = 50
MOST_VARIABLES = 20

_FOR_ALL = (
    r"(?:\\forall|\bfor(?: all| each| every)?\b)(?:[\s}$~]|\\[,;: ])*([A-Za-z])\b(?!\s*(?:[=~∈]|\\in|\\sim))"
)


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
    is_short = all(len(text) <= MOST_CHARACTERS for text in (claim, *given))  # The parser refuses the rest.
    claim, given, _ = display = displayed(claim, given) if is_short else DisplayedFormula(claim, given)
    # A sign that opens a pair of braces is in a label, as under \underbrace.
    if sign := is_short and re.search(rf"(?<!\{{)(?:{DEFINING_SIGN})", claim):
        raise InputError(f"{sign[0]} defines a name, so give that part apart from the claim, as a condition")
    conclusion, *premises = everything = _parsed([claim, *given], integers, kind, meanings or {})
    if conclusion.is_list:
        raise InputError(
            "a comma in the claim is ambiguous; write 'and', or give conditions apart from the claim"
        )
    require_known_names([part.source for part in everything], meanings or {}, tables or {})
    names = _variable_names(everything)
    display.require_one_random_variable(sorted(_spelt_out(everything)))
    whole_text = " ; ".join([*(part.source for part in everything), *integers])
    require_no_transpose(whole_text)
    if is_latex(claim):
        require_no_imaginary_unit(whole_text)
    require_one_typeface(" ".join([claim, *given]))
    # The t of a condition on x_t is no other spelling of a sum's end T.
    subscripts = {name for part in premises for name in _free([part]) - plain_variables(part.term)}
    require_one_spelling(_spelt_out([conclusion]), _spelt_out(premises) - (subscripts - _free([conclusion])))
    running = {name for part in everything for name in part.bound}
    require_distinct_in_print({*_spelt_out(everything), *running}, [spelt(name) for name in meanings or {}])
    require_clear_sequences(sequences_in(*(part.term for part in everything)), {*names, *running})
    whole = dict.fromkeys(name for text in integers for name in plain(text, names).replace(",", " ").split())
    for name in whole:
        if name not in names and not any(name in part.counting for part in everything):
            raise unknown_name("integer variable", name, names or ["(the statement has no variables)"])
    conditions = [part for premise in premises for part in conjuncts(premise.term) if part != TRUE]
    if len(conditions) > MOST_CONDITIONS:
        raise InputError(f"there are {len(conditions)} conditions; the limit is {MOST_CONDITIONS}")
    for name, constant in functions.CONSTANTS.items():
        if any(not each.free and constant in each.args for each in conditions):
            raise InputError(f"{name} is a constant, but a condition treats it as a variable; rename it")
    ranges = [each for part in everything for each in part.ranges]
    integral = [*whole, *(each.args[0].label for each in conditions if each.op == "integer")]
    conditions = with_ranges(conclusion.term, conditions, ranges, integral)
    require_defined_summaries(conclusion.term, conditions)
    _require_no_condition_on_a_running_variable(conclusion.term, conditions, everything)
    names = [
        name
        for name in names
        if any(each.mentions(variable(name)) for each in (conclusion.term, *conditions))
    ]
    _require_open_indices([claim, *given], names)
    counts = (integer(variable(name)) for name in whole if name in names)
    return Statement(in_order_of_definition((*counts, *conditions)), conclusion.term)


def _parsed(
    texts: list[str], integers: Sequence[str], kind: Kind, meanings: Mapping[str, Term]
) -> list[Parsed]:
    """The claim and then the conditions. What a name means in one of them depends on the others.

    A first reading finds the sequences that stand under sums. Then their other terms are read as such, which
    may bring further sequences to light.
    """
    typed = " ".join(
        plain(text) for text in (*texts, *integers) if not is_latex(text) and len(text) <= MOST_CHARACTERS
    )
    names = {
        *re.findall(r"[^\W\d_]\w*", typed),
        *(name for term in meanings.values() for name in plain_variables(term)),
    }
    kinds: list[Kind] = ["proposition"] * len(texts)
    kinds[0] = kind
    subscripts = Subscripts()
    while True:
        parsed = [
            parse(text, own, meanings, subscripts=subscripts if kind == "proposition" else None, names=names)
            for text, own in zip(texts, kinds, strict=True)
        ]
        sequences = sequences_in(*(part.term for part in parsed))
        indices = frozenset(each.letter for part in parsed for each in part.ranges)
        found = Subscripts(sequences, indices, USUAL_INDICES | _free(parsed) | subscripts.letters)
        if (
            kind != "proposition"
            or not indices
            or (sequences, indices) == (subscripts.sequences, subscripts.indices)
        ):
            return parsed
        subscripts = found


def require_shared_sequences(*statements: Statement) -> None:
    """A statement shares its variables with its assumptions, so x_1 may not be a term in only one of them."""
    terms = [statement.proposition for statement in statements]
    names = {name for term in terms for name, sort in term.free if sort == REAL}
    require_clear_sequences(sequences_in(*terms), names)


def in_order_of_definition(conditions: Iterable[Term]) -> tuple[Term, ...]:
    """A condition may rely on those before it to be defined, and users give them in any order."""
    return tuple(sorted(dict.fromkeys(conditions), key=_partial_operations))


def _free(parsed: list[Parsed]) -> set[str]:
    return {name for part in parsed for name, sort in part.term.free if sort == REAL}


def _spelt_out(parsed: list[Parsed]) -> set[str]:
    """The variables, each sequence, and each of its terms that has a number for its subscript."""
    entries = (entry.args for part in parsed for entry in entries_in(part.term))
    numbered = (f"{x.label}{at.label}" for x, at in entries if at.op == "number" and x.label.endswith("_"))
    return {*_free(parsed), *sequences_in(*(part.term for part in parsed)), *numbered}


def _require_no_condition_on_a_running_variable(
    claim: Term, conditions: list[Term], parsed: list[Parsed]
) -> None:
    """The condition would be about another variable of that name, and would not narrow the range."""
    bound = {name for part in parsed for name in part.bound}
    for name in sorted(bound & {name for each in conditions for name, _ in each.free - claim.free}):
        raise InputError(
            f"a condition mentions {name}, which runs over a range of its own; change that range, "
            "or give the running variable another name"
        )


def _require_open_indices(texts: list[str], variables: list[str]) -> None:
    """LaTeX may say "for all n" with no range. If n is a variable, that would hold for its one value only."""
    for name in re.findall(_FOR_ALL, " ".join(filter(is_latex, texts))):
        if name in variables:
            raise InputError(f"'for all {name}' needs a letter of its own, since {name} is a variable here")


def _variable_names(parsed: list[Parsed]) -> list[str]:
    names = sorted(_free(parsed))
    if len(names) > MOST_VARIABLES:
        raise InputError(f"there are {len(names)} variables; the limit is {MOST_VARIABLES}")
    alone = {name for part in parsed for name in part.alone} | set(functions.CONSTANTS)
    for name in sorted({name for part in parsed for name in part.applied} - alone):
        raise unknown_function(name)
    for part in parsed:
        for name in sorted(part.applied - part.alone - {"", *functions.CONSTANTS}):
            shifted = re.search(rf"(?<!\w){re.escape(name)} *\( *(\w+) *[-+] *\d+ *\)", part.source)
            if name in FUNCTION_LETTERS or (shifted and shifted[1] in part.bound):  # As in x(i + 1).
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
