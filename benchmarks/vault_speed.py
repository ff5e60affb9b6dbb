"""`measure` on a million rows, against the time that pandas takes to read the same file. Target: at most 3.

pandas reads text ids as Python strings, which matching them needs.

python benchmarks/vault_speed.py
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ada_verify import Vault

ROWS, REPEATS, TARGET = 1_000_000, 5, 3


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def measure(folder: str, file: Path, column: str) -> object:
    return Vault(folder).measure(file, metric="score" if column == "score" else None)


def main() -> int:
    rng, worst = np.random.default_rng(0), 0.0
    numbers = np.arange(ROWS)
    words = np.array([f"img_{number:07}.png" for number in numbers])
    labels = rng.integers(10, size=ROWS)
    print("ids      column      pandas  measure  ratio")
    for kind, ids in (("numbers", numbers), ("text", words)):
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "model.csv")
            Vault.create(folder, pd.DataFrame({"id": ids, "label": labels}))
            for column in ("prediction", "score"):
                times = []
                for _ in range(REPEATS):  # Each file is a new question, with its rows shuffled.
                    values = (
                        rng.random(ROWS).round(4) if column == "score" else labels + (rng.random(ROWS) < 0.1)
                    )
                    pd.DataFrame({"id": ids, column: values}).sample(frac=1).to_csv(file, index=False)
                    times.append(
                        [
                            cpu_seconds(
                                partial(pd.read_csv, file, dtype={"id": object if kind == "text" else int})
                            ),
                            cpu_seconds(partial(measure, folder, file, column)),
                        ]
                    )
                reading, measuring = np.median(times, axis=0)
                worst = max(worst, measuring / reading)
                print(f"{kind:8} {column:10} {reading:6.3f}s  {measuring:6.3f}s  {measuring / reading:5.2f}")
    return int(worst > TARGET)


if __name__ == "__main__":
    sys.exit(main())
