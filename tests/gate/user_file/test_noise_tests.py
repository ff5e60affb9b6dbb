"""Generated analysts against the target of a mechanism table."""

from functools import partial

import pytest
from written_tables import EXAMPLE

from ada_verify import report
from ada_verify.cli.main import run
from ada_verify.gate.user_file.noise_tests import NoiseTests
from ada_verify.mechanisms import Laplace

slow = pytest.mark.slow


@slow
def test_the_example_is_green_and_the_readme_shows_its_bounds(capsys):
    assert run(["check", str(EXAMPLE / "mine.toml"), "--jobs", "1"]) == 0
    readme = (EXAMPLE.parents[1] / "README.md").read_text(encoding="utf-8")
    derived = [
        line for line in capsys.readouterr().out.splitlines() if ": " in line and line.startswith("mine-")
    ]
    assert len(derived) == 6
    assert all(line in readme for line in derived)


@slow
@pytest.mark.parametrize(("factor", "failing"), [(0.8, ["mine-kl"]), (1.5, ["mine-error"])])
def test_too_little_noise_and_too_much_turn_the_gate_red(checked, tmp_path, factor, failing):
    (tmp_path / "mine.py").write_text(
        (EXAMPLE / "mine.py").read_text().replace("0, self.b", f"0, {factor} * self.b")
    )
    claims = checked((EXAMPLE / "mine.toml").read_text())
    assert {claim.verdict for claim in claims.values()} == {"proved"}
    assert [name for name, claim in claims.items() if not claim.ok] == failing


@slow
@pytest.mark.parametrize(("kind", "twin", "bound"), [("epsilon", 0.04, 2), ("tail", 1, 1.59)])
def test_the_tests_of_epsilon_and_the_tail_fail_a_broken_twin(kind, twin, bound):
    """The bounds are those of the example, whose scale is 0.1."""
    (task,) = NoiseTests("mine", 20, 4, {kind: bound}).tasks(seed=0, false_alarm=1e-4)
    result = task(partial(Laplace, scale=twin))
    assert (result.claim, result.measurement.passed) == (f"mine-{kind}", False)


@slow
def test_a_game_in_which_half_the_noise_would_pass_is_not_green(checked, tmp_path):
    (tmp_path / "mine.py").write_text((EXAMPLE / "mine.py").read_text())
    claims = checked((EXAMPLE / "mine.toml").read_text().replace("b = 0.1", "b = 0.005"))
    assert [(name, claim.verdict) for name, claim in claims.items() if not claim.ok] == [
        ("mine-test", "undecided")
    ]


@slow
def test_the_report_shows_derivations_measurements_and_a_plot(checked, tmp_path):
    assert report(EXAMPLE / "mine.toml", out=tmp_path / "out", format="markdown,html,latex", jobs=1).ok
    page = (tmp_path / "out" / "index.html").read_text(encoding="utf-8")
    assert all(
        words in page for words in ("antiderivative", "Test mine-transcript-kl", "Error against noise")
    )
