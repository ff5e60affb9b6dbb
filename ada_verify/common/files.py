"""Reading and writing users' files."""

import io
import os
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ada_verify.errors import InputError

# Mechanisms, populations and statements. No command writes one, so naming it as an output is a slip.
_INPUT_SUFFIXES = (".py", ".npy", ".toml")
_CHUNK_BYTES = 2**20


def read_bytes(path: Path, *, max_bytes: int) -> bytes:
    """The content of a file or a pipe. The bytes are counted as they come, since a pipe states no size."""
    too_large = InputError(f"{path} is larger than the limit of {max_bytes:,} bytes")
    content = io.BytesIO()
    try:
        status = path.stat()
        if stat.S_ISCHR(status.st_mode) or stat.S_ISBLK(status.st_mode):
            raise InputError(f"cannot read {path}: it is a device, not a file")
        if status.st_size > max_bytes:
            raise too_large
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                if content.tell() + len(chunk) > max_bytes:
                    raise too_large
                content.write(chunk)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    return content.getvalue()


def read_text(path: Path, *, max_bytes: int) -> str:
    """The text of a UTF-8 file, with or without a byte-order mark, and with any kind of line end."""
    try:
        return io.TextIOWrapper(io.BytesIO(read_bytes(path, max_bytes=max_bytes)), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from error


def require_writable(path: Path) -> None:
    """Refuse an output path before the long work whose result it would lose, or if it must be a slip."""
    with _writing(path):
        real = _destination(path)
        if real.suffix.lower() in _INPUT_SUFFIXES and real.exists():
            raise InputError(f"cannot write {path}: that would overwrite your own {real.suffix} file")
        nearest = next(folder for folder in real.parents if folder.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise InputError(f"cannot write {path}: {nearest} is not a writable folder")


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace a file in one step, so that an interrupt leaves the old content or the new.

    A link stays a link, and a file keeps its permissions.
    """
    with _writing(path):
        real = _destination(path)
        real.parent.mkdir(parents=True, exist_ok=True)
        draft = real.with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            if real.exists():
                shutil.copymode(real, draft)
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)


def seen_from(file: Path, place: Path) -> Path:
    """The path from a file's folder to a place: absolute if they lie on different Windows drives."""
    try:
        return Path(os.path.relpath(place.resolve(), file.resolve().parent))
    except ValueError:
        return place.resolve()


def _destination(path: Path) -> Path:
    """The file behind any links. A device or a pipe would be destroyed by replacing it."""
    with suppress(FileNotFoundError, NotADirectoryError):
        if not stat.S_ISREG(mode := path.stat().st_mode):
            kind = "a folder" if stat.S_ISDIR(mode) else "not a regular file"
            raise InputError(f"cannot write {path}: it is {kind}")
    return path.resolve()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
