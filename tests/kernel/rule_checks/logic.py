"""The rules of logic. Each is given valid theorems, often ones that do not fit, and must make a valid one.

Quantifiers range over truth values, so that trying every point decides them.
"""

from itertools import product

from extreme_cases import number
from mpmath_oracle import Oracle

from ada_verify.kernel import theorem as rules
from ada_verify.kernel.sorts import BOOL, KernelError
from ada_verify.kernel.syntax import define, equal, forall, if_else, implies
from ada_verify.kernel.terms import as_term, variable

p, q, r = LETTERS = [variable(name, BOOL) for name in "pqr"]
differs = define("differs_in_truth", [p, q], ~equal(p, q))


def proposition(random, depth=1):
    if depth == 0:
        return random.choice(LETTERS)
    left, right = (proposition(random, depth - 1) for _ in range(2))
    comparison = if_else(left, number(random), number(random)) < as_term(number(random))
    bound = forall(random.choice(LETTERS), left | right)
    return random.choice([left, left, ~left, left & right, differs(left, right), comparison, bound])


def assumed(random):
    return rules.assume(proposition(random))


def equation(random):
    return rules.assume(equal(proposition(random, 0), proposition(random, random.randrange(2))))


def implication(random):
    return rules.assume(random.choice([implies, equal, lambda a, b: a | b])(p, proposition(random)))


RULES = {
    "assume": assumed,
    "discharge": lambda random: rules.discharge(
        random.choice([p, q]), rules.modus_ponens(rules.assume(implies(p, q)), rules.assume(p))
    ),
    "modus ponens": lambda random: rules.modus_ponens(
        implication(random), rules.assume(random.choice([p, p, q]))
    ),
    "generalise": lambda random: rules.generalise(random.choice(LETTERS), assumed(random)),
    "specialise": lambda random: rules.specialise(
        rules.assume(forall(p, proposition(random, 2))), proposition(random)
    ),
    "instantiate": lambda random: rules.instantiate(
        rules.specialise(rules.assume(forall(r, proposition(random, 2))), q),
        {p: proposition(random), q: proposition(random)},
    ),
    "definition": lambda random: rules.unfold(differs(proposition(random), q), ["differs_in_truth"]),
    "congruence": lambda random: rules.congruence(
        random.choice(["and", "implies", "eq"]), [equation(random), equation(random)]
    ),
    "extensionality": lambda random: rules.extensionality(random.choice(LETTERS), equation(random)),
    "transitivity": lambda random: rules.transitivity(
        rules.assume(equal(proposition(random), random.choice([p, q]))),
        rules.assume(equal(p, proposition(random))),
    ),
    "symmetry": lambda random: rules.symmetry(random.choice([equation, implication])(random)),
}


def check_of(rule):
    def check(random):
        try:
            theorem = rule(random)
        except KernelError:
            return None
        for truths in product([False, True], repeat=len(LETTERS)):
            oracle = Oracle(dict(zip("pqr", truths, strict=True)))
            assert not all(map(oracle, theorem.hypotheses)) or oracle(theorem.conclusion), theorem.conclusion
        return theorem

    return check
