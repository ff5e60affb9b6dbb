"""Propositional logic and real arithmetic, decided by z3.

Whatever z3 has no theory for becomes an unknown. That forgets facts and invents none, so `unsat` is a
proof. `sat` may describe values that exp or a sum can never take, so it is no counterexample.
"""

from collections.abc import Iterable

from flint import fmpz

from ada_verify.kernel.solver import Method as Method
from ada_verify.kernel.solver import solve
from ada_verify.kernel.sorts import BOOL, REAL, KernelError, Sort
from ada_verify.kernel.terms import Term, natural_number, require_terms
from ada_verify.kernel.theorem import Theorem, _conclude, require_theorems

DEFAULT_EFFORT = 200_000
LARGEST_EXPANDED_POWER = 64

_NATIVE = {
    "add": "(+ {0} {1})",
    "sub": "(- {0} {1})",
    "neg": "(- {0})",
    "abs": "(ite (< {0} 0.0) (- {0}) {0})",
    "min": "(ite (< {0} {1}) {0} {1})",
    "max": "(ite (< {0} {1}) {1} {0})",
    "le": "(<= {0} {1})",
    "lt": "(< {0} {1})",
    "true": "true",
    "not": "(not {0})",
    "and": "(and {0} {1})",
    "or": "(or {0} {1})",
    "implies": "(=> {0} {1})",
    "eq": "(= {0} {1})",
    "if": "(ite {0} {1} {2})",
}
_KNOWN = {
    "exp": "(> {value} 0.0)",
    "Phi": "(< 0.0 {value} 1.0)",
    "real": "(<= 0.0 {value} 1.0)",
    "pi": "(< 3.1415 {value} 3.1416)",
    "floor": "(and (<= {value} {0}) (< {0} (+ {value} 1.0)))",
    "ceil": "(and (<= {0} {value}) (< {value} (+ {0} 1.0)))",
}


def arithmetic(
    goal: Term,
    facts: Iterable[Theorem] = (),
    *,
    method: Method = "polynomial",
    effort: int = DEFAULT_EFFORT,
) -> Theorem:
    """`goal` follows from the facts. `effort` counts z3's steps, so no verdict depends on a clock."""
    facts, problem = tuple(facts), _Problem(method)  # An iterator would be used and not recorded.
    require_terms(goal)
    require_theorems(*facts)
    for proposition in (~goal, *(fact.conclusion for fact in facts)):
        problem.lines.append(f"(assert {problem.name(proposition)})")
    answer = solve("\n".join(problem.lines), method, max(effort, 1))
    if answer != "unsat":
        raise KernelError("does not follow" if answer == "sat" else "not decided within the effort allowed")
    return _conclude("arithmetic", goal, *facts)


class _Problem:
    """SMT-LIB text. Every name in it is generated, so no two terms share one by accident."""

    def __init__(self, method: Method) -> None:
        self.method = method
        self.lines: list[str] = []
        self.names: dict[Term, str] = {}
        self.symbols: dict[object, str] = {REAL: "Real", BOOL: "Bool"}
        self.constants: set[str] = set()
        self.integers: list[tuple[str, str]] = []

    def name(self, term: Term) -> str:
        if term not in self.names:
            text = self._text(term)
            name = self.names[term] = f"t{len(self.names)}"
            self.lines.append(f"(define-fun {name} () {self._sort(term.sort)} {text})")
            if term.op == "number" or (term.op == "neg" and self.names[term.args[0]] in self.constants):
                self.constants.add(name)
            self._add_knowledge(term, name)
        return self.names[term]

    def _text(self, term: Term) -> str:
        op, args = term.op, term.args
        if op == "number":
            # Python refuses to print a very long integer, and flint does not.
            size = f"(/ {fmpz(abs(term.label.numerator))}.0 {fmpz(term.label.denominator)}.0)"
            return f"(- {size})" if term.label < 0 else size
        if op in ("lambda", "defined") or not (args or op == "true"):
            return self._unknown(term, term.sort)
        if op == "real" and args[0].op == "clip":
            return "(ite (< {0} 0.0) 0.0 (ite (> {0} 1.0) 1.0 {0}))".format(self.name(args[0].args[0]))
        if self.method == "polynomial" and any(arg.sort not in (REAL, BOOL) for arg in args):
            return self._unknown(term, term.sort)
        names = [self.name(arg) for arg in args]
        if op in _NATIVE:
            return _NATIVE[op].format(*names)
        if op == "mul":
            return self._product(*names)
        if op == "div":
            return self._quotient(names[0], args[1])
        if op == "pow" and (power := natural_number(args[1])) is not None and power <= LARGEST_EXPANDED_POWER:
            text = names[0] if power else "1.0"
            for _ in range(power - 1):
                text = self._product(text, names[0])
            return text
        if self.method == "polynomial":
            return self._unknown(term, term.sort)
        if op == "integer":
            return f"(is_int {names[0]})"
        return self._unknown(op, term.sort, *zip(names, (arg.sort for arg in args), strict=True))

    def _add_knowledge(self, term: Term, name: str) -> None:
        arguments = [self.names.get(arg) for arg in term.args]
        if term.op in _KNOWN:
            self.lines.append(f"(assert {_KNOWN[term.op].format(*arguments, value=name)})")
        if term.op == "integer":
            # z3 searches for ever between two unbounded integers unless told that they are 1 apart.
            for other, whole in self.integers:
                gap = f"(- {arguments[0]} {other})"
                self.lines.append(f"(assert (=> (and {name} {whole} (< (- 1.0) {gap} 1.0)) (= {gap} 0.0)))")
            self.integers.append((self.names[term.args[0]], name))
        if term.op == "sqrt":
            root = f"(and (>= {name} 0.0) (= {self._product(name, name)} {arguments[0]}))"
            self.lines.append(f"(assert (=> (>= {arguments[0]} 0.0) {root}))")
        if term.op in ("floor", "ceil") and self.method != "polynomial":
            self.lines.append(f"(assert (is_int {name}))")

    def _product(self, left: str, right: str) -> str:
        if self.method == "linear" and self.constants.isdisjoint({left, right}):
            return self._unknown("mul", REAL, (left, REAL), (right, REAL))
        return f"(* {left} {right})"

    def _quotient(self, numerator: str, divisor: Term) -> str:
        """a/b is a times the reciprocal of b, which is unknown where b is 0."""
        name = self.name(divisor)
        if divisor.op == "number" and divisor.label != 0:
            return f"(/ {numerator} {name})"
        if self.method == "polynomial":
            reciprocal = self._unknown(("reciprocal", divisor), REAL)
        else:
            reciprocal = self._unknown("reciprocal", REAL, (name, REAL))
        self.lines.append(f"(assert (or (= {name} 0.0) (= {self._product(name, reciprocal)} 1.0)))")
        return self._product(numerator, reciprocal)

    def _unknown(self, identity: object, sort: Sort, *arguments: tuple[str, Sort]) -> str:
        domain = " ".join(self._sort(argument_sort) for _, argument_sort in arguments)
        key = (identity, domain, self._sort(sort))
        if key not in self.symbols:
            self.symbols[key] = f"u{len(self.symbols)}"
            self.lines.append(f"(declare-fun {self.symbols[key]} ({domain}) {self._sort(sort)})")
        applied = " ".join([self.symbols[key], *(name for name, _ in arguments)])
        return f"({applied})" if arguments else applied

    def _sort(self, sort: Sort) -> str:
        if sort not in self.symbols:
            self.symbols[sort] = f"S{len(self.symbols)}"
            self.lines.append(f"(declare-sort {self.symbols[sort]} 0)")
        return self.symbols[sort]
