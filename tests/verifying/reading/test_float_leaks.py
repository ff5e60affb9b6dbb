"""Classes that are private in real numbers, and leak in Python, are not proved. Their mended forms are."""

import linecache

import pytest

from ada_verify.verifying import account
from ada_verify.verifying.attempt import ProvedClaim, prove_here
from ada_verify.verifying.reading.classes import read_class
from ada_verify.verifying.reading.scope import scope_of
from ada_verify.verifying.reading.values import Unreadable

SCALE = scope_of({"scale": 0.25}, ["scale > 0"])
INIT = "self.n, self.spent, self.x, self.count, self.done, self.last = len(sample), 0.0, 0.0, 0, False, None"
VALUES = "v, n = query(self.sample), self.n\n"

SHOWN = "rounding may show"
TOLD_APART = "can be told from this one"
UNSHIFTED = "found no shift"


def attempt(written, answer, epsilon="k/(n*scale)"):
    program = read_class(written(VALUES + answer, INIT), SCALE)
    claim = SCALE.claim(epsilon, None, None)
    outcome = prove_here(program, claim)
    return "proved" if isinstance(outcome, ProvedClaim) else account.failure(program, outcome, claim)


def slow(*case):
    return pytest.param(*case, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("return f'{0.0 * (mean - 0.5):.2f}'", SHOWN),
        ("return mean + noise if mean > 0.5 else float(mean + noise)", TOLD_APART),
        ("return (v > 0.3).sum() - (v > 0.1 * 3).sum()", UNSHIFTED),
        slow("return (mean + 0.1) - mean", SHOWN),
        slow("return (mean + noise) - mean", SHOWN),
        slow("return (mean + 1) * 0.1 / (mean + 1)", SHOWN),
        slow("return np.clip(mean - 0.5, -0.0, 0.0)", SHOWN),
        slow("return mean + 1e15 + noise", SHOWN),
        slow("return math.floor(mean * n + 0.123) / n + noise", SHOWN),
        slow("self.x += 1e9\nreturn self.x + mean + noise", SHOWN),
        slow(
            "old = self.x\nif mean > 0.5:\n    self.x = 3 * self.x / 3\nself.spent += 0.1\nreturn old",
            TOLD_APART,
        ),
        slow("old, self.x = self.x, 0.0 * (mean - 0.5)\nreturn old", SHOWN),
        slow("old, self.count = self.count, 1 if mean > 0.5 else -1\nreturn 0.0 * old", UNSHIFTED),
        slow("return noise if max(mean - 0.5, 0.0) + 0.1 + 0.2 > 0.3 else noise", SHOWN),
        slow("return 0.0 if mean > 0.5 else -0.0", TOLD_APART),
        slow("return 0.3 if mean > 0.5 else 0.1 * 3", TOLD_APART),
        slow("return np.ceil(-0.5) if mean > 0.5 else np.ceil(0.0)", TOLD_APART),
        slow("return True if mean > 0.5 else mean <= 0.5", TOLD_APART),
        slow("return max(mean, 0.5) + noise", TOLD_APART),
        slow("if mean > 0.9:\n    mean = 0.9\nreturn mean + noise", TOLD_APART),
        slow("old, self.x = self.x, np.float64(0) if mean > 0.5 else 0.0\nreturn old", UNSHIFTED),
    ],
)
def test_a_leak_through_floats_or_types_is_not_proved(written, answer, cause):
    assert cause in attempt(written, answer)


def test_noise_that_is_multiplied_by_zero_is_still_paid_for(written):
    assert "give epsilon = k/(n*scale)" in attempt(written, "return 0.0 * (mean - 0.5 + noise)", epsilon=0)


ONE_OUTCOME = "rounding may give it the other"
TIE = "rounding may decide this comparison"
NOISY = "y = mean + noise\n"
STOP = "if {}:\n    return None\n"


@pytest.mark.parametrize(
    ("answer", "message", "blamed"),
    [
        ("return (mean + 0.1) - mean > 0.1", ONE_OUTCOME, "> 0.1"),
        ("if 0.1 * 3 > 0.3:\n    return mean", ONE_OUTCOME, "> 0.3"),
        ("if n == 100 and 0.07 * n > 7:\n    return mean", ONE_OUTCOME, "> 7"),
        ("return mean + noise if 0.07 * n > 7 else None", TIE, "> 7"),
        (STOP.format("self.spent == 1") + "self.spent += 0.001\nreturn mean + noise", TIE, "== 1"),
        (STOP.format("self.spent >= 1") + "self.spent += 0.001\nreturn mean + noise", TIE, ">= 1"),
        (
            "if self.spent > 0.3:\n    return self.done\nself.done, self.spent = bool(mean > 0.5), 0.1 * 3",
            TIE,
            "> 0.3",
        ),
        ("return mean * math.ceil(0.07 * n) + noise", "off by one", "ceil"),
        ("return (round(2.675, 2) - 2.68) * mean + noise", "off by one", "round"),
        ("return mean + self.rng.laplace(0, self.scale + 1e17 - 1e17)", "far from its real value", "1e17"),
        ("return ((v > 0.3).astype(float) - (v > 0.1 * 3).astype(float) + v).mean()", "whole step", "astype"),
        ("math.sqrt(mean + 0.1 - mean - 0.1)", "after rounding", "sqrt"),
        ("if (v > 0.5).sum() ** 4 < 0:\n    return mean", "64 bits", "** 4"),
        ("self.count += mean + noise > 0.5\nreturn self.count**4", "64 bits", "**4"),
        ("if mean > 0.5:\n    np.log(n**8)", "64 bits", "n**8"),
        ("if mean > 0.5:\n    math.exp(n / 1000)", "may overflow", "exp"),
        ("if mean > 0.5:\n    math.exp(self.scale)", "compute it in __init__", "exp"),
        ("if mean > 0.5:\n    2.0**self.scale", "compute it in __init__", "2.0**"),
        ("if mean > 0:\n    int(1 / mean)", "may overflow", "1 / mean"),
        ("if self.x > 0:\n    round(mean / self.x)\nself.x = mean", "may overflow", "/ self.x"),
        ("self.x = 1.02 * self.x + 1\nif mean > 0.5:\n    int(self.x)", "may overflow", "self.x"),
        ("self.count += self.count + 1\nif mean > 0.5:\n    self.count * mean", "may overflow", "self.count"),
        ("self.count += 1\nif mean > 0.5:\n    np.log(max(self.count, 1) ** 4)", "64 bits", "** 4"),
        ("if 200 <= n < 1000:\n    return math.ceil(0.07 * 100) * mean + noise", "far from", "ceil"),
        (NOISY + "if (y + 1) * (y + 1) < y * y + 2 * y + 1:\n    return mean\nreturn y", TIE, "y * y"),
        (NOISY + "if y * y > 4:\n    self.count += 1\nreturn y, self.count", TIE, "y * y"),
        ("return math.isfinite(float(mean) * 1e308 * 10)", "may overflow", "1e308"),
        ("return (mean - 0.5) ** (0.1 * 3 * 10 - 1) + noise", "such a power", "**"),
        ("return {np.abs(1): 0} if mean > 0.5 else {1: 0}", "a key would show", "np.abs"),
    ],
)
def test_rounding_or_overflow_that_changes_what_runs_is_refused_at_its_line(written, answer, message, blamed):
    with pytest.raises(Unreadable, match=message) as refusal:
        read_class(written(VALUES + answer, INIT), SCALE)
    assert blamed in linecache.getline(*refusal.value.where)


@pytest.mark.parametrize(
    ("init", "message"),
    [
        ("self.x = 2.0 if 0.07 * len(sample) > 14 else 1.0", TIE),
        ("self.bar = rng.laplace()\nself.x = 0.0 if self.bar > 0 else -0.0", "one draw of __init__"),
        ("self.x, self.bar = 0.0, 0.5 + rng.laplace(0, 1e-20)", "swallow this draw"),
        ("y = rng.laplace()\nself.x = 0.0 if (y + 1) * (y + 1) < y * y + 2 * y + 1 else 1.0", "rounding may"),
    ],
)
def test_the_same_holds_in_init(written, init, message):
    with pytest.raises(Unreadable, match=message):
        read_class(written("return self.x, mean + noise > self.bar", f"self.bar = 0.5\n{init}"), SCALE)


def test_an_attribute_of_the_class_may_swallow_the_noise_too(written):
    mechanism = written("self.x += 1\nreturn self.x + mean + noise", members="x = 1e15")
    assert read_class(mechanism, SCALE).paths[0].sources


def test_a_budget_whose_step_is_lost_in_rounding_is_refused(written):
    answer = STOP.format("self.x > 1e16 + 2") + "self.x += 1\nreturn mean + noise"
    with pytest.raises(Unreadable, match=TIE):
        read_class(written(answer, "self.x = 1e16"), SCALE)


def test_a_count_may_be_compared_with_a_float_that_is_far_from_whole(written):
    answer = STOP.format("self.count >= 1 / 0.3") + "self.count += 1\nreturn mean + noise"
    assert len(read_class(written(answer, INIT), SCALE).paths) == 2


def test_a_check_in_init_may_compare_rounded_floats(written):
    mechanism = written(init="if scale * len(sample) < 0.1:\n    raise ValueError('too little noise')")
    assert len(read_class(mechanism, SCALE).given) == len(SCALE.given) + 1


SPEND = "if self.spent + 0.1 > 1:\n    {}\nself.spent += 0.1\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "epsilon"),
    [
        ("return float(max(mean, 0.5) + noise)", "k/(n*scale)"),
        ("return mean * (1 - mean) + noise", "2*k/(n*scale)"),
        ("x = min(max(mean + noise, 0), 1)\nreturn x, math.sqrt(x * (1 - x) / n)", "k/(n*scale)"),
        (NOISY + "if y * y > 4:\n    raise ValueError(f'{y} is odd')\nreturn y", "k/(n*scale)"),
        (
            "self.count += 1\nself.x += (mean + noise - self.x) / max(self.count, 1)\nreturn mean + noise",
            "k/(n*scale)",
        ),
        ("return mean + noise, round(0.07 * n, 1), 0.07 * n > 7", "k/(n*scale)"),
        (STOP.format("self.spent >= 1") + "self.spent += 0.25\nreturn mean + noise", "5/(n*scale)"),
        (SPEND.format("return self.last") + "self.last = mean + noise\nreturn self.last", "10/(n*scale)"),
        (
            SPEND.format("return f'{self.spent}'") + "return mean + noise, max(0, 1 - self.spent)",
            "10/(n*scale)",
        ),
        (STOP.format("self.done") + SPEND.format("self.done = True") + "return mean + noise", "k/(n*scale)"),
    ],
)
def test_harmless_uses_of_floats_are_proved(written, answer, epsilon):
    assert attempt(written, answer, epsilon) == "proved"


def test_the_paths_name_what_rounding_may_show(written):
    program = read_class(written("return round(mean + noise, 2)"), SCALE)
    assert "  rounding may show mean + noise1, so the proof counts that as answered too" in account.paths(
        program, frozenset([0])
    )
