"""The search proves private classes of many styles at their true cost, and at no less."""

import pytest
from verify_specimens import correct, varied

from ada_verify.notation import text
from ada_verify.verifying.program import PrivacyClaim
from ada_verify.verifying.proof.certificate import NoProof
from ada_verify.verifying.proof.certify import certify
from ada_verify.verifying.reading.classes import read_class
from ada_verify.verifying.reading.scope import scope_of

CLAIMS = {mechanism.__name__: (mechanism, *rest) for mechanism, *rest in varied.CLAIMS}
# These are quick, and between them they use most parts of the search.
QUICK = {"ClippedFirstByBranches", "BothHalves", "KeepsCounting", "OneRoundLate"}
NAMES = [pytest.param(name, marks=[pytest.mark.slow] * (name not in QUICK)) for name in CLAIMS]


def proved(mechanism, params, given, claim):
    units = {unit: claim[unit] for unit in ("epsilon", "delta", "rho") if unit in claim}
    scope = scope_of(params, [given] if given else [], claim.get("public", 0), claim.get("n"), claim.get("k"))
    asked = PrivacyClaim(**{unit: scope.formula(formula) for unit, formula in units.items()})
    return certify(read_class(mechanism, scope), asked if units else None)


@pytest.mark.parametrize("name", NAMES)
def test_a_private_class_is_proved(name):
    assert proved(*CLAIMS[name]).theorem.hypotheses == ()


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [*sorted(QUICK), "Centred", "CountsUp", "TwoTiers", "OneOfEach", "PublicFirstTen"]
)
def test_a_slightly_lower_claim_is_not_proved(name):
    mechanism, params, given, claim = CLAIMS[name]
    lower = {unit: f"0.99*({claim[unit]})" for unit in ("epsilon", "rho") if unit in claim}
    with pytest.raises(NoProof, match="the claim does not follow"):
        proved(mechanism, params, given, claim | lower)


@pytest.mark.parametrize(
    ("name", "best"),
    [
        ("BothHalves", "k/(scale*floor(n/2))"),
        pytest.param("TwoTiers", "3*cutoff*eps/2", marks=pytest.mark.slow),
        ("SharesItsRho", "rho"),
        pytest.param("LazyThreshold", "eps", marks=pytest.mark.slow),
        pytest.param("HalvesInTurn", "(k + 1)/(2*scale*floor(n/2))", marks=pytest.mark.slow),
        pytest.param("HoldoutThatFallsBack", "2*budget/(scale*(n - floor(n/2)))", marks=pytest.mark.slow),
    ],
)
def test_with_no_claim_the_least_is_found(name, best):
    mechanism, params, given, claim = CLAIMS[name]
    found = proved(mechanism, params, given, {"public": claim.get("public", 0)}).claim
    assert text(found.rho if "rho" in claim else found.epsilon) == best


def test_a_limit_that_may_be_negative_costs_nothing_there():
    found = proved(varied.SpendsDown, {"total": 1.0, "each": 0.25}, "each > 0, total > -5", {}).claim
    assert text(found.epsilon) == "max(0, total)"


SCALE, CALIBRATION = {"scale": 0.1}, {"eps": 0.5, "delta": 1e-6, "quota": 1}
SPARSE = {"epsilon": 2.0, "threshold": 0.5, "cutoff": 3}
ONE_ANSWER = {"epsilon": "eps", "delta": "delta"}
LEMMA_6 = {"epsilon": "k/(2*n^2*scale^2) + sqrt(2*k*log(1e6))/(n*scale)", "delta": "1e-6"}
COMPOSED = {"epsilon": "sqrt(2*k*log(1e6))/(n*scale) + k/(n*scale)*(exp(1/(n*scale)) - 1)", "delta": "1e-6"}
AT_SIZE = {"delta": "1e-6", "n": 100, "k": 10}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mechanism", "params", "given", "claim", "words"),
    [
        (varied.Calibrated, CALIBRATION, "0 < eps <= 1, 0 < delta < 1", ONE_ANSWER, "classical calibration"),
        (varied.Calibrated, CALIBRATION, "0 < eps <= 4", ONE_ANSWER, "order 1 + epsilon/(2 rho)"),
        (correct.Gaussian, SCALE, "scale > 0", LEMMA_6, "rho + 2 sqrt"),
        (correct.Laplace, SCALE, "scale > 0", COMPOSED, "rho + 2 sqrt"),
        (correct.Gaussian, SCALE, "", {"epsilon": "1.6", **AT_SIZE}, "order 17.2"),
        (correct.Sparse1, SPARSE, "epsilon > 0, cutoff >= 1", {"rho": "epsilon^2/2"}, "pure privacy"),
    ],
)
def test_a_claim_in_another_unit_is_converted(mechanism, params, given, claim, words):
    assert words in proved(mechanism, params, given, claim).conversion


@pytest.mark.parametrize(
    ("mechanism", "params", "given", "claim"),
    [
        # The classical calibration is too little noise at a large epsilon.
        (varied.Calibrated, CALIBRATION, "eps > 0, 0 < delta < 1", ONE_ANSWER),
        # The exact epsilon here is 1.37.
        (correct.Gaussian, SCALE, "", {"epsilon": "1.3", **AT_SIZE}),
    ],
)
def test_a_false_claim_of_epsilon_and_delta_is_not_proved(mechanism, params, given, claim):
    with pytest.raises(NoProof) as failure:
        proved(mechanism, params, given, claim)
    assert failure.value.step == "conversion"
    assert failure.value.provable.rho is not None


@pytest.mark.slow
@pytest.mark.parametrize(
    "claim", ["min(k, quota)/(2*n^2*scale^2)", "exp(quota/(2*n^2*scale^2)) - 1", "k/(2*n^2*scale^2)"]
)
def test_a_claim_need_not_have_the_form_that_the_search_finds(claim):
    certificate = proved(
        correct.GaussianQuota, {"scale": 0.25, "quota": 3}, "scale > 0, quota >= 0", {"rho": claim}
    )
    assert certificate.theorem.hypotheses == ()


def test_a_parameter_may_have_the_name_of_a_letter_in_the_lemmas(written):
    names = ["a", "b", "c", "d", "i", "j", "m", "p", "r", "s", "u", "w", "x", "z", "q", "A", "S"]
    members = f"""
    def __init__(self, sample, rng, scale, {", ".join(names)}):
        self.sample, self.rng, self.scale, self.shift = sample, rng, scale, {" + ".join(names)}
    """
    mechanism = written("return mean + noise + self.shift", members=members)
    params = {"scale": 0.25, **dict.fromkeys(names, 1.0)}
    given = ", ".join(f"{name} > 0" for name in params)
    assert text(proved(mechanism, params, given, {}).claim.epsilon) == "k/(n*scale)"
