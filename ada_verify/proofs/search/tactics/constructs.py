"""Goals with sums, factorials, integrals, means or quantifiers, reduced to elementary ones."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from ada_verify.kernel.arithmetic import LARGEST_EXPANDED_POWER
from ada_verify.kernel.sorts import REAL, KernelError
from ada_verify.kernel.syntax import all_of, implies, integer
from ada_verify.kernel.terms import Term, fresh, natural_number
from ada_verify.kernel.theorem import (
    Theorem,
    assume,
    discharge,
    generalise,
    instantiate,
    modus_ponens,
    remark,
    symmetry,
)
from ada_verify.notation import sentence
from ada_verify.notation.reading.constructs import applied, factorial, sum_between
from ada_verify.proofs.rules.counting_laws import factorial_is_positive, integer_gap, with_integers
from ada_verify.proofs.rules.logic import both, conjuncts, where
from ada_verify.proofs.rules.rewriting import replaced
from ada_verify.proofs.rules.sequence_laws import power_of_sum
from ada_verify.proofs.search.closed_forms import summation
from ada_verify.proofs.search.closed_forms.evaluation import Evaluation, resolved
from ada_verify.proofs.search.closed_forms.expansions import tidying
from ada_verify.proofs.search.closed_forms.integration import integration
from ada_verify.proofs.search.equations import Equation
from ada_verify.proofs.search.goals import (
    Attempt,
    Goal,
    NoValue,
    Proof,
    Undetermined,
    by_cases,
    cases_named,
    cut,
    detach,
    linearly,
    listing,
    routine,
    supposing,
)
from ada_verify.proofs.search.tactics.combinations import from_fact
from ada_verify.proofs.search.tactics.integers import is_whole
from ada_verify.proofs.search.tactics.integral_bounds import integrand_in
from ada_verify.proofs.search.tactics.piecewise import by_substitution
from ada_verify.proofs.search.terms import (
    ONE,
    ZERO,
    conditions,
    connected,
    constructs_in,
    is_elementary,
    negation,
    parts,
    replace,
    unused_variable,
)

# A higher power than this is not written as a product of smaller ones, but with exp and log.
_HIGHEST_SPLIT_POWER = 256


def simplification(goal: Goal) -> Proof | None:
    """Take the claim's logic apart, and then put closed forms for its constructs."""
    try:
        return _by_logic(goal) or by_substitution(goal) or _by_closed_forms(goal)
    except Undetermined as question:
        return in_cases(goal, question)


def in_cases(goal: Goal, question: Undetermined) -> Proof:
    if not all(map(is_elementary, question.cases)):
        raise question
    possible = [case for case in question.cases if Goal(case, (*goal.given, case)).samples.points]
    return by_cases(goal, question.cases, cases_named(possible))


def _by_logic(goal: Goal) -> Proof | None:
    match goal.claim.op, goal.claim.args:
        case "and", _:
            return _each_side(goal)
        case "forall", _:
            return _for_any(goal)
        case "implies", (premise, _) if any(map(is_elementary, conditions(premise))):
            return _under_premise(goal)
        case "implies", (premise, conclusion) if conclusion.op == "and":
            return _from(goal, all_of(*(implies(premise, side) for side in conclusion.args)))
        case "or", (first, second) if is_elementary(first) or is_elementary(second):
            first, second = (first, second) if is_elementary(first) else (second, first)
            return _from(goal, implies(negation(first), second))
    return None


def _each_side(goal: Goal) -> Proof:
    sides = []
    for side in goal.claim.args:
        try:
            sides.append(with_integers(side, *map(assume, goal.needs(side).given)))
        except KernelError:
            sides.append((yield goal.needs(side)))
    return both(*sides)


def _for_any(goal: Goal) -> Proof:
    (body,) = goal.claim.args
    x = fresh(body.hint.rstrip("'"), REAL, body, *goal.given)
    return generalise(x, (yield goal.needs(body(x))))


def _from(goal: Goal, other: Term) -> Proof:
    return linearly(goal.claim, (yield goal.needs(other)))


def _under_premise(goal: Goal) -> Proof:
    """Prove an implication, with the elementary parts of its premise as further conditions.

    If the last of them is i < n between integers, it is strengthened to i <= n - 1.
    """
    premise, conclusion = goal.claim.args
    plain = [part for part in conditions(premise) if is_elementary(part)]
    rest = [part for part in conditions(premise) if part not in plain]
    is_index = plain[-1].op == "lt" and integer(plain[-1].args[0]) in plain and plain[-1].args[1].op == "add"
    gaps = []
    if is_index and is_whole(plain[-1].args[1], (*goal.given, *plain)):
        gaps.append(where(integer_gap(), a=plain[-1].args[0], b=plain[-1].args[1]))
        plain[-1] = gaps[0].conclusion.args[1]
    theorem = yield from supposing(
        goal, all_of(*plain), implies(all_of(*rest), conclusion) if rest else conclusion
    )
    if theorem.conclusion == goal.claim:
        return theorem
    return with_integers(goal.claim, theorem, *gaps, *(assume(c) for c in goal.given if c.op == "integer"))


def _by_closed_forms(goal: Goal) -> Proof | None:
    claim, evaluation = goal.claim, Evaluation(goal.given)
    if claim.op == "integrable":
        f = integrand_in(claim)
        try:
            return _first_conjunct(goal, integration(f, connected(goal.given, f), resolved)[0])
        except (Undetermined, NoValue):
            raise
        except KernelError:
            if f.free:
                raise
            return None  # It may still be enclosed.
    is_guarded = any(part.op == "if" for part in parts(claim))
    equations = [
        evaluation.of(term).then(partial(_tidying, goal=Goal.of(term, goal.given)))
        for term in ([claim] if is_guarded else constructs_in(claim))
    ]
    if equations := [equation for equation in equations if equation.changes]:
        return rewritten_by(goal, equations)
    if claim.op == "implies" and any(part.op in ("forall", "integrable") for part in parts(claim.args[1])):
        return _from(goal, claim.args[1])
    return None


def _tidying(value: Term, goal: Goal) -> Equation:
    return (
        tidying(value, goal.samples)
        if value.sort == REAL and is_elementary(value)
        else Equation.inside(value, {})
    )


def _first_conjunct(goal: Goal, rule: Theorem) -> Proof:
    return conjuncts((yield from detach(goal, rule)))[0]


def rewritten_by(goal: Goal, equations: list[Equation]) -> Proof:
    shown = []
    for equation in equations:
        theorem = yield from equation.proof(goal)
        shown.append(remark(theorem, listing("{}", equation.working or ["by writing it out"], "; ")))
    whole = replaced(goal.claim, *shown)
    return linearly(goal.claim, whole, (yield goal.needs(whole.conclusion.args[1])))


def sums_in(goal: Goal) -> list[summation.FiniteSum]:
    found = []
    for term in constructs_in(goal.claim):
        with suppress(KernelError):
            found += [Evaluation(goal.given).series(term)] if applied(term)[0] == sum_between else []
    return found


def by_closed_sums(goal: Goal) -> Iterator[Attempt]:
    for series in sums_in(goal):
        inner = Goal.of(series.term, goal.given)
        try:
            closed = summation.telescoped(series, inner.samples)
            yield Attempt(0, rewritten_by(goal, [closed.then(partial(_tidying, goal=inner))]))
        except Undetermined as question:
            yield Attempt(0, in_cases(goal, question))
        except KernelError:
            continue


def by_unknowns(goal: Goal) -> Iterator[Attempt]:
    """Write like constructs in terms of each other, and then prove the goal with a variable for each."""
    try:
        equation = summation.aligned(goal.claim, goal.samples).then(Evaluation(goal.given).of)
    except Undetermined as question:
        yield Attempt(0, in_cases(goal, question))
        return
    letters: dict[Term, Term] = {}
    for term in constructs_in(equation.right):
        letters[term] = unused_variable("SUVW", [goal.claim, *goal.given, *letters.values()])
    signs = [letter >= 1 for term, letter in letters.items() if term.args[0] == factorial]
    general = Goal(replace(equation.right, letters), (*goal.given, *signs))
    if general.claim.op == "implies":
        premise, conclusion = general.claim.args
        for cost, proof, multiple, rest in from_fact(
            Goal(conclusion, general.given), premise, letters.values()
        ):
            how = "the premise" if multiple == ONE else sentence("{} times the premise", multiple)
            template = (
                "this is {}, rearranged"
                if conclusion.op == "eq" or rest == ZERO
                else "the rest, after taking away {}, has the right sign"
            )
            why = _naming(letters, multiple + rest, sentence(template, how))
            yield Attempt(
                cost - 0.5, _at_constructs(goal, equation, letters, _discharged(premise, proof), why)
            )
    why = _naming(letters, general.claim, "by the above, for any values")
    yield Attempt(
        1.5 * (general.claim.op == "implies"),
        _at_constructs(goal, equation, letters, _directly(general), why),
    )


def _naming(letters: dict[Term, Term], shown: Term, why: str) -> str:
    named = [sentence("{} is {}", letter, term) for term, letter in letters.items() if shown.mentions(letter)]
    return listing("{}", [why, *named], "; ")


def _discharged(premise: Term, proof: Proof) -> Proof:
    return discharge(premise, (yield from proof))


def _directly(goal: Goal) -> Proof:
    return (yield goal.needs(goal.claim))


def _at_constructs(
    goal: Goal, equation: Equation, letters: dict[Term, Term], proof: Proof, why: str
) -> Proof:
    """From a proof about the letters, prove the goal about the constructs that they stand for."""
    theorem = instantiate((yield from proof), {letter: term for term, letter in letters.items()})
    for term in letters:
        if (term >= 1) in theorem.hypotheses:
            positive = where(factorial_is_positive(), m=term.args[1])
            theorem = cut(
                theorem, modus_ponens(positive, (yield from routine(goal, positive.conclusion.args[0])))
            )
    theorem = modus_ponens(symmetry((yield from equation.proof(goal))), theorem)
    return remark(theorem, why)


def by_smaller_powers(goal: Goal) -> Proof | None:
    """Write x^80 as x^64 x^16, since the kernel multiplies out no higher power than the first."""
    most, equations = LARGEST_EXPANDED_POWER, {}
    for part in parts(goal.claim):
        power = natural_number(part.args[1]) if part.op == "pow" and part.free else None
        if power is not None and most < power <= _HIGHEST_SPLIT_POWER:
            equations[part] = Equation.by_counting(
                power_of_sum(), a=part.args[0], k=most, m=power - most, c=power
            )
    return _after(goal, Equation.inside(goal.claim, equations)) if equations else None


def by_whole_powers(goal: Goal) -> Proof | None:
    if not any(part.op == "pow" and part.args[1].free for part in parts(goal.claim)):
        return None
    equation = summation.with_powers_aligned(goal.claim, goal.given, goal.samples)
    return _after(goal, equation) if equation.changes else None


def _after(goal: Goal, equation: Equation) -> Proof:
    return modus_ponens(symmetry((yield from equation.proof(goal))), (yield goal.needs(equation.right)))
