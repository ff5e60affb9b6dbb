"""The limits on the process in which a search runs."""

import pickle
import subprocess
import sys

# It stands for macOS, and for a search it has a function that reports the CPU limit.
REFUSES_A_MEMORY_LIMIT = """
import resource
from ada_verify.proofs.statements import worker

def setrlimit(kind, limits, usual=resource.setrlimit):
    if kind == resource.RLIMIT_AS:
        raise ValueError("current limit exceeds maximum limit")
    usual(kind, limits)

def cpu_limit(question, rounds):
    yield resource.getrlimit(resource.RLIMIT_CPU)

resource.setrlimit = setrlimit
worker.main()
"""


def test_the_cpu_limit_holds_where_the_memory_limit_is_refused():
    request = b"(c__main__\ncpu_limit\nNNt."  # The pickle of (cpu_limit, None, None).
    command = [sys.executable, "-c", REFUSES_A_MEMORY_LIMIT]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as worker:
        worker.stdin.write(request)
        assert pickle.loads(worker.stdout.read()) == (120, 120)
