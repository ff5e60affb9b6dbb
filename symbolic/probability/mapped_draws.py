"""Applying a function to each of n independent draws gives n independent draws."""

from ada_verify.proofs.language import REAL, UNIT, Operand, Reason, Term, Theorem, alike, arbitrary, as_test
from ada_verify.proofs.language import at, between, by_induction, calculate, clip, define, distributions
from ada_verify.proofs.language import equal, equals, expect, fn, for_all, forall, functions, if_else, index
from ada_verify.proofs.language import instantiate, natural, recursion, show, theorem, variable

from ..definitions import h, iid, process, update
from ..variables import OUTCOME, D, i, n, y
from .draws import later, mean_is_a_test
from .resampling import draw_by_draw, one_more_record

_change = variable("G", functions(REAL, OUTCOME, later.sort))
_target, _results = variable("Q", distributions(later.sort)), variable("h'", functions(REAL, later.sort))
_one_test, _whole_test = (
    variable("phi", functions(later.sort, UNIT)),
    variable("phi", functions(_results.sort, UNIT)),
)

# The first n entries of h, each changed by G at its own position. Past them it is as an empty sample is.
mapped = define(
    "mapped", [_change, h, n], fn(i, if_else(index(i, n), _change(i, h(i)), arbitrary(_results.sort)(i)))
)

_each_is_drawn = forall(
    [i, _one_test], equal(expect(later, _target, _one_test(later)), expect(y, D, _one_test(_change(i, y))))
)


def _same_mean(value: Term, count: Operand) -> Term:
    return equal(
        expect(_results, iid(_target, count), value(_results)),
        expect(h, iid(D, count), value(mapped(_change, h, count))),
    )


@theorem(
    "Changing each draw on its own, for all tests",
    given=[natural(n), _each_is_drawn],
    shows=forall(_whole_test, _same_mean(_whole_test, n)),
)
def _for_all_tests() -> list[Reason]:
    def step(m: Term, earlier: Theorem) -> list[Reason]:
        left, right = (
            draw_by_draw(mean, *(one_more_record(P=law, n=m) for law in (D, _target)))
            for mean in _same_mean(_whole_test, m + 1).args
        )
        last_test = as_test(y, _whole_test(update(_results, m, _change(m, y))))
        with_last, is_test = as_test(_results, expect(y, D, last_test(y))), mean_is_a_test(phi=last_test)
        so_far, hypothesis = mapped(_change, h, m), at(earlier, with_last)
        commuted = alike(
            update(so_far, m, _change(m, y)), mapped(_change, update(h, m, y), m + 1), mapped, update
        )
        whole = calculate(
            left.conclusion.args[0],
            equals(left.conclusion.args[1], left),
            equals(
                hypothesis.conclusion.args[0],
                at(show(_each_is_drawn), m, as_test(later, _whole_test(update(_results, m, later)))),
                is_test,
                over=[(_results, iid(_target, m))],
                why="the hypothesis, for the last draw",
            ),
            equals(hypothesis.conclusion.args[1], hypothesis, why="the induction hypothesis"),
            equals(
                expect(h, iid(D, m), expect(y, D, _whole_test(commuted.conclusion.args[0]))),
                instantiate(is_test, {_results: so_far}),
                over=[(h, iid(D, m))],
            ),
            equals(right.conclusion.args[1], commuted, over=[(h, iid(D, m)), (y, D)]),
            equals(right.conclusion.args[0], right),
            why="add one draw",
        )
        return [for_all([_whole_test], whole)]

    empty = [recursion(iid(law, 0), iid, process) for law in (D, _target)]
    nothing = alike(mapped(_change, arbitrary(h.sort), 0), arbitrary(_results.sort), mapped)
    start = _same_mean(_whole_test, 0)
    base = for_all([_whole_test], show(start, nothing, *(draw_by_draw(mean, *empty) for mean in start.args)))
    goal = forall(_whole_test, _same_mean(_whole_test, n))
    return [by_induction(goal, n, base=[base], step=step, why="induction on the draws")]


_value = variable("g", functions(_results.sort, REAL))
_is_a_chance = forall(_results, between(0, _value(_results), 1))


@theorem(
    "Changing each of n independent draws on its own gives n independent draws",
    given=[natural(n), _each_is_drawn, _is_a_chance],
    shows=_same_mean(_value, n),
)
def each_draw_changed() -> list[Reason]:
    clipped_value = fn(_results, clip(_value(_results)))
    same = show(equal(clipped_value(_results), _value(_results)), at(show(_is_a_chance), _results))
    unclipped = alike(fn(_results, clipped_value(_results)), _value, for_all([_results], same))
    there = for_all([h], at(for_all([_results], same), mapped(_change, h, n)))
    sides = zip(_same_mean(clipped_value, n).args, _same_mean(_value, n).args, strict=True)
    return [
        at(_for_all_tests(), clipped_value),
        *(alike(*pair_of_means, unclipped, there) for pair_of_means in sides),
    ]
