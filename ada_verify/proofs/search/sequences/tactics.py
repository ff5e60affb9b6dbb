"""Proving a goal about sequences: take its logic apart, choose facts about its sums, or use induction."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from math import ceil, floor
from operator import and_

from ada_verify.kernel.sorts import REAL, KernelError
from ada_verify.kernel.syntax import TRUE, all_of, equal, fn, implies, integer
from ada_verify.kernel.terms import Term, as_term, fresh, substitute
from ada_verify.kernel.theorem import Theorem, assume, discharge, generalise, modus_ponens, remark, symmetry
from ada_verify.notation import sentence
from ada_verify.notation.reading.constructs import applied, every
from ada_verify.notation.reading.sequences import is_entry, sequences_in
from ada_verify.proofs.rules.counting_laws import (
    definition,
    from_start,
    induction,
    induction_step,
    integer_gap,
    with_integers,
)
from ada_verify.proofs.rules.logic import both, where
from ada_verify.proofs.rules.rewriting import replaced
from ada_verify.proofs.search.closed_forms.summation import written_out
from ada_verify.proofs.search.equations import Equation
from ada_verify.proofs.search.goals import (
    Attempt,
    Goal,
    Proof,
    aside,
    cases_named,
    cut,
    cut_conditions,
    general,
    linearly,
)
from ada_verify.proofs.search.numeric import MOST_TERMS, fraction, value
from ada_verify.proofs.search.polynomials import canonical
from ada_verify.proofs.search.sequences.expansion import expansion
from ada_verify.proofs.search.sequences.inequalities import inequalities
from ada_verify.proofs.search.sequences.letters import (
    Lettered,
    SequenceFact,
    at_once,
    conditions_on_totals,
    entailed,
)
from ada_verify.proofs.search.sequences.totals import (
    SHORT,
    Total,
    directly,
    index_sets,
    totals_in,
    usual_facts,
)
from ada_verify.proofs.search.tactics.combinations import from_fact
from ada_verify.proofs.search.tactics.conditions import LOWER, UPPER, constant_bounds
from ada_verify.proofs.search.tactics.induction import starts
from ada_verify.proofs.search.terms import conditions, constructs_in, is_elementary, variables

# At most this many facts are added to the usual ones, in the search for enough of them.
_MOST_CHOSEN = 6
# Of the facts that are each enough, this many are tried.
_MOST_ALONE = 2
# Taking a multiple of an induction's hypothesis from the claim is tried this much earlier than other ways.
_BONUS_OF_A_MULTIPLE = 0.5
# Each of them costs this much more than the one before.
_COST_OF_A_RIVAL = 2


def simplification(goal: Goal) -> Proof | None:
    """A step that leaves equivalent goals, if there is one."""
    claim = goal.claim
    if claim in goal.given:
        return at_once(assume(claim))
    if is_elementary(claim) and (theorem := entailed(claim, goal.given)):
        return at_once(theorem)
    if claim.op == "and":
        return _each_side(goal)
    if claim.op == "implies":
        return _supposing(goal, *claim.args)
    if claim.op == "forall":
        return _for_any(goal)
    if applied(claim)[0] == every:
        return _rewritten(goal, definition(claim))
    return _with_values(goal) or _by_each_index(goal) or _written_out(goal) or _empty_or_not(goal)


def _each_side(goal: Goal) -> Proof:
    first, second = map(goal.needs, goal.claim.args)
    return both((yield first), (yield second))


def _supposing(goal: Goal, premise: Term, claim: Term) -> Proof:
    if is_elementary(premise) and (never := entailed(~premise, goal.given)):
        return linearly(implies(premise, claim), never)
    theorem = yield Goal(claim, tuple(dict.fromkeys((*goal.given, *conditions(premise)))))
    return discharge(premise, cut_conditions(theorem, assume(premise)))


def _for_any(goal: Goal) -> Proof:
    (body,) = goal.claim.args
    x = fresh(body.hint.rstrip("'"), REAL, body, *goal.given)
    return generalise(x, (yield Goal(body(x), goal.given)))


def _rewritten(goal: Goal, equation: Theorem) -> Proof:
    return modus_ponens(symmetry(equation), (yield Goal(equation.conclusion.args[1], goal.given)))


def _listed(goal: Goal) -> dict[Term, Term]:
    """Each term of a sequence to which a condition gives a constant value, with that condition."""
    equations = (condition for condition in goal.given if condition.op == "eq" and not condition.args[1].free)
    return {
        each.args[0]: each for each in equations if is_entry(each.args[0]) and not each.args[0].args[1].free
    }


def _with_values(goal: Goal) -> Proof | None:
    listed, equations = _listed(goal), []
    for entry in filter(is_entry, constructs_in(goal.claim)):
        if (known := listed.get(entry.args[0](canonical(entry.args[1])))) is not None:
            equations.append(linearly(equal(entry, known.args[1]), assume(known)))
    return _rewritten(goal, replaced(goal.claim, *equations)) if equations else None


def _by_each_index(goal: Goal) -> Proof | None:
    """A bounded integer takes each of its values in turn, if it has only one or the terms are listed."""
    plain = tuple(filter(is_elementary, goal.given))
    for i in (x for x in variables(goal.claim) if integer(x) in plain):
        ends = constant_bounds(Goal.of(i, plain), i)
        if len(ends) == 2:
            low, high = ceil(fraction(value(ends[LOWER].end))), floor(fraction(value(ends[UPPER].end)))
            if high - low < (MOST_TERMS if _listed(goal) else 1):
                indices = map(as_term, range(low, high + 1))
                return _at_each(goal, i, [j for j in indices if not entailed(~equal(i, j), plain)])
    return None


def _at_each(goal: Goal, i: Term, indices: Sequence[Term]) -> Proof:
    cases = []
    for j in indices:
        equation = assume(equal(i, j))
        given = {substitute(each, {i: j}): each for each in goal.given}
        there = yield Goal(substitute(goal.claim, {i: j}), tuple(each for each in given if each.free))
        moved = (given[each] for each in there.hypotheses if each not in goal.given)
        there = cut(there, *(modus_ponens(replaced(each, equation), assume(each)) for each in moved))
        cases.append(discharge(equal(i, j), modus_ponens(symmetry(replaced(goal.claim, equation)), there)))
    known = (assume(each) for each in goal.given if each.mentions(i) and is_elementary(each))
    return linearly(goal.claim, *cases, *known)


def _written_out(goal: Goal) -> Proof | None:
    most = SHORT if sequences_in(goal.claim) and not _listed(goal) else MOST_TERMS
    short = [
        total.value for total in totals_in(goal.claim) if total.length is not None and total.length <= most
    ]

    def proof() -> Proof:
        equation = yield from Equation.inside(goal.claim, {each: written_out(each) for each in short}).proof(
            goal
        )
        return (yield from _rewritten(goal, equation))

    return proof() if short else None


def _empty_or_not(goal: Goal) -> Proof | None:
    for total in totals_in(goal.claim):
        cases = [total.high + 1 <= total.low, total.low <= total.high]
        whole = entailed(integer(total.low) & integer(total.high), goal.given)
        if whole and not any(entailed(case, goal.given) for case in cases):
            return _in_cases(goal, cases, whole, where(integer_gap(), a=total.high, b=total.low))
    return None


def _in_cases(goal: Goal, cases: Sequence[Term], *facts: Theorem) -> Proof:
    proved = []
    for case in cases:
        proved.append((yield from _supposing(goal, case, goal.claim)))
    return remark(linearly(goal.claim, *proved, *facts), cases_named(cases))


def by_implications(goal: Goal) -> Iterator[Attempt]:
    """A lemma or an assumption is a condition with premises. Prove them and use it, or do without it."""
    for condition in [each for each in conditions_on_totals(goal) if each.op == "implies"][:1]:
        yield Attempt(0, _detached(goal, condition))
        yield Attempt(1, directly(Goal(goal.claim, goal.without(condition))))


def _detached(goal: Goal, condition: Term) -> Proof:
    rest, (premise, conclusion) = goal.without(condition), condition.args
    fact = modus_ponens(assume(condition), aside((yield Goal(premise, rest))))
    return cut_conditions((yield Goal(goal.claim, (*rest, *conditions(conclusion)))), fact)


def _stated(goal: Goal) -> list[Term] | None:
    """The terms whose totals matter. It is None while an implication among the conditions is unused."""
    others = conditions_on_totals(goal)
    return None if any(each.op == "implies" for each in others) else [goal.claim, *others]


def by_usual_facts(goal: Goal) -> Iterator[Attempt]:
    """Conditions on totals are left out unless they are needed, since their facts need proofs too."""
    if not (stated := _stated(goal)):
        return
    for fewer in dict.fromkeys([Goal(goal.claim, goal.without(*stated[1:])), goal]):
        letters = Lettered(
            fewer, [goal.claim], list(usual_facts(fewer, [goal.claim, *conditions_on_totals(fewer)]))
        )
        if letters.samples().allow(claim := letters.of(goal.claim)):
            yield Attempt(0, letters.proof())
            for known in map(letters.of, conditions_on_totals(fewer) if letters.samples().points else ()):
                rest = Goal(claim, tuple(each for each in letters.given() if each != known))
                for combination in from_fact(rest, known, letters.meanings):
                    yield Attempt(
                        combination.cost - _BONUS_OF_A_MULTIPLE, letters.proof(general=combination.proof)
                    )
            return


def by_inequalities(goal: Goal) -> Iterator[Attempt]:
    if stated := _stated(goal):
        yield from _with_enough(goal, list(usual_facts(goal, stated)), totals_in(*stated))


def by_expanding(goal: Goal) -> Iterator[Attempt]:
    """Each total is first written in terms of sums of monomials, which the inequalities are then about."""
    facts, totals = [], []
    for indices, own in index_sets(goal, totals_in(*_stated(goal) or [])):
        for total in own if indices.samples.points else ():
            with suppress(KernelError):
                found = expansion(indices, total)
                facts += [found[0]] if found else []
                totals += found[1] if found else [total]
    if facts:
        totals = list(dict.fromkeys(totals))
        usual = usual_facts(
            goal, [*(total.value for total in totals), *filter(is_entry, constructs_in(goal.claim))]
        )
        yield from _with_enough(goal, [*facts, *usual], totals, may_suffice=True)


def _with_enough(
    goal: Goal, facts: list[SequenceFact], totals: list[Total], *, may_suffice: bool = False
) -> Iterator[Attempt]:
    """Add the inequality that rules out the most sample points where the claim fails, until none is left."""
    sums = [total for total in totals if not total.is_product]
    letters = Lettered(goal, [goal.claim, *(total.value for total in totals)], facts)
    claim, chosen = letters.of(goal.claim), list[SequenceFact]()
    if may_suffice and letters.samples().allow(claim):
        yield Attempt(0, letters.proof())
        return
    limits = [each for each in conditions_on_totals(goal) if len(totals_in(each)) == 1]
    found = [each for indices, own in index_sets(goal, sums, limits) for each in inequalities(indices, own)]
    found.sort(key=lambda fact: fact.cost)
    candidates = {letters.of(each.claim): each for each in reversed(found)}

    def suffice(some: Sequence[SequenceFact]) -> bool:
        return bool(letters.samples(some).points) and letters.samples(some).allow(claim)

    # An inequality that is enough alone must at least fail wherever the claim does.
    points = letters.samples()
    failing = [not holds for holds in points.values(claim)]
    able = (each for each in reversed(candidates) if not any(map(and_, failing, points.values(each))))
    alone = list(islice((candidates[each] for each in able if suffice([candidates[each]])), _MOST_ALONE))
    for rank, fact in enumerate(alone):
        yield Attempt(rank * _COST_OF_A_RIVAL, letters.proof([fact]))
    while not alone and candidates and len(chosen) < _MOST_CHOSEN and not (chosen and suffice(chosen)):
        points = letters.samples(chosen)
        failing = [not holds for holds in points.values(claim)]
        ruled_out = {
            each: sum(fails and not holds for fails, holds in zip(failing, points.values(each), strict=True))
            for each in reversed(candidates)
        }
        best = max(ruled_out, key=ruled_out.__getitem__)
        if chosen and not ruled_out[best]:
            return
        chosen.append(candidates.pop(best))
    if chosen and suffice(chosen):
        for fact in chosen[:-1]:
            fewer = [other for other in chosen if other is not fact]
            chosen = fewer if suffice(fewer) else chosen
        yield Attempt(0, letters.proof(chosen))


def by_induction(goal: Goal) -> Iterator[Attempt]:
    """On the length of the claim's totals, unless this goal is itself the step of an induction."""
    totals, plain = totals_in(goal.claim), Goal(TRUE, tuple(filter(is_elementary, goal.given)))
    is_step = any(
        (old.f, old.low) == (new.f, new.low) and old.high != new.high
        for old in totals_in(*conditions_on_totals(goal))
        for new in totals
    )
    for n in variables(*(total.high for total in totals)) if _stated(goal) and not is_step else ():
        for start in starts(plain, n)[:1] if integer(n) in goal.given else ():
            yield Attempt(0, _from_start(goal, n, start))


def _from_start(goal: Goal, n: Term, start: Term) -> Proof:
    """The conditions on n become a premise, except an equation for a sum, which a shorter sum would break."""
    others = tuple(condition for condition in goal.given if not condition.mentions(n))
    later = (*others, *conditions(from_start(start, n)))
    own = [c for c in goal.given if c.mentions(n) and not (c.op == "eq" and totals_in(c))]
    carried = fn(n, all_of(*(c for c in own if not (is_elementary(c) and entailed(c, later)))))
    at = fn(n, goal.claim)
    claim, following = implies(carried(n), goal.claim), (*later, *conditions(carried(n + 1)))
    step = yield Goal(at(n + 1), (*following, *conditions(goal.claim)))
    step = remark(step, sentence("the step from {} to {}, by splitting off the last term", n, n + 1))
    earlier = yield Goal(carried(n), following)
    base = yield Goal(implies(carried(start), at(start)), others)
    step = with_integers(induction_step(claim, n, start), general(step, n), general(aside(earlier), n))
    base = remark(aside(base), sentence("the base case, {}", equal(n, start)))
    known = [assume(condition) for condition in goal.given if condition.mentions(n)]
    begun = aside((yield goal.needs(all_of(integer(start), from_start(start, n)))))
    theorem = linearly(goal.claim, base, induction(claim, n, start, base, step), begun, *known)
    return remark(theorem, sentence("by induction on {} from {}", n, start))
