"""BERTScore of a file: the model reads it a few lines at a time, and the score is the mean of the lines'."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

import numpy as np

from tui_nlp.engines.evaluation import bertscore
from tui_nlp.engines.neural.contextual import Job
from tui_nlp.errors import InputError
from tui_nlp.lessons import bleu
from tui_nlp.lessons.bleu.bertscore import say
from tui_nlp.lessons.bleu.bertscore.matching import Matching
from tui_nlp.lessons.bleu.bertscore.scorer import Scorer
from tui_nlp.lessons.bleu.corpus import Corpus, Counted
from tui_nlp.lessons.bleu.corpus_run import ONE_BY_ONE, line_decision, line_texts
from tui_nlp.lessons.bleu.facts import quantity
from tui_nlp.lessons.bleu.run import idle_under
from tui_nlp.lessons.pretrained.choosing import Chosen
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.run import Cost, Item, Progress, Report, Run
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.training import work_slice
from tui_nlp.steps.views import Cell, Column, Lazy, Note, Point, Role, Row, Scatter, Segment, Table

LINES_A_STEP, LINES_AT_ONCE, MOST_POINTS, MOST_TERMS = 25, 5, 300, 200
NAMES = ("BERTScore", "P", "R")  # in the order of the engine's scores
MOMENTS = (("score",), ("mean", 0), ("mean", 1))


class Reading:
    """`scores` fills in, a row for each of the first `done` lines."""

    def __init__(self, counted: Counted, scorer: Scorer) -> None:
        self.lines = list(zip(*map(scorer.ids, counted.sides), strict=True))
        self.longest = [max(map(len, line)) for line in self.lines]
        self.scores, self.done = np.zeros((len(self.lines), 3)), 0
        self.job = self._read(scorer, scorer.rarity())

    def _read(self, scorer: Scorer, rarity: np.ndarray | None) -> Job[None]:
        for start, stop in pairwise(sorted({1, len(self.lines), *range(0, len(self.lines), LINES_AT_ONCE)})):
            found = yield from bertscore.against_each(scorer.model, self.lines[start:stop], scorer.layer, rarity)
            self.scores[start:stop], self.done = [max(line) for line in found], stop
            yield


reading_of = lru_cache(maxsize=2)(Reading)


class FileRun(Run):
    forks_depend_on_history = False

    def __init__(self, corpus: Corpus, chosen: Chosen, scorer: Scorer) -> None:
        self.corpus, self.scorer, self.reading = corpus, scorer, reading_of(corpus.counted, scorer)
        self.signature, self.name = scorer.signature(chosen.name), chosen.name
        later = range(LINES_A_STEP, corpus.size, LINES_A_STEP)
        self.stops = sorted({*range(1, min(ONE_BY_ONE, corpus.size)), *later, corpus.size})
        self.pace = math.inf if corpus.size > ONE_BY_ONE else 1
        self.heading = say("heading.file", model=chosen.name, count=corpus.size)
        self.remarks, self.wanted_model = chosen.remarks, chosen.wanted_model
        self.idle_settings = idle_under("bertscore")

    def begun(self) -> FileRun:
        """With every line known to fit the model, and the first one scored."""
        line, most = int(np.argmax(self.reading.longest)), self.scorer.model.config.positions
        if (tokens := self.reading.longest[line]) > most:
            raise InputError(say("error.long", line=line + 1, tokens=tokens, name=self.name, most=most))
        while not self.reading.done:
            next(self.reading.job)
        return self

    def __len__(self) -> int:
        return len(self.stops)

    def phases(self) -> Sequence[int]:
        return sorted({0, len(self) - 1})

    @property
    def ready(self) -> int:
        return int(np.searchsorted(self.stops, self.reading.done, side="right"))

    def work(self) -> None:
        work_slice(self.reading.job)

    def progress(self) -> Progress:
        return Progress(
            self.reading.done / self.corpus.size, say("progress", done=self.reading.done, count=self.corpus.size)
        )

    def mean(self, stop: int, column: int = 0) -> Fact:
        lines = np.flatnonzero(self.corpus.kept[:stop])
        values, listed = self.reading.scores[lines, column], lines.tolist() if len(lines) <= MOST_TERMS else []
        terms = [
            Term(value, bleu.say("name.line", line=line + 1), ("matching", line + 1, *MOMENTS[column]))
            for line, value in zip(listed, values.tolist(), strict=False)
        ]
        formula, note = apply("+", *terms) / len(terms) if terms else None, bleu.say("note.averaged", count=len(lines))
        fact = quantity(NAMES[column], values.sum() / max(len(lines), 1), formula, note=note)
        return fact._replace(ref=("file", stop, column), rule=bleu.say("rule.average"))

    def explain(self, ref: Any) -> Fact:
        if ref[0] == "matching":
            return Matching(self.scorer, self.corpus.pair(ref[1]).lines, ref[:2]).fact(*ref[2:])
        return self.mean(*ref[1:]) if ref[0] == "file" else self.corpus.explain(ref)

    def _table(self, stop: int) -> Table:
        def row(line: int) -> list[Cell]:
            if line >= stop:
                return [Cell("", Role.PENDING)] * 4
            role = Role.WRONG if not self.corpus.kept[line] else Role.READ if line == stop - 1 else Role.PLAIN
            found, own = self.reading.scores[line], self.corpus.counted.scores["bleu"].item(line)
            cells = [Cell(f"{found[n]:.3f}", role, ("matching", line + 1, *MOMENTS[n])) for n in (1, 2, 0)]
            return [*cells, Cell(f"{own:.1f}", Role.MUTED, ("line", line + 1, "bleu", "score"))]

        size, columns = self.corpus.size, [*map(Cell, ("P", "R", "F", "BLEU"))]
        labels = Lazy(size, lambda line: Cell(str(line + 1)))
        return Table(bleu.say("title.lines"), columns, labels, Lazy(size, row), (stop - 1, 0), width=5)

    def _plot(self, stop: int) -> Scatter:
        def point(line: int) -> Point:
            label = Cell(
                str(line + 1) * (line == stop - 1 or stop <= ONE_BY_ONE), Role.READ if line == stop - 1 else Role.PLAIN
            )
            return Point(self.corpus.counted.scores["bleu"].item(line), self.reading.scores.item(line, 0), label)

        corners = [Point(x, y, Cell("", Role.PENDING)) for x, y in ((0, 1), (0, 0), (100, 0))]
        points = [*map(point, range(stop - 1, max(stop - MOST_POINTS, 0) - 1, -1))]
        return Scatter(say("title.plot"), [*corners, *points], (0, 100), (0, 1), [Segment(0, 1), Segment(1, 2)])

    def step(self, index: int) -> Step:
        stop, mean = self.stops[index], self.mean(self.stops[index])
        first, own = self.stops[index - 1] + 1 if index else 1, self.reading.scores.item(stop - 1, 0)
        key = "many" if first < stop else "line" if self.corpus.kept[stop - 1] else "dropped"
        narration = say(f"file.{key}", first=first, line=stop, own=own, score=mean.value)
        if index and index == len(self) - 1:
            zeros = int((self.corpus.counted.scores["bleu"][self.corpus.kept] == 0).sum())
            narration = say("file.end", score=mean.value, zeros=zeros, count=int(self.corpus.kept.sum()))
        picture = Column(Row(self._table(stop), self._plot(stop)), line_texts(self.corpus, stop))
        anchor = Anchor(bertscore.score, "return", partial(self.explain, ("matching", stop, "score")))
        decision = line_decision(self.corpus, index, stop)
        return Step(picture, narration, mean, anchor, decision, link=self.corpus.link(stop - 1))

    def result(self) -> dict[str, Any]:
        names = ("bertscore", "bertscore_precision", "bertscore_recall")
        means = {name: self.mean(self.corpus.size, column).value for column, name in enumerate(names)}
        return self.corpus.result() | means | {"bertscore_signature": self.signature}

    def _item(self, line: int) -> Item:
        score = self.reading.scores.item(line, 0)
        return self.corpus.item(line)._replace(errors=1 - score, summary=f"BERTScore {score:.3f}")

    def report(self) -> Report:
        mean: Any = self.mean(self.corpus.size)
        others = self.corpus.report()
        signature = Note(say("title.settings"), [Cell(self.signature)], width=len(self.signature) + 2)
        scores = [(mean.name, Cell(mean.value, ref=mean.ref)), *others.scores]
        return Report(others.title, scores, Lazy(self.corpus.size, self._item), signature)

    def cost(self, original: FileRun, index: int) -> Cost:
        before, now = (run.mean(self.stops[index]).value for run in (original, self))
        return Cost(bleu.say("fork.cost", name="BERTScore", before=before, now=now))
