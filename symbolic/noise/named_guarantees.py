"""The privacy and the likely error of one named noise, as instances of the general theorems."""

from functools import cached_property

from ada_verify import bounds
from ada_verify.proofs.language import Lemma, Reason, Statement, Term, Theorem, between, equal, exp, fn
from ada_verify.proofs.language import for_all, identity, instantiate, integrated, laws, mean_at_most
from ada_verify.proofs.language import replaced, restated, show, smaller, suppose, use, worked_out

from ..definitions import private
from ..variables import S, alpha, beta, delta, k, n
from .any_noise import largest_excess
from .bounded_loss import bounded_loss_moment
from .failures import rarely_errs
from .named_noise import NamedNoise
from .privacy import bounded_noise_is_private, noise_is_private
from .private_tail import private_tail


def _tidier() -> Theorem:
    return identity(1 / (beta / n), n / beta)


class NoiseGuarantees(NamedNoise):
    """Adds the two results that may fail with a chosen probability, which is delta or beta."""

    @cached_property
    def _round_rho(self) -> Term:
        """One answer's Renyi divergence of order alpha is at most alpha times this."""
        return 1 / (2 * n**2 * self._scale**2)

    @cached_property
    def _largest_loss(self) -> Term:
        return 1 / (n * self._scale)

    @cached_property
    def epsilon(self) -> Term:
        by_moments = bounds.transcript_epsilon.at(sigma=self._scale)
        return smaller(k / (n * self._scale), by_moments) if self._family.has_bounded_loss else by_moments

    @cached_property
    def tail(self) -> Term:
        with suppose(*self._given, beta > 0, alone=True):
            epsilon = replaced(fn(delta, self.epsilon)(beta / n), _tidier()).conclusion.args[1]
        return self._largest_of(k / beta) + epsilon / 2 + 1 / n

    @cached_property
    def _loss_is_bounded(self) -> Theorem:
        a, b, r, scale = self._a, self._b, self._r, self._scale
        with suppose(scale > 0, n >= 1, abs(a - b) <= 1 / n, alone=True) as scope:
            distances = (abs(r - self._centre(b)) - abs(r - self._centre(a))) / scale
            plain = worked_out(equal(self._loss(a, b), distances))
            within = between(-self._largest_loss, self._loss(a, b), self._largest_loss)
            return scope.close(show(within, plain, why="the log ratio of the two densities is bounded"))

    def _moment_is_small(self) -> Theorem:
        a, b, r = self._a, self._b, self._r
        power, most = exp(alpha * self._loss(a, b)), (alpha - 1) * (alpha * self._round_rho)
        if self._family.has_bounded_loss:
            moment = bounded_loss_moment(
                self._two_answers()[0],
                for_all([r], use(self._loss_is_bounded)),
                D=self._answer(a),
                Q=self._answer(b),
                g=fn(r, self._loss(a, b)),
                c=self._largest_loss,
                why="by Hoeffding's lemma, a bounded ratio has small moments",
            )
            return restated(moment, identity(self._largest_loss**2 / 2, self._round_rho))
        exact = (alpha - 1) * (alpha * ((a - b) ** 2 / (2 * self._scale**2)))
        found = integrated(r, power * self._density(b, r), exp(exact), why="complete the square")
        mean = use(laws.MEAN_BY_DENSITY, found, self._is_density(b), p=self._density(b), v=fn(r, power))
        distance = show((a - b) ** 2 / (2 * self._scale**2) <= self._round_rho)
        smaller_power = show(exp(exact) <= exp(most), show(exact <= most, distance))
        return show(mean_at_most(r, self._answer(b), power, exp(most)), mean, found, smaller_power)

    @cached_property
    def privacy(self) -> Lemma:
        a, b, r, scale = self._a, self._b, self._r, self._scale
        this_noise = {"N": self._answer, "l": fn([a, b, r], self._loss(a, b))}

        def argument() -> list[Reason]:
            are_close = abs(a - b) <= 1 / n
            ratios = for_all([a, b], self._two_answers()[0])
            with (
                suppose(alpha > 1, each=[alpha]) as any_order,
                suppose(are_close, each=[a, b]) as close_means,
            ):
                moments = close_means.close(self._moment_is_small())
            why = "Lemma 6: the k rounds add up, and the best order gives this epsilon"
            general = noise_is_private(
                ratios, any_order.close(moments), c=self._round_rho, why=why, **this_noise
            )
            by_moments = bounds.transcript_epsilon.at(sigma=scale)
            same = worked_out(equal(bounds.concentrated_epsilon.at(rho=k * self._round_rho), by_moments))
            if not self._family.has_bounded_loss:
                return [restated(general, same)]
            with suppose(are_close, each=[a, b]) as close_means:
                one = show(self._loss(a, b) <= self._largest_loss, use(self._loss_is_bounded))
                bounded = close_means.close(for_all([r], one))
            why = "the largest log ratios of the k rounds add up too"
            pure = bounded_noise_is_private(ratios, bounded, c=self._largest_loss, why=why, **this_noise)
            return [
                restated(general, same),
                restated(pure, identity(k * self._largest_loss, k / (n * scale))),
            ]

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
