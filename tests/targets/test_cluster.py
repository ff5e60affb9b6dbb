"""A Dask cluster outlives an audit, so it must not keep old code, and may lose its workers."""

import os
import py_compile
import threading
import time

import distributed
import psutil
import pytest

from ada_verify import InputError, audit

GAME = {"n": 100, "k": 1, "epsilon": 1, "calls": 3000}
SERVICE = """
import pathlib, settings

class Noisy:
    def __init__(self, sample, rng):
        self.sample, self.rng = sample, rng
        pathlib.Path(__file__).with_name("started").touch()

    def answer(self, query):
        return query(self.sample).mean() + self.rng.laplace(0, settings.SCALE)
"""


@pytest.fixture
def cluster():
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as started:
        yield started


@pytest.mark.slow
def test_each_audit_runs_the_code_that_is_on_disk(cluster, tmp_path, monkeypatch):
    verdicts = []
    for folder, target, scale in [
        ("a", "service:Noisy", 0.02),
        ("a", "service:Noisy", 0.00),
        ("a", "service.py:Noisy", 0.02),
        ("b", "service:Noisy", 0.00),
        ("a", "service:Noisy", 0.02),
    ]:
        (tmp_path / folder).mkdir(exist_ok=True)
        monkeypatch.chdir(tmp_path / folder)
        (tmp_path / folder / "service.py").write_text(SERVICE)
        (tmp_path / folder / "settings.py").write_text(f"SCALE = {scale:.2f}")
        verdicts.append(audit(target, **GAME, scheduler=cluster.scheduler_address).verdict)
    assert verdicts == ["passed", "violated", "passed", "violated", "passed"]


def test_stale_bytecode_is_not_trusted(project):
    project.write("service.py", SERVICE)
    project.write("settings.py", "SCALE = 0.02")
    py_compile.compile("settings.py")
    before = (project.path / "settings.py").stat()
    project.write("settings.py", "SCALE = 0.00")
    os.utime("settings.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert audit("service.py:Noisy", **GAME).verdict == "violated"


@pytest.mark.slow
def test_a_cluster_that_loses_all_its_workers_is_an_error(cluster, project):
    def remove_workers():
        while not (project.path / "started").exists():
            time.sleep(0.05)
        cluster.scale(0)

    project.write("service.py", SERVICE)
    project.write("settings.py", "SCALE = 0.02")
    with distributed.Client(cluster) as client:
        client.wait_for_workers(1)
    threading.Thread(target=remove_workers, daemon=True).start()
    with pytest.raises(InputError, match="lost its workers"):
        audit("service.py:Noisy", **GAME | {"calls": 10**9}, scheduler=cluster.scheduler_address, timeout=4)


CRASHES = """
import os

class Crashes:
    def __init__(self, sample, rng, hang=False):
        self.hang = hang

    def answer(self, query):
        return sum(range(10**13)) if self.hang else os._exit(7)
"""


@pytest.mark.slow
def test_a_target_that_crashes_or_hangs_is_blamed_and_costs_no_worker(cluster, project):
    project.write("crashes.py", CRASHES)
    options = {**GAME, "scheduler": cluster.scheduler_address}
    with distributed.Client(cluster) as client:
        workers = client.run(os.getpid)
        with pytest.raises(InputError, match="the mechanism killed its worker process: exit status 7"):
            audit("crashes.py:Crashes", **options)
        with pytest.raises(InputError, match="the mechanism hung"):
            audit("crashes.py:Crashes", params={"hang": True}, timeout=3, **options)
        assert client.run(os.getpid) == workers
        left = [child for pid in workers.values() for child in psutil.Process(pid).children()]
        assert psutil.wait_procs(left, timeout=60)[1] == []
