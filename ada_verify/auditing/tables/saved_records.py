"""Saves a counterexample that was built from real records, so that only their files can open it.

The tables, the columns' ranges, and the event's thresholds and keys all come from the records, and a replay
needs each of them exactly. So they are encrypted, under a key that is a digest of the records' cells. The
cipher is AES-SIV, which needs no nonce, so the same seed still gives the same file.
"""

import base64
import hashlib
import json
import zlib
from contextlib import suppress
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from pydantic import TypeAdapter

from ada_verify.auditing.saved import SavedTables, SealedTables
from ada_verify.auditing.saved_file import SavedFile
from ada_verify.auditing.tables.neighbourhood import TableEvidence
from ada_verify.auditing.tables.printing import pair_text
from ada_verify.auditing.tables.real_records import RealRecords
from ada_verify.errors import InputError

# Content that unpacks to more bytes than this is damaged: two tables at their limits take fewer.
_MOST_UNPACKED = 200_000_000


def sealed(tables: SavedTables, records: RealRecords) -> SealedTables:
    story = []
    for claim in tables.claims:
        story.append(f"{claim.verdict}: {claim.promise}")
        if isinstance(claim.evidence, TableEvidence):
            story += pair_text(tables.rules, claim.evidence.pair, records).splitlines()
    content = zlib.compress(TypeAdapter(SavedTables).dump_json(tables))
    text = base64.b64encode(_cipher(records).encrypt(content, None)).decode()
    return SealedTables(records.files, tuple(story), text)


def unsealed(saved: SavedFile, path: Path) -> tuple[SavedFile, RealRecords]:
    """The file as `--show-data` would have saved it, and the records that it names."""
    from ada_verify.auditing.tables.files import read_tables  # It imports pandas, which is slow.

    seal = saved.content_as(SealedTables, path)
    if len(seal.files.paths) not in (1, 2):
        raise InputError(f"{path} is damaged: it must name one or two files of records")
    paths = [_found(name, path, path.parent / saved.folder) for name in seal.files.paths]
    records = RealRecords(
        seal.files, *read_tables(paths, seal.files.declared, seal.files.unit, quoting=False)
    )
    with suppress(InvalidTag, ValueError, zlib.error, RecursionError):
        content = _cipher(records).decrypt(base64.b64decode(seal.sealed), None)
        tables = json.loads(zlib.decompressobj().decompress(content, _MOST_UNPACKED))
        return saved.model_copy(update={"kind": "tables", "content": tables}), records
    raise InputError(
        f"{' or '.join(seal.files.paths)} has changed since {path} was saved from it, or {path} is damaged; "
        "put it back, or audit again"
    )


def _found(name: str, path: Path, folder: Path) -> Path:
    """A file is sought from the `folder` where the audit ran, and then from the current one."""
    if file := next((each for each in (folder / name, Path(name)) if each.is_file()), None):
        return file
    raise InputError(f"{path} was saved from the records in {name}, which is not here; put it back")


def _cipher(records: RealRecords) -> AESSIV:
    return AESSIV(hashlib.sha512(records.digest).digest())
