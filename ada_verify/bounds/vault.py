"""What the vault computes, and the Ladder's error. Both rest on counting the ways that a game can go."""

from fractions import Fraction

from ada_verify.bounds.formula import Formula
from ada_verify.kernel.syntax import all_of, equal, exp, floor, if_else, log, reals, sqrt
from ada_verify.kernel.terms import Operand, Term

n, k, beta, step = reals("n k beta step")
mean, guess, radius, cell, miss, grid = reals("mean guess radius cell miss grid")
edge, end, tilt = reals("edge end tilt")
difference, margin, stake, hit, answer = reals("difference margin stake hit answer")
good, bad, level = reals("good bad level")
rival_good, rival_bad, rival_level, rival_stake = reals("rival_good rival_bad rival_level rival_stake")


def domain(formula: Formula, **values: Operand) -> Term:
    """The formula's domain as one proposition. Proofs assume it, and the running vault checks it."""
    return Formula(formula.parameters, all_of(*formula.domain)).at(**values)


# `measure` cuts the line into cells of this radius, with cell 0 around the guess, and names the mean's cell.
cell_of = Formula(
    [mean, guess, radius],
    floor((mean - guess) / (2 * radius) + Fraction(1, 2)),
    [guess >= 0, guess <= 1, radius > 0],
)
lower_edge = Formula([cell, guess, radius], guess + (2 * cell - 1) * radius)
upper_edge = Formula([cell, guess, radius], guess + (2 * cell + 1) * radius)

# The share of the wealth that is left after each cell. The cells other than 0 have `miss` between them.
cell_share = Formula(
    [cell, miss],
    if_else(equal(cell, 0), 1 - miss, 2 * miss / (abs(cell) * (abs(cell) + 1) * (abs(cell) + 2))),
    [miss >= 0, miss <= 1],
)

# Chernoff's bound on the chance that the mean of n scores reaches `edge`, if the truth is at most `end`.
chernoff_tail = Formula(
    [n, edge, end, tilt],
    exp(n * log(1 - end + end * exp(tilt)) - n * tilt * edge),
    [end >= 0, end <= 1, tilt >= 0],
)

# `better` bets a stake on each row that the difference of two scores is above the margin.
log_gain = Formula(
    [difference, margin, stake],
    log(1 + stake * (difference - margin)),
    [stake >= 0, stake * (1 + abs(margin)) < 1],
)
# The share of the wealth that is left after the answer 1, for "shown", or 0.
bet_share = Formula([answer, hit], if_else(equal(answer, 1), hit, 1 - hit), [hit >= 0, hit <= 1])

# A ratio is the mean of `good` over the mean of `good + bad`. It is above a level just when the mean of
# (1 - level) good - level bad is above 0. A bet puts one stake on that, and another on a rival's ratio being
# below its own level. This is the factor by which one row multiplies what the bet holds.
bet_factor = Formula(
    [good, bad, stake, level, rival_good, rival_bad, rival_stake, rival_level],
    1
    + stake * ((1 - level) * good - level * bad)
    - rival_stake * ((1 - rival_level) * rival_good - rival_level * rival_bad),
    [
        *(stake >= 0, level >= 0, level <= 1),
        *(rival_stake >= 0, rival_level >= 0, rival_level <= 1),
        stake * level + rival_stake * (1 - rival_level) < 1,
    ],
)

# `close` takes its edges from the mean itself, rounded to a fine grid, and has 2k tails to pay for.
rounded_down = Formula([mean, grid], floor(grid * mean) / grid, [grid >= 1])
closing_share = Formula([k], 1 / (2 * k), [k >= 1])

# A Ladder starts this many steps up, above any loss, and can be asked at most exp(...) different queries.
ladder_top = Formula([step], floor(1 / step) + 2, [step > 0])
_top = ladder_top.expression
ladder_log_queries = Formula(
    [k, step], log(k / _top) + k * log(1 + _top / k) + _top * log(1 + k / _top), [k >= 1, step > 0]
)
ladder_error = Formula(
    [n, k, step, beta],
    step + sqrt((log(2 / beta) + ladder_log_queries.expression) / (2 * n)),
    [n > 0, k >= 1, step > 0, beta > 0, beta <= 1],
)
