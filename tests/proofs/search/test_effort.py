"""z3's work is limited by the problem alone."""

import pytest
import z3

from ada_verify.kernel import solver
from ada_verify.proofs.rules.logic import ProofError
from ada_verify.proofs.search.best_first import BestFirstSearch
from ada_verify.proofs.search.effort import FEW_STEPS, MOST_STEPS, steps_allowed
from ada_verify.proofs.search.goals import nonlinearly


@pytest.mark.parametrize(
    ("claim", "steps"),
    [
        ("x^12 + y^12/7 >= x*y - 1e-12", MOST_STEPS),
        ("(x^4*y^4 + 1)^3 >= x", MOST_STEPS // 2),
        ("sqrt(x^23/y) >= x", MOST_STEPS // 2),
        (f"x^2 >= -{2**398}", MOST_STEPS // 2),
        ("x^60 >= -1e900", FEW_STEPS),
        ("(x^64)^64 >= x", 0),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_problem_whose_steps_are_slow_gets_fewer(goal, claim, steps):
    assert steps_allowed([goal(claim).claim]) == steps


def test_z3_is_not_asked_what_would_take_it_minutes(goal):
    with pytest.raises(ProofError, match="degree is too high"):
        nonlinearly(goal("(x^64)^64 + 1 >= x^63 + x^7/3").claim, effort=MOST_STEPS)


def test_no_call_of_z3_has_a_time_limit(goal, monkeypatch):
    told, set_ = [], z3.Solver.set
    monkeypatch.setattr(z3.Solver, "set", lambda self, *options: (told.extend(options), set_(self, *options)))
    solver.solve.cache_clear()
    assert BestFirstSearch().prove(goal("x^4 + y^4 + 1 >= x*y"), 30) is not None
    assert {option for option in told if isinstance(option, str)} == {"rlimit", "ctrl_c"}
