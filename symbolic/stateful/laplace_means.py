"""Means under Laplace noise: its tails, and what a shift does to a chance."""

from typing import Any

from ada_verify.proofs.language import Range, Reason, Term, Theorem, alike, as_term, as_test, at, averaged
from ada_verify.proofs.language import between, both, chance, conjuncts, equal, exp, expect, fn, for_all
from ada_verify.proofs.language import forall, fresh, implies, indicator, nested, restated, show, theorem

from ..variables import b, c, psi, r, s, u, v, w
from .alignments import moved, pure
from .definitions import laplace_noise
from .noise import LAPLACE, d, laplace_loss, pure_laplace

_in_range = forall(r, between(0, v(r), 1) & between(0, psi(r), 1))
_is_excused = forall(r, v(r) <= exp(w) * psi(r + d))


@theorem(
    "Shifting Laplace noise costs a factor",
    given=[b > 0, abs(d) / b <= c, _in_range, _is_excused],
    shows=expect(r, laplace_noise(b), v(r)) <= exp(w + c) * expect(r, laplace_noise(b), psi(r)),
)
def _shifted_chance() -> list[Reason]:
    tests = as_test(r, v(r)), as_test(r, psi(r))
    same = [
        for_all([r], show(equal(test(r), value(r)), at(show(_in_range), r)))
        for test, value in zip(tests, (v, psi), strict=True)
    ]
    facts = at(show(_is_excused), r), at(same[0], r), at(same[1], r + d), show(equal(w + c - c, w))
    each = show(pure(w + c - c, tests[0](r), tests[1](r + d)), *facts, pure)
    plain = [
        alike(fn(r, test(r)), value, fact) for test, value, fact in zip(tests, (v, psi), same, strict=True)
    ]
    return [restated(moved(pure_laplace(), *tests, w + c, for_all([r], each)), *plain), pure]


def is_a_chance(value: Term) -> Theorem:
    """A test's value, an indicator, or a mean of such things is in [0, 1]."""
    ranges: list[Range] = []
    inner = value
    while inner.op == "expect":
        point = fresh("y", inner.args[1].sort.args[0], value, *(each for each, _ in ranges))
        ranges.append((point, inner.args[0]))
        inner = inner.args[1](point)
    return both(*(averaged(side, ranges) for side in between(0, value, 1).args))


def shifted_chance(one: Term, other: Term, *by: Reason, **values: Any) -> Theorem:
    """E one <= exp(w + c) E other, for chances in the noise r such that one(r) <= exp(w) other(r + d)."""
    excused = show(one <= exp(values["w"]) * fn(r, other)(r + values["d"]), *by)
    price = show(abs(as_term(values["d"])) / values["b"] <= values["c"], *by)
    in_range = for_all([r], both(is_a_chance(one), is_a_chance(other)))
    chances: dict[str, Any] = {"v": fn(r, one), "psi": fn(r, other)}
    return _shifted_chance(in_range, for_all([r], excused), price, **chances, **values)


@theorem(
    "The tails of standard Laplace noise", given=[s >= 0], shows=chance(r, LAPLACE, abs(r) > s) <= exp(-s)
)
def _standard_tails() -> list[Reason]:
    def one_tail(sign: int) -> Theorem:
        beyond = as_test(r, indicator(sign * r > s))
        slid = at(laplace_loss(d=sign * s), beyond)
        reweighted = conjuncts(slid)[1].conclusion.args[0]
        half = exp(-s) * chance(r, LAPLACE, sign * r > 0)
        each = show(implies(sign * r > 0, equal(exp(-(abs(r + sign * s) - abs(r))), exp(-s))))
        same = averaged(equal(reweighted, half), [(r, LAPLACE)], each, slid, why="slide the tail to 0")
        return show(equal(expect(r, LAPLACE, beyond(r)), half), slid, same)

    tails = [one_tail(sign) for sign in (1, -1)]
    (high, upper_half), (low, lower_half) = (tail.conclusion.args for tail in tails)
    either = averaged(chance(r, LAPLACE, abs(r) > s) <= high + low, [(r, LAPLACE)])
    return [either, *tails, averaged(upper_half + lower_half <= exp(-s), [(r, LAPLACE)])]


@theorem(
    "The tails of Laplace noise",
    given=[b > 0, s >= 0, u * b <= s],
    shows=chance(r, laplace_noise(b), abs(r) > s) <= exp(-u),
)
def laplace_tails() -> list[Reason]:
    standard, tail = nested(chance(r, laplace_noise(b), abs(r) > s), laplace_noise), _standard_tails(s=s / b)
    scaled = averaged(standard.conclusion.args[1] <= tail.conclusion.args[0], [(r, LAPLACE)])
    return [standard, scaled, tail, show(exp(-(s / b)) <= exp(-u), show(u <= s / b))]
