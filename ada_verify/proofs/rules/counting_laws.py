"""Induction from any integer, and what it gives: the laws of sums, factorials and binomial coefficients.

Where a law has a variable c with the premise c = m + 1, that lets its instance be written as it is needed.
"""

from collections.abc import Callable
from functools import cache, reduce

from ada_verify.kernel import laws
from ada_verify.kernel.algebra import algebra
from ada_verify.kernel.arithmetic import arithmetic
from ada_verify.kernel.averages import pointwise
from ada_verify.kernel.sorts import BOOL, REAL, functions
from ada_verify.kernel.syntax import all_of, equal, fn, forall, implies, integer, natural, reals
from ada_verify.kernel.terms import Operand, Term, fresh, make, subterms, variable
from ada_verify.kernel.theorem import (
    Theorem,
    assume,
    discharge,
    generalise,
    instantiate,
    modus_ponens,
    specialise,
    unfold,
)
from ada_verify.notation.reading.constructs import applied, binomial, factorial, sum_between
from ada_verify.proofs.rules.logic import where
from ada_verify.proofs.rules.rewriting import replaced, rewrite

a, b, c, d, i, k, m, n = reals("a b c d i k m n")
f, F = (variable(name, functions(REAL, REAL)) for name in "fF")
_WHOLE = variable("_whole", functions(REAL, BOOL))
Relation = Callable[[Term, Term], Term]


def linearly(claim: Term, *facts: Theorem) -> Theorem:
    return arithmetic(claim, facts, method="linear", effort=2_000_000)


def with_integers(claim: Term, *facts: Theorem) -> Theorem:
    """By linear arithmetic, knowing only that the integers form a ring. z3's own theory may never end."""
    chain = reduce(lambda then, fact: implies(fact.conclusion, then), reversed(facts), claim)
    found = [part.args[0] for part in subterms(chain) if part.op == "integer"]
    found += [part.args[1] for part in subterms(chain) if part.op == "eq" and part.args[0] in found]
    counts = dict.fromkeys(part for count in found for part in subterms(count))
    closure = [fact for count in counts if (fact := _closure(count)) is not None]
    chain = reduce(lambda then, fact: implies(fact.conclusion, then), reversed(closure), chain)

    def hidden(term: Term) -> Term:
        if term.op == "integer":
            return _WHOLE(*term.args)
        return make(term.op, *map(hidden, term.args)) if term.args and term.sort in (BOOL, REAL) else term

    proved = instantiate(linearly(hidden(chain)), {_WHOLE: fn(n, integer(n))})
    return reduce(modus_ponens, (*closure, *facts), proved)


@cache
def _closure(term: Term) -> Theorem | None:
    match term.op, term.args:
        case "add" | "sub" | "mul", (u, v):
            return where(laws.INTEGERS_FORM_A_RING, a=u, b=v)
        case "neg", (u,):
            return where(
                linearly(implies(integer(a), integer(-a)), where(laws.INTEGERS_FORM_A_RING, a=0, b=a)), a=u
            )
        case "floor" | "ceil", _:
            return linearly(integer(term))
    return linearly(integer(term)) if term.op == "number" and term.label.denominator == 1 else None


def law(claim: Term, *facts: Theorem) -> Theorem:
    """`claim` with no hypothesis. Those of the facts must follow from its premises."""
    closed = (reduce(lambda inner, h: discharge(h, inner), fact.hypotheses, fact) for fact in facts)
    return with_integers(claim, *closed)


def used(theorem: Theorem, known: Theorem, **values: Operand) -> Theorem:
    """The conclusion of a law at these values, whose premise follows linearly from what is known."""
    instance = where(theorem, **values)
    return modus_ponens(instance, with_integers(instance.conclusion.args[0], known))


def by_algebra(equation: Term, *equations: Theorem, signs: tuple[Theorem, ...] = ()) -> Theorem:
    """Rewritten with the equations, the sides are one rational function. `signs` keep its divisors from 0."""
    rule = {each.conclusion.args[0]: each for each in equations}.get
    left, right = (rewrite(side, rule) for side in equation.args)
    identity = algebra(left.conclusion.args[1], right.conclusion.args[1])
    return linearly(
        equation, left, right, modus_ponens(identity, arithmetic(identity.conclusion.args[0], signs))
    )


def definition(term: Term) -> Theorem:
    """The term equals the body of the definition at its head. Definitions in its arguments stay."""
    head, arguments = applied(term)
    letters = [variable(f"_{place}", argument.sort) for place, argument in enumerate(arguments)]
    return instantiate(unfold(head(*letters), [head.label]), dict(zip(letters, arguments, strict=True)))


@cache
def integer_gap() -> Theorem:
    return linearly(implies(all_of(integer(a), integer(b), a < b), a <= b - 1))


def from_start(start: Operand, count: Term) -> Term:
    return integer(count) & (count >= start)


@cache
def _induction() -> Theorem:
    claim = laws.claim
    step = forall(m, implies(from_start(a, m) & claim(m), claim(m + 1)))
    facts = specialise(assume(step), a + i), assume(integer(a))
    shifted = generalise(i, with_integers(implies(natural(i) & claim(a + i), claim(a + (i + 1))), *facts))
    goal = implies(claim(a), implies(step, implies(integer(a) & from_start(a, n), claim(n))))
    return law(goal, where(laws.INDUCTION, claim=fn(i, claim(a + i)), n=n - a), shifted)


def induction(claim: Term, count: Term, start: Operand, base: Theorem, step: Theorem) -> Theorem:
    """The claim for each integer from `start` on. `step` shows `induction_step`."""
    rule = where(_induction(), claim=fn(count, claim), a=start, n=count)
    return modus_ponens(modus_ponens(rule, base), generalise(count, step))


def induction_step(claim: Term, count: Term, start: Operand) -> Term:
    return implies(from_start(start, count) & claim, fn(count, claim)(count + 1))


def by_induction(
    claim: Term, count: Term, start: Operand, base: list[Theorem], step: list[Theorem]
) -> Theorem:
    """The base and the step follow linearly from these facts."""
    first = law(fn(count, claim)(start), *base)
    return induction(claim, count, start, first, law(induction_step(claim, count, start), *step))


def within(low: Operand, index: Term, high: Operand) -> Term:
    return all_of(integer(index), index >= low, index <= high)


def _sum(low: Operand, high: Operand) -> Term:
    return sum_between(f, low, high)


@cache
def sum_next() -> Theorem:
    premise = all_of(integer(a), integer(b), a <= b + 1, equal(c, b + 1))
    last = where(laws.SUM_NEXT, n=b - a + 1, v=fn(i, f(a + i)))
    facts = definition(_sum(a, b)), definition(_sum(a, c)), last
    return law(implies(premise, equal(_sum(a, c), _sum(a, b) + f(c))), *facts)


@cache
def sum_empty() -> Theorem:
    opened = definition(_sum(a, b))
    rule = pointwise(equal(opened.conclusion.args[1].args[1], 0), i, b - a + 1)
    nowhere = generalise(i, linearly(rule.conclusion.args[0].args[0].args[0](i), assume(b + 1 <= a)))
    return law(
        implies(all_of(integer(a), integer(b), b + 1 <= a), equal(_sum(a, b), 0)), opened, rule, nowhere
    )


@cache
def sum_single() -> Theorem:
    facts = where(sum_next(), b=a - 1, c=b), where(sum_empty(), b=a - 1)
    return law(implies(integer(a) & equal(b, a), equal(_sum(a, b), f(a))), *facts)


@cache
def sum_split() -> Theorem:
    premise, parts = all_of(integer(a), integer(b), a <= d, equal(d, b + 1)), _sum(a, b) + _sum(d, c)
    step = [where(sum_next(), a=low, b=c, c=c + 1) for low in (a, d)]
    claim = implies(premise, equal(_sum(a, c), parts))
    proved = by_induction(claim, c, b, [where(sum_empty(), a=d)], [*step])
    return law(implies(premise & from_start(b, c), claim.args[1]), proved)


@cache
def telescoping(relation: Relation) -> Theorem:
    """If each term stands in the relation to F(i + 1) - F(i), the sum does to F(b + 1) - F(a)."""
    each = forall(i, implies(within(a, i, b), relation(f(i), F(i + 1) - F(i))))
    claim = implies(all_of(integer(a), m <= b, each), relation(_sum(a, m), F(m + 1) - F(a)))
    step = [where(sum_next(), b=m, c=m + 1), specialise(assume(each), m + 1)]
    proved = by_induction(claim, m, a - 1, [where(sum_empty(), b=a - 1)], step)
    premise = all_of(integer(a), integer(b), a <= b + 1, each)
    return law(implies(premise, relation(_sum(a, b), F(b + 1) - F(a))), where(proved, m=b))


def termwise(comparison: Term, low: Term, high: Term) -> Theorem:
    """A <= or = between linear combinations of sums over one range holds if it holds term by term."""
    index, sums = fresh("i", REAL, comparison), dict[Term, Theorem]()
    whole = assume(integer(low) & integer(high))

    def at_index(term: Term) -> Term:
        head, arguments = applied(term)
        if head == sum_between and arguments[1:] == [low, high]:
            opened = definition(term)
            sums[term] = linearly(equal(term, opened.conclusion.args[1].args[1]), opened, whole)
            return arguments[0](index)
        is_linear = term.op in ("le", "eq", "add", "sub", "mul")
        return make(term.op, *map(at_index, term.args)) if is_linear else term

    each = forall(index, implies(within(low, index, high), at_index(comparison)))
    opened = replaced(comparison, *sums.values())
    rule = pointwise(opened.conclusion.args[1], index, high - low + 1)
    shifted = with_integers(
        rule.conclusion.args[0].args[0].args[0](index),
        specialise(assume(each), low + index),
        whole,
        where(integer_gap(), a=index, b=high - low + 1),
    )
    return law(implies(whole.conclusion & each, comparison), opened, rule, generalise(index, shifted))


@cache
def power_next() -> Theorem:
    premise = all_of(integer(m), equal(c, m + 1), (m >= 0) | ~equal(a, 0))
    return law(implies(premise, equal(a**c, a**m * a)), where(laws.NEXT_POWER, n=m))


def _recursion(term: Callable[[Operand], Term]) -> tuple[Theorem, Theorem]:
    """That the term is 1 at 0, and its value at c = m + 1."""
    _, start, step = definition(term(m)).conclusion.args[1].args
    first = law(
        implies(equal(m, 0), equal(term(m), 1)),
        definition(term(m)),
        where(laws.ITERATE_START, x=start, step=step),
    )
    facts = definition(term(c)), definition(term(m)), where(laws.ITERATE_NEXT, n=m, x=start, step=step)
    return first, law(implies(natural(m) & equal(c, m + 1), equal(term(c), step(m, term(m)))), *facts)


@cache
def factorial_laws() -> tuple[Theorem, Theorem]:
    first, following = _recursion(factorial)
    return first, law(implies(following.conclusion.args[0], equal(factorial(c), factorial(m) * c)), following)


@cache
def binomial_laws() -> tuple[Theorem, Theorem]:
    first, following = _recursion(lambda count: binomial(n, count))
    value = binomial(n, m) * (n - m) / c
    return first, law(implies(following.conclusion.args[0], equal(binomial(n, c), value)), following)


@cache
def factorial_is_positive() -> Theorem:
    (first, following), claim = factorial_laws(), factorial(m) >= 1
    grown = arithmetic(implies((m >= 0) & claim, factorial(m) * (m + 1) >= 1))
    proved = by_induction(claim, m, 0, [where(first, m=0)], [where(following, c=m + 1), grown])
    return law(implies(natural(m), claim), proved)


@cache
def binomial_by_factorials() -> Theorem:
    (one, times), (first, following) = factorial_laws(), binomial_laws()
    premise = integer(n) & (k <= n)
    formula = fn([k, c], equal(binomial(n, k), factorial(n) / factorial(k) / factorial(c)))
    known = assume(natural(n))
    starts = used(first, known, m=0), used(one, known, m=0), linearly(equal(factorial(n - 0), factorial(n)))
    base = by_algebra(formula(0, n - 0), *starts, signs=(used(factorial_is_positive(), known, m=n),))
    known = assume(all_of(natural(k), integer(n), k + 1 <= n))
    step = by_algebra(
        formula(k + 1, n - (k + 1)),
        used(following, known, m=k, c=k + 1),
        assume(formula(k, n - k)),
        used(times, known, m=k, c=k + 1),
        used(times, known, m=n - (k + 1), c=n - k),
        signs=(known, *(used(factorial_is_positive(), known, m=count) for count in (k, n - (k + 1)))),
    )
    proved = by_induction(implies(premise, formula(k, n - k)), k, 0, [base], [step])
    return law(implies(all_of(natural(k), premise, equal(c, n - k)), formula(k, c)), proved)


@cache
def binomial_vanishes() -> Theorem:
    following, known = binomial_laws()[1], assume(natural(k))
    next_one = used(following, known, m=k, c=k + 1)
    vanishes = arithmetic(
        implies(equal(k, n) | equal(binomial(n, k), 0), equal(binomial(n, k + 1), 0)), [next_one]
    )
    claim = implies(natural(n), equal(binomial(n, k), 0))
    proved = by_induction(claim, k, n + 1, [instantiate(vanishes, {k: n})], [vanishes])
    return law(implies(natural(n) & from_start(n + 1, k), claim.args[1]), proved)
