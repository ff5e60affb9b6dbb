"""Makes a counterexample smaller. Like all search, it only proposes."""

from collections.abc import Hashable
from typing import Any

from ada_verify.auditing.privacy.neighbourhood import Candidate, Neighbourhood
from ada_verify.auditing.privacy.rival import Rival
from ada_verify.auditing.privacy.search import MOST_PAIRED_RUNS, PrivacySearch, Study
from ada_verify.stats.seeds import Seed

# A simpler counterexample may take this many times the calls of the first one to be confirmed.
CONFIRMING_AGAIN = 2.5
# At most this many variants are studied.
_MOST_VARIANTS = 24
# All the variants together get this many paired runs, or more if the violation itself took very many.
_PAIRED_RUNS_IN_ALL = 8000
# Each study is small enough for the calls to cover at least this many variants.
_FEWEST_VARIANTS = 6
# A variant of the same length is as good as the best if it keeps this share of its forecast and separation.
_AS_GOOD = 0.95


def shrink(search: PrivacySearch, origin: Study, found: Rival, calls: float, seed: Seed) -> Study | None:
    """A simpler pair or event than the one that was `found`, if about `calls` calls turn one up.

    All variants play with the same seed, so one that changes nothing that matters scores just the same.
    """
    neighbourhood, claimed, pace = search.neighbourhood, search.promise.claimed, search.neighbourhood.pace
    # A variant must keep a third of the margin by which the claim was broken.
    enough = claimed + min(found.forecast(1.0) - claimed, claimed or 1.0) / 3
    wanted = max(pace.shrinking_share * found.trials, pace.usual_shrinking_runs)
    affordable = min(calls / (_FEWEST_VARIANTS * found.cost), MOST_PAIRED_RUNS)
    paired_runs = int(max(min(wanted, affordable), pace.fewest_shrinking_runs))
    most_variants = min(
        _MOST_VARIANTS, max(_PAIRED_RUNS_IN_ALL, found.trials / _FEWEST_VARIANTS) / paired_runs
    )
    studied: dict[Hashable, Study] = {}

    def study(pair: Hashable, size: int = paired_runs) -> Study:
        horizon = max(CONFIRMING_AGAIN * found.trials, 4 * size) * neighbourhood.cost(pair)
        candidate = Candidate(pair, origin.candidate.records_changed)
        (studied[pair],) = search.study([(candidate, size)], horizon, seed, enough)
        return studied[pair]

    best = study(origin.candidate.pair)
    waiting = neighbourhood.simpler(best.candidate.pair)
    while (
        waiting
        and len(studied) <= most_variants
        and paired_runs * sum(neighbourhood.cost(each) for each in studied) < calls
    ):
        variant = waiting.pop(0)
        if variant not in studied and _as_good(study(variant), best, enough, neighbourhood):
            best, waiting = studied[variant], neighbourhood.simpler(variant)
    # A violation that took many calls is worth confirming again only for fewer rounds, steps or rows.
    if (
        found.calls > calls
        and neighbourhood.complexity(best.candidate.pair)[:2]
        == neighbourhood.complexity(origin.candidate.pair)[:2]
    ):
        return None
    if best.candidate == origin.candidate:
        return best if best.learned.forecast > enough and _terms(best) < _terms(origin) else None
    if best.learned.forecast > enough or paired_runs >= origin.paired_runs:
        return best
    # The small study was too short to learn a good event, so learn it on as many runs as the first one had.
    return study(best.candidate.pair, origin.paired_runs)


def _as_good(variant: Study, best: Study, enough: float, neighbourhood: Neighbourhood[Any]) -> bool:
    ours, theirs = variant.learned, best.learned
    as_long = neighbourhood.cost(variant.candidate.pair) == neighbourhood.cost(best.candidate.pair)
    alike = (
        ours.forecast >= _AS_GOOD * theirs.forecast > 0 and ours.separation >= _AS_GOOD * theirs.separation
    )
    return ours.forecast > enough or (as_long and alike)


def _terms(study: Study) -> int:
    """How hard the event is to read: 2 for each plain answer in it, and 3 for each other measure."""
    measures = [measure for each in study.learned.distinguisher.event for _, measure in each.statistic]
    return sum(2 + (measure.kind != "mean") for measure in measures)
