"""What the prover hands back: a theorem with an account of its proof, or the step at which it failed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from ada_verify.kernel.terms import Term
from ada_verify.kernel.theorem import Theorem
from ada_verify.kernel.verdicts import Statement
from ada_verify.proofs.theorems import Lemma
from ada_verify.verifying.program import PrivacyClaim

# Costs are counted in epsilon under pure accounting, and in rho under concentrated accounting.
Accounting = Literal["pure", "concentrated"]


@dataclass(frozen=True)
class PathMove:
    """How the second run's noise is shifted when the first run takes a path, and what that costs.

    `path` is a place in the program's paths, or None for the start. A path has a second move, with
    `then_stops`, if it is cheaper in the round that stops the mechanism. Draws that stay are left out.
    """

    path: int | None
    then_stops: bool
    shifts: Mapping[Term, Term]
    cost: Term


@dataclass(frozen=True)
class Certificate:
    """The kernel accepted `theorem` as a proof of `statement`. `lemma` is the same, as a part of a claim.

    The rest is for a reviewer, and proves nothing. The costs of the moves add up to at most `total`, and
    `conversion` says how that gives a claim in another unit. `invariant` holds between rounds until
    `stopped` does, which it then does in both runs. A primed variable belongs to the second run.
    """

    claim: PrivacyClaim
    statement: Statement
    theorem: Theorem
    lemma: Lemma
    accounting: Accounting
    total: Term
    conversion: str
    start: tuple[PathMove, ...]
    moves: tuple[PathMove, ...]
    invariant: tuple[Term, ...]
    stopped: Term | None


@dataclass
class NoProof(Exception):
    """No proof was found, which does not show that the claim is false.

    `path` is the place of the path that failed, if one did. `provable` is the best claim that the search can
    reach. `sizes` has values of n and k at which that exceeds the claim, at the example's parameters.
    """

    reason: str
    step: Literal["shift", "cost", "conversion", "definedness", "limit"]
    path: int | None = None
    provable: PrivacyClaim | None = None
    sizes: Mapping[Term, Fraction] = field(default_factory=dict)

    def __str__(self) -> str:
        return self.reason

    def __reduce__(self) -> tuple[object, ...]:
        return NoProof, (self.reason, self.step, self.path, self.provable, self.sizes)
