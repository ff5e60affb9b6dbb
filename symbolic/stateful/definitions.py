"""What a statement about a mechanism with hidden state is built from. Nothing here is assumed."""

from ada_verify.proofs.language import REAL, Operand, Term, any_sort, arbitrary, bind, define, density
from ada_verify.proofs.language import distributions, exp, expect, first, fn, forall, functions, image
from ada_verify.proofs.language import implies, index, iterate, joint, normal, pair, pairs, second, variable

from ..definitions import close, on_sample, update
from ..variables import D, Q, S, T, a, alpha, b, c, delta, epsilon, i, j, k, m, n, q, r, rho, test, u, y, z

STATE, ASKED, ANSWER = map(any_sort, ["state", "asked", "answer"])
EXCHANGES = functions(REAL, pairs(ASKED, ANSWER))

# A mechanism draws its first state from `start`. In state s it draws, for the query q, its next state and
# its answer from M(s, q). The analyst sees the queries and answers, and never the state.
state, asked = variable("s", STATE), variable("q", ASKED)
reply, position = variable("o", pairs(STATE, ANSWER)), variable("e", pairs(STATE, EXCHANGES))
start = variable("start", distributions(STATE))
M = variable("M", functions(STATE, ASKED, distributions(reply.sort)))
A = variable("A", functions(REAL, EXCHANGES, distributions(ASKED)))
_so_far = variable("D", distributions(position.sort))

OPENING = fn(state, pair(state, arbitrary(EXCHANGES)))


def recorded(count: Term, before: Term) -> Term:
    """Keeps a reply's state, and writes the query and the answer into the transcript at this round."""
    return fn(reply, pair(first(reply), update(second(before), count, pair(asked, second(reply)))))


def next_round(mechanism: Term, count: Term, before: Term) -> Term:
    """The analyst draws a query from the transcript so far, and the mechanism replies from its state."""
    replies = mechanism(first(before), asked)
    return bind(asked, A(count, second(before)), image(replies, recorded(count, before)))


# The state and the transcript after k rounds, and the transcript alone.
play = define(
    "stateful_play",
    [A, start, M, k],
    iterate(k, image(start, OPENING), fn([j, _so_far], bind(position, _so_far, next_round(M, j, position)))),
)
dialogue = define("dialogue", [A, start, M, k], image(play(A, start, M, k), fn(position, second(position))))

# Noise of scale b is b times a standard draw.
LAPLACE_DENSITY = fn(r, exp(-abs(r)) / 2)
laplace_noise = define("laplace_noise", [b], image(density(LAPLACE_DENSITY), fn(r, b * r)))
normal_noise = define("normal_noise", [b], image(normal(0, 1), fn(r, b * r)))

other_draw = variable("E", distributions(any_sort("later")))
independent = define("independent_draws", [D, other_draw], joint(D, fn(y, other_draw)))

# The query's mean over the records a, a + 1, ..., b - 1.
on_block = define("on_block", [q, S, a, b], on_sample(q, fn(j, S(a + j)), b - a))

# The Renyi divergence of order alpha is at most b. Where the likelihood ratio L exists, the left side is
# largest at exp(g) = L, where it is the mean of L^alpha. So this form needs no ratio, and loses nothing
# (Nguyen, Wainwright and Jordan 2010). Every bounded function g is u + c phi for some test phi.
_bounded = u + c * test(y)
renyi_close = define(
    "renyi_close",
    [D, Q, alpha, b],
    forall(
        [test, u, c],
        alpha * expect(y, D, exp((alpha - 1) * _bounded)) - (alpha - 1) * expect(y, Q, exp(alpha * _bounded))
        <= exp((alpha - 1) * b),
    ),
)


def at_every_order(one: Term, other: Term, budget: Term) -> Term:
    return forall(alpha, implies(alpha > 1, renyi_close(one, other, alpha, alpha * budget)))


def on_protected(public: Operand, proposition: Term) -> Term:
    """For every sample S, every position i from `public` on, and every record z."""
    return forall([S, i, z], implies(index(i, n) & (i >= public), proposition))


# Differential privacy, and zero-concentrated privacy, for the records from position m on.
_runs = T(S), T(update(S, i, z))
private_from = define(
    "private_from", [T, n, m, epsilon, delta], on_protected(m, close(*_runs, epsilon, delta))
)
concentrated_from = define("concentrated_from", [T, n, m, rho], on_protected(m, at_every_order(*_runs, rho)))
