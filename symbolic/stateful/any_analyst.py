"""An invariant that every round keeps hides a whole dialogue, from any analyst."""

from ada_verify.proofs.language import BOOL, REAL, Operand, Reason, Term, Theorem, alike, at, bind
from ada_verify.proofs.language import by_induction, distributions, equal, first, fn, for_all, forall
from ada_verify.proofs.language import functions, image, implies, index, natural, recursion, second, show
from ada_verify.proofs.language import Claim, suppose, theorem, use, variable

from ..variables import c, j, k, p, w
from .alignments import B, after_shared_draw, aligned, hidden, in_both, in_sequence, left, primed, shareable
from .alignments import by_one_move, made_equal, pure, pure_shares, through_functions
from .blocks import block_mean
from .definitions import ASKED, OPENING, STATE, A, M, asked, dialogue, next_round, play, position, recorded
from .definitions import reply, start, state
from .guarantees import close_from_pure
from .noise import concentrated_laplace, concentrated_normal, pure_laplace
from .rounds import by_labels, by_one_shift, one_label, two_moves

# I(j, s, s', w) relates the states of the two runs after j rounds, and what is left of the budget.
invariant = variable("I", functions(REAL, STATE, STATE, REAL, BOOL))
start2, M2, state2, position2 = map(primed, [start, M, state, position])
choice = variable("E", distributions(ASKED))


def agree(related: Term, one: Term) -> Term:
    """Of two pairs of a state and a view: the analyst sees the same and the states are related."""
    other = primed(one)
    return fn([one, other, left], equal(second(one), second(other)) & related(first(one), first(other), left))


_QUERIES_ARE_FREE = forall(choice, shareable(B, choice))
_STARTS = aligned(B, start, start2, invariant(0), c)
_replies = aligned(B, M(state, asked), M2(state2, asked), agree(invariant(j + 1), reply), w)
_ROUNDS = forall(
    [j, state, state2, w, asked], implies(index(j, k) & invariant(j, state, state2, w), _replies)
)
_ENDS = forall([state, state2, w], implies(invariant(k, state, state2, w), w >= 0))


def _plays(count: Operand) -> tuple[Term, Term]:
    return play(A, start, M, count), play(A, start2, M2, count)


def _in_step(count: Operand) -> Term:
    return aligned(B, *_plays(count), agree(invariant(count), position), c)


@theorem(
    "One more round keeps two plays aligned",
    given=[index(p, k), _QUERIES_ARE_FREE, _ROUNDS, _in_step(p)],
    shows=_in_step(p + 1),
)
def one_more_round() -> list[Reason]:
    before, after = agree(invariant(p), position), agree(invariant(p + 1), position)
    states, record = (first(position), first(position2)), recorded(p, position)
    replies = M(states[0], asked), M2(states[1], asked)
    with suppose(before(position, position2, w), each=[position, position2, w]) as related:
        answered = through_functions(
            use(at(show(_ROUNDS), p, *states, w, asked)),
            R=agree(invariant(p + 1), reply),
            Q=after,
            c=w,
            why="whatever the query, both runs give the same answer",
            **in_both(D=replies, G=(record, record)),
        )
        one, other = (fn(asked, image(each, record)) for each in replies)
        chosen = after_shared_draw(
            at(show(_QUERIES_ARE_FREE), A(p, second(position))),
            for_all([asked], answered),
            D=A(p, second(position)),
            Q=after,
            c=w,
            why="the analyst has seen the same in both runs, so they can share her draw",
            **in_both(F=(one, other)),
        )
        rounds = next_round(M, p, position), next_round(M2, p, position2)
        same = alike(bind(asked, A(p, second(position)), other(asked)), rounds[1])
        each = related.close(show(aligned(B, *rounds, after, w), chosen, same))
    following = fn(position, rounds[0]), fn(position2, rounds[1])
    whole = in_sequence(each, R=before, Q=after, **in_both(D=_plays(p), F=following))
    return [whole, *(recursion(run, play) for run in _plays(p + 1))]


# An example: with no rounds to play, and the same start in both runs, the hypotheses hold.
_UNSPENT = fn([j, state, state2, w], w >= 0)


def _no_rounds() -> list[Reason]:
    same_start = by_one_move(
        pure_shares(D=start), B=pure, D=start, R=_UNSPENT(0), move=fn(state, state), c=0, w=0
    )
    return [same_start, for_all([choice], pure_shares(D=choice))]


@theorem(
    "An invariant that each round can keep hides the whole dialogue, from any analyst",
    given=[natural(k), _QUERIES_ARE_FREE, _STARTS, _ROUNDS, _ENDS],
    shows=hidden(B, dialogue(A, start, M, k), dialogue(A, start2, M2, k), c),
    example={B: pure, k: 0, start2: start, invariant: _UNSPENT, c: 0},
    aside=_no_rounds,
)
def any_analyst() -> list[Reason]:
    def step(count: Term, _: Theorem) -> list[Reason]:
        with suppose(count + 1 <= k) as in_time:
            return [in_time.close(one_more_round(p=count))]

    opened = through_functions(
        R=invariant(0), Q=agree(invariant(0), position), **in_both(D=(start, start2), G=(OPENING, OPENING))
    )
    base = [opened, *(recursion(run, play) for run in _plays(0))]
    with suppose(natural(p), each=[p]) as scope:
        goal = implies(p <= k, _in_step(p))
        every = scope.close(by_induction(goal, p, base=base, step=step, why="induction on the rounds"))
    last, equal_within_budget, seen = (
        agree(invariant(k), position),
        made_equal(dialogue(A, start, M, k)),
        fn(position, second(position)),
    )
    with suppose(last(position, position2, w), each=[position, position2, w]) as related:
        within = at(show(_ENDS), first(position), first(position2), w)
        each = related.close(show(equal_within_budget(seen(position), seen(position2), w), within))
    forgotten = through_functions(
        use(use(at(every, k))),
        each,
        R=last,
        Q=equal_within_budget,
        why="forget the states",
        **in_both(D=_plays(k), G=(seen, seen)),
    )
    return [forgotten, dialogue]


ALIGNMENT = Claim(
    "alignment",
    "Shifting a mechanism's noise proves it private, against any analyst",
    [
        any_analyst,
        by_one_shift,
        one_label,
        by_labels,
        two_moves,
        pure_laplace,
        concentrated_normal,
        concentrated_laplace,
        block_mean,
        close_from_pure,
    ],
    "After the randomness alignments of Zhang and Kifer (2017)",
    "These are the rules from which ada-verify verify builds each of its theorems. The mechanism may "
    "keep a hidden state, and its answers may be of any kind.",
    idea="Run the mechanism on two neighbouring samples, and shift the second run's noise so that it gives "
    "the first run's answer. Each shift has a price, which is paid from a budget. The analyst sees the same "
    "in both runs, so she asks the same next query. By induction the whole transcripts agree, provided "
    "that an invariant keeps the budget from running out.",
    key_lemmas=[one_more_round],
)
