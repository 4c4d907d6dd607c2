"""A way to look at the vectors, which takes the map's place and tells each step in its own words."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

from tui_nlp.steps.formula import Fact
from tui_nlp.steps.step import Step
from tui_nlp.steps.views import Picture, Ref


class Lens(ABC):
    """Its refs are ("lens", kind, …)."""

    @abstractmethod
    def view(self, step: int) -> Picture: ...

    @abstractmethod
    def retell(self, told: Step, step: int) -> Step:
        """The step with this lens's narration, formula and anchor."""

    def result(self, step: int) -> dict[str, Any]:
        return {}

    def explain(self, ref: Ref) -> Fact:
        return getattr(self, f"_why_{ref[1]}")(ref, *ref[2:])
