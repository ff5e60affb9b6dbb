"""Rows that are plainly copies stay in one half, and rows that merely share a category do not."""

import numpy as np
import pandas as pd
import pytest

from ada_verify import Vault

ROWS = np.arange(400)
ITEM = ROWS % 40
FEATURES = np.random.default_rng(0).random((40, 12))[ITEM]


def created(tmp_path, columns, **options):
    return Vault.create(tmp_path, pd.DataFrame({"id": ROWS, "label": ITEM % 2, **columns}), seed=0, **options)


@pytest.mark.parametrize(
    "columns",
    [
        {
            "question": [f"q{item}" for item in ITEM],
            "attempt": ROWS // 40,
            "uuid": [f"{row:036}" for row in ROWS],
        },
        {"body": [f"What is {item} squared?" for item in ITEM]},
        {"x": FEATURES[:, 0], "y": FEATURES[:, 1], "time": ROWS},
        {f"pixel {place}": (16 * FEATURES[:, place]).astype(int) for place in range(12)},
    ],
)
def test_copies_stay_in_one_half_and_count_as_one(tmp_path, columns):
    vault = created(tmp_path, columns)
    assert (len(set(ITEM[vault.open_rows])), len(vault.open_rows), vault.log().vault_rows) == (20, 200, 20)
    assert vault.log().copies[0] == next(iter(columns))


@pytest.mark.parametrize(
    "columns",
    [
        {"country": [f"c{item}" for item in ITEM], "age": ROWS % 20},
        {"class name": [f"a long name {item}" for item in ITEM]},
        {"topic of the day": ITEM, "source": [f"the long name {row % 10}" for row in ROWS]},
        {"prompt": [f"template {row % 9}" for row in ROWS]},
        {"context": [f"the long passage {item}" for item in ITEM], "question": [f"q{row}" for row in ROWS]},
        {"text": [f"t{row}" if row % 2 else "" for row in ROWS]},
    ],
)
def test_rows_that_share_a_category_are_not_copies(tmp_path, columns):
    log = created(tmp_path, columns).log()
    assert (log.vault_rows, log.grouped, log.copies) == (200, False, [])


def test_copies_join_the_named_groups_unless_the_ids_are_named(tmp_path):
    columns = {"question": ITEM, "pair": ROWS // 2, "same": ITEM}
    logs = [created(tmp_path / group, columns, group=group).log() for group in ("pair", "same", "ID")]
    assert [(log.vault_rows, log.copies) for log in logs] == [(10, ["question"]), (20, []), (200, [])]
