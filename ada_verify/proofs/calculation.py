"""Calculations such as a <= b = c, in which each link has its own reason."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, reduce

from ada_verify.kernel.arithmetic import arithmetic
from ada_verify.kernel.syntax import implies, reals
from ada_verify.kernel.terms import Operand, Term, as_term, make
from ada_verify.kernel.theorem import Theorem, modus_ponens, remark, transitivity
from ada_verify.proofs.failures import calling_line
from ada_verify.proofs.means import Range, averaged
from ada_verify.proofs.rules.logic import ProofError, where
from ada_verify.proofs.steps import Reason

_DECISIVE_FIRST = ("lt", "le", "eq")


@dataclass(frozen=True)
class ChainLink:
    """`line` is where it was written."""

    relation: str
    term: Term
    by: Sequence[Reason]
    why: str
    over: Sequence[Range]
    line: str


def equals(term: Operand, *by: Reason, why: str = "", over: Sequence[Range] = ()) -> ChainLink:
    """The link "= term". It is proved as by `show`, or with `over` as by `averaged`."""
    return ChainLink("eq", as_term(term), by, why, over, calling_line())


def at_most(term: Operand, *by: Reason, why: str = "", over: Sequence[Range] = ()) -> ChainLink:
    return ChainLink("le", as_term(term), by, why, over, calling_line())


def less_than(term: Operand, *by: Reason, why: str = "") -> ChainLink:
    return ChainLink("lt", as_term(term), by, why, (), calling_line())


def calculate(start: Operand, first: ChainLink, *rest: ChainLink, why: str | None = None) -> Theorem:
    """What the links say of `start` and the last term. With `why`, reports print the whole chain."""
    shown, previous = [], as_term(start)
    for link in (first, *rest):
        try:
            step = averaged(make(link.relation, previous, link.term), link.over, *link.by)
        except ProofError as error:
            error.line = link.line
            raise
        shown.append(step if why is None else remark(step, link.why, rule="link"))
        previous = link.term
    whole = reduce(_joined, shown)
    return whole if why is None else remark(whole, why, rule="calculation")


def _joined(left: Theorem, right: Theorem) -> Theorem:
    relations = left.conclusion.op, right.conclusion.op
    if relations == ("eq", "eq"):
        return transitivity(left, right)
    (a, b), (_, c) = left.conclusion.args, right.conclusion.args
    return modus_ponens(modus_ponens(where(_transitive(*relations), a=a, b=b, c=c), right), left)


@cache
def _transitive(first: str, second: str) -> Theorem:
    a, b, c = reals("a b c")
    whole = make(min(first, second, key=_DECISIVE_FIRST.index), a, c)
    return arithmetic(implies(make(second, b, c), implies(make(first, a, b), whole)), method="linear")
