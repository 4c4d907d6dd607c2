"""One pass through the model: tokens, embeddings, each layer in turn, and the distribution of the next token."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import islice

import numpy as np
from rich.cells import set_cell_size

from tui_nlp.engines.neural import gpt, gpt_reading, transformer
from tui_nlp.engines.neural.tensor import constant
from tui_nlp.engines.neural.transformer_shapes import count_parameters
from tui_nlp.engines.words.byte_level import ByteLevel
from tui_nlp.lessons.gpt import say
from tui_nlp.lessons.gpt.lesson import Input
from tui_nlp.lessons.gpt.odds import NAME_ROOM, value_of
from tui_nlp.lessons.gpt.parts.heads import heads_of
from tui_nlp.lessons.gpt.parts.tokens import id_of, with_ids
from tui_nlp.lessons.gpt.run import GptRun
from tui_nlp.lessons.gpt.stream import Lens, Stream
from tui_nlp.lessons.gpt.swapping import swap_decision, swap_knob
from tui_nlp.lessons.pretrained.heads.steps import STAGES
from tui_nlp.lessons.pretrained.heads.switching import switch
from tui_nlp.lessons.pretrained.heads.views import figure
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.step import Anchor, Link, Step
from tui_nlp.steps.views import Bar, Bars, Box, Cell, Column, Diagram, Extra, Ref, Role, Row, Table, Wire

PARAMETERS = ("word_embeddings", "position_embeddings", "all_layers")
ROUTE = ("embed", "attend", "feed", "score")
SCORED, SHADED, MOST_KNOBS, MOST_RERUN = 8, 16, 8, 32


class PredictRun(GptRun):
    part, uses, deep = "predict", ("token",), True

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        super().__init__(given, forks)
        self.at, self.config = self.focus(), self.model.config
        self.heads, self.stream, self.lens = heads_of(self.passage), Stream(self.passage), Lens(self.passage, self.at)
        self.sizes, self.token = count_parameters(self.config), self.passage.label(self.at)
        self.scenes = [("tokens", 0), ("embedding", 0), ("position", 0)]
        for layer in range(1, self.config.layers + 1):
            self.scenes += [(scene, layer) for scene in ("head", *STAGES * (layer == 1), "addition", "lens")]
        self.scenes += [("scores", self.config.layers), ("next", self.config.layers)]

    def __len__(self) -> int:
        return len(self.scenes)

    def phases(self) -> Sequence[int]:
        return [index for index, (scene, _) in enumerate(self.scenes) if scene in ("tokens", "head", "scores")]

    def explain_own(self, ref: Ref) -> Fact:
        if ref[0] == "id":
            return id_of(self.passage, int(ref[1]))
        if ref[0] == "parameters":
            name, note = say(f"size.{ref[1]}", **self.config._asdict()), say("why.parameters")
            return Fact(ref, name, self.sizes.get(str(ref[1]), 0), note=note)
        return {"heads": self.heads.explain, "stream": self.stream.explain, "lens": self.lens.explain}[str(ref[0])](ref)

    def step(self, index: int) -> Step:
        scene, layer = self.scenes[index]
        if not layer or scene in ("scores", "next"):
            return self._with_swaps(index, getattr(self, f"_{scene}")())
        head = self.heads.liveliest(layer - 1, self.at)
        if scene == "head":
            step = self.heads.head_step(index, layer - 1, head, self.at)
        elif scene in STAGES:
            step = self.heads.trace_step(index, layer - 1, head, self.at, scene)
        else:
            return getattr(self, f"_{scene}")(layer)._replace(decision=switch(index, layer - 1, head, self.off))
        return step._replace(link=Link(say("link.layer", layer=layer), {"layer": layer}, head))

    def _with_swaps(self, index: int, step: Step) -> Step:
        words, last = self.passage.words, self.passage.word_at(self.at)
        near = range(max(last + 1 - MOST_KNOBS, min(bool(self.opening), last)), last + 1)
        longest = max(near, key=lambda number: (len(words[number].text), number))
        knobs = [swap_knob(index, words, number) for number in near]
        return step._replace(decision=swap_decision(index, self.passage, longest), knobs=knobs)

    def _tokens(self) -> Step:
        passage, facts = self.passage, [self.explain(("parameters", name)) for name in PARAMETERS]
        bars = [Bar([Cell(fact.name), Cell(value_of(fact), ref=fact.ref)], value_of(fact)) for fact in facts]
        sizes = Bars(say("title.parameters", model=self.chosen.name, total=self.sizes["total"]), bars, note_width=0)
        picture = Column(with_ids(passage, "", self.at), self._route(), Extra(sizes))
        narration = say("tell.tokens", count=len(passage.ids), size=self.config.vocabulary, token=self.token)
        anchor = Anchor(ByteLevel.encode, "ids", partial(self.model.tokenizer.encode, passage.text))
        return Step(picture, narration, None, anchor, link=Link(say("link.tokens"), {"part": "tokens"}))

    def _route(self) -> Diagram:
        """The whole model, from ids to probabilities."""
        sizes = self.config._asdict()
        boxes = [
            Box([Cell(say(f"route.{stage}.size", **sizes))], 0, column, Cell(say(f"route.{stage}.name"), tint=column))
            for column, stage in enumerate(ROUTE)
        ]
        boxes.append(Box([Cell(say("route.again", **sizes), Role.MUTED)], 1, 1, span=2))
        return Diagram("", boxes, [Wire(column, column + 1, Role.READ) for column in range(len(ROUTE) - 1)])

    def _embed(self, variable: str) -> Anchor:
        again = partial(transformer.embed, self.model.weights, np.array(self.passage.ids), self.config)
        return Anchor(transformer.embed, variable, again)

    def _embedding(self) -> Step:
        picture = Column(
            self.stream.of_tokens("word", self.at), Extra(with_ids(self.passage, say("title.ids"), self.at))
        )
        narration = say("tell.embedding", token=self.token, id=self.passage.ids[self.at], width=self.config.width)
        return Step(picture, narration, self.stream.number("word", 0, self.at, 0), self._embed("words"))

    def _position(self) -> Step:
        picture = Column(self.stream.addition(0, self.at), self.stream.of_tokens("position", self.at))
        fact = self.stream.number("stream", 0, self.at, self.stream.liveliest(0, self.at))
        return Step(picture, say("tell.position", token=self.token, position=self.at + 1), fact, self._embed("x"))

    def _addition(self, layer: int) -> Step:
        stream, at = self.stream, self.at
        before, fetched, fed = (stream.length(*kind, at).value for kind in stream.summands(layer))
        key = "tell.addition" if layer == 1 else "tell.addition_next"
        narration = say(key, layer=layer, token=self.token, before=before, fetched=fetched, fed=fed)
        extra = Extra(Row(self.heads.views.glance(layer - 1, at), self.lens.grid(layer - 1)))
        picture = Column(stream.addition(layer, at), stream.lengths(layer, at), extra)
        anchor = Anchor(transformer.residual, "total", partial(self._again, layer), 2 * layer - 1)
        return Step(picture, narration, stream.number("stream", layer, at, stream.liveliest(layer, at)), anchor)

    def _again(self, layers: int) -> object:
        """The start of a long text is enough to show the engine's variables."""
        ids = np.array(self.passage.ids[:MOST_RERUN])
        return list(islice(gpt.read(self.model, ids, heads_on=self.passage.heads_on), layers))

    def _lens(self, layer: int) -> Step:
        lens, at = self.lens, self.at
        best, before = lens.leaders(layer, at)[0], lens.leaders(layer - 1, at)[0]
        key = "first" if layer == 1 else "last" if layer == lens.layers else "same" if best == before else "new"
        values = {
            "best": lens.brief(best),
            "before": lens.brief(before),
            "p": lens.prediction(layer, at).probability(best),
        }
        bars = lens.bars(say("title.after", layer=layer), layer, at, mark=best)
        picture = Row(Column(lens.grid(layer), Extra(lens.curve(layer))), bars._replace(widths=(7, 5)))
        narration = say(f"tell.lens.{key}", layer=layer, token=self.token, **values)
        return Step(picture, narration, lens.probability(best, layer, at), self._scored(layer))

    def _scored(self, layer: int) -> Anchor:
        stream = constant(self.passage.inside.streams[layer, self.at])
        return Anchor(gpt.next_scores, "scores", partial(gpt.next_scores, self.model, stream))

    def _scores(self) -> Step:
        passage, at = self.passage, self.at
        leaders, scores = passage.leaders(at, most=SCORED), passage.prediction(at).scores
        floor = 2 * scores[leaders[-1]] - scores[leaders[0]] - 1e-6
        bars = [
            Bar([figure(scores[token], (passage.tag, "score", token, at))], scores[token] - floor, role)
            for token, role in zip(leaders, [Role.ACTIVE] + [Role.PLAIN] * SCORED, strict=False)
        ]
        embeddings = _shades("embeddings", [passage.embedding(token) for token in leaders])
        products = Bars("z = h · e", bars, widths=(6,), note_width=0)
        picture = Column(Row(embeddings, products), _shades("h", [passage.vector(at)]))
        narration = say("tell.scores", token=self.token, size=self.config.vocabulary, best=passage.brief(leaders[0]))
        return Step(picture, narration, passage.score(leaders[0], at), self._scored(self.config.layers))

    def _next(self) -> Step:
        passage, at = self.passage, self.at
        best, found = passage.leaders(at)[0], passage.prediction(at)
        bars = passage.bars(say("title.next", token=self.token), at, most=11, mark=best, full=True)
        values = {"best": passage.brief(best), "p": found.probability(best), "rest": max(bars.bars[-1].value, 0)}
        narration = say("tell.next", size=self.config.vocabulary, shown=len(bars.bars) - 1, **values)
        anchor = Anchor(gpt_reading.Prediction.probability, "probability", partial(found.probability, best))
        picture = Column(bars, Extra(Row(self.lens.grid(self.lens.layers), self.lens.curve(self.lens.layers))))
        link = Link(say("link.write"), {"part": "write"})
        return Step(picture, narration, passage.probability(best, at), anchor, link=link)


def _shades(title: str, vectors: list[Fact]) -> Table:
    """The first numbers of some vectors."""
    table = np.array([fact.value for fact in vectors])[:, :SHADED]
    limit = max(round(float(np.quantile(abs(table), 0.9)), 2), 0.01)
    labels = [Cell(set_cell_size(str(fact.name), NAME_ROOM + 3)) for fact in vectors]
    rows = [[figure(value, fact.ref) for value in row] for fact, row in zip(vectors, table, strict=True)]
    heading = say(f"title.output_{title}", count=table.shape[1])
    return Table(heading, (), labels, rows, heat=(-limit, limit), compact=True, least_rows=SCORED)


start = PredictRun
