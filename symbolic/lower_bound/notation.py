"""How reports write and explain the definitions of this folder. Nothing here takes part in a proof."""

from ada_verify.bounds.lower import miss_cost, round_gain
from ada_verify.proofs.language import REAL, Level, functions, name_letter, notate, shorthand, usually_called
from ada_verify.proofs.language import variable

from ..definitions import h
from ..probability.biased_bits import biased_bits, coins, uniform_bias
from ..probability.fair_bits import Y
from ..probability.mapped_draws import mapped
from ..probability.uniform_points import N, U, in_sample, uniform_points
from ..variables import OUTCOME, a, j, m, n, p, s, t, u, v
from .every_mechanism import first_state, in_the_clear, natural_mechanism, reader
from .few_queries import coin_population
from .keys import M, begin, encrypted, keyed_population, keys
from .one_round import sampled
from .potential import capped, drift
from .tracer import Z, ask, excess, fingerprint, notes, page, tau, traced, tracer

for letter, words in {
    Z: "the tracer's coins: a bias and N bits for each round",
    ask: "a rule that makes a query from the round, the scores and the bits",
    reader: "any mechanism that is told a query's values on its sample",
    M: "any mechanism with state",
    first_state: "a rule that draws a mechanism's first state from the sample",
    begin: "a rule that draws a mechanism's first state from the sample",
    page: "the tracer's notes",
    keys: "a key for each point",
    sampled: "the set of points that are in the sample",
}.items():
    name_letter(letter, words)

notate(uniform_bias, r"\mathrm{unif}", "A number drawn uniformly from [0, 1].")
notate(
    biased_bits(n),
    r"\mathrm{biased}_{#0}",
    "A bias p drawn uniformly from [0, 1], and n independent bits that are each 1 with probability p.",
)
notate(uniform_points(N), r"\mathrm{points}_{#0}", "The uniform distribution on the points 0, 1, ..., N - 1.")
notate(
    in_sample(U, n, u), r"#2 \in #0", "The point u is one of the n records of the sample U.", Level.RELATION
)
notate(
    mapped(variable("G", functions(REAL, OUTCOME, OUTCOME)), h, n),
    r"\mathrm{map}_{#2}\left(#0, #1\right)",
    "The first n entries of the sequence h, each changed by G at its own position.",
)
notate(
    fingerprint(v, Y, tau),
    r"\mathrm{print}\left(#0, #1\right)",
    "The query that is a point's bit in Y while its score in v is below tau in size, and otherwise 0.",
)
notate(
    excess(v, Y, tau, N, a),
    r"\mathrm{excess}\left(#4, #0, #1\right)",
    "The answer a, moved into [0, 1], less the mean of that query over the N points.",
)
notate(
    traced(page, coins, a, tau, N),
    r"\mathrm{traced}\left(#0, #1, #2\right)",
    "The tracer's notes after one more answer a. Each active score gains the point's bit less the bias, "
    "times the answer's excess. The notes also keep the largest excess so far.",
)
notate(
    notes(Z, t, tau, N, m),
    r"\mathrm{notes}_{#4}\left(#0, #1\right)",
    "The tracer's scores, and the largest excess, after m rounds of the transcript t.",
)
notate(capped(s, tau), r"\mathrm{cap}\left(#0\right)", "The score s, moved to within tau + 1 of 0.")
notate(drift(s, tau), r"\mathrm{drift}\left(#0\right)", "The square of s/tau, or 1 if that is less.")
notate(
    natural_mechanism(reader, U, n),
    r"\mathrm{natural}\left(#0, #1\right)",
    "The mechanism M, when it is told only each query's values on the n records of the sample U.",
)
notate(
    keyed_population(keys, N),
    r"\mathrm{keyed}_{#1}\left(#0\right)",
    "The population in which a record is one of N equally likely points, with that point's key.",
)
notate(
    encrypted(keys, tau, N, j, v, Y),
    r"\mathrm{enc}_{#3}\left(#0, #4, #5\right)",
    "The query that is 0 on a dropped point. On an active one it adds, modulo 2, the point's bit in Y, bit j "
    "of the point's key in K, and bit j of the key that the record holds.",
)
notate(
    coin_population(p),
    r"\mathrm{coin}_{#0}",
    "The population in which a record is the point 1 with probability p, and otherwise the point 0.",
)
shorthand(
    "plain_tracer",
    [Z, tau, N],
    tracer(in_the_clear),
    r"\mathrm{tracer}\left(#0\right)",
    "The analyst who asks in each round for the bits in Z of the points that its notes show to be active.",
)
shorthand(
    "keyed_tracer",
    [keys, Z, tau, N],
    tracer(encrypted(keys, tau, N)),
    r"\mathrm{tracer}\left(#0, #1\right)",
    "The analyst who asks in each round for the bits in Z of its active points, encrypted by the keys K.",
)

usually_called("g", round_gain)
usually_called("C", miss_cost)
