"""The private names of Hypothesis that the gate patches. CI runs this on its oldest release too."""

from importlib import import_module

import pytest
from hypothesis import strategies as st

from ada_verify.gate.harness.property import find_counterexample

PROVIDERS = import_module("hypothesis.internal.conjecture.providers")


def search():
    return find_counterexample({"x": st.integers()}, bool, examples=200, seed=1, shrink=False)


@pytest.mark.filterwarnings("error")
def test_hypothesis_still_draws_its_constants_through_the_patched_names(monkeypatch):
    asked, caches = [], []
    constants, cache = PROVIDERS.Constants, PROVIDERS.LRUCache
    monkeypatch.setattr(PROVIDERS, "Constants", lambda: asked.append(1) or constants())
    monkeypatch.setattr(PROVIDERS, "LRUCache", lambda size: caches.append(cache(size)) or caches[-1])
    search()
    assert asked
    assert len(caches[0])


def test_a_name_that_has_moved_is_reported(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr(PROVIDERS, "LRUCache")
    with pytest.warns(RuntimeWarning, match="Hypothesis .* has changed"):
        assert search() is None
