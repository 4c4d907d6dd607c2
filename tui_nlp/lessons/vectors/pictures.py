"""The panels of counting and weighing: the table as a heat map, the text being counted, and the keywords."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from tui_nlp.engines.meaning.weighting import highest
from tui_nlp.language import Text
from tui_nlp.lessons.text.width import MORE
from tui_nlp.lessons.vectors import say
from tui_nlp.lessons.vectors.facts import Facts, whole
from tui_nlp.lessons.vectors.model import SEARCH
from tui_nlp.lessons.vectors.plane import plane
from tui_nlp.steps.views import Bar, Bars, Cell, Lazy, Point, Ref, Role, Scatter, Table, TokenLine, Tokens

SHORT_TABLE = 6  # terms; with more, the details stand beside the table and not beneath it
CONCORDANCE, BEYOND_WINDOW = 12, 2  # lines; words shown outside the window
KEYWORDS, PAIRED, SNIPPET = 8, 8, 24
CORNER = (26, 60)  # rows and columns of a large table, as a compact heat map
WAITING = Cell("", Role.PENDING)


def number(value: float, ref: Ref, role: Role = Role.PLAIN) -> Cell:
    """Short enough for a table of many columns."""
    value = float(value)
    brief = round(value, 3 if abs(value) < 1 else 2 if abs(value) < 100 else 0) or float(f"{value:.1g}")
    return Cell(whole(brief) if math.isfinite(brief) else brief, role, ref)


def as_text(cell: Cell) -> Cell:
    """A number in the margin of a heat map, which must not be shaded."""
    return cell._replace(content=say("plain", value=cell.content))


def when(condition: bool, role: Role) -> Role:
    return role if condition else Role.PLAIN


class Pictures:
    def __init__(self, facts: Facts, vectors: list[int], dimensions: list[int]) -> None:
        self.facts, self.model, self.source, self.space = facts, facts.model, facts.source, facts.space
        self.vectors, self.dimensions, self.method = vectors, dimensions, facts.model.method
        self.by_document = self.method == "tf-idf"
        self.is_tall = self.by_document and len(dimensions) > SHORT_TABLE
        self.is_whole = (len(set(vectors) - {SEARCH}), len(dimensions)) == (
            len(self.source.names),
            len(self.source.dimensions),
        )
        self.values = {
            kind: np.array([self.model.row(kind, vector)[dimensions] for vector in vectors])
            for kind in ("counts", "weights")
        }
        self.recounted = {change[:2] for change in self.space.recipe.recounted}

    def label(self, vector: int, role: Role = Role.PLAIN) -> Cell:
        return Cell(say("view.query") if vector == SEARCH else self.facts.name(vector), role)

    def _grid(
        self,
        title: Text,
        labels: Sequence[Cell],
        words: Sequence[Cell],
        cell: Callable[[int, int], Cell],
        focus: tuple[int, int],
        upright: bool,
    ) -> Table:
        """`cell(i, j)` belongs to `labels[i]` and `words[j]`. An upright table has a row for each word."""
        if upright:
            rows = Lazy(len(words), lambda j: Lazy(len(labels), lambda i: cell(i, j)))
            return Table(title, labels, words, rows, focus[::-1])
        return Table(title, words, labels, Lazy(len(labels), lambda i: Lazy(len(words), lambda j: cell(i, j))), focus)

    def _words(self, lit: int | None = None) -> list[Cell]:
        return [Cell(self.facts.word(word), when(j == lit, Role.READ)) for j, word in enumerate(self.dimensions)]

    def _heat(self, kind: str) -> tuple[float, float]:
        return min(float(self.values[kind].min()), 0), float(self.values[kind].max())

    def _title(self, key: str) -> Text:
        title, counts = say(f"view.{key}.{self.method}"), self.space.counts
        shape = (counts.width, counts.height) if self.by_document else (counts.height, counts.width)
        return title if self.is_whole else say("view.part", title=title, rows=shape[0], columns=shape[1])

    def counts(self, known: int = 999, active: int | None = None, margins: int = -1, lit: int | None = None) -> Table:
        """With `known` vectors counted. From 0, `margins` is how many dimensions have their idf or probability."""
        vectors, dimensions, values = self.vectors, self.dimensions, self.values["counts"]
        labels = [self.label(vector, when(i == active, Role.ACTIVE)) for i, vector in enumerate(vectors)]
        words = self._words(lit)
        if margins >= 0 and self.by_document:
            labels += [Cell("df"), Cell("  idf")]
        elif margins >= 0:
            labels, words = [*labels, Cell("Σ"), Cell("P(c)")], [*words, Cell("Σ")]

        def cell(i: int, j: int) -> Cell:
            if i >= len(vectors) or j >= len(dimensions):
                return self._margin(i, j, margins, lit)
            if i >= known:
                return WAITING
            forced = (vectors[i], dimensions[j]) in self.recounted
            return Cell(whole(values[i, j]), when(forced, Role.AT_RISK), ("count", vectors[i], dimensions[j]))

        focus = (active or 0, 0) if lit is None else (len(labels) - 1, lit)
        table = self._grid(self._title("counts"), labels, words, cell, focus, self.by_document)
        return table._replace(heat=self._heat("counts"), least_rows=min(len(table.rows), 6))

    def _margin(self, i: int, j: int, done: int, lit: int | None) -> Cell:
        space, last = self.space, len(self.vectors) + 1
        if j == len(self.dimensions):
            if i >= len(self.vectors):
                return Cell() if i == last else as_text(number(space.total, ("total",)))
            return as_text(number(space.margins.words[self.vectors[i]], ("word_total", self.vectors[i])))
        word = self.dimensions[j]
        if i < last:
            total, name = (space.df, "df") if self.by_document else (space.margins.contexts, "context_total")
            return as_text(number(total[word], (name, word), when(j == lit, Role.READ)))
        value, name = (space.idf, "idf") if self.by_document else (space.margins.context_probability, "p_context")
        return as_text(number(value[word], (name, word), when(j == lit, Role.ACTIVE))) if j < done else WAITING

    def weights(self, upto: tuple[int, int] | None = None) -> Table:
        """Filled in as far as one cell, or all of it."""

        def cell(i: int, j: int) -> Cell:
            if upto and (i, j) > upto:
                return WAITING
            ref = ("weight", self.vectors[i], self.dimensions[j])
            return number(self.values["weights"][i, j], ref, when((i, j) == upto, Role.ACTIVE))

        labels, focus = [self.label(vector) for vector in self.vectors], upto or (0, 0)
        table = self._grid(self._title("weights"), labels, self._words(), cell, focus, self.by_document)
        return table._replace(heat=self._heat("weights"), width=5, least_rows=min(len(table.rows), 6))

    def working(self, i: int, lit: int) -> Table:
        """What one vector's weights are made of."""
        facts, vector, counts = self.facts, self.vectors[i], self.values["counts"][i]
        tf = facts.tf_of(vector) if self.by_document else counts

        def cell(line: int, j: int) -> Cell:
            word, role = self.dimensions[j], when(j == lit, Role.READ)
            if line == 0:
                return Cell(whole(counts[j]), role, ("count", vector, word))
            if self.by_document:
                value, ref = (tf[word], ("tf", vector, word)) if line == 1 else (self.space.idf[word], ("idf", word))
                return number(value, ref, role)
            if line == 1:
                return number(facts.expected_of(vector, word), ("expected", vector, word), role)
            return number(facts.pmi_of(vector, word), ("pmi", vector, word), role)

        names = (say("view.count"), *(("tf", "idf") if self.by_document else (say("view.chance"), "PMI")))
        title = say("view.working", name=self.label(vector).content)
        return self._grid(title, list(map(Cell, names)), self._words(), cell, (0, lit), self.is_tall)._replace(width=5)

    def text(self, i: int | None) -> Tokens:
        """The documents, or the places where one word stands, with its window marked."""
        if not self.by_document:
            return self._concordance(self.vectors[i or 0], i is not None)
        lines = [self._document(vector, at == i) for at, vector in enumerate(self.vectors)]
        view = Tokens(say("view.documents"), lines, i or 0, wrap=self.is_tall, compact=True)
        return view._replace(width=34, most_width=70, height=12, most_height=24) if self.is_tall else view

    def _document(self, vector: int, active: bool) -> TokenLine:
        words = self.model.query.terms if vector == SEARCH else self.source.document(vector)
        shown = [int(word) for word in words[: SNIPPET if self.is_tall else 3 * SNIPPET]]
        counted = set(self.dimensions) if active else set()
        cells = [Cell(self.facts.word(word), Role.READ if word in counted else Role.MUTED) for word in shown]
        return TokenLine(self.label(vector), cells + [MORE] * (len(words) > len(shown)))

    def _concordance(self, word: int, marked: bool) -> Tokens:
        assert self.source.prose
        source, tokens, lines = self.source, self.source.prose.corpus.tokens, []
        for centre in source.places(word)[:CONCORDANCE].tolist():
            near, cells = source.near(centre, source.window + BEYOND_WINDOW), []
            for position in near:
                role = Role.READ if abs(position - centre) <= source.window and marked else Role.MUTED
                cells.append(Cell(self.facts.word(tokens[position]), Role.ACTIVE if position == centre else role))
            lines.append(TokenLine(Cell(f"{source.line_of(centre):,}"), cells, centre - near.start))
        title = say("view.places", word=self.facts.name(word), count=len(source.places(word)), window=source.window)
        return Tokens(title, lines, height=5, most_height=CONCORDANCE)

    def corner(self) -> Table:
        """A sample from all over the table, which shows how empty it is."""
        counts = self.space.counts
        height, width = (counts.width, counts.height) if self.by_document else (counts.height, counts.width)
        # Words are in order of frequency, so samples that spread out reach from the commonest to the rarest.
        rows = _spread(height, CORNER[0])
        columns = list(range(min(width, CORNER[1]))) if self.by_document else _spread(width, CORNER[1])

        def cell(row: int, column: int) -> Cell:
            vector, word = (column, row) if self.by_document else (row, column)
            span = counts.span(vector)
            at = span.start + int(counts.columns[span].searchsorted(np.int32(word)))
            count = counts.values[at] if at < span.stop and counts.columns[at] == word else 0
            return Cell(whole(count), ref=("count", vector, word))

        cells = Lazy(len(rows), lambda y: Lazy(len(columns), lambda x: cell(rows[y], columns[x])))
        labels = [Cell(self.facts.word(word)) for word in rows]
        title = say(f"view.corner.{self.method}", rows=height, columns=width)
        return Table(title, (), labels, cells, heat=(0, 4), compact=True)

    def arrows(self, kind: str, known: int = 999) -> Scatter:
        """The first `known` vectors, in the two dimensions whose weights differ most among them."""
        spread, values = self.values["weights"].std(axis=0), self.values[kind].clip(0)
        order = highest(spread, len(spread))
        across = order[0]
        apart = (j for j in order if values[:, j].argmax() != values[:, across].argmax() and spread[j])
        up = next(apart, order[min(1, len(order) - 1)])
        tips = [
            Point(float(values[i, across]), float(values[i, up]), self.label(vector)._replace(tint=i))
            for i, vector in enumerate(self.vectors[: min(known, PAIRED)])
        ]
        x, y = (self.facts.word(self.dimensions[j]) for j in (across, up))
        title = "" if kind == "counts" else say("view.plane", what=self._kind(kind))
        return plane(title, tips, (x, y), (float(values[:, across].max()), float(values[:, up].max())))

    def _kind(self, kind: str) -> Text:
        return say("view.raw") if kind == "counts" else say(f"method.{self.method}")

    def margin_bars(self, lit: int) -> Bars:
        """Each dimension's idf or probability, as far as one."""
        space, bars = self.space, []
        values, name = (space.idf, "idf") if self.by_document else (space.margins.context_probability, "p_context")
        for j, word in enumerate(self.dimensions):
            role = when(j == lit, Role.ACTIVE)
            figure = number(values[word], (name, word)) if j <= lit else Cell("·", Role.PENDING)
            bars.append(Bar([Cell(self.facts.word(word), role), figure], float(values[word]) * (j <= lit), role))
        most = float(values[self.dimensions].max()) or 1
        return Bars(say(f"view.margins.{self.method}"), bars, (), most, max(lit, 0), (0, 5), note_width=0)

    def keywords(self, kind: str) -> Tokens:
        lines = []
        for tint, vector in enumerate(self.vectors[:PAIRED]):
            words = self.model.keywords(vector, KEYWORDS, kind)
            name, colour = ("count", None) if kind == "counts" else ("weight", tint)
            cells = [Cell(self.facts.word(word), ref=(name, vector, word), tint=colour) for word in words]
            lines.append(TokenLine(self.label(vector), cells))
        return Tokens(say(f"view.keywords.{kind}", method=say(f"method.{self.method}")), lines)


def _spread(count: int, most: int) -> list[int]:
    if count <= most:
        return list(range(count))
    return (np.arange(most) + np.geomspace(1, count - most + 1, most).round().astype(int) - 1).tolist()
