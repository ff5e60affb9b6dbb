"""From text straight to kernel terms. Nothing is evaluated or simplified, so x/x keeps its pole."""

import math
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from ada_verify.errors import InputError
from ada_verify.kernel.sorts import BOOL, REAL
from ada_verify.kernel.syntax import all_of, equal, exp, indicator, sqrt
from ada_verify.kernel.terms import Term, as_term, make, variable
from ada_verify.notation.reading import calls, constructs, functions
from ada_verify.notation.reading.lexer import Regulariser, plain
from ada_verify.notation.reading.running import require_no_hidden_dependence
from ada_verify.notation.reading.table_names import as_single_words, spelt

MOST_CHARACTERS = 2000
MOST_LEVELS = 100
MOST_OPERATIONS = 2000
LARGEST_EXPONENT = 1000

Kind = Literal["proposition", "number", "distribution"]

_TOO_DEEP = f"operations and brackets go more than {MOST_LEVELS} deep"
_INFINITE = ("inf", "infinity", "infty", "oo")
_RELATIONS: dict[str, Callable[[Term, Term], Term]] = {
    "<": lambda a, b: a < b,
    "<=": lambda a, b: a <= b,
    ">": lambda a, b: a > b,
    ">=": lambda a, b: a >= b,
    "=": equal,
    "==": equal,
    "!=": lambda a, b: ~equal(a, b),
}
_HINTS = {
    "\\": "write plain text, not LaTeX",
    "{": "use round brackets",
    "∑": "write sum(BODY, i, LOW, HIGH)",
    "∫": "write integral(BODY, x, LOW, HIGH)",
    "∏": "a product over an index is not supported",
    "&": "write 'and'",
    "%": "write a decimal, as in 0.05",
    ".": "functions have no prefix, and a statement has no full stop",
}


@dataclass(frozen=True)
class Parsed:
    """`applied` has a name each time that it stands before a bracket, and `alone` are those that stand
    anywhere else. `bound` are the running variables, and `counting` those of them that take whole values.
    """

    term: Term
    applied: tuple[str, ...]
    alone: frozenset[str]
    called: frozenset[str]
    bound: frozenset[str]
    counting: frozenset[str]
    is_list: bool


@cache
def _parser() -> Lark:
    grammar = files(__package__).joinpath("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer="basic", postlex=Regulariser(), start=["start", "law"])


def parse(text: str, kind: Kind = "proposition", meanings: Mapping[str, Term] | None = None) -> Parsed:
    """A name in `meanings` stands for its term. A hyphen in one may be typed as it is, or as _."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"a statement or condition has {len(text):,} characters; the limit is {MOST_CHARACTERS:,}"
        )
    source = plain(text)
    if not source:
        raise InputError("a statement or condition is empty")
    source = as_single_words(source, meanings or {})
    source, start = (f"~{source}", "law") if kind == "distribution" else (source, "start")
    builder = _Builder({spelt(name): term for name, term in (meanings or {}).items()})
    try:
        tree = _parser().parse(source, start)
        term = (
            builder.proposition(tree)
            if kind == "proposition"
            else builder.real(tree)
            if kind == "number"
            else builder.distribution(tree).weights
        )
    except UnexpectedInput as error:
        raise InputError(f"cannot read {_excerpt(text)}: {_complaint(error, source)}") from None
    except InputError as error:
        raise InputError(f"cannot read {_excerpt(text)}: {error}") from None
    tokens: list[Any] = list(tree.scan_values(bool))
    applied, names, called = (
        [str(token) for token in tokens if token.type == kind] for kind in ("BESIDE", "NAME", "FUNCTION")
    )
    for token in tokens if builder.bound else ():
        if token.type == "BESIDE" and token not in builder.bound and source[token.start_pos] == "[":
            raise InputError(f"{token}[...] would be a product; write {token}*(...) if that is meant")
    return Parsed(
        term,
        tuple(applied),
        frozenset(name for name in names if names.count(name) > applied.count(name)),
        frozenset(called),
        frozenset(builder.bound),
        frozenset(builder.counting),
        tree.data == "listed",
    )


def _excerpt(text: str) -> str:
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def _complaint(error: UnexpectedInput, source: str) -> str:
    if isinstance(error, UnexpectedCharacters):
        hint = f"; {_HINTS[error.char]}" if error.char in _HINTS else ""
        return f"unexpected {error.char!r}{hint}"
    opened, closed = (sum(map(source.count, brackets)) for brackets in ("([", ")]"))
    if opened != closed:
        return "a bracket is not closed" if opened > closed else "a bracket is closed that was not opened"
    if isinstance(error, UnexpectedToken) and error.token.type != "$END":
        before = source[: error.token.start_pos].rstrip()[-15:]
        return f"unexpected {str(error.token)!r} " + (f"after {before!r}" if before else "at the start")
    return "it ends too soon"


class _Builder:
    """Walks the tree from the top, so that it can stop at a limit before the stack does."""

    def __init__(self, meanings: Mapping[str, Term]) -> None:
        self.bound: set[str] = set()
        self.counting: set[str] = set()
        self._meanings = meanings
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
            case "name", (name,) if name.lower() in _INFINITE:
                raise InputError(f"{name} can only end a range, as in 0 < x < inf, or an integral")
            case "name", (name,):
                return {**self._meanings, **functions.CONSTANTS}.get(str(name), variable(str(name)))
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
                self._require_no_call(left, right)
                return _operation("mul", self.real(left), self.real(right))
            case "pow", (_, power) if _is_doubly_bracketed(power):
                raise InputError("x^((i)) would be a power, and no upper index; write x^i for a power")
            case "div", (left, right) if right.data == "number" and _ends_in_open_exponent(left):
                raise InputError("a^b/c is ambiguous here; write a^(b/c) or (a^b)/c")
            case "chain", _ if children[1::2].count("!=") > 1:
                raise InputError("a != b != c is ambiguous; compare two at a time, and join them with 'and'")
            case "listed", (left, right) if _shares_bounds(left, right):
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

    def _require_no_call(self, left: Any, right: Any) -> None:
        """A derived name has variables of its own, so f(1 + y) and f^2(1 + y) look like calls."""
        while left.data in ("mul", "beside", "neg"):
            left = left.children[-1]
        head = left.children[0] if left.data == "pow" else left
        while right.data in ("pow", "factorial"):
            right = right.children[0]
        if head.data == "name" and (name := head.children[0]) in self._meanings and right.data == "bracketed":
            raise InputError(
                f"{name}(...) is ambiguous: a derived name takes no argument, and keeps its own variables; "
                f"for a product, write {name}*(...)"
            )

    def distribution(self, tree: Any) -> calls.Distribution:
        if tree.data != "construct":
            usages = ", ".join(f"{name}({usage})" for name, usage in calls.DISTRIBUTIONS.items())
            raise InputError(f"a distribution is needed here, which is one of {usages}")
        name, *parameters = tree.children
        return calls.distribution(str(name), list(map(self.real, parameters)))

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
        low, high = (_infinity(end) if _infinity(end) else self.real(end) for end in ends)
        inner = self.real(body)
        x = self._bound(letter.children[0], inner, *(end for end in (low, high) if isinstance(end, Term)))
        self.counting.update([x.label] if name == "sum" else [])
        return (calls.series if name == "sum" else calls.integral)(inner, x, low, high)

    def _bound(self, name: str, body: Term, *range_: Term) -> Term:
        x = variable(str(name))
        if name in functions.CONSTANTS or name in self._meanings or name.lower() in _INFINITE:
            raise InputError(f"{name} has a meaning already; give the running variable another name")
        if any(part.mentions(x) for part in range_):
            raise InputError(f"{name} stands in its own range; give the running variable another name")
        if any(term.mentions(x) and _has_named(body, term) for term in self._meanings.values()):
            raise InputError(
                f"a derived name here depends on {name}, and holds only under its own conditions"
            )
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
        if has_construct and any(map(_infinity, children[2:-1:2])):
            raise InputError("inf can only end a chain of comparisons")
        finite = [link for link in links if not _is_vacuous(*link)] or links
        return all_of(*(_RELATIONS[sign](self.real(left), self.real(right)) for left, sign, right in finite))


def _ends_in_open_exponent(tree: Any) -> bool:
    """As before the slash of x^1/2 or e^-x^2/2, whose writers seldom mean what precedence says."""
    while tree.data in ("mul", "div", "beside", "neg"):
        tree = tree.children[-1]
    if tree.data != "pow":
        return False
    exponent = tree.children[1]
    return bool(exponent.data == "neg" or exponent.children == ["1"])


def _is_doubly_bracketed(tree: Any) -> bool:
    """As the exponent of x⁽ⁱ⁾ is, once its own brackets are put in those of a superscript."""
    return [part.data for part in tree.iter_subtrees_topdown()] == ["bracketed", "bracketed", "name"]


def _shares_bounds(left: Any, right: Any) -> bool:
    """As in "x, y > 0", or in "0 < p, q < 1", which may be two conditions or four."""
    last = left.children[-1] if left.data == "listed" else left
    if last.data != "chain" or right.data != "chain":
        return bool(last.data == "name")
    ends = last.children[0].data, last.children[-1].data, right.children[0].data
    return ends[0] != "name" and ends[1:] == ("name", "name") and last.children[-2][0] == right.children[1][0]


def _has_named(body: Term, meaning: Term) -> bool:
    """Whether the body has a result that is yet to be derived, which stands as a function's variable."""
    return any(sort != REAL for _, sort in body.free & meaning.free)


def _infinity(tree: Any) -> float:
    """inf or -inf if that is what was typed, and otherwise 0."""
    sign, name = (-1, tree.children[0]) if tree.data == "neg" else (1, tree)
    return sign * math.inf if name.data == "name" and name.children[0].lower() in _INFINITE else 0


def _is_vacuous(left: Tree[Token], sign: str, right: Tree[Token]) -> bool:
    """As x < inf is."""
    low, high = (left, right) if "<" in sign else (right, left)
    return sign[0] in "<>" and (_infinity(high) > 0 or _infinity(low) < 0)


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
