"""Puts one program to the reader and the prover, and checks the outcome by integration."""

import runpy
from fractions import Fraction

from ada_verify import audit
from ada_verify.errors import InputError
from ada_verify.verifying.attempt import prove_here
from ada_verify.verifying.program import K, N
from ada_verify.verifying.proof.certificate import NoProof
from ada_verify.verifying.reading.classes import read_class
from ada_verify.verifying.reading.evaluation import value_at
from ada_verify.verifying.reading.scope import scope_of
from ada_verify.verifying.reading.values import Unreadable
from verify_specimens import integration

# An integration counts as sharp if it rejects this share of the bound that was proved.
SMALLER = 0.75
AUDITED_ROUNDS, AUDIT_CALLS = 4, 12_000


def outcome(subject, file):
    file.write_text(subject.source, encoding="utf-8")
    *_, mechanism = (each for each in runpy.run_path(str(file)).values() if isinstance(each, type))
    scope = scope_of(subject.params, subject.given, subject.public)
    try:
        program = read_class(mechanism, scope)
    except (Unreadable, InputError):
        return "refused"
    found = prove_here(program, scope.claim(subject.claim.get("epsilon"), None, subject.claim.get("rho")))
    if isinstance(found, NoProof):
        return "not proved"
    unit = "epsilon" if found.claim.rho is None else "rho"

    def bound_at(k):
        return float(
            value_at(getattr(found.claim, unit), scope.point | {N: Fraction(integration.N), K: Fraction(k)})
        )

    chains = integration.chains(mechanism, subject.params)
    excesses = list(integration.excesses(chains, unit, bound_at))
    if any(excess > integration.ROUNDING for excess in excesses):
        return "FALSE PROOF"
    if len(excesses) < 2:  # The sum takes too long, since a round makes many draws.
        game = {
            "n": integration.N,
            "k": AUDITED_ROUNDS,
            "public": subject.public,
            unit: bound_at(AUDITED_ROUNDS),
        }
        try:
            result = audit(mechanism, params=subject.params, calls=AUDIT_CALLS, false_alarm=1e-6, **game)
        except InputError:  # The audit found no leak, and takes a class that always raises for bad input.
            return "proved, and never answers"
        return "FALSE PROOF" if result.verdict == "violated" else "proved, and audited"
    smaller = integration.excesses(chains, unit, lambda k: SMALLER * bound_at(k), integration.WORK // 5)
    is_sharp = any(excess > integration.ROUNDING for excess in smaller)
    return "proved, and integrated sharply" if is_sharp else "proved, and integrated"
