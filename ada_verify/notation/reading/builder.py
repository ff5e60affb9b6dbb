"""From the grammar's tree to a kernel term. Nothing is evaluated or simplified, so x/x keeps its pole."""

import unicodedata
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any

from ada_verify.errors import InputError
from ada_verify.kernel.sorts import BOOL, REAL
from ada_verify.kernel.syntax import TRUE, all_of, equal, exp, fn, indicator, integer, sqrt
from ada_verify.kernel.terms import Term, as_term, make, variable
from ada_verify.notation.reading import calls, constructs, functions, shapes
from ada_verify.notation.reading.running import require_no_hidden_dependence
from ada_verify.notation.reading.sequences import (
    SEQUENCE,
    IndexRange,
    Subscripts,
    entries_indexed_by,
    is_entry,
    require_whole_subscript,
    sequences_in,
    subscript_variables,
)

MOST_LEVELS = 100
MOST_OPERATIONS = 2000
LARGEST_EXPONENT = 1000

_TOO_DEEP = f"operations and brackets go more than {MOST_LEVELS} deep"
_RELATIONS: dict[str, Callable[[Term, Term], Term]] = {
    "<": lambda a, b: a < b,
    "<=": lambda a, b: a <= b,
    ">": lambda a, b: a > b,
    ">=": lambda a, b: a >= b,
    "=": equal,
    "==": equal,
    "!=": lambda a, b: ~equal(a, b),
}
_SETS: dict[str, Callable[[Term], Term]] = {
    # Any other term is a real number only where it is defined, which the equation demands.
    "R": lambda x: TRUE if x.op == "var" or is_entry(x) else equal(x, x),
    "Z": integer,
    "N": lambda n: integer(n) & (n >= 0),
    "N_1": lambda n: integer(n) & (n >= 1),
}


class TermBuilder:
    """Walks the tree from the top, so that it can stop at a limit before the stack does.

    `bound` collects the running variables, `counting` those that take whole values, and `ranges` the ranges
    of the sums and products. Without `subscripts`, the text may have no sequence.
    """

    def __init__(self, meanings: Mapping[str, Term], subscripts: Subscripts | None) -> None:
        self.bound: set[str] = set()
        self.counting: set[str] = set()
        self.ranges: list[IndexRange] = []
        self._meanings, self._subscripts = meanings, subscripts
        self._indices: list[str] = []
        self._level = 0
        self._extents: dict[Term, tuple[int, int]] = {}

    def proposition(self, tree: Any) -> Term:
        term = self._built(tree)
        if term.sort != BOOL:
            raise InputError(
                "each part must compare two things, as in x <= 1; decimals take a point, as in 0.5"
            )
        return term

    def real(self, tree: Any) -> Term:
        term = self._built(tree)
        if term.sort != REAL:
            raise InputError("a comparison stands where a number should")
        return term

    def _built(self, tree: Any) -> Term:
        self._level += 1
        if self._level + len(tree.children) > MOST_LEVELS:
            raise InputError(_TOO_DEEP)
        term = self._term(tree.data, *tree.children)
        self._level -= 1
        self._measure(term)
        return term

    def _measure(self, term: Term) -> tuple[int, int]:
        """Its size and depth as written out, which a function such as cosh makes greater than the text's."""
        if term not in self._extents:
            inner = [self._measure(argument) for argument in term.args if term.op != "defined"]
            size, depth = 1 + sum(s for s, _ in inner), 1 + max((d for _, d in inner), default=0)
            if size > MOST_OPERATIONS:
                raise InputError(f"written out, it has more than {MOST_OPERATIONS:,} operations")
            if depth > MOST_LEVELS:
                raise InputError(_TOO_DEEP)
            self._extents[term] = size, depth
        return self._extents[term]

    def _term(self, kind: str, *children: Any) -> Term:
        match kind, children:
            case "number", (digits,):
                return _number(digits)
            case "name", (name,) if name.lower() in shapes.INFINITE:
                raise InputError(f"{name} can only end a range, as in 0 < x < inf, a sum or an integral")
            case "name", (name,):
                return self._named(str(name))
            case "entry", (name, subscript):
                shapes.require_one_index(str(name), subscript)
                return self._entry(variable(str(name), SEQUENCE), self.real(subscript))
            case "in_set", (member, name):
                if name not in _SETS:
                    raise InputError(f"{name} is not a set; write an interval, or Z for the integers")
                return _SETS[name](self.real(member))
            case "factorial", (operand,):
                return constructs.factorial(self.real(operand))
            case "construct", (name, *arguments):
                return self._construct(calls.form_named(str(name), len(arguments)), arguments)
            case "mean", (name, body, x, law):
                inner = self.real(body) if name == "E" else indicator(self.proposition(body))
                drawn = self.distribution(law)
                self.counting.update([] if drawn.largest is None else [str(x)])
                return calls.mean(inner, self._bound(x, inner, drawn.weights), drawn)
            case "call", (name, *arguments):
                return _call(name, [self.real(argument) for argument in arguments])
            case "bracketed", (inner,):
                return self._built(inner)
            case "beside", (left, _, right):
                if left.data == "div":
                    raise InputError("a/b c is ambiguous; write a/(b*c) or (a/b)*c")
                shapes.require_no_call(left, right, self._meanings)
                return _operation("mul", self.real(left), self.real(right))
            case "pow", (_, power) if shapes.is_doubly_bracketed(power):
                raise InputError("x^((i)) would be a power, and no upper index; write x^i for a power")
            case "pow", (_, power) if (
                power.children[0] if power.data == "neg" else power
            ).data == "factorial":
                raise InputError("a^b! is ambiguous; write a^(b!) or (a^b)!")
            case "div" | "mul", (left, right) if shapes.may_continue_exponent(left, kind, right):
                sign = "/" if kind == "div" else "*"
                raise InputError(f"a^b{sign}c is ambiguous here; write a^(b{sign}c) or (a^b){sign}c")
            case "chain", _ if children[1::2].count("!=") > 1:
                raise InputError("a != b != c is ambiguous; compare two at a time, and join them with 'and'")
            case "abs", (inner,) if inner.data == "abs":
                raise InputError("a norm is not supported; for an absolute value, write |x|")
            case "listed", (left, right) if shared := shapes.for_each_name(left, right):
                return all_of(*map(self.proposition, shared))
            case "listed", (left, right) if shapes.shares_bounds(left, right):
                raise InputError("give each variable its own comparison, and join them with 'and'")
            case "both" | "listed" | "either", _:
                return make("or" if kind == "either" else "and", *map(self.proposition, children))
            case "chain", _:
                return self._chain(*children)
            case "membership", (x, opening, low, high, closing):
                return self._chain(
                    low, "<" if opening == "(" else "<=", x, "<" if closing == ")" else "<=", high
                )
        return _operation(kind, *map(self.real, children))

    def _named(self, name: str) -> Term:
        if name in self._meanings or name in functions.CONSTANTS:
            return {**self._meanings, **functions.CONSTANTS}[name]
        found = self._subscripts and self._subscripts.term_named(name, self._indices)
        if not found or name in self._indices:
            return variable(name)
        sequence, subscript = found
        return self._entry(
            sequence, as_term(int(subscript)) if subscript.isdecimal() else variable(subscript)
        )

    def _entry(self, sequence: Term, subscript: Term) -> Term:
        if self._subscripts is None:
            raise InputError("a sequence can stand only in a statement that is to be proved")
        require_whole_subscript(subscript)
        return sequence(subscript)

    def distribution(self, tree: Any) -> calls.Distribution:
        if tree.data != "construct":
            usages = ", ".join(f"{name}({usage})" for name, usage in calls.DISTRIBUTIONS.items())
            raise InputError(f"a distribution is needed here, which is one of {usages}")
        typed, *parameters = tree.children
        name = calls.distribution_named(str(typed), len(parameters))
        if name == "Density":
            return calls.distribution(name, [self._density_function(*parameters)])
        return calls.distribution(name, list(map(self.real, parameters)))

    def _density_function(self, body: Any, letter: Any) -> Term:
        if letter.data != "name":
            raise InputError("the second argument must be a variable, as in Density(BODY, x)")
        inner = self.real(body)
        x = self._bound(letter.children[0], inner)
        if not inner.mentions(x):
            raise InputError(f"the body of Density(BODY, {x.label}) must depend on {x.label}")
        return fn(x, inner)

    def _construct(self, name: str, arguments: list[Any]) -> Term:
        if name == "binomial":
            return constructs.binomial(*map(self.real, arguments))
        if name in constructs.DIVERGENCES:
            *order, first, second = arguments
            return calls.divergence(
                name, list(map(self.real, order)), *map(self.distribution, (first, second))
            )
        body, letter, *ends = arguments
        if letter.data != "name":
            raise InputError(f"the second argument must be a variable, as in {name}({calls.FORMS[name]})")
        low, high = (shapes.infinity(end) if shapes.infinity(end) else self.real(end) for end in ends)
        self._indices += letter.children * (name != "integral")
        inner = self.proposition(body) if name == "all" else self.real(body)
        del self._indices[len(self._indices) - (name != "integral") :]
        finite = [end for end in (low, high) if isinstance(end, Term)]
        x = self._bound(letter.children[0], inner, *finite, is_index=name != "integral")
        if name == "integral":
            return calls.integral(inner, x, low, high)
        if len(finite) < 2 and sequences_in(inner):
            raise InputError("a sum of a sequence's terms needs two finite ends")
        self.counting.add(x.label)
        summed = frozenset() if name == "all" else entries_indexed_by(x, inner)
        self.ranges += [IndexRange(x.label, finite[0], finite[1], summed)] if len(finite) == 2 else []
        return (calls.series if name == "sum" else partial(calls.over_a_finite_range, name))(
            inner, x, low, high
        )

    def _bound(self, name: str, body: Term, *range_: Term, is_index: bool = False) -> Term:
        x = variable(str(name))
        if name in functions.CONSTANTS or name in self._meanings or name.lower() in shapes.INFINITE:
            raise InputError(f"{name} has a meaning already; give the running variable another name")
        if any(part.mentions(x) for part in range_):
            raise InputError(f"{name} stands in its own range; give the running variable another name")
        if any(term.mentions(x) and _has_named(body, term) for term in self._meanings.values()):
            raise InputError(
                f"a derived name here depends on {name}, and holds only under its own conditions"
            )
        if not is_index and name in subscript_variables(body):
            raise InputError(f"{name} is a subscript, so only a sum or a product can run over it")
        require_no_hidden_dependence(x, body, *range_)
        self.bound.add(str(name))
        return x

    def _chain(self, *children: Any) -> Term:
        links = [(children[i - 1], children[i], children[i + 1]) for i in range(1, len(children), 2)]
        has_construct = any(
            part.data in ("construct", "mean", "factorial")
            for side in children[::2]
            for part in side.iter_subtrees()
        )
        if has_construct and any(map(shapes.infinity, children[2:-1:2])):
            raise InputError("inf can only end a chain of comparisons")
        finite = [link for link in links if not shapes.is_vacuous(*link)] or links
        return all_of(*(_RELATIONS[sign](self.real(left), self.real(right)) for left, sign, right in finite))


def _has_named(body: Term, meaning: Term) -> bool:
    """Whether the body has a result that is yet to be derived, which stands as a function's variable."""
    return any(sort != REAL for _, sort in body.free & meaning.free)


def _number(digits: str) -> Term:
    if digits.isnumeric() and not digits.isascii():
        return as_term(Fraction(*map(int, unicodedata.normalize("NFKC", digits).split("⁄"))))
    _, _, exponent = digits.lower().partition("e")
    if exponent and abs(int(exponent)) > LARGEST_EXPONENT:
        raise InputError(f"a number's exponent may be at most {LARGEST_EXPONENT}; write 10^({exponent[:12]})")
    return as_term(Fraction(Decimal(digits)))


def _call(name: str, arguments: list[Term]) -> Term:
    if name in functions.OF_SEVERAL:
        if len(arguments) < 2:
            raise InputError(f"{name} takes two or more arguments")
        return functions.OF_SEVERAL[name](arguments)
    if len(arguments) > 1:
        raise InputError(f"{name} takes one argument; decimals take a point, as in 0.5")
    return functions.OF_ONE[name](arguments[0])


def _operation(op: str, *operands: Term) -> Term:
    """Each of the special forms has the value and the domain of what was typed."""
    first, last = operands[0], operands[-1]
    number = last.label if last.op == "number" else None
    if op == "neg" and number is not None:
        return as_term(-number)
    if op == "div" and first.op == "number" and number:
        return as_term(first.label / number)
    if op in ("mul", "div") and (first.op == "neg" or (first.op == "number" and first.label < 0)):
        return -make(op, first.args[0] if first.args else -first.label, last)  # -2*x prints as typed
    if op == "pow" and first is functions.EULER:
        return exp(last)
    if op == "pow" and number == Fraction(1, 2):
        return sqrt(first)
    if op == "pow" and number is not None and number < 0 and number.denominator <= 2:
        return 1 / (first if number == -1 else _operation(op, first, as_term(-number)))
    return make(op, *operands)
