"""The page's search, previews and copy buttons, by mouse and by keyboard, on a desktop and on a phone."""

import pytest
from playwright.sync_api import expect

from ada_verify.gate.claims import book
from ada_verify.gate.dossier import dossier
from ada_verify.reporting.contents.chapters import chapter_sections
from ada_verify.reporting.contents.reference import notation_section
from ada_verify.reporting.document import Document
from ada_verify.reporting.findings import Findings
from ada_verify.reporting.formats import page as page_format
from ada_verify.reporting.formats.pictures import Pictures

pytestmark = pytest.mark.slow
MAIN_CLAIMS = ("chain-rule", "lemma-2", "lemma-3", "theorem-1", "lemma-6", "gap-moment", "centred-bound")
LEMMA_2 = "#lemma-on-the-transcripts-kl-divergence-between-neighbouring-samples"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    chapters = chapter_sections(book(), [*map(dossier, MAIN_CLAIMS)], Findings())
    files = page_format.files(Document("", "", [*chapters, notation_section()]), Pictures([], {}))
    path = tmp_path_factory.mktemp("page") / "index.html"
    path.write_text(files["index.html"], encoding="utf-8")
    return path.as_uri()


@pytest.fixture(params=[1400, 360])
def page(request, browser, address):
    size, errors = {"width": request.param, "height": 800}, []
    context = browser.new_context(
        viewport=size, offline=True, permissions=["clipboard-read", "clipboard-write"]
    )
    page = context.new_page()
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(address, timeout=120_000)
    yield page
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert errors == []
    context.close()


def test_the_search_leads_to_a_result_by_keyboard_even_inside_a_fold(page):
    page.keyboard.press("/")
    page.keyboard.type("lemma 2")
    page.keyboard.press("Enter")
    expect(page.locator("#claim-lemma-2 > h3")).to_be_in_viewport()

    page.keyboard.press("/")
    page.keyboard.type("Donsker Varadhan inequality")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#lemma-on-the-donsker-varadhan-inequality > :first-child")).to_be_in_viewport()

    page.locator("nav input").fill("<b>no such words")
    expect(page.locator("[role=status]")).to_have_text("Nothing found")


def test_a_cited_lemma_is_previewed_on_hover_and_on_focus(page):
    link, preview = page.locator(f"{LEMMA_2} .step a").first, page.locator("[role=tooltip]")
    link.hover()
    expect(preview).to_contain_text(f"{link.text_content()} One record moves a sample mean")
    expect(preview).to_be_in_viewport(ratio=1)
    assert preview.locator("math").count() > 0
    page.mouse.move(0, 0)
    expect(preview).to_be_hidden()

    link.focus()
    expect(preview).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    expect(preview).to_be_hidden()


def test_a_button_copies_a_statements_latex(page):
    button = page.locator(f"{LEMMA_2} .copy")
    button.focus()
    page.keyboard.press("Enter")
    expect(button).to_have_text("Copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.startswith("Let $A$ be an analyst")
    assert copied.endswith(r"\le \frac{k}{2 \, {n}^{2} \, {\sigma}^{2}} \]")

    page.evaluate("navigator.clipboard.writeText = () => Promise.reject(); null")
    button.click()
    expect(page.locator(f"{LEMMA_2} pre")).to_have_text(copied)


def test_the_formulas_of_the_main_proofs_fit_the_screen(page):
    page.evaluate("document.querySelectorAll('.claim details').forEach(fold => fold.open = true)")
    page.evaluate("document.fonts.ready")
    formulas = page.locator(".claim .formula")
    assert formulas.count() > 100
    too_wide = "all => all.filter(one => one.scrollWidth > one.clientWidth + 1).map(one => one.textContent)"
    assert formulas.evaluate_all(too_wide) == []
