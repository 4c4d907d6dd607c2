"""The closed set of views, and how they are arranged into a picture."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from tui_nlp.steps.views.arcs import Arc, Arcs
from tui_nlp.steps.views.bars import Bar, Bars
from tui_nlp.steps.views.cells import Cell, Lazy, Ref, Role
from tui_nlp.steps.views.diagram import Box, Diagram, Wire
from tui_nlp.steps.views.graph import Edge, Graph, Node
from tui_nlp.steps.views.note import Note
from tui_nlp.steps.views.plots import Curve, Point, Scatter, Segment, Series
from tui_nlp.steps.views.table import Arrow, Table
from tui_nlp.steps.views.tokens import TokenLine, Tokens
from tui_nlp.steps.views.tree import Branch, Tree

__all__ = [
    "Arc", "Arcs", "Arrow", "Bar", "Bars", "Box", "Branch", "Cell", "Column", "Curve", "Diagram", "Edge", "Extra",
    "Graph", "Lazy", "Node", "Note", "Picture", "Point", "Ref", "Role", "Row", "Scatter", "Segment", "Series", "Table",
    "TokenLine", "Tokens", "Tree", "View", "Wire", "views_of",
]  # fmt: skip

View: TypeAlias = Table | Tokens | Arcs | Bars | Curve | Scatter | Note | Graph | Tree | Diagram


class Group:
    def __init__(self, *parts: Picture) -> None:
        self.parts = parts


class Row(Group):
    """Parts side by side."""


class Column(Group):
    """Parts one above another."""


class Extra(NamedTuple):
    """A part that is shown when the terminal has room for it. Tab reaches it when not."""

    part: Picture


Picture: TypeAlias = View | Row | Column | Extra


def views_of(picture: Picture, extras: bool = True) -> list[View]:
    """The views in reading order. The first is the main one, which a comparison shows twice."""
    if isinstance(picture, Extra):
        return views_of(picture.part) if extras else []
    if isinstance(picture, Row | Column):
        return [view for part in picture.parts for view in views_of(part, extras)]
    return [picture]
