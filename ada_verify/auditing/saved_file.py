"""The envelope around what `--save` writes. It is data: reading one runs nothing."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Final, Literal, Self, TypeAlias, TypeVar

from pydantic import BaseModel, ConfigDict, JsonValue, TypeAdapter, ValidationError, model_validator

from ada_verify.common.files import read_text, require_writable, seen_from, write_atomically
from ada_verify.errors import InputError
from ada_verify.game.contract import Factory
from ada_verify.game.rules import Game
from ada_verify.targets.loading import Target
from ada_verify.targets.project import Project

T = TypeVar("T")
Kind: TypeAlias = Literal["audit", "exploration", "tables", "sealed tables"]

# Each version only adds to the one before, so the same schema reads them all.
VERSION: Final = 3
MAX_BYTES = 10_000_000
# A file longer than this is written without indents, since nobody will read it.
_READABLE_BYTES = 100_000


class SavedFile(BaseModel):
    """`folder` is where the command ran, seen from the file. Each kind has its own `content`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    format: Literal["ada-verify"]
    version: Literal[1, 2, 3]
    kind: Kind
    target: str
    params: dict[str, JsonValue]
    folder: str
    game: Game | None
    content: JsonValue

    @model_validator(mode="after")
    def _has_a_game_unless_of_tables(self) -> Self:
        if (self.game is None) != (self.kind in ("tables", "sealed tables")):
            raise ValueError("its game does not fit its kind")
        return self

    def content_as(self, shape: type[T], path: Path) -> T:
        with _reporting_damage(path):
            return TypeAdapter(shape).validate_json(json.dumps(self.content), strict=True)

    def locate(
        self,
        path: Path,
        source: str | Factory | None,
        params: Mapping[str, Any] | None,
        make: Callable[[str | Factory, Mapping[str, Any]], Target],
    ) -> Target:
        """The `source` that the user gave, or else the saved target, which must be the user's own code.

        That is sought where the command ran or, if the file has moved out of the project, in this folder.
        """
        target = make(source or self.target, {**self.params, **(params or {})})
        if source:
            return target
        if "<" in self.target:
            raise InputError(f"{self.target} cannot be imported; say what to replay on with --target")
        project = Project.of_a_replay()
        # Imports search the target's folder first, so the file may not point that at a stranger's code.
        folder = path.parent / self.folder
        if project.holds(folder) and replace(target, folder=folder).is_present:
            target = replace(target, folder=folder.resolve())
        return replace(target, confined_to=project)


def require_savable(path: Path, target: Target) -> None:
    """Refuse, before the long work, what `save` would refuse after it."""
    require_writable(path)
    target.params_as_json()


def save(path: Path, kind: Kind, target: Target, game: Game | None, content: object) -> None:
    """Write `content`, a dataclass or a pydantic model, with all that is needed to run it again."""
    saved = SavedFile(
        format="ada-verify",
        version=VERSION,
        kind=kind,
        target=target.name if target.has_name else f"<{target.name}>",
        params=json.loads(target.params_as_json()),
        folder=seen_from(path, target.folder).as_posix(),
        game=game,
        content=TypeAdapter(type(content)).dump_python(content, mode="json"),
    )
    compact = saved.model_dump_json()
    write_atomically(
        path, (compact if len(compact) > _READABLE_BYTES else saved.model_dump_json(indent=1)) + "\n"
    )


def read_saved(path: Path) -> SavedFile:
    text = read_text(path, max_bytes=MAX_BYTES)
    with _reporting_damage(path):
        header = TypeAdapter(dict[str, Any]).validate_json(text)
    if header.get("format") != "ada-verify":
        raise InputError(f"{path} was not written by the --save of audit or explore")
    if isinstance(version := header.get("version"), int) and version > VERSION:
        raise InputError(f"{path} has format version {version}, newer than {VERSION}; upgrade ada-verify")
    with _reporting_damage(path):
        return SavedFile.model_validate_json(text, strict=True)


@contextmanager
def _reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        # Among the alternatives of a union, the one that got furthest is the one that was meant.
        first = max(error.errors(), key=lambda each: len(each["loc"]))
        place = ".".join(str(part) for part in first["loc"] if "[" not in str(part))
        raise InputError(f"{path} is damaged: {place}{': ' if place else ''}{first['msg']}") from error
