"""The unrolled network as a table over time, with its weights, its gates as bars, and one cell as a graph."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from tui_nlp.engines.neural.recurrent import GATES
from tui_nlp.language import format_number, subscript
from tui_nlp.lessons.rnn import say
from tui_nlp.lessons.rnn.facts import QUANTITIES, SIGMOID_GATES, Place, rule_of
from tui_nlp.steps.formula import Fact, Term, terms_of
from tui_nlp.steps.views import (
    Arrow,
    Bar,
    Bars,
    Cell,
    Column,
    Edge,
    Extra,
    Graph,
    Lazy,
    Node,
    Note,
    Picture,
    Role,
    Row,
    Table,
)

if TYPE_CHECKING:
    from tui_nlp.lessons.rnn.gate_run import GateRun

# What each quantity reads. Capitals are from the step before, and x is the input.
WIRING = {
    "rnn": {"h": "xH"},
    "lstm": {"f": "xH", "i": "xH", "g": "xH", "c": "Cfig", "o": "xH", "h": "co"},
    "gru": {"r": "xH", "z": "xH", "n": "xHr", "h": "Hzn"},
}
PLACES = 3  # significant figures


class Scene:
    def __init__(self, run: GateRun, index: int, fact: Fact | None) -> None:
        self.run, self.index, self.kind = run, index, run.stack.kind
        self.read = {term.ref for term in terms_of(fact.expression)} if fact else set()
        ref: Any = run.refs[min(max(index - 1, 0), len(run.refs) - 1)]
        self.row_kind, self.backwards = ref[0], ref[0] == "gradient"
        self.at = Place(0, 0, 0, ref[1]) if self.backwards else Place(*ref[1:5])
        self.name, self.unit = ref[-2:]

    def picture(self) -> Picture:
        if self.backwards and self.index == len(self.run) - 1:
            return Row(self.unrolled(), self.gradient_bars(), Extra(self.weights()))
        top = Row(self.unrolled(), self.weights())
        if not self.run.single:
            return Column(top, Extra(self.equations()))
        bars = self.gradient_bars() if self.backwards else self.gate_bars()
        if self.kind == "rnn":
            return Column(top, Extra(Row(bars, self.equations())), Extra(self.graph()))
        return Column(top, Extra(Row(self.graph(), Column(bars, self.equations()))))

    def cell(self, term: Term) -> Cell:
        assert term.ref is not None
        due = self.run.step_of.get(term.ref, 0)
        if due > self.index:
            return Cell("", Role.PENDING)
        role = Role.ACTIVE if 0 < due == self.index else Role.READ if term.ref in self.read else Role.PLAIN
        role = Role.AT_RISK if role is Role.PLAIN and term.ref[2:] in self.run.changed else role
        assert isinstance(term.value, float)
        return Cell(float(f"{term.value:.{PLACES - (abs(term.value) < 0.01)}g}"), role, term.ref)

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
        return Table(say("title.unrolled"), columns, labels, table, focus, 7, arrows=arrows, least_rows=len(rows))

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

    def gate_bars(self) -> Bars:
        bars, gates = [], [name for name in self.run.quantities if name in SIGMOID_GATES] or ["h"]
        for name in gates:
            for unit in range(self.run.stack.width):
                term = self.run.unit(self.at, name, unit)
                cells = [Cell(term.name), Cell(say(f"gate.{name}"), Role.MUTED), self.cell(term)]
                bars.append(bar_of(cells))
        title = say("title.state" if self.kind == "rnn" else "title.gates", word=self.run.word(self.at.t))
        return Bars(title, bars, maximum=1, widths=(2, 6, 7), height=len(bars), note_width=0)

    def gradient_bars(self) -> Bars:
        run, lengths, bars = self.run, self.run.lengths(), []
        for t, length in enumerate(lengths):
            known = run.step_of["gradient", t, run.memories[-1], run.stack.width - 1] <= self.index
            figure = Cell(float(f"{length:.{PLACES}g}"), ref=("length", t)) if known else Cell("", Role.PENDING)
            bars.append(bar_of([Cell(f"t={t + 1}"), figure]))
        title = say("title.fading", name=run.memories[-1])
        return Bars(
            title,
            bars,
            maximum=max(lengths) or 1,
            focus=self.at.t,
            widths=(4, 7),
            height=min(run.length, 11),
            note_width=0,
        )

    def equations(self) -> Note:
        t, before = subscript(self.at.t + 1), subscript(self.at.before.t + 1)
        working = self.name if 0 < self.index < len(self.run) - 1 and not self.backwards else ""
        lines = [
            Cell(f"{name}{t} = {rule_of(self.kind, name, t, before)}", Role.ACTIVE if name == working else Role.MUTED)
            for name in QUANTITIES[self.kind]
        ]
        return Note(say("title.equations"), lines, 44, len(lines))

    def graph(self) -> Graph:
        run, at, wiring = self.run, self.at, WIRING[self.kind]
        names = ["x", *run.memories.upper(), *wiring]
        inputs = ", ".join(format_number(x, PLACES) for x in run.arrays["x"][at.t])
        nodes = [Node(Cell(run.word(at.t)), Cell(inputs))]
        for name in names[1:]:
            term = run.unit(at.before if name.isupper() else at, name.lower(), self.unit)
            value = self.cell(term)
            nodes.append(Node(Cell(term.name, Role.PLAIN if value.role is Role.PENDING else value.role), value))
        working = self.name if self.index and not self.backwards else ""
        edges = [
            Edge(names.index(source), names.index(name), Role.READ if name == working else Role.MUTED)
            for name, sources in wiring.items()
            for source in sources
        ]
        return Graph(say("title.cell"), nodes, edges, names.index(self.name), 7)


def bar_of(cells: list[Cell]) -> Bar:
    """As long as its last cell says."""
    value, role = cells[-1].content, cells[-1].role
    return Bar(cells, value if isinstance(value, float) else 0, Role.PLAIN if role is Role.PENDING else role)
