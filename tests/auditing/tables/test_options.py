"""Columns, CSV files and the other options, as people give them."""

import gzip

import pytest

from ada_verify import InputError
from ada_verify.auditing.api import prepare_audit
from ada_verify.auditing.tables.columns import Column, parse_column


def setup(**options):
    return prepare_audit(len, **{"neighbours": "add-remove", "epsilon": 1, **options}).setup


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("x=0..100", Column("x", "real", 0, 100)),
        (" net pay = −1.5 .. 1e3 ", Column("net pay", "real", -1.5, 1000)),
        ("x=-5..1e18:int", Column("x", "whole", -5, 10**18)),
        ("x=0..9007199254740993:int", Column("x", "whole", 0, 2**53 + 1)),
        ("city=a, New York,b", Column("city", "category", categories=("a", "New York", "b"))),
        ("y=0,1,2", Column("y", "category", categories=(0, 1, 2))),
        (
            'c="1",true,null,NaN,01,"a,b"',
            Column("c", "category", categories=("1", True, None, "NaN", "01", "a,b")),
        ),
        ("age=0-17,18-64", Column("age", "category", categories=("0-17", "18-64"))),
    ],
)
def test_columns_are_read_and_printed_back(text, column):
    assert parse_column(text) == column == parse_column(str(column))


@pytest.mark.parametrize(
    "text",
    ["x", "x=", "=0..1", "x=1..0", "x=0...1", "x=0..", "x=0..inf", "x=0..1e999", "x=0..1:float",
     "x=0.5..3:int", "x=0-100", "x=0:100", "x=[0,100]", "x=0..1,000", "x=a,,b", "x=a,a", "x=0..1e30:int"],
)  # fmt: skip
def test_a_slip_in_a_column_is_not_read_as_something_else(text):
    with pytest.raises(InputError, match="column"):
        parse_column(text)


@pytest.mark.parametrize("count", ["1500", "1.5e3", "15E2", "1,500", "1 500", "1_500", " 1500.0 "])
def test_rows_and_units_take_every_spelling_of_a_count(count):
    rules = setup(columns="x=0..1", rows=f"1..{count}", unit=f"a:b:{count}").rules
    assert (rules.most_rows, rules.unit_rows, rules.columns[-1].name) == (1500, 1500, "a:b")


def test_columns_may_be_a_mapping():
    assert setup(columns={"x": "0..1", "c": ["a", "1"]}).rules == setup(columns=["x=0..1", 'c=a,"1"']).rules


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"neighbours": None}, "say which neighbours"),
        ({"neighbours": "swap"}, "unknown kind of neighbours"),
        ({"n": 10}, "--n is for a mechanism that answers queries"),
        ({"alpha": 0.1, "beta": 0.1}, "--alpha is for"),
        ({"hostile": True}, "use --dirty"),
        ({"columns": None, "dirty": True}, "describe the table"),
        ({"columns": {"x": (0, 1)}}, "ambiguous"),
        ({"columns": ["x=0..1", "x=a,b"]}, "given twice"),
        ({"columns": [f"c{each}=0..1" for each in range(101)]}, "from 1 to 100 columns"),
        ({"unit": "x:2"}, "given twice"),
        ({"unit": "user"}, "NAME:M"),
        ({"unit": "user:0"}, "the M of --unit"),
        ({"rows": "5"}, "MIN..MAX"),
        ({"rows": "1..2.5"}, "whole numbers"),
        ({"rows": "1..1.500"}, "whole numbers"),
        ({"rows": "-1..3"}, "the MIN of --rows"),
        ({"rows": "9..3"}, "the MIN of --rows"),
        ({"rows": "5..5"}, "two sizes"),
        ({"rows": "0..1e9"}, "from 1 to 100,000"),
        ({"columns": "x=a", "neighbours": "replace"}, "just one value"),
        ({"as_": "list"}, "unknown form"),
        ({"command": "true"}, "give one thing to audit"),
    ],
)
def test_bad_options_name_their_cause(options, message):
    with pytest.raises(InputError, match=message):
        setup(**{"columns": "x=0..1", **options})


@pytest.mark.parametrize(
    "text",
    [
        "user,city,spend,age\nann,a,1.5,30\nann,b,99,31\nbob,a,3,70\n",
        "\ufeffuser;city;spend;age\r\nann;a;1,5;30\r\nann;b ;99;31\r\n;;;\r\nbob;a;3;70",
    ],
)
def test_a_sample_gives_columns_and_starting_rows(project, text):
    project.write("sample.csv", text)
    found = setup(data="sample.csv", unit="user:2")
    assert list(map(str, found.rules.columns[1:])) == ["city=a,b", "spend=1.5..99", "age=30..70:int"]
    assert found.sample == (((None, "a", 1.5, 30), (None, "b", 99.0, 31)), ((None, "a", 3.0, 70),))


def test_codes_keep_their_leading_zeros(project):
    project.write("sample.csv", "user;zip;x\n7;01067;12,50\n007;10115;#N/A\n7;10115;0,5\n")
    found = setup(data="sample.csv", unit="user:2", dirty=True)
    assert list(map(str, found.rules.columns[1:])) == ['zip=01067,"10115"', "x=0.5..12.5"]
    assert found.sample == (((None, "01067", 12.5), (None, "10115", 0.5)), ((None, "10115", "nan"),))


def test_a_declared_column_overrides_the_sample_and_rows_outside_it_are_left_out(project):
    project.write("sample.csv", "Zip,x\n01,1\n02,500\n02,\n03,2\n01,NaN\n02,3\n")
    found = setup(data="sample.csv", columns=["zip=01,02", "x=0..10"])
    assert found.sample == ((("01", 1.0),), (("02", 3.0),))
    assert len(setup(data="sample.csv", columns=["zip=01,02", "x=0..10"], dirty=True).sample) == 6


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2\n3,4\n", "no header"),
        ("a,1\nb,2\n", "no header"),
        ("x\n1\nunknown\n2\nunknown\n", "cannot read 'unknown' in line 3"),
        ("x\n", "has no values"),
        ("x\n1\n2\n3 kg\n", "cannot read '3 kg'"),
        ("x\n$1\n$2\n", "as a number"),
        ("x;y\n12,50;a\n1.234,50;a\n3;b\n", "cannot read '1.234,50'"),
        ("x;y\n45.000;a\n950;b\n", "'45.000'.* thousands or decimals"),
        ("x\n12,50\n3\n", "a decimal comma needs semicolons"),
    ],
)
def test_a_doubtful_sample_is_refused(project, text, message):
    project.write("sample.csv", text)
    with pytest.raises(InputError, match=message):
        setup(data="sample.csv", show_data=True)


CLEAN = "city,x\na,1.5\nb,2.25\na,3\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("s.csv", b",city,x\n0,a,1.5\n1,b,2.25\n2,a,3\n"),
        ("s.csv", b"Visits in May\n\n" + CLEAN.encode()),
        ("s.csv", b"# exported today\n" + CLEAN.encode()),
        ("s.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)),
        ("s.tsv", b"city\tx\na\t1,5\nb\t2,25\na\t3\n"),
        ("s.jsonl", b'{"city": "a", "x": 1.5}\n{"city": "b", "x": 2.25}\n{"city": "a", "x": 3}\n'),
    ],
    ids=["index", "title", "comment", "gzip", "tabs", "json"],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(project, name, content):
    project.write("clean.csv", CLEAN)
    (project.path / name).write_bytes(content)
    found, clean = setup(data=name), setup(data="clean.csv")
    assert (found.rules, found.sample) == (clean.rules, clean.sample)


@pytest.mark.parametrize(
    ("cells", "column"),
    [
        ("18_25 26_35", "x=18_25,26_35"),
        ("1 - 2.5 None - 3", "x=1..3"),
        ("None Low High", "x=High,Low,None"),
        ("12345678901234567890 12345678901234567891", 'x="12345678901234567890","12345678901234567891"'),
        ("9007199254740993 1", "x=1..9007199254740993:int"),
    ],
)
def test_a_column_is_what_its_cells_mean(project, cells, column):
    project.write("sample.csv", "\n".join(["x", *cells.split()]))
    assert str(setup(data="sample.csv").rules.columns[0]) == column


def test_the_headers_of_a_pair_may_differ_in_case_and_order(project):
    project.write("a.csv", "City,X\na,1\nb,2\n")
    project.write("b.csv", "x,city\n1,a\n")
    found = setup(pair=("a.csv", "b.csv"))
    assert (found.given.shared, found.given.first) == (((("a", 1),),), (("b", 2),))


def test_a_file_past_the_limits_is_refused(project):
    project.write("wide.csv", ",".join(f"c{each}" for each in range(9000)) + "\n1" * 9000)
    project.write("long.csv", "x" + "\n1" * 100_001)
    for name, message in [("wide.csv", "100 columns"), ("long.csv", "100,000 rows"), ("/dev/zero", "zero")]:
        with pytest.raises(InputError, match=message):
            setup(data=name)


def given(project, first, second, **options):
    for name, rows in (("a.csv", first), ("b.csv", second)):
        project.write(name, "\n".join(["u,x", *rows.split()]))
    found = setup(pair=("a.csv", "b.csv"), **options)
    return [" ".join(f"{u},{x}" for u, x in table.rows) for table in found.rules.tables(found.given)]


@pytest.mark.parametrize(
    ("first", "second", "options"),
    [
        ("1,5 2,6 3,7", "1,5 3,7", {}),
        ("", "1,5", {}),
        ("1,5 1,5", "1,5", {}),
        ("1,5 2,6 3,7", "1,5 2,9 3,7", {"neighbours": "replace"}),
        ("7,1 2,6 7,3 4,4", "2,6 4,4", {"unit": "u:2"}),
        ("7,1 2,6 7,3", "7,1 2,6 7,4", {"unit": "u:2", "neighbours": "replace"}),
    ],
)
def test_given_neighbours_are_played_as_they_are(project, first, second, options):
    assert given(project, first, second, **options) == [first, second]


def test_the_order_of_shared_rows_cannot_tell_given_tables_apart(project):
    assert given(project, "1,5 2,6 3,7", "2,6 1,5") == ["1,5 2,6 3,7", "1,5 2,6"]


@pytest.mark.parametrize(
    ("first", "second", "options", "message"),
    [
        ("1,5", "1,5", {}, "the same rows"),
        ("1,5 2,6 3,7", "1,5", {}, "differ in one row"),
        ("1,5", "1,6", {}, "under add-remove"),
        ("1,5 2,6", "1,5", {"neighbours": "replace"}, "keeps the number of rows"),
        ("1,5 2,6", "1,6 2,7", {"neighbours": "replace"}, "differ in one row"),
        ("1,5 2,6 3,7", "1,5", {"unit": "u:2"}, "rows of 2 ids"),
        ("1,5 1,6", "1,5", {"unit": "u:2"}, "all of an id's rows"),
        ("1,5 1,6 1,7", "", {"unit": "u:2"}, "--unit allows 2"),
        ("1,5 2,6", "1,5", {"rows": "2..9"}, "--rows allows 2..9"),
        ("1,5 2,60", "1,5", {"columns": "x=0..10"}, "cannot hold the value in line 3 of a.csv"),
        ("1,5 2,", "1,5", {}, "the gap in line 3 of a.csv without --dirty"),
    ],
)
def test_given_tables_that_are_not_neighbours_are_refused(project, first, second, options, message):
    with pytest.raises(InputError, match=f"a.csv and b.csv are not neighbours: .*{message}"):
        given(project, first, second, **options)


@pytest.mark.parametrize(
    "cells", [("01.02.2026", "31.12.2026"), ("1.2.3", "10.0.0.1"), ("2026.1.31", "2026.12.1")]
)
def test_dates_and_versions_with_dots_are_categories(project, cells):
    project.write("sample.csv", "day,x\n" + "".join(f"{cell},1\n" for cell in cells))
    assert setup(data="sample.csv").sample == tuple(((cell, 1),) for cell in cells)
