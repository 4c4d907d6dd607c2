"""Oracles: the move to make when the gold tree is known.

The static oracle knows one way to one tree. The dynamic oracle goes on from any configuration, and never gives up a
gold arc that it could keep. Of several such moves it takes the static oracle's, or else the first in `MOVES`.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.syntax.reachable import Plan, best_plan
from tui_nlp.engines.syntax.transitions import (
    ARC_EAGER,
    LEFT_ARC,
    MOVE_NAMES,
    MOVES,
    NONE,
    REDUCE,
    RIGHT_ARC,
    SHIFT,
    SWAP,
    WITH_SWAP,
    Batch,
    Configuration,
    Ints,
    after,
    apply,
    obstacles,
    padded,
    similar_lengths,
)
from tui_nlp.engines.syntax.trees import check_tree


def static_oracle(batch: Batch, heads: Ints, rank: Ints) -> Ints:
    """Each row's move towards the tree `heads`, which has no crossings once its words are sorted by `rank`."""
    rows, (left, right) = batch.rows, batch.pair()
    awaited = np.where(batch.heads[rows] == NONE, heads[rows], NONE)  # (rows, words): heads yet to be given
    left_arc, right_arc = heads[rows, left] == right, heads[rows, right] == left
    if batch.system == ARC_EAGER:
        deeper = np.arange(heads.shape[1]) < left[:, None]
        linked_deeper = (heads[rows, right] < left) | (deeper & (awaited == right[:, None])).any(axis=1)
        otherwise = np.where(linked_deeper, REDUCE, SHIFT)
    else:  # a dependent leaves the stack for good, so it must have all of its own dependents first
        left_arc &= ~(awaited == left[:, None]).any(axis=1)
        right_arc &= ~(awaited == right[:, None]).any(axis=1)
        otherwise = np.full(len(rows), SHIFT)
    moves = np.where(left_arc, LEFT_ARC, np.where(right_arc, RIGHT_ARC, otherwise))
    if batch.system == WITH_SWAP:
        moves[rank[rows, left] > rank[rows, right]] = SWAP
    return moves


class DynamicOracle:
    """Keeps a best reachable tree for each row, and searches again only where the static oracle disagrees with it."""

    def __init__(self, system: str, golds: Sequence[Sequence[int]]) -> None:
        self.system, self.golds, self.gold = system, golds, padded(golds)
        self.planned, self.rank = self.gold.copy(), np.zeros_like(self.gold)
        self.plans: dict[int, Plan] = {}
        for row, gold in enumerate(golds):
            self.adopt(row, best_plan(system, Configuration.initial(len(gold)), gold))

    def adopt(self, row: int, plan: Plan) -> None:
        self.plans[row] = plan
        self.planned[row, 1 : len(plan.heads) + 1] = plan.heads
        if self.system == WITH_SWAP:
            self.rank[row, list(plan.order)] = range(1, len(plan.order) + 1)

    def static(self, batch: Batch) -> Ints:
        return static_oracle(batch, self.gold, self.rank)

    def choose(self, batch: Batch) -> Ints:
        """The move that each row should make now. The plans then hold for the configurations after it."""
        moves = static_oracle(batch, self.planned, self.rank)
        static = moves if np.array_equal(self.planned, self.gold) else self.static(batch)
        for index in np.flatnonzero(moves != static):
            row = int(batch.rows[index])
            moves[index] = self._break_tie(row, batch.configuration(row), int(static[index]), int(moves[index]))
        return moves

    def _break_tie(self, row: int, configuration: Configuration, static: int, planned: int) -> int:
        illegal = obstacles(self.system, configuration)
        for move in dict.fromkeys((static, *MOVES[self.system])):
            if move == planned:
                break
            if move not in illegal:
                plan = best_plan(self.system, after(self.system, configuration, move), self.golds[row])
                if plan.score >= self.plans[row].score:
                    self.adopt(row, plan)
                    return move
        return planned


def best_after(system: str, configuration: Configuration, gold: Sequence[int], move: int) -> int:
    """The most gold arcs that a finished tree can have after a legal move."""
    best = best_plan(system, after(system, configuration, move), gold).score
    return best


class IllegalMove(ValueError):
    def __init__(self, number: int, move: int, rule: str, configuration: Configuration) -> None:
        super().__init__(f"action {number} cannot be {MOVE_NAMES[move]} ({rule})")
        self.number, self.move, self.rule, self.configuration = number, move, rule, configuration


class Derivation(NamedTuple):
    """`moves[i]` leads from `configurations[i]` to the next. The rest is empty without a gold tree."""

    configurations: list[Configuration]
    moves: list[int]
    due: list[int]  # what the dynamic oracle would do in place of each move
    plans: list[Plan]  # a best tree for each configuration
    finished: bool


def derive(
    system: str, length: int, gold: Sequence[int] | None = None, forced: Mapping[int, int] | None = None
) -> Derivation:
    """Parse one sentence. `forced[3]` is the third move; the oracle makes the others, or with no `gold` it stops."""
    batch, forced = Batch(system, [length]), forced or {}
    if gold is not None:
        check_tree(gold)
        if len(gold) != length:
            raise ValueError(f"{len(gold)} heads for {length} words")
    oracle = None if gold is None else DynamicOracle(system, [gold])
    configurations, moves, due = [batch.configuration()], list[int](), list[int]()
    plans = [oracle.plans[0]] if oracle else []
    while len(batch.rows) and (oracle or len(moves) + 1 in forced):
        if oracle:
            due.append(int(oracle.choose(batch)[0]))
        move = forced.get(len(moves) + 1, due[-1] if oracle else NONE)
        if not oracle or move != due[-1]:
            rule = obstacles(system, configurations[-1]).get(move) if move in MOVES[system] else "other_system"
            if rule:
                raise IllegalMove(len(moves) + 1, move, rule, configurations[-1])
        apply(batch, np.array([move]))
        configurations.append(batch.configuration())
        moves.append(move)
        if oracle:
            if move != due[-1]:
                oracle.adopt(0, best_plan(system, configurations[-1], oracle.golds[0]))
            plans.append(oracle.plans[0])
    return Derivation(configurations, moves, due, plans, not len(batch.rows))


def oracle_walk(batch: Batch, golds: Sequence[Sequence[int]]) -> Iterator[Ints]:
    """The oracle's moves for a whole batch, one lockstep at a time. The caller applies them."""
    oracle = DynamicOracle(batch.system, golds)
    while len(batch.rows):
        yield oracle.choose(batch)


def oracle_trees(system: str, golds: Sequence[Sequence[int]]) -> list[tuple[int, ...]]:
    """The tree that the oracle builds for each gold tree: the same one, unless the system cannot derive it."""
    trees: list[tuple[int, ...]] = [()] * len(golds)
    for group in similar_lengths([len(gold) for gold in golds]):
        batch = Batch(system, [len(golds[index]) for index in group])
        for moves in oracle_walk(batch, [golds[index] for index in group]):
            apply(batch, moves)
        for row, index in enumerate(group):
            trees[index] = batch.configuration(row).heads
    return trees
