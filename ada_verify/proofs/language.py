"""The proof language: all that a file of `symbolic/` imports, apart from formulas and other such files.

These are its steps, each with what it proves:

`show(goal, *reasons)`
    Arithmetic and logic, with the laws of exp, log and Phi.
`automatically(goal, *reasons)`
    What `ada-verify prove` can, such as log(x) <= x - 1, within a counted amount of work.
`identity(left, right)`
    An identity of rational functions.
`calculate(a, at_most(b, *reasons), equals(c, *reasons))`
    That a <= c, link by link; `less_than` too. A link with `over=ranges` is proved as by `averaged`.
`lemma(*reasons, x=term)`
    An earlier `@theorem`, at those terms.
`use(rule, *reasons, x=term)`
    The conclusion of one of `laws`, or of any implication.
`for_all([x], fact)`, `at(fact, term)`
    A fact for every x, if no hypothesis mentions x; and a universal fact at one term.
`with suppose(condition, each=[x]) as scope`
    Inside, steps may use the condition; `scope.close(fact)` is "for all x, the condition implies the fact".
`note(fact)`
    Nothing new: later steps may use the fact without naming it.
`averaged(goal, [(y, D)], *reasons)`
    A comparison of means or sums, from the same comparison at each point.
`split(y, D, body, parts, *reasons)`
    That a linear combination of integrable parts is integrable, and its mean.
`dominated(y, D, small, large, *reasons)`
    That `small` is integrable, because its size is at most `large`, which is.
`change_order(mean)`, `nested(mean)`
    That two bounded means may be swapped; a mean over a compound distribution, one draw at a time.
`alike(left, right, *reasons)`
    An equation, by rewriting under sums and means.
`by_induction(goal, n, base=, step=)`
    Induction on a natural number; `recursion(term)` unfolds one step of a sum or a definition.
`increasing(f, a, b)`
    F(a) <= f(b), from the sign of the derivative.
`obtain(fact, x, argument)`, `exhibit(goal, definition, term)`
    What follows from "some x has this property"; and such a statement, from a witness.
"""

from ada_verify.kernel import laws
from ada_verify.kernel.averages import change_order, gaussian_integral
from ada_verify.kernel.calculus import derivative
from ada_verify.kernel.enclosure import enclosure
from ada_verify.kernel.notions import image, is_ratio, joint
from ada_verify.kernel.sorts import BOOL, REAL, UNIT, any_sort, distributions, functions, pairs
from ada_verify.kernel.syntax import (
    FALSE,
    PI,
    Phi,
    all_of,
    arbitrary,
    between,
    bind,
    ceil,
    certain,
    chance,
    clip,
    define,
    density,
    discrete,
    equal,
    exists,
    exp,
    expect,
    first,
    floor,
    fn,
    forall,
    has_integral,
    if_else,
    implies,
    index,
    indicator,
    integer,
    integrable,
    integral,
    is_density,
    iterate,
    larger,
    log,
    natural,
    normal,
    normal_density,
    pair,
    phi,
    real,
    reals,
    second,
    smaller,
    sqrt,
    total,
)
from ada_verify.kernel.terms import Operand, Term, as_term, fresh, make, substitute, variable
from ada_verify.kernel.theorem import Theorem, instantiate, transitivity
from ada_verify.kernel.verdicts import Statement
from ada_verify.notation import sentence
from ada_verify.notation.glossary import (
    chosen_sorts,
    name_letter,
    name_sort,
    notate,
    shorthand,
    usually_called,
)
from ada_verify.notation.printer import Level
from ada_verify.notation.reading.constructs import CONTINUOUS, integral_of
from ada_verify.proofs.automatic import automatically
from ada_verify.proofs.calculation import at_most, calculate, equals, less_than
from ada_verify.proofs.chapters import Book, Chapter
from ada_verify.proofs.congruence import alike
from ada_verify.proofs.derivatives import increasing, least_at
from ada_verify.proofs.induction import by_induction, recursion
from ada_verify.proofs.integrating import (
    by_antiderivative,
    closed_form,
    integrated,
    integrated_in_pieces,
    simplest,
    worked_out,
)
from ada_verify.proofs.log_densities import LogDensity, TailDecay
from ada_verify.proofs.means import (
    Range,
    as_test,
    averaged,
    dominated,
    has_mean,
    mean_at_most,
    nested,
    split,
    sum_of_means,
)
from ada_verify.proofs.rules.counting_laws import definition
from ada_verify.proofs.rules.logic import (
    ProofError,
    Scope,
    arguments,
    at,
    both,
    conjuncts,
    for_all,
    note,
    obtain,
    suppose,
    where,
    written_out,
)
from ada_verify.proofs.rules.rewriting import replaced, restated
from ada_verify.proofs.rules.sympy_bridge import (
    coefficients,
    differentiated,
    in_factors,
    normal_mean,
    stationary_point,
    summed,
)
from ada_verify.proofs.steps import Reason, exhibit, identity, instances, show, use
from ada_verify.proofs.theorems import Claim, Lemma, Point, Quotation, refutation, theorem

__all__ = [
    "BOOL",
    "CONTINUOUS",
    "FALSE",
    "PI",
    "REAL",
    "UNIT",
    "Book",
    "Chapter",
    "Claim",
    "Lemma",
    "Level",
    "LogDensity",
    "Operand",
    "Phi",
    "Point",
    "ProofError",
    "Quotation",
    "Range",
    "Reason",
    "Scope",
    "Statement",
    "TailDecay",
    "Term",
    "Theorem",
    "alike",
    "all_of",
    "any_sort",
    "arbitrary",
    "arguments",
    "as_term",
    "as_test",
    "at",
    "at_most",
    "automatically",
    "averaged",
    "between",
    "bind",
    "both",
    "by_antiderivative",
    "by_induction",
    "calculate",
    "ceil",
    "certain",
    "chance",
    "change_order",
    "chosen_sorts",
    "clip",
    "closed_form",
    "coefficients",
    "conjuncts",
    "define",
    "definition",
    "density",
    "derivative",
    "differentiated",
    "discrete",
    "distributions",
    "dominated",
    "enclosure",
    "equal",
    "equals",
    "exhibit",
    "exists",
    "exp",
    "expect",
    "first",
    "floor",
    "fn",
    "for_all",
    "forall",
    "fresh",
    "functions",
    "gaussian_integral",
    "has_integral",
    "has_mean",
    "identity",
    "if_else",
    "image",
    "implies",
    "in_factors",
    "increasing",
    "index",
    "indicator",
    "instances",
    "instantiate",
    "integer",
    "integrable",
    "integral",
    "integral_of",
    "integrated",
    "integrated_in_pieces",
    "is_density",
    "is_ratio",
    "iterate",
    "joint",
    "larger",
    "laws",
    "least_at",
    "less_than",
    "log",
    "make",
    "mean_at_most",
    "name_letter",
    "name_sort",
    "natural",
    "nested",
    "normal",
    "normal_density",
    "normal_mean",
    "notate",
    "note",
    "obtain",
    "pair",
    "pairs",
    "phi",
    "real",
    "reals",
    "recursion",
    "refutation",
    "replaced",
    "restated",
    "second",
    "sentence",
    "shorthand",
    "show",
    "simplest",
    "smaller",
    "split",
    "sqrt",
    "stationary_point",
    "substitute",
    "sum_of_means",
    "summed",
    "suppose",
    "theorem",
    "total",
    "transitivity",
    "use",
    "usually_called",
    "variable",
    "where",
    "worked_out",
    "written_out",
]
