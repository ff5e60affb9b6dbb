"""Best-first search of an AND-OR graph of goals, with a table so that each goal is worked on once.

1. A new goal is closed at once if it is a condition, is linear or has no variables. It is dropped if it
   fails at a sample point.
2. Otherwise the first simplification that applies is started, and each tactic goes on the agenda.
3. A step takes the task with the least depth + cost + difficulty from the agenda. A tactic offers
   alternative proofs (OR), each with a cost. A proof runs until it needs a goal that is still open (AND),
   and resumes when that goal has a theorem. Tasks that no root needs any more are suspended.
4. Every fourth step ignores difficulty, so that a goal which only looks easy cannot take every step. A proof
   that has just closed a hard goal has its cost lowered.

Work is counted in these steps, and z3's work in its own, so a slower machine takes the same path.
"""

import heapq
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from typing import NamedTuple

from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import FALSE
from ada_verify.kernel.terms import make
from ada_verify.kernel.theorem import Theorem
from ada_verify.proofs.search.difficulty import difficulty
from ada_verify.proofs.search.goals import Goal, Proof, Tactic
from ada_verify.proofs.search.sequences.letters import is_about_sequences
from ada_verify.proofs.search.strategy import plan
from ada_verify.proofs.search.tactics.decide import at_once
from ada_verify.proofs.search.tactics.lemmas import Proved, by_lemmas
from ada_verify.proofs.search.tactics.signs import by_form
from ada_verify.proofs.search.terms import COMPARISONS, is_elementary, names_in_use

# A goal counts as hard if its difficulty times the steps that it took is more than this.
_HARD = 6
# The cost of a proof falls by this much when it closes a hard goal, and to at most twice this below 0.
_PRIORITY_BOOST = 0.7
# One step in this many takes the task that is nearest to a root, however difficult its goal looks.
_BREADTH_FIRST_EVERY = 4
# The subgoals of a simplification lie this much deeper than their goal.
_COST_OF_A_SIMPLIFICATION = 0.02


@dataclass(eq=False)
class _Node:
    """A goal in the graph. `depth` is the least total cost of a path to it from a root.

    `waiting` are the proofs that resume when it has a theorem, and `needed` are the goals that its own proofs
    wait for, each with its cost. `names` are the variables of this goal and of those that led to it.
    """

    goal: Goal
    depth: float
    names: frozenset[str]
    theorem: Theorem | None = None
    is_root: bool = False
    is_dropped: bool = False
    created_at: int = 0
    waiting: list["_Run"] = field(default_factory=list)
    needed: list[tuple[float, "_Node"]] = field(default_factory=list)
    promising: list["_Node"] = field(default_factory=list)

    @property
    def is_wanted(self) -> bool:
        """Whether its theorem could still help to prove a root."""
        seen, stack = {self}, [self]
        while stack:
            node = stack.pop()
            if node.theorem is None:
                if node.is_root:
                    return True
                parents = {run.node for run in node.waiting} - seen
                seen |= parents
                stack += parents
        return False


@dataclass(frozen=True)
class _Run:
    """A proof in progress for `node`. The goals that it yields lie deeper than the node by `cost`."""

    node: _Node
    proof: Proof
    cost: float


class _Task(NamedTuple):
    priority: float
    order: int
    node: _Node
    cost: float
    work: Callable[[], None]


def _fails_at_samples(goal: Goal) -> bool:
    """Whether a sample point contradicts the goal.

    Two constants may differ by less than the samples can see, so a strict comparison of constants is only
    dropped if it fails as a weak one too. The normal form can still tell them apart.
    """
    if goal.variables or goal.claim == FALSE:
        return not goal.is_plausible
    return goal.claim.op in COMPARISONS and not goal.samples.allow(make("le", *goal.claim.args))


class BestFirstSearch:
    def __init__(self, lemmas: Sequence[Proved] = ()) -> None:
        self._with_lemmas: list[tuple[float, Tactic]] = [(0.1, partial(by_lemmas, lemmas))] * bool(lemmas)
        self._nodes: dict[Goal, _Node] = {}
        self._agenda: list[_Task] = []
        self._suspended: list[_Task] = []
        self._ready: list[tuple[_Run, Theorem | None]] = []
        self._order = count()
        self._steps = self._steps_left = 0

    def prove(self, goal: Goal, steps: int) -> Theorem | None:
        """Work on the goal for this many steps, and any that an attempt brings. A later call goes on."""
        self._steps_left = steps
        root = self._node(goal, 0)
        root.is_root = True
        self._reorder()
        self._advance()
        while root.theorem is None and self._agenda and self._steps_left:
            task = self._next_task()
            node, work = task.node, task.work
            if node.is_wanted:
                self._steps_left, self._steps = self._steps_left - 1, self._steps + 1
                self._guarded(node, work)
                self._advance()
            elif node.theorem is None:
                self._suspended.append(task)
        root.is_root = False
        return root.theorem

    def what_is_left(self, goal: Goal) -> Goal:
        """The subgoal at which the most promising proof of an open goal stands.

        It is found by following simplifications, and proofs that have already closed a hard subgoal.
        """
        node, seen = self._nodes[goal], set[_Node]()
        while following := [each for each in node.promising if each.theorem is None and each not in seen]:
            seen.add(node)
            node = following[-1]
        return node.goal

    @property
    def is_exhausted(self) -> bool:
        return not self._agenda

    def _next_task(self) -> _Task:
        if self._steps % _BREADTH_FIRST_EVERY != _BREADTH_FIRST_EVERY - 1:
            return heapq.heappop(self._agenda)
        task = min(self._agenda, key=lambda task: task.priority - difficulty(task.node.goal.claim))
        self._agenda = [other for other in self._agenda if other is not task]
        heapq.heapify(self._agenda)
        return task

    def _node(self, goal: Goal, depth: float) -> _Node:
        if goal not in self._nodes:
            names = names_in_use.get().union(x.label for x in goal.variables)
            node = self._nodes[goal] = _Node(goal, depth, names, created_at=self._steps)
            self._guarded(node, partial(self._open, node))
        elif (node := self._nodes[goal]).theorem is None and (depth < node.depth or not node.is_wanted):
            self._decrease_depth(node, depth, set())
            self._reorder()
        return node

    def _decrease_depth(self, node: _Node, depth: float, seen: set[_Node]) -> None:
        """Record a cheaper path to this goal. The goals that it needs are then cheaper to reach too."""
        if depth < node.depth and node not in seen:
            node.depth = depth
            seen.add(node)
            for cost, needed in node.needed:
                self._decrease_depth(needed, depth + cost, seen)

    def _reorder(self) -> None:
        tasks = (task for task in self._agenda + self._suspended if task.node.theorem is None)
        self._agenda = sorted(task._replace(priority=task.node.depth + task.cost) for task in tasks)
        self._suspended = []

    def _open(self, node: _Node) -> None:
        if is_about_sequences(node.goal) or not is_elementary(node.goal.claim):
            self._expand(node)
            return
        node.theorem = at_once(node.goal)
        node.is_dropped = node.theorem is None and _fails_at_samples(node.goal)
        if node.theorem is not None or node.is_dropped:
            return
        if (proof := by_form(node.goal)) is None:
            self._expand(node)
        else:
            self._ready.append((_Run(node, proof, 0), None))
            self._schedule(node, 2, partial(self._expand, node))

    def _expand(self, node: _Node, failures: int = 0) -> None:
        def or_else(simplification: Proof) -> Proof:
            try:
                return (yield from simplification)
            except KernelError:
                self._expand(node, failures + 1)
                raise

        simplification, tactics = plan(node.goal, failures)
        if simplification is not None:
            self._ready.append((_Run(node, or_else(simplification), _COST_OF_A_SIMPLIFICATION), None))
        for delay, tactic in tactics + self._with_lemmas * (
            not failures and not is_about_sequences(node.goal)
        ):
            self._schedule(node, delay, partial(self._apply, node, tactic, delay))

    def _apply(self, node: _Node, tactic: Tactic, delay: float) -> None:
        for cost, proof, extra_steps in tactic(node.goal):
            self._steps_left += extra_steps
            run = _Run(node, proof, delay + cost)
            self._schedule(node, delay + cost, partial(self._ready.append, (run, None)))

    def _schedule(self, node: _Node, cost: float, work: Callable[[], None]) -> None:
        cost += difficulty(node.goal.claim)
        heapq.heappush(self._agenda, _Task(node.depth + cost, next(self._order), node, cost, work))

    def _advance(self) -> None:
        """Run every proof that can go on, until each has ended or waits for a goal."""
        while self._ready:
            run, theorem = self._ready.pop()
            if run.node.theorem is None:
                self._guarded(run.node, partial(self._resume, run, theorem))

    def _resume(self, run: _Run, theorem: Theorem | None) -> None:
        try:
            needed = next(run.proof) if theorem is None else run.proof.send(theorem)
            while (node := self._node(needed, run.node.depth + run.cost)).theorem is not None:
                needed = run.proof.send(node.theorem)
            node.waiting.append(run)
            run.node.needed.append((run.cost, node))
            run.node.promising += [node] * (run.cost <= _COST_OF_A_SIMPLIFICATION and not node.is_dropped)
        except StopIteration as end:
            self._settle(run.node, end.value)

    def _settle(self, node: _Node, theorem: Theorem) -> None:
        if theorem.conclusion != node.goal.claim or not all(h in node.goal.given for h in theorem.hypotheses):
            raise KernelError("the tactic proved something else")
        node.theorem = theorem
        # A proof that has closed one hard goal is likely to be on the right track.
        was_hard = (self._steps - node.created_at) * difficulty(node.goal.claim) > _HARD
        boost = _PRIORITY_BOOST if was_hard else 0
        self._ready += [
            (replace(run, cost=max(run.cost - boost, -2 * _PRIORITY_BOOST)), theorem) for run in node.waiting
        ]

    def _guarded(self, node: _Node, work: Callable[[], None]) -> None:
        """Work on a goal. If the kernel refuses a step or the stack overflows, only this work fails."""
        outer = names_in_use.set(node.names)
        try:
            work()
        except (KernelError, RecursionError):
            return
        except Exception as fault:  # A fault in one tactic should not cost the proof that another would find.
            warnings.warn(f"a tactic failed with {fault!r}", RuntimeWarning, stacklevel=1)
        finally:
            names_in_use.reset(outer)
