"""Vectors as arrows: in two of their dimensions, or at their true angles from one of them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise

from tui_nlp.language import Text
from tui_nlp.lessons.vectors import say
from tui_nlp.steps.views import Cell, Point, Role, Scatter, Segment

ARC_PIECES = 12  # in a right angle
CORNER = Cell(role=Role.PENDING)


def degrees(cosine: float) -> float:
    return math.degrees(math.acos(min(max(cosine, -1), 1)))


def _rays(tips: Sequence[Point]) -> list[Segment]:
    """From the origin, which is the point after the tips. The first is drawn last, and so on top."""
    roles = [Role.MUTED if tip.label.role is Role.PLAIN and tip.label.tint is None else tip.label.role for tip in tips]
    return [Segment(len(tips), end, role) for end, role in reversed(list(enumerate(roles)))]


def protractor(first: Cell, others: Sequence[tuple[Cell, float]], lengths: Sequence[float] = ()) -> Scatter:
    """Each of the others at its angle from the first, by its cosine. The angles among the others mean nothing.

    All reach the arc, unless `lengths` gives that of each, the first included.
    """
    labels, angles = [first, *(label for label, _ in others)], [0, *(math.radians(degrees(c)) for _, c in others)]
    reaches = [length / (max(lengths) or 1) for length in lengths] or [1] * len(labels)
    tips = [Point(r * math.cos(a), r * math.sin(a), label) for label, a, r in zip(labels, angles, reaches, strict=True)]
    obtuse = any(tip.x < -1e-9 for tip in tips)
    turns = [piece * math.pi / 2 / ARC_PIECES for piece in range(ARC_PIECES * (1 + obtuse) + 1)]
    arc = [Point(math.cos(turn), math.sin(turn), CORNER) for turn in turns]
    start = len(tips) + 1
    frame = [Segment(a, b, Role.PENDING) for a, b in pairwise([*range(start, start + len(arc)), len(tips)])]
    points, left = [*tips, Point(0, 0, Cell()), *arc], -1.05 if obtuse else -0.05
    title = say("view.lengths" if lengths else "view.angles")
    return Scatter(title, points, (left, 1.7), (-0.03, 1.08), frame + _rays(tips))


def plane(title: Text, tips: Sequence[Point], names: tuple[str, str], reach: tuple[float, float]) -> Scatter:
    """Arrows from the origin. Each axis has its own scale, which holds its `reach`."""
    width, height = 1.5 * (reach[0] or 1), 1.25 * (reach[1] or 1)
    ends = [Point(width, 0, Cell(names[0], Role.MUTED)), Point(0, height, Cell(names[1], Role.MUTED))]
    axes = [Segment(len(tips), len(tips) + end, Role.PENDING) for end in (1, 2)]
    return Scatter(title, [*tips, Point(0, 0, Cell()), *ends], (-0.02 * width, width), (0, height), axes + _rays(tips))
