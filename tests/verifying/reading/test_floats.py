"""The end of a slice is read only if Python computes the same one as real numbers do."""

import pytest

from ada_verify.verifying.program import N
from ada_verify.verifying.reading.classes import read_class
from ada_verify.verifying.reading.evaluation import value_at
from ada_verify.verifying.reading.scope import scope_of
from ada_verify.verifying.reading.values import Unreadable

# No replay takes this branch, so only the reading can refuse it.
ANSWER = "if noise > 1e6:\n    return query(self.sample[: self.end]).mean()"


def end_at_100(written, end, n=None, given=()):
    mechanism = written(ANSWER, init=f"n = len(sample)\nself.end = {end}")
    (block,) = read_class(mechanism, scope_of({"scale": 0.25}, ["n >= 100", *given], n=n)).blocks
    return value_at(block.high, {N: 100})


@pytest.mark.parametrize(
    ("end", "options"),
    [
        ("math.ceil(0.07 * n)", {}),
        ("math.ceil(0.07 * n)", {"n": 100}),
        ("n - int(0.35 * n)", {}),
        ("max(1, abs(-round(0.35 * n)))", {}),
        ("int(np.ceil(n / 100 * 7))", {}),
        ("int(n // 1.1)", {}),
        ("int(math.sqrt(n))", {}),
        ("int(0.29 * 100)", {}),
        ("int(round(n / 4, 1))", {}),
        ("int(n / 2 + 2**60) - 2**60", {}),
        ("n // 2 if n < 5000 else int(0.35 * n)", {}),
        ("math.ceil(scale * n)", {"given": ["scale > 0", "scale <= 1"]}),
        ("math.ceil(scale * n)", {"given": ["scale > 0", "scale <= 1"], "n": 100}),
    ],
)
def test_an_end_that_floats_may_move_is_refused(written, end, options):
    with pytest.raises(Unreadable, match=r"off by a whole record.*7\*n//100"):
        end_at_100(written, end, **options)


@pytest.mark.parametrize(
    ("end", "n", "expected"),
    [
        ("7 * n // 100", None, 7),
        ("(7 * n + 99) // 100", None, 7),
        ("n - n % 3", None, 99),
        ("int(n / 2)", None, 50),
        ("math.ceil(0.5 * float(n)) + 1", None, 51),
        ("min(90, int(0.75 * n))", None, 75),
        ("int(scale * n)", None, 25),
        ("int(0.1 * 100)", None, 10),
        ("n // 2 if n < 5000 else n // 3", None, 50),
        ("int(0.07 * n)", 100, 7),
        ("round(0.29 * n)", 100, 29),
        ("int(0.3 * len(sample[n // 2 :]))", 100, 15),
    ],
)
def test_an_end_that_is_the_same_in_floats_is_read(written, end, n, expected):
    assert end_at_100(written, end, n) == expected
