"""A sample given as `--data` may hold real people, who must not end up in a log or a saved file."""

import json
import re

import pytest

from ada_verify import InputError, audit, replay
from ada_verify.auditing.api import prepare_audit
from ada_verify.auditing.tables.pairs import TablePair

PEOPLE = """name,city,salary
Ingrid Oyelaran,Tromsø,20000
Bartholomew O'Quill,Ljubljana,83211.57
Xiomara Featherstone,Tromsø,47319.25
Zebedee Nakagawa,Ljubljana,90000
"""
SECRETS = re.compile("ingrid|oyel|barth|quill|xiom|feather|zebed|nakag|troms|ljub|83211|47319", re.IGNORECASE)
OPTIONS = {"data": "people.csv", "neighbours": "add-remove", "epsilon": 1, "as_": "rows", "calls": 4000}


def only_one_person(rows, rng):
    return any(row["name"].startswith("Barth") for row in rows)


def keyed_by_name(rows, rng):
    return {row["name"].upper(): rng.normal() for row in rows}


def raises_the_row(rows, rng):
    if rows:
        raise ValueError(f"cannot pay {rows[0]['name']} of {json.dumps(rows[0]['city'])}")
    return 0


@pytest.fixture(autouse=True)
def _people(project):
    project.write("people.csv", PEOPLE)


@pytest.mark.parametrize("target", [only_one_person, keyed_by_name, raises_the_row])
def test_no_record_is_shown_or_saved_and_the_violation_still_replays(project, target):
    found = audit(target, **OPTIONS, save="found.json")
    again = replay("found.json", target=target)
    assert (found.verdict, again.verdict) == ("violated", "violated")
    for text in (
        str(found),
        found._repr_markdown_(),
        str(again.to_json()),
        (project.path / "found.json").read_text(),
    ):
        assert not SECRETS.search(text)
    assert "--show-data" in str(found)
    shown = replay("found.json", target=target, show_data=True)
    assert SECRETS.search(shown.claims[0].samples)
    assert shown.claims[0].lower_bound == again.claims[0].lower_bound


def test_a_real_row_is_named_by_its_own_line_and_a_mixed_one_cell_by_cell():
    records = prepare_audit(len, **OPTIONS).setup.records
    real, mixed = ("Xiomara Featherstone", "Tromsø", 47319.25), ("Zebedee Nakagawa", "Tromsø", 83211.57)
    pair = TablePair(((real,), (mixed,)), (("unseen", None, 90000.0),))
    hidden = records.hidden_pair(pair)
    assert hidden.shared == ((("line 4",) * 3,), (("line 5", "line 2", "line 3"),))
    assert hidden.first == pair.first
    assert records.restored_pair(hidden) == pair


def test_a_pass_lists_no_category_of_the_sample_but_those_declared():
    result = audit(
        lambda rows, rng: len(rows) + rng.laplace(), **OPTIONS | {"calls": 1500}, columns="city=a,b"
    )
    assert "city=a,b" in result.claims[0].neighbours
    assert not SECRETS.search(str(vars(result)))


def test_on_request_the_rows_are_shown_and_the_saved_file_stands_alone(project):
    found = audit(keyed_by_name, **OPTIONS, save="found.json", show_data=True)
    assert SECRETS.search(found.claims[0].samples)
    (project.path / "people.csv").unlink()
    assert replay("found.json", target=keyed_by_name).verdict == "violated"


def test_a_replay_refuses_a_sample_that_has_changed_or_gone(project):
    audit(keyed_by_name, **OPTIONS, save="found.json")
    project.write("people.csv", PEOPLE.replace("Ingrid", "Astrid"))
    with pytest.raises(InputError, match=r"people\.csv has changed"):
        replay("found.json", target=keyed_by_name)
    (project.path / "people.csv").unlink()
    with pytest.raises(InputError, match=r"people\.csv, which is not here"):
        replay("found.json", target=keyed_by_name)


def test_an_error_quotes_no_record(project):
    def always_raises(rows):
        raise KeyError(f"no such person. {rows[0]['name']}")

    with pytest.raises(InputError, match=r"never answered.*KeyError.*<line \d>.*--as array") as raised:
        audit(always_raises, **OPTIONS | {"calls": 200}, rows="1..3")
    assert not SECRETS.search(str(raised.value))
    project.write("people.csv", PEOPLE.replace("20000", "ask Ingrid"))
    with pytest.raises(
        InputError, match=r"cannot read the cell in line 2 of people\.csv, in the column 'salary'"
    ):
        audit(len, **OPTIONS)
