"""The panels that compare vectors: sums, dot products, cosines, angles and search results."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from tui_nlp.engines.meaning.weighting import highest
from tui_nlp.language import Text
from tui_nlp.lessons.text.width import short
from tui_nlp.lessons.vectors import say
from tui_nlp.lessons.vectors.pictures import PAIRED, SNIPPET, Pictures, as_text, number, when
from tui_nlp.lessons.vectors.plane import protractor
from tui_nlp.steps.views import Bar, Bars, Cell, Role, Scatter, Table


class Comparisons(Pictures):
    def sums(self, documents: Sequence[int]) -> Table:
        """The weight of each of the query's terms in each document, and their sum."""
        terms, rows = list(dict.fromkeys(self.model.query.terms)), []
        for at, other in enumerate(documents):
            weights = self.model.row("weights", other)
            total = as_text(number(self.model.summed[other], ("summed", other), when(not at, Role.ACTIVE)))
            rows.append([total, *(number(weights[term], ("weight", other, term)) for term in terms)])
        columns = [Cell("Σ"), *(Cell(self.facts.word(term)) for term in terms)]
        labels, top = [self.label(other) for other in documents], float(self.model.summed.max())
        return Table(say("view.sums"), columns, labels, rows, width=5, heat=(0, top), least_rows=5)

    def lengths(self, others: Sequence[int]) -> Bars:
        """Each one's dot product with the query, beside its length."""
        query, facts = self.model.query.vector, self.facts
        found = [(facts.dot("weights", query, other), facts.length("weights", other)) for other in others]
        dots: list[float] = [dot.value for dot, _ in found]  # type: ignore[misc]
        bars = []
        for other, value, both in zip(others, dots, found, strict=True):
            role = when(value == max(dots) > 0, Role.ACTIVE)
            figures = [number(fact.value, fact.ref) for fact in both]  # type: ignore[arg-type]
            bars.append(Bar([self.label(other, role), *figures], max(value, 0), role))
        return Bars(say("view.dots", name=self.label(query).content), bars, ("", "u · v", "‖v‖"), note_width=0)

    def pair(self, other: int) -> Table:
        """Two vectors and their products, the largest product first."""
        query, facts = self.model.query.vector, self.facts
        rows = [self.model.row("weights", vector) for vector in (query, other)]
        words = self.dimensions
        if not self.is_whole and self.method != "one-hot":
            present = np.flatnonzero(abs(rows[0]) + abs(rows[1]))
            first, second = rows[0][present], rows[1][present]
            words = present[highest(first * second + 1e-6 * (abs(first) + abs(second)), 14)].tolist() or words

        def cell(line: int, j: int) -> Cell:
            word = words[j]
            if line < 2:
                return number(rows[line][word], ("weight", (query, other)[line], word))
            product = rows[0][word] * rows[1][word]
            ref = ("product", "weights", query, other, word)
            return as_text(number(product, ref, Role.READ if product else Role.MUTED))

        labels = [self.label(query), self.label(other), Cell(say("view.product"))]
        table = self._grid(say("view.pair"), labels, [Cell(facts.word(word)) for word in words], cell, (0, 0), False)
        return table._replace(heat=self._heat("weights"), width=5)

    def bars(self, others: Sequence[int], known: int = 999, final: bool = False) -> Bars:
        """The cosine of each with the query, beside what raw counts would give."""
        query, bars = self.model.query.vector, []
        kinds = ("weights",) if self.method == "one-hot" else ("counts", "weights")
        for at, other in enumerate(others):
            if at >= known:
                bars.append(Bar([self.label(other), *[Cell("·", Role.PENDING)] * len(kinds)], 0))
                continue
            cosines = {kind: float(self.model.cosines(kind)[other]) for kind in kinds}
            role = when(at == known - 1, Role.ACTIVE)
            if final and cosines["weights"] > 0:
                role = when(math.isclose(cosines["weights"], self.model.cosines("weights")[others[0]]), Role.CHOSEN)
            roles = {"counts": Role.MUTED, "weights": role}
            cells = [number(cosines[kind], ("cosine", kind, query, other), roles[kind]) for kind in kinds]
            bars.append(Bar([self.label(other), *cells], max(cosines["weights"], 0), role))
        columns: tuple[Text, ...] = ("", *map(self._kind, kinds))
        title = say("view.cosines", name=self.label(query).content)
        return Bars(title, bars, columns, 1, 0 if final else max(known - 1, 0), (0, 5, 5)[: len(columns)], note_width=0)

    def hits(self, documents: Sequence[int]) -> Table:
        """Search results, each with the stretch of its text around the first word that matched."""
        query, rows = self.model.query.vector, []
        weights = self.model.row("weights", query)
        for other in documents:
            words = self.source.document(other)
            start = max(int(weights[words].argmax()) - 4, 0) if len(words) > 10 else 0
            names = [self.facts.word(word, 20) for word in words[start : start + SNIPPET]]
            snippet = "…" * bool(start) + (" " if "".join(names).isascii() else "").join(names)
            cosine = number(self.model.cosines("weights")[other], ("cosine", "weights", query, other))
            rows.append([cosine, Cell(short(snippet, 48))])
        columns, labels = [Cell("cos"), Cell(say("view.text"))], [self.label(other) for other in documents]
        return Table(say("view.hits", name=self.label(query).content), columns, labels, rows, align="rl", heat=(0, 1))

    def angles(self, others: Sequence[int], active: int | None = None, to_scale: bool = False) -> Scatter:
        query, cosines, rays = self.model.query.vector, self.model.cosines("weights"), []
        others = sorted(others, key=lambda other: other != active)[:PAIRED]
        for other in others:
            label = self.label(other, when(other == active, Role.ACTIVE))
            label = label._replace(ref=("cosine", "weights", query, other), tint=self._tint(other))
            rays.append((label, float(cosines[other])))
        lengths = [float(np.linalg.norm(self.model.row("weights", vector))) for vector in (query, *others) if to_scale]
        return protractor(self.label(query, Role.READ), rays, lengths)

    def _tint(self, vector: int) -> int | None:
        return self.vectors.index(vector) if vector in self.vectors else None

    def similarities(self, kind: str) -> Table:
        vectors = self.vectors[:PAIRED]
        rows = [[number(self.facts.cosine_of(kind, a, b), ("cosine", kind, a, b)) for b in vectors] for a in vectors]
        title = say("view.from", what=self._kind(kind))
        labels = [self.label(vector) for vector in vectors]
        return Table(title, labels, labels, rows, width=5, heat=(0, 1), least_rows=min(len(rows), 5))
