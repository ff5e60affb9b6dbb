"""Files whose tables build on each other: lemmas, derived names, assumptions, mechanisms and audits."""

import json
import math
from fractions import Fraction
from functools import partial
from pathlib import Path

import pytest

from ada_verify import InputError, bounds, check, report
from ada_verify.auditing.saved_file import save
from ada_verify.cli.main import run
from ada_verify.gate.results import summary
from ada_verify.gate.user_file import noise_bounds, sequence
from ada_verify.gate.user_file.entries import MechanismEntry
from ada_verify.gate.user_file.meanings import FileNames
from ada_verify.gate.user_file.noise_tests import NoiseTests
from ada_verify.gate.user_file.parameters import evaluated, numbers_in
from ada_verify.gate.user_file.statements_file import UsersFile
from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.terms import as_term, variable
from ada_verify.mechanisms import Laplace
from ada_verify.notation.reading.parser import parse
from ada_verify.proofs.statements import api, judge
from ada_verify.targets.loading import Target

EXAMPLE = Path(__file__).parents[3] / "examples" / "laplace_noise"
slow = pytest.mark.slow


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


def statement(name, claim, given=(), **more):
    keys = {"name": name, "claim": claim, "given": list(given), **more}
    return "[[statement]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


@slow
def test_a_proved_statement_is_used_at_other_arguments(tmp_path):
    text = statement("lemma", "exp(x) <= 1 + x + x^2", ["x <= 1"])
    text += statement(
        "main", "exp(a*b) + exp(-a*b) <= 2 + 2*a^2*b^2", ["0 <= a <= 1", "0 <= b <= 1"], uses=["lemma"]
    )
    text += statement("fixed", "exp(t/2) <= 1 + t/2 + t^2/4", ["t <= 2"], uses=["lemma(x = t/2)"])
    text += statement("beyond", "exp(2*t) <= 1 + 2*t + 4*t^2", ["t <= 1"], uses=["lemma"])
    (tmp_path / "paper.toml").write_text(text)
    main, fixed, beyond = (
        judge.judge_here(each, 2) for each in UsersFile(tmp_path / "paper.toml").file.problems[1:]
    )
    assert (main.verdict, main.rests_on, fixed.verdict, beyond.verdict) == ("proved", (), "proved", "refuted")
    assert any(step.why.startswith("by lemma at x = ") for step in main.outline.steps)


def test_what_uses_a_false_or_conditional_statement_is_not_proved(checked):
    claims = checked(
        statement("false", "x <= 0")
        + statement("on-false", "x^2 >= 0", uses=["false"])
        + statement("cited", "kl <= t^2", assumed=True)
        + statement("first", "kl <= t", ["0 <= t <= 1"], uses=["cited"])
        + statement("second", "kl <= 1", ["0 <= t <= 1"], uses=["first"])
    )
    assert [claim.verdict for claim in claims.values()] == [
        "refuted",
        "undecided",
        "assumed",
        "conditional",
        "conditional",
    ]
    assert claims["second"].rests_on == ("cited",)


OPTIMUM = '[[derive]]\nname = "best"\nminimise = "x^2 - 2*a*x"\nover = "x"\ngiven = ["x >= 0", "a >= 0"]\n'


def test_a_derived_name_stands_for_its_result_only_where_that_holds(checked):
    claims = checked(
        OPTIMUM
        + '[[derive]]\nname = "one-mean"\nvalue = "E[X for X ~ Exponential(b)]"\ngiven = "b > 0"\n'
        + statement("inside", "best + best_at^2 + one-mean = b", ["a >= 1", "b > 0"])
        + statement("outside", "best = -a^2")
        + statement("circular", "a >= 0", ["best_at >= 0"])
        + '[[derive]]\nname = "1.2"\nvalue = "100"\n'
        + statement("a-number", "1.2 > 10")
    )
    assert (claims["best"].value, claims["best"].at, claims["one-mean"].value) == ("-a^2", "a", "b")
    assert (claims["inside"].verdict, claims["outside"].verdict) == ("proved", "undecided")
    assert (claims["circular"].verdict, claims["a-number"].verdict) == ("undecided", "refuted")
    assert "best was derived for a >= 0" in claims["outside"].detail


@pytest.mark.parametrize(
    ("assumption", "its_range", "verdicts"),
    [
        ("exp(t) - 1 <= t", ["0 <= t <= 1"], ("refuted", "undecided")),
        ("exp(t) <= 1 + t", [], ("refuted", "undecided")),
        ("kl^2 <= t - 1/2", ["0 <= t <= 1"], ("refuted", "undecided")),
        ("t <= 1/2", [], ("assumed", "undecided")),
        ("kl^2 <= 1/2 - t", [], ("assumed", "undecided")),
        ("kl <= t*(exp(t) - 1)", [], ("assumed", "conditional")),
        ("kl <= 2*t^2", ["kl >= 0", "t >= 0"], ("assumed", "conditional")),
    ],
)
def test_an_assumption_that_cuts_a_stated_range_is_reported_with_a_point(
    checked, assumption, its_range, verdicts
):
    claims = checked(
        statement("a", assumption, its_range, assumed=True)
        + statement("b", "kl <= 2*t^2", ["0 <= t <= 1"], uses=["a"])
    ).values()
    assert tuple(claim.verdict for claim in claims) == verdicts
    assert any(claim.witness and "t" in claim.witness for claim in claims) == ("undecided" in verdicts)


def test_a_sliver_cut_from_the_end_of_a_range_is_found(checked):
    claims = checked(
        statement("a", "x*t >= 1e-9 and x <= 1", [], assumed=True)
        + statement("b", "t >= 1e-9", ["t > 0"], uses=["a"])
    )
    assert claims["b"].verdict == "undecided"


def bounds_for(noise, *given):
    table = FileNames({}).table(MechanismEntry(name="m", noise=noise, given=list(given)))
    return {result.name[2:]: result for result in noise_bounds.results(table.noise)}


def number(result, **values):
    return evaluated(
        parse(result.value, "number").term, {variable(x): as_term(value) for x, value in values.items()}
    )


@slow
def test_laplace_noise_with_its_scale_written_by_epsilon():
    found = bounds_for("Laplace(0, 1/(n*eps))", "0 < eps <= 1")
    assert {result.verdict for result in found.values()} == {"proved"}
    kl = 4 * (1 + math.exp(-1) - 1)
    assert number(found["kl"], n=20, k=4, eps=1) == pytest.approx(kl)
    assert number(found["error"], n=20, k=4, eps=1) == pytest.approx(
        (1 + math.log(4)) / 20 + math.sqrt(kl / 2)
    )
    assert number(found["best"], n=20, k=4) == pytest.approx(math.sqrt((1 + math.log(4)) / 20))
    assert number(found["epsilon"], n=20, k=4, eps=1, delta=Fraction(1, 100)) == 4
    many = {"n": 20, "k": 400, "eps": Fraction(1, 10)}
    epsilon = 2 + 2 * math.sqrt(2 * math.log(100))
    assert number(found["epsilon"], delta=Fraction(1, 100), **many) == pytest.approx(epsilon)
    tail = (1 + math.log(2000)) / 2 + epsilon / 2 + 1 / 20
    assert number(found["tail"], beta=Fraction(1, 5), **many) == pytest.approx(tail)
    assert found["best"].outline.given[-1].text.endswith("<= 1")


@slow
def test_normal_noise_gives_the_built_in_bounds():
    found = bounds_for("Normal(0, sqrt(v))", "v > 0")
    game = {"n": 30, "k": 5}
    assert number(found["kl"], v=4, **game) == pytest.approx(bounds.transcript_kl(sigma=2, **game))
    assert number(found["gap"], v=4, **game) == pytest.approx(bounds.generalisation(sigma=2, **game))
    whole = bounds.gaussian_max(k=5, sigma=2) + bounds.generalisation(sigma=2, **game)
    assert number(found["error"], v=4, **game) == pytest.approx(whole)
    assert number(found["best"], **game) == pytest.approx(math.sqrt(5) / (60 * math.sqrt(2 * math.log(10))))
    epsilon = bounds.transcript_epsilon(sigma=2, delta=0.01, **game)
    assert number(found["epsilon"], v=4, delta=Fraction(1, 100), **game) == pytest.approx(epsilon)
    tail = 2 * math.sqrt(2 * math.log(10 / 0.3)) + epsilon / 2 + 1 / 30
    assert number(found["tail"], v=4, beta=Fraction(3, 10), **game) == pytest.approx(tail)


@pytest.mark.parametrize(
    ("noise", "reason"),
    [
        ("Uniform(-a, a)", "KL divergence of a single round is infinite"),
        ("Bernoulli(p)", "offset from the grid tells the samples apart, and the KL divergence"),
        ("Exponential(s)", "KL divergence of a single round is infinite"),
        ("Laplace(0, b)", "may not be positive"),
    ],
)
def test_noise_without_a_bound_says_why(noise, reason):
    assert all(each.verdict == "undecided" and reason in each.reason for each in bounds_for(noise).values())


def test_a_parameter_that_moves_the_mean_too_has_no_best_value():
    table = FileNames({}).table(MechanismEntry(name="m", noise="Laplace(100*b, b)", given=["b > 0"]))
    with pytest.raises(KernelError, match="none is best"):
        noise_bounds._Proofs(table.noise)._best()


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
def test_the_report_shows_derivations_measurements_and_a_plot(checked, tmp_path):
    assert report(EXAMPLE / "mine.toml", out=tmp_path / "out", format="markdown,html,latex", jobs=1).ok
    page = (tmp_path / "out" / "index.html").read_text(encoding="utf-8")
    assert all(
        words in page for words in ("antiderivative", "Test mine-transcript-kl", "Error against noise")
    )


AUDIT = '[[audit]]\ntarget = "gaussian"\nn = 20\nk = 2\nparams = { sigma = 0.05 }\ncalls = 60000\n'


@slow
def test_an_audit_takes_its_claim_as_a_formula(checked):
    claims = checked(
        '[[derive]]\nname = "one"\nvalue = "KL(Normal(0, sigma), Normal(1/n, sigma))"\n'
        + 'given = "sigma > 0, n > 0"\n'
        + f'{AUDIT}kl = "k*one"\n{AUDIT}name = "tight"\nkl = "one/2"\n'
    )
    assert [(claims[name].verdict, claims[name].value) for name in ("audit-1", "tight")] == [
        ("passed", "kl = 1"),
        ("violated", "kl = 0.25"),
    ]


MECHANISM = '[[mechanism]]\nname = "m"\nnoise = "Laplace(0, b)"\ngiven = "b > 0"\n'
TARGET = 'target = "laplace"\nn = 20\nk = 4\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[derive]]\nname = "a"\nminimise = "x^2"\n', "minimise or maximise with over"),
        (OPTIMUM.replace('over = "x"', 'over = "y"'), "unknown variable to optimise over"),
        (OPTIMUM + statement("a", "x > 0", uses=["best(z = 1)"]), "unknown variable of best"),
        (OPTIMUM + statement("b", "sum(best, a, -1, -1) = -1"), "only under its own conditions"),
        (OPTIMUM + OPTIMUM.replace('"best"', '"best_at"'), "has a meaning in formulas already"),
        (MECHANISM + "nois = 1", "mechanism 1: unknown key 'nois'"),
        (MECHANISM.replace("Laplace(0, b)", "b"), "a distribution is needed"),
        (MECHANISM + 'target = "laplace"', "needs n and k"),
        (MECHANISM + TARGET, "b has no value"),
        (MECHANISM + TARGET + "params = { b = -1 }", "break the condition b > 0"),
        (MECHANISM + statement("m-kl", "1 < 2"), "has this name"),
        (MECHANISM + statement("a", "m-rho <= 1"), "unknown name 'm-rho'"),
        (statement("a", "best <= 1") + OPTIMUM, "must come before"),
        (MECHANISM + AUDIT + 'kl = "m-rho"', "unknown name 'm-rho'"),
        (OPTIMUM + AUDIT + 'kl = "best(k + 1)"', "takes no argument"),
        (statement("a\nb  proved", "1 < 0"), "control character"),
        (
            statement("a", "x > 0", expect="refuted") + statement("b", "x > 1", uses="a"),
            "expected to be refuted",
        ),
        (statement("a", "x > 0", expect="false"), "expect: Input should be 'proved' or 'refuted'"),
        (statement("a", "x > 0", assumed=True, hints="x > 1"), "has no hints"),
        (statement("a", "x > 0", hints="x >"), "cannot read 'x >'"),
        (
            statement("a", "y_1 >= 0", assumed=True) + statement("b", "sum(y_i, i, 1, 1) >= 0", uses=["a"]),
            "no term of the sequence y",
        ),
        ('[[statement]]\nname = "a"\nclaim = "x \\le 1"', "single quotes"),
        (AUDIT + 'kl = "k*c"', "c has no value"),
        (AUDIT + "kl = 1\nclals = 1", "unknown key 'clals'"),
    ],
    ids=lambda value: value[-20:],
)
def test_bad_tables(checked, text, message):
    with pytest.raises(InputError, match=message):
        checked(text)


@slow
def test_epsilon_and_the_tail_keep_clear_of_a_delta_or_beta_in_the_noise(checked):
    game = ["n = 10", "k = 1", "beta = 1", "delta = 2"]
    claims = checked(
        '[[mechanism]]\nname = "m"\nnoise = "Laplace(delta, beta)"\ngiven = "beta > 0, delta > 1"\n'
        + statement("inside", "m-epsilon <= 1/10", [*game, "0 < delta' < 1"])
        + statement("outside", "m-epsilon <= 1/10", game)
    )
    assert (claims["inside"].verdict, claims["outside"].verdict) == ("proved", "undecided")
    assert claims["m-tail"].value.startswith("abs(delta) + beta*(1 + log(k/beta'))")
    assert claims["m-tail"].given[-2:] == ("beta' > 0", "beta' < 1")
    assert "at most beta'," in claims["m-tail"].statement


def test_a_files_own_names_come_first_and_an_undecided_tail_is_not_red(checked, monkeypatch):
    monkeypatch.setattr(noise_bounds, "results", lambda _: ())
    claims = checked(
        MECHANISM + statement("m-epsilon", "1 < 2") + statement("variable", "m_tail > 1", ["m_tail > 2"])
    )
    assert (claims["m-epsilon"].statement, claims["variable"].verdict) == ("1 < 2", "proved")
    assert claims["m-tail"].verdict == "undecided"
    assert [name for name, claim in claims.items() if not claim.ok] == ["m-kl", "m-gap", "m-error", "m-best"]


def test_an_audits_own_delta_is_that_of_its_formula():
    values = numbers_in({"delta": 0.5, "beta": 0.25, "params": {"beta": 2}})
    expected = {"delta": Fraction(1, 2), "delta'": Fraction(1, 2), "beta": 2, "beta'": Fraction(1, 4)}
    assert values == {variable(name): as_term(value) for name, value in expected.items()}


def test_an_audit_table_overwrites_only_a_saved_audit(tmp_path):
    (tmp_path / "paper.toml").write_text(AUDIT + 'kl = 1\nsave = "package.json"')
    (tmp_path / "package.json").write_text('{"name": "mine"}')
    with pytest.raises(InputError, match=r"would overwrite package\.json"):
        UsersFile(tmp_path / "paper.toml")
    save(tmp_path / "package.json", "tables", Target("laplace"), None, {})
    assert UsersFile(tmp_path / "paper.toml").file.code_tables[0].name == "audit-1"


def test_a_known_counterexample_is_green_only_while_it_is_one(checked):
    claims = checked(
        statement("slip", "x^2 >= x", expect="refuted") + statement("mended", "x^2 >= 0", expect="refuted")
    )
    assert [(claim.verdict, claim.ok) for claim in claims.values()] == [("refuted", True), ("proved", False)]
    assert claims["slip"].witness
    assert claims["mended"].detail == "it was expected to be refuted"


def test_a_hint_is_proved_and_then_used(checked, tmp_path):
    claims = checked(
        statement("hinted", "exp(x^2) + exp(y) >= 2 + y", hints=["exp(t) >= 1 + t"])
        + statement("misled", "x^2 >= 0", hints=["x >= 0"])
        + statement("false", "x^2 >= x", hints=["x^2 >= 0"])
        + statement("later", "exp(x^2) + exp(3) >= 5", uses=["hinted(y = 3)"])
    )
    assert [each.verdict for each in claims.values()] == ["proved", "undecided", "refuted", "proved"]
    assert claims["misled"].detail.startswith("the hint x >= 0 is refuted at x = -")
    steps = judge.judge_here(UsersFile(tmp_path / "paper.toml").file.problems[0], 1).outline.steps
    assert "by hint 1 at t = y" in [step.why for step in steps]


@slow
def test_sequences_in_lemmas_hints_and_assumptions(checked):
    keys = {"given": ["0 <= eps_i <= 1", "k >= 1"], "integer": "k"}
    total, squares = (f"sum({term}, i, 1, k)" for term in ("eps_i", "eps_i^2"))
    claims = checked(
        statement("cited", f"loss <= {squares}", assumed=True, **keys)
        + statement("lemma", f"{squares} <= {total}", hints=["eps_i^2 <= eps_i"], **keys)
        + statement("main", f"loss <= {total}", uses=["cited", "lemma"], **keys)
        + statement("too-much", f"loss <= {total}/2", uses=["cited"], **keys)
        + statement("wrong", f"{total} <= 1", assumed=True, **keys)
    )
    assert [claim.verdict for claim in claims.values()] == [
        "assumed",
        "proved",
        "conditional",
        "refuted",
        "refuted",
    ]


TOP = """
[[derive]]
name = "top"
maximise = "1 + 2*a*s - s^2"
over = "s"
given = ["s >= 0", "a > 0"]
"""


@slow
def test_a_mechanism_hands_on_the_conditions_of_the_names_in_its_noise(checked):
    claims = checked(
        TOP
        + '[[mechanism]]\nname = "m"\nnoise = "Normal(0, j*top)"\ngiven = ["j > 0"]\nover = "j"\n'
        + statement("outside", "m-kl <= k/(200*n^2)", ["a <= -3", "j = 1", "n >= 1", "k >= 1"])
        + statement("inside", "m-kl <= k/(200*n^2)", ["a >= 3", "j = 1", "n >= 1", "k >= 1"])
    )
    assert (claims["outside"].verdict, claims["inside"].verdict) == ("undecided", "proved")
    assert "a > 0" in claims["outside"].detail


@slow
def test_a_mechanisms_results_keep_its_conditions_and_are_printed_with_them(checked, tmp_path):
    one_round = ["n = 1", "k = 1"]
    claims = checked(
        '[[mechanism]]\nname = "capped"\nnoise = "Laplace(0, b)"\ngiven = "0 < b <= 0.01"\n'
        + statement("outside", "capped-best > 0.7", one_round)
        + statement("inside", "capped-best > 0.007", ["n = 10000", "k = 1"])
        + statement("fraction", "capped-kl >= 0", ["n = 1.5", "k = 1", "b = 0.01"])
        + statement("any-game", "capped-kl <= k/(2*n^2*b^2)", ["n >= 1", "k >= 1", "0 < b <= 0.001"])
    )
    verdicts = [claims[name].verdict for name in ("outside", "inside", "fraction", "any-game")]
    assert verdicts == ["undecided", "proved", "undecided", "proved"]
    assert "<= 0.01; add that condition" in claims["outside"].detail
    assert claims["capped-best"].given[-2:] == ("capped-best > 0", "capped-best <= 0.01")
    assert claims["capped-kl"].given[-2:] == ("b > 0", "b <= 0.01")
    assert claims["capped-kl"].statement.endswith("with Laplace(0, b) noise")


def test_check_shows_each_claim_as_it_was_read(checked, tmp_path):
    checked(OPTIMUM + statement("low", "2best ≤ a/2 + ½", ["a in [1, 2)"]))
    result = check(tmp_path / "paper.toml", jobs=1)
    assert [(claim["statement"], claim["given"]) for claim in result.to_json()["claims"]] == [
        ("the minimum of x^2 - 2*a*x over x", ["x >= 0", "a >= 0"]),
        ("2*(-a^2) <= a/2 + 1/2", ["a >= 1", "a < 2"]),
    ]
    assert (
        "best: -a^2, at a\n  for the minimum of x^2 - 2*a*x over x\n  given x >= 0, a >= 0\n"
        "low: 2*(-a^2) <= a/2 + 1/2\n  given a >= 1, a < 2\n"
    ) in summary(result)


def test_a_condition_may_come_before_those_that_define_its_derived_name(checked):
    least = '[[derive]]\nname = "least"\nminimise = "a/s + s"\nover = "s"\ngiven = ["s > 0", "a > 0"]\n'
    assert checked(least + statement("b", "y >= 0", ["y = least", "a > 0"]))["b"].verdict == "proved"


def test_an_assumption_about_a_divergent_integral_is_not_taken_on_trust(checked):
    assert not checked(statement("a", "integral(1/x, x, 0, 1) <= 5", assumed=True))["a"].ok


@slow
def test_params_must_meet_a_condition_that_has_a_derived_name(checked, tmp_path):
    (tmp_path / "mine.py").write_text((EXAMPLE / "mine.py").read_text())
    table = (EXAMPLE / "mine.toml").read_text().partition("\n")[2].replace('"b > 0"', '"b >= least"')
    with pytest.raises(InputError, match="the params break the condition"):
        checked('[[derive]]\nname = "least"\nminimise = "1/s + s"\nover = "s"\ngiven = ["s > 0"]\n' + table)


@slow
def test_a_game_in_which_half_the_noise_would_pass_is_not_green(checked, tmp_path):
    (tmp_path / "mine.py").write_text((EXAMPLE / "mine.py").read_text())
    claims = checked((EXAMPLE / "mine.toml").read_text().replace("b = 0.1", "b = 0.005"))
    assert [(name, claim.verdict) for name, claim in claims.items() if not claim.ok] == [
        ("mine-test", "undecided")
    ]
