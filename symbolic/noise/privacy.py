"""Differential privacy for any additive noise, from the log likelihood ratio l(a, b, r) of one answer."""

from typing import Any

from ada_verify import bounds
from ada_verify.proofs.language import Reason, Term, Theorem, at, averaged, derivative, differentiated, equal
from ada_verify.proofs.language import exp, expect, first, fn, for_all, forall, identity, implies, index
from ada_verify.proofs.language import is_ratio, log, mean_at_most, note, second, sentence, show, sqrt
from ada_verify.proofs.language import stationary_point, suppose, theorem, total, use, where

from ..definitions import close, counting, on_neighbours, on_sample, private, renyi_at_most
from ..information.likelihood import epsilon_from_renyi, reweighted
from ..information.rounds import rounds_add_renyi, transcript_ratio
from ..probability.sample_means import neighbour, sensitivity
from ..variables import (
    D,
    Q,
    S,
    T,
    a,
    alpha,
    b,
    c,
    delta,
    epsilon,
    g,
    i,
    j,
    k,
    n,
    q,
    r,
    rho,
    t,
    test,
    u,
    w,
    y,
    z,
)
from .any_noise import N, has_ratio, log_ratio, with_noise

_run = with_noise(N)
_means = on_sample(q, S, n), on_sample(q, neighbour, n)
_ON_NEIGHBOURS: dict[str, Any] = {
    "M": fn(q, N(_means[0])),
    "M'": fn(q, N(_means[1])),
    "l": fn(q, log_ratio(*_means)),
}
_at_every_order = forall(
    alpha, implies(alpha > 1, on_neighbours(renyi_at_most(T(S), T(neighbour), alpha, alpha * rho)))
)


@theorem(
    "The best epsilon that the Renyi divergences give",
    given=[rho > 0, delta > 0, delta < 1, _at_every_order],
    shows=private(T, n, bounds.concentrated_epsilon.at(), delta),
)
def at_best_order() -> list[Reason]:
    risk, at_order = log(1 / delta), alpha * rho + w / (alpha - 1)

    def at_risk(term: Term) -> Term:
        return fn(w, term)(risk)

    with suppose(alpha > 1, each=[alpha]) as any_order:
        with suppose(index(i, n), each=[S, i, z]) as scope:
            renyi = use(at(use(at(show(_at_every_order), alpha)), S, i, z))
            each = scope.close(epsilon_from_renyi(renyi, D=T(S), Q=T(neighbour), b=alpha * rho))
        privacy = show(
            private(T, n, at_risk(at_order), delta),
            each,
            private,
            why="at every order alpha, the algorithm is private with this epsilon",
        )

    # SymPy looks for positive roots, so it solves for u = alpha - 1.
    slope = differentiated(at_order, alpha)
    best = 1 + stationary_point(fn(alpha, at_order)(1 + u), u)
    note(show(risk > 0))
    with suppose(rho > 0, w > 0, alone=True) as signs:
        flat = show(equal(fn(alpha, derivative(at_order, alpha))(best), 0) & equal(fn(alpha, slope)(best), 0))
        least = show((best > 1) & equal(fn(alpha, at_order)(best), rho + 2 * sqrt(rho * w)))
    flat, least = (use(where(signs.close(fact), w=risk)) for fact in (flat, least))
    root = show(
        at_risk(equal(fn(alpha, slope)(best), 0)),
        flat,
        why=sentence(
            "choose alpha to make that epsilon least. SymPy finds its derivative {}, and the root {}",
            at_risk(slope),
            at_risk(best),
        ),
    )
    value = show(
        equal(at_risk(fn(alpha, at_order)(best)), bounds.concentrated_epsilon.at()),
        least,
        root,
        why="the epsilon at that order",
    )
    return [use(at(any_order.close(privacy), at_risk(best)), least), value]


def for_close_means(proposition: Term) -> Term:
    """For any two sample means a and b that neighbouring samples can give."""
    return forall([a, b], implies(abs(a - b) <= 1 / n, proposition))


def _for_each_query(fact: Theorem) -> Theorem:
    return for_all([q], use(at(fact, *_means), at(sensitivity(), q)))


_moment_is_small = mean_at_most(r, N(b), exp(alpha * log_ratio(a, b, r)), exp((alpha - 1) * (alpha * c)))
_moments_are_small = forall(alpha, implies(alpha > 1, for_close_means(_moment_is_small)))


@theorem(
    "Lemma 6 for any noise",
    given=[counting(n), counting(k), c > 0, delta > 0, delta < 1, has_ratio, _moments_are_small],
    shows=private(_run, n, bounds.concentrated_epsilon.at(rho=k * c), delta),
)
def noise_is_private() -> list[Reason]:
    with suppose(alpha > 1, each=[alpha]) as any_order, suppose(index(i, n), each=[S, i, z]) as scope:
        added = rounds_add_renyi(
            for_all([q], at(show(has_ratio), *_means)),
            _for_each_query(use(at(show(_moments_are_small), alpha))),
            b=alpha * c,
            why="one record moves a sample mean by at most 1/n, and the k rounds add up",
            **_ON_NEIGHBOURS,
        )
        goal = renyi_at_most(_run(S), _run(neighbour), alpha, alpha * (k * c))
        each = scope.close(show(goal, added, identity(k * (alpha * c), alpha * (k * c))))
    return [at_best_order(any_order.close(each), T=_run, rho=k * c, why="take the best order")]


@theorem(
    "A bounded likelihood ratio gives differential privacy",
    given=[is_ratio(D, Q, fn(y, exp(g(y)))), forall(y, g(y) <= epsilon), delta >= 0],
    shows=close(D, Q, epsilon, delta),
)
def close_from_bounded_ratio() -> list[Reason]:
    weighted = reweighted(L=fn(y, exp(g(y))))
    small = show(exp(g(y)) <= exp(epsilon), at(show(forall(y, g(y) <= epsilon)), y))
    bound = exp(epsilon) * expect(y, Q, test(y))
    compared = averaged(expect(y, Q, test(y) * exp(g(y))) <= bound, [(y, Q)], small, weighted)
    return [for_all([test], show(expect(y, D, test(y)) <= bound + delta, compared, weighted)), close]


_loss_is_bounded = for_close_means(forall(r, log_ratio(a, b, r) <= c))


@theorem(
    "Noise with a bounded likelihood ratio is private at every delta",
    given=[counting(n), counting(k), delta >= 0, has_ratio, _loss_is_bounded],
    shows=private(_run, n, k * c, delta),
)
def bounded_noise_is_private() -> list[Reason]:
    whole = total(j, k, _ON_NEIGHBOURS["l"](first(t(j)), second(t(j))))
    with suppose(index(i, n), each=[S, i, z]) as scope:
        ratio = transcript_ratio(for_all([q], at(show(has_ratio), *_means)), **_ON_NEIGHBOURS)
        one = at(_for_each_query(show(_loss_is_bounded)), first(t(j)), second(t(j)))
        added = averaged(whole <= k * c, [(j, k)], one, why="each round adds at most c to the log ratio")
        each = close_from_bounded_ratio(
            ratio, for_all([t], added), D=_run(S), Q=_run(neighbour), g=fn(t, whole), epsilon=k * c
        )
    return [scope.close(each), private]
