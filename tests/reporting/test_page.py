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
KEY_LEMMA = "#lemma-on-each-round-adds-at-most-one-answers-kl-divergence"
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
    expect(page.locator("nav ol a").first).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#lemma-on-the-donsker-varadhan-inequality .statement")).to_be_in_viewport()

    page.locator("nav input").fill("<b>no such words")
    expect(page.locator("[role=status]")).to_have_text("Nothing found")


def test_the_page_opens_on_the_reading_path_with_the_rest_folded(page):
    expect(page.locator(f"{LEMMA_2} .step").first).to_be_visible()
    for shown_by_heading in ("#claim-chain-rule", KEY_LEMMA, "#lemmas-of-chapter-3", "#notation"):
        expect(page.locator(f"{shown_by_heading} summary").first).to_be_visible()
        expect(page.locator(f"{shown_by_heading} .statement").first).to_be_hidden()
    expect(page.locator("#claim-lemma-6 .statement").first).to_be_visible()
    expect(page.locator("#claim-lemma-6 .step").first).to_be_hidden()


def test_a_link_unfolds_its_target_each_time_and_so_does_an_address(page, address):
    statement = page.locator(f"{KEY_LEMMA} .statement")
    for _ in range(2):
        page.locator(f"{LEMMA_2} a[href='{KEY_LEMMA}']").press("Enter")
        expect(statement).to_be_in_viewport()
        page.locator(f"{KEY_LEMMA} summary").first.press("Enter")
        expect(statement).to_be_hidden()

    page.goto("about:blank")
    page.goto(f"{address}#claim-chain-rule")
    expect(page.locator("#claim-chain-rule .statement").first).to_be_in_viewport()


def test_printing_unfolds_everything_and_then_folds_it_again(page):
    folded = page.locator("main section details:not([open])")
    before = folded.count()
    assert before > 50
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert folded.count() == 0
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert folded.count() == before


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

    page.locator("#claim-lemma-2 a[href='#claim-chain-rule']").focus()
    expect(preview.locator("h3")).to_contain_text("The chain rule for KL divergence")
    expect(preview.locator(".formula").first).to_be_visible()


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
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    page.evaluate("document.fonts.ready")
    formulas = page.locator(".claim .formula")
    assert formulas.count() > 100
    too_wide = "all => all.filter(one => one.scrollWidth > one.clientWidth + 1).map(one => one.textContent)"
    assert formulas.evaluate_all(too_wide) == []
