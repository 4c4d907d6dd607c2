"""The plane of two features: the points, and the boundaries between the classes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from tui_nlp.engines.classifying import logistic
from tui_nlp.engines.classifying.features import Floats, from_matrix
from tui_nlp.engines.classifying.logistic import Model
from tui_nlp.language import Text
from tui_nlp.lessons.logistic import say
from tui_nlp.lessons.logistic.example import Example
from tui_nlp.steps.views import Cell, Point, Role, Scatter, Segment

MOST_COMPANY = 60  # training points around one example


def _crossing(line: Floats, walls: list[Floats]) -> list[Floats]:
    """The two ends of the part of line · (x, y, 1) = 0 on which every wall · (x, y, 1) is positive, if any is."""
    if not line[:2].any():
        return []
    line = line / math.hypot(*line[:2])
    foot, along = np.array([*(-line[2] * line[:2]), 1]), np.array([-line[1], line[0], 0])
    low, high = -math.inf, math.inf
    for height, slope in ((float(wall @ foot), float(wall @ along)) for wall in walls):
        if slope:
            low, high = (max(low, -height / slope), high) if slope > 0 else (low, min(high, -height / slope))
        elif height < 0:
            return []
    return [foot + along * end for end in (low, high)] if low < high else []


def _boundaries(model: Model, low: Floats, high: Floats) -> list[Floats]:
    """The ends of each stretch on which two classes tie for first place."""
    planes = np.column_stack([model.weights, model.bias])
    planes = np.vstack([0 * planes, planes]) if len(planes) == 1 else planes
    frame = list(np.array([[1, 0, -low[0]], [-1, 0, high[0]], [0, 1, -low[1]], [0, -1, high[1]]]))
    ends = []
    for a, b in combinations(range(len(planes)), 2):
        rivals = [planes[a] - planes[other] for other in range(len(planes)) if other not in (a, b)]
        ends += _crossing(planes[a] - planes[b], frame + rivals)
    return ends


def frame_of(x: Floats) -> tuple[Floats, Floats]:
    """The lowest and the highest corner of a picture of these points."""
    margin = np.maximum(np.ptp(x, axis=0), 1e-3) * 0.12
    return x.min(axis=0) - margin, x.max(axis=0) + margin


def plane(title: Text, points: Sequence[Point], frame: tuple[Floats, Floats], *models: tuple[Model, Role]) -> Scatter:
    """Each model's boundary, in the colour of its role."""
    (low, high), corners, segments = frame, list(points), list[Segment]()
    for model, role in models:
        ends = [Point(float(x), float(y), Cell("", Role.PENDING)) for x, y, _ in _boundaries(model, low, high)]
        segments += [Segment(at, at + 1, role) for at in range(len(corners), len(corners) + len(ends), 2)]
        corners += ends
    x_range, y_range = zip(low.tolist(), high.tolist(), strict=True)
    return Scatter(title, corners, x_range, y_range, segments)


def _sides(model: Model, classes: Sequence[str], low: Floats, high: Floats) -> list[Point]:
    """Each class's name, at the place on the frame where it wins most surely."""
    places = np.delete(np.indices((3, 3)).reshape(2, -1).T, 4, axis=0) / 2 * (high - low) + low
    chances = logistic.probabilities(logistic.score(model, from_matrix(places, ("", ""))))
    best = chances.argmax(axis=0).tolist()
    return [
        Point(float(places[at, 0]), float(places[at, 1]), Cell(classes[label], tint=label))
        for label, at in enumerate(best)
        if chances[at, label] > np.delete(chances[at], label).max()
    ]


def around(example: Example, moment: str) -> Scatter:
    """One example on its side of the boundary, which moves once the weights do."""
    moved = moment in ("update", "after")
    models = [(example.model, Role.READ), *([(example.after, Role.ACTIVE)] if moved else [])]
    label = int(logistic.decide(example.z_after)[0]) if moved else example.label
    judged = example.y is not None and moment not in ("start", "score")
    role = Role.PLAIN if not judged else Role.CHOSEN if label == example.y else Role.WRONG
    own = Cell("x", role, example.ref("chance_after" if moved else "chance", example.watched))
    points = [Point(float(example.x[0]), float(example.x[1]), own)]
    if example.givens.company:
        x, labels = (part[:MOST_COMPANY] for part in example.givens.company)
        others = (pair for pair in zip(x.tolist(), labels.tolist(), strict=True) if pair[0] != example.x.tolist())
        points += [Point(across, up, Cell(str(y), tint=y)) for (across, up), y in others]
        frame = frame_of(np.vstack([x, example.x]))
    else:
        reach = np.maximum(abs(example.x), 1.0)
        frame = example.x - reach, example.x + reach
        points += _sides(models[-1][0], example.classes, *frame)
    return plane(say("panel.boundary"), points, frame, *models)
