"""What a writer does before copying out a formula. None of it changes a value."""

from dataclasses import replace
from fractions import Fraction
from functools import reduce

from ada_verify.kernel.sorts import REAL
from ada_verify.notation.glossary import chosen_sorts, shorthands
from ada_verify.notation.idioms import ONE, ZERO, conjunction, conjuncts, without_sign
from ada_verify.notation.phrases import BINDERS, Phrase, matched

_TWO = Phrase("number", (), Fraction(2))


def tidied(p: Phrase) -> Phrase:
    named = _rounds_named(_with_shorthands(_draws_named(_decided(means_implied(p)))))
    return _fourth_roots(simplified(named))


def _rounds_named(p: Phrase) -> Phrase:
    """The query and the answer in a round of a transcript, where a step takes them as halves of a pair."""
    match p:
        case Phrase("first" | "second", (Phrase("call", (Phrase("var") as rounds, j)) as pair,)) if (
            rounds.sort.args[0] == REAL and pair.sort.name == "pair" and pair.sort.args[0] in chosen_sorts
        ):
            label = "query_at" if p.op == "first" else "answer_at"
            return Phrase("defined", (rounds, _rounds_named(j)), label, p.sort)
    return p.map(_rounds_named)


def _fourth_roots(p: Phrase) -> Phrase:
    """A root of a root is written as one power."""
    quarter = Phrase("number", (), Fraction(1, 4))
    match p:
        case Phrase("sqrt", (Phrase("sqrt", (inner,)),)):
            p = Phrase("pow", (inner, quarter))
        case Phrase("sqrt", (Phrase("div", (Phrase("sqrt", (top,)), bottom)),)):
            p = Phrase("pow", (Phrase("div", (top, _squared(bottom))), quarter))
    return p.map(_fourth_roots)


def _squared(p: Phrase) -> Phrase:
    if p.op == "number":
        return Phrase("number", (), p.label**2)
    if p.op == "mul":
        return p.map(_squared)
    return p.args[0] if p.op == "sqrt" else Phrase("pow", (p, _TWO))


def means_implied(p: Phrase) -> Phrase:
    """Without "this mean exists" wherever a comparison of the same mean stands beside it."""
    parts = conjuncts(p)
    if len(parts) == 1:
        return p.map(means_implied)
    sides = [side for part in parts if part.op in ("eq", "le") for side in part.args]
    compared = {side.args for side in sides if side.op == "expect"}
    return conjunction([means_implied(q) for q in parts if not (q.op == "integrable" and q.args in compared)])


def _decided(p: Phrase) -> Phrase:
    """Each choice that depends on whether two numerals are equal."""
    match p:
        case Phrase("if", (Phrase("eq", (Phrase("number") as a, Phrase("number") as b)), yes, no)):
            return _decided(yes if a == b else no)
    return p.map(_decided)


def _draws_named(p: Phrase) -> Phrase:
    """`joint` and `image`, where a step has written them out."""
    match p:
        case Phrase(
            "bind", (law, Phrase("lambda", (x, Phrase("bind", (then, Phrase("lambda", (y, last)))))) as f)
        ):
            if last == Phrase("certain", (Phrase("pair", (x, y)),)):
                return Phrase(
                    "defined", (_draws_named(law), _function(x, _draws_named(then), f)), "joint", p.sort
                )
        case Phrase("bind", (law, Phrase("lambda", (x, Phrase("certain", (value,)))) as f)):
            return Phrase("defined", (_draws_named(law), _function(x, value, f)), "image", p.sort)
    return p.map(_draws_named)


def _function(x: Phrase, body: Phrase, like: Phrase) -> Phrase:
    """x -> F(x) is F."""
    if body.op == "call" and body.args[1:] == (x,):
        return body.args[0]
    return replace(like, args=(x, body))


def _with_shorthands(p: Phrase) -> Phrase:
    if short := _shorthand(p):
        return short
    if p.op == "and" and p.args[1].op == "and":  # A pattern may be the first two of a longer conjunction.
        first, (second, rest) = p.args[0], p.args[1].args
        if short := _shorthand(conjunction([first, second])):
            return conjunction([short, _with_shorthands(rest)])
    if p.op in BINDERS:  # Its function must stay one, so that its variable can be printed.
        *ranges, f = p.args
        return replace(p, args=(*map(_with_shorthands, ranges), f.map(_with_shorthands)))
    return p.map(_with_shorthands)


def _shorthand(p: Phrase) -> Phrase | None:
    for shorthand in shorthands:
        if p.op == shorthand.body.op and (found := matched(shorthand.body, p)) is not None:
            arguments = [found[letter] for letter in shorthand.usage.args]
            # An argument that mentions one of the pattern's bound variables cannot be lifted out of it.
            if set(p.variables).issuperset(x for argument in arguments for x in argument.variables):
                return Phrase(
                    "defined", tuple(map(_with_shorthands, arguments)), shorthand.usage.label, p.sort
                )
    return None


def simplified(p: Phrase) -> Phrase:
    """Substitution leaves terms such as 1 x + 0, y y and (a/b)/2."""
    p = p.map(simplified)
    if p.op == "neg" and (p.args[0] == ZERO or p.args[0].op == "neg"):
        return p.args[0] if p.args[0] == ZERO else p.args[0].args[0]
    if p.op not in ("add", "sub", "mul", "div", "pow"):
        return p
    left, right = p.args
    if right == (ZERO if p.op in ("add", "sub") else ONE) or (p.op == "pow" and left == ONE):
        return left
    if p.op in ("add", "sub") and left.op == right.op == "number":
        return Phrase("number", (), left.label + right.label if p.op == "add" else left.label - right.label)
    if (p.op == "mul" and ZERO in p.args) or (p.op == "div" and left == ZERO and right != ZERO):
        return ZERO
    if p.op == "mul" and left.op == right.op == "number":
        return Phrase("number", (), left.label * right.label)
    if p.op == "mul" and right.op == "mul" and left.op == _first_factor(right).op == "number":
        return simplified(Phrase("mul", (Phrase("mul", (left, right.args[0])), right.args[1])))
    if p.op == "div" and left.op == right.op == "number" and right.label.numerator == 1:
        return Phrase("number", (), left.label / right.label)
    if p.op == "mul" and left == right:
        return Phrase("pow", (left, _TWO))
    if p.op == "mul" and left.op == "mul" and left.args[1] == right:
        return Phrase("mul", (left.args[0], Phrase("pow", (right, _TWO))))
    if p.op == "pow" and left == ZERO and right.op == "number" and right.label > 0:
        return ZERO
    if p.op == "pow" and left.op == "exp" and right.op == "number" and right != ZERO:
        return Phrase("exp", (simplified(Phrase("mul", (right, left.args[0]))),))
    if p.op == "pow" and right == ZERO:
        return ONE
    if (p.op, left) == ("div", ONE) and right.op == "div":
        return Phrase("div", right.args[::-1])
    if (p.op, left) in (("add", ZERO), ("mul", ONE)):
        return right
    if (p.op, left) == ("sub", ZERO):
        return Phrase("neg", (right,))
    if p.op == "mul" and without_sign(left) == ONE:
        return Phrase("neg", (right,))
    if p.op in ("add", "sub") and (positive := without_sign(right)):
        return Phrase("sub" if p.op == "add" else "add", (left, positive))
    if p.op == "div" and left.op == "div":
        divisors = (right, left.args[1]) if right.op == "number" else (left.args[1], right)
        return Phrase("div", (left.args[0], simplified(Phrase("mul", divisors))))
    return p


def _first_factor(p: Phrase) -> Phrase:
    return _first_factor(p.args[0]) if p.op == "mul" else p


def with_numerals_merged(p: Phrase) -> Phrase:
    """One numeral above a fraction's line and one below: 2 (-1/8)/x is -1/(4 x), and t/2/x is t/(2 x)."""
    p = p.map(with_numerals_merged)
    if p.op in ("add", "sub") and p.args[1].op == "neg":
        return Phrase("sub" if p.op == "add" else "add", (p.args[0], p.args[1].args[0]))
    if p.op not in ("mul", "div"):
        return p
    weight, above, below = _factors(p)
    if not below or weight == 0:
        return p
    top = _product(Fraction(abs(weight.numerator)), above)
    fraction = Phrase("div", (top, _product(Fraction(weight.denominator), below)))
    return fraction if weight > 0 else Phrase("neg", (fraction,))


def _factors(p: Phrase) -> tuple[Fraction, list[Phrase], list[Phrase]]:
    """The numeral of a product or quotient, and its other factors above and below the line."""
    if p.op == "number" and p.label:
        return p.label, [], []
    if p.op == "neg" and p.args[0].op in ("number", "div"):
        weight, above, below = _factors(p.args[0])
        return -weight, above, below
    if p.op not in ("mul", "div"):
        return Fraction(1), [p], []
    (a, a_above, a_below), (b, b_above, b_below) = map(_factors, p.args)
    if p.op == "mul":
        return a * b, a_above + b_above, a_below + b_below
    return a / b, a_above + b_below, a_below + b_above


def _product(numeral: Fraction, factors: list[Phrase]) -> Phrase:
    written = factors if numeral == 1 and factors else [Phrase("number", (), numeral), *factors]
    return reduce(lambda left, right: Phrase("mul", (left, right)), written)
