import pytest

from ada_verify.auditing.call_budget import CallBudget


@pytest.fixture
def budget_for():
    """Makes a call budget that runs its jobs on this factory, in the test's own process."""

    def make(factory, cap=10**7):
        def run(tasks):
            return (task(factory) for task in tasks)

        return CallBudget(run, cap=cap, rounds=1, seed=0, on_charge=lambda calls: None)

    return make
