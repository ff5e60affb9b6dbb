"""The optional method `answer_many(queries)`, through which a mechanism takes several queries in one call."""

import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from itertools import islice
from typing import Any

from ada_verify.errors import InputError
from ada_verify.game.contract import QueryFunction


def takes_batches(mechanism: object) -> bool:
    return callable(getattr(mechanism, "answer_many", None))


def ask_alone(reply: Callable[[Any], object], query: QueryFunction) -> list[object] | Exception:
    """The reply to one query, in the form in which `ask_together` gives the replies to several."""
    try:
        return [reply(query)]
    except Exception as error:
        return error


def ask_together(mechanism: Any, queries: Sequence[QueryFunction]) -> list[object] | Exception:
    """A reply for each query, or the exception that the call raised.

    None refuses the whole batch. A list that ends early refuses the rest, as when a budget runs out.
    """
    if not takes_batches(mechanism):
        raise InputError(f"the analyst sends a batch, but a {type(mechanism).__name__} has no answer_many()")
    try:
        # The mechanism gets a list of its own, which it may sort or empty.
        returned = mechanism.answer_many(list(queries))
        is_a_list = isinstance(returned, Iterable) and not isinstance(returned, str | bytes | Mapping | Set)
        # A generator does its work, and may fail, only as it is read.
        answers = list(islice(returned, len(queries) + 1)) if is_a_list else []
    except Exception as error:
        return error
    if len(answers) > len(queries) or not (is_a_list or returned is None):
        raise InputError(
            f"answer_many() returned {reprlib.repr(returned)} for {len(queries):,} queries; "
            "return a list with one answer for each, or None to refuse them all"
        )
    return answers + [None] * (len(queries) - len(answers))
