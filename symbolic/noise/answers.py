"""What the theorems on transcripts need to know about one noisy answer, whose sample mean is a or b."""

from abc import ABC, abstractmethod
from functools import cached_property

from ada_verify import bounds
from ada_verify.proofs.language import REAL, Term, Theorem, as_term, density, fn, for_all, fresh, identity
from ada_verify.proofs.language import log, restated, simplest, suppose

from ..definitions import counting
from ..variables import delta, k, n
from .bounded_loss import bounded_loss_moment
from .densities import ratio_of_densities
from .families import NoiseFamily


class NoisyAnswer(ABC):
    """The scale is a variable, and the mean is one or a number.

    Each method that returns a theorem runs with `given` in force. Those about two answers also have
    |a - b| <= 1/n, and `moment_is_small` has alpha > 1.
    """

    def __init__(self, mean: Term, scale: Term) -> None:
        self.mean, self.scale = mean, scale
        self.a, self.b, self.r = (fresh(name, REAL, mean, scale) for name in "uvr")

    @property
    def given(self) -> tuple[Term, ...]:
        return (self.scale > 0,)

    @abstractmethod
    def density(self, sample_mean: Term) -> Term:
        """The answer's density, as a function."""

    def mass(self) -> list[Theorem]:
        """If the density is divided by an integral: that this exists and is positive."""
        return []

    @abstractmethod
    def is_density(self, sample_mean: Term) -> Theorem:
        """It is positive everywhere, and its integral is 1."""

    @property
    @abstractmethod
    def round_kl(self) -> Term:
        """A bound on the KL divergence of two answers."""

    @property
    def relaxed_round_kl(self) -> Term:
        """A bound that is simple enough for the best scale to have a closed form."""
        return self.round_kl

    @abstractmethod
    def kl_is_small(self) -> Theorem: ...

    @property
    @abstractmethod
    def round_rho(self) -> Term:
        """The Renyi divergence of order alpha of two answers is at most alpha times this."""

    @abstractmethod
    def moment_is_small(self) -> Theorem: ...

    @property
    def concentrated_epsilon(self) -> Term:
        """The epsilon of k rounds that `round_rho` gives."""
        with suppose(counting(n), counting(k), self.scale > 0, delta > 0, delta < 1, alone=True):
            return simplest(bounds.concentrated_epsilon.at(rho=k * self.round_rho))

    @property
    @abstractmethod
    def steepness(self) -> Term | None:
        """Moving the mean by d changes the log density by at most this times d/scale, if any number does."""

    @property
    def largest_loss(self) -> Term | None:
        """A bound on the size of the log likelihood ratio of two answers."""
        return None if self.steepness is None else self.steepness / (n * self.scale)

    @abstractmethod
    def loss_is_bounded(self) -> Theorem: ...

    @property
    @abstractmethod
    def envelope(self) -> tuple[NoiseFamily, Term, Term]:
        """A family, a scale and a weight. The answer's density is at most that weight times the family's."""

    @abstractmethod
    def mean_by_envelope(self, f: Term, is_positive: Theorem, in_envelope: Theorem) -> Theorem:
        """At the sample mean a, f has a mean of at most the weight times its integral in the envelope."""

    @cached_property
    def law(self) -> Term:
        """The answer's distribution, as a function of the sample mean."""
        return fn(self.a, density(self.density(self.a)))

    def centre(self, sample_mean: Term) -> Term:
        return sample_mean if self.mean == as_term(0) else sample_mean + self.mean

    def loss(self, a: Term, b: Term) -> Term:
        return log(self.density(a)(self.r) / self.density(b)(self.r))

    def has_ratio(self) -> Theorem:
        a, b = self.a, self.b
        return ratio_of_densities(
            self.is_density(a), self.is_density(b), p=self.density(a), q=self.density(b)
        )

    def _moment_from_bounded_loss(self, most: Term) -> Theorem:
        moment = bounded_loss_moment(
            self.has_ratio(),
            for_all([self.r], self.loss_is_bounded()),
            D=self.law(self.a),
            Q=self.law(self.b),
            g=fn(self.r, self.loss(self.a, self.b)),
            c=most,
            why="by Hoeffding's lemma, a bounded ratio has small moments",
        )
        return restated(moment, identity(most**2 / 2, self.round_rho))
