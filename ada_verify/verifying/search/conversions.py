"""From a bound on the total cost to the claim, which may be in another unit."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from ada_verify.kernel.sorts import REAL, KernelError
from ada_verify.kernel.terms import Term, as_term, substitute, variable
from ada_verify.kernel.theorem import Theorem
from ada_verify.proofs.automatic import automatically
from ada_verify.proofs.search.terms import ONE, ZERO, parts
from ada_verify.proofs.theorems import Lemma
from ada_verify.symbolic.stateful.conversions import (
    close_at_rate,
    close_from_calibration,
    close_from_concentrated,
    close_from_exponent,
)
from ada_verify.symbolic.stateful.guarantees import close_from_pure, renyi_from_concentrated
from ada_verify.symbolic.stateful.pure_is_concentrated import concentrated_from_pure
from ada_verify.verifying.program import K, PrivacyClaim
from ada_verify.verifying.proof.certificate import Accounting
from ada_verify.verifying.reading.evaluation import holds_at, value_at
from ada_verify.verifying.search.counters import every_one
from ada_verify.verifying.search.setting import Setting, tidy

# A rate that is chosen by numbers is 10^(i/100), for some i in this range.
_RATE_STEPS = range(-300, 700)
# A number that must not exceed a logarithm is taken as this share of it, so that rounding cannot spoil it.
_SAFE_SHARE = 0.9999


@dataclass(frozen=True)
class Conversion:
    """A lemma that gives the claim, values for its numbers, and proofs of its conditions on them."""

    words: str
    lemma: Lemma
    values: Mapping[str, Term]
    facts: Sequence[Theorem] = ()

    @property
    def conditions(self) -> list[Term]:
        """The lemma's hypotheses, apart from the one about the runs."""
        values = {variable(name): value for name, value in self.values.items()}
        about_numbers = [each for each in self.lemma.statement.given if all(x == REAL for _, x in each.free)]
        return [substitute(condition, values) for condition in about_numbers]


def from_pure(total: Term, epsilon: Term, delta: Term = ZERO) -> Conversion:
    return Conversion("", close_from_pure, {"c": total, "epsilon": epsilon, "delta": delta})


def converted(
    setting: Setting, accounting: Accounting, total: Term, claim: PrivacyClaim
) -> Conversion | None:
    """A way from this total to the claim, for all the parameters. The slower prover is tried last."""
    ways = [way for way in _ways(setting, accounting, total, claim) if _fits_the_example(setting, way)]
    for prove in (setting.follows, lambda goal: setting.follows(goal) or _searched(goal)):
        for way in ways:
            if (facts := every_one(map(prove, way.conditions))) is not None:
                return replace(way, facts=facts)
    return None


def _ways(setting: Setting, accounting: Accounting, total: Term, claim: PrivacyClaim) -> Iterator[Conversion]:
    delta = ZERO if claim.delta is None else claim.delta
    match accounting, claim.epsilon, claim.rho:
        case "pure", Term() as epsilon, None:
            yield from_pure(total, epsilon, delta)
        case "pure", None, Term() as rho:
            words = "pure privacy at epsilon gives rho = epsilon^2/2"
            yield Conversion(words, concentrated_from_pure, {"epsilon": total, "rho": rho})
        case "concentrated", None, Term() as rho:
            yield Conversion("", renyi_from_concentrated, {"b": total, "rho": rho})
        case "concentrated", Term() as epsilon, None:
            yield from _ways_to_approximate(setting, total, epsilon, delta)


def _ways_to_approximate(setting: Setting, rho: Term, epsilon: Term, delta: Term) -> Iterator[Conversion]:
    values = {"rho": rho, "epsilon": epsilon, "delta": delta}
    yield Conversion("rho gives epsilon = rho + 2 sqrt(rho log(1/delta))", close_from_concentrated, values)
    words = "rho is within the classical calibration, sigma = sqrt(2 log(1.25/delta))/epsilon"
    yield Conversion(words, close_from_calibration, values | {"m": ONE})
    for answers in (K, *filter(setting.whole, setting.program.parameters)):
        yield Conversion(f"{words}, for each answer's share", close_from_calibration, values | {"m": answers})
    with suppress(ArithmeticError, ValueError):
        spent, allowed = (float(value_at(term, setting.example)) for term in (rho, epsilon))

        def log_delta(rate: float) -> float:
            return rate * ((rate + 1) * spent - allowed - math.log1p(1 / rate)) - math.log1p(rate)

        rate = Fraction(f"{min((10 ** (step / 100) for step in _RATE_STEPS), key=log_delta):.3g}")
        spare = Fraction(f"{_SAFE_SHARE * math.log1p(1 / rate):.5g}")
        words = f"the Renyi divergence of order {float(rate) + 1:g} gives this epsilon and delta"
        yield Conversion(words, close_at_rate, values | {"lambda": as_term(rate), "u": as_term(spare)})
    words = "the Renyi divergence of order 1 + epsilon/(2 rho) gives this epsilon and delta"
    yield Conversion(words, close_from_exponent, values | {"lambda": tidy(epsilon / (2 * rho))})


def _fits_the_example(setting: Setting, way: Conversion) -> bool:
    """Up to rounding, since a claim is often met exactly."""
    try:
        return all(
            holds_at(condition, setting.example)
            or math.isclose(*(float(value_at(side, setting.example)) for side in condition.args))
            for condition in way.conditions
        )
    except (ArithmeticError, ValueError):
        return False


def _searched(goal: Term) -> Theorem | None:
    """The solver has already decided any goal that is only polynomial."""
    if not any(part.op in ("exp", "log", "sqrt", "pow") for part in parts(goal)):
        return None
    try:
        return automatically(goal)
    except KernelError:
        return None
