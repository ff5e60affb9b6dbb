"""The share of small faults that the tests notice: `python benchmarks/mutation.py [SUBJECT]...`.

It needs `pip install cosmic-ray coverage`, and a system with fork. The faults are planted one at a time in a
copy of the tree, so you may edit while it runs. Each survivor is printed. A fault is not tried if
mutation_harmless.toml says why it is harmless.
"""

import json
import random
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click
from mutation_faults import Change, Mutant, mutants
from mutation_runs import copy_tree, preload, survivors_among

ROOT = Path(__file__).parents[1]
HARMLESS = Path(__file__).with_name("mutation_harmless.toml")
LAST_SURVIVORS = ROOT / "build" / "mutation"


class Subject(NamedTuple):
    """Files or folders under ada_verify/, and those under tests/ whose quick tests should guard them."""

    sources: list[str]
    tests: list[str]


SUBJECTS = {
    "kernel": Subject(["kernel"], ["kernel"]),
    "reading": Subject(["notation/reading"], ["notation/reading", "proofs/statements/test_constructs.py"]),
    "vault": Subject(["vault"], ["vault", "cli/test_vault.py"]),
    "confirmation": Subject(
        ["auditing/confirmation.py", "auditing/privacy/confirm.py"],
        ["auditing/test_confirmation.py", "auditing/privacy/test_confirm.py"],
    ),
    "pairs": Subject(
        ["auditing/tables/pairs.py"], ["auditing/tables/test_pairs.py", "auditing/tables/test_options.py"]
    ),
    "mechanisms": Subject(["mechanisms"], ["mechanisms"]),
    "stats": Subject(["stats"], ["stats"]),
    "bounds": Subject(["bounds"], ["bounds"]),
    "game": Subject(["game"], ["game"]),
    "planning": Subject(["planning"], ["planning"]),
}


def harmless_changes() -> set[Change]:
    groups = tomllib.loads(HARMLESS.read_text(encoding="utf-8")).get("harmless", [])
    return {
        Change(group["file"], group["definition"], group["was"], now)
        for group in groups
        if group["reason"]
        for now in group["now"]
    }


def source_files(tree: Path, subject: Subject) -> list[Path]:
    places = [tree / "ada_verify" / source for source in subject.sources]
    return [file for place in places for file in (sorted(place.rglob("*.py")) if place.is_dir() else [place])]


def saved_survivors(name: str) -> set[Change]:
    path = LAST_SURVIVORS / f"{name}.json"
    return {Change(*fields) for fields in json.loads(path.read_text())} if path.exists() else set()


def save_survivors(name: str, tested: list[Mutant], survivors: list[Mutant]) -> None:
    untested = saved_survivors(name) - {mutant.change for mutant in tested}
    LAST_SURVIVORS.mkdir(parents=True, exist_ok=True)
    changes = sorted(untested | {mutant.change for mutant in survivors})
    (LAST_SURVIVORS / f"{name}.json").write_text(json.dumps(changes, indent=1))


def print_survivor(mutant: Mutant) -> None:
    file, definition, was, now = mutant.change
    print(f"{file}:{mutant.line} in {definition}\n  - {was}\n  + {now}")


def print_lapsed(harmless: set[Change], every: list[Mutant]) -> None:
    changes = {mutant.change for mutant in every}
    files = {change.file for change in changes}
    for file, definition, _, now in sorted(harmless - changes):
        if file in files:
            print(f"{HARMLESS.name} has a reason for a mutant that is gone: {file}, {definition}: {now}")


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(SUBJECTS)))
@click.option("--sample", type=click.IntRange(1), help="Test a seeded sample of this many mutants, not all.")
@click.option("--seed", default=0, show_default=True, help="The seed of the sample.")
@click.option("--file", "endings", multiple=True, help="Mutate only the files whose paths end like this.")
@click.option("--tests", multiple=True, help="Run these paths under tests/, in place of the subject's own.")
@click.option("--survivors", is_flag=True, help="Test only the survivors of earlier runs.")
def main(
    names: tuple[str, ...],
    sample: int | None,
    seed: int,
    endings: tuple[str, ...],
    tests: tuple[str, ...],
    survivors: bool,
) -> None:
    preload()
    harmless = harmless_changes()
    with TemporaryDirectory() as folder:
        tree = copy_tree(ROOT, Path(folder).resolve())
        for name in names or SUBJECTS:
            files = [file for file in source_files(tree, SUBJECTS[name]) if str(file).endswith(endings or "")]
            every = [mutant for file in files for mutant in mutants(file, tree / "ada_verify")]
            print_lapsed(harmless, every)
            chosen = harmful = [mutant for mutant in every if mutant.change not in harmless]
            if survivors:
                earlier = saved_survivors(name)
                chosen = [mutant for mutant in chosen if mutant.change in earlier]
            if sample is not None and sample < len(chosen):
                chosen = sorted(random.Random(seed).sample(chosen, sample))
            paths = [f"tests/{path}" for path in tests or SUBJECTS[name].tests]
            alive = survivors_among(chosen, tree, paths)
            save_survivors(name, chosen, alive)
            for mutant in alive:
                print_survivor(mutant)
            print(
                f"{name}: {len(every)} mutants, of which {len(every) - len(harmful)} are harmless. "
                f"Of {len(chosen)} others tested, {len(chosen) - len(alive)} were killed "
                f"and {len(alive)} survive with no reason.",
                flush=True,
            )


if __name__ == "__main__":
    main()
