"""A corpus: the lines' counts are pooled, and the score is not the mean of the lines' scores."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tui_nlp.engines.evaluation import bleu
from tui_nlp.language import subscript
from tui_nlp.lessons.bleu import say
from tui_nlp.lessons.bleu.corpus import Corpus, Pool
from tui_nlp.lessons.bleu.run import WALKS, idle_under
from tui_nlp.lessons.bleu.walks.walk import figures, score_sheet
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost, Report, Run
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Bars, Cell, Column, Extra, Lazy, Note, Ref, Role, Row, Table

ONE_BY_ONE = 8  # lines; after these, each step doubles the pool


def line_texts(corpus: Corpus, line: int) -> Note:
    texts = [corpus.counted.sides[side][line - 1][:300] for side in (0, 1)]
    cells = [Cell(say("corpus.text", side=say(f"side.{side}"), text=text)) for side, text in enumerate(texts)]
    return Note("", cells, width=130, height=2)


def line_decision(corpus: Corpus, index: int, line: int) -> Decision:
    kept = int(corpus.kept[line - 1])
    options = [
        Option(say(f"choice.weight_{w}"), Fork(index, "weight", (line,), w), chosen=kept == w, best=w == 1)
        for w in (1, 0)
    ]
    return Decision(say("choice.line", line=line), options)


class CorpusRun(Run):
    forks_depend_on_history = False

    def __init__(self, corpus: Corpus) -> None:
        self.corpus, self.heading = corpus, say("heading.corpus", count=corpus.size)
        self.idle_settings = idle_under("bleu", corpus.metric)
        stops = [*range(1, ONE_BY_ONE), *(ONE_BY_ONE << power for power in range(corpus.size.bit_length()))]
        self.stops = [*(stop for stop in stops if stop < corpus.size), corpus.size]

    def __len__(self) -> int:
        return len(self.stops) + 2

    def phases(self) -> Sequence[int]:
        return (0, len(self) - 2, len(self) - 1)

    def _pool(self, index: int) -> Pool:
        return Pool(self.corpus, self.stops[min(index, len(self.stops) - 1)])

    def _lines(self, stop: int, active: bool) -> Table:
        counted, order = self.corpus.counted, self.corpus.whole.order

        def row(line: int) -> list[Cell]:
            if line >= stop:
                return [Cell("", Role.PENDING)] * (order + 1)
            role = Role.READ if active and line == stop - 1 else Role.PLAIN
            role = role if self.corpus.kept[line] else Role.WRONG
            counts, prefix = counted.rows[line], ("line", line + 1, "bleu")
            cells = [
                Cell(f"{counts[n]}/{counts[order + n]}", role, (*prefix, "precision", n + 1)) for n in range(order)
            ]
            return [*cells, Cell(round(counted.scores["bleu"].item(line), 1), Role.MUTED, (*prefix, "score"))]

        columns = [*(Cell(f"p{subscript(n + 1)}") for n in range(order)), Cell("BLEU")]
        labels = Lazy(self.corpus.size, lambda line: Cell(str(line + 1)))
        return Table(say("title.lines"), columns, labels, Lazy(self.corpus.size, row), (stop - 1, 0), width=5)

    def _sheet(self, pool: Pool) -> Bars:
        facts = [*(pool.fact("precision", n + 1) for n in range(pool.order)), pool.fact("mean"), pool.fact("penalty")]
        bars = [*(figures(fact, Role.PLAIN) for fact in facts), figures(pool.fact("score"), Role.ACTIVE, 100)]
        width = 2 * len(str(self.corpus.whole.row[-2])) + 1
        return score_sheet(say("title.pooled"), bars, len(bars) - 1, width)

    def _board(self, role: Role) -> Bars:
        bars = [figures(fact, role, WALKS[metric].scale) for metric, fact in self.corpus.board().items()]
        return score_sheet(say("title.board"), bars, exact_width=0)

    def step(self, index: int) -> Step:
        corpus, pool = self.corpus, self._pool(index)
        stop, anchor = self.stops[min(index, len(self.stops) - 1)], Anchor(bleu.bleu, "score", pool.scored)
        if index == len(self) - 1:
            signature = Note(say("title.settings"), [Cell(corpus.signature)], width=76)
            picture = Column(Row(self._board(Role.PLAIN), self._sheet(pool)), signature)
            return Step(picture, say("corpus.board"), pool.fact("score"), anchor)
        pooling = index < len(self.stops)
        picture = Column(
            Row(self._lines(stop, pooling), self._sheet(pool), Extra(self._board(Role.PENDING))),
            line_texts(corpus, stop),
        )
        if not pooling:
            zeros = int((corpus.counted.scores["bleu"][corpus.kept] == 0).sum())
            narration = say("corpus.average", score=pool.value("score"), zeros=zeros, count=len(pool.lines))
            return Step(picture, narration, corpus.fact("average", "bleu"), anchor)
        first = self.stops[index - 1] + 1 if index else 1
        own, kept = corpus.counted.scores["bleu"].item(stop - 1), corpus.kept[stop - 1]
        key = "many" if first < stop else "dropped" if not kept else "first" if not index else "line" if own else "zero"
        narration = say(f"corpus.{key}", first=first, line=stop, own=own, score=pool.value("score"))
        decision = line_decision(corpus, index, stop)
        return Step(picture, narration, pool.fact("score"), anchor, decision, link=corpus.link(stop - 1))

    def explain(self, ref: Ref) -> Fact:
        return self.corpus.explain(ref)

    def result(self) -> dict[str, Any]:
        return self.corpus.result()

    def report(self) -> Report:
        return self.corpus.report()

    def cost(self, original: CorpusRun, index: int) -> Cost:
        before, now = (run._pool(index) for run in (original, self))
        sheets = (
            self._sheet(pool)._replace(title=say(key)) for pool, key in ((before, "fork.before"), (now, "fork.after"))
        )
        return Cost(say("fork.cost", name="BLEU", before=before.value("score"), now=now.value("score")), Row(*sheets))
