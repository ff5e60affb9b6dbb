"""The attacks of the literature, each written as a program for the game at hand."""

import math
from collections.abc import Callable
from dataclasses import replace

from ada_verify.analysts.accuracy.attack import Attack
from ada_verify.analysts.accuracy.grammar import (
    MAX_CELLS,
    MAX_SERIES,
    Accuse,
    Ask,
    Block,
    Calibrated,
    Constant,
    Decode,
    Digits,
    Divide,
    Drop,
    Feature,
    If,
    Keep,
    Kept,
    Remember,
    Repeat,
    Solve,
    Vote,
    Weighing,
)
from ada_verify.analysts.accuracy.populations import OnCube, OnLabels, OnUniverse, Setting
from ada_verify.analysts.accuracy.weighing import weighings_for
from ada_verify.errors import InputError
from ada_verify.game.cube import NormalCube
from ada_verify.game.rules import Game
from ada_verify.game.scoring import AreaUnderCurve

# A float64 mean keeps this many bits of a total, after the rounding errors of its sum and its division.
EXACT_BITS = 49


def reconstruction(game: Game) -> Attack:
    """Asks for each point, then for the set found (Steinke 2016, section 3.1)."""
    _require_queries(game, "reconstruction")
    return Attack(OnUniverse(max(1, game.k - 1)), (Repeat((Ask(Digits()), Keep()), leave=1), Ask(Kept())))


def digit_packing(game: Game, bits: float = EXACT_BITS) -> Attack:
    """Reconstruction that reads many counts from each answer's digits, and zooms in on what it finds."""
    _require_queries(game, "digit-packing")
    # A digit overflows if its cell holds as many records as the base. So take the largest base that still
    # lets the rounds cover three cells for each record.
    for base in (4, 3, 2):
        per_answer = max(1, int(bits / math.log2(base)))
        askable = per_answer * max(1, game.k - 1)
        if askable >= 3 * game.n:
            break
    if askable < game.n:
        base = 4
        per_answer = max(1, int(bits / 2))
        askable = per_answer * max(1, game.k - 1)
    probe = Ask(Digits(per_answer, base))
    if askable < 6 * game.n:
        return Attack(OnUniverse(askable), (Repeat((probe, Keep()), leave=1), Ask(Kept())))
    narrowing = Repeat((probe, Keep(3)), leave=1)
    return Attack(OnUniverse(2**40), (Divide(min(4 * game.n, MAX_CELLS)), narrowing, Ask(Kept())))


def coin_weighing(game: Game, groups: int = 1) -> Attack:
    """Solves for a leaderboard's labels from exact scores, several labels a submission (Lindström 1965)."""
    if not game.leaderboard:
        raise InputError("coin-weighing needs --leaderboard; for queries, try digit-packing")
    if isinstance(game.scoring, AreaUnderCurve):
        raise InputError("coin-weighing needs a score that counts rows; for --score auc, try decoding")
    # The first round submits all 0s and the last the vote. The rounds between are cut into equal series.
    rounds = max(1, game.k - 2 - len(bolder(game)))
    series = weighings_for(-(-game.n // groups), rounds // math.ceil(rounds / MAX_SERIES))
    weigh = Repeat((Ask(Weighing(series)), Solve()), leave=1)
    return on_board(game, (weigh,))


def decoding(game: Game, probe: Decode | None = None) -> Attack:
    """Reads many labels from each Brier score, log-loss or AUC of chosen probabilities (Whitehill 2017)."""
    if not game.scoring.takes_probabilities:
        raise InputError("decoding needs --leaderboard and --score brier, log-loss or auc; try coin-weighing")
    # Log-odds of 2 are probabilities up to 0.88, which boards do not clip.
    probe = probe or Decode(stake=2 if not game.scoring.is_bounded and game.n >= 100 else 1)
    return on_board(game, (Repeat((Ask(probe), Solve()), leave=1),))


def wacky_boost(game: Game) -> Attack:
    """Keeps the features that agree with the label at 1/2 + 1/sqrt(n), and takes their majority vote."""
    return _boosting(game, 1 / math.sqrt(game.n))


def leaderboard_boosting(game: Game) -> Attack:
    """Takes the majority of the random submissions that scored above 1/2 (Blum and Hardt 2015)."""
    return _boosting(game, 1e-6)


def weighted_majority(game: Game, votes: int = 1) -> Attack:
    """Asks random queries, then their vote weighted by the answers."""
    return Attack(
        features(game), (Repeat((Ask(Feature()), Remember()), leave=votes), *final_votes(game, votes))
    )


def feature_selection(game: Game) -> Attack:
    """Keeps the normal features that look correlated in both halves of the sample (Dwork et al. 2015)."""
    if not game.public:
        raise InputError(f"feature-selection needs a training set; add --public {max(1, game.n // 2)}")
    spread = 0.5 if game.leaderboard else float(NormalCube.levels.std())
    training, holdout = spread / math.sqrt(game.public), spread / math.sqrt(game.n - game.public)
    keep = (Remember("public excess"),)
    select = (
        Ask(Feature()),
        If("public excess", ">=", training, (If("excess", ">=", holdout, keep),)),
        If("public excess", "<=", -training, (If("excess", "<=", -holdout, keep),)),
    )
    if game.leaderboard:
        return Attack(OnLabels(), (Repeat(select, leave=1), *final_votes(game, 1)))
    # About a twentieth of the features pass both tests on a plain holdout. As in the paper, the final votes
    # use more and more of the strongest of those.
    tops = sorted({round(game.k / share) for share in (1000, 300, 100, 40, 20)} - {0}) or [1]
    votes = [Ask(Vote(seeks_low_answers(game), top=top)) for top in tops]
    return Attack(
        OnCube(max(1, game.k - len(votes)), normal=True), (Repeat(select, leave=len(votes)), *votes)
    )


def fingerprinting(game: Game) -> Attack:
    """Asks queries with random biases, and drops the records traced (Steinke and Ullman 2015)."""
    _require_queries(game, "fingerprinting")
    # A sample too large for this universe would need more rounds than a game may have.
    rounds = Repeat((Ask(Feature(None)), Remember("residual"), Drop(3.5)))
    return Attack(OnUniverse(min(20 * game.n, 2**15)), (rounds,))


def tracing(game: Game, alpha: float = 0.05, points: int | None = None) -> Attack:
    """The plainer form of fingerprinting for which the claim lower-bound is proved."""
    _require_queries(game, "tracing")
    rounds = Repeat((Ask(Feature(None)), Accuse(alpha * math.sqrt(game.k))))
    # The claim holds for any number of points, and is strongest if the sample holds few of them.
    return Attack(OnUniverse(points or min(100 * game.n, 2**15)), (rounds,))


def memorisation(game: Game) -> Attack:
    """Asks the query that is 1 on the public records and 0 on all others."""
    if not game.public:
        raise InputError("memorisation needs public records; add --public")
    ask = Ask(Constant(1), on_public=0) if seeks_low_answers(game) else Ask(Constant(0), on_public=1)
    return Attack(features(game), (Repeat((ask,)),))


NAMED_ATTACKS: dict[str, Callable[[Game], Attack]] = {
    "reconstruction": reconstruction,
    "wacky-boost": wacky_boost,
    "weighted-majority": weighted_majority,
    "leaderboard-boosting": leaderboard_boosting,
    "feature-selection": feature_selection,
    "fingerprinting": fingerprinting,
    "tracing": tracing,
    "digit-packing": digit_packing,
    "coin-weighing": coin_weighing,
    "decoding": decoding,
    "memorisation": memorisation,
}


def features(game: Game) -> Setting:
    """The population with a fresh feature for every round, in which no two records are alike."""
    return OnLabels() if game.leaderboard else OnCube(max(64, game.k))


def seeks_low_answers(game: Game) -> bool:
    """Whether the analyst should get the rows wrong: for a loss, that is when the highest one is shown."""
    return game.error == ("best-max" if game.scoring.is_loss else "best-min")


def on_board(game: Game, learning: Block) -> Attack:
    """A program whose last loop leaves one round, followed by the vote. Log-loss takes one more round."""
    *first, loop = learning
    assert isinstance(loop, Repeat)
    again = bolder(game) if game.k > 2 else ()
    return Attack(OnLabels(), (*first, replace(loop, leave=1 + len(again)), *final_votes(game, 1), *again))


def bolder(game: Game) -> Block:
    """Under a score with no bound, one more round that sends the last guesses with more confidence."""
    return (Ask(Calibrated()),) if not game.scoring.is_bounded else ()


def final_votes(game: Game, votes: int) -> Block:
    """The vote: once, or else in all the remaining rounds, so that the largest noise adds to the error."""
    vote = Ask(Vote(against=seeks_low_answers(game)))
    return (vote,) if votes == 1 else (Repeat((vote,)),)


def _boosting(game: Game, margin: float) -> Attack:
    if seeks_low_answers(game):
        keep = If("excess", "<=", -margin, (Remember(-1),))
    else:
        keep = If("excess", ">=", margin, (Remember(1),))
    return Attack(features(game), (Repeat((Ask(Feature()), keep), leave=1), *final_votes(game, 1)))


def _require_queries(game: Game, name: str) -> None:
    if game.leaderboard:
        raise InputError(
            f"{name} needs queries, and a leaderboard takes predictions; try leaderboard-boosting"
        )
