"""The search for two neighbouring samples, and an analyst, that break a privacy claim.

These words are used here, and in `events/` and `tables/`:

pair
    Two neighbouring inputs, with the analyst's program if there is one. For tables they differ in one
    "unit": a row, or the rows of one id.
paired run
    One run on each input of a pair, with the same randomness. A confirmation counts these as its "trials".
candidate
    A pair to study. It is "amplified" if several records differ, which shows a small effect sooner and
    proves nothing.
leaf, slot
    One number or fact in an answer; one leaf in one round.
measure, statistic
    A number computed from one run's slots; a weighted sum of measures.
event
    One or two conditions, each that a statistic is above a threshold or is not.
scorecard
    A score for each range of a statistic, as a guess at the log-likelihood ratio. KL and rho are bounded
    through it.
distinguisher
    An event, with a scorecard if the claim needs one.
survey
    A "walk" from one input to a far one, a record at a time, that looks for jumps. For tables it also
    "screens" many pairs with a few runs each.
study
    Paired runs of one candidate, from which a distinguisher is learned. The best studies of a stage are its
    "finds".
rung
    One round of the race between candidates. Fewer go on to each rung, and get more runs.
forecast
    A guess at the bound that fresh runs would give. Its "caution" is how many standard errors it allows for
    chance.
horizon
    The fresh runs that a forecast assumes.
separation
    How far a statistic shifts between the inputs, in units of its noise.
rival
    A find that is being confirmed on fresh runs. It is "settled" once it plainly cannot break the claim.
doubt
    Runs that point to a violation without certifying it. A "clear" one makes the claim undecided.
wave
    One round of fresh runs for one rival.
stage
    A search and then some waves. It ends at a "milestone", a number of calls that doubles each time.
open, closing phase
    The stages; and the last 40% of the calls, which go to what they found. "Overtime" is what a default
    budget adds for a doubt.
"""
