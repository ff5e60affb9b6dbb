"""Opens a vault's file. SQLite makes each charge durable and whole, and serves parallel callers in turn."""

import logging
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ada_verify.errors import InputError
from ada_verify.vault.ledger import DamageError
from ada_verify.vault.migration import migrate
from ada_verify.vault.store import APPLICATION_ID, FORMAT_VERSION, VaultFile

FILE_NAME = "vault.sqlite"

# A caller waits this long for its turn.
_PATIENCE_SECONDS = 600
# It says that it is waiting once this much time has passed.
_QUIET_SECONDS = 1.0
# Python handles no signal while SQLite waits, so SQLite waits only this long at a time.
_SPELL_SECONDS = 0.1
_OWNER_ONLY = 0o600


@contextmanager
def transaction(directory: Path, *, writing: bool = False, creating: bool = False) -> Iterator[VaultFile]:
    """What the block adds is on the disk when it ends, or not at all.

    A writer has the vault to itself from before it reads the balance until its charge is committed.
    """
    path = directory / FILE_NAME
    try:
        if creating:
            directory.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):
                path.touch(_OWNER_ONLY, exist_ok=False)
        elif not path.is_file():
            raise _no_vault(directory)
        elif not os.access(path, os.R_OK):
            raise InputError(f"{path} is private to its owner; ask through the owner's account or CI job")
        with closing(_Connection(path)) as connection:
            file = connection.begin(writing or creating)
            if creating and file.is_blank():
                path.chmod(_OWNER_ONLY)
            elif not creating and _version(file, directory) < FORMAT_VERSION:
                file = connection.migrated(directory, writing)
            yield file
            file.run("COMMIT")
    except (DamageError, UnicodeDecodeError) as error:
        cause = error if isinstance(error, DamageError) else "some of its text has changed"
        raise InputError(f"the vault in {directory} is damaged: {cause}; no answer was given") from error
    except (sqlite3.Error, OSError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"cannot use {path}: {reason}; no answer was given") from error


class _Connection:
    def __init__(self, path: Path) -> None:
        self._path = path
        address = f"{path.absolute().as_uri()}?mode=rw"
        self._sqlite = sqlite3.connect(address, timeout=_SPELL_SECONDS, isolation_level=None, uri=True)

    def close(self) -> None:
        self._sqlite.close()

    def begin(self, writing: bool) -> VaultFile:
        # EXTRA also syncs the folder, without which a power cut could undo a commit.
        self._run("PRAGMA synchronous = EXTRA")
        self._run("PRAGMA fullfsync = ON")
        self._run("BEGIN IMMEDIATE" if writing else "BEGIN")
        return VaultFile(self._run)

    def migrated(self, directory: Path, writing: bool) -> VaultFile:
        """Start again as a writer. A file that can only be read is migrated in memory."""
        self._run("ROLLBACK")
        if not writing and not (os.access(self._path, os.W_OK) and os.access(directory, os.W_OK)):
            with closing(self._sqlite) as on_disk:
                self._sqlite = sqlite3.connect(":memory:", isolation_level=None)
                on_disk.backup(self._sqlite)
        file = self.begin(writing=True)
        if _version(file, directory) < FORMAT_VERSION:  # Another caller may have been first.
            migrate(file)
        return file

    def _run(self, *statement: Any) -> Any:
        start, has_said = time.monotonic(), False
        while True:
            try:
                return self._sqlite.execute(*statement)
            except sqlite3.OperationalError as error:
                waited = time.monotonic() - start
                if getattr(error, "sqlite_errorcode", 0) != sqlite3.SQLITE_BUSY or waited > _PATIENCE_SECONDS:
                    raise
            if waited > _QUIET_SECONDS and not has_said:
                has_said = True
                logging.getLogger(__name__).warning(
                    "waiting for another command to finish with %s", self._path
                )


def _version(file: VaultFile, directory: Path) -> int:
    if file.is_blank():
        raise _no_vault(directory)
    application, version = (
        file.run(f"PRAGMA {key}").fetchone()[0] for key in ("application_id", "user_version")
    )
    if application != APPLICATION_ID:
        raise InputError(f"{directory / FILE_NAME} is some other program's database")
    if version > FORMAT_VERSION:
        raise InputError(
            f"the vault in {directory} has format {version}, and this release reads up to {FORMAT_VERSION}; "
            "upgrade ada-verify"
        )
    if version < 1:
        raise DamageError("its format's number has changed")
    return int(version)


def _no_vault(directory: Path) -> InputError:
    return InputError(f"{directory} holds no vault; make one with 'ada-verify vault create'")
