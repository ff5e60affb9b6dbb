"""Generates statements, and checks each verdict of `prove` with mpmath at 100 digits.

python benchmarks/prove_fuzz.py [COUNT] [FIRST_SEED]

The generator keeps its own trees, so the check shares nothing with the parser or the kernel. Most
statements are made to be nearly true: tight bounds, and identities that hold on part of the line only.
A third are given in LaTeX. Every fourth statement comes from another generator: fuzz_constructs.py for
sums, series, integrals, means and divergences, fuzz_sequences.py for sequences and products, or
fuzz_enclosures.py for numbers with no closed form.
"""

import multiprocessing
import operator
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from multiprocessing.connection import Connection
from random import Random
from typing import Any, TypeAlias

import mpmath

from ada_verify.notation.reading.statements import read_statement
from ada_verify.proofs.statements.judge import judge_here
from ada_verify.proofs.statements.result import Problem

Tree: TypeAlias = Fraction | str | tuple[Any, ...]  # a number, a variable, or an operation and its operands
Point: TypeAlias = dict[str, Fraction]

DIGITS = 100
# Each process judges this many statements. It takes some seconds to start, and its memory grows as it works.
_BATCH = 1000
# A statement that has no verdict after this many seconds is passed over.
_PATIENCE = 90
_RELATIONS = {"<=": operator.le, "<": operator.lt, "=": operator.eq}
_ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(mpmath, name) for name in ("exp", "log", "sqrt", "erf", "floor", "ceil")},
    **{"Phi": mpmath.ncdf, "abs": abs, "min": min, "max": max},
}
_NUMBERS = [Fraction(n) for n in (0, 1, 1, 2, 2, 3, -1, -2, "1/2", "-1/2", "3/2", "1/4")]
_ZERO, _ONE, _TWO = map(Fraction, (0, 1, 2))


class Undefined(Exception):
    pass


class Unsure(Exception):
    """Rounding to 100 digits could decide the matter."""


def text(tree: Tree) -> str:
    if not isinstance(tree, tuple):
        return tree if isinstance(tree, str) else f"({tree})"
    op, *operands = tree
    return (
        f"({op.join(map(text, operands))})"
        if op in _ARITHMETIC
        else f"{op}({', '.join(map(text, operands))})"
    )


_LATEX = {
    "*": r"{} \, {}",
    "/": r"\frac{{{}}}{{{}}}",
    "^": r"\left({}\right)^{{{}}}",
    "sqrt": r"\sqrt{{{}}}",
    "exp": "e^{{{}}}",
    "abs": r"\left| {} \right|",
    "floor": r"\lfloor {} \rfloor",
    "ceil": r"\lceil {} \rceil",
    "erf": r"\operatorname{{erf}}({})",
    **{op: f"{{}} {op} {{}}" for op in "+-"},
    **{op: rf"\{op}\left({{}}\right)" for op in ("log", "Phi")},
    **{op: rf"\{op}\{{{{{{}}, {{}}\}}}}" for op in ("min", "max")},
}


def latex(tree: Tree) -> str:
    if not isinstance(tree, tuple):
        return tree if isinstance(tree, str) else rf"\left({tree}\right)"
    op, *operands = tree
    written = [latex(operand) for operand in operands]
    if op == "^" and isinstance(operands[-1], Fraction):
        written[-1] = str(operands[-1])
    # A letter before a bracket could be a function, so the reader rightly refuses that product without a dot.
    needs_dot = op == "*" and written[0][-1].isalpha() and written[1].startswith(r"\left(")
    whole = r" \cdot ".join(written) if needs_dot else _LATEX[op].format(*written)
    return rf"\left({whole}\right)" if op in ("+", "-", "*", "^", "exp") else whole


def value(tree: Tree, point: Point) -> Any:
    if not isinstance(tree, tuple):
        number = point[tree] if isinstance(tree, str) else tree
        return mpmath.mpf(number.numerator) / number.denominator
    op, *operands = tree
    values = [value(operand, point) for operand in operands]
    if (op in ("erf", "Phi") and abs(values[0]) > 8) or (op in ("exp", "^") and abs(values[-1]) > 60):
        raise Unsure
    if op in ("floor", "ceil", "^") and 0 < abs(values[-1] - mpmath.nint(values[-1])) < 1e-80:
        raise Unsure
    try:
        result = (_ARITHMETIC | _FUNCTIONS)[op](*values)
    except ZeroDivisionError:
        raise Undefined from None
    if not (isinstance(result, mpmath.mpf) and mpmath.isfinite(result)):
        raise Undefined
    if result and not 1e-25 < abs(result) < 1e25:
        raise Unsure
    return result


@dataclass(frozen=True)
class Range:
    low: Fraction | None
    high: Fraction | None
    strict: bool
    whole: bool

    def conditions(self, name: str) -> list[str]:
        sign = "<" if self.strict else "<="
        return [f"{self.low} {sign} {name}"] * (self.low is not None) + [f"{name} {sign} {self.high}"] * (
            self.high is not None
        )

    def __contains__(self, x: Fraction) -> bool:
        inside = operator.lt if self.strict else operator.le
        return (
            (self.low is None or inside(self.low, x))
            and (self.high is None or inside(x, self.high))
            and (x.denominator == 1 or not self.whole)
        )


@dataclass(frozen=True)
class Generated:
    left: Tree
    relation: str
    right: Tree
    ranges: dict[str, Range]
    points: list[Point]
    in_latex: bool

    @property
    def problem(self) -> Problem:
        claim = f"{text(self.left)} {self.relation} {text(self.right)}"
        typeset = f"${latex(self.left)} {self.relation} {latex(self.right)}$".replace("<=", r"\le")
        given = [condition for name, within in self.ranges.items() for condition in within.conditions(name)]
        used = " ".join([claim, *given]).replace("exp", "").replace("max", "")
        whole = [name for name, within in self.ranges.items() if within.whole and name in used]
        return Problem(read_statement(typeset if self.in_latex else claim, given, whole))

    def holds_at(self, point: Point) -> bool:
        with mpmath.workdps(DIGITS):
            left, right = value(self.left, point), value(self.right, point)
            if 0 < abs(right - left) < 1e-65:
                raise Unsure
            return bool(_RELATIONS[self.relation](left, right))


def _tree(random: Random, names: list[str], depth: int) -> Tree:
    if depth == 0:
        return random.choice(names) if random.random() < 0.7 else random.choice(_NUMBERS)
    op = random.choice([*"++--**/^", *_FUNCTIONS, "exp", "log"])
    first, second = _tree(random, names, depth - 1), _tree(random, names, random.randrange(depth))
    if op == "^" and random.random() < 0.8:
        second = random.choice(_NUMBERS)
    return (
        (op, *random.sample([first, second], 2))
        if op in ("+", "-", "*", "/", "min", "max")
        else ((op, first, second) if op == "^" else (op, first))
    )


def _at(tree: Tree, point: Point) -> Tree:
    if isinstance(tree, tuple):
        return (tree[0], *(_at(operand, point) for operand in tree[1:]))
    return point[tree] if isinstance(tree, str) else tree


def _near_laws(u: Tree, v: Tree) -> list[tuple[Tree, Tree]]:
    """Pairs whose left side is at most the right, or equal to it, on some domains and not on others."""
    return [
        (("log", ("*", u, v)), ("+", ("log", u), ("log", v))),
        (("sqrt", ("*", u, v)), ("*", ("sqrt", u), ("sqrt", v))),
        (("sqrt", ("^", u, _TWO)), u),
        (("exp", ("log", u)), u),
        (("/", ("*", u, v), v), u),
        (("*", _ZERO, u), _ZERO),
        (("^", ("^", u, _TWO), v), ("^", u, ("*", _TWO, v))),
        (("+", ("floor", u), ("floor", v)), ("floor", ("+", u, v))),
        (("+", _ONE, u), ("exp", u)),
        (("log", ("+", _ONE, u)), u),
        (("/", u, ("+", _ONE, u)), ("log", ("+", _ONE, u))),
        (("exp", u), ("/", _ONE, ("-", _ONE, u))),
        (("+", _ONE, ("*", u, v)), ("^", ("+", _ONE, u), v)),
        (_TWO, ("+", u, ("/", _ONE, u))),
        (("Phi", ("-", _ZERO, u)), ("exp", ("/", ("^", u, _TWO), -_TWO))),
        (("erf", u), ("*", _TWO, u)),
    ]


def _range(random: Random) -> Range:
    low, high = sorted(random.sample(sorted(set(_NUMBERS)), 2))
    low = max(low, _ZERO) if high > 0 and random.random() < 0.5 else low
    ends = (None if random.random() < 0.15 else low), (None if random.random() < 0.4 else high)
    return Range(*ends, strict=random.random() < 0.5, whole=random.random() < 0.1)


def _points(random: Random, ranges: dict[str, Range]) -> list[Point]:
    """All are dyadic, so that mpmath lands exactly on poles, ends and jumps."""
    grid = [Fraction(k, 4) for k in range(-16, 17)] + [Fraction(k) for k in (-40, -9, 6, 9, 17, 40, 1000)]
    pool = grid + [x + sign * Fraction(1, 2**k) for x in set(_NUMBERS) for k in (6, 30) for sign in (1, -1)]
    pool += [Fraction(random.randrange(-(2**20), 2**20), 2**18) for _ in range(40)]
    inside = {name: sorted(x for x in pool if x in within) for name, within in ranges.items()}
    if len(ranges) == 1 or not all(inside.values()):
        return [{"x": x} for x in inside["x"] if len(ranges) == 1]
    corners = [
        {"x": x, "y": y} for x in (inside["x"][0], inside["x"][-1]) for y in (inside["y"][0], inside["y"][-1])
    ]
    return corners + [{name: random.choice(some) for name, some in inside.items()} for _ in range(120)]


def generate(seed: int) -> Generated:
    random = Random(seed)
    names = ["x", "y"][: 1 + (random.random() < 0.3)]
    ranges = {name: _range(random) for name in names}
    points, kind = _points(random, ranges), random.random()
    relation = random.choice(["<="] * 5 + ["<"])
    f = _tree(random, names, random.choice([1, 2, 2, 3]))
    values = []
    for point in points:
        with suppress(Undefined, Unsure), mpmath.workdps(DIGITS):
            values.append((value(f, point), point))
    if kind < 0.35 or not values:
        operands = (_tree(random, names, random.choice([0, 0, 1])) for _ in "uv")
        left, right = random.choice(_near_laws(*operands))
        relation = random.choice([relation, relation, "="])
    elif kind < 0.5:
        left, right = f, _tree(random, names, random.choice([1, 2]))
    else:  # The extreme among a few points, which is the true one unless they miss it.
        few = values if kind < 0.8 else random.sample(values, min(3, len(values)))
        is_least = random.random() < 0.5
        bound = _at(f, (min if is_least else max)(few, key=lambda pair: pair[0])[1])
        left, right = (bound, f) if is_least else (f, bound)
    nudge = random.choice([0, 0, 0, 0, Fraction(1, 2**40), Fraction(-1, 2**40), Fraction(1, 8)])
    return Generated(left, relation, ("+", right, nudge) if nudge else right, ranges, points, seed % 3 == 1)


def disagreement(statement: Generated, verdict: str, witness: dict[str, str] | None) -> str | None:
    """How mpmath contradicts the verdict, if it does."""
    for point in statement.points if verdict == "proved" else ():
        try:
            if not statement.holds_at(point):
                return f"proved, but false at {point}"
        except Undefined:
            return f"proved, but undefined at {point}"
        except Unsure:
            continue
    if (
        verdict == "proved"
        and not statement.points
        and len(statement.ranges) == 1
        and statement.problem.statement.given
    ):
        return "proved, but no point satisfies the conditions"
    if verdict == "refuted" and witness is not None:
        with suppress(ValueError, Unsure):  # A witness such as 3*10^50 is beyond this check.
            point = {name: Fraction(exact) for name, exact in witness.items()}
            try:
                if statement.holds_at(point) or any(x not in statement.ranges[n] for n, x in point.items()):
                    return f"refuted, but not by {witness}"
            except Undefined:
                return f"refuted at {witness}, where it is undefined"
    return None


def judged(seed: int) -> tuple[str, str | None]:
    statement = generate(seed)
    result = judge_here(statement.problem, rounds=1)
    complaint = disagreement(statement, result.verdict, result.witness)
    is_defective = "undefined" in result.reason or "contradict" in result.reason
    return "undefined or vacuous" if is_defective else result.verdict, complaint and f"{complaint}\n{result}"


def _work(seeds: range, out: Connection) -> None:
    import fuzz_constructs
    import fuzz_enclosures
    import fuzz_sequences

    sys.setrecursionlimit(10_000)
    for seed in seeds:
        # The other generators cost five times as much for a statement, so they make one in four.
        turn, place = divmod(seed, 4)
        if place:
            out.send(judged(seed))
        elif turn % 6 == 1:
            out.send(fuzz_constructs.judged(seed, fuzz_constructs.any_series))
        elif turn % 3 == 2:
            out.send(fuzz_sequences.judged(seed))
        else:
            out.send((fuzz_enclosures if turn % 48 == 3 else fuzz_constructs).judged(seed))


def _outcomes(seeds: range) -> Iterator[tuple[int, str, str | None]]:
    """A new process for each batch bounds the memory, and lets a stalled statement be passed over."""
    while seeds:
        receiver, sender = multiprocessing.Pipe(duplex=False)
        worker = multiprocessing.Process(target=_work, args=(seeds[:_BATCH], sender))
        worker.start()
        sender.close()
        for seed in seeds[:_BATCH]:
            seeds = seeds[1:]
            if not receiver.poll(_PATIENCE):
                yield seed, "stalled", None
                break
            try:
                verdict, complaint = receiver.recv()
            except EOFError:
                yield seed, "crashed", "the search crashed"
                break
            yield seed, verdict, complaint
        worker.kill()
        worker.join()


def main(count: int = 20_000, first: int = 0) -> int:
    verdicts, wrong = Counter[str](), 0
    for seed, verdict, complaint in _outcomes(range(first, first + count)):
        verdicts[verdict] += 1
        wrong += complaint is not None
        if complaint:
            print(f"seed {seed}: {complaint}", flush=True)
        if verdicts.total() % 100 == 0 or verdicts.total() == count:
            print(
                f"{verdicts.total():,} statements: {dict(verdicts.most_common())}; wrong: {wrong}", flush=True
            )
    return wrong


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])) > 0)
