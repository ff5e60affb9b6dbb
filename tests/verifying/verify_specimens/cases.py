"""61 claims about the specimens and the built-ins. `benchmarks/verify_cases.py` times them."""

from typing import NamedTuple

from ada_verify import mechanisms as built_in
from verify_specimens import correct, faulty, unreadable


class Case(NamedTuple):
    """`kind` is "true", "false", "unreadable" or "beyond the search". `options` are those of `verify`."""

    name: str
    kind: str
    mechanism: type
    options: dict


def case(kind, mechanism, game, name=None, **changes):
    params = {**game["params"], **changes.pop("params", {})}
    return Case(name or mechanism.__name__, kind, mechanism, {**game, **changes, "params": params})


LAPLACE = {"params": {"scale": 0.25}, "given": "scale > 0", "epsilon": "k/(n*scale)"}
GAUSS = {"params": {"scale": 0.25}, "given": "scale > 0", "rho": "k/(2*n**2*scale**2)"}
BUDGET = {"params": {"epsilon": 1.0, "each": 0.25}, "given": "epsilon > 0, each > 0", "epsilon": "epsilon"}
QUOTA = {
    "params": {"scale": 0.25, "quota": 3},
    "given": "scale > 0, quota >= 0",
    "rho": "quota/(2*n**2*scale**2)",
}
SPARSE = {
    "params": {"epsilon": 2.0, "threshold": 0.5, "cutoff": 3},
    "given": "epsilon > 0, cutoff >= 1, threshold == threshold",
    "epsilon": "epsilon",
}
HOLDOUT = {
    "params": {"threshold": 0.125, "sigma": 0.0625, "budget": 3},
    "given": "n >= 2, threshold >= 0, sigma > 0, budget >= 1",
    "epsilon": "2*budget/(sigma*(n - floor(n/2)))",
    "public": "floor(n/2)",
}
SIGMA = {"params": {"sigma": 0.25}, "given": "sigma > 0", "rho": "k/(2*n**2*sigma**2)"}
WEIGHTS = {
    "params": {"epsilon": 1.0, "delta": 0.01, "alpha": 0.25},
    "given": "epsilon > 0",
    "epsilon": "epsilon",
}
STEP = {"params": {"step": 0.125}, "given": "n >= 1", "epsilon": "1"}

CASES = [
    *(
        case("true", each, LAPLACE)
        for each in (correct.Laplace, correct.ClippedLaplace, correct.RoundedLaplace)
    ),
    case("true", correct.NoisyCount, LAPLACE, epsilon="k/scale"),
    *(case("true", each, GAUSS) for each in (correct.Gaussian, correct.ClippedRoundedGaussian)),
    case("true", correct.Budgeted, BUDGET),
    case("true", correct.GaussianQuota, QUOTA),
    *(
        case("true", each, SPARSE)
        for each in (
            correct.Sparse1,
            correct.Sparse2,
            correct.NumericSparse,
            correct.GapSparse,
            correct.AdaptiveSparse,
        )
    ),
    case("true", correct.Thresholdout, HOLDOUT),
    case("true", correct.NoisyMax, LAPLACE, epsilon="2*k/(n*scale)"),
    case("true", correct.Sparse4, SPARSE, "Sparse4, at its true epsilon", epsilon="(1 + 6*cutoff)/4*epsilon"),
    case(
        "true",
        faulty.HalfTheSample,
        LAPLACE,
        "HalfTheSample, at its true epsilon",
        given="scale > 0, n >= 2",
        epsilon="k/(floor(n/2)*scale)",
    ),
    case("true", built_in.Laplace, LAPLACE, "built-in laplace"),
    case("true", built_in.Gaussian, SIGMA, "built-in gaussian", params={"clip": True}),
    *(
        case("true", built_in.SparseVector, SPARSE, f"built-in sparse-vector {v}", params={"variant": v})
        for v in (1, 2)
    ),
    case("true", built_in.Thresholdout, HOLDOUT, "built-in thresholdout"),
    *(
        case("false", each, SPARSE)
        for each in (correct.Sparse3, correct.Sparse4, correct.Sparse5, correct.Sparse6)
    ),
    *(
        case("false", built_in.SparseVector, SPARSE, f"built-in sparse-vector {v}", params={"variant": v})
        for v in (3, 4, 5, 6)
    ),
    case("false", correct.Thresholdout, HOLDOUT, "Thresholdout, for training records too", public="0"),
    case("false", faulty.NoisyMaxWithScore, LAPLACE, epsilon="k/(n*scale)"),
    case("false", faulty.OneTooMany, BUDGET),
    case("false", correct.Laplace, LAPLACE, "Laplace, claimed 1% lower", epsilon="0.99*k/(n*scale)"),
    case("false", correct.Gaussian, GAUSS, "Gaussian, claimed 1% lower", rho="0.99*k/(2*n**2*scale**2)"),
    case("false", correct.Budgeted, BUDGET, "Budgeted, claimed 1% lower", epsilon="0.99*epsilon"),
    *(
        case("false", each, LAPLACE)
        for each in (
            faulty.ReusedNoise,
            faulty.RoundedFirst,
            faulty.RaisesOnZero,
            faulty.LeaksByType,
            faulty.RareLeak,
        )
    ),
    case("false", faulty.HalfTheSample, LAPLACE, given="scale > 0, n >= 2"),
    case("false", correct.Gaussian, LAPLACE, "Gaussian, claimed pure"),
    case("false", faulty.LateLeak, QUOTA),
    case("false", faulty.GaussianSparse, GAUSS, rho="5/(2*n**2*scale**2)"),
    case("beyond the search", correct.StreamingMax, LAPLACE, epsilon="2/(n*scale)"),
    case("true", correct.ScaledAfterwards, LAPLACE),
    *(
        case("unreadable", each, LAPLACE)
        for each in (
            unreadable.ScaleFromData,
            unreadable.DividesByMean,
            unreadable.WritesGlobal,
            unreadable.Prints,
            unreadable.FiltersRecords,
            unreadable.KeepsQuery,
            unreadable.OtherGenerator,
            unreadable.ReturnsSelf,
            unreadable.Hooked,
            unreadable.AddsTruths,
            unreadable.Unbound,
            unreadable.Rejects,
        )
    ),
    case("unreadable", built_in.MultiplicativeWeights, WEIGHTS, "built-in multiplicative-weights"),
    case("unreadable", built_in.Ladder, STEP, "built-in ladder"),
]
