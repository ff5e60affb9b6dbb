"""Replay in cvc5 each arithmetic step that z3 accepts in the claims: `python benchmarks/second_solver.py`."""

import re
import sys
import time
from collections import Counter
from itertools import product
from multiprocessing import get_context

import cvc5

from ada_verify.gate.claims import all_claims, judge_each
from ada_verify.kernel import arithmetic
from ada_verify.kernel.solver import Method, solve
from ada_verify.proofs.failures import calling_line

# Each of cvc5's two methods runs for ever on some steps that the other decides at once, and then heeds
# none of its own limits. So they take turns in a process that can be killed, with more seconds each time.
METHODS = [
    {"nl-ext": "none", "nl-cov": "true", "nl-cov-force": "true"},
    {"nl-cov": "false", "nl-ext-tplanes": "true"},
]
SECONDS = (1, 10, 60)


def accepted_steps() -> dict[str, str]:
    """Each distinct problem that z3 finds contradictory, and the line of the first step that poses it."""
    steps: dict[str, str] = {}

    def recording(script: str, method: Method, effort: int) -> str:
        answer = solve(script, method, effort)
        if answer == "unsat" and script not in steps:
            steps[script] = calling_line(skipping=(__name__,))
        return answer

    vars(arithmetic)["solve"] = recording
    if failures := [each.failure for each in judge_each(all_claims()).values() if each.failure]:
        raise SystemExit("\n".join(failures))
    return steps


def with_integers_abstract(script: str) -> str:
    """Being an integer becomes an unknown property, with a few laws that integers have.

    cvc5 may search for ever among reals that could be integers. A contradiction here is one there too.
    """
    numerals = re.findall(r"define-fun (\w+) \(\) Real (?:\(- )?\(/ \d+\.0 1\.0\)", script)
    sums = re.findall(r"define-fun (\w+) \(\) Real \([-+] (\w+) (\w+)\)", script)
    asked = re.findall(r"\(is_int (\w+)\)", script)
    laws = [
        *(f"(whole {x})" for x in numerals),
        *(f"(=> (whole {b}) (= (whole {a}) (whole {x})))" for x, a, b in sums),
        *(f"(=> (whole {x}) (or (<= {x} (- 1.0)) (= {x} 0.0) (>= {x} 1.0)))" for x in asked),
    ]
    lines = ["(declare-fun whole (Real) Bool)", script.replace("is_int", "whole")]
    return "\n".join([*lines, *(f"(assert {law})" for law in laws)])


class SecondSolver:
    def __init__(self) -> None:
        self.pool = get_context("fork").Pool(1)

    def opinion(self, script: str) -> str:
        """One of sat, unsat and unknown."""
        for seconds, options in product(SECONDS, METHODS):
            if (answer := self._within(seconds, script, options)) != "unknown":
                return answer
            if (
                "is_int" in script
                and self._within(seconds, with_integers_abstract(script), options) == "unsat"
            ):
                return "unsat"
        return "unknown"

    def _within(self, seconds: int, script: str, options: dict[str, str]) -> str:
        pending = self.pool.apply_async(_decided, (script, options))
        pending.wait(seconds)
        if pending.ready():
            return pending.get()
        self.pool.terminate()
        self.pool = get_context("fork").Pool(1)
        return "unknown"


def _decided(script: str, options: dict[str, str]) -> str:
    solver = cvc5.Solver(cvc5.TermManager())
    for name, value in options.items():
        solver.setOption(name, value)
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, f"(set-logic QF_UFNIRA)\n{script}", "step")
    while not (command := parser.nextCommand()).isNull():
        command.invoke(solver, parser.getSymbolManager())
    return "unknown" if (answer := solver.checkSat()).isUnknown() else str(answer)


if __name__ == "__main__":
    answers: Counter[str] = Counter()
    solver = SecondSolver()
    for script, line in accepted_steps().items():
        started = time.perf_counter()
        answers[answer := solver.opinion(script)] += 1
        if (seconds := time.perf_counter() - started) > 2 or answer != "unsat":
            print(f"{line}: {answer}, after {seconds:.0f} seconds", flush=True)
    solver.pool.terminate()
    print(f"cvc5 confirms {answers['unsat']} of {answers.total()} distinct steps")
    sys.exit(answers["unsat"] < answers.total())
