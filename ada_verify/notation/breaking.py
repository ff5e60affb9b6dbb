"""How wide LaTeX sets, roughly, and where a long formula may break."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest

LINE = 64  # in the units of `width`: what fits a column of text
PHONE = 29  # and what fits a screen of 360 pixels

_TOKEN = re.compile(
    r"\\;\\text\{ (?:and|or|if|else) \}|\\,\\Vert\\,|\\;\\(?:Right|Leftright)arrow|:\\;"
    r"|\\; (?=\\mathbb\{[EP]\})|\\[A-Za-z]+|\\.|."
)
_SILENT = re.compile(r"\\(left|right|Big|math[a-z]+|text)\b|\\,| ")
_SPACED = re.compile(r"\\(le|ge|ne|in|notin|mapsto|Rightarrow|Leftrightarrow|otimes|cdot)\b|[-+=<>]")
_WORD = re.compile(r"\\(exp|log|min|max)\b")
_INNERMOST = re.compile(
    r"\\frac\{([^{}]*)\}\{([^{}]*)\}|([_^])\{([^{}]*)\}|(?<![_^}])(?<!\\frac)\{([^{}]*)\}"
)
_SCRIPT_SCALE = 0.65

# The loosest joints break first.
_JOINTS = (
    (r"\;\Leftrightarrow",),
    (r"\;\Rightarrow",),
    (r"\;\text{ else }",),
    (r"\;\text{ if }",),
    (r"\;\text{ and }", r"\;\text{ or }"),
    ("=", "<", ">", r"\le", r"\ge", r"\ne"),
    ("+", "-"),
    (r"\,\Vert\,", ",", r":\;", r"\; "),
    (r"\,", r"\cdot", r"\mapsto", r"\in", r"\notin"),
)
_BREAKS_AFTER = (",", r":\;", r"\; ")


def width(latex: str) -> int:
    """In letters, each about half an em."""
    plain = _SPACED.sub("xxx", _SILENT.sub("", _WORD.sub(r"\1", latex)))
    plain, changes = re.sub(r"\\(?!frac)([A-Za-z]+|.)", "x", plain.replace(r"\sum", "xx")), 1
    while changes:
        plain, changes = _INNERMOST.subn(_flattened, plain)
    return len(plain)


def _flattened(group: re.Match[str]) -> str:
    numerator, denominator, script, small, plain = group.groups()
    if script:
        return "x" * round(_SCRIPT_SCALE * len(small))
    return plain if numerator is None else max(numerator, denominator, key=len) + "x"


def cut(latex: str, limit: int) -> list[str]:
    """The formula cut at its loosest joints, unless it is within `limit` or has none."""
    joints = list(_joints(latex)) if width(latex) > limit else []
    loosest = min((rank for rank, _ in joints), default=None)
    cuts = [0, *(position for rank, position in joints if rank == loosest), len(latex)]
    # A product that goes on in another line needs its sign.
    return [re.sub(r"^\\, ", r"\\cdot ", latex[a:b].strip()) for a, b in pairwise(cuts)]


def with_fixed_brackets(latex: str) -> str:
    """The outermost growing brackets get one large size, so that a line can break between them."""
    groups = 0

    def fixed(token: re.Match[str]) -> str:
        nonlocal groups
        word = token[0]
        opens, closes = word.startswith(("{", r"\left")), word.startswith(("}", r"\right"))
        groups += opens - closes
        return rf"\Big{word[-1]}" if groups == opens and word[-1] in "()[]" else word

    return re.sub(r"\\left\b[(\[]?|\\right\b[)\]]?|[{}]", fixed, latex)


def cut_anywhere(latex: str, limit: int) -> list[str]:
    """As `cut`, but a formula with no joint outside its brackets is cut inside them."""
    parts, opened = cut(latex, limit), latex
    while not parts[1:] and width(latex) > limit and (further := with_fixed_brackets(opened)) != opened:
        parts, opened = cut(further, limit), further
    return parts if parts[1:] else [latex]


def too_wide_for_phone(latex: str) -> list[str]:
    """The pieces that no cut makes narrow enough."""
    parts = cut_anywhere(latex, PHONE)
    if parts[1:]:
        return [piece for part in parts for piece in too_wide_for_phone(part)]
    return parts if width(latex) > PHONE else []


def pieces(latex: str, limit: int) -> list[str]:
    """The formula cut again and again."""
    parts = cut_anywhere(latex, limit)
    return [piece for part in parts for piece in pieces(part, limit)] if parts[1:] else parts


def _lines(latex: str, limit: int = LINE) -> list[str]:
    """The pieces, with as many on each line as fit."""
    first, *rest = pieces(latex, limit)
    filled = [first]
    for piece in rest:
        if width(filled[-1]) + width(piece) <= limit:
            filled[-1] += f" {piece}"
        else:
            filled.append(piece)
    return filled


def _joints(latex: str) -> Iterator[tuple[tuple[int, int], int]]:
    """Each place outside every group and growing bracket, with its depth in plain brackets and its kind."""
    groups = brackets = 0
    previous = ""
    for token in _TOKEN.finditer(latex):
        word = token[0]
        groups += (word in ("{", r"\left")) - (word in ("}", r"\right"))
        brackets += (word in ("(", "[", r"\lvert")) - (word in (")", "]", r"\rvert"))
        kind = next((kind for kind, signs in enumerate(_JOINTS) if word in signs), None)
        position = token.end() if word in _BREAKS_AFTER else token.start()
        negation = word == "-" and (previous != " " or latex[token.end() :][:1] != " ")
        if (
            kind is not None
            and not groups
            and not negation
            and latex[:position].strip("{}")
            and position < len(latex)
        ):
            yield (brackets, kind), position
        previous = word


def aligned(latex: str) -> str:
    """The formula on as many lines as it needs."""
    return stacked([latex]) if _lines(latex)[1:] else latex


def stacked(formulas: Sequence[str], tags: Sequence[str] = ()) -> str:
    """The formulas one below the other, each with its tag, if it has one, at the right."""
    rows = [
        "&" + r" \\ &\quad {} ".join(_lines(formula)) + (rf" && \text{{{tag}}}" if tag else "")
        for formula, tag in zip_longest(formulas, tags)
    ]
    return r"\begin{aligned} " + r" \\ ".join(rows) + r" \end{aligned}"
