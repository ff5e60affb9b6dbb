"""Tables as people save them give the same cells, and broken ones a message that names the cause."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ada_verify.common.numerals import parse_numbers, require_clear_marks
from ada_verify.common.stray_lines import require_no_totals
from ada_verify.common.table_files import TableLimits, find_column, read_table
from ada_verify.errors import InputError

LIMITS = TableLimits(bytes=10_000, rows=100, columns=20, cells=1_000)
CLEAN = "ID,x,word\n007,0.5,NA\n8,1,é\n"
FRAME = pd.DataFrame({"ID": ["007", "8"], "x": [0.5, 1], "word": ["NA", "é"]})


@pytest.fixture
def read(tmp_path):
    def from_bytes(content, ending=".csv", **options):
        path = tmp_path / f"rows{ending}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, LIMITS, **options).cells

    return from_bytes


def assert_is_clean(cells):
    assert list(cells) == ["ID", "x", "word"]
    assert (cells.ID.tolist(), cells.word.tolist()) == (["007", "8"], ["NA", "é"])
    assert parse_numbers(cells.x.to_numpy()).tolist() == [0.5, 1]


@pytest.mark.parametrize("expected", [(), ["id"]])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeffID,x,word\r\n007,0.5,NA\r\n8,1,é",
        "ID,x,word\r007,0.5,NA\r8,1,é\r",
        "ID;x;word\n007;0,5;NA\n8;1;é\n",
        "sep=;\nID;x;word\n007;0,5;NA\n8;1;é\n",
        "ID\tx\tword\n007\t0,5\tNA\n8\t1\té\n",
        '"ID", "x", "word"\n"007", 0.5, "NA"\n8, 1, é\n',
        "\n,,\nID ,x,word\n007,0.5,NA\n\n,,\n8,1,é\n,,\n",
        "ID,x,word,,\n007,0.5,NA,,\n8,1,é,,\n",
        "ID,x,word\n007,0.5,NA,\n8,1,é,\n",
        ",ID,x,word\n0,007,0.5,NA\n1,8,1,é\n",
        ",Unnamed: 0,ID,x,word\n0,5,007,0.5,NA\n1,3,8,1,é\n",
        "Test set\n" + CLEAN,
        "Test set,,\nExported 2024-01-31,,\n,,\n" + CLEAN,
        "Test set, second draft\n\n" + CLEAN,
        "# made by export.py, with seed, and more\n" + CLEAN,
        "# one\n# seed, 3\n" + CLEAN,
        "# " + CLEAN,
        f"```csv\n{CLEAN}```\n",
        f"\n~~~\n{CLEAN}\n~~~".replace("\n", "\r\n"),
        f"{CLEAN}```",
    ],
)
def test_each_way_to_save_a_table_reads_alike(read, content, expected):
    assert_is_clean(read(content, expected=expected))


@pytest.mark.parametrize(
    ("ending", "content"),
    [
        (".CSV.gz", gzip.compress(CLEAN.encode())),
        (".jsonl", FRAME.to_json(orient="records", lines=True)),
        (".jsonl.gz", gzip.compress(FRAME.to_json(orient="records", lines=True).encode())),
        (".parquet", FRAME.to_parquet()),
        (".parquet", FRAME.set_index("ID").to_parquet()),
        (".parquet", FRAME.set_axis([5, 3]).astype({"word": "category"}).to_parquet()),
    ],
    ids=lambda value: value if len(value) < 10 else "",
)
def test_the_ending_chooses_the_format(read, ending, content):
    assert_is_clean(read(content, ending))


def test_rows_know_their_lines(read):
    cells = read('title\n\n"a\nb",c\n1,"two\nlines ""quoted"""\n\n2,x\n', expected=["c", "a"])
    assert cells.to_dict() == {"a\nb": {5: "1", 8: "2"}, "c": {5: 'two\nlines "quoted"', 8: "x"}}
    assert read('{"a": 1}\n\n{"a": 2}\n', ".jsonl").a.to_dict() == {1: "1", 3: "2"}


def test_a_first_name_with_a_space_is_no_title(read):
    assert list(read("first name,age\nann,\nbob,3\n")) == ["first name", "age"]
    assert list(read("first name,age\nann,NA\nbob,3\ncy,4\n")) == ["first name", "age"]


def test_a_title_may_stand_over_one_column_and_a_header_may_come_again(read):
    assert read("Ages\n\nage\n3\n4\n").to_dict("list") == {"age": ["3", "4"]}
    assert read("id,x\n1,2\nid,x\nid,4\n", expected=["id"]).x.tolist() == ["2", "4"]
    assert list(read("key,word\na,b\nc,id\ne,f\n", expected=["id"])) == ["key", "word"]


def test_json_keeps_every_digit_and_opens_objects(read):
    lines = '{"doc": {"id": 12345678901234567890123}, "ok": true}\n{"doc": {"id": 2}, "ok": null, "x": NaN}'
    assert read(lines, ".jsonl").to_dict("list") == {
        "doc.id": ["12345678901234567890123", "2"],
        "ok": ["true", ""],
        "x": ["", "NaN"],
    }


def test_parquet_keeps_long_integers_beside_gaps_and_takes_lists(read):
    frame = pd.DataFrame({"n": pd.array([2**60 + 1, None], "Int64"), "list": [["a"], None]})
    assert read(frame.to_parquet(), ".parquet").to_dict("list") == {"n": [str(2**60 + 1)], "list": ["['a']"]}


def test_a_whole_column_comes_as_integers_only_if_it_is_one(read):
    assert read("id,x\n1,2\n", whole=["ID"]).to_dict("list") == {"id": [1], "x": ["2"]}
    assert read("id,x\n1.50,2\n", whole=["ID"]).id.tolist() == ["1.50"]
    assert read("id,x\na,07\n,\n", repeating=["x", "id"]).to_dict("list") == {"id": ["a"], "x": ["07"]}


def test_a_real_column_has_the_floats_that_were_written(read):
    floats = np.random.default_rng(0).random(99).tolist()
    cells = read("x\n" + "\n".join(map(repr, floats)), real=["x"]).x.tolist()
    assert parse_numbers([*map(str, cells)]).tolist() == floats


@pytest.mark.parametrize("closing", ['b"', 'b" c', "b"])
def test_a_stray_quotation_mark_loses_no_row(read, closing):
    text = f'id\ttext\tlabel\n1\t"a\t0\n2\tx\t1\n3\t{closing}\t0\n'
    assert read(text).text.tolist() == ['"a', "x", closing]
    with pytest.raises(InputError, match="quotation mark in line 2"):
        read(text.replace("\t", ","))


@pytest.mark.parametrize(
    ("ending", "content", "cause"),
    [
        (".csv", "", "is empty"),
        (".csv", "id,x\n1,é\n".encode("cp1252"), "not UTF-8"),
        (".csv", "id,x\n1,2\n".encode("utf-16"), "not UTF-8"),
        (".csv", "id,x,x\n1,2,3\n", "two columns named 'x'"),
        (".csv", "id,x\n1,0,5\n2,0,7\n", "more cells than its header near line 2"),
        (".csv", "id,x\n1,0\n2,0,7,1\n", "line 3"),
        (".csv", "name,city\nann,Rome,IT\nbob,Paris,FR\n", "more cells than its header"),
        (".csv", "ann,34\nbob,27\n", "no header: column 2 of line 1"),
        (".csv", "yes,red\nno,blue\nyes,green\n", "no header"),
        (".csv", "id\n" + "1\n" * 5000, "limit of 10,000 bytes"),
        (".csv", "id\n" + "1\n" * 101, "limit of 100 rows"),
        (".csv", "a," * 20 + "b\n1\n", "limit of 20 columns"),
        (".csv", ",".join("abcdefghijk") + "\n1" * 100, "limit of 1,000 cells"),
        (".csv", ",".join("abcdefghijklmnopqrst") + "\n1" * 50, "far fewer in its rows"),
        (".csv.gz", gzip.compress(b"1\n" * 10**6), "limit of 10,000 bytes"),
        (".csv.gz", gzip.compress(CLEAN.encode())[:-9], "not a whole gzip file"),
        (".jsonl", '{"a": 1}\n[1]\n', "in line 2"),
        (".jsonl", "[" * 5000, "is not JSON Lines.* in line 1: "),
        (".jsonl", "".join(f'{{"{key}": 1}}\n' for key in range(21)), "limit of 20 columns"),
        (".parquet", CLEAN, "not a whole Parquet file"),
        (".parquet", pd.DataFrame({"a": [1] * 101}).to_parquet(), "limit of 100 rows"),
        (".parquet", pd.DataFrame({"a": ["x" * 20_000]}).to_parquet(), "limit of 10,000 bytes"),
        (".xlsx", CLEAN, "save it as CSV"),
    ],
    ids=lambda value: value if len(value) < 30 and isinstance(value, str) else "",
)
def test_a_broken_file_is_refused_by_name(read, ending, content, cause):
    with pytest.raises(InputError, match=f"rows{ending} .*{cause}"):
        read(content, ending)


@pytest.mark.parametrize(("path", "cause"), [("/dev/zero", "not UTF-8"), ("none.csv", "cannot read")])
def test_what_is_no_table_is_refused(path, cause):
    with pytest.raises(InputError, match=cause):
        read_table(Path(path), LIMITS)


def test_a_column_is_found_in_any_letter_case_unless_two_fit():
    assert (find_column(["Id", "x"], "ID"), find_column(["x"], "id")) == ("Id", None)
    with pytest.raises(InputError, match="'Id', 'ID'"):
        find_column(["Id", "ID"], "id")


@pytest.mark.parametrize("beside", ["1", "word"])
def test_a_number_is_read_exactly_whatever_stands_beside_it(beside):
    floats = np.random.default_rng(0).random(2000)
    written = pd.Series(floats).to_csv(index=False, header=False).split()
    assert parse_numbers([*written, beside])[:-1].tolist() == floats.tolist()
    for text, value in {
        "+1": 1,
        " −1,5 ": -1.5,
        ".5e1": 5,
        "1.": 1,
        "-Inf": -np.inf,
        "1e999": np.inf,
    }.items():
        assert parse_numbers([text, beside])[0] == value
    for text in ("18_25", "", "-", "0x10", "1,200.5", "nan", "12%"):
        assert np.isnan(parse_numbers([text, beside])[0])


@pytest.mark.parametrize(
    ("texts", "delimiter", "is_clear"),
    [
        (["1,234", "7"], ",", False),
        (["1,234", "1,5", "2.5"], "\t", False),
        (["1.234", "7"], ";", False),
        (["1,234", "0,5"], "\t", True),
        (["1,234"], ";", True),
        (["1.234"], ",", True),
    ],
)
def test_a_mark_that_may_group_thousands_is_refused(texts, delimiter, is_clear):
    if is_clear:
        assert require_clear_marks(texts, delimiter, "x") is None
    else:
        with pytest.raises(InputError, match="may mark thousands"):
            require_clear_marks(texts, delimiter, "x")


def test_markdown_marks_are_no_rows_and_keep_the_numbers_of_the_lines(read):
    assert read("```\ncity\nOslo\nRome\n```\n").city.to_dict() == {3: "Oslo", 4: "Rome"}
    assert read('```json\n{"a": "b"}\n```\n', ".jsonl").a.to_dict() == {2: "b"}
    assert read("|a|b|\n|---|:---:|\n|x|y|\n").to_dict("index") == {3: {"a": "x", "b": "y"}}


def test_a_fence_within_a_quoted_cell_is_text(read):
    assert read('id,reply\n1,"Try:\n```py\nx\n```\n"\n2,"a\n```"\n').reply.tolist() == [
        "Try:\n```py\nx\n```\n",
        "a\n```",
    ]


@pytest.mark.parametrize(
    ("content", "line"), [(f"Here it is:\n```csv\n{CLEAN}```\n", 2), ('```\na\n"b"\n```\nEnjoy!\n', 4)]
)
def test_text_around_a_fence_is_refused(read, content, line):
    with pytest.raises(InputError, match=f"code fence in line {line}"):
        read(content)


@pytest.mark.parametrize("kinds", [{}, {"real": ["x"], "whole": ["y"], "repeating": ["name"]}])
@pytest.mark.parametrize(
    "ending",
    ["Total,7,", "**Grand total:**,,", ",7,", "All,7,60", "Yhteensä,7.001,60\nSource: us,,", "SUM,1,1"],
)
def test_a_row_of_totals_is_refused(read, ending, kinds):
    with pytest.raises(InputError, match=r"line 5 of .* looks like a row of totals"):
        require_no_totals(read(f"name,x,y\na,1.5,10\nb,2.5,20\nc,3,30\n{ending}\n", **kinds), "rows.csv")


@pytest.mark.parametrize(
    "cells", ["1 2 3", "1 2 3 6", "0 0 1 0 0 1", "1 -1 1 1 -1 1", "total partial none total", "a b Totality"]
)
def test_records_that_only_resemble_totals_are_read(read, cells):
    for content in ("\n".join(["x", *cells.split()]), "x,y\n1,10\n2,20\n3,30\n"):
        assert require_no_totals(read(content), "rows.csv") is None
