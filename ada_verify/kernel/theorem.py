"""Theorems, and the rules of logic."""

from collections.abc import Iterable, Mapping
from typing import NoReturn, final

from ada_verify.kernel.sorts import BOOL, KernelError, Sort, match
from ada_verify.kernel.syntax import equal, forall, implies
from ada_verify.kernel.terms import Term, function, make, require_terms, substitute, unfolded


@final
class Theorem:
    """`conclusion` holds wherever `hypotheses` do.

    `rule` and `premises` record how it was made. `note` is a remark for readers, and proves nothing.
    """

    __slots__ = ("conclusion", "hypotheses", "note", "premises", "rule")
    conclusion: Term
    hypotheses: tuple[Term, ...]
    note: str | None
    premises: tuple["Theorem", ...]
    rule: str

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise KernelError("only the kernel's rules make a theorem, and nothing changes one")

    __init__ = __setattr__ = __delattr__ = __reduce__ = _refuse


def require_theorems(*premises: object) -> None:
    if not all(type(premise) is Theorem for premise in premises):
        raise KernelError("a premise is not a theorem")


def _conclude(
    rule: str,
    conclusion: Term,
    *premises: Theorem,
    hypotheses: Iterable[Term] | None = None,
    note: str | None = None,
) -> Theorem:
    """The one maker of theorems. Only modules of the kernel call it."""
    require_theorems(*premises)
    require_terms(conclusion)
    if conclusion.sort != BOOL or conclusion.loose:
        raise KernelError("a conclusion must be a whole proposition")
    if hypotheses is None:
        hypotheses = (hypothesis for premise in premises for hypothesis in premise.hypotheses)
    theorem: Theorem = object.__new__(Theorem)
    for name, value in {
        "conclusion": conclusion,
        "hypotheses": tuple(dict.fromkeys(hypotheses)),
        "note": note,
        "premises": premises,
        "rule": rule,
    }.items():
        object.__setattr__(theorem, name, value)
    return theorem


def assume(proposition: Term) -> Theorem:
    return _conclude("assume", proposition, hypotheses=[proposition])


def discharge(hypothesis: Term, theorem: Theorem) -> Theorem:
    require_terms(hypothesis)
    require_theorems(theorem)
    remaining = [other for other in theorem.hypotheses if other != hypothesis]
    return _conclude("discharge", implies(hypothesis, theorem.conclusion), theorem, hypotheses=remaining)


def modus_ponens(major: Theorem, minor: Theorem) -> Theorem:
    """From `p implies q`, or `p = q`, and `p`: `q`."""
    require_theorems(major, minor)
    if major.conclusion.op not in ("implies", "eq") or major.conclusion.args[0] != minor.conclusion:
        raise KernelError("the second theorem is not the premise of the first")
    return _conclude("modus ponens", major.conclusion.args[1], minor, major)


def generalise(variable: Term, theorem: Theorem) -> Theorem:
    _require_unconstrained(variable, theorem)
    return _conclude("generalise", forall(variable, theorem.conclusion), theorem)


def specialise(theorem: Theorem, value: Term) -> Theorem:
    require_theorems(theorem)
    if theorem.conclusion.op != "forall":
        raise KernelError("the theorem is not universal")
    return _conclude("specialise", make("apply", theorem.conclusion.args[0], value), theorem)


def instantiate(theorem: Theorem, values: Mapping[Term, Term]) -> Theorem:
    """Substitute for free variables, in hypotheses and conclusion alike. Sorts follow the values."""
    values, sorts = dict(values), dict[Sort, Sort]()
    require_theorems(theorem)
    require_terms(*values, *values.values())
    for variable, value in values.items():
        match(variable.sort, value.sort, sorts)
    conclusion, *hypotheses = (
        substitute(term, values, sorts) for term in (theorem.conclusion, *theorem.hypotheses)
    )
    return _conclude("instantiate", conclusion, theorem, hypotheses=hypotheses)


def unfold(term: Term, names: Iterable[str] = ()) -> Theorem:
    """`term` equals itself with these definitions written out."""
    require_terms(term)
    return _conclude("definition", equal(term, unfolded(term, frozenset(names))))


def congruence(op: str, equations: Iterable[Theorem]) -> Theorem:
    """Equal arguments give equal values."""
    equations = tuple(equations)
    sides = [_sides(equation) for equation in equations]
    left, right = (make(op, *(pair[side] for pair in sides)) for side in (0, 1))
    return _conclude("congruence", equal(left, right), *equations)


def extensionality(variable: Term, equation: Theorem) -> Theorem:
    """Functions that agree everywhere are equal."""
    _require_unconstrained(variable, equation)
    left, right = (function(variable, side) for side in _sides(equation))
    return _conclude("extensionality", equal(left, right), equation)


def transitivity(first: Theorem, second: Theorem) -> Theorem:
    (start, middle), (same_middle, end) = _sides(first), _sides(second)
    if middle != same_middle:
        raise KernelError("the equations do not meet")
    return _conclude("transitivity", equal(start, end), first, second)


def symmetry(equation: Theorem) -> Theorem:
    return _conclude("symmetry", equal(*reversed(_sides(equation))), equation)


def remark(theorem: Theorem, note: str, *, rule: str = "step") -> Theorem:
    """The same theorem, marked for the reader of a report. No mark is the name of a rule."""
    require_theorems(theorem)
    if rule not in ("step", "lemma", "calculation", "link", "search"):
        raise KernelError("a remark marks a step or a lemma")
    return _conclude(rule, theorem.conclusion, theorem, note=note)


def _sides(equation: Theorem) -> tuple[Term, ...]:
    require_theorems(equation)
    if equation.conclusion.op != "eq":
        raise KernelError("the theorem is not an equation")
    return equation.conclusion.args


def _require_unconstrained(variable: Term, theorem: Theorem) -> None:
    require_terms(variable)
    require_theorems(theorem)
    if any(hypothesis.mentions(variable) for hypothesis in theorem.hypotheses):
        raise KernelError(f"{variable.label} is not arbitrary: a hypothesis mentions it")
