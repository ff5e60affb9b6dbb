"""What a proof is to cover: which parameters stand for all their values, and under which conditions."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any

from ada_verify.common.arguments import whole_number
from ada_verify.errors import InputError, unknown_name
from ada_verify.game.rules import MAX_K, MAX_N
from ada_verify.kernel.syntax import equal, integer
from ada_verify.kernel.terms import Term, substitute, subterms, variable
from ada_verify.notation import text
from ada_verify.notation.reading.functions import CONSTANTS
from ada_verify.notation.reading.parser import Kind, parse
from ada_verify.notation.reading.statements import MOST_CONDITIONS, in_order_of_definition
from ada_verify.verifying.program import K, N, PrivacyClaim
from ada_verify.verifying.reading.evaluation import holds_at, value_at
from ada_verify.verifying.reading.values import ONE, ZERO, Container, Number, exact, from_python
from ada_verify.verifying.reading.walk import follows

# The example has this many records and rounds if the conditions allow it. Few records make the replay quick.
_USUAL_N, _USUAL_K = 12, 10
# A name over a whole number, with no product, power or sign that would bind to either of them first.
_FLOOR_DIVISION = re.compile(
    r"((?:^|[(,<=>+]|[\w)]\s*-)\s*)([a-z]\w*)\s*//\s*(\d+)(?=\s*(?:$|[),<=>+/-]|\*(?!\*)))"
)


@dataclass(frozen=True)
class ProofScope:
    """`letters` has a variable for each parameter that stands for all its values. The others are fixed."""

    params: Mapping[str, Any]
    letters: Mapping[str, Term]
    given: tuple[Term, ...] = ()
    public: Term = ZERO

    def formula(self, source: str | float, kind: Kind = "number") -> Term:
        """A formula in n, k and the parameters, with the fixed ones put in."""
        if isinstance(source, bool) or not isinstance(source, str | int | float):
            raise InputError(f"a formula must be a text or a number, not {source!r}")
        for name in CONSTANTS.keys() & self.params.keys() & set(re.findall(r"\w+", str(source))):
            raise InputError(f"{name} is both a parameter and a mathematical constant; rename the parameter")
        term, meanings = _parsed(source, kind), {"n": N, "k": K}
        meanings |= {name: exact(value) for name, value in self.params.items() if _is_number(value)}
        meanings |= self.letters
        for name in _names(term) - meanings.keys():
            if name in self.params:
                raise InputError(f"{name} is {self.params[name]!r}, and a formula needs a finite number")
            raise unknown_name("name in a formula:", name, meanings)
        return substitute(term, {variable(name): meaning for name, meaning in meanings.items()})

    def claim(
        self, epsilon: str | float | None, delta: str | float | None, rho: str | float | None
    ) -> PrivacyClaim | None:
        if delta is not None and epsilon is None:
            raise InputError("--delta needs --epsilon")
        if rho is not None and epsilon is not None:
            raise InputError("give --epsilon or --rho, and not both")
        terms: dict[str, Term] = {}
        for name, source in {"epsilon": epsilon, "delta": delta, "rho": rho}.items():
            if source is not None:
                terms[name] = self.formula(source)
                self._require_one_meaning(_names(_parsed(source, "number")))
                if holds_at(terms[name] < 0, self.example(self.given)):
                    raise InputError(f"{name} must be 0 or more, and {text(terms[name])} is not")
        if terms.get("delta") == ZERO:
            del terms["delta"]
        return PrivacyClaim(**terms) if terms else None

    def _require_one_meaning(self, names: set[str]) -> None:
        for name in names & {"n", "k"} & self.params.keys():
            is_same = (
                type(self.params[name]) is int and equal(variable(name), self.params[name]) in self.given
            )
            if name in self.letters or not is_same:
                raise InputError(
                    f"{name} in the claim could be the parameter or the size of the game; rename the "
                    f"parameter, or leave it out of --given and give --{name} the same value"
                )

    @property
    def arguments(self) -> dict[str, Any]:
        """The parameters as the reader passes them to `__init__`."""
        arguments = {name: _argument(value) for name, value in self.params.items()}
        for name, letter in self.letters.items():
            is_whole = type(self.params[name]) is int
            arguments[name] = Number(letter, letter, ZERO if is_whole else ONE)
        return arguments

    @property
    def point(self) -> dict[Term, Fraction]:
        return {letter: exact(self.params[name]).label for name, letter in self.letters.items()}

    def example(self, given: Sequence[Term]) -> dict[Term, Fraction]:
        """The parameters' own values, and small sizes that satisfy the conditions."""
        for condition in given:
            if not (condition.mentions(N) or condition.mentions(K) or holds_at(condition, self.point)):
                raise InputError(f"the values of --param must satisfy {text(condition)}, and do not")
        if found := self.sizes(given, [_USUAL_N], [_USUAL_K]):
            return found
        sized = ", ".join(text(each) for each in given[4:] if each.mentions(N) or each.mentions(K))
        raise InputError(f"found no n up to {MAX_N:,} and k up to {MAX_K:,} that satisfy {sized}")

    def sizes(self, given: Sequence[Term], ns: list[int], ks: list[int]) -> dict[Term, Fraction] | None:
        """A point that satisfies the conditions, with one of these values for n and for k if possible."""
        others = {*range(1, 13), *(2**power for power in range(4, 24)), MAX_N}
        comparisons = [part for each in given for part in subterms(each) if part.op in ("le", "lt", "eq")]
        for comparison, size in product(comparisons, (N, K)):
            # If the comparison is linear in the size, this finds where its two sides meet.
            gap, others_at_one = comparison.args[0] - comparison.args[1], {N: 1, K: 1, **self.point}
            with suppress(ArithmeticError, ValueError):
                one, two = (value_at(gap, others_at_one | {size: Fraction(x)}) for x in (1, 2))
                near = math.floor(1 + one / (one - two))
                others |= {near - 1, near, near + 1}
        for n, k in product([*ns, *sorted(others)], [*ks, *sorted(others)]):
            point = {N: Fraction(n), K: Fraction(k), **self.point}
            if 1 <= n <= MAX_N and 1 <= k <= MAX_K and all(holds_at(each, point) for each in given):
                return point
        return None


def scope_of(
    params: Mapping[str, Any],
    given: str | Sequence[str] = (),
    public: str | int = 0,
    n: int | None = None,
    k: int | None = None,
) -> ProofScope:
    given = [given] if isinstance(given, str) else given
    if not (isinstance(given, Sequence) and all(isinstance(each, str) for each in given)):
        raise InputError(f"given must be a condition as text, or a list of them, not {given!r}")
    if len(given) > MOST_CONDITIONS:
        raise InputError(f"there are {len(given)} conditions; the limit is {MOST_CONDITIONS}")
    mentioned = {name for condition in given for name in _names(_parsed(condition, "proposition"))}
    # A parameter that is called n or k is not the size of that name, and so has another letter.
    letters = {
        name: variable(f"{name}_parameter" if name in ("n", "k") else name)
        for name, value in params.items()
        if name in mentioned and _is_number(value)
    }
    if len(set(letters.values())) < len(letters):
        raise InputError("rename the parameter n or k, which clashes with another")
    bare = ProofScope(params, letters)
    conditions = [integer(N), N >= 1, integer(K), K >= 1]
    conditions += [integer(letter) for name, letter in letters.items() if type(params[name]) is int]
    for size, value, most in ((N, n, MAX_N), (K, k, MAX_K)):
        if value is not None:
            conditions.append(equal(size, whole_number(size.label, value, 1, most)))
    stated = _conjuncts(bare.formula(condition, "proposition") for condition in given)
    conditions += in_order_of_definition(each for each in stated if not _is_trivial(each))
    unprotected = bare.formula(public)
    if unprotected.mentions(K) or not follows(integer(unprotected) & (unprotected >= 0), conditions):
        raise InputError(f"public must be a whole number from 0, as 50 and floor(n/2) are, not {public}")
    if not follows(unprotected < N, conditions):
        conditions.append(unprotected < N)
    scope = ProofScope(params, letters, tuple(dict.fromkeys(conditions)), unprotected)
    scope.example(scope.given)
    return scope


def _parsed(source: str | float, kind: Kind) -> Term:
    """People copy n//2 from their code, so that is read too, where no other operator competes with it."""
    return parse(_FLOOR_DIVISION.sub(r"\1floor(\2/\3)", str(source)), kind).term


def _is_number(value: object) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def _is_trivial(condition: Term) -> bool:
    """As `threshold = threshold` is, which only says that the parameter stands for all its values."""
    return condition.op == "eq" and condition.args[0] == condition.args[1] and condition.args[0].op == "var"


def _names(term: Term) -> set[str]:
    return {name for name, _ in term.free}


def _conjuncts(conditions: Iterable[Term]) -> list[Term]:
    return [part for each in conditions for part in (_conjuncts(each.args) if each.op == "and" else [each])]


def _argument(value: object) -> Any:
    if isinstance(value, list) and type(value) is list:
        return Container(list, tuple(map(_argument, value)))
    if isinstance(value, dict) and type(value) is dict and all(type(key) is str for key in value):
        return Container(dict, tuple(map(_argument, value.values())), tuple(value))
    return from_python(value)
