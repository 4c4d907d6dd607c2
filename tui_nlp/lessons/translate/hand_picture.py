"""The encoder, the decoder and the vocabulary, each a table that fills in."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from tui_nlp.engines.words.ngram_counts import END
from tui_nlp.language import Text
from tui_nlp.lessons.translate import say
from tui_nlp.steps.formula import terms_of
from tui_nlp.steps.views import Cell, Column, Extra, Picture, Ref, Role, Row, Table

if TYPE_CHECKING:
    from tui_nlp.lessons.translate.by_hand import HandRun


class Scene(NamedTuple):
    phase: str  # start, mean, or the table that it fills: h, s, score, alpha, c, z or loss
    place: int  # in the source for h, and otherwise in the target


class Sheet:
    """The numbers of a run as they stand at one step."""

    def __init__(self, run: HandRun, index: int, asking: bool) -> None:
        self.run, self.scene, self.asking = run, run.scenes[index], asking
        self.decimals, self.width = (3, 6) if asking else (2, 5)
        self.done = set(run.scenes[: index + 1 - asking])
        self.t = {"start": 0, "h": 0, "mean": len(run.target) - 1}.get(self.scene.phase, self.scene.place)
        focus = None if asking else run.focus(self.scene)
        self.read = {term.ref for term in terms_of(run.explain(focus).expression)} if focus else set()

    def cell(self, kind: str, *place: int) -> Cell:
        ref: Ref = (kind, *place)
        if (kind, place[0]) not in self.done:
            return Cell("", Role.PENDING)
        role = Role.ACTIVE if (kind, place[0]) == self.scene else Role.READ if ref in self.read else Role.PLAIN
        return Cell(round(float(self.run.values[kind][place]), self.decimals), role, ref)

    def weight(self, name: str, row: int, column: int) -> Cell:
        ref = ("weight", 0, name, row, column)
        return Cell(float(self.run.arrays[name][row, column]), Role.READ if ref in self.read else Role.PLAIN, ref)

    def encoder(self) -> Table:
        run, places = self.run, range(len(self.run.source))
        rows = {f"h[{k + 1}]": [self.cell("h", i, k) for i in places] for k in range(run.size)}
        for name, kind in (("score", "score"), ("α", "alpha")) if run.attends else ():
            rows[name] = [self.cell(kind, self.t, i) for i in places]
        columns, focus = [Cell(run.label(word)) for word in run.source], self.scene.place * (self.scene.phase == "h")
        return Table(say("title.encoder"), columns, [*map(Cell, rows)], [*rows.values()], (0, focus), self.width)

    def decoder(self) -> Table:
        run, places = self.run, range(len(self.run.target))
        fed = [Role.PLAIN if not t or run.inputs[t] == run.target[t - 1] else Role.AT_RISK for t in places]
        labels: list[Text] = [say("row.reads"), *(f"{kind}[{k + 1}]" for kind in "sc" for k in range(run.size))]
        rows = [[Cell(run.label(word), role) for word, role in zip(run.inputs, fed, strict=True)]]
        rows += [[self.cell(kind, t, k) for t in places] for kind in "sc" for k in range(run.size)]
        verdicts = [Role.CHOSEN if run.guess(t) == run.target[t] else Role.WRONG for t in places]
        rows.append(
            [Cell(run.label(run.guess(t)), verdicts[t] if ("z", t) in self.done else Role.PENDING) for t in places]
        )
        rows += [[Cell(run.label(word)) for word in run.target], [self.cell("loss", t) for t in places]]
        labels += [say("row.guess"), say("row.right"), "L"]
        columns = [Cell(str(t + 1)) for t in places]
        shown = slice(max(self.t - 1, 0), self.t + 1) if self.asking else slice(None)  # room for one more decimal
        columns, rows, focus = columns[shown], [row[shown] for row in rows], 0 if self.asking else self.t
        return Table(say("title.decoder"), columns, [*map(Cell, labels)], rows, (0, focus), self.width)

    def matrices(self) -> Table:
        size = range(self.run.size)
        places = [(name, row) for name in ("U_enc", "U_dec") for row in size]
        rows = [[self.weight(name, row, column) for column in size] for name, row in places]
        return Table(say("title.weights"), (), [Cell("" if row else name) for name, row in places], rows, least_rows=4)

    def vocabulary(self) -> Table:
        run, words = self.run, range(len(self.run.words))
        rows = [[self.weight("E", word, k) for word in words] for k in range(run.size)]
        rows.append([self.cell("z", self.t, word - END) if word else Cell() for word in words])
        labels = [*(Cell(f"e[{k + 1}]") for k in range(run.size)), Cell("z")]
        return Table(say("title.words"), [Cell(run.label(word)) for word in words], labels, rows, width=self.width)

    def alignment(self) -> Table:
        run = self.run
        rows = [[self.cell("alpha", t, i) for i in range(len(run.source))] for t in range(len(run.target))]
        columns, labels = ([Cell(run.label(word)) for word in side] for side in (run.source, run.target))
        return Table(say("title.map"), columns, labels, rows, width=self.width, heat=(0, 1))


def picture(run: HandRun, index: int, asking: bool = False) -> Picture:
    """While practice is `asking`, the numbers of this step are not yet there."""
    sheet = Sheet(run, index, asking)
    main = Row(Column(Row(sheet.encoder(), sheet.matrices()), sheet.vocabulary()), sheet.decoder())
    return Column(main, Extra(sheet.alignment())) if run.attends else main


def both_decoders(original: HandRun, fork: HandRun, index: int) -> Picture:
    theirs, ours = (Sheet(run, index, False).decoder() for run in (original, fork))
    rows = [[cell._replace(ref=None) for cell in row] for row in theirs.rows]
    return Row(theirs._replace(title=say("title.original"), rows=rows), ours._replace(title=say("title.fork")))
