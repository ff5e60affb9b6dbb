"""LaTeX, kept to the commands that amsmath, GitHub and MathML converters all know."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import ClassVar

from ada_verify.kernel.sorts import REAL
from ada_verify.notation.glossary import Notation, chosen_sorts, notations
from ada_verify.notation.idioms import ONE, idiom, is_sequence, opened, without_sign
from ada_verify.notation.phrases import Phrase, new_letter
from ada_verify.notation.printer import ANY, Form, Level, Printed, Printer, closed, infix, relation

# Each letter's Unicode name is its LaTeX command, though Unicode spells lambda without the b.
_NAMES = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_NAMES |= {capital: _NAMES[capital.lower()].title() for capital in "ΓΔΘΛΞΠΣΦΨΩ"}
GREEK = {letter: f"\\{name}" for letter, name in _NAMES.items()} | {"ε": r"\varepsilon"}
_LETTERS = GREEK | {name: GREEK[letter] for letter, name in _NAMES.items()} | {"eps": GREEK["ε"]}

_TALL = re.compile(r"\\(frac|sum|prod|int|binom|left)")
_SIZING = re.compile(r"\\(left|right)\b(?!\.)")
# Before a bracket, each of these letters looks like a function, so a product needs a dot.
ENDS_IN_A_FUNCTION_LETTER = re.compile(r"(?<![\w\\])([fghFH]|\\(psi|phi|Phi|Gamma))'*$")
_SHORT_EXPONENT = 4  # symbols


def _under(symbol: str, body: str = r"\left[#1\right]") -> Form:
    return closed(symbol + r"_{#0 \sim #2}" + body)


class LatexPrinter(Printer):
    forms: ClassVar[Mapping[str, Form]] = {
        **Printer.forms,
        "mul": infix(r" \, ", Level.PRODUCT, Level.PRODUCT, Level.PRODUCT),
        "scaled": infix(r" \, ", Level.SIGN, Level.PRODUCT, Level.SIGN),
        "times": infix(r" \cdot ", Level.PRODUCT, Level.PRODUCT, Level.PRODUCT),
        "div": (r"\frac{#0}{#1}", Level.POWER, (ANY, ANY)),
        "pow": ("{#0}^{#1}", Level.POWER, (Level.ATOM, ANY)),
        "le": relation(r"\le"),
        "ge": relation(r"\ge"),
        "ne": relation(r"\ne"),
        "and": infix(r" \;\text{ and }\; ", Level.AND, Level.AND, Level.AND),
        "or": infix(r" \;\text{ or }\; ", Level.OR, Level.RELATION, Level.RELATION),
        "implies": infix(r" \;\Rightarrow\; ", Level.IMPLIES, Level.OR, Level.IMPLIES),
        "not": (r"\neg #0", Level.RELATION, (Level.ATOM,)),
        "natural": (r"#0 \in \mathbb{N}", Level.RELATION, (Level.SUM,)),
        "counting": (r"#0 \in \mathbb{N}_{\ge 1}", Level.RELATION, (Level.SUM,)),
        "integer": (r"#0 \in \mathbb{Z}", Level.RELATION, (Level.SUM,)),
        "index": (r"#0 \in [#1]", Level.RELATION, (Level.SUM, ANY)),
        "pi": closed(r"\pi"),
        "true": closed(r"\text{true}"),
        "arbitrary": closed(r"\ast"),
        "abs": closed(r"\left\lvert #0 \right\rvert"),
        "sqrt": (r"\sqrt{#0}", Level.POWER, (ANY,)),
        "exp": closed(r"\exp\left(#0\right)"),
        "short exp": ("e^{#0}", Level.POWER, (ANY,)),
        "log": closed(r"\log\left(#0\right)"),
        "log2": closed(r"\log_{2}\left(#0\right)"),
        "log10": closed(r"\log_{10}\left(#0\right)"),
        **{name: closed(rf"\{name}\left(#0\right)") for name in ("sinh", "cosh", "tanh", "phi")},
        "Phi": closed(r"\Phi\left(#0\right)"),
        "min": closed(r"\min\left(#0, #1\right)"),
        "max": closed(r"\max\left(#0, #1\right)"),
        "floor": closed(r"\left\lfloor #0 \right\rfloor"),
        "ceil": closed(r"\left\lceil #0 \right\rceil"),
        "normal": (r"\mathcal{N}\left(#0, {#1}^{2}\right)", Level.ATOM, (ANY, Level.ATOM)),
        "indicator": closed(r"\mathbf{1}\left[#0\right]"),
        "if": (r"#1 \;\text{ if }\; #0 \;\text{ else }\; #2", Level.BINDER, (Level.OR, Level.SUM, Level.SUM)),
        "pair": closed(r"\left(#0, #1\right)"),
        "first": ("{#0}_{1}", Level.ATOM, (Level.ATOM,)),
        "second": ("{#0}_{2}", Level.ATOM, (Level.ATOM,)),
        "entry": ("{#0}_{#1}", Level.ATOM, (Level.ATOM, ANY)),
        "brackets": closed(r"\left(#0\right)"),
        "call": (r"#0\left(#1\right)", Level.ATOM, (Level.ATOM, ANY)),
        "lambda": (r"#0 \mapsto #1", Level.BINDER, (ANY, ANY)),
        "forall": (r"\forall #0 :\; #1", Level.BINDER, (ANY, ANY)),
        "exists": (r"\exists #0 :\; #1", Level.BINDER, (ANY, ANY)),
        "sum": (r"\sum_{#0 < #2} #1", Level.SIGN, (ANY, Level.SIGN, ANY)),
        "series": (r"\sum_{#0 = #2}^{#3} #1", Level.SIGN, (ANY, Level.SIGN, ANY, ANY)),
        "product": (r"\prod_{#0 = #2}^{#3} #1", Level.SIGN, (ANY, Level.POWER, ANY, ANY)),
        "every": (r"#1 \;\text{ for }\; #0 = #2, \dots, #3", Level.BINDER, (ANY, Level.RELATION, ANY, ANY)),
        "integral": (r"\int_{#2}^{#3} #1 \, d#0", Level.SIGN, (ANY, Level.SIGN, ANY, ANY)),
        "binomial": closed(r"\binom{#0}{#1}"),
        "inf": closed(r"\infty"),
        "expect": _under(r"\mathbb{E}"),
        "outer expect": _under(r"\mathbb{E}", r"\; #1"),
        "chance": _under(r"\mathbb{P}"),
        "integrable": (
            r"\mathbb{E}_{#0 \sim #2}\left\lvert #1 \right\rvert < \infty",
            Level.RELATION,
            (ANY,) * 3,
        ),
        "bind": closed(r"\left(#0 \sim #2 ;\; #1\right)"),
        "drawn": infix(r" \sim ", Level.BINDER, ANY, ANY),
        "defines": infix(" = ", Level.BINDER, ANY, ANY),
        "means": infix(r" \;\Leftrightarrow\; ", Level.BINDER, ANY, ANY),
    }

    def fill(self, form: Form, *parts: Phrase | str) -> Printed:
        """Brackets grow only around something tall. A line can break inside those that do not."""
        template, level, demands = form
        if "\\left" in template and not any(
            _TALL.search(part if isinstance(part, str) else self.print(part))
            for place, part in enumerate(parts)
            if f"#{place}" in template[template.index("\\left") : template.rindex("\\right")]
        ):
            template = _SIZING.sub("", template)
        return super().fill((template, level, demands), *parts)

    def printed(self, p: Phrase) -> Printed:
        match p:
            case Phrase("var") if is_sequence(p):
                return self.fill(self.forms["brackets"], Phrase("term", (p, Phrase("var", (), "i"))))
            case Phrase("field", (state,)):
                return f"{self.print(state)}.{_word(p.label)}", Level.ATOM
            case Phrase("defined") if p.label in notations:
                return self._definition(p, notations[p.label])
            case Phrase("mul" | "div") if (positive := without_sign(p)) is not None:
                return self.fill(self.forms["neg"], positive)
            case Phrase("div", (top, bottom)) if (
                top.op in ("sum", "expect") and top.args[-1].args[1].op == "expect"
            ):
                # A mean of means is too long for a numerator, where no line can break.
                return self.fill(self.forms["scaled"], Phrase("div", (ONE, bottom)), top)
            case Phrase("call", (Phrase("var") as choice, outcome, point)) if (
                choice.sort.args[1] in chosen_sorts
            ):
                return self.call(self.call(self.print(choice), (outcome,))[0], (point,))
            case Phrase("mul", (_, right)) if re.match(r"{?(\d|\\frac)", self.print(right, Level.PRODUCT)):
                return self.fill(self.forms["times"], *p.args)  # 2 3 would read as 23, and 2 1/2 as 5/2
            case Phrase("mul", (left, right)) if self._looks_like_a_call(left, right):
                return self.fill(self.forms["times"], *p.args)
            case Phrase("add" | "sub", (_, Phrase("sum") | Phrase("div", (Phrase("sum" | "expect"), _)))):
                return self.fill((self.forms[p.op][0], Level.SUM, (Level.SUM, Level.SIGN)), *p.args)
            case Phrase("first" | "second", (pair,)) if pair.op != "var":
                return self.fill(self.forms[p.op], self.fill(self.forms["brackets"], pair)[0])
            case Phrase("normal", (mean, deviation)) if deviation == ONE:
                return self.call(r"\mathcal{N}", (mean, ONE))
            case Phrase("normal", (mean, Phrase("sqrt", (variance,)))):
                return self.call(r"\mathcal{N}", (mean, variance))
            case Phrase("exp", (exponent,)) if self._is_short(exponent):
                return self.fill(self.forms["short exp"], exponent)
            case Phrase("expect", (law, Phrase("lambda", (x, body)))) if body.op == "expect":
                return self.fill(self.forms["outer expect"], x, body, law)
            case Phrase("call", (Phrase("var") as sequence, i)) if _is_sequence(sequence):
                return self.fill(self.forms["entry"], sequence, i)
        return super().printed(p)

    def name(self, name: str) -> str:
        stem = name.rstrip("'")
        if stem == "e":  # e is Euler's number, so a pair of that name takes another letter
            return r"\omega" + name[1:]
        parts = re.fullmatch(r"(.+?)_(.+)", stem) or re.fullmatch(r"(\D+)(\d+)", stem)
        base, subscript = parts.groups() if parts else (stem, "")
        return _word(base) + name[len(stem) :] + (f"_{{{_word(subscript)}}}" if subscript else "")

    def term_of_sequence(self, stem: str, primes: str, subscript: Phrase) -> str:
        written = re.sub(r"(?<!\d) \\, ", r" \\cdot ", self.print(subscript))  # x_{i j} has two indices.
        return f"{_word(stem)}{primes}_{{{written}}}"

    def with_exponent(self, value: Fraction) -> None:
        """LaTeX would write a product with a power of ten, which reads back as another term."""

    def operator(self, name: str) -> str:
        return rf"\mathrm{{{_escaped(name)}}}"

    def _looks_like_a_call(self, left: Phrase, right: Phrase) -> bool:
        while left.op in ("mul", "neg"):
            left = left.args[-1]
        if left.op != "var" or not ENDS_IN_A_FUNCTION_LETTER.search(self.print(left)):
            return False
        return bool(re.match(r"{?(\\left)?\(", self.print(right, Level.PRODUCT)))

    def _is_short(self, exponent: Phrase) -> bool:
        parts = [idiom(part) for part, _ in exponent.walk()]
        plain = all(part.op in ("var", "number", "add", "sub", "mul", "neg", "call") for part in parts)
        return (
            plain
            and sum(not part.args for part in parts) <= _SHORT_EXPONENT
            and "frac" not in self.print(exponent)
        )

    def _definition(self, p: Phrase, notation: Notation) -> Printed:
        letters = notation.usage.args
        missing = ", ".join(f"#{place}" for place in range(len(p.args), len(letters)))
        head = notation.template.removesuffix(rf"\left({missing}\right)")
        if missing and head != notation.template and head.startswith(r"\mathrm"):
            # A function that lacks just the arguments in its brackets is written by its name alone.
            usage = replace(notation.usage, args=letters[: len(p.args)])
            return self._definition(p, replace(notation, template=head, usage=usage))
        if missing:
            taken = {part.label for part, _ in p.walk()}
            x = new_letter(letters[len(p.args)].label, p.sort.args[0], taken)
            return self.fill(self.forms["lambda"], x, p.applied_to(x))
        template, parts = notation.template, dict(enumerate(p.args[: len(letters)]))
        if "#9" in template:
            parts[8], parts[9] = opened(parts.pop(len(letters) - 1), p, "j")
        demands = tuple(_demand(template, place) for place in range(10))
        written, level = self.fill(
            (template, notation.level, demands), *(parts.get(i, "") for i in range(10))
        )
        unusual = [
            f"{self.print(letters[place])} = {self.print(argument)}"
            for place, argument in parts.items()
            if f"#{place}" not in template and argument != letters[place]
        ]
        if p.args[len(letters) :]:
            head = written if level == Level.ATOM else self.fill(self.forms["brackets"], written)[0]
            written, level = self.call(head, p.args[len(letters) :])
        if unusual:
            return rf"{written}\vert_{{{', '.join(unusual)}}}", min(level, Level.POWER)
        return written, level


def _demand(template: str, place: int) -> Level:
    """An argument must be an atom to bear a script or brackets, and at least a sum to stand beside a sign."""
    if re.search(rf"(?<![_^]){{#{place}}}[_^]|#{place}\\left", template):
        return Level.ATOM
    if re.search(rf"#{place} \\(ast|otimes)|(ast|otimes) #{place}", template):
        return Level.POWER
    return Level.SUM if re.search(rf"^#{place}|#{place}$", template) else ANY


def _is_sequence(f: Phrase) -> bool:
    """A sample or a history, whose entries take subscripts."""
    domain, value = f.sort.args
    return domain == REAL and (value.name == "pair" or value.name.startswith("'"))


def _word(word: str) -> str:
    if word in _LETTERS:
        return _LETTERS[word]
    return word if re.fullmatch(r"[A-Za-z]|[0-9]+", word) else rf"\mathit{{{_escaped(word)}}}"


def _escaped(word: str) -> str:
    """Names come from users too, so nothing in one may act as a command."""
    return re.sub(r"[^A-Za-z0-9]", lambda odd: r"\_" if odd[0] in "_ " else f"U{ord(odd[0]):04X}", word)
