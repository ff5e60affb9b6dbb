"""Tail bounds for independent records, and what naive answers lose."""

from fractions import Fraction

from ada_verify.bounds.formula import Formula
from ada_verify.kernel.syntax import Phi, exp, floor, larger, log, phi, reals, sqrt
from ada_verify.kernel.terms import as_term

n, k, alpha, beta, mean, level, rate, ratio = reals("n k alpha beta mean level rate ratio")
d, p, delta = reals("d p delta")

_RISK = [k >= 1, beta > 0, beta <= 1]

markov = Formula([mean, level], mean / level, [level > 0])

# Bounds E exp(rate (X - E X)) for X in [0, 1].
hoeffding_mgf = Formula([rate], exp(rate**2 / 8))
hoeffding_tail = Formula([n, alpha], 2 * exp(-2 * alpha**2 * n), [n > 0, alpha >= 0])

nonadaptive_samples = Formula([k, alpha, beta], log(2 * k / beta) / (2 * alpha**2), [*_RISK, alpha > 0])
nonadaptive_error = Formula([n, k, beta], sqrt(log(2 * k / beta) / (2 * n)), [*_RISK, n > 0])
splitting_error = Formula([n, k, beta], sqrt(log(2 * k / beta) / (2 * floor(n / k))), [*_RISK, n >= k])

# The most that the set of sampled points can weigh in a uniform population of k points.
reconstruction_value = Formula([n, k], n / k, [n > 0, k > 0])

# Wacky Boost's holdout accuracy for large n, with `ratio` = d/n, and the least ratio that gives 0.99.
wacky_boost_accuracy = Formula([ratio], Phi(phi(2) / Phi(-2) * sqrt(Phi(-2) * ratio)), [ratio >= 0])
wacky_boost_constant = Formula([], as_term(Fraction("42.24")))

# At a finite n, where it keeps each of d features with probability p: its expected training error, and the
# number of features that gives a gap of 0.49 with probability 1 - delta.
wacky_boost_error = Formula([n, d, p], exp(-2 * d * p / n), [n > 0, d >= 0, p >= 0])
wacky_boost_features = Formula([n, p, delta], n * log(100 / delta) / (2 * p), [n > 0, p > 0, delta > 0])

# The chance that it misses that gap, and a number of features in the lecture's form that makes this delta.
wacky_boost_failure = Formula([n, d, p], exp(n * log(2) - d * p**2 / 100), [n > 0, d >= 0, p >= 0])
wacky_boost_enough = Formula([n, delta], 720_000_000 * larger(n, log(1 / delta)), [n > 0, delta > 0])

# On four records or more, Wacky Boost keeps a feature with at least this probability.
LEAST_KEEP_RATE = Fraction(1, 2048)
