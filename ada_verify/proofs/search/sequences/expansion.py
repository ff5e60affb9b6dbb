"""A sum or a product in terms of sums of monomials, or of its two ends if it telescopes."""

from functools import partial

from ada_verify.kernel.syntax import equal, exp, fn, log
from ada_verify.kernel.terms import Term
from ada_verify.kernel.theorem import remark
from ada_verify.notation.reading.sequences import is_entry
from ada_verify.proofs.rules import function_laws, sequence_laws
from ada_verify.proofs.rules.logic import where
from ada_verify.proofs.search.closed_forms.expansions import summands_of
from ada_verify.proofs.search.goals import Goal, Proof, aside, linearly
from ada_verify.proofs.search.polynomials import canonical, product
from ada_verify.proofs.search.sample_points import POSITIVE
from ada_verify.proofs.search.sequences.letters import SequenceFact
from ada_verify.proofs.search.sequences.totals import (
    Combination,
    IndexSet,
    Total,
    comparison,
    directly,
    index_sets,
    totals_in,
    weighted,
)
from ada_verify.proofs.search.terms import ONE, ZERO, constructs_in, replace


def expansion(indices: IndexSet, total: Total) -> tuple[SequenceFact, list[Total]] | None:
    """The total in terms of simpler sums, and those sums. A product becomes a sum of logarithms."""
    if total.is_product and indices.sign(indices.term(total)) != POSITIVE:
        return None
    if not total.is_product and (ends := _telescoped(indices, total)) is not None:
        closed = Goal(equal(total.value, ends), indices.goal.given)
        if closed != indices.goal:  # That goal is left to induction.
            return SequenceFact(closed.claim, partial(directly, closed), is_definition=True), []
    body = indices.letters.back(indices.term(total))
    whole = Total.sum_of(fn(indices.i, log(body)), total.low, total.high) if total.is_product else total
    pairs = _monomials(indices, whole)
    simpler = [each for _, each in pairs if each != indices.count]
    if not total.is_product:
        claim = comparison([(ONE, total)], "eq", pairs)
        fact = SequenceFact(claim, partial(indices.compared, [(ONE, total)], "eq", pairs), is_definition=True)
        return None if pairs == [(ONE, total)] else (fact, simpler)
    claim = equal(total.value, exp(weighted([(c, each.value) for c, each in pairs])))
    proof = partial(_by_logarithms, indices, total, whole, pairs, claim)
    return SequenceFact(claim, proof, is_definition=True), simpler


def _telescoped(indices: IndexSet, total: Total) -> Term | None:
    """g(low) - g(high + 1), if each term is g(i) - g(i + 1), where g has the entries of one subscript."""
    i, term, back = indices.i, indices.term(total), indices.letters.back

    def subscripts(part: Term) -> list[Term]:
        entries = (each for each in constructs_in(back(part)) if is_entry(each) and each.mentions(i))
        return list(dict.fromkeys(entry.args[1] for entry in entries))

    if len(subscripts(term)) != 2:
        return None
    monomials = [product(powers, weight) for weight, powers in summands_of(term, indices.samples)]
    for subscript in subscripts(term):
        g = fn(i, back(canonical(sum((each for each in monomials if subscripts(each) == [subscript]), ZERO))))
        if canonical(indices.letters.of(g(i) - g(i + 1)) - sum(monomials, ZERO)) == ZERO:
            return g(total.low) - g(total.high + 1)
    return None


def _monomials(indices: IndexSet, total: Total) -> Combination:
    """An inner sum is expanded first, which turns a double sum into products of single ones."""
    body = total.f(indices.i)
    inner = [each for each in totals_in(body) if each.value.mentions(indices.i) and not each.is_product]
    expanded = {
        each.value: weighted([(c, part.value) for c, part in _monomials(their, each)])
        for their, own in index_sets(indices.inside, inner)
        for each in own
        if their.samples.points
    }
    total = Total.sum_of(fn(indices.i, replace(body, expanded)), total.low, total.high)
    if expanded:
        indices = IndexSet(indices.goal, [total])
    grouped: dict[Term, Term] = {}
    for weight, powers in summands_of(indices.term(total), indices.samples):
        moving = [power for power in powers if indices.varies(power[0])]
        fixed = product([power for power in powers if power not in moving], weight)
        grouped[product(moving)] = canonical(grouped.get(product(moving), ZERO) + fixed)
    back = indices.letters.back
    return [
        (back(c), Total.sum_of(fn(indices.i, back(f)), total.low, total.high)) for f, c in grouped.items()
    ]


def _by_logarithms(indices: IndexSet, total: Total, logs: Total, pairs: Combination, claim: Term) -> Proof:
    known = (total.value > 0) & equal(log(total.value), logs.value)
    law = sequence_laws.log_of_product()
    facts = [(yield from indices.from_law(known, law, total.f(indices.i) > 0, f=total.f))]
    facts.append(aside((yield from indices.compared([(ONE, logs)], "eq", pairs))))
    undone = where(function_laws.exp_by_log(), a=total.value, b=claim.args[1].args[0])
    return remark(linearly(claim, undone, *facts), "by the logarithm of each factor")
