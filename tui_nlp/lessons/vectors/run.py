"""A run: count, weigh, compare."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tui_nlp.engines.meaning import sparse, weighting
from tui_nlp.language import Text
from tui_nlp.lessons.vectors import say
from tui_nlp.lessons.vectors.comparisons import Comparisons
from tui_nlp.lessons.vectors.facts import IDF_RULES, TF_RULES, Facts, whole
from tui_nlp.lessons.vectors.model import SEARCH, Model
from tui_nlp.lessons.vectors.plane import degrees
from tui_nlp.steps.forks import Decision, Fork, Knob, Option
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost, Run
from tui_nlp.steps.step import Anchor, Link, Step
from tui_nlp.steps.views import Column, Extra, Picture, Ref, Row

EVERY_CELL = 30  # a table of more cells gets a step only for those that were counted
LISTED_VECTORS, LISTED_CELLS = 100, 10_000  # past these, the result's tables hold only the part on screen


class VectorsRun(Run):
    """`script` lists the steps: the name of a method here, and its arguments."""

    forks_depend_on_history = False

    def __init__(self, model: Model, excerpt: tuple[list[int], list[int]], top: int) -> None:
        self.model, self.space, self.source, self.method = model, model.space, model.source, model.method
        self.recipe, self.query, self.top = model.space.recipe, model.query.vector, top
        self.vectors, self.dimensions = excerpt
        self.others = [vector for vector in self.vectors if vector != self.query]
        self.facts = Facts(model)
        self.pictures = Comparisons(self.facts, *excerpt)
        self.script = self._script()
        self.heading = say(f"method.{self.method}")

    def _script(self) -> list[tuple[Any, ...]]:
        script: list[tuple[Any, ...]] = [("start",)]
        if self.method != "one-hot":
            if self.source.prose:
                script += [*(("count", i) for i in range(len(self.vectors))), ("sparsity",)]
            script += [("totals",)] * (self.method == "ppmi") + [("margin", j) for j in range(len(self.dimensions))]
            counts = self.pictures.values["counts"]
            script += [("weigh", *cell) for cell in np.argwhere((counts > 0) | (counts.size <= EVERY_CELL)).tolist()]
            script.append(("keywords",))
            script += [("sums",)] * bool(self.model.query.terms) + [("dots",)] * bool(self.others)
        script += [("compare", at) for at in range(len(self.others))]
        return script + [("pairs",), ("rank",)] * bool(self.others)

    def __len__(self) -> int:
        return len(self.script)

    def phases(self) -> Sequence[int]:
        parts = [entry[: 2 if entry[0] == "weigh" else 1] for entry in self.script]
        return [index for index, part in enumerate(parts) if index == 0 or part != parts[index - 1]]

    def step(self, index: int) -> Step:
        name, *arguments = self.script[index]
        return getattr(self, f"_{name}")(index, *arguments)

    def explain(self, ref: Ref) -> Fact:
        return self.facts.explain(ref)

    def _name(self, vector: int) -> Text:
        return self.pictures.label(vector).content  # type: ignore[return-value]

    def _beside(self, main: Picture, detail: Picture, extra: Picture | None = None) -> Picture:
        more = [Extra(extra)] if extra else []
        return Column(Row(main, detail), *more) if self.pictures.is_tall else Row(Column(main, detail), *more)

    def _knobs(self, index: int, vector: int, dimensions: Sequence[int]) -> list[Knob]:
        knobs = [knob for word in dimensions[:6] if (knob := self.facts.count_knob(vector, word, index))]
        names = ("add_k", "context_power") if self.method == "ppmi" else ()
        return knobs + [self.facts.parameter_knob(name, index) for name in names]

    def _variants(self, index: int, name: str) -> Decision | None:
        if self.method != "tf-idf":
            return None
        present = getattr(self.recipe, name)
        options = [
            Option(variant, Fork(index, name, (), variant), rule, chosen=variant == present, best=True)
            for variant, rule in (TF_RULES if name == "tf" else IDF_RULES).items()
        ]
        return Decision(say("decision", name=name), options)

    def _counting(self) -> Anchor:
        if self.method == "one-hot":
            return Anchor(sparse.one_hot, "vectors", lambda: sparse.one_hot(len(self.source.names)))
        if not self.source.prose:
            table = [self.model.row("counts", vector) for vector in self.vectors]
            return Anchor(sparse.from_dense, "return", lambda: sparse.from_dense(table))
        return Anchor(
            sparse.term_document if self.method == "tf-idf" else sparse.word_word, "counts", self.source.recount
        )

    def _start(self, index: int) -> Step:
        counts, pictures = self.space.counts, self.pictures
        sizes = {"vectors": counts.height, "dimensions": counts.width, "window": self.source.window}
        if self.source.prose and self.method != "one-hot":
            picture = self._beside(pictures.counts(known=0), pictures.text(None))
            return Step(picture, say(f"step.corpus.{self.method}", **sizes), anchor=self._counting())
        below = [Extra(pictures.arrows("counts")), Extra(pictures.similarities("counts"))]
        picture = Column(pictures.counts(), *below * (self.method != "one-hot"))
        knobs = self._knobs(index, self.vectors[0], self.dimensions)
        return Step(picture, say(f"step.given.{self.method}", **sizes), anchor=self._counting(), knobs=knobs)

    def _count(self, index: int, i: int) -> Step:
        vector, pictures = self.vectors[i], self.pictures
        picture = self._beside(pictures.counts(i + 1, i), pictures.text(i))
        word = self.dimensions[int(pictures.values["counts"][i].argmax())]
        row, fact = self.model.row("counts", vector), self.facts.count(vector, word, with_lines=False)
        narration = say(
            "step.count.query" if vector == SEARCH else f"step.count.{self.method}",
            name=self._name(vector),
            total=whole(row.sum()),
            different=int(np.count_nonzero(row)),
        )
        return Step(picture, narration, fact, self._counting(), knobs=self._knobs(index, vector, [word]))

    def _sparsity(self, index: int) -> Step:
        counts = self.space.counts
        narration = say("step.sparsity", filled=len(counts.values), cells=counts.height * counts.width)
        return Step(self.pictures.corner(), narration, self.facts.stored(), self._counting())

    def _margins_anchor(self, variable: str) -> Anchor:
        counts, recipe = self.space.counts, self.recipe
        return Anchor(
            weighting.margins, variable, lambda: weighting.margins(counts, recipe.add_k, recipe.context_power)
        )

    def _totals(self, index: int) -> Step:
        narration = say("step.totals_k" if self.recipe.add_k else "step.totals", k=whole(self.recipe.add_k))
        knobs = self._knobs(index, self.query, [])
        picture = Column(self.pictures.counts(margins=0), Extra(self.pictures.margin_bars(-1)))
        return Step(picture, narration, self.facts.total(), self._margins_anchor("words"), knobs=knobs)

    def _margin(self, index: int, j: int) -> Step:
        space, recipe, word = self.space, self.recipe, self.dimensions[j]
        picture = Column(self.pictures.counts(margins=j + 1, lit=j), Extra(self.pictures.margin_bars(j)))
        name = self.facts.word(word)
        if self.method == "ppmi":
            plain = space.margins.contexts[word] / (space.total or 1)
            key = "step.context" if recipe.context_power == 1 else "step.context_power"
            narration = say(key, word=name, share=plain, now=space.margins.context_probability[word])
            anchor, knobs = self._margins_anchor("context_probability"), self._knobs(index, self.query, [])
            return Step(picture, narration, self.facts.p_context(word), anchor, knobs=knobs)
        df, idf = whole(space.df[word]), space.idf[word]
        case = "negative" if idf < 0 else "zero" if idf == 0 else "common" if df > space.size / 2 else "rare"
        case = "none" if recipe.idf == "none" else "nowhere" if df == 0 else case
        function, variant = weighting.inverse_document_frequency, weighting.IDF_VARIANTS.index(recipe.idf)
        anchor = Anchor(function, "idf", lambda: function(space.df, space.size, recipe.idf), occurrence=variant)
        narration = say(f"step.idf.{case}", word=name, df=df, size=space.size)
        return Step(picture, narration, self.facts.idf(word), anchor, self._variants(index, "idf"))

    def _weigh(self, index: int, i: int, j: int) -> Step:
        space, recipe, pictures, facts = self.space, self.recipe, self.pictures, self.facts
        vector, word = self.vectors[i], self.dimensions[j]
        count, weight = whole(pictures.values["counts"][i, j]), pictures.values["weights"][i, j]
        names = {"name": self._name(vector), "word": facts.word(word), "count": count}
        if self.method == "tf-idf":
            case = "absent" if not count else "erased" if not space.idf[word] else "weighed"
            tf = float(facts.tf_of(vector)[word])
            narration = say(f"step.tf.{case}", tf=tf, rule=TF_RULES[recipe.tf], **names)
            anchor = Anchor(weighting.tf_idf, "weights", lambda: weighting.tf_idf(space.counts, space.idf, recipe.tf))
        else:
            seen, expected = count + recipe.add_k, facts.expected_of(vector, word)
            case = "never" if not seen else "more" if weight > 0 else "less"
            names["count"] = say("step.ppmi.plus", count=count, k=whole(recipe.add_k)) if recipe.add_k else count
            narration = say(f"step.ppmi.{case}", expected=expected, ratio=seen / (expected or 1), **names)
            arguments = (space.counts, recipe.add_k, recipe.context_power)
            anchor = Anchor(weighting.ppmi, "weights", lambda: weighting.ppmi(*arguments))
        aside: Picture = pictures.counts(margins=999)
        if not self.source.prose:  # in a text, no two dimensions tell much
            aside = Column(aside, Extra(pictures.arrows("weights", i + (j == len(self.dimensions) - 1))))
        picture = self._beside(pictures.weights((i, j)), pictures.working(i, j), aside)
        decision, knobs = self._variants(index, "tf"), self._knobs(index, vector, [word])
        return Step(picture, narration, facts.weight(vector, word), anchor, decision, knobs)

    def _keywords(self, index: int) -> Step:
        vector, pictures = self.vectors[0], self.pictures
        picture = Column(pictures.keywords("weights"), pictures.keywords("counts"), Extra(pictures.weights()))
        row = self.model.row("weights", vector)
        anchor = Anchor(weighting.highest, "best", lambda: weighting.highest(row, 8))
        best, common = (self.model.keywords(vector, 1, kind) for kind in ("weights", "counts"))
        if not best or not common:
            return Step(picture, say("step.keywords.none", name=self._name(vector)), anchor=anchor)
        words = {"best": self.facts.word(best[0]), "common": self.facts.word(common[0])}
        narration = say(f"step.keywords.{'same' if best == common else 'other'}", name=self._name(vector), **words)
        return Step(picture, narration, self.facts.weight(vector, best[0]), anchor)

    def _sums(self, index: int) -> Step:
        model, weights = self.model, self.space.vectors["weights"]
        best = weighting.highest(model.summed, self.top)
        anchor = Anchor(
            weighting.summed_weights, "scores", lambda: weighting.summed_weights(weights, model.query.terms)
        )
        narration = say("step.sums.some" if model.summed[best[0]] > 0 else "step.sums.none", best=self._name(best[0]))
        shown = [other for other in best if model.summed[other] > 0] or best
        texts = [Extra(self.pictures.text(None))] if self.source.prose else []
        picture = Row(self.pictures.sums(shown), *texts)
        return Step(picture, narration, self.facts.summed(best[0]), anchor, self._variants(index, "tf"))

    def _dots(self, index: int) -> Step:
        """Why the cosine divides by the lengths."""
        weights, query = self.space.vectors["weights"], self.model.row("weights", self.query)
        dots, cosines = weights.dots(query)[self.others], self.model.cosines("weights")[self.others]
        best, nearest = (self.others[weighting.highest(values, 1)[0]] for values in (dots, cosines))
        case = "none" if dots.max() <= 0 else "same" if best == nearest else "other"
        narration = say(f"step.dots.{case}", best=self._name(best), other=self._name(nearest))
        top = Row(self.pictures.lengths(self.others), self.pictures.angles(self.others, best, to_scale=True))
        picture = Column(top, Extra(self.pictures.pair(best)))
        anchor = Anchor(weighting.cosines, "lengths", lambda: weighting.cosines(weights, query))
        fact = self.facts.dot("weights", self.query, best)._replace(name="u · v")  # two names would not fit
        return Step(picture, narration, fact, anchor)

    def _comparing(self) -> Anchor:
        vectors, query = self.space.vectors["weights"], self.model.row("weights", self.query)
        return Anchor(weighting.cosines, "similarity", lambda: weighting.cosines(vectors, query))

    def _compare(self, index: int, at: int) -> Step:
        other, pictures, model = self.others[at], self.pictures, self.model
        top = Row(pictures.bars(self.others, at + 1), pictures.angles(self.others[: at + 1], other))
        picture = Column(top, pictures.pair(other))
        rows = [model.row("weights", vector) for vector in (self.query, other)]
        products, cosine = rows[0] * rows[1], float(model.cosines("weights")[other])
        case = "shared" if products.any() else "apart" if rows[0].any() and rows[1].any() else "empty"
        word = int(products.argmax()) if products.any() else int(rows[0].argmax())
        narration = say(
            f"step.compare.{'one-hot' if self.method == 'one-hot' and case == 'apart' else case}",
            first=self._name(self.query),
            second=self._name(other),
            word=self.facts.word(word),
            angle=degrees(cosine),
        )
        fact, knobs = self.facts.cosine("weights", self.query, other), self._knobs(index, other, [word])
        return Step(picture, narration, fact, self._comparing(), knobs=knobs, link=self._from(other))

    def _from(self, vector: int) -> Link:
        return Link(say("link.from", name=self.facts.name(vector, 10)), {"text": self.source.names[vector]}, -1)

    def _pairs(self, index: int) -> Step:
        tables = [self.pictures.similarities(kind) for kind in ("weights", "counts")]
        if self.method == "one-hot":
            return Step(tables[0], say("step.pairs.one-hot"), anchor=self._comparing())
        vectors, spans = self.vectors[: len(tables[0].rows)], dict[str, float]()
        for kind in ("counts", "weights"):
            found = [self.facts.cosine_of(kind, a, b) for at, a in enumerate(vectors) for b in vectors[:at]]
            spans |= {f"{kind}_low": min(found), f"{kind}_high": max(found)}
        return Step(Column(*tables), say("step.pairs.both", method=self.heading, **spans), anchor=self._comparing())

    def _found(self, kind: str = "weights") -> list[int]:
        """The nearest vectors that have anything in common with the query."""
        return [other for other in self.model.ranking(self.top, kind) if self.model.cosines(kind)[other] > 1e-12]

    def _rank(self, index: int) -> Step:
        found, pictures, name = self._found(), self.pictures, self._name(self.query)
        shown = (found or self.others) if self.source.prose else self.model.ranking(self.top)
        is_search = self.method == "tf-idf" and self.source.prose
        main = pictures.hits(shown) if is_search else pictures.bars(shown, final=True)
        angles = pictures.angles(shown)
        picture = Column(Row(main, Extra(angles) if is_search else angles), Extra(pictures.pair(shown[0])))
        cosines = self.model.cosines("weights")
        anchor = Anchor(weighting.highest, "best", lambda: weighting.highest(cosines, self.top))
        if not found:
            link = Link(say("link.ppmi"), {"method": "ppmi"}) if self.method == "one-hot" else None
            return Step(picture, say(f"step.rank.none.{self.method}", name=name), anchor=anchor, link=link)
        raw = self._found("counts")[:1] or found[:1]
        tied = len(found) > 1 and math.isclose(cosines[found[0]], cosines[found[1]])
        case = "tied" if tied else "same" if raw == found[:1] else "other"
        names = {"best": self._name(found[0]), "other": self._name(found[1] if tied else raw[0])}
        narration = say(f"step.rank.{case}", name=name, count=len(cosines) - (self.query != SEARCH), **names)
        fact = self.facts.cosine("weights", self.query, found[0])
        return Step(picture, narration, fact, anchor, link=self._from(found[0]))

    def result(self) -> dict[str, Any]:
        model, source, counts, by_document = self.model, self.source, self.space.counts, self.method == "tf-idf"
        vectors, dimensions = [vector for vector in self.vectors if vector != SEARCH], self.dimensions
        if counts.height <= LISTED_VECTORS and counts.height * counts.width <= LISTED_CELLS:
            vectors, dimensions = list(range(counts.height)), list(range(counts.width))
        weights, found = self.method.replace("-", "_"), self._found()
        result: dict[str, Any] = {
            "documents" if by_document else "words": [source.names[vector] for vector in vectors],
            "terms" if by_document else "contexts": [source.dimensions[word] for word in dimensions],
            "vectors": counts.height,
            "dimensions": counts.width,
            "nonzero": len(counts.values),
        }
        for kind, name in (("counts", "counts"), ("weights", weights)):
            table = np.array([model.row(kind, vector)[dimensions] for vector in vectors])
            result[name] = (table.T if by_document else table).tolist()
            result[f"from_{name}"] = [[self.facts.cosine_of(kind, a, b) for b in vectors] for a in vectors]
        result["counts"] = [list(map(whole, row)) for row in result["counts"]]
        if by_document:
            result["idf"] = self.space.idf[dimensions].tolist()
            result |= {"summed": model.summed[vectors].tolist()} if model.query.terms else {}
        elif self.method == "ppmi":
            result["total"] = whole(self.space.total)
        return result | {
            "query": None if self.query == SEARCH else source.names[self.query],
            "unknown": list(model.query.unknown),
            "cosines": model.cosines("weights")[vectors].tolist(),
            "nearest": source.names[found[0]] if found else None,
            "ranking": [[source.names[other], float(model.cosines("weights")[other])] for other in found],
            "keywords": {
                source.names[vector]: [source.dimensions[word] for word in model.keywords(vector, self.top)]
                for vector in vectors
            },
        }

    def cost(self, original: VectorsRun, index: int) -> Cost:
        ours, theirs = self._found()[:1], original._found()[:1]
        if not self.others:
            return Cost(say("cost.alone"))
        if ours != theirs:
            now, before = (self._name(found[0]) if found else say("cost.nothing") for found in (ours, theirs))
            return Cost(say("cost.other", name=self._name(self.query), now=now, before=before))
        after, earlier = (run.model.cosines("weights") for run in (self, original))
        other = max(self.others, key=lambda other: abs(after[other] - earlier[other]))
        key = "cost.same" if math.isclose(after[other], earlier[other]) else "cost.moved"
        return Cost(say(key, name=self._name(other), now=float(after[other]), before=float(earlier[other])))
