"""The pictures of a race. Contestants keep their colour, and classes theirs."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from rich.cells import cell_len

from tui_nlp.language import Text
from tui_nlp.lessons.bert import say
from tui_nlp.lessons.bert.guesses import share
from tui_nlp.lessons.bert.tuning.race import Race
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.views import Bar, Bars, Box, Cell, Curve, Diagram, Lazy, Ref, Role, Series, Table, Wire

ROLES = {"scratch": Role.AT_RISK, "frozen": Role.READ, "tuned": Role.ACTIVE, "real": Role.CHOSEN}
TEXT_ROOM = 30


def name_of(contestant: str) -> Text:
    return say(f"contestant.{contestant}")


class Pictures:
    def __init__(self, race: Race, explain: Callable[[Ref], Fact]) -> None:
        self.race, self.task, self.explain = race, race.task, explain

    def label(self, number: int, role: Role = Role.PLAIN) -> Cell:
        return Cell(short(self.task.classes[number], 12) if number >= 0 else "?", role, tint=number)

    def labelled(self) -> Table:
        """In two columns."""
        examples, half = self.task.labelled, (len(self.task.labelled) + 1) // 2

        room = 35 - min(max(map(cell_len, self.task.classes)), 12)

        def pair(at: int) -> list[Cell]:
            if at >= len(examples):
                return [Cell(), Cell()]
            label = int(self.race.labels[at])
            return [
                self.label(label, Role.PLAIN if label == examples[at].label else Role.WRONG),
                Cell(short(examples[at].text, room)),
            ]

        rows = Lazy(half, lambda row: [*pair(row), *pair(half + row)])
        return Table(say("title.labelled", count=len(examples)), (), (), rows, align="l", least_rows=12)

    def ways(self) -> Diagram:
        """Each contestant's body and head: what it starts from, and whether it learns."""
        boxes, wires = list[Box](), list[Wire]()
        for row, name in enumerate(self.race.names):
            learns = name in ("scratch", "tuned")
            body = Cell(say("way.learns" if learns else "way.fixed"), Role.ACTIVE if learns else Role.READ)
            boxes += [
                Box([Cell(name_of(name))], row, 0),
                Box([Cell(say(f"way.{name}"))], row, 1, body),
                Box([Cell(say("way.head"))], row, 2, Cell(say("way.learns"), Role.ACTIVE)),
                Box([Cell(say("way.class"), Role.MUTED)], row, 3),
            ]
            wires += [Wire(len(boxes) - 3, len(boxes) - 2), Wire(len(boxes) - 2, len(boxes) - 1)]
        return Diagram("", boxes, wires)

    def value(self, *ref: str | int) -> float:
        value = self.explain(ref).value
        assert isinstance(value, float)
        return value

    def figure(self, *ref: str | int) -> Cell:
        value = self.explain(ref).value
        return Cell(f"{value:.0%}" if isinstance(value, float) else "–", ref=ref)

    def series(self, name: str, number: int, label: Text, role: Role) -> Series:
        rounds = range(number + 1)
        right = [self.value("right", name, at, "held_out") for at in rounds]
        return Series(label, [*map(self.race.updates_by, rounds)], right, role)

    def plot(self, series: Sequence[Series]) -> Curve:
        title = say("title.race", count=len(self.race.followed))
        return Curve(title, series, (0, self.race.updates), (0, 1), say("axis.updates"), height=8, last_values=False)

    def curve(self, number: int) -> Curve:
        return self.plot([self.series(name, number, say(f"brief.{name}"), ROLES[name]) for name in self.race.names])

    def standing(self, number: int) -> Table:
        parts = ("labelled", "held_out")
        rows = [[self.figure("right", name, number, part) for part in parts] for name in self.race.names]
        columns = [Cell(say(f"column.{part}")) for part in parts]
        return Table(say("title.right"), columns, self._names(), rows, least_rows=len(rows))

    def texts(self, number: int) -> Table:
        """The chance that each contestant gives to the right class of each held-out text."""
        race = self.race

        def row(at: int) -> list[Cell]:
            example, refs = self.task.held_out[race.followed[at]], [("sure", name, number, at) for name in race.names]
            chances = [Cell(round(self.value(*ref), 2), ref=ref) for ref in refs]
            return [Cell(short(example.text, TEXT_ROOM)), self.label(example.label), *chances]

        columns = [Cell(say("title.sure")), Cell(), *(Cell(say(f"brief.{name}")) for name in race.names)]
        return Table("", columns, (), Lazy(len(race.followed), row), align="llr", heat=(0, 1), least_rows=3)

    def reading(self, title: Text, answers: Sequence[tuple[int, float]], gold: int | None) -> Bars:
        """Each contestant's class for one text, and its chance."""
        bars = []
        for name, (label, chance) in zip(self.race.names, answers, strict=True):
            verdict = Role.PLAIN if gold is None else Role.CHOSEN if label == gold else Role.WRONG
            bars.append(
                Bar([Cell(name_of(name)), self.label(label, verdict), share(chance, ("says", name))], chance, verdict)
            )
        return Bars(title, bars, ("", say("column.says"), "P"), 1, note_width=0)

    def verdict(self) -> Bars:
        bars = []
        for name in (*self.race.names, "majority"):
            ref = ("final", name, "all")
            cells = [
                Cell(name_of(name)),
                self.figure(*ref),
                Cell(f"±{self.value('margin', name):.0%}", Role.MUTED, ("margin", name)),
            ]
            bars.append(Bar(cells, self.value(*ref), ROLES.get(name, Role.MUTED)))
        return Bars(say("title.verdict", count=len(self.race.gold)), bars, maximum=1, note_width=0)

    def details(self, counts: Sequence[int]) -> Table:
        """Accuracy on texts with and without new words, and each contestant text by text against scratch."""
        parts, duel = ("familiar", "novel"), ("wins", "losses", "p_value")

        def against(name: str, part: str) -> Cell:
            if name == "scratch":
                return Cell()
            ref = ("duel", name, part)
            return share(self.value(*ref), ref) if part == "p_value" else Cell(str(self.explain(ref).value), ref=ref)

        rows = [
            [*(self.figure("final", name, part) for part in parts), *(against(name, part) for part in duel)]
            for name in self.race.names
        ]
        columns = [Cell(say(f"column.{part}", count=count)) for part, count in zip(parts, counts, strict=True)]
        columns += [Cell(say(f"column.{part}")) for part in duel]
        return Table(say("title.details"), columns, self._names(), rows, least_rows=len(rows))

    def _names(self) -> list[Cell]:
        return [Cell(name_of(name)) for name in self.race.names]

    def means(self) -> Bars:
        bars = [
            Bar([Cell(name_of(name)), self.figure("mean", name)], self.value("mean", name), ROLES[name])
            for name in self.race.names
        ]
        return Bars(say("title.means"), bars, maximum=1, note_width=0)

    def by_seed(self, seeds: Sequence[int]) -> Table:
        rows = [[self.figure("seeded", name, at) for at in range(len(seeds))] for name in self.race.names]
        return Table(say("title.seeds"), [Cell(str(seed)) for seed in seeds], self._names(), rows, least_rows=len(rows))
