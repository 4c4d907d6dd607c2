"""The encoder and the decoder as two chains of states, with the attention of the present position between them."""

from __future__ import annotations

from collections.abc import Hashable

from tui_nlp.lessons.live.wiring import Wiring
from tui_nlp.lessons.translate import say
from tui_nlp.lessons.translate.hand_sheet import Sheet
from tui_nlp.steps.views import Box, Cell, Diagram, Role

GUESSES, CONTEXT, WEIGHTS, SCORES, STATES, WORDS, NAMES = range(7)  # the rows, from the top
TINTS = {"h": 0, "s": 1, "c": 2}


class Network(Wiring):
    def __init__(self, sheet: Sheet) -> None:
        super().__init__()
        self.sheet, self.run, self.t = sheet, sheet.run, sheet.t
        self.middle = len(self.run.source)  # the column between the encoder and the decoder

    def diagram(self) -> Diagram:
        self._encoder()
        self._decoder()
        if self.run.design.attends:
            self._attention()
        if "c" in self.run.values:
            self._context()
        phase, place = self.sheet.scene
        if phase in ("score", "alpha"):
            place = int(self.run.values[phase][place].argmax())
        shown = {"start": "h", "loss": "z", "mean": "z"}.get(phase, phase)
        return self.drawn("", (shown, self.t if phase == "mean" else place), self.sheet.width)

    def _role(self, phase: str, place: int) -> Role:
        """Of a wire into what this scene finds."""
        return Role.READ if self.sheet.scene == (phase, place) else Role.MUTED

    def _label(self, kind: str, place: int) -> Cell:
        role = Role.ACTIVE if self.sheet.scene == (kind, place) else Role.PLAIN
        name = self.run.vector_name(kind, place)
        return Cell(say("part.context", name=name) if kind == "c" else name, role, tint=TINTS[kind])

    def _state(self, kind: str, place: int, column: int, word: Cell, before: Hashable) -> None:
        self.box((kind, place), Box(self.sheet.vector(kind, place), STATES, column, self._label(kind, place)))
        self.box((kind, place, "word"), Box([word], WORDS, column))
        self.wire((kind, place, "word"), (kind, place), self._role(kind, place))
        if before:
            self.wire(before, (kind, place), self._role(kind, place))

    def _encoder(self) -> None:
        for i, word in enumerate(self.run.source):
            self._state("h", i, i, Cell(self.run.label(word)), ("h", i - 1) if i else None)
        self.box("encoder", Box([Cell(say("part.encoder"), tint=TINTS["h"])], NAMES, 0, span=self.middle))

    def _decoder(self) -> None:
        run, first = self.run, self.middle + 1
        for t in range(len(run.target)):
            self._state("s", t, first + t, self.sheet.fed(t), run.before(t))
            self.box(("z", t), Box([self.sheet.guess(t)], GUESSES, first + t))
            if run.design.context == "output" and t == self.t:
                self.box("sum", Box([Cell("+")], CONTEXT, first + t))
                self.wire(("s", t), "sum", self._role("z", t))
                self.wire("sum", ("z", t), self._role("z", t))
            else:
                self.wire(("s", t), ("z", t), self._role("z", t))
        self.box("guess", Box([Cell(say("row.guess"), Role.MUTED)], GUESSES, self.middle))
        self.box("decoder", Box([Cell(say("part.decoder"), tint=TINTS["s"])], NAMES, first, span=len(run.target)))

    def _attention(self) -> None:
        sheet, t = self.sheet, self.t
        for i in range(self.middle):
            self.box(("score", i), Box([sheet.cell("score", t, i)], SCORES, i))
            self.box(("alpha", i), Box([sheet.cell("alpha", t, i)], WEIGHTS, i))
        self.box("alpha", Box([Cell("α", Role.MUTED)], WEIGHTS, self.middle))
        self.box("score", Box([Cell(say("part.score"), Role.MUTED)], SCORES, self.middle))
        if self.run.query(t)[0] == "s":  # the encoder's last state stands right under the scores
            self.wire(self.run.query(t), "score", self._role("score", t), "|-")

    def _context(self) -> None:
        run, t, context = self.run, self.t, ("c", self.t)
        self.box(context, Box(self.sheet.vector(*context), CONTEXT, 0, self._label(*context), self.middle, across=True))
        sources = [("alpha", i) for i in range(self.middle)] if run.design.attends else [("h", self.middle - 1)]
        for source in sources:
            self.wire(source, context, self._role(*context), "|-|")
        if run.design.context == "output":
            self.wire(context, "sum", self._role("z", t))
        else:
            self.wire(context, ("s", t), Role.PENDING if ("z", t) in self.sheet.done else self._role("s", t), "-|")
