"""Equations whose proofs are built only on demand, since the search looks at far more than it uses."""

from collections.abc import Callable, Mapping

from ada_verify.kernel.syntax import equal, integer
from ada_verify.kernel.terms import Operand, Term
from ada_verify.kernel.theorem import Theorem, modus_ponens, transitivity, unfold
from ada_verify.proofs.rules.logic import where
from ada_verify.proofs.rules.rewriting import replaced
from ada_verify.proofs.search.goals import Goal, Proof, aside, detach, routine, same
from ada_verify.proofs.search.roots import roots
from ada_verify.proofs.search.terms import replace, size, slack, variables


class Equation:
    """That `left` equals `right`. `argument` proves it, and `working` tells a reader how it was found."""

    def __init__(
        self, left: Term, right: Term, argument: Callable[[Goal], Proof], working: tuple[str, ...] = ()
    ) -> None:
        self.left, self.right, self._argument, self.working = left, right, argument, working
        self._theorem: Theorem | None = None

    @staticmethod
    def by_algebra(left: Term, right: Term) -> "Equation":
        return Equation(left, right, lambda goal: same(goal, left, right))

    @staticmethod
    def by_law(left: Term, right: Term, law: Callable[[], Theorem]) -> "Equation":
        """`law` gives the equation, or an implication that ends in it."""

        def argument(goal: Goal) -> Proof:
            instance = law()
            return (yield from detach(goal, instance)) if instance.conclusion.op == "implies" else instance

        return Equation(left, right, argument)

    @staticmethod
    def by_counting(law: Theorem, **values: Operand) -> "Equation":
        """An instance of a law of sums, factorials or whole powers."""
        instance = where(law, **values)
        left, right = instance.conclusion.args[1].args

        def argument(goal: Goal) -> Proof:
            return modus_ponens(instance, (yield from routine(goal, instance.conclusion.args[0])))

        return Equation(left, right, argument)

    @staticmethod
    def inside(term: Term, equations: Mapping[Term, "Equation"]) -> "Equation":
        """The term equals itself with these parts replaced by the right sides of their equations."""
        changes = {part: equation for part, equation in equations.items() if equation.changes}

        def argument(goal: Goal) -> Proof:
            proved = []
            for equation in changes.values():
                proved.append((yield from equation.proof(goal)))
            return replaced(term, *proved)

        right = (
            replace(term, {part: equation.right for part, equation in changes.items()}) if changes else term
        )
        return Equation(term, right, argument, tuple(w for each in changes.values() for w in each.working))

    @property
    def changes(self) -> bool:
        return self.left != self.right

    def then(self, step: Callable[[Term], "Equation"]) -> "Equation":
        """This equation, continued by the one that `step` gives for its right side."""
        following = step(self.right)
        if not (self.changes and following.changes):
            return self if self.changes else following

        def argument(goal: Goal) -> Proof:
            return transitivity((yield from self.proof(goal)), (yield from following.proof(goal)))

        return Equation(self.left, following.right, argument, self.working + following.working)

    def proof(self, goal: Goal) -> Proof:
        """Prove the equation under the goal's conditions. The theorem is kept for later goals."""
        if not self.changes:
            return unfold(self.left)
        if self._theorem is None or not all(known in goal.given for known in self._theorem.hypotheses):
            self._theorem = aside((yield from self._argument(goal)))
        return self._theorem


def unchanged(term: Term) -> Equation:
    return Equation.by_algebra(term, term)


def solved_equation(goal: Goal) -> tuple[Term, Term] | None:
    """An equation among the conditions, and the same with a variable alone on its left."""
    equations = [condition for condition in goal.given if condition.op == "eq"]
    for equation in equations:
        for x, meaning in (equation.args, equation.args[::-1]):
            if x.op == "var" and not meaning.mentions(x):
                return equation, equal(x, meaning)
    for equation in equations if goal.samples.points else ():
        candidates = [(x, root) for x in variables(equation) for root in roots(slack(equation), x)]
        for x, root in sorted(candidates, key=lambda pair: (integer(pair[0]) in goal.given, size(pair[1]))):
            if goal.samples.vanishes(x - root) and goal.samples.defines(root):
                return equation, equal(x, root)
    return None
