"""The two halves of an attempt at a proof. The user's code runs in the first, and never beside the kernel."""

from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

from ada_verify.common.worker_process import WorkerDied, WorkerProcess
from ada_verify.errors import InputError, described
from ada_verify.kernel.sorts import KernelError
from ada_verify.verifying import account
from ada_verify.verifying.program import PrivacyClaim, Program
from ada_verify.verifying.proof.certificate import NoProof
from ada_verify.verifying.reading.classes import read_and_replay
from ada_verify.verifying.reading.scope import ProofScope
from ada_verify.verifying.reading.values import Unreadable

# The search counts its steps, and needs far less than this. The limit ends one step that runs away in z3.
_MOST_CPU_SECONDS = 120


@dataclass(frozen=True)
class ProvedClaim:
    claim: PrivacyClaim
    proof: tuple[str, ...]


def read(scope: ProofScope, factory: Any) -> tuple[Program, frozenset[int]] | Unreadable:
    """A task for `Workers`: the target's program, and the places of the paths that real runs took."""
    mechanism = factory.declared
    if isinstance(mechanism, type) and not any("answer" in vars(each) for each in mechanism.__mro__):
        raise InputError(f"{mechanism.__name__} has no method answer(query)")
    try:
        return read_and_replay(mechanism, scope)
    except Unreadable as refusal:
        return refusal


def prove_here(program: Program, claim: PrivacyClaim | None) -> ProvedClaim | NoProof:
    from ada_verify.verifying.proof.certify import certify
    from ada_verify.verifying.proof.statement import privacy_statement

    try:
        certificate = certify(program, claim)
    except NoProof as failure:
        return failure
    except KernelError as error:
        return NoProof(f"the kernel did not accept the proof that was found: {error}", "limit")
    # The search is not trusted to have kept to the claim that it was given.
    claim, theorem = claim or certificate.claim, certificate.theorem
    if theorem.hypotheses or theorem.conclusion != privacy_statement(program, claim).proposition:
        return NoProof("the search proved something other than the claim", "limit")
    return ProvedClaim(claim, tuple(account.proof(program, certificate)))


def prove_apart(program: Program, claim: PrivacyClaim | None) -> ProvedClaim | NoProof:
    """In a new process, so that the limit holds inside z3 too, and no earlier call changes z3's speed."""
    with closing(WorkerProcess()) as worker:
        try:
            return worker.call(_prove_within_the_limit, program, claim)
        except WorkerDied as death:
            return NoProof(f"the search may take {_MOST_CPU_SECONDS} s of CPU time, and {death}", "limit")


def _prove_within_the_limit(program: Program, claim: PrivacyClaim | None) -> ProvedClaim | NoProof:
    with suppress(ImportError, ValueError, OSError):  # Not every system has these limits.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (_MOST_CPU_SECONDS, _MOST_CPU_SECONDS + 1))
    try:
        return prove_here(program, claim)
    except Exception as error:  # The search is not trusted, and an audit may still decide.
        return NoProof(f"the search broke off with {described(error)}", "limit")
