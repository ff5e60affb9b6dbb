"""Putting the search's findings into the general rules, to get one theorem about whole dialogues."""

from collections.abc import Sequence
from functools import cache

from ada_verify.kernel.arithmetic import arithmetic
from ada_verify.kernel.sorts import distributions
from ada_verify.kernel.syntax import (
    FALSE,
    TRUE,
    all_of,
    certain,
    equal,
    fn,
    implies,
    index,
    natural,
    reals,
)
from ada_verify.kernel.terms import Operand, Term, substitute, variable
from ada_verify.kernel.theorem import Theorem, assume, discharge, instantiate, modus_ponens, remark
from ada_verify.proofs.rules.logic import arguments, both, conjuncts, for_all, where
from ada_verify.proofs.steps import show
from ada_verify.proofs.theorems import Lemma
from ada_verify.symbolic.definitions import update
from ada_verify.symbolic.stateful.alignments import (
    concentrated,
    concentrated_shares,
    in_both,
    pure,
    pure_shares,
)
from ada_verify.symbolic.stateful.any_analyst import agree, any_analyst
from ada_verify.symbolic.stateful.blocks import block_mean
from ada_verify.symbolic.stateful.definitions import on_block
from ada_verify.symbolic.stateful.noise import concentrated_laplace, concentrated_normal, pure_laplace
from ada_verify.symbolic.stateful.rounds import by_labels, by_one_shift, one_label, two_moves
from ada_verify.symbolic.variables import QUERY, S, q, z
from ada_verify.verifying.program import CodePath, Draw, K
from ada_verify.verifying.proof import statement
from ada_verify.verifying.proof.certificate import Accounting
from ada_verify.verifying.proof.statement import averaged
from ada_verify.verifying.search.alignments import Alignment, Move, Shift, full_price
from ada_verify.verifying.search.costs import CostBound
from ada_verify.verifying.search.counters import Counters, following
from ada_verify.verifying.search.setting import CHANGED, ROUND, SPENT, twin

RATE, LEFT, LABEL = map(variable, ["the rate", "budget left", "the label"])
NEIGHBOUR = update(S, CHANGED, z)

# These steps only join facts that are already proved, so z3 is given all the effort that it may want.
_EFFORT = 5_000_000


def applied(lemma: Lemma, *facts: Theorem, **values: Operand) -> Theorem:
    """The lemma's conclusion at these values. A hypothesis that is not among the facts must be easy."""
    instance, known = where(lemma.proof, **values), {fact.conclusion: fact for fact in facts}
    if not lemma.statement.given:
        return instance

    def proved(goal: Term) -> Theorem:
        if goal in known:
            return known[goal]
        return both(*map(proved, goal.args)) if goal.op == "and" else show(goal)

    return modus_ponens(instance, proved(instance.conclusion.args[0]))


def joined(goal: Term, *facts: Theorem) -> Theorem:
    return arithmetic(goal, facts, method="linear", effort=_EFFORT)


def cut(theorem: Theorem, fact: Theorem) -> Theorem:
    """The theorem, no longer assuming what `fact` proves."""
    return modus_ponens(discharge(fact.conclusion, theorem), fact)


@cache
def _within_reach(accounting: Accounting) -> Theorem:
    """A shift costs no more than its reach does."""
    a, b, c, d = reals("a b c d")
    size = abs(d) if accounting == "pure" else d
    premise = all_of(b > 0, abs(d) <= a, full_price(accounting, a, b) <= c)
    return arithmetic(implies(premise, full_price(accounting, size, b) <= c))


class Assembly:
    """It must be used where the given conditions are in force, and under concentrated accounting RATE > 0."""

    def __init__(self, counters: Counters, alignment: Alignment, bound: CostBound) -> None:
        setting = counters.setting
        self.setting, self.counters, self.alignment, self.bound = setting, counters, alignment, bound
        self.program, self.is_pure = setting.program, alignment.accounting == "pure"
        self.rule = pure if self.is_pure else concentrated(RATE)
        self.state, fields = statement.list_variable("s", setting.fields)
        self.other_state, twins = statement.list_variable("s'", [*map(twin, setting.fields)])
        self.entries = fields | twins
        paid = TRUE if counters.stopped == FALSE else implies(counters.stopped, bound.total >= SPENT)
        whole = all_of(alignment.related, counters.while_going(*bound.facts), paid)
        self.holds = substitute(whole, {SPENT: bound.total - LEFT})
        self.invariant = fn([ROUND, self.state, self.other_state, LEFT], substitute(self.holds, self.entries))

    def hidden(self) -> Theorem:
        """That the dialogues on S and NEIGHBOUR can be made equal within the total."""
        program, choice = self.program, variable("E", distributions(QUERY))
        start = statement.first_state(program)
        mechanisms = statement.mechanism(program, S), statement.mechanism(program, NEIGHBOUR)
        last = self.invariant(K, self.state, self.other_state, LEFT)
        ends = instantiate(self.bound.at_end, self.entries | {SPENT: self.bound.total - LEFT})
        return applied(
            any_analyst,
            show(natural(K)),
            for_all([choice], self._shared(choice)),
            remark(self._start(start), "the first states are related, at the price of the first draws"),
            remark(self._rounds(), "every round gives the same answer in both runs, and keeps the invariant"),
            remark(
                for_all([self.state, self.other_state, LEFT], joined(implies(last, LEFT >= 0), ends)),
                "the invariant keeps the cost within the budget",
            ),
            A=statement.analyst(program),
            B=self.rule,
            I=self.invariant,
            c=self.bound.total,
            k=K,
            **in_both(start=(start, start), M=mechanisms),
        )

    def _start(self, start: Term) -> Theorem:
        path, move = self.program.start, self.alignment.start
        noise, outcome = start.args[0].args[1], start.args[1]
        drawn, entries = statement.list_variable("u", [draw.noise for draw in path.draws])
        movable = self._movable(path.draws, move, joined(TRUE))
        shift, price = arguments(movable)[2:]
        related = self.invariant(0)
        goal = related(outcome(drawn), outcome(shift(drawn)), self.bound.total - price)
        each = for_all([drawn], joined(goal, *self._facts(move, price, [path], entries)))
        values = {"B": self.rule, "D": noise, "move": shift, "c": price, "Q": related, "w": self.bound.total}
        return applied(by_one_shift, movable, each, **values, **in_both(G=(outcome, outcome)))

    def _rounds(self) -> Theorem:
        """The premise about rounds, got by putting the states and the samples' means for the variables."""
        theorem, means = self._one_round(), {}
        for block in self.program.blocks:
            for letter, sample in ((block.mean, S), (twin(block.mean), NEIGHBOUR)):
                means[letter] = on_block(averaged(block), sample, block.low, block.high)
        before = self.setting.in_time & self.holds
        for half in before.args:
            theorem = cut(theorem, joined(half, assume(before)))
        theorem = instantiate(discharge(before, theorem), self.entries | means)
        position = conjuncts(assume(self.setting.position))
        for block in self.program.blocks:
            known = [*self.setting.public_facts, *position]
            theorem = cut(
                theorem, applied(block_mean, *known, q=averaged(block), a=block.low, b=block.high, i=CHANGED)
            )
        return for_all([ROUND, self.state, self.other_state, LEFT, q], theorem)

    def _one_round(self) -> Theorem:
        program, labelling, held = self.program, self.alignment.labelling, assume(self.holds)
        replies = statement.one_round(program)
        noise, outcome = replies.args[0].args[1], replies.args[1]
        twins = {letter: twin(letter) for letter in (*self.setting.fields, *self.setting.means)}
        other = substitute(outcome, twins)
        drawn, entries = statement.list_variable("u", [draw.noise for draw in program.draws])
        label = fn(drawn, substitute(labelling, entries))
        labels = label, substitute(label, twins)
        agreed = agree(self.invariant(ROUND + 1), variable("o", outcome.sort.args[1]))
        values = {"D": noise, "Q": agreed, "w": LEFT, **in_both(G=(outcome, other))}
        each_label = []
        for place, move in enumerate(self.alignment.moves):
            movable = self._movable(program.draws, move, held)
            shift, price = arguments(movable)[2:]
            facts = [held, *self._facts(move, price, program.paths, entries)]
            goal = agreed(outcome(drawn), other(shift(drawn)), LEFT - price)
            if self.is_pure:
                goal = implies(equal(place, label(drawn)), equal(place, labels[1](shift(drawn))) & goal)
                kept = for_all([drawn], joined(goal, *facts))
                moved = {"move": shift, "c": price, "p": place, **in_both(label=labels)}
                each_label.append(applied(one_label, movable, kept, **values, **moved))
            else:
                here = equal(place, labelling)
                kept = for_all([drawn], joined(goal, assume(here), *facts))
                aligned = applied(by_one_shift, movable, kept, B=self.rule, move=shift, c=price, **values)
                each_label.append(discharge(here, aligned))
        if not self.is_pure:
            return joined(each_label[0].conclusion.args[1], *each_label)
        count = len(each_label)
        labelled = for_all([drawn], joined(index(label(drawn), count)))
        every = for_all(
            [LABEL],
            joined(implies(index(LABEL, count), each_label[0].conclusion.args[0](LABEL)), *each_label),
        )
        return applied(by_labels, labelled, every, m=count, **values, **in_both(label=labels))

    def _facts(
        self, move: Move, price: Term, paths: Sequence[CodePath], entries: dict[Term, Term]
    ) -> list[Theorem]:
        """What the search proved of this move and of the counters, for the round's list of draws."""
        values = {SPENT: self.bound.total - LEFT, **entries}
        for counter in self.counters.letters:
            after = statement.by_path(paths, [path.after[counter] for path in paths])
            values[following(counter)] = substitute(after, entries)
        steps = self.bound.at_start if move is self.alignment.start else self.bound.in_rounds
        return [
            show(equal(price, move.price), *self.setting.public_facts),
            *(instantiate(fact, values) for fact in (move.aligns, *steps)),
        ]

    def _shared(self, law: Term) -> Theorem:
        return applied(pure_shares, D=law) if self.is_pure else applied(concentrated_shares, D=law, rate=RATE)

    def _movable(self, draws: Sequence[Draw], move: Move, held: Theorem) -> Theorem:
        """That the list of draws can be moved by the move's shifts, at the sum of their prices."""
        if not draws:
            return self._shared(certain(TRUE))
        draw, rest = draws[0], self._movable(draws[1:], move, held)
        if draw.noise in move.shifts:
            shift = move.shifts[draw.noise]
            first = self._shifted(draw, shift, joined(abs(shift.amount) <= shift.reach, move.aligns, held))
        else:
            first = self._shared(statement.law_of(draw))
        (_, law, moved, price), (_, others, others_moved, others_price) = arguments(first), arguments(rest)
        values = in_both(move=(moved, others_moved), c=(price, others_price))
        return applied(two_moves, first, rest, B=self.rule, D=law, E=others, **values)

    def _shifted(self, draw: Draw, shift: Shift, within: Theorem) -> Theorem:
        accounting, known = self.alignment.accounting, self.setting.public_facts
        values = {"b": draw.scale, "c": shift.price, "d": shift.amount}
        rule = where(_within_reach(accounting), a=shift.reach, **values)
        positive = show(draw.scale > 0, *known)
        priced = show(full_price(accounting, shift.reach, draw.scale) <= shift.price, *known)
        affordable = joined(rule.conclusion.args[1], rule, positive, within, priced)
        if self.is_pure:
            return applied(pure_laplace, positive, affordable, **values)
        lemma = concentrated_laplace if draw.family == "laplace" else concentrated_normal
        return applied(lemma, positive, affordable, rate=RATE, **values)
