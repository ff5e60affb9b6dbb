"""The rules of the search for privacy faults, and how audit_ablation.py switches each one off.

A patch names a constant, function or method under `ada_verify`, and gives what takes its place.
"""

import math
from collections.abc import Callable
from typing import Any, Literal, NamedTuple


class Rule(NamedTuple):
    """`kind` is the kind of audit on which the rule acts, if it does not act on both."""

    target: str
    replacement: object
    kind: Literal["queries", "tables"] | None = None


def _giving(result: object) -> Callable[..., Any]:
    return lambda *_, **__: result


def _nothing(*_: object, **__: object) -> list[Any]:
    return []


_AUDIT = "auditing.privacy.claim_audit"
_SEARCH = "auditing.privacy.search"
_QUERIES = "auditing.privacy.queries"
_LEARN = "auditing.events.learn"
_STATISTICS = "auditing.events.candidates"
_SLOTS = "auditing.events.slots.Slots"
_SCREENING = "auditing.tables.screening"

# Shrinking comes after a catch, so the ablation always switches it off.
SHRINKING = Rule(f"{_AUDIT}.PrivacyAudit._shrink", _nothing)

# Each of these rules is expected to be needed for this fault, so the ablation tries that first.
NEEDED_FOR = {
    "first-look": "quiet/exact_count",
    "normal-noise": "quiet/gaussian_count",
    "watch-for-rare-outcomes": "quiet/keys",
    "amplification": "quiet/never_halts",
    "survey": "exact_at_one_count",
    "walks": "tables/spread_steps_at_one_size",
    "inner-values": "quiet/microbatches",
    "faint-steps": "tables/counts_one_row_twice",
    "exact-values": "noise_of_even_counts_only",
    "signed-sums": "sparse_vector_that_never_stops",
    "sums-of-scores": "quiet/Subsampled",
    "sums-over-all-leaves": "tables/shift_spread_over_many_leaves",
}

RULES = {
    # These share out the calls and the false-alarm budget among the finds.
    "checkpoints": Rule(f"{_AUDIT}._CHECKPOINTS", ()),
    "search-put-off": Rule(f"{_AUDIT}._STAGES_WITHOUT_SEARCH", 0),
    "varied-cautions": Rule(f"{_AUDIT}._CAUTIONS", (0.0,)),
    "second-rival": Rule(f"{_AUDIT}._RIVALS_KEPT", 1),
    "less-for-unlikely-finds": Rule(f"{_AUDIT}._UNLIKELY_DIVISOR", 1),
    "more-for-likely-finds": Rule(f"{_AUDIT}.PrivacyAudit._likely", _giving(False), "queries"),
    "event-tuning": Rule("auditing.privacy.rival._TRIALS_TO_TUNE", math.inf),
    "second-test": Rule("auditing.privacy.rival._TRIALS_TO_RESTART", math.inf),
    "first-look": Rule(f"{_AUDIT}.PrivacyAudit._first_look", _nothing),
    "normal-noise": Rule(f"{_AUDIT}.too_little_normal_noise", _giving(None)),
    "watch-for-rare-outcomes": Rule(f"{_AUDIT}.rare_one_sided_outcome", _giving(None)),
    # These choose the pairs to study.
    "amplification": Rule(f"{_SEARCH}._useful_amplification", _giving(1)),
    "mutant-analysts": Rule(f"{_SEARCH}._MUTANTS", 0, "queries"),
    "last-study": Rule(f"{_SEARCH}.PrivacySearch.final", _nothing),
    "rare-outcome-weight": Rule(f"{_SEARCH}._RARE_OUTCOME_WEIGHT", 1),
    "clearest-candidate": Rule(f"{_SEARCH}._much_clearer", _nothing),
    "rare-events": Rule(f"{_SEARCH}._OPTIMISM_NEEDED", math.inf),
    "length-penalty": Rule(f"{_SEARCH}._MOST_PENALTY", 0, "queries"),
    "cap-on-short-programs": Rule(f"{_SEARCH}._LONG_PROGRAM", 0, "queries"),
    "survey": Rule(f"{_QUERIES}.survey_runs", _giving(0), "queries"),
    "gradual-thresholds": Rule(f"{_QUERIES}.locate_threshold", _giving(None), "queries"),
    "walks": Rule(f"{_SCREENING}.Screening._walk", _nothing, "tables"),
    "inner-values": Rule("auditing.tables.variants._INNER_FACTORS", (), "tables"),
    "crossings": Rule("auditing.tables.variants.TableVariants._crossing_changes", [], "tables"),
    "faint-steps": Rule("auditing.tables.walks._FINEST_SHIFT", 0, "tables"),
    # These choose the event.
    "two-conditions": Rule(f"{_LEARN}._first_conditions", _nothing),
    "exact-values": Rule(f"{_STATISTICS}._atoms", _giving(([], []))),
    "summaries-over-rounds": Rule(f"{_STATISTICS}._SUMMARIES", (), "queries"),
    "signed-sums": Rule(f"{_STATISTICS}._signed_sums", _nothing, "queries"),
    "sums-of-scores": Rule(f"{_STATISTICS}._score_sums", _nothing, "queries"),
    "relations": Rule(f"{_SLOTS}.relations", _nothing),
    "sums-over-all-leaves": Rule(f"{_SLOTS}._sums_over_all", _nothing),
    "sums-over-leaves": Rule(f"{_SLOTS}._sums_over_leaves", _nothing),
}
