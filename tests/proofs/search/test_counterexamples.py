"""Each way of finding a point at which a claim fails, on a claim that the other ways miss."""

from ada_verify.kernel.syntax import TRUE
from ada_verify.notation import text
from ada_verify.proofs.search.counterexamples import CounterexampleSearch


def searching(goal):
    return CounterexampleSearch(goal.given, goal.claim, TRUE)


def first(witnesses):
    return {x.label: text(value) for x, value in next(witnesses).items()}


def test_a_witness_on_a_boundary_is_the_boundarys_own_term(goal):
    search = searching(goal("x^2 < 2", "0 < x <= sqrt(2)"))
    assert first(search.witnesses(search.drawn(0))) == {"x": "sqrt(2)"}


def test_a_descent_finds_a_dip_that_drawing_misses(goal):
    search = searching(goal("(x - 0.123456)^2 + 1 >= 1 + 1e-16"))
    points = search.drawn(0)
    assert not search.among(points)
    assert first(search.witnesses(list(search.local_minima(points, 2)))) == {"x": "0.123456"}


def test_a_strict_claim_fails_where_its_sides_touch(goal):
    search = searching(goal("(7*x - 3)^2 > 0"))
    assert not search.among(search.drawn(0))
    assert first(search.ties()) == {"x": "3/7"}


def test_a_true_claim_has_no_witness(goal):
    search = searching(goal("1 + x <= exp(x)"))
    points = search.drawn(0)
    assert [*search.witnesses([*points, *search.local_minima(points, 2)]), *search.spikes()] == []
