"""How many true statements `prove` proves and false ones it refutes, within its default work.

python benchmarks/prove_corpus.py [FILE]...
"""

import re
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tabulate import tabulate

from ada_verify import InputError, prove

_CHOICE = re.compile(r"\{(.*?)\|(.*?)\}")
_SEPARATOR = re.compile(r"(?<!\\);")  # In LaTeX, \; is a space.


class Case(NamedTuple):
    topic: str
    expected: str
    claim: str
    given: list[str]
    integer: list[str]

    def __str__(self) -> str:
        return "; ".join([self.claim, *self.given, *(f"int {name}" for name in self.integer)])


def _versions(line: str) -> list[tuple[str, str]]:
    """The statements that a line stands for, each after its right verdict. LaTeX keeps its braces."""
    if line.startswith("false:"):
        return [("refuted", line.removeprefix("false:"))]
    if "\\" in line or not _CHOICE.search(line):
        return [("proved", line)]
    return [("proved", _CHOICE.sub(r"\1", line)), ("refuted", _CHOICE.sub(r"\2", line))]


def cases(path: Path) -> Iterator[Case]:
    topic = ""
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("## "):
            topic = line.removeprefix("## ")
        elif line and not line.startswith("#"):
            for expected, text in _versions(line):
                claim, *rest = (part.strip() for part in _SEPARATOR.split(text))
                integer = [part.removeprefix("int ") for part in rest if part.startswith("int ")]
                yield Case(
                    topic, expected, claim, [part for part in rest if not part.startswith("int ")], integer
                )


def measure(path: Path) -> int:
    """Prints the figures, and returns the number of wrong verdicts."""
    asked, solved, seconds, wrong = Counter[tuple[str, str]](), Counter[tuple[str, str]](), [], 0
    for case in cases(path):
        start = time.perf_counter()
        try:
            verdict: str = prove(case.claim, given=case.given, integer=case.integer).verdict
        except InputError:
            verdict = "refused"
        asked[case.topic, case.expected] += 1
        if verdict == case.expected:
            solved[case.topic, case.expected] += 1
            seconds.append(time.perf_counter() - start)
        else:
            wrong += verdict not in ("undecided", "refused")
            print(f"{verdict}, not {case.expected}: {case}", flush=True)
    topics = {topic: [topic] for topic, _ in asked}
    rows = [
        [
            name,
            *(
                f"{sum(solved[t, v] for t in some)} of {sum(asked[t, v] for t in some)}"
                for v in ("proved", "refuted")
            ),
        ]
        for name, some in (topics | {"all": list(topics)}).items()
    ]
    print(tabulate(rows, headers=[path.name, "true, proved", "false, refuted"]))
    quick = sum(taken < 2 for taken in seconds) / len(seconds)
    print(f"wrong verdicts: {wrong}; median {statistics.median(seconds):.2f} s; {quick:.0%} under 2 s\n")
    return wrong


if __name__ == "__main__":
    paths = [Path(name) for name in sys.argv[1:]] or sorted(Path(__file__).parent.glob("prove_corpus*.txt"))
    sys.exit(sum(map(measure, paths)) > 0)
