"""Which code a file may name as its target.

People pass saved counterexamples and statements files around, and a target is called with data from the file.
With `subprocess:call` as its target, a file could run any command. So a file may name only a built-in, or
code that is defined in the user's own project.
"""

import inspect
import os
import re
import shlex
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from ada_verify.common.files import read_text
from ada_verify.errors import InputError
from ada_verify.mechanisms.registry import BUILT_INS

# A folder that holds one of these is the root of a project.
_ROOT_MARKS = ("pyproject.toml", "setup.py", "setup.cfg", ".git", ".hg")
# A folder that holds one of these is a virtual or conda environment.
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
# A path that passes through one of these leads to installed packages or to a standard library.
_INSTALLED = re.compile(
    r"(?:^|/)(?:site-packages|dist-packages|__pypackages__|node_modules|\.eggs|lib(?:64)?/python3[.\d]*t?)(?:/|$)",
    re.IGNORECASE,
)
# An environment that was made in the project's root puts its programs and libraries in these folders.
_ENVIRONMENT_FOLDERS = ("bin", "scripts", "lib", "lib64", "share")
_MAX_RECORD_BYTES = 50_000_000


class NotOwnCodeError(InputError):
    """A file names a target that only the user may name."""


@dataclass(frozen=True)
class Project:
    """The user's own code: all below `root` that was not installed there.

    `advice` says how to run other code on purpose, with `{}` for the target's name.
    """

    root: Path
    advice: str

    @classmethod
    def of_a_replay(cls) -> "Project":
        """A saved file may have come from anywhere, so the project is the one that the user is working in."""
        return cls._around(Path.cwd(), "if you trust this one, give it again with --target {}")

    @classmethod
    def of_statements_in(cls, folder: Path) -> "Project":
        """A statements file is written by hand, and lies in the project whose code it names."""
        return cls._around(folder, "to test {}, call it from a class or a function of your own")

    @classmethod
    def _around(cls, folder: Path, advice: str) -> "Project":
        """The nearest project at or above a folder. Where nothing marks one, it is the folder itself."""
        folder = folder.resolve()
        roots = (
            each for each in (folder, *folder.parents) if not _is_shared(each) and _has(each, _ROOT_MARKS)
        )
        return cls(next(roots, folder), advice)

    def holds(self, path: Path) -> bool:
        """Whether this file or folder is the project's own, once links and `..` are followed."""
        try:
            path = path.resolve()
            inside = path.relative_to(self.root)
        except (OSError, ValueError, RuntimeError):
            return False
        if not inside.parts:
            return True
        if _is_shared(self.root):
            return len(inside.parts) == 1 and not path.is_dir()
        folders = [self.root / each for each in (inside, *inside.parents)]
        return not (
            _INSTALLED.search(inside.as_posix())
            or any(_has(folder, _ENVIRONMENT_MARKS) for folder in folders[:-1])
            or (_has(self.root, _ENVIRONMENT_MARKS) and inside.parts[0].lower() in _ENVIRONMENT_FOLDERS)
            or any(_was_installed(path, folder) for folder in folders[1:])
        )

    def defines(self, value: Any) -> bool:
        """Whether this function, class or object has its code in the project, and was not just imported."""
        value = inspect.unwrap(value)
        if isinstance(value, partial):
            return self.defines(value.func)
        if inspect.ismethod(value):
            return self.defines(value.__func__)
        if any(value is built_in for built_in in BUILT_INS.values()):
            return True
        if inspect.isfunction(value):
            file = value.__globals__.get("__file__")
        elif isinstance(value, ModuleType):
            file = vars(value).get("__file__")
        else:
            kind = value if isinstance(value, type) else type(value)
            file = getattr(sys.modules.get(kind.__module__), "__file__", None)
        return isinstance(file, str) and self.holds(Path(file))

    def refusal(self, target: str) -> NotOwnCodeError:
        return NotOwnCodeError(
            f"the file names the target {target!r}, which is not defined in your project at {self.root}. "
            f"A file may run only a built-in or your own code; {self.advice.format(shlex.quote(target))}"
        )


def _is_shared(folder: Path) -> bool:
    """The home folder and those above it hold much that is no project's, such as downloads."""
    return folder == folder.parent or Path("~").expanduser().resolve().is_relative_to(folder)


def _has(folder: Path, names: tuple[str, ...]) -> bool:
    return any(os.path.lexists(folder / name) for name in names)


def _was_installed(file: Path, folder: Path) -> bool:
    """Whether `pip install --target` put the file in this folder, going by the lists that it leaves."""
    entry = f"\n{file.relative_to(folder).as_posix()},"
    lists = folder.glob("*.dist-info/RECORD")
    return any(entry in f"\n{read_text(each, max_bytes=_MAX_RECORD_BYTES)}" for each in lists)
