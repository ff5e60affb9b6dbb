"""The privacy and the likely error of a user's own noise, as instances of the general theorems."""

from functools import cached_property

from ada_verify import bounds
from ada_verify.proofs.language import Lemma, Reason, Statement, Term, Theorem, as_term, equal, fn, for_all
from ada_verify.proofs.language import identity, instantiate, replaced, restated, show, smaller, suppose, use
from ada_verify.proofs.language import worked_out

from ..definitions import private
from ..variables import S, alpha, beta, delta, k, n
from .any_noise import largest_excess
from .failures import rarely_errs
from .named_noise import NamedNoise
from .privacy import bounded_noise_is_private, noise_is_private
from .private_tail import private_tail


def _tidier() -> Theorem:
    return identity(1 / (beta / n), n / beta)


class NoiseGuarantees(NamedNoise):
    """Adds the two results that may fail with a chosen probability, which is delta or beta."""

    @cached_property
    def _pure_epsilon(self) -> Term | None:
        if (steepness := self._answer.steepness) is None:
            return None
        return (k if steepness == as_term(1) else steepness * k) / (n * self._answer.scale)

    @cached_property
    def epsilon(self) -> Term:
        by_moments = self._answer.concentrated_epsilon
        return by_moments if self._pure_epsilon is None else smaller(self._pure_epsilon, by_moments)

    @cached_property
    def tail(self) -> Term:
        with suppose(*self._given, beta > 0, alone=True):
            epsilon = replaced(fn(delta, self.epsilon)(beta / n), _tidier()).conclusion.args[1]
        return self._largest_of(k / beta) + epsilon / 2 + 1 / n

    @cached_property
    def privacy(self) -> Lemma:
        answer = self._answer
        a, b, rho, most = answer.a, answer.b, answer.round_rho, answer.largest_loss

        def argument() -> list[Reason]:
            are_close, ratios = abs(a - b) <= 1 / n, self._ratios()
            with (
                suppose(alpha > 1, each=[alpha]) as any_order,
                suppose(are_close, each=[a, b]) as close_means,
            ):
                moments = close_means.close(answer.moment_is_small())
            why = "Lemma 6: the k rounds add up, and the best order gives this epsilon"
            general = noise_is_private(ratios, any_order.close(moments), c=rho, why=why, **self._this_noise)
            same = worked_out(equal(bounds.concentrated_epsilon.at(rho=k * rho), answer.concentrated_epsilon))
            if most is None or self._pure_epsilon is None:
                return [restated(general, same)]
            with suppose(are_close, each=[a, b]) as close_means:
                one = show(answer.loss(a, b) <= most, answer.loss_is_bounded())
                bounded = close_means.close(for_all([answer.r], one))
            why = "the largest log ratios of the k rounds add up too"
            pure = bounded_noise_is_private(ratios, bounded, c=most, why=why, **self._this_noise)
            return [restated(general, same), restated(pure, identity(k * most, self._pure_epsilon))]

        given = (*self._given, delta > 0, delta < 1)
        shows = private(self._run, n, self.epsilon, delta)
        return Lemma("The transcript's privacy", Statement(given, shows), argument)

    @cached_property
    def likely_accuracy(self) -> Lemma:
        def argument() -> list[Reason]:
            epsilon = fn(delta, self.epsilon)(beta / n)
            is_private = use(
                instantiate(self.privacy.proof, {delta: beta / n}), why="the privacy, at delta = beta/n"
            )
            noise = self._union_bound(largest_excess, k / beta)
            excess = noise.conclusion.args[1].args[1]
            level = self._threshold_for(k / beta)
            rare = private_tail(
                is_private,
                for_all([S], noise),
                worked_out(excess >= 0),
                worked_out(epsilon >= 0),
                T=self._run,
                u=level,
                a=excess,
                epsilon=epsilon,
                why="a failure needs a large noise or a large gap",
            )
            same = worked_out(equal(level + excess / beta, self._largest_of(k / beta)))
            return [restated(rare, same, _tidier())]

        given = (*self._given, beta > 0, beta < 1)
        return Lemma(
            "The likely largest error", Statement(given, rarely_errs(self._run, self.tail)), argument
        )
