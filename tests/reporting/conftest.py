import json
import shutil

import pytest
from playwright.sync_api import sync_playwright

from ada_verify import report
from ada_verify.gate.claims import all_claims
from ada_verify.gate.harness.registry import discover_properties
from ada_verify.reporting import subjects

FEW_CLAIMS = ("hoeffding-lemma", "pinsker-expectation", "lower-bound-computational", "pinsker-as-written")
FEW_CLAIMS += ("kl-nonnegative", "data-processing")  # Pinsker's inequality uses these.
FEW_EXPERIMENTS = ("privacy-curve", "reconstruction", "laplace-no-composition")

AWKWARD = [
    "<script>alert(1)</script> <img src=x> &amp; -->",
    "[a](http://example.invalid) www.example.invalid *b* _c_ `d` | e # ~f~ ![g](h)",
    r"\input{missing} \end{document} 100% $\input{x}$ {y} a_b^c & #1 -- ,, \\",
    "1. é α ≤ 中 😀 {{ 7 * 7 }}",
    "- two\nlines",
]


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def few_claims(monkeypatch):
    """A ledger with one claim of each kind. Reports on it must use one job, to see these patches."""
    tests = [prop for prop in discover_properties() if prop.claim in FEW_CLAIMS[:2]]
    monkeypatch.setattr(subjects, "all_claims", lambda: {name: all_claims()[name] for name in FEW_CLAIMS})
    monkeypatch.setattr(subjects, "discover_properties", lambda: tests)
    monkeypatch.setattr(
        subjects, "EXPERIMENTS", {name: subjects.EXPERIMENTS[name] for name in FEW_EXPERIMENTS}
    )


@pytest.fixture
def write_statements(tmp_path):
    return lambda *entries, **top: _statements_file(tmp_path / "paper.toml", entries, **top)


@pytest.fixture(scope="session")
def awkward_report(tmp_path_factory):
    """The folder, and the texts in it. Each is the name, title and source of one statement."""
    folder = tmp_path_factory.mktemp("awkward")
    claims = [
        {"claim": "exp(-z^2/2)/sqrt(2*pi) <= 1", "assumed": True},
        {"claim": "exp(-z^2/2)/sqrt(2*pi) <= 2", "uses": [AWKWARD[0]]},
        {"claim": "log(my_x) <= my_x - 1", "given": "my_x > 0"},
        {"claim": "x^2 >= x"},
        {"claim": "x <= 1", "assumed": True},
    ]
    entries = [
        {"name": text.replace("\n", " "), "title": text, "source": text, **claim}
        for text, claim in zip(AWKWARD, claims, strict=True)
    ]
    path = _statements_file(folder / "paper.toml", entries, title=AWKWARD[0])
    result = report(path, out=folder / "out", format=["markdown", "html", "latex"], jobs=1)
    assert [claim.verdict for claim in result.gate.claims] == [
        "assumed",
        "conditional",
        "proved",
        "refuted",
        "assumed",
    ]
    return folder / "out", [" ".join(text.split()) for text in AWKWARD]


def _statements_file(path, entries, **top):
    def lines(table):
        return [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in table.items()]

    tables = [line for entry in entries for line in ["[[statement]]", "timeout = 120", *lines(entry)]]
    path.write_text("\n".join([*lines(top), *tables]), encoding="utf-8")
    return path
