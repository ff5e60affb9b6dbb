"""Takes the real records out of what an audit of tables saves, and puts them back for a replay."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ada_verify.auditing.events.distinguishers import Distinguisher
from ada_verify.auditing.saved import SavedClaim, SavedTables
from ada_verify.auditing.tables.neighbourhood import TableEvidence
from ada_verify.auditing.tables.pairs import TablePair
from ada_verify.auditing.tables.real_records import RealRecords
from ada_verify.errors import InputError

# In an event, the fields with these names hold text that comes from the target.
_TARGETS_TEXT = ("leaf", "message")


def without_records(tables: SavedTables, records: RealRecords) -> SavedTables:
    claims = tuple(_changed(claim, records.hidden_pair, records.hidden_name) for claim in tables.claims)
    return replace(tables, claims=claims, rules=records.hidden_rules(tables.rules), data=records.file)


def with_records(tables: SavedTables, path: Path, folder: Path) -> tuple[SavedTables, RealRecords]:
    """The sample is sought from the `folder` where the audit ran, and then from the current one."""
    from ada_verify.auditing.tables.files import read_tables

    assert tables.data
    name, columns = tables.data.path, tables.rules.columns
    if (file := next((each for each in (folder / name, Path(name)) if each.is_file()), None)) is None:
        raise InputError(f"{path} names its rows by their lines in {name}, which is not here; put it back")
    unit = next((column.name for column in columns if column.is_id), None)
    _, (table,) = read_tables([file], [each for each in columns if not each.is_id], unit, quoting=False)
    records = RealRecords(name, columns, tables.data.declared, table)
    if records.file != tables.data:
        raise InputError(f"{file} has changed since {path} was saved from it; put it back, or audit again")
    try:
        claims = tuple(_changed(each, records.restored_pair, records.restored_name) for each in tables.claims)
        return replace(tables, claims=claims, rules=records.restored_rules(tables.rules)), records
    except LookupError as error:
        raise InputError(f"{path} is damaged: it names a cell that {file} does not have") from error


def _changed(
    claim: SavedClaim, pair: Callable[[TablePair], TablePair], text: Callable[[str], str]
) -> SavedClaim:
    def changed(node: Any, key: str = "") -> Any:
        if isinstance(node, dict):
            return {name: changed(value, name) for name, value in node.items()}
        if isinstance(node, list):
            return list(map(changed, node))
        return text(node) if key in _TARGETS_TEXT and isinstance(node, str) else node

    if not isinstance(evidence := claim.evidence, TableEvidence):
        return claim
    adapter = TypeAdapter(Distinguisher)
    event = adapter.validate_json(
        json.dumps(changed(adapter.dump_python(evidence.distinguisher, mode="json")))
    )
    return replace(claim, evidence=TableEvidence(pair(evidence.pair), event))
