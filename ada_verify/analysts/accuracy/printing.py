"""Programs as a few lines that a person can read."""

from collections.abc import Iterator

import numpy as np

from ada_verify.analysts.accuracy.grammar import (
    Accuse,
    Adopt,
    Ask,
    Batches,
    Block,
    Calibrated,
    Cancel,
    Constant,
    Decode,
    Digits,
    Divide,
    Drop,
    Extreme,
    Feature,
    Fit,
    Flip,
    GridNoise,
    Grouped,
    If,
    Keep,
    Kept,
    KnownNoise,
    Malformed,
    Pattern,
    Probe,
    Read,
    Remember,
    Repeat,
    RepeatingNoise,
    Solve,
    Statement,
    SteadyNoise,
    Vote,
    Weighing,
)
from ada_verify.game.scoring import ScoringRule

_FAULTS = {
    "nan": "NaN",
    "blank": "None",
    "high": "2",
    "low": "-1",
    "infinite": "infinity",
}
_BATCH_FAULTS = {
    "shared": "answer_many shares one draw of the noise over a batch",
    "faint": "answer_many adds much less noise than answer does",
    "none": "answer_many adds no noise",
    None: "answer_many draws its noise differently",
}
_READINGS = {
    "excess": "answer - truth",
    "public excess": "public mean - truth",
    "residual": "answer - its trend in the truth",
    "change": "answer - previous answer",
}


def program_lines(block: Block, board: ScoringRule | None) -> Iterator[str]:
    for statement in block:
        yield _heading(statement, board)
        if isinstance(statement, Repeat):
            yield from _indented(statement.body, board)
        if isinstance(statement, If):
            yield from _indented(statement.then, board)
            if statement.otherwise:
                yield "otherwise:"
                yield from _indented(statement.otherwise, board)


def _indented(block: Block, board: ScoringRule | None) -> list[str]:
    return [f"    {line}" for line in program_lines(block, board)] or ["    do nothing"]


def _heading(statement: Statement, board: ScoringRule | None) -> str:
    match statement:
        case Ask(probe, None):
            return f"submit {_submission(probe, board)}" if board else f"ask {_query(probe)}"
        case Ask(probe, level) if board:
            how = "right" if level else "wrong"
            return f"submit {_submission(probe, board)}, but get every public label {how}"
        case Ask(probe, level):
            return f"ask {_query(probe)}, but with the value {level} on the public records"
        case Remember(str(reading)):
            return f"add it to the scores, weighted by {_READINGS[reading]}"
        case Remember(weight):
            return "add it to the scores" if weight == 1 else "subtract it from the scores"
        case Adopt():
            return "make it the scores' vote"
        case Solve():
            return "note the score, and solve for the labels that the scores so far tell"
        case Read():
            return f"from each answer, read {_source(statement)}"
        case KnownNoise() | RepeatingNoise() | SteadyNoise() | GridNoise() | Batches():
            return f"{noise_fault(statement)}, so {_remedy(statement, board)}"
        case Fit(rate):
            if rate is None:
                return "move the scores toward predicting that answer, as far as the noise warrants"
            return f"move the scores {100 * rate:.3g}% of the way toward predicting that answer"
        case Drop(deviations):
            return f"make all later features 0 where the score is {deviations:g} standard deviations high"
        case Accuse(threshold):
            return f"score each point by its part in the error, and drop it at a score of {threshold:.4g}"
        case Divide(cells):
            return f"divide the universe into {cells:,} cells"
        case Keep(parts):
            split = f", and split each into {parts}" if parts > 1 else ""
            return f"keep the cells that the answer shows to hold a record{split}"
        case If(reading, relation, threshold):
            return f"if {_READINGS[reading]} {relation} {threshold:.4g}:"
        case Repeat(_, times, leave):
            count = [] if times is None else ["once" if times == 1 else f"{times:,} times"]
            until = f"until {leave:,} {'round remains' if leave == 1 else 'rounds remain'}"
            limits = " or ".join([*count, until] if leave else count)
            return f"repeat {limits or 'for the remaining rounds'}:"


def noise_fault(noise: Cancel) -> str:
    match noise:
        case KnownNoise():
            return "every run has the same noise, as from a fixed seed"
        case RepeatingNoise(1):
            return "one draw of the noise serves every answer"
        case RepeatingNoise(int(period), hold):
            return f"the noise repeats after {period * hold:,} rounds"
        case RepeatingNoise(_, hold):
            return f"the noise is drawn anew only once in {hold:,} rounds"
        case SteadyNoise():
            return "the noise hardly changes from most rounds to the next"
        case GridNoise(step):
            return f"the noise that is drawn for each answer is a multiple of {step:.6g}"
        case Batches(_, flaw):
            return _BATCH_FAULTS[flaw]


def _remedy(noise: Cancel, board: ScoringRule | None) -> str:
    match noise:
        case KnownNoise():
            return "subtract what earlier runs showed"
        case RepeatingNoise():
            return "measure it with a constant and subtract it"
        case SteadyNoise(on_demand=True):
            return "subtract it, and measure it anew when an answer is impossible"
        case SteadyNoise():
            return "measure it in every other round and subtract it"
        case GridNoise() if board:
            return "move the score by less than that, and read the remainder"
        case GridNoise():
            return "scale each query below that and read the remainder"
        case Batches(size, flaw):
            constant = ", with a constant to measure it" * (flaw == "shared")
            return f"send the loop's queries {size} at a time{constant}"


def _query(probe: Probe) -> str:
    match probe:
        case Constant(level):
            return f"the constant {level:g}"
        case Feature(None):
            return "a fresh feature with a random mean"
        case Feature(mean):
            return "a fresh feature" if mean == 0.5 else f"a fresh feature with mean {mean:g}"
        case Flip(points):
            return f"the scores' vote, with the next {points:,} of its values flipped"
        case Vote(against, _, int(top)):
            return f"the {'opposite of the ' if against else ''}majority of the {top:,} strongest features"
        case Vote(against, undecided):
            rest = f", with coin flips for the {100 * undecided:.3g}% least sure" if undecided else ""
            return f"the {'opposite of the ' if against else ''}scores' vote{rest}"
        case Digits(1):
            return "for the next cell"
        case Digits(cells, base):
            return f"for the next {cells} cells at once, each as one base-{base} digit of the answer"
        case Kept():
            return "for all the cells kept"
    raise TypeError(f"{probe} is no query")


def _submission(probe: Probe, board: ScoringRule) -> str:
    match probe:
        case Constant(level):
            (sent,) = board.predictions(np.array([level]))
            return f"{sent:.3g} for every row" if board.takes_probabilities else f"all {sent}s"
        case Weighing(series):
            return f"the next set of 1s in a coin-weighing series of up to {series:,}"
        case Decode(rows, stake):
            most = "" if rows == Decode().rows else f", at most {rows} at a time"
            odds = f", with log-odds up to {stake:g}" if not board.is_bounded else ""
            return f"probabilities whose score spells the next labels in its digits{most}{odds}"
        case Extreme(unit, rows):
            most = "" if rows == Extreme(unit).rows else f" (at most {rows})"
            kind = "huge predictions" if board.is_bounded else "probabilities near 0"
            return f"{kind} on the next rows{most}, where a 1 costs {unit:g}, {2 * unit:g}, ... more than a 0"
        case Calibrated():
            return "that again" + (", as confidently as its score warrants" if not board.is_bounded else "")
        case Pattern(cycle, 1):
            return f"the pattern {cycle}, over and over"
        case Pattern(cycle, width):
            return f"the pattern {cycle} down the rows, with each digit on {width:,.10g} rows"
        case Grouped(width, period):
            each = "row" if width == 1 else f"stretch of {width:,} rows"
            return f"a random prediction for each {each}" + (
                f", repeating after {period:,}" if period else ""
            )
        case Malformed(fault, rows):
            last = "the last row" if rows == 1 else f"the last {rows:,} rows"
            if fault in _FAULTS:
                return f"the scores' vote, but with {_FAULTS[fault]} on {last}"
            return f"the scores' vote, with {last} {'left out' if fault == 'short' else 'sent twice'}"
        case Feature(None):
            return "random predictions with a random share of 1s"
        case Feature(mean):
            return "random predictions" + ("" if mean == 0.5 else f", each 1 with probability {mean:g}")
    return _query(probe)


def _source(read: Read) -> str:
    truth = "a 1" if read.of_labels else "right"
    if read.form in ("listed", "present"):
        named = truth if read.scale > 0 else "a 0" if read.of_labels else "wrong"
        keys = "the * in " if read.form == "present" else ""
        return f"{keys}{read.leaves} as rows that are {named}, numbered from {read.skip}"
    taken = [f"after the first {read.skip}"] if read.skip and read.form != "keyed" else []
    taken += [f"one in every {read.step}"] if read.step > 1 else []
    leaves = read.leaves + (f" ({', '.join(taken)})" if taken else "")
    if read.form == "mean":
        units = "" if (read.offset, read.scale) == (0, 1) else ", rescaled,"
        return f"{'the mean of ' if '*' in read.leaves else ''}{leaves}{units} in place of the first number"
    if read.form == "keyed":
        return f"{leaves} as whether row {read.ids or '*'} is {truth}"
    groups = "interleaved groups" if read.form == "interleaved" else "blocks"
    return f"{leaves} as the share that is {truth} in each of {read.count or 'as many'} {groups} of rows"
