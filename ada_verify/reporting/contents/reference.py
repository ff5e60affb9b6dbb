"""The notation of the proofs."""

from ada_verify.notation.glossary import notations
from ada_verify.notation.tidying import means_implied
from ada_verify.reporting.contents.proofs import definition, notation_anchor
from ada_verify.reporting.contents.wording import prose, with_symbols
from ada_verify.reporting.document import Block, DisplayedMath, Section, Stated, Table, say

_PRIMITIVES = {
    r"\mathbb{N}, \; \mathbb{N}_{\ge 1}": "The whole numbers from 0, and from 1.",
    r"i \in [n], \; \sum_{i < n}": "Records, rounds and points count from 0: i is one of 0, ..., n - 1.",
    r"\mathbb{E}_{y \sim D}, \; \mathbb{P}_{y \sim D}": "Mean and probability, when y is drawn from D.",
    r"\mathbf{1}[E]": "1 if E holds, and otherwise 0.",
    r"\mathrm{clip}(r)": "The point of [0, 1] nearest to r.",
    r"x \mapsto f(x)": "A function.",
    r"\omega_1, \; \omega_2": "The two halves of a pair. A round is a query and its answer.",
    r"\mathcal{N}(a, s^2), \; \Phi": "A normal distribution, and the standard one's distribution function.",
    r"\mathrm{certain}(y)": "The distribution with all its mass on y.",
    r"\mathrm{discrete}(n, p)": "The distribution with mass p(i) on each of n points.",
    r"(y \sim D ;\; F(y))": "The distribution of a draw from F(y), after y is drawn from D.",
    r"\mathrm{iterate}(k, b, f)": "Start from b, and apply f(0), ..., f(k - 1) in turn.",
    r"\ast": "A fixed value about which nothing is known, such as the history before any draw.",
    r"q(S)\vert_{n = b}": "A notation leaves out arguments such as n while they are the usual letters. "
    "Any other value is shown like this.",
}


def notation_section() -> Section:
    blocks: list[Block] = [
        say(
            "A statement holds for all values of its letters, and a letter that it does not describe is a "
            "real number. Logarithms are natural. Where a statement supposes or shows that a mean exists, "
            "and also bounds that mean, only the bound is printed."
        ),
        say(
            "After a quantifier, a letter keeps its usual kind: S is a sample, x and z are records, q is a "
            "query, f chooses a query, and the test φ and the weight W take values in [0, 1]."
        ),
        say(
            "A proof prints its main steps. The kernel also checks the arithmetic between them, and that "
            "each mean exists. A step holds for all values of any new letter. Names such as ",
            DisplayedMath("U_1"),
            " abbreviate long terms, within one statement and its proof. A number such as [3.12] cites a "
            "routine lemma at the end of chapter 3.",
        ),
        Table(
            ["Symbol", "Meaning"],
            [0.3, 0.7],
            [[[DisplayedMath(s)], [with_symbols(m)]] for s, m in _PRIMITIVES.items()],
        ),
        say("Everything else is defined from these. A definition assumes nothing."),
    ]
    for name, notation in notations.items():
        body = [
            say(*prose(notation.meaning)),
            *definition(notation.usage, means_implied(notation.body)),
        ]
        blocks.append(Section(notation_anchor(name), name.replace("_", " "), [Stated(body)], "theorem"))
    return Section("notation", "Notation and definitions", blocks, page="notation.md", folded=True)
