"""Which tables count as neighbours. A violation on any others would be a false alarm."""

from dataclasses import FrozenInstanceError, replace
from itertools import product

import pytest

from ada_verify import InputError
from ada_verify.auditing.api import prepare_audit
from ada_verify.auditing.tables.columns import Column, parse_column
from ada_verify.auditing.tables.pairs import TablePair, TableRules

X, USER = parse_column("x=0..9:int"), Column("user", "id")
PLAIN = TableRules((X,), "add-remove", "array", 0, 9)
BY_USER = TableRules((X, USER), "add-remove", "array", 0, 9, unit_rows=2)


@pytest.mark.parametrize("neighbours", ["add-remove", "replace"])
@pytest.mark.parametrize("rules", [PLAIN, BY_USER], ids=["rows", "users"])
def test_neighbours_differ_in_one_unit_whichever_table_is_the_larger(rules, neighbours):
    rules = replace(rules, neighbours=neighbours, fewest_rows=1, most_rows=4)
    cells = len(rules.columns)
    for shared, first, second in product(range(5), repeat=3):
        rows = [(x, None)[:cells] for x in range(3)]
        pair = TablePair(((rows[0],),) * shared, (rows[1],) * first, (rows[2],) * second)
        sizes = shared + first, shared + second
        right_kind = first == second if neighbours == "replace" else 0 in (first, second)
        allowed = right_kind and 1 <= max(first, second) <= rules.unit_rows and set(sizes) <= {1, 2, 3, 4}
        assert (rules.flaw(pair) is None) == allowed, pair
        assert pair.sizes == sizes == tuple(len(table.rows) for table in rules.tables(pair))


@pytest.mark.parametrize(
    ("rules", "pair", "flaw"),
    [
        (
            PLAIN,
            TablePair((), (), ((1,), (2,))),
            "0 of the rows are only in the first and 2 only in the second",
        ),
        (PLAIN, TablePair((), ((1,),), places=()), "no place"),
        (PLAIN, TablePair((), ((1,),), places=(0, -1)), "no place"),
        (PLAIN, TablePair((), ((1, 2),)), "one cell for each column"),
        (PLAIN, TablePair((((),),), ((1,),)), "one cell for each column"),
        (PLAIN, TablePair((((10,),),), ((1,),)), "cannot hold 10"),
        (PLAIN, TablePair((), (), ((-1,),)), "cannot hold -1"),
        (BY_USER, TablePair((), (), ((1, 7), (1, 8))), "rows of 2 ids"),
        (BY_USER, TablePair((((1, 7),),), (), ((1, 7),)), "also has rows in both"),
        (BY_USER, TablePair((((1, 2),),), ((1, None),)), "also has rows in both"),
        (replace(BY_USER, neighbours="replace"), TablePair((), ((1, 7),), ((1, 8),)), "rows of 2 ids"),
    ],
)
def test_each_flaw_is_named(rules, pair, flaw):
    with pytest.raises(InputError, match=f"the tables are not neighbours: .*{flaw}"):
        rules.require_neighbours(pair)


@pytest.mark.parametrize(
    ("places", "first"),
    [((0,), [8, 9, 1, 2]), ((0, 1), [8, 1, 9, 2]), ((1, 5), [1, 8, 2, 9]), ((0, 1, 2), [8, 1, 9, 2])],
)
def test_the_differing_rows_stand_at_their_places_under_an_id_of_their_own(places, first):
    pair = TablePair((((1, None),), ((2, None),)), ((8, None), (9, None)), places=places)
    assert BY_USER.flaw(pair) is None
    ours, theirs = (table.rows for table in BY_USER.tables(pair))
    assert ours == tuple((x, min(x, 3)) for x in first)
    assert theirs == ((1, 1), (2, 2))


def test_ids_that_are_filled_in_have_the_type_of_their_column():
    rules = replace(BY_USER, columns=(Column("user", "text-id"), X, replace(X, name="y")))
    first, _ = rules.tables(TablePair(((("ann", 1, 2),),), ((None, 3, 4),)))
    assert first.rows == (("ann", 1, 2), ("id2", 3, 4))


def test_dirty_cells_reach_the_code_as_floats_and_categories_stay_text():
    columns = X, parse_column("y=0..1"), parse_column('c="inf",a')
    rules = replace(PLAIN, columns=columns, dirty=True)
    pair = TablePair((((1, 1, "a"),),), (("inf", "-inf", "inf"),))
    assert rules.flaw(pair) is None
    assert repr(rules.tables(pair)[0].rows) == "((1, 1.0, 'a'), (inf, -inf, 'inf'))"


def test_a_pair_and_its_rules_cannot_change_once_they_have_been_checked():
    with pytest.raises(FrozenInstanceError):
        TablePair((), ((1,),)).first = ((1,), (2,))
    with pytest.raises(FrozenInstanceError):
        PLAIN.unit_rows = 2


def columns(count):
    return tuple(replace(X, name=f"x{each}") for each in range(count))


@pytest.mark.parametrize(
    ("allowed", "refused"),
    [
        ({"columns": columns(1)}, {"columns": ()}),
        ({"columns": columns(100)}, {"columns": columns(101)}),
        ({"most_rows": 100_000}, {"most_rows": 100_001}),
        ({"most_rows": 1, "neighbours": "replace"}, {"most_rows": 0, "neighbours": "replace"}),
        ({"fewest_rows": 0}, {"fewest_rows": -1}),
        ({"columns": columns(100), "most_rows": 10_000}, {"columns": columns(100), "most_rows": 10_001}),
        ({"unit_rows": 1}, {"unit_rows": 2}),
        ({"unit_rows": 1}, {"unit_rows": 0}),
    ],
)
def test_the_limits_of_the_rules(allowed, refused):
    replace(PLAIN, **allowed)
    with pytest.raises(InputError):
        replace(PLAIN, **refused)


def test_a_sample_gives_no_unit_more_rows_than_one_id_may_have(project):
    project.write("sample.csv", "user,x\nann,1\nann,2\nann,3\nbob,4\n")
    setup = prepare_audit(len, data="sample.csv", unit="user:2", neighbours="add-remove", epsilon=1).setup
    assert setup.sample == (((None, 1), (None, 2)), ((None, 4),))
