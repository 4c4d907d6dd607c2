"""`--compare`: each text is the mean of its words' vectors, and two texts are as alike as those means."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from tui_nlp.engines.meaning import similarity, weighting
from tui_nlp.engines.meaning.negative_sampling import Floats
from tui_nlp.lessons.text.width import short
from tui_nlp.lessons.vectors import say
from tui_nlp.lessons.vectors.facts import Facts
from tui_nlp.lessons.vectors.geometry import Geometry
from tui_nlp.lessons.vectors.pictures import as_text, number, when
from tui_nlp.lessons.vectors.plane import degrees, protractor
from tui_nlp.steps.forks import Knob
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.run import Cost, Run
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Extra, Ref, Role, Row, Table, TokenLine, Tokens

KIND, SHOWN_DIMENSIONS = "centroids", 8


class Centroids(Geometry):
    """Under tf-idf a word's vector is its weight in each document; otherwise it is the word's own row."""

    def __init__(self, facts: Facts, texts: Sequence[Sequence[int]]) -> None:
        self.facts, self.texts, source = facts, texts, facts.source
        self.by_document, self.weights = source.method == "tf-idf", facts.space.vectors["weights"]
        self.words, self.dimensions = (source.names, source.dimensions)[:: -1 if self.by_document else 1]
        self.vector = lru_cache(maxsize=32)(self.weights.cells.column if self.by_document else self.weights.row)
        self.means = [self.mean_of(text) for text in range(len(texts))]

    def mean_of(self, text: int) -> Floats:
        return weighting.centroid(map(self.vector, self.texts[text]))

    def explain(self, ref: Ref) -> Fact:
        return super().explain(ref) if ref[1:2] == (KIND,) else self.facts.explain(ref)

    def row(self, kind: str, vector: int) -> Floats:
        return self.means[vector]

    def written(self, text: int) -> str:
        return " ".join(self.words[word] for word in self.texts[text])

    def name(self, vector: int, width: int = 16) -> str:
        return short(self.written(vector), width)

    def cell_of(self, word: int, dimension: int) -> tuple[int, int]:
        """In the table of weights."""
        return (dimension, word) if self.by_document else (word, dimension)

    def entry(self, kind: str, vector: int, dimension: int) -> Term:
        name = f"m({self.name(vector, 10)}, {short(self.dimensions[dimension], 14)})"
        return Term(float(self.means[vector][dimension]), name, ("mean", kind, vector, dimension))

    def mean(self, kind: str, text: int, dimension: int) -> Fact:
        term, words = self.entry(kind, text, dimension), self.texts[text]
        total = self.total(kind, text, dimension)
        assert term.ref and total.expression
        top = total.expression if len(words) <= 5 else total.term()
        return Fact(term.ref, term.name, term.value, top / Term(len(words), "n"), "Σ w / n", say("centroid.why"))

    def total(self, kind: str, text: int, dimension: int) -> Fact:
        weights = [self.facts.entry("weights", *self.cell_of(word, dimension)) for word in self.texts[text]]
        value = float(self.means[text][dimension]) * len(weights)
        return Fact(("total", kind, text, dimension), "Σ w", value, apply("+", *weights))


class CentroidRun(Run):
    """After the start come a step for each text's mean, and then one for each cosine with the first text."""

    forks_depend_on_history = False

    def __init__(self, centroids: Centroids) -> None:
        self.centroids, self.texts, self.method = centroids, centroids.texts, centroids.facts.source.method
        self.heading = say("centroid.heading", method=say(f"method.{self.method}"))
        self.cosines = [centroids.cosine_of(KIND, 0, text) for text in range(len(self.texts))]
        first, *others = means = centroids.means
        shared = weighting.highest(first * np.sum(others, axis=0), SHOWN_DIMENSIONS // 2)
        own = [weighting.highest(mean, SHOWN_DIMENSIONS) for mean in means]
        wanted = dict.fromkeys([*shared, *(dimension for rank in zip(*own, strict=True) for dimension in rank)])
        filled = [dimension for dimension in wanted if any(mean[dimension] for mean in means)]
        self.shown = sorted(filled[:SHOWN_DIMENSIONS] if len(first) > SHOWN_DIMENSIONS and filled else own[0])

    def __len__(self) -> int:
        return 2 * len(self.texts)

    def phases(self) -> Sequence[int]:
        return (0, 1, len(self.texts) + 1)

    def explain(self, ref: Ref) -> Fact:
        return self.centroids.explain(ref)

    def step(self, index: int) -> Step:
        if index > len(self.texts):
            return self._compare(index - len(self.texts))
        text, centroids = max(index - 1, 0), self.centroids
        anchor = Anchor(weighting.centroid, "mean", lambda: centroids.mean_of(text))
        dimension = max(self.shown, key=centroids.means[text].__getitem__)
        knobs = self._knobs(index, text, dimension)
        if not index:
            picture = Column(self._chips(), self._words(0, None))
            return Step(picture, say(f"centroid.start.{self.method}"), None, anchor, knobs=knobs)
        count, picture = len(self.texts[text]), Column(self._words(text, dimension), Extra(self._means(index)))
        narration = say("centroid.mean" if count > 1 else "centroid.alone", name=centroids.name(text, 24), count=count)
        return Step(picture, narration, centroids.mean(KIND, text, dimension), anchor, knobs=knobs)

    def _knobs(self, index: int, text: int, dimension: int) -> list[Knob]:
        cells = (self.centroids.cell_of(word, dimension) for word in list(dict.fromkeys(self.texts[text]))[:6])
        return [knob for cell in cells if (knob := self.centroids.facts.count_knob(*cell, index))]

    def _compare(self, text: int) -> Step:
        centroids, cosine = self.centroids, self.cosines[text]
        products = centroids.means[0] * centroids.means[text]
        case = "apart" if not products.any() else "overlap" if set(self.texts[0]) & set(self.texts[text]) else "alike"
        case = "words_alike" if case == "alike" and len(self.texts[0]) == len(self.texts[text]) == 1 else case
        where = short(centroids.dimensions[int(products.argmax())], 16)
        narration = say(f"centroid.{case}", angle=degrees(cosine), dimension=where)
        rays = [(self._label(other, text), self.cosines[other]) for other in range(text, 0, -1)]
        top = Row(self._bars(text), protractor(Cell(centroids.name(0), Role.READ), rays))
        anchor = Anchor(similarity.cosines, "similarity", lambda: centroids.cosine_of(KIND, 0, text))
        picture = Column(top, Extra(self._means(len(self.texts))))
        return Step(picture, narration, centroids.cosine(KIND, 0, text), anchor)

    def _label(self, text: int, active: int = -1) -> Cell:
        return Cell(self.centroids.name(text), when(text == active, Role.ACTIVE), tint=text)

    def _chips(self) -> Tokens:
        lines = [
            TokenLine(Cell(str(at + 1)), [Cell(self.centroids.words[word], tint=at) for word in text])
            for at, text in enumerate(self.texts)
        ]
        return Tokens(say("centroid.texts"), lines)

    def _mean_cells(self, text: int, active: int | None = None) -> list[Cell]:
        mean = self.centroids.means[text]
        return [number(mean[j], ("mean", KIND, text, j), when(j == active, Role.ACTIVE)) for j in self.shown]

    def _table(
        self, title: str, labels: Sequence[Cell], rows: Sequence[Sequence[Cell]], focus: tuple[int, int]
    ) -> Table:
        names = self.centroids.dimensions
        figures = [cell.content for row in rows for cell in row if isinstance(cell.content, int | float)]
        heading = say(f"centroid.{title}")
        if len(self.shown) < len(names):
            heading = say("centroid.part", title=heading, shown=len(self.shown), count=len(names))
        columns, heat = [Cell(short(names[j], 14)) for j in self.shown], (min(0, *figures), max(0, *figures))
        return Table(heading, columns, labels, rows, focus, 5, heat=heat, least_rows=min(len(rows), 6))

    def _words(self, text: int, active: int | None) -> Table:
        """A text's word vectors, with their mean beneath once a dimension of it is `active`."""
        centroids, labels, rows = self.centroids, [], []
        for word, times in Counter(self.texts[text]).items():
            labels.append(Cell(short(centroids.words[word], 12) + f" ×{times}" * (times > 1)))
            vector = centroids.vector(word)
            rows.append([number(vector[j], ("weight", *centroids.cell_of(word, j))) for j in self.shown])
        mean = [Cell(role=Role.PENDING)] * len(self.shown)
        rows.append(mean if active is None else list(map(as_text, self._mean_cells(text, active))))
        focus = (0, 0) if active is None else (len(labels), self.shown.index(active))
        return self._table("words", [*labels, Cell(say("centroid.label"), tint=text)], rows, focus)

    def _means(self, known: int) -> Table:
        texts, waiting = range(len(self.texts)), [Cell(role=Role.PENDING)] * len(self.shown)
        rows = [self._mean_cells(text) if text < known else waiting for text in texts]
        return self._table("means", [self._label(text) for text in texts], rows, (known - 1, 0))

    def _bars(self, now: int) -> Bars:
        bars = []
        for text, cosine in enumerate(self.cosines[1:], 1):
            figure = number(cosine, ("cosine", KIND, 0, text)) if text <= now else Cell("·", Role.PENDING)
            role = when(text == now, Role.ACTIVE)
            bars.append(Bar([self._label(text, now), figure], max(cosine, 0) * (text <= now), role, tint=text))
        title = say("view.cosines", name=self.centroids.name(0))
        return Bars(title, bars, (), 1, now - 1, (0, 5), note_width=0)

    def result(self) -> dict[str, Any]:
        centroids = self.centroids
        return {
            "texts": [centroids.written(text) for text in range(len(self.texts))],
            "columns": [centroids.dimensions[j] for j in self.shown],
            "centroids": [mean[self.shown].tolist() for mean in centroids.means],
            "cosines": self.cosines,
        }

    def cost(self, original: CentroidRun, index: int) -> Cost:
        text = max(range(1, len(self.texts)), key=lambda text: abs(self.cosines[text] - original.cosines[text]))
        values = {"name": self.centroids.name(text), "now": self.cosines[text], "before": original.cosines[text]}
        return Cost(say("centroid.cost", **values))
