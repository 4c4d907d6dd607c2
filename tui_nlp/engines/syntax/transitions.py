"""Three transition systems. Many sentences advance in lockstep; a stepped sentence is a batch of one.

Every sequence of legal moves ends in a tree in which ROOT has exactly one dependent.
"""

from __future__ import annotations

import copy
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tui_nlp.engines.syntax.trees import ROOT

Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]

SHIFT, LEFT_ARC, RIGHT_ARC, REDUCE, SWAP = range(5)
MOVE_NAMES = ("SHIFT", "LEFT-ARC", "RIGHT-ARC", "REDUCE", "SWAP")
ARC_STANDARD, ARC_EAGER, WITH_SWAP = "arc-standard", "arc-eager", "swap"
MOVES = {
    ARC_STANDARD: (SHIFT, LEFT_ARC, RIGHT_ARC),
    ARC_EAGER: (SHIFT, LEFT_ARC, RIGHT_ARC, REDUCE),
    WITH_SWAP: (SHIFT, LEFT_ARC, RIGHT_ARC, SWAP),
}
NONE = -1  # no word, no head yet, no label
PADDING = 3  # columns of NONE at the end of each row, where a look past the bottom of a stack lands
BATCH_CELLS = 16_384


class Configuration(NamedTuple):
    """One sentence, part-way through its parse."""

    stack: tuple[int, ...]  # bottom first
    buffer: tuple[int, ...]  # front first
    heads: tuple[int, ...]  # of word 1, word 2…

    @classmethod
    def initial(cls, length: int) -> Configuration:
        return cls((ROOT,), tuple(range(1, length + 1)), (NONE,) * length)


class Batch:
    """The configurations of many sentences, a row each. `rows` are those that are still being parsed."""

    def __init__(self, system: str, lengths: Sequence[int] | Ints) -> None:
        if system not in MOVES or not len(lengths) or min(lengths) < 1:
            raise ValueError(f"expected one of {', '.join(MOVES)}, and sentences of at least one word")
        self.system, self.lengths = system, np.array(lengths)
        shape = (len(lengths), max(lengths) + 1 + PADDING)
        self.stack, self.heads, self.labels = np.full((3, *shape), NONE, np.int16)
        self.stack[:, 0] = ROOT
        self.buffer = (self.lengths[:, None] - np.arange(shape[1])).astype(np.int16)  # its front is the last entry
        self.buffer[self.buffer < 1] = NONE
        self.depth, self.waiting = np.ones_like(self.lengths), self.lengths.copy()  # sizes of stack and buffer
        self.outermost = np.full((*shape, 2, 2), NONE, np.int16)  # each word's last two dependents on each side
        self.rows: Ints = np.arange(len(lengths))

    @classmethod
    def of(cls, system: str, configuration: Configuration) -> Batch:
        stack, buffer, heads = configuration
        batch = cls(system, [len(heads)])
        batch.stack[0, : len(stack)], batch.depth[0] = stack, len(stack)
        batch.buffer[0, : len(buffer)], batch.waiting[0] = buffer[::-1], len(buffer)
        batch.heads[0, 1 : len(heads) + 1] = heads
        return batch

    def configuration(self, row: int = 0) -> Configuration:
        stack, buffer = self.stack[row, : self.depth[row]], self.buffer[row, : self.waiting[row]][::-1]
        heads = self.heads[row, 1 : self.lengths[row] + 1]
        return Configuration(tuple(stack.tolist()), tuple(buffer.tolist()), tuple(heads.tolist()))

    def take(self, rows: Ints) -> Batch:
        """A copy of some rows, which may repeat."""
        taken = copy.copy(self)
        for name in ("lengths", "stack", "buffer", "depth", "waiting", "heads", "labels", "outermost"):
            setattr(taken, name, getattr(self, name)[rows])
        taken.rows = np.flatnonzero(taken.unfinished())
        return taken

    def unfinished(self) -> Mask:
        return self.waiting > 0 if self.system == ARC_EAGER else (self.waiting > 0) | (self.depth > 1)

    def on_stack(self, below_top: int) -> Ints:
        return self.stack[self.rows, self.depth[self.rows] - 1 - below_top]

    def in_buffer(self, behind_front: int) -> Ints:
        return self.buffer[self.rows, self.waiting[self.rows] - 1 - behind_front]

    def pair(self) -> tuple[Ints, Ints]:
        """The left and the right word of the arc that could be built now."""
        if self.system == ARC_EAGER:
            return self.on_stack(0), self.in_buffer(0)
        return self.on_stack(1), self.on_stack(0)


def apply(batch: Batch, moves: Ints, labels: Ints | None = None) -> None:
    """Make one legal move in each unfinished row."""
    rows, (left, right) = batch.rows, batch.pair()
    leftwards, rightwards, swaps = moves == LEFT_ARC, moves == RIGHT_ARC, moves == SWAP
    head, dependent = np.where(leftwards, right, left), np.where(leftwards, left, right)
    arcs = leftwards | rightwards
    _attach(batch, rows[arcs], head[arcs], dependent[arcs], NONE if labels is None else labels[arcs])
    if batch.system == ARC_EAGER:  # a right dependent goes onto the stack, and waits there for REDUCE
        pops, shifts = leftwards | (moves == REDUCE), rightwards | (moves == SHIFT)
    else:  # the dependent leaves the stack, as does the word that SWAP sends back
        pops, shifts = arcs | swaps, moves == SHIFT
        sunk = rows[leftwards | swaps]
        batch.stack[sunk, batch.depth[sunk] - 2] = right[leftwards | swaps]
        batch.buffer[rows[swaps], batch.waiting[rows[swaps]]] = left[swaps]
    batch.stack[rows[shifts], batch.depth[rows[shifts]]] = batch.in_buffer(0)[shifts]
    batch.depth[rows] += shifts.astype(int) - pops
    batch.waiting[rows] += swaps.astype(int) - shifts
    batch.rows = np.flatnonzero(batch.unfinished())


def _attach(batch: Batch, rows: Ints, head: Ints, dependent: Ints, label: Ints | int) -> None:
    if len(rows):
        batch.heads[rows, dependent], batch.labels[rows, dependent] = head, label
        side = (dependent > head).astype(int)
        batch.outermost[rows, head, side, 1] = batch.outermost[rows, head, side, 0]
        batch.outermost[rows, head, side, 0] = dependent


def prohibitions(batch: Batch) -> list[tuple[int, str, Mask]]:
    """Each rule of the system: the move that it forbids, its name, and the rows in which it does so."""
    depth, waiting, (left, right) = batch.depth[batch.rows], batch.waiting[batch.rows], batch.pair()
    if batch.system == ARC_EAGER:
        head = batch.heads[batch.rows, left]
        headless = batch.lengths[batch.rows] - waiting - (batch.heads[batch.rows] != NONE).sum(axis=1)
        return [
            (SHIFT, "last_word", waiting == 1),
            (LEFT_ARC, "root_dependent", left == ROOT),
            (LEFT_ARC, "has_head", head != NONE),
            (RIGHT_ARC, "strands_words", (waiting == 1) & (headless > 0)),
            (REDUCE, "root_stays", left == ROOT),
            (REDUCE, "no_head", head == NONE),
            (REDUCE, "main_word_stays", head == ROOT),
        ]
    return [
        (SHIFT, "empty_buffer", waiting == 0),
        (LEFT_ARC, "only_root", depth == 1),
        (LEFT_ARC, "root_dependent", left == ROOT),
        (RIGHT_ARC, "only_root", depth == 1),
        (RIGHT_ARC, "single_root", (left == ROOT) & (waiting > 0)),
        (SWAP, "root_stays", depth <= 2),
        (SWAP, "swapped_already", left > right),
    ]


def legal_moves(batch: Batch) -> Mask:
    legal = np.zeros((len(batch.rows), len(MOVE_NAMES)), bool)  # (rows, moves)
    legal[:, MOVES[batch.system]] = True
    for move, _, forbidden in prohibitions(batch):
        legal[:, move] &= ~forbidden
    return legal


def obstacles(system: str, configuration: Configuration) -> dict[int, str]:
    """The illegal moves, each with the first rule that forbids it."""
    rules = prohibitions(Batch.of(system, configuration))
    return {move: rule for move, rule, forbidden in reversed(rules) if forbidden[0] and move in MOVES[system]}


def after(system: str, configuration: Configuration, move: int) -> Configuration:
    """The configuration that a legal move leads to."""
    batch = Batch.of(system, configuration)
    apply(batch, np.array([move]))
    return batch.configuration()


def similar_lengths(lengths: Sequence[int], cells: int = BATCH_CELLS) -> Iterator[list[int]]:
    """The sentences' indices in groups that pad to at most `cells` words, longest first."""
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    start = 0
    while start < len(order):
        size = max(cells // (lengths[order[start]] + 1 + PADDING), 1)
        yield order[start : start + size]
        start += size


def padded(rows: Sequence[Sequence[int]], fill: int = NONE, root: int = NONE) -> Ints:
    """A value for each word, laid out like `Batch.heads`."""
    table = np.full((len(rows), max(map(len, rows)) + 1 + PADDING), fill, np.int32)
    table[:, ROOT] = root
    for row, values in zip(table, rows, strict=True):
        row[1 : len(values) + 1] = values
    return table
