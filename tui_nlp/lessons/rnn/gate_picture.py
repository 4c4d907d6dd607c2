"""The picture of a network done by hand: its diagram, and beside it the weights, bars and a table over time."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from tui_nlp.engines.neural.recurrent import GATES
from tui_nlp.language import subscript
from tui_nlp.lessons.rnn import say
from tui_nlp.lessons.rnn.diagrams import Chain, Inside, named
from tui_nlp.lessons.rnn.facts import QUANTITIES, SIGMOID_GATES, Place, rule_of
from tui_nlp.steps.formula import Fact, Term, terms_of
from tui_nlp.steps.views import (
    Arrow,
    Bar,
    Bars,
    Cell,
    Column,
    Extra,
    Lazy,
    Note,
    Picture,
    Role,
    Row,
    Table,
)

if TYPE_CHECKING:
    from tui_nlp.lessons.rnn.gate_run import GateRun

MOST_STACKED = 5  # positions at which two runs still fit one above the other
PLACES = 3  # significant figures
SIDE_ROWS = 9  # of weights and bars together, beside the chain


class Scene:
    def __init__(self, run: GateRun, index: int, fact: Fact | None, asking: bool = False) -> None:
        """While practice is `asking`, the number of this step is not yet there."""
        self.run, self.index, self.kind, self.asking = run, index, run.stack.kind, asking
        self.read = {term.ref for term in terms_of(fact.expression)} if fact else set()
        ref: Any = run.refs[min(max(index - 1, 0), len(run.refs) - 1)]
        self.row_kind, self.backwards = ref[0], ref[0] == "gradient"
        self.at = Place(0, 0, 0, ref[1]) if self.backwards else Place(*ref[1:5])
        self.name, self.unit = ref[-2:]
        self.working = 0 < index < len(run) - 1

    def picture(self) -> Picture:
        run = self.run
        if self.kind != "rnn" and run.single and not self.backwards:
            return self._one_cell()
        chain, more = Chain(self).diagram(), (self.unrolled(), self.equations())
        if not run.single:
            return Column(chain, self.weights(), Extra(Row(*more)))
        if self.asking:
            return Row(chain, self.weights())
        if self.backwards and run.length + len(GATES[self.kind]) * run.stack.width > SIDE_ROWS:
            return Column(Row(chain, self.gradient_bars()), Extra(Row(*more, self.weights())))
        side = Column(self.weights(), self.gradient_bars() if self.backwards else self.shares())
        return Column(Row(chain, side), Extra(Row(*more)))

    def _one_cell(self) -> Picture:
        more = Extra(Row(self.unrolled(), Column(self.gate_bars(), self.equations())))
        if self.run.stack.width * self.run.arrays["x"].shape[1] > 1:  # its weights need the whole height
            return Column(Row(Inside(self).diagram(), self.weights()), more)
        return Column(Inside(self).diagram(), Row(self.weights_by_gate(), self.memories()), more)

    def cell(self, term: Term) -> Cell:
        assert term.ref is not None
        due = self.run.step_of.get(term.ref, 0)
        if due > self.index - self.asking:
            return Cell(0, Role.PENDING)
        role = Role.ACTIVE if 0 < due == self.index else Role.READ if term.ref in self.read else Role.PLAIN
        role = Role.AT_RISK if role is Role.PLAIN and term.ref[2:] in self.run.changed else role
        assert isinstance(term.value, float)
        return Cell(float(f"{term.value:.{PLACES - (abs(term.value) < 0.01)}g}"), role, term.ref)

    def vector(self, at: Place, name: str) -> list[Cell]:
        return [self.cell(self.run.unit(at, name, unit)) for unit in range(self.run.stack.width)]

    def inputs(self, t: int) -> list[Cell]:
        return [self.cell(self.run.term("weight", 0, "x", t, n)) for n in range(self.run.arrays["x"].shape[1])]

    def finds(self, at: Place, name: str) -> bool:
        """Whether this step is the one that finds a quantity, or going backwards its gradient."""
        return self.working and (at, name) == (self.at, self.name)

    def unrolled(self) -> Table:
        run, units, size = self.run, range(self.run.stack.width), self.run.arrays["x"].shape[1]
        rows = [("x", 0, 0, "x", n) for n in range(size)]
        cells = dict.fromkeys((at.layer, at.way) for at in run.places)
        rows += [("unit", *cell, name, unit) for cell in cells for name in run.quantities for unit in units]
        rows += [("gradient", 0, 0, name, unit) for name in run.memories * run.single for unit in units]

        def entry(row: int, t: int) -> Cell:
            kind, layer, way, name, unit = rows[row]
            if kind == "x":
                return self.cell(run.term("weight", 0, "x", t, unit))
            return self.cell(
                run.unit(Place(0, layer, way, t), name, unit) if kind == "unit" else run.gradient(t, name, unit)
            )

        def label(kind: str, layer: int, way: int, name: str, unit: int) -> Cell:
            if kind == "x":
                return Cell("x" + f"[{unit + 1}]" * (size > 1))
            return Cell("∂L/∂" * (kind == "gradient") + run.cell_name(layer, way) + name + run.index(unit))

        active = rows.index((self.row_kind, self.at.layer, self.at.way, self.name, self.unit))

        def arrows(t: int) -> list[Arrow]:
            """What is carried from each step to the next."""
            found = []
            for row, (kind, layer, way, name, unit) in enumerate(rows if t else ()):
                if kind == "unit" and name in run.memories and not way:
                    live = (
                        not self.backwards and t == self.at.t and ("unit", 0, layer, 0, t - 1, name, unit) in self.read
                    )
                    found += (
                        [Arrow(row, active, Role.READ)]
                        if live
                        else [Arrow(row, row, Role.MUTED)] * (t != self.at.t or run.stack.width == 1)
                    )
            return found

        columns = [Cell(run.words[t][:16] if run.words else f"t={t + 1}") for t in range(run.length)]
        table = [Lazy(len(columns), partial(entry, row)) for row in range(len(rows))]
        labels, focus = [label(*row) for row in rows], (active, self.at.t)
        return Table(say("title.table"), columns, labels, table, focus, 7, arrows=arrows, least_rows=len(rows))

    def weights(self) -> Table:
        run, at, width = self.run, self.at, self.run.stack.width
        sizes = {"W": len(run.inputs(at)), "U": width}
        headings = [letter * (n == 0) for letter, size in sizes.items() for n in range(size)]
        units = [(gate, unit) for gate in GATES[self.kind] for unit in range(width)]
        rows = [
            [self.cell(run.weight(at, letter, gate, unit, n)) for letter, size in sizes.items() for n in range(size)]
            + [self.cell(run.bias(at, gate, unit))]
            for gate, unit in units
        ]
        labels = [Cell(gate + run.index(unit)) for gate, unit in units]
        focus = units.index((self.name, self.unit)) if (self.name, self.unit) in units else 0
        title = say("title.weights", cell=run.cell_name(at.layer, at.way))
        return Table(title, [*map(Cell, [*headings, "b"])], labels, rows, (focus, 0), 4, least_rows=len(rows))

    def weights_by_gate(self) -> Table:
        """Of a cell with one unit and one input, on their side."""
        table = self.weights()
        rows = [*map(list, zip(*table.rows, strict=True))]
        return Table("", table.labels, table.columns, rows, width=4)

    def memories(self) -> Table:
        run, names = self.run, self.run.memories[::-1]
        columns = [Cell(run.word(t)) for t in range(run.length)]
        rows = [[self.vector(at, name)[0] for at in run.places] for name in names]
        labels = [Cell(named(name)) for name in names]
        return Table("", columns, labels, rows, (0, self.at.t), 7)

    def shares(self) -> Bars:
        """What the input, the memory and the bias each bring to one unit of a plain RNN."""
        run, bars = self.run, []
        facts = {part: run.explain(("part", self.at.t, part, self.unit)) for part in ("input", "memory", "bias")}
        for part, fact in facts.items():
            figure = self.cell(fact.term()) if self.index else Cell("·", Role.PENDING)
            bars.append(bar_of([Cell(say(f"part.{part}")), figure]))
        title = say("title.shares", name=run.symbol(self.at, "h", self.unit))
        return Bars(title, bars, widths=(6, 6), note_width=0)

    def gate_bars(self) -> Bars:
        bars, gates = [], [name for name in self.run.quantities if name in SIGMOID_GATES]
        for name in gates:
            for unit in range(self.run.stack.width):
                term = self.run.unit(self.at, name, unit)
                cells = [Cell(term.name), Cell(say(f"gate.{name}"), Role.MUTED), self.cell(term)]
                bars.append(bar_of(cells))
        title = say("title.gates", word=self.run.word(self.at.t))
        return Bars(title, bars, maximum=1, widths=(2, 6, 7), height=len(bars), note_width=0)

    def gradient_bars(self) -> Bars:
        run, lengths, bars = self.run, self.run.lengths(), []
        for t, length in enumerate(lengths):
            known = run.step_of["gradient", t, run.memories[-1], run.stack.width - 1] <= self.index
            figure = Cell(float(f"{length:.{PLACES}g}"), ref=("length", t)) if known else Cell("", Role.PENDING)
            bars.append(bar_of([Cell(run.words[t][:6] if run.words else f"t={t + 1}"), figure]))
        title = say("title.fading", name=run.memories[-1])
        return Bars(
            title,
            bars,
            maximum=max(lengths) or 1,
            focus=self.at.t,
            widths=(6, 7),
            height=min(run.length, 11),
            note_width=0,
        )

    def equations(self) -> Note:
        t, before = subscript(self.at.t + 1), subscript(self.at.before.t + 1)
        working = self.name if self.working and not self.backwards else ""
        lines = [
            Cell(f"{name}{t} = {rule_of(self.kind, name, t, before)}", Role.ACTIVE if name == working else Role.MUTED)
            for name in QUANTITIES[self.kind]
        ]
        for name in self.run.memories * self.run.single:
            rule = say("rule.back", name=name, rule=say(f"rule.back_{self.kind if name == 'h' else name}"))
            lit = self.backwards and self.finds(self.at, name)
            lines.append(Cell(rule, Role.ACTIVE if lit else Role.MUTED))
        return Note(say("title.equations"), lines, 48, len(lines))


def both_runs(original: GateRun, fork: GateRun) -> Picture:
    """What each carries forwards, and the gradient that comes back along it, on one scale."""
    longest, panels = max(*original.lengths(), *fork.lengths()) or 1, []
    for run, title in ((original, "original"), (fork, "fork")):
        scene, name = Scene(run, len(run) - 1, None), run.memories[-1]
        fading, bars = scene.gradient_bars(), []
        for at, bar in zip(run.places, fading.bars, strict=True):
            cells = [bar.cells[0], scene.vector(at, name)[0], bar.cells[1]]
            bars.append(bar._replace(cells=cells if run is fork else [cell._replace(ref=None) for cell in cells]))
        columns = ("", name + run.index(0), say("title.gradient"))
        panels.append(Bars(say(f"title.{title}"), bars, columns, longest, note_width=0))
    return Column(*panels) if fork.length <= MOST_STACKED else Row(*panels)


def bar_of(cells: list[Cell]) -> Bar:
    """As long as its last cell says."""
    value, role = cells[-1].content, cells[-1].role
    cells = [*cells[:-1], Cell("·", role)] if role is Role.PENDING else cells
    return Bar(cells, value if isinstance(value, float) else 0, Role.PLAIN if role is Role.PENDING else role)
