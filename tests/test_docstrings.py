"""Each public function's docstring names its arguments, and has an example that runs."""

import doctest
import inspect
from pathlib import Path

import numpy as np
import pytest

import ada_verify
from ada_verify import strategies

PUBLIC = {
    name: getattr(module, name)
    for module in (ada_verify, strategies)
    for name in module.__all__
    if name != "InputError"
}


@pytest.mark.parametrize("name", PUBLIC)
def test_a_docstring_names_every_argument(name):
    function = ada_verify.Vault.create if name == "Vault" else PUBLIC[name]
    assert [
        each for each in inspect.signature(function).parameters if f"`{each}`" not in function.__doc__
    ] == []


@pytest.mark.slow
@pytest.mark.parametrize("name", PUBLIC)
def test_a_docstrings_example_runs(name, project):
    names = {**PUBLIC, "np": np, "Path": Path}
    example = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, names, name, None, None)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert (failed, attempted > 0) == (0, True)
