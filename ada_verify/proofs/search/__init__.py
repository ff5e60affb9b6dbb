"""Searching for proofs and counterexamples of statements about real numbers.

Nothing here is trusted. Sample points say which way to go, and the kernel checks each step taken, so a fault
in this package can lose a proof but cannot make one. Start reading at `best_first`.

These words recur. A *goal* is a claim with its conditions. A *tactic* offers ways to prove a goal from other
goals. The *slack* of a comparison is its right side minus its left. An *atom* is a part of a term that
polynomial arithmetic cannot look into, such as x or log(x). A *construct* is a sum, a factorial, an integral,
a mean or a divergence, and a term without one is *elementary*.
"""
