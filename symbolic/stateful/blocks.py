"""A query's mean over a block of the sample: its range, and how far one record moves it."""

from ada_verify.proofs.language import Operand, Reason, Term, alike, all_of, averaged, between, equal, fn
from ada_verify.proofs.language import implies, index, integer, laws, replaced, show, suppose, theorem, total
from ada_verify.proofs.language import where

from ..definitions import on_sample, update
from ..probability.sample_means import neighbour, one_record_changes, sample_value_in_range
from ..variables import S, a, b, i, j, q, z
from .definitions import on_block


def holds_record(low: Term, high: Term, position: Operand) -> Term:
    return (low <= position) & (high > position)


def moves_little(mean: Term, other: Term, low: Term, high: Term, position: Term) -> Term:
    """All that is known of a block's means in two samples that differ at this position."""
    return all_of(
        between(0, mean, 1),
        between(0, other, 1),
        abs(other - mean) <= 1 / (high - low),
        implies(~holds_record(low, high, position), equal(other, mean)),
    )


_means = on_block(q, S, a, b), on_block(q, neighbour, a, b)


@theorem(
    "One record moves a block's mean by at most one over its length, and only if the block holds it",
    given=[integer(a), integer(b), a < b, integer(i)],
    shows=moves_little(*_means, a, b, i),
    example={a: 0, b: 2, i: 1},
)
def block_mean() -> list[Reason]:
    length = b - a
    block, other = fn(j, S(a + j)), fn(j, neighbour(a + j))
    whole = show(integer(length) & (length >= 1), where(laws.INTEGERS_FORM_A_RING, a=b, b=a))
    ranges = [sample_value_in_range(whole, S=records, n=length) for records in (block, other)]
    with suppose(holds_record(a, b, i)) as inside:
        same = alike(other, update(block, i - a, z), update, why="the block has one record replaced")
        changed = one_record_changes(
            whole,
            show(index(i - a, length), where(laws.INTEGERS_FORM_A_RING, a=i, b=a)),
            S=block,
            n=length,
            i=i - a,
        )
        renamed = replaced(on_sample(q, other, length), same)
        small = show(abs((q(z) - q(block(i - a))) / length) <= 1 / length, whole)
        if_inside = inside.close(
            show(abs(_means[1] - _means[0]) <= 1 / length, changed, renamed, small, on_block)
        )
    with suppose(~holds_record(a, b, i)) as outside:
        sums = [total(j, length, q(records(j))) for records in (other, block)]
        same = averaged(equal(*sums), [(j, length)], update, why="the block does not change")
        if_outside = outside.close(show(equal(_means[1], _means[0]), same, on_block, on_sample))
    return [*ranges, if_inside, if_outside, show(1 / length > 0), on_block]
