"""LaTeX's functions, fractions, sums, products, integrals and means, and the translation as a whole."""

import re
from collections.abc import Collection

from ada_verify.errors import InputError
from ada_verify.notation.reading import functions
from ada_verify.notation.reading.latex.expressions import OPENERS, LatexReader
from ada_verify.notation.reading.latex.factors import (
    NAME,
    TranslatedFactor,
    is_a_sum,
    mentions,
    outside_brackets,
)
from ada_verify.notation.reading.latex.ranges import ranges_in
from ada_verify.notation.reading.latex.symbols import is_unknown_word, starts_a_name
from ada_verify.notation.reading.latex.tokens import LatexTokens

# After a d, these letters name a measure, unless the integrand has them.
_MEASURES = (*"BFGPQWλμν", "lambda", "mu", "nu")


def from_latex(text: str, names: Collection[str] = ()) -> str:
    """`names` are known from elsewhere. Each is read as one word, and Greek letters are spelt as they are."""
    tokens = LatexTokens(text, names)
    try:
        translated = _Translation(tokens, names).formula()
    except RecursionError:
        raise InputError("its groups and brackets go too deep") from None
    if tokens.peek().kind != "end":
        raise InputError(f"{tokens.peek().text} closes what was not opened")
    if "..." in translated:
        raise InputError(r"dots are read only in x_1 + \dots + x_n, in a range, and in x_1, \dots, x_n > 0")
    return translated


def _function_named(text: str) -> str | None:
    """phi may as well be a variable, so it is read as a name, and the reader decides."""
    name = text.removeprefix("\\")
    return name if name in functions.NAMES and name != "phi" else None


class _Translation(LatexReader):
    def _operator(self) -> TranslatedFactor | None:
        tokens, text = self._tokens, self._tokens.peek().text
        if tokens.skip(r"\sum", r"\prod"):
            return self._sum(text[1:])
        if tokens.skip(r"\frac"):
            return self._fraction()
        if tokens.skip(r"\binom"):
            return TranslatedFactor(f"binomial({self._argument()}, {self._argument()})")
        if tokens.skip(r"\int"):
            return self._integral()
        if tokens.skip(r"\Pr"):
            return self._mean("P")
        if tokens.skip(r"\mathbb", r"\mathbf", r"\mathcal"):
            return self._special_letter(text)
        if tokens.skip(r"\sqrt", r"\infty"):
            return TranslatedFactor(self._root() if text == r"\sqrt" else "inf")
        return self._function(tokens.take().text) if _function_named(text) else None

    def _fraction(self) -> TranslatedFactor:
        top, bottom = self._argument(may_hold_dx=self._in_integral), self._argument()
        differential = rf"d(\*{NAME}(\^.*)?|\*(log|ln)\(.*\))"
        if re.match(r"d([*^(\[]| \||$)", top) and re.fullmatch(differential, bottom):
            raise InputError(
                "a derivative is not supported; if d is a variable, write it after the other factor"
            )
        is_numeric = re.fullmatch(r"[\d()]+", top + bottom)
        return TranslatedFactor(f"(({top})/({bottom}))", "numeric fraction" if is_numeric else "other")

    def _root(self) -> str:
        degree = self._group("]") if self._tokens.skip("[") else None
        radicand = self._script()
        return f"sqrt({radicand})" if degree is None else f"(({radicand})^(1/({degree})))"

    def _special_letter(self, typeface: str) -> TranslatedFactor:
        letter = "".join(self._tokens.take_braced())
        if typeface != r"\mathcal" and letter in ("E", "P"):
            return self._mean(letter)
        if (typeface, letter) != (r"\mathcal", "N"):
            raise InputError(f"{typeface}{{{letter}}} is not supported; give a variable a plain letter")
        self._tokens.expect("(")
        mean = self._terms()
        self._tokens.expect(",")
        variance = self._group(")")
        if re.fullmatch(r"(sigma|σ)(_\w+)?", variance):
            raise InputError(
                rf"\mathcal{{N}} takes a variance; write {variance}^2, or give the variance another letter"
            )
        square = re.fullmatch(rf"({NAME})\^\(2\)|(1)", variance)
        deviation = (square[1] or square[2]) if square else f"sqrt({variance})"
        return TranslatedFactor(f"Normal({mean}, {deviation})")

    def _mean(self, letter: str) -> TranslatedFactor:
        if not self._tokens.skip("_") or "~" not in (draw := self._argument()):
            raise InputError(
                r"a mean or a probability needs its distribution, as in \mathbb{E}_{X \sim D}[X]"
            )
        scale_only = re.fullmatch(r"(.* ~ Laplace\()(.*)\)", draw)
        if scale_only and "," not in outside_brackets(scale_only[2]):
            draw = f"{scale_only[1]}0, {scale_only[2]})"
        draw = re.sub(r"(?<= ~ Uniform)\[(.*)\]$", r"(\1)", draw)
        drawn = frozenset([draw.partition("~")[0].strip()])
        if letter == "E" and self._tokens.peek().text not in OPENERS:
            # By custom the body of \mathbb{E} X^2 is the one factor that follows, with its power.
            return TranslatedFactor(f"E[{self._factor().text} for {draw}]", finished=drawn)
        opener = self._tokens.expect("[", *OPENERS)
        body = self._enclosed(opener)[0]
        # Papers often leave out the brackets of a mean, so these may belong to the first factor of its body.
        may_go_on = letter == "E" and (opener != "[" or is_a_sum(body))
        if may_go_on and self._tokens.peek().text in ("^", "!"):
            raise InputError(
                r"a power after a mean is ambiguous; write \mathbb{E}[(...)^2] or (\mathbb{E}[...])^2"
            )
        return TranslatedFactor(f"{letter}[{body} for {draw}]", finished=drawn if may_go_on else frozenset())

    def _function(self, written: str) -> TranslatedFactor:
        tokens, name = self._tokens, written.removeprefix("\\")
        base = self._script() if name == "log" and tokens.skip("_") else ""
        power = self._power_of_function(name)
        if tokens.peek().text in OPENERS:
            inner = TranslatedFactor(self._enclosed(tokens.take().text)[0])
        else:
            inner = self._bare_argument(name)
        argument = inner.text
        is_compound = name in ("log", "ln") and not re.fullmatch(r"[\w'.]+", argument)
        if is_compound and tokens.peek().text in ("^", "!"):
            raise InputError(
                f"a power or a factorial after {written}(...) is ambiguous; "
                f"write ({written}(...))^n or {written}((...)^n)"
            )
        following = tokens.peek()
        is_product = following.text == "(" and following.gap != "space" and name != "exp"
        if (
            written in (r"\log", r"\ln", r"\exp")
            and is_a_sum(argument.lstrip("-"))
            and (is_product or following.text == "^")
        ):
            raise InputError(
                rf"it is unclear where the argument of {written} ends; write ({written}(...)) in brackets, "
                "or bracket the whole argument"
            )
        text = f"{name}{base}({argument})" if base in ("", "2", "10") else f"(log({argument})/log({base}))"
        return TranslatedFactor(f"({text}^({power}))" if power else text, indices=inner.indices)

    def _power_of_function(self, name: str) -> str:
        r"""The 2 of \log^2 x is a power. Any other script may mean an inverse, an iterate or a range."""
        tokens = self._tokens
        if tokens.peek().text == "_" and name in functions.OF_SEVERAL:
            raise InputError(
                f"{name} over an index is not supported; give it a name, and bound each term by that name"
            )
        if tokens.peek().text not in ("_", "^"):
            return ""
        if tokens.skip("^") and name != "exp" and tokens.peek().text != "(":
            power = self._script()
            if re.fullmatch(r"[\d./]+", power):
                return power
        raise InputError(f"a script on {name} is ambiguous or not supported; for a power, write {name}(x)^n")

    def _bare_argument(self, function: str) -> TranslatedFactor:
        r"""By custom \log 2k ends at the k, and \log x \log y at the x. There is none for \log x y."""
        tokens, first = self._tokens, self._tokens.peek()
        # The braces of {a \over b} belong to the fraction, and do not say where the argument ends.
        is_braced = first.text == "{" and r"\over" not in tokens.braced()
        if tokens.skip("{"):
            argument = TranslatedFactor(self._group("}"))
        elif self._at_variable():
            argument = TranslatedFactor(self._name(may_have_power=False))
        else:
            argument = self._primary()
        if (
            first.kind == "number"
            and function != "sqrt"
            and self._at_variable()
            and tokens.peek().gap != "space"
        ):
            argument = TranslatedFactor(f"{argument.text}*{self._name(may_have_power=False)}")
        elif function in ("log", "ln") and not is_braced and self._has_its_own_power(argument.text):
            tokens.take()
            argument = TranslatedFactor(f"{argument.text}^({self._script()})")
        following = tokens.peek().text
        next_function = _function_named(following)
        # Papers write \cosh 2\sqrt{n} for the function of the whole product.
        may_be_a_coefficient = first.kind == "number" and following in (r"\sqrt", r"\exp")
        is_apart = (
            is_braced
            or (following == "*" and function != "exp")
            or (
                next_function
                and functions.argument_ends_before(function, next_function)
                and not may_be_a_coefficient
            )
        )
        if following in ("^", "!") or argument.has_unclear_end or (self._goes_on() and not is_apart):
            raise InputError(f"put the argument of {function} in brackets, as in {function}(x)")
        return argument

    def _has_its_own_power(self, argument: str) -> bool:
        r"""Nobody means a power of the logarithm by \log \delta^{-1}, \log e^x or \log 2^n."""
        script = [self._tokens.peek(ahead).text for ahead in range(3)]
        if script[0] != "^" or not re.fullmatch(rf"{NAME}|\d+", argument):
            return False
        return script[1:] == ["{", "-"] or argument == "e" or argument.isdigit()

    def _at_variable(self) -> bool:
        token = self._tokens.peek()
        is_variable = not (_function_named(token.text) or is_unknown_word(token, self._names))
        return starts_a_name(token) and is_variable and self._goes_on()

    def _limits(self) -> tuple[str, str]:
        """What stands below and above a large operator. Either may be empty."""
        found = {"_": "", "^": ""}
        while found.get(self._tokens.peek().text) == "":
            mark = self._tokens.take().text
            found[mark] = self._script()
        return found["_"], found["^"]

    def _sum(self, name: str) -> TranslatedFactor:
        below, above = self._limits()
        if not (ranges := ranges_in(below, above)):
            raise InputError(r"a sum or a product needs its range, as in \sum_{i=1}^n")
        body = self._product(index=ranges[-1].letter, must_mention=name == "prod")
        others = {"i", "j"} - {each.letter for each in ranges} if re.search("[<>]", below) else set()
        if any(mentions(below, each) and mentions(body.text, each) for each in others):
            raise InputError(
                r"it is unclear which letters run; give each its own range, as in \sum_{j=i+1}^n"
            )
        text = body.text
        for index, low, high in reversed(ranges):
            text = f"{name}({text}, {index}, {low}, {high})"
        indices = body.indices | {each.letter for each in ranges}
        return TranslatedFactor(text, indices=indices, has_unclear_end=body.has_unclear_end)

    def _integral(self) -> TranslatedFactor:
        low, high = self._limits()
        if not (low and high):
            raise InputError(r"an integral needs both ends, as in \int_0^1 x \, dx")
        is_empty = self._looks_like_dx()
        body = self._inside(may_hold_dx=True)
        x, self._differential = self._differential, None
        if x is None or (self._goes_on() and (is_empty or self._looks_like_dx())):
            raise InputError(r"an integral must end in one differential, as in \int_0^1 x \, dx")
        if self._tokens.peek().text in ("(", "[", "{", "^", "!") or (
            x.partition("_")[0] in _MEASURES and not mentions(body, x)
        ):
            raise InputError(
                rf"d{x} must be the differential of a plain variable; write the density out, "
                r"and put \cdot before a further factor"
            )
        return TranslatedFactor(f"integral({body}, {x}, {low}, {high})", finished=frozenset([x]))

    def _quantified(self, claims: list[str]) -> list[str]:
        r"""As in "x_i > 0 for i = 1, \dots, n". With no range, the index has that of the statement's sums."""
        tokens = self._tokens
        tokens.skip("all", "each", "every")
        written = self._relations()
        if " ~ " in written:  # This is a mean, written as in plain text.
            return [f"{','.join(claims)} for {written}"]
        if (tokens.peek().text, tokens.peek(1).text) == (",", "..."):
            for expected in (",", "...", ","):
                tokens.expect(expected)
            written += f", ..., {self._terms()}"
        ranges = ranges_in(written)
        index = ranges[0].letter if len(ranges) == 1 else written
        if not any(re.search(rf"_'*(\([^()]*)?{re.escape(index)}\b", claim) for claim in claims):
            raise InputError(
                f"'for {index}' must follow a sequence's terms; give conditions apart from the claim"
            )
        if not ranges:
            return claims
        _, low, high = ranges[0]
        return [f"all({each}, {index}, {low}, {high})" if mentions(each, index) else each for each in claims]
