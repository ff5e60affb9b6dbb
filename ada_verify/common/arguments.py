"""Checks of the numbers that callers pass to the public functions."""

import math
import re
from contextlib import suppress
from decimal import Decimal
from numbers import Real
from typing import Any

from ada_verify.errors import InputError

MAX_JOBS = 256
MAX_SEED = 2**64 - 1

# Longer waits overflow the system's timers.
_MOST_SECONDS = 1e6

_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([, \u00a0\u202f])\d{3}(\1\d{3})*")
_PLAIN = re.compile(r"[+-]?\d+(_\d+)*(\.\d*)?([eE]\+?\d{1,2})?")
_DOTTED = re.compile(r"[1-9]\d{0,2}(\.\d{3})+")


def count(value: str | int) -> int:
    """A whole number as people type it: 1000000, 1e6, 1_000_000 or 1,000,000."""
    text = str(value).strip()
    if _DOTTED.fullmatch(text):
        raise ValueError(f"{text!r} is ambiguous; write {text.replace('.', '')} if the dots group thousands")
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    if not _PLAIN.fullmatch(text) or (number := Decimal(text)) != int(number):
        raise ValueError(f"{value!r} is not a whole number such as 1000, 1e6 or 1,000,000")
    return int(number)


def is_number(value: object) -> bool:
    # A mechanism checks its parameters once a run, and the abstract class is slow to test against.
    return isinstance(value, (float, int, Real, Decimal)) and not isinstance(value, bool)


def whole_number(name: str, value: Any, least: int, most: int) -> int:
    with suppress(ArithmeticError):  # Decimal's NaN refuses to be compared.
        if is_number(value) and least <= value <= most and value == int(value):
            return int(value)
    raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}")


def seconds_in(name: str, value: Any) -> float:
    with suppress(ArithmeticError):
        if is_number(value) and 0 < value < math.inf:
            return float(min(value, _MOST_SECONDS))
    raise InputError(f"{name} must be a number of seconds above 0, not {value!r}")
