"""Users' code in worker processes: parallel work, misbehaviour, and interrupts."""

import signal
import socket
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

from ada_verify import InputError, audit
from ada_verify.mechanisms import Laplace

AUDIT = "audit odd.py:Odd --n 100 --k 2 --epsilon 1 --calls 3000"
ODD = """
import os, sys, time

class Odd:
    def __init__(self, sample, rng):
        self.sample, self.rng = sample, rng

    def answer(self, query):
        {}
        return query(self.sample).mean() + self.rng.laplace(0, 0.02)
"""


@pytest.mark.slow
def test_a_seed_gives_the_same_result_in_process_on_workers_and_on_dask():
    distributed = pytest.importorskip("distributed")

    def plain(sample, rng):
        return Laplace(sample, rng, 0.01)

    # The true epsilon is 2, so the run goes through a violation, its shrinking, and passes.
    game = {"n": 100, "k": 2, "epsilon": 0.4, "mu": 2, "alpha": 0.2, "beta": 0.05, "calls": 24_000, "seed": 2}
    alone = audit(plain, **game)
    assert [claim.verdict for claim in alone.claims[:2]] == ["violated", "passed"]
    assert audit(plain, **game, jobs=2) == alone
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        assert audit(plain, **game, scheduler=cluster.scheduler_address) == alone


def test_a_scheduler_that_never_replies_is_bad_input():
    pytest.importorskip("distributed")
    with socket.create_server(("127.0.0.1", 0)) as mute, pytest.raises(InputError, match="Dask scheduler"):
        audit(
            "empirical",
            n=10,
            k=1,
            epsilon=1,
            scheduler=f"tcp://127.0.0.1:{mute.getsockname()[1]}",
            timeout=0.5,
        )


@pytest.mark.parametrize("on_import", ["generator()", ""], ids=["on import", "on first use"])
@pytest.mark.slow
def test_workers_do_not_share_a_generator_that_the_target_seeds(project, on_import):
    project.write(
        "shared.py",
        """
        import functools, os
        import numpy as np

        generator = functools.cache(lambda: np.random.default_rng(0))
        ON_IMPORT

        class Shared:
            def __init__(self, sample, rng):
                self.sample, self.log = sample, open(f"draws-{os.getpid()}", "a")

            def answer(self, query):
                print(noise := generator().laplace(0, 0.01), file=self.log, flush=True)
                return query(self.sample).mean() + noise
        """.replace("ON_IMPORT", on_import),
    )
    result = audit("shared.py:Shared", n=100, k=1, epsilon=1, calls=8000, jobs=2)
    draws = [line for path in project.path.glob("draws-*") for line in path.read_text().split()]
    # A task that made the generator is played again, and its first attempt does not count.
    seeded = set(map(str, np.random.default_rng(0).laplace(0, 0.01, 8000)))
    counted = [draw for draw in draws if draw not in seeded]
    assert len(set(counted)) == len(counted) == result.calls


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "options", "message"),
    [
        ("return [0.5] * 10_001", "", "more than 10,000 leaves"),
        ("return (1 / 0 for _ in [1])", "", "cannot read the mechanism's generator"),
        ("time.sleep(600)", "--timeout 1", "hangs: Odd.answer()"),
        ("sum(range(10**13))", "--timeout 1", "--timeout"),
        ("os._exit(0)", "", "killed its worker process: exit status 0"),
        ("os.abort()", "--jobs 2", "killed its worker process: aborted"),
        ("sys.exit(0)", "", "sys.exit(0)"),
        ("raise GeneratorExit", "", "raised GeneratorExit"),
        ("return 1 +", "", "cannot import odd.py: SyntaxError"),
        ("pass", "--leaderboard", "leave out --leaderboard"),
    ],
)
def test_a_misbehaving_mechanism_is_bad_input(cli, project, line, options, message):
    project.write("odd.py", ODD.format(line))
    done = cli(f"{AUDIT} {options} --json --save found.json")
    assert (done.status, done.out) == (2, "")
    assert message in done.err.splitlines()[-1]
    assert not (project.path / "found.json").exists()


def test_a_factory_that_hangs_in_this_process_is_stopped():
    def stuck(sample, rng):
        while True:
            pass

    with pytest.raises(InputError, match="hangs"):
        audit(stuck, n=10, k=1, epsilon=1, timeout=0.3)


def test_what_a_mechanism_prints_stays_out_of_the_json(cli, project):
    project.write("odd.py", "print('hello')\n" + ODD.format("print('{'); os.write(1, b'[')"))
    assert cli(f"{AUDIT} --json").json["verdict"] == "passed"


@pytest.mark.slow
def test_seconds_stop_workers_quietly_and_can_be_repeated(cli, project):
    project.write(
        "odd.py", ODD.format("time.sleep(1e-4)").replace("self.rng.", "__import__('numpy').random.")
    )
    timed = cli(f"{AUDIT} --calls 1e9 --seconds 2 --jobs 2 --json")
    again = cli(f"{AUDIT} --json --calls", timed.json["repeat_with_calls"])
    assert "Traceback" not in timed.err
    assert again.json == timed.json | {"repeat_with_calls": None}


def test_an_interrupt_leaves_no_workers_and_no_file(project):
    project.write("odd.py", ODD.format("open('started', 'w').close(); time.sleep(0.01)"))
    command = [sys.executable, "-m", "ada_verify", *AUDIT.split(), "--jobs", "2", "--save", "found.json"]
    with psutil.Popen(
        command, stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        while not (project.path / "started").exists():
            assert process.poll() is None
            time.sleep(0.05)
        workers = process.children(recursive=True)
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1].decode()
    assert (process.returncode, errors.split()[-1]) == (130, "interrupted")
    assert "Traceback" not in errors
    _, alive = psutil.wait_procs(workers, timeout=5)
    assert len(workers) >= 2
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []
    assert sorted(each.name for each in project.path.iterdir()) == ["odd.py", "started"]


def test_the_assertion_works_under_xdist(project):
    project.noisy(0.01)
    project.write(
        "test_noisy.py",
        """
        from ada_verify import assert_keeps_promise
        from noisy import Noisy

        def test_true_claim():
            assert_keeps_promise(Noisy, n=100, k=1, epsilon=1, calls=3000)

        def test_false_claim():
            assert_keeps_promise(Noisy, n=100, k=1, epsilon=0.1, calls=9000, jobs=2)
        """,
    )
    done = subprocess.run([sys.executable, "-m", "pytest", "-n", "2", "-q"], capture_output=True, text=True)
    assert "1 failed, 1 passed" in done.stdout
    assert "To replay it: ada-verify audit noisy.py:Noisy" in done.stdout
