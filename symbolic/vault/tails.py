"""The tail bounds behind the vault's statements: Chernoff's, and that of a bet on each record."""

from ada_verify.bounds import vault as formulas
from ada_verify.proofs.language import BOOL, REAL, Operand, Reason, Term, Theorem, alike, as_term, at
from ada_verify.proofs.language import at_most, averaged, by_induction, calculate, chance, define, equal, exp
from ada_verify.proofs.language import expect, first, fn, for_all, forall, functions, if_else, implies, index
from ada_verify.proofs.language import indicator, laws, log, mean_at_most, natural, pairs, recursion, second
from ada_verify.proofs.language import show, split, suppose, theorem, total, variable, where

from ..definitions import counting, iid, on_population, on_sample, process, update
from ..probability.draws import population_value_in_range
from ..probability.exponential import below_chord
from ..probability.processes import next_draw
from ..variables import OUTCOME, QUERY, RECORD, D, P, S, a, c, delta, i, j, m, n, p, q, rate, u, x, y

W = variable("W")
gain = variable("g", functions(RECORD, REAL))
SAMPLES = [(S, iid(P, n))]


def risk(event: Term) -> Term:
    """The probability of an event, over a sample S of n records from P."""
    return chance(S, iid(P, n), event)


def _product(count: Operand, sample: Term = S) -> Term:
    return exp(total(i, count, gain(sample(i))))


_one_record = mean_at_most(x, P, exp(gain(x)), exp(c))


@theorem(
    "Means multiply over independent records",
    given=[natural(n), _one_record],
    shows=mean_at_most(S, iid(P, n), _product(n), exp(n * c)),
)
def means_multiply() -> list[Reason]:
    same_law = fn([j, S], P)

    def draws(count: Operand) -> Term:
        return process(same_law, count)

    def step(count: Term, earlier: Theorem) -> list[Reason]:
        longer, so_far = update(S, count, x), _product(count)
        added = show(
            equal(total(i, count + 1, gain(longer(i))), total(i, count, gain(S(i))) + gain(x)),
            recursion(total(i, count + 1, gain(longer(i)))),
            alike(total(i, count, gain(longer(i))), total(i, count, gain(S(i))), update),
            show(equal(longer(count), x), update),
        )
        factored = show(
            equal(so_far * exp(gain(x)), _product(count + 1, longer)),
            added,
            where(laws.EXP_OF_SUM, a=total(i, count, gain(S(i))), b=gain(x)),
        )
        last = show(
            mean_at_most(x, P, _product(count + 1, longer), exp(c) * so_far),
            split(x, P, _product(count + 1, longer), so_far * exp(gain(x)), factored, show(_one_record)),
            show(so_far * expect(x, P, exp(gain(x))) <= exp(c) * so_far),
            why="the last record multiplies the mean by at most exp(c)",
        )
        scaled = split(S, draws(count), exp(c) * so_far, exp(c) * so_far, earlier)
        whole = next_draw(
            for_all([S], last),
            scaled,
            K=same_law,
            k=count,
            f=fn(S, _product(count + 1)),
            g=fn(S, exp(c) * so_far),
        )
        grown = show(
            exp(c) * expect(S, draws(count), so_far) <= exp((count + 1) * c),
            earlier,
            show(equal(exp((count + 1) * c), exp(c) * exp(count * c))),
        )
        return [whole, scaled, grown]

    one = show(equal(1, _product(0)), recursion(total(i, 0, gain(S(i)))))
    base = [split(S, draws(0), _product(0), as_term(1), one), show(equal(exp(0 * c), 1))]
    goal = mean_at_most(S, draws(n), _product(n), exp(n * c))
    return [by_induction(goal, n, base=base, step=step, why="induction on the records"), iid]


@theorem(
    "The tail of a sum over independent records",
    given=[natural(n), _one_record, W > 0],
    shows=risk(exp(n * c - total(i, n, gain(S(i)))) <= W) <= W,
)
def sum_tail() -> list[Reason]:
    ratio, moment = exp(n * c - total(i, n, gain(S(i)))), means_multiply()
    scale = W * exp(-(n * c))
    inverse = show(equal(ratio * _product(n), exp(n * c)))
    unit = show(equal(exp(-(n * c)) * exp(n * c), 1))
    markov = averaged(
        risk(ratio <= W) <= scale * expect(S, iid(P, n), _product(n)),
        SAMPLES,
        show(indicator(ratio <= W) <= scale * _product(n), inverse, unit),
        moment,
        why="Markov's inequality",
    )
    return [markov, show(scale * expect(S, iid(P, n), _product(n)) <= W, moment, unit)]


_TAIL = formulas.chernoff_tail.at(edge=a, end=p, tilt=u)
_CERTIFICATE = formulas.domain(formulas.chernoff_tail, end=p, tilt=u)


@theorem(
    "Chernoff's bound for a query into [0, 1]",
    given=[counting(n), _CERTIFICATE, on_population(q, P) <= p],
    shows=risk(on_sample(q, S, n) >= a) <= _TAIL,
)
def chernoff() -> list[Reason]:
    coin, tilted = 1 - p + p * exp(u), u * q(x)
    truth, summed = on_population(q, P), total(i, n, u * q(S(i)))
    on_average = calculate(
        expect(x, P, exp(tilted)),
        at_most(
            1 + (exp(u) - 1) * truth,
            below_chord(rate=u, w=q(x)),
            on_population,
            over=[(x, P)],
            why="by convexity, a coin with the same mean is the worst case",
        ),
        at_most(coin, show(exp(u) >= 1), why="a coin with a larger mean is worse still"),
        why="one record's moment generating function",
    )
    as_exponential = show(equal(exp(log(coin)), coin), show(coin > 0))
    one_record = show(mean_at_most(x, P, exp(tilted), exp(log(coin))), on_average, as_exponential)
    scaled = averaged(equal(summed, u * total(i, n, q(S(i)))), [(i, n)])
    large = show(implies(on_sample(q, S, n) >= a, summed >= n * u * a), scaled, on_sample)
    unlikely = exp(n * log(coin) - summed) <= _TAIL
    return [
        calculate(
            risk(on_sample(q, S, n) >= a),
            at_most(risk(unlikely), show(implies(on_sample(q, S, n) >= a, unlikely), large), over=SAMPLES),
            at_most(
                _TAIL, sum_tail(one_record, g=fn(x, tilted), c=log(coin), W=_TAIL), why="Markov's inequality"
            ),
            why="the records are independent",
        )
    ]


# From a mean of at least a, with wealth W, the vault states "the truth is at least p". Any search T proposes
# p and a tilt u. Unless they make Chernoff's bound at most W, the vault states 0 instead.
search = variable("T", functions(REAL, REAL, pairs(REAL, REAL)))
_end, _tilt = first(search(a, W)), second(search(a, W))
_CHECKS_OUT = fn([p, u], _CERTIFICATE & (_TAIL <= W))(_end, _tilt)
lower_end = define("lower_end", [n, search, a, W], if_else(_CHECKS_OUT, _end, 0))
_overstated = lower_end(n, search, a, W) > on_population(q, P)


@theorem(
    "A mean that would overstate the truth is rare",
    given=[counting(n)],
    shows=implies(_overstated, risk(on_sample(q, S, n) >= a) <= W),
)
def overstating_is_rare() -> list[Reason]:
    with suppose(_CHECKS_OUT, on_population(q, P) <= _end) as checked:
        return [checked.close(chernoff(p=_end, u=_tilt)), population_value_in_range(), lower_end]


# A statistic with whole values, and the values at which a test rejects.
X, rejects = variable("X", functions(OUTCOME, REAL)), variable("R", functions(REAL, BOOL))
_in_the_tail = forall(i, implies(rejects(i), chance(y, D, X(y) >= i) <= delta))


@theorem(
    "A test that rejects only in tails of at most delta rejects with probability at most delta",
    given=[natural(m), delta >= 0, forall(y, index(X(y), m)), _in_the_tail],
    shows=chance(y, D, rejects(X(y))) <= delta,
)
def nested_tails() -> list[Reason]:
    whole, rejection = at(show(forall(y, index(X(y), m))), y), chance(y, D, rejects(X(y)))

    def below(count: Operand) -> Term:
        return chance(y, D, rejects(X(y)) & (X(y) < count))

    def step(count: Term, _: Theorem) -> list[Reason]:
        first = averaged(
            rejection <= below(count) + chance(y, D, X(y) >= count),
            [(y, D)],
            why="the least value that is rejected has all the others in its tail",
        )
        with suppose(~rejects(count)) as accepted:
            same = accepted.close(averaged(below(count + 1) <= below(count), [(y, D)], whole))
        return [first, same, at(show(_in_the_tail), count)]

    either = by_induction(
        (rejection <= delta) | (below(m) <= 0),
        m,
        base=[averaged(below(0) <= 0, [(y, D)], whole)],
        step=step,
        why="go up through the values until one is rejected",
    )
    return [either, averaged(rejection <= below(m), [(y, D)], whole)]


@theorem(
    "A bet whose mean is at most 1 rarely multiplies its stake by 1/W",
    given=[mean_at_most(y, D, exp(X(y)), 1), W >= 0],
    shows=chance(y, D, exp(-X(y)) <= W) <= W,
)
def markov_for_bets() -> list[Reason]:
    won, mean = exp(-X(y)) <= W, expect(y, D, exp(X(y)))
    below = show(indicator(won) <= W * exp(X(y)), show(equal(exp(-X(y)) * exp(X(y)), 1)))
    return [
        averaged(chance(y, D, won) <= W * mean, [(y, D)], below, why="Markov's inequality"),
        show(W * mean <= W),
    ]


# Two queries, and a bet on each record that the first is above the second by more than c.
rival = variable("q'", QUERY)
BET_IS_ALLOWED = formulas.domain(formulas.log_gain, margin=c, stake=rate)


def winnings(record: Term) -> Term:
    return formulas.log_gain.at(difference=q(record) - rival(record), margin=c, stake=rate)


@theorem(
    "A bet on a gain that is not there rarely wins",
    given=[natural(n), BET_IS_ALLOWED, on_population(q, P) - on_population(rival, P) <= c, W >= 0],
    shows=risk(exp(-total(i, n, winnings(S(i)))) <= W) <= W,
)
def bet_tail() -> list[Reason]:
    factor, summed = 1 + rate * (q(x) - rival(x) - c), total(i, n, winnings(S(i)))
    edge = on_population(q, P) - on_population(rival, P) - c
    plain = show(equal(factor, exp(winnings(x))), show(factor > 0), why="the bet never loses everything")
    mean = split(x, P, exp(winnings(x)), factor, plain)
    fair = show(
        mean_at_most(x, P, exp(winnings(x)), exp(0)),
        mean,
        show(rate * edge <= 0),
        show(equal(exp(0), 1)),
        on_population,
        why="each record multiplies the stake by at most 1 on average",
    )
    moment = means_multiply(fair, g=fn(x, winnings(x)), c=0)
    at_most_1 = show(mean_at_most(S, iid(P, n), exp(summed), 1), moment, show(equal(exp(n * 0), 1)))
    return [markov_for_bets(at_most_1, D=iid(P, n), X=fn(S, summed))]
