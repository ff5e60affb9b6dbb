"""How reports write and explain each definition. Nothing here takes part in a proof."""

from ada_verify import bounds
from ada_verify.bounds.sharp import counted_rounds
from ada_verify.proofs.language import REAL, Level, all_of, chosen_sorts, distributions, functions
from ada_verify.proofs.language import image, is_ratio, joint, log, name_letter, name_sort, normal_density
from ada_verify.proofs.language import notate, phi, shorthand, sqrt, usually_called, variable

from . import definitions as game
from .baselines import naive_answers as naive
from .baselines import boost_rule as boost
from .baselines.boost_margin import has_bit_labels, margin
from .baselines import feature_votes as votes
from .baselines.sample_splitting import splitting
from .definitions import K, centre, h
from .probability.sample_means import neighbour
from .gaussian.two_runs import log_ratio, normal_kl
from .information import rounds
from .information.chain_rule import loss
from .information.finite_kl import finite_kl, kl, kl_term
from .information.likelihood import entropy, kl_by_log_ratio
from .information.pinsker import total_variation
from .probability import fair_bits
from .probability import finite_supports as finite
from .probability.azuma import W, records_from, steady, surplus
from .probability.normal_tail import miss_factor
from .probability.worst_query import complement, worst_query
from .sharp import rounds_that_miss, stretching
from .sharp.accuracy import shown_clipped
from .sharp.tail_bound import scaled
from .variables import OUTCOME, A, D, L, M, P, Q, S, T, a, alpha, b, c, delta, epsilon, i, j, k, m, mu, n, p
from .variables import pick, psi, q, r, s, sigma, t, test, u, v, x, y

F, G = variable("F", functions(OUTCOME, distributions(OUTCOME))), variable("G", functions(OUTCOME, OUTCOME))
RELATION = Level.RELATION

for letter, words in {
    x: "a record",
    P: "a population",
    S: "a sample",
    q: "a query",
    t: "a transcript",
    h: "a sequence",
    A: "an analyst",
    M: "a mechanism",
    T: "a randomised algorithm on samples",
    variable("T", functions(S.sort, distributions(t.sort))): "a randomised map from samples to transcripts",
    pick: "a rule that picks a query from an outcome",
    variable("f", functions(t.sort, q.sort)): "a rule that picks a query from a transcript",
    K: "a rule that draws an outcome from the round and the earlier outcomes",
    test: "a test into [0, 1]",
    variable("q", functions(REAL, q.sort)): "a sequence of queries",
    W: "a weight in [0, 1]",
    rounds.answers: "a rule that draws an answer to a query",
    variable("G", distributions(functions(REAL, REAL))): "a distribution on real sequences",
}.items():
    name_sort(letter, words)
chosen_sorts.add(q.sort)
name_letter(naive.S, "a sample of numbers")
name_letter(rounds.answer_loss, "a function of a query and its answer")

# Samples and queries
notate(game.iid(D, n), "{#0}^{#1}", "n independent draws from D.", Level.POWER)
notate(
    game.update(h, i, y),
    r"#0\left[#1 \to #2\right]",
    "The sequence h with y in place of entry i. Neighbouring samples differ in this way.",
)
notate(game.on_population(q, P), r"#0\left(#1\right)", "The query's true value, on the population P.")
notate(game.on_sample(q, S, n), r"#0\left(#1\right)", "The query's mean over the n records of the sample S.")
notate(
    game.gap(q, S, n, P),
    r"\mathrm{gap}\left(#0, #1\right)",
    "How far the query overfits the sample: $q(S) - q(P)$.",
)
notate(complement(q), r"\left(1 - #0\right)", "The opposite query.")
notate(scaled(p, q), r"\left(#0 \ast #1\right)", "The query q, scaled by p.")
notate(records_from(S, s), r"{#0}_{\ge #1}", "The records from position s on.", Level.POWER)
notate(
    surplus(q, S, s, m, P),
    r"\mathrm{surplus}_{#2, #3}\left(#0, #1\right)",
    "How far m values of q, from position s on, add up above its true value.",
)

# Drawing at random
notate(
    joint(D, F),
    r"\left(#0 \otimes #1\right)",
    "Draw from D, then from F at that outcome, and keep both draws.",
)
notate(image(D, G), r"\mathrm{image}\left(#0, #1\right)", "The distribution of G(y), when y is drawn from D.")
notate(
    game.process(K, k),
    r"\mathrm{run}_{#1}\left(#0\right)",
    "k draws in a row, where draw j comes from K(j, the draws so far).",
)

# The game
notate(
    game.transcript(A, M, k),
    r"\mathrm{play}_{#2}\left(#0, #1\right)",
    "The transcript of k rounds. In each, the analyst A draws a query from the transcript so far, "
    "and the mechanism M draws its answer.",
)
notate(
    game.noisy(centre, sigma),
    r"\mathrm{noisy}\left(#0\right)",
    "The mechanism that answers q with c(q) plus Gaussian noise of standard deviation sigma. The function c "
    "is its centre.",
)
notate(
    game.gaussian_transcript(A, S, n, sigma, k),
    r"\mathcal{G}\left(#1\right)",
    "The transcript when the Gaussian mechanism, on the sample S of n records and with noise sigma, "
    "answers k queries of the analyst A.",
)
notate(
    splitting(S, b),
    r"\mathrm{split}_{#1}\left(#0\right)",
    "The mechanism that answers each query with its mean over a new block of b records.",
)
notate(game.query_at(t, j), r"q_{#1}\left[#0\right]", "The query in round j of the transcript t.")
notate(game.answer_at(t, j), r"a_{#1}\left[#0\right]", "The answer in round j of the transcript t.")
notate(
    game.clipped(t),
    r"\mathrm{clip}\left(#0\right)",
    "The transcript with each answer moved to the nearest point of [0, 1].",
)
notate(game.maximum(k, v), r"\max_{#8 < #0}\left(#9\right)", "The largest of 0, v(0), ..., v(k - 1).")
notate(
    game.argmax(k, v),
    r"\mathrm{argmax}_{#8 < #0}\left(#9\right)",
    "The first j below k at which v(j) is largest.",
)
notate(
    game.max_error(t, k, P),
    r"\mathrm{err}_{#2}\left(#0\right)",
    "The largest error of the k answers, against the population P.",
)
notate(
    game.max_sample_error(t, k, S, n),
    r"\mathrm{err}_{#2}\left(#0\right)",
    "The largest error of the k answers, against the sample S.",
)
notate(
    worst_query(t, k, P),
    r"\mathrm{worst}\left(#0\right)",
    "The query with the largest error, or its opposite if the answer was too low.",
)

# Divergences and privacy
notate(kl_term(a, b), r"\ell\left(#0, #1\right)", "One point's part of a KL divergence, with 0 log 0 = 0.")
notate(
    kl(finite.p, finite.q, n),
    r"\mathrm{KL}_{#2}\left(#0 \,\Vert\, #1\right)",
    "The KL divergence between masses on n points.",
)
notate(
    total_variation(finite.p, finite.q, n),
    r"\mathrm{TV}_{#2}\left(#0, #1\right)",
    "The total variation distance between masses on n points.",
)
notate(
    is_ratio(D, Q, L),
    r"\mathrm{ratio}\left(#0 \,\Vert\, #1\right) = #2",
    "L is the likelihood ratio dD/dQ.",
    RELATION,
)
notate(
    game.kl_at_most(D, Q, b),
    r"\mathrm{KL}\left(#0 \,\Vert\, #1\right) \le #2",
    r"The KL divergence, $\mathbb{E}_D[\log(dD/dQ)]$, is finite and at most b.",
    RELATION,
)
notate(
    kl_by_log_ratio(D, Q, variable("g", functions(OUTCOME, REAL)), b),
    r"\mathrm{KL}\left(#0 \,\Vert\, #1\right) \le #3 \;\text{ with log ratio }\; #2",
    "The KL divergence is at most b. The function g names the log likelihood ratio, log(dD/dQ), for later "
    "steps to use.",
    RELATION,
)
notate(
    game.renyi_at_most(D, Q, alpha, b),
    r"\mathrm{Renyi}_{#2}\left(#0 \,\Vert\, #1\right) \le #3",
    "The Renyi divergence of order alpha is at most b: the likelihood ratio L has "
    r"$\mathbb{E}_Q[L^{\alpha}] \le e^{(\alpha - 1) b}$.",
    RELATION,
)
notate(
    game.close(D, Q, epsilon, delta),
    r"\left(#0, #1\right) \in \mathrm{close}\left(#2, #3\right)",
    r"Every test phi into [0, 1] has $\mathbb{E}_D[\phi] \le e^{\varepsilon} \, \mathbb{E}_Q[\phi] + "
    r"\delta$.",
    RELATION,
)
notate(
    game.private(T, n, epsilon, delta),
    r"#0 \in \mathrm{DP}\left(#2, #3\right)",
    "Differential privacy: replacing one of the n records can raise a probability p to at most "
    r"$e^{\varepsilon} p + \delta$.",
    RELATION,
)
notate(
    game.gaussian_close(D, Q, mu),
    r"\mathrm{GDP}\left(#0 \,\Vert\, #1\right) \le #2",
    "Gaussian differential privacy: D is no easier to tell from Q than N(mu, 1) is from N(0, 1).",
    RELATION,
)
notate(
    game.divergence_at_most(D, Q, psi, b),
    r"\mathrm{div}_{#2}\left(#0 \,\Vert\, #1\right) \le #3",
    "Under Q, psi of the likelihood ratio dD/dQ has a mean of at most b. This is called an f-divergence.",
    RELATION,
)
notate(
    game.convex_quadratic(psi, game.slope, game.C),
    r"#0 \in \mathrm{convex}\left(#1, #2\right)",
    "psi is convex and not negative, with slope psi'. It grows and bends no faster than a parabola, apart "
    "from kinks of size C.",
    RELATION,
)
notate(
    game.smoothed(psi, s, u),
    r"W_{#1}\left(#2\right)",
    "The mean of psi at a likelihood ratio whose logarithm is now u, and has normal noise of variance s to "
    "come.",
)
notate(
    steady(W, i, c),
    r"\mathrm{steady}_{#1}\left(#0, #2\right)",
    "Replacing record i multiplies the weight W by at most c. With c = 1, W does not read that record.",
)

# Attacks
notate(naive.point_query(j), r"\mathrm{point}_{#0}", "The query that asks whether a record is the point j.")
notate(
    naive.final_query(naive.S, n),
    r"\mathrm{found}_{#0}",
    "The query that asks whether a record is one of the points found in the sample S.",
)
notate(boost.random_labels(boost.d), r"\mathrm{bits}_{#0}", "A label and d features, all of them fair bits.")
notate(
    boost.kept(boost.D, n, j),
    r"\mathrm{kept}_{#2}\left(#0\right)",
    "1 if feature j agrees with the label often enough in the sample D, and otherwise 0.",
)
notate(
    boost.boost_is_right(boost.D, n, boost.d),
    r"\mathrm{boost}_{#0}",
    "The query that asks whether the majority of the kept features gives a record's label.",
)
notate(
    votes.keep_rate(n),
    "p_{#0}",
    "The probability that Wacky Boost keeps a feature: that at least n/2 + sqrt(n) of n fair bits are 1.",
)
notate(
    margin(boost.D, n, boost.d, i),
    r"\mathrm{margin}_{#2, #3}\left(#0\right)",
    "On record i, the number of the first d features that are kept and right, less those kept and wrong.",
)
notate(
    has_bit_labels(boost.D, n),
    r"\mathrm{labelled}\left(#0\right)",
    "Each of the n labels is 0 or 1. This has probability 1.",
)

# Formulas that proofs write out in full, and readers would rather not.
shorthand(
    "normal_density",
    [a, s, r],
    normal_density(a, s, r),
    r"\mathrm{pdf}_{#0, #1}\left(#2\right)",
    "The normal density with mean a and standard deviation s.",
)
shorthand("standard_density", [r], phi(r), r"\Phi'\left(#0\right)", "The standard normal density.")
shorthand(
    "normal_kl",
    [a, b, s],
    normal_kl(a, b, s),
    r"\mathrm{KL}\left(\mathcal{N}(#0, {#2}^{2}) \,\Vert\, \mathcal{N}(#1, {#2}^{2})\right)",
    "The KL divergence between two normal distributions of one variance.",
)
shorthand(
    "log_ratio",
    [a, b, s, r],
    log_ratio(a, b, s, r),
    r"\Lambda_{#0, #1, #2}\left(#3\right)",
    "The log likelihood ratio at r of two normal distributions with means a and b.",
)
shorthand(
    "entropy",
    [u],
    entropy(u),
    r"\mathrm{ent}\left(#0\right)",
    "L log L - L + 1, at L = exp(u). When L is a likelihood ratio, its mean is the KL divergence.",
)
shorthand(
    "shown_clipped",
    [A],
    shown_clipped,
    r"#0 \circ \mathrm{clip}",
    "The analyst A, when it is shown only clipped answers, as by the guarded holdout.",
)
shorthand(
    "vote",
    [fair_bits.Y, n, i],
    votes.vote,
    r"\mathrm{vote}_{#2}\left(#0\right)",
    "The vote on record i of a feature whose agreements with the labels are Y: 1 if it is kept and right, "
    "-1 if it is kept and wrong, and otherwise 0.",
)
shorthand(
    "agreement",
    [fair_bits.Y, n],
    votes.share,
    r"\mathrm{share}\left(#0\right)",
    "The share of the n labels with which a feature agrees, when Y(i) = 1 marks an agreement.",
)
shorthand(
    "fair_bit", [], fair_bits.FAIR_BIT, r"\mathrm{bit}", "A fair bit: 0 or 1, each with probability 1/2."
)
shorthand(
    "coin",
    [p],
    finite.coin(p),
    r"\mathrm{coin}\left(#0\right)",
    "The masses of a coin that shows 1 with probability p, and otherwise 0.",
)

shorthand(
    "distribution",
    [finite.p, n],
    all_of(*finite.is_distribution(finite.p)),
    r"#0 \in \Delta_{#1}",
    "p gives the masses of a distribution on n points.",
    RELATION,
)
shorthand(
    "covered",
    [finite.p, finite.q, n],
    finite_kl(finite.p, finite.q),
    r"#0 \ll_{#2} #1",
    "On the n points, q has mass wherever p has, so that the KL divergence is finite.",
    RELATION,
)

shorthand(
    "gaussian_profile",
    [mu, epsilon],
    bounds.gaussian_profile.at(),
    r"\mathrm{profile}\left(#0, #1\right)",
    "The exact delta of Gaussian differential privacy with this mu, at this epsilon.",
)
# Each is named before any that it contains.
for name, term in [
    ("C", bounds.noise_tail.at()),
    ("G", bounds.tail_gap.at(mu=bounds.transcript_mu.at())),
    ("alpha", bounds.centred_bound.at()),
    ("N", counted_rounds),
    ("mu", bounds.transcript_mu.at()),
    ("B", miss_factor),
    ("s", rounds_that_miss.slope),
    ("p", stretching.share),
    ("kappa", stretching.growth),
    ("lambda", votes.rate),
    ("sigma_0", bounds.optimal_sigma.at()),
    ("sigma_0", bounds.theorem_5_sigma.at()),
    ("sigma_0", bounds.rate_sigma.at()),
    ("lambda_0", bounds.gaussian_max.at(sigma=1) / sigma),
    ("alpha_0", bounds.nonadaptive_error.at()),
    ("alpha_0", 1 + sqrt(log(1 / delta)) / sqrt(bounds.transcript_kl.at())),
    ("rho", bounds.transcript_kl.at()),
    ("S'", neighbour),
    ("u", loss(m)),
]:
    usually_called(name, term)
