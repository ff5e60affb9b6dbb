"""The vault's `measure`, as a mechanism to attack."""

import numpy as np

from ada_verify.common.arguments import whole_number
from ada_verify.game.contract import QueryFunction, Records
from ada_verify.game.rules import MAX_N
from ada_verify.mechanisms._parameters import positive
from ada_verify.mechanisms._runs import PerRun


class InMemoryVault:
    """Opens half the sample, and states an interval from the rest, which widens with each surprise."""

    batched = True
    states_intervals = True

    def __init__(
        self, sample: Records, rng: np.random.Generator, beta: float = 0.05, *, runs: int | None = None
    ) -> None:
        from ada_verify.vault.account import Account  # No other mechanism needs Arb or the formulas.

        n = whole_number("n, which needs a record for each half,", len(sample), 2, MAX_N)
        self.sample, self.runs, beta = sample, runs, positive("beta", beta, below=1)
        self.is_open = np.array([rng.permutation(n) < n // 2 for _ in range(runs or 1)])
        self.accounts = [Account.opened(n - n // 2, beta) for _ in self.is_open]

    def answer(self, query: QueryFunction) -> tuple[PerRun, ...]:
        """The middle of the interval, and its ends."""
        scores = np.broadcast_to(query(self.sample), self.is_open.shape)
        if not ((scores >= 0) & (scores <= 1)).all():
            raise ValueError("every score must be in [0, 1]")
        stated = [
            account.measure(float(values[is_open].mean()), values[~is_open])
            for account, values, is_open in zip(self.accounts, scores, self.is_open, strict=True)
        ]
        low, high = stated[0] if self.runs is None else np.transpose(stated)
        return (low + high) / 2, low, high
