"""An attack: a population and a program, as one value that can be played, printed and saved."""

from typing import Annotated, Any

from pydantic import Field

from ada_verify.analysts.accuracy.grammar import (
    MAX_CELLS,
    Accuse,
    Adopt,
    Ask,
    Batches,
    Block,
    BoardProbe,
    Cancel,
    Constant,
    Digits,
    Divide,
    Drop,
    Extreme,
    Feature,
    Flip,
    Keep,
    Kept,
    Malformed,
    Probe,
    Read,
    Solve,
    Statement,
    Vote,
    node,
    walk,
)
from ada_verify.analysts.accuracy.interpreter import Interpreter
from ada_verify.analysts.accuracy.populations import OnCube, OnLabels, OnRows, OnUniverse, Setting, points_in
from ada_verify.analysts.accuracy.printing import noise_fault, program_lines
from ada_verify.game.loop import Questions, View
from ada_verify.game.scoring import ACCURACY, ScoringRule

MAX_NODES = 200
# The largest universe on which a query may be a table.
MAX_LISTED = 2**22


@node
class Attack:
    population: Annotated[Setting, Field(discriminator="kind")]
    program: Block

    def __post_init__(self) -> None:
        nodes = list(walk(self.program))
        if len(nodes) > MAX_NODES:
            raise ValueError(f"a program has at most {MAX_NODES} parts")
        if lacking := next(filter(None, (unmet_need(part, self.population) for part in nodes)), None):
            raise ValueError(f"it needs {lacking}")

    def __call__(self, view: View) -> Questions:
        return Interpreter(view).run(self.program)

    def __str__(self) -> str:
        return f"population: {self.population.describe()}\n{self.program_text}"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """Hypothesis and IPython show the program, in place of its syntax tree."""
        for line in str(self).splitlines():
            printer.break_()
            printer.text(f"    {line}")

    def moved_to(self, population: Setting) -> "Attack | None":
        """This attack on another population, if it can run there. It keeps its number of cells."""
        program, parts = self.program, {type(part) for part in walk(self.program)}
        if isinstance(self.population, OnUniverse) and Digits in parts and Divide not in parts:
            cells = min(self.population.size, MAX_CELLS)
            if cells < points_in(population):
                program = (Divide(cells), *program)
        return attack_if_valid(population, program)

    @property
    def is_hostile(self) -> bool:
        return any(isinstance(part, Malformed | Extreme) for part in walk(self.program))

    @property
    def noise_fault(self) -> str | None:
        """What is wrong with the noise that this attack cancels, if it cancels any."""
        faults = (noise_fault(part) for part in walk(self.program) if isinstance(part, Cancel))
        return "; ".join(faults) or None

    @property
    def length(self) -> int:
        """The number of statements and probes."""
        return sum(1 for _ in walk(self.program))

    @property
    def program_text(self) -> str:
        return self.text_under(ACCURACY)

    def text_under(self, rule: ScoringRule) -> str:
        """The program, as it reads on a leaderboard that keeps this score."""
        board = rule if isinstance(self.population, OnLabels) else None
        text = "\n".join(program_lines(self.program, board)) or "ask nothing"
        return f"{text}\n({rule.note})" if rule.note else text


def attack_if_valid(population: Setting, program: Block) -> Attack | None:
    try:
        return Attack(population, program)
    except ValueError:
        return None


def unmet_need(part: Statement | Probe, population: Setting) -> str | None:
    """What a population would have to be for this part of a program to run on it, if it is not that."""
    if isinstance(part, Digits | Kept | Divide | Keep):
        return None if isinstance(population, OnUniverse | OnRows) else "a universe or the rows of an array"
    if isinstance(part, BoardProbe | Solve) or (isinstance(part, Read) and part.form != "mean"):
        return None if isinstance(population, OnLabels) else "a leaderboard"
    if isinstance(part, Batches) and isinstance(population, OnLabels):
        return "queries, since a leaderboard takes no batches"
    if isinstance(part, Vote) and part.top and not isinstance(population, OnCube):
        return "a population of features, such as cube or normal"
    scores_points = isinstance(part, Flip | Adopt | Drop | Accuse) or (
        isinstance(part, Vote) and part.undecided > 0
    )
    if isinstance(population, OnCube):
        return "a population whose points can be listed" if scores_points else None
    makes_table = isinstance(part, Constant | Feature | Vote | Flip | Drop | Accuse) or (
        isinstance(part, Ask) and part.on_public is not None
    )
    if makes_table and isinstance(population, OnUniverse) and population.size > MAX_LISTED:
        return f"a universe of at most {MAX_LISTED:,} points"
    return None
