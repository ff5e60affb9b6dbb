"""`report` and `report --check`, as a user runs them."""

import json
import re
import shutil
from dataclasses import replace

import pytest

from ada_verify import InputError, report
from ada_verify.cli.main import run
from ada_verify.gate.claims import all_claims
from ada_verify.mechanisms import Laplace
from ada_verify.proofs.theorems import Lemma
from ada_verify.reporting import subjects

ASSUMED = {"name": "given", "claim": "x^2 >= 0", "assumed": True}


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def change_claim(monkeypatch, claim_id, **changes):
    monkeypatch.setitem(all_claims(), claim_id, replace(all_claims()[claim_id], **changes))


@pytest.fixture
def out(few_claims, tmp_path):
    """A copy of one report, which the first test to ask for it makes."""
    original = tmp_path.parent / "few-claims"
    if not original.exists():
        assert report(out=original, jobs=1).ok
    return shutil.copytree(original, tmp_path / "out")


def stale(out, **options):
    return report(out=out, check=True, jobs=1, **options).stale


def test_a_report_has_statements_steps_repairs_citations_and_figures(out):
    index = (out / "README.md").read_text(encoding="utf-8")
    for words in [
        "The gate is green",
        "the main results stand",
        "Faults of the transcription",
        "Stability, and why it prevents overfitting",
        "privacy-curve.svg",
        "ask q",
    ]:
        assert words in index
    assert "Repair:" in (out / "claims/pinsker-as-written.md").read_text(encoding="utf-8")
    page = (out / "claims/hoeffding-lemma.md").read_text(encoding="utf-8")
    assert "Proof, from symbolic/probability/exponential.py" in page
    assert "In properties/concentration.py." in page
    assert r"\exp\left(\frac{{\lambda}^{2}}{8}\right)" in page
    assert "a coin with the same mean is the worst case" in page
    # A lemma that two claims need is printed once.
    assert (
        sum(b'<a id="lemma-on-hoeffdings-lemma-for-a-coin">' in text for text in contents(out).values()) == 1
    )


@pytest.mark.slow
def test_a_second_report_is_the_same_and_a_check_writes_nothing(out):
    before = contents(out)
    report(out=out, jobs=1)
    assert contents(out) == before
    assert stale(out) == ()
    assert contents(out) == before


@pytest.mark.slow
def test_another_machine_finds_it_fresh(out):
    """There the randomness, the figures' bytes and the line ends may all differ."""
    (out / "figures/privacy-curve.svg").write_text("<svg/>")
    edit(out / "index.html", "xml;base64,", "xml;base64,AAAA")
    for path in (out / "README.md", out / "index.html", out / "report.json"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert stale(out, seed=5) == ()


@pytest.mark.slow
def test_a_changed_or_missing_file_is_stale(out):
    edit(out / "claims/hoeffding-lemma.md", "{8}", "{9}")
    edit(out / "index.html", "<mn>8</mn>", "<mn>9</mn>")
    (out / "figures/privacy-curve.svg").unlink()
    assert set(stale(out)) == {
        "claims/hoeffding-lemma.md differs",
        "index.html was edited",
        "figures/privacy-curve.svg is missing",
    }
    assert run(["report", "--check", "--out", str(out), "--jobs", "1"]) == 1


@pytest.mark.slow
def test_a_changed_claim_is_stale(out, monkeypatch):
    change_claim(monkeypatch, "hoeffding-lemma", parts=all_claims()["hoeffding-lemma"].parts[:1])
    expected = {"hoeffding-lemma: its statement changed", "claims/hoeffding-lemma.md differs"}
    assert {*expected, "index.html differs"} <= set(stale(out))


@pytest.mark.slow
def test_a_measurement_outside_its_interval_is_stale(out):
    record = json.loads((out / "report.json").read_bytes())
    record["findings"]["charts"][0]["series"][-1]["points"][0][1] = {"value": 3, "low": 2.9, "high": 3}
    record["findings"]["properties"][0]["measurement"]["interval"] = [5, 6]
    (out / "report.json").write_text(json.dumps(record))
    names = ["privacy-curve", record["findings"]["properties"][0]["name"]]
    assert {f"measured differently: {name}" for name in names} <= set(stale(out))


@pytest.mark.slow
def test_a_broken_proof_is_reported_red(few_claims, tmp_path, monkeypatch, capsys):
    sound = all_claims()["pinsker-expectation"].parts[0]
    change_claim(
        monkeypatch, "pinsker-expectation", parts=[Lemma("Broken", sound.statement, lambda: [1 / 0])]
    )
    assert run(["report", "--out", str(tmp_path), "--jobs", "1", "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["failed"] == ["pinsker-expectation"]
    for name in ("README.md", "index.html"):
        assert "The gate is red" in (tmp_path / name).read_text(encoding="utf-8")
    # Fresh or not, a red report fails its check.
    assert run(["report", "--check", "--out", str(tmp_path), "--jobs", "1"]) == 1


@pytest.mark.slow
def test_a_failed_test_is_reported_red(few_claims, tmp_path, monkeypatch):
    measure = subjects.run_property

    def failing(name, **options):
        result = measure(name, **options)
        return replace(result, measurement=replace(result.measurement, passed=False))

    monkeypatch.setattr(subjects, "run_property", failing)
    assert report(out=tmp_path, format="latex,html", jobs=1).failed == (
        "hoeffding-lemma",
        "pinsker-expectation",
    )
    assert "The gate is red" in (tmp_path / "appendix.tex").read_text(encoding="utf-8")
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    for section in ("claim-hoeffding-lemma", "tests-of-hoeffding-lemma", "verdicts"):
        assert re.search(rf'id="{section}"[^>]*>\s*<h\d', page), "nothing that failed is folded"


@pytest.mark.slow
def test_a_counterexample_that_no_longer_holds_is_reported_red(few_claims, tmp_path, monkeypatch):
    answer = Laplace.answer
    monkeypatch.setattr(Laplace, "answer", lambda self, query: 0 * answer(self, query))
    assert report(out=tmp_path, format="html", jobs=1).failed == ("laplace-no-composition",)


def test_only_its_own_untouched_files_are_deleted(out, write_statements):
    (out / "claims/mine.md").write_bytes((out / "claims/lower-bound-computational.md").read_bytes())
    edit(out / "claims/hoeffding-lemma.md", "Source", "My note. Source")
    report(write_statements(ASSUMED), out=out)
    assert set(contents(out)) == {
        "README.md",
        "index.html",
        "report.json",
        "claims/mine.md",
        "claims/hoeffding-lemma.md",
    }


@pytest.mark.parametrize("name", ["README.md", "index.html", "report.json", "figures/dependencies.svg"])
def test_a_file_in_the_way_stops_every_write(name, tmp_path, write_statements):
    mine = tmp_path / "out" / name
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    path = write_statements(ASSUMED, {"name": "next", "claim": "x^2 >= -1", "uses": "given"})
    with pytest.raises(InputError, match="was not written by ada-verify"):
        report(path, out=tmp_path / "out")
    assert contents(tmp_path / "out") == {name: b"mine"}


def test_a_record_cannot_reach_outside_its_folder(tmp_path, write_statements):
    path = write_statements(ASSUMED)
    report(path, out=tmp_path)
    report(path, out=tmp_path / "inner")
    edit(tmp_path / "inner/report.json", '"README.md"', '"../README.md"')
    assert stale(tmp_path / "inner", path=path) == ("report.json is missing or damaged",)
    report(path, out=tmp_path / "inner")
    assert (tmp_path / "README.md").exists()
    assert stale(tmp_path / "inner", path=path) == ()


def test_formats_add_up_in_a_folder_named_after_the_file(tmp_path, write_statements, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path, out = write_statements(ASSUMED), tmp_path / "reports/paper"
    assert stale(None, path=path) == ("report.json is missing or damaged",)
    assert report(path, format="latex").formats == ("latex",)
    assert stale(None, path=path) == ()
    assert stale(None, path=path, format="html") == ("index.html is missing",)
    assert report(path, format="HTML").formats == ("html", "latex")
    assert set(contents(out)) == {"appendix.tex", "index.html", "report.json"}
    assert stale(None, path=write_statements({**ASSUMED, "claim": "x^2 >= -1"})) == (
        "given: its statement changed",
        "index.html differs",
        "appendix.tex differs",
    )


def test_a_check_names_each_claim_that_changed(tmp_path, write_statements):
    same, gone, retitled = ({**ASSUMED, "name": name} for name in ("same", "gone", "retitled"))
    report(write_statements(same, gone, retitled, ASSUMED), out=tmp_path, format="latex")
    proved = {"name": "given", "claim": ASSUMED["claim"]}
    path = write_statements(same, {**ASSUMED, "name": "added"}, {**retitled, "title": "New"}, proved)
    assert stale(tmp_path, path=path) == (
        "added is new",
        "retitled: its proof or its words changed",
        "given: it was assumed, and is now proved",
        "gone was removed",
        "appendix.tex differs",
    )


@pytest.mark.slow
def test_an_appendix_without_proofs_keeps_statements_verdicts_and_witnesses(tmp_path, write_statements):
    true = {"name": "log", "claim": "log(x) <= x - 1", "given": "x > 0"}
    path, out = write_statements(true, {"name": "square", "claim": "x^2 > 0"}), tmp_path / "out"
    assert run(["report", str(path), "--out", str(out), "--no-proofs"]) == 1
    assert set(contents(out)) == {"appendix.tex", "report.json"}
    source = (out / "appendix.tex").read_text(encoding="utf-8")
    for words in [r"\log(x) \le x - 1", "x > 0", "(proved)", "(refuted)", "at x = 0"]:
        assert words in source
    assert "Proof" not in source
    assert stale(out, path=path) == ()
    report(path, out=out, format="latex")
    assert "Proof" in (out / "appendix.tex").read_text(encoding="utf-8")
    assert stale(out, path=path, proofs=False) == ("appendix.tex differs",)


@pytest.mark.slow
def test_the_built_in_claims_without_proofs_have_no_dangling_reference(few_claims, tmp_path):
    report(out=tmp_path, proofs=False, jobs=1)
    source = (tmp_path / "appendix.tex").read_text(encoding="utf-8")
    assert "Hoeffding's lemma on any space" in source
    assert not re.search("Proof, from|The idea|Key lemma|Test ", source)
    cited, labelled = (set(re.findall(rf"\\ada{kind}{{([a-z0-9-]+)}}", source)) for kind in ("ref", "label"))
    assert set() < cited <= labelled


@pytest.mark.parametrize(("claim", "status"), [("x^2 >= 0", 0), ("x^2 > 0", 1), ("1/x^2 > 0", 3)])
def test_the_exit_status_is_that_of_check(claim, status, tmp_path, write_statements):
    assert (
        run(["report", str(write_statements({"name": "a", "claim": claim})), "--out", str(tmp_path)])
        == status
    )
    assert ("The gate is red" in (tmp_path / "README.md").read_text(encoding="utf-8")) == bool(status)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--format", "pdf"], "unknown format 'pdf'"),
        (["missing.toml"], "cannot read missing.toml"),
        (["--out", "file/under"], "is not a writable folder"),
        (["--out", ""], "out is empty"),
        (["--jobs", "0"], "jobs"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    assert run(["report", *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert list(contents(tmp_path)) == ["file"]
