"""Each format, read by what will read it: Chromium, GitHub's Markdown parser and pdfLaTeX."""

import re
import shutil
import subprocess
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options

import ada_verify

COMMITTED = Path(__file__).parents[2] / "reports"

_FAULTS = """() => {
    const all = selector => [...document.querySelectorAll(selector)], ids = all("[id]").map(e => e.id);
    return [
        ...all("a").map(link => link.getAttribute("href")).filter(to => !ids.includes(to.slice(1))),
        ...ids.filter((id, at) => ids.indexOf(id) != at),
        ...all("img").filter(image => !image.naturalWidth).map(image => image.alt),
        ...all("math").filter(math => /\\\\[A-Za-z]/.test(math.textContent)).map(math => math.textContent),
        ...(document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways"] : []),
    ];
}"""


def opened(browser, path, width):
    """The page with every fold open, after asserting that nothing is wrong with it."""
    page, faults = browser.new_page(viewport={"width": width, "height": 800}, offline=True), []
    page.on("request", lambda sent: sent.url.startswith(("data:", path.as_uri())) or faults.append(sent.url))
    for event in ("requestfailed", "pageerror", "console", "dialog"):
        page.on(event, lambda fault: faults.append(fault))
    page.goto(path.as_uri(), timeout=120_000)
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert faults + page.evaluate(_FAULTS) == []
    return page


@pytest.mark.slow
@pytest.mark.parametrize("width", [1400, 360])
def test_the_page_has_no_failed_request_console_error_or_broken_link(browser, width):
    page = opened(browser, COMMITTED / "index.html", width)
    assert page.locator("img").count() == len(list(COMMITTED.glob("figures/*.svg")))
    assert page.evaluate("document.fonts.ready.then(fonts => [...fonts].map(font => font.status))") == [
        "loaded"
    ]
    assert page.locator("#graph svg a").count() > 40
    assert page.locator("mfrac").first.bounding_box()["height"] > 15
    too_wide = "all => all.filter(one => one.scrollWidth > one.clientWidth + 1).map(one => one.textContent)"
    assert page.locator(".claim .formula").evaluate_all(too_wide) == []


def test_users_text_stays_text_in_the_page(browser, awkward_report):
    out, texts = awkward_report
    page = opened(browser, out / "index.html", 360)
    assert page.title() == texts[0]
    assert [" ".join(name.split()) for name in page.locator("#verdicts td a").all_text_contents()] == texts
    assert page.locator("main script, main img").count() == 0


def rendered(path):
    return cmarkgfm.github_flavored_markdown_to_html(
        path.read_text(encoding="utf-8"), Options.CMARK_OPT_UNSAFE
    )


def test_users_text_stays_text_in_markdown(awkward_report):
    out, texts = awkward_report
    html = rendered(out / "README.md")
    words = unescape(re.sub(r"<[^>]*>", "", html))
    for text in texts:
        assert words.count(text) >= 5  # name and title in the table, and again with the source below
    assert all(link.startswith("#") for link in re.findall(r'href="([^"]*)"', html))
    assert not re.search(r"<(script|del|li|ol)\b|<img src=\"?[xh]", html)
    assert "\\Phi" not in html, "a user's formula is printed as typed"
    ElementTree.parse(out / "figures/dependencies.svg")


def test_every_link_in_the_markdown_leads_somewhere():
    pages = {path.resolve(): rendered(path) for path in COMMITTED.rglob("*.md")}
    assert len(pages) > 40
    for path, html in pages.items():
        for target, anchor in re.findall(r'(?:href|src)="([^"#]*)#?([^"]*)"', html):
            file = (path.parent / target).resolve() if target else path
            assert file.is_file()
            assert not anchor or f'id="{anchor}"' in pages[file]


def compiled(folder, name):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex on PATH")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", name]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]


def test_users_text_stays_text_in_latex(awkward_report):
    source = (awkward_report[0] / "appendix.tex").read_text(encoding="utf-8")
    assert f"This appendix was written by ada-verify {ada_verify.__version__}." in source
    assert r"\textbackslash{}input\{missing\} \textbackslash{}end\{document\} 100\% \$" in source
    assert r"\input{" not in source


def test_the_appendix_compiles_alone_and_inside_a_paper(awkward_report, tmp_path):
    shutil.copy(awkward_report[0] / "appendix.tex", tmp_path)
    compiled(tmp_path, "appendix.tex")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{amsmath,amssymb,graphicx,longtable}"
        r"\begin{document}Before.\appendix\input{appendix}\typeout{THE PAPER GOES ON}\end{document}"
    )
    compiled(tmp_path, "paper.tex")
    assert b"THE PAPER GOES ON" in (tmp_path / "paper.log").read_bytes()


@pytest.mark.slow
def test_the_built_in_appendix_has_contents_and_compiles_with_every_reference(few_claims, tmp_path):
    ada_verify.report(out=tmp_path, format="latex", jobs=1)
    source = (tmp_path / "appendix.tex").read_text(encoding="utf-8")
    listed = re.findall(r"\\adaentry{.*?}{(.*?)}", source)
    assert listed[:5] == [
        "chapter-1",
        "chapter-2",
        "chapter-3",
        "claim-hoeffding-lemma",
        "claim-kl-nonnegative",
    ]
    for _ in range(2):
        compiled(tmp_path, "appendix.tex")
    assert not re.search(rb"undefined|Overfull", (tmp_path / "appendix.log").read_bytes())


def test_a_users_proof_keeps_its_function_names_and_typesets_its_reasons(write_statements, tmp_path):
    path = write_statements(
        {"name": "sinh", "claim": "x + x^3/6 <= sinh(x)", "given": "x >= 0"},
        {"name": "cosh", "claim": "cosh(y) <= exp(y^2/2)"},
    )
    assert ada_verify.report(path, out=tmp_path / "out", format="latex", jobs=1).ok
    source = (tmp_path / "out/appendix.tex").read_text(encoding="utf-8")
    assert r"\le \sinh(x)" in source
    assert "has the derivative $" in source
    assert r"\textasciicircum" not in source
    assert r"\ensuremath{{<}}" not in source
