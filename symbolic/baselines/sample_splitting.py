"""Sample splitting: each query is answered from records that no earlier answer has touched."""

from fractions import Fraction

from ada_verify import bounds
from ada_verify.proofs.language import Claim, Operand, Point, Reason, Term, Theorem, alike, averaged, bind
from ada_verify.proofs.language import by_induction, certain, define, equal, floor, fn, for_all, implies
from ada_verify.proofs.language import index, indicator, laws, natural, nested, recursion, restated, show
from ada_verify.proofs.language import suppose, theorem, transitivity, use

from ..definitions import both_draws, counting, gap, max_error, maximum, on_sample, overall, process
from ..definitions import transcript, update
from ..probability.azuma import records_from
from ..probability.concentration import unread_block, width_suffices
from ..probability.worst_query import one_more_error
from ..sources import LECTURE
from ..variables import A, P, S, alpha, b, beta, i, j, k, m, n, q, t, z

# In round j, answer with the mean over block j: the b records from position j b on.
splitting = define("splitting", [S, b], fn([j, q], certain(on_sample(q, records_from(S, j * b), b))))


def _played(rounds: Operand, sample: Term = S) -> Term:
    return transcript(A, splitting(sample, b), rounds)


def _next_round(rounds: Operand, sample: Term = S) -> Theorem:
    return recursion(_played(rounds, sample), transcript, process)


def _failure(rounds: Operand) -> Term:
    return indicator(max_error(t, rounds, P) > alpha)


def _fails_within(rounds: Operand) -> Term:
    return overall(fn(S, _played(rounds)), t, _failure(rounds))


@theorem(
    "The first m rounds read only the first m blocks",
    given=[natural(m), b >= 0, i >= m * b],
    shows=equal(_played(m, update(S, i, z)), _played(m)),
)
def later_records_are_unread() -> list[Reason]:
    other = update(S, i, z)

    def step(r: Term, earlier: Theorem) -> list[Reason]:
        with suppose(i >= (r + 1) * b) as later:
            beyond = show(i >= r * b + b)
            answers = alike(
                splitting(other, b, r),
                splitting(S, b, r),
                beyond,
                splitting,
                on_sample,
                records_from,
                update,
                why="the record lies beyond this round's block",
            )
            so_far = show(equal(_played(r, other), _played(r)), earlier, beyond)
            rounds = _next_round(r + 1, other), _next_round(r + 1)
            same = alike(*(equation.conclusion.args[1] for equation in rounds), answers, so_far)
            return [later.close(show(equal(_played(r + 1, other), _played(r + 1)), *rounds, same))]

    goal = implies(i >= m * b, equal(_played(m, other), _played(m)))
    return [
        by_induction(
            goal, m, base=[_next_round(0, other), _next_round(0)], step=step, why="induction on the rounds"
        )
    ]


_TAIL = bounds.hoeffding_tail.at(n=b)


@theorem(
    "Each round adds one of Hoeffding's tails",
    given=[natural(n), natural(m), counting(b), (m + 1) * b <= n, alpha >= 0],
    shows=_fails_within(m + 1) <= _fails_within(m) + _TAIL,
)
def one_more_round() -> list[Reason]:
    asked = fn(S, bind(t, _played(m), A(m, t)))
    with suppose(index(i, b), each=[S, i, z]) as scope:
        so_far = later_records_are_unread(i=m * b + i)
        unread = scope.close(alike(asked(update(S, m * b + i, z)), asked(S), so_far))
    start = show(natural(m * b), use(laws.INTEGERS_FORM_A_RING, a=m))
    fresh = unread_block(
        unread, start, T=asked, f=fn(q, q), s=m * b, why="this round's query has not read this round's block"
    )
    this_round = nested(fresh.conclusion.args[0])

    answer = on_sample(q, records_from(S, m * b), b)
    answered = show(equal(splitting(S, b, m), fn(q, certain(answer))), splitting)
    last = restated(_next_round(m + 1), answered)
    opened = alike(
        _fails_within(m + 1), overall(fn(S, last.conclusion.args[1]), t, _failure(m + 1)), for_all([S], last)
    )
    all_rounds = transitivity(opened, nested(opened.conclusion.args[1]))
    union = averaged(
        all_rounds.conclusion.args[1] <= _fails_within(m) + this_round.conclusion.args[1],
        [*both_draws(fn(S, _played(m)), t), (q, A(m, t))],
        one_more_error(k=m, r=answer),
        gap,
        why="the union bound",
    )
    return [all_rounds, union, this_round, fresh]


@theorem(
    "Sample splitting with blocks of any size",
    given=[natural(n), natural(k), counting(b), k * b <= n, alpha >= 0],
    shows=_fails_within(k) <= k * _TAIL,
)
def any_blocks() -> list[Reason]:
    def step(r: Term, earlier: Theorem) -> list[Reason]:
        with suppose((r + 1) * b <= n) as fits:
            before = show(_fails_within(r) <= r * _TAIL, earlier, show(r * b <= n))
            return [fits.close(show(_fails_within(r + 1) <= (r + 1) * _TAIL, before, one_more_round(m=r)))]

    no_error = recursion(max_error(t, 0, P), max_error, maximum)
    none = averaged(_fails_within(0) <= 0, both_draws(fn(S, _played(0)), t), no_error)
    goal = implies(k * b <= n, _fails_within(k) <= k * _TAIL)
    return [by_induction(goal, k, base=[none], step=step, why="induction on the rounds")]


_SIZE, _WIDTH = floor(n / k), bounds.splitting_error.at()
_EXAMPLE: Point = {n: 1000, k: 10, beta: Fraction(1, 20)}
_GIVEN = [natural(n), counting(k), n >= k, beta > 0, beta <= 1]


@theorem(
    "Sample splitting is accurate against any analyst",
    given=_GIVEN,
    shows=fn([b, alpha], _fails_within(k))(_SIZE, _WIDTH) <= beta,
    example=_EXAMPLE,
)
def splitting_is_accurate() -> list[Reason]:
    whole = show(counting(_SIZE), show(n / k >= 1))
    fits = show(k * _SIZE <= n, why="k blocks of this size fit in the sample")
    width = width_suffices(whole, n=_SIZE)
    return [width, any_blocks(whole, fits, width, b=_SIZE, alpha=_WIDTH)]


SAMPLE_SPLITTING = Claim(
    "sample-splitting",
    "Sample splitting",
    [splitting_is_accurate],
    source=LECTURE,
    comment="The lecture's bound has no failure probability. This one adds it, and rounds blocks down.",
    idea="Each query is answered from a block of records that no earlier answer has read. So the query is "
    "independent of its block, and Hoeffding's inequality applies as if it had been fixed. The union bound "
    "adds up the k rounds.",
    key_lemmas=[one_more_round],
)
