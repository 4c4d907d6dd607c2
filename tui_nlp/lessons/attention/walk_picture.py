"""The picture of one cell being computed: its table, the tables that it reads, and bars for its row."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING

from tui_nlp.lessons.attention import say
from tui_nlp.lessons.attention.given import NAMES
from tui_nlp.lessons.attention.sheet import BY_KEY
from tui_nlp.lessons.attention.tables import brief, stage_table, weight_table
from tui_nlp.steps.formula import Term, evaluate, terms_of
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Extra, Picture, Ref, Role, Row, Table, TokenLine, Tokens

if TYPE_CHECKING:
    from tui_nlp.lessons.attention.walk_run import Moment, WalkRun

ROOM, TITLE_WIDTH = 78, 18  # columns of the smallest screen, and of a stage's title
MOST_MAPS, MOST_ROOMY_STAGES = 4, 10
BAR_STAGES = ("scores", "scaled_scores", "weights")
BLANK = Cell("", Role.PENDING)


class Scene:
    """While `asking`, the cell and all after it are blank."""

    def __init__(self, run: WalkRun, index: int, at: Moment, asking: bool) -> None:
        self.run, self.index, self.at, self.asking = run, index, at, asking
        self.sheet, self.stage, self.word = run.sheet, run.sheet.stages[at.name], run.words[at.row]
        self.idle = at.name == "words" or (at.name == "masked" and run.sheet.allowed.all())  # nothing is computed

    def picture(self) -> Picture:
        tables = self._tables()
        if self.asking:
            return _arranged(tables, [], [])
        maps = [self._table("weights", head) for head in range(min(self.run.config.heads, MOST_MAPS))]
        first, *rest = *maps, *(self._table(name, self.at.head) for name in ("output", "queries", "keys", "values"))
        return _arranged(tables, [Extra(self._bars())], [self._route(), Extra(Row(first, *map(Extra, rest)))])

    def _tables(self) -> list[Table]:
        (name, head, row, column), stage, read = self.at, self.stage, self._read()
        tables = [self._table(name, head, (row, column))]
        for source in stage.sources:
            own = (row, 0 if stage.weight or stage.kind in ("score", "blend") else column)
            focus = {"keys": (column, 0), "values": (0, column)}.get(source, own)
            tables.append(self._table(source, None if stage.weight else head, focus, read))
        if stage.weight in NAMES:
            tables.append(weight_table(self.sheet, stage.weight, read, head * stage.table.shape[2] + column))
        if name == "words":
            tables += [weight_table(self.sheet, weight) for weight in list(self.sheet.weights)[:3]]
        return tables

    def _read(self) -> set[Ref | None]:
        sheet, at = self.sheet, self.at
        terms = [] if self.idle else terms_of(sheet.fact(*at).expression)
        if self.stage.kind == "normal":
            terms += sheet.row(self.stage.sources[0], at.row)
        if at.name == "weights":
            terms += [sheet.term("masked", at.head, at.row, key) for key in sheet.seen(at.row)]
        return {term.ref for term in terms}

    def _known(self, name: str, *place: int) -> bool:
        later = self.asking and name == self.at.name and place >= self.at[1:]
        return self.run.step_of(name, *place) <= self.index and not later

    def _role(self, name: str, head: int, row: int, column: int) -> Role:
        if not self._known(name, head, row, column):
            return Role.PENDING
        if (name, head, row, column) == self.at and not self.idle:
            return Role.ACTIVE
        forbidden = name in ("masked", "weights") and self.run.looks.get((row, column)) is False
        return Role.WRONG if forbidden else Role.PLAIN

    def _table(
        self, name: str, head: int | None, focus: tuple[int, int] | None = None, read: Collection[Ref | None] = ()
    ) -> Table:
        role = partial(self._role, name, head or 0)
        return stage_table(self.sheet, name, head, role, read, focus or (self.at.row, 0), exact=self.asking)

    def _route(self) -> Tokens:
        names = self.run.names
        here = names.index(self.at.name)
        roles = [Role.PLAIN] * here + [Role.ACTIVE] + [Role.MUTED] * len(names)
        cells = [Cell(say(f"route.{name}"), role) for name, role in zip(names, roles, strict=False)]
        return Tokens("", [TokenLine(Cell(), cells, here)], compact=len(cells) > MOST_ROOMY_STAGES)

    def _bars(self) -> Bars:
        if self.stage.weight in NAMES:
            return self._products()
        return self._keys() if self.at.name in (*BY_KEY, "output") else self._vector()

    def _products(self) -> Bars:
        bars = []
        for number, (a, b) in enumerate(self.sheet.products(self.stage, *self.at[1:]), 1):
            product = brief(evaluate(a * b))
            bars.append(Bar([Cell(str(number)), _cell(a), _cell(b), Cell(product)], product))
        columns = ("", say("column.input"), NAMES[self.stage.weight], say("column.product"))
        return Bars(say("title.products"), bars, columns, widths=(2, 6, 6, 7), note_width=0)

    def _vector(self) -> Bars:
        terms = enumerate(self.sheet.row(self.at.name, self.at.row))
        bars = [Bar([Cell(str(n + 1)), _cell(t)], brief(t.value)) for n, t in terms if self._known(*self.at[:3], n)]
        return Bars(say("title.vector", word=self.word), bars, widths=(2, 6), height=self.stage.table.shape[2])

    def _keys(self) -> Bars:
        """One query against every key."""
        sheet, (name, head, row, column), bars = self.sheet, self.at, []
        measure = {"masked": "scaled_scores", "output": "weights"}.get(name, name)
        for key, word in enumerate(self.run.words):
            known = {n: sheet.term(n, head, row, key) for n in BAR_STAGES if self._known(n, head, row, key)}
            cells = [Cell(word), *(_cell(known[n]) if n in known else BLANK for n in BAR_STAGES)]
            masked = self._known("masked", head, row, key) and not sheet.allowed[row, key]
            size = brief(known[measure].value) if measure in known and not masked else 0
            role = Role.ACTIVE if key == column and name in BAR_STAGES else Role.PLAIN
            bars.append(Bar(cells, size, role, say("column.masked") if masked else ""))
        table = sheet.stages[measure].table
        maximum = 1.0 if measure == "weights" else float(table.max()) if table.min() >= 0 else 0
        columns = [say(f"column.{n}") for n in ("key", *BAR_STAGES)]
        focus = column if name in BY_KEY else 0
        return Bars(say("title.looks", word=self.word), bars, columns, maximum or None, focus, (4, 6, 6, 6))


def _cell(term: Term) -> Cell:
    return Cell(brief(term.value), ref=term.ref)


def _arranged(tables: Sequence[Table], bars: Sequence[Picture], below: Sequence[Picture]) -> Picture:
    """The tables in one row if they fit the smallest screen, and otherwise in two."""

    def width(table: Table) -> int:
        labels = max(len(text) * (2 - text.isascii()) for text in (str(label.content) for label in table.labels))
        return max(
            labels + 4 + len(table.columns) * (table.width + 2), TITLE_WIDTH * (not isinstance(table.title, str))
        )

    if len(tables) < 3 or sum(map(width, tables)) <= ROOM:
        return Column(Row(*tables), *bars, *below)
    return Column(Row(*tables[:2]), Row(*tables[2:], *bars), *below)
