"""What it means for a program to keep a claim. This file is trusted: the kernel proves whatever it states.

A state, an answer and a round's noise are each a list of numbers, written as nested pairs.
"""

from collections.abc import Sequence
from functools import reduce

from ada_verify.kernel.notions import image
from ada_verify.kernel.sorts import REAL, distributions, functions, pairs
from ada_verify.kernel.syntax import TRUE, certain, clip, first, fn, if_else, pair, second
from ada_verify.kernel.terms import Term, as_term, substitute, variable
from ada_verify.kernel.verdicts import Statement
from ada_verify.symbolic.definitions import private
from ada_verify.symbolic.stateful.definitions import (
    concentrated_from,
    dialogue,
    independent,
    laplace_noise,
    normal_noise,
    on_block,
    private_from,
)
from ada_verify.symbolic.variables import QUERY, S, q, x
from ada_verify.verifying.program import VALUE, Block, CodePath, Draw, Family, K, N, PrivacyClaim, Program

_ZERO = as_term(0)
_FAMILIES: dict[Family, Term] = {"laplace": laplace_noise, "normal": normal_noise}


def privacy_statement(program: Program, claim: PrivacyClaim) -> Statement:
    """For every analyst, and all sizes and parameters that are given, the k rounds keep the claim."""
    algorithm = fn(S, dialogue(analyst(program), first_state(program), mechanism(program, S), K))
    match claim:
        case PrivacyClaim(None, None, Term() as rho):
            conclusion = concentrated_from(algorithm, N, program.public, rho)
        case PrivacyClaim(Term() as epsilon, delta, None):
            delta = _ZERO if delta is None else delta
            if program.public == _ZERO:
                conclusion = private(algorithm, N, epsilon, delta)
            else:
                conclusion = private_from(algorithm, N, program.public, epsilon, delta)
        case _:
            raise ValueError("a claim is epsilon, epsilon with delta, or rho")
    return Statement(program.given, conclusion)


def analyst(program: Program) -> Term:
    """A variable, so the statement holds for every way to draw a query from the transcript so far."""
    transcripts = functions(REAL, pairs(QUERY, answer(program).sort))
    return variable("A", functions(REAL, transcripts, distributions(QUERY)))


def first_state(program: Program) -> Term:
    return _after_drawing(program.start.draws, next_state(program, [program.start]))


def mechanism(program: Program, sample: Term) -> Term:
    """From a state and a query to the distribution of the next state and the answer."""
    state, fields = list_variable("s", [field.variable for field in program.state])
    means = {block.mean: on_block(averaged(block), sample, block.low, block.high) for block in program.blocks}
    return fn([state, q], substitute(one_round(program), fields | means))


def averaged(block: Block) -> Term:
    """The query, or what the code makes of each of its values. Those lie in [0, 1] already."""
    return q if block.entry == VALUE else fn(x, clip(substitute(block.entry, {VALUE: q(x)})))


def one_round(program: Program) -> Term:
    """The same distribution, in terms of the program's own variables for the state and the means."""
    return _after_drawing(program.draws, pair(next_state(program, program.paths), answer(program)))


def next_state(program: Program, paths: Sequence[CodePath]) -> Term:
    return listed([by_path(paths, [path.after[field.variable] for path in paths]) for field in program.state])


def answer(program: Program) -> Term:
    """The tag of the answer's shape, then its numbers. Equal tags have equally many, so 0 can pad them."""
    width = max(len(path.numbers) for path in program.paths)
    rows = [[as_term(p.tag), *p.numbers, *[_ZERO] * (width - len(p.numbers))] for p in program.paths]
    return listed([by_path(program.paths, column) for column in zip(*rows, strict=True)])


def by_path(paths: Sequence[CodePath], values: Sequence[Term]) -> Term:
    """The value of the one path whose conditions hold."""

    def decided(rows: list[tuple[tuple[Term, ...], Term]]) -> Term:
        if len(rows) == 1 and not rows[0][0]:
            return rows[0][1]
        if not rows or not all(conditions for conditions, _ in rows):
            raise ValueError("the paths are not a decision tree")
        test = rows[0][0][0]
        yes = [(rest[1:], value) for rest, value in rows if rest[0] == test]
        no = [(rest[1:], value) for rest, value in rows if rest[0] == ~test or ~rest[0] == test]
        if len(yes) + len(no) != len(rows):
            raise ValueError("the paths are not a decision tree")
        if_yes, if_no = decided(yes), decided(no)
        return if_yes if if_yes == if_no else if_else(test, if_yes, if_no)

    return decided([(path.conditions, value) for path, value in zip(paths, values, strict=True)])


def noise(draws: Sequence[Draw]) -> Term:
    """The distribution of the list of these draws, each made independently."""
    return independent(law_of(draws[0]), noise(draws[1:])) if draws else certain(TRUE)


def law_of(draw: Draw) -> Term:
    return _FAMILIES[draw.family](draw.scale)


def listed(numbers: Sequence[Term]) -> Term:
    """The list ends in a truth value, so no variable for a list can be mistaken for a parameter."""
    return reduce(lambda rest, number: pair(number, rest), reversed(numbers), TRUE)


def list_variable(name: str, letters: Sequence[Term]) -> tuple[Term, dict[Term, Term]]:
    """A variable for a list of as many numbers, and the entry of it that each letter stands for."""
    whole = rest = variable(name, listed(letters).sort)
    entries = {}
    for letter in letters:
        entries[letter], rest = first(rest), second(rest)
    return whole, entries


def _after_drawing(draws: Sequence[Draw], outcome: Term) -> Term:
    drawn, entries = list_variable("u", [draw.noise for draw in draws])
    return image(noise(draws), fn(drawn, substitute(outcome, entries)))
