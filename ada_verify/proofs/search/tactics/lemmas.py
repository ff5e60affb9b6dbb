"""Using a statement that is already proved, at the arguments that make its terms those of the goal."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ada_verify.kernel.sorts import REAL
from ada_verify.kernel.syntax import all_of, implies
from ada_verify.kernel.terms import Term, substitute, variable
from ada_verify.kernel.theorem import Theorem, assume, instantiate, remark
from ada_verify.kernel.verdicts import Statement
from ada_verify.notation import sentence
from ada_verify.proofs.search.difficulty import difficulty
from ada_verify.proofs.search.goals import Attempt, Goal, Proof, aside, cut_conditions, detach, linearly
from ada_verify.proofs.search.polynomials import is_rational_operation
from ada_verify.proofs.search.roots import roots
from ada_verify.proofs.search.tactics.combinations import from_fact
from ada_verify.proofs.search.terms import COMPARISONS, conditions, is_elementary, parts, slack, variables

# A use of a lemma is tried early only if it lowers the claim's difficulty by more than this.
_LEAST_GAIN = 0.5
# At most this many matches of a lemma to a goal are examined.
_MOST_MATCHES = 40
# At most this many of them are offered to the search.
_MOST_USED = 6

Values = dict[Term, Term]


class Proved(NamedTuple):
    """An earlier statement, with its theorem.

    Terms of the goal may be put for the variables in `free`. Any other variable is the goal's of that name.
    """

    name: str
    statement: Statement
    theorem: Theorem
    free: tuple[Term, ...]


def by_lemmas(lemmas: Sequence[Proved], goal: Goal) -> Iterator[Attempt]:
    for lemma in lemmas if goal.claim.op in (*COMPARISONS, "eq") else ():
        for rank, values in enumerate(islice(_instances(lemma, goal), _MOST_USED)):
            whole = substitute(lemma.statement.conclusion, values)
            for fact in (fact for fact in conditions(whole) if fact not in goal.given):
                for cost, proof, _, rest in from_fact(goal, fact) if is_elementary(fact & goal.claim) else ():
                    is_progress = difficulty(rest) < difficulty(slack(goal.claim)) - _LEAST_GAIN
                    yield Attempt(
                        cost + 0.2 * rank + (0 if is_progress else 3), _using(goal, lemma, values, proof)
                    )
                yield Attempt(
                    (2 if is_elementary(goal.claim) else 0.5) + 0.2 * rank,
                    _using(goal, lemma, values, _supposing(goal, fact)),
                )


def _supposing(goal: Goal, fact: Term) -> Proof:
    return linearly(goal.claim, (yield goal.needs(implies(fact, goal.claim))), assume(fact))


def _using(goal: Goal, lemma: Proved, values: Values, proof: Proof) -> Proof:
    theorem = yield from proof
    instance = instantiate(aside(lemma.theorem), values)
    if lemma.statement.given:
        instance = yield from detach(goal, instance)
    moved = [sentence(" at {} = {}", x, value) for x, value in values.items() if x != value]
    return cut_conditions(
        theorem, remark(instance, sentence("by {}" + "{}" * len(moved), lemma.name, *moved))
    )


def _instances(lemma: Proved, goal: Goal) -> Iterator[Values]:
    """Values for the lemma's variables, found by matching, at which its conditions seem to hold."""
    letters = {x: variable(f"_{x.label}") for x in lemma.free}
    pattern = substitute(lemma.statement.conclusion, letters)
    patterns = [
        pattern,
        *pattern.args,
        *reversed([p for p in parts(pattern) if p.args and p.sort == REAL and not is_rational_operation(p)]),
    ]
    targets, seen = list(reversed(parts(goal.claim))), []
    for found in islice(_matches(patterns, targets, {}, set(letters.values())), _MOST_MATCHES):
        values = {x: found.get(letter, x) for x, letter in letters.items()}
        premise, fact = (
            substitute(t, values) for t in (all_of(*lemma.statement.given), lemma.statement.conclusion)
        )
        if (
            values not in seen
            and set(variables(premise, fact)) <= set(goal.variables)
            and goal.samples.allow(premise)
        ):
            seen.append(values)
            yield values


def _matches(
    patterns: list[Term], targets: list[Term], found: Values, letters: set[Term]
) -> Iterator[Values]:
    if not patterns:
        yield found
        return
    pattern = substitute(patterns[0], found)
    if any(map(pattern.mentions, letters)) and pattern.args:
        for target in (target for target in targets if target.op == pattern.op):
            if (more := _matched(pattern, target, letters)) is not None:
                yield from _matches(patterns[1:], targets, found | more, letters)
    yield from _matches(patterns[1:], targets, found, letters)


def _matched(pattern: Term, target: Term, letters: set[Term]) -> Values | None:
    """Values for the letters that turn the pattern into the target, or None.

    If the two differ in shape and only one letter is unknown, their equation is solved for that letter.
    """
    unknown = [letter for letter in letters if pattern.mentions(letter)]
    if not unknown or target.sort != pattern.sort:
        return {} if pattern == target else None
    if pattern.op == "var":
        return None if target.loose else {pattern: target}
    if (pattern.op, len(pattern.args)) == (target.op, len(target.args)):
        found: Values = {}
        for left, right in zip(pattern.args, target.args, strict=True):
            if (more := _matched(substitute(left, found), right, letters)) is None:
                break
            found |= more
        else:
            return found
    if len(unknown) == 1 and is_rational_operation(pattern) and not (pattern.loose or target.loose):
        return next(({unknown[0]: root} for root in roots(pattern - target, unknown[0])), None)
    return None
