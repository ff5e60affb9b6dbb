"""Terms, and substitution that cannot capture.

A bound variable is a de Bruijn index, so terms that differ only in the names of bound variables are
equal. Building a term applies a function to its argument and projects a pair, and does nothing else:
x/x stays x/x.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import Any, NoReturn, TypeAlias, final

from ada_verify.kernel.signature import result_sort
from ada_verify.kernel.sorts import REAL, UNIT, KernelError, Sort, functions, match

Operand: TypeAlias = "Term | int | Fraction"

_NONE: frozenset[Any] = frozenset()


def _operator(op: str, *, flipped: bool = False) -> Callable[["Term", Operand], "Term"]:
    return lambda left, right: make(op, right, left) if flipped else make(op, left, right)


@final
@dataclass(frozen=True, slots=True)
class Term:
    """`op` is a primitive, or else var, bound, number, arbitrary, lambda or defined.

    `label` is a variable's or a definition's name, an index or a number. `hint` only names a bound
    variable for readers. `==` compares terms; `syntax.equal` states an equation.
    """

    op: str
    args: tuple["Term", ...]
    sort: Sort
    label: Any = None
    hint: str = field(default="x", compare=False)
    free: frozenset[tuple[str, Sort]] = field(init=False, compare=False, repr=False)
    loose: frozenset[tuple[int, Sort]] = field(init=False, compare=False, repr=False)
    _hash: int = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        if type(self.args) is not tuple:
            raise KernelError("the arguments of a term must be a tuple")
        require_terms(*self.args)
        free = _NONE.union(*[arg.free for arg in self.args])
        loose = _NONE.union(*[arg.loose for arg in self.args])
        match self.op, self.args, self.label:
            case "var", (), str():
                free, sound = frozenset({(self.label, self.sort)}), True
            case "bound", (), int():
                loose, sound = frozenset({(self.label, self.sort)}), self.label >= 0
            case "number", (), Fraction():
                # NumPy's integers fit in a Fraction, and overflow.
                sound = (
                    self.sort == REAL and type(self.label.numerator) is type(self.label.denominator) is int
                )
            case "arbitrary", (), None:
                sound = True
            case "defined", (body,), str():
                sound = body.sort == self.sort and not free and not loose
            case "lambda", (body,), None if self.sort.name == "function":
                domain, result = self.sort.args
                sound = body.sort == result and all(sort == domain for index, sort in loose if index == 0)
                loose = frozenset((index - 1, sort) for index, sort in loose if index > 0)
            case _:
                expected = result_sort(self.op, tuple([arg.sort for arg in self.args]))
                sound = self.label is None and self.sort == expected
        if not sound:
            raise KernelError(f"ill-formed {self.op} term")
        object.__setattr__(self, "free", free)
        object.__setattr__(self, "loose", loose)
        object.__setattr__(self, "_hash", hash((self.op, self.args, self.label)))

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return Term, (self.op, self.args, self.sort, self.label, self.hint)

    def __bool__(self) -> NoReturn:
        raise KernelError("a term has no truth value: join propositions with &, not with a chain or 'and'")

    def __call__(self, *operands: Operand) -> "Term":
        """Apply a function. A definition adapts to its arguments' sorts; a value in [0, 1] is a number."""
        arguments, result = [as_term(operand) for operand in operands], self
        if self.op == "defined":
            found: dict[Sort, Sort] = {}
            remaining = self.sort
            for argument in arguments:
                domain, remaining = remaining.args
                match(domain, argument.sort, found)
            result = substitute(self, {}, found)
        for argument in arguments:
            result = make("apply", result, argument)
        return make("real", result) if result.sort == UNIT else result

    def __neg__(self) -> "Term":
        return make("neg", self)

    def __abs__(self) -> "Term":
        return make("abs", self)

    def __invert__(self) -> "Term":
        return make("not", self)

    __add__, __radd__ = _operator("add"), _operator("add", flipped=True)
    __sub__, __rsub__ = _operator("sub"), _operator("sub", flipped=True)
    __mul__, __rmul__ = _operator("mul"), _operator("mul", flipped=True)
    __truediv__, __rtruediv__ = _operator("div"), _operator("div", flipped=True)
    __pow__, __rpow__ = _operator("pow"), _operator("pow", flipped=True)
    __le__, __ge__ = _operator("le"), _operator("le", flipped=True)
    __lt__, __gt__ = _operator("lt"), _operator("lt", flipped=True)
    __and__, __or__ = _operator("and"), _operator("or")

    def mentions(self, variable: "Term") -> bool:
        return (variable.label, variable.sort) in self.free


def require_terms(*values: object) -> None:
    """An object that only behaves like a term, such as a Python function, could answer inconsistently."""
    for value in values:
        if type(value) is not Term:
            raise KernelError(f"a {type(value).__name__} is not a term")


def as_term(operand: Operand) -> Term:
    if isinstance(operand, Term):
        require_terms(operand)
        return operand
    if type(operand) not in (int, Fraction):
        raise KernelError(f"{operand!r} is not exact: use an int or a Fraction")
    return Term("number", (), REAL, Fraction(operand))


def natural_number(term: Term) -> int | None:
    """The value of a literal 0, 1, 2, ..."""
    whole = term.op == "number" and term.label.denominator == 1 and term.label >= 0
    return int(term.label) if whole else None


def variable(name: str, sort: Sort = REAL) -> Term:
    """Variables are the same exactly when name and sort are. They carry no assumptions."""
    return Term("var", (), sort, name)


def fresh(name: str, sort: Sort, *avoided: Term) -> Term:
    require_terms(*avoided)
    taken = {label for term in avoided for label, _ in term.free}
    while name in taken:
        name += "'"
    return variable(name, sort)


def make(op: str, *operands: Operand) -> Term:
    args = tuple([as_term(operand) for operand in operands])
    sort = result_sort(op, tuple([arg.sort for arg in args]))
    if op == "apply" and args[0].op == "lambda":
        return _open(args[0].args[0], args[1], 0)
    if op in ("first", "second") and args[0].op == "pair":
        return args[0].args[op == "second"]
    return Term(op, args, sort)


def function(parameter: Term, body: Term) -> Term:
    """The function that sends the variable `parameter` to `body`."""
    if parameter.op != "var" or body.loose:
        raise KernelError("a function needs a variable and a whole term")

    def close(term: Term, depth: int) -> Term:
        if not term.mentions(parameter):
            return term
        return Term("bound", (), term.sort, depth) if term.op == "var" else _map(term, close, depth)

    return _lambda(parameter.sort, close(body, 0), parameter.label)


def substitute(term: Term, values: Mapping[Term, Term], sorts: Mapping[Sort, Sort] | None = None) -> Term:
    """Replace variables, and the sorts that stand for any sort, all at once."""
    require_terms(term, *values, *values.values())
    changed = {old: new for old, new in (sorts or {}).items() if old != new}
    if not all(old.name.startswith("'") and not old.args for old in changed):
        raise KernelError("only a sort that stands for any sort can be replaced")
    for old, new in values.items():
        if old.op != "var" or new.loose or new.sort != old.sort.replaced(changed):
            raise KernelError(f"cannot put a term of sort {new.sort} for {old.label} of sort {old.sort}")
    replaced = {(old.label, old.sort) for old in values}

    def walk(node: Term, depth: int) -> Term:
        if not changed and replaced.isdisjoint(node.free):
            return node
        if node.op == "var" and node in values:
            return values[node]
        if node.op == "lambda":
            return _lambda(node.sort.args[0].replaced(changed), walk(node.args[0], depth), node.hint)
        if node.op == "defined":
            return _at_sorts(node, frozenset(changed.items()))
        if not node.args:
            return Term(node.op, (), node.sort.replaced(changed), node.label)
        return _map(node, walk, depth)

    return walk(term, 0)


@lru_cache(maxsize=4096)
def _at_sorts(definition: Term, sorts: frozenset[tuple[Sort, Sort]]) -> Term:
    body = substitute(definition.args[0], {}, dict(sorts))
    return Term("defined", (body,), body.sort, definition.label)


def unfolded(term: Term, names: frozenset[str]) -> Term:
    """`term` with every definition of these names replaced by its body."""

    def walk(node: Term, depth: int) -> Term:
        if node.op == "defined":
            return walk(node.args[0], depth) if node.label in names else node
        return _map(node, walk, depth)

    return walk(term, 0)


def head_unfolded(term: Term) -> Term | None:
    """The body of a definition at its arguments, if `term` is a definition applied to any."""
    if term.op == "defined":
        return term.args[0]
    head = head_unfolded(term.args[0]) if term.op == "apply" else None
    return None if head is None else make("apply", head, term.args[1])


def subterms(term: Term) -> Iterator[Term]:
    """Each part of `term`, innermost first. Functions and definitions are not entered."""
    if term.op not in ("lambda", "defined"):
        for arg in term.args:
            yield from subterms(arg)
    yield term


def _map(term: Term, change: Callable[[Term, int], Term], depth: int) -> Term:
    args = [change(arg, depth + (term.op == "lambda")) for arg in term.args]
    if all(new is old for new, old in zip(args, term.args, strict=True)):
        return term
    return _lambda(term.sort.args[0], args[0], term.hint) if term.op == "lambda" else make(term.op, *args)


def _lambda(domain: Sort, body: Term, hint: str) -> Term:
    whole = Term("lambda", (body,), functions(domain, body.sort), hint=hint)
    if body.op == "apply":
        head, argument = body.args
        if argument.op == "bound" and argument.label == 0 and (0, domain) not in head.loose:
            return _shift(head, -1)  # x -> f(x) is f
    return whole


def _shift(term: Term, by: int) -> Term:
    def walk(node: Term, depth: int) -> Term:
        if all(index < depth for index, _ in node.loose):
            return node
        return (
            Term("bound", (), node.sort, node.label + by) if node.op == "bound" else _map(node, walk, depth)
        )

    return walk(term, 0)


def _open(body: Term, value: Term, depth: int) -> Term:
    if all(index < depth for index, _ in body.loose):
        return body
    if body.op != "bound":
        return _map(body, lambda arg, inner: _open(arg, value, inner), depth)
    return _shift(value, depth) if body.label == depth else Term("bound", (), body.sort, body.label - 1)
