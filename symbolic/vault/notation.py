"""How reports write and explain the definitions of this folder. Nothing here takes part in a proof."""

from ada_verify.bounds import vault as formulas
from ada_verify.proofs.language import Level, name_letter, name_sort, notate, shorthand, usually_called

from ..variables import D, P, S, a, b, beta, c, j, k, m, mu, n, q, s, u, v, w
from . import blocks, counting, definitions, ladder, pairs, questions, ratios, soundness
from .blocks import U, d
from .definitions import Q, h, omega
from .tails import W, lower_end, search

for letter, words in {
    counting.start: "a position",
    definitions.here: "a position: the round, the answers so far and the mechanism's own number",
    Q: "a question",
    definitions.A: "an analyst",
    ladder.A: "an analyst",
    soundness.analysts: "an analyst for each outcome of the coins and the open half",
    ladder.analysts: "an analyst for each outcome of the coins",
    ratios.model: "a model's good and bad tallies",
    definitions.parts: "a list of questions",
    search: "a search for an end and a tilt",
}.items():
    name_sort(letter, words)
name_letter(ladder.nearest, "a way to round")

notate(
    counting.after(counting.move, counting.start, j),
    r"{#0}^{#2}\left(#1\right)",
    "The position that j moves of N lead to, from x.",
)
notate(
    counting.ever(counting.is_bad, counting.move, counting.start, k),
    r"\mathrm{ever}_{#3}\left(#0, #1, #2\right)",
    "Moving by N from x, one of the first k positions is in the event E.",
)
notate(
    counting.affordable(D, counting.reply, counting.at_once, v, c),
    r"\mathrm{affordable}_{#0}\left(#1, #2, #3, #4\right)",
    "A question has the answer f and goes wrong at once on F. If what follows each answer a goes wrong "
    "with probability at most v(a), the whole does with probability at most c.",
)
notate(
    lower_end(n, search, a, W),
    r"\mathrm{low}\left(#2, #3\right)",
    "The lower end that is stated for a mean of at least a, with wealth W: the one that the search T "
    "proposes if Chernoff's bound confirms it, and otherwise 0.",
)
notate(
    definitions.misses(n, search, mu, a, b, W),
    r"#2 \notin \mathrm{interval}\left(#3, #4, #5\right)",
    "The interval that is stated for a mean between a and b, with wealth W, does not hold mu.",
    Level.RELATION,
)
notate(
    definitions.reply(Q, W, S), r"\mathrm{answer}\left(#0, #1, #2\right)", "The answer to Q on the sample S."
)
notate(
    definitions.share(Q, a), r"\pi\left(#0, #1\right)", "The share of the wealth that the answer a leaves."
)
notate(
    definitions.untrue(Q, W, S, P),
    r"\mathrm{false}\left(#0, #1, #2\right)",
    "What the vault states in answer to Q, on the sample S, is false of the population P.",
)
notate(
    definitions.MEASURE,
    r"\mathrm{measure}\left(#1, #2, #3, #4\right)",
    "The question of which cell of radius h holds q's mean, with cell 0 around m and the share omega for the "
    "other cells. It states an interval from the cell's edges.",
)
notate(
    definitions.BETTER,
    r"\mathrm{better}\left(#1, #2, #3, #4, #5\right)",
    "The question whether a bet of lambda on each record wins, with the share p if it does. It then states "
    "that q is above q' by more than c. Rounding may withhold a win, where C fails.",
)
notate(
    definitions.CLOSING,
    r"\mathrm{closing}\left(#1, #2, #3\right)",
    "The last question. It states an interval for each of r queries, from its mean on a grid of G steps.",
)
notate(
    blocks.block(S, m, d), r"{#0}_{\left[#1, #2\right]}", "The d records of S from record m on, as a sample."
)
notate(
    blocks.wins(S, n, k, d, blocks.f, W),
    r"\mathrm{wins}\left(#4, #5\right)",
    "The product of f over the last k blocks of d records of S is at least 1/W.",
)
notate(
    ratios.ratio(ratios.model, ratios.D),
    r"\mathrm{ratio}_{#1}\left(#0\right)",
    "The mean of N's good tally over the mean of both its tallies, or 0 if that is 0.",
)
notate(
    ratios.lead(ratios.model, ratios.D, ratios.t),
    r"\mathrm{lead}_{#1}\left(#0, #2\right)",
    "The mean of N's good tally, less t times the mean of both.",
)
notate(
    ratios.bet(ratios.model, ratios.rival, u, ratios.t, w, s),
    r"\mathrm{bet}\left(#0, #1, #2, #3, #4, #5\right)",
    "What a block pays to a stake u on N's ratio being above t, and w on that of N being below s.",
)
notate(
    ratios.may_bet(u, ratios.t, w, s),
    r"\mathrm{allowed}\left(#0, #1, #2, #3\right)",
    "The levels t and s are in [0, 1], and no block can make the stakes u and w lose everything.",
)
notate(
    pairs.seen(pairs.in_slice, U, d),
    r"\mathrm{seen}_{#2}\left(#1\right)",
    "How many of the first d records of U are in the slice E.",
)
notate(
    pairs.over_pairs(pairs.h, pairs.in_slice, pairs.weight, U, d),
    r"\mathrm{pairs}_{#4}\left(#0, #3\right)",
    "The sum of h over the pairs among the first d records of U. A pair has the weight w(m), if m records of "
    "the slice E come before its later record.",
)
notate(
    pairs.on_a_pair(pairs.h, P),
    r"\mathrm{pair}_{#1}\left(#0\right)",
    "The mean of h on two independent records.",
)
notate(
    definitions.EXCEEDS,
    r"\mathrm{exceeds}\left(#3, #4, #5, #6\right)",
    "The question whether a stake u on N's ratio being above t wins, with the share p if it does. It then "
    "states that the ratio is above t.",
)
notate(
    definitions.OUTRANKS,
    r"\mathrm{outranks}\left(#3, #4, #5\right)",
    "The question whether four bets all win, with the share p if they do. It then states that the ratio of M "
    "is above that of N by more than c.",
)
notate(
    definitions.FINAL_END,
    r"\mathrm{final}\left(#3, #4, #5\right)",
    "A last question. If the stake u wins at the level L(S), it states that N's ratio is above that level.",
)
notate(
    definitions.is_single(Q, n),
    r"#0 \in \mathrm{single}",
    "Q measures, compares or closes, for means or for ratios, with any allowed parameters.",
    Level.RELATION,
)
notate(
    definitions.TOGETHER,
    r"\mathrm{together}\left(#0, #1, #2\right)",
    "A last question that asks r others at once, where question j has the part v(j) of the wealth.",
)
notate(
    definitions.is_question(Q, n),
    r"#0 \in \mathrm{questions}",
    "Q is a single question, or several together whose parts add up to at most 1.",
    Level.RELATION,
)
notate(
    questions.fair(Q, W, n, P),
    r"\mathrm{fair}\left(#0, #1\right)",
    "The question Q is affordable with the wealth W, when each answer leaves its share.",
)
notate(
    definitions.vault_errs(definitions.A, S, P, beta, k),
    r"\mathrm{errs}_{#4}\left(#0, #1\right)",
    "Starting with wealth beta on the sample S, the vault states something false of P in one of its first "
    "k answers to the analyst A.",
)
notate(
    ladder.climb(q, S, n, ladder.eta, ladder.nearest, m),
    r"\mathrm{climb}\left(#0, #5\right)",
    "The Ladder's level after the query q, if it was m. Its answer is its level times the step eta.",
)
notate(
    ladder.ladder(ladder.A, S, n, ladder.eta, ladder.nearest, j),
    r"\mathrm{ladder}_{#5}\left(#0, #1\right)",
    "The position after the Ladder has answered j queries of the analyst A. Its second part is the level.",
)
notate(
    ladder.lowest_loss(ladder.A, S, n, ladder.eta, ladder.nearest, P, j),
    r"\mathrm{lowest}_{#6}\left(#0, #1\right)",
    "The lowest true loss of those j queries.",
)

shorthand(
    "cell_share",
    [a, omega],
    definitions.CELL_SHARE,
    r"\pi_{#1}\left(#0\right)",
    "The share of the wealth that cell a leaves.",
)
shorthand(
    "cell",
    [c, m, h],
    formulas.cell_of.at(mean=c, guess=m, radius=h),
    r"\mathrm{cell}\left(#0\right)",
    "The number of the cell that holds c, among cells of radius h with cell 0 around m.",
)
usually_called("L", formulas.ladder_top.at(step=ladder.eta))
