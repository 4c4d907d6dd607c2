"""Where the nodes of a graph stand: in layers, with a row kept free for each edge that passes through a layer."""

from __future__ import annotations

from collections import defaultdict
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

from tui_nlp.steps.views import Graph

NODE_ROWS = 3


class Layers(NamedTuple):
    layer_of: list[int]  # by node
    rows: list[dict[int, int]]  # by layer: the middle row of each of its nodes, and of each line from an earlier node
    lanes: list[dict[int, int]]  # by layer: where in the gap after it each line turns, counted from the left
    height: int


def layers_of(graph: Graph, gap: int) -> Layers:
    """`gap` is the rows between neighbours in a layer."""
    return _arrange(len(graph.nodes), tuple(edge[:2] for edge in graph.edges), gap)


@lru_cache(maxsize=16)
def _arrange(count: int, edges: tuple[tuple[int, int], ...], gap: int) -> Layers:
    layer_of = _layer_of(count, edges)
    # In each layer, the things of the next one that each node or passing line leads to.
    leads: list[dict[int, list[int]]] = [defaultdict(list) for _ in range(max(layer_of, default=-1) + 1)]
    for source, target in edges:
        for layer in range(layer_of[source], layer_of[target]):
            leads[layer][source].append(target if layer + 1 == layer_of[target] else source)
    for node, layer in enumerate(layer_of):
        leads[layer].setdefault(node, [])
    sizes = [{node: NODE_ROWS if layer_of[node] == at else 1 for node in layer} for at, layer in enumerate(leads)]
    height = max((sum(layer.values()) + gap * (len(layer) - 1) for layer in sizes), default=0)
    rows: list[dict[int, int]] = [{} for _ in leads]
    lanes: list[dict[int, int]] = [{} for _ in leads]
    for at in reversed(range(len(leads))):
        ends = {node: frozenset(rows[at + 1][later] for later in found) for node, found in leads[at].items()}
        rows[at] = _stack({node: fmean(found or [height // 2]) for node, found in ends.items()}, sizes[at], height, gap)
        lanes[at] = _lanes(rows[at], ends)
    return Layers(layer_of, rows, lanes, height)


def _layer_of(count: int, edges: tuple[tuple[int, int], ...]) -> list[int]:
    layer_of, users = [0] * count, defaultdict(list)
    for source, target in sorted(edges):
        layer_of[target] = max(layer_of[target], layer_of[source] + 1)
        users[source].append(target)
    for node in sorted(users, reverse=True):
        layer_of[node] = min(layer_of[user] for user in users[node]) - 1
    return layer_of


def _stack(wishes: dict[int, float], sizes: dict[int, int], height: int, gap: int) -> dict[int, int]:
    """Each as near to the row it wishes for as its neighbours allow."""
    rows, top, left = {}, 0, sum(sizes.values()) + gap * (len(sizes) - 1)
    for node in sorted(wishes, key=wishes.__getitem__):
        rivals = sum(sizes[other] + gap for other in wishes if wishes[other] == wishes[node] and other not in rows)
        top = min(max(top, round(wishes[node]) - (rivals - gap) // 2), height - left)
        rows[node] = top + sizes[node] // 2
        top, left = top + sizes[node] + gap, left - sizes[node] - gap
    return rows


def _lanes(rows: dict[int, int], ends: dict[int, frozenset[int]]) -> dict[int, int]:
    """Lines with the same ends share a lane. One leaves its row before another joins it, or they would run together."""
    waiting: dict[frozenset[int], list[int]] = defaultdict(list)
    for node, found in ends.items():
        if found - {rows[node]}:
            waiting[found].append(node)
    lanes: dict[int, int] = {}
    for lane in range(len(waiting)):
        taken = {rows[node]: found for found, nodes in waiting.items() for node in nodes}
        first = min(waiting, key=lambda found: sum(taken.get(row, found) != found for row in found))
        lanes |= dict.fromkeys(waiting.pop(first), lane)
    return lanes
