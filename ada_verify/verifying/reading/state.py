"""The attributes that change between rounds or are random, and how each is kept as real numbers."""

from dataclasses import dataclass, replace
from typing import Any

from ada_verify.kernel.terms import Term, as_term, variable
from ada_verify.verifying.program import StateField
from ada_verify.verifying.reading.floats import is_exact_counter, unknown
from ada_verify.verifying.reading.values import (
    ONE,
    ZERO,
    Infinity,
    Number,
    NumpyTruth,
    Unreadable,
    is_constant,
    numpy_flag,
    truth_value,
)
from ada_verify.verifying.reading.walk import Walk

# What an attribute holds before it is first set.
UNSET = ...


@dataclass(frozen=True)
class Attribute:
    """All that `self.name` may hold: some constants, such as None or True, and perhaps ints or floats.

    `value` is the number that it holds. `case` is the place of its constant in `constants`, and one past
    the last place for a number. `is_float` and `is_numpy` tell the type. `pythons` and `numpys` say whose
    scalars it may hold, and `is_rounded` that a float in it may differ from the real number.
    """

    name: str
    constants: tuple[Any, ...] = ()
    ints: bool = False
    floats: bool = False
    pythons: bool = False
    numpys: bool = False
    is_rounded: bool = False

    @property
    def has_numbers(self) -> bool:
        return self.ints or self.floats

    @property
    def value(self) -> Term:
        return variable(f"self.{self.name}" if self.has_numbers else f"self.{self.name}.value")

    @property
    def case(self) -> Term:
        return variable(f"self.{self.name}.case" if self.has_numbers else f"self.{self.name}")

    @property
    def is_float(self) -> Term:
        return variable(f"self.{self.name}.is_float")

    @property
    def is_numpy(self) -> Term:
        return variable(f"self.{self.name}.is_numpy")

    @property
    def fields(self) -> list[StateField]:
        fields = [StateField(self.value, not self.floats)] * self.has_numbers
        fields += [StateField(self.case, True)] * (len(self.constants) + self.has_numbers > 1)
        fields += [StateField(self.is_float, True)] * (self.ints and self.floats)
        return fields + [StateField(self.is_numpy, True)] * (self.pythons and self.numpys)

    def holding(self, held: object) -> "Attribute":
        """The attribute, once it is known that it may hold this too."""
        known, is_numpy = self, numpy_flag(held)
        if isinstance(held, Number | Infinity | NumpyTruth | bool):
            known = replace(
                self, pythons=self.pythons or is_numpy != ONE, numpys=self.numpys or is_numpy != ZERO
            )
        if isinstance(held, Number):
            return replace(
                known,
                ints=self.ints or held.is_float != ONE,
                floats=self.floats or not held.is_whole,
                is_rounded=self.is_rounded or not is_exact_counter(held),
            )
        if not (is_constant(held) or isinstance(held, Infinity) or held is UNSET):
            raise Unreadable(
                f"self.{self.name} changes or is random, so it may hold only a number, a bool, a text or None"
            )
        return replace(known, constants=tuple(sorted({*self.constants, _untyped(held)}, key=repr)))

    def read(self, walk: Walk) -> Any:
        """What the attribute holds at the start of a round."""
        is_float = self.is_float if self.ints and self.floats else ONE if self.floats else ZERO
        is_numpy = self.is_numpy if self.pythons and self.numpys else ONE if self.numpys else ZERO
        in_python = unknown(self.value) if self.floats and self.is_rounded else self.value
        cases = [_typed(each, is_numpy) for each in self.constants]
        cases += [Number(self.value, in_python, is_float, is_numpy)] * self.has_numbers
        for place in range(len(cases) - 1, 0, -1):
            if walk.decide(self.case >= place, self.case >= place):
                return cases[place]
        return cases[0]

    def written(self, held: object) -> dict[Term, Term]:
        """The values of the fields when the attribute holds this. A constant leaves the number as it was."""
        if isinstance(held, Number):
            return {
                self.value: held.term,
                self.is_float: held.is_float,
                self.is_numpy: held.is_numpy,
                self.case: as_term(len(self.constants)),
            }
        return {self.case: as_term(self.constants.index(_untyped(held))), self.is_numpy: numpy_flag(held)}


def _untyped(constant: object) -> object:
    if isinstance(constant, Infinity):
        return Infinity(constant.value)
    return constant.value if isinstance(constant, NumpyTruth) else constant


def _typed(constant: object, is_numpy: Term) -> object:
    if isinstance(constant, Infinity):
        return replace(constant, is_numpy=is_numpy)
    return truth_value(constant, is_numpy) if isinstance(constant, bool) else constant
