"""A noise's density as one standard shape, moved to its centre and stretched by its scale."""

from fractions import Fraction

from ada_verify.gate.user_file.noise_scales import is_linear
from ada_verify.kernel.sorts import REAL
from ada_verify.kernel.syntax import all_of, equal, fn
from ada_verify.kernel.terms import Term, as_term, fresh, make, substitute
from ada_verify.kernel.theorem import Theorem
from ada_verify.notation import text
from ada_verify.proofs.integrating import simplest, worked_out
from ada_verify.proofs.log_densities import require_positive
from ada_verify.proofs.rules.logic import ProofError, both, for_all, suppose
from ada_verify.proofs.search import numeric
from ada_verify.proofs.search.closed_forms.evaluation import Evaluation
from ada_verify.proofs.search.goals import Goal
from ada_verify.proofs.search.polynomials import atoms, canonical
from ada_verify.proofs.search.terms import conditions, is_elementary, variables

# The standard shape is the body with every parameter at one of these values.
_PLAIN_VALUES = (1, 2, Fraction(1, 2))


def standard_form(
    body: Term, centre: Term, scale: Term, given: tuple[Term, ...]
) -> tuple[Term, Term, Theorem]:
    """A shape g, a height h, and the theorem that h > 0 and body(x) = h g((x - centre)/scale)."""
    shape, x = _standard_shape(body, centre, scale, given), fresh("x", REAL, body, *given)
    require_positive(shape)
    with suppose(*given) as scope:
        height = simplest(_written_out(body(centre) / shape(0), given))
        try:
            same = for_all([x], worked_out(equal(body(x), height * shape((x - centre) / scale))))
        except ProofError:
            raise ProofError(
                f"its body is not one fixed shape, centred at {text(centre)} and stretched by {text(scale)}; "
                "write a number for each parameter that changes the shape"
            ) from None
        try:
            return shape, height, scope.close(both(worked_out(height > 0), same))
        except ProofError:
            raise ProofError(f"its body has the factor {text(height)}, which may not be positive") from None


def _written_out(term: Term, given: tuple[Term, ...]) -> Term:
    return (
        Evaluation(tuple(filter(is_elementary, conditions(all_of(*given)))), is_lenient=True).of(term).right
    )


def _standard_shape(body: Term, centre: Term, scale: Term, given: tuple[Term, ...]) -> Term:
    """The function g with no parameters for which the body is a multiple of g((x - centre)/scale)."""
    z = fresh("z", REAL, body, *given)
    stretched, points = _written_out(body(centre + scale * z), given), Goal(z).samples
    if not is_elementary(stretched):
        raise ProofError("its body has a sum, an integral or the like that has no closed form")
    for value in _PLAIN_VALUES:
        plain = dict.fromkeys(variables(body, centre, scale), as_term(value))
        if numeric.value(substitute(scale, plain)) > 0 and points.defines(
            shape := substitute(stretched, plain)
        ):
            return fn(z, _folded(shape))
    raise ProofError("it is no distribution: its body is undefined somewhere")


def _folded(term: Term) -> Term:
    """The term with its arithmetic on numbers carried out, and each linear part in its simplest form."""
    if all(atom.op == "var" for atom in atoms(term)) and (not term.free or is_linear(term, *variables(term))):
        return canonical(term)
    return make(term.op, *map(_folded, term.args)) if term.args else term
