"""A test set that can be reused: an open half, a vault, and a ledger that charges each answer."""

import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ada_verify.common.arguments import MAX_SEED, is_number, whole_number
from ada_verify.common.files import write_atomically
from ada_verify.errors import InputError
from ada_verify.vault.account import Account
from ada_verify.vault.results import VaultComparison, VaultLog, VaultScore
from ada_verify.vault.rows import ScoredModel, SplitRows
from ada_verify.vault.split import split
from ada_verify.vault.store import VaultFile, VaultSettings, transaction

OPEN_FILE_NAME = "open.csv"

_Result = TypeVar("_Result", VaultScore, VaultComparison)


class Vault:
    """With probability 1 - beta, everything that a vault ever states is true, however it is questioned.

    `Vault(directory)` opens one. All its state is on the disk, so threads and processes may share it.

    Labels and predictions are a CSV file's path, a DataFrame, a Series or an array. Their ids are the id
    column, or else the index. With neither, rows are in the order of the labels.
    """

    def __init__(self, directory: str | os.PathLike[str]) -> None:
        self._directory = Path(directory).expanduser().absolute()
        with transaction(self._directory) as file:
            file.settings()
            # The vault is committed first, so that no kill leaves an open half whose split can be redone.
            if not (self._directory / OPEN_FILE_NAME).exists():
                write_atomically(self._directory / OPEN_FILE_NAME, file.open_csv())

    @classmethod
    def create(
        cls,
        directory: str | os.PathLike[str],
        labels: Any,
        *,
        id: str = "id",
        label: str | None = None,
        group: str | None = None,
        open_share: float = 0.5,
        beta: float = 0.05,
        cap: float = 100,
        seed: int | None = None,
    ) -> "Vault":
        """Split the rows at random, by `group` if given, and write the open half to open.csv.

        `label` is "label" if there is such a column; with none, the vault takes only scores. Once the balance
        reaches `cap`, the vault takes no new question but `close`.
        """
        beta, open_share = _between("beta", beta, 0, 1), _between("open_share", open_share, 0, 1)
        cap = _between("cap", cap, -math.log(beta), math.inf)
        seed = None if seed is None else whole_number("seed", seed, 0, MAX_SEED)
        for name, column in (("id", id), ("label", label), ("group", group)):
            if not isinstance(column, str | None):
                raise InputError(f"{name} must be the name of a column, not a {type(column).__name__}")
        folder = Path(directory).expanduser()
        taken = InputError(
            f"{folder} already holds a vault or an {OPEN_FILE_NAME}, and neither is ever overwritten"
        )
        if folder.is_file():
            raise InputError(f"{folder} is a file; give a folder for the vault")
        if os.path.lexists(folder / OPEN_FILE_NAME):
            raise taken
        rows, open_csv = split(labels, id_name=id, label=label, group=group, open_share=open_share, seed=seed)
        kept = int(rows.in_vault.sum())
        settings = VaultSettings(
            id_column=id,
            ids_are_numbers=rows.ids.are_numbers,
            beta=beta,
            cap=cap,
            open_rows=len(rows.in_vault) - kept,
            grouped=group is not None,
            graded=rows.labels is None,
        )
        with transaction(folder, creating=True) as file:
            if not file.is_blank():
                raise taken
            file.create(settings, rows, open_csv, Account.opened(kept, beta))
        return cls(folder)

    @property
    def open_rows(self) -> NDArray[np.intp]:
        """The positions, among the labels as they were given, of the rows that are free to look at."""
        with transaction(self._directory) as file:
            return file.rows().open_rows

    def measure(self, predictions: Any) -> VaultScore:
        """An interval for a model's true accuracy, or for the true mean of its scores."""
        model = self._rows().score(predictions, "the predictions")

        def answer(account: Account) -> dict[str, Any]:
            return account.measure(float(model.open.mean()), model.vault)._asdict()

        given = {"name": model.name, "graded": model.graded, "open": float(model.open.mean())}
        return self._ask(VaultScore, model.digest, given, model, answer)

    def better(self, new: Any, old: Any, *, margin: float = 0.0, screen: bool = False) -> VaultComparison:
        """Whether `new` is shown to beat `old` by more than `margin`, which may be negative.

        With `screen`, the vault is not asked, and nothing is charged, if the open half's gain is too small.
        """
        margin = _between("margin", margin, -1, 1) + 0.0
        rows = self._rows()
        first, second = rows.score(new, "the new predictions"), rows.score(old, "the old predictions")
        gains = first.open - second.open

        def answer(account: Account) -> dict[str, Any]:
            if screen and not account.is_promising(gains, margin):
                return {"shown": False, "screened": True}
            return {"shown": account.better(gains, first.vault, second.vault, margin)}

        given = {"new": first.name, "old": second.name, "margin": margin, "open": float(gains.mean())}
        given["graded"] = first.graded or second.graded
        question = f"{first.digest} {second.digest} {margin!r}"
        return self._ask(VaultComparison, question, given, first, answer)

    def close(self, predictions: Any, *more: Any) -> list[VaultScore]:
        """Each model's exact score on the vault, with an interval. Nothing is answered afterwards."""
        rows = self._rows()
        models = [rows.score(source, "the predictions") for source in (predictions, *more)]
        with transaction(self._directory, writing=True) as file:
            account = self._open_account(file)
            before = account.balance
            intervals = account.close([model.vault for model in models])
            scores = [
                VaultScore(
                    name=model.name,
                    graded=model.graded,
                    low=low,
                    high=high,
                    open=float(model.open.mean()),
                    vault=float(model.vault.mean()),
                    cost=(account.balance - before) / len(models),
                    balance=account.balance,
                    next_half_width=None,
                )
                for model, (low, high) in zip(models, intervals, strict=True)
            ]
            for place, score in enumerate(scores):
                file.append("close", f"close {place}", score.to_json(), account)
        return scores

    def log(self) -> VaultLog:
        """Every answer that was charged for, and the vault's state. Reading it is free, even once closed."""
        with transaction(self._directory) as file:
            (kind, account), entries, settings = file.latest(), file.entries(), file.settings()._asdict()
        del settings["id_column"], settings["ids_are_numbers"]
        return VaultLog(
            **settings, vault_rows=account.n, balance=account.balance, closed=kind == "close", entries=entries
        )

    def __repr__(self) -> str:
        return f"Vault({str(self._directory)!r})"

    def _rows(self) -> SplitRows:
        """Files are read and scored between two transactions, so that other callers wait for neither."""
        with transaction(self._directory) as file:
            self._open_account(file)
            return file.rows()

    def _ask(
        self,
        result: type[_Result],
        question: str,
        given: dict[str, Any],
        model: ScoredModel,
        answer: Callable[[Account], dict[str, Any]],
    ) -> _Result:
        """The recorded answer, or a new one whose charge is committed before it is returned."""
        with transaction(self._directory, writing=True) as file:
            account = self._open_account(file)
            before, recorded, cap = account.balance, file.recorded(question), file.settings().cap
            if recorded is None and before >= cap:
                raise InputError(
                    f"the vault's balance, {before:.1f}, has reached its cap of {cap:g}; "
                    "it takes no new question but 'close'"
                )
            stated = answer(account) if recorded is None else recorded | {"repeated": True}
            fields = stated | given
            fields["cost"], fields["balance"] = account.balance - before, account.balance
            fields["next_half_width"] = account.next_half_width(float(model.open.mean()))
            told = result(**fields)
            if account.balance != before:
                file.append(
                    "measure" if result is VaultScore else "better", question, told.to_json(), account
                )
        return told

    def _open_account(self, file: VaultFile) -> Account:
        kind, account = file.latest()
        if kind == "close":
            raise InputError(f"the vault in {self._directory} is closed; its log keeps what it stated")
        return account


def _between(name: str, value: Any, low: float, high: float) -> float:
    if not (is_number(value) and low < float(value) < high):
        limit = f" and below {high:g}" if high < math.inf else ", and finite"
        raise InputError(f"{name} must be a number above {low:.3g}{limit}, not {value!r}")
    return float(value)
