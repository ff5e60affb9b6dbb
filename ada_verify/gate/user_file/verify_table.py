"""A `[[verify]]` table of a statements file."""

from collections.abc import Mapping
from contextlib import chdir
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

from ada_verify.errors import InputError, unknown_name
from ada_verify.gate.results import CheckedClaim
from ada_verify.gate.user_file.tables import CodeTable
from ada_verify.targets.project import Project

if TYPE_CHECKING:
    from ada_verify.verifying.api import Verification

_KEYS = ["name", "target", "params", "given", "epsilon", "delta", "rho", "n", "k", "public"]
_KEYS += ["calls", "seconds", "false-alarm", "save", "seed", "jobs", "timeout"]


class VerifyTable(CodeTable):
    # A claim is proved for all sizes and parameters, so its formula is not turned into a number.
    CLAIMS: ClassVar[tuple[str, ...]] = ()

    def require_valid(self) -> None:
        self._prepared()

    def judge(
        self, claims: Mapping[str, float], *, seed: int, false_alarm: float, progress: bool
    ) -> CheckedClaim:
        prepared = self._prepared(seed=seed, false_alarm=false_alarm, progress=progress)
        with chdir(self.folder):
            result = prepared.run()
        claimed = f"{result.target} is private" + f", with {result.claim}" * bool(result.claim)
        statement = ", ".join([claimed, *result.coverage])
        return CheckedClaim(
            self.name, result.verdict, (), (), result.verdict == "proved", str(result), statement=statement
        )

    def _prepared(self, **usual: Any) -> "Verification":
        """The table's own keys come before the `usual` ones."""
        from ada_verify.verifying.api import prepare_verification

        options: dict[str, Any] = {}
        for key, value in self.options.items():
            if (spelled := "params" if key == "param" else key.replace("_", "-")) not in _KEYS:
                error = unknown_name("key", key, _KEYS)
                raise InputError(f"{error} (the mechanism's own parameters go in params = {{ ... }})")
            if (name := spelled.replace("-", "_")) in options:
                raise InputError(f"{spelled} is given twice")
            options[name] = value
        if "target" not in options:
            raise InputError("it needs target")
        with chdir(self.folder):
            prepared = prepare_verification(**usual | options)
            return replace(
                prepared, target=replace(prepared.target, confined_to=Project.of_statements_in(self.folder))
            )
