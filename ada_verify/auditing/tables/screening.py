"""Gives very many pairs of tables a few calls each, and the most promising a few more. It proves nothing."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, cycle, islice

import numpy as np

from ada_verify.auditing.call_budget import CallBudget, Job
from ada_verify.auditing.events.measures import kinds_of_reply, lowest_bit
from ada_verify.auditing.events.resolution import coarsened, decimals_by_column
from ada_verify.auditing.events.slots import MANY_LEAVES
from ada_verify.auditing.tables.columns import pick
from ada_verify.auditing.tables.pairs import TablePair, TableRules
from ada_verify.auditing.tables.playing import play
from ada_verify.auditing.tables.variants import TableVariants
from ada_verify.auditing.tables.walks import MOST_POINTS, jumps, routes
from ada_verify.game.contract import Factory, Values
from ada_verify.game.outcomes import Usage
from ada_verify.game.transcripts import Transcripts
from ada_verify.stats.seeds import Purpose, Seed
from ada_verify.targets.guard import usual_arithmetic

# Walks get this share of a stage's screening.
_WALKS = 0.3
# Second looks at the best pairs get this share, and new pairs get the rest.
_SECOND_LOOKS = 0.3
# A look at a pair, or at a point of a walk, makes at least this many runs on each table.
_FEWEST_RUNS = 4
# A first look makes at most this many runs on each table.
_MOST_RUNS = 40
# Calls on large tables are slow, so after its first walk a route is followed for only this many rows.
_ROWS_WALKED_AGAIN = 1000
# A stage looks at this many new pairs, as far as the limits on the runs of a look allow.
_NEW_PAIRS = 40
# This many of the best pairs get a second look, and are mutated.
_PAIRS_LOOKED_AT_AGAIN = 8
# The distance that chance could give is taken this many standard errors above its estimate.
_CHANCE_ERRORS = 2
# Tables that one leaf always tells apart are at this distance. Laplace noise at epsilon 1 gives about 0.5.
_CERTAIN = 20.0
# Two distances are the same if they agree to this many decimals.
_SAME_DECIMALS = 4
# A pair's distance is divided by 1 plus this times the logarithm of its size.
_SIZE_PENALTY = 0.1


@dataclass(frozen=True)
class _Score:
    distance: float = 0.0
    runs: int = 0


class Screening:
    def __init__(self, rules: TableRules, variants: TableVariants, *, bits: bool) -> None:
        self._rules, self._variants, self._bits = rules, variants, bits
        self._known, self._routes = variants.known_pairs(), routes(rules, variants)
        shorter = replace(rules, most_rows=min(rules.most_rows, rules.fewest_rows + _ROWS_WALKED_AGAIN))
        self._turns = chain(self._routes, cycle(routes(shorter, variants)))
        self._scores: dict[TablePair, _Score] = {}
        # For a pair that has a score, the larger pairs that behaved just like it and so have none.
        self._alike: defaultdict[TablePair, list[TablePair]] = defaultdict(list)
        self.tried: set[TablePair] = set()
        self.stages = self.walked = 0

    def best(self, count: int, optimism: float = 0.0) -> list[TablePair]:
        """The pairs at the largest distance. `optimism` favours those that have had few runs.

        A large table is slow to play and hard to read, so it must do a little better than a small one.
        """

        def merit(pair: TablePair) -> float:
            score = self._scores[pair]
            # A lucky first look counts for less than many runs.
            believed = score.distance * score.runs / (score.runs + _FEWEST_RUNS) + optimism / math.sqrt(
                score.runs
            )
            return believed - abs(believed) * (1 - 1 / (1 + _SIZE_PENALTY * math.log1p(max(pair.sizes) / 3)))

        return sorted(self._scores, key=merit, reverse=True)[:count]

    def run(self, call_budget: CallBudget, calls: float) -> None:
        end, self.stages = call_budget.charged + calls, self.stages + 1
        rng = np.random.default_rng(call_budget.fresh_seed(Purpose.SEARCH))
        runs = _runs((1 - _WALKS - _SECOND_LOOKS) * calls / (2 * _NEW_PAIRS))
        count = int((1 - _WALKS - _SECOND_LOOKS) * calls / (2 * runs))
        self._look_at(call_budget, self._new_pairs(count, rng), runs)
        self._look_at(call_budget, self._walk(call_budget, _WALKS * calls), 2 * runs)
        affordable = int(_SECOND_LOOKS * calls / (4 * runs))
        if again := self.best(min(_PAIRS_LOOKED_AT_AGAIN, affordable), optimism=1.0):
            self._look_at(call_budget, again, max(int((end - call_budget.charged) / (2 * len(again))), runs))

    def _new_pairs(self, count: int, rng: np.random.Generator) -> list[TablePair]:
        """Known pairs, and from the second stage on also mutants of the best."""
        parents = self.best(_PAIRS_LOOKED_AT_AGAIN)
        unseen = (pair for pair in self._known if pair not in self.tried)
        pairs = list(islice(unseen, count * 2 // 3 if parents else count))
        for parent in ((parents or pairs) * count)[: count - len(pairs)]:
            parent = pick([parent, *self._alike[parent]], rng)
            for _ in range(rng.integers(3) + 1):
                parent = self._variants.mutate(parent, rng)
            pairs.append(parent)
        return pairs

    def _walk(self, call_budget: CallBudget, calls: float) -> list[TablePair]:
        """The routes take turns from stage to stage. A walk that finds no jump visits few points."""
        end, found = call_budget.charged + calls, []
        runs = _runs(calls / (len(self._routes) * MOST_POINTS / 2))
        for _ in self._routes:
            if end - call_budget.charged < runs * MOST_POINTS / 2:
                break
            found += jumps(call_budget, self._rules, next(self._turns), runs)
            self.walked += 1
        return [pair for pair in found if not self._rules.flaw(pair)]

    def _look_at(self, call_budget: CallBudget, pairs: list[TablePair], runs: int) -> None:
        """Of pairs that give the very same distance, the smallest stands for all.

        They share their noise, so they all look good at once by luck, and would crowd out the others.
        """
        pairs = sorted(dict.fromkeys(pairs), key=lambda pair: max(pair.sizes))
        seed, smallest_at = call_budget.fresh_seed(Purpose.SEARCH), dict[float, TablePair]()
        jobs = [
            Job(partial(_compare, self._rules, pair, runs, seed, self._bits), 2 * runs, pair)
            for pair in pairs
        ]
        for pair, (distance, is_continuous) in zip(pairs, call_budget.run(jobs), strict=True):
            self.tried.add(pair)
            old = self._scores.pop(pair, _Score())
            smallest = smallest_at.setdefault(round(distance, _SAME_DECIMALS), pair)
            # Answers with few possible values may give the same distance by chance.
            if is_continuous and smallest != pair:
                self._alike[smallest] += [pair, *self._alike.pop(pair, [])]
                continue
            total = old.runs + runs
            self._scores[pair] = _Score((old.distance * old.runs + distance * runs) / total, total)


def _runs(affordable: float) -> int:
    return min(max(int(affordable), _FEWEST_RUNS), _MOST_RUNS)


def _compare(
    rules: TableRules, pair: TablePair, runs: int, seed: Seed, bits: bool, factory: Factory
) -> tuple[tuple[float, bool], Usage]:
    """The distance between the tables, and whether some leaf is a different fraction in every run."""
    played = play(factory, rules.tables(pair), runs, seed)
    ordered = np.sort(played.values[:runs, 0], axis=0)
    with usual_arithmetic(), np.errstate(all="ignore"):
        is_continuous = ((np.diff(ordered, axis=0) > 0) & (ordered[1:] % 1 > 0)).all(axis=0).any()
    return (_distance_between(played, bits), bool(is_continuous)), played.usage


def _distance_between(played: Transcripts, bits: bool) -> float:
    """It goes by each leaf's value, spread and presence, and by the kind of reply."""
    with usual_arithmetic(), np.errstate(all="ignore"):
        values = coarsened(played.values, decimals_by_column(played.values, played.decimals))[:, 0]
        missing, marks = np.isnan(values), played.marks[:, 0]
        kinds = kinds_of_reply(marks)
        centred = np.nan_to_num(values - np.nansum(values, axis=0) / (~missing).sum(axis=0))
        sides = centred.reshape(2, -1, centred.shape[1])
        spreads = np.abs(sides - sides.mean(axis=1, keepdims=True)).reshape(centred.shape)
        features = [centred, spreads, missing, kinds[:, None] == np.unique(kinds)]
        if bits:
            features.append(np.nan_to_num(lowest_bit(played.values[:, 0])))
        first, second = np.split(np.hstack(features), 2)
        if (varying := spreads.any(axis=0)).sum() < MANY_LEAVES:
            return _distance(first, second)
        # A leak that is spread thinly over many leaves shows better in their average.
        pooled = [(each / spreads.mean(axis=0))[:, varying].mean(axis=1) for each in (centred, spreads)]
        together = _distance(*np.split(np.column_stack(pooled), 2))
        return max(together, _distance(first, second) - _distance_by_chance(first, second))


def _distance(first: Values, second: Values) -> float:
    """How far apart two tables' answers lie. Each argument has a row a run and a column a feature.

    It adds up each feature's squared shift over its variance, less what chance would give. The sum is scaled
    down where many features differ, since its own noise grows with their number.
    """
    terms, always_apart = _terms(first, second)
    return float(_CERTAIN * always_apart + np.nansum(terms) / _scale(terms))


def _distance_by_chance(first: Values, second: Values) -> float:
    """The distance that these runs could show with no leak. Over many features and few runs, it is large.

    It is measured with the tables exchanged in every other run, which cancels any real shift.
    """
    exchanged = (np.arange(len(first)) % 2 == 1)[:, None]
    terms, _ = _terms(np.where(exchanged, second, first), np.where(exchanged, first, second))
    return max(float(np.nansum(terms) + _CHANCE_ERRORS * np.sqrt(np.nansum(terms**2))) / _scale(terms), 0.0)


def _terms(first: Values, second: Values) -> tuple[Values, bool]:
    """Each differing feature's part of the distance, and whether one tells the tables apart in every run."""
    differences = first - second
    squares = differences.mean(axis=0) ** 2
    within = (first.var(axis=0, ddof=1) + second.var(axis=0, ddof=1)) / 2
    moved = differences.any(axis=0)
    terms = ((squares - differences.var(axis=0, ddof=1) / len(first)) / (within + squares / _CERTAIN))[moved]
    return terms, bool((within[moved] <= 1e-12 * squares[moved]).any())


def _scale(terms: Values) -> float:
    return math.sqrt(max(len(terms) / 4, 1))
