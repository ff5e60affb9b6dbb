"""Goals about unknown sequences, and about products.

The other tactics know only real variables. So `letters` puts a variable for each sum, product and term of a
sequence, and these goals come down to finding enough facts about those variables. `totals` has the facts that
are always used, `inequalities` those that are chosen for a claim, `expansion` rewrites a sum as simpler
ones, and `tactics` puts them together. `short_lists` looks for counterexamples.
"""
