"""A mechanism with half the noise that a table states. A test that passes it is too weak to count."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from flint import arb
from numpy.typing import NDArray

from ada_verify.game.contract import Factory, QueryFunction, Records
from ada_verify.gate.user_file.noise_scales import placed
from ada_verify.gate.user_file.parameters import evaluated
from ada_verify.kernel.precision import working_precision
from ada_verify.kernel.sorts import REAL
from ada_verify.kernel.terms import Term, fresh, substitute
from ada_verify.mechanisms import Gaussian, Laplace
from ada_verify.mechanisms._runs import PerRun, mean, release
from ada_verify.proofs.search import numeric
from ada_verify.proofs.statements.result import Noise

# A density is tabulated at these multiples of its scale, which are close near its centre and reach 80,000.
_GRID = np.sinh(np.linspace(-12, 12, 2401))


def with_half_the_noise(noise: Noise, values: Mapping[Term, Term]) -> Factory:
    body, *place = placed(noise)
    centre, scale = (evaluated(each, values) for each in place)
    if noise.family == "Normal":
        return partial(Gaussian, sigma=scale / 2)
    if noise.family == "Laplace":
        return partial(Laplace, scale=scale / 2)
    x = fresh("x", REAL, body)
    density = numeric.evaluator(substitute(body, values)(x))
    with working_precision(numeric.BITS):
        top = density({x.label: arb(centre)})
        heights = np.array([float(density({x.label: arb(centre + scale * z)}) / top) for z in _GRID])
    masses = np.concatenate([[0], np.cumsum(np.diff(_GRID) * (heights[1:] + heights[:-1]))])
    return partial(_TabulatedNoise, levels=masses / masses[-1], quantiles=scale / 2 * _GRID)


class _TabulatedNoise:
    """Answers with the sample mean plus noise that has these quantiles."""

    batched = True

    def __init__(
        self,
        sample: Records,
        rng: np.random.Generator,
        levels: NDArray[np.float64],
        quantiles: NDArray[np.float64],
        *,
        runs: int | None = None,
    ) -> None:
        self.sample, self.rng, self.runs = sample, rng, runs
        self.levels, self.quantiles = levels, quantiles

    def answer(self, query: QueryFunction) -> PerRun:
        noise = np.interp(self.rng.random(self.runs), self.levels, self.quantiles)
        return release(mean(query, self.sample, self.runs) + noise)
