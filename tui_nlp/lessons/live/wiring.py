"""Building a network's diagram, with names for its boxes in place of their positions."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from tui_nlp.language import Text
from tui_nlp.steps.views import Box, Diagram, Wire


class Wiring:
    def __init__(self) -> None:
        self.boxes: dict[Hashable, Box] = {}
        self.wires: list[tuple[Hashable, Hashable, tuple[Any, ...]]] = []

    def box(self, name: Hashable, box: Box) -> None:
        self.boxes[name] = box

    def wire(self, source: Hashable, target: Hashable, *rest: Any) -> None:
        """`rest` is as in `Wire`. A wire to or from a box that is never added is left out."""
        self.wires.append((source, target, rest))

    def drawn(self, title: Text, focus: Hashable, width: int, spaced: bool = False) -> Diagram:
        at = {name: position for position, name in enumerate(self.boxes)}
        wires = [Wire(at[start], at[end], *rest) for start, end, rest in self.wires if start in at and end in at]
        return Diagram(title, [*self.boxes.values()], wires, at[focus], width, spaced)
