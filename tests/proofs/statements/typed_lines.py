"""A statement on one line, as the tests write it: `CLAIM; CONDITION; int NAME`."""

from ada_verify.notation.reading.statements import read_statement
from ada_verify.proofs.statements import judge
from ada_verify.proofs.statements.result import Problem


def problem(line, kind="proposition"):
    claim, *rest = (part.strip() for part in line.split(";"))
    whole = [part.removeprefix("int ") for part in rest if part.startswith("int ")]
    given = [part for part in rest if not part.startswith("int ")]
    return Problem(read_statement(claim, given, whole, kind=kind))


def judged_within(rounds, line):
    return judge.judge_here(problem(line), rounds)
