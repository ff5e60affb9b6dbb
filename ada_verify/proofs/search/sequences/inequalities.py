"""Facts about sums over one range that a claim may need: term by term, Cauchy-Schwarz, Jensen and chords."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations, islice, permutations

from flint import arb_mat

from ada_verify.kernel.calculus import derivative
from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import equal
from ada_verify.kernel.terms import Term, as_term, substitute
from ada_verify.kernel.theorem import Theorem, instantiate, remark
from ada_verify.notation import sentence
from ada_verify.notation.reading.sequences import is_entry
from ada_verify.proofs.search.closed_forms.expansions import tidied
from ada_verify.proofs.search.difficulty import difficulty
from ada_verify.proofs.search.goals import Goal, Proof, aside, cut, deduce, linearly
from ada_verify.proofs.search.normal_form import normal_form
from ada_verify.proofs.search.numeric import simple_fraction
from ada_verify.proofs.search.polynomials import canonical, coefficients, factors
from ada_verify.proofs.search.roots import roots
from ada_verify.proofs.search.sample_points import Samples
from ada_verify.proofs.search.sequences.letters import Lettered, SequenceFact
from ada_verify.proofs.search.sequences.totals import Combination, IndexSet, Total, comparison, weighted
from ada_verify.proofs.search.tactics.conditions import LOWER, UPPER, bounds
from ada_verify.proofs.search.terms import (
    COMPARISONS,
    ONE,
    ZERO,
    compare,
    is_elementary,
    replace,
    slack,
    unused_variable,
    variables,
)

# The weights of a combination of sums are fitted at this many sample points, and then tested at all of them.
_POINTS_TO_FIT = 12
# A sum that the statement does not have is used only after those that it has.
_COST_OF_A_NEW_SUM = 4
# A chord is used only after the tangents to the same function.
_COST_OF_A_CHORD = 3


def inequalities(indices: IndexSet, sums: Sequence[Total]) -> Iterator[SequenceFact]:
    """Those that hold at the samples of the terms, with the ones that are likeliest to help first."""
    linear = list(_linear_parts(indices, sums))
    with_count = [*sums, indices.count]
    searches = [_termwise(indices, pairs, rest) for pairs, rest in linear]
    searches += [_cauchy_schwarz(indices, u, *pair) for u in sums for pair in combinations(with_count, 2)]
    searches += [_completed(indices, u, f, with_count) for u, f in permutations(sums, 2)]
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
        # A condition may also bound a whole expression, as |x_i - y_i| <= c does.
        sides = (each.args[::side] for each in inside.given if each.op in COMPARISONS)
        parts = {part: end for part, end in sides if part.args and not indices.varies(end)}
        whole = replace(indices.term(f) / indices.term(w), parts)
        for there in (substitute(ratio, ends), *[substitute(whole, ends)] * bool(parts)):
            points = indices.samples
            if not indices.varies(there) and points.defines(there) and not points.vanishes(there):
                found.append(indices.letters.back(tidied(there, indices.samples)))
    for c in dict.fromkeys(found):
        yield from _compared(indices, [(ONE, f)], [(c, w)])


def _inside(indices: IndexSet) -> Goal:
    return Goal(indices.letters.of(indices.inside.claim), indices.letters.given())


def _cauchy_schwarz(indices: IndexSet, u: Total, f: Total, w: Total) -> Iterator[SequenceFact]:
    points, (middle, first, second) = indices.samples, map(indices.term, (u, f, w))
    is_signed = points.allow((first >= 0) & (second >= 0))
    if u not in (f, w) and is_signed and points.vanishes(first * second - middle**2):
        yield SequenceFact(
            u.value**2 <= f.value * w.value, partial(_by_discriminant, indices, u, f, [(ONE, w)])
        )


def _completed(indices: IndexSet, u: Total, f: Total, sums: Sequence[Total]) -> Iterator[SequenceFact]:
    """Cauchy-Schwarz where the third sum, that of u^2/f, is a combination of the statement's sums.

    For example, it is the sum of p + q if u is |p - q| and f is (p - q)^2/(p + q).
    """
    points, middle, first = indices.samples, indices.term(u), indices.term(f)
    others = [each for each in sums if each != u]
    choices = (some for count in (2, 3) for some in combinations(others, count))
    for some in choices if points.allow(first >= 0) else ():
        weights = _fitted(points, middle**2, [first * indices.term(each) for each in some])
        w = list(zip(weights, some, strict=False))
        if w and points.vanishes(first * _general_term(indices, w) - middle**2):
            claim = u.value**2 <= f.value * weighted([(c, each.value) for c, each in w])
            yield SequenceFact(claim, partial(_by_discriminant, indices, u, f, w), _COST_OF_A_NEW_SUM)
            return


def _fitted(points: Samples, target: Term, terms: Sequence[Term]) -> list[Term]:
    """Simple fractions other than 0 with which the terms seem to add up to the target, or an empty list."""
    rows = zip(*map(points.values, (target, *terms)), strict=True)
    scaled = ([each / value for each in row] for value, *row in rows if value > 0)
    matrix = arb_mat(list(islice(scaled, _POINTS_TO_FIT)))
    if matrix.nrows() < _POINTS_TO_FIT:
        return []
    ones = arb_mat([[1]] * _POINTS_TO_FIT)
    least_squares = (matrix.transpose() * matrix).solve(matrix.transpose() * ones, nonstop=True)
    weights = [each.is_finite() and simple_fraction(each) for each in least_squares.entries()]
    return [as_term(each) for each in weights if each] if all(weights) else []


def _by_discriminant(indices: IndexSet, u: Total, f: Total, w: Combination) -> Proof:
    """2 m U <= F + m^2 W holds for every m. The best m is U/W. If W is 0, a large m shows that U is too."""
    m = unused_variable("mcr", [indices.inside.claim, *indices.inside.given, indices.goal.claim])
    scaled = [(weighted([(c, m**2)]), each) for c, each in w]
    every_m = yield from indices.compared([(2 * m, u)], "le", [(ONE, f), *scaled])
    signed = aside((yield from indices.compared([], "le", w)))
    U, F, W = u.value, f.value, weighted([(c, each.value) for c, each in w])
    facts = [instantiate(every_m, {m: value}) for value in (U / W, (F + 1) / (2 * U))]
    theorem = deduce(
        U**2 <= F * W, signed, *facts, about=list(dict.fromkeys([U, F, *(t.value for _, t in w)]))
    )
    return remark(theorem, sentence("the Cauchy-Schwarz inequality, from the best {}", m))


def _jensen(indices: IndexSet, target: Combination, w: Total, u: Total) -> Iterator[SequenceFact]:
    """If each term of the target is w h(u/w) for a convex h, their sum is at least W h(U/W).

    If u/w is bounded, the sum is also at most what the chord of h gives.
    """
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
    limits = [compare(t, b.end, b.strict, b.side) for b in ends]
    values = {**indices.letters.meanings, t: back(ratio)}
    if chord := _chord(h, t, {b.side: b.end for b in ends}, points):
        below = Goal.of(compare(h, chord[0] + chord[1] * t, False, direction), (*fixed, *limits))
        left, right = (target, list(zip(map(back, chord), (w, u), strict=True)))[::direction]
        by_chord = partial(
            indices.compared, left, "le", right, (), partial(_by_line, below, values, back(weight))
        )
        yield SequenceFact(comparison(left, "le", right), by_chord, difficulty(h) + _COST_OF_A_CHORD)
    for places in ([], signed, [*signed, *limits]):
        of_m = [substitute(each, {t: m}) for each in places]
        above = Goal.of(compare(height + rise * t, h, False, direction), (*fixed, *places, *of_m))
        if above.is_plausible:
            mean = u.value / w.value
            bound = weighted([(w.value, substitute(back(h), {t: mean}))])
            claim = compare(bound, weighted([(c, total.value) for c, total in target]), False, direction)
            left, right = ([(back(height), w), (back(rise), u)], target)[::direction]
            at_each = partial(_by_line, above, values, back(weight))
            proof = partial(indices.compared, left, "le", right, list(map(back, of_m)), at_each)
            why = sentence("Jensen's inequality for {}, by its tangent at {}", back(h), equal(m, mean))
            whole = partial(_at_the_mean, indices.goal, claim, proof, {m: mean}, direction, why)
            yield SequenceFact(claim, whole, difficulty(h) + 2 * difficulty(ratio))
            return


def _chord(h: Term, t: Term, ends: dict[int, Term], points: Samples) -> tuple[Term, Term] | None:
    """The height at 0 and the slope of the line that meets h at both ends, if h has a value there."""
    if len(ends) < 2:
        return None
    a, b = ends[LOWER], ends[UPPER]
    slope = (substitute(h, {t: b}) - substitute(h, {t: a})) / (b - a)
    if not points.defines(slope):
        return None
    return tidied(substitute(h, {t: a}) - slope * a, points), tidied(slope, points)


def _as_function_of(t: Term, ratio: Term, term: Term, indices: IndexSet, points: Samples) -> Term | None:
    """The term in the variable t, which stands for the ratio, if no entry is then left in it."""
    entries = [x for x in variables(ratio) if indices.varies(x) and is_entry(indices.letters.back(x))]
    solved = ({x: root} for x in entries for root in roots(ratio - t, x) if points.vanishes(x - root))
    forms = (normal_form(substitute(term, values), points).right for values in solved)
    return next((tidied(form, points) for form in forms if not indices.varies(form)), None)


def _by_line(above: Goal, values: dict[Term, Term], weight: Term, goal: Goal) -> Proof:
    """The goal is the inequality of a tangent or a chord at these values, multiplied by the weight."""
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
