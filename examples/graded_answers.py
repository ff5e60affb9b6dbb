"""Compares two assistants by a judge's grades from 1 to 5, read from an evaluation harness's JSON Lines.

The harness is simulated. Its true mean grades are 3.4 for the old assistant and 3.7 for the new one. In real
use, a job makes these files, passes them to the vault and deletes them, and nobody reads them.

    python examples/graded_answers.py
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

QUESTIONS = 2_000


def write(path: Path, records: Iterable[dict[str, Any]]) -> None:
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records), encoding="utf-8")


def main() -> None:
    rng = np.random.default_rng(0)
    # The two assistants find the same questions hard, so their grades go together.
    luck = rng.random((QUESTIONS, 4))
    with tempfile.TemporaryDirectory() as name:  # A real vault needs a lasting folder.
        folder = Path(name)
        write(
            folder / "questions.jsonl",
            (
                {"id": row, "question": f"Question {row}", "language": "de" if row % 4 else "fr"}
                for row in range(QUESTIONS)
            ),
        )
        for model, mean in (("old", 3.4), ("new", 3.7)):
            grades = 1 + ((luck + rng.random(luck.shape) / 5) % 1 < (mean - 1) / 4).sum(axis=1)
            samples = ({"doc_id": row, "judge": {"grade": int(grade)}} for row, grade in enumerate(grades))
            write(folder / f"{model}.jsonl", samples)

        for line in (
            "create vault --labels questions.jsonl --range 1..5 --seed 0",
            "better vault new.jsonl old.jsonl --id doc_id --column judge.grade --margin 0.1",
            "measure vault new.jsonl --id doc_id --column judge.grade --where language=de",
        ):
            print(f"\n$ ada-verify vault {line}", flush=True)
            subprocess.run(
                [sys.executable, "-m", "ada_verify", "vault", *line.split()], cwd=folder, check=True
            )


if __name__ == "__main__":
    main()
