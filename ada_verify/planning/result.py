"""What `plan` returns."""

import warnings
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from ada_verify.common.notebook import short_repr
from ada_verify.planning.best_attack import BestAttack
from ada_verify.planning.question import Guarantee

if TYPE_CHECKING:
    from ada_verify.planning.holdout import Holdout
    from ada_verify.vault.forecast import VaultForecast


@dataclass(frozen=True)
class LockedHalf:
    """One result measured on `rows` unseen rows is within `alpha`, but for probability beta."""

    rows: int
    alpha: float


@dataclass(frozen=True)
class QueryLimit:
    """No mechanism answers `k` queries to within `alpha` on the plan's rows, with the plan's confidence.

    Some population and analyst defeat it, as the claim `lower-bound` proves.
    """

    k: int
    alpha: float


@dataclass(frozen=True)
class Plan:
    """With probability at least 1 - `beta`, all `k` answers from `n` rows are within `alpha` of the truth.

    `sigma` is the noise to add to each answer, or None where each query should get its own block of rows.
    `method` is also the id of the claim behind `alpha`. `methods` compares every method that applies, best
    first, and `attack` approximates the error that the best known analyst forces on the Gaussian mechanism.
    `limit` is None where beta is so large that the lower bound says nothing.
    """

    n: int
    k: int
    alpha: float
    beta: float
    sigma: float | None
    method: str
    methods: tuple[Guarantee, ...]
    attack: BestAttack
    locked_half: LockedHalf
    limit: QueryLimit | None

    @property
    def vacuous(self) -> bool:
        """Whether always answering 1/2 would guarantee as much."""
        return self.alpha >= 0.5

    @property
    def assumptions(self) -> tuple[str, ...]:
        answers = (
            f"Each answer is the mean over a block of {self.n // self.k:,} rows that no other answer uses."
            if self.sigma is None
            else "Each answer is the mean over all rows plus fresh, secret noise from N(0, sigma^2)."
        )
        return (
            "The rows are independent draws from the population that you care about.",
            "A query gives each row a score in [0, 1] that depends on that row alone.",
            answers,
            "Whoever chooses the queries sees the answers, and nothing else of the rows or their scores.",
            f"The rows answer no more than k = {self.k:,} queries in all, whoever asks. A repeat counts.",
        )

    @property
    def vault(self) -> "VaultForecast":
        """What a new vault that hides half of the rows is likely to be able to do."""
        from ada_verify.vault.account import Account  # These need NumPy, which the guarantee does not.
        from ada_verify.vault.forecast import VaultForecast

        return VaultForecast.of(Account.opened(self.locked_half.rows, self.beta))

    def holdout(self, *data: Any) -> "Holdout":
        """A holdout that answers as this plan says, over arrays of n rows each, such as X and y.

        Give no arrays if you will pass it the per-row scores yourself.
        """
        from ada_verify.planning.holdout import Holdout  # A plan alone needs no NumPy, and starts faster.

        if self.alpha >= 1:
            warnings.warn(f"this holdout guarantees nothing: its plan's alpha is {self.alpha}", stacklevel=2)
        return Holdout(data, n=self.n, k=self.k, alpha=self.alpha, sigma=self.sigma)

    def __repr__(self) -> str:
        return short_repr(self, "n", "k", "alpha", "beta", "sigma", "method")

    def _repr_markdown_(self) -> str:
        from ada_verify.planning.presentation import in_markdown  # That module imports this one.

        return in_markdown(self)

    def to_json(self) -> dict[str, Any]:
        return {
            "n": self.n,
            "k": self.k,
            "alpha": self.alpha,
            "beta": self.beta,
            "sigma": self.sigma,
            "method": self.method,
            "vacuous": self.vacuous,
            "methods": [_row(guarantee) for guarantee in self.methods],
            "attack": asdict(self.attack),
            "locked_half": asdict(self.locked_half),
            "vault": asdict(self.vault),
            "limit": self.limit and asdict(self.limit),
            "assumptions": list(self.assumptions),
        }


def _row(guarantee: Guarantee) -> dict[str, Any]:
    return {
        "method": guarantee.method,
        "alpha": guarantee.alpha,
        "sigma": guarantee.sigma,
        "claims": list(guarantee.claims),
        "adaptive": guarantee.adaptive,
        "certified": guarantee.certified,
    }
