"""Aligning one round: its draws are moved together, by a move that may depend on the outcome's label."""

from ada_verify.proofs.language import REAL, UNIT, Reason, Term, as_test, at, averaged, by_induction, define
from ada_verify.proofs.language import distributions, equal, exp, expect, first, fn, for_all, forall
from ada_verify.proofs.language import functions, if_else, image, implies, index, natural, nested, pair
from ada_verify.proofs.language import pairs, recursion, second, show, sum_of_means, suppose, theorem, total
from ada_verify.proofs.language import Point, arguments, use, variable, written_out

from ..probability.draws import mean_is_a_test
from ..probability.sequences import term_below_sum
from ..variables import c, m, p, w
from .alignments import G2, ONE, TWO, B, D, G, Q, aligned, by_one_move, flattened, g, g2, in_both, movable
from .alignments import (
    move,
    moved,
    primed,
    pure,
    pure_shares,
    respects,
    through_functions,
    unclipped,
    x,
    x2,
    y,
)
from .definitions import independent

E, later_move, later_price = (
    variable("E", distributions(TWO)),
    variable("move'", functions(TWO, TWO)),
    primed(c),
)
_draws, _both = independent(D, E), variable("u", pairs(ONE, TWO))
_joint_move = fn(_both, pair(move(first(_both)), later_move(second(_both))))

# Examples, which show that the hypotheses of the lemmas below can hold.
_NO_MOVE: Point = {B: pure, move: fn(x, x), c: 0}
_ANY_OUTCOMES: Point = {Q: fn([y, primed(y), primed(w)], primed(w) >= 0), w: 0}


@theorem(
    "The prices of independent draws add up",
    given=[movable(B, D, move, c), movable(B, E, later_move, later_price)],
    shows=movable(B, _draws, _joint_move, c + later_price),
    example={**_NO_MOVE, later_move: fn(y, y), later_price: 0},
    aside=lambda: [pure_shares(), pure_shares(D=E)],
)
def two_moves() -> list[Reason]:
    h = variable("h", functions(_both.sort, UNIT))
    h2 = primed(h)
    with suppose(forall(_both, B(w - (c + later_price), h(_both), h2(_joint_move(_both))))) as related:
        given_x, given_x2 = (as_test(y, test(pair(x, y))) for test in (h, h2))
        means = [expect(y, E, test(y)) for test in (given_x, given_x2)]
        is_test, is_test2 = (mean_is_a_test(D=E, phi=test) for test in (given_x, given_x2))
        here = at(related.supposed, pair(x, y))
        each = for_all([y], show(B(w - c - later_price, *arguments(here)[1:]), here))
        inner = moved(
            show(movable(B, E, later_move, later_price)), given_x, fn(x, given_x2)(move(x)), w - c, each
        )
        test, test2 = (as_test(x, mean) for mean in means)
        each = show(B(w - c, test(x), test2(move(x))), inner, is_test, at(for_all([x], is_test2), move(x)))
        outer = moved(show(movable(B, D, move, c)), test, test2, w, for_all([x], each))
        plain = unclipped(x, D, means[0], is_test), unclipped(x, D, means[1], is_test2)
        wholes = [expect(_both, _draws, test(_both)) for test in (h, h2)]
        goal = show(B(w, *wholes), outer, *plain, *(nested(whole, independent) for whole in wholes))
    return [for_all([h, h2, w], related.close(goal)), movable]


@theorem(
    "One move aligns a round",
    given=[movable(B, D, move, c), forall(x, Q(G(x), G2(move(x)), w - c))],
    shows=aligned(B, image(D, G), image(D, G2), Q, w),
    example={**_NO_MOVE, **_ANY_OUTCOMES},
    aside=lambda: [pure_shares()],
)
def by_one_shift() -> list[Reason]:
    related = fn([x, x2, w], Q(G(x), G2(x2), w))
    return [through_functions(by_one_move(R=related), R=related, c=w, **in_both(D=(D, D)))]


# Under pure privacy the outcomes of a round's noise can be sorted by labels, and each label has its own move.
label = variable("label", functions(ONE, REAL))
label2 = primed(label)


def _where(labelling: Term, value: Term) -> Term:
    """`value` on the outcomes that have the label p, and 0 elsewhere."""
    return if_else(equal(p, labelling(x)), value, 0)


_part, _part2 = _where(label, g(G(x))), _where(label2, g2(G2(x)))
_compared = expect(x, D, _part) <= exp(w) * expect(x, D, _part2)
label_aligned = define(
    "label_aligned",
    [D, G, G2, label, label2, Q, w, p],
    forall([g, g2], implies(respects(pure, Q, g, g2), _compared)),
)
_this_label = label_aligned(D, G, G2, label, label2, Q, w, p)
_kept = forall(x, implies(equal(p, label(x)), equal(p, label2(move(x))) & Q(G(x), G2(move(x)), w - c)))


@theorem(
    "A move that keeps a label aligns its outcomes",
    given=[movable(pure, D, move, c), _kept],
    shows=_this_label,
    example={**_NO_MOVE, **_ANY_OUTCOMES, label2: label},
    aside=lambda: [pure_shares()],
)
def one_label() -> list[Reason]:
    test, test2 = as_test(x, _part), as_test(x, _part2)
    with suppose(respects(pure, Q, g, g2), each=[g, g2]) as tests:
        same = [show(equal(as_test(x, part)(x), part)) for part in (_part, _part2)]
        there = at(for_all([x], same[1]), move(x))
        facts = at(show(_kept), x), at(tests.supposed, G(x), G2(move(x)), w - c), same[0], there
        each = for_all([x], show(pure(w - c, test(x), test2(move(x))), *facts, pure))
        whole = moved(show(movable(pure, D, move, c)), test, test2, w, each)
        plain = unclipped(x, D, _part, same[0]), unclipped(x, D, _part2, same[1])
        return [tests.close(show(_compared, whole, *plain, pure)), label_aligned]


_labelled, _each_label = forall(x, index(label(x), m)), forall(p, implies(index(p, m), _this_label))


_ONE_LABEL: Point = {**_ANY_OUTCOMES, label: fn(x, 0), label2: fn(x, 0), m: 1}


def _one_label_is_aligned() -> list[Reason]:
    labels = in_both(label=(_ONE_LABEL[label], _ONE_LABEL[label2]))
    return [for_all([p], one_label(pure_shares(), move=fn(x, x), c=0, Q=_ONE_LABEL[Q], w=0, **labels))]


@theorem(
    "A round is aligned if each of its labels is",
    given=[natural(m), _labelled, _each_label],
    shows=aligned(pure, image(D, G), image(D, G2), Q, w),
    example=_ONE_LABEL,
    aside=_one_label_is_aligned,
)
def by_labels() -> list[Reason]:
    def parts_below(count: Term | int) -> Term:
        return total(p, count, _part2)

    covered = term_below_sum(at(show(_labelled), x), n=m, j=label(x), v=fn(p, _part))
    split_up = averaged(
        expect(x, D, g(G(x))) <= expect(x, D, total(p, m, _part)),
        [(x, D)],
        covered,
        why="in the first run, every outcome has a label",
    )
    at_most_once = by_induction(
        parts_below(m) <= if_else(label2(x) <= m - 1, g2(G2(x)), 0),
        m,
        base=[recursion(parts_below(0))],
        step=lambda count, _: [recursion(parts_below(count + 1))],
    )
    joined = averaged(
        exp(w) * expect(x, D, parts_below(m)) <= exp(w) * expect(x, D, g2(G2(x))),
        [(x, D)],
        at_most_once,
        why="in the second run, no outcome has two labels",
    )
    with suppose(respects(pure, Q, g, g2), each=[g, g2]) as tests:
        with suppose(index(p, m), each=[p]) as scope:
            each = scope.close(use(at(written_out(use(at(show(_each_label), p)), label_aligned), g, g2)))
        added = averaged(
            total(p, m, expect(x, D, _part)) <= exp(w) * total(p, m, expect(x, D, _part2)),
            [(p, m)],
            each,
            why="add up the labels",
        )
        exchanged = [sum_of_means(p, m, x, D, part) for part in (_part, _part2)]
        goal = pure(w, expect(y, image(D, G), g(y)), expect(y, image(D, G2), g2(y)))
        means = flattened(image(D, G), g), flattened(image(D, G2), g2)
        whole = show(goal, split_up, added, joined, *exchanged, *means, pure)
    return [tests.close(whole), aligned]
