"""The pieces of Markdown from which a result builds its display in a notebook.

Jupyter, VS Code and Colab all typeset the mathematics in Markdown. Text that may come from a user goes in
code, where neither Markdown nor the typesetter reads it.
"""

import re
from collections.abc import Iterable, Sequence

# The most characters of one field that a repr shows.
_LONGEST_FIELD = 70


def short_repr(result: object, *names: str) -> str:
    """The result's class with these attributes, leaving out those that are None."""
    shown = {name: repr(value) for name in names if (value := getattr(result, name)) is not None}
    return f"<{type(result).__name__} {', '.join(f'{name}={_cut(text)}' for name, text in shown.items())}>"


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_FIELD else f"{text[: _LONGEST_FIELD - 3]}..."


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def words(text: str) -> str:
    """Prose on one line. Front ends differ on how to escape TeX, so text that looks like it becomes code."""
    if re.search(r"[$\\`]", text):
        return code(text)
    return re.sub(r"[*_\[\]<>&|~#]", lambda mark: f"&#{ord(mark[0])};", re.sub(r"\s+", " ", text))


def code(text: str) -> str:
    fence = _fence(text, 1)
    return f"{fence} {' '.join(text.split())} {fence}"


def code_block(text: str) -> str:
    fence = _fence(text, 3)
    return f"{fence}text\n{text}\n{fence}"


def _fence(text: str, least: int) -> str:
    """More backticks than any run of them in the text, so that the text cannot close it."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = ([words(str(cell)).replace("|", r"\|") for cell in row] for row in (headers, *rows))
    first, *rest = (f"| {' | '.join(row)} |" for row in cells)
    return "\n".join([first, "|---" * len(headers) + "|", *rest])
