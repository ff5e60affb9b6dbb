"""Removing what the other tactics cannot handle: equations, alternatives, abs, min, max and rounding."""

from collections.abc import Iterator

from ada_verify.kernel.syntax import FALSE, equal, integer
from ada_verify.kernel.terms import Term
from ada_verify.kernel.theorem import Theorem, assume, discharge, instantiate, modus_ponens, remark, symmetry
from ada_verify.notation import sentence
from ada_verify.proofs.rules.rewriting import replaced
from ada_verify.proofs.search.equations import solved_equation
from ada_verify.proofs.search.goals import (
    Goal,
    Proof,
    by_cases,
    cases_named,
    cut,
    deduce,
    linearly,
    supposing,
    under,
)
from ada_verify.proofs.search.normal_form import normal_form, oriented_factors
from ada_verify.proofs.search.polynomials import is_rational_operation
from ada_verify.proofs.search.tactics.decide import decided, is_algebraic
from ada_verify.proofs.search.terms import (
    ZERO,
    negation,
    parts,
    replace,
    signed,
    size,
    unused_variable,
)


def rewritten(goal: Goal, equation: Theorem, *also: Term) -> Proof:
    """Prove the goal with the equation's left side replaced by its right, in the conditions too."""
    old, new = equation.conclusion.args
    given = {replace(condition, {old: new}): condition for condition in goal.without(equation.conclusion)}
    theorem = yield from under(replace(goal.claim, {old: new}), [*given, *also])
    for condition in theorem.hypotheses:
        if condition in given and condition not in goal.given:
            before = given[condition]
            theorem = cut(theorem, modus_ponens(replaced(before, equation), assume(before)))
    return modus_ponens(symmetry(replaced(goal.claim, equation)), theorem)


def by_substitution(goal: Goal) -> Proof | None:
    """Use an equation among the conditions to remove a variable."""
    found = solved_equation(goal)
    return found and _substituted(goal, *found)


def _substituted(goal: Goal, source: Term, solved: Term) -> Proof:
    if solved.args in (source.args, source.args[::-1]):
        equation = assume(source) if solved == source else symmetry(assume(source))
    else:
        equation = yield from decided(goal.needs(solved))
    x, meaning = solved.args
    dropped = [source] + [integer(x)] * (meaning.op != "var" and bool(meaning.free))
    theorem = yield from rewritten(Goal(goal.claim, goal.without(*dropped)), equation)
    is_worth_showing = goal.claim.mentions(x) and size(goal.claim) > 8
    return remark(theorem, sentence("putting {} for {}", meaning, x)) if is_worth_showing else theorem


def by_alternatives(goal: Goal) -> Proof | None:
    for condition in goal.given:
        if condition.op == "or":
            return _each_alternative(goal, condition, condition.args)
        if condition.op == "implies":
            return _each_alternative(goal, condition, (negation(condition.args[0]), condition.args[1]))
        if condition.op == "not" and condition.args[0].op == "eq":
            left, right = condition.args[0].args
            return _each_alternative(goal, condition, (left < right, right < left))
    return None


def _each_alternative(goal: Goal, condition: Term, cases: tuple[Term, ...]) -> Proof:
    rest, proved = Goal(goal.claim, goal.without(condition)), []
    for case in cases:
        proved.append((yield from supposing(rest, case, goal.claim)))
    theorem = linearly(goal.claim, assume(condition), *proved)
    return remark(theorem, cases_named(cases)) if size(goal.claim) > 8 else theorem


def _parts(goal: Goal) -> Iterator[Term]:
    return (part for proposition in (goal.claim, *goal.given) for part in parts(proposition))


def by_pieces(goal: Goal) -> Proof | None:
    if goal.claim == FALSE:
        return None
    for part in _parts(goal):
        match part.op, part.args:
            case "abs", (u,):
                return _piece(goal, part, {u >= 0: u, u <= 0: -u})
            case "min", (u, v):
                return _piece(goal, part, {u <= v: u, v <= u: v})
            case "max", (u, v):
                return _piece(goal, part, {u <= v: v, v <= u: u})
            case "floor" | "ceil", _:
                return _named(goal, part)
            case "pow", (base, power) if not is_rational_operation(part) and part in parts(goal.claim):
                if (vanishing := _vanishing_factor(goal, base, power)) is not None:
                    return _where_zero(goal, vanishing)
    return None


def _piece(goal: Goal, part: Term, values: dict[Term, Term]) -> Proof:
    for case, value in values.items():
        if goal.samples.allow(case):
            equation = deduce(equal(part, value), (yield goal.needs(case)), about=part.args)
            return (yield from rewritten(goal, equation))
    proved = []
    for case, value in values.items():
        equation = deduce(equal(part, value), assume(case), about=part.args)
        # To prove |u| <= c, both u <= c and -u <= c can be proved everywhere. The sign of u is then left out
        # of the conditions, where it would only make the goal harder.
        is_free = not any(part in parts(condition) for condition in goal.given)
        is_needless = (
            is_free and not is_algebraic(case) and goal.samples.allow(replace(goal.claim, {part: value}))
        )
        proved.append(discharge(case, (yield from rewritten(goal, equation, *[case] * (not is_needless)))))
    theorem = deduce(goal.claim, *proved, about=[goal.claim, *part.args])
    return remark(theorem, cases_named(values))


def _named(goal: Goal, rounded: Term) -> Proof:
    """Prove the goal with a variable for the floor or ceiling, known only to be the integer next to it."""
    m, (u,) = unused_variable("mjk", [goal.claim, *goal.given]), rounded.args
    known = [integer(m), *((m <= u, u - 1 < m) if rounded.op == "floor" else (u <= m, m < u + 1))]
    general = [replace(condition, {rounded: m}) for condition in goal.given]
    theorem = yield Goal.of(replace(goal.claim, {rounded: m}), (*general, *known))
    special = cut(instantiate(theorem, {m: rounded}), *(linearly(replace(k, {m: rounded})) for k in known))
    return remark(special, sentence("as for any integer {} with {} and {}", m, known[1], known[2]))


def _vanishing_factor(goal: Goal, base: Term, power: Term) -> Term | None:
    """A factor that may be 0, of the base or, if the base is 0, of the exponent.

    The power can be written with exp only where its base is not 0, and 0^y is 0 only where y is not. So the
    goal is split on this factor.
    """
    simple = normal_form(base, goal.samples).right
    if simple == ZERO:
        simple = normal_form(power, goal.samples).right
    signs = {factor: goal.samples.sign(factor) for factor, _ in oriented_factors(simple, goal.samples)[1]}
    return next(
        (f for f, sign in signs.items() if sign == (1, False) and equal(f, 0) not in goal.given), None
    )


def _where_zero(goal: Goal, factor: Term) -> Proof:
    fact = yield goal.needs(signed(factor, 1, strict=False))
    known = Goal(goal.claim, (*goal.given, fact.conclusion))
    return cut((yield from by_cases(known, [factor > 0, equal(factor, 0)])), fact)
