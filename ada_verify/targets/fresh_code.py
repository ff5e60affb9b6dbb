"""Makes sure that a worker runs the user's code as it now is on disk."""

import site
import sys
import sysconfig
import zlib
from collections.abc import Sequence
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType

from ada_verify.common.files import read_bytes
from ada_verify.errors import InputError

MAX_SOURCE_BYTES = 50_000_000
_KEPT = ("ada_verify", "__main__", "__mp_main__")


class _UncachedLoader(SourceFileLoader):
    """Python trusts cached bytecode after an edit that keeps the size and falls within the same second."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(read_bytes(Path(self.path), max_bytes=MAX_SOURCE_BYTES), self.path)


class _UncachedFinder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        spec = None if name.startswith(_KEPT) else PathFinder.find_spec(name, path)
        return spec and uncached(spec)


def uncached(spec: ModuleSpec) -> ModuleSpec:
    if type(spec.loader) is SourceFileLoader and spec.origin and not _is_installed(spec.origin):
        spec.loader = _UncachedLoader(spec.name, spec.origin)
    return spec


def import_from_source() -> None:
    """From now on, this process ignores the cached bytecode of all but installed packages."""
    sys.dont_write_bytecode = True  # It leaves no __pycache__ beside the target either.
    if _UncachedFinder not in sys.meta_path:
        # Finding these folders imports a module, which must not pass through the finder that needs them.
        _libraries()
        sys.meta_path.insert(sys.meta_path.index(PathFinder), _UncachedFinder)


def checksum(folder: Path, name: str) -> int | None:
    """Of the file that a target's name stands for, if it lies at or below this folder."""
    home = name.rpartition(":")[0]
    file = folder / (home if home.endswith(".py") else f"{home.replace('.', '/')}.py")
    try:
        return zlib.crc32(read_bytes(file, max_bytes=MAX_SOURCE_BYTES)) if file.is_file() else None
    except (OSError, InputError):
        return None  # The import will say what is wrong with it.


def _is_installed(file: str) -> bool:
    return file.startswith(_libraries()) or "site-packages" in file or "dist-packages" in file


@cache
def _libraries() -> tuple[str, ...]:
    return sysconfig.get_path("stdlib"), sysconfig.get_path("platstdlib"), *site.getsitepackages()
