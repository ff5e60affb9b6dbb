"""Guessing a closed form or an optimum. The guess becomes a statement, which is judged like any other."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace as changed

from ada_verify.kernel.calculus import derivative
from ada_verify.kernel.precision import working_precision
from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import all_of, ceil, equal, floor, integer, larger, smaller
from ada_verify.kernel.terms import Term, as_term, substitute, variable
from ada_verify.notation import sentence, text
from ada_verify.notation.reading.constructs import applied, product_between, series_from, sum_between
from ada_verify.proofs.outline import Math, Outline, Step
from ada_verify.proofs.rules.logic import ProofError
from ada_verify.proofs.search import numeric
from ada_verify.proofs.search.closed_forms import summation
from ada_verify.proofs.search.closed_forms.antiderivatives import signed_variables
from ada_verify.proofs.search.closed_forms.evaluation import Evaluation
from ada_verify.proofs.search.closed_forms.expansions import tidied
from ada_verify.proofs.search.closed_forms.explicit import Explicit
from ada_verify.proofs.search.goals import Goal, Undetermined
from ada_verify.proofs.search.normal_form import normal_form
from ada_verify.proofs.search.roots import roots
from ada_verify.proofs.search.sample_points import Samples
from ada_verify.proofs.search.tactics.conditions import LOWER, bounds
from ada_verify.proofs.search.terms import (
    compare,
    conditions,
    constructs_in,
    is_elementary,
    parts,
    replace,
    size,
    slack,
    variables,
)
from ada_verify.proofs.statements.claims import derivation_claim
from ada_verify.proofs.statements.enclosures import enclosed_optimum, enclosed_value
from ada_verify.proofs.statements.judge import results as judged
from ada_verify.proofs.statements.result import Derivation, DeriveResult, bare, derived


def results(derivation: Derivation, rounds: int | None = None) -> Iterator[DeriveResult]:
    problem = derivation.problem
    expression, given = problem.statement.conclusion, problem.statement.given
    goal = Goal(expression, tuple(filter(is_elementary, conditions(all_of(*given)))))
    try:
        with working_precision(numeric.BITS):
            value, at, working = _guess(derivation, goal)
        claim = derivation_claim(derivation, value, at)
    except KernelError as failure:
        yield derived(derivation, bare(problem, "undecided", str(failure)))
        if not derivation.needs_a_formula:
            enclosed = enclosed_value if derivation.over is None else enclosed_optimum
            yield from enclosed(derivation, goal, rounds)
        return
    for result in judged(claim, rounds):
        if result.verdict == "proved":
            steps = result.outline.steps if at is None else _attained(result.outline.steps, derivation, at)
            outline = changed(result.outline, steps=(*working, *steps))
            yield derived(derivation, changed(result, outline=_renumbered(outline, len(working))), value, at)
        else:
            guess = "is wrong" if result.verdict == "refuted" else f"was not proved: {result.reason}"
            reason = result.reason if "undefined" in result.reason else f"the guess {text(value)} {guess}"
            yield derived(derivation, bare(problem, "undecided", reason))


def _attained(steps: Sequence[Step], derivation: Derivation, at: Term) -> tuple[Step, ...]:
    """The conclusion shows the bound alone, and says in words that the point is allowed and reaches it."""
    *earlier, last = steps
    assert derivation.over is not None
    reached = sentence("equality holds at {}, which meets the conditions", equal(derivation.over, at))
    return *earlier, changed(last, shows=last.shows[-1:], why=sentence("{}; {}", last.why, reached))


def _renumbered(outline: Outline, added: int) -> Outline:
    steps = (changed(step, after=tuple(number + added for number in step.after)) for step in outline.steps)
    return changed(outline, steps=tuple(steps))


def _guess(derivation: Derivation, goal: Goal) -> tuple[Term, Term | None, list[Step]]:
    """The value, where an optimum lies, and how that was found."""
    expression, x = goal.claim, derivation.over
    if not goal.samples.points:
        raise ProofError("no values were found that satisfy the conditions")
    form = closed_form(expression, goal)
    if x is None:
        return form, None, []
    at, working = optimum(form, x, derivation.direction, goal)
    return tidied(_without_kinks(substitute(form, {x: at}), goal), goal.samples), at, working


def _without_kinks(term: Term, goal: Goal) -> Term:
    return Evaluation(goal.given, is_lenient=True).of(term).right


def closed_form(expression: Term, goal: Goal) -> Term:
    explicit = Explicit(goal.given)
    form = explicit.of(expression)
    for reason in (*explicit.obstacles, *explicit.failures):
        raise ProofError(reason)
    for term in (term for term in constructs_in(form) if applied(term)[0] in (product_between, series_from)):
        raise ProofError(f"no closed form was found for {text(term)}")
    for term in (term for term in constructs_in(form) if applied(term)[0] == sum_between):
        try:
            form = replace(
                form, {term: summation.telescoped(Evaluation(goal.given).series(term), goal.samples).right}
            )
        except Undetermined as question:
            raise ProofError(
                f"the closed form differs where {text(question.cases[-1])}; add a condition"
            ) from None
        except KernelError as error:
            raise ProofError(f"no closed form was found for {text(term)}: {error}") from None
    form = _in_one_case(form, goal)
    return tidied(_without_kinks(form, goal), goal.samples)


def _in_one_case(form: Term, goal: Goal) -> Term:
    """Cases often differ only in a sign, which abs can carry."""
    choices = [part for part in parts(form) if part.op == "if"]
    if not choices:
        return form
    choice, points = choices[0], goal.samples
    gaps = [tidied(slack(part), points) for part in parts(choice.args[0]) if part.op in ("le", "lt", "eq")]
    guesses = list(choice.args[1:])
    for gap, x in ((each, x) for each in gaps for x in variables(each)):
        for inverse, branch in (
            (root, branch) for root in roots(gap - _GAP, x) for branch in choice.args[1:]
        ):
            with suppress(KernelError):
                in_gap = tidied(substitute(branch, {x: inverse}), points.with_variable(_GAP, gap))
                shorter = min(gap, tidied(-gap, points), key=size)
                guesses += [substitute(in_gap, {_GAP: abs(shorter)})]
    for guess in sorted(guesses, key=size):
        simpler = replace(form, {choice: guess})
        if points.defines(simpler) and points.vanishes(simpler - form):
            return _in_one_case(simpler, goal)
    raise ProofError(
        f"the closed form depends on whether {text(choice.args[0])}; add a condition that settles it"
    )


_GAP = variable("_gap")


def optimum(form: Term, x: Term, direction: int, goal: Goal) -> tuple[Term, list[Step]]:
    """The stationary point, kink or end that is allowed, and that no sample point improves on."""
    points, allowed = goal.samples, all_of(*(condition for condition in goal.given if condition.mentions(x)))
    slope = tidied(derivative(form, x), points)
    ends = [bound for bound in bounds(goal, x) if not bound.strict]
    kinks = [
        part.args[0] if part.op == "abs" else part.args[0] - part.args[1]
        for part in parts(form)
        if part.op in ("abs", "min", "max")
    ]
    for stationary in (_zeros(slope, x, points, by_sympy) for by_sympy in (False, True)):
        inner = [*stationary, *(root for kink in kinks for root in roots(kink, x))]
        candidates = [*inner, *(bound.end for bound in ends)]
        candidates += [(larger if b.side == LOWER else smaller)(root, b.end) for root in inner for b in ends]
        if integer(x) in goal.given:
            candidates += [_rounded(way, each) for each in candidates for way in (floor, ceil)]
        for at in (tidied(each, points) for each in candidates if points.defines(each)):
            best = compare(form, substitute(form, {x: at}), strict=False, direction=direction)
            if points.allow(substitute(allowed, {x: at})) and points.allow(best):
                is_stationary = any(points.vanishes(at - root) for root in stationary)
                found = (
                    sentence("the derivative in {} is {}", x, slope)
                    if is_elementary(slope)
                    else "the expression has kinks"
                )
                why = sentence(
                    "{}; {}", found, "this is its root" if is_stationary else "this is the best end or corner"
                )
                return at, [Step(why, (Math.of(equal(x, at)),), (), (), (), (), ())]
    raise ProofError(
        "no one point was found at which the optimum is attained; it may be approached only in a limit, "
        "or lie elsewhere for other values of the parameters"
    )


def _zeros(slope: Term, x: Term, points: Samples, by_sympy: bool) -> list[Term]:
    with suppress(KernelError):
        if not by_sympy:
            return list(roots(normal_form(slope, points).right, x))
        from ada_verify.proofs.rules import sympy_bridge

        return sympy_bridge.zeros(slope, x, signed=signed_variables(slope + x, points))
    return []


def _rounded(way: Callable[[Term], Term], term: Term) -> Term:
    is_known = not term.free and numeric.is_ordinary(numeric.value(term))
    return as_term(numeric.fraction(numeric.value(way(term)))) if is_known else way(term)
