"""One answer with noise of any shape. Its bounds come from the constants of that shape's logarithm."""

import math
from functools import cached_property
from typing import Any, NamedTuple

from ada_verify.proofs.language import Lemma, LogDensity, ProofError, TailDecay, Term, Theorem, as_term, at
from ada_verify.proofs.language import between, conjuncts, definition, equal, exp, fn, for_all, forall
from ada_verify.proofs.language import has_integral, identity, integral_of, integrated, laws, mean_at_most
from ada_verify.proofs.language import restated, show, simplest, suppose, use, worked_out

from ..definitions import counting
from ..variables import alpha, n
from . import shapes
from .answers import NoisyAnswer
from .densities import has_integral_of, p, smaller_integral
from .families import NoiseFamily, decaying_as
from .moments import kl_from_moments
from .shapes import h, x

_MASS = integral_of(p)
# Envelopes are compared at this many rounds.
_USUAL_ROUNDS = 1000


class _Envelope(NamedTuple):
    """The standard shape, divided by its mass, is at most `weight` times the family's density at `scale`."""

    family: NoiseFamily
    scale: Term
    weight: Term
    density: Term
    has_mean: bool


def _envelope_of(shape: LogDensity) -> _Envelope:
    """Of the envelopes that seem to hold, the one that gives the lowest bound on the largest noise."""
    found = {}
    for kind, rate in (tails for tails in shape.tails() if tails.kind != "power" or tails.rate > 1):
        family, scale = decaying_as(TailDecay(kind, rate))
        with suppose(alone=True):
            scale = simplest(scale)
        density = fn(x, family.density(as_term(0), scale, x))
        if (weight := shape.multiple_of(fn(x, shape.minorant[1] * density(x)))) is not None:
            reach = math.log(_USUAL_ROUNDS * weight.label) / (rate - (kind == "power"))
            found[reach] = _Envelope(family, scale, weight, density, kind != "power" or rate > 2)
    if not found:
        raise ProofError("its body does not fall fast enough to be shown to have a finite mass")
    return found[min(found)]


def _constants_of(shape: LogDensity) -> tuple[Term, bool]:
    """The smaller of the curvature and the steepness squared, and whether it is the curvature."""
    steepness, curvature = shape.steepness, shape.curvature
    if curvature is not None and (steepness is None or curvature.label < steepness.label**2):
        return curvature, True
    if steepness is None:
        raise ProofError(
            "neither the slope nor the curvature of its log density is bounded, and the theorems need one"
        )
    return as_term(steepness.label**2), False


class ShapedAnswer(NoisyAnswer):
    """The noise has a density proportional to p(x) = h g((x - mean)/scale), where g is the standard shape."""

    def __init__(self, shape: LogDensity, mean: Term, scale: Term) -> None:
        super().__init__(mean, scale)
        self._shape = shape
        self._envelope, self._constants = _envelope_of(shape), _constants_of(shape)
        # Every result needs these two, so no result is given for a body that may be no distribution.
        self._mass = self._has_mass()
        self._moment_is_small = self._has_small_moments()

    @staticmethod
    def letters_for(body: Term, height: Term) -> dict[Term, Term]:
        return {p: body, h: height}

    @property
    def given(self) -> tuple[Term, ...]:
        return self.scale > 0, h > 0, forall(x, equal(p(x), h * self._shape.shape(self._standardised(x))))

    def _standardised(self, point: Term) -> Term:
        return (point - self.mean) / self.scale

    def _at_shape(self, lemma: Lemma, *by: Theorem, why: str = "", **values: Term) -> Theorem:
        """One of the general theorems, at this noise."""
        known = {
            "g": self._shape.shape,
            "l": self._shape.logarithm,
            "m": self.mean,
            "s": self.scale,
            "W": _MASS,
        }
        known |= {"a": self.a, "b": self.b, "r": self.r}
        letters = {name for name, _ in lemma.statement.proposition.free}
        values = {name: value for name, value in known.items() if name in letters} | values
        return lemma(self._is_exponential, *by, why=why, **values)

    @cached_property
    def _is_exponential(self) -> Theorem:
        with suppose(alone=True):
            return for_all([x], worked_out(equal(self._shape.shape(x), exp(self._shape.logarithm(x)))))

    @cached_property
    def _is_below_envelope(self) -> Theorem:
        envelope, least = self._envelope, self._shape.minorant[1]
        with suppose(alone=True):
            below = self._shape.shape(x) <= envelope.weight * least * envelope.density(x)
            return for_all([x], worked_out(below, why="the shape lies below a density with the same tails"))

    def _has_mass(self) -> Theorem:
        envelope, (lower, least), z = self._envelope, self._shape.minorant, self._standardised(x)
        with suppose(*self.given, alone=True) as scope:
            above = for_all([x], worked_out((lower(x) >= 0) & (lower(x) <= self._shape.shape(x))))
            known = (
                integrated(x, lower(z), self.scale * least),
                worked_out(has_integral(x, envelope.density(z) / self.scale)),
            )
            values: dict[str, Any] = {"g_0": lower, "g_1": envelope.density, "c": envelope.weight, "w": least}
            bounded = self._at_shape(shapes.mass_of_shape, above, self._is_below_envelope, *known, **values)
            large = show(h * self.scale * least <= _MASS, bounded, definition(_MASS))
            positive = show(_MASS > 0, large, worked_out(h * self.scale * least > 0))
            whole = has_integral_of(x, p(x), _MASS) & large.conclusion & positive.conclusion
            return scope.close(show(whole, bounded, definition(_MASS), large, positive))

    def mass(self) -> list[Theorem]:
        return conjuncts(use(self._mass))

    def density(self, sample_mean: Term) -> Term:
        return fn(self.r, p(self.r - sample_mean) / _MASS)

    def is_density(self, sample_mean: Term) -> Theorem:
        return self._at_shape(shapes.shape_is_density, *self.mass(), a=sample_mean)

    @cached_property
    def round_rho(self) -> Term:
        with suppose(counting(n), self.scale > 0, alone=True):
            return simplest(self._constants[0] / (2 * n**2 * self.scale**2))

    @property
    def round_kl(self) -> Term:
        return self.round_rho

    def kl_is_small(self) -> Theorem:
        with suppose(alpha > 1, each=[alpha]) as any_order:
            moments = any_order.close(self.moment_is_small())
        return kl_from_moments(
            self.has_ratio(),
            moments,
            D=self.law(self.a),
            Q=self.law(self.b),
            g=fn(self.r, self.loss(self.a, self.b)),
            rho=self.round_rho,
            why="the KL divergence is the limit of the Renyi divergences",
        )

    def moment_is_small(self) -> Theorem:
        return use(self._moment_is_small)

    def _has_small_moments(self) -> Theorem:
        a, b, (curvature, is_by_curvature) = self.a, self.b, self._constants
        with suppose(*self.given, n >= 1, abs(a - b) <= 1 / n, alpha > 1, alone=True) as scope:
            if not is_by_curvature and self.largest_loss is not None:
                return scope.close(self._moment_from_bounded_loss(self.largest_loss))
            below = self._at_shape(
                shapes.bounded_curvature,
                self._shape.is_above_parabolas(curvature),
                identity(self.round_rho, curvature / (2 * n**2 * self.scale**2)),
                *self.mass(),
                v=self._shape.slope,
                c=curvature,
                rho=self.round_rho,
                why="a power of the likelihood ratio lies below the density of a third answer",
            )
            power, most = fn(self.r, exp(alpha * self.loss(a, b))), below.conclusion.args[1].args[0]
            third = self.is_density(a + (alpha - 1) * (a - b))
            return scope.close(self._mean_at_most(b, power, below, third, most))

    def _mean_at_most(
        self, centre: Term, f: Term, below: Theorem, known: Theorem, bound: Term, *by: Theorem
    ) -> Theorem:
        """`below` puts f times the density under a multiple of a function whose integral is `known`."""
        r, is_density = self.r, self.is_density(centre)
        body, (weight, larger) = below.conclusion.args[0], below.conclusion.args[1].args
        sign = show(f(r) >= 0, *by), show(self.density(centre)(r) > 0, at(conjuncts(is_density)[0], r))
        positive = shapes.weighted_sign(*sign, a=f(r), b=self.density(centre)(r))
        within = for_all([r], show((body >= 0) & below.conclusion, positive, below))
        smaller = smaller_integral(within, known, p=fn(r, body), q=fn(r, larger), c=weight)
        mean = use(laws.MEAN_BY_DENSITY, smaller, is_density, p=self.density(centre), v=f)
        return show(mean_at_most(r, self.law(centre), f(r), bound), mean, smaller, known)

    @property
    def steepness(self) -> Term | None:
        return self._shape.steepness

    def loss_is_bounded(self) -> Theorem:
        steepness = self._shape.steepness
        assert steepness is not None
        why = "the log ratio of the two densities is bounded"
        bounded = self._at_shape(shapes.bounded_slope, self._is_lipschitz, c=steepness, why=why)
        most = steepness / (n * self.scale)
        plain = self._at_shape(shapes.loss_of_shape, *self.mass())
        return show(between(-most, self.loss(self.a, self.b), most), bounded, plain)

    @cached_property
    def _is_lipschitz(self) -> Theorem:
        assert self._shape.steepness is not None
        return self._shape.is_lipschitz(self._shape.steepness)

    @property
    def envelope(self) -> tuple[NoiseFamily, Term, Term]:
        family, scale, weight, _, has_mean = self._envelope
        if not has_mean:
            raise ProofError(
                "the noise's tails are too heavy for it to have a mean, and this bound needs one"
            )
        with suppose(self.scale > 0, alone=True):
            return family, simplest(scale * self.scale), weight

    def mean_by_envelope(self, f: Term, is_positive: Theorem, in_envelope: Theorem) -> Theorem:
        a, r, envelope, least = self.a, self.r, self._envelope, self._shape.minorant[1]
        values: dict[str, Any] = {"g_1": envelope.density, "c": envelope.weight, "w": least}
        facts = self._is_below_envelope, worked_out(least > 0), *self.mass()
        small = self._at_shape(shapes.density_below_envelope, *facts, **values)
        family, scale, weight = self.envelope
        named = family.density(self.centre(a), scale, r)
        same = worked_out(equal(small.conclusion.args[1].args[1], named))
        below = shapes.weighted(
            restated(small, same), is_positive, a=f(r), b=self.density(a)(r), c=weight, w=named
        )
        return self._mean_at_most(
            a, f, below, in_envelope, weight * in_envelope.conclusion.args[1].args[1], is_positive
        )
