"""The attributes that change between rounds or are random, and how each is kept as real numbers."""

from dataclasses import dataclass, replace
from typing import Any

from ada_verify.kernel.terms import Term, as_term, variable
from ada_verify.verifying.program import StateField
from ada_verify.verifying.reading.values import ONE, ZERO, Infinity, Number, Unreadable, is_constant
from ada_verify.verifying.reading.walk import Walk

# What an attribute holds before it is first set.
UNSET = ...


@dataclass(frozen=True)
class Attribute:
    """All that `self.name` may hold: some constants, such as None or True, and perhaps ints or floats.

    `value` is the number that it holds. `case` is the place of its constant in `constants`, and one past
    the last place for a number. `is_float` tells the type of the number.
    """

    name: str
    constants: tuple[Any, ...] = ()
    ints: bool = False
    floats: bool = False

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
    def fields(self) -> list[StateField]:
        fields = [StateField(self.value, not self.floats)] * self.has_numbers
        fields += [StateField(self.case, True)] * (len(self.constants) + self.has_numbers > 1)
        return fields + [StateField(self.is_float, True)] * (self.ints and self.floats)

    def holding(self, held: object) -> "Attribute":
        """The attribute, once it is known that it may hold this too."""
        if isinstance(held, Number):
            return replace(
                self, ints=self.ints or held.is_float != ONE, floats=self.floats or not held.is_whole
            )
        if not (is_constant(held) or isinstance(held, Infinity) or held is UNSET):
            raise Unreadable(
                f"self.{self.name} changes or is random, so it may hold only a number, a bool, a text or None"
            )
        return replace(self, constants=tuple(sorted({*self.constants, held}, key=repr)))

    def read(self, walk: Walk) -> Any:
        """What the attribute holds at the start of a round."""
        is_float = self.is_float if self.ints and self.floats else ONE if self.floats else ZERO
        cases = [*self.constants, *[Number(self.value, is_float, "unknown")] * self.has_numbers]
        for place in range(len(cases) - 1, 0, -1):
            if walk.decide(self.case >= place):
                return cases[place]
        return cases[0]

    def written(self, held: object) -> dict[Term, Term]:
        """The values of the fields when the attribute holds this. A constant leaves the number as it was."""
        if isinstance(held, Number):
            return {
                self.value: held.term,
                self.is_float: held.is_float,
                self.case: as_term(len(self.constants)),
            }
        return {self.case: as_term(self.constants.index(held))}
