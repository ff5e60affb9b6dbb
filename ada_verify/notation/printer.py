"""Plain text, and the bracketing that every notation shares."""

from collections.abc import Mapping
from decimal import Context, Decimal
from enum import IntEnum
from fractions import Fraction
from typing import ClassVar

from ada_verify.notation.idioms import chained, conjuncts, idiom, quantified
from ada_verify.notation.phrases import BINDERS, Phrase


class Level(IntEnum):
    """How tightly a form binds. A part is bracketed where its place demands more."""

    BINDER = 0
    IMPLIES = 1
    OR = 2
    AND = 3
    RELATION = 4
    SUM = 5
    SIGN = 6
    PRODUCT = 7
    POWER = 8
    ATOM = 9


Form = tuple[str, Level, tuple[Level, ...]]  # a template, how it binds, and what each of its places demands
Printed = tuple[str, Level]

ANY = Level.BINDER
# A decimal is written with an exponent, as in 2.5e-38, if it has few digits and begins or ends with this many
# zeros. The reader takes no exponent above 1,000.
_ZEROS = range(13, 980)
_FEW_DIGITS = Context(prec=20)


def infix(sign: str, level: Level, left: Level, right: Level) -> Form:
    return f"#0{sign}#1", level, (left, right)


def closed(template: str) -> Form:
    return template, Level.ATOM, (ANY,) * 4


def relation(sign: str) -> Form:
    return infix(f" {sign} ", Level.RELATION, Level.SUM, Level.SUM)


class Printer:
    """Templates hold #0, #1, ... for the parts. For a binder these are variable, body and range."""

    forms: ClassVar[Mapping[str, Form]] = {
        "add": infix(" + ", Level.SUM, Level.SUM, Level.PRODUCT),
        "sub": infix(" - ", Level.SUM, Level.SUM, Level.PRODUCT),
        "mul": infix("*", Level.PRODUCT, Level.PRODUCT, Level.PRODUCT),
        "div": infix("/", Level.PRODUCT, Level.PRODUCT, Level.POWER),
        "pow": infix("^", Level.POWER, Level.ATOM, Level.ATOM),
        "neg": ("-#0", Level.SIGN, (Level.PRODUCT,)),
        "le": relation("<="),
        "lt": relation("<"),
        "ge": relation(">="),
        "gt": relation(">"),
        "eq": relation("="),
        "ne": relation("!="),
        "and": infix(" and ", Level.AND, Level.AND, Level.AND),
        "or": infix(" or ", Level.OR, Level.OR, Level.OR),
        "implies": infix(" implies ", Level.IMPLIES, Level.OR, Level.IMPLIES),
        "not": ("not #0", Level.RELATION, (Level.ATOM,)),
        "natural": ("#0 in {0, 1, ...}", Level.RELATION, (Level.SUM,)),
        "counting": ("#0 in {1, 2, ...}", Level.RELATION, (Level.SUM,)),
        "index": ("#0 in [#1]", Level.RELATION, (Level.SUM, ANY)),
        "integer": ("#0 is an integer", Level.RELATION, (Level.SUM,)),
        "indicator": closed("1[#0]"),
        "if": ("#1 if #0 else #2", Level.BINDER, (Level.OR, Level.SUM, Level.SUM)),
        "pair": closed("(#0, #1)"),
        "brackets": closed("(#0)"),
        "call": ("#0(#1)", Level.ATOM, (Level.ATOM, ANY)),
        "lambda": ("#0 -> #1", Level.BINDER, (ANY, ANY)),
        "forall": ("for all #0: #1", Level.BINDER, (ANY, ANY)),
        "exists": ("for some #0: #1", Level.BINDER, (ANY, ANY)),
        "sum": closed("sum(#1 for #0 < #2)"),
        "series": closed("sum(#1, #0, #2, #3)"),
        "product": closed("prod(#1, #0, #2, #3)"),
        "every": closed("all(#1, #0, #2, #3)"),
        "integral": closed("integral(#1, #0, #2, #3)"),
        "factorial": ("#0!", Level.POWER, (Level.ATOM,)),
        "expect": closed("E[#1 for #0 ~ #2]"),
        "chance": closed("Pr[#1 for #0 ~ #2]"),
        "integrable": closed("integrable(#1 for #0 ~ #2)"),
        "bind": closed("(draw #0 ~ #2, then #1)"),
    }

    def __init__(self) -> None:
        self._known: dict[Phrase, Printed] = {}

    def print(self, p: Phrase, demand: Level = ANY) -> str:
        if p not in self._known:
            self._known[p] = self.printed(idiom(p))
        written, level = self._known[p]
        return written if level >= demand else self.fill(self.forms["brackets"], written)[0]

    def name(self, name: str) -> str:
        return name

    def operator(self, name: str) -> str:
        return name

    def term_of_sequence(self, stem: str, primes: str, subscript: Phrase) -> str:
        written = self.print(subscript)
        return f"{stem}_{written}{primes}" if written.isalnum() else f"{stem}{primes}_{{{written}}}"

    def fill(self, form: Form, *parts: Phrase | str) -> Printed:
        template, level, demands = form
        first, *pieces = template.split("#")
        for piece in pieces:
            part = parts[int(piece[0])]
            first += (part if isinstance(part, str) else self.print(part, demands[int(piece[0])])) + piece[1:]
        return first, level

    def printed(self, p: Phrase) -> Printed:
        op, args = p.op, p.args
        if op == "number":
            return self._number(p.label)
        if op == "var":
            return self.name(p.label), Level.ATOM
        if op == "term":
            stem = args[0].label.rstrip("'")
            return self.term_of_sequence(stem[:-1], args[0].label[len(stem) :], args[1]), Level.ATOM
        if op in ("call", "named"):
            return self.call(self.print(args[0], Level.ATOM), args[1:])
        if op in ("forall", "exists"):
            variables, body = quantified(p)
            return self.fill(self.forms[op], ", ".join(map(self.print, variables)), body)
        if op in (*BINDERS, "chance"):
            return self.fill(self.forms[op], *args[-1].args, *args[:-1])
        if op == "and":
            parts = chained(conjuncts(p))
            return self._joined(parts, ["and"] * (len(parts) - 1)) if parts[1:] else self.printed(parts[0])
        if op == "chain":
            return self._joined(list(args), list(p.label))
        if op in self.forms:
            return self.fill(self.forms[op], *args)
        return self.call(self.operator(p.label if op == "defined" else op), args)

    def call(self, head: str, arguments: tuple[Phrase, ...]) -> Printed:
        if not arguments:
            return head, Level.ATOM
        return self.fill(self.forms["call"], head, ", ".join(map(self.print, arguments)))

    def _joined(self, parts: list[Phrase], signs: list[str]) -> Printed:
        written = self.fill(self.forms[signs[0]], *parts[:2])
        for sign, part in zip(signs[1:], parts[2:], strict=True):
            written = self.fill(self.forms[sign], written[0], part)
        return written

    def with_exponent(self, value: Fraction) -> str | None:
        """A very small or very large number, if this notation has a short way to write it exactly."""
        rounded = _FEW_DIGITS.divide(value.numerator, value.denominator).normalize(_FEW_DIGITS)
        zeros = -rounded.adjusted() if value < 1 else rounded.adjusted() + 1 - len(rounded.as_tuple().digits)
        return f"{rounded:e}".replace("+", "") if zeros in _ZEROS and Fraction(rounded) == value else None

    def _number(self, value: Fraction) -> Printed:
        if value < 0:
            return self.fill(self.forms["neg"], Phrase("number", (), -value))
        if short := self.with_exponent(value):
            return short, Level.ATOM
        # str(int) refuses very long numbers.
        numerator, denominator = str(Decimal(value.numerator)), str(Decimal(value.denominator))
        if value.denominator == 1:
            return numerator, Level.ATOM
        places = next((p for p in range(1, 31) if 10**p % value.denominator == 0), None)
        if places is None or value.denominator in (2, 4, 8):
            return self.fill(self.forms["div"], numerator, denominator)
        digits = str(Decimal(int(value * 10**places))).rjust(places + 1, "0")
        return f"{digits[:-places]}.{digits[-places:]}", Level.ATOM
