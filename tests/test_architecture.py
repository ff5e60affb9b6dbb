"""Imports point one way, and only the kernel makes theorems."""

import ast
import pkgutil
import re
import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

import ada_verify

ROOT = Path(__file__).parents[1]

# A package may import only from the lines above its own.
LAYERS = [
    "errors kernel stats",
    "common",
    "game notation",
    "analysts bounds",
    "proofs strategies vault",
    "mechanisms symbolic",
    "targets",
    "auditing planning",
    "verifying",
    "gate",
    "properties reporting",
    "cli",
    "__init__ __main__",
]
HEIGHT = {name: height for height, layer in enumerate(LAYERS) for name in layer.split()}
# The same holds inside these packages. `*` stands for the parts that no other line names.
INNER_LAYERS = {
    "proofs": ["rules", "search", "*", "statements"],
    "proofs.search": [
        "*",
        "closed_forms",
        "integrals",
        "tactics",
        "sequences",
        "strategy",
        "best_first",
        "prover",
    ],
    "gate": ["*", "user_file", "api"],
    "gate.user_file": ["entries tables", "meanings noise_scales", "*", "statements_file"],
}
# These find the public names, the claims, the properties and the commands, and so must spell modules out.
FINDERS = ["__init__.py", "gate/claims.py", "gate/snapshot.py", "gate/harness/registry.py", "cli/main.py"]
SOURCES = sorted(
    file for top in ("ada_verify", "symbolic", "properties") for file in (ROOT / top).rglob("*.py")
)


def package_of(file):
    top, below, *_ = file.relative_to(ROOT).with_suffix("").parts
    return below if top == "ada_verify" else top


@cache
def nodes_of(file):
    """The module itself comes first."""
    return list(ast.walk(ast.parse(file.read_text(encoding="utf-8"))))


def names_imported(file):
    for node in nodes_of(file):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            continue
        yield from (name.removeprefix("ada_verify.") for name in names if name.startswith("ada_verify."))


def packages_imported(file):
    return (name.partition(".")[0] for name in names_imported(file))


def test_derivations_import_only_the_proof_language_and_formulas():
    names = {name for file in SOURCES if package_of(file) == "symbolic" for name in names_imported(file)}
    assert {name for name in names if not name.startswith(("bounds", "proofs.language."))} == set()
    assert "proofs.language.*" not in names


def test_no_two_classes_share_a_name():
    modules = (nodes_of(file)[0] for file in SOURCES)
    names = Counter(node.name for module in modules for node in module.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []


def test_imports_point_one_way():
    upward = {
        f"{file.relative_to(ROOT)} imports {other}"
        for file in SOURCES
        for other in packages_imported(file)
        if other != package_of(file) and HEIGHT.get(other, -1) >= HEIGHT[package_of(file)]
    }
    assert upward == set()


@pytest.mark.parametrize("package", INNER_LAYERS)
def test_imports_point_one_way_inside_a_package(package):
    heights = {name: height for height, layer in enumerate(INNER_LAYERS[package]) for name in layer.split()}
    folder = ROOT.joinpath("ada_verify", *package.split("."))
    assert heights.keys() - {"*"} <= {part.stem for part in folder.iterdir()}

    def height(name):
        return heights.get(name.removeprefix(f"{package}.").partition(".")[0], heights["*"])

    upward = {
        f"{file.relative_to(ROOT)} imports {name}"
        for file in folder.rglob("*.py")
        for name in names_imported(file)
        if name.startswith(f"{package}.") and height(name) > height(".".join(file.relative_to(folder).parts))
    }
    assert upward == set()


def string_in(node):
    """The text of a string, with a word for each field of an f-string. Any other node has none."""
    if isinstance(node, ast.JoinedStr):
        return "".join(string_in(part) or "field" for part in node.values)
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def test_no_module_is_reached_through_its_name_in_a_string():
    """The tests above cannot see such an import. Pass the function itself, or import inside a function."""
    found = {
        f"{file.relative_to(ROOT)}: {string}"
        for file in set(SOURCES) - {ROOT / "ada_verify" / name for name in FINDERS}
        for string in map(string_in, nodes_of(file))
        if re.fullmatch(r"ada_verify(\.\w+)+(:\w+)?", string)
    }
    assert found == set()


def test_the_engine_has_no_relative_import_to_hide_a_layer():
    nodes = (node for file in (ROOT / "ada_verify").rglob("*.py") for node in nodes_of(file))
    assert [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.level] == []


def test_the_engine_finds_proofs_and_properties_without_importing_them():
    """The exceptions apply general theorems to a user's own noise, or to a user's own code."""
    importers = [file for file in SOURCES if {"symbolic", "properties"} & set(packages_imported(file))]
    assert [file.name for file in importers if package_of(file) != "verifying"] == ["noise_bounds.py"]


@pytest.mark.parametrize("back_door", ["_conclude", "object.__new__"])
def test_only_the_kernel_makes_theorems(back_door):
    users = {package_of(file) for file in SOURCES if back_door in file.read_text(encoding="utf-8")}
    assert users == {"kernel"}


def test_no_module_shadows_a_public_name():
    assert not {module.name for module in pkgutil.iter_modules(ada_verify.__path__)} & set(ada_verify.__all__)


@pytest.mark.slow
def test_each_public_name_is_reached_from_a_bare_import():
    code = "import ada_verify as a; [getattr(a, name) for name in (*a.__all__, 'mechanisms', 'strategies')]"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_command_line_starts_without_the_heavy_libraries():
    code = "import sys, ada_verify.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"flint", "hypothesis", "matplotlib", "numpy", "scipy", "sympy", "z3"} & set(loaded.split())
