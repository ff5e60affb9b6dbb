"""From a bound on the total cost to the claim, which may be in another unit."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.terms import Operand, Term
from ada_verify.kernel.theorem import Theorem
from ada_verify.proofs.automatic import automatically
from ada_verify.proofs.rules.logic import where
from ada_verify.proofs.search.terms import ONE, conditions
from ada_verify.proofs.theorems import Lemma
from ada_verify.symbolic.stateful.conversions import (
    close_at_rate,
    close_from_calibration,
    close_from_concentrated,
)
from ada_verify.verifying.program import K
from ada_verify.verifying.reading.evaluation import holds_at, value_at
from ada_verify.verifying.search.setting import Setting

# A rate that is chosen by numbers is one of 10^(i/100), for i in this range.
_RATE_STEPS = range(-300, 700)


@dataclass(frozen=True)
class Conversion:
    """A lemma that concludes the claim for two runs, values for its letters, and its conditions on them."""

    words: str
    lemma: Lemma
    values: dict[str, Operand]
    facts: tuple[Theorem, ...] = ()


def to_approximate(setting: Setting, rho: Term, epsilon: Term, delta: Term) -> Conversion | None:
    """A way from concentrated privacy at rho to this epsilon and delta, for all the parameters."""
    shared: dict[str, Operand] = {"rho": rho, "epsilon": epsilon, "delta": delta}
    ways = [
        Conversion(words, lemma, shared | own) for words, lemma, own in _ways(setting, rho, epsilon, delta)
    ]
    ways = [way for way in ways if all(_holds_at_example(setting, each) for each in _conditions(way))]
    provers: list[Callable[[Term], Theorem | None]] = [setting.follows, _searched]
    for count in (1, 2):
        for way in ways:
            facts = []
            for goal in _conditions(way):
                if (fact := next(filter(None, (prove(goal) for prove in provers[:count])), None)) is None:
                    break
                facts.append(fact)
            else:
                return Conversion(way.words, way.lemma, way.values, tuple(facts))
    return None


def _ways(
    setting: Setting, rho: Term, epsilon: Term, delta: Term
) -> Iterator[tuple[str, Lemma, dict[str, Operand]]]:
    yield "rho gives epsilon = rho + 2 sqrt(rho log(1/delta))", close_from_concentrated, {}
    whole = [letter for letter in setting.program.parameters if setting.whole(letter)]
    for answers in (ONE, K, *whole):
        words = "rho is within the classical calibration, sigma = sqrt(2 log(1.25/delta))/epsilon"
        yield (
            words + ("" if answers == ONE else ", for each answer's share"),
            close_from_calibration,
            {"m": answers},
        )
    with suppress(ArithmeticError, ValueError):
        spent, allowed = (float(value_at(term, _example(setting))) for term in (rho, epsilon))

        def log_delta(rate: float) -> float:
            return rate * ((rate + 1) * spent - allowed - math.log1p(1 / rate)) - math.log1p(rate)

        rate = Fraction(f"{min((10 ** (step / 100) for step in _RATE_STEPS), key=log_delta):.3g}")
        spare = Fraction(f"{0.9999 * math.log1p(1 / rate):.5g}")
        words = f"the Renyi divergence of order {float(rate) + 1:g} gives this epsilon and delta"
        yield words, close_at_rate, {"rate": rate, "u": spare}


def _conditions(way: Conversion) -> list[Term]:
    """The lemma's hypotheses about numbers. Its first one is about the runs."""
    premise = where(way.lemma.proof, **way.values).conclusion.args[0]
    return conditions(premise.args[1])


def _example(setting: Setting) -> dict[Term, Fraction]:
    return {letter: value.label for letter, value in setting.program.example.items()}


def _holds_at_example(setting: Setting, condition: Term) -> bool:
    """Up to rounding, since a claim is often met exactly."""
    try:
        sides = [float(value_at(side, _example(setting))) for side in condition.args]
        return holds_at(condition, _example(setting)) or math.isclose(*sides)
    except (ArithmeticError, ValueError):
        return False


def _searched(goal: Term) -> Theorem | None:
    try:
        return automatically(goal)
    except KernelError:
        return None
