"""The shape of a LaTeX formula: its sums, products, groups, scripts and names."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection

from ada_verify.errors import InputError
from ada_verify.notation.reading.latex.factors import (
    NAME,
    TranslatedFactor,
    braced,
    implied_sign,
    is_a_sum,
    mentions,
    outside_brackets,
    require_grouping,
    unseen_braces,
)
from ada_verify.notation.reading.latex.ranges import membership, with_a_sum_for_dots, with_conditions_for_dots
from ada_verify.notation.reading.latex.symbols import (
    is_unknown_word,
    marked,
    starts_a_name,
    subscript_word,
    take_set,
    take_stem,
    unsupported,
)
from ada_verify.notation.reading.latex.tokens import LatexTokens

OPENERS = {"(": "(", "[": "[", r"\{": "("}
_RELATIONS = {"<=", ">=", "<", ">", "=", "==", "!=", "in", "~"}
# Each of these joins two comparisons, or else two numbers.
_WEDGES = {r"\wedge": ("and", "min"), r"\vee": ("or", "max")}
_BETWEEN_FORMULAS = {*_RELATIONS, *_WEDGES, "and", "or"}
_AROUND = {r"\lvert": ("abs", r"\rvert"), r"\lfloor": ("floor", r"\rfloor"), r"\lceil": ("ceil", r"\rceil")}
_CLOSERS = {"", ")", "]", "}", r"\}", *(closer for _, closer in _AROUND.values())}
_ENDS_A_PRODUCT = {*_BETWEEN_FORMULAS, *_CLOSERS, "+", "-", ",", "for", r"\|", r"\over", r"\choose"}


def _unclear_wedge(sign: str) -> InputError:
    return InputError(rf"{sign} is ambiguous here; write \land or \lor, or \min or \max")


def _require_none_of(finished: Collection[str], part: TranslatedFactor, kind: str) -> None:
    for name in sorted(name for name in finished if mentions(part.text, name)):
        raise InputError(
            f"it is unclear whether a {kind} with {name} is under the integral or the mean; "
            r"write \int_a^b ... dx or \mathbb{E}_{X \sim D}[...] around all that is"
        )


class LatexReader(ABC):
    """Each method takes some tokens, and gives their plain text."""

    def __init__(self, tokens: LatexTokens, names: Collection[str]) -> None:
        self._tokens, self._names = tokens, names
        # These say whether a bar would close an absolute value here, and whether dx would end an integral.
        self._in_bars = self._in_integral = False
        # This is the variable of the integral that is being read, once its dx has been met.
        self._differential: str | None = None
        self._in_subscript = False
        self._last_factor = TranslatedFactor("")
        # This counts the gaps inside sums and products that are wide enough to part two formulas.
        self._partings = 0

    @abstractmethod
    def _operator(self) -> TranslatedFactor | None:
        """A function, a fraction, a sum or the like, if one comes next."""

    @abstractmethod
    def _quantified(self, claims: list[str]) -> list[str]:
        """The claims under the range that follows the word "for"."""

    def formula(self) -> str:
        """Everything up to the next closing bracket."""
        tokens, items = self._tokens, [self._relations()]
        if tokens.peek().text in (r"\over", r"\choose"):
            template = "(({})/({}))" if tokens.take().text == r"\over" else "binomial({}, {})"
            return template.format(items[0], self._relations())
        while not self._is_closed():
            if tokens.skip("for"):
                items = self._quantified([item for item in items if item.strip()])
                continue
            if tokens.expect(",", r"\|") != "," and not re.search(r"^[A-Z]\w\w+\(", items[-1].strip()):
                raise InputError("a norm is not supported; for an absolute value, write |x|")
            # The reader must still see whether a comma stood between two digits, as in 1,000.
            items.append(" " * (tokens.peek().gap != "none") + self._relations())
        return ",".join(with_conditions_for_dots(items))

    def _relations(self) -> str:
        tokens = self._tokens
        if tokens.skip("..."):
            return "..."
        done, last = "", self._terms()
        if tokens.peek().text in _WEDGES:
            return self._extreme(last)
        while (token := tokens.peek()).text in _BETWEEN_FORMULAS and not self._is_closed():
            tokens.take()
            if token.text == "!=" and token.kind == "symbol" and token.gap == "none":
                raise InputError(r"!= is ambiguous in LaTeX; write \ne, or ! = with a space")
            partings, is_zero_next = self._partings, tokens.peek().text == "0"
            if token.text == "in":
                last = self._member(last)
                continue
            # In y <= x ∧ 1 <= 2 the sign may be a minimum, but hardly so after a bound or before a 0.
            is_logical = last.endswith((*"0123456789", "]")) or is_zero_next
            done, last = f"{done}{last} {_WEDGES.get(token.text, [token.text])[0]} ", self._terms()
            if token.text in _WEDGES and not (is_logical and tokens.peek().text in _RELATIONS):
                raise _unclear_wedge(token.text)
            is_chain = {token.text, tokens.peek().text} <= _RELATIONS
            if is_chain and self._partings > partings and tokens.peek().gap != "wide":
                raise InputError("a gap stands between two comparisons; join them with a comma or 'and'")
        return done + last

    def _extreme(self, first: str) -> str:
        r"""As in (a \wedge b). It must fill its brackets, and an operand that is a sum needs its own."""
        sign, operands = self._tokens.peek().text, [first]
        while not self._last_factor.indices and self._tokens.skip(sign):
            operands.append(self._terms())
        if not self._is_closed() or any(is_a_sum(each) or re.search("[<=>]", each) for each in operands):
            raise _unclear_wedge(sign)
        return f"{_WEDGES[sign][1]}({', '.join(operands)})"

    def _member(self, member: str) -> str:
        """That the member is in the set that comes next. The integers from 1 to n are [n]."""
        tokens = self._tokens
        if tokens.skip(r"\mathbb"):
            return f"{member} in {take_set(tokens)}"
        if tokens.skip(r"\{"):
            elements = [self._relations()]
            while tokens.skip(","):
                elements.append(self._relations())
            tokens.expect(r"\}")
            return membership(member, elements)
        interval = self._terms()
        if re.fullmatch(r"\[.*\]", interval) and "," not in outside_brackets(interval[1:-1]):
            return membership(member, ["1", "...", interval[1:-1]])
        return f"{member} in {interval}"

    def _terms(self) -> str:
        """Products that are added or subtracted. A sum's body ends at the first such sign."""
        tokens, done = self._tokens, list[tuple[str, str]]()
        indices, finished = set[str](), set[str]()
        while self._starts_a_term() or (not done and tokens.peek().text == "|"):
            self._partings += bool(done) and tokens.peek().is_apart and not tokens.peek(1).is_apart
            sign = f" {tokens.take().text} " if done else ""
            if sign == " + " and tokens.skip("..."):
                tokens.expect("+")
                done = with_a_sum_for_dots(done, self._product().text)
                continue
            term = self._product()
            if sign == " - " and term.form == "braced sum":
                raise unseen_braces(term)
            for index in sorted(index for index in indices if mentions(term.text, index)):
                raise InputError(f"it is unclear how far the sum over {index} reaches; bracket its body")
            _require_none_of(finished, term, "term")
            done.append((sign, term.text))
            indices, finished = indices | term.indices, finished | term.finished
        return "".join(sign + term for sign, term in done)

    def _starts_a_term(self) -> bool:
        return self._goes_on() or (self._tokens.peek().text in ("+", "-") and not self._is_closed())

    def _is_closed(self) -> bool:
        text = self._tokens.peek().text
        is_at_dx = self._in_integral and (self._differential is not None or self._looks_like_dx())
        return text in _CLOSERS or (text == "|" and self._in_bars) or is_at_dx

    def _goes_on(self) -> bool:
        """Whether the product that is being read has another factor."""
        return self._tokens.peek().text not in _ENDS_A_PRODUCT and not self._is_closed()

    def _looks_like_dx(self) -> bool:
        token, following = self._tokens.peek(), self._tokens.peek(1)
        if token.text == "d":
            return starts_a_name(following) and (following.gap != "space" or token.kind == "word")
        return token.kind == "letters" and re.fullmatch(r"(d\w)+", token.text) is not None

    def _product(self, *, index: str | None = None, must_mention: bool = False) -> TranslatedFactor:
        """It may be the body of a sum or a product over `index`, which each further factor `must_mention`."""
        tokens, last = self._tokens, self._factor()
        done, sign, finished, form = last.text, "", last.finished, last.form
        has_unclear_end = last.has_unclear_end
        while self._goes_on():
            first, is_divisor = tokens.peek(), sign == "/"
            if finished and self._looks_like_dx():
                raise InputError(r"it is unclear which d ends the integral; write a variable d as d \cdot x")
            sign = tokens.take().text if first.text in ("*", "/") else ""
            factor = self._factor()
            is_constant = index is not None and not mentions(factor.text, index)
            if must_mention and (factor.indices or is_constant):
                raise InputError(f"it is unclear how far the product over {index} reaches; bracket its body")
            if sign == "/" and factor.has_unclear_end:
                raise InputError("it is unclear how far the sum after / reaches; put it in brackets")
            _require_none_of(finished, factor, "factor")
            between = sign or implied_sign(last, factor, first)
            if not sign:
                self._partings += first.is_apart
                # Without a *, the reader refuses a/b c, and the double index of a_{i j}.
                between = " " if is_divisor or self._in_subscript else between
            done, last, form = done + between + factor.text, factor, "other"
            finished, has_unclear_end = finished | factor.finished, is_constant or factor.has_unclear_end
        return TranslatedFactor(done, form, last.indices, finished, has_unclear_end)

    def _factor(self) -> TranslatedFactor:
        tokens = self._tokens
        if tokens.peek().text in ("+", "-"):
            sign, factor = tokens.take().text, self._factor()
            if factor.form == "braced sum":
                raise unseen_braces(factor)
            self._last_factor = factor._replace(text=sign + factor.text)
            return self._last_factor
        factor = self._primary()
        if factor.form == "brackets" and tokens.skip(r"\positivepart"):
            factor = TranslatedFactor(f"(max(({factor.text[1:-1]}), 0))", "brackets")
        if tokens.peek().text in ("^", "!") and factor.form in ("braced product", "braced sum"):
            raise unseen_braces(factor)
        if tokens.skip("^"):
            form = "other" if factor.form == "number" else factor.form
            factor = TranslatedFactor(f"{factor.text}^({self._script()})", form)
        while tokens.skip("!"):
            factor = TranslatedFactor(f"{factor.text}!", "brackets" if factor.form == "brackets" else "other")
        self._last_factor = factor
        return factor

    def _primary(self) -> TranslatedFactor:
        tokens, token = self._tokens, self._tokens.peek()
        if operator := self._operator():
            return operator
        if self._in_integral and token.kind == "letters" and (found := re.search(r"(?<=.)d.?$", token.text)):
            tokens.split(found.start())
        if starts_a_name(token) and token.text not in _ENDS_A_PRODUCT:
            return TranslatedFactor(self._name(), "word" if is_unknown_word(token, self._names) else "name")
        text = tokens.take().text
        if token.kind == "number":
            return TranslatedFactor(text, "number")
        if text in OPENERS:
            inner, closer = self._enclosed(text)
            has_power = tokens.peek().text == "^" and not re.fullmatch(NAME, inner)
            require_grouping(text, inner, has_power=has_power)
            return TranslatedFactor(OPENERS[text] + inner + closer, "brackets")
        if text == "{":
            return braced(self._group("}"), self._last_factor)
        if text == "|":
            return TranslatedFactor(f"|{self._group('|')}|", "bars")
        if text in _AROUND:
            return TranslatedFactor(f"{_AROUND[text][0]}({self._group(_AROUND[text][1])})")
        if text == "...":
            return TranslatedFactor(text)
        raise unsupported(text) if token.kind == "command" else InputError(f"unexpected {text!r}")

    def _group(self, closer: str, *, may_hold_dx: bool = False) -> str:
        """What stands before the closer. The opener has been taken."""
        inner = self._inside(in_bars=closer == "|", may_hold_dx=may_hold_dx)
        self._tokens.expect(closer)
        return inner

    def _enclosed(self, opener: str) -> tuple[str, str]:
        """What stands in brackets, and the closer. It need not match, since they may make an interval."""
        if opener == r"\{":
            return self._group(r"\}"), ")"
        return self._inside(), self._tokens.expect(")", "]")

    def _inside(self, *, in_bars: bool = False, may_hold_dx: bool = False) -> str:
        tokens, outer = self._tokens, (self._in_bars, self._in_integral)
        self._in_bars, self._in_integral = in_bars, may_hold_dx
        inner = self.formula()
        if may_hold_dx and self._differential is None and self._looks_like_dx():
            tokens.split()
            tokens.take()
            tokens.split()
            inner, self._differential = inner or "1", self._name(may_have_power=False)
        self._in_bars, self._in_integral = outer
        return inner

    def _argument(self, *, may_hold_dx: bool = False) -> str:
        r"""A group, or a single character or command, as in \frac12."""
        tokens = self._tokens
        if tokens.skip("{"):
            return self._group("}", may_hold_dx=may_hold_dx)
        tokens.split()
        return take_stem(tokens, self._names) if starts_a_name(tokens.peek()) else self._primary().text

    def _script(self, next_scripts: tuple[str, ...] = ("_", "^")) -> str:
        """Without braces, TeX takes one character. Where the writer may have meant more, that is refused.

        A second letter is a factor if one of `next_scripts` follows it, as in a_ib_i.
        """
        tokens, token = self._tokens, self._tokens.peek()
        if tokens.skip("("):
            return self._group(")")
        has_factor = len(token.text) == 2 and tokens.peek(1).text in next_scripts
        has_dx = self._in_integral and token.text[1:2] == "d"
        is_run = token.kind == "number" or (token.kind == "letters" and not (has_factor or has_dx))
        if token.text == "+" or (token.text == "{" and tokens.braced() in (["+"], ["-"])):
            raise InputError(r"a sign alone is no script; for a positive part, write (x)_+ or \max(x, 0)")
        if token.text == "-" or (is_run and len(token.text) > 1):
            written = token.text + tokens.peek(1).text * (token.text == "-")
            raise InputError(f"the script {written} is ambiguous without braces; write {{{written}}}")
        return self._argument()

    def _name(self, *, may_have_power: bool = True) -> str:
        """A name with its primes, its subscript and its power, which may come in any order."""
        tokens = self._tokens
        stem, primes, subscript, power = take_stem(tokens, self._names), "", "", ""
        while True:
            if tokens.skip("'"):
                primes += "'"
            elif tokens.skip(r"\starred"):
                stem = marked(stem, "star")
            elif not subscript and tokens.skip("_"):
                subscript = self._subscript()
            elif may_have_power and not power and tokens.skip("^"):
                power = f"^({self._power_of(stem)})"
            elif stem == "C" and re.search("[nN]", subscript) and re.fullmatch(r"\^\([a-z].*", power):
                raise InputError(r"C with two scripts may be a binomial coefficient; write \binom{n}{k}")
            elif re.fullmatch(r"\w*", subscript):
                return stem + f"_{subscript}" * bool(subscript) + primes + power
            else:
                return f"{stem}_{primes}({subscript}){power}"

    def _power_of(self, stem: str) -> str:
        tokens, is_digit = self._tokens, self._tokens.peek().kind == "number"
        is_label = is_unknown_word(tokens.peek(tokens.peek().text == "{"), self._names)
        written = "".join(tokens.braced())
        if stem != "e" and (
            re.fullmatch("[A-Za-z]{3,}|[A-Z]{2}", written) or tokens.peek().text in ("0", "1")
        ):
            raise InputError(
                f"the exponent {written} may be a label or an upper index; write {stem}_{{{written}}}, "
                "or for a power put the base in brackets"
            )
        power = self._script()
        if is_label and re.fullmatch(NAME, power):
            raise InputError(
                f"the exponent {power} may be a label; write {stem}_{{{power}}}, "
                rf"or for a power \mathit{{{power}}}"
            )
        if stem == "e" and is_digit and tokens.peek().gap == "none" and starts_a_name(tokens.peek()):
            raise InputError(f"e^{power} before a letter is ambiguous; put the exponent in braces")
        if stem != "e" and re.fullmatch(r"\([^()]*\)", power):
            raise InputError(
                f"the exponent {power} may be an upper index; for a power, leave out its brackets"
            )
        return power

    def _subscript(self) -> str:
        tokens, token = self._tokens, self._tokens.peek()
        is_whole = token.text in ("{", "min", "max") or (token.kind == "letters" and len(token.text) > 3)
        if is_whole and (word := subscript_word(tokens.braced())):
            tokens.take_braced()
            return word
        outer, self._in_subscript = self._in_subscript, True
        subscript = self._script(next_scripts=("_",))
        self._in_subscript = outer
        # The brackets of x_(i) are kept, since the reader refuses what may be an order statistic.
        return f"({subscript})" if token.text == "(" and subscript.isalnum() else subscript
