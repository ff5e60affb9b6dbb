"""What is fixed when a vault is created. None of it is secret."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ada_verify.common.arguments import is_number
from ada_verify.errors import InputError

# The square of a range's length must be a float too.
_LARGEST_END = 1e100


class VaultSettings(NamedTuple):
    """`apart` says that labels which look alike are different classes. `VaultLog` explains the rest."""

    id_column: str
    ids_are_numbers: bool
    beta: float
    cap: float
    open_rows: int
    grouped: bool
    graded: bool
    apart: bool
    range: list[float] | None
    copies: list[str]
    columns: list[str]


def between(name: str, value: Any, low: float, high: float) -> float:
    if not (is_number(value) and low < float(value) < high):
        limit = f" and below {high:g}" if high < math.inf else ", and finite"
        raise InputError(f"{name} must be a number above {low:.3g}{limit}, not {value!r}")
    return float(value)


def parsed_range(given: str | Sequence[float] | None) -> list[float] | None:
    """From "1..5" or (1, 5)."""
    if given is None:
        return None
    try:
        ends = given.replace("−", "-").split("..") if isinstance(given, str) else given
        low, high = map(float, ends)
    except (TypeError, ValueError):
        low = high = math.nan
    if not (low > -_LARGEST_END and high < _LARGEST_END and high - low > 1 / _LARGEST_END) or "..." in str(
        given
    ):
        raise InputError(f"a range is two numbers with the lower one first, such as 1..5, not {given!r}")
    return [low, high]
