"""The search as one step of a larger proof: in this process, and limited by counted work alone."""

from collections.abc import Sequence

from ada_verify.kernel.domains import defined
from ada_verify.kernel.precision import working_precision
from ada_verify.kernel.sorts import BOOL, REAL
from ada_verify.kernel.syntax import all_of
from ada_verify.kernel.terms import Term, fresh
from ada_verify.kernel.theorem import Theorem, instantiate
from ada_verify.notation import text
from ada_verify.proofs.rules.logic import ProofError
from ada_verify.proofs.search.best_first import BestFirstSearch
from ada_verify.proofs.search.counterexamples import CounterexampleSearch
from ada_verify.proofs.search.goals import Goal, cut_conditions
from ada_verify.proofs.search.numeric import BITS, OPERATIONS
from ada_verify.proofs.search.terms import conditions, replace


def search(claim: Term, *facts: Theorem, steps: int = 200) -> Theorem:
    """`claim`, from the facts, in at most this many steps. A mean, a sum or the like counts as an unknown."""
    letters, goal = _in_real_arithmetic(claim, [fact.conclusion for fact in facts])
    with working_precision(BITS):
        theorem = BestFirstSearch().prove(goal, steps)
    if theorem is None:
        raise ProofError(f"cannot show {text(claim)}")
    theorem = instantiate(theorem, {letter: term for term, letter in letters.items()})
    return cut_conditions(theorem, *facts)


def counterexample(claim: Term, given: Sequence[Term]) -> dict[Term, Term] | None:
    """Values of the unknowns at which the conditions seem to hold and the claim to fail. It is unchecked."""
    letters, goal = _in_real_arithmetic(claim, given)
    with working_precision(BITS):
        points = CounterexampleSearch(goal.given, goal.claim, defined(all_of(*goal.given, goal.claim)))
        witness = next(points.witnesses(points.drawn(0)), None)
    meanings = {letter: term for term, letter in letters.items()}
    return witness and {meanings.get(x, x): value for x, value in witness.items()}


def _in_real_arithmetic(claim: Term, given: Sequence[Term]) -> tuple[dict[Term, Term], Goal]:
    """A letter for each number that the search cannot evaluate. Conditions of other kinds are left out."""
    letters: dict[Term, Term] = {}

    def is_understood(term: Term) -> bool:
        if term.op == "number" or (term.op == "var" and term.sort == REAL):
            return True
        if term.op in OPERATIONS and term.sort in (REAL, BOOL) and all(map(is_understood, term.args)):
            return True
        if term.sort == REAL and term not in letters:
            letters[term] = fresh(f"U_{len(letters) + 1}", REAL, claim, *given)
        return term.sort == REAL

    if not is_understood(claim):
        raise ProofError(f"{text(claim)} is not a statement about real numbers")
    usable = [condition for each in given for condition in conditions(each) if is_understood(condition)]
    return letters, Goal.of(replace(claim, letters), [replace(condition, letters) for condition in usable])
