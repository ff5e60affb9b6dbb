"""The general theorems at one named noise. Its integrals are found and checked when a user asks for it."""

from functools import cached_property

from ada_verify import bounds
from ada_verify.proofs.language import CONTINUOUS, REAL, Lemma, Reason, Statement, Term, Theorem, as_term, at
from ada_verify.proofs.language import closed_form, conjuncts, density, derivative, equal, fn, for_all, fresh
from ada_verify.proofs.language import implies, index, instantiate, integrated, is_density, laws, log
from ada_verify.proofs.language import mean_at_most, sentence, show, simplest, suppose, use, worked_out

from ..definitions import counting, gap, kl_at_most, on_sample, overall
from ..gaussian.lemma_3_gap import chosen, stable_gap
from ..information.likelihood import entropy
from ..probability.sample_means import neighbour
from ..probability.worst_query import worst_query
from ..variables import P, S, i, k, n, q, t, z
from .any_noise import (
    expected_largest_noise,
    largest_noise,
    mean_error_at_most,
    noise_is_stable,
    noise_plus_gap,
    with_noise,
)
from .densities import kl_of_densities
from .families import FAMILIES


class NamedNoise:
    """The noise `family`(mean, scale), where the scale is a variable and the mean is one or a number."""

    def __init__(self, family: str, mean: Term, scale: Term) -> None:
        self._family, self._mean, self._scale = FAMILIES[family], mean, scale
        self._a, self._b, self._d, self._r, self._u, self._rate = (
            fresh(name, REAL, mean, scale) for name in ("u", "v", "d", "r", "c", "lambda")
        )
        self._density = fn(self._a, CONTINUOUS[family](self._centre(self._a), scale))
        self._answer = fn(self._a, density(self._density(self._a)))
        self._run = with_noise(self._answer)
        self._given = (counting(n), counting(k), scale > 0)

    def _centre(self, sample_mean: Term) -> Term:
        return sample_mean if self._mean == as_term(0) else sample_mean + self._mean

    def _loss(self, a: Term, b: Term) -> Term:
        return log(self._density(a, self._r) / self._density(b, self._r))

    def _kl_integrand(self, a: Term, b: Term) -> Term:
        return self._loss(a, b) * self._density(a, self._r)

    @cached_property
    def _one_round(self) -> tuple[Term, str]:
        """Two answers' KL divergence, as a function of the distance between their means, and its working."""
        with suppose(self._scale > 0, self._d >= 0, alone=True):
            value, working = closed_form(self._r, self._kl_integrand(as_term(0), self._d))
        return fn(self._d, value), working

    @cached_property
    def _round_kl(self) -> Term:
        with suppose(*self._given, alone=True):
            return simplest(self._one_round[0](1 / n))

    @cached_property
    def kl(self) -> Term:
        return k * self._round_kl

    @cached_property
    def gap(self) -> Term:
        with suppose(*self._given, alone=True):
            exact = bounds.stable_generalisation.at(kl=self.kl)
            return self._relaxed_gap if self._relaxed_gap == simplest(exact) else exact

    @cached_property
    def _relaxed_gap(self) -> Term:
        """With the one-round divergence replaced by the first term of its Taylor series."""
        exact = self._one_round[0](self._d)
        curvature = fn(self._d, derivative(derivative(exact, self._d), self._d))(0)
        with suppose(*self._given, alone=True):
            return simplest(bounds.stable_generalisation.at(kl=k * curvature / (2 * n**2)))

    def _beyond_mean(self, distance: Term) -> Term:
        return distance if self._mean == as_term(0) else abs(self._mean) + distance

    def _largest_of(self, count: Term) -> Term:
        return self._beyond_mean(self._family.largest(self._scale, count))

    def _threshold_for(self, count: Term) -> Term:
        return self._beyond_mean(self._family.threshold(self._scale, count))

    @cached_property
    def largest_noise(self) -> Term:
        return self._largest_of(k)

    @property
    def error(self) -> Term:
        return self.largest_noise + self.gap

    @property
    def relaxed_error(self) -> Term:
        return self.largest_noise + self._relaxed_gap

    def _is_density(self, centre: Term) -> Theorem:
        return at(use(self._all_are_densities), centre)

    @cached_property
    def _all_are_densities(self) -> Theorem:
        r, body = self._r, self._density(self._a, self._r)
        with suppose(self._scale > 0, alone=True) as scope:
            positive, mass = for_all([r], worked_out(body > 0)), integrated(r, body, as_term(1))
            return scope.close(
                for_all([self._a], show(positive.conclusion & is_density(r, body), positive, mass))
            )

    def densities_exist(self) -> list[Theorem]:
        """What shows that the transcripts are defined, on the hypothesis that the scale is positive."""
        with suppose(self._scale > 0, alone=True):
            here, there = (
                for_all([q], self._is_density(on_sample(q, sample, n))) for sample in (S, neighbour)
            )
        return [here, there, for_all([S], here), for_all([S, i, z], there)]

    def _two_answers(self) -> list[Theorem]:
        """Their likelihood ratio, and then their KL divergence."""
        return list(conjuncts(use(self._ratio_and_kl)))

    @cached_property
    def _ratio_and_kl(self) -> Theorem:
        a, b, (exact, working) = self._a, self._b, self._one_round
        why = sentence(
            "the KL divergence of two answers. With {} and {}: {}", equal(a, 0), equal(b, self._d), working
        )
        with suppose(self._scale > 0, alone=True) as scope:
            value = integrated(self._r, self._kl_integrand(a, b), exact(abs(a - b)), why=why)
            facts = self._is_density(a), self._is_density(b), value
            both = kl_of_densities(*facts, p=self._density(a), q=self._density(b), c=exact(abs(a - b)))
        return scope.close(both)

    @cached_property
    def stability(self) -> Lemma:
        a, b, d, r, exact = self._a, self._b, self._d, self._r, self._one_round[0]

        def argument() -> list[Reason]:
            ratio, *mean = self._two_answers()
            with suppose(d >= 0, d <= 1 / n, each=[d]) as scope:
                growing = scope.close(
                    worked_out(exact(d) <= self._round_kl, why="it grows with the distance between the means")
                )
            small = mean_at_most(r, self._answer(b), entropy(self._loss(a, b)), self._round_kl)
            each = for_all([a, b], show(implies(abs(a - b) <= 1 / n, small), *mean, at(growing, abs(a - b))))
            adding = (
                "one record moves a sample mean by at most 1/n, and the k rounds add up, whatever is asked"
            )
            ratios = for_all([a, b], ratio)
            return [
                noise_is_stable(
                    ratios,
                    each,
                    N=self._answer,
                    l=fn([a, b, r], self._loss(a, b)),
                    c=self._round_kl,
                    why=adding,
                )
            ]

        shows = kl_at_most(self._run(S), self._run(neighbour), self.kl)
        return Lemma(
            "The transcript's KL divergence", Statement((*self._given, index(i, n)), shows), argument
        )

    @cached_property
    def generalisation(self) -> Lemma:
        def argument() -> list[Reason]:
            with suppose(index(i, n), each=[S, i, z]) as scope:
                stable = scope.close(use(self.stability.proof, why="the bound on the KL divergence"))
            same = worked_out(equal(bounds.stable_generalisation.at(kl=self.kl), self.gap))
            return [
                stable_gap(stable, T=self._run, f=chosen, b=self.kl, why="Lemma 3, by Pinsker's inequality"),
                same,
            ]

        shows = abs(overall(self._run, t, gap(chosen(t), S, n, P))) <= self.gap
        return Lemma(
            "The expected gap of any query chosen from the transcript",
            Statement(self._given, shows),
            argument,
        )

    def _union_bound(self, lemma: Lemma, count: Term) -> Theorem:
        """What a lemma on the largest noise gives at the threshold that suits `count` noises."""
        a, r, u, rate, mean, scale = self._a, self._r, self._u, self._rate, self._mean, self._scale
        excess = fn(r, self._family.excess(r if mean == as_term(0) else r - mean, u, rate))
        threshold = self._beyond_mean(u)
        has_kink = not excess.mentions(rate)
        with suppose(u >= 0 if has_kink else rate > 0, each=[u, rate]) as scope:
            centred = fn(r, self._family.excess(r, u, rate))
            above = for_all([r], worked_out((centred(r) >= 0) & (abs(r) <= u + centred(r))))
            covers = for_all(
                [r],
                show(
                    (excess(r) >= 0) & (abs(r) <= threshold + excess(r)),
                    at(above, r if mean == as_term(0) else r - mean),
                ),
            )
            body = excess(r - a) * self._density(a, r)
            value, working = closed_form(r, body)
            found = integrated(
                r,
                body,
                value,
                why=sentence("the mean of a bound on one noise's excess over {}: {}", u, working),
            )
            by_density = use(
                laws.MEAN_BY_DENSITY, found, self._is_density(a), p=self._density(a), v=fn(r, excess(r - a))
            )
            each = for_all(
                [a], show(mean_at_most(r, self._answer(a), excess(r - a), value), by_density, found)
            )
            general = scope.close(lemma(covers, each, N=self._answer, u=threshold, v=excess, b=value))
        best = self._family.threshold(scale, count), self._family.rate(scale, count)
        instance = at(general, *best)
        return use(
            instance,
            worked_out(instance.conclusion.args[0]),
            why=sentence("a union bound over the k noises, at {}", equal(u, best[0])),
        )

    def _noise_is_small(self) -> Theorem:
        bound = self._union_bound(expected_largest_noise, k)
        reached = bound.conclusion.args[1].args[1]
        return show(
            mean_at_most(t, self._run(S), largest_noise, self.largest_noise),
            bound,
            worked_out(equal(reached, self.largest_noise)),
        )

    @cached_property
    def accuracy(self) -> Lemma:
        def argument() -> list[Reason]:
            worst = {chosen: fn(t, worst_query(t, k, P))}
            small_gap = use(instantiate(self.generalisation.proof, worst), why="the gap of the worst query")
            noise = for_all([S], self._noise_is_small())
            return [
                noise_plus_gap(
                    noise,
                    small_gap,
                    T=self._run,
                    a=self.largest_noise,
                    c=self.gap,
                    why="the largest error is at most the largest noise plus that gap",
                )
            ]

        shows = mean_error_at_most(self._run, self.error)
        return Lemma("The expected largest error", Statement(self._given, shows), argument)
