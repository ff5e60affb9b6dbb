"""Broken promises, each with the shrunk analyst that an audit once found. Reports replay those analysts.

`python -m ada_verify.reporting.experiments.gallery` searches for them again.
"""

from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ada_verify.auditing.api import audit
from ada_verify.auditing.command_line import command_line
from ada_verify.auditing.replay import replay
from ada_verify.auditing.results import AuditResult
from ada_verify.mechanisms import naive
from ada_verify.reporting.findings import Estimate, Exhibit
from ada_verify.stats.betting import proportion_interval

_FOLDER = Path(__file__).parent / "counterexamples"


@dataclass(frozen=True)
class Specimen:
    """`options` are those of `audit`."""

    name: str
    title: str
    fault: str
    target: str
    params: dict[str, Any]
    options: dict[str, Any]

    @property
    def command(self) -> str:
        return command_line("audit", self.target, {"params": self.params, **self.options})

    def search(self) -> None:
        with chdir(_FOLDER):
            _require_violation(
                audit(self.target, params=self.params, save=f"{self.name}.json", **self.options)
            )

    def exhibit(self, seed: int) -> Exhibit:
        # A saved file may name only built-ins and the user's own code, so the target is given again.
        replayed = replay(_FOLDER / f"{self.name}.json", target=self.target, seed=seed)
        (claim,) = _require_violation(replayed).claims
        runs = claim.runs // len(claim.frequencies)
        return Exhibit(
            self.name,
            self.title,
            self.fault,
            self.command,
            claim.statement,
            claim.samples or "",
            claim.analyst or "",
            (claim.event or "").partition("\n(in one run")[0],
            tuple(
                Estimate(f, *proportion_interval(round(f * runs), runs, false_alarm=0.05))
                for f in claim.frequencies
            ),
            runs,
            claim.lower_bound,
        )


def _require_violation(result: object) -> AuditResult:
    if not isinstance(result, AuditResult) or result.verdict != "violated":
        raise AssertionError("the analyst does not break the promise")
    return result


def _sparse_vector(variant: int, title: str, fault: str) -> Specimen:
    return Specimen(
        f"sparse-vector-{variant}",
        title,
        f"Variant {variant} of Lyu, Su and Li (2017). {fault}",
        "sparse-vector",
        {"epsilon": 1, "threshold": 0.5, "cutoff": 1, "variant": variant},
        {"n": 100, "k": 10, "epsilon": 1},
    )


def _foreseeable_noise(name: str, mechanism: type, title: str, fault: str) -> Specimen:
    options = {"n": 1000, "k": 200, "alpha": 0.5, "beta": 0.05}
    return Specimen(name, title, fault, _name_of(mechanism), {"sigma": 0.03}, options)


def _name_of(mechanism: type) -> str:
    return f"{mechanism.__module__}:{mechanism.__name__}"


SPECIMENS = (
    Specimen(
        "exact-answers",
        "Exact answers overfit",
        "The error claimed is over twice Hoeffding's bound for queries fixed in advance.",
        "empirical",
        {},
        {"n": 1000, "k": 500, "alpha": 0.15, "beta": 0.05},
    ),
    _foreseeable_noise(
        "one-draw",
        naive.OneDraw,
        "One draw of noise for all answers",
        "The answer to a constant query shows the noise, and every later answer is then exact.",
    ),
    _foreseeable_noise(
        "fixed-seed",
        naive.FixedSeed,
        "Noise from a fixed seed",
        "Every run has the same noise, so an analyst can learn it beforehand on a sample of their own.",
    ),
    _foreseeable_noise(
        "whole-counts",
        naive.WholeCounts,
        "Whole-number noise on queries that are no counts",
        "The noise leaves the fractional part of a query's total exact.",
    ),
    Specimen(
        "rounded-leaderboard",
        "A leaderboard that only rounds its scores",
        "Rounding to five digits hides nothing about 1,000 labels.",
        "rounded",
        {"digits": 5},
        {"n": 1000, "k": 500, "leaderboard": True, "alpha": 0.15, "beta": 0.05},
    ),
    Specimen(
        "exact-brier",
        "A Brier score with all its digits",
        "The score of chosen probabilities spells about 40 labels.",
        "empirical",
        {},
        {"n": 1000, "k": 30, "leaderboard": True, "score": "brier", "alpha": 0.3, "beta": 0.05},
    ),
    Specimen(
        "unchecked-brier",
        "A rounded Brier score that takes any prediction",
        "Huge predictions lift over 20 labels at a time above the rounding to two digits.",
        _name_of(naive.UncheckedBrier),
        {"digits": 2},
        {
            "n": 1000,
            "k": 50,
            "leaderboard": True,
            "score": "brier",
            "hostile": True,
            "alpha": 0.35,
            "beta": 0.05,
        },
    ),
    Specimen(
        "rounded-log-loss",
        "A log-loss rounded to five digits",
        "Each score still spells a batch of labels, as in Whitehill (2017), arXiv 1707.01825.",
        "rounded",
        {"digits": 5},
        {"n": 1000, "k": 100, "leaderboard": True, "score": "log-loss", "alpha": 0.5, "beta": 0.05},
    ),
    Specimen(
        "exact-auc",
        "An AUC with all its digits",
        "Rows ranked at chosen places among known ones give away their labels.",
        "empirical",
        {},
        {"n": 1000, "k": 100, "leaderboard": True, "score": "auc", "alpha": 0.35, "beta": 0.05},
    ),
    Specimen(
        "laplace-no-composition",
        "Laplace noise for one query, used for three",
        "A scale of 1/n gives epsilon = 1 for one answer, and the claim covers the whole transcript.",
        "laplace",
        {"scale": 0.01},
        {"n": 100, "k": 3, "epsilon": 1},
    ),
    Specimen(
        "gaussian-too-quiet",
        "Gaussian noise a fifth too small",
        "The claim is Lemma 2's bound at sigma = 0.02, and the mechanism draws 0.8 of that noise.",
        "gaussian",
        {"sigma": 0.016},
        {"n": 100, "k": 4, "kl": 0.5},
    ),
    _sparse_vector(
        3, "Sparse vector that releases its noisy value", "They show that it is private for no epsilon."
    ),
    _sparse_vector(
        4, "Sparse vector with too little query noise", "They give its true epsilon as 7/4 of the claim."
    ),
    _sparse_vector(5, "Sparse vector with no query noise", "They show that it is private for no epsilon."),
    _sparse_vector(6, "Sparse vector that never stops", "They show that it is private for no epsilon."),
)

if __name__ == "__main__":
    for specimen in SPECIMENS:
        specimen.search()
