"""The numbers of the encoder-decoder that is done by hand, as they stand at one step."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from tui_nlp.steps.formula import terms_of
from tui_nlp.steps.views import Cell, Ref, Role

if TYPE_CHECKING:
    from tui_nlp.lessons.translate.by_hand import HandRun

FOUND_WITH = {"power": "alpha", "share": "c", "p": "loss"}  # working that has no step of its own


class Scene(NamedTuple):
    phase: str  # start, mean, or what it finds: h, s, score, alpha, c, z or loss
    place: int  # in the source for h, and otherwise in the target


class Sheet:
    """While practice is `asking`, the numbers of this step are not yet there, and the rest have a decimal more."""

    def __init__(self, run: HandRun, index: int, asking: bool = False) -> None:
        self.run, self.scene, self.asking = run, run.scenes[index], asking
        self.decimals, self.width = (3, 6) if asking else (2, 5)
        self.done = set(run.scenes[: index + 1 - asking])
        self.t = {"start": 0, "h": 0, "mean": len(run.target) - 1}.get(self.scene.phase, self.scene.place)
        focus = None if asking else run.focus(self.scene)
        self.read = {term.ref for term in terms_of(run.explain(focus).expression)} if focus else set()

    def cell(self, kind: str, *place: int) -> Cell:
        ref: Ref = (kind, *place)
        if (FOUND_WITH.get(kind, kind), place[0]) not in self.done:
            return Cell(0, Role.PENDING)
        role = Role.ACTIVE if (kind, place[0]) == self.scene else Role.READ if ref in self.read else Role.PLAIN
        value = self.run.values[kind][place] if kind in self.run.values else self.run.explain(ref).value
        return Cell(round(float(value), self.decimals), role, ref)  # type: ignore[arg-type]

    def vector(self, kind: str, place: int) -> list[Cell]:
        return [self.cell(kind, place, k) for k in range(self.run.size)]

    def weights(self, name: str, row: int) -> list[Cell]:
        cells = []
        for column, value in enumerate(self.run.arrays[name][row].tolist()):
            ref = ("weight", 0, name, row, column)
            role = Role.AT_RISK if ref[2:] in self.run.changed else Role.READ if ref in self.read else Role.PLAIN
            cells.append(Cell(value, role, ref))
        return cells

    def fed(self, t: int) -> Cell:
        run = self.run
        return Cell(run.label(run.inputs[t]), Role.AT_RISK if t and run.inputs[t] != run.target[t - 1] else Role.PLAIN)

    def guess(self, t: int) -> Cell:
        if ("z", t) not in self.done:
            return Cell("", Role.PENDING)
        word = self.run.guess(t)
        return Cell(self.run.label(word), Role.CHOSEN if word == self.run.target[t] else Role.WRONG)
