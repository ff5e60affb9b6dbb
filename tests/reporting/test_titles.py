"""Formulas in users' titles are typeset, and nothing else in them acts as a command."""

import pytest

from ada_verify import report
from ada_verify.reporting.contents import titles
from ada_verify.reporting.contents.titles import typeset
from ada_verify.reporting.document import DisplayedMath


@pytest.mark.parametrize(
    "formula",
    [
        "x",
        r"(\varepsilon, \delta)",
        r"e^{\epsilon} - 1 \le 2\epsilon",
        r"\frac{\sqrt{k \log(1/\delta)}}{n}",
        r"\sum_{i=1}^n p_i^2",
        r"\left(f'_1\right)^2 \in \mathbb{R}",
        r"\mathrm{KL}(P \,\|\, Q) \text{ at most}",
    ],
)
def test_a_formula_between_dollar_signs_is_typeset(formula):
    assert typeset(f"For ${formula}$, always") == ["For ", DisplayedMath(formula), ", always"]


def test_a_greek_letter_becomes_its_command():
    assert typeset("$σ^2$") == [DisplayedMath(r"\sigma ^2")]


@pytest.mark.parametrize(
    "title",
    [
        "From $5 to $6",
        "US$5 or US$6",
        r"\$x\$",
        r"\$x$",
        "$ x$",
        "$x $",
        r"$\sqrt[3]{x}$",
        r"$\input{secret}$",
        r"$\href{javascript:alert(1)}{x}$",
        r"$\text{<b>}$",
        "$^^5cinput$",
        "$x^2^3$",
        r"$\frac{1}$",
        r"$\left(x$",
        r"$\sqrt[x$",
        "${x$",
        "$x%y$",
        "$a & b$",
    ],
)
def test_anything_else_stays_text(title):
    assert typeset(title) == [title]


def test_a_formula_that_the_converter_refuses_stays_text(monkeypatch):
    monkeypatch.setattr(titles, "mathml", lambda latex: 1 / 0)
    assert typeset("$x$") == ["$x$"]


def test_each_format_typesets_a_title(write_statements, tmp_path):
    entry = {"name": "a", "title": r"Small $\epsilon^2$", "claim": "x^2 >= 0", "assumed": True}
    path = write_statements(entry, title=r"On $\delta$")
    report(path, out=tmp_path, format=["markdown", "html", "latex"])
    markdown, page, appendix = (
        (tmp_path / name).read_text(encoding="utf-8") for name in ("README.md", "index.html", "appendix.tex")
    )
    assert r"# On $`\delta`$" in markdown
    assert r"### Small $`\epsilon^2`$" in markdown
    assert r'<h3>Small <math alttext="\epsilon^2">' in page
    assert r"\section{On $\delta$}" in appendix
    assert r"{Small $\epsilon^2$ " in appendix
