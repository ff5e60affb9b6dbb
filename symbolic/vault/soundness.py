"""The vault: everything that it ever states is true."""

from fractions import Fraction

from ada_verify.proofs.language import Claim, Lemma, Operand, Reason, alike, arbitrary, at, at_most, averaged
from ada_verify.proofs.language import calculate, conjuncts, equal, exists, expect, fn, for_all, forall
from ada_verify.proofs.language import functions, if_else, index, natural, show, suppose, theorem, total
from ada_verify.proofs.language import variable, written_out

from ..definitions import counting, iid
from ..probability.markov_union_hoeffding import union_bound
from ..sources import OURS
from ..variables import OUTCOME, QUERY, D, P, S, a, beta, j, k, n, r, v, y
from .counting import affordable, within_budget
from .definitions import ANSWER, ANSWERS, EACH_IS_SINGLE, ERRS, FOLLOWS, KINDS, PART_ERRS, SEVERAL, TOGETHER
from .definitions import TOGETHER_IS_ALLOWED, A, Kind, Q, asked, held, here, history, is_question, is_single
from .definitions import measure, opening, parts, share, together, vault_errs
from .pairs import ratio_of_pairs
from .questions import as_last_word, better_is_fair, closing_is_fair, exceeds_is_fair, fair
from .questions import fair_is_rarely_false, final_end_is_fair, measure_is_fair, outranks_is_fair, shares_pay
from .questions import yes_or_no_is_fair
from .ratios import some_bet_has_no_edge
from .tails import W, chernoff, risk, search


def _of_no_kind(kinds: list[Kind], lemmas: list[Lemma]) -> list[Reason]:
    """Where Q is supposed not to be fair, it is of none of these kinds, since their lemmas show them fair."""
    reasons: list[Reason] = []
    for (chosen, allowed, question), lemma in zip(kinds, lemmas, strict=True):
        with suppose(allowed) as scope:
            is_fair = scope.close(lemma())
        reasons.append(for_all(chosen, show(~(allowed & equal(Q, question)), is_fair)))
    return reasons


@theorem(
    "Every single question is fair", given=[counting(n), W >= 0, is_single(Q, n)], shows=fair(Q, W, n, P)
)
def singles_are_fair() -> list[Reason]:
    lemmas = [
        measure_is_fair,
        better_is_fair,
        closing_is_fair,
        exceeds_is_fair,
        outranks_is_fair,
        final_end_is_fair,
    ]
    with suppose(~fair(Q, W, n, P)) as unfair:
        return [unfair.close(show(~is_single(Q, n), *_of_no_kind(KINDS, lemmas), is_single))]


@theorem(
    "Questions that share out the wealth are fair together",
    given=[counting(n), W >= 0, TOGETHER_IS_ALLOWED],
    shows=fair(TOGETHER, W, n, P),
)
def together_is_fair() -> list[Reason]:
    some_errs = exists(j, index(j, r) & PART_ERRS)
    with suppose(index(j, r), each=[j]) as scope:
        single = at(show(EACH_IS_SINGLE), j)
        funded = show(W * v(j) >= 0, single)
        is_fair = singles_are_fair(single, funded, Q=parts(j), W=W * v(j))
        each = scope.close(fair_is_rarely_false(funded, is_fair, Q=parts(j), W=W * v(j)))
    rare = calculate(
        risk(some_errs),
        at_most(total(j, r, risk(PART_ERRS)), union_bound(D=iid(P, n), k=r, E=fn([j, S], PART_ERRS))),
        at_most(W * total(j, r, v(j)), each, over=[(j, r)], why="each question is fair"),
        at_most(W, why="the parts add up to at most 1"),
        why="the union bound over the r questions",
    )
    return as_last_word(TOGETHER, together, some_errs, rare)


@theorem(
    "Every question that the vault takes is fair",
    given=[counting(n), W >= 0, is_question(Q, n)],
    shows=fair(Q, W, n, P),
)
def questions_are_fair() -> list[Reason]:
    with suppose(is_single(Q, n)) as single:
        if_single = single.close(singles_are_fair())
    with suppose(~fair(Q, W, n, P)) as unfair:
        not_several = _of_no_kind([SEVERAL], [together_is_fair])
        return [unfair.close(show(~is_question(Q, n), if_single, *not_several, is_question))]


t = variable("t", ANSWERS)
_asks_questions = forall([j, t], is_question(A(j, t), n))


@theorem(
    "The vault is sound against an analyst without coins",
    given=[counting(n), natural(k), beta >= 0, _asks_questions],
    shows=risk(vault_errs(A, S, P, beta, k)) <= beta,
)
def sound_without_coins() -> list[Reason]:
    question, wealth = asked(A, here), held(here)
    budget = fn([r, here], if_else(wealth >= 0, wealth, 1))  # No game reaches a negative wealth.
    left, kept = fn(a, budget(r, FOLLOWS(here, a))), wealth * share(question, a)
    with suppose(natural(r) & (budget(r + 1, here) < 1), each=[r, here]) as scope:
        allowed = at(show(_asks_questions), *history(here))
        is_fair = questions_are_fair(allowed, Q=question, W=wealth, why="every question is fair")
        shares, pays = conjuncts(written_out(is_fair, fair))
        is_kept = for_all([a], show(equal(left(a), kept), show(kept >= 0, at(shares, a))))
        goal = affordable(iid(P, n), ANSWER(here), ERRS(here), left, budget(r + 1, here))
        each = scope.close(show(goal, pays, alike(goal, pays.conclusion, is_kept)))
    whole = within_budget(each, x=opening(beta), D=iid(P, n), f=ANSWER, F=ERRS, N=FOLLOWS, V=budget)
    return [
        show(risk(vault_errs(A, S, P, beta, k)) <= beta, whole, vault_errs, why="the budget is the wealth")
    ]


# An analyst who measures the same thing for ever shows that the hypotheses can be met.
_CHOICES: list[Operand] = [
    arbitrary(QUERY),
    Fraction(1, 2),
    Fraction(1, 10),
    Fraction(1, 3),
    arbitrary(search.sort),
]
_EXAMPLE = measure(100, *_CHOICES)


def _example_is_a_question() -> list[Reason]:
    chosen, allowed, question = KINDS[0]
    with suppose(fn([Q, n], forall(chosen, ~(allowed & equal(Q, question))))(_EXAMPLE, 100)) as no_choice:
        refuted = no_choice.close(at(no_choice.supposed, *_CHOICES))
    return [show(is_question(_EXAMPLE, 100), show(is_single(_EXAMPLE, 100), refuted, is_single), is_question)]


# The outcome y is all else that the analyst knows: coins, training data and the open half.
analysts = variable("A", functions(OUTCOME, A.sort))
_all_ask_questions = forall([y, j, t], is_question(analysts(y, j, t), n))
_is_sound = expect(y, D, risk(vault_errs(analysts(y), S, P, beta, k))) <= beta


@theorem(
    "With probability 1 - beta, everything that the vault ever states is true",
    given=[counting(n), natural(k), beta >= 0, _all_ask_questions],
    shows=_is_sound,
    example={n: 100, k: 1000, beta: Fraction(1, 20), analysts: fn([y, j, t], _EXAMPLE)},
    aside=_example_is_a_question,
)
def vault_is_sound() -> list[Reason]:
    each = sound_without_coins(at(show(_all_ask_questions), y), A=analysts(y))
    return [averaged(_is_sound, [(y, D)], each, why="fix y, which is independent of the vault's rows")]


VAULT_SOUND = Claim(
    "vault-sound",
    "The vault is sound",
    [vault_is_sound, ratio_of_pairs],
    source=OURS,
    comment="The bound does not depend on the number of rounds k. The analyst chooses every guess, radius, "
    "stake and share, so the theorem covers any policy. Ratios such as F1 are bounded and compared by bets. "
    "For AUC the bets are on blocks of records, whose ratio the second theorem shows to be the AUC. "
    "The parts are known: description length, guess and check, and tests by betting.",
    idea=r"The vault starts with wealth $\beta$, and each answer keeps a share of it, where the shares of a "
    "question's answers add up to at most 1. An answer states only what would make that answer as rare as "
    "the wealth left after it, were the statement false. So by induction on the rounds that remain, play "
    "from any position goes wrong with probability at most the wealth there. That probability is over all "
    "samples, whether or not they lead to the position, so nothing is ever conditioned on.",
    key_lemmas=[
        sound_without_coins,
        within_budget,
        shares_pay,
        chernoff,
        measure_is_fair,
        yes_or_no_is_fair,
        some_bet_has_no_edge,
        closing_is_fair,
    ],
)
