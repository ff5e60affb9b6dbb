"""Nothing but one unit's rows may tell the two tables of a pair apart."""

from collections import Counter
from itertools import islice

import numpy as np
import pytest

from ada_verify import audit
from ada_verify.auditing.api import prepare_audit
from ada_verify.auditing.tables.pairs import TablePair
from ada_verify.auditing.tables.printing import pair_text
from ada_verify.auditing.tables.variants import TableVariants
from ada_verify.auditing.tables.walks import routes

COLUMNS = ["x=-2..1", "n=3..9:int", "c=a,bb", "flag=true,false"]


def rules_for(**options):
    return prepare_audit(
        len, **{"columns": COLUMNS, "neighbours": "add-remove", "epsilon": 1, **options}
    ).setup.rules


@pytest.mark.parametrize("neighbours", ["add-remove", "replace"])
@pytest.mark.parametrize("unit", [None, "user:3"])
@pytest.mark.parametrize(("fewest", "most"), [(0, 1), (4, 6), (0, 40)])
def test_every_pair_tried_is_a_pair_of_neighbours(neighbours, unit, fewest, most):
    rules, rng = rules_for(neighbours=neighbours, unit=unit, rows=(fewest, most)), np.random.default_rng(0)
    variants = TableVariants(rules)
    pairs = [*variants.anchors(), *variants.crossings(), *islice(variants.known_pairs(), 0, 125, 5)]
    pairs += [
        route.step(point) for route in routes(rules, variants) for point in (0, len(route.arriving) - 1)
    ]
    for _ in range(60):
        pairs.append(variants.mutate(pairs[-1], rng))
    for pair in [*pairs, *variants.simpler(pairs[-1])]:
        first, second = (table.rows for table in rules.tables(pair))
        assert fewest <= min(len(first), len(second)) <= max(len(first), len(second)) <= most
        assert all(-2 <= x <= 1 and n in range(3, 10) and c in ("a", "bb") for x, n, c, *_ in first + second)
        differing = [
            *(Counter(first) - Counter(second)).elements(),
            *(Counter(second) - Counter(first)).elements(),
        ]
        if neighbours == "replace":
            assert len(first) == len(second)
        if unit:
            (user,) = {row[-1] for row in differing}
            assert [row for row in first if row[-1] != user] == [row for row in second if row[-1] != user]
            assert max(Counter(row[-1] for row in first).values()) <= 3
            assert neighbours == "replace" or all(row[-1] != user for row in second)
        elif neighbours == "replace":
            assert sum(old != new for old, new in zip(first, second, strict=True)) == 1
        else:
            assert any(first[:at] + first[at + 1 :] == second for at in range(len(first)))


@pytest.mark.parametrize("row", [(1.0, 3, "a", True, None), ("nan", "inf", "unseen", False, None)])
def test_an_empty_table_has_the_types_and_the_index_of_its_neighbour(row):
    tables = rules_for(unit="user:2", dirty=True).tables(TablePair((), (row,)))
    full, empty = (table.copier("frame")() for table in tables)
    assert list(full.dtypes) == list(empty.dtypes)
    assert (list(full.columns), type(full.index)) == (["x", "n", "c", "flag", "user"], type(empty.index))
    assert full["x"].dtype == float
    assert full["n"].dtype == (int if row[1] == 3 else float)


@pytest.mark.parametrize(
    ("columns", "form", "kind"),
    [
        ("x=0..1", None, "ndarray"),
        (COLUMNS, None, "DataFrame"),
        ("x=0..1", "rows", "list"),
        (COLUMNS, "array", "ndarray"),
    ],
)
def test_each_call_gets_a_fresh_copy_in_the_form_asked_for(columns, form, kind):
    seen = set()

    def spoil(data):
        first = data[0]["x"] if kind == "list" else np.asarray(data).flat[0]
        seen.add((type(data).__name__, first == 77))
        if kind == "list":
            data[0]["x"] = 77
        else:
            (data.iloc if kind == "DataFrame" else data)[(0,) * data.ndim] = 77
        return 0

    audit(spoil, columns=columns, as_=form, neighbours="replace", rows="1..3", epsilon=1, calls=100)
    assert seen == {(kind, False)}


def test_a_drift_over_time_is_no_leak():
    calls = iter(range(10**6))
    options = {"columns": "x=0..1", "neighbours": "add-remove", "epsilon": 1, "calls": 1500}
    assert (
        audit(lambda data, rng: (len(data) + rng.laplace(), next(calls) % 2), **options).verdict == "passed"
    )


def test_the_tables_are_printed_with_the_differing_rows_marked():
    rules = rules_for(columns=["city=a,New York", "spend=0..100"], neighbours="replace", dirty=True)
    pair = TablePair(((("a", 0.0),),) * 3000, (("New York", "nan"),), (("a", 1.5),))
    assert [line.split() for line in pair_text(rules, pair).splitlines()[:4]] == [
        ["first:", "3,001", "rows", "second:", "3,001", "rows"],
        ["city", "spend"] * 2,
        ["a", "0", "(3,000", "rows)"] * 2,
        ["*", "New", "York", "NaN", "*", "a", "1.5"],
    ]
