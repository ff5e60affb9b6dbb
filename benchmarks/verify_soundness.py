"""Looks for a false proof: `python benchmarks/verify_soundness.py [COUNT] [SEED]`.

Up to half of the programs are mutants of correct classes, with their parents' claims. Hypothesis generates
the rest, for which the best claim is proved. Each proved claim is checked on the running class.
"""

import random
import sys
import time
from collections import Counter
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

sys.path.append(str(Path(__file__).parents[1] / "tests" / "verifying"))
generated, soundness = (import_module(f"verify_specimens.{name}") for name in ("generated", "soundness"))


def subjects_for(count: int, seed: int) -> list[tuple[str, Any]]:
    chance, mutants = random.Random(seed), generated.mutants()
    subjects = [("mutated", each) for each in chance.sample(mutants, min(len(mutants), count // 2))]
    subjects += [("generated", each) for each in generated.generated(count - len(subjects), seed)]
    chance.shuffle(subjects)
    return subjects


def main(count: int = 1000, seed: int = 0) -> int:
    subjects = subjects_for(count, seed)
    outcomes: Counter[tuple[str, str]] = Counter()
    with TemporaryDirectory() as folder:
        for place, (kind, subject) in enumerate(subjects, 1):
            outcome = soundness.outcome(subject, Path(folder, f"subject{place}.py"))
            outcomes[kind, outcome] += 1
            if outcome == "FALSE PROOF":
                print(f"FALSE PROOF of {subject[1:]} for\n{subject.source}", flush=True)
            if place % 50 == 0 or place == len(subjects):
                print(f"After {place} programs and {time.process_time():.0f} s:")
                print(
                    *(f"  {n:5} {', '.join(key)}" for key, n in sorted(outcomes.items())),
                    sep="\n",
                    flush=True,
                )
    return int(any(outcome == "FALSE PROOF" for _, outcome in outcomes))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
