"""The picture of the run by hand: the network, the attention map, and the working of the present step."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tui_nlp.engines.words.ngram_counts import END
from tui_nlp.language import Text
from tui_nlp.lessons.translate import say
from tui_nlp.lessons.translate.hand_diagram import Network
from tui_nlp.lessons.translate.hand_sheet import Sheet
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Extra, Note, Picture, Role, Row, Table

if TYPE_CHECKING:
    from tui_nlp.lessons.translate.by_hand import HandRun

WORKING_ROWS = 6


def picture(run: HandRun, index: int, asking: bool = False) -> Picture:
    sheet = Sheet(run, index, asking)
    working = _working(sheet)
    working = working._replace(height=WORKING_ROWS - bool(working.columns))
    if asking:
        return Row(Network(sheet).diagram(), working)
    side = Column(_alignment(sheet) if run.design.attends else _chances(sheet), working)
    below = Row(_positions(sheet), _equations(sheet), _embeddings(sheet))
    return Column(Row(Network(sheet).diagram(), side), Extra(below))


def both_decoders(original: HandRun, fork: HandRun) -> Picture:
    """As they end, so that the whole cost shows at once."""
    theirs, ours = (_positions(Sheet(run, len(run) - 1)) for run in (original, fork))
    bars = [bar._replace(cells=[cell._replace(ref=None) for cell in bar.cells]) for bar in theirs.bars]
    return Column(theirs._replace(title=say("title.original"), bars=bars), ours._replace(title=say("title.fork")))


def _alignment(sheet: Sheet) -> Table:
    run = sheet.run
    rows = [[sheet.cell("alpha", t, i) for i in range(len(run.source))] for t in range(len(run.target))]
    columns, labels = (_words(run, side) for side in (run.source, run.target))
    return Table(say("title.attention"), columns, labels, rows, (sheet.t, 0), 6, heat=(0, 1))


def _chances(sheet: Sheet) -> Table:
    run = sheet.run
    rows = [[sheet.cell("p", t, right - END), sheet.cell("loss", t)] for t, right in enumerate(run.target)]
    columns = [Cell("P"), Cell(say("row.loss"))]
    return Table(say("title.right"), columns, _words(run, run.target), rows, (sheet.t, 0), 6)


def _working(sheet: Sheet) -> Table:
    """What this step uses, or finds on its way, that the network does not show."""
    run, (phase, t), sources = sheet.run, sheet.scene, range(len(sheet.run.source))
    if phase == "h":
        return _reading(sheet, run.source[t], "U_enc")
    if phase == "s":
        return _reading(sheet, run.inputs[t], "U_dec")
    if phase == "score" and run.design.bilinear:
        return Table("W", (), (), [sheet.weights("W", row) for row in range(run.size)])
    if phase in ("score", "alpha"):
        rows = [[sheet.cell(kind, t, i) for kind in ("score", "power")] for i in sources]
        return Table(
            say("title.softmax"), [Cell(say("part.score")), Cell("exp")], _words(run, run.source), rows, width=5
        )
    if phase == "c" and run.design.attends:
        rows = [[sheet.cell("share", t, i, k) for k in range(run.size)] for i in sources]
        return Table(say("title.shares"), (), [Cell(f"α {run.vector_name('h', i)}") for i in sources], rows, width=5)
    if phase in ("z", "loss"):
        return _outcomes(sheet)
    if phase == "mean" and run.design.attends:
        rows = [[sheet.cell("loss", place)] for place in range(len(run.target))]
        return Table(say("title.losses"), (), _words(run, run.target), rows)
    return _embeddings(sheet)


def _reading(sheet: Sheet, word: int, matrix: str) -> Table:
    run = sheet.run
    labels = [Cell("e"), *(Cell("" if row else matrix) for row in range(run.size))]
    rows = [sheet.weights("E", word), *(sheet.weights(matrix, row) for row in range(run.size))]
    return Table(say("title.reads", word=run.label(word)), (), labels, rows, least_rows=len(rows))


def _outcomes(sheet: Sheet) -> Table:
    run, t, words = sheet.run, sheet.t, list(range(END, len(sheet.run.words)))
    labels = [Cell(run.label(word), Role.CHOSEN if word == run.target[t] else Role.PLAIN) for word in words]
    if sheet.scene.phase == "loss":
        title, columns = say("title.chances"), ["z", "P"]
        rows = [[sheet.cell(kind, t, word - END) for kind in "zp"] for word in words]
    else:
        title, columns = say("title.scores"), ["e", *[""] * (run.size - 1), "z"]
        rows = [[*sheet.weights("E", word), sheet.cell("z", t, word - END)] for word in words]
    shown = slice(-1 if sheet.asking else None)  # the last column is what is asked for
    headings, focus = [*map(Cell, columns[shown])], (run.target[t] - END, len(columns[shown]) - 1)
    return Table(title, headings, labels, [row[shown] for row in rows], focus, least_rows=5)


def _embeddings(sheet: Sheet) -> Table:
    words = list(range(len(sheet.run.words)))
    rows = [sheet.weights("E", word) for word in words]
    return Table(say("title.embeddings"), (), _words(sheet.run, words), rows, least_rows=6)


def _positions(sheet: Sheet) -> Bars:
    """Each bar is the probability of the right word."""
    run, bars = sheet.run, []
    for t, right in enumerate(run.target):
        chance, guess = sheet.cell("p", t, right - END), sheet.guess(t)
        cells = [sheet.fed(t), guess, Cell(run.label(right)), sheet.cell("loss", t), chance]
        cells = [Cell("·", cell.role) if cell.role is Role.PENDING else cell for cell in cells]
        known = chance.role is not Role.PENDING
        bars.append(Bar(cells, float(run.values["p"][t, right - END]) * known, guess.role if known else Role.PLAIN))
    columns: list[Text] = [*(say(f"row.{name}") for name in ("reads", "guess", "right", "loss")), "P"]
    return Bars(say("title.decoder"), bars, columns, 1, sheet.t, (5, 5, 5, 5, 4), note_width=0)


def _equations(sheet: Sheet) -> Note:
    design = sheet.run.design
    rules = {
        "h": "h = tanh(e + h U_enc)",
        "s": "s = tanh(e + s U_dec + c)" if design.context == "state" else "s = tanh(e + s U_dec)",
        "score": "score = s W h" if design.bilinear else "score = s · h",
        "alpha": "α = softmax(score)",
        "c": "c = Σ α h" if design.attends else f"c = {sheet.run.vector_name(*sheet.run.before(0))}",
        "z": "z = (s + c) · e" if design.context == "output" else "z = s · e",
        "loss": "L = −ln softmax(z)",
    }
    phases = dict.fromkeys(scene.phase for scene in sheet.run.scenes[1:-1])
    lines = [Cell(rules[phase], Role.ACTIVE if phase == sheet.scene.phase else Role.MUTED) for phase in phases]
    return Note(say("title.equations"), lines, 28, len(lines))


def _words(run: HandRun, words: list[int]) -> list[Cell]:
    return [Cell(run.label(word)) for word in words]
