"""The populations that an attack can name, as data. Each prints as `--population` takes it."""

import stat
from dataclasses import field
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

import numpy as np
from pydantic import Field

from ada_verify.analysts.accuracy.grammar import Share, node
from ada_verify.errors import InputError
from ada_verify.game.cube import Cube, NormalCube
from ada_verify.game.populations import MAX_POINTS, Labels, Rows, Universe

MAX_ROWS_BYTES = 200_000_000


@node
class OnCube:
    dimension: Annotated[int, Field(ge=1, le=2**53)]
    normal: bool = False
    kind: Literal["cube"] = field(default="cube", repr=False)

    def build(self) -> Cube:
        return NormalCube(self.dimension) if self.normal else Cube(self.dimension)

    def __str__(self) -> str:
        return f"{'normal' if self.normal else 'cube'}:{self.dimension}"

    def describe(self) -> str:
        return f"{self.dimension:,} independent {'normal features' if self.normal else 'fair bits'} a record"


@node
class OnUniverse:
    size: Annotated[int, Field(ge=1, le=MAX_POINTS)]
    kind: Literal["universe"] = field(default="universe", repr=False)

    def build(self) -> Universe:
        return Universe(self.size)

    def __str__(self) -> str:
        return f"universe:{self.size}"

    def describe(self) -> str:
        return f"{self.size:,} equally likely points"


@node
class OnLabels:
    balance: Share = 0.5
    kind: Literal["labels"] = field(default="labels", repr=False)

    def build(self) -> Labels:
        return Labels(self.balance)

    def __str__(self) -> str:
        return f"labels:{self.balance:g}"

    def describe(self) -> str:
        return f"independent labels, each 1 with probability {self.balance:g}"


@node
class OnRows:
    file: Annotated[str, Field(max_length=4096)]
    kind: Literal["rows"] = field(default="rows", repr=False)

    def build(self) -> Rows:
        try:
            status = Path(self.file).stat()
        except OSError as error:
            raise InputError(f"cannot read the population {self.file}: {error.strerror}") from error
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"cannot read the population {self.file}: it is not a regular file")
        if status.st_size > MAX_ROWS_BYTES:
            raise InputError(f"{self.file} is larger than the limit of {MAX_ROWS_BYTES:,} bytes")
        return _load_rows(Path(self.file).resolve(), status.st_mtime_ns)

    def __str__(self) -> str:
        return self.file

    def describe(self) -> str:
        return f"a random row of the array, which has {self.build().size:,} distinct ones"


Setting: TypeAlias = OnCube | OnUniverse | OnLabels | OnRows


def points_in(population: Setting) -> int:
    """The size of a population whose points are numbered, and 0 for any other."""
    return population.build().size if isinstance(population, OnUniverse | OnRows) else 0


@lru_cache(maxsize=1)
def _load_rows(path: Path, modified: int) -> Rows:
    """`modified` is part of the cache's key, so that a file which has changed is read again."""
    try:
        # Mapping the file checks its header against its length, and never unpickles.
        array = np.lib.format.open_memmap(path, mode="r")
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is not an array of numbers saved by numpy.save") from error
    return Rows(array)
