"""The general theorems at a user's own noise. They are instantiated and checked when a user asks for it."""

from functools import cached_property

from ada_verify import bounds
from ada_verify.proofs.language import REAL, Lemma, Reason, Statement, Term, Theorem, as_term, at, conjuncts
from ada_verify.proofs.language import equal, fn, for_all, fresh, index, instantiate, mean_at_most, sentence
from ada_verify.proofs.language import show, simplest, substitute, suppose, use, worked_out

from ..definitions import counting, gap, kl_at_most, on_sample, overall
from ..gaussian.lemma_3_gap import chosen, stable_gap
from ..probability.sample_means import neighbour
from ..probability.worst_query import worst_query
from ..variables import P, S, i, k, n, q, t, z
from .answers import NoisyAnswer
from .any_noise import (
    expected_largest_noise,
    largest_noise,
    mean_error_at_most,
    noise_is_stable,
    noise_plus_gap,
    with_noise,
)
from .families import NoiseFamily


class NamedNoise:
    """Lemma 2, the gap and the error for the mechanism that gives such answers."""

    def __init__(self, answer: NoisyAnswer) -> None:
        self._answer, self._run = answer, with_noise(answer.law)
        self._given = (counting(n), counting(k), *answer.given)
        a, b, r = answer.a, answer.b, answer.r
        self._this_noise = {"N": answer.law, "l": fn([a, b, r], answer.loss(a, b))}

    @cached_property
    def kl(self) -> Term:
        return k * self._answer.round_kl

    @cached_property
    def gap(self) -> Term:
        with suppose(*self._given, alone=True):
            exact = bounds.stable_generalisation.at(kl=self.kl)
            return self._relaxed_gap if self._relaxed_gap == simplest(exact) else exact

    @cached_property
    def _relaxed_gap(self) -> Term:
        with suppose(*self._given, alone=True):
            return simplest(bounds.stable_generalisation.at(kl=k * self._answer.relaxed_round_kl))

    def _beyond_mean(self, distance: Term) -> Term:
        return distance if self._answer.mean == as_term(0) else abs(self._answer.mean) + distance

    def _in_envelope(self, count: Term) -> tuple[NoiseFamily, Term, Term]:
        """The envelope's family and scale, and how many of its noises weigh as much as `count` of ours."""
        family, scale, weight = self._answer.envelope
        return family, scale, count if weight == as_term(1) else weight * count

    @property
    def weighted_rounds(self) -> Term:
        """The count that stands for k in the bound on the largest noise."""
        return self._in_envelope(k)[2]

    def _largest_of(self, count: Term) -> Term:
        family, scale, count = self._in_envelope(count)
        return self._beyond_mean(family.largest(scale, count))

    def _threshold_for(self, count: Term) -> Term:
        family, scale, count = self._in_envelope(count)
        return self._beyond_mean(family.threshold(scale, count))

    @cached_property
    def largest_noise(self) -> Term:
        return self._largest_of(k)

    @property
    def error(self) -> Term:
        return self.largest_noise + self.gap

    @property
    def relaxed_error(self) -> Term:
        return self.largest_noise + self._relaxed_gap

    def densities_exist(self) -> list[Theorem]:
        """What shows that the transcripts are defined, on the hypotheses of one answer."""
        with suppose(*self._answer.given, alone=True) as scope:
            here, there = (
                for_all([q], self._answer.is_density(on_sample(q, sample, n))) for sample in (S, neighbour)
            )
            facts = here, there, for_all([S], here), for_all([S, i, z], there), *self._answer.mass()
            return [scope.close(each) for each in facts]

    def at_each_answer(self, fact: Theorem) -> list[Theorem]:
        """A fact about every real number, at the noise in any answer to any query."""
        r, j = (fresh(name, REAL, fact.conclusion, *fact.hypotheses) for name in "ri")
        here, there = (
            for_all([q, r], at(fact, r - on_sample(q, sample, n)))
            for sample in (S, substitute(neighbour, {i: j}))
        )
        return [here, there, for_all([S], here), for_all([S, j, z], there)]

    def _ratios(self) -> Theorem:
        return for_all([self._answer.a, self._answer.b], self._answer.has_ratio())

    @cached_property
    def stability(self) -> Lemma:
        a, b = self._answer.a, self._answer.b

        def argument() -> list[Reason]:
            with suppose(abs(a - b) <= 1 / n, each=[a, b]) as close_means:
                each = close_means.close(self._answer.kl_is_small())
            why = "one record moves a sample mean by at most 1/n, and the k rounds add up, whatever is asked"
            return [
                noise_is_stable(self._ratios(), each, c=self._answer.round_kl, why=why, **self._this_noise)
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
        answer, (family, scale, count) = self._answer, self._in_envelope(count)
        a, r, mean = answer.a, answer.r, answer.mean
        u, rate = (fresh(name, REAL, mean, scale) for name in ("c", "lambda"))
        excess = fn(r, family.excess(r if mean == as_term(0) else r - mean, u, rate))
        threshold = self._beyond_mean(u)
        has_kink = not excess.mentions(rate)
        with suppose(u >= 0 if has_kink else rate > 0, each=[u, rate]) as scope:
            centred = fn(r, family.excess(r, u, rate))
            above = for_all([r], worked_out((centred(r) >= 0) & (abs(r) <= u + centred(r))))
            covers = for_all(
                [r],
                show(
                    (excess(r) >= 0) & (abs(r) <= threshold + excess(r)),
                    at(above, r if mean == as_term(0) else r - mean),
                ),
            )
            body = excess(r - a) * family.density(answer.centre(a), scale, r)
            found = family.mean_excess(r, body, answer.centre(a), scale, u)
            each = answer.mean_by_envelope(fn(r, excess(r - a)), conjuncts(at(covers, r - a))[0], found)
            value = each.conclusion.args[1].args[1]
            general = scope.close(
                lemma(covers, for_all([a], each), N=answer.law, u=threshold, v=excess, b=value)
            )
        best = family.threshold(scale, count), family.rate(scale, count)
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
