"""The verdict and CPU time of `verify` on 61 claims: `python benchmarks/verify_cases.py [--audit] [NAME]...`.

Each case has its own process, forked once the libraries are loaded. Without --audit, it stops where the
audit would begin. With it, the time is that of the whole call, with the processes that it starts.
"""

import os
import statistics
import sys
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from ada_verify.verifying.api import prepare_verification
from ada_verify.verifying.attempt import ProvedClaim, prove_here
from ada_verify.verifying.reading.classes import read_class
from ada_verify.verifying.reading.values import Unreadable

sys.path.append(str(Path(__file__).parents[1] / "tests" / "verifying"))
CASES = import_module("verify_specimens.cases").CASES

MOST_SECONDS, MOST_MEDIAN_SECONDS = 15, 5
ACCEPTED = {
    "true": {"proved"},
    "false": {"not proved", "violated", "undecided"},
    "unreadable": {"refused", "violated", "undecided"},
    "beyond the search": {"proved", "not proved", "undecided"},
}


def verdict_on(case: Any, with_audit: bool) -> tuple[str, str]:
    prepared = prepare_verification(case.mechanism, **case.options)
    if with_audit:
        result = prepared.run()
        return result.verdict, f"n = {result.audit.n}, k = {result.audit.k}" if result.audit else ""
    try:
        outcome = prove_here(read_class(case.mechanism, prepared.scope), prepared.claim)
    except Unreadable as refusal:
        return "refused", str(refusal)
    return ("proved", "") if isinstance(outcome, ProvedClaim) else ("not proved", outcome.reason)


def timed(place: int, with_audit: bool) -> tuple[str, str, float]:
    return *verdict_on(CASES[place], with_audit), sum(os.times()[:4])


def main(arguments: list[str]) -> int:
    import_module("ada_verify.verifying.proof.certify")
    print(f"Loading the libraries took {sum(os.times()[:2]):.1f} s.")
    names, proofs, wrong = [word for word in arguments if word != "--audit"], [], 0
    for place, case in enumerate(CASES):
        if names and case.name not in names:
            continue
        with get_context("fork").Pool(1) as pool:
            verdict, detail, seconds = pool.apply(timed, (place, "--audit" in arguments))
        proofs += [seconds] * (verdict == "proved")
        wrong += (is_wrong := verdict not in ACCEPTED[case.kind])
        print(f"{case.name:40}{seconds:5.1f} s  {'WRONG: ' * is_wrong}{verdict}  {detail[:70]}", flush=True)
    median, longest = statistics.median(proofs or [0]), max(proofs, default=0)
    print(f"{len(proofs)} proved, in a median of {median:.1f} s and at most {longest:.1f} s. {wrong} wrong.")
    return int(wrong > 0 or longest >= MOST_SECONDS or median >= MOST_MEDIAN_SECONDS)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
