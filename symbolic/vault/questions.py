"""Each of the vault's questions is fair: it risks no more than the wealth that it starts with."""

from ada_verify.proofs.language import BOOL, FALSE, REAL, Lemma, Operand, Reason, Term, at, at_most, averaged
from ada_verify.proofs.language import between, calculate, conjuncts, define, equal, equals, floor, fn
from ada_verify.proofs.language import for_all, forall, functions, implies, index, indicator, natural, show
from ada_verify.proofs.language import suppose, theorem, total, use, variable, written_out

from ..definitions import counting, iid, on_population, on_sample
from ..probability.markov_union_hoeffding import union_bound
from ..probability.sample_means import sample_value_in_range
from ..probability.worst_query import complement, complement_values
from ..variables import SAMPLE, P, S, a, i, j, m, n, p, q, r, s, v
from .blocks import BLOCKS_FIT
from .cells import SHARE, cell_at, cells_in_order, numbered, shares_add_up
from .counting import affordable, later_risks, over_answers
from .definitions import ALL_WIN, BET_SHARE, BET_WINS, BETTER, BETTER_IS_ALLOWED, CELL, CELL_MISLEADS
from .definitions import CELL_SHARE, CLOSING, CLOSING_IS_ALLOWED, CLOSING_WEALTH, EDGES, EXCEEDS
from .definitions import EXCEEDS_IS_ALLOWED, FINAL_END, FINAL_MISS, HIT_IS_ALLOWED, LEVEL_WINS, MEASURE
from .definitions import MEASURE_IS_ALLOWED, NO_GAIN, NOT_ABOVE, OUTRANKS, OUTRANKS_IS_ALLOWED
from .definitions import SOME_FINAL_MISS, G, Q, better, clear, closing, exceeds, final_end, finalists
from .definitions import last_word, measure, misses, on_grid, outranks, reply, share, untrue, yes_or_no
from .ratios import CHOSEN_LEVEL_MISLEADS, NO_RATIO_GAIN, chosen_level_tail, four_bets_tail, level_tail
from .tails import SAMPLES, W, bet_tail, lower_end, nested_tails, overstating_is_rare, risk, search

_pays = affordable(iid(P, n), reply(Q, W), fn(S, untrue(Q, W, S, P)), fn(a, W * share(Q, a)), W)
fair = define("fair", [Q, W, n, P], forall(a, share(Q, a) >= 0) & _pays)
_RULES = [fair, affordable, reply, share, untrue]

# B(a, S) says that the rest of the game goes wrong on the sample S, if it goes on from the answer a.
B = variable("B", functions(REAL, SAMPLE, BOOL))


def _rest_is_paid_for(share_left: Operand) -> Term:
    return later_risks(iid(P, n), S, B, fn(a, W * share_left))


answer, false = variable("f", functions(SAMPLE, REAL)), variable("F", functions(REAL, BOOL))
_rare_if_false = forall(a, implies(false(a), risk(equal(answer(S), a)) <= W * v(a)))
_goes_wrong = risk(false(answer(S)) | B(answer(S), S))


@theorem(
    "Shares that add up to 1 pay for a question, if a false answer is as rare as the wealth that it leaves",
    given=[
        W >= 0,
        natural(m),
        forall(S, index(answer(S) - s, m)),
        total(i, m, v(s + i)) <= 1,
        _rare_if_false,
        _rest_is_paid_for(v(a)),
    ],
    shows=_goes_wrong <= W,
)
def shares_pay() -> list[Reason]:
    wrong = fn([a, S], equal(answer(S), a) & (false(a) | B(a, S)))
    with suppose(false(a)) as is_false:
        if_false = is_false.close(averaged(risk(wrong(a, S)) <= risk(equal(answer(S), a)), SAMPLES))
    with suppose(~false(a)) as is_true:
        if_true = is_true.close(averaged(risk(wrong(a, S)) <= risk(B(a, S)), SAMPLES))
    each = show(
        risk(wrong(a, S)) <= W * v(a),
        if_false,
        if_true,
        at(show(_rare_if_false), a),
        at(show(_rest_is_paid_for(v(a))), a),
        why="a false answer is rare, and after a true one only the rest of the game can go wrong",
    )
    listed = for_all([i], at(for_all([a], each), s + i))
    union = over_answers(listed, D=iid(P, n), f=answer, B=wrong, v=fn(i, W * v(s + i)))
    return [
        calculate(
            _goes_wrong,
            at_most(risk(wrong(answer(S), S)), over=SAMPLES),
            at_most(total(i, m, W * v(s + i)), union, why="the union bound over the answers"),
            equals(W * total(i, m, v(s + i)), over=[(i, m)]),
            at_most(W, why="the shares add up to at most 1"),
            why="add up over the answers",
        )
    ]


_TRUTH, _MEAN = on_population(q, P), on_sample(q, S, n)


@theorem(
    "A cell whose interval misses the truth is as rare as the wealth that it leaves",
    given=[counting(n), MEASURE_IS_ALLOWED, CELL_MISLEADS(a)],
    shows=risk(equal(CELL, a)) <= W * CELL_SHARE,
)
def misleading_cell() -> list[Reason]:
    (low, high), left, opposite = EDGES, W * CELL_SHARE, complement_values()
    inside = show(implies(equal(CELL, a), between(low, _MEAN, high)), why="the mean is between the edges")
    flipped = risk(on_sample(complement(q), S, n) >= 1 - high)
    return [
        averaged(risk(equal(CELL, a)) <= risk(low <= _MEAN), SAMPLES, inside),
        overstating_is_rare(a=low, W=left, why="if the lower end is too high"),
        averaged(risk(equal(CELL, a)) <= flipped, SAMPLES, inside, opposite),
        overstating_is_rare(q=complement(q), a=1 - high, W=left, why="if the upper end is too low"),
        opposite,
        misses,
    ]


@theorem("Measuring is fair", given=[counting(n), W >= 0, MEASURE_IS_ALLOWED], shows=fair(MEASURE, W, n, P))
def measure_is_fair() -> list[Reason]:
    least, most = cell_at(0), cell_at(1)
    cells = most - least + 1
    ordered = [cells_in_order(sample_value_in_range(), a=u, b=w) for u, w in ((0, _MEAN), (_MEAN, 1))]
    few = numbered(*ordered, a=CELL, s=least, b=most, why="only the cells that meet [0, 1] can occur")
    added_up = shares_add_up(few, *ordered, m=cells, s=least, why="their shares telescope")
    with suppose(CELL_MISLEADS(a), each=[a]) as scope:
        rare = scope.close(misleading_cell(why="Chernoff's bound, on the one side where the interval misses"))
    with suppose(_rest_is_paid_for(CELL_SHARE), each=[B]) as scope:
        listed = for_all([S], show(index(CELL - least, cells), few))
        parts = {"f": fn(S, CELL), "F": CELL_MISLEADS, "v": SHARE, "m": cells, "s": least}
        paid = scope.close(shares_pay(listed, few, added_up, rare, why="", **parts))
    return [paid, show(forall(a, CELL_SHARE >= 0)), measure, *_RULES]


# With the wealth W, a question says yes on the samples where E holds, and a yes is false of P if F holds.
says_yes, is_false = variable("E", functions(REAL, SAMPLE, BOOL)), variable("F", functions(P.sort, BOOL))


@theorem(
    "A yes or a no is fair, if a false yes is as rare as the wealth that it leaves",
    given=[W >= 0, HIT_IS_ALLOWED, implies(is_false(P), risk(says_yes(W, S)) <= W * p)],
    shows=fair(yes_or_no(says_yes(W, S), is_false(P)), W, n, P),
)
def yes_or_no_is_fair() -> list[Reason]:
    yes = says_yes(W, S)
    wrong = risk((yes & is_false(P)) | B(indicator(yes), S))
    with suppose(_rest_is_paid_for(BET_SHARE), each=[B]) as scope:
        after_no, after_yes = (at(scope.supposed, value) for value in (0, 1))
        with suppose(is_false(P)) as falsely:
            if_false = calculate(
                wrong,
                at_most(risk(yes) + risk(B(0, S)), over=SAMPLES, why="a yes is false at once"),
                at_most(W * p + W * (1 - p), after_no, why="and it is rare"),
                equals(W),
                why="if a yes would be false",
            )
        with suppose(~is_false(P)) as truly:
            if_true = calculate(
                wrong,
                at_most(risk(B(1, S)) + risk(B(0, S)), over=SAMPLES, why="neither answer is false"),
                at_most(W * p + W * (1 - p), after_yes, after_no),
                equals(W),
                why="if it would be true",
            )
        paid = scope.close(show(wrong <= W, falsely.close(if_false), truly.close(if_true)))
    return [paid, show(forall(a, BET_SHARE >= 0)), *_RULES]


def _by_its_bets(question: Term, name: Term, wins: Term, false: Term, tail: Lemma, why: str) -> list[Reason]:
    """Why a question is fair whose yes needs `wins`, which `tail` shows to be rare if a yes is false."""
    with suppose(false) as scope:
        needed = averaged(risk(wins & clear(S)) <= risk(wins), SAMPLES)
        rare = tail(show(W * p >= 0), W=W * p, why=why)
        rare = scope.close(show(risk(wins & clear(S)) <= W * p, needed, rare))
    is_fair = yes_or_no_is_fair(rare, E=fn([W, S], wins & clear(S)), F=fn(P, false))
    return [show(fair(question, W, n, P), is_fair, name)]


@theorem("Comparing is fair", given=[counting(n), W >= 0, BETTER_IS_ALLOWED], shows=fair(BETTER, W, n, P))
def better_is_fair() -> list[Reason]:
    return _by_its_bets(
        BETTER, better, BET_WINS, NO_GAIN, bet_tail, "if there is no gain, the bet rarely wins"
    )


@theorem("Bounding a ratio is fair", given=[W >= 0, EXCEEDS_IS_ALLOWED], shows=fair(EXCEEDS, W, n, P))
def exceeds_is_fair() -> list[Reason]:
    why = "if the ratio is not above the level, the bet rarely wins"
    return _by_its_bets(EXCEEDS, exceeds, LEVEL_WINS, NOT_ABOVE, level_tail, why)


@theorem("Comparing two ratios is fair", given=[W >= 0, OUTRANKS_IS_ALLOWED], shows=fair(OUTRANKS, W, n, P))
def outranks_is_fair() -> list[Reason]:
    why = "if there is no gain, the four bets rarely all win"
    return _by_its_bets(OUTRANKS, outranks, ALL_WIN, NO_RATIO_GAIN, four_bets_tail, why)


goes_wrong = variable("F", functions(P.sort, REAL, SAMPLE, BOOL))


@theorem(
    "A last word is fair, if it is false with probability at most the wealth",
    given=[risk(goes_wrong(P, W, S)) <= W],
    shows=fair(last_word(goes_wrong(P, W, S)), W, n, P),
)
def last_word_is_fair() -> list[Reason]:
    false = goes_wrong(P, W, S)
    with suppose(_rest_is_paid_for(0), each=[B]) as scope:
        either = averaged(risk(false | B(0, S)) <= risk(false) + risk(B(0, S)), SAMPLES)
        paid = show(risk(false | B(0, S)) <= W, either, at(scope.supposed, 0), why="no wealth is left")
    return [scope.close(paid), *_RULES]


def as_last_word(question: Term, name: Term, false: Term, rare: Reason) -> list[Reason]:
    return [show(fair(question, W, n, P), last_word_is_fair(rare, F=fn([P, W, S], false)), name)]


@theorem("A ratio's last bound is fair", given=[W >= 0, BLOCKS_FIT], shows=fair(FINAL_END, W, n, P))
def final_end_is_fair() -> list[Reason]:
    return as_last_word(FINAL_END, final_end, CHOSEN_LEVEL_MISLEADS, chosen_level_tail())


@theorem(
    "A fair question is answered falsely with probability at most the wealth",
    given=[W >= 0, fair(Q, W, n, P)],
    shows=risk(untrue(Q, W, S, P)) <= W,
)
def fair_is_rarely_false() -> list[Reason]:
    shares, pays = conjuncts(written_out(show(fair(Q, W, n, P)), fair, affordable))
    nothing = averaged(risk(FALSE) <= 0, SAMPLES)
    covered = for_all([a], show(risk(FALSE) <= W * share(Q, a), nothing, at(shares, a)))
    whole = use(at(pays, fn([a, S], FALSE)), covered, why="let nothing go wrong afterwards")
    return [whole, averaged(risk(untrue(Q, W, S, P)) <= whole.conclusion.args[0], SAMPLES)]


def _too_high(edge: Term) -> Term:
    return lower_end(n, search, edge, W) > _TRUTH


@theorem(
    "A lower end from the sample's own mean is rarely too high",
    given=[counting(n), counting(G), W >= 0],
    shows=risk(_too_high(on_grid(_MEAN))) <= W,
)
def own_mean() -> list[Reason]:
    steps = floor(G * _MEAN)
    listed = for_all([S], show(index(steps, G + 1), show(between(0, G * _MEAN, G), sample_value_in_range())))
    reaches = show(implies(i <= G * _MEAN, i / G <= _MEAN))
    tail = show(
        implies(_too_high(i / G), risk(steps >= i) <= W),
        averaged(risk(steps >= i) <= risk(i / G <= _MEAN), SAMPLES, reaches),
        overstating_is_rare(a=i / G),
        why="each point of the grid that would overstate the truth is rarely reached",
    )
    rejected = fn(i, _too_high(i / G))
    return [
        nested_tails(listed, for_all([i], tail), D=iid(P, n), X=fn(S, steps), R=rejected, m=G + 1, delta=W)
    ]


@theorem("Closing is fair", given=[counting(n), W >= 0, CLOSING_IS_ALLOWED], shows=fair(CLOSING, W, n, P))
def closing_is_fair() -> list[Reason]:
    tails = [own_mean(show(CLOSING_WEALTH >= 0), q=query, W=CLOSING_WEALTH) for query in (q, complement(q))]
    low, high = (tail.conclusion.args[0] for tail in tails)
    either = averaged(risk(FINAL_MISS(q)) <= low + high, SAMPLES, complement_values(), misses)
    one = show(risk(FINAL_MISS(q)) <= 2 * CLOSING_WEALTH, either, *tails, why="an interval has two ends")
    missed = FINAL_MISS(finalists(j))
    union = union_bound(D=iid(P, n), k=r, E=fn([j, S], missed))
    rare = calculate(
        risk(SOME_FINAL_MISS),
        at_most(total(j, r, risk(missed)), union),
        at_most(W, at(for_all([q], one), finalists(j)), over=[(j, r)]),
        why="the union bound over the r queries",
    )
    return as_last_word(CLOSING, closing, SOME_FINAL_MISS, rare)
