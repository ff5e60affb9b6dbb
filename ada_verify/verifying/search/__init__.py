"""The search for a proof of privacy. Nothing here is trusted: a guess is kept only if the kernel proves it.

The proof runs the program on two neighbouring samples, and shifts the second run's noise so that it gives the
first run's answers. The search uses these words:

- a *counter* is a state field that neither noise nor data flows into, such as a count or a flag;
- the *relation* says how each field of the second run stands to that of the first;
- a *label* is a set of outcomes of a round that share one shift of each draw;
- a shift's *reach* is the most that it can be in size, and its *price* is what that costs in privacy;
- a *transition* is what a path does to the counters;
- a *ceiling* is a bound on the cost so far, in terms of the counters and the number of rounds.
"""
