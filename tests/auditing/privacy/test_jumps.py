"""A long walk is narrowed down to the very steps at which the answers jump."""

from itertools import pairwise
from types import SimpleNamespace

import pytest

from ada_verify.auditing.privacy.jumps import JumpFinder, Stretch
from ada_verify.auditing.privacy.survey import survey
from ada_verify.game.rules import Game


def narrowed(finder, steps, end):
    """The points visited on a staircase that rises just after each of these points."""
    visited = []

    def visit(points):
        visited.extend(points)
        return {point: sum(point > step for step in steps) for point in points}

    def suspects(seen):
        return [Stretch(start, stop) for start, stop in pairwise(seen) if seen[start] != seen[stop]]

    seen = finder.narrow_down([end, 0], visit, suspects)
    assert list(seen) == sorted(visited)
    return visited, suspects(seen)


@pytest.mark.parametrize(("at_once", "parts"), [(1, 2), (3, 3)])
@pytest.mark.parametrize("steps", [[], [0], [999], [17, 18, 640]])
def test_every_jump_is_found_in_few_visits(at_once, parts, steps):
    visited, found = narrowed(JumpFinder(at_once, parts, most_points=100), steps, 1000)
    assert found == [(step, step + 1) for step in steps]
    assert len(visited) <= 2 + 14 * len(steps)


def test_it_stops_at_its_limit():
    visited, _ = narrowed(JumpFinder(at_once=1, parts=2, most_points=5), [640], 1000)
    assert len(visited) == 5


@pytest.mark.parametrize("n", [50, 5000])
def test_the_survey_finds_a_record_that_weighs_too_much(budget_for, n):
    def factory(sample, rng):
        return SimpleNamespace(
            answer=lambda query: query(sample).sum() + 9 * query(sample)[37] + rng.laplace()
        )

    assert survey(budget_for(factory), Game(n, k=1), runs=6).jumps[0].position == 37


def test_the_survey_locates_a_threshold(budget_for):
    def factory(sample, rng):
        return SimpleNamespace(answer=lambda query: bool(query(sample).mean() + rng.laplace(0, 0.02) > 0.3))

    landmarks = survey(budget_for(factory), Game(n=50, k=1), runs=30)
    assert landmarks.threshold
    assert landmarks.levels[1] == pytest.approx(0.3, abs=0.03)
