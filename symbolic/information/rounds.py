"""One analyst against two mechanisms, of any kind: the divergence grows by one answer's worth a round."""

from typing import Any

from ada_verify.proofs.language import REAL, UNIT, Reason, Theorem, alike, as_test, at, calculate
from ada_verify.proofs.language import distributions, equals, exp, expect, first, fn, for_all, forall
from ada_verify.proofs.language import functions, has_mean, identity, integrable, is_ratio, joint
from ada_verify.proofs.language import mean_at_most, natural, pair, second, show, theorem, total, variable

from ..definitions import kl_at_most, one_round, renyi_at_most, transcript
from ..probability.draws import mean_of_constant, mean_of_joint
from ..variables import QUERY, ROUND, A, alpha, b, j, k, q, r, t
from .chain_rule import kl_adds, moments_multiply, ratios_multiply
from .likelihood import entropy, entropy_is_positive, kl_by_log_ratio, kl_from_entropy, renyi_from_moment
from .likelihood import reweighted, written_out_parts

# The two mechanisms answer q with a draw from M(q) and from M'(q). l(q, r) is the log likelihood ratio at r.
answers, other_answers = (variable(name, functions(QUERY, distributions(REAL))) for name in ("M", "M'"))
answer_loss = variable("l", functions(QUERY, REAL, REAL))
asked, e = variable("B", distributions(QUERY)), variable("e", ROUND)
cost, round_test = variable("f", functions(ROUND, REAL)), variable("phi", functions(ROUND, UNIT))

_each_has_ratio = forall(q, is_ratio(answers(q), other_answers(q), fn(r, exp(answer_loss(q, r)))))
round_loss = fn(e, answer_loss(first(e), second(e)))
whole_loss = fn(t, total(j, k, round_loss(t(j))))
_ROUNDS: dict[str, Any] = {"K": one_round(A, fn(j, answers)), "K'": one_round(A, fn(j, other_answers))}
_RUNS: dict[str, Any] = {"D": transcript(A, fn(j, answers), k), "Q": transcript(A, fn(j, other_answers), k)}


@theorem(
    "The analyst's draw cancels from a round's likelihood ratio",
    given=[_each_has_ratio],
    shows=is_ratio(joint(asked, answers), joint(asked, other_answers), fn(e, exp(round_loss(e)))),
)
def round_ratio() -> list[Reason]:
    tested, weighted = round_test(pair(q, r)), fn(e, round_test(e) * exp(round_loss(e)))
    given_query = expect(r, answers(q), tested)
    one_answer = reweighted(
        at(show(_each_has_ratio), q),
        D=answers(q),
        Q=other_answers(q),
        L=fn(r, exp(answer_loss(q, r))),
        phi=as_test(r, tested),
    )
    each = for_all([q], show(has_mean(r, other_answers(q), weighted(pair(q, r)), given_query), one_answer))
    plain = mean_of_joint(D=asked, F=answers, f=fn(e, round_test(e)), g=fn(q, given_query))
    other = mean_of_joint(each, D=asked, F=other_answers, f=weighted, g=fn(q, given_query))
    by_query = expect(q, asked, expect(r, other_answers(q), weighted(pair(q, r))))
    same = calculate(
        expect(e, joint(asked, other_answers), weighted(e)),
        equals(by_query, other),
        equals(
            expect(q, asked, given_query),
            alike(by_query, expect(q, asked, given_query), each),
            why="only the answer is reweighted",
        ),
        equals(expect(e, joint(asked, answers), round_test(e)), plain),
        why="both rounds draw the query alike",
    )
    goal = integrable(e, joint(asked, other_answers), weighted(e)) & same.conclusion
    return [for_all([round_test], show(goal, other, same)), is_ratio]


def _each_round_has_ratio() -> Theorem:
    return for_all(
        [j, t], round_ratio(B=A(j, t), why="the analyst sees the mechanism only through its answers")
    )


@theorem(
    "The likelihood ratio of two transcripts",
    given=[natural(k), _each_has_ratio],
    shows=is_ratio(*_RUNS.values(), fn(t, exp(whole_loss(t)))),
)
def transcript_ratio() -> list[Reason]:
    return [ratios_multiply(_each_round_has_ratio(), g=round_loss, **_ROUNDS), transcript]


def _whole_ratio() -> Theorem:
    return transcript_ratio(
        why="the transcript's log ratio is the sum of l over its rounds, each a query and an answer"
    )


@theorem(
    "A bound for each query is a bound for the round",
    given=[forall(e, cost(e) >= 0), forall(q, mean_at_most(r, answers(q), cost(pair(q, r)), b))],
    shows=mean_at_most(e, joint(asked, answers), cost(e), b),
)
def any_query() -> list[Reason]:
    return [mean_of_joint(D=asked, F=answers, f=cost, g=fn(q, b)), mean_of_constant(D=asked, c=b)]


_each_answer_is_close = kl_by_log_ratio(answers(q), other_answers(q), answer_loss(q), b)


@theorem(
    "Choosing the query adds no divergence",
    given=[forall(q, _each_answer_is_close)],
    shows=kl_by_log_ratio(joint(asked, answers), joint(asked, other_answers), round_loss, b),
)
def round_kl() -> list[Reason]:
    ratio, small = written_out_parts(at(show(forall(q, _each_answer_is_close)), q))
    cancelled = round_ratio(for_all([q], ratio), why="both rounds draw the query from B, so its draw cancels")
    averaged_over_queries = any_query(
        for_all([e], entropy_is_positive(u=round_loss(e))),
        for_all([q], small),
        M=other_answers,
        f=fn(e, entropy(round_loss(e))),
        why="the round's divergence is the mean over the query of its answer's",
    )
    return [cancelled, averaged_over_queries, kl_by_log_ratio]


@theorem(
    "Each round adds at most one answer's KL divergence",
    given=[natural(k), forall(q, _each_answer_is_close)],
    shows=kl_at_most(*_RUNS.values(), k * b),
)
def transcript_kl() -> list[Reason]:
    one_round_kl = round_kl(
        B=A(j, t),
        why=r"round j is a pair of a query $\omega_1$ and its answer $\omega_2$. After the same transcript "
        "t, the analyst draws the query from the same distribution A(j, t) in both games, so only the answer "
        "differs",
    )
    added = kl_adds(
        for_all([j, t], one_round_kl),
        g=round_loss,
        why="induction on the rounds: by the chain rule, each adds at most b",
        **_ROUNDS,
    )
    whole = show(kl_by_log_ratio(*_RUNS.values(), whole_loss, k * b), added, transcript)
    return [kl_from_entropy(whole, g=whole_loss, b=k * b, why="these runs are the two transcripts", **_RUNS)]


def rounds_add_kl(have_ratio: Theorem, are_small: Theorem, *, why: str = "", **values: Any) -> Theorem:
    """`transcript_kl`, from each answer's likelihood ratio and the bound on its divergence, given apart."""
    goal = kl_by_log_ratio(values["M"](q), values["M'"](q), values["l"](q), values["b"])
    each = show(goal, at(have_ratio, q), at(are_small, q), kl_by_log_ratio)
    return transcript_kl(for_all([q], each), why=why, **values)


@theorem(
    "Each round adds at most one answer's Renyi divergence",
    given=[
        natural(k),
        _each_has_ratio,
        forall(q, mean_at_most(r, other_answers(q), exp(alpha * answer_loss(q, r)), exp((alpha - 1) * b))),
    ],
    shows=renyi_at_most(*_RUNS.values(), alpha, k * b),
)
def rounds_add_renyi() -> list[Reason]:
    one_round_moment = any_query(
        B=A(j, t),
        M=other_answers,
        f=fn(e, exp(alpha * round_loss(e))),
        b=exp((alpha - 1) * b),
        why="whichever query the analyst draws, the round's likelihood ratio has a small moment",
    )
    multiplied = moments_multiply(
        for_all([j, t], one_round_moment),
        g=round_loss,
        b=(alpha - 1) * b,
        K=_ROUNDS["K'"],
        why="the rounds' ratios multiply, and by induction so do the bounds on their moments",
    )
    moment = mean_at_most(t, _RUNS["Q"], exp(alpha * whole_loss(t)), exp((alpha - 1) * (k * b)))
    whole = show(moment, multiplied, identity(k * ((alpha - 1) * b), (alpha - 1) * (k * b)), transcript)
    return [renyi_from_moment(_whole_ratio(), whole, g=whole_loss, b=k * b, **_RUNS)]
