"""Lists what a program may rely on, one fact a line. Run it at a release to extend released.txt."""

import contextlib
import inspect
import io
import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

import click
import numpy as np

import ada_verify
from ada_verify import mechanisms, strategies
from ada_verify.cli.main import cli, run

STATEMENTS = '[[statement]]\nname = "square"\nclaim = "x^2 >= 0"\n'
TABLES = '[[tool.ada-verify.audit]]\ntarget = "empirical"\nn = 10\nk = 1\nepsilon = 1\n'
COMMANDS = {
    "audit": "audit empirical --n 10 --k 1 --epsilon 1 --save audit.json",
    "audit tables": "audit",
    "replay audit": "replay audit.json",
    "explore": "explore empirical --n 20 --sweep k=3,4 --attack reconstruction --runs 2 --save explore.json",
    "replay exploration": "replay explore.json",
    "check": "check markov kl-nonnegative promise-ladder statements.toml --jobs 1",
    "list": "list",
    "plan": "plan --n 10000 --k 10",
    "prove": "prove log(x)<=x-1 --given x>0",
    "report": "report statements.toml --format markdown",
    "derive": "derive s^2+a --minimise s",
    "audit function": "audit exact.py:count --column x=0..1 --neighbours add-remove --mu 1 --save f.json",
    "replay function": "replay f.json",
    "vault create": "vault create vault --labels labels.csv --seed 0",
    "vault measure": "vault measure vault right.csv",
    "vault better": "vault better vault right.csv zeros.csv",
    "vault close": "vault close vault right.csv",
    "vault log": "vault log vault",
}
LABELS = np.arange(200) % 2
FILES = {
    "statements.toml": STATEMENTS,
    "pyproject.toml": TABLES,
    "exact.py": "def count(data):\n    return len(data)\n",
    "labels.csv": "id,label\n" + "".join(f"{row},{label}\n" for row, label in enumerate(LABELS)),
    "right.csv": "id,prediction\n" + "".join(f"{row},{label}\n" for row, label in enumerate(LABELS)),
    "zeros.csv": "id,prediction\n" + "".join(f"{row},0\n" for row in range(len(LABELS))),
}


def arguments(name, function):
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind is not each.KEYWORD_ONLY:
            yield f"{name}: argument {position} is {each.name} ({each.kind.description})"
        if each.kind in (each.KEYWORD_ONLY, each.POSITIONAL_OR_KEYWORD):
            yield f"{name}: takes {each.name}="
        if each.default is not each.empty:
            yield f"{name}: {each.name} is optional"
        elif each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL):
            yield f"{name}: requires {each.name}"


def functions():
    for module in (ada_verify, mechanisms, strategies):
        for name in module.__all__:
            yield f"{module.__name__}.{name}: exists"
            if name != "InputError":
                yield from arguments(f"{module.__name__}.{name}", getattr(module, name))
    for name in ("create", "measure", "better", "close", "log"):
        yield f"ada_verify.Vault.{name}: exists"
        yield from arguments(f"ada_verify.Vault.{name}", getattr(ada_verify.Vault, name))


def flags(command=cli, name="ada-verify"):
    yield f"{name}: exists"
    for param in command.params:
        kind = "flag" if getattr(param, "is_flag", False) else param.param_type_name
        for spelling in param.opts:
            yield f"{name}: {kind} {spelling}{' ...' if param.multiple or param.nargs < 0 else ''}"
        if param.required:
            yield f"{name}: requires {param.opts[0]}"
        if isinstance(param.type, click.Choice):
            yield from (f"{name}: {param.opts[0]} may be {choice}" for choice in param.type.choices)
    for word, below in getattr(command, "commands", {}).items():
        yield from flags(below, f"{name} {word}")


def keys(path, value):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from keys(f"{path}.{key}", inner)
    elif isinstance(value, list):
        for inner in value:
            yield from keys(f"{path}[]", inner)


def json_keys():
    for name, line in COMMANDS.items():
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            run([*line.split(), "--json"])
        document = json.loads(printed.getvalue())
        yield from keys(f"{name} --json: ", document)
        if name == "list":
            for group, entries in document.items():
                yield from (f"list: {group} has {each.get('id') or each['name']}" for each in entries)


def attributes(path, value, depth=4):
    if isinstance(value, list | tuple) and not hasattr(value, "_fields"):
        for inner in value:
            yield from attributes(f"{path}[]", inner, depth)
    elif depth and type(value).__module__.startswith("ada_verify") and not isinstance(value, Mapping):
        for name in (name for name in dir(value) if not name.startswith("_")):
            yield f"{path}.{name}"
            yield from attributes(f"{path}.{name}", getattr(value, name), depth - 1)


def result_attributes():
    plan = ada_verify.plan(10_000, 10)
    holdout = plan.holdout()
    vault = ada_verify.Vault.create("other-vault", LABELS, seed=0)
    results = {
        "audit": ada_verify.audit("empirical", n=10, k=1, epsilon=1),
        "explore": ada_verify.explore("empirical", n=20, k=3, attack="reconstruction", runs=2),
        "check": ada_verify.check("markov", "promise-ladder", jobs=1),
        "plan": plan,
        "holdout": holdout,
        "holdout.answer": holdout.answer(np.zeros(10_000)),
        "prove": ada_verify.prove("log(x) <= x - 1", given="x > 0"),
        "report": ada_verify.report("statements.toml", format="markdown"),
        "derive": ada_verify.derive("s^2 + a", minimise="s"),
        "Vault": vault,
        "Vault.measure": vault.measure(LABELS),
        "Vault.better": vault.better(LABELS, 1 - LABELS),
        "Vault.close": vault.close(LABELS),
        "Vault.log": vault.log(),
    }
    for name, result in results.items():
        yield from attributes(f"{name}()", result, depth=1 if name in ("report", "Vault") else 4)


def surface():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name, text in FILES.items():
            Path(name).write_text(text, encoding="utf-8")
        return {*functions(), *flags(), *json_keys(), *result_attributes()}


if __name__ == "__main__":
    print(*sorted(surface()), sep=os.linesep)
