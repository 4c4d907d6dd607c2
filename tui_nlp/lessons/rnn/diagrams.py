"""A network done by hand, drawn in two ways: as a chain through time, and one gated cell from inside."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from tui_nlp.engines.neural.recurrent import GATES
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.live.wiring import Wiring
from tui_nlp.lessons.rnn import say
from tui_nlp.lessons.rnn.facts import Place
from tui_nlp.lessons.rnn.given import first_cell
from tui_nlp.steps.views import Box, Cell, Diagram, Role

if TYPE_CHECKING:
    from tui_nlp.lessons.rnn.gate_picture import Scene

WIDTH = 6  # of a number
NEAR = 8  # positions of a long chain that are drawn, on each side of the present one
TINTS = {"h": 0, "c": 2, "gradient": 1}

# A cell's parts, each with its row and column. Capitals are from the step before, and "both" is H beside the input.
PARTS = {
    "lstm": {
        "C": (0, 0), "kept": (0, 2), "sum": (0, 4), "c": (0, 7),
        "H": (1, 0), "f": (1, 2), "i": (1, 3), "new": (1, 4), "g": (1, 5), "o": (1, 6), "h": (1, 7),
        "both": (2, 1),
    },
    "gru": {
        "H": (0, 0), "both": (2, 1), "kept": (0, 2), "sum": (0, 3), "h": (0, 6),
        "z": (1, 2), "new": (1, 3), "n": (1, 4), "r": (1, 5),
    },
}  # fmt: skip
SIGNS = {"kept": "×", "new": "×", "sum": "+"}
# The wires that a quantity's step lights up, beside those by which a gate reads: source, target and label.
WIRES: dict[str, dict[str, list[tuple[str, ...]]]] = {
    "lstm": {
        "c": [("C", "kept"), ("f", "kept"), ("kept", "sum"), ("i", "new"), ("g", "new"), ("new", "sum"), ("sum", "c")],
        "h": [("c", "h", "tanh"), ("o", "h", "×")],
    },
    "gru": {
        "n": [("r", "n", "× h")],
        "h": [
            ("H", "kept"), ("z", "kept", "1 − z"), ("kept", "sum"), ("z", "new"), ("n", "new"), ("new", "sum"),
            ("sum", "h"),
        ],
    },
}  # fmt: skip


class Chain(Wiring):
    """Time runs from left to right, the inputs are at the bottom, and the gradient comes back along the top."""

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.scene, self.run = scene, scene.run
        first = max(scene.at.t // NEAR - 1, 0) * NEAR
        self.times = range(first, min(first + 3 * NEAR, self.run.length))

    def diagram(self) -> Diagram:
        scene = self.scene
        if not self.run.single:
            self._layers()
            return self.drawn("", scene.at, WIDTH)
        if scene.kind == "lstm":
            self._gradients("c", 0)
            self._gradients("h", 1)
        else:
            self._gradients("h", 0)
            self._states(1)
        for t in self.times:
            self._input(t, 2, self._column(t))
        focus = ("gradient", scene.name, scene.at.t) if scene.backwards else scene.at
        return self.drawn(say("title.unrolled"), focus, WIDTH)

    def _column(self, t: int) -> int:
        return t - self.times.start

    def _lit(self, at: Place) -> Role:
        return Role.READ if self.scene.finds(at, "h") and not self.scene.backwards else Role.MUTED

    def _input(self, t: int, row: int, column: int) -> None:
        self.box(("x", t), Box([*self.scene.inputs(t), Cell(self.run.word(t)[:10])], row, column))

    def _states(self, row: int) -> None:
        plain = self.scene.kind == "rnn"
        for at in map(first_cell, self.times):
            label = _label(f"h{subscript(at.t + 1)}", self._lit(at) is Role.READ, "h")
            self.box(at, Box(self.scene.vector(at, "h"), row, self._column(at.t), label))
            self.wire(("x", at.t), at, self._lit(at), "", "W" * plain)
            self.wire(at.before, at, self._lit(at), "", "U" * plain)
        self.wire(first_cell(self.run.length - 1), ("gradient", "h", self.run.length - 1), Role.MUTED, "", "L")

    def _gradients(self, name: str, row: int) -> None:
        scene, run = self.scene, self.run
        for t in self.times:
            here, finds = ("gradient", name, t), scene.backwards and scene.finds(first_cell(t), name)
            cells = [scene.cell(run.gradient(t, name, unit)) for unit in range(run.stack.width)]
            label = _label(f"∂L/∂{name}{subscript(t + 1)}", finds, "gradient" if name == "h" else "c")
            self.box(here, Box(cells, row, self._column(t), label))
            role = Role.READ if finds else Role.MUTED
            through = {"rnn": "U", "gru": "1−z", "lstm": "f" if name == "c" else "U"}[scene.kind]
            self.wire(("gradient", name, t + 1), here, role, "", through)
            if name == "c":
                self.wire(("gradient", "h", t), here, role, "", "o")

    def _layers(self) -> None:
        """Each direction has a lane, and its own column at each position, so that a wire can rise to either."""
        stack = self.run.stack
        ways, rows = range(stack.directions), stack.directions + (stack.directions > 1)  # with a row for the join
        bottom = stack.layers * rows - (stack.directions > 1)
        for t in self.times:
            left = 1 + self._column(t) * stack.directions
            self._input(t, bottom, left)
            below: Hashable = ("x", t)
            for layer in range(stack.layers):
                places = [Place(0, layer, way, t) for way in ways]
                for at in places:
                    row = bottom - 1 - layer * rows - at.way
                    self.box(at, Box(self.scene.vector(at, "h"), row, left + at.way))
                    self.wire(below, at, self._lit(at), "-|" * at.way)
                    self.wire(at.before, at, self._lit(at))
                    name = say("part.layer", layer=layer + 1, arrow="→←"[at.way])
                    self.box(("lane", layer, at.way), Box([Cell(name, tint=at.way)], row, 0))
                below = places[0]
                if stack.directions > 1 and layer + 1 < stack.layers:
                    below, read = (
                        ("join", layer, t),
                        any(self.scene.finds(Place(0, layer + 1, w, t), "h") for w in ways),
                    )
                    self.box(below, Box([], row - 1, left))
                    for at in places:
                        self.wire(at, below, Role.READ if read else Role.MUTED, "|-" * at.way)


class Inside(Wiring):
    """The memory runs along the top. Below it are the gates, which all read the input and the state before."""

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.scene, self.run = scene, scene.run

    def diagram(self) -> Diagram:
        scene, kind = self.scene, self.scene.kind
        for name, (row, column) in PARTS[kind].items():
            self.box(name, self._part(name, row, column))
        first, *rest = scene.inputs(scene.at.t)
        named = say("part.word", word=self.run.word(scene.at.t)[:6], value=first.content)
        self.box("x", Box([first._replace(content=named), *rest], 2, 0))
        for name in self.run.quantities:
            role = Role.READ if scene.finds(scene.at, name) else Role.MUTED
            for source, target, *label in WIRES[kind].get(name, ()):
                self.wire(source, target, role, "", *label)
            if name in GATES[kind]:
                self.wire("H", "both", role, "-|")
                self.wire("x", "both", role)
                self.wire("both", name, role, "-|")
        return self.drawn("", scene.name, WIDTH)

    def _part(self, name: str, row: int, column: int) -> Box:
        if len(name) > 1:
            return Box([Cell(SIGNS[name])] if name in SIGNS else [], row, column)
        at, letter = self.scene.at.before if name.isupper() else self.scene.at, name.lower()
        symbol = f"{letter}{subscript(at.t + 1)}"
        text = symbol if letter in TINTS else named(letter)
        cells, label = self.scene.vector(at, letter), _label(text, self.scene.finds(at, letter), letter)
        return Box(cells, row, column, label)


def named(letter: str) -> Text:
    return say("part.named", gate=say(f"gate.{letter}"), name=letter)


def _label(text: Text, active: bool, kind: str) -> Cell:
    return Cell(text, Role.ACTIVE if active else Role.PLAIN, tint=TINTS.get(kind))
