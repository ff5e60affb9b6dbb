"""The files of `--data` and `--pair` may hold real people, who must not end up in a log or a saved file."""

import base64
import json
import os
import re
import shlex
import sys
from itertools import cycle

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ada_verify import InputError, audit, replay
from ada_verify.auditing.api import prepare_audit

# Every text is marked by its letters, and every number by its size. So a part of a name is still recognised,
# and so are a rounded salary, a thousandth of one, and the middle of their range.
LETTERS, LEAST_NUMBER = "qxzjvwø", 10**13
NAMES = st.text(LETTERS, min_size=6, max_size=60).map(str.title)
PERSON = st.tuples(st.tuples(NAMES, NAMES).map(" O'".join), NAMES, st.integers(LEAST_NUMBER, 10**15))
PEOPLE = [
    ("Qxzjv O'Wvjzx", "Zzøqxv", 20_000_000_000_001),
    ("Jjvvq O'Xøxwz", "Wqwqzj", 83_211_570_000_002),
    ("Vxvxq O'Jzjzw", "Zzøqxv", 47_319_250_000_003),
    ("Wwzzx O'Qjqjv", "Wqwqzj", 90_000_000_000_004),
]
FILES = {"data": {"data": "a.csv"}, "pair": {"pair": ("a.csv", "b.csv")}}
OPTIONS = {"neighbours": "add-remove", "epsilon": 1, "as_": "rows", "calls": 1500}


def write(project, people=PEOPLE):
    for name, rows in (("a.csv", people), ("b.csv", people[:-1])):
        project.write(name, "\n".join(["name,city,salary", *(",".join(map(str, row)) for row in rows)]))


@pytest.fixture(autouse=True)
def _people(project):
    write(project)


def marks_in(text):
    text = re.sub(r'"sealed": ?"[^"]*"', "", text)
    numerals = re.findall(r"\d[\d,]*(?:\.\d+)?(?:e\+?\d+)?", re.sub(r"\.\d{4,}", "", text.replace("e+", "e")))
    large = [each for each in numerals if float(each.replace(",", "")) > LEAST_NUMBER / 10**5]
    encoded = re.findall("u00f8|==|\\.\\.\\. \\(", text)
    return [*re.findall(f"(?i)[{LETTERS}]{{3}}", text), *large, *encoded]


def total(rows, rng):
    return {"total": sum(row["salary"] for row in rows)}


def noisy_total(rows, rng):
    return sum(row["salary"] for row in rows) + rng.laplace(0, 1e11)


def keyed_by_name(rows, rng):
    return {row["name"].upper(): rng.normal() for row in rows}


def keyed_by_a_part(rows, rng):
    return {(row["name"][3::-1], row["salary"] // 10): rng.normal() for row in rows}


def keyed_by_a_code(rows, rng):
    return {base64.b64encode(row["name"].encode()[:7]).decode(): rng.normal() for row in rows}


def keyed_by_long_text(rows, rng):
    return {row["name"] * 9: {row["city"][1:]: rng.normal()} for row in rows}


def raises_the_row(rows, rng):
    print(rows, file=sys.stderr)
    if len(rows) % 2:
        last = rows[-1]
        raise ValueError(f"cannot pay {last['salary']:,} to {last['name'][:5]} of {json.dumps(last['city'])}")
    return 0


def fails_when_read(rows, rng):
    return map(float, [row["name"] for row in rows][: len(rows) % 2])


LEAKS = [
    total,
    noisy_total,
    keyed_by_name,
    keyed_by_a_part,
    keyed_by_a_code,
    keyed_by_long_text,
    raises_the_row,
    fails_when_read,
]


def assert_hidden_and_replayed(project, capfd, target, options):
    found = audit(target, **OPTIONS | options, save="found.json")
    again = replay("found.json", target=target)
    assert (found.verdict, again.verdict) == ("violated", "violated")
    saved = (project.path / "found.json").read_text().replace(str(found.target), "")
    for text in (str(found), json.dumps(again.to_json()), saved, *capfd.readouterr()):
        assert marks_in(text.replace(found.target, "")) == []
    return again


@pytest.mark.parametrize(("target", "files"), list(zip(LEAKS, cycle(FILES))))
def test_no_record_is_shown_or_saved_and_the_violation_still_replays(project, capfd, target, files):
    again = assert_hidden_and_replayed(project, capfd, target, FILES[files])
    shown = replay("found.json", target=target, show_data=True)
    assert marks_in(shown.claims[0].samples)
    assert shown.claims[0].lower_bound == again.claims[0].lower_bound


@pytest.mark.slow
@settings(
    max_examples=40, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(
    people=st.lists(PERSON, min_size=2, max_size=6, unique_by=lambda person: person[0][:4].upper()),
    target=st.sampled_from(LEAKS),
    files=st.sampled_from(list(FILES.values())),
    dirty=st.booleans(),
)
def test_no_marked_value_gets_out(project, capfd, people, target, files, dirty):
    write(project, people)
    assert_hidden_and_replayed(project, capfd, target, files | {"dirty": dirty})


def test_the_story_keeps_the_functions_own_words_and_names_each_row_by_file_and_line():
    (claim,) = audit(total, **OPTIONS, **FILES["pair"]).claims
    assert re.fullmatch(r'answer\["total"\] (>|<=) <hidden>', claim.event)
    assert re.search(r"\*  +a\.csv line 5  +a\.csv line 5  +a\.csv line 5", claim.samples)


def test_a_real_row_is_named_by_its_own_line_and_a_varied_one_cell_by_cell():
    columns = ["city=Zzøqxv,Wqwqzj,Rome"]
    records = prepare_audit(len, **OPTIONS, data="a.csv", columns=columns).setup.records
    assert records.cell_names(PEOPLE[2]) == ["line 4"] * 3
    assert records.cell_names((PEOPLE[3][0], "Zzøqxv", PEOPLE[1][2])) == ["line 5", "line 2", "line 3"]
    assert records.cell_names(("unseen", "Rome", 5 * LEAST_NUMBER)) == ["unseen", "Rome", "in range"]
    assert records.cell_names((None, "Rome", 10**18)) == ["null", "Rome", "too high"]


def test_the_ids_of_a_pair_are_records_too():
    result = audit(total, **OPTIONS, **FILES["pair"], unit="name:2")
    assert (result.verdict, marks_in(result.claims[0].samples)) == ("violated", [])


def test_a_pass_lists_no_range_or_category_but_those_declared():
    result = audit(lambda rows, rng: len(rows) + rng.laplace(), **OPTIONS, data="a.csv", columns="city=a,b")
    expected = "name in 4 categories; city=a,b; salary in the file's range"
    assert expected in result.claims[0].neighbours.replace("\n", " ")
    assert marks_in(str(result.claims)) == []


@pytest.mark.parametrize("as_program", [False, True])
def test_the_command_line_and_the_targets_own_process_show_nothing(project, cli, as_program):
    project.write(
        "loud.py",
        """
        import json, os, sys

        def loud(rows):
            os.write(2, repr(rows).encode())
            return rows[-1]

        if __name__ == "__main__":
            for line in sys.stdin:
                print(json.dumps(loud(json.loads(line)["rows"])), flush=True)
        """,
    )
    target = ["--command", shlex.join([sys.executable, "loud.py"])] if as_program else ["loud.py:loud"]
    line = "audit --pair a.csv b.csv --as rows --neighbours add-remove --epsilon 1 --json --junit j.xml"
    hidden = cli(line, *target)
    everything = hidden.out + hidden.err + (project.path / "j.xml").read_text()
    assert (hidden.status, marks_in(everything.replace(os.fspath(sys.executable), ""))) == (
        1,
        [],
    )
    assert marks_in(cli(line, *target, "--show-data").err)


@pytest.mark.parametrize("files", FILES.values())
def test_on_request_the_rows_are_shown_and_the_saved_file_stands_alone(project, files):
    found = audit(keyed_by_name, **OPTIONS, **files, save="found.json", show_data=True)
    assert marks_in(found.claims[0].samples)
    (project.path / "a.csv").unlink()
    assert replay("found.json", target=keyed_by_name).verdict == "violated"


def test_a_replay_takes_the_records_saved_anew_but_not_changed_or_gone(project):
    audit(keyed_by_name, **OPTIONS, data="a.csv", save="found.json")
    file = project.path / "a.csv"
    text = file.read_text()
    file.write_bytes(("People\n\n" + text.replace(",", ";")).replace("\n", "\r\n").encode())
    assert replay("found.json", target=keyed_by_name).verdict == "violated"
    file.write_text(text.replace("Jjvvq", "Astrid"))
    with pytest.raises(InputError, match=r"a\.csv has changed"):
        replay("found.json", target=keyed_by_name)
    file.unlink()
    with pytest.raises(InputError, match=r"a\.csv, which is not here"):
        replay("found.json", target=keyed_by_name)


def test_a_sample_with_a_row_of_totals_is_refused(project):
    (project.path / "sales.csv").write_text("shop,sales\na,1\nb,2\nc,4\nTotal,7\n")
    with pytest.raises(InputError, match=r"line 5 .* totals"):
        audit(len, data="sales.csv", neighbours="add-remove", epsilon=1)


def test_an_error_of_the_target_quotes_no_record():
    def always_raises(rows):
        raise KeyError(f"no such person. {rows[0]['name']}, {rows[0]['salary'] / 7}, {rows[0]['city'][1:]}")

    with pytest.raises(InputError, match=r"KeyError: .no such person\. <line \d>.*--as array") as raised:
        audit(always_raises, **OPTIONS | {"calls": 200}, data="a.csv", rows="1..3")
    assert marks_in(str(raised.value)) == []


@pytest.mark.parametrize("files", FILES.values())
@pytest.mark.parametrize(
    ("cell", "message"),
    [("ask Qxzjv", r"cannot read the cell in line 2 of a\.csv"), ('"77,777"', "like 1,000")],
)
def test_an_error_in_a_file_quotes_no_record(project, files, cell, message):
    write(project, [(*PEOPLE[0][:2], cell), *PEOPLE[1:]])
    with pytest.raises(InputError, match=message) as raised:
        audit(len, **OPTIONS, **files)
    assert not re.search("Qxzjv|777", str(raised.value))
