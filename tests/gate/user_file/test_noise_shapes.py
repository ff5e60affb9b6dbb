"""What a mechanism table proves of `Logistic` and `Density` noise, against quadrature."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import stats
from written_tables import EXAMPLE, bounds_for, number

from ada_verify.gate.user_file.entries import MechanismEntry
from ada_verify.gate.user_file.half_noise import with_half_the_noise
from ada_verify.gate.user_file.meanings import FileNames
from ada_verify.gate.user_file.noise_scales import placed
from ada_verify.kernel.terms import as_term, variable
from ada_verify.notation import text
from ada_verify.proofs import log_densities

slow = pytest.mark.slow
GRID = np.sinh(np.linspace(-12, 12, 40_001))


def noise_of(written):
    return FileNames({}).table(MechanismEntry(name="m", noise=written)).noise


@pytest.mark.parametrize(
    ("body", "centre", "scale", "over"),
    [
        ("exp(-abs(x - a)/b)", "a", "b", "b"),
        ("exp(-x^2/(2*v))", "0", "sqrt(v)", "v"),
        ("A/(c^2 + x^2)", "0", "c", "c"),
        ("exp(-eps*n*abs(x))", "0", "1/(eps*n)", "eps"),
        ("1/cosh(x/0.01)", "0", "0.01", None),
        ("exp(-x^2/0)", "0", "1", None),
    ],
)
def test_the_centre_and_the_scale_are_read_from_the_body(body, centre, scale, over):
    noise = noise_of(f"Density({body}, x)")
    assert [text(each) for each in placed(noise)[1:]] == [centre, scale]
    assert noise.over == (over and variable(over))


def require_true_and_near(found, law):
    """The noise has the scale 1/2. Neighbouring samples of 4 records have means 1/4 apart."""
    game = {"n": 4, "k": 50, "b": Fraction(1, 2)}
    inner = GRID[abs(GRID) < 200]
    loss = law.logpdf(inner) - law.logpdf(inner + 1 / 4)
    kl = 50 * np.trapezoid(loss * law.pdf(inner), inner)
    assert kl <= number(found["kl"], **game) <= 2.1 * kl
    pure = number(found["epsilon"], delta=Fraction(1, 10**99), **game)
    assert 50 * loss.max() <= pure * (1 + 1e-9) <= 55 * loss.max()
    sizes = GRID[GRID >= 0]
    largest = np.trapezoid(1 - (1 - 2 * law.sf(sizes)) ** 50, sizes)
    assert largest <= number(found["error"], **game) - number(found["gap"], **game) <= 2 * largest
    assert 1 - (1 - 2 * law.sf(number(found["tail"], beta=Fraction(1, 20), **game))) ** 50 <= 1 / 20


@slow
def test_student_noise_has_true_bounds_though_its_mass_has_no_closed_form():
    found = bounds_for("Density((1 + x^2/(3*b^2))^(-2), x)", "b > 0")
    assert {result.verdict for result in found.values()} == {"proved"}
    require_true_and_near(found, stats.t(3, scale=0.5))


@slow
def test_logistic_noise_has_true_bounds_and_its_code_is_measured_against_them(checked, tmp_path):
    (tmp_path / "mine.py").write_text(
        (EXAMPLE / "mine.py").read_text().replace("laplace(0, self.b)", "logistic(0, self.b / 2)")
    )
    table = (EXAMPLE / "mine.toml").read_text().replace("Laplace(0, b)", "Logistic(0, b)")
    claims = checked(table)
    assert {claim.verdict for claim in claims.values()} == {"proved"}
    assert [name for name, claim in claims.items() if not claim.ok] == ["mine-kl"]  # It has half the noise.
    require_true_and_near({name[5:]: claim for name, claim in claims.items()}, stats.logistic(scale=0.5))


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("(x^2 - 1)*exp(-x^2)", "its body is negative somewhere"),
        ("exp(-x^2)*log(x)", "its body is undefined somewhere"),
        ("exp(-x)", "finite mass"),
        ("1/(1 + abs(x))", "finite mass"),
        ("max(0, 1 - x^2)", "the KL divergence of a single round is infinite"),
        ("x^2*exp(-x^2)", "its density is 0 at a point"),
        ("c*exp(-abs(x))", "the factor c, which may not be positive"),
        ("exp(-abs(x)/s)", "the scale s may not be positive"),
        pytest.param("exp(-x^4)", "neither the slope nor the curvature", marks=slow),
    ],
)
def test_a_body_without_bounds_says_why(body, reason):
    found = bounds_for(f"Density({body}, x)").values()
    assert {(each.verdict, reason in each.reason) for each in found} == {("undecided", True)}


@slow
def test_a_wrong_guess_at_the_steepness_proves_nothing(monkeypatch):
    monkeypatch.setattr(log_densities.LogDensity, "steepness", as_term(Fraction(9, 10)))
    assert {each.verdict for each in bounds_for("Density(exp(-abs(x)), x)").values()} == {"undecided"}


def test_the_twin_of_a_density_draws_half_its_noise():
    twin = with_half_the_noise(noise_of("Density(1/(c^2 + x^2), x)"), {variable("c"): as_term(3)})
    levels, quantiles = twin.keywords["levels"], twin.keywords["quantiles"]
    assert levels == pytest.approx(stats.cauchy(scale=1.5).cdf(quantiles), abs=1e-4)
