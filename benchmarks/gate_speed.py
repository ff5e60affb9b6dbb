"""What the gate costs as a whole process: `python benchmarks/gate_speed.py`."""

import subprocess
import sys
import time
from contextlib import suppress

import psutil

SECONDS_FOR_CHECK, MEGABYTES_FOR_CHECK, SECONDS_FOR_HELP = 60, 1000, 0.3


def run(*arguments: str) -> tuple[float, float]:
    """The wall time, and the peak in MB of the memory of the process and its workers together."""
    start, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "ada_verify", *arguments]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(
                peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True)))
            )
        with suppress(psutil.TimeoutExpired):
            if process.wait(timeout=0.2):
                raise SystemExit(f"{' '.join(arguments)} failed")
            break
    return time.perf_counter() - start, peak / 1e6


if __name__ == "__main__":
    seconds, megabytes = run("check", "--jobs", "2")
    print(f"check on two jobs: {seconds:.1f} s and {megabytes:.0f} MB")
    help_seconds = sorted(run("--help")[0] for _ in range(5))[2]
    print(f"--help: {help_seconds:.2f} s, the median of five")
    sys.exit(
        seconds > SECONDS_FOR_CHECK or megabytes > MEGABYTES_FOR_CHECK or help_seconds > SECONDS_FOR_HELP
    )
