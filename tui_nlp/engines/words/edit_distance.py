"""Minimum edit distance (Wagner and Fischer 1974), over characters, words or any other symbols.

Left out: swapping two neighbours as one edit, and gaps that get cheaper as they grow.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple, TypeAlias

import numpy as np

Symbols: TypeAlias = Sequence[Hashable]
Place: TypeAlias = tuple[int, int]  # so many symbols of the source, and so many of the target

DIAGONAL, DELETE, INSERT = MOVES = (0, 1, 2)  # a tie goes to the earliest
BACK = ((1, 1), (1, 0), (0, 1))  # the rows and columns that each move crosses
TIE = 1 + 1e-11  # sums of fractions that differ by less than this factor are equal
BATCH_CELLS = 500_000
COUNTLESS = 2**53  # counting alignments stops here


class Costs(NamedTuple):
    insert: float = 1
    delete: float = 1
    substitute: float = 1
    pairs: Mapping[tuple[Hashable, Hashable], float] = {}  # substitutions that have a cost of their own


class Edit(NamedTuple):
    """One column of an alignment: the move into the cell (row, column)."""

    row: int
    column: int
    move: int
    letter: str  # "=" keep, "s" substitute, "d" delete, "i" insert
    cost: float


class Distance(NamedTuple):
    source: Symbols
    target: Symbols
    prices: Sequence[np.ndarray]  # for each move, [row, column]: its cost into that cell
    table: np.ndarray  # [row, column]: the distance from source[:row] to target[:column]

    @property
    def distance(self) -> float:
        return float(self.table[-1, -1])


LEVENSHTEIN = Costs()


def edit_distance(
    source: Symbols, target: Symbols, costs: Costs = LEVENSHTEIN, forced: Mapping[Place, int] | None = None
) -> Distance:
    """The whole table for one pair. A cell in `forced` takes that move, whether or not it is the cheapest."""
    prices = move_prices([source], [target], costs)
    if forced:
        prices = [price.copy() for price in prices]
        for (row, column), taken in forced.items():
            if not (0 < row <= len(source) and 0 < column <= len(target) and taken in MOVES):
                raise ValueError(f"cannot force move {taken} into cell ({row}, {column})")
            for move in set(MOVES) - {taken}:
                prices[move][row, column] = np.inf
    return Distance(source, target, [price[..., 0] for price in prices], fill(*prices)[..., 0])


def fill(substitute: np.ndarray, delete: np.ndarray, insert: np.ndarray) -> np.ndarray:
    """The table of distances between prefixes. Every array is [row, column, pair]."""
    rows, columns, pairs = substitute.shape
    table = np.full((rows + 1, columns + 1, pairs), np.inf)  # index -1 is outside, where no path comes from
    table[0, 0] = 0
    for i, j in diagonals(rows, columns):
        by_substituting = table[i - 1, j - 1] + substitute[i, j]  # free where the symbols are equal
        by_deleting = table[i - 1, j] + delete[i, j]
        by_inserting = table[i, j - 1] + insert[i, j]
        table[i, j] = np.minimum(np.minimum(by_substituting, by_deleting), by_inserting)
    return table[:-1, :-1]


def diagonals(rows: int, columns: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The cells with i + j = 1, then 2, and so on. Those of one diagonal need only earlier ones, so go together."""
    for total in range(1, rows + columns - 1):
        i = np.arange(max(total - columns + 1, 0), min(total + 1, rows))
        yield i, total - i


def move_prices(sources: Sequence[Symbols], targets: Sequence[Symbols], costs: Costs) -> list[np.ndarray]:
    """For each move, [row, column, pair]: its cost into that cell."""
    if not all(0 <= cost < math.inf for cost in (costs.insert, costs.delete, costs.substitute, *costs.pairs.values())):
        raise ValueError("costs must be finite and not negative")
    numbers = {symbol: number for number, symbol in enumerate(set(chain(*sources, *targets)))}
    down, across = _numbered(sources, numbers)[:, None], _numbered(targets, numbers)[None]
    substitute = (down != across) * float(costs.substitute)
    for (old, new), cost in costs.pairs.items():
        if old != new and old in numbers and new in numbers:
            substitute[(down == numbers[old]) & (across == numbers[new])] = cost
    return [substitute, *(np.broadcast_to(float(cost), substitute.shape) for cost in (costs.delete, costs.insert))]


def _numbered(strings: Sequence[Symbols], numbers: Mapping[Hashable, int]) -> np.ndarray:
    """[position, string], padded with -1. Position 0 stands for the empty prefix."""
    lengths = np.array([len(string) for string in strings])
    padded = np.full((len(strings), lengths.max() + 1), -1, np.int32)
    padded[:, 1:][np.arange(lengths.max()) < lengths[:, None]] = list(map(numbers.__getitem__, chain(*strings)))
    return np.ascontiguousarray(padded.T)


def candidates(found: Distance, row: int, column: int) -> dict[int, float]:
    """What a cell would hold by each move that can reach it."""
    return {
        move: found.table.item(row - up, column - left) + found.prices[move].item(row, column)
        for move, (up, left) in enumerate(BACK)
        if row >= up and column >= left
    }


def backpointers(found: Distance, row: int, column: int) -> list[int]:
    """The moves that give a cell its value. More than one is a tie."""
    value = found.table.item(row, column)
    return [move for move, total in candidates(found, row, column).items() if total <= value * TIE]


def backtrace(found: Distance, end: Place | None = None, turns: Mapping[Place, int] | None = None) -> list[Edit]:
    """A cheapest alignment, first edit first. At a cell in `turns` it takes that move instead of the backpointer."""
    row, column = end or (len(found.source), len(found.target))
    edits = []
    while row or column:
        move = turns[row, column] if turns and (row, column) in turns else backpointers(found, row, column)[0]
        edits.append(edit_into(found, row, column, move))
        row, column = row - BACK[move][0], column - BACK[move][1]
    return edits[::-1]


def edit_into(found: Distance, row: int, column: int, move: int) -> Edit:
    if move not in MOVES or row < BACK[move][0] or column < BACK[move][1]:
        raise ValueError(f"move {move} cannot reach cell ({row}, {column})")
    kept = move == DIAGONAL and found.source[row - 1] == found.target[column - 1]
    return Edit(row, column, move, "=" if kept else "sdi"[move], found.prices[move].item(row, column))


def count_alignments(found: Distance) -> np.ndarray:
    """[row, column]: how many cheapest alignments end in each cell, up to `COUNTLESS`."""
    table, ways = found.table, np.zeros(found.table.shape, np.int64)
    ways[0, 0] = 1
    for i, j in diagonals(*table.shape):
        total, bound = np.zeros(len(i), np.int64), table[i, j] * TIE
        for price, (up, left) in zip(found.prices, BACK, strict=True):
            cheapest = (i >= up) & (j >= left) & (table[i - up, j - left] + price[i, j] <= bound)
            total += cheapest * ways[i - up, j - left]
        ways[i, j] = np.minimum(total, COUNTLESS)
    return ways


def distances(sources: Sequence[Symbols], targets: Sequence[Symbols], costs: Costs = LEVENSHTEIN) -> np.ndarray:
    """The distance of each pair. Pairs of similar length fill their tables together."""
    if len(sources) != len(targets):
        raise ValueError(f"{len(sources)} sources but {len(targets)} targets")
    rows, columns = (np.array([len(string) for string in side], int) for side in (sources, targets))
    found = np.zeros(len(sources))
    for batch in _batches(rows, columns):
        table = fill(*move_prices([sources[n] for n in batch], [targets[n] for n in batch], costs))
        found[batch] = table[rows[batch], columns[batch], np.arange(len(batch))]
    return found


def _batches(rows: np.ndarray, columns: np.ndarray) -> Iterator[list[int]]:
    order = np.lexsort((columns, rows))
    while len(order):
        near = order[: BATCH_CELLS // ((rows[order[0]] + 1) * (columns[order[0]] + 1)) + 1]
        cells = (rows[near] + 1) * np.maximum.accumulate(columns[near] + 1) * np.arange(1, len(near) + 1)
        size = max(int(np.searchsorted(cells, BATCH_CELLS)), 1)
        yield order[:size].tolist()
        order = order[size:]
