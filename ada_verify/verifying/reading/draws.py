"""Naming the noise, so that paths share their draws and a factor in front of a draw is part of its scale."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from ada_verify.kernel.terms import Term, make
from ada_verify.verifying.program import Draw, Family
from ada_verify.verifying.reading.building import built
from ada_verify.verifying.reading.values import ONE
from ada_verify.verifying.reading.walk import Vocabulary, follows


def shared_draws(
    shared: Vocabulary,
    paths: Sequence[Sequence[Draw]],
    terms: Sequence[Term],
    new_noise: Callable[[], Term],
) -> tuple[dict[Draw, Draw], dict[Term, Term]]:
    """The new draw for each draw that the terms mention, and what to replace in the terms.

    Noise that is only ever used as c times itself, for one positive public c, is noise of c times the scale.
    Two paths may use one variable for their first draws of the same kind, and one for their second, and so
    on, because no run takes both paths and no path uses a variable twice.
    """
    renamed: dict[Draw, Draw] = {}
    changes: dict[Term, Term] = {}
    named: dict[tuple[Family, Term, int], Draw] = {}
    for path in paths:
        earlier: Counter[tuple[Family, Term]] = Counter()
        for draw in path:
            if not (uses := dict(use for term in terms for use in _multiples(shared, term, draw.noise))):
                continue
            factor, *others = set(uses.values())
            if others or not follows(factor > 0, shared.given):
                factor, uses = ONE, {draw.noise: ONE}
            kind = draw.family, built("mul", factor, draw.scale)
            if (*kind, earlier[kind]) not in named:
                named[*kind, earlier[kind]] = Draw(new_noise(), *kind)
            renamed[draw] = named[*kind, earlier[kind]]
            changes |= dict.fromkeys(uses, renamed[draw].noise)
            earlier[kind] += 1
    return renamed, changes


def rewritten(term: Term, changes: dict[Term, Term]) -> Term:
    """Each largest part that is among the changes is replaced."""
    if term in changes or not term.args or not term.free:
        return changes.get(term, term)
    return make(term.op, *(rewritten(part, changes) for part in term.args))


def _multiples(shared: Vocabulary, term: Term, noise: Term) -> Iterator[tuple[Term, Term]]:
    """Each largest part of the term that is a public multiple of the noise, with its factor."""
    if not term.mentions(noise):
        return
    if (factor := _factor(shared, term, noise)) is not None:
        yield term, factor
    else:
        for part in term.args:
            yield from _multiples(shared, part, noise)


def _factor(shared: Vocabulary, term: Term, noise: Term) -> Term | None:
    if term == noise:
        return ONE
    if term.op in ("mul", "div"):
        for inner, outer in (term.args, term.args[::-1])[: 2 if term.op == "mul" else 1]:
            if shared.is_public(outer) and (factor := _factor(shared, inner, noise)) is not None:
                return built(term.op, factor, outer)
    return None
