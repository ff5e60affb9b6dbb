"""One answer with normal or Laplace noise. Its integrals have closed forms, which are found and checked."""

from functools import cached_property

from ada_verify import bounds
from ada_verify.proofs.language import CONTINUOUS, REAL, Term, Theorem, as_term, at, between, closed_form
from ada_verify.proofs.language import derivative, equal, exp, fn, for_all, fresh, integrated, is_density
from ada_verify.proofs.language import laws, mean_at_most, sentence, show, simplest, suppose, use, worked_out

from ..definitions import counting
from ..information.likelihood import entropy
from ..variables import alpha, n
from .answers import NoisyAnswer
from .densities import kl_of_densities
from .families import FAMILIES, NoiseFamily


class NamedAnswer(NoisyAnswer):
    def __init__(self, family: str, mean: Term, scale: Term) -> None:
        super().__init__(mean, scale)
        self._family, self._d = family, fresh("d", REAL, mean, scale)

    def density(self, sample_mean: Term) -> Term:
        return CONTINUOUS[self._family](self.centre(sample_mean), self.scale)

    def is_density(self, sample_mean: Term) -> Theorem:
        return at(use(self._all_are_densities), sample_mean)

    @cached_property
    def _all_are_densities(self) -> Theorem:
        r, body = self.r, self.density(self.a)(self.r)
        with suppose(self.scale > 0, alone=True) as scope:
            positive, mass = for_all([r], worked_out(body > 0)), integrated(r, body, as_term(1))
            return scope.close(
                for_all([self.a], show(positive.conclusion & is_density(r, body), positive, mass))
            )

    def _kl_integrand(self, a: Term, b: Term) -> Term:
        return self.loss(a, b) * self.density(a)(self.r)

    @cached_property
    def _exact_kl(self) -> tuple[Term, str]:
        """Two answers' KL divergence, as a function of the distance between their means, and its working."""
        with suppose(self.scale > 0, self._d >= 0, alone=True):
            value, working = closed_form(self.r, self._kl_integrand(as_term(0), self._d))
        return fn(self._d, value), working

    @cached_property
    def round_kl(self) -> Term:
        with suppose(counting(n), self.scale > 0, alone=True):
            return simplest(self._exact_kl[0](1 / n))

    @property
    def relaxed_round_kl(self) -> Term:
        """The first term of the divergence's Taylor series."""
        d = self._d
        return fn(d, derivative(derivative(self._exact_kl[0](d), d), d))(0) / (2 * n**2)

    def kl_is_small(self) -> Theorem:
        a, b, d, r, (exact, working) = self.a, self.b, self._d, self.r, self._exact_kl
        why = sentence(
            "the KL divergence of two answers. With {} and {}: {}", equal(a, 0), equal(b, d), working
        )
        with suppose(self.scale > 0, alone=True) as scope:
            value = integrated(r, self._kl_integrand(a, b), exact(abs(a - b)), why=why)
            facts = self.is_density(a), self.is_density(b), value
            kl = scope.close(
                kl_of_densities(*facts, p=self.density(a), q=self.density(b), c=exact(abs(a - b)))
            )
        with suppose(d >= 0, d <= 1 / n, each=[d]) as scope:
            growing = scope.close(
                worked_out(exact(d) <= self.round_kl, why="it grows with the distance between the means")
            )
        small = mean_at_most(r, self.law(b), entropy(self.loss(a, b)), self.round_kl)
        return show(small, use(kl), at(growing, abs(a - b)))

    @property
    def round_rho(self) -> Term:
        return 1 / (2 * n**2 * self.scale**2)

    @property
    def concentrated_epsilon(self) -> Term:
        return bounds.transcript_epsilon.at(sigma=self.scale)

    def moment_is_small(self) -> Theorem:
        if self.largest_loss is not None:
            return self._moment_from_bounded_loss(self.largest_loss)
        a, b, r = self.a, self.b, self.r
        power, most = exp(alpha * self.loss(a, b)), (alpha - 1) * (alpha * self.round_rho)
        exact = (alpha - 1) * (alpha * ((a - b) ** 2 / (2 * self.scale**2)))
        found = integrated(r, power * self.density(b)(r), exp(exact), why="complete the square")
        mean = use(laws.MEAN_BY_DENSITY, found, self.is_density(b), p=self.density(b), v=fn(r, power))
        distance = show((a - b) ** 2 / (2 * self.scale**2) <= self.round_rho)
        smaller_power = show(exp(exact) <= exp(most), show(exact <= most, distance))
        return show(mean_at_most(r, self.law(b), power, exp(most)), mean, found, smaller_power)

    @property
    def steepness(self) -> Term | None:
        return as_term(1) if self._family == "Laplace" else None

    def loss_is_bounded(self) -> Theorem:
        return use(self._loss_is_bounded)

    @cached_property
    def _loss_is_bounded(self) -> Theorem:
        a, b, r, scale = self.a, self.b, self.r, self.scale
        with suppose(scale > 0, n >= 1, abs(a - b) <= 1 / n, alone=True) as scope:
            distances = (abs(r - self.centre(b)) - abs(r - self.centre(a))) / scale
            plain = worked_out(equal(self.loss(a, b), distances))
            within = between(-(1 / (n * scale)), self.loss(a, b), 1 / (n * scale))
            return scope.close(show(within, plain, why="the log ratio of the two densities is bounded"))

    @property
    def envelope(self) -> tuple[NoiseFamily, Term, Term]:
        return FAMILIES[self._family], self.scale, as_term(1)

    def mean_by_envelope(self, f: Term, is_positive: Theorem, in_envelope: Theorem) -> Theorem:
        a, value = self.a, in_envelope.conclusion.args[1].args[1]
        mean = use(laws.MEAN_BY_DENSITY, in_envelope, self.is_density(a), p=self.density(a), v=f)
        return show(mean_at_most(self.r, self.law(a), f(self.r), value), mean, in_envelope)
