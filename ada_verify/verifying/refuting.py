"""The audit after a failed proof: choosing games in which a false claim would show, and playing them."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any

from ada_verify.auditing.results import AuditResult
from ada_verify.errors import InputError
from ada_verify.kernel.terms import Term
from ada_verify.verifying.program import K, N, PrivacyClaim, Program
from ada_verify.verifying.reading.evaluation import holds_at, value_at
from ada_verify.verifying.reading.scope import ProofScope

# Games are chosen from these sizes. A call costs time in proportion to n, and a run in proportion to k.
_RECORDS = (2, 4, 10, 20, 40, 100, 200, 400, 1000, 2000, 4000, 10_000)
_ROUNDS = (1, 2, 3, 4, 6, 10, 20, 40, 100)
# A leak in one answer, in a pair of answers, and one that builds up, each show best in a game of its own.
_ROUNDS_TO_TRY = (2, 10, 40)
# With fewer records than this, the analyst has too few levels at which to put a query's mean.
_ENOUGH_RECORDS = 40
# An audit shows an excess best when the claim is near the first figure, and hardly sees beyond the second.
_CLEAREST = {"epsilon": (1.0, 4.0), "rho": (0.25, 1.5)}
# A parameter that stands for all its values is also tried at these multiples of its example.
_FACTORS = (0.25, 4.0)
# The games share this part of the calls for a first look. The rest go to the one that came closest.
_FIRST_LOOK = 0.3


@dataclass(frozen=True)
class AuditGame:
    """A game, with the claim's values in it as `audit` takes them."""

    params: Mapping[str, Any]
    n: int
    k: int
    public: int
    claim: Mapping[str, float]

    @property
    def bound(self) -> float:
        return self.claim.get("rho", self.claim.get("epsilon", 0.0))


def trials(
    scope: ProofScope, program: Program | None, claim: PrivacyClaim, provable: PrivacyClaim | None
) -> list[AuditGame]:
    """Games that satisfy the conditions, with the likeliest to show a fault first.

    The first are at the example's parameters. The claim is about other values too, so one game has the whole
    ones set to 1, where a fault shows sooner, and one has a value changed so that the excess cost is largest.
    """
    given = (program or scope).given
    clearest, largest = _CLEAREST["epsilon" if claim.rho is None else "rho"]
    lasts = _rounds_answered(program) if program else None
    example = scope.example(given)
    sizes = list(
        product(sorted({*_RECORDS, int(example[N])}), sorted({*_ROUNDS, int(example[K]), lasts or 1}))
    )

    def possible(at: ProofScope) -> list[AuditGame]:
        """No violation exists in a game where the cost that the search found is within the claim."""
        return [game for game in _games(at, given, claim, sizes) if cost(game) > game.bound]

    def cost(game: AuditGame) -> float:
        found = provable and _trial(replace(scope, params=game.params), provable, game.n, game.k)
        return found.bound if found and found.claim.keys() == game.claim.keys() else math.inf

    def excess(trial: AuditGame) -> float:
        """By how much the cost that the search found is past the claim, as far as an audit could see it."""
        if provable is None or cost(trial) == math.inf:
            return 0.0
        # A cost that does not grow with k is that of a whole budget, which takes some rounds to spend.
        is_total = not any(term is not None and term.mentions(K) for term in vars(provable).values())
        if is_total and trial.k < (lasts or 1):
            return 0.0
        seen = (min(cost(trial), largest) - trial.bound) * math.exp(-min(trial.bound, largest) / 2)
        return float(seen / trial.k**0.25 / (1 + _awkwardness(trial)))

    def unclearness(rounds: int, trial: AuditGame) -> tuple[float, float]:
        distance = abs(math.log(trial.bound / clearest)) if trial.bound else 0.0
        return abs(math.log(trial.k / rounds)), distance + _awkwardness(trial)

    games = possible(scope) or _games(scope, given, claim, sizes)
    if not games:
        return []
    chosen = [best] if excess(best := max(games, key=excess)) > 0 else []
    chosen += [min(games, key=partial(unclearness, rounds)) for rounds in _ROUNDS_TO_TRY]
    ones = {name: 1 for name in scope.letters if type(scope.params[name]) is int}
    if smallest := possible(replace(scope, params={**scope.params, **ones})):
        chosen.append(min(smallest, key=partial(unclearness, _ROUNDS_TO_TRY[1])))
    varied = [
        replace(scope, params={**scope.params, name: scope.params[name] * factor})
        for name, factor in product(sorted(scope.letters.keys() - ones.keys()), _FACTORS)
    ]
    others = [trial for each in varied for trial in possible(each)] if provable else []
    if others and excess(other := max(others, key=excess)) > 2 * max(excess(best), 0):
        chosen.append(other)
    return [trial for place, trial in enumerate(chosen) if trial not in chosen[:place]]


def _games(
    scope: ProofScope, given: Sequence[Term], claim: PrivacyClaim, sizes: list[tuple[int, int]]
) -> list[AuditGame]:
    # If --given mentions a parameter called n or k, its writer may have meant the size, so they agree.
    tied = {name: int(scope.params[name]) for name in ("n", "k") if name in scope.letters}
    games = []
    for n, k in dict.fromkeys((tied.get("n", n), tied.get("k", k)) for n, k in sizes):
        point = scope.point | {N: Fraction(n), K: Fraction(k)}
        if all(holds_at(each, point) for each in given) and (trial := _trial(scope, claim, n, k)):
            games.append(trial)
    return games


def _awkwardness(trial: AuditGame) -> float:
    """It breaks ties in favour of a sample that is neither tiny nor slow."""
    return abs(math.log(trial.n / _ENOUGH_RECORDS)) / 4


def _trial(scope: ProofScope, claim: PrivacyClaim, n: int, k: int) -> AuditGame | None:
    point = scope.point | {N: Fraction(n), K: Fraction(k)}
    with suppress(ArithmeticError, ValueError):
        values = {
            name: float(value_at(term, point)) for name, term in vars(claim).items() if term is not None
        }
        if all(0 <= value < math.inf for value in values.values()) and values.get("delta", 0) < 1:
            return AuditGame(scope.params, n, k, int(value_at(scope.public, point)), values)
    return None


def _rounds_answered(program: Program) -> int | None:
    """For how many rounds the program answers before it stops, given a high mean and no noise."""
    point: dict[Term, Any] = {letter: value.label for letter, value in program.example.items()}
    point |= {draw.noise: 0 for draw in (*program.start.draws, *program.draws)}
    point |= {block.mean: int(block == program.blocks[-1]) for block in program.blocks}
    point |= dict.fromkeys(program.roundings, float)
    path, answers = program.start, []
    for _ in range(2 * _ROUNDS[-1]):
        point |= {field: value_at(term, point) for field, term in path.after.items()}
        path = next(each for each in program.paths if all(holds_at(test, point) for test in each.conditions))
        answers.append(None if path.draws and path.numbers else path.tag)
    changes = [place for place, answer in enumerate(answers, 1) if answer is None or answer != answers[-1]]
    return changes[-1] if changes and changes[-1] < len(answers) else None


def deciding_audit(
    games: Sequence[AuditGame], play: Callable[[AuditGame, float, float], AuditResult]
) -> AuditResult:
    """The first audit that finds a violation, or else a long one of the game that came closest.

    `play` takes a share of the effort, and one of the chance of a false alarm. Any game could be played
    twice, so that chance is split among twice as many audits as there are games.
    """
    if len(games) == 1:
        return play(games[0], 1.0, 1.0)
    closeness: list[tuple[float, AuditGame]] = []
    errors: list[InputError] = []
    for trial in games:
        try:
            result = play(trial, _FIRST_LOOK / len(games), 1 / (2 * len(games)))
        except InputError as error:  # A class may work at some sizes only.
            errors.append(error)
            continue
        if result.verdict == "violated":
            return result
        # The lower bound favours short games, in which few runs suffice, and the estimate is noisy.
        found = result.claims[0]
        closeness.append(((found.lower_bound + (found.estimate or 0)) / (trial.bound or 1), trial))
    if not closeness:
        raise errors[0]
    return play(max(closeness, key=lambda each: each[0])[1], 1 - _FIRST_LOOK, 1 / (2 * len(games)))
