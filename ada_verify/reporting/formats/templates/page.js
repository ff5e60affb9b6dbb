// The page can be read without this script, which adds the search, the previews and the copy buttons.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const targetOf = (link) => document.getElementById(link.getAttribute("href").slice(1));
const headingOf = (section) => section.querySelector("h2, h3, h4, h5, h6");

// A link unfolds its target, and each fold around that.
function unfold(target) {
  const innermost = target?.querySelector(":scope > .whole") ?? target;
  for (let part = innermost; part; part = part.parentElement) if (part.tagName === "DETAILS") part.open = true;
  target?.scrollIntoView();
}
const unfoldAddress = () => unfold(document.getElementById(location.hash.slice(1)));
addEventListener("hashchange", unfoldAddress);
// A second click on a link leaves the address as it is, and the reader may have folded its target since.
document.addEventListener("click", ({ target }) => {
  const link = target.closest("a");
  if (link?.getAttribute("href") === location.hash) unfold(targetOf(link));
});

// Paper cannot be unfolded, so everything is open while the page is printed.
let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = all("main details:not([open])");
  for (const fold of openedForPrint) fold.open = true;
});
addEventListener("afterprint", () => {
  for (const fold of openedForPrint) fold.open = false;
});

// On a narrow screen the contents stand above the text, so they start folded.
document.querySelector("nav details").open = matchMedia("(min-width: 72rem)").matches;

// Search. A section matches if it holds every word that was typed. Matches in headings come first.
const MOST_RESULTS = 20;
const GREEK = { α: "alpha", β: "beta", δ: "delta", ε: "epsilon", λ: "lambda", μ: "mu", ρ: "rho", σ: "sigma" };
const folded = (text) =>
  text
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\u0300-\u036f'’]/g, "")
    .replace(/[α-ω]/g, (letter) => GREEK[letter] ?? letter)
    .replace(/[\s\u2010-\u2015-]+/g, " ");
const form = document.querySelector("nav form");
const [box, tally, results] = form.children;
let entries;

function entryOf(section) {
  const heading = headingOf(section);
  const own = all("p, summary", section).filter((part) => part.closest("section") === section);
  const title = [...heading.childNodes].filter((node) => !node.classList?.contains("badge"));
  return {
    id: section.id,
    title,
    rank: ["claim", "chapter"].includes(section.className) ? 0 : 1,
    heading: folded(title.map((node) => node.textContent).join("")),
    words: folded([heading, ...own].map((part) => part.textContent).join(" ")),
  };
}

function search() {
  entries ??= all("main section").map(entryOf);
  const phrase = folded(box.value).trim();
  const words = phrase.split(" ");
  const holdsAll = (text) => words.every((word) => text.includes(word));
  const place = (entry) =>
    entry.rank + 2 * (entry.heading.includes(phrase) ? 0 : holdsAll(entry.heading) ? 1 : entry.words.includes(phrase) ? 2 : 3);
  const found = phrase ? entries.filter((entry) => holdsAll(entry.words)) : [];
  found.sort((one, other) => place(one) - place(other));
  results.replaceChildren();
  for (const entry of found.slice(0, MOST_RESULTS)) {
    const link = element("a", { href: `#${entry.id}` });
    link.append(...entry.title.map((node) => node.cloneNode(true)));
    results.appendChild(element("li")).append(link);
  }
  const rest = found.length > MOST_RESULTS ? `; the first ${MOST_RESULTS} are shown` : "";
  tally.textContent = phrase && `${found.length || "Nothing"} found${rest}`;
}

form.hidden = false;
box.addEventListener("input", search);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  results.querySelector("a")?.click();
});
form.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = [box, ...all("a", results)];
  stops[stops.indexOf(document.activeElement) + step]?.focus();
});

// A link to a result shows its statement while the pointer or the keyboard's focus is on the link.
const preview = document.getElementById("preview");
const MARGIN = 8;
let previewed, hiding;

function hidePreview() {
  preview.hidden = true;
  previewed?.removeAttribute("aria-describedby");
  previewed = undefined;
}

function placePreview() {
  if (!previewed) return;
  const link = previewed.getBoundingClientRect();
  const fitsBelow = link.bottom + preview.offsetHeight < innerHeight;
  const furthest = document.documentElement.clientWidth - preview.offsetWidth - MARGIN;
  preview.style.left = `${Math.max(0, Math.min(link.left, furthest))}px`;
  preview.style.top = `${fitsBelow ? link.bottom : link.top - preview.offsetHeight}px`;
}

function showPreview({ target }) {
  const link = target.closest("main a:not(nav a)");
  const section = link && targetOf(link);
  const statement = section?.matches(".claim, .theorem, .lemma") && section.querySelector(".statement");
  if (statement || preview.contains(target)) clearTimeout(hiding);
  if (!statement || link === previewed) return;
  hidePreview();
  preview.replaceChildren(headingOf(section).cloneNode(true), statement.cloneNode(true));
  preview.querySelector(".copy").remove();
  preview.hidden = false;
  previewed = link;
  link.setAttribute("aria-describedby", preview.id);
  placePreview();
}

// The delay lets the pointer cross from the link into the preview, which may need scrolling.
function hidePreviewSoon({ target }) {
  if (!previewed?.contains(target) && !preview.contains(target)) return;
  clearTimeout(hiding);
  hiding = setTimeout(hidePreview, 200);
}

for (const name of ["mouseover", "focusin"]) document.addEventListener(name, showPreview);
for (const name of ["mouseout", "focusout"]) document.addEventListener(name, hidePreviewSoon);
addEventListener("scroll", placePreview);
addEventListener("hashchange", hidePreview);

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") hidePreview();
  if (event.key === "/" && event.target !== box && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    box.focus();
    box.select();
  }
});

// Browsers give some pages no clipboard. The LaTeX is then shown and selected, to be copied by hand.
async function copy(statement, button) {
  try {
    await navigator.clipboard.writeText(statement.dataset.latex);
    button.textContent = "Copied";
  } catch {
    const source = statement.querySelector("pre") ?? statement.appendChild(element("pre"));
    source.textContent = statement.dataset.latex;
    getSelection().selectAllChildren(source);
  }
}

for (const statement of all("main .statement")) {
  const button = element("button", { className: "copy", type: "button", textContent: "Copy LaTeX" });
  button.addEventListener("click", () => copy(statement, button));
  button.addEventListener("blur", () => (button.textContent = "Copy LaTeX"));
  statement.prepend(button);
}

unfoldAddress();
