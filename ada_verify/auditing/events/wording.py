"""Events in words. Rounds and queries count from 1 here."""

from collections.abc import Iterator

from ada_verify.auditing.events.distinguishers import Condition, Distinguisher
from ada_verify.auditing.events.measures import Measure, Statistic
from ada_verify.auditing.events.slots import LeftOut
from ada_verify.game.leaves import is_fact

# A longer sum is cut off after this many terms.
_TERMS_SHOWN = 6
_COUNTS = ("above", "equal", "refused", "nan", "raised", "raised-exactly")


def describe_event(distinguisher: Distinguisher, rounds: int) -> str:
    return "\nand ".join(_condition(condition, rounds) for condition in distinguisher.event)


def describe_left_out(left_out: LeftOut, rounds: int) -> Iterator[str]:
    if left_out.unrelated_example:
        example = _answers(left_out.unrelated_example, rounds)
        yield f"{left_out.unrelated:,} numbers, such as {example}, were studied only alone or in sums of all"
    if left_out.unrecorded:
        leaves = f"{left_out.unrecorded:,} leaves that seldom recurred"
        yield f"{leaves}, such as {left_out.unrecorded_example}, were not studied"


def describe_statistic(statistic: Statistic, rounds: int) -> str:
    terms = [
        f"{'-' if weight < 0 else '+'} {'' if abs(weight) == 1 else f'{abs(weight):g} * '}"
        + _measure(measure, _answers(measure, rounds))
        for weight, measure in statistic[:_TERMS_SHOWN]
    ]
    more = f" + {len(statistic) - _TERMS_SHOWN} more terms" if len(statistic) > _TERMS_SHOWN else ""
    return " ".join(terms).removeprefix("+ ") + more


def _condition(condition: Condition, rounds: int) -> str:
    (weight, measure), *others = condition.statistic
    if weight == 1 and not others and measure.round is not None and 0 <= condition.threshold < 1:
        answer, negation = _answers(measure, rounds), "" if condition.above else "not "
        if measure.kind == "nan" and not condition.above:
            return f"{answer} is present"
        if measure.kind in _COUNTS:
            return f"{answer} is {negation}{_quality(measure)}"
        if measure.kind == "mean" and is_fact(measure.column):
            return negation + answer
    statistic = describe_statistic(condition.statistic, rounds)
    if condition.threshold >= 1e300 and not condition.above:
        return f"{statistic} exists"
    return f"{statistic} {'>' if condition.above else '<='} {condition.threshold:.10g}"


def _answers(measure: Measure, rounds: int) -> str:
    to_query = "" if measure.query is None else f" to q{measure.query + 1}"
    if measure.leaf is None:
        part = f"number {measure.part + 1} of " if measure.part else ""
        if measure.round is None:
            return f"{part}the answers{to_query}"
        return f"{part}answer {measure.round + 1}" if rounds > 1 else f"{part}the answer"
    if measure.round is None:
        return f"{measure.leaf} in the replies{to_query}"
    return f"{measure.leaf} in round {measure.round + 1}" if rounds > 1 else measure.leaf


def _quality(measure: Measure) -> str:
    raised = measure.exception
    return {
        "above": f"above {measure.at:.10g}",
        "equal": f"exactly {measure.at:.10g}",
        "refused": "a refusal",
        "nan": "NaN or absent",
        "raised": f"a raised {raised.kind if raised else 'exception'}",
        "raised-exactly": f"a raised {raised.kind}({raised.message!r})" if raised else "a raised exception",
    }[measure.kind]


def _measure(measure: Measure, answers: str) -> str:
    at, single = f"{measure.at:.10g}", measure.round is not None
    knots = ", ".join(f"{height:g} at {place:.4g}" for place, height in measure.knots)
    if measure.kind in _COUNTS:
        return (
            f"[{answers} is {_quality(measure)}]"
            if single
            else f"(how many of {answers} are {_quality(measure)})"
        )
    return {
        "mean": answers if single else f"the mean of {answers}",
        "total": f"({answers} - {at})" if single else f"the sum of {answers}, less {at} each,",
        "spread": f"|{answers} - {at}|" if single else f"the mean distance of {answers} from {at}",
        "score": f"the {'' if single else 'total '}score of {answers} ({knots}, and linear between)",
        "jitter": f"the mean step between {answers}",
        "min": f"the least of {answers}",
        "max": f"the greatest of {answers}",
        "other": f"{answers}, unless it is {at}," if single else f"the mean of {answers} that are not {at}",
        "lowest-bit": f"the exponent of the lowest set bit of {answers}",
        "bits": f"the {'number of' if single else 'most'} significant bits in {answers}",
        "distinct": f"the number of different values among {answers}",
    }[measure.kind]
