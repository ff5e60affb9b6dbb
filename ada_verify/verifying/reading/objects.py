"""Names and attributes: what the code finds in its globals, on its class and on `self`."""

from abc import ABCMeta
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from ada_verify.verifying.reading.library import meaning_of
from ada_verify.verifying.reading.state import UNSET, Attribute
from ada_verify.verifying.reading.values import BoundMethod, Handle, Unreadable, from_python
from ada_verify.verifying.reading.walk import Walk

# Games look for these attributes on the object, so setting one could show more than the answers do.
_READ_BY_GAMES = ("answer_many", "submit", "states_intervals")


@dataclass(frozen=True)
class Parents:
    """What `super()` gives: the classes that come after one in the mechanism's order of lookup."""

    classes: tuple[type, ...]


@dataclass(frozen=True)
class Getter:
    """A property, whose function is yet to be called."""

    function: FunctionType


def unknown_call(name: str) -> Unreadable:
    return Unreadable(
        f"a call of {name} is not read; keep to arithmetic, your own functions, and noise from rng"
    )


def from_outside(namespace: dict[str, Any], name: str) -> Any:
    """A global, or an attribute of a module. A function or a class is judged when it is used."""
    if name not in namespace:
        raise Unreadable(f"{name} is not defined")
    found = namespace[name]
    if type(found) in (FunctionType, ModuleType, type, ABCMeta) or meaning_of(found) or found is np.add:
        return found
    if callable(found):
        raise unknown_call(name)
    try:
        return from_python(found)
    except Unreadable as error:
        raise Unreadable(f"{name}: {error}") from None


def member(classes: tuple[type, ...], name: str, mechanism: type, *, on_self: bool) -> Any:
    """What looking `name` up in these classes gives, or `UNSET`."""
    found = next((vars(each)[name] for each in classes if name in vars(each)), UNSET)
    if found is UNSET:
        return UNSET
    if found is object.__init__ and on_self:
        return BoundMethod(lambda _walk, _self, /: None, Handle.SELF, is_meaning=True)
    if type(found) is FunctionType:
        return BoundMethod(found, Handle.SELF) if on_self else found
    if type(found) in (staticmethod, classmethod) and type(found.__func__) is FunctionType:
        return found.__func__ if type(found) is staticmethod else BoundMethod(found.__func__, mechanism)
    if type(found) is property and type(found.fget) is FunctionType and on_self:
        return Getter(found.fget)
    try:
        return from_python(found)
    except Unreadable as error:
        raise Unreadable(f"{name}: {error}") from None


def inherited(mechanism: type, name: str) -> Any:
    """What `self.name` gives if the object has no such attribute of its own."""
    return member(mechanism.__mro__, name, mechanism, on_self=True)


class Instance:
    """The attributes of `self` along one path. `state` has those that are unknown when the path begins."""

    def __init__(
        self, mechanism: type, walk: Walk, fixed: dict[str, Any], state: dict[str, Attribute]
    ) -> None:
        self.mechanism, self._walk, self._fixed, self._state = mechanism, walk, fixed, state
        self.written: dict[str, Any] = {}

    def get(self, name: str) -> Any:
        if name in self.written:
            found = self.written[name]
        elif name in self._state:
            found = self._state[name].read(self._walk)
        else:
            found = self._fixed[name] if name in self._fixed else inherited(self.mechanism, name)
        if found is UNSET:
            raise Unreadable(f"self.{name} may be read before it is set; set it in __init__")
        return found

    def set(self, name: str, value: object) -> None:
        if name.startswith("__") or isinstance(
            inherited(self.mechanism, name), BoundMethod | Getter | FunctionType
        ):
            raise Unreadable(f"self.{name} is special, or hides a method or a property; choose another name")
        if name in _READ_BY_GAMES:
            raise Unreadable(f"a game may use self.{name}, and only answer is read; leave it out")
        self.written[name] = value
