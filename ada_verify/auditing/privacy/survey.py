"""Walks from the query that is 0 everywhere to the one that is 1, a record at a time, and looks for jumps.

Each step of the walk is a pair of neighbours, at its own position and level. So one walk finds a record
that weighs too much, and a threshold that has no noise. Every point is played with the same randomness,
which makes a jump stand out after a few runs. In a large sample, only uneven stretches are looked at closely.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from ada_verify.analysts.privacy.analyst import StabilityAnalyst
from ada_verify.analysts.privacy.grammar import Neighbours, PairQuery
from ada_verify.analysts.privacy.runs import play
from ada_verify.analysts.privacy.script import Script
from ada_verify.analysts.privacy.starts import Jump, Landmarks
from ada_verify.auditing.call_budget import CallBudget, Job
from ada_verify.auditing.events.resolution import HUGE, coarsened
from ada_verify.auditing.privacy.jumps import JumpFinder, Stretch
from ada_verify.game.contract import Factory, Values
from ada_verify.game.outcomes import Usage
from ada_verify.game.rules import Game
from ada_verify.game.transcripts import REFUSED, LeafKey, Transcripts
from ada_verify.stats.seeds import Purpose, Seed
from ada_verify.targets.guard import seed_globals, usual_arithmetic

# A walk visits about this many points at most. A shorter walk visits all of its points.
_MOST_POINTS = 129
# A longer walk begins with this many evenly spaced points.
_COARSE_POINTS = 25
# It then cuts its three most uneven stretches into thirds, again and again.
_FINDER = JumpFinder(at_once=3, parts=3, most_points=_MOST_POINTS)
# A stretch is uneven if it departs from the trend by this many standard deviations of the noise.
_UNEVEN = 0.01
# A jump is reported if it departs from the trend by this many standard deviations for each record.
_LEAST_JUMP = 1e-3
# A departure is first reduced by this many standard errors, to allow for chance.
_STANDARD_ERRORS = 2.5
# A lasting change is also sought by averaging this many points on each side, in case noise is not shared.
_WINDOW = 6
# Each run of an ordinary walk asks its query this many times.
_ROUNDS = 2
# In a game of up to this many rounds, one more walk plays every round.
_MOST_ROUNDS = 200
# A walk watches this many of the first numbers of an answer.
_PARTS = 3
# It also watches up to this many named leaves that differ between its ends and its middle.
_OTHER_LEAVES = 8
# Those leaves are chosen from this many runs at each of the three places.
_PILOT_RUNS = 2
# A survey is not made with fewer runs than this at each point.
_FEWEST_RUNS = 6
# It has at most this many runs at each point.
_MOST_RUNS = 600
# The anchored walk has at most this many runs at each point.
_MOST_ANCHORED_RUNS = 40
# A gradual threshold is located from this many evenly spaced levels.
_CURVE_POINTS = 13
# That is not tried with fewer runs than this at each level.
_FEWEST_CURVE_RUNS = 30
# It uses at most this many runs at each level.
_CURVE_RUNS = 250
# A yes-or-no feature marks a threshold if its frequency changes by this much along the walk.
_SWITCH = 0.3


@dataclass(frozen=True)
class _Route:
    """How a walk is played.

    An `anchored` walk first asks a fixed query, for a mechanism that compares an answer with earlier ones.
    A `coupled` walk uses the same randomness at every point.
    """

    public_level: float | None = None
    anchored: bool = False
    rounds: int = _ROUNDS
    coupled: bool = True

    def step(self, game: Game, point: int) -> Jump:
        """Neighbours of which the second is at this point of the walk, and the first at the next."""
        ask = PairQuery(level=point / max(game.n - game.public - 1, 1), public_level=self.public_level)
        return Jump(game.public + point, ask, (PairQuery(0.0, 0.0, 0.5),) if self.anchored else ())


def survey_runs(game: Game, calls: float) -> int:
    """The runs at each point that this many calls allow, or 0 if they are too few to show anything."""
    points = min(game.n - game.public + 1, _MOST_POINTS) * (2 if game.public else 1)
    runs = int(calls / (points * min(game.k, _ROUNDS)))
    return min(runs, _MOST_RUNS) if runs >= _FEWEST_RUNS else 0


def locate_threshold(call_budget: CallBudget, game: Game, calls: float) -> Landmarks | None:
    """Ask one query at each of a few levels. The levels share no randomness, so their noise averages out."""
    if (runs := min(int(calls / _CURVE_POINTS), _CURVE_RUNS)) < _FEWEST_CURVE_RUNS:
        return None
    return _Walk(call_budget, game, _Route(rounds=1, coupled=False), runs).landmarks()


def survey(call_budget: CallBudget, game: Game, runs: int) -> Landmarks:
    routes = {_Route(): runs}
    if game.public:
        routes[_Route(public_level=0.0)] = runs
    if game.k > 1:
        routes[_Route(anchored=True)] = min(max(runs // 4, _FEWEST_RUNS), _MOST_ANCHORED_RUNS)
    if _ROUNDS < game.k <= _MOST_ROUNDS and runs * _ROUNDS >= _FEWEST_RUNS * game.k:
        routes[_Route(rounds=game.k)] = _FEWEST_RUNS
    walks = [_Walk(call_budget, game, *each) for each in routes.items()]
    # The first walk has the most runs. Of each other one, only the sharpest jump is trusted.
    jumps = [*walks[0].jumps(), *(jump for walk in walks[1:] for jump in walk.jumps()[:1])]
    return replace(walks[0].landmarks(), jumps=tuple(dict.fromkeys(jumps)))


class _Walk:
    """At point t the query is 1 on the first t protected records."""

    def __init__(self, call_budget: CallBudget, game: Game, route: _Route, runs: int) -> None:
        self._call_budget, self._game, self._route, self._runs = call_budget, game, route, runs
        self._seed, self._end = call_budget.fresh_seed(Purpose.SEARCH), game.n - game.public
        self._columns: tuple[LeafKey, ...] = tuple(range(_PARTS))
        if route.coupled:
            pilot = partial(_changing_leaves, game, route, self._seed)
            (leaves,) = call_budget.run([Job(pilot, 3 * _PILOT_RUNS * min(game.k, route.rounds), route)])
            self._columns += leaves
        count = self._end + 1 if self._end < _MOST_POINTS else _COARSE_POINTS
        spaced = np.linspace(0, self._end, count if route.coupled else _CURVE_POINTS)
        points = sorted(set(spaced.round().astype(int).tolist()))
        # Without shared randomness no single step could stand out, so such a walk is not narrowed down.
        self._features = (
            _FINDER.narrow_down(points, self._visit, self._uneven) if route.coupled else self._visit(points)
        )

    def jumps(self) -> list[Jump]:
        """The steps that stand out most, the sharpest first."""
        points, found = sorted(self._features), []
        for sizes, count in (
            (self._surprises(self._features), 2),
            (self._surprises(self._features, _WINDOW), 1),
        ):
            slopes = sizes / np.diff(points)
            found += [at for at in np.argsort(-slopes, kind="stable")[:count] if slopes[at] > _LEAST_JUMP]
        return [self._route.step(self._game, (points[at] + points[at + 1]) // 2) for at in found]

    def landmarks(self) -> Landmarks:
        """The levels at which the response changes, going by the first round's clearest feature."""
        points = sorted(self._features)
        first_round = np.array([self._features[point][0] for point in points])
        means, spreads = first_round.mean(axis=2), first_round.std(axis=2).mean(axis=0)
        changes = np.abs(means[-1] - means[0])
        switches = np.isin(first_round, (0, 1)).all(axis=(0, 2)) & (changes > _SWITCH)
        clarity = changes / (spreads + 1e-3 / self._end) * (switches if switches.any() else 1)
        if clarity.max() < 4 / self._runs**0.5:
            return Landmarks()
        curve = means[:, clarity.argmax()]
        progress = (curve - curve[0]) / (curve[-1] - curve[0])
        # A noisy curve may cross a height many times, so measure how much of the walk lies below it.
        low, middle, high = (
            round(float(np.trapezoid((progress < height) * 1.0, points)) / self._end, len(str(self._end - 1)))
            for height in Landmarks().levels
        )
        return Landmarks((low, middle, high), bool(switches.any()))

    def _visit(self, points: list[int]) -> dict[int, Values]:
        """The features at each point, from four jobs."""
        groups = [tuple(group) for start in range(4) if (group := points[start::4])]
        task = partial(_play_points, self._game, self._route, self._columns, self._runs, self._seed)
        cost = self._runs * min(self._game.k, self._route.rounds)
        jobs = [Job(partial(task, group), cost * len(group), (self._route, group)) for group in groups]
        return {point: seen for features in self._call_budget.run(jobs) for point, seen in features.items()}

    def _uneven(self, seen: Mapping[int, Values]) -> list[Stretch]:
        stretches, sizes = list(pairwise(seen)), self._surprises(seen)
        return [Stretch(*stretches[at]) for at in np.argsort(-sizes, kind="stable") if sizes[at] > _UNEVEN]

    def _surprises(self, seen: Mapping[int, Values], window: int = 1) -> Values:
        """How far each stretch between visited points departs from the trend, in units of the noise."""
        points = np.array(list(seen))
        features = np.array([seen[point].reshape(-1, self._runs) for point in points])
        features = features[:, np.ptp(features, axis=(0, 2)) > 0]
        variances, slopes = (
            features.var(axis=2),
            np.diff(features.mean(axis=2), axis=0) / np.diff(points)[:, None],
        )
        # The median slope is not tilted by one gross jump. The mean slope is less noisy, which matters
        # when a window looks for a faint jump.
        trend = (
            np.median(slopes, axis=0) if window == 1 else np.average(slopes, axis=0, weights=np.diff(points))
        )
        level = features - np.multiply.outer(points, trend)[:, :, None]
        differences = np.array(
            [
                level[at : at + window].mean(axis=0) - level[max(at - window, 0) : at].mean(axis=0)
                for at in range(1, len(points))
            ]
        )
        sure = np.abs(differences.mean(axis=2)) - _STANDARD_ERRORS * differences.std(axis=2) / self._runs**0.5
        noise = np.sqrt((variances[1:] + variances[:-1]) / 2) + 1e-2 / self._end
        return np.asarray((sure / noise).max(axis=1, initial=0.0))


def _play_point(
    game: Game,
    route: _Route,
    point: int,
    runs: int,
    seed: Seed,
    columns: tuple[LeafKey, ...] | None,
    factory: Factory,
) -> Transcripts:
    position, ask, before = route.step(game, max(point - 1, 0))
    script = Script(
        StabilityAnalyst(Neighbours(position), (*before, *[ask] * route.rounds)[: route.rounds]), game
    )
    own = seed if route.coupled else (*seed, point + 1)
    # A mechanism that draws from the global generators gets the same randomness at each point too.
    seed_globals(own)
    return play(factory, script, runs, own, columns, [script.samples[point == 0]])


def _play_points(
    game: Game,
    route: _Route,
    columns: tuple[LeafKey, ...],
    runs: int,
    seed: Seed,
    points: tuple[int, ...],
    factory: Factory,
) -> tuple[dict[int, Values], Usage]:
    features, usage = {}, Usage()
    for point in points:
        played = _play_point(game, route, point, runs, seed, columns, factory)
        with usual_arithmetic():
            features[point], usage = _features(played), usage + played.usage
    return features, usage


def _changing_leaves(
    game: Game, route: _Route, seed: Seed, factory: Factory
) -> tuple[tuple[LeafKey, ...], Usage]:
    """A few named leaves that differ between the ends and the middle of the walk.

    Those without noise come first, since a category or a length changes at one exact step.
    """
    end = game.n - game.public
    plays = [
        _play_point(game, route, point, _PILOT_RUNS, seed, None, factory) for point in (0, end // 2, end)
    ]
    by_name = [dict(zip(each.columns, np.nan_to_num(each.values, nan=HUGE).T, strict=True)) for each in plays]
    steadiness = {}
    for name in {name: None for each in by_name for name in each if isinstance(name, str)}:
        values = np.array([each.get(name, np.full(plays[0].marks.T.shape, -HUGE)) for each in by_name])
        if (values != values[0]).any():
            steadiness[name] = (values == values[:, :, :1]).all()
    chosen = sorted(steadiness, key=lambda name: not steadiness[name])[:_OTHER_LEAVES]
    return tuple(chosen), sum((each.usage for each in plays), Usage())


def _features(played: Transcripts) -> Values:
    """An array `[round, feature, run]` of all that might jump.

    The features are the kind of reply and, for each number: its value, its distance from the mean, whether
    another run gave the same, whether it repeats the first round's, and its running total.
    """
    marks = played.marks.T[:, None, :]
    numbers = coarsened(played.values, played.decimals).transpose(1, 2, 0)
    missing = np.isnan(numbers)
    numbers = np.where(missing, 0.0, numbers.clip(-1e9, 1e9))
    order = numbers.argsort(axis=2)
    same = np.diff(np.take_along_axis(numbers, order, axis=2), axis=2, prepend=np.nan, append=np.nan) == 0
    recurs = np.empty_like(missing)
    np.put_along_axis(recurs, order, same[:, :, 1:] | same[:, :, :-1], axis=2)
    outcomes = [marks == REFUSED, marks > REFUSED, (marks > REFUSED) * (marks % 101 / 101), missing]
    spreads = np.abs(numbers - numbers.mean(axis=2, keepdims=True))
    relations = [numbers == numbers[0], numbers.cumsum(axis=0)]
    return np.concatenate([*outcomes, numbers, spreads, recurs, *relations], axis=1)
