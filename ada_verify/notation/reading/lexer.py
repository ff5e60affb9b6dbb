"""Mathematics as people type it, made regular: 2x, log x and |x|. What has two readings is refused."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from itertools import accumulate, groupby, pairwise, takewhile

from lark import Token
from lark.lark import PostLex

from ada_verify.errors import InputError
from ada_verify.notation.reading import functions
from ada_verify.notation.reading.latex.operators import from_latex
from ada_verify.notation.reading.latex.tokens import is_latex
from ada_verify.notation.reading.names import GREEK, unknown_function

_SYMBOLS = str.maketrans(
    {
        **dict.fromkeys("−–‐", "-"),
        **dict.fromkeys("×·⋅∗", "*"),
        **dict.fromkeys("÷⁄∕", "/"),
        **dict.fromkeys("≤⩽≦", "<="),
        **dict.fromkeys("≥⩾≧", ">="),
        **{
            "≠": "!=",
            "π": " pi ",
            "Φ": " Phi",
            "√": " sqrt ",
            "∈": " in ",
            "∞": " inf ",
            "∼": "~",
            "∧": " and ",
            "∨": " or ",
        },
        **{"⌊": " floor(", "⌈": " ceil(", "⌋": ")", "⌉": ")", "′": "'", "’": "'"},
    }
)


def plain(text: str, names: Collection[str] = ()) -> str:
    """The text with LaTeX and special characters rewritten. LaTeX reads each of `names` as one word."""
    text = from_latex(_without_special_characters(text), names) if is_latex(text) else text
    text = _without_braces(_without_special_characters(text))
    text = re.sub(r"('+)_(\w*)", r"_\2\1", text)  # x'_i is x_i'.
    return re.sub(r"(?<=\s)is an integer\b", "in Z", text.replace(":=", "="))


def _without_braces(text: str) -> str:
    """Plain text may group a subscript, an exponent or a base in braces, as LaTeX does."""

    def ungrouped(found: re.Match[str]) -> str:
        inner = found[1].strip()
        is_word = re.fullmatch(r"[^\W_]+", inner) and not re.fullmatch(r"\d+\D", inner)
        if found.string[: found.start()].endswith("_") and is_word:
            return inner + " " * found.string[found.end() :][:1].isalnum()
        return (
            inner
            if found.string[found.end() :][:1] == "^" and re.fullmatch(r"[\w']+", inner)
            else f"({inner})"
        )

    text = re.sub(r"_\{([^\W\d_]+|\d), *([^\W\d_]+|\d)\}", r"_\1_{\2}", text)  # w_{t,i} is w_t_i.
    if re.search(r"\^\{[^{}]*\}\s*\^", text):
        raise InputError("two exponents in a row are ambiguous; write (a^b)^c or a^(b^c)")
    while (fewer := re.sub(r"(?:(?<=[_^])|(?=\{[^{}]*\}\^))\{([^{}]*)\}", ungrouped, text)) != text:
        text = fewer
    return text


def _without_special_characters(text: str) -> str:
    """Normalising alone would flatten 2ⁿ to 2n and 1½ to 11/2, so what has a position is rewritten first."""
    if re.search("⌊[^⌊⌋⌈⌉]*⌉|⌈[^⌊⌋⌈⌉]*⌋", text):
        raise InputError("⌊x⌉ is not supported; for the nearest integer, write floor(x + 1/2)")
    done = previous = ""
    for position, run in groupby(text, key=_position):
        typed = "".join(run)
        flat = unicodedata.normalize("NFKC", typed.replace("ᐟ", "/"))
        if position == "<super>":
            flat = "^({})".format(re.sub(r"(?<=[^\W\d])(?=\d)", " ", flat))  # eˣ² has no variable x2.
        elif position == "<sub>":
            flat = f"_{flat}" if flat.isalnum() else f"_({flat})"
        elif position == "<fraction>":
            flat = f" {typed}"  # The grammar reads it as one number.
        elif previous == "<super>" and re.match(r"\s*!(?!=)", flat):
            raise InputError("a factorial after a superscript is ambiguous; use brackets")
        elif previous == "<sub>" and flat[:1].isalnum():
            flat = f" {flat}"  # x₁y is a product.
        done, previous = done + flat, position
    # 2π holds together as 2x does, in log 2π and in e^2π.
    return re.sub(r"\b(\d+)π", r"\1pi ", done).translate(_SYMBOLS).strip()


def _position(character: str) -> str:
    if character == "ᐟ":  # Unicode has no raised slash, and people use this letter for one.
        return "<super>"
    tag = unicodedata.decomposition(character).partition(" ")[0]
    return tag if tag in ("<super>", "<sub>", "<fraction>") else ""


_KEYWORDS = {"and": "_AND", "or": "_OR", "in": "_IN"}
# Read as variables, these would be multiplied by their neighbours.
_WORDS = {
    "all",
    "for",
    "forall",
    "given",
    "if",
    "iff",
    "implies",
    "is",
    "mod",
    "not",
    "then",
    "when",
    "where",
}
_SUM = "sum(BODY, i, LOW, HIGH)"
# Before an operand, a name such as sum_i, max_x, E_X or Σ is an operator.
_OPERATOR = re.compile(r"(sum|prod|int|max|min|sup|inf|lim|argmax|argmin|E|P|Pr|Var)_\w+|[ΣΠ](_\w*)?")
_ENDS_OPERAND = {"NUMBER", "NAME", "RPAR", "RSQB", "_CLOSING_BAR", "BANG"}
_STARTS_OPERAND = {
    "NUMBER",
    "NAME",
    "FUNCTION",
    "CONSTRUCT",
    "SEQUENCE",
    "MEAN",
    "LPAR",
    "LSQB",
    "_OPENING_BAR",
}


class Regulariser(PostLex):
    always_accept = ("BAR",)

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        tokens = _classified(_with_constructs(list(stream)))
        _require_clear_factorials(tokens)
        _require_clear_commas(tokens)
        _require_clear_bars(tokens)
        _require_no_indices(tokens)
        _require_clear_shifts(tokens)
        return _with_products(_with_brackets(tokens))


def _with_constructs(tokens: list[Token]) -> list[Token]:
    """A name such as sum or E is a variable, unless its brackets hold a comma or a `for`."""
    tokens, heads = list(tokens), list[int | None]()
    for at, token in enumerate(tokens):
        head = heads[-1] if heads else None
        if token.type in ("LPAR", "LSQB"):
            name = tokens[at - 1].lower() if at and tokens[at - 1].type == "NAME" else ""
            is_named = name and name not in _KEYWORDS and _as_a_function(name) not in functions.NAMES
            heads.append(at - 1 if is_named else None)
            is_compared = head is not None and tokens[head].lower() in ("kl", "tv", "renyi", "rényi")
            is_law = is_compared and len(name) > 3 and _has_comma(tokens[head:])
            if is_named and (is_law or tokens[at - 2].type == "TILDE"):
                tokens[at - 1] = tokens[at - 1].update("CONSTRUCT")
        elif token.type in ("RPAR", "RSQB"):
            del heads[-1:]
        elif head is not None and token == "for":
            if tokens[head] not in ("E", "P", "Pr"):
                raise InputError(
                    f"{tokens[head]}[... for ...] is not supported; there are E[...], P[...] and {_SUM}"
                )
            tokens[head], tokens[at] = tokens[head].update("MEAN"), token.update("_FOR")
        elif head is not None and token.type == "COMMA":
            if tokens[head].type == "MEAN":
                raise InputError(f"{tokens[head]}[...] takes one variable; nest a mean for each further one")
            if tokens[head + 1].type == "LPAR":
                tokens[head] = tokens[head].update("CONSTRUCT")
    return tokens


def _as_a_function(name: str) -> str:
    """Log_2 is log2, but L_n is not ln."""
    return re.sub(r"_(?=\d)", "", name.lower())


def _has_comma(call: list[Token]) -> bool:
    """Whether the brackets that follow the first token hold a comma of their own."""
    depths = accumulate(
        (token.type in ("LPAR", "LSQB")) - (token.type in ("RPAR", "RSQB")) for token in call[1:]
    )
    inside = takewhile(lambda pair: pair[0] > 0, zip(depths, call[1:], strict=True))
    return any(depth == 1 and token.type == "COMMA" for depth, token in inside)


def _require_clear_factorials(tokens: list[Token]) -> None:
    for before, token in pairwise(tokens):
        if before.type == token.type == "BANG":
            raise InputError("the double factorial !! is not supported")
        if token == "!=" and _touch(before, token) and any(each.type == "BANG" for each in tokens):
            raise InputError(f"{before}!= is ambiguous beside a factorial; write {before}! = or {before} !=")


def _classified(tokens: list[Token]) -> list[Token]:
    done: list[Token] = []
    open_bars = 0
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        if token.type == "BAR":
            closes = open_bars > 0 and done[-1].type in _ENDS_OPERAND
            open_bars += -1 if closes else 1
            token = token.update("_CLOSING_BAR" if closes else "_OPENING_BAR")
        elif token.type == "NAME" and token.lower() in _KEYWORDS:
            token = token.update(_KEYWORDS[token.lower()])
        elif token.type == "NAME" and following is not None and following.type == "LPAR":
            # Case is all that tells Phi from phi.
            name = str(token) if token.lower() == "phi" else _as_a_function(token)
            if token.rstrip("'").endswith("_"):
                token = token.update("SEQUENCE")
            elif name in functions.NAMES:
                token = token.update("FUNCTION", name)
        elif token.type == "NAME" and token in functions.NAMES and token != "phi":
            token = token.update("FUNCTION")
        elif token.type == "NAME" and token.lower() in _WORDS:
            raise InputError(
                f"{str(token)!r} is not understood; give conditions apart from the claim, in symbols"
            )
        done.append(token)
    return done


def _touch(*tokens: Token) -> bool:
    return all(first.end_pos == second.start_pos for first, second in pairwise(tokens))


def _require_clear_commas(tokens: list[Token]) -> None:
    """The comma of 1,500 or 0,5 parts two numbers only where two are needed, as in [1,500]."""
    opened: list[int] = []
    commas: dict[int | None, list[int]] = {}
    for at, token in enumerate(tokens):
        if token.type in ("LPAR", "LSQB"):
            opened.append(at)
        elif token.type in ("RPAR", "RSQB"):
            del opened[-1:]
        elif token.type == "COMMA" and 0 < at < len(tokens) - 1:
            commas.setdefault(opened[-1] if opened else None, []).append(at)
    for bracket, places in commas.items():
        is_pair = bracket and len(places) == 1 and tokens[bracket - 1].lower() in ("min", "max", "in")
        is_pair = is_pair or (bracket and tokens[bracket - 1].type == "CONSTRUCT")  # It counts its arguments.
        for before, comma, after in (tokens[at - 1 : at + 2] for at in places):
            if before.type != "NUMBER" or not after.isdigit() or not _touch(before, comma, after):
                continue
            if after != "0" and (after.startswith("0") or not is_pair):
                raise InputError(
                    f"{before},{after} is ambiguous; decimals take a point, thousands take no comma, "
                    "and a comma between two numbers takes a space"
                )


def _require_clear_bars(tokens: list[Token]) -> None:
    """In |a|b|c|, the second bar may as well open and the third close."""
    may_be_nested = False
    for first, second in pairwise(tokens):
        if second.type == "COMPARATOR":
            may_be_nested = False
        elif first.type == "_CLOSING_BAR" and second.type in _STARTS_OPERAND - {"_OPENING_BAR"}:
            may_be_nested = True
        elif may_be_nested and first.type in _ENDS_OPERAND and second.type == "_OPENING_BAR":
            raise InputError("the bars can be paired in two ways; write abs(...)")


def _require_no_indices(tokens: list[Token]) -> None:
    """Nobody brackets a lone factor: f(x) is a function, x[1] an index, and [x] perhaps a floor."""
    for before, opening, inner, closing in zip([None, *tokens], tokens, tokens[1:], tokens[2:], strict=False):
        if inner.type not in ("NAME", "NUMBER") or opening + closing not in ("()", "[]"):
            continue
        if before is not None and before.type == "NAME":
            if opening == "[" and before not in ("E", "P", "Pr"):
                raise InputError(f"write {before}_{inner} for a subscript, or {before}*{inner} for a product")
            raise unknown_function(str(before))
        if opening == "[" and (before is None or before.type not in ("FUNCTION", "_IN")):
            raise InputError(f"[{inner}] is ambiguous; write {inner} or floor({inner})")


def _require_clear_shifts(tokens: list[Token]) -> None:
    """Nobody subtracts a name from itself, so x_t - x_t-1 and x_t+1 - x_t hold a shifted subscript."""
    for at, (name, sign, one) in enumerate(zip(tokens, tokens[1:], tokens[2:], strict=False)):
        is_shifted = "_" in name and sign in ("+", "-") and one == "1" and _touch(name, sign, one)
        if is_shifted and (tokens[:at][-2:] == [name, "-"] or tokens[at + 3 : at + 5] == ["-", name]):
            raise InputError(f"{name}{sign}1 is ambiguous; put the subscript in braces, as in x_{{t{sign}1}}")


def _with_brackets(tokens: list[Token]) -> Iterator[Token]:
    """Reads log x and log 2k, and refuses to guess how far the argument of log x/2 or log x y goes."""
    rest = tokens[::-1]
    while rest:
        yield (token := rest.pop())
        if token.type != "FUNCTION" or (rest and rest[-1].type == "LPAR"):
            continue
        argument = [rest.pop()] if rest and rest[-1].type in ("NUMBER", "NAME") else []
        if argument and rest and rest[-1].type == "NAME" and _touch(argument[0], rest[-1]):
            argument.append(rest.pop())
        if not argument or _may_go_on(token, argument, rest[:-3:-1]):
            raise InputError(f"put the argument of {token} in brackets, as in {token}(x)")
        yield from (token.update("LPAR", "("), *argument, token.update("RPAR", ")"))


def _may_go_on(function: Token, argument: list[Token], following: list[Token]) -> bool:
    """By custom √2*x ends at the 2, and log 2x at the x. There is none for √2x or log 2*x."""
    kinds = [token.type for token in following]
    if kinds and kinds[0] in {"SLASH", "_TO_THE", "BANG", *_STARTS_OPERAND} - {"FUNCTION"}:
        return True
    if kinds[:1] == ["FUNCTION"] and not functions.argument_ends_before(function, following[0]):
        return True
    if function == "sqrt":
        return len(argument) > 1
    return kinds[:1] == ["STAR"] and "FUNCTION" not in kinds and _touch(argument[-1], *following)


def _with_products(stream: Iterator[Token]) -> Iterator[Token]:
    """A product without a sign gets a token. Its value is any name before a bracket, as in p(1 - p)."""
    seen: list[Token] = []
    for token in stream:
        if seen and seen[-1].type in _ENDS_OPERAND and token.type in _STARTS_OPERAND:
            before = seen[-1]
            _require_factors(seen, token)
            is_applied = before.type == "NAME" and token.type in ("LPAR", "LSQB")
            yield token.update("BESIDE", str(before) if is_applied else "")
        seen.append(token)
        yield token


def _require_factors(seen: list[Token], token: Token) -> None:
    before, earlier = seen[-1], [each.type for each in seen[-3:-1]]
    if token.type == "NUMBER":
        raise InputError(f"no operator between {str(before)!r} and {str(token)!r}")
    if before.type == "NAME" and _OPERATOR.fullmatch(before):
        raise InputError(
            f"{before} would be a factor; there are {_SUM} and E[BODY for X ~ D], "
            "and if it is a variable, write * after it"
        )
    if before.type == "NUMBER" and token.lower() == "x10":
        raise InputError(f"{token} would be a variable; write {before}*10")
    if not _touch(before, token):
        for word in (each for each in (before, token) if each.type == "NAME" and each.lower() not in GREEK):
            if re.fullmatch("[A-Za-z]{2,}", word):
                raise InputError(f"{str(word)!r} is not understood; if it is a variable, write * beside it")
    elif token.type == "NAME" and (earlier[-1:] == ["_TO_THE"] or earlier == ["_TO_THE", "MINUS"]):
        raise InputError(f"^{before}{token} is ambiguous; write ^({before}*{token}) or ^{before}*{token}")
    elif token.type == "LPAR" and earlier == ["_TO_THE", "MINUS"]:
        raise InputError(f"^-{before}(...) is ambiguous; put the exponent in brackets")
