"""`verify`: from the options to the result."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ada_verify.auditing.api import prepare_audit, prepared_and_run
from ada_verify.auditing.audits import Audit
from ada_verify.auditing.results import AuditResult
from ada_verify.auditing.schedule import default_calls
from ada_verify.auditing.session import DEFAULT_FALSE_ALARM
from ada_verify.errors import InputError
from ada_verify.game.contract import Factory
from ada_verify.game.rules import Game
from ada_verify.notation import text
from ada_verify.targets.loading import Target
from ada_verify.targets.run_options import DEFAULT_TIMEOUT, RunOptions
from ada_verify.targets.workers import Workers
from ada_verify.verifying import account, attempt, refuting
from ada_verify.verifying.program import PrivacyClaim, Program, SourceLine
from ada_verify.verifying.proof.certificate import NoProof
from ada_verify.verifying.reading.scope import ProofScope, scope_of
from ada_verify.verifying.reading.values import Unreadable
from ada_verify.verifying.result import VerifyResult


def prepare_verification(
    target: str | Factory,
    *,
    params: Mapping[str, Any] | None = None,
    given: str | Sequence[str] = (),
    epsilon: str | float | None = None,
    delta: str | float | None = None,
    rho: str | float | None = None,
    n: int | None = None,
    k: int | None = None,
    public: str | int = 0,
    calls: int | None = None,
    seconds: float | None = None,
    false_alarm: float = DEFAULT_FALSE_ALARM,
    save: str | os.PathLike[str] | None = None,
    seed: int = 0,
    jobs: int = 1,
    timeout: float = DEFAULT_TIMEOUT,
    progress: bool = False,
) -> "Verification":
    """Prove that a class is private against every analyst, from its own code.

    The claim is `epsilon`, `epsilon` with `delta`, or `rho`: numbers, or formulas in n, k and the parameters.
    Without one, the best that can be found is proved. n and k stand for all whole numbers from 1, and a
    parameter that `given` mentions stands for all such values, whole ones if its value in `params` is an int.
    Giving `n` or `k` fixes it. `target` and `public` are as in `audit`. If there is no proof, an audit looks
    for a counterexample, with `calls`, `seconds`, `false_alarm`, `save`, `seed`, `jobs`, `timeout` and
    `progress`. The result has the `verdict`, the `claim` as it was read, the `reason` and the `proof`.

    >>> verify("laplace", params={"scale": 0.1}, given="scale > 0", epsilon="k/(n*scale)").verdict
    'proved'
    """
    located = _located(target, {} if params is None else params)
    scope = scope_of(located.params, given, public, n, k)
    options = RunOptions(seed, jobs, None, timeout, progress)
    return Verification(
        located, scope, scope.claim(epsilon, delta, rho), options, calls, seconds, false_alarm, save
    )


verify = prepared_and_run(prepare_verification, "verify", VerifyResult)


def _located(target: str | Factory, params: Mapping[str, Any]) -> Target:
    """The keywords of a `partial` are parameters too, and NumPy's scalars are read as Python's."""
    params = dict(Target(target, params).params)
    bound: Any = target
    if type(bound) is partial and not bound.args:
        target, params = bound.func, bound.keywords | params
    return Target(
        target, {name: each.item() if isinstance(each, np.generic) else each for name, each in params.items()}
    )


@dataclass(frozen=True)
class Verification:
    """Making one checks the options of the audit too, so that bad input is refused whatever the verdict."""

    target: Target
    scope: ProofScope
    claim: PrivacyClaim | None
    options: RunOptions
    calls: int | None = None
    seconds: float | None = None
    false_alarm: float = DEFAULT_FALSE_ALARM
    save: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        self._audit(
            refuting.AuditGame(self.target.params, 2, 1, 0, {"epsilon": 1.0}),
            self.calls,
            self.seconds,
            self.false_alarm,
        )

    def run(self) -> VerifyResult:
        with Workers(self.target, replace(self.options, jobs=1)) as workers:
            (reading,) = workers.map([partial(attempt.read, self.scope)])
        if isinstance(reading, Unreadable):
            return self._unproved(None, f"not read: {reading}", reading.where, None, ())
        program, met = reading
        paths, outcome = tuple(account.paths(program, met)), attempt.prove_apart(program, self.claim)
        if isinstance(outcome, NoProof):
            where = program.paths[-1 if outcome.path is None else outcome.path].ends_at
            return self._unproved(
                program, account.failure(program, outcome, self.claim), where, outcome.provable, paths
            )
        return replace(
            self._result(program, outcome.claim, "the kernel accepted the proof as one theorem"),
            verdict="proved",
            paths=paths,
            proof=outcome.proof,
            left_out=account.LEFT_OUT,
            consequences=tuple(account.consequences(program, outcome.claim)),
        )

    def _result(self, program: Program | None, claim: PrivacyClaim | None, reason: str) -> VerifyResult:
        formulas = account.formulas(claim)
        return VerifyResult(
            "undecided",
            account.claim_in_words(claim) if claim else None,
            reason,
            self.target.name,
            dict(self.target.params),
            tuple(map(text, self.scope.letters.values())),
            account.conditions((program or self.scope).given),
            text(self.scope.public),
            *map(formulas.get, ("epsilon", "delta", "rho")),  # type: ignore[arg-type]
        )

    def _unproved(
        self,
        program: Program | None,
        failure: str,
        where: SourceLine | None,
        provable: PrivacyClaim | None,
        paths: tuple[str, ...],
    ) -> VerifyResult:
        reason = f"{account.place(where)}: {failure}" if where else failure
        file, line = where or (None, None)
        result = replace(self._result(program, self.claim, reason), file=file, line=line, paths=paths)
        if self.claim is None:
            return replace(
                result, reason=f"{reason}. With --epsilon or --rho, an audit would test that claim"
            )
        games = refuting.trials(self.scope, program, self.claim, provable)
        if not games:
            return replace(result, reason=f"{reason}. No audit ran, since the claim is negative or undefined")
        try:
            audit = refuting.deciding_audit(games, self._play)
        except InputError as error:
            return replace(result, reason=f"{reason}. The audit could not run: {error}")
        changed = [
            f"{name} = {each}" for name, each in audit.params.items() if each != self.target.params[name]
        ]
        sizes = ", ".join([f"n = {audit.n}", f"k = {audit.k}", *changed])
        if audit.verdict == "violated":
            found = f"the audit found a counterexample at {sizes}. The proof had failed at {reason}"
            return replace(result, verdict="violated", reason=found, audit=audit)
        return replace(result, reason=f"{reason}. An audit at {sizes} found no violation", audit=audit)

    def _play(self, trial: refuting.AuditGame, share: float, alarm_share: float) -> AuditResult:
        calls: int | None = max(1, int(share * (self.calls or default_calls(Game(trial.n, trial.k)))))
        if self.calls is None and share > 1 / 2:
            calls = None  # The long audit has the default budget, which may grow to confirm a find.
        seconds = self.seconds and self.seconds * share
        return self._audit(trial, calls, seconds, self.false_alarm * alarm_share).run()

    def _audit(
        self, trial: refuting.AuditGame, calls: int | None, seconds: float | None, false_alarm: float
    ) -> Audit:
        effort: dict[str, Any] = {
            "calls": calls,
            "seconds": seconds,
            "false_alarm": false_alarm,
            **vars(self.options),
        }
        game: dict[str, Any] = {"n": trial.n, "k": trial.k, "public": trial.public, **trial.claim}
        audit = prepare_audit(self.target.source, params=trial.params, save=self.save, **game, **effort)
        return audit.confined_to(project) if (project := self.target.confined_to) else audit
