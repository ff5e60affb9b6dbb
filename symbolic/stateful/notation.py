"""How reports write and explain the definitions of this folder. Nothing here takes part in a proof."""

from ada_verify.proofs.language import Level, name_letter, name_sort, notate

from .. import variables as game
from ..variables import a, alpha, b, c, delta, epsilon, k, m, n, p, rate, rho, w
from . import definitions
from .alignments import D2, G2, B, D, G, Q, R, aligned, concentrated, movable, move, pure
from .any_analyst import invariant
from .definitions import A, M, start
from .rounds import label, label2, label_aligned

RELATION = Level.RELATION

for letter, words in {
    A: "an analyst",
    M: "a mechanism with state",
    B: "a rule by which a budget excuses one chance by another",
    R: "a relation between two outcomes and what is left of the budget",
    Q: "a relation between two outcomes and what is left of the budget",
    invariant: "an invariant of the round, the two states and what is left of the budget",
}.items():
    name_sort(letter, words)
name_letter(start, "a distribution of first states")
name_letter(move, "a way to move an outcome")

notate(
    definitions.play(A, start, M, k),
    r"\mathrm{after}_{#3}\left(#0, #1, #2\right)",
    "The state and the transcript after k rounds. The first state is drawn from start. In each round the "
    "analyst A draws a query from the transcript so far, and M draws the next state and the answer.",
)
notate(
    definitions.dialogue(A, start, M, k),
    r"\mathrm{dialogue}_{#3}\left(#0, #1, #2\right)",
    "The transcript of k rounds between the analyst A and a mechanism M whose state is hidden.",
)
notate(definitions.laplace_noise(b), r"\mathrm{Lap}\left(#0\right)", "Laplace noise of scale b.")
notate(definitions.normal_noise(b), r"\mathrm{Gauss}\left(#0\right)", "Normal noise of standard deviation b.")
notate(
    definitions.independent(game.D, definitions.other_draw),
    r"\left(#0 \times #1\right)",
    "A pair of independent draws, from D and from E.",
)
notate(
    definitions.on_block(game.q, game.S, a, b),
    r"#0\left({#1}_{#2 : #3}\right)",
    "The query's mean over the records of S from position a up to, and not including, position b.",
)
notate(
    definitions.renyi_close(game.D, game.Q, alpha, b),
    r"\mathrm{Renyi}^{*}_{#2}\left(#0 \,\Vert\, #1\right) \le #3",
    "The Renyi divergence of order alpha is at most b, in the form that needs no likelihood ratio: every "
    r"bounded g has $\alpha \mathbb{E}_D[e^{(\alpha - 1) g}] - (\alpha - 1) \mathbb{E}_Q[e^{\alpha g}] \le "
    r"e^{(\alpha - 1) b}$.",
    RELATION,
)
notate(
    definitions.private_from(game.T, n, m, epsilon, delta),
    r"#0 \in \mathrm{DP}_{#2}\left(#3, #4\right)",
    "Differential privacy for the records from position m on. The earlier ones are public.",
    RELATION,
)
notate(
    definitions.concentrated_from(game.T, n, m, rho),
    r"#0 \in \mathrm{zCDP}_{#2}\left(#3\right)",
    "Zero-concentrated privacy for the records from position m on: between neighbours, the Renyi divergence "
    r"of every order $\alpha > 1$ is at most $\alpha\rho$.",
    RELATION,
)
notate(
    pure(w, a, b),
    r"\mathrm{pure}\left(#0, #1, #2\right)",
    r"The rule of pure privacy: the budget w excuses the chance a by the chance b if $a \le e^{w} b$.",
)
notate(
    concentrated(rate, w, a, b),
    r"\mathrm{conc}_{#0}\left(#1, #2, #3\right)",
    r"The rule of concentrated privacy. It is Young's form of $a^{\lambda + 1} \le (e^{(\lambda + 1) w} "
    r"b)^{\lambda}$.",
)
notate(
    aligned(B, D, D2, R, c),
    r"\mathrm{aligned}_{#0}\left(#1, #2, #3, #4\right)",
    "From the budget c, draws from D and D' can be brought into the relation R with what is left of it. That "
    "is, if the rule B holds between two tests wherever R does, it holds between their means at c.",
)
notate(
    movable(B, D, move, c),
    r"\mathrm{movable}_{#0}\left(#1, #2, #3\right)",
    "For the price c, the second run's draw from D can be made to be the first run's, moved.",
)
notate(
    label_aligned(D, G, G2, label, label2, Q, w, p),
    r"\mathrm{aligned}^{#7}\left(#0, #1, #2, #3, #4, #5, #6\right)",
    "Under pure privacy, G and G' of a draw from D are aligned on the outcomes that have the label p.",
)
