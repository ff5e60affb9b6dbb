"""LaTeX as MathML, mended where latex2mathml and browsers disagree with TeX."""

import re
from html import unescape
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

_TIGHT = {"lspace": "0", "rspace": "0"}
_CLOSING = (")", "]", "|")
# TeX leaves a thin space on either side of the word in k log k, and browsers leave none.
_UNSPACED_LOG = re.compile(r"(?<=\w) ?(?=\\log\b)|(?<=\\log) (?=\w)")
_WORDS = ("exp", "log", "min", "max", "sinh", "cosh", "tanh")


def mathml(latex: str) -> str:
    """The content of a `math` element."""
    latex = _UNSPACED_LOG.sub(r"\\,", latex)
    (row,) = convert_to_element(latex.replace(r"\sum_", r"\sum\limits_").replace(r"\mathbf{1}", "\U0001d7cf"))
    for element in row.iter():
        element.text = unescape(element.text or "")  # The converter holds characters as entities.
    for element in row.iter():
        _mend(element)
    return tostring(row, encoding="unicode", short_empty_elements=False)


def _mend(element: Element) -> None:
    symbol = element.text or ""
    if symbol == "|" and element.get("fence") != "true":
        element.tag, element.attrib = "mo", {"stretchy": "false", **_TIGHT}
    elif symbol in ("~", "∼"):
        element.tag, element.text, element.attrib = "mo", "∼", {"lspace": ".1em", "rspace": ".1em"}
    elif symbol in ("/", "."):
        element.tag, element.attrib = "mo", dict(_TIGHT)
    elif symbol in _WORDS:
        element.tag, element.attrib = "mi", {}
    elif symbol == "∑":
        element.set("movablelimits", "true")
    elif symbol == "∞":
        element.tag = "mi"
    elif symbol == "≪":
        element.tag = "mo"
    elif len(symbol) == 1 and "Α" <= symbol <= "Ω":
        element.set("mathvariant", "normal")
    elif element.tag == "msup" and element[1].text in ("′", "″", "‴"):
        element.tag = "mrow"  # A prime is raised already.
    for before, sign in pairwise(element):
        if sign.text == "−" and before.tag == "mo" and before.text not in _CLOSING:
            sign.set("form", "prefix")
