"""Views that both classifiers show."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from tui_nlp.language import Text
from tui_nlp.steps.views import Bar, Bars, Cell, Lazy, Ref, Role


def signed(value: float) -> str:
    """A push to one side or the other, to two decimals."""
    if not math.isfinite(value):
        return "–" if math.isnan(value) else "+∞" if value > 0 else "-∞"
    return f"{value:+.2g}" if abs(value) >= 1e4 else f"{round(value, 2) + 0.0:+.2f}"


def chance_bars(
    title: Text, classes: Sequence[str], chances: Sequence[float], ref: Callable[[int], Ref], chosen: int | None = None
) -> Bars:
    """Each class's probability, as a bar on a track."""

    def bar(label: int) -> Bar:
        chance, role = chances[label], Role.CHOSEN if label == chosen else Role.PLAIN
        figure = Cell("–" if math.isnan(chance) else f"{chance:.3f}", role, ref(label))
        return Bar([Cell(classes[label], tint=label), figure], 0 if math.isnan(chance) else chance, tint=label)

    likeliest = max(range(len(classes)), key=chances.__getitem__)
    return Bars(title, Lazy(len(classes), bar), maximum=1, focus=likeliest, height=min(len(classes), 5), note_width=0)
