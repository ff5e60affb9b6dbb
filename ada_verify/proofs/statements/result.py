"""A statement to be judged, and what `prove` returns for it."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from ada_verify.common.arguments import seconds_in
from ada_verify.common.notebook import bullets, code, paragraphs, short_repr, words
from ada_verify.kernel.terms import Term, substitute, variable
from ada_verify.kernel.verdicts import Statement
from ada_verify.notation import latex, text
from ada_verify.notation.reading.constructs import CONTINUOUS, DISCRETE
from ada_verify.notation.reading.statements import conjuncts
from ada_verify.proofs.outline import Math, Outline
from ada_verify.proofs.statements.display import formulas, numbered


@dataclass(frozen=True)
class Assumption:
    """Something the user vouches for, about the same variables as the statement that uses it."""

    name: str
    statement: Statement


@dataclass(frozen=True)
class Use:
    """An earlier statement to prove again and then use. `values` fix some of its variables."""

    problem: "Problem"
    values: tuple[tuple[Term, Term], ...] = ()


@dataclass(frozen=True)
class Problem:
    """With no `timeout`, the search gets a fixed amount of counted work.

    `requires` must be proved first. Each says that a derived name is used where it was derived.
    `hints` are claims to prove under the same conditions, and then to use.
    """

    statement: Statement
    timeout: float | None = None
    name: str = ""
    title: str = ""
    source: str = ""
    assumed: bool = False
    uses: tuple[Assumption, ...] = ()
    lemmas: tuple[Use, ...] = ()
    requires: tuple[Assumption, ...] = ()
    hints: tuple[Term, ...] = ()
    expects_refutation: bool = False

    def __post_init__(self) -> None:
        if self.timeout is not None:
            object.__setattr__(self, "timeout", seconds_in("timeout", self.timeout))


Verdict = Literal["proved", "refuted", "undecided", "conditional", "assumed"]


class ClosestPoint(NamedTuple):
    """Where a claim came nearest to failing, and by how much its greater side exceeded the other there."""

    point: dict[str, str]
    margin: str


@dataclass(frozen=True)
class ProveResult:
    """The verdict on one statement.

    `witness` gives each variable an exact value at which a refuted statement fails. `reason` says how it
    fails there, or why the statement is undecided. Only a file of statements can give the verdicts
    "assumed", for what its author vouches for, and "conditional", for what `rests_on` such statements.
    An undecided result may have the `subgoal` at which the search stopped, and the `closest` point.
    """

    verdict: Verdict
    outline: Outline
    witness: dict[str, str] | None = None
    reason: str = ""
    rests_on: tuple[str, ...] = ()
    name: str = ""
    title: str = ""
    source: str = ""
    subgoal: str | None = None
    closest: ClosestPoint | None = None
    expects_refutation: bool = False

    @property
    def leads(self) -> list[str]:
        """What may help to decide the statement, as lines of text."""
        lines = [f"left to show: {self.subgoal}"] if self.subgoal else []
        if self.closest:
            where = ", ".join(f"{name} = {value}" for name, value in self.closest.point.items())
            lines.append(f"closest at {where}, where it holds by {self.closest.margin}")
        return lines

    @property
    def ok(self) -> bool:
        if self.expects_refutation:
            return self.verdict == "refuted"
        return self.verdict in ("proved", "conditional", "assumed")

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "statement": self._statement,
            "given": [condition.text for condition in self.outline.given],
            "witness": self.witness,
            "reason": self.reason,
            "subgoal": self.subgoal,
            "closest": self.closest and self.closest._asdict(),
            "steps": [
                {
                    "shows": " and ".join(part.text for part in step.shows),
                    "where": [condition.text for condition in step.supposing],
                    "why": step.why,
                }
                for step in self.outline.steps
            ],
        }

    @property
    def _statement(self) -> str:
        return " and ".join(part.text for part in self.outline.shows)

    @property
    def as_read(self) -> tuple[str, tuple[str, ...]]:
        """What the verdict is about, and the conditions under which it holds."""
        return self._statement, tuple(condition.text for condition in self.outline.given)

    @property
    def _headline(self) -> str:
        return self._statement

    @property
    def _typeset_headline(self) -> str:
        return formulas(self.outline.shows, " and ")

    def __repr__(self) -> str:
        return short_repr(self, "verdict", "witness")

    def _repr_markdown_(self) -> str:
        point = ", ".join(f"{name} = {value}" for name, value in (self.witness or {}).items())
        facts = [
            *[f"given {formulas(self.outline.given, ', ')}"] * bool(self.outline.given),
            *[f"fails at {code(point)}"] * bool(point),
            *map(words, filter(None, [self.reason, *self.leads])),
        ]
        headline = f"**{self.verdict}:** {self._typeset_headline}"
        return paragraphs(headline, bullets(facts), numbered(self.outline.steps))

    def __str__(self) -> str:
        document = self.to_json()
        lines = [f"{self.verdict}: {self._headline}"]
        if document["given"]:
            lines.append(f"  given {', '.join(document['given'])}")
        if self.witness:
            lines.append(
                f"  fails at {', '.join(f'{name} = {value}' for name, value in self.witness.items())}"
            )
        if self.reason:
            lines.append(f"  {self.reason}")
        lines += [f"  {line}" for line in self.leads]
        for number, step in enumerate(document["steps"], start=1):
            where = f"   where {', '.join(step['where'])}" if step["where"] else ""
            why = step["why"].replace("; for ", ";\n       for ")  # Each piece of an integral gets a line.
            lines += [""] * (number == 1) + [f"{number:3}. {step['shows']}{where}", f"       {why}"]
        return "\n".join(lines)


@dataclass(frozen=True)
class Derivation:
    """To find the closed form of the statement's number, or with `direction` -1 or 1 its optimum.

    It `needs_a_formula` if its name may stand in other formulas, so that an enclosure would not do.
    """

    problem: Problem
    direction: int = 0
    over: Term | None = None
    needs_a_formula: bool = True

    @property
    def subject(self) -> str:
        expression = Math.of(self.problem.statement.conclusion).text
        if self.over is None:
            return expression
        return f"the {'minimum' if self.direction < 0 else 'maximum'} of {expression} over {self.over.label}"


@dataclass(frozen=True)
class ProvedValue:
    """A value that was proved where `given` holds. An optimum lies where the variable `over` equals `at`."""

    value: Term
    given: tuple[Term, ...]
    over: Term | None = None
    at: Term | None = None

    @property
    def conditions(self) -> list[Term]:
        """Where the value is what it is called. A condition on `over` is one on the place of the optimum."""
        return self.conditions_at(self.at)

    def conditions_at(self, at: Term | None) -> list[Term]:
        there = {} if self.over is None or at is None else {self.over: at}
        each = dict.fromkeys(part for condition in self.given for part in conjuncts(condition))
        ordered = sorted(each, key=lambda condition: any(map(condition.mentions, there)))
        return [substitute(condition, there) for condition in ordered]


@dataclass(frozen=True)
class DeriveResult(ProveResult):
    """`value` is the closed form or the optimum, and `at` is where an optimum is attained.

    Both are written as `prove` reads them, and are None unless the verdict is "proved". `found` has them as
    terms. `noise` is the distribution, if this is one of a mechanism's results.
    A number with no closed form has no `value`, but an `enclosure`: a lower and an upper bound. Those on an
    optimum also hold the expression's value at `at`.
    """

    subject: str = ""
    value: str | None = None
    at: str | None = None
    found: ProvedValue | None = field(default=None, repr=False)
    noise: str = ""
    enclosure: tuple[str, str] | None = None

    @property
    def latex(self) -> str | None:
        """The value in LaTeX, without dollar signs."""
        return None if self.found is None else latex(self.found.value)

    @property
    def sympy(self) -> Any:
        """The value as a SymPy expression, or None. Its symbols carry none of the conditions."""
        from ada_verify.proofs.rules.sympy_bridge import exported  # SymPy is slow to import.

        return self.found and exported(self.found.value)

    def __repr__(self) -> str:
        return short_repr(self, "verdict", "value", "at")

    @property
    def _typeset_headline(self) -> str:
        if self.found is None:
            return code(self._headline if self.enclosure else self.subject)
        if self.found.at is None:
            return super()._typeset_headline
        return f"{code(self.subject)} is ${self.latex}$, at ${latex(self.found.at)}$"

    def to_json(self) -> dict[str, Any]:
        return {
            **super().to_json(),
            "value": self.value,
            "at": self.at,
            "enclosure": self.enclosure and list(self.enclosure),
        }

    @property
    def as_read(self) -> tuple[str, tuple[str, ...]]:
        if not self.noise:
            return self.subject, super().as_read[1]
        subject = f"{self.subject[0].lower()}{self.subject[1:]}, with {self.noise} noise"
        if self.found is None:
            return subject, super().as_read[1]
        return subject, tuple(map(text, self.found.conditions_at(variable(self.name))))

    @property
    def _headline(self) -> str:
        if self.enclosure:
            there = f", as does its value at {self.at}" if self.at else ""
            return f"{self.subject} lies in [{', '.join(self.enclosure)}]{there}"
        if self.value is None:
            return self.subject
        return (
            f"{self.subject} = {self.value}"
            if self.at is None
            else f"{self.subject} is {self.value}, at {self.at}"
        )


MECHANISM_RESULTS = {
    "kl": "The transcript's KL divergence",
    "gap": "The expected gap between sample and population",
    "error": "The expected largest error",
    "best": "The best amount of noise",
    "epsilon": "The transcript's epsilon at each delta",
    "tail": "The error that is exceeded with probability at most beta",
}
# These results have a variable of their own, for the chance of failure. No file is red for lack of them.
RISKS = {"epsilon": "delta", "tail": "beta"}


@dataclass(frozen=True)
class Noise:
    """What a mechanism adds to each answer: `family`(*parameters), for any variables that satisfy `given`.

    `risks` has the variable for the chance of failure in "epsilon" and "tail". A result that it lacks is
    not wanted.
    """

    name: str
    family: str
    parameters: tuple[Term, ...]
    given: tuple[Term, ...]
    over: Term | None
    timeout: float | None = None
    risks: dict[str, Term] = field(default_factory=dict)

    def results(self, reason: str) -> dict[str, DeriveResult]:
        """One for each of `MECHANISM_RESULTS` that is wanted, as yet undecided."""
        nothing = Outline("", tuple(map(Math.of, self.given)), ())
        noise = text((CONTINUOUS | DISCRETE)[self.family](*self.parameters))
        undecided = DeriveResult("undecided", nothing, reason=reason, noise=noise)
        primes = {kind: text(risk).removeprefix(RISKS[kind]) for kind, risk in self.risks.items()}
        return {
            kind: replace(
                undecided, name=f"{self.name}-{kind}", title=title, subject=title + primes.get(kind, "")
            )
            for kind, title in MECHANISM_RESULTS.items()
            if kind in self.risks or kind not in RISKS
        }


def derived(
    derivation: Derivation, result: ProveResult, value: Term | None = None, at: Term | None = None
) -> DeriveResult:
    undecided = DeriveResult(**vars(result), subject=derivation.subject)
    if value is None:
        return undecided
    found = ProvedValue(value, derivation.problem.statement.given, derivation.over, at)
    return replace(undecided, value=text(value), at=None if at is None else text(at), found=found)


def bare(problem: Problem, verdict: Verdict, reason: str = "") -> ProveResult:
    """A result that has the statement, but as yet no steps and no witness."""
    statement = problem.statement
    given, shows = tuple(map(Math.of, statement.given)), (Math.of(statement.conclusion),)
    outline = Outline(problem.title or problem.name, given, shows, steps=(), inferences=0)
    named = ProveResult(verdict, outline, name=problem.name, title=problem.title, source=problem.source)
    return replace(named, reason=reason, expects_refutation=problem.expects_refutation)
