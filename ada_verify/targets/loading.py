"""The mechanism under test: what the user named, and how it becomes a factory."""

import importlib
import importlib.util
import inspect
import json
import pickle
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder
from itertools import accumulate
from pathlib import Path
from types import ModuleType
from typing import Any

from ada_verify.errors import InputError, described, unknown_name
from ada_verify.game.contract import Factory, is_batched
from ada_verify.game.scoring import ScoringRule
from ada_verify.mechanisms.registry import BUILT_INS, built_in
from ada_verify.targets.fresh_code import uncached
from ada_verify.targets.project import NotOwnCodeError, Project

_FORMS = "write a built-in's name, file.py:Name or module:Name"


@dataclass(frozen=True)
class Target:
    """A built-in's name, `file.py:Name`, `module:Name` or a factory. Relative names start from `folder`.

    A target that a file has named is `confined_to` the user's project. If a function of a table or a program
    is `quiet`, what it writes to stderr is dropped.
    """

    source: str | Factory
    params: Mapping[str, Any] = field(default_factory=dict)
    board: ScoringRule | None = None
    folder: Path = field(default_factory=Path.cwd)
    confined_to: Project | None = None
    quiet: bool = False

    def __post_init__(self) -> None:
        self._require_named_params()
        if not isinstance(self.source, str):
            if not callable(self.source):
                raise InputError(f"the target must be a name, a class or a function, not {self.source!r}")
        elif self.is_built_in:
            if self.source.endswith(".py"):
                raise InputError(f"name the class or function in the file, as in {self.source}:Name")
            built_in(self.source, self.board)
        elif not all(self.source.rpartition(":")):
            raise InputError(f"the target {self.source!r} is incomplete; {_FORMS}")
        elif self.confined_to and self.is_plainly_outside(self.confined_to):
            raise self.confined_to.refusal(self.name)

    @property
    def is_built_in(self) -> bool:
        return isinstance(self.source, str) and ":" not in self.source

    @property
    def command(self) -> str | None:
        """The command line of a target that is another program."""
        return None

    @property
    def runs_in_the_caller(self) -> bool:
        """Whether one job needs no worker."""
        return self.is_built_in or callable(self.source)

    @property
    def name(self) -> str:
        """The text that names this target; for a factory, only as far as `has_name` says."""
        if isinstance(self.source, str):
            return self.source
        if name := next((name for name, known in BUILT_INS.items() if known is self.source), None):
            return name
        inner = getattr(self.source, "func", self.source)
        module = inspect.getmodule(inner)
        home = getattr(module, "__name__", "")
        if (file := getattr(module, "__file__", None)) and Path(file).is_relative_to(self.folder):
            home = Path(file).relative_to(self.folder).as_posix()
        elif file and "site-packages" not in file:
            home = file
        return f"{home}:{getattr(inner, '__qualname__', type(inner).__name__)}"

    @property
    def has_name(self) -> bool:
        """Whether a command could load this target from `name`."""
        return (
            isinstance(self.source, str) or "<" not in getattr(self.source, "__qualname__", "<") + self.name
        )

    @property
    def is_present(self) -> bool:
        """Whether the file or module that this target names lies in `folder`."""
        home = self.name.rpartition(":")[0]
        top = home.partition(".")[0]
        return any((self.folder / place).exists() for place in (home, top, f"{top}.py") if place)

    def load(self) -> Factory:
        """The factory with its parameters bound. This runs the user's code: call it through `Workers`."""
        if not isinstance(self.source, str):
            factory = declared = self.source
        elif self.is_built_in:
            factory, declared = built_in(self.source, self.board), BUILT_INS[self.source]
        else:
            factory = declared = self._look_up()
        self._check_params(declared)
        return _Reporting(factory, self.params, self.name)

    def pickled(self) -> bytes:
        """A factory from a test file or a script travels by value, as a worker may not find its module."""
        import cloudpickle

        module = inspect.getmodule(getattr(self.source, "func", self.source))
        file = getattr(module, "__file__", None)
        with ExitStack() as cleanup:
            if (
                module
                and file
                and "site-packages" not in file
                and not module.__name__.startswith("ada_verify")
            ):
                cloudpickle.register_pickle_by_value(module)
                cleanup.callback(cloudpickle.unregister_pickle_by_value, module)
            try:
                return bytes(cloudpickle.dumps(self))
            except (pickle.PicklingError, TypeError, AttributeError) as error:
                raise InputError(
                    f"cannot send {self.name} to a worker ({described(error)}); use one job"
                ) from error

    def params_as_json(self) -> str:
        try:
            return json.dumps(dict(self.params), allow_nan=False)
        except (TypeError, ValueError) as error:
            raise InputError(f"cannot save the parameters as JSON: {error}") from error

    def _require_named_params(self) -> None:
        if not isinstance(self.params, Mapping) or not all(isinstance(name, str) for name in self.params):
            raise InputError(f"params must map names to values, not {self.params!r}")

    def _require_known_params(self, signature: inspect.Signature, known: list[str]) -> None:
        takes_any = any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values())
        for name in self.params:
            if name not in known and not takes_any:
                hint = f"it takes {', '.join(known)}" if known else "it takes none"
                raise InputError(f"{self.name} has no parameter {name!r}; {hint}")

    def is_plainly_outside(self, project: Project) -> bool:
        """Whether it shows without an import that this is not the project's own code."""
        home = self.name.rpartition(":")[0]
        if not home:
            return False
        if not isinstance(self.source, str):
            return not project.defines(self.source)
        if home.endswith(".py"):
            return not project.holds(self.folder / Path(home).expanduser())
        top = home.partition(".")[0]
        try:
            spec = PathFinder.find_spec(top, [str(self.folder)]) or importlib.util.find_spec(top)
        except ValueError:
            return True  # It is no module that an import could find.
        return spec is not None and not _may_import(project, spec)

    def _look_up(self) -> Factory:
        home, _, attribute = self.name.rpartition(":")
        try:
            factory: object = (module := self._import(home))
        except NotOwnCodeError:
            raise
        except (Exception, SystemExit) as error:
            raise InputError(f"cannot import {home}: {described(error)}") from error
        for name in attribute.split("."):
            try:
                factory = getattr(factory, name)
            except AttributeError:
                own = [
                    key
                    for key, value in vars(module).items()
                    if getattr(value, "__module__", "") == module.__name__
                ]
                raise unknown_name(f"name in {home}:", attribute, own or ["(it defines nothing)"]) from None
            if self.confined_to and not self.confined_to.defines(factory):
                raise self.confined_to.refusal(self.name)
        if not callable(factory):
            raise InputError(f"{self.name} is a {type(factory).__name__}, not a class or a function")
        return factory

    def _import(self, home: str) -> ModuleType:
        """An import runs code, so each package on the way is checked before it is imported."""
        project = self.confined_to
        if home.endswith(".py"):
            file = self.folder / Path(home).expanduser()
            if project and not project.holds(file):
                raise project.refusal(self.name)
            return _import_file(file)
        _search_first(self.folder)
        for package in accumulate(home.split("."), "{}.{}".format):
            if project and (spec := importlib.util.find_spec(package)) and not _may_import(project, spec):
                raise project.refusal(self.name)
        return importlib.import_module(home)

    def _check_params(self, factory: Factory) -> None:
        try:
            signature = inspect.signature(factory)
        except (TypeError, ValueError):
            return  # Compiled code may not say; building it will.
        known = [name for name in list(signature.parameters)[2:] if name != "runs" or not is_batched(factory)]
        self._require_known_params(signature, known)
        try:
            signature.bind(None, None, **self.params)
        except TypeError as error:
            fix = (
                "give it with --param NAME=VALUE" if "missing" in str(error) else "it must take (sample, rng)"
            )
            raise InputError(f"cannot call {self.name}: {error}; {fix}") from None


def unpickled_target(pickled: bytes) -> Any:
    try:
        return pickle.loads(pickled)
    except Exception as error:
        raise InputError(
            f"a worker cannot rebuild the target ({described(error)}); name it as file.py:Name"
        ) from error


class _Reporting:
    """A factory whose failure is bad input. Only an exception from `answer` is an outcome."""

    def __init__(self, declared: Factory, params: Mapping[str, Any], name: str) -> None:
        self.declared, self._bound, self._name = declared, partial(declared, **params), name
        self.batched = is_batched(self._bound)

    def __call__(self, sample: Any, rng: Any, **batch: int) -> Any:
        try:
            return self._bound(sample, rng, **batch)
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"building {self._name} raised {described(error)}") from error


def _may_import(project: Project, spec: ModuleSpec) -> bool:
    """A namespace package is only a folder, and importing it runs nothing."""
    if spec.origin is None:
        return spec.submodule_search_locations is not None
    return spec.has_location and project.holds(Path(spec.origin))


def _import_file(path: Path) -> ModuleType:
    """Import a file as Python would if it were run, or as a member of the package that it lies in."""
    if not path.is_file():
        raise FileNotFoundError(f"there is no file {path}")
    path = path.resolve()
    _search_first(path.parent)
    names, root = [path.stem], path.parent
    while (root / "__init__.py").is_file():
        names, root = [root.name, *names], root.parent
    _search_first(root)
    name = ".".join(names)
    if getattr(sys.modules.get(name), "__file__", str(path)) != str(path):
        name += "_target"  # A file called random.py must not displace the module of that name.
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError("it is not a Python file")
    sys.modules[name] = module = importlib.util.module_from_spec(uncached(spec))
    spec.loader.exec_module(module)
    return module


def _search_first(folder: Path) -> None:
    sys.path[:] = [str(folder), *(each for each in sys.path if each != str(folder))]
