"""An `[[audit]]` table of a statements file."""

from collections.abc import Mapping
from contextlib import chdir
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ada_verify.errors import InputError
from ada_verify.gate.results import CheckedClaim
from ada_verify.gate.user_file.tables import CodeTable
from ada_verify.targets.project import Project

if TYPE_CHECKING:
    from ada_verify.auditing.audits import Audit

# This is a valid value for every kind of claim, so it stands in for a formula that is not yet derived.
_ANY_CLAIM = 0.5


class AuditTable(CodeTable):
    def require_valid(self) -> None:
        self._prepared(dict.fromkeys(self.formulas, _ANY_CLAIM))

    def judge(
        self, claims: Mapping[str, float], *, seed: int, false_alarm: float, progress: bool
    ) -> CheckedClaim:
        prepared = self._prepared(claims, seed=seed, false_alarm=false_alarm, progress=progress)
        with chdir(self.folder):
            result = prepared.run()
        return CheckedClaim(self.name, result.verdict, (), (), result.verdict == "passed", str(result))

    def _prepared(self, claims: Mapping[str, float], **usual: Any) -> "Audit":
        """The table's own keys come before the `usual` ones."""
        from ada_verify.auditing.api import prepare_audit
        from ada_verify.auditing.pyproject import table_options

        with chdir(self.folder):
            prepared = prepare_audit(**{**usual, **table_options({**self.options, **claims})})
            prepared = prepared.confined_to(Project.of_statements_in(self.folder))
            if prepared.save is not None and prepared.save.exists():
                _require_saved_audit(prepared.save)
            return prepared


def _require_saved_audit(path: Path) -> None:
    """A statements file may come from anyone, so it may not replace a file such as package.json."""
    from ada_verify.auditing.saved_file import read_saved

    try:
        read_saved(path)
    except InputError:
        raise InputError(f"it would overwrite {path}, which is not a saved audit") from None
