"""The order of the argument, and the words that lead a reader from one result to the next."""

from ada_verify.proofs.language import Book, Chapter

_MODEL = Chapter(
    "The model",
    r"A population $P$ is a distribution of records, and a sample $S$ holds $n$ independent draws from it. "
    r"A query $q$ gives each record a value in $[0, 1]$. The analyst wants its true value $q(P)$, the mean "
    r"over the population, but only its sample value $q(S)$ can be computed. The difference is its gap."
    "\n\n"
    r"The game has $k$ rounds. In each, the analyst chooses a query after seeing all earlier answers, and a "
    r"mechanism that holds $S$ answers it. The transcript is the list of queries and answers, and its error "
    r"is the largest distance of an answer from its query's true value. The Gaussian mechanism answers "
    r"$q(S)$ plus fresh normal noise of standard deviation $\sigma$. Two samples are neighbours if they "
    "differ in one record."
    "\n\n"
    "Numbers such as Lemma 2 and equation (3) are those of Steinke's notes. A number such as [3.12] cites a "
    "routine lemma at the end of chapter 3. Each result ends with its tests, which list the sizes and the "
    "analyst that they played. A test that passes has only failed to refute its result: an estimate fails "
    "when its whole confidence interval is past the bound.",
    claims=["clipping"],
    opens_with=["error-against-k"],
    definitions=[
        *("iid", "on_population", "on_sample", "gap", "transcript"),
        *("noisy", "gaussian_transcript", "max_error", "update"),
    ],
)

_EXACT_ANSWERS = Chapter(
    "Why exact answers fail",
    r"If all $k$ queries are fixed in advance, their sample values are accurate to about "
    r"$\sqrt{\log(k)/n}$. An analyst who adapts can instead learn which records the sample holds, and then "
    "ask a query that is large on just those. It takes no malice: keeping the features that happen to "
    "look good has the same effect. Fresh records for each query are a cure, but then $n$ must grow in "
    "proportion to $k$.",
    claims=[
        *("nonadaptive-bound", "reconstruction", "wacky-boost"),
        *("wacky-boost-finite", "wacky-boost-limit", "sample-splitting"),
    ],
    opens_with=["exact-answers", "wacky-boost"],
)

_TOOLS = Chapter(
    "The tools",
    "Two kinds of tool serve all later chapters. Tail bounds say that an average of independent values is "
    "rarely far from its mean. The KL divergence measures how well two distributions can be told apart: it "
    "adds up over the draws of a process, no processing raises it, and when it is small, every bounded "
    "function has nearly the same mean under both. A reader who knows these may go on to the next chapter.",
    claims=[
        *("markov", "union-bound", "hoeffding-lemma", "hoeffding", "kl-nonnegative", "kl-asymmetric"),
        *("kl-gaussian", "chain-rule", "data-processing", "pinsker-expectation", "pinsker"),
    ],
    opens_with=["tail-bounds"],
    folders=["probability", "information"],
)

_STABILITY = Chapter(
    "Stability, and why it prevents overfitting",
    "A mechanism is stable if its transcript has nearly the same distribution on neighbouring samples. "
    "Gaussian noise makes it so (Lemma 2). A query that is picked from a stable transcript cannot tell a "
    "record of the sample from a fresh one, so its gap is small in the mean (Lemma 3). An answer's error is "
    r"its noise plus its query's gap. More noise raises the first and lowers the second, and the $\sigma$ "
    r"that balances them needs only about $\sqrt{k}$ records for $k$ queries (Theorem 1).",
    claims=[
        *("lemma-2", "lemma-3", "generalisation", "gaussian-max"),
        *("optimal-sigma", "expected-error", "theorem-1", "gaussian-rate"),
    ],
    opens_with=["error-against-sigma"],
)

_HIGH_PROBABILITY = Chapter(
    "High probability",
    "Theorem 1 comes from a bound on the mean error, so each smaller chance of failure costs many more "
    "records. To make a large error very unlikely, one needs a stronger kind of stability: under "
    "differential privacy, no event is much likelier on one sample than on its neighbour. "
    "Gaussian noise gives that too (Lemma 6), and it makes a large gap rare (Lemma 7). The transfer "
    "theorems say the same of the error: a private mechanism that is accurate on its sample is accurate on "
    "the population. Theorem 5 follows.",
    claims=["lemma-6", "lemma-7", "transfer-pure", "transfer-approx", "theorem-5"],
    opens_with=["privacy-curve"],
)

_SHARP = Chapter(
    "The sharp bound and the lower bound",
    "The bounds so far have the right rate, but their constants are too large to plan an experiment with. "
    r"The sharp bound is in terms of $\mu = \sqrt{k}/(n\sigma)$, which says how well the transcript can tell "
    r"neighbours apart. A picked query's gap obeys Hoeffding's tail bound, shifted by $\mu/4$: that shift is "
    "all that adaptivity costs. Adding each answer's noise gives the sharp bound, centred-bound, which is "
    "within about a quarter of the best attack that we know at large k. The lower bound then shows that, if "
    r"the universe of records is large, no mechanism can do with far fewer than $\sqrt{k}$ records.",
    claims=[
        *("gap-moment", "centred-generalisation", "centred-bound", "tail-bound"),
        *("lower-bound", "lower-bound-computational"),
    ],
    opens_with=["guarantees"],
)

_STATE = Chapter(
    "Mechanisms with state",
    "A mechanism that remembers can pay only for the answers that matter. Sparse vector and Thresholdout "
    "say almost for free that a query is unsurprising, and multiplicative weights answers from a model "
    "that it seldom has to correct. Their proofs are delicate, and several published variants are wrong. "
    "One method serves them all: shift each draw of noise so that a neighbouring sample gives the same "
    "answers, and add up what the shifts cost. Four of the proofs here are about the Python code itself.",
    claims=[
        *("alignment", "concentrated-privacy", "private-generalisation", "laplace-private"),
        *("gaussian-private", "sparse-vector-private", "thresholdout-private", "multiplicative-weights"),
    ],
    opens_with=["sparse-vector-5"],
)

_TEST_SETS = Chapter(
    "Reusing a test set",
    "A test set is a sample, and each model's score is a query. Coarse answers protect it without any "
    "noise: if few transcripts are possible, a union bound covers every model that could have been tried. "
    "The Ladder reports a score only when it improves by a full step. The vault charges each answer for "
    "its surprise, and widens its intervals to match.",
    claims=["ladder-bound", "vault-sound"],
    opens_with=["reusing-a-test-set"],
)

_SLIPS = Chapter(
    "The notes' slips",
    "These statements are false as they are written, and the main results stand. Each is refuted by a "
    "checked witness, and has a repair. Not all are errors of the notes' authors.",
    claims=[
        *("gaussian-max-as-written", "answers-in-range-as-written", "wacky-boost-as-written"),
        *("nonadaptive-sketch-as-written", "pinsker-as-written", "lemma-3-step-pointwise"),
        "splitting-as-written",
    ],
)

BOOK = Book(
    preface="An analyst who chooses each query after seeing the earlier answers can overfit any sample. "
    "Noise prevents that. This report checks the theory to the constant, as Steinke's notes (2016) and a "
    "lecture on the same subject give it. Each proof is printed from an object that a small kernel "
    "accepted, and each bound is tested against running code. The gate is green when the kernel accepts "
    "every proof and every test passes. The refuted statements are the small slips of the last chapter.",
    main_theorem="theorem-1",
    main_theorem_in_words=r"In words: $\mathcal{G}(S)$ answers $k$ queries from a sample $S$ of $n$ records, "
    r"and adds normal noise of standard deviation $\sigma_0$ to each answer. The answers are clipped to "
    r"$[0, 1]$, and $\mathrm{err}_P$ is their largest error. With that many records, it is at most $\alpha$ "
    "in 99% of runs, whatever the analyst does. Its constant is loose, and chapter 6 has a far sharper "
    "bound.",
    main_figure="guarantees",
    reading_path=[
        ("reconstruction", "the problem"),
        ("lemma-2", "noise makes the answers stable"),
        ("lemma-3", "stability prevents overfitting"),
        ("expected-error", "it is at most noise plus overfitting"),
        ("theorem-1", r"so about $\sqrt{k}$ records are enough"),
        ("gap-moment", "the key to the sharp bound"),
    ],
    chapters=[
        *(_MODEL, _EXACT_ANSWERS, _TOOLS, _STABILITY, _HIGH_PROBABILITY),
        *(_SHARP, _STATE, _TEST_SETS, _SLIPS),
    ],
    famous_lemmas=[
        "Azuma's inequality",
        "Hoeffding's lemma for a coin",
        "The Donsker-Varadhan inequality",
        "The exponential is convex",
        "Young's inequality for x log x",
        "The fingerprinting lemma",
        "Jensen's inequality for a smoothed value",
        "Chernoff's bound for a query into [0, 1]",
    ],
)
