"""For prove_fuzz.py: statements about sequences and products, checked on random short lists.

Each is a classical inequality with random parts, so that many are true and many only just false. Half are
given in LaTeX. The check evaluates the generator's own text with mpmath, and shares nothing with the reader.
"""

import re
from fractions import Fraction
from random import Random
from typing import Any, NamedTuple

import mpmath

from ada_verify.notation.reading.statements import read_statement
from ada_verify.proofs.statements.judge import judge_here
from ada_verify.proofs.statements.result import Problem

# S[...] is a sum and P[...] a product over i from 1 to n. U and V are terms, F a function and C a constant.
_CLAIMS = [
    "S[U*V]^2 <= C*S[U^2]*S[V^2]",
    "S[U]^2 <= C*n*S[U^2]",
    "S[U] <= C*S[V]",
    "S[U] <= C*n",
    "S[U^2] <= C*S[U]^2",
    "F(S[U]/n) <= C*S[F(U)]/n",
    "F(S[y_i*U]) <= C*S[y_i*F(U)]",
    "F(S[U]) <= C*S[F(U)]",
    "S[U]*log(S[U]/S[V]) <= C*S[U*log(U/V)]",
    "1 - C*S[U] <= P[1 - U]",
    "P[1 + U] <= exp(C*S[U])",
    "P[U] <= C*(S[U]/n)^n",
    "P[U*V] = C*P[U]*P[V]",
    "S[(U + V)^2] = S[U^2] + 2*C*S[U*V] + S[V^2]",
    "S[x_(i+1) - x_i] = x_(n+1) - C*x_1",
]
_TERMS = [
    "x_i",
    "x_i",
    "x_i",
    "y_i",
    "y_i",
    "abs(x_i)",
    "exp(x_i)",
    "(x_i*y_i)",
    "(1/i)",
    "(x_i/i)",
    "x_(i+1)",
]
_CONSTANTS = ["1"] * 6 + ["2", "(1023/1024)", "(1025/1024)"]
_RANGES = [(None, None), (0, None), (0, None), (0, 1), (0, 1), (-1, 1), (1, None)]
_LISTS_CHECKED = 60
_DIGITS = 60


class _NoValue(Exception):
    pass


class SequenceStatement(NamedTuple):
    """Each sequence has bounds, which are strict if `is_strict`. With `is_normalised`, y adds up to 1."""

    sides: tuple[str, str]
    relation: str
    ranges: dict[str, tuple[int | None, int | None]]
    is_strict: bool
    is_normalised: bool
    least: int

    def problem(self, in_latex: bool) -> Problem:
        forms = (r"\\left(\\\1_{i=1}^{n} (\2)\\right)", r"\1(\2, i, 1, n)")
        claim, sign = f" {self.relation} ".join(self.sides), "<" if self.is_strict else "<="
        claim = re.sub(
            r"(sum|prod)\[(.*?)\]", forms[not in_latex], claim.replace("S[", "sum[").replace("P[", "prod[")
        )
        if in_latex:
            claim = re.sub(r"_\((.*?)\)", r"_{\1}", claim).replace("*", r" \cdot ").replace("<=", r"\le")
        given = [f"n >= {self.least}", *["sum(y_i, i, 1, n) = 1"] * self.is_normalised]
        for name, (low, high) in self.ranges.items():
            bounds = [f"{low} {sign} {name}_i"] * (low is not None)
            bounds += [f"{name}_i {sign} {high}"] * (high is not None)
            needs_range = self.least == 0 or "i+1" in claim
            given += [f"all({bound}, i, 1, n)" if needs_range else bound for bound in bounds]
        return Problem(read_statement(claim, given, "n"))

    def allows(self, n: int, lists: dict[str, dict[int, Fraction]]) -> bool:
        for name, (low, high) in self.ranges.items():
            for x in (lists[name][i] for i in range(1, n + 1)):
                gaps = [x - low] if low is not None else []
                gaps += [high - x] if high is not None else []
                if any(gap < 0 or (gap == 0 and self.is_strict) for gap in gaps):
                    return False
        total = sum(lists["y"][i] for i in range(1, n + 1))
        return n >= self.least and (total == 1 or not self.is_normalised)

    def margin(self, n: int, lists: dict[str, dict[int, Fraction]]) -> Any:
        """It is negative where the claim fails."""
        left, right = (_value(side, n, lists) for side in self.sides)
        gap = (right - left) / (1 + abs(left) + abs(right))
        return -abs(gap) if self.relation == "=" else gap


def _value(text: str, n: int, lists: dict[str, dict[int, Fraction]]) -> Any:
    python = re.sub(r"([SP])\[(.*?)\]", r"\1(\2 for i in indices)", text).replace("^", "**")
    python = re.sub(r"([xy])_(\(.*?\)|\w)", r"\1[int(\2)]", python)
    names: dict[str, Any] = {"S": mpmath.fsum, "P": mpmath.fprod, "n": mpmath.mpf(n)}
    names |= {
        "exp": mpmath.exp,
        "log": _logarithm,
        "sqrt": _root,
        "indices": list(map(mpmath.mpf, range(1, n + 1))),
    }
    names |= {name: {i: mpmath.mpmathify(x) for i, x in terms.items()} for name, terms in lists.items()}
    try:
        return mpmath.mpmathify(eval(python, names))
    except ZeroDivisionError:
        raise _NoValue from None


def _logarithm(x: Any) -> Any:
    if x <= 0:
        raise _NoValue
    return mpmath.log(x)


def _root(x: Any) -> Any:
    if x < 0:
        raise _NoValue
    return mpmath.sqrt(x)


def generate(random: Random) -> SequenceStatement:
    parts = {"U": random.choice(_TERMS), "V": random.choice(_TERMS), "C": random.choice(_CONSTANTS)}
    parts["F"] = random.choice(["exp", "log", "sqrt", "abs"])
    claim = re.sub("[UVCF]", lambda letter: parts[letter[0]], random.choice(_CLAIMS))
    left, relation, right = re.split(" (<?=) ", claim)
    ranges = {name: random.choice(_RANGES) for name in "xy" if f"{name}_" in claim}
    is_normalised = "y" in ranges and ranges["y"][0] != 1 and random.random() < 0.4
    sides = (right, left) if random.random() < 0.2 else (left, right)
    return SequenceStatement(
        sides, relation, ranges, random.random() < 0.5, is_normalised, random.choice([0, 1, 1, 2])
    )


def _random_lists(random: Random, statement: SequenceStatement) -> tuple[int, dict[str, dict[int, Fraction]]]:
    n, pool = (
        random.choice([0, 1, 2, 2, 3, 5]),
        [Fraction(k, 8) for k in (-24, -8, -1, 0, 1, 3, 4, 7, 8, 9, 24)],
    )
    lists = {}
    for name in "xy":
        low, high = statement.ranges.get(name, (None, None))
        inside = [x for x in pool if (low is None or x >= low) and (high is None or x <= high)]
        some = random.sample(inside, random.choice([1, 2, 3]))
        lists[name] = {i: random.choice(some if i <= n else pool) for i in range(1, n + 2)}
    if statement.is_normalised and (total := sum(lists["y"][i] for i in range(1, n + 1))):
        lists["y"] = {i: y / total for i, y in lists["y"].items()}
    return n, lists


def _listed(witness: dict[str, str]) -> tuple[int, dict[str, dict[int, Fraction]]]:
    n = int(witness["n"])
    lists = {name: dict.fromkeys(range(1, n + 2), Fraction(1)) for name in "xy"}
    for key, written in witness.items():
        name, _, index = key.partition("_")
        if index:
            lists[name][int(index)] = Fraction(written)
        elif name in lists:
            lists[name] |= dict(enumerate(map(Fraction, re.findall(r"[^][,]+", written)), 1))
    return n, lists


def disagreement(statement: SequenceStatement, verdict: str, witness: dict[str, str] | None) -> str | None:
    """How mpmath contradicts the verdict, if it does."""
    random, tolerance = Random(0), mpmath.mpf(10) ** (10 - _DIGITS)
    try:
        points = [_listed(witness)] if witness else []
    except ValueError:  # A witness such as 3*10^50 is beyond this check.
        return None
    points += [_random_lists(random, statement) for _ in range(_LISTS_CHECKED * (verdict == "proved"))]
    for n, lists in points:
        if not statement.allows(n, lists):
            if verdict == "refuted":
                return f"refuted, but {witness} breaks a condition"
            continue
        try:
            with mpmath.workdps(_DIGITS):
                margin = statement.margin(n, lists)
        except _NoValue:
            return f"{verdict}, but undefined at {n}, {lists}"
        if margin < -tolerance if verdict == "proved" else margin > tolerance:
            return f"{verdict}, but the margin is {margin} at {n}, {lists}"
    return None


def judged(seed: int) -> tuple[str, str | None]:
    random = Random(seed)
    statement = generate(random)
    result = judge_here(statement.problem(in_latex=random.random() < 0.5), rounds=1)
    complaint = disagreement(statement, result.verdict, result.witness)
    is_defective = "undefined" in result.reason or "contradict" in result.reason
    return "undefined or vacuous" if is_defective else result.verdict, complaint and f"{complaint}\n{result}"
