"""The results on a user's noise, each accepted by the kernel. This runs in the prover's worker."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from ada_verify.gate.user_file.noise_scales import placed
from ada_verify.gate.user_file.noise_shapes import standard_form
from ada_verify.kernel.domains import defined
from ada_verify.kernel.precision import working_precision
from ada_verify.kernel.sorts import REAL, KernelError
from ada_verify.kernel.syntax import all_of, equal, index, integer, reals
from ada_verify.kernel.terms import Term, as_term, fresh, substitute, variable
from ada_verify.kernel.theorem import Theorem, instantiate, remark
from ada_verify.kernel.verdicts import Statement, accept
from ada_verify.notation import sentence, text
from ada_verify.notation.reading.constructs import DISCRETE
from ada_verify.proofs.integrating import simplest, worked_out
from ada_verify.proofs.log_densities import LEAVES_GAPS, LogDensity
from ada_verify.proofs.outline import outline
from ada_verify.proofs.rules.counting_laws import linearly
from ada_verify.proofs.rules.logic import ProofError, at, conjuncts, for_all, note, suppose
from ada_verify.proofs.search.counterexamples import CounterexampleSearch
from ada_verify.proofs.search.goals import Goal, listing
from ada_verify.proofs.search.numeric import BITS
from ada_verify.proofs.search.roots import roots
from ada_verify.proofs.search.terms import conditions
from ada_verify.proofs.search.terms import replace as replace_parts
from ada_verify.proofs.statements.derivation import optimum
from ada_verify.proofs.statements.printed_steps import readable
from ada_verify.proofs.statements.result import RISKS, DeriveResult, Noise, ProvedValue
from ada_verify.proofs.steps import show, use

# mypy knows the package by the name of its folder, and not by the name that it installs as.
if TYPE_CHECKING:
    from symbolic.noise.named_answers import NamedAnswer
    from symbolic.noise.named_guarantees import NoiseGuarantees
    from symbolic.noise.shaped_answers import ShapedAnswer
else:
    from ada_verify.symbolic.noise.named_answers import NamedAnswer
    from ada_verify.symbolic.noise.named_guarantees import NoiseGuarantees
    from ada_verify.symbolic.noise.shaped_answers import ShapedAnswer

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
    with working_precision(BITS):
        try:
            with suppose(alone=True):
                proofs = _Proofs(noise)
        except KernelError as error:
            yield from noise.results(f"nothing is proved of this noise: {error}").values()
            return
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
                place = value if kind == "best" else None
                yield replace(result, verdict="proved", outline=shown, value=value, at=place, found=found)


def _require_every_answer_possible(noise: Noise) -> None:
    if noise.family in DISCRETE:
        raise ProofError(
            "it lies on a grid, and a query may take any real value. One record can move the sample mean by "
            "a fraction of the grid's step, so the answer's offset from the grid tells the samples apart, "
            "and the KL divergence of a single round is infinite"
        )
    if noise.family in ("Uniform", "Exponential"):
        raise ProofError(LEAVES_GAPS)


class _Proofs:
    """The theorems are proved with a letter for the scale, so it does not matter how that is written."""

    def __init__(self, noise: Noise) -> None:
        _require_every_answer_possible(noise)
        self._noise, (self._body, mean, scale) = noise, placed(noise)
        self._scale, self._given = scale, tuple(dict.fromkeys((*_GAME, *noise.given)))
        self._is_valid = all_of(defined(scale + mean), scale > 0)
        with suppose(*self._given):
            try:
                worked_out(self._is_valid)
            except ProofError:
                raise ProofError(f"the scale {text(scale)} may not be positive; add a condition") from None
        typed = (*noise.parameters, *self._given)
        is_letter = scale in _SPARE_LETTERS and not mean.mentions(scale)
        self._s = scale if is_letter else fresh("s", REAL, *typed)
        m = mean if mean.op == "number" else fresh("m", REAL, *typed)
        letters = {self._s: scale, m: mean, i: fresh("i", REAL, *typed)}
        letters |= {variable(RISKS[kind]): risk for kind, risk in noise.risks.items()}
        self._forms: list[Theorem] = []
        if noise.family in ("Normal", "Laplace"):
            self._general = NoiseGuarantees(NamedAnswer(noise.family, m, self._s))
        else:
            shape, height, form = standard_form(self._body, mean, scale, self._given)
            self._general = NoiseGuarantees(ShapedAnswer(LogDensity(shape), m, self._s))
            self._forms.append(form)
            letters |= ShapedAnswer.letters_for(self._body, height)
        self._values = {letter: value for letter, value in letters.items() if letter != value}

    def _typed(self, term: Term) -> Term:
        return substitute(term, self._values)

    def accepted(self, kind: str) -> tuple[Statement, Theorem, ProvedValue]:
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
            note(worked_out(self._is_valid), *map(use, self._forms))
            proof = scope.close(self._instance(lemma.proof.premises[0]))
            facts = [*self._transcripts_exist(), *conjuncts(worked_out(defined(value)))]
            self._accept(statement, proof, scope.close(show(defined(statement.conclusion), *facts)))
            # The last two results are sums of parts that each have a meaning, so they keep their form.
            shortest = value if risk is not None else simplest(value)
            worked_out(equal(value, shortest))
        return statement, proof, ProvedValue(shortest, holds_if)

    def _transcripts_exist(self) -> list[Theorem]:
        """The facts which show that each answer's distribution is defined."""
        facts = [use(instantiate(fact, self._values)) for fact in self._general.densities_exist()]
        x = fresh("x", REAL, self._body, *self._given)
        everywhere = for_all([x], worked_out(defined(self._body(x))))
        return [*facts, everywhere, *self._general.at_each_answer(everywhere), *conjuncts(at(everywhere, 0))]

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
        """The value is a guess, so the statement says that it gives the best scale, and that it is allowed.

        Where it may break one of the user's conditions, that it does not is a hypothesis.
        """
        if self._noise.over is None and (self._scale.free - (n + k).free):
            raise ProofError("no parameter moves the noise's scale and leaves its mean, so none is best here")
        best, general = self._best_scale()
        over, points = self._noise.over, Goal(self._scale, tuple(conditions(all_of(*self._given)))).samples
        value, scale_there, allowed, supposed = best, best, [best > 0], list[Term]()
        # A Density has no scale of its own, so its value is the factor to stretch it by.
        if over is None and self._noise.family == "Density" and self._scale != as_term(1):
            with suppose(*self._given):
                value = simplest(best / self._scale)
            scale_there = value * self._scale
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
            value = max(solved, key=lambda root: sum(points.allow(substitute(c, {over: root})) for c in own))
            scale_there, *there = (substitute(each, {over: value}) for each in (self._scale, *own))
            allowed, supposed = ([c for c in there if points.allow(c) == holds] for holds in (True, False))
        reaches = allowed if scale_there == best else [*allowed, equal(scale_there, best)]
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
        # A letter stands for a count such as 3.14 k, whose logarithm would otherwise be split into primes.
        count, letter = self._general.weighted_rounds, fresh("K", REAL, error)
        letters = {} if count == k else {count: letter}
        error, relaxed = (replace_parts(each, letters) for each in (error, relaxed))
        with suppose(*_GAME, s > 0, *(each >= 1 for each in letters.values())) as scope:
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
            proof = scope.close(show(all_of(*(fact.conclusion for fact in facts)), *facts))
        if letters:
            proof = remark(instantiate(proof, {letter: count}), sentence("with {}", equal(letter, count)))
        return substitute(best, {letter: count}), proof
