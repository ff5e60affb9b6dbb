"""What a vault's answers look like. The fields are also the keys of the commands' JSON."""

from dataclasses import asdict, dataclass, field
from typing import Any

from ada_verify.vault.forecast import VaultForecast


@dataclass(frozen=True, kw_only=True)
class VaultAnswer:
    """`cost` is what this call added to the balance, and `repeated` says that it got a recorded answer.

    `next_half_width` is that of the next measurement, if it is of a like model and holds no surprise.
    `graded` says that the model came as scores, and not as predictions.

    Every number is in the units of `metric`, whose values lie in `range`. `user` is who asked. `digest`
    identifies the predictions or, since a vault's scores are secret, the scores of the open half.
    """

    metric: str
    positive: str | None
    where: dict[str, str]
    range: list[float]
    name: str | None
    user: str
    digest: str
    open: float
    graded: bool
    cost: float
    balance: float
    next_half_width: float | None
    repeated: bool = False

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True, kw_only=True)
class VaultScore(VaultAnswer):
    """The true score is from `low` to `high`. `open` is the open half's, and only closing tells `vault`'s.

    At closing, `better_than` has the places, from 0, of the other finalists that this one is shown to beat.
    """

    low: float
    high: float
    vault: float | None = None
    better_than: list[int] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class VaultComparison(VaultAnswer):
    """True if `new` is shown to beat `old` by more than `margin`. False states nothing.

    `open` is the gain on the open half. `screened` says that it was too small for the vault to be asked.
    """

    new: str | None
    old: str | None
    old_digest: str
    margin: float
    shown: bool
    screened: bool = False

    def __bool__(self) -> bool:
        return self.shown


@dataclass(frozen=True, kw_only=True)
class VaultLog:
    """Each entry has its `number`, `time` and `kind`, and the keys of the answer that was given.

    If the vault is `grouped`, the counts are of groups. If it is `graded`, it has no labels.
    `copies` names the columns that showed some rows to be copies, and `columns` those that can give a slice.
    """

    open_rows: int
    vault_rows: int
    grouped: bool
    graded: bool
    beta: float
    cap: float
    balance: float
    closed: bool
    range: list[float] | None
    copies: list[str]
    columns: list[str]
    forecast: VaultForecast
    entries: list[dict[str, Any]]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
