"""A test set that can be reused: an open half, a vault, and a ledger that charges each answer."""

import getpass
import math
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypedDict, TypeVar, Unpack

import numpy as np
from numpy.typing import NDArray

from ada_verify.bounds.compiled import rational
from ada_verify.common.arguments import MAX_SEED, whole_number
from ada_verify.common.files import write_atomically
from ada_verify.errors import InputError
from ada_verify.vault import questions
from ada_verify.vault.account import Account, StatedInterval
from ada_verify.vault.forecast import VaultForecast
from ada_verify.vault.ratios import rounded
from ada_verify.vault.results import VaultComparison, VaultLog, VaultScore
from ada_verify.vault.scoring import LOSSES, Asked, ScoredModel, Scorer
from ada_verify.vault.settings import VaultSettings, between, parsed_range
from ada_verify.vault.slices import Where, parsed_where
from ada_verify.vault.split import SPELLINGS, SplitOptions, split
from ada_verify.vault.store import VaultFile
from ada_verify.vault.transactions import transaction

OPEN_FILE_NAME = "open.csv"

# Where several people ask through one account, one of these variables names the person.
_PERSON_VARIABLES = ("SUDO_USER", "GITHUB_ACTOR", "GITLAB_USER_LOGIN")
_LONGEST_NAME = 200
# Each question about scores sets this share of the wealth aside for the refusal of scores with no hidden id.
_REFUSAL_SHARE = 0.01

_Result = TypeVar("_Result", VaultScore, VaultComparison)


class _ChargedRefusal(InputError):
    """A refusal that tells something of the vault's rows. The account has already paid for it."""


class QuestionOptions(TypedDict, total=False):
    """The keyword arguments that `measure`, `better` and `close` share.

    `metric` is accuracy by default, or score if the vault has no labels. `positive` is the class that counts
    as positive. `where` takes a slice, as {"language": "de"} or "language=de". `range` replaces the one given
    to `create`. `id` and `column` name the columns of the predictions, and `name` is a note for the log.
    """

    metric: str | None
    positive: Any
    where: Where
    range: str | Sequence[float] | None
    id: str | None
    column: str | None
    name: str | None


class Vault:
    """With probability 1 - beta, everything that a vault ever states is true, however it is questioned.

    `Vault(directory)` opens one. All its state is on the disk, so threads and processes may share it.

    Labels and predictions are a file's path, a DataFrame, a Series or an array. Their ids are the id
    column, or else the index. With neither, rows are in the order of the labels.

    >>> labels = np.arange(2000) % 2
    >>> vault = Vault.create("vault", labels, seed=0)
    >>> vault.measure(labels).low > 0.95
    True
    >>> vault.better(labels, np.zeros(2000)).shown
    True
    >>> [score.vault for score in vault.close(labels)]
    [1.0]
    >>> [entry["kind"] for entry in Vault("vault").log().entries]
    ['measure', 'better', 'close']
    """

    def __init__(self, directory: str | os.PathLike[str]) -> None:
        self._directory = Path(directory).expanduser().absolute()
        with transaction(self._directory) as file:
            file.settings()
            # The vault is committed first, so that no kill leaves an open half whose split can be redone.
            is_lost = not (self._directory / OPEN_FILE_NAME).exists()
            if is_lost and os.access(self._directory, os.W_OK):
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
        range: str | Sequence[float] | None = None,
        spellings: str | None = None,
    ) -> "Vault":
        """Split the rows at random, keeping each `group` and all copies together, and write open.csv.

        The vault lives in `directory`. `open_share` of the rows are free to look at, `seed` makes the split
        repeatable, and `beta` is the chance that any statement is ever false. `id` and `label` name columns
        of `labels`.

        `label` is "label" if there is such a column; with none, the vault takes only scores. `range` is that
        of numeric labels or of scores. `spellings` is "merge" or "apart", for labels such as Yes and yes.
        Once the balance reaches `cap`, the vault takes no new question but `close`.
        """
        beta, open_share = between("beta", beta, 0, 1), between("open_share", open_share, 0, 1)
        cap = between("cap", cap, -math.log(beta), math.inf)
        seed = None if seed is None else whole_number("seed", seed, 0, MAX_SEED)
        _require_column_names(id=id, label=label, group=group)
        if spellings not in (None, *SPELLINGS):
            raise InputError(f"spellings must be 'apart' or 'merge', not {spellings!r}")
        options = SplitOptions(id, label, group, open_share, seed, parsed_range(range), spellings)
        folder = Path(directory).expanduser()
        taken = InputError(
            f"{folder} already holds a vault or an {OPEN_FILE_NAME}, and neither is ever overwritten"
        )
        if folder.is_file():
            raise InputError(f"{folder} is a file; give a folder for the vault")
        if os.path.lexists(folder / OPEN_FILE_NAME):
            raise taken
        rows, copies, open_csv = split(labels, options)
        kept = int(rows.partition.in_vault.sum())
        settings = VaultSettings(
            id_column=id,
            ids_are_numbers=rows.ids.are_numbers,
            beta=beta,
            cap=cap,
            open_rows=len(rows.partition.in_vault) - kept,
            grouped=rows.partition.groups is not None,
            graded=rows.labels is None,
            apart=spellings == "apart",
            range=options.range,
            copies=copies,
            columns=list(rows.columns),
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

    def measure(self, predictions: Any, **options: Unpack[QuestionOptions]) -> VaultScore:
        """An interval, from `low` to `high`, for the true metric of the model that made `predictions`.

        The `options` are `metric`, `positive`, `where`, `range`, `id`, `column` and `name`, as in the
        command's manual. `better` and `close` take them too.
        """
        scorer = self._scorer(options)
        model = scorer.score(predictions, "the predictions")

        def answer(account: Account) -> dict[str, Any]:
            _require_vault_scores(account, scorer, [model])
            return _in_units(scorer, questions.measure(account, model.tallied.halves))

        given = _about(scorer, model, options)
        return self._ask(VaultScore, _identity(scorer, [model]), given, scorer, model, answer)

    def better(
        self,
        new: Any,
        old: Any,
        *,
        margin: float = 0.0,
        screen: bool = False,
        **options: Unpack[QuestionOptions],
    ) -> VaultComparison:
        """Whether `new` is shown to beat `old` by more than `margin`, which may be negative.

        With `screen`, the vault is not asked, and nothing is charged, if the open half leaves little chance.
        """
        scorer = self._scorer(options)
        margin = between("margin", margin, -scorer.span, scorer.span) + 0.0
        scaled = min(rounded(rational(margin) / rational(scorer.span), math.inf), math.nextafter(1, 0))
        first, second = scorer.score(new, "the new predictions"), scorer.score(old, "the old predictions")
        pair = [first.tallied.halves, second.tallied.halves]
        higher, lower = reversed(pair) if scorer.metric in LOSSES else pair

        def answer(account: Account) -> dict[str, Any]:
            hit = questions.screened_share(account, higher, lower, scaled) if screen else account.show_chance
            if hit is None:
                return {"shown": False, "screened": True}
            _require_vault_scores(account, scorer, [first, second])
            return {"shown": questions.is_higher(account, higher, lower, scaled, hit)}

        given = _about(scorer, first, options) | {"name": options.get("name"), "margin": margin}
        given |= {"new": first.name, "old": second.name, "old_digest": second.digest}
        given["open"] = (higher.guess - lower.guess) * scorer.span
        question = _identity(scorer, [first, second], repr(margin))
        return self._ask(VaultComparison, question, given, scorer, first, answer)

    def close(self, predictions: Any, *more: Any, **options: Unpack[QuestionOptions]) -> list[VaultScore]:
        """Each model's exact metric on the vault, an interval, and whom it beats. No answer follows."""
        scorer = self._scorer(options)
        models = [scorer.score(source, "the predictions") for source in (predictions, *more)]
        with self._charging(_about(scorer, models[0], options)) as (file, account):
            before = account.balance
            _require_vault_scores(account, scorer, models)
            intervals, higher, account.balance = questions.close(account, [m.tallied.halves for m in models])
            beats = [pair[::-1] if scorer.metric in LOSSES else pair for pair in higher]
            scores = []
            for place, (model, interval) in enumerate(zip(models, intervals, strict=True)):
                fields = _about(scorer, model, options) | _in_units(scorer, interval)
                if more and options.get("name"):
                    fields["name"] = f"{options['name']}: {model.name or place}"
                scores.append(
                    VaultScore(
                        **fields,
                        vault=scorer.in_units(model.tallied.on_vault),
                        better_than=sorted(loser for winner, loser in beats if winner == place),
                        cost=(account.balance - before) / len(models),
                        balance=account.balance,
                        next_half_width=None,
                    )
                )
                file.ledger.append("close", None, scores[-1].to_json(), account)
        return scores

    def log(self) -> VaultLog:
        """Every answer that was charged for, and the vault's state. Reading it is free, even once closed."""
        with transaction(self._directory) as file:
            ledger, settings = file.ledger, file.settings()._asdict()
        del settings["id_column"], settings["ids_are_numbers"], settings["apart"]
        account = ledger.account()
        return VaultLog(
            **settings,
            vault_rows=account.n,
            balance=account.balance,
            closed=ledger.is_closed,
            forecast=VaultForecast.of(account),
            entries=ledger.answers(),
        )

    def __repr__(self) -> str:
        return f"Vault({str(self._directory)!r})"

    def _scorer(self, options: QuestionOptions) -> Scorer:
        """Files are read and scored between two transactions, so that other callers wait for neither."""
        if unknown := set(options) - set(QuestionOptions.__annotations__):
            raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
        _require_column_names(id=options.get("id"), column=options.get("column"))
        name = options.get("name")
        if name is not None and not (
            isinstance(name, str) and name.isprintable() and len(name) <= _LONGEST_NAME
        ):
            raise InputError(f"a name is one line of up to {_LONGEST_NAME} characters")
        with transaction(self._directory) as file:
            self._open_account(file)
            settings = file.settings()
            where = parsed_where(options.get("where"), settings.columns)
            rows = file.rows(where)
        given: dict[str, Any] = {option: options.get(option) for option in Asked._fields}
        return Scorer.of(rows, settings, Asked(**given)._replace(where=where))

    def _ask(
        self,
        result: type[_Result],
        question: str | None,
        given: dict[str, Any],
        scorer: Scorer,
        model: ScoredModel,
        answer: Callable[[Account], dict[str, Any]],
    ) -> _Result:
        """The recorded answer, or a new one whose charge is committed before it is returned."""
        with self._charging(given) as (file, account):
            before, recorded, cap = account.balance, file.ledger.recorded(question), file.settings().cap
            if recorded is None and before >= cap:
                raise InputError(
                    f"the vault's balance, {before:.1f}, has reached its cap of {cap:g}; "
                    "it takes no new question but 'close'"
                )
            fields = (answer(account) if recorded is None else recorded | {"repeated": True}) | given
            fields["cost"], fields["balance"] = account.balance - before, account.balance
            later = account.part(1 - rational(_REFUSAL_SHARE)) if scorer.metric == "score" else account
            fields["next_half_width"] = questions.next_half_width(later, model.tallied.halves) * scorer.span
            told = result(**fields)
            if account.balance != before:
                kind = "measure" if result is VaultScore else "better"
                file.ledger.append(kind, question, told.to_json(), account)
        return told

    @contextmanager
    def _charging(self, given: dict[str, Any]) -> Iterator[tuple[VaultFile, Account]]:
        """A transaction that writes. A refusal that was paid for is committed before it is raised."""
        with transaction(self._directory, writing=True) as file:
            account = self._open_account(file)
            before = account.balance
            try:
                yield file, account
                return
            except _ChargedRefusal as refusal:
                bill = {"cost": account.balance - before, "balance": account.balance}
                file.ledger.append("refusal", None, given | bill, account)
                message = (
                    f"{refusal}. This tells something of the vault's rows, so it cost {bill['cost']:.2f}"
                )
        raise InputError(message)

    def _open_account(self, file: VaultFile) -> Account:
        if file.ledger.is_closed:
            raise InputError(f"the vault in {self._directory} is closed; its log keeps what it stated")
        return file.ledger.account()


def _require_vault_scores(account: Account, scorer: Scorer, models: list[ScoredModel]) -> None:
    """A job that grades may drop the rows on which it fails, so whether it dropped them all is an answer."""
    if scorer.metric == "score" and account.settle(
        lambda _: any(model.lacks_vault for model in models), _REFUSAL_SHARE
    ):
        named = " or ".join(dict.fromkeys(model.name or "a table of scores" for model in models))
        raise _ChargedRefusal(f"{named} has only the open half's ids, and needs those of the vault too")


def _identity(scorer: Scorer, models: list[ScoredModel], *details: str) -> str | None:
    """What a repeat of this question would share. Scores have none: whether the vault's agree is a secret."""
    if scorer.metric == "score":
        return None
    return scorer.kind + " ".join([*(model.digest for model in models), *details])


def _about(scorer: Scorer, model: ScoredModel, options: QuestionOptions) -> dict[str, Any]:
    """The part of an answer that is known before the vault is asked."""
    named = {"name": options.get("name") or model.name, "user": _user(), "digest": model.digest}
    return scorer.about | named | {"open": scorer.in_units(model.tallied.halves.guess)}


def _in_units(scorer: Scorer, interval: StatedInterval) -> dict[str, Any]:
    return {"low": scorer.in_units(interval.low, -math.inf), "high": scorer.in_units(interval.high, math.inf)}


def _user() -> str:
    """Who asked, as the environment tells it. This is a record, and no proof."""
    if person := next(filter(None, map(os.environ.get, _PERSON_VARIABLES)), None):
        return person
    with suppress(KeyError, OSError):  # A container may run as a number that has no name.
        return getpass.getuser()
    return "unknown"


def _require_column_names(**columns: Any) -> None:
    for name, column in columns.items():
        if not isinstance(column, str | None):
            raise InputError(f"{name} must be the name of a column, not a {type(column).__name__}")
