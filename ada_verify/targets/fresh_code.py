"""Makes sure that a worker runs the user's code as it now is on disk."""

import importlib
import site
import sys
import sysconfig
import zlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder, SourceFileLoader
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
    if _UncachedFinder not in sys.meta_path:
        sys.meta_path.insert(sys.meta_path.index(PathFinder), _UncachedFinder)


def forget_old_code() -> None:
    """In a worker that outlives audits: drops the user's modules, and packages changed since it started."""
    import psutil  # Dask depends on it.

    started = psutil.Process().create_time()
    files: dict[str, dict[str, str]] = defaultdict(dict)
    for name, module in list(sys.modules.items()):
        if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str) and not name.startswith(
            _KEPT
        ):
            files[name.partition(".")[0]][name] = file
    for package, modules in files.items():
        changed = any(_changed_since(file, started) for file in modules.values())
        if any(file.endswith(tuple(EXTENSION_SUFFIXES)) for file in modules.values()):
            if changed:
                raise InputError(
                    f"{package} has changed, and its compiled code cannot be reloaded; restart the workers"
                )
        elif changed or not all(map(_is_installed, modules.values())):
            for name in [name for name in sys.modules if name.partition(".")[0] == package]:
                del sys.modules[name]
    importlib.invalidate_caches()


def checksum(folder: Path, name: str) -> int | None:
    """Of the file that a target's name stands for, if it lies at or below this folder."""
    home = name.rpartition(":")[0]
    file = folder / (home if home.endswith(".py") else f"{home.replace('.', '/')}.py")
    try:
        return zlib.crc32(read_bytes(file, max_bytes=MAX_SOURCE_BYTES)) if file.is_file() else None
    except (OSError, InputError):
        return None  # The import will say what is wrong with it.


def _changed_since(file: str, moment: float) -> bool:
    try:
        return Path(file).stat().st_ctime > moment
    except OSError:
        return False


def _is_installed(file: str) -> bool:
    return file.startswith(_libraries()) or "site-packages" in file or "dist-packages" in file


@cache
def _libraries() -> tuple[str, ...]:
    return sysconfig.get_path("stdlib"), sysconfig.get_path("platstdlib"), *site.getsitepackages()
