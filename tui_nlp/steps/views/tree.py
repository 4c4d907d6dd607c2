"""A tree whose leaves keep their order: a parse, or a dendrogram."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tui_nlp.language import Text
from tui_nlp.steps.views.cells import Cell, Role


class Branch(NamedTuple):
    cell: Cell  # with empty content, the lines just meet
    parent: int = -1  # its position in `Tree.branches`; -1 for a root
    line: Role = Role.MUTED  # of the line up to the parent; any but a MUTED, PLAIN or PENDING one is heavy


class Tree(NamedTuple):
    """Drawn upright over one line of leaves where that fits, and otherwise on its side."""

    title: Text
    branches: Sequence[Branch]  # in reading order: each node, then all that is under it
    focus: int = 0  # the branch to keep in view
    width: int = 0  # the least width to ask for, so that neighbours stand still
    height: int = 0  # likewise, rows
    sideways: bool = False  # never upright, as for a search that grows from left to right

    def part(self, kept: range) -> Tree:
        """These branches, numbered from 0. One whose parent is left out becomes a root."""
        branches = [b._replace(parent=max(b.parent - kept.start, -1)) for b in self.branches[kept.start : kept.stop]]
        return self._replace(branches=branches, focus=self.focus - kept.start)
