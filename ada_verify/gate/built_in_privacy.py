"""The built-in mechanisms are private, by proofs about their own source code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Literal, NoReturn

from ada_verify.kernel.syntax import FALSE
from ada_verify.kernel.verdicts import Statement
from ada_verify.mechanisms.registry import built_in
from ada_verify.proofs.theorems import Claim, Lemma, theorem
from ada_verify.verifying.program import K, N, PrivacyClaim, Program
from ada_verify.verifying.proof.statement import privacy_statement
from ada_verify.verifying.reading.classes import read_class
from ada_verify.verifying.reading.evaluation import value_at
from ada_verify.verifying.reading.scope import ProofScope, scope_of
from ada_verify.verifying.reading.values import Unreadable

if TYPE_CHECKING:
    from ada_verify.verifying.proof.certificate import Certificate

# Each class as it was read, by the title of the lemma about it. Reports take its names from here.
programs_read: dict[str, Program] = {}


@dataclass(frozen=True, eq=False)
class BuiltInPrivacy:
    """What `verify` is asked about one built-in. `params` are examples, for those that `given` mentions."""

    title: str
    name: str
    params: Mapping[str, Any]
    given: str
    unit: Literal["epsilon", "rho"]
    formula: str
    public: str = "0"

    def _scope(self, **changed: Any) -> ProofScope:
        return scope_of({**self.params, **changed}, self.given, self.public)

    def bound(self, *, n: int, k: int, **params: Any) -> float:
        """The proved formula's value in one game."""
        scope = self._scope(**params)
        return float(value_at(scope.formula(self.formula), scope.point | {N: Fraction(n), K: Fraction(k)}))

    @property
    def lemma(self) -> Lemma:
        """Code that can no longer be read turns its own claim red, and the rest are still judged."""
        try:
            return self._lemma_as_read
        except Unreadable as refusal:
            complaint = f"{refusal.where}: {refusal}"

        def unreadable() -> NoReturn:
            raise Unreadable(complaint)

        return Lemma(self.title, Statement((), FALSE), unreadable)

    @cached_property
    def _lemma_as_read(self) -> Lemma:
        """The class is read now, and the proof is found when it is first asked for."""
        scope = self._scope()
        program = programs_read[self.title] = read_class(built_in(self.name), scope)
        claim = PrivacyClaim(**{self.unit: scope.formula(self.formula)})

        @cache
        def found() -> "Certificate":
            from ada_verify.verifying.proof.certify import certify

            return certify(program, claim)

        statement = privacy_statement(program, claim)
        return theorem(
            self.title,
            given=statement.given,
            shows=statement.conclusion,
            example=program.example,
            aside=lambda: found().lemma.aside(),
        )(lambda: found().lemma.argument())


class _Lemmas(Sequence[Lemma]):
    """The parts of a claim, made when they are first looked at, so that listing the claims reads no code."""

    def __init__(self, *statements: BuiltInPrivacy) -> None:
        self._statements = statements

    def __len__(self) -> int:
        return len(self._statements)

    def __getitem__(self, place: Any) -> Any:
        return [each.lemma for each in self._statements][place]


LAPLACE = BuiltInPrivacy(
    "The code of the Laplace mechanism is private",
    "laplace",
    {"scale": 0.25},
    "scale > 0",
    "epsilon",
    "k/(n*scale)",
)
GAUSSIAN, CLIPPED_GAUSSIAN = (
    BuiltInPrivacy(
        f"The code of the Gaussian mechanism is private, {'with' if clip else 'without'} clipping",
        "gaussian",
        {"sigma": 0.25, "clip": clip},
        "sigma > 0",
        "rho",
        "k/(2*n^2*sigma^2)",
    )
    for clip in (False, True)
)
SPARSE_VECTOR = {
    variant: BuiltInPrivacy(
        f"The code of sparse vector's variant {variant} is private",
        "sparse-vector",
        {"epsilon": 2.0, "threshold": 0.5, "cutoff": 3, "variant": variant},
        "epsilon > 0, cutoff >= 1, threshold = threshold",
        "epsilon",
        "epsilon",
    )
    for variant in (1, 2)
}
THRESHOLDOUT = BuiltInPrivacy(
    "The code of Thresholdout is private for the holdout",
    "thresholdout",
    {"threshold": 0.125, "sigma": 0.0625, "budget": 3},
    "n >= 2, threshold = threshold, sigma > 0, budget >= 1",
    "epsilon",
    "2*budget/(sigma*(n - floor(n/2)))",
    public="floor(n/2)",
)

_FROM_CODE = (
    "The kernel proves the statement below. That this statement describes the code rests also on the reader "
    "of ada-verify verify, which makes it from the class's source. A noisy sum counts as a real number, and "
    "the batched form is left out. In the proof, s and s' are the states of the two runs, c is what is left "
    "of the privacy budget, and j counts the rounds so far."
)

LAPLACE_PRIVATE = Claim(
    "laplace-private",
    "The Laplace mechanism's code is private",
    _Lemmas(LAPLACE),
    source="Dwork, McSherry, Nissim and Smith (2006)",
    comment=_FROM_CODE,
    idea="One record moves a query's mean by at most 1/n. Shifting the second run's noise by that difference "
    "gives both runs the same answer, and costs at most 1/(n scale). The costs of the k rounds add up.",
)
GAUSSIAN_PRIVATE = Claim(
    "gaussian-private",
    "The Gaussian mechanism's code is private",
    _Lemmas(GAUSSIAN, CLIPPED_GAUSSIAN),
    source="Bun and Steinke (2016)",
    comment=_FROM_CODE,
    idea="Shifting the second run's noise by the difference of the two means gives both runs the same "
    r"answer, clipped or not. In concentrated privacy a shift of at most $1/n$ costs $1/(2n^2\sigma^2)$. The "
    "costs of the k rounds add up.",
)
SPARSE_VECTOR_PRIVATE = Claim(
    "sparse-vector-private",
    "The code of sparse vector 1 and 2 is private",
    _Lemmas(*SPARSE_VECTOR.values()),
    source="Lyu, Su and Li (2017), Algorithms 1 and 2",
    comment=_FROM_CODE,
    idea="Raise the second run's noisy threshold by 1/n. A query that is below it in the first run is "
    "then below it in the second, at no cost. One that is above needs its own noise raised by at most 2/n, "
    "and no more than cutoff of those are answered. The threshold's shift costs half of epsilon, and the "
    "queries' shifts share the other half; variant 2 draws a new threshold after each True, with cutoff "
    "times the noise, so its thresholds share the first half.",
)
THRESHOLDOUT_PRIVATE = Claim(
    "thresholdout-private",
    "Thresholdout's code is private for the holdout",
    _Lemmas(THRESHOLDOUT),
    source="Dwork, Feldman, Hardt, Pitassi, Reingold and Roth (2015)",
    comment=f"{_FROM_CODE} The first half of the sample is the training set, and is not protected.",
    idea="The test of whether the two halves disagree is sparse vector, so agreement costs nothing. Each "
    "disagreement pays for that test, for a new threshold and for a noisy answer from the holdout. The "
    "budget bounds how many there are.",
)
