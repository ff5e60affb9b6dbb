"""What it means for the Gaussian mechanism to be accurate, with its answers as they are or clipped."""

from ada_verify.proofs.language import Reason, Term, averaged, fn, indicator, natural, theorem

from ..baselines.naive_answers import clipped_transcript
from ..definitions import GAUSSIAN, both_draws, clipped, max_error, overall
from ..variables import A, P, alpha, beta, j, k, t


def accurate(error: Term) -> Term:
    return overall(GAUSSIAN, t, indicator(max_error(t, k, P) > error)) <= beta


# The analyst who is shown each answer moved to the nearest point of [0, 1], as the guarded holdout shows it.
shown_clipped = fn([j, t], A(j, clipped(t)))
_clipped_game = fn(A, GAUSSIAN)(shown_clipped)


def accurate_when_clipped(error: Term) -> Term:
    return overall(_clipped_game, t, indicator(max_error(clipped(t), k, P) > error)) <= beta


@theorem(
    "A bound for every analyst holds for clipped answers too",
    given=[natural(k), fn(A, accurate(alpha))(shown_clipped)],
    shows=accurate_when_clipped(alpha),
)
def clipping_keeps_accuracy() -> list[Reason]:
    after, before = (
        overall(_clipped_game, t, indicator(max_error(each, k, P) > alpha)) for each in (clipped(t), t)
    )
    return [
        averaged(
            after <= before, both_draws(_clipped_game, t), clipped_transcript(), why="clipping adds no error"
        )
    ]
