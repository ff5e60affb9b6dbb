"""Arb's one precision is shared safely between threads and across a fork."""

import os
import runpy
from concurrent.futures import ThreadPoolExecutor

import pytest

from ada_verify.kernel import precision


@pytest.mark.parametrize("afterwards", ["after_in_parent", "after_in_child"])
def test_no_other_thread_can_hold_the_precision_during_a_fork(monkeypatch, afterwards):
    hooks = {}
    monkeypatch.setattr(os, "register_at_fork", lambda **given: hooks.update(given))
    lock = runpy.run_path(precision.__file__)["_LOCK"]
    monkeypatch.undo()
    with ThreadPoolExecutor(1) as other_thread:
        hooks["before"]()
        assert not other_thread.submit(lock.acquire, blocking=False).result()
        hooks[afterwards]()
        assert other_thread.submit(lock.acquire, blocking=False).result()
