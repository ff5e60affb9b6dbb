"""The two kinds of game, and what differs between them wherever a mechanism is called or described."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ada_verify.errors import InputError


@dataclass(frozen=True)
class GameKind:
    """The analyst uses `verb` and the mechanism its `method`. `change` says how two neighbours differ.

    `other_method` is that of the other kind, and `to_switch` says how to ask for that kind.
    """

    verb: str
    method: str
    change: str
    other_method: str
    to_switch: str

    def reply_method(self, mechanism: Any) -> Callable[[Any], object]:
        """A mechanism's `answer`, or a leaderboard's `submit`."""
        method: Callable[[Any], object] | None = getattr(mechanism, self.method, None)
        if callable(method):
            return method
        hint = f"; it has {self.other_method}(), so {self.to_switch}"
        raise InputError(
            f"the factory returned a {type(mechanism).__name__}, which has no {self.method}() method"
            + (hint if hasattr(mechanism, self.other_method) else "")
        )


QUERIES = GameKind("ask", "answer", "one record replaced", "submit", "add --leaderboard")
LEADERBOARD = GameKind("submit", "submit", "one label flipped", "answer", "leave out --leaderboard")
