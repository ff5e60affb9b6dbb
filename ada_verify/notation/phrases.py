"""Terms with their bound variables named, which is the form that printers work on."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, count
from typing import Any

from ada_verify.kernel.sorts import REAL, Sort
from ada_verify.kernel.terms import Term

BINDERS = ("forall", "sum", "expect", "integrable", "bind")
_INDICES = ("i", "j", "l")

# The letter for a bound variable that its term leaves unnamed.
usual_letters: dict[Sort, str] = {REAL: "r"}


@dataclass(frozen=True, slots=True)
class Phrase:
    """As a term, but for three things.

    A `lambda` holds its variable and its body. A `call` holds a function and all its arguments. A `defined`
    holds the definition's arguments, and not its body.
    """

    op: str
    args: tuple["Phrase", ...] = ()
    label: Any = None
    sort: Sort = field(default=REAL, compare=False)
    _hash: int = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_hash", hash((self.op, self.args, self.label)))

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return Phrase, (self.op, self.args, self.label, self.sort)  # another process has other hashes

    def map(self, change: Callable[["Phrase"], "Phrase"]) -> "Phrase":
        args = tuple(map(change, self.args))
        return self if args == self.args else replace(self, args=args)

    def walk(
        self, bound: frozenset["Phrase"] = frozenset()
    ) -> Iterator[tuple["Phrase", frozenset["Phrase"]]]:
        """Each part, outermost first, with the variables that are bound around it."""
        yield self, bound
        for argument in self.args:
            yield from argument.walk(bound | {self.args[0]} if self.op == "lambda" else bound)

    @property
    def variables(self) -> list["Phrase"]:
        """The free ones, from left to right."""
        return list(dict.fromkeys(p for p, bound in self.walk() if p.op == "var" and p not in bound))

    def applied_to(self, argument: "Phrase") -> "Phrase":
        if self.op in ("call", "defined"):
            return Phrase(self.op, (*self.args, argument), self.label, self.sort.args[1])
        return Phrase("call", (self, argument), sort=self.sort.args[1])


def phrase(term: Term) -> Phrase:
    """No bound variable shares its name with one bound around it, or with a free one in its own conjunct."""
    if term.op == "and":
        return Phrase("and", tuple(map(phrase, term.args)), sort=term.sort)
    free = {name for name, _ in term.free}

    def convert(part: Term, scope: tuple[Phrase, ...]) -> Phrase:
        match part.op:
            case "bound":
                return scope[-1 - int(part.label)]
            case "real":
                return replace(convert(part.args[0], scope), sort=REAL)
            case "defined":
                return Phrase("defined", (), part.label, part.sort)
            case "apply" if part.args[1].op == "var" and part.args[1].label.rstrip("'").endswith("_"):
                # The sum of x_j over j is a sum of the sequence x_ itself, whose hint remembers the j.
                x = part.args[1]
                whole = (
                    opened(x, scope, x.hint if x.hint != "x" else "i") if x.sort.args else convert(x, scope)
                )
                return convert(part.args[0], scope).applied_to(whole)
            case "apply":
                return convert(part.args[0], scope).applied_to(convert(part.args[1], scope))
            case "lambda":
                return opened(part, scope, part.hint)
        args = [convert(argument, scope) for argument in part.args[: -1 if part.op in BINDERS else None]]
        if part.op in BINDERS:
            f = part.args[-1]
            unnamed = "i" if part.op == "sum" else usual_letters.get(f.sort.args[0], "y")
            args.append(opened(f, scope, f.hint if f.op == "lambda" else unnamed))
        return Phrase(part.op, tuple(args), part.label, part.sort)

    def opened(f: Term, scope: tuple[Phrase, ...], hint: str) -> Phrase:
        x = new_letter(hint, f.sort.args[0], free | {variable.label for variable in scope})
        body = convert(f.args[0], (*scope, x)) if f.op == "lambda" else convert(f, scope).applied_to(x)
        return Phrase("lambda", (x, body), sort=f.sort)

    return convert(term, ())


def new_letter(hint: str, sort: Sort, taken: set[str]) -> Phrase:
    stem = hint.rstrip("'")
    names = chain([stem], _INDICES if stem in _INDICES else (), (stem + "'" * primes for primes in count(1)))
    return Phrase("var", (), next(name for name in names if name not in taken), sort)


def matched(pattern: Phrase, actual: Phrase) -> Mapping[Phrase, Phrase] | None:
    """What must stand for each of the pattern's variables, bound ones too, to turn it into `actual`."""
    found: dict[Phrase, Phrase] = {}

    def fits(left: Phrase, right: Phrase) -> bool:
        if left.op == "var":
            return found.setdefault(left, right) == right
        alike = (left.op, left.label, len(left.args)) == (right.op, right.label, len(right.args))
        return alike and all(map(fits, left.args, right.args))

    return found if fits(pattern, actual) else None
