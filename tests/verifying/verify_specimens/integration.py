"""Checks a claim by running the real class on all noise of a grid. It shares no code with `verify`.

There are two records, and the second differs between the samples. Queries are 0 or 1, so means move in steps
of 1/2, which is the grid's step too. Laplace and normal noise on such a grid keep the guarantees that they
have on the line. The analyst is the best adaptive one. Mass that is cut off counts against a violation, so a
positive excess is certain, up to rounding.
"""

import math
from collections import defaultdict
from functools import cache

import numpy as np

N = 2
STEP = 0.5
SAMPLES = np.array([0, 1]), np.array([0, 2])
# Each query's values on the shared record, on the first sample's other record and on the second sample's.
QUERIES = [np.array(values, dtype=float) for values in [(0, 0, 1), (0, 1, 0), (1, 0, 1), (1, 1, 0)]]
# Draws that are less likely than this, together, are cut off.
NEGLIGIBLE = 3e-5
# The test for the KL divergence is a log ratio that is clipped at this size.
LARGEST_LOG_RATIO = 4.0
# Longer games are played until this many calls and transitions have been spent.
WORK = 7_000
MOST_ROUNDS = 6
# An excess below this may be an error of rounding.
ROUNDING = 1e-9
SCALARS = {int, float, bool, str, type(None), np.float64, np.int64, np.bool_}


class NeedsDraw(BaseException):
    pass


class Scripted:
    """A generator that gives the listed draws, and then asks for another."""

    def play(self, script):
        self.left = list(reversed(script))

    def draw(self, family, loc, scale):
        if scale and not self.left:
            raise NeedsDraw(family, scale)
        return float(loc + (self.left.pop() if scale else 0))

    def laplace(self, loc=0.0, scale=1.0):
        return self.draw("laplace", loc, scale)

    def normal(self, loc=0.0, scale=1.0):
        return self.draw("normal", loc, scale)

    standard_normal = normal


@cache
def grid(family, scale):
    """Each value with its probability."""
    points = STEP * np.arange(-math.ceil(40 * scale / STEP), math.ceil(40 * scale / STEP) + 1)
    weights = np.exp(-abs(points) / scale if family == "laplace" else -((points / scale) ** 2) / 2)
    pairs = zip((weights / weights.sum()).tolist(), points.tolist(), strict=True)
    return [(p, x) for p, x in pairs if p > NEGLIGIBLE]


def seen(answer):
    answer = answer.item() if isinstance(answer, np.generic) else answer
    if isinstance(answer, tuple | dict):
        return tuple(map(seen, answer.items() if isinstance(answer, dict) else answer))
    return type(answer), round(answer, 9) if isinstance(answer, float) else answer


class Side:
    """The mechanism on one sample, as a Markov chain. A state is its attributes that are numbers or None."""

    def __init__(self, mechanism, params, sample, steps):
        self.rng, self.sample, self.steps, self.work = Scripted(), sample, steps, 0

        self.most_work = math.inf

        def build():
            self.real = mechanism(sample, self.rng, **params)
            return self.state()

        self.start = self.outcomes(build)

    def state(self):
        return tuple((name, type(x), x) for name, x in vars(self.real).items() if type(x) in SCALARS)

    def outcomes(self, call):
        found, waiting = defaultdict(float), [((), 1.0)]
        while waiting:
            script, chance = waiting.pop()
            self.rng.play(script)
            self.work += 1
            if self.work > self.most_work:
                raise OutOfWork
            try:
                found[call()] += chance
            except NeedsDraw as draw:
                waiting += [
                    ((*script, x), chance * p) for p, x in grid(*draw.args) if chance * p > NEGLIGIBLE
                ]
        return found

    def step(self, state, query):
        values = query[self.sample]
        key = state, values.tobytes()

        def call():
            vars(self.real).update({name: x for name, _, x in state})
            try:
                answer = seen(self.real.answer(query.__getitem__))
            except Exception as error:
                answer = repr(error)
            return answer, self.state()

        if key not in self.steps:
            self.steps[key] = self.outcomes(call)
        self.work += len(self.steps[key]) / 10
        return self.steps[key]

    def after(self, states, query):
        """For each answer, the chance of each next state together with it."""
        by_answer = defaultdict(lambda: defaultdict(float))
        for state, chance in states.items():
            for (answer, following), p in self.step(state, query).items() if chance > NEGLIGIBLE else ():
                by_answer[answer][following] += chance * p
        return by_answer


class OutOfWork(Exception):
    pass


def chains(mechanism, params):
    """A round depends on the sample only through the query's values, so the two sides share their tables."""
    steps = {}
    return [Side(mechanism, params, sample, steps) for sample in SAMPLES]


def excesses(sides, unit, bound_at, work=WORK):
    """For k = 1, 2, ... while work lasts: a lower bound on how far the claim `bound_at(k)` is broken.

    For epsilon that is the least delta. For rho it is the KL divergence, which rho bounds, less rho.
    """
    one, other = sides
    for side in sides:
        side.most_work = side.work + work

    def mass(states):
        return sum(states.values())

    def best(first, second, rounds, bound):
        """What the best analyst and test gain from here, less the worst that the mass cut off could do."""
        p, q = mass(first), mass(second)
        if unit == "epsilon":
            worst_p, worst_q, now = 0.0, math.exp(bound), max(0.0, p - math.exp(bound) * q)
        else:
            worst_p, worst_q = LARGEST_LOG_RATIO, math.expm1(LARGEST_LOG_RATIO)
            ratio = max(-worst_p, min(worst_p, math.log((p or 1e-300) / (q or 1e-300))))
            now = p * ratio - q * math.expm1(ratio)
        if one.work > one.most_work:
            raise OutOfWork
        for query in QUERIES if rounds and min(p, q) > 100 * NEGLIGIBLE else ():
            a, b = one.after(first, query), other.after(second, query)
            gain = sum(best(a[each], b[each], rounds - 1, bound) for each in dict.fromkeys([*a, *b]))
            lost_p, lost_q = p - sum(map(mass, a.values())), q - sum(map(mass, b.values()))
            now = max(now, gain - worst_p * lost_p - worst_q * lost_q)
        if rounds == k:
            now -= worst_p * (1 - p) + worst_q * (1 - q)
        return now

    for k in range(1, MOST_ROUNDS + 1):
        bound = min(bound_at(k), 50.0)
        try:
            yield best(one.start, other.start, k, bound) - (bound if unit == "rho" else 0)
        except OutOfWork:
            return
