"""Reads the options of `explore`: its sizes, attack, population and sweep."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from ada_verify.analysts.accuracy.attack import Attack, unmet_need
from ada_verify.analysts.accuracy.grammar import walk
from ada_verify.analysts.accuracy.named import NAMED_ATTACKS
from ada_verify.analysts.accuracy.populations import OnCube, OnLabels, OnRows, OnUniverse, Setting
from ada_verify.errors import InputError, unknown_name
from ada_verify.game.contract import Factory
from ada_verify.game.rules import Game
from ada_verify.targets.loading import Target

MAX_N_TIMES_K = 10**11
MAX_RUNS = 1_000_000

# By default a search does this much work, in the units of `cost_of_run`. It takes a few seconds.
_SEARCH_WORK = 160_000
# A large game gets more work, up to this many runs, so that each starting attack is tried about twice.
_FEWEST_SEARCH_RUNS = 32
# No default asks for more work than this, unless a single run takes more.
_MOST_WORK = 2_000_000
# Each pair is a number of fresh runs and the work that they may take. Larger games vary less from run to run,
# so fewer runs measure them as well.
_MEASURING = ((400, 30_000), (64, 200_000), (4, _MOST_WORK))


def search_runs(cost: float) -> int:
    """The default number of runs for a search, given the cost of one."""
    return int(max(_SEARCH_WORK / cost, min(_FEWEST_SEARCH_RUNS, _MOST_WORK / cost), 1))


def fresh_runs(cost: float) -> int:
    """The default number of runs that measure an error, given the cost of one."""
    return int(max(1, *(min(runs, work / cost) for runs, work in _MEASURING)))


def require_playable(game: Game) -> None:
    if game.n * game.k > MAX_N_TIMES_K:
        raise InputError(f"n times k is {game.n * game.k:.3g}, past the limit of {MAX_N_TIMES_K:.0e}")


POPULATIONS = ("cube[:DIMENSION]", "normal[:DIMENSION]", "universe[:SIZE]", "labels[:BALANCE]", "FILE.npy")


def choose_population(population: str | PathLike[str], game: Game) -> Setting:
    if not isinstance(population, str | PathLike):
        raise InputError("a population is a name or a path; write an array to a file with numpy.save")
    text = fspath(population).strip()
    setting = OnRows(str(Path(text).expanduser())) if text.lower().endswith(".npy") else _parse(text, game)
    _require_form(setting, game)
    setting.build()
    return setting


def choose_attack(attack: str | Attack, population: Setting | None, game: Game) -> Attack:
    """A named attack sized for the game, or the given one, moved to the population if that is fixed."""
    if not isinstance(attack, Attack):
        name = re.sub(r"[\s_]+", "-", str(attack).strip().lower())
        if name not in NAMED_ATTACKS:
            raise unknown_name("attack", str(attack), NAMED_ATTACKS)
        attack = NAMED_ATTACKS[name](game)
    if population is None:
        _require_form(attack.population, game)
        return attack
    if moved := attack.moved_to(population):
        return moved
    needs = filter(None, (unmet_need(part, population) for part in walk(attack.program)))
    raise InputError(f"this attack cannot run on {population}: it needs {next(needs, 'fewer statements')}")


def _parse(text: str, game: Game) -> Setting:
    kind, colon, argument = (part.strip() for part in text.lower().partition(":"))
    try:
        if kind == "labels":
            return OnLabels(float(argument)) if colon else OnLabels()
        if kind in ("cube", "normal"):
            return OnCube(_whole(argument) if colon else max(64, game.k), normal=kind == "normal")
        if kind == "universe":
            return OnUniverse(_whole(argument) if colon else game.k)
    except ValueError:
        wanted = (
            "a share from 0 to 1, as in labels:0.3" if kind == "labels" else f"a count, as in {kind}:1000"
        )
        raise InputError(f"the population {text!r} needs {wanted}") from None
    raise InputError(f"unknown population {text!r}; choose from {', '.join(POPULATIONS)}")


def _whole(text: str) -> int:
    if not re.fullmatch(r"\d+(_\d+)*(e\d{1,2})?|\d{1,3}(,\d{3})+", text):
        raise ValueError(text)
    digits, _, exponent = text.replace(",", "").partition("e")
    return int(digits + "0" * int(exponent or 0))


def _require_form(population: Setting, game: Game) -> None:
    if game.leaderboard and not isinstance(population, OnLabels):
        raise InputError(f"a leaderboard's population is labels[:BALANCE], not {population}")
    if not game.leaderboard and isinstance(population, OnLabels):
        raise InputError(f"the population {population} is for leaderboards; add --leaderboard")


MAX_VALUES = 100
SIZES = ("n", "k")
# Marks a parameter that shares its name with a size, as splitting's k does.
PARAMETER_PREFIX = "param."


def points_of(
    sweep: Mapping[str, Iterable[Any]] | None, source: str | Factory, params: Mapping[str, Any], **rules: Any
) -> tuple[str | None, list[tuple[Target, Game]]]:
    """The swept name, and the target and game at each of its values. With no sweep there is one point.

    `rules` are the fields of the game. A size that is swept may be None.
    """
    name, values = (None, [None]) if sweep is None else _one_variable(sweep)
    if missing := [size for size in SIZES if rules[size] is None and size != name]:
        raise InputError(f"give {' and '.join(f'--{size}' for size in missing)}")
    if name is not None and name in SIZES:
        games = [Game(**{**rules, name: value}) for value in values]
        return name, [(Target(source, params, game.board), game) for game in games]
    game = Game(**rules)
    target = Target(source, params, game.board)
    if name is None:
        return name, [(target, game)]
    parameter = name.removeprefix(PARAMETER_PREFIX)
    return name, [(replace(target, params={**params, parameter: value}), game) for value in values]


def _one_variable(sweep: Mapping[str, Iterable[Any]]) -> tuple[str, list[Any]]:
    if not isinstance(sweep, Mapping) or len(sweep) != 1:
        raise InputError(f"a sweep maps one name to its values, as in {{'k': [10, 100]}}, not {sweep!r}")
    ((name, given),) = sweep.items()
    if not isinstance(name, str) or isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(f"the sweep of {name!r} needs a list of values, not {given!r}")
    values = [value for value, _ in zip(given, range(MAX_VALUES + 1), strict=False)]
    if not 1 <= len(values) <= MAX_VALUES:
        raise InputError(f"a sweep takes 1 to {MAX_VALUES} values")
    # NumPy's scalars, as from linspace, could not be saved as JSON.
    return name, [value.item() if hasattr(value, "item") else value for value in values]
