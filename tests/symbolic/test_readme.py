"""The tables of symbolic/README.md send the reader to the file that declares each claim."""

import re
from importlib import import_module
from pathlib import Path

from ada_verify.gate.claims import all_claims

README = (Path(__file__).parents[2] / "symbolic/README.md").read_text(encoding="utf-8")
ROWS = re.findall(r"^\| .+ \| `(.+)` \| \[(.+)\]\((.+)\) \|$", README, re.MULTILINE)


def test_every_claim_has_a_row_and_every_row_a_claim():
    assert {claim_id for claim_id, _, _ in ROWS} == set(all_claims())


def test_each_row_links_to_the_file_that_declares_its_claim():
    for claim_id, shown, path in ROWS:
        file = path.removeprefix("../") if path.startswith("../") else f"ada_verify/symbolic/{path}"
        module = import_module(file.removesuffix(".py").replace("/", "."))
        assert shown == path
        assert any(value is all_claims()[claim_id] for value in vars(module).values()), claim_id
