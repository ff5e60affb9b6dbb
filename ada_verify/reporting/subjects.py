"""What a report is about: the built-in claims, or a user's statements. Each is judged and measured here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from ada_verify.common.processes import in_parallel
from ada_verify.common.progress import progress_bar
from ada_verify.gate.claims import all_claims, book
from ada_verify.gate.dossier import Dossier, dossier
from ada_verify.gate.harness.registry import discover_properties, false_alarm_share, run_property
from ada_verify.gate.results import CheckResult
from ada_verify.gate.user_file.statements_file import UsersFile
from ada_verify.reporting.contents.claims import claim_link
from ada_verify.reporting.contents.ledger import TITLE, gate_of, ledger_blocks
from ada_verify.reporting.contents.statements import statement_blocks, statement_links
from ada_verify.reporting.contents.titles import typeset
from ada_verify.reporting.document import Block, Title
from ada_verify.reporting.experiments.charts import CHARTS
from ada_verify.reporting.experiments.gallery import SPECIMENS
from ada_verify.reporting.experiments.reproductions import REPRODUCTIONS
from ada_verify.reporting.experiments.tuning import reusing_a_test_set
from ada_verify.reporting.experiments.users_noise import noise_chart
from ada_verify.reporting.findings import Finding, Findings, Mishap
from ada_verify.reporting.graph import Node

Experiment = Callable[[int], Finding]

EXPERIMENTS: dict[str, Experiment] = {
    **{
        experiment.__name__.replace("_", "-"): experiment
        for experiment in (*CHARTS, reusing_a_test_set, *REPRODUCTIONS)
    },
    **{specimen.name: specimen.exhibit for specimen in SPECIMENS},
}


@dataclass(frozen=True)
class Subject:
    """`blocks` says it all, with these findings or with those of an earlier report."""

    title: Title
    gate: CheckResult
    findings: Findings
    nodes: list[Node]
    blocks: Callable[[Findings], list[Block]]


def built_in_claims(*, experiments: bool, seed: int, jobs: int, progress: bool) -> Subject:
    share = false_alarm_share()
    # One worker takes all the proofs, since claims share most of their lemmas.
    tasks: list[Callable[[], Any]] = [partial(_dossiers, list(all_claims()))]
    tasks += [partial(_attempt, *named, seed) for named in EXPERIMENTS.items() if experiments]
    tasks += [
        partial(run_property, p.name, seed=seed, false_alarm=share, replay=True)
        for p in discover_properties()
    ]
    outcomes = {}
    with progress_bar(
        "reporting", total=len(all_claims()) + len(tasks) - 1, unit="parts", shown=progress
    ) as bar:
        for number, outcome in in_parallel(tasks, jobs):
            outcomes[number] = outcome
            bar.update(1 if number else len(outcome))
    dossiers, *found = (outcomes[number] for number in range(len(tasks)))
    findings = Findings.among(found, seed)
    return Subject(
        TITLE,
        gate_of(dossiers, findings),
        findings,
        _nodes(dossiers),
        partial(ledger_blocks, book(), dossiers),
    )


def users_statements(file: UsersFile, *, seed: int, jobs: int, progress: bool) -> Subject:
    checked = file.check(seed=seed, jobs=jobs, progress=progress)
    gate, links = CheckResult(checked.claims, (), seed), statement_links(checked.claims)
    nodes = [Node(links[each.name], each.verdict, each.rests_on) for each in checked.proofs]
    charts = (
        noise_chart(file, table, checked, place, seed) for place, table in enumerate(file.mechanisms, 1)
    )
    findings = Findings(seed if file.mechanisms else 0, checked.properties, tuple(filter(None, charts)))
    return Subject(typeset(file.file.title), gate, findings, nodes, partial(statement_blocks, checked, gate))


def _dossiers(claim_ids: list[str]) -> list[Dossier]:
    return [dossier(claim_id) for claim_id in claim_ids]


def _attempt(name: str, experiment: Experiment, seed: int) -> Finding:
    try:
        return experiment(seed)
    except Exception as error:  # Broken code under test turns the report red, and the rest is still told.
        return Mishap(name, f"{type(error).__name__}: {error}")


def _nodes(dossiers: list[Dossier]) -> list[Node]:
    return [Node(claim_link(each.id), each.judgement.verdict, each.uses, each.repair) for each in dossiers]
