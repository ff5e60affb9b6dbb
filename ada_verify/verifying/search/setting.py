"""What is known in every round of a program, and the questions that the search puts to the kernel."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import chain

from ada_verify.kernel import laws
from ada_verify.kernel.algebra import algebra
from ada_verify.kernel.arithmetic import Method, arithmetic
from ada_verify.kernel.domains import defined
from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import all_of, equal, if_else, index, integer, larger
from ada_verify.kernel.terms import Term, as_term, variable
from ada_verify.kernel.theorem import Theorem, assume, congruence, discharge
from ada_verify.proofs.rules import function_laws
from ada_verify.proofs.rules.logic import conjuncts, note, suppose, where
from ada_verify.proofs.search.polynomials import factors, product
from ada_verify.proofs.search.terms import ONE, ZERO, parts
from ada_verify.proofs.steps import show
from ada_verify.symbolic.stateful.blocks import holds_record, moves_little
from ada_verify.verifying.program import CodePath, K, N, Program
from ada_verify.verifying.proof.certificate import NoProof
from ada_verify.verifying.proof.statement import by_path
from ada_verify.verifying.reading.evaluation import holds_at, value_at

# No parameter can have one of these names, since they are not Python identifiers.
CHANGED, ROUND, SPENT = map(variable, ["changed record", "rounds so far", "cost so far"])

# z3 may take this many of its own steps on one question. Linear ones are large, but their steps are cheap.
_EFFORT: dict[Method, int] = {"linear": 3_000_000, "mixed": 300_000, "polynomial": 300_000}
# One search asks at most this many questions.
MOST_QUESTIONS = 3_000
# Where the conditions leave k free, costs are compared as they would stand after this many rounds.
_MANY_ROUNDS = 10**6


def twin(letter: Term) -> Term:
    """The variable for the same thing in the second run."""
    return variable(f"{letter.label}'")


def tidy(term: Term) -> Term:
    """The same number, as a product of factors in lowest terms, with squares of roots cancelled."""
    try:
        weight, powers = factors(term)
    except KernelError:
        return term
    if not any(base.op == "sqrt" and power % 2 == 0 for base, power in powers):
        return product(powers, weight)
    plain = [(b.args[0], k // 2) if b.op == "sqrt" and k % 2 == 0 else (b, k) for b, k in powers]
    return tidy(product(plain, weight))


def mentions_any(term: Term, letters: Iterable[Term]) -> bool:
    return any(map(term.mentions, letters))


def whole_if_equal(one: Term, other: Term) -> Theorem:
    """If the two are equal, then both are integers or neither is."""
    return discharge(equal(one, other), congruence("integer", [assume(equal(one, other))]))


def _values_among(term: Term) -> tuple[Term, ...]:
    """Simpler terms, one of which the term always equals, if its form shows any."""
    match term.op, term.args:
        case ("min" | "max", (one, other)) | ("if", (_, one, other)):
            return one, other
        case "abs", (inner,):
            return inner, 0 - inner
        case "neg", (inner,):
            return (0 - inner,)
    return ()


def _is_floor_division(term: Term) -> bool:
    """Told that its remainder is whole, the solver knows that n - 2 floor(n/2) is at most 1."""
    return term.op == "floor" and term.args[0].op == "div"


class Setting:
    """The program, with the assumptions under which its rounds are compared.

    Theorems made here may assume the given conditions, `position`, `in_time` and each of `block_facts`.
    """

    def __init__(self, program: Program) -> None:
        self.program, self.questions = program, 0
        self.given = conjuncts(assume(all_of(*program.given)))
        self.example = {letter: value.label for letter, value in program.example.items()}
        self.position = index(CHANGED, N) & (program.public <= CHANGED)
        self.in_time = index(ROUND, K)
        self.fields = [field.variable for field in program.state]
        self.noises = [draw.noise for draw in (*program.start.draws, *program.draws)]
        self.means = [block.mean for block in program.blocks]
        self.block_facts = [
            moves_little(b.mean, twin(b.mean), b.low, b.high, CHANGED) for b in program.blocks
        ]

    def ask(self, goal: Term, facts: Iterable[Theorem], *methods: Method) -> Theorem | None:
        """`goal`, if one of these methods proves it from the facts."""
        self.questions += 1
        if self.questions > MOST_QUESTIONS:
            raise NoProof(f"the search gave up after {MOST_QUESTIONS:,} questions", "limit")
        facts = list(facts)
        for method in methods:
            with suppress(KernelError):
                return arithmetic(goal, facts, method=method, effort=_EFFORT[method])
        return None

    def follows(self, goal: Term, *facts: Theorem) -> Theorem | None:
        """A small goal about counters and parameters. It may use all that is known of the parameters."""
        known = [*facts, *self.public_facts]
        mentioned = goal.free.union(*(fact.conclusion.free for fact in facts))
        reached = mentioned.union(*(f.conclusion.free for f in self.given if f.conclusion.free & mentioned))
        known = [fact for fact in known if fact.conclusion.free <= reached]
        terms = [goal, *(fact.conclusion for fact in known)]
        if any(part.op in ("log", "exp") for part in parts(goal)):
            known += function_laws.equations(terms) + function_laws.comparisons(terms)
        if goal.op in ("eq", "le"):
            with suppress(KernelError):
                known.append(algebra(*goal.args))
        return self.ask(goal, known, "polynomial")

    def whole(self, term: Term, known: Sequence[Theorem] = ()) -> Theorem | None:
        """That the term is an integer, if its form shows so. The solver is poor at finding this alone."""
        goal = integer(term)
        if found := [fact for fact in (*known, *self.given) if fact.conclusion == goal]:
            return found[0]
        if term.op in ("number", "floor", "ceil"):
            return self.ask(goal, [], "linear")
        if term.op in ("add", "sub", "mul"):
            operands, links = term.args, [where(laws.INTEGERS_FORM_A_RING, a=term.args[0], b=term.args[1])]
        elif operands := _values_among(term):
            links = [whole_if_equal(term, operand) for operand in operands]
        else:
            return None
        facts = [fact for operand in operands if (fact := self.whole(operand, known))]
        return self.ask(goal, facts + links, "polynomial") if len(facts) == len(operands) else None

    @cached_property
    def placed(self) -> list[Theorem]:
        """The linear facts about the sizes, the changed record and the means."""
        assumed = [part for each in (self.position, *self.block_facts) for part in conjuncts(assume(each))]
        return [fact for fact in (*self.given, *assumed) if fact.conclusion.op != "integer"]

    @cached_property
    def public_facts(self) -> list[Theorem]:
        """The given conditions, and what the reader found to follow from them about blocks and scales."""
        facts = [*self.given, *filter(None, map(self.whole, (ZERO, ONE)))]
        ends = dict.fromkeys(end for block in self.program.blocks for end in (block.low, block.high))
        floors = dict.fromkeys(part for end in ends for part in parts(end) if _is_floor_division(part))
        remainders = [(x.args[0].args[0] - x.args[0].args[1] * x, x.args[0].args[1]) for x in floors]
        facts += filter(None, map(self.whole, [*ends, *chain(*remainders)]))
        scales = dict.fromkeys(draw.scale for draw in (*self.program.start.draws, *self.program.draws))
        wanted = [block.high - block.low >= 1 for block in self.program.blocks]
        wanted += [condition for scale in scales for condition in (defined(scale), scale > 0)]
        with suppose(alone=True):
            note(*facts)
            for condition in dict.fromkeys(wanted):
                with suppress(KernelError):
                    facts.append(show(condition))
                    note(facts[-1])
        return list({part.conclusion: part for fact in facts for part in conjuncts(fact)}.values())

    @cached_property
    def units(self) -> dict[Term, Term]:
        """The most that each mean can move, for those that can. With several, it depends on the record."""

        holds = {block: holds_record(block.low, block.high, CHANGED) for block in self.program.blocks}
        exposed = [
            block for block in self.program.blocks if not self.ask(~holds[block], self.placed, "linear")
        ]
        units = {}
        for block in exposed:
            unit = 1 / (block.high if block.low == ZERO else block.high - block.low)
            is_certain = len(exposed) == 1 or self.ask(holds[block], self.placed, "linear")
            units[block.mean] = unit if is_certain else if_else(holds[block], unit, 0)
        return units

    @cached_property
    def positive_units(self) -> list[Theorem]:
        lengths = [unit.args[1].args[1] if unit.op == "if" else unit.args[1] for unit in self.units.values()]
        return [fact for length in lengths if (fact := self.follows(1 / length > 0))]

    def next_state(self, paths: Sequence[CodePath]) -> dict[Term, Term]:
        return {field: by_path(paths, [path.after[field] for path in paths]) for field in self.fields}

    def is_noisy(self, term: Term) -> bool:
        return mentions_any(term, self.noises)

    def is_public(self, term: Term) -> bool:
        return not mentions_any(term, (*self.fields, *self.noises, *self.means))

    @cached_property
    def points(self) -> list[dict[Term, Fraction]]:
        """The example, with the changed record at each end of each block in turn."""
        point = dict(self.example)
        if all(holds_at(condition, point | {K: Fraction(_MANY_ROUNDS)}) for condition in self.program.given):
            point[K] = Fraction(_MANY_ROUNDS)
        first = value_at(self.program.public, point)
        ends = [value_at(end, point) for block in self.program.blocks for end in (block.low, block.high)]
        places = {first, *(end for end in ends if first <= end < point[N])}
        return [point | {CHANGED: Fraction(place)} for place in sorted(places)]

    def value(self, term: Term) -> float:
        """A public term at the example, where it is largest in size. This only ranks guesses."""
        try:
            return max((float(value_at(term, point)) for point in self.points), key=abs)
        except (ArithmeticError, ValueError, KeyError):
            return float("nan")

    def largest(self, terms: Iterable[Term]) -> Term:
        """The largest of some public terms. Those that are provably no larger than another are left out."""
        kept: list[Term] = []
        for term in sorted(dict.fromkeys(terms), key=self.value, reverse=True):
            if not any(self.follows(term <= other) for other in kept):
                kept.append(term)
        result = kept[0] if kept else as_term(0)
        for term in kept[1:]:
            result = larger(result, term)
        return result
