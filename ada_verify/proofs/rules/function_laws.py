"""The laws of exp, log, roots and Phi, and their instances for the terms that a step mentions."""

from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import combinations, combinations_with_replacement
from math import floor, log10

from ada_verify.bounds.formula import exact_ends
from ada_verify.kernel import laws
from ada_verify.kernel.algebra import algebra
from ada_verify.kernel.arithmetic import arithmetic
from ada_verify.kernel.averages import gaussian_integral, pointwise
from ada_verify.kernel.enclosure import enclosure, interval
from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import Phi, equal, exp, implies, log, normal, reals, sqrt
from ada_verify.kernel.terms import Term, as_term, make, subterms, variable
from ada_verify.kernel.theorem import Theorem, generalise, modus_ponens
from ada_verify.proofs.rules.logic import both, conjuncts, where
from ada_verify.proofs.rules.rewriting import restated

a, b, c = reals("a b c")
_BITS = 384


@cache
def exp_of_zero() -> Theorem:
    return arithmetic(equal(exp(0), 1), [where(laws.EXP_OF_SUM, a=0, b=0)], method="mixed")


@cache
def log_of_exp() -> Theorem:
    return arithmetic(
        equal(log(exp(a)), a),
        [where(laws.EXP_OF_LOG, a=exp(a)), *_both_ways(laws.EXP_INCREASES, log(exp(a)), a)],
    )


@cache
def log_of_one() -> Theorem:
    return arithmetic(equal(log(1), 0), [where(log_of_exp(), a=0), exp_of_zero()], method="linear")


@cache
def log_of_product() -> Theorem:
    facts = [where(laws.EXP_OF_LOG, a=u) for u in (a, b, a * b)]
    facts += [
        where(laws.EXP_OF_SUM, a=log(a), b=log(b)),
        *_both_ways(laws.EXP_INCREASES, log(a * b), log(a) + log(b)),
    ]
    return arithmetic(implies((a > 0) & (b > 0), equal(log(a * b), log(a) + log(b))), facts)


@cache
def log_increases() -> Theorem:
    facts = [laws.EXP_OF_LOG, where(laws.EXP_OF_LOG, a=b), *_both_ways(laws.EXP_INCREASES, log(a), log(b))]
    return arithmetic(implies((a > 0) & (b > 0), equal(a < b, log(a) < log(b))), facts)


@cache
def log_of_quotient() -> Theorem:
    product = where(log_of_product(), a=a / b)
    cancelled = arithmetic(implies((a > 0) & (b > 0), equal(a / b * b, a) & (a / b > 0)))
    goal = implies((a > 0) & (b > 0), equal(log(a / b), log(a) - log(b)))
    return arithmetic(goal, [product, cancelled], method="linear")


@cache
def log_of_power() -> Theorem:
    facts = [laws.POWER_OF_POSITIVE, where(log_of_exp(), a=b * log(a))]
    return arithmetic(implies(a > 0, equal(log(a**b), b * log(a))), facts, method="linear")


@cache
def log_of_root() -> Theorem:
    square = where(log_of_product(), a=sqrt(a), b=sqrt(a))
    facts = [square, arithmetic(implies(a > 0, sqrt(a) > 0))]
    return arithmetic(implies(a > 0, equal(log(sqrt(a)), log(a) / 2)), facts, method="linear")


@cache
def exp_by_log() -> Theorem:
    goal = implies((a > 0) & equal(log(a), b), equal(exp(b), a))
    return arithmetic(goal, [laws.EXP_OF_LOG], method="linear")


@cache
def phi_of_opposite() -> Theorem:
    return arithmetic(equal(Phi(a), 1 - Phi(-a)), [laws.PHI_IS_SYMMETRIC], method="linear")


@cache
def phi_of_zero() -> Theorem:
    return arithmetic(equal(2 * Phi(0), 1), [where(laws.PHI_IS_SYMMETRIC, a=0)], method="linear")


@cache
def _log_against_exp() -> Theorem:
    facts = [laws.EXP_OF_LOG, *_both_ways(laws.EXP_INCREASES, log(a), b)]
    goal = implies(a > 0, equal(log(a) < b, a < exp(b)) & equal(b < log(a), exp(b) < a))
    return arithmetic(goal, facts, method="linear")


@cache
def order(first: Term, second: Term) -> list[Theorem]:
    """How two values of exp, log or Phi compare, in terms of their arguments."""
    (u,), (v,) = first.args, second.args
    match first.op, second.op:
        case "exp", "exp":
            return _both_ways(laws.EXP_INCREASES, u, v)
        case "log", "log":
            return _both_ways(log_increases(), u, v)
        case "Phi", "Phi":
            return _both_ways(laws.PHI_INCREASES, u, v)
        case "log", "exp":
            return [where(_log_against_exp(), a=u, b=v)]
        case "exp", "log":
            return order(second, first)
    return []


@cache
def against_origin(atom: Term) -> list[Theorem]:
    """How a value of exp, log or Phi compares with the one that is known exactly."""
    origin, known = {
        "exp": (exp(0), exp_of_zero),
        "log": (log(1), log_of_one),
        "Phi": (Phi(0), phi_of_zero),
    }[atom.op]
    return [*order(atom, origin), known()]


@cache
def mean_beyond(a: Term) -> Theorem:
    """For a standard normal Z, a P[Z > a] <= E[Z; Z > a]. No derivative shows that the tail goes to 0."""
    z, zero, one = variable("_z"), as_term(0), as_term(1)
    rules = [gaussian_integral(zero, one, power=power, rate=zero, above=a) for power in (0, 1)]
    (chance_exists, chance), (mean_exists, mean) = (
        conjuncts(modus_ponens(rule, arithmetic(one > 0))) for rule in rules
    )
    rule = pointwise(a * chance.conclusion.args[0] <= mean.conclusion.args[0], z, normal(0, 1))
    at_each = generalise(z, arithmetic(rule.conclusion.args[0].args[0].args[0](z)))
    compared = modus_ponens(rule, both(at_each, both(chance_exists, mean_exists)))
    return restated(compared, chance, mean)


@cache
def _exp_of_total() -> Theorem:
    return arithmetic(
        implies(equal(a + b, c), equal(exp(c), exp(a) * exp(b))), [laws.EXP_OF_SUM], method="linear"
    )


@cache
def _log_of_total() -> Theorem:
    goal = implies(equal(a * b, c) & (a > 0) & (b > 0), equal(log(c), log(a) + log(b)))
    return arithmetic(goal, [log_of_product()], method="linear")


@cache
def _phi_of_opposites() -> Theorem:
    return arithmetic(
        implies(equal(a + b, 0), equal(Phi(a) + Phi(b), 1)), [laws.PHI_IS_SYMMETRIC], method="linear"
    )


@cache
def _congruent(op: str) -> Theorem:
    return arithmetic(implies(equal(a, b), equal(make(op, a), make(op, b))), method="linear")


@cache
def _nonnegative_product() -> Theorem:
    return arithmetic(implies((a >= 0) & (b >= 0), a * b >= 0))


def product_of_nonnegatives(left: Term, right: Term) -> Theorem:
    """A hint that spares z3 from looking inside large factors."""
    return where(_nonnegative_product(), a=left, b=right)


def equations(propositions: Iterable[Term]) -> list[Theorem]:
    """The laws whose conditions are identities of rational functions, such as exp(2x) = exp(x) exp(x)."""
    found = _arguments(propositions)
    facts: list[Theorem] = []
    if found["exp"]:
        facts.append(exp_of_zero())
        found["exp"].append(as_term(0))
    if found["log"]:
        facts.append(log_of_one())
        found["log"].append(as_term(1))
    for op, arguments in found.items():
        for u, v in combinations(dict.fromkeys(arguments), 2):
            facts += _if_identity(u, v, _congruent(op), a=u, b=v)
    for u, v in combinations_with_replacement(found["Phi"], 2):
        facts += _if_identity(u + v, as_term(0), _phi_of_opposites(), a=u, b=v)
    for op, combine, law in (("exp", "add", _exp_of_total), ("log", "mul", _log_of_total)):
        for u, v in combinations_with_replacement(found[op][:-1], 2):
            for w in found[op]:
                facts += _if_identity(make(combine, u, v), w, law(), a=u, b=v, c=w)
    facts += [where(laws.EXP_OF_LOG, a=u.args[0]) for u in found["exp"] if u.op == "log"]
    facts += [where(log_of_exp(), a=u.args[0]) for u in found["log"] if u.op == "exp"]
    return facts


def comparisons(propositions: Iterable[Term]) -> list[Theorem]:
    """That each function increases, and enclosures of its values at constants."""
    found = _arguments(propositions)
    facts: list[Theorem] = []
    for op, origin in (("exp", [as_term(0)]), ("log", [as_term(1)]), ("Phi", [])):
        for u, v in combinations(dict.fromkeys(found[op] + origin), 2):
            facts += order(make(op, u), make(op, v))
        facts += [fact for u in found[op] if not u.free for fact in enclosed(make(op, u), digits=10)]
    return facts + ([exp_of_zero()] if found["exp"] else []) + ([log_of_one()] if found["log"] else [])


def _arguments(propositions: Iterable[Term]) -> dict[str, list[Term]]:
    parts = dict.fromkeys(part for proposition in propositions for part in subterms(proposition))
    return {op: [part.args[0] for part in parts if part.op == op] for op in ("exp", "log", "Phi", "sqrt")}


def _both_ways(law: Theorem, u: Term, v: Term) -> list[Theorem]:
    return [where(law, a=u, b=v), where(law, a=v, b=u)]


def _if_identity(left: Term, right: Term, law: Theorem, **values: Term) -> list[Theorem]:
    try:
        identity = algebra(left, right)
    except KernelError:
        return []
    instance = where(law, **values)
    premise, conclusion = instance.conclusion.args
    nonzero = identity.conclusion.args[0]
    rest = premise.args[0].args[1] & premise.args[1] if premise.op == "and" else nonzero
    return [arithmetic(implies(nonzero & rest, conclusion), [identity, instance], method="linear")]


@cache
def enclosed(constant: Term, digits: int) -> list[Theorem]:
    """Decimal bounds on a constant of ordinary size, with about this many significant digits."""
    with suppress(KernelError):
        low, high = interval(constant, bits=_BITS)
        if all(1e-100 < abs(end) < 1e300 for end in (low, high)):
            low, high = exact_ends(low)[0], exact_ends(high)[0]
            step = Fraction(10) ** (floor(log10(abs(low))) - digits)
            bounds = constant > (low // step - 1) * step, constant < (high // step + 2) * step
            return [enclosure(bound, bits=_BITS) for bound in bounds]
    return []
