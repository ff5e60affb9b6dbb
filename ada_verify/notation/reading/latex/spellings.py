"""The many ways to write one thing in LaTeX, brought to one before the text is cut into tokens."""

import re
import unicodedata

from ada_verify.errors import InputError

# This matches one piece of white space, typeset or not.
BLANK = r"(?:\s|~|\\[,;: !]|\\q?quad(?![A-Za-z]))"
# This matches what stands in a pair of braces, with up to three levels of further braces.
BRACED = r"(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*"
UPRIGHT_MEAN = r"\\(?:mathrm|mathsf|operatorname|text)\{([EP])r?\}"
TEXT = r"\\(?:text(?:rm|it|normal)?|mbox)\s*"

_END = "(?![A-Za-z])"
DEFINING_SIGN = rf":=|=:|\\(?:coloneqq|eqqcolon|triangleq|eqdef|defeq){_END}"
_DOTS = rf"(?:\\[lc]?dots[bc]?{_END}|\.\.\.)"
_SIZE = r"\\(?:[bB]igg?|m?left|m?right|middle)"
_RELATION = rf"\s*(?:[<>=]|\\[lg]eq?(?:slant)?{_END})\s*"
# A label or a word over a relation gives its reason. A letter or a sign there changes what it means.
_STEP_LABEL = rf"(?=\s*(?:\\[a-z]+\s*\{{)?\s*(?:\(|\\(?:eq)?ref|[A-Z][a-z]{{2}}|def\b)){BRACED}"
_NORMAL = r"N(?=\s*\()"
_DISTRIBUTION = rf"\s*(?:\\mathcal|{_NORMAL}|(?:\\[a-z]+\s*\{{)?(?:Normal|Lap|Ber|Bin|Unif|Exp|Logistic))"

# A remark that gives a reason for a step is left out. One that may give a condition, as "if" does, is not.
_REASON = rf"{TEXT}\{{\s*\(?\s*(?i:by|since|because|using|from|via){_END}"
_REMARKS = [
    rf"&\s*&{BLANK}*{_REASON}(?:[^\\&]|\\(?!\\|end\b))*",
    rf"\\q?quad{BLANK}*{_REASON}{BRACED}\}}(?=\s*(?:\\\\|\\end\b|\$|\\\]|\Z))",
    rf"[.,]?{BLANK}*\\q?quad{BLANK}*\(\d+(?:\.\d+)*[a-z]?\)(?=\s*(?:\\\\|\\end\b|\$|\\\]|\Z))",
]
_LAYOUT = [
    r"\\(?:begin|end)\{(?:equation|eqnarray|align|aligned|gather|multline|split|displaymath|math)\*?\}",
    rf"\\(?:label|tag\*?)\{{{BRACED}\}}",
    rf"\\(?:nonumber|notag|displaystyle|textstyle|limits|nolimits|qedhere){_END}|\\!",
    *_REMARKS,
]
# These are applied in order. They include the short macros that most papers define, such as \R.
_SPELLINGS = {
    r"(?<=\d)\\,(?=\d{3}(?!\d))": "",
    r"\\not\s*=": r"\\ne ",
    DEFINING_SIGN: "=",
    rf"\\(?:stackrel|overset)\s*\{{{_STEP_LABEL}\}}\s*\{{({_RELATION})\}}": r"\1 ",
    rf"\\(?:underbrace\s*(\{{{BRACED}\}})\s*_|overbrace\s*(\{{{BRACED}\}})\s*\^)\s*\{{{BRACED}\}}": r"\1\2",
    rf"\\boxed{_END}": "",
    rf"(?:\{{\}})?({_RELATION})(?:\{{\}})?": r"\1",
    rf"{UPRIGHT_MEAN}(?=\s*(?:[_\[]|\\left))": r"\\mathbb{\1}",
    r"\{\s*\\rm\s+(\w+)\s*\}": r"\\mathrm{\1}",
    rf"\\([ENRZ]){_END}": r"\\mathbb{\1}",
    rf"\\(?:dd|diff){_END}": r"\\mathrm{d}",
    rf"\\cN{_END}": r"\\mathcal{N}",
    r"\\(mathbb|mathcal)\s+([A-Z])": r"\\\1{\2}",
    rf"\\mathop\s*\{{({BRACED})\}}": r"\1",
    rf"\\underset\s*(\{{{BRACED}\}})\s*\{{\s*(\\mathb[bf]\{{[EP]\}}|\\Pr)\s*\}}": r"\2_\1",
    r"\^\s*(?:\\prime(?![A-Za-z])|\{\s*\\prime\s*\})": "'",
    r"\^\s*\{\s*\\prime\s*(\d+)\s*\}": r"'^{\1}",
    r"\\mathbb\{N\}\s*\^\s*(?:\*|\{\*\})": r"\\mathbb{N}_{>0}",
    r"\^\s*(?:\*|\\star|\\ast|\{\s*(?:\*|\\star|\\ast)\s*\})": r"\\starred ",
    r"_\s*(?:\*|\\star|\\ast|\{\s*(?:\*|\\star|\\ast)\s*\})": r"_{\\mathit{ast}}",
    r"\\(hat|bar|tilde|widehat|widetilde)\s*\{\s*(\\?[A-Za-z]+)\s*(_(?:\w|\{\w+\}))\s*\}": r"\\\1{\2}\3",
    r"\\int\s*_\s*(?:\\mathbb\{R\}|\{\\mathbb\{R\}\})": r"\\int_{-\\infty}^{\\infty}",
    r"(?<=[{(\[,])\s*\+\s*(?=\\infty)": "",
    r"\\(?:m?left|[bB]igg?l)\s*(?:\||\\vert(?![A-Za-z]))": r"\\lvert ",
    r"\\(?:m?right|[bB]igg?r)\s*(?:\||\\vert(?![A-Za-z]))": r"\\rvert ",
    rf"{_SIZE}[lrm]?{_END}(?:\s*\.(?!\d))?": " ",
    r"(?<=[)\]])\s*[_^]\s*(?:\+|\{\s*\+\s*\})": r"\\positivepart ",
    # The rest are for divergences and distributions.
    r"(?:[Dd]|\\mathrm\{[Dd]\})_\{\s*(?:\\[a-z]+\s*\{\s*(KL|TV)\s*\}|(KL|TV))\s*\}": r"\\mathrm{\1\2}",
    rf"(?:D|\\mathrm\{{D\}})_\{{?(\\alpha|\\lambda)\}}?\s*\((?={_DISTRIBUTION})": r"\\mathrm{Renyi}(\1, ",
    rf"(?<=\)){BLANK}*\|\|{BLANK}*(?={_DISTRIBUTION})": r"\\|",
    rf"\\(?:gets|leftarrow){_END}(?={_DISTRIBUTION})": r"\\sim ",
    rf"(\\sim|\\\||\{{(?:KL|TV)\}}\s*\(|\{{Renyi\}}\(\\\w+,){BLANK}*{_NORMAL}": r"\1 \\mathcal{N}",
    # These are for ranges.
    r"(_\{\s*\w+\s*=[^{}:,]+):": r"\1, \\dots, ",
    rf",(?={BLANK}*[a-z]\s*=[^,=]+,(?:\s*\d+\s*,)*\s*{_DOTS})": r" \\forall ",
    rf"(_\{{?([a-z])\b[^,]*),(?={BLANK}*\2\s*\\in\s*(?:\[[^],]*\]|\\\{{[^{{}}]*{_DOTS}))": r"\1 \\forall ",
}
# A list may show its first two numbers or terms, as in 1, 2, ... and x_1, x_2, ...
_FIRST_TWO = re.compile(
    r"(?<![\w\\.^-])(?<![_^]\{)(?P<first>(?P<stem>(?:\\?[A-Za-z]+_\{?)?)(?P<low>\d)\}?)\s*,\s*"
    rf"(?P=stem)(?P<next>\d)\}}?(?=\s*,\s*{_DOTS})"
)
# A power of ten as programs print it, such as 1e-6, 1E-6, 5\mathrm{e}{-4}, or by a common slip 1e^{-6}.
_UPRIGHT_E = r"(?:\\,|\s)*\\(?:text|math)[a-z]*\s*\{[eE](?:\}|(?=[-+\d]))"
_SCIENTIFIC = re.compile(
    rf"(?<![\w.])[\d.]+(?:[eE]|\{{[eE]\}}|{_UPRIGHT_E})(?:\\text)?\{{?[-+]?\}}?\d+\}}?"
    rf"|(?<![\w.^])1(?:\.0)?(?:[eE]|{_UPRIGHT_E})\^\{{?-?\d+\}}"
)


def without_layout(text: str) -> str:
    """The text without its comments, environments, labels, equation numbers and reasons for steps."""
    # A comment must end at a line break. After a digit, the sign may as well mean per cent.
    text = re.sub(r"(?<![\\\d])%[^\n]*\n", " ", text)
    # The patterns for remarks would be slow on a long run of wide gaps, and one gap means the same.
    text = re.sub(rf"\\q?quad{_END}{BLANK}*", r"\\quad ", text)
    for pattern in _LAYOUT:
        text = re.sub(pattern, " ", text)
    return text


def respelt(text: str) -> str:
    text = re.sub("[¼-¾⅐-⅞]", _as_fraction, without_layout(text.replace(r"\!", "")))
    for pattern, spelling in _SPELLINGS.items():
        text = re.sub(pattern, spelling, text)
    text = _FIRST_TWO.sub(_without_the_second, text)
    _require_clear_numbers(text)
    if found := re.search(r"\\(?:text[a-z]*|mbox)\s*\{[^{}]*[(\[][^{}]*\}", text):
        raise InputError(f"{found[0]} looks like a remark; leave it out")
    # Only in a mean that is written as plain text is ~ a sign.
    return text if re.search(r"\bfor\s+\S+\s*~", text) else re.sub(r"(?<!\\)~", r"\\ ", text)


def _without_the_second(found: re.Match[str]) -> str:
    return found["first"] if int(found["next"]) == int(found["low"]) + 1 else found[0]


def _require_clear_numbers(text: str) -> None:
    if found := _SCIENTIFIC.search(text):
        raise InputError(rf"{found[0]} is ambiguous in LaTeX; write \cdot 10^{{...}}, or \cdot e")
    if found := re.search(r"(\d+)\{,\}(\d+)", text):
        raise InputError(
            f"{found[1]},{found[2]} is ambiguous; decimals take a point, and thousands take no comma"
        )
    if found := re.search(r"\\(?:[;: ]|(?:med|thick|en)space)\s*(\([\d.]+\))|~\s*(\([\d.]+\))", text):
        raise InputError(f"{found[1] or found[2]} may be an equation's number; leave it out")


def _as_fraction(character: re.Match[str]) -> str:
    return r"\frac{{{}}}{{{}}}".format(*unicodedata.normalize("NFKC", character[0]).split("⁄"))
