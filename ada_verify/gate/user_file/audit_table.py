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
            options, project = (
                table_options({**self.options, **claims}),
                Project.of_statements_in(self.folder),
            )
            _require_own_tables(options, project)
            prepared = prepare_audit(**{**usual, **options}).confined_to(project)
            if prepared.save is not None and prepared.save.exists():
                _require_saved_audit(prepared.save)
            return prepared


def _require_own_tables(options: Mapping[str, Any], project: Project) -> None:
    """Preparing an audit reads its tables and may quote them, so this comes first."""
    pair = options.get("pair")
    for file in (options.get("data"), *(pair if isinstance(pair, list | tuple) else ())):
        if isinstance(file, str) and (file.startswith("~") or not project.holds(Path(file))):
            raise InputError(
                f"a statements file may read only tables within {project.root}, and {file} is not; "
                "move this audit to pyproject.toml"
            )


def _require_saved_audit(path: Path) -> None:
    """A statements file may come from anyone, so it may not replace a file such as package.json."""
    from ada_verify.auditing.saved_file import read_saved

    try:
        read_saved(path)
    except InputError:
        raise InputError(f"it would overwrite {path}, which is not a saved audit") from None
