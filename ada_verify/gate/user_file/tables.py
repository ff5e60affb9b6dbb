"""The tables of a statements file, once their formulas are read."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, TypeAlias

from ada_verify.gate.results import CheckedClaim
from ada_verify.kernel.terms import Term
from ada_verify.proofs.statements.result import Derivation, Noise, Problem


@dataclass(frozen=True)
class MechanismTable:
    noise: Noise
    target: str | None
    params: dict[str, Any]
    n: int | None
    k: int | None


Table: TypeAlias = Problem | Derivation | MechanismTable


@dataclass(frozen=True)
class CodeTable(ABC):
    """A table that makes claims about code, such as `[[audit]]`. These are judged after all the proofs.

    A new kind is a subclass with a line in `toml_file.CODE_TABLES`. `formulas` are the claims that were given
    as text, and `options` are the other keys as they were written, but for the name. A path in them starts
    from `folder`.
    """

    # The keys whose value may be a formula in n, k, the params and the file's derived names.
    CLAIMS: ClassVar[tuple[str, ...]] = ("kl", "epsilon", "delta", "mu", "rho", "alpha", "beta")

    kind: str
    name: str
    options: dict[str, Any]
    formulas: dict[str, Term]
    folder: Path

    @abstractmethod
    def require_valid(self) -> None:
        """Raise `InputError` for all that is wrong and shows without running the user's code."""

    @abstractmethod
    def judge(
        self, claims: Mapping[str, float], *, seed: int, false_alarm: float, progress: bool
    ) -> CheckedClaim:
        """`claims` are the values of the formulas. The caller fills in the result's `file` and `value`."""
