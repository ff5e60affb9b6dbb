"""What every confirmation shares: when a bound is a violation, and how runs are added."""

import pytest

from ada_verify import audit
from ada_verify.auditing.confirmation import Confirmation
from ada_verify.auditing.promises import Promise
from ada_verify.stats.seeds import Purpose


class Scripted(Confirmation):
    """Its bound takes the given values, one for each time that it is computed."""

    cost, settled = 4, False
    detectable = outlook = described = None

    def __init__(self, claimed, *bounds):
        super().__init__(None, 10**6, Promise("epsilon", claimed), 0.01, Purpose.CONFIRM)
        self.bounds = iter(bounds)

    def _run(self, sizes):
        self.trials += sum(sizes)

    def _present_bound(self):
        return next(self.bounds)


@pytest.mark.parametrize(
    ("claimed", "bound", "violated"),
    [(0, 0, False), (1, 1, False), (1, 0.99, False), (1, 1.001, True), (0, 1e-5, True)],
)
def test_only_a_bound_above_the_claim_is_a_violation(claimed, bound, violated):
    confirmation = Scripted(claimed, bound)
    confirmation.extend(40)
    assert confirmation.violated == violated


def test_the_bound_starts_at_zero_never_falls_and_is_computed_once_for_each_wave():
    confirmation = Scripted(1, 0.5, 0.2, 0.7)
    assert (confirmation.lower_bound(), confirmation.calls) == (0, 0)
    for highest in (0.5, 0.5, 0.7):
        confirmation.extend(1)
        assert confirmation.lower_bound() == confirmation.lower_bound() == highest


@pytest.mark.parametrize(("calls", "trials"), [(0, 1), (7, 1), (8, 2), (403, 100)])
def test_a_wave_has_the_trials_that_its_calls_pay_for_and_one_at_least(calls, trials):
    confirmation = Scripted(1)
    confirmation.extend(calls)
    assert (confirmation.trials, confirmation.calls) == (trials, 4 * trials)


def test_code_that_reads_only_public_records_keeps_an_epsilon_of_zero():
    class Public:
        def __init__(self, sample, rng):
            self.answer = lambda query: query(sample[:5]).mean()

    assert audit(Public, n=10, k=1, public=5, epsilon=0, calls=2000).verdict == "passed"
