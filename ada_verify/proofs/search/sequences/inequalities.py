"""Facts about sums over one range that a claim may need: term by term, Cauchy-Schwarz and Jensen."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations, permutations

from ada_verify.kernel.calculus import derivative
from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import equal, exp, fn, log
from ada_verify.kernel.terms import Term, as_term, substitute
from ada_verify.kernel.theorem import Theorem, instantiate, remark
from ada_verify.notation import sentence
from ada_verify.notation.reading.sequences import is_entry
from ada_verify.proofs.rules import function_laws, sequence_laws
from ada_verify.proofs.rules.logic import where
from ada_verify.proofs.search.closed_forms.expansions import summands_of, tidied
from ada_verify.proofs.search.difficulty import difficulty
from ada_verify.proofs.search.goals import Goal, Proof, aside, cut, deduce, linearly
from ada_verify.proofs.search.normal_form import normal_form
from ada_verify.proofs.search.polynomials import canonical, coefficients, factors, product
from ada_verify.proofs.search.roots import roots
from ada_verify.proofs.search.sample_points import POSITIVE, Samples
from ada_verify.proofs.search.sequences.letters import Lettered, SequenceFact
from ada_verify.proofs.search.sequences.totals import Combination, IndexSet, Total, comparison, weighted
from ada_verify.proofs.search.tactics.conditions import LOWER, UPPER, bounds
from ada_verify.proofs.search.terms import (
    COMPARISONS,
    ONE,
    ZERO,
    compare,
    is_elementary,
    slack,
    unused_variable,
    variables,
)


def inequalities(indices: IndexSet, sums: Sequence[Total]) -> Iterator[SequenceFact]:
    """Those that hold at the samples of the terms, with the ones that are likeliest to help first."""
    linear = list(_linear_parts(indices, sums))
    with_count = [*sums, indices.count]
    searches = [_termwise(indices, pairs, rest) for pairs, rest in linear]
    searches += [_cauchy_schwarz(indices, u, *pair) for u in sums for pair in combinations(with_count, 2)]
    for w, u in permutations(with_count, 2):
        merged = ([pair for pair in pairs if pair[1] not in (w, u)] for pairs, _ in linear)
        targets = [
            *([(ONE, each)] for each in sums if each not in (w, u)),
            *(m for m in merged if len(m) > 1 and all(is_elementary(c) for c, _ in m)),
        ]
        searches += [_jensen(indices, target, w, u) for target in targets]
    searches += [_by_ratio(indices, f, w) for f in sums for w in with_count if f != w]
    for search in searches:
        with suppress(KernelError):
            yield from search


def _general_term(indices: IndexSet, pairs: Combination) -> Term:
    return weighted([(indices.letters.of(c), indices.term(total)) for c, total in pairs])


def _compared(indices: IndexSet, left: Combination, right: Combination) -> Iterator[SequenceFact]:
    """The comparison of the two sides that their terms seem to satisfy, if there is one."""
    gap = _general_term(indices, right) - _general_term(indices, left)
    points = indices.samples
    sign = indices.sign(gap)
    if sign.direction and points.defines(gap):
        op = "eq" if points.vanishes(gap) else "lt" if sign.strict and indices.goal.claim.op != "le" else "le"
        low, high = (left, right) if sign.direction > 0 else (right, left)
        yield SequenceFact(comparison(low, op, high), partial(indices.compared, low, op, high))


def _linear_parts(indices: IndexSet, sums: Sequence[Total]) -> Iterator[tuple[Combination, Term]]:
    """Each factor of the claim's slack as a linear combination of sums, and what is left over."""
    claim = indices.goal.claim
    if claim.op not in (*COMPARISONS, "eq"):
        return
    letters = Lettered(indices.goal, [claim])
    named = {letters.of(total.value): total for total in sums}
    for rest in (factor for factor, power in factors(letters.of(slack(claim)))[1] if power > 0):
        pairs = []
        for letter, total in named.items():
            weights = coefficients(rest, letter)
            if max(weights, default=0) == 1 and not any(map(weights[1].mentions, named)):
                pairs.append((letters.back(weights[1]), total))
                rest = weights.get(0, ZERO)
        if pairs:
            yield pairs, letters.back(rest)


def _termwise(indices: IndexSet, pairs: Combination, rest: Term) -> Iterator[SequenceFact]:
    """What is left over is shared out evenly, or in proportion to the terms of sums whose value is known."""
    if not all(map(is_elementary, [rest, *(c for c, _ in pairs)])):
        return
    known = indices.known_sums()
    ways = [
        {indices.count: indices.count.value},
        *({w: v} for w, v in known.items()),
        *[known] * (len(known) > 1),
    ]
    shares = [[(canonical(rest / (len(way) * value)), w) for w, value in way.items()] for way in ways]
    # The difference of two sums that have the same value is 0, so it may be added.
    differences = [[(ONE, v), (as_term(-1), w)] for v, w in permutations(known, 2) if known[v] == known[w]]
    for added in shares if rest != ZERO else [[], *differences]:
        whole = [*pairs, *added]
        negative = [(c, total) for c, total in whole if factors(c)[0] < 0]
        left = [(canonical(-c), total) for c, total in negative]
        yield from _compared(indices, left, [pair for pair in whole if pair not in negative])


def _by_ratio(indices: IndexSet, f: Total, w: Total) -> Iterator[SequenceFact]:
    """f is at most or at least c w, where c is 1, -1, or their ratio where each entry is at a bound."""
    ratio, inside = canonical(indices.term(f) / indices.term(w)), _inside(indices)
    found = [ONE, as_term(-1)] if w != indices.count else []
    for side in (UPPER, LOWER):
        ends = {
            x: bound.end
            for x in variables(ratio)
            for bound in (bounds(inside, x) if indices.varies(x) else ())
            if bound.side == side and not indices.varies(bound.end)
        }
        there = substitute(ratio, ends)
        if (
            not indices.varies(there)
            and indices.samples.defines(there)
            and not indices.samples.vanishes(there)
        ):
            found.append(indices.letters.back(tidied(there, indices.samples)))
    for c in dict.fromkeys(found):
        yield from _compared(indices, [(ONE, f)], [(c, w)])


def _inside(indices: IndexSet) -> Goal:
    return Goal(indices.letters.of(indices.inside.claim), indices.letters.given())


def _cauchy_schwarz(indices: IndexSet, u: Total, f: Total, w: Total) -> Iterator[SequenceFact]:
    points, (middle, first, second) = indices.samples, map(indices.term, (u, f, w))
    is_signed = points.allow((first >= 0) & (second >= 0))
    if u not in (f, w) and is_signed and points.vanishes(first * second - middle**2):
        yield SequenceFact(u.value**2 <= f.value * w.value, partial(_by_discriminant, indices, u, f, w))


def _by_discriminant(indices: IndexSet, u: Total, f: Total, w: Total) -> Proof:
    """2 m U <= F + m^2 W holds for every m. The best m is U/W. If W is 0, a large m shows that U is too."""
    m = unused_variable("mcr", [indices.inside.claim, *indices.inside.given, indices.goal.claim])
    every_m = yield from indices.compared([(2 * m, u)], "le", [(ONE, f), (m**2, w)])
    signed = aside((yield from indices.compared([], "le", [(ONE, w)])))
    U, F, W = u.value, f.value, w.value
    facts = [instantiate(every_m, {m: value}) for value in (U / W, (F + 1) / (2 * U))]
    theorem = deduce(U**2 <= F * W, signed, *facts, about=[U, F, W])
    return remark(theorem, sentence("the Cauchy-Schwarz inequality, from the best {}", m))


def _jensen(indices: IndexSet, target: Combination, w: Total, u: Total) -> Iterator[SequenceFact]:
    """If each term of the target is w h(u/w) for a convex h, their sum is at least W h(U/W)."""
    weight, inside, back = indices.term(w), _inside(indices), indices.letters.back
    if u == indices.count or indices.samples.sign(weight).direction <= 0:
        return
    t = unused_variable("tsv", [inside.claim, *inside.given, indices.goal.claim])
    m = unused_variable("mcr", [inside.claim, *inside.given, indices.goal.claim])
    ratio = canonical(indices.term(u) / weight)
    points = indices.samples.with_variable(t, ratio)
    h = _as_function_of(t, ratio, canonical(_general_term(indices, target) / weight), indices, points)
    if h is None or points.vanishes(curvature := derivative(slope := tidied(derivative(h, t), points), t)):
        return
    if not (direction := points.sign(curvature).direction):
        return
    height, rise = (substitute(each, {t: m}) for each in (tidied(h - t * slope, points), slope))
    sign = points.sign(t)
    signed = [sign.of(t)] if sign.direction else []
    ends = [b for b in (bounds(inside, ratio) if ratio.op == "var" else ()) if not indices.varies(b.end)]
    fixed = [condition for condition in inside.given if not indices.varies(condition)]
    for places in ([], signed, [*signed, *(compare(t, b.end, b.strict, b.side) for b in ends)]):
        of_m = [substitute(each, {t: m}) for each in places]
        above = Goal.of(compare(height + rise * t, h, False, direction), (*fixed, *places, *of_m))
        if above.is_plausible:
            mean = u.value / w.value
            bound = weighted([(w.value, substitute(back(h), {t: mean}))])
            claim = compare(bound, weighted([(c, total.value) for c, total in target]), False, direction)
            left, right = ([(back(height), w), (back(rise), u)], target)[::direction]
            at_each = partial(_by_tangent, above, {**indices.letters.meanings, t: back(ratio)}, back(weight))
            proof = partial(indices.compared, left, "le", right, list(map(back, of_m)), at_each)
            why = sentence("Jensen's inequality for {}, by its tangent at {}", back(h), equal(m, mean))
            whole = partial(_at_the_mean, indices.goal, claim, proof, {m: mean}, direction, why)
            yield SequenceFact(claim, whole, difficulty(h) + 2 * difficulty(ratio))
            return


def _as_function_of(t: Term, ratio: Term, term: Term, indices: IndexSet, points: Samples) -> Term | None:
    """The term in the variable t, which stands for the ratio, if no entry is then left in it."""
    entries = [x for x in variables(ratio) if indices.varies(x) and is_entry(indices.letters.back(x))]
    solved = ({x: root} for x in entries for root in roots(ratio - t, x) if points.vanishes(x - root))
    forms = (normal_form(substitute(term, values), points).right for values in solved)
    return next((tidied(form, points) for form in forms if not indices.varies(form)), None)


def _by_tangent(above: Goal, values: dict[Term, Term], weight: Term, goal: Goal) -> Proof:
    """The goal is the tangent's inequality at these values, multiplied by the weight."""
    tangent = yield from _under(goal, instantiate((yield above), values))
    gap, whole = slack(tangent.conclusion), slack(goal.claim)
    signed = yield goal.needs(weight >= 0)
    same = yield goal.needs(equal(whole, weight * gap))
    hidden = [each for each in (*tangent.conclusion.args, *goal.claim.args, weight) if each.free]
    return deduce(goal.claim, tangent, aside(signed), aside(same), about=hidden)


def _under(goal: Goal, theorem: Theorem) -> Proof:
    """The theorem with no hypothesis but the goal's conditions."""
    for hypothesis in (each for each in theorem.hypotheses if each not in goal.given):
        theorem = cut(theorem, aside((yield goal.needs(hypothesis))))
    return theorem


def _at_the_mean(
    goal: Goal, claim: Term, by_tangent: "partial[Proof]", point: dict[Term, Term], direction: int, why: str
) -> Proof:
    theorem = yield from _under(goal, instantiate((yield from by_tangent()), point))
    touches = yield goal.needs(equal(*(each.args[direction < 0] for each in (theorem.conclusion, claim))))
    return remark(linearly(claim, theorem, aside(touches)), why)


def expansion(indices: IndexSet, total: Total) -> tuple[SequenceFact, list[Total]] | None:
    """The total in terms of simpler sums, and those sums. A product becomes a sum of logarithms."""
    term, back = indices.term(total), indices.letters.back
    if total.is_product and indices.sign(term) != POSITIVE:
        return None
    whole = Total.sum_of(fn(indices.i, log(back(term))), total.low, total.high) if total.is_product else total
    grouped: dict[Term, Term] = {}
    for weight, powers in summands_of(log(term) if total.is_product else term, indices.samples):
        moving = [power for power in powers if indices.varies(power[0])]
        fixed = product([power for power in powers if power not in moving], weight)
        grouped[product(moving)] = canonical(grouped.get(product(moving), ZERO) + fixed)
    pairs = [
        (back(c), Total.sum_of(fn(indices.i, back(f)), total.low, total.high)) for f, c in grouped.items()
    ]
    simpler = [each for _, each in pairs if each != indices.count]
    if not total.is_product:
        claim = comparison([(ONE, total)], "eq", pairs)
        fact = SequenceFact(claim, partial(indices.compared, [(ONE, total)], "eq", pairs), is_definition=True)
        return None if pairs == [(ONE, total)] else (fact, simpler)
    claim = equal(total.value, exp(weighted([(c, each.value) for c, each in pairs])))
    proof = partial(_by_logarithms, indices, total, whole, pairs, claim)
    return SequenceFact(claim, proof, is_definition=True), simpler


def _by_logarithms(indices: IndexSet, total: Total, logs: Total, pairs: Combination, claim: Term) -> Proof:
    known = (total.value > 0) & equal(log(total.value), logs.value)
    law = sequence_laws.log_of_product()
    facts = [(yield from indices.from_law(known, law, total.f(indices.i) > 0, f=total.f))]
    facts.append(aside((yield from indices.compared([(ONE, logs)], "eq", pairs))))
    undone = where(function_laws.exp_by_log(), a=total.value, b=claim.args[1].args[0])
    return remark(linearly(claim, undone, *facts), "by the logarithm of each factor")
