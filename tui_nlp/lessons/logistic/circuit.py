"""One example as a circuit: features and weights flow to the loss, and the gradient flows back into the weights."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tui_nlp.language import Text, format_number
from tui_nlp.lessons.logistic import say
from tui_nlp.lessons.logistic.example import Example
from tui_nlp.lessons.logistic.tables import brief, name_of
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.views import Box, Cell, Diagram, Role, Wire

MOMENTS = ("start", "score", "chance", "loss", "error", "gradient", "prior", "update", "after")
AFTER = {"weight": "moved", "z": "z_after", "power": "power_after", "chance": "chance_after", "loss": "loss_after"}
MOST_CLASSES, MOST_FEATURES, MOST_BESIDE_CURVES = 3, 4, 10  # that the circuit shows at once
LONGEST_CLASS = 6
MOST_IN_LOOP = 3  # features whose new weights fit on the wire back


def _shown(weights: Sequence[float], most: int, now: int | None) -> list[int]:
    """The page that holds `now` or, without one, those of greatest weight."""
    if now is None:
        return sorted(np.argsort(-np.array(weights), kind="stable")[:most].tolist())
    start = max(min(now // most * most, len(weights) - most), 0)
    return list(range(len(weights))[start : start + most])


class Circuit:
    """`now` is the feature being added to the score, or under softmax the class being scored."""

    def __init__(self, example: Example, moment: str, now: int = 0) -> None:
        self.example, self.moment, self.now, self.binary = example, moment, now, example.rows == 1
        self.boxes, self.wires, self.focus = list[Box](), list[Wire](), 0
        turn = now if moment in ("start", "score") else None
        pushes = abs(example.x) * (1 if example.corrected else abs(example.model.weights).max(axis=0))
        self.upright = self.binary and not (
            example.corrected or example.flat
        )  # it ends at z, with the curves beside it
        most = MOST_BESIDE_CURVES if self.upright else MOST_FEATURES
        most += example.size == most + 1  # that row is free, with no title to say what is left out
        self.features = [*_shown(pushes.tolist(), most, turn if self.binary else None), example.size]
        ranks = [chance + (label == example.y) for label, chance in enumerate(example.chances)]
        self.rows = [0] if self.binary else _shown(ranks, MOST_CLASSES, turn)

    def view(self) -> Diagram:
        weights = self._inputs()
        (self._sigmoid if self.binary else self._softmax)(weights)
        if self.binary and self.example.corrected:
            self._backwards(weights)
        return Diagram(self._title(), self.boxes, self.wires, self.focus, width=5 - self.upright, spaced=True)

    def _title(self) -> Text:
        example, shown = self.example, len(self.features) - 1
        parts = [say("panel.some_features", shown=shown, count=example.size)] * (shown < example.size)
        parts += [say("panel.some_classes", shown=len(self.rows), count=example.rows)] * (len(self.rows) < example.rows)
        return say("panel.some", parts=tuple(parts)) if parts else ""

    # What is lit

    def _role(self, due: str, read: str = "") -> Role:
        """Of a number that is worked out at one moment and read at another."""
        if self.moment == due or (self.moment == "after" and due in ("score", "chance", "loss")):
            return Role.ACTIVE
        if MOMENTS.index(self.moment) < MOMENTS.index(due):
            return Role.PENDING
        return Role.MUTED if self.moment == "after" else Role.READ if self.moment == read else Role.PLAIN

    def _adding(self, place: int) -> bool:
        return self.moment == "score" and place == self.now

    def _cell(self, role: Role, kind: str, *places: int, tint: int | None = None) -> Cell:
        term = self.example.term(AFTER.get(kind, kind) if self.moment == "after" else kind, *places)
        assert isinstance(term.value, int | float)
        return Cell(brief(term.value), role, None if role is Role.PENDING else term.ref, tint)

    def _box(self, label: Text, cells: Sequence[Cell], tint: int | None = None) -> int:
        active = any(cell.role is Role.ACTIVE for cell in cells)
        self.focus = len(self.boxes) if active else self.focus
        frame = Cell(label, Role.ACTIVE if active else Role.PLAIN, tint=tint)
        self.boxes.append(Box(cells, 0, len(self.boxes), frame))
        return len(self.boxes) - 1

    def _join(self, source: int, target: int, lit: bool, ports: tuple[int, int] | None = None) -> None:
        fans = ports and len(self.boxes[source].cells) != len(self.boxes[target].cells)
        self.wires.append(Wire(source, target, Role.ACTIVE if lit else Role.MUTED, "-|-" if fans else "", ports=ports))

    def _next(self, label: Text, cells: Sequence[Cell]) -> int:
        """A box that follows from the last one, cell by cell."""
        box = self._box(label, cells)
        for place, cell in enumerate(cells):
            self._join(box - 1, box, cell.role is Role.ACTIVE, (place, place))
        return box

    def _class(self, row: int) -> str:
        """Short enough to leave room for the features."""
        return short(self.example.classes[row], LONGEST_CLASS)

    def _primed(self, symbol: str) -> str:
        return symbol + "′" * (self.moment == "after")

    # The parts

    def _inputs(self) -> int:
        """The features' names and values, and a box of weights for each class. Returns the last box."""
        example = self.example

        def value(feature: int) -> Cell:
            if feature == example.size:
                return Cell("1", Role.MUTED)
            read = self.moment == "gradient" or (self._adding(feature) if self.binary else self.moment == "score")
            figure = format_number(float(example.x[feature]), 3)
            return Cell(figure, Role.READ if read else Role.PLAIN, example.ref("x", feature))

        def weight(row: int, feature: int) -> Cell:
            read = self._adding(feature if self.binary else row) or self.moment in ("update", "after")
            read |= self.moment == "prior" and feature < example.size
            return self._cell(Role.READ if read else Role.PLAIN, "weight", row, feature)

        self.boxes.append(Box([Cell(name_of(example, feature)) for feature in self.features], 0, 0))
        self._box("x", [value(feature) for feature in self.features])
        for row in self.rows:
            label, tint = (self._primed("w"), None) if self.binary else (self._class(row), row)
            self._box(label, [weight(row, feature) for feature in self.features], tint)
        for place, feature in enumerate(self.features):
            self._join(1, 2, self._adding(feature) if self.binary else self.moment == "score", (place, place))
        return len(self.boxes) - 1

    def _products(self) -> int:
        example, cells = self.example, []
        for feature in self.features:
            role = self._role("score")
            if self.moment == "score" and feature != self.now:
                role = Role.PLAIN if feature < self.now else Role.PENDING
            if feature == example.size:
                cells.append(self._cell(role, "weight", 0, feature))
            else:
                push = example.products[feature]
                cells.append(self._cell(role, "product", feature, tint=int(push > 0) if push else None))
        return self._next("w × x", cells)

    def _sigmoid(self, weights: int) -> None:
        example = self.example
        terms = weights if example.corrected else self._products()
        if self.moment == "score" and self.now < example.size:
            z = self._box(say("panel.sum"), [self._cell(Role.ACTIVE, "sum", self.now)])
        else:
            z = self._box(self._primed("z"), [self._cell(self._role("score", "chance"), "z", 0)])
        for place, feature in enumerate(self.features):
            self._join(terms, z, self._adding(feature) or self.moment == "after", (place, 0))
        role = self._role("chance", "error" if self.moment == "error" else "loss")
        if not self.upright:
            self._next(self._primed("ŷ"), [self._cell(role, "chance", 1)])

    def _softmax(self, weights: int) -> None:
        scores = []
        for row in self.rows:
            role = self._role("score", "chance")
            if self.moment == "score" and row != self.now:
                role = Role.PLAIN if row < self.now else Role.PENDING
            scores.append(self._cell(role, "z", row))
        self.boxes.append(Box([Cell(self._class(row), tint=row) for row in self.rows], 0, weights + 1))
        self._join(weights, weights + 1, self.moment in ("score", "after"))
        self._box(self._primed("z"), scores)
        self._next("exp", [self._cell(self._role("chance"), "power", row) for row in self.rows])
        reads = {row: "loss" if row == self.example.y and self.moment == "loss" else "error" for row in self.rows}
        self._next(self._primed("ŷ"), [self._cell(self._role("chance", reads[row]), "chance", row) for row in reads])

    def _backwards(self, weights: int) -> None:
        example = self.example
        assert example.y is not None
        if loops := example.size <= MOST_IN_LOOP:
            self._next(say("name.loss"), [self._cell(self._role("loss"), "loss", example.y)])
        error = self._next("δ", [self._cell(self._role("error", "gradient"), "error", 0)])
        role = self._role("gradient", "update")
        slopes = self._box("∂L/∂w", [self._cell(role, "gradient", 0, feature) for feature in self.features])
        for place in range(len(self.features)):
            self._join(error, slopes, role is Role.ACTIVE, (0, place))
        if not example.descent:
            return
        moved = [self._cell(self._role("update"), "moved", 0, feature) for feature in self.features]
        if not loops:
            self._next("w′", moved)
            return
        self.boxes.append(Box([Cell("w′ ="), *moved], 1, weights + 1, span=slopes - weights - 1, across=True))
        self.wires.append(Wire(slopes, slopes + 1, Role.ACTIVE if self.moment == "update" else Role.MUTED, "|-"))
        self.wires.append(Wire(slopes + 1, weights, Role.ACTIVE if self.moment == "after" else Role.MUTED, "-|"))
