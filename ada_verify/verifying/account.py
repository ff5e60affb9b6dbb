"""A program and its proof in words, for a reviewer. Nothing here bears on a verdict."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

from ada_verify import bounds
from ada_verify.kernel.terms import Term, fresh, substitute, variable
from ada_verify.notation import text
from ada_verify.verifying.program import VALUE, CodePath, K, N, PrivacyClaim, Program, SourceLine
from ada_verify.verifying.proof.certificate import Certificate, NoProof, PathMove
from ada_verify.verifying.reading.evaluation import value_at
from ada_verify.verifying.reading.values import ZERO

LEFT_OUT = (
    "Floating point within a noisy sum: its low bits, which `audit --bits` looks at. Overflow, and rounding "
    "that swallows noise, were ruled out at the --param values only, for n up to 10,000,000.",
    "Timing, and all else that is no answer's value or type: a traceback, or which object holds a value.",
    "Any use but answer(query) on a flat array of records: the batched form, other methods, other code that "
    "changes the object, and queries with values outside [0, 1], which `audit --hostile` sends.",
)

_FAMILIES = {"laplace": "Laplace noise of scale", "normal": "normal noise of deviation"}
# Lemma 7 needs an epsilon below this.
_LEMMA_7_LIMIT = Fraction(1, 3)


def place(where: SourceLine) -> str:
    """The file by its path from the working folder if it lies below that, and the line."""
    file = Path(where.file)
    return f"{file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file}:{where.line}"


def formulas(claim: PrivacyClaim | None) -> dict[str, str]:
    return {name: text(term) for name, term in vars(claim).items() if term is not None} if claim else {}


def claim_in_words(claim: PrivacyClaim) -> str:
    return " and ".join(f"{name} = {formula}" for name, formula in formulas(claim).items())


def conditions(given: Sequence[Term]) -> tuple[str, ...]:
    """The whole numbers come first, together."""
    whole = [each.args[0] for each in given if each.op == "integer" and each.args[0].op == "var"]
    others = [_condition(each) for each in given if each.op != "integer" or each.args[0] not in whole]
    return (*others, f"whole {_listed([text(each) for each in whole])}")


def _condition(condition: Term) -> str:
    """A denied comparison is turned round."""
    inner = condition.args[0] if condition.op == "not" else condition
    if condition.op == "not" and inner.op in ("le", "lt"):
        return text(inner.args[1] < inner.args[0] if inner.op == "le" else inner.args[1] <= inner.args[0])
    return text(condition)


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def paths(program: Program, met: frozenset[int]) -> Iterator[str]:
    for block in program.blocks:
        is_all = (block.low, block.high) == (ZERO, N)
        records = "the sample" if is_all else f"sample[{text(block.low)} : {text(block.high)}]"
        entry = text(substitute(block.entry, {VALUE: fresh("v", VALUE.sort, block.entry)}))
        values = "the query's values" if block.entry == VALUE else f"{entry}, over the query's values v"
        yield f"{text(block.mean)} is the mean of {values} on {records}."
    for rounding in program.roundings:
        yield f"{text(rounding)} is a rounding. The proof holds for any function in its place."
    for draw in (*program.start.draws, *program.draws):
        yield f"{text(draw.noise)} is fresh {_FAMILIES[draw.family]} {text(draw.scale)}."
    if program.state:
        yield f"__init__ sets {_changes(program.start)}."
    for number, path in enumerate(program.paths, 1):
        case = " and ".join(map(_condition, path.conditions))
        yield f"Path {number}, to {Path(path.ends_at.file).name}:{path.ends_at.line}: " + (
            f"if {case}" if case else "always"
        )
        if changes := _changes(path):
            yield f"  set {changes}"
        answered = path.numbers[: len(path.numbers) - path.sources]
        held = f": {', '.join(map(text, answered))}" if answered else ""
        yield f"  {'' if path.shape.startswith('raise ') else 'answer '}{path.shape}{held}"
        if path.sources:
            yield f"  {_sources(path)}"
    unmet = [str(number + 1) for number in range(len(program.paths)) if number not in met]
    yield "Real runs of the class agreed with this reading, and took " + (
        f"every path but {_listed(unmet)}." if unmet else "every path."
    )


def _sources(path: CodePath) -> str:
    sources = [text(each) for each in path.numbers[-path.sources :]]
    return f"rounding may show {_listed(sources)}, so the proof counts that as answered too"


def _changes(path: CodePath) -> str:
    return ", ".join(f"{text(field)} = {text(term)}" for field, term in path.after.items() if term != field)


def proof(program: Program, certificate: Certificate) -> Iterator[str]:
    unit = "epsilon" if certificate.accounting == "pure" else "rho"
    price = "|d|/b" if certificate.accounting == "pure" else "d^2/(2*b^2) if it is normal"
    yield (
        "Take two runs, on samples that differ in one record; a prime marks the second. Shift the second "
        f"run's noise so that both give the same answers. Shifting noise of scale b by d costs {price}."
    )
    if program.start.draws:
        yield from (f"At the start: {_move(move)}" for move in certificate.start)
    for move in certificate.moves:
        yield f"Path {(move.path or 0) + 1}{', if it is the last to answer' * move.then_stops}: {_move(move)}"
    if certificate.stopped is not None:
        yield f"Once {_condition(certificate.stopped)} in one run, it holds in both, and no more is spent."
    yield (
        "Until then, this invariant holds between rounds:"
        if certificate.stopped is not None
        else ("This invariant holds between rounds:")
    )
    yield from (f"  {_condition(part)}" for part in certificate.invariant)
    yield f"So the cost of k rounds, in {unit}, is at most {text(certificate.total)}."
    if words := certificate.conversion:
        yield f"{words[0].upper()}{words[1:].rstrip('.')}."


def failure(program: Program, failed: NoProof, claim: PrivacyClaim | None) -> str:
    """Why there is no proof, and what to change."""
    path = "" if failed.path is None else f" on path {failed.path + 1}"
    if failed.provable is not None and failed.provable != claim:
        advice = "; add noise, stop sooner, or claim what the shifts give"
    elif failed.step == "shift" and ";" not in failed.reason:
        advice = "; add fresh noise to the data wherever it reaches an answer or the state"
        advice += "".join(f". {each}" for each in _float_causes(program, failed.path))
    else:
        advice = ""
    return f"no proof{path}: {failed.reason.rstrip('.')}{advice}"


def _float_causes(program: Program, place: int | None) -> Iterator[str]:
    """The ways in which this path shows more in Python than its formulas do."""
    if place is None:
        return
    path = program.paths[place]
    if path.sources:
        yield f"Here {_sources(path)}"
    for number, other in enumerate(program.paths, 1):
        if other.shape == path.shape and other.tag != path.tag:
            yield (
                f"The answer of path {number} can be told from this one, by its rounding or by whether it is "
                "NumPy's or Python's; compute both alike, and convert with float(...) or bool(...)"
            )
            return


def _move(move: PathMove) -> str:
    shifts = [f"{text(noise)} by {text(shift)}" for noise, shift in move.shifts.items()]
    return f"shift {_listed(shifts)}, which costs at most {text(move.cost)}." if shifts else "shift nothing."


def consequences(program: Program, claim: PrivacyClaim) -> Iterator[str]:
    if program.public != ZERO:
        yield (
            f"Nothing, by Lemmas 3 and 7: they need every record protected, and a query may overfit the "
            f"first {text(program.public)} freely."
        )
        return
    yield "Its gap is its mean on the sample less its mean on the population that the records come from."
    point = _settled(program)
    epsilon, delta = variable("epsilon"), ZERO if claim.delta is None else variable("delta")
    if claim.rho is None:
        shown = bounds.private_generalisation.at(epsilon=epsilon, delta=delta)
    else:
        shown = bounds.stable_generalisation.at(kl=variable("rho"))
    values = {variable(name): term for name, term in vars(claim).items() if term is not None}
    figure = _figure(substitute(shown, values), point)
    at = ", ".join(f"{text(letter)} = {float(value):g}" for letter, value in point.items())
    example = "" if figure is None else f", which is {figure:.3g}" + f" at {at}" * bool(at)
    yield f"Lemma 3: the expected gap is at most {text(shown).replace(' + 2*0', '')} in size{example}."

    error, chance, records = (
        text(each.at()) for each in (bounds.lemma_7_error, bounds.lemma_7_probability, bounds.lemma_7_samples)
    )
    if claim.rho is not None:
        choice = f"take any delta, and epsilon = {text(bounds.concentrated_epsilon.at())}. If"
    else:
        choice = "take any delta. If" if claim.delta is None else "if"
    yield (
        f"Lemma 7: {choice} 0 < delta < epsilon/4, epsilon < 1/3 and n >= {records}, then the gap reaches "
        f"{error} in size with probability at most {chance}."
    )
    if claim.epsilon is not None and (_figure(claim.epsilon, point) or 0) >= _LEMMA_7_LIMIT:
        yield f"  That needs a smaller epsilon than {_figure(claim.epsilon, point):.3g}."


def _settled(program: Program) -> dict[Term, Fraction]:
    """The example's parameters, and n and k where the conditions leave them no choice."""
    pinned = {each.args[0] for each in program.given if each.op == "eq"}
    return {
        letter: value.label
        for letter, value in program.example.items()
        if letter in pinned or letter not in (N, K)
    }


def _figure(term: Term, point: Mapping[Term, Fraction]) -> float | None:
    with suppress(KeyError, ArithmeticError, ValueError):
        return float(value_at(term, point))
    return None
