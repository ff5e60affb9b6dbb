"""What a vault is likely to be able to do. A forecast promises nothing."""

import math
from dataclasses import dataclass
from statistics import NormalDist

from ada_verify.vault.account import LARGEST_LOSS, Account

# The two models of a forecast differ on this share of the rows, as two good versions of one model might.
DISAGREEMENT = 0.1
# A gain counts as likely to be shown if it is shown with this probability.
POWER = 0.8
# Models with a large gain must differ on more rows, so the forecast is repeated this many times.
_ROUNDS = 30


@dataclass(frozen=True)
class VaultForecast:
    """The half-width of the next interval for an accuracy of 50%, which is the widest, and for one of 90%.

    `smallest_gain` is the least gain in accuracy that `better` is likely to show, or None if there is none.
    """

    half_width: float
    half_width_at_90: float
    smallest_gain: float | None

    @classmethod
    def of(cls, account: Account) -> "VaultForecast":
        need, gain = account.balance - math.log(account.show_chance), 0.0
        for _ in range(_ROUNDS):
            differing = min(max(DISAGREEMENT, gain), 1.0)
            stake = min(math.sqrt(2 * need / (account.n * differing)), LARGEST_LOSS)
            # At this gain the bet is expected to just win. The rest allows for the luck of the sample.
            even = (need / account.n - differing * math.log1p(-(stake**2)) / 2) / math.atanh(stake)
            gain = even + NormalDist().inv_cdf(POWER) * math.sqrt(differing / account.n)
        widths = (account.next_half_width(accuracy - account.offset) for accuracy in (0.5, 0.9))
        return cls(next(widths), next(widths), gain if gain < 1 else None)

    def in_words(self) -> tuple[str, str]:
        """Its widths, and its smallest gain."""
        widths = (
            f"about +/- {100 * self.half_width:.2g} points at an accuracy of 50%, "
            f"and +/- {100 * self.half_width_at_90:.2g} at 90%"
        )
        if self.smallest_gain is None:
            return widths, "no gain is likely to be shown on so few rows"
        return widths, (
            f"a gain of {100 * self.smallest_gain:.2g} points is shown in {POWER:.0%} of tries, if the "
            f"models differ on {max(DISAGREEMENT, self.smallest_gain):.0%} of the rows"
        )
