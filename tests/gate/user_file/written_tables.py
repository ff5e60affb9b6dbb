"""The tables that several test files write, and the results of a mechanism table."""

import json
from pathlib import Path

from ada_verify.gate.user_file import noise_bounds
from ada_verify.gate.user_file.entries import MechanismEntry
from ada_verify.gate.user_file.meanings import FileNames
from ada_verify.gate.user_file.parameters import evaluated
from ada_verify.kernel.terms import as_term, variable
from ada_verify.notation.reading.parser import parse

EXAMPLE = Path(__file__).parents[3] / "examples" / "laplace_noise"


OPTIMUM = '[[derive]]\nname = "best"\nminimise = "x^2 - 2*a*x"\nover = "x"\ngiven = ["x >= 0", "a >= 0"]\n'


AUDIT = '[[audit]]\ntarget = "gaussian"\nn = 20\nk = 2\nparams = { sigma = 0.05 }\ncalls = 60000\n'


MECHANISM = '[[mechanism]]\nname = "m"\nnoise = "Laplace(0, b)"\ngiven = "b > 0"\n'


def statement(name, claim, given=(), **more):
    keys = {"name": name, "claim": claim, "given": list(given), **more}
    return "[[statement]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


def bounds_for(noise, *given):
    table = FileNames({}).table(MechanismEntry(name="m", noise=noise, given=list(given)))
    return {result.name[2:]: result for result in noise_bounds.results(table.noise)}


def number(result, **values):
    return evaluated(
        parse(result.value, "number").term, {variable(x): as_term(value) for x, value in values.items()}
    )
