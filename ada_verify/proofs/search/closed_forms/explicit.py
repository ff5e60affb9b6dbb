"""A guess at a term with its constructs worked out, case by case. Nothing here is proved."""

from ada_verify.kernel.domains import defined
from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import all_of, equal, if_else
from ada_verify.kernel.terms import Term, substitute, variable
from ada_verify.notation import text
from ada_verify.notation.reading.constructs import UNDEFINED, applied, integral_of
from ada_verify.proofs.search.closed_forms.evaluation import Evaluation, resolved
from ada_verify.proofs.search.closed_forms.integration import integration
from ada_verify.proofs.search.equations import solved_equation
from ada_verify.proofs.search.goals import Goal, NoDistribution, NoValue, Undetermined
from ada_verify.proofs.search.terms import conditions, connected, constructs_in, is_elementary, replace

# A closed form may be split into cases at most this many times over.
_MOST_CASES_DEEP = 6


class Explicit:
    """Guesses closed forms, and remembers what went wrong.

    `obstacles` say where a construct has no value, and `failures` say why one has no closed form.
    """

    def __init__(self, given: tuple[Term, ...]) -> None:
        self._given = tuple(filter(is_elementary, given))
        self.obstacles: list[str] = []
        self.failures: list[str] = []
        self.forms: dict[Term, Term] = {}

    def of(self, term: Term) -> Term:
        for construct in constructs_in(term):
            if construct not in self.forms:
                self.forms[construct] = self._value(construct, construct, self._given, ())
        return replace(term, self.forms) if self.forms else term

    def _value(self, typed: Term, term: Term, given: tuple[Term, ...], cases: tuple[Term, ...]) -> Term:
        goal = Goal.of(term, given)
        if not goal.samples.points:
            return UNDEFINED
        if solved := solved_equation(goal):
            values = {solved[1].args[0]: solved[1].args[1]}
            rest = tuple(substitute(condition, values) for condition in goal.without(solved[0]))
            return self._value(typed, substitute(term, values), rest, cases)
        try:
            value = Evaluation(given).of(term).right
        except Undetermined as question:
            if len(cases) > _MOST_CASES_DEEP or not all(map(is_elementary, question.cases)):
                return term
            branches = [
                (case, self._value(typed, term, (*given, *conditions(case)), (*cases, case)))
                for case in question.cases
                if Goal.of(case, (*given, *conditions(case))).samples.points
            ]
            return _joined(branches) if branches else term
        except NoValue as obstacle:
            self.obstacles.append(_explained(typed, obstacle, cases))
            return UNDEFINED
        except (KernelError, RecursionError):
            return term
        for left in constructs_in(value):
            self.failures += _failure(typed, left, given)
        return value


def _joined(branches: list[tuple[Term, Term]]) -> Term:
    (case, value), *rest = branches
    other = _joined(rest) if rest else value
    return value if other == value else if_else(case, value, other)


def _explained(typed: Term, obstacle: NoValue, cases: tuple[Term, ...]) -> str:
    why, where = str(obstacle), f"where {text(all_of(*cases))}, " * bool(cases)
    if isinstance(obstacle, NoDistribution):
        return where + why
    is_divergence = str(applied(typed)[0].label).startswith(("KL_of_", "Renyi_of_"))
    if is_divergence and "undefined unless" not in why:
        why = "is infinite" + (
            ": the first distribution has mass where the second has none"
            if "undefined" in why
            else f": its integral {why}"
        )
    if "unless" in why:
        return f"{text(typed)} {why}; " + (
            "name the integer variables" if "integer" in why else "add that condition"
        )
    return f"{where}{text(typed)} {why}"


def _failure(typed: Term, left: Term, given: tuple[Term, ...]) -> list[str]:
    try:
        if left.args[0] == integral_of:
            integration(left.args[1], connected(given, left), resolved)
    except KernelError as error:
        return [f"no closed form was found for {text(typed)}: {error}"]
    return []


def has_value(term: Term) -> Term:
    """A test for sample points: the term is defined there, and each construct in it has a numeric value."""
    letters = {construct: variable(f"_{place}") for place, construct in enumerate(constructs_in(term))}
    outer = replace(
        defined(replace(term, letters)), {letter: construct for construct, letter in letters.items()}
    )
    return all_of(outer, *(equal(construct, construct) for construct in letters))
