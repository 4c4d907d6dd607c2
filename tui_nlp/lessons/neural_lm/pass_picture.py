"""One prediction as a picture: the network from the context to the probabilities, over its three matrices."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tui_nlp.language import Text, subscript
from tui_nlp.lessons.live.wiring import Wiring
from tui_nlp.lessons.neural_lm import say
from tui_nlp.steps.views import Bar, Bars, Box, Cell, Column, Diagram, Extra, Lazy, Note, Picture, Ref, Role, Row, Table

if TYPE_CHECKING:
    from tui_nlp.lessons.neural_lm.pass_run import PassRun

TALLEST = 6  # numbers of a layer that are drawn
LAYERS = ("context", "e", "h", "z", "next", "p", "error")  # the columns
MORE = Cell("…", Role.MUTED)
# The stages that read what a stage has found.
READERS: dict[str, tuple[str, ...]] = {"e": ("h",), "h": ("z",), "z": ("total",)}


class Sheet(Wiring):
    def __init__(self, run: PassRun, index: int) -> None:
        super().__init__()
        self.run, self.index, self.found = run, index, run.found
        self.stage, self.item = run.moments[index]

    def picture(self) -> Picture:
        weights = Row(self.embeddings(), self.hidden_weights(), self.output_weights())
        return Column(self.network(), weights, Extra(Row(self.scores(), self.equations())))

    def with_more_digits(self) -> Picture:
        """For working on from the scores by hand."""
        return Column(self.network(), self.scores())

    def number(self, stage: str, item: int) -> Cell:
        run = self.run
        step = item // run.size if stage == "e" else item
        readers = READERS.get(stage, ())
        if item == run.target:
            readers += {"z": ("p",), "p": ("loss", "error")}.get(stage, ())
        role = Role.READ if self.stage in readers else Role.PLAIN
        role = Role.ACTIVE if (self.stage, self.item) == (stage, step) else role
        role = Role.PENDING if run.step_of(stage, step) > self.index else role
        value = getattr(self.found, stage.replace("error", "errors"))[item]
        return _figure(value, role, (stage, 0, 0, item))

    def given(self, name: str, *place: int, read: bool = False) -> Cell:
        role = Role.AT_RISK if (name, *place) in self.run.changed else Role.READ if read else Role.PLAIN
        return _figure(self.run.arrays[name][place], role, ("weight", 0, name, *place))

    def outcome(self, word: int) -> Cell:
        return Cell(self.run.outcomes[word][:10], Role.CHOSEN if word == self.run.target else Role.PLAIN)

    def network(self) -> Diagram:
        """A layer too tall to draw shows its first numbers: of e, the first of each word."""
        run = self.run
        each = min(run.size, max(TALLEST // len(run.context), 1))
        inputs = [slot * run.size + n for slot in range(len(run.context)) for n in range(each)]
        units, words = _some(range(len(self.found.h))), _some(run.order)
        self._context(inputs)
        self._layer("e", inputs, len(self.found.e))
        self._layer("h", units, len(self.found.h))
        self._layer("z", words, len(self.found.z))
        self._connect("e", inputs, "h", units, "W")
        self._connect("h", units, "z", words, "U")
        more = [MORE] * (len(words) < len(run.order))
        self.box("next", Box([*map(self.outcome, words), *more], 1, LAYERS.index("next")))
        for stage, gauge in (("p", 7), ("error", 0)):
            cells = [*(self.number(stage, word) for word in words), *more]
            label = self._label("P" if gauge else "P − y", stage)
            self.box(stage, Box(cells, 1, LAYERS.index(stage), label, gauge=gauge))
        for column, layer in enumerate(LAYERS[:-1]):
            self.box(("name", layer), Box([Cell(say(f"layer.{layer}"), Role.MUTED)], 0, column))
        focus = {"start": "e", "total": "z", "loss": "p"}.get(self.stage, self.stage)
        return self.drawn("", focus, 4, spaced=len(self.found.z) <= TALLEST)

    def _label(self, text: str, stage: str) -> Cell:
        return Cell(text, Role.ACTIVE if self.stage == stage else Role.PLAIN)

    def _context(self, inputs: Sequence[int]) -> None:
        run, cells = self.run, []
        for place, n in enumerate(inputs):
            slot, column = divmod(n, run.size)
            role = Role.AT_RISK if slot in run.swapped else Role.PLAIN
            cells.append(Cell("") if column else Cell(run.words[run.context[slot]][:8], role, tint=slot))
            lit = Role.READ if (self.stage, self.item) == ("e", slot) else Role.MUTED
            self.wire("context", "e", lit, "-|-", "E" * (not place), (place - column, place))
        self.box("context", Box(cells, 1, 0))

    def _layer(self, stage: str, items: Sequence[int], size: int) -> None:
        cells = [self.number(stage, item) for item in items]
        if stage == "e":
            cells = [cell._replace(tint=n // self.run.size) for cell, n in zip(cells, items, strict=True)]
        elif len(items) < size:
            cells.append(MORE)
        label = self._label(stage if len(items) == size else f"{stage} ({size})", stage)
        self.box(stage, Box(cells, 1, LAYERS.index(stage), label))

    def _connect(self, source: str, sources: Sequence[int], target: str, targets: Sequence[int], matrix: str) -> None:
        """Every number of one layer reaches every number of the next, along one shared line."""
        for end, item in enumerate(targets):
            lit = (self.stage, self.item) == (target, item)
            for start in range(len(sources) if lit or not end else 1):
                role, label = Role.READ if lit else Role.MUTED, matrix * (not start and not end)
                self.wire(source, target, role, "-|-", label, (start, end))

    def embeddings(self) -> Table:
        run, count = self.run, len(self.run.words)
        slot = self.item if self.stage == "e" else 0 if self.stage == "start" else len(run.context) - 1
        word = run.context[slot]

        def row(at: int) -> list[Cell]:
            return [self.given("E", at, n, read=self.stage == "e" and at == word) for n in range(run.size)]

        def label(at: int) -> Cell:
            return Cell(run.words[at][:10], tint=run.context.index(at) if at in run.context else None)

        return Table(say("title.embeddings"), (), Lazy(count, label), Lazy(count, row), (word, 0), least_rows=4)

    def hidden_weights(self) -> Table:
        run, inputs, units = self.run, range(len(self.found.e)), len(self.found.h)

        def row(unit: int) -> Sequence[Cell]:
            read = (self.stage, self.item) == ("h", unit)
            return Lazy(
                len(inputs) + 1,
                lambda n: self.given("W", unit, n, read=read) if n in inputs else self.given("b", unit, read=read),
            )

        columns = [*(Cell(f"e{subscript(n + 1)}", tint=n // run.size) for n in inputs), Cell("b")]
        labels = [Cell(f"h{subscript(unit + 1)}") for unit in range(units)]
        focus, width = (self.item * (self.stage == "h"), 0), 4 + (len(inputs) > TALLEST)
        return Table(say("title.hidden"), columns, labels, Lazy(units, row), focus, width)

    def output_weights(self) -> Table:
        run, units, count = self.run, len(self.found.h), len(self.run.order)
        biased = bool(run.arrays["c"].any())

        def row(place: int) -> Sequence[Cell]:
            word = run.order[place]
            read = (self.stage, self.item) == ("z", word)
            return Lazy(
                units + biased,
                lambda n: self.given("U", word, n, read=read) if n < units else self.given("c", word, read=read),
            )

        labels = Lazy(count, lambda place: Cell(run.outcomes[run.order[place]][:10]))
        focus, width = (run.order.index(self.item) if self.stage == "z" else 0, 0), 5 * (units > TALLEST)
        title = say("title.output", names="U, c" if biased else "U")
        return Table(title, (), labels, Lazy(count, row), focus, width, least_rows=4)

    def scores(self) -> Bars:
        run = self.run

        def bar(place: int) -> Bar:
            word = run.order[place]
            label, cells = self.outcome(word), [self.number(stage, word) for stage in ("z", "p")]
            value = float(self.found.p[word]) * (cells[1].role is not Role.PENDING)
            exact = (float(self.found.z[word]), value)
            cells = [
                cell._replace(content="·" if cell.role is Role.PENDING else figure)
                for cell, figure in zip(cells, exact, strict=True)
            ]
            return Bar([label, *cells], value, label.role)

        count = len(run.order)
        return Bars(say("title.scores"), Lazy(count, bar), ["", "z", "P"], 1.0, 0, (6, 7, 8), min(count, 12), 0)

    def equations(self) -> Note:
        rules: dict[str, Text] = {
            "e": say("rule.joined"),
            "h": f"h = {self.run.activation.replace('relu', 'ReLU')}(W e + b)",
            "z": "z = U h + c" if self.run.arrays["c"].any() else "z = U h",
            "p": "P = exp(z) / Σ exp(z)",
            "loss": f"L = −ln P({self.run.outcomes[self.run.target][:10]})",
            "error": "∂L/∂z = P − y",
        }
        now = self.stage.replace("total", "p")
        lines = [Cell(rule, Role.ACTIVE if stage == now else Role.MUTED) for stage, rule in rules.items()]
        return Note(say("title.equations"), lines, 32, len(lines))


def _some(items: Sequence[int]) -> Sequence[int]:
    return items if len(items) <= TALLEST else items[: TALLEST - 1]


def _figure(value: float, role: Role, ref: Ref) -> Cell:
    """Short, so that a row of them fits. "Why" gives every digit."""
    return Cell(float(f"{value:.3g}") if abs(value) >= 1 else round(float(value), 2), role, ref)
