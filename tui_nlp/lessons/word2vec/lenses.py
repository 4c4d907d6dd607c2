"""`--view`: the mapped words by t-SNE, as a tree of clusters or along a bias direction, and the costs of a pair."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np

from tui_nlp.engines.meaning.arrange import Embedding, Merge, cluster, leanings, tsne
from tui_nlp.engines.meaning.negative_sampling import Floats
from tui_nlp.engines.meaning.similarity import unit
from tui_nlp.engines.meaning.softmax import operations
from tui_nlp.language import Text
from tui_nlp.lessons.word2vec import say
from tui_nlp.lessons.word2vec.costs import METHODS, Costs, Sizes, sizes_of
from tui_nlp.lessons.word2vec.lens import Lens
from tui_nlp.lessons.word2vec.pmi_lens import PmiLens
from tui_nlp.lessons.word2vec.training_run import TrainingRun
from tui_nlp.lessons.word2vec.vectors_run import VectorsRun, as_value
from tui_nlp.lessons.word2vec.window_lens import REAL, WindowLens
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Bar, Bars, Branch, Cell, Note, Picture, Point, Ref, Role, Scatter, Tree

FEWEST_MAPPED = 3


def lens_for(run: VectorsRun, view: str) -> Lens:
    if view == "costs":
        return CostsLens(run)
    if view == "pmi":
        if isinstance(run, TrainingRun) and run.trainer.plan.name in ("skip-gram", "fasttext"):
            return PmiLens(run)
        return Unavailable(say("pmi.title"), say("pmi.needs"))
    if view == "window":
        if isinstance(run, TrainingRun) and run.trainer.plan.name in ("skip-gram", "fasttext") and run.query.watched:
            lens = WindowLens(run)
            if lens.windows[REAL]:
                return lens
        return Unavailable(say("window.untitled"), say("window.needs"))
    if len(MappedLens.words_of(run)) < FEWEST_MAPPED:
        return Unavailable(say("title.map"), say("missing.mapped", least=FEWEST_MAPPED))
    if view == "bias":
        return BiasLens(run) if run.query.analogy else Unavailable(say("bias.untitled"), say("bias.needs"))
    return TsneLens(run) if view == "tsne" else TreeLens(run)


class Unavailable(Lens):
    """Says what a view needs, so that the key which cycles the views can pass it."""

    def __init__(self, title: Text, reason: Text) -> None:
        self.note = Note(title, [Cell(reason, Role.AT_RISK)], 40)

    def view(self, step: int) -> Picture:
        return self.note

    def retell(self, told: Step, step: int) -> Step:
        return told


class CostsLens(Lens):
    def __init__(self, run: VectorsRun) -> None:
        if isinstance(run, TrainingRun):
            plan = run.trainer.plan
            self.costs = Costs(sizes_of(plan), plan.name if plan.name in METHODS else "negative")
        else:
            self.costs = Costs(Sizes(*run.final_vectors().shape), "negative")

    def view(self, step: int) -> Picture:
        return self.costs.picture()

    def retell(self, told: Step, step: int) -> Step:
        sizes = self.costs.scales[0]
        anchor = Anchor(operations, "count", lambda: operations(sizes.words, sizes.dimensions))
        return told._replace(narration=self.costs.narration(), formula=self.costs.formula(), anchor=anchor)

    def explain(self, ref: Ref) -> Fact:
        return self.costs.fact(str(ref[1]), int(ref[2]), str(ref[3]))

    def result(self, step: int) -> dict[str, Any]:
        return {"operations_per_pair": {name: self.costs.fact("operations", 0, name).value for name in METHODS}}


class MappedLens(Lens):
    """Looks at the words of the map. `at` is a position among them."""

    def __init__(self, run: VectorsRun) -> None:
        self.run, self.rows = run, self.words_of(run)
        self.names = [run.words[word] for word in self.rows]
        self.tints = {word: tint for tint, group in enumerate(run.query.groups) for word in group if len(group) > 1}
        self.arranged = lru_cache(maxsize=256)(self._arrange)

    @staticmethod
    def words_of(run: VectorsRun) -> list[int]:
        query = run.query
        return list(
            dict.fromkeys([*query.watched, *query.analogy, *(word for group in query.groups for word in group)])
        )

    def vectors(self, step: int) -> Floats:
        return np.array([self.run.snapshot(step).vectors[word] for word in self.rows], float)

    def _arrange(self, step: int) -> Any:
        raise NotImplementedError

    def label(self, at: int, ref: Ref) -> Cell:
        word = self.rows[at]
        return Cell(
            self.names[at], Role.ACTIVE if word in self.run.query.watched else Role.PLAIN, ref, self.tints.get(word)
        )


class TsneLens(MappedLens):
    def _arrange(self, step: int) -> Embedding:
        return tsne(unit(self.vectors(step)))

    def view(self, step: int) -> Picture:
        places = self.arranged(step).places
        scaled = (places / max(abs(places).max(), 1e-30)).tolist()
        points = [Point(x, y, self.label(at, ("lens", "place", step, at))) for at, (x, y) in enumerate(scaled)]
        return Scatter(say("tsne.title"), points, (-1.15, 1.15), (-1.1, 1.1))

    def _why_place(self, ref: Ref, step: int, at: int) -> Fact:
        place = as_value(self.arranged(step).places[at])
        return Fact(ref, say("name.place", word=self.names[at]), place, note=say("tsne.why_place"))

    def _why_divergence(self, ref: Ref, step: int) -> Fact:
        return Fact(ref, "KL(P, Q)", self.arranged(step).divergence, note=say("tsne.why_divergence"))

    def retell(self, told: Step, step: int) -> Step:
        narration = say("tsne.tell", near=max(round(self.arranged(step).perplexity), 1), count=len(self.rows))
        anchor = Anchor(tsne, "return", lambda: self._arrange(step))
        return told._replace(narration=narration, formula=self.explain(("lens", "divergence", step)), anchor=anchor)

    def result(self, step: int) -> dict[str, Any]:
        return {"tsne": dict(zip(self.names, self.arranged(step).places.tolist(), strict=True))}


class TreeLens(MappedLens):
    def _arrange(self, step: int) -> list[Merge]:
        return cluster(self.vectors(step))

    def _members(self, step: int, node: int) -> list[int]:
        if node < len(self.rows):
            return [node]
        merge = self.arranged(step)[node - len(self.rows)]
        return self._members(step, merge.first) + self._members(step, merge.second)

    def _joining(self, step: int, at: int) -> int:
        """The merge that first takes a word in."""
        return next(number for number, merge in enumerate(self.arranged(step)) if at in merge[:2])

    def view(self, step: int) -> Picture:
        merges, branches, focus = self.arranged(step), list[Branch](), 0
        waiting = [(len(self.rows) + len(merges) - 1, -1)]
        while waiting:
            node, parent = waiting.pop()
            if node < len(self.rows):
                focus = focus if node else len(branches)
                branches.append(Branch(self.label(node, ("lens", "merge", step, self._joining(step, node))), parent))
            else:
                waiting += [(child, len(branches)) for child in reversed(merges[node - len(self.rows)][:2])]
                branches.append(Branch(Cell(), parent))
        return Tree(say("tree.title"), branches, focus, width=40)

    def _why_merge(self, ref: Ref, step: int, number: int) -> Fact:
        merge, units = self.arranged(step)[number], unit(self.vectors(step))
        first, second = (self._members(step, node) for node in merge[:2])
        if len(first) == len(second) == 1:
            cosine = self.run.explain(("cos", step, self.rows[first[0]], self.rows[second[0]]))
            return cosine._replace(ref=ref, rule="u · v / (‖u‖ × ‖v‖)")
        total = Term(float((units[first] @ units[second].T).sum()), "Σ cos")
        expression = total / (Term(len(first), "m") * Term(len(second), "n"))
        return Fact(ref, say("tree.mean"), merge.similarity, expression, note=say("tree.why"))

    def retell(self, told: Step, step: int) -> Step:
        number = self._joining(step, 0)
        others = [at for at in self._members(step, len(self.rows) + number) if at]
        key = "tree.tell" if len(others) == 1 else "tree.tell_cluster"
        narration = say(key, word=self.names[0], other=self.names[others[0]], count=len(others))
        anchor = Anchor(cluster, "joined", lambda: self._arrange(step), visit=number)
        return told._replace(narration=narration, formula=self.explain(("lens", "merge", step, number)), anchor=anchor)

    def result(self, step: int) -> dict[str, Any]:
        def names(node: int) -> list[str]:
            return [self.names[at] for at in self._members(step, node)]

        return {"clusters": [[names(a), names(b), similarity] for a, b, similarity in self.arranged(step)]}


class BiasLens(MappedLens):
    """The direction is the analogy's: from man to woman, for king − man + woman."""

    def __init__(self, run: VectorsRun) -> None:
        super().__init__(run)
        self.ends = self.rows.index(run.query.analogy[0]), self.rows.index(run.query.analogy[2])

    def _arrange(self, step: int) -> tuple[Floats, Floats]:
        vectors = self.vectors(step)
        return leanings(vectors, vectors[self.ends[0]], vectors[self.ends[1]])

    def _others(self) -> list[int]:
        return [at for at in range(len(self.rows)) if at not in self.ends]

    def view(self, step: int) -> Picture:
        leaning, bars = self.arranged(step)[1].tolist(), []
        for at in self._others():
            ref: Ref = ("lens", "leaning", step, at)
            cells = [self.label(at, ref), Cell(f"{leaning[at]:+.2f}", ref=ref)]
            bars.append(Bar(cells, leaning[at], tint=int(leaning[at] > 0)))
        start, end = (self.names[at] for at in self.ends)
        sides = Cell(start, tint=0), Cell(end, tint=1)
        return Bars(
            say("bias.title", start=start, end=end), bars, maximum=0.5, widths=(10, 5), note_width=0, sides=sides
        )

    def _vector(self, step: int, at: int) -> tuple[Term, Term]:
        """With its length."""
        vector, length = (self.run.explain((kind, step, self.rows[at])).term() for kind in ("vector", "length"))
        return vector, length

    def _why_direction(self, ref: Ref, step: int) -> Fact:
        (a, a_length), (c, c_length) = (self._vector(step, at) for at in self.ends)
        return Fact(ref, "g", as_value(self.arranged(step)[0]), c / c_length - a / a_length)

    def _why_along(self, ref: Ref, step: int, at: int) -> Fact:
        dot = apply("dot", self._vector(step, at)[0], self.explain(("lens", "direction", step)).term())
        return Fact(ref, "v · g", float(self.vectors(step)[at] @ self.arranged(step)[0]), dot)

    def _why_leaning(self, ref: Ref, step: int, at: int) -> Fact:
        length, along = self._vector(step, at)[1], self.explain(("lens", "along", step, at)).term()
        fact = Fact(ref, f"cos({self.names[at]}, g)", float(self.arranged(step)[1][at]))
        size = Term(float(np.linalg.norm(self.arranged(step)[0])), "‖g‖")
        if not size.value or not length.value:
            return fact._replace(note=say("why.zero"))
        return fact._replace(expression=along / (length * size), rule="v · g / (‖v‖ × ‖g‖)")

    def retell(self, told: Step, step: int) -> Step:
        ranked = sorted(self._others(), key=self.arranged(step)[1].__getitem__)
        start, end, low, high = (self.names[at] for at in (*self.ends, ranked[0], ranked[-1]))
        return told._replace(
            narration=say("bias.tell", start=start, end=end, low=low, high=high),
            formula=self.explain(("lens", "leaning", step, ranked[-1])),
            anchor=Anchor(leanings, "leaning", lambda: self._arrange(step)),
        )

    def result(self, step: int) -> dict[str, Any]:
        return {"bias": {self.names[at]: float(self.arranged(step)[1][at]) for at in self._others()}}
