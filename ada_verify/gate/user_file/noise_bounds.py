"""The results on a user's noise, each accepted by the kernel. This runs in the prover's worker."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from ada_verify.kernel.domains import defined
from ada_verify.kernel.precision import working_precision
from ada_verify.kernel.sorts import REAL, KernelError
from ada_verify.kernel.syntax import all_of, equal, index, integer, reals
from ada_verify.kernel.terms import Term, fresh, substitute, variable
from ada_verify.kernel.theorem import Theorem, instantiate, remark
from ada_verify.kernel.verdicts import Statement, accept
from ada_verify.notation import sentence, text
from ada_verify.notation.reading.constructs import CONTINUOUS, DISCRETE
from ada_verify.proofs.integrating import simplest, worked_out
from ada_verify.proofs.outline import outline
from ada_verify.proofs.rules.counting_laws import linearly
from ada_verify.proofs.rules.logic import ProofError, conjuncts, note, suppose
from ada_verify.proofs.search.counterexamples import CounterexampleSearch
from ada_verify.proofs.search.goals import Goal, cut_conditions, listing
from ada_verify.proofs.search.numeric import BITS
from ada_verify.proofs.search.roots import roots
from ada_verify.proofs.search.terms import conditions
from ada_verify.proofs.statements.derivation import optimum
from ada_verify.proofs.statements.printed_steps import readable
from ada_verify.proofs.statements.result import RISKS, DeriveResult, Noise, ProvedValue
from ada_verify.proofs.steps import show, use

# mypy knows the package by the name of its folder, and not by the name that it installs as.
if TYPE_CHECKING:
    from symbolic.noise.named_guarantees import NoiseGuarantees
else:
    from ada_verify.symbolic.noise.named_guarantees import NoiseGuarantees

n, k, i = reals("n k i")
# Names that the general theorems do not use, so that a scale may keep one of them in the proofs.
_SPARE_LETTERS = reals("b s sigma scale")
_GAME = (integer(n) & (n >= 1), integer(k) & (k >= 1))
_LEMMAS = {
    "kl": "stability",
    "gap": "generalisation",
    "error": "accuracy",
    "epsilon": "privacy",
    "tail": "likely_accuracy",
}


def results(noise: Noise) -> Iterator[DeriveResult]:
    if noise.family not in ("Normal", "Laplace"):
        yield from noise.results(f"{noise.family} noise has no such bound. {_why_unbounded(noise)}").values()
        return
    with working_precision(BITS):
        proofs = _Proofs(noise)
        for kind, result in noise.results("").items():
            try:
                with suppose(alone=True):
                    statement, proof, found = proofs.accepted(kind)
            except KernelError as error:
                yield replace(result, reason=str(error))
            else:
                shown = outline(result.title, statement, proof)
                shown = replace(shown, steps=readable(shown.steps, shown.given))
                value = text(found.value)
                at = value if kind == "best" else None
                yield replace(result, verdict="proved", outline=shown, value=value, at=at, found=found)


def _why_unbounded(noise: Noise) -> str:
    cause = (
        "It lies on a grid, and a query may take any real value. One record can move the sample mean by a "
        "fraction of the grid's step, so the answer's offset from the grid tells the samples apart"
        if noise.family in DISCRETE
        else "It leaves some answers impossible, so one sample can give an answer that its neighbour cannot"
    )
    return f"{cause}, and the KL divergence of a single round is infinite"


class _Proofs:
    """The theorems are proved with a letter for the scale, so it does not matter how that is written."""

    def __init__(self, noise: Noise) -> None:
        self._noise, (mean, scale) = noise, noise.parameters
        self._scale, self._given = scale, tuple(dict.fromkeys((*_GAME, *noise.given)))
        self._is_valid = all_of(defined(scale + mean), scale > 0)
        typed = (*noise.parameters, *self._given)
        is_letter = scale in _SPARE_LETTERS and not mean.mentions(scale)
        self._s = scale if is_letter else fresh("s", REAL, *typed)
        m = mean if mean.op == "number" else fresh("m", REAL, *typed)
        self._general = NoiseGuarantees(noise.family, m, self._s)
        letters = {self._s: scale, m: mean, i: fresh("i", REAL, *typed)}
        letters |= {variable(RISKS[kind]): risk for kind, risk in noise.risks.items()}
        self._values = {letter: value for letter, value in letters.items() if letter != value}

    def _typed(self, term: Term) -> Term:
        return substitute(term, self._values)

    def accepted(self, kind: str) -> tuple[Statement, Theorem, ProvedValue]:
        with suppose(*self._given):
            try:
                worked_out(self._is_valid)
            except ProofError:
                raise ProofError(
                    f"the scale {text(self._scale)} may not be positive; add a condition"
                ) from None
        if kind == "best":
            return self._best()
        general = self._general
        lemma = getattr(general, _LEMMAS[kind])
        risk = self._noise.risks.get(kind)
        holds_if = self._given if risk is None else (*self._given, risk > 0, risk < 1)
        given = (*holds_if, *[self._typed(index(i, n))] * (kind == "kl"))
        statement, value = (
            Statement(given, self._typed(lemma.statement.conclusion)),
            self._typed(getattr(general, kind)),
        )
        with suppose(*given) as scope:
            note(valid := worked_out(self._is_valid))
            proof = scope.close(self._instance(lemma.proof.premises[0]))
            densities = (instantiate(fact, self._values) for fact in general.densities_exist())
            plain = worked_out(
                all_of(defined(value), defined(CONTINUOUS[self._noise.family](0, self._scale, 0)))
            )
            facts = [*(cut_conditions(fact, valid) for fact in densities), *conjuncts(plain)]
            self._accept(statement, proof, scope.close(show(defined(statement.conclusion), *facts)))
            # The last two results are sums of parts that each have a meaning, so they keep their form.
            shortest = value if risk is not None else simplest(value)
            worked_out(equal(value, shortest))
        return statement, proof, ProvedValue(shortest, holds_if)

    def _instance(self, theorem: Theorem) -> Theorem:
        instance, named = (
            use(instantiate(theorem, self._values)),
            [equal(*pair) for pair in self._values.items() if pair[1] not in self._noise.risks.values()],
        )
        return remark(instance, listing("with {}", named, ", ")) if named else instance

    def _accept(self, statement: Statement, proof: Theorem, conclusion_is_defined: Theorem) -> None:
        given = all_of(*statement.given)
        with suppose(alone=True):
            definedness = linearly(statement.definedness, worked_out(defined(given)), conclusion_is_defined)
            search = CounterexampleSearch(tuple(conditions(given)), given, defined(given))
            for point in search.examples(search.drawn(0)):
                example = worked_out(statement.satisfied_at(point))
                accept(statement, proof, definedness=definedness, point=point, example=example)
                return
        raise ProofError("no values were found that satisfy the conditions")

    def _best(self) -> tuple[Statement, Theorem, ProvedValue]:
        """Where the best value may break one of the user's conditions, that it does not is a hypothesis."""
        if self._noise.over is None and (self._scale.free - (n + k).free):
            raise ProofError("no parameter moves the noise's scale and leaves its mean, so none is best here")
        best, general = self._best_scale()
        over, points = self._noise.over, Goal(self._scale, tuple(conditions(all_of(*self._given)))).samples
        value, reaches, supposed = best, [], []
        if over is not None:
            own = [condition for condition in self._noise.given if condition.mentions(over)]
            with suppose(*self._given):
                found = (root for root in roots(self._scale - best, over) if points.defines(root))
                solved = [
                    simplest(root)
                    for root in found
                    if points.vanishes(substitute(self._scale, {over: root}) - best)
                ]
            if not solved:
                raise ProofError(f"the best scale is {text(best)}, and that was not solved for {over.label}")
            value = max(solved, key=lambda at: sum(points.allow(substitute(c, {over: at})) for c in own))
            there = [
                substitute(c, {over: value})
                for c in (*own, equal(self._scale, best))
                if c != equal(over, best)
            ]
            reaches, supposed = ([c for c in there if points.allow(c) == holds] for holds in (True, False))
        statement = Statement(
            (*self._given, *supposed), all_of(self._typed(general.conclusion.args[1]), *reaches)
        )
        with suppose(*statement.given) as scope:
            note(worked_out(self._is_valid))
            proof = scope.close(
                show(statement.conclusion, self._instance(general), *map(worked_out, reaches))
            )
            self._accept(statement, proof, scope.close(worked_out(defined(statement.conclusion))))
        return statement, proof, ProvedValue(value, self._given, over, value)

    def _best_scale(self) -> tuple[Term, Theorem]:
        """It minimises a relaxation of the bound on the error, which has a minimum in closed form."""
        s, error, relaxed = self._s, self._general.error, self._general.relaxed_error
        with suppose(*_GAME, s > 0) as scope:
            best, (working,) = optimum(
                relaxed, s, -1, Goal(relaxed, tuple(conditions(scope.supposed.conclusion)))
            )
            at_best = substitute(relaxed, {s: best})
            least = simplest(at_best)
            relaxation = "one round's divergence is at most the first term of its Taylor series"
            facts = [worked_out(error <= relaxed, why=relaxation)] if error != relaxed else []
            facts.append(
                worked_out(equal(at_best, least), why=sentence("at {}: {}", equal(s, best), working.why))
            )
            facts.append(worked_out(least <= relaxed, why="it is convex, so that is its least value"))
            return best, scope.close(show(all_of(*(fact.conclusion for fact in facts)), *facts))
