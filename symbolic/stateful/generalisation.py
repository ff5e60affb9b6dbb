"""Lemma 3, for the forms of privacy that an alignment gives."""

from ada_verify import bounds
from ada_verify.proofs.language import Claim, Reason, Term, Theorem, as_test, at, averaged, equal, exp, expect
from ada_verify.proofs.language import fn, for_all, forall, identity, index, restated, show, suppose, theorem
from ada_verify.proofs.language import alike, use, written_out

from ..definitions import both_draws, close, counting, gap, on_neighbours, on_population, on_sample, overall
from ..definitions import private, update
from ..probability.exponential import any_tangent_line, hoeffding_lemma
from ..probability.resampling import ghost_sample
from ..probability.sample_means import neighbour
from ..sources import NOTES
from ..transfer.approximate import constant_is_private
from ..variables import D, P, Q, S, T, alpha, b, delta, epsilon, i, m, n, pick, rate, rho, test, u, y, z
from .definitions import at_every_order, concentrated_from, renyi_close
from .guarantees import identical_runs, renyi_from_concentrated

_gap = overall(T, y, gap(pick(y), S, n, P))
_one, _other = expect(y, D, test(y)), expect(y, Q, test(y))


def _tests_agree(one: Term, other: Term, distance: Term) -> Term:
    return forall(test, abs(expect(y, one, test(y)) - expect(y, other, test(y))) <= distance)


_stable = on_neighbours(_tests_agree(T(S), T(neighbour), b))


@theorem(
    "If no test tells neighbours apart by more than b, the expected gap is at most b",
    given=[counting(n), _stable],
    shows=abs(_gap) <= b,
)
def gap_from_tests() -> list[Reason]:
    one, other = (expect(y, T(sample), test(y)) for sample in (S, neighbour))

    def one_side(sign: int) -> Theorem:
        with suppose(index(i, n), each=[S, i, z]) as scope:
            each = show(sign * one - sign * other <= b, at(use(at(show(_stable), S, i, z)), test))
        return ghost_sample(scope.close(for_all([test], each)), a=sign, b=sign, delta=b)

    sampled, true = (overall(T, y, value) for value in (on_sample(pick(y), S, n), on_population(pick(y), P)))
    return [one_side(1), one_side(-1), averaged(equal(_gap, sampled - true), both_draws(T, y), gap)]


_distance = bounds.private_generalisation.at()


@theorem(
    "Differential privacy bounds how far a test's mean moves",
    given=[close(D, Q, epsilon, delta), close(Q, D, epsilon, delta)],
    shows=_tests_agree(D, Q, _distance),
)
def tests_from_privacy() -> list[Reason]:
    opposite = as_test(y, 1 - test(y))
    means = [
        averaged(equal(expect(y, law, opposite(y)), 1 - expect(y, law, test(y))), [(y, law)])
        for law in (D, Q)
    ]
    facts = [
        at(written_out(show(close(*runs, epsilon, delta)), close), each)
        for runs in ((D, Q), (Q, D))
        for each in (test, opposite)
    ]
    plain = [restated(fact, *means) for fact in facts]
    spread = (exp(epsilon) + 1) * (_one - _other)
    why = "add the bound on a test to the bound on its opposite, with the runs exchanged"
    above = show(spread <= exp(epsilon) - 1 + 2 * delta, plain[0], plain[3], why=why)
    below = show(-spread <= exp(epsilon) - 1 + 2 * delta, plain[1], plain[2])
    return [for_all([test], show(abs(_one - _other) <= _distance, above, below))]


@theorem(
    "A query that a private algorithm picks has a small expected gap",
    given=[counting(n), private(T, n, epsilon, delta)],
    shows=abs(_gap) <= _distance,
    example={T: fn(S, D), n: 2, epsilon: 1, delta: 0},
    aside=lambda: [constant_is_private(n=2, epsilon=1, delta=0)],
)
def private_gap() -> list[Reason]:
    is_private = written_out(show(private(T, n, epsilon, delta)), private)
    with suppose(index(i, n), each=[S, i, z]) as scope:
        restored = alike(update(neighbour, i, S(i)), S, update)
        back = restated(use(at(is_private, neighbour, i, S(i))), restored)
        each = tests_from_privacy(use(at(is_private, S, i, z)), back, D=T(S), Q=T(neighbour))
    return [gap_from_tests(scope.close(each), b=_distance)]


_shift = _one - _other


@theorem(
    "The exponential of a mean is at most the mean of the exponential",
    shows=exp(u + rate * _one) <= expect(y, D, exp(u + rate * test(y))),
)
def exponential_of_mean() -> list[Reason]:
    slope = rate * exp(u + rate * m)
    tangent = any_tangent_line(a=u + rate * m, b=u + rate * test(y))
    line = exp(u + rate * m) - slope * m + slope * _one
    below = averaged(line <= expect(y, D, exp(u + rate * test(y))), [(y, D)], tangent)
    return [at(for_all([m], below), _one)]


@theorem(
    "Pinsker's inequality for a Renyi divergence",
    given=[alpha > 1, renyi_close(D, Q, alpha, b)],
    shows=2 * _shift**2 <= b,
)
def renyi_pinsker() -> list[Reason]:
    tilt = 4 * _shift / alpha
    level = (alpha - 1) * tilt * _one - alpha * tilt * _other - 2 * _shift**2
    bounded, exponent = level + tilt * test(y), (alpha - 1) * (2 * _shift**2)
    low, high = exp((alpha - 1) * bounded), exp(alpha * bounded)

    jensen = exponential_of_mean(u=level * (alpha - 1), rate=tilt * (alpha - 1))
    plain = alike(jensen.conclusion.args[1], expect(y, D, low))
    same = identity(jensen.conclusion.args[0].args[0], exponent)
    above = show(
        exp(exponent) <= expect(y, D, low), jensen, plain, same, why="Jensen's inequality, in the first run"
    )

    centred = exp(4 * _shift * (test(y) - _other))
    factor = exp(exponent - (4 * _shift) ** 2 / 8)
    factored = averaged(
        equal(expect(y, Q, high), factor * expect(y, Q, centred)),
        [(y, Q)],
        show(equal(high, factor * centred)),
    )
    below = show(
        expect(y, Q, high) <= exp(exponent),
        factored,
        hoeffding_lemma(D=Q, rate=4 * _shift),
        show(equal(factor * bounds.hoeffding_mgf.at(rate=4 * _shift), exp(exponent))),
        why="Hoeffding's lemma, in the second run",
    )
    divergence = at(written_out(show(renyi_close(D, Q, alpha, b)), renyi_close), test, level, tilt)
    compared = show(exp(exponent) <= exp((alpha - 1) * b), divergence, above, below)
    return [show(exponent <= (alpha - 1) * b, compared)]


_root = bounds.stable_generalisation.at(kl=rho)


@theorem(
    "Concentrated privacy bounds how far a test's mean moves",
    given=[rho >= 0, at_every_order(D, Q, rho)],
    shows=_tests_agree(D, Q, _root),
)
def tests_from_concentration() -> list[Reason]:
    square = 2 * _shift**2
    with suppose(square > rho) as too_far:
        order = 2 * square / (square + rho)
        above_one = show(order > 1)
        divergence = use(at(show(at_every_order(D, Q, rho)), order), above_one)
        small = renyi_pinsker(above_one, divergence, alpha=order, b=order * rho, why="take an order near 1")
        impossible = too_far.close(show(square <= rho, small))
    return [for_all([test], show(abs(_shift) <= _root, show(square <= rho, impossible)))]


def _constant_is_concentrated() -> list[Reason]:
    each = renyi_from_concentrated(*identical_runs(1), Q=D, b=1, rho=1)
    return [show(concentrated_from(fn(S, D), 2, 0, 1), each, concentrated_from)]


@theorem(
    "So does a query that an algorithm with concentrated privacy picks",
    given=[counting(n), rho >= 0, concentrated_from(T, n, 0, rho)],
    shows=abs(_gap) <= _root,
    example={T: fn(S, D), n: 2, rho: 1},
    aside=_constant_is_concentrated,
)
def concentrated_gap() -> list[Reason]:
    is_private = written_out(show(concentrated_from(T, n, 0, rho)), concentrated_from)
    with suppose(index(i, n), each=[S, i, z]) as scope:
        each = tests_from_concentration(use(at(is_private, S, i, z)), D=T(S), Q=T(neighbour))
    return [gap_from_tests(scope.close(each), b=_root)]


PRIVATE_GENERALISATION = Claim(
    "private-generalisation",
    "Privacy prevents overfitting",
    [private_gap, concentrated_gap],
    f"After {NOTES}, Lemma 3",
    "Lemma 3 asks for a KL divergence, and so for a likelihood ratio. Its proof uses only what Pinsker's "
    "inequality concludes, and both forms of privacy give that directly.",
    idea="If no test's mean moves by more than b between neighbours, the argument of Lemma 3 bounds the "
    "expected gap by b. Differential privacy gives such a b, when it is applied to a test and to its "
    r"opposite. Concentrated privacy gives $\sqrt{\rho/2}$, by Pinsker's inequality at orders near 1.",
    key_lemmas=[gap_from_tests, tests_from_privacy, tests_from_concentration],
)
