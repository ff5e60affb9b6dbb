"""What a mechanism table proves of normal and Laplace noise, and why other named noise has no bounds."""

import math
from fractions import Fraction

import pytest
from written_tables import MECHANISM, bounds_for, number, statement

from ada_verify import bounds
from ada_verify.gate.user_file import noise_bounds
from ada_verify.gate.user_file.entries import MechanismEntry
from ada_verify.gate.user_file.meanings import FileNames
from ada_verify.kernel.precision import working_precision
from ada_verify.kernel.sorts import KernelError
from ada_verify.proofs.rules.logic import suppose
from ada_verify.proofs.search.numeric import BITS

slow = pytest.mark.slow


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
@pytest.mark.parametrize(
    ("noise", "given"), [("Laplace(0, b)", ["b > 0"]), ("Density(exp(-n*abs(x)), x)", [])]
)
def test_a_wrong_guess_at_the_best_value_is_not_accepted(noise, given, monkeypatch):
    table = FileNames({}).table(MechanismEntry(name="m", noise=noise, given=given))
    with working_precision(BITS), suppose(alone=True):
        proofs = noise_bounds._Proofs(table.noise)
        best_scale = proofs._best_scale()
        monkeypatch.setattr(proofs, "_best_scale", lambda: best_scale)
        proofs._best()
        monkeypatch.setattr(noise_bounds, "simplest", lambda term: 2 * term)
        with pytest.raises(KernelError, match="cannot show"):
            proofs._best()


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
