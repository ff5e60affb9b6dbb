"""Programs for the test of soundness: some that Hypothesis generates, and mutants of correct classes."""

import ast
import copy
import inspect
from textwrap import indent
from typing import NamedTuple

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from verify_specimens import correct


class Subject(NamedTuple):
    """The source of a module whose last class is the mechanism. With no claim, the best one is proved."""

    source: str
    params: dict
    given: str
    claim: dict
    public: int = 0


TEMPLATE = """\
import numpy as np


class Generated:
    def __init__(self, sample, rng, scale, limit):
        self.sample, self.rng, self.scale, self.limit = sample, rng, scale, limit
        self.count, self.done, self.bar = 0, False, {bar}

    def answer(self, query):
        if {stop}:
            {refusal}
        x = {statistic}
        noisy = x + {noise}
{body}
"""
STATISTICS = [
    "query(self.sample).mean()",
    "np.sum(query(self.sample))",
    "1 - np.mean(query(self.sample))",
    "abs(query(self.sample).mean() - 0.5)",
    "min(0.5, query(self.sample).mean())",
    "query(self.sample[1:]).mean()",
]
STOPS = [
    "False",
    "self.done",
    "self.count >= self.limit",
    "self.count > self.limit",
    "self.count == self.limit",
]
CONSTANTS = ["return None", "return False", "return True", "return 0", "return 0.0", "raise ValueError('no')"]
RELEASES = ["noisy", "min(1, max(0, noisy))", "round(noisy)", "noisy, self.count", "noisy > 0.5", "-noisy"]
RISKS = ["x", "noisy - self.bar", "self.bar", "x + FRESH", "noisy - x", "f'{noisy:.1f}'"]
EFFECTS = ["self.count += 1", "self.done = True", "self.bar = 0.5 + FRESH", "self.count -= 1", "self.bar = x"]
TESTS = ["noisy >= self.bar", "noisy > self.bar", "noisy < self.bar", "x > self.bar", "abs(noisy) > 1"]


def favouring(usual, *others):
    """The usual choice three times in four, so that many programs are private."""
    return st.integers(0, 3).flatmap(lambda roll: st.sampled_from(usual if roll < 3 else others))


@st.composite
def subjects(draw):
    family = draw(favouring(["laplace"], "normal"))

    def noise():
        forms = ["self.rng.{}(0, self.scale)", "self.rng.{}(0, 2 * self.scale)", "self.scale * self.rng.{}()"]
        return draw(st.sampled_from(forms)).format(family)

    def ending(usual_effects, usual_answers):
        effects = draw(favouring(usual_effects, *([each] for each in EFFECTS)))
        answers = [*CONSTANTS, *(f"return {each}" for each in RELEASES + RISKS)]
        return "\n".join([*effects, draw(favouring(usual_answers, *answers))]).replace("FRESH", noise())

    paying = [EFFECTS[:1], EFFECTS[1:2], EFFECTS[:3:2]]
    if draw(st.booleans()):
        above, below = ending(paying, [*CONSTANTS, "return x + FRESH"]), ending([[]], CONSTANTS)
        body = f"if {draw(favouring(TESTS[:3], *TESTS[3:]))}:\n{indent(above, '    ')}\n{below}"
    else:
        body = ending(paying[:2], [f"return {each}" for each in RELEASES])
    refusal = draw(favouring(CONSTANTS, "return self.count", "return self.bar"))
    source = TEMPLATE.format(
        bar=draw(favouring([f"0.5 + {noise()}"], "0.5")) if "self.bar" in body + refusal else "0.5",
        stop=draw(st.sampled_from(STOPS)),
        refusal=refusal,
        statistic=draw(st.sampled_from(STATISTICS)),
        noise=noise(),
        body=indent(body, " " * 8),
    )
    conditions = draw(favouring(["n = 2"], "n >= 2, scale > 0, limit >= 1"))
    return Subject(source, {"scale": 0.5, "limit": draw(st.integers(1, 2))}, conditions, {})


def generated(count, with_seed):
    """This many different programs."""
    found = {}

    @seed(with_seed)
    @settings(
        max_examples=3 * count,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(subjects())
    def collect(subject):
        found.setdefault(subject.source, subject)

    collect()
    return list(found.values())[-count:]


SPARSE = {"epsilon": 2.0, "threshold": 0.5, "cutoff": 1}, "epsilon > 0, cutoff >= 1", {"epsilon": "epsilon"}
LAPLACE = {"scale": 0.5}, "scale > 0", {"epsilon": "k/(n*scale)"}
PARENTS = {
    correct.Laplace: LAPLACE,
    correct.ClippedLaplace: LAPLACE,
    correct.ScaledAfterwards: LAPLACE,
    correct.NoisyCount: ({"scale": 1.0}, "scale > 0", {"epsilon": "k/scale"}),
    correct.ClippedRoundedGaussian: ({"scale": 0.5}, "scale > 0", {"rho": "k/(2*n^2*scale^2)"}),
    correct.Budgeted: ({"epsilon": 2.0, "each": 1.0}, "epsilon > 0, each > 0", {"epsilon": "epsilon"}),
    correct.GaussianQuota: (
        {"scale": 1.0, "quota": 1},
        "scale > 0, quota >= 0",
        {"rho": "quota/(2*n^2*scale^2)"},
    ),
    correct.Sparse1: SPARSE,
    correct.Sparse2: SPARSE,
    correct.NumericSparse: SPARSE,
    correct.GapSparse: SPARSE,
    correct.Thresholdout: (
        {"threshold": 0.5, "sigma": 0.5, "budget": 1},
        "n = 2, sigma > 0, budget >= 1",
        {"epsilon": "2*budget/sigma"},
        1,
    ),
}
SWAPS = {
    ast.Add: [ast.Sub], ast.Sub: [ast.Add], ast.Mult: [ast.Div], ast.Div: [ast.Mult],
    ast.Lt: [ast.LtE, ast.Gt], ast.LtE: [ast.Lt], ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.Lt, ast.Eq], ast.Eq: [ast.NotEq, ast.Lt],
}  # fmt: skip
RENAMINGS = {"mean": "noisy", "noisy": "mean", "training": "holdout", "holdout": "training"}


def _changes(node):
    """What may stand in this node's place: another scale or comparison, a dropped counter, and so on."""
    match node:
        case ast.Constant(bool() as value):
            yield from (ast.Constant(each) for each in (not value, None, int(value)))
        case ast.Constant(int() | float() as value):
            yield from (ast.Constant(each) for each in dict.fromkeys((value + 1, value - 1, value / 2 or 2)))
        case ast.Name(name, ast.Load()) if name in RENAMINGS:
            yield ast.Name(RENAMINGS[name], ast.Load())
        case ast.BinOp(left, op, right):
            yield from (left, right, *(ast.BinOp(left, each(), right) for each in SWAPS.get(type(op), [])))
        case ast.Compare(left, [op], rest):
            yield from (ast.Compare(left, [each()], rest) for each in SWAPS.get(type(op), []))
        case ast.AugAssign(target, op, value):
            yield from (ast.Pass(), ast.AugAssign(target, SWAPS[type(op)][0](), value))
        case ast.If():
            yield ast.Pass()
        case ast.Return(ast.Constant()):
            yield from (
                ast.parse(f"return {each}").body[0] for each in ("query(self.sample).mean()", "self.bar")
            )


class _Replacer(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else self.generic_visit(node)


def _flattened(parent):
    """The class with all its methods in one body, so that no mutant lies in a method that is overridden."""
    tree = ast.parse("import numpy as np\nclass Mutant: pass")
    methods = inspect.getmembers(parent, inspect.isfunction)
    tree.body[1].body = [
        ast.parse("if 1:\n" + inspect.getsource(each)).body[0].body[0] for _, each in methods
    ]
    return tree


def mutants():
    """Every class that differs from a correct one in one place, with that one's claim."""
    found = {}
    for parent, options in PARENTS.items():
        tree = _flattened(parent)
        for place, node in enumerate(ast.walk(tree)):
            for change in _changes(node):
                mutant = copy.deepcopy(tree)
                source = ast.unparse(_Replacer(list(ast.walk(mutant))[place], change).visit(mutant))
                found.setdefault(source, Subject(source + "\n", *options))
    return list(found.values())
