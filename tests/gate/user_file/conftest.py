"""Checking the text of a statements file."""

import pytest

from ada_verify import check
from ada_verify.gate.user_file import sequence
from ada_verify.proofs.statements import api


@pytest.fixture
def checked(tmp_path, monkeypatch):
    """Checks the text of a file. The searches run in this process, which saves starting one for each."""

    def here(search, question, known, _):
        latest = {result.name: result for result in (*known, *search(question, 2))}
        return list(latest.values())

    for module in (api, sequence):
        monkeypatch.setattr(module, "in_worker", here)

    def call(written):
        (tmp_path / "paper.toml").write_text(written)
        return {claim.id: claim for claim in check(tmp_path / "paper.toml", jobs=1).claims}

    return call
