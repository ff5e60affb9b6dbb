"""Checks the theory of adaptive data analysis, and audits the code that claims to follow it.

The names in `__all__`, `ada_verify.mechanisms` and `ada_verify.strategies` are the public interface.
Every other module is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ada_verify.errors import InputError

if TYPE_CHECKING:
    from ada_verify.auditing.api import assert_keeps_promise, audit
    from ada_verify.auditing.explore.api import explore
    from ada_verify.auditing.replay import replay
    from ada_verify.gate.api import check
    from ada_verify.planning.api import plan
    from ada_verify.proofs.statements.api import derive, prove
    from ada_verify.reporting.api import report
    from ada_verify.vault.vault import Vault
    from ada_verify.verifying.api import verify

__all__ = [
    "InputError",
    "Vault",
    "assert_keeps_promise",
    "audit",
    "check",
    "derive",
    "explore",
    "plan",
    "prove",
    "replay",
    "report",
    "verify",
]

# SymPy, SciPy and z3 take seconds to import, so each name loads on first use.
_HOMES = {
    "Vault": "vault.vault",
    "assert_keeps_promise": "auditing.api",
    "audit": "auditing.api",
    "check": "gate.api",
    "derive": "proofs.statements.api",
    "explore": "auditing.explore.api",
    "plan": "planning.api",
    "prove": "proofs.statements.api",
    "replay": "auditing.replay",
    "report": "reporting.api",
    "verify": "verifying.api",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"ada_verify.{_HOMES[name]}"), name)
    if name in ("mechanisms", "strategies"):
        return import_module(f"ada_verify.{name}")
    if name == "__version__":
        return import_module("importlib.metadata").version("ada-verify")
    raise AttributeError(f"module 'ada_verify' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
