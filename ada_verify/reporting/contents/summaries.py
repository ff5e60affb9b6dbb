"""What a report says of each claim, apart from its proof."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ada_verify.reporting.document import (
    Block,
    Folded,
    Inline,
    Link,
    Listing,
    Pair,
    Paragraph,
    Section,
    Stated,
    all_blocks,
)


@dataclass(frozen=True)
class ClaimDigest:
    """Enough to tell later whether a claim's statement, its verdict or anything else in it has changed."""

    verdict: str
    statement: str
    whole: str


def digests(blocks: Sequence[Block]) -> dict[str, ClaimDigest]:
    found = {}
    for section in _claims(blocks):
        stated = [block for block in all_blocks(_statements(section)) if isinstance(block, Stated | Listing)]
        # A user's anchors are numbered, so they change when another statement is added or removed.
        found[section.claim] = ClaimDigest(
            section.verdict, _digest(stated), _digest([replace(section, anchor="")])
        )
    return found


def changes(before: Mapping[str, ClaimDigest], now: Mapping[str, ClaimDigest]) -> Iterator[str]:
    for name, new in now.items():
        if (old := before.get(name)) is None:
            yield f"{name} is new"
        elif old != new:
            what = ["its statement changed"] * (old.statement != new.statement)
            what += [f"it was {old.verdict}, and is now {new.verdict}"] * (old.verdict != new.verdict)
            yield f"{name}: {'; '.join(what) or 'its proof or its words changed'}"
    yield from (f"{name} was removed" for name in before if name not in now)


def without_proofs(blocks: Sequence[Block]) -> list[Block]:
    """The state of the gate, each claim's statement and verdict, and the notation that those use."""
    kept: list[Block] = [blocks[0]]
    kept += [
        replace(section, blocks=list(_statements(section)), page="", folded=False)
        for section in _claims(blocks)
    ]
    kept += [block for block in blocks if isinstance(block, Section) and block.anchor == "notation"]
    anchors = {block.anchor for block in all_blocks(kept) if isinstance(block, Section)}
    return [_relinked(block, anchors) for block in kept]


def _claims(blocks: Sequence[Block]) -> Iterator[Section]:
    return (block for block in all_blocks(blocks) if isinstance(block, Section) and block.claim)


def _statements(section: Section) -> Iterator[Block]:
    for block in section.blocks:
        if isinstance(block, Section):
            if block.style == "theorem":
                yield replace(block, blocks=list(_statements(block)))
        elif not isinstance(block, Folded | Pair) and getattr(block, "style", "") != "commentary":
            yield block


def _relinked(block: Block, anchors: set[str]) -> Block:
    """The block with plain words for each link whose target is gone."""

    def relinked(part: Inline) -> Inline:
        return part.text if isinstance(part, Link) and part.target not in anchors else part

    if isinstance(block, Paragraph):
        return replace(block, line=[*map(relinked, block.line)])
    if isinstance(block, Section | Stated | Folded):
        return replace(block, blocks=[_relinked(inner, anchors) for inner in block.blocks])
    return block


def _digest(blocks: Sequence[Block]) -> str:
    return hashlib.sha256(ascii(blocks).encode()).hexdigest()[:16]
