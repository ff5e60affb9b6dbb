"""The keys that each table of mathematics may have in a statements file."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

MOST_HINTS = 20

Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=500)]
_Texts = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class TableEntry(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    name: Annotated[Line, Field(min_length=1)]
    given: _Texts = []
    integer: _Texts = []
    timeout: float | None = None


class TitledEntry(TableEntry):
    title: Line = ""
    source: Line = ""


class StatementEntry(TitledEntry):
    claim: str
    assumed: bool = False
    uses: _Texts = []
    hints: Annotated[_Texts, Field(max_length=MOST_HINTS)] = []
    expect: Literal["proved", "refuted"] = "proved"


class DeriveEntry(TitledEntry):
    value: str | None = None
    minimise: str | None = None
    maximise: str | None = None
    over: str | None = None


class MechanismEntry(TableEntry):
    noise: str
    over: str | None = None
    target: str | None = None
    params: dict[str, Any] = {}
    n: Annotated[int, Field(ge=2, le=100_000)] | None = None
    k: Annotated[int, Field(ge=1, le=1000)] | None = None
