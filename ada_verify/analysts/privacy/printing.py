"""A stability analyst in words."""

from collections.abc import Iterator

from ada_verify.analysts.privacy.grammar import Branch, Loop, Neighbours, PairQuery, Step, Value, queries_in
from ada_verify.game.rules import Game

_MEMORIES = {
    "last": "the last answer",
    "first": "the first answer",
    "mean": "the mean answer so far",
    "change": "the last answer minus the one before",
}


def describe(neighbours: Neighbours, program: tuple[Step, ...]) -> str:
    """The samples and the program, as far as they can be told without the game."""
    others = ", and the others are all alike" if neighbours.alike else ""
    opening = f"the samples hold record A or record B at position {neighbours.position}{others}"
    return "\n".join([opening, *program_lines(neighbours, program, None)])


def sample_lines(neighbours: Neighbours, game: Game) -> list[str]:
    if game.leaderboard:
        ones = round(neighbours.balance * (game.n - 1))
        return [
            f"first:  {game.n:,} labels, with a 1 at position {neighbours.position}; "
            f"of the others, the first {ones:,} are 1",
            "second: the same, with a 0 at that position",
        ]
    kind = "records, the protected ones all alike but" if neighbours.alike else "distinct records, with"
    return [
        f"first:  {game.n:,} {kind} record A at position {neighbours.position}",
        f"second: the same, {'with record B in its place' if game.neighbours == 'replace' else 'without A'}",
    ]


def program_lines(neighbours: Neighbours, program: tuple[Step, ...], game: Game | None) -> list[str]:
    """A line that defines each query, and then the program."""
    names = {ask: f"q{number}" for number, ask in enumerate(queries_in(program), 1)}
    definitions = [f"{name} = {_definition(ask, neighbours, game)}" for ask, name in names.items()]
    return [*definitions, *_steps(program, names, game.kind.verb if game else "ask")]


def _definition(ask: PairQuery, neighbours: Neighbours, game: Game | None) -> str:
    moving = " (another choice each round)" if ask.layout == "shuffled" else ""
    public = ask.level if ask.public_level is None else ask.public_level
    if game is None:
        layout = "on each of" if ask.layout == "flat" else "on average over"
        rest = f"{ask.level:.4g} {layout} the others{moving}"
    else:
        others = game.n - game.public - 1
        which = "the first " if ask.layout == "step" else ""
        ones = round(ask.level * others)
        share = f"{which}{ones:,} of the other {others:,}{moving}"
        if ones in (0, others):
            share = f"{'all' if ones else 'none'} of the other {others:,}"
        if game.leaderboard:
            known = f", and on {public:.0%} of the public labels" if game.public else ""
            return f"predict {ask.prediction:g} at that position; be right on {share}{known}"
        constant = ask.layout == "flat" or neighbours.alike or ask.level in (0, 1)
        rest = f"{ask.level:.4g} on the others" if constant else f"1 on {share} and 0 on the rest"
    known = f"; {public:.4g} on the public records" if public != ask.level or (game and game.public) else ""
    on_b = "" if game and game.neighbours == "add-remove" else f"{_value(ask.second)} on B, "
    return f"{_value(ask.first)} on A, {on_b}{rest}{known}"


def _value(value: Value) -> str:
    return {"raise": "raises", "nan": "NaN"}.get(value, value) if isinstance(value, str) else f"{value:.4g}"


def _heading(loop: Loop) -> str:
    repeat = "repeat for the remaining rounds" if loop.times is None else f"repeat {loop.times} times"
    if loop.op == "repeat":
        return f"{repeat}:"
    return "in one call of answer_many:" if loop.times == 1 else f"in one call of answer_many, {repeat}:"


def _steps(steps: tuple[Step, ...], names: dict[PairQuery, str], verb: str) -> Iterator[str]:
    def indented(*body: Step) -> Iterator[str]:
        return (f"    {line}" for line in _steps(body, names, verb))

    for step in steps:
        match step:
            case PairQuery():
                yield f"{verb} {names[step]}"
            case Loop():
                yield _heading(step)
                yield from indented(*step.body)
            case Branch():
                yield f"if {_MEMORIES[step.memory]} > {step.above:.4g}:"
                yield from indented(step.then)
                yield "else:"
                yield from indented(step.otherwise)
