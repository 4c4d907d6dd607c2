"""Whole steps about a head, for any lesson that has kept the `Layer`s of a text.

heads = Heads(labels, [keep(block) for block in blocks], model.weights, causal=False, off=off)
heads.head_step(index, layer, head, token)  # and `Run.explain` passes refs that begin with "heads" to `heads.explain`
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial

import numpy as np

from tui_nlp.engines.neural.attention import attend
from tui_nlp.engines.neural.heads import HABITS, Layer, look
from tui_nlp.engines.neural.transformer import Weights
from tui_nlp.language import Text
from tui_nlp.lessons.pretrained.heads import say
from tui_nlp.lessons.pretrained.heads.facts import HeadFacts
from tui_nlp.lessons.pretrained.heads.switching import switch
from tui_nlp.lessons.pretrained.heads.views import BESIDE_GLANCE, HeadViews, word_width
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Column, Extra, Row

HABIT = 0.5  # of a head's weight, from which we speak of a habit
STAGES = ("dot", "score", "weight")  # of `trace_step`


class Heads:
    def __init__(
        self,
        labels: Sequence[str],
        layers: Sequence[Layer],
        weights: Weights,
        causal: bool,
        off: Collection[tuple[int, int]] = (),
        tag: str = "heads",
    ) -> None:
        self.facts, self.off = HeadFacts(labels, layers, weights, causal, tag), off
        self.views, self.explain = HeadViews(self.facts, off), self.facts.explain

    def favourite(self, layer: int, head: int, token: int) -> int:
        """The token that this one weighs most."""
        return int(self.facts.row(layer, head, token).argmax())

    def liveliest(self, layer: int, token: int) -> int:
        """The head that looks hardest at another word, not counting the first or, without a mask, the last."""

        def most(head: int) -> tuple[bool, float]:
            weights = self.facts.row(layer, head, token)
            idle = {0, token} if self.facts.causal else {0, token, len(weights) - 1}
            return weights.argmax() not in idle, float(np.delete(weights, list(idle)).max(initial=0))

        return max(range(self.facts.count), key=most)

    def head_step(self, index: int, layer: int, head: int, token: int) -> Step:
        """A head as a heat map and as arcs. `index` is the step's own number, for its fork."""
        views, key = self.views, self.favourite(layer, head, token)
        heat, arcs = views.heat(layer, head, token, key), views.arcs(layer, head, token, key)
        atlas, glance = Extra(views.atlas(token, layer, head)), views.glance(layer, token, head)
        habits = Extra(views.habits(layer, head))
        if not views.compact and sum(word_width(str(word.content)) for word in arcs.words) <= BESIDE_GLANCE:
            picture = Column(Row(Column(heat, arcs), glance, habits), atlas)
        else:
            picture = Column(Row(heat, Extra(glance) if views.wide else glance, habits), Extra(arcs), atlas)
        fact, decision = self.facts.weight(layer, head, token, key), switch(index, layer, head, self.off)
        return Step(picture, self._tell(layer, head, token), fact, self._anchor(layer, head, token), decision)

    def _tell(self, layer: int, head: int, token: int) -> Text:
        shares, key = self.facts.layers[layer].habits[head], self.favourite(layer, head, token)
        kind, weight = int(shares.argmax()), self.facts.row(layer, head, token)[key]
        habit = "off" if (layer, head) in self.off else HABITS[kind] if shares[kind] >= HABIT else "none"
        habit = "alone" if self.views.length == 1 else habit
        names = {"word": self.facts.name(token), "key": self.facts.name(key)}
        here = say("tell.here_itself" if key == token else "tell.here", weight=weight, **names)
        return say(f"tell.{habit}", share=shares[kind], here=here)

    def trace_step(self, index: int, layer: int, head: int, token: int, stage: str, key: int | None = None) -> Step:
        """One of `STAGES` on the way from q·k to a weight; by default, to the token's largest."""
        key = self.favourite(layer, head, token) if key is None else key
        views, facts, place = self.views, self.facts, (layer, head, token, key)
        scores, products, heat = views.scores(*place), views.products(*place), views.heat(*place)
        arcs = views.arcs(*place)
        picture = Column(Row(scores, products), arcs, Extra(Row(heat, Extra(views.glance(layer, token, head)))))
        fact, kept = getattr(facts, stage)(*place), facts.layers[layer]
        terms = kept.queries[head, token] * kept.keys[head, key]
        values = {"word": facts.name(token), "key": facts.name(key), "size": facts.size, "value": fact.value}
        narration = say(f"tell.{stage}", agree=int((terms > 0).sum()), count=len(scores.bars), **values)
        anchor = self._anchor(layer, head, token, {"dot": "scores", "score": "scaled"}.get(stage, "weights"))
        return Step(picture, narration, fact, anchor, switch(index, layer, head, self.off))

    def _anchor(self, layer: int, head: int, token: int, variable: str = "weights") -> Anchor:
        return Anchor(attend, variable, partial(look, self.facts.layers[layer], head, token, self.facts.causal))
