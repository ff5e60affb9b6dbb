"""A goal about sequences as an ordinary goal, with a variable for each sum, product and term."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.terms import Term, substitute, variable
from ada_verify.kernel.theorem import (
    Theorem,
    assume,
    instantiate,
    modus_ponens,
    remark,
    specialise,
    transitivity,
    unfold,
)
from ada_verify.notation import sentence, text
from ada_verify.notation.reading.constructs import applied, every, product_between, sum_between
from ada_verify.notation.reading.sequences import is_entry, sequences_in
from ada_verify.proofs.rules.counting_laws import definition, integer_gap, with_integers, within
from ada_verify.proofs.rules.logic import where
from ada_verify.proofs.rules.rewriting import rewrite
from ada_verify.proofs.search.goals import Goal, Proof, cut, linearly, listing, under
from ada_verify.proofs.search.polynomials import canonical
from ada_verify.proofs.search.sample_points import Samples, samples
from ada_verify.proofs.search.terms import (
    conditions,
    constructs_in,
    is_elementary,
    replace,
    unused_variable,
    variables,
)

# A condition on one term may mention another, whose conditions are then used too, up to this many times.
_ROUNDS_OF_INSTANCES = 2


@cache
def has_sequences(term: Term) -> bool:
    """A product counts too, since its factors are treated as the terms of a sequence."""
    if term.op == "defined":
        return term in (product_between, every)
    return bool(sequences_in(term)) or any(map(has_sequences, term.args))


def is_about_sequences(goal: Goal) -> bool:
    return any(map(has_sequences, (goal.claim, *goal.given)))


class SequenceFact(NamedTuple):
    """Something that holds under a goal's conditions. It is proved only if it is used, cheap ones first.

    A definition is an equation that gives a sum or a product in terms of simpler ones.
    """

    claim: Term
    proof: Callable[[], Proof]
    cost: float = 0
    is_definition: bool = False


def at_once(theorem: Theorem) -> Proof:
    yield from ()
    return theorem


@cache
def entailed(claim: Term, given: tuple[Term, ...]) -> Theorem | None:
    """The claim, if it follows from the elementary conditions by linear arithmetic on integers."""
    plain = [each for each in Goal.of(claim, given).given if is_elementary(each)]
    gaps = [where(integer_gap(), a=each.args[0], b=each.args[1]) for each in plain if each.op == "lt"]
    with suppress(KernelError):
        return with_integers(claim, *map(assume, plain), *gaps)
    return None


def conditions_on_totals(goal: Goal) -> list[Term]:
    """The conditions that are neither elementary nor about every term, such as that a sum is 1."""
    return [each for each in goal.given if not is_elementary(each) and applied(each)[0] != every]


def _instances(goal: Goal, terms: Sequence[Term]) -> Iterator[SequenceFact]:
    """Each condition on every term, at each index that makes it mention one of these terms' entries."""
    i, seen = variable("_i"), set[tuple[Term, Term]]()
    universal = [each for each in goal.given if applied(each)[0] == every]
    for _ in range(_ROUNDS_OF_INSTANCES):
        entries, terms = [part for term in terms for part in constructs_in(term) if is_entry(part)], []
        for condition in universal:
            holds, low, high = applied(condition)[1]
            own = [part for part in constructs_in(holds(i)) if is_entry(part)]
            shifted = (e.args[1] - (o.args[1] - i) for e in entries for o in own if e.args[0] == o.args[0])
            for index in (each for each in map(canonical, shifted) if not each.mentions(i)):
                is_new = (condition, index) not in seen
                seen.add((condition, index))
                if is_new and (in_range := entailed(within(low, index, high), goal.given)):
                    terms.append(holds(index))
                    yield SequenceFact(holds(index), partial(_instance, condition, index, in_range))


def _instance(condition: Term, index: Term, in_range: Theorem) -> Proof:
    rule = specialise(modus_ponens(definition(condition), assume(condition)), index)
    return at_once(linearly(rule.conclusion.args[1], rule, in_range))


def _by_definitions(term: Term, equations: Mapping[Term, Theorem]) -> Theorem:
    """The term equals itself with these equations applied, as often as they can be, but not under any sum."""
    whole = unfold(term)
    while any(part in equations for part in constructs_in(term)):
        kept = {part: equations.get(part) or unfold(part) for part in constructs_in(term)}
        whole = transitivity(whole, rewrite(term, kept.get, again=False))
        term = whole.conclusion.args[1]
    return whole


def _printed_steps(theorem: Theorem) -> list[Term]:
    """The conclusions of the steps under a theorem that have a reason, and so are printed."""
    seen, stack = {theorem}, [theorem]
    while stack:
        new = [each for each in stack.pop().premises if each not in seen and each.rule != "lemma"]
        seen.update(new)
        stack += new
    return [each.conclusion for each in seen if each.note]


class Lettered:
    """Variables for the constructs in `terms`, with what the goal's conditions and the facts say of them."""

    def __init__(self, goal: Goal, terms: Sequence[Term], facts: Sequence[SequenceFact] = ()) -> None:
        self._goal = goal
        self.meanings: dict[Term, Term] = {}
        stated = [SequenceFact(each, partial(at_once, assume(each))) for each in conditions_on_totals(goal)]
        mentioned = [*terms, *(fact.claim for fact in (*stated, *facts))]
        self._definitions = {fact.claim.args[0]: fact for fact in facts if fact.is_definition}
        self._facts = [
            *stated,
            *(fact for fact in facts if not fact.is_definition),
            *_instances(goal, mentioned),
        ]
        self._terms = list(map(self.of, terms))

    def of(self, term: Term) -> Term:
        found = [p for p in constructs_in(term) if has_sequences(p) or applied(p)[0] == sum_between]
        return replace(term, {part: self._letter(part) for part in found})

    def back(self, term: Term) -> Term:
        return substitute(term, self.meanings)

    def _letter(self, part: Term) -> Term:
        if part in self._definitions:
            return self.of(self._definitions[part].claim.args[1])
        meaning = part.args[0](canonical(part.args[1])) if is_entry(part) else part
        for letter in (letter for letter, known in self.meanings.items() if known == meaning):
            return letter
        avoided = [self._goal.claim, *self._goal.given, meaning, *self.meanings]
        is_plain = is_entry(part) and "{" not in text(meaning)
        letter = variable(text(meaning)) if is_plain else unused_variable("SUVW", avoided)
        self.meanings[letter] = meaning
        return letter

    def _known(self, more: Iterable[SequenceFact]) -> dict[Term, SequenceFact]:
        return {part: fact for fact in (*self._facts, *more) for part in conditions(self.of(fact.claim))}

    def given(self, more: Iterable[SequenceFact] = ()) -> tuple[Term, ...]:
        return tuple(dict.fromkeys((*filter(is_elementary, self._goal.given), *self._known(more))))

    def samples(self, more: Iterable[SequenceFact] = ()) -> Samples:
        given = self.given(more)
        return samples(given, variables(*given, *self._terms, *self.meanings))

    def proof(self, more: Sequence[SequenceFact] = (), general: Proof | None = None) -> Proof:
        """Prove the goal for any values of the variables, by `general` if given, then the facts used."""
        lettered = yield from general or under(self.of(self._goal.claim), self.given(more))
        theorem, known = instantiate(lettered, self.meanings), self._known(more)
        equations = {}
        for part, each in self._definitions.items():
            equations[part] = yield from each.proof()
        for condition in lettered.hypotheses:
            if (meant := self.back(condition)) not in self._goal.given:
                fact = yield from known[condition].proof()
                theorem = cut(theorem, linearly(meant, fact, _by_definitions(fact.conclusion, equations)))
        theorem = linearly(self._goal.claim, theorem, _by_definitions(self._goal.claim, equations))
        shown = _printed_steps(lettered)
        named = [
            sentence("{} is {}", letter, meaning)
            for letter, meaning in self.meanings.items()
            if letter.label != text(meaning) and any(each.mentions(letter) for each in shown)
        ]
        return remark(theorem, listing("from the above, where {}", named, " and ")) if named else theorem
