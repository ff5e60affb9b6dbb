"""Error against noise for a user's mechanism: the derived bounds, and its own code's error if it has any."""

from contextlib import suppress
from fractions import Fraction
from functools import partial

import numpy as np

from ada_verify.errors import InputError
from ada_verify.game.contract import Factory
from ada_verify.gate.user_file.noise_tests import largest_error_in, plain_contest
from ada_verify.gate.user_file.parameters import evaluated, numbers
from ada_verify.gate.user_file.statements_file import CheckedFile, UsersFile
from ada_verify.gate.user_file.tables import MechanismTable
from ada_verify.kernel.terms import Term, as_term, variable
from ada_verify.notation.reading.parser import parse
from ada_verify.reporting.experiments.playing import curve, mean
from ada_verify.reporting.findings import Chart, Estimate, Series
from ada_verify.targets.loading import Target
from ada_verify.targets.run_options import RunOptions
from ada_verify.targets.workers import Workers

_USUAL_N, _USUAL_K = 1000, 100
_ANSWERS = 1600


def noise_chart(
    file: UsersFile, table: MechanismTable, checked: CheckedFile, place: int, seed: int
) -> Chart | None:
    """None if the bounds were not proved, or the noise has no parameter to vary. One with no value is 1."""
    name, over, n, k = table.noise.name, table.noise.over, table.n or _USUAL_N, table.k or _USUAL_K
    written = {claim.id: claim.value for claim in checked.claims if claim.value is not None}
    needed = [f"{name}-{kind}" for kind in ("error", "gap", "best")]
    if over is None or not written.keys() >= set(needed):
        return None
    bound, gap, best = (parse(written[each], "number").term for each in needed)
    values = {variable(letter): as_term(1) for letter, _ in sorted(bound.free)}
    values |= {variable("n"): as_term(n), variable("k"): as_term(k)} | numbers(table)
    centre = evaluated(best, values)

    def at(formula: Term, x: float) -> float | None:
        with suppress(InputError):
            return evaluated(formula, values | {over: as_term(Fraction(x))})
        return None

    xs = [centre * 2 ** (step / 4) for step in range(-12, 13)]
    series = [
        Series(f"{name}-error", "bound", 0, curve(xs, partial(at, bound))),
        Series("its part for the noise", "curve", 4, curve(xs, partial(at, bound - gap))),
        Series(f"{name}-gap", "curve", 2, curve(xs, partial(at, gap))),
    ]
    if table.target is not None:
        found = ((x, _measured(file.target(table, {over.label: x}), n, k, seed)) for x in xs[::8])
        series.append(
            Series(
                "measured, on queries that do not adapt", "measured", 1, tuple((x, y) for x, y in found if y)
            )
        )
    fixed = ", ".join(
        f"{x.label} = {float(value.label):g}"
        for x, value in values.items()
        if x != over and bound.mentions(x)
    )
    caption = (
        f"The bound on the expected largest error at {fixed}. {name}-best is {over.label} = {centre:.3g}."
    )
    axes = over.label, "expected largest error"
    return Chart(
        f"noise-{place}",
        f"Error against noise for {name}",
        caption,
        *axes,
        "xy" if centre > 0 else "",
        tuple(series),
    )


def _measured(target: Target, n: int, k: int, seed: int) -> Estimate | None:
    """None if the code does not run with these parameters."""
    with suppress(InputError, RuntimeError), Workers(target, RunOptions(seed)) as workers:
        return mean(next(workers.map([partial(_errors, n, k, seed)])))
    return None


def _errors(n: int, k: int, seed: int, mechanism: Factory) -> list[float]:
    draw = plain_contest(n, k).draws(mechanism, largest_error_in)
    return list(draw(np.random.default_rng(seed), max(_ANSWERS // k, 20)))
