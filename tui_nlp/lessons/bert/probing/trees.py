"""The structural probe at each layer, and then, at the best one, a sentence's spanning tree edge by edge."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from tui_nlp.engines.meaning.similarity import principal_axes
from tui_nlp.engines.neural.bert import Bert
from tui_nlp.engines.neural.probes import lots
from tui_nlp.engines.neural.structural_probe import (
    RANK,
    Edge,
    orient,
    probe_distances,
    right_edges,
    spanning_tree,
    tree_distances,
)
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.bert.probing import say
from tui_nlp.lessons.bert.probing.base import quantity, share
from tui_nlp.lessons.bert.probing.corpus import Labelled
from tui_nlp.lessons.bert.probing.probe_run import ProbeRun
from tui_nlp.lessons.bert.probing.studies import REAL, Trees, TreeStudy, trees_of
from tui_nlp.lessons.parse.sentence import tree_fault
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.formula import Fact, apply
from tui_nlp.steps.kinds import Integer
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Arc, Arcs, Cell, Column, Extra, Lazy, Picture, Point, Role, Row, Scatter, Segment, Table

FARTHEST = 5  # the distance that gets the darkest shade


class TreeRun(ProbeRun):
    """Words are numbered without the punctuation."""

    part, labels, measure, kind, size_name = "trees", "heads", "uuas", TreeStudy, "rank"

    def sizes(self, model: Bert) -> tuple[int, Integer]:
        return min(RANK, model.config.width), Integer(1, model.config.width)

    def check(self, data: Data, sentences: Sequence[Labelled]) -> None:
        super().check(data, sentences)
        for sentence in sentences:
            if fault := tree_fault(sentence.words, sentence.heads):
                raise InputError(say("error.not_a_tree", file=data.name, line=sentence.line, fault=fault))

    @cached_property
    def trees(self) -> Trees:
        return trees_of(self.shown, lots(self.shown.words, self.plan.seed))

    @cached_property
    def words(self) -> list[str]:
        return [self.shown.words[at] for at in self.trees.kept]

    def __len__(self) -> int:
        """After the trials: the distances, each edge, and the verdict."""
        return self.top_step + len(self.words) + 2

    def _reading(self, layer: int, task: int) -> tuple[np.ndarray, np.ndarray]:
        return self.study.trial(layer, task).probe.astype(float), self.vectors(layer)[self.trees.kept]

    def distances(self, layer: int, task: int) -> np.ndarray:
        return probe_distances(*self._reading(layer, task))

    def edges(self, layer: int, task: int) -> list[Edge]:
        return spanning_tree(self.distances(layer, task))

    def hits(self, stage: int, task: int, number: int) -> list[int]:
        place = self.study.tested[number]
        trees, tree = self.study.trees[place], self.study.tree(place, task)
        edges = orient(self.study.trial(stage, task).guesses[number], trees.roots[task])
        return sorted(trees.kept.item(edge[1]) for edge in edges if tree[edge] == 1)

    def why_point(self, layer: int, task: int, at: int) -> Fact:
        probe, vectors = self._reading(layer, task)
        note = say("note.point", layer=layer, width=len(probe), rank=self.plan.size)
        return quantity(f"Bh({short(self.words[at])})", vectors[at] @ probe, note=note)

    def why_distance(self, layer: int, task: int, first: int, second: int) -> Fact:
        gap = self.term("point", layer, task, first) - self.term("point", layer, task, second)
        return quantity("d", self.distances(layer, task)[first, second], apply("norm", gap) ** 2)

    def why_path(self, first: int, second: int) -> Fact:
        tree: Any = self.trees.distances[REAL]
        between = np.flatnonzero(tree[first] + tree[second] == tree[first, second])
        path = " – ".join(short(self.words[at]) for at in sorted(between, key=lambda at: tree[first, at]))
        name = say("name.path", first=short(self.words[first]), second=short(self.words[second]))
        return quantity(name, int(tree[first, second]), note=say("note.path", path=path))

    def why_found(self, layer: int) -> Fact:
        tree: Any = self.trees.distances[REAL]
        return quantity(say("name.right"), right_edges(self.edges(layer, REAL), tree), note=say("note.found"))

    def why_sentence(self, layer: int) -> Fact:
        tree: Any = self.trees.distances[REAL]
        return share(say("name.sentence_uuas"), self.term("found", layer), int((tree == 1).sum()) // 2)

    def _edge_role(self, task: int, edge: Edge) -> Role:
        tree = self.trees.distances[task]
        return Role.PLAIN if tree is None else Role.CHOSEN if tree[edge] == 1 else Role.WRONG

    def arcs(self, layer: int, task: int, drawn: int | None = None, active: int = -1) -> Arcs:
        """The probe's first `drawn` edges, over the tree that it was to find."""
        tree, root = self.trees.distances[task], self.trees.roots[task]
        edges, arcs = orient(self.edges(layer, task), root) if drawn != -1 else [], []
        for number, edge in enumerate(edges):
            role = Role.PENDING if drawn is not None and number >= drawn else self._edge_role(task, edge)
            ref = ("distance", layer, task, *edge)
            arcs.append(Arc(*edge, "", Role.ACTIVE if number == active else role, ref))
        gold = [] if tree is None else [Arc(*edge, "", Role.MUTED) for edge in orient(spanning_tree(tree), root)]
        words, focus = [*map(Cell, self.words)], edges[active][1] if active >= 0 else root
        title = say("name.probe") if edges else ""
        mirror_title = say("name.random" if task else "name.gold") if gold else ""
        return Arcs("", words, arcs, gold, mirror_title, focus=focus, arcs_title=title, levels=min(len(words) - 1, 3))

    def _grid(self, title: Text, cell: Any, focus: Edge = (0, 0)) -> Table:
        size = len(self.words)
        rows, columns = Lazy(size, lambda i: Lazy(size, partial(cell, i))), [Cell(word[:3]) for word in self.words]
        labels = [Cell(short(word)) for word in self.words]
        return Table(title, columns, labels, rows, focus, width=3, least_rows=min(size, 8), heat=(0, FARTHEST))

    def gold_table(self) -> Table:
        tree: Any = self.trees.distances[REAL]
        return self._grid(
            say("title.paths"), lambda i, j: Cell(int(tree[i, j]), ref=("path", i, j)) if i != j else Cell()
        )

    def distance_table(self, layer: int, task: int, edges: Sequence[Edge] = (), active: bool = False) -> Table:
        distances, roles = self.distances(layer, task), {edge: self._edge_role(task, edge) for edge in edges}
        roles |= {edges[-1]: Role.ACTIVE} if active else {}

        def cell(i: int, j: int) -> Cell:
            value = round(distances.item(i, j), 1 if distances[i, j] < 10 else None)
            return Cell(value, roles.get((i, j), Role.PLAIN), ("distance", layer, task, i, j)) if i != j else Cell()

        return self._grid(say("title.distances", layer=layer), cell, edges[-1] if active else (0, 0))

    def _map(self, layer: int, task: int, edges: Sequence[Edge]) -> Scatter:
        points = np.matmul(*reversed(self._reading(layer, task)))
        centred = np.pad(points - points.mean(axis=0), ((0, 0), (0, 1)))  # so that even rank 1 has a plane
        places = centred @ principal_axes(centred)
        dots = [Point(x, y, Cell(word)) for (x, y), word in zip(places.tolist(), self.words, strict=True)]
        across, up = ((-reach, reach) for reach in (1.2 * np.abs(places).max(axis=0)).tolist())
        segments = [Segment(*edge, self._edge_role(task, edge)) for edge in edges]
        return Scatter(say("title.map"), dots, across, up, segments)

    def _start(self) -> Step:
        known, last = self.trees.distances[REAL] is not None, len(self.words) - 1
        picture = Row(self.arcs(0, REAL, -1), self.gold_table() if known else self.curve(0))
        heads = self.shown.heads or self.sample.train[0].heads
        anchor = Anchor(tree_distances, "distances", partial(tree_distances, heads))
        formula = self.explain(("path", 0, last)) if known else None
        return Step(picture, say("trees.start"), formula, anchor, knobs=self.knobs(0))

    def _scored(self, index: int) -> Step:
        (layer, task), last = self.at(index), index == len(self) - 1
        edges = self.edges(layer, task)
        more = Row(self.distance_table(layer, task, edges), self._map(layer, task, edges))
        picture: Picture = Column(Row(self.arcs(layer, task), self.curve(index)), Extra(more))
        formula = self.formula(index)
        place = self.study.tested[0]
        check = partial(right_edges, self.study.trial(layer, task).guesses[0], self.study.tree(place, task))
        narration = self.verdict() if last else self.told(index)
        return Step(picture, narration, formula, Anchor(right_edges, "right", check), knobs=self.knobs(index))

    def _growing(self, index: int, drawn: int) -> Step:
        """The best layer's tree with so many edges."""
        layer = self.best
        edges = self.edges(layer, REAL)[:drawn]
        first, second = edges[-1] if edges else (0, min(len(self.words) - 1, 1))
        picture = Column(
            Row(self.arcs(layer, REAL, drawn, drawn - 1), self.distance_table(layer, REAL, edges, bool(edges))),
            Extra(Row(self.curve(index), self._map(layer, REAL, edges))),
        )
        narration, measure = say("trees.distances", layer=layer), partial(self.distances, layer, REAL)
        anchor = Anchor(probe_distances, "distances", measure)
        if edges:
            tree = self.trees.distances[REAL]
            key = "edge" if tree is None else "right_edge" if tree[first, second] == 1 else "wrong_edge"
            names = {"inside": short(self.words[first]), "new": short(self.words[second])}
            narration = say(f"trees.{key}", path=0 if tree is None else int(tree[first, second]), **names)
            anchor = Anchor(spanning_tree, "edges", partial(spanning_tree, measure()), drawn - 1, occurrence=1)
        formula = self.explain(("distance", layer, REAL, first, second))
        return Step(picture, narration, formula, anchor, knobs=self.knobs(index))

    def step(self, index: int) -> Step:
        if self.top_step < index < len(self) - 1:
            return self._growing(index, index - self.top_step - 1)
        return self._scored(index) if index else self._start()

    def result(self) -> dict[str, Any]:
        edges = sorted(sorted(self.trees.kept.item(at) + 1 for at in edge) for edge in self.edges(self.best, REAL))
        return super().result() | {"words": list(self.shown.words), "edges": edges}
