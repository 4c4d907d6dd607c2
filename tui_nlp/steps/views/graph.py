"""A computation graph: values flow along its edges, and gradients flow back."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tui_nlp.language import Text
from tui_nlp.steps.views.cells import Cell, Role


class Node(NamedTuple):
    label: Cell  # its role colours the frame
    value: Cell
    gradient: Cell | None = None  # a PENDING value or gradient is a dot


class Edge(NamedTuple):
    source: int  # positions in `Graph.nodes`; the source comes first
    target: int
    role: Role = Role.MUTED  # an ACTIVE or READ one is heavy
    backwards: bool = False  # whether its arrow points at the source, as a gradient travels


class Graph(NamedTuple):
    """Laid out in layers from left to right. Each node stands just before the first that uses it."""

    title: Text
    nodes: Sequence[Node]
    edges: Sequence[Edge]
    focus: int = 0  # the node to keep in view
    width: int = 0  # the least width of a value or gradient: give it when they fill in, so that nodes stand still

    def part(self, kept: range) -> Graph:
        """These nodes and the edges among them, numbered from 0."""
        edges = [
            edge._replace(source=edge.source - kept.start, target=edge.target - kept.start)
            for edge in self.edges
            if edge.source in kept and edge.target in kept
        ]
        return self._replace(nodes=self.nodes[kept.start : kept.stop], edges=edges, focus=self.focus - kept.start)
