"""Where the nodes of a tree stand. Nodes come in reading order, so no depth of tree needs recursion."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

LONGEST_CHAIN = 36  # cells of an outline's row that a chain of only children may fill


class Placing(NamedTuple):
    x: list[int]  # by node: its middle when upright, its left edge when on its side
    y: list[int]
    width: int
    height: int


def _children(parents: tuple[int, ...]) -> list[list[int]]:
    """By node; the last entry, which -1 reaches, holds the roots."""
    children: list[list[int]] = [[] for _ in range(len(parents) + 1)]
    for node, parent in enumerate(parents):
        children[parent].append(node)
    return children


@lru_cache(maxsize=16)
def upright(parents: tuple[int, ...], widths: tuple[int, ...], gap: int = 0) -> Placing:
    """Leaves along the bottom, `gap` apart, and each node a level above its highest child."""
    children, count = _children(parents), len(parents)
    boxes, middles, offsets, levels = ([0] * (count + 1) for _ in range(4))  # offsets are within the parent's box
    for node in (*reversed(range(count)), -1):
        below, own = children[node], widths[node] if node >= 0 else 0
        if not below:
            boxes[node], middles[node] = max(own, 1), own // 2
            continue
        first, last, gaps = below[0], below[-1], len(below) - 1
        reach = sum(boxes[child] + gap for child in below[:-1]) + middles[last] - middles[first]
        spread = gap + (max(-(-(own + 1 - reach) // gaps), 0) if gaps else 0)  # the label fits between the corners
        end = 0
        for child in below:
            offsets[child], end = end, end + boxes[child] + spread
        middle = (middles[first] + offsets[last] + middles[last]) // 2
        shift = max(own // 2 - middle, 0)
        for child in below:
            offsets[child] += shift
        middles[node], levels[node] = middle + shift, 1 + max(levels[child] for child in below)
        boxes[node] = max(end - spread + shift, middles[node] - own // 2 + own)
    for node, parent in enumerate(parents):
        offsets[node] += offsets[parent]
    xs = [offsets[node] + middles[node] for node in range(count)]
    return Placing(xs, [levels[-1] - 1 - level for level in levels[:count]], boxes[-1], levels[-1])


@lru_cache(maxsize=16)
def sideways(parents: tuple[int, ...], widths: tuple[int, ...], outline: bool) -> Placing:
    """A leaf a row. In an `outline`, which is narrower, a labelled node with several children has its own row."""
    children, row, row_start = _children(parents), -1, 0
    xs, ys = list[int](), list[int]()
    for node, parent in enumerate(parents):
        if parent < 0:
            x, beside = 0, False
        elif node != parent + 1:
            x, beside = xs[parent + 1], False
        else:
            end = xs[parent] + widths[parent]
            beside = not (outline and widths[parent] and (len(children[parent]) > 1 or end - row_start > LONGEST_CHAIN))
            x = end + 1 if beside else xs[parent] + 2
        if not beside:
            row, row_start = row + 1, x
        xs.append(x)
        ys.append(row)
    return Placing(xs, ys, max(map(sum, zip(xs, widths, strict=True)), default=0), row + 1)
