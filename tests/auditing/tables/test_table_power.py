"""Faults of functions of tables are caught in few calls, and their repaired twins pass."""

import numpy as np
import pytest
from specimens.table_faults import FURTHER, GROSS, whole_noise

from ada_verify import assert_keeps_promise, audit
from ada_verify.auditing.events.measures import lowest_bit
from ada_verify.cli.commands.audit import command

COUNT = {"columns": "x=0..1", "neighbours": "add-remove"}
QUICK = ["exact_count", "many_rows_a_user", "textbook_laplace", "small_groups_hidden", "clips_only_above"]
SLOW = [
    *(name for name in GROSS if name not in QUICK),
    "budget_spent_twice",
    "sum_overflows",
    "small_groups_hidden_among_many",
    "unbounded_groups_a_user",
    "histogram_under_replacement",
    "missing_category_raises",
    "missing_categories_counted_exactly",
    "clips_the_mean_of_each_half",
    "spread_steps_at_one_size",
    "shift_spread_over_many_leaves",
    "counts_one_row_twice",
    "bounds_only_neighbouring_rows",
    "keeps_the_first_rows",
    "rarely_exact",
]
CASES = [*QUICK, *(pytest.param(name, marks=pytest.mark.slow) for name in SLOW)]


def run(name, calls, *, repaired=False, seed=0):
    function, words = (GROSS | FURTHER)[name]
    options = command.make_context("audit", list(words)).params
    del options["junit"], options["as_json"]
    options.update(target=function, params={"repaired": repaired}, calls=calls, seed=seed)
    return audit(**options)


@pytest.mark.parametrize("name", CASES)
@pytest.mark.slow
def test_a_fault_is_caught_and_its_twin_passes(name):
    assert run(name, 40_000).verdict == "violated"
    assert run(name, 2000, repaired=True).verdict == "passed"


@pytest.mark.parametrize("seed", range(4))
def test_a_step_that_a_walk_finds_in_a_large_table_is_studied(seed):
    assert run("less_noise_for_large_tables", 5000, seed=seed).verdict == "violated"


def test_a_threshold_is_found_exactly_and_shown_on_the_smallest_tables():
    result = run("small_groups_hidden", 40_000)
    assert result.claims[0].samples.split()[:6] == ["first:", "17", "rows", "second:", "16", "rows"]
    assert result.calls < 3000


def test_a_violation_is_shrunk():
    result = audit(lambda data, rng: len(data) + rng.laplace(), **COUNT, unit="user:1000", epsilon=1)
    assert int(result.claims[0].samples.split()[1].replace(",", "")) < 100


@pytest.mark.slow
def test_a_count_is_bounded_closely_and_one_at_130_percent_is_caught():
    assert 0.85 <= run("count_at_130_percent", 40_000, repaired=True).claims[0].lower_bound <= 1
    assert run("count_at_130_percent", 40_000).verdict == "violated"


@pytest.mark.parametrize("claim", [{"mu": 1}, {"rho": 0.5}, {"kl": 0.5}, {"epsilon": 1, "delta": 0.127}])
@pytest.mark.slow
def test_every_privacy_claim_works(claim):
    def gaussian(data, rng, sigma):
        return len(data) + rng.normal(0, sigma)

    assert audit(gaussian, params={"sigma": 0.3}, **COUNT, **claim).verdict == "violated"
    assert_keeps_promise(gaussian, params={"sigma": 1}, **COUNT, **claim, calls=1500)


def test_an_exact_size_is_public_only_under_replacement():
    def with_size(data, rng):
        return len(data), data.sum() + rng.laplace()

    assert audit(with_size, columns="x=0..1", neighbours="replace", epsilon=1, calls=1500).verdict == "passed"
    assert audit(with_size, **COUNT, epsilon=1).verdict == "violated"


def test_a_function_that_ignores_its_table_does_not_pass():
    assert audit(lambda data, rng: rng.laplace(), **COUNT, epsilon=1, calls=1500).verdict == "undecided"


def test_the_lowest_bit_of_a_float():
    values = np.array([1.0, -6.0, 0.75, 1 + 2.0**-52, 5e-324, 0.0, np.inf, np.nan])
    np.testing.assert_array_equal(lowest_bit(values), [0, 1, -2, -52, -1074, np.nan, np.nan, np.nan])


class Total:
    def __init__(self, sample, rng, whole=False, with_size=False):
        self.sample, self.rng, self.whole, self.with_size = sample, rng, whole, with_size

    def answer(self, query):
        total = query(self.sample).sum()
        noisy = np.floor(total) + whole_noise(self.rng) if self.whole else total + self.rng.laplace()
        return noisy, len(self.sample) * self.with_size


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ({"bits": True}, "violated"),
        ({"bits": True, "params": {"whole": True}}, "passed"),
        ({"neighbours": "add-remove"}, "passed"),
        ({"params": {"with_size": True}}, "passed"),
        ({"params": {"with_size": True}, "neighbours": "add-remove"}, "violated"),
    ],
)
def test_bits_and_neighbours_apply_to_queries_too(options, verdict):
    calls = 40_000 if verdict == "violated" else 6000
    assert audit(Total, n=10, k=1, epsilon=1, calls=calls, **options).verdict == verdict


@pytest.mark.slow
def test_a_count_at_its_claim_alarms_within_the_stated_rate():
    """With a rate of 0.2, more than 15 alarms in 40 have a chance of 0.3%."""
    results = [
        audit(
            lambda data, rng: len(data) + rng.laplace(),
            **COUNT,
            epsilon=1,
            false_alarm=0.2,
            calls=2000,
            seed=seed,
        )
        for seed in range(40)
    ]
    assert sum(result.verdict == "violated" for result in results) <= 15
    assert np.median([result.claims[0].lower_bound for result in results]) > 0.5
