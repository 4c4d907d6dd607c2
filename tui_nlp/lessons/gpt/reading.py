"""A text as a model reads it. The pass is made when its numbers are first wanted, and is kept for the next build."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from tui_nlp.engines.neural import gpt_reading
from tui_nlp.engines.neural.gpt import Gpt
from tui_nlp.engines.neural.gpt_reading import Inside, Prediction
from tui_nlp.engines.neural.heads import switches
from tui_nlp.engines.neural.tensor import Array, constant
from tui_nlp.engines.neural.training import finish
from tui_nlp.engines.neural.transformer import top
from tui_nlp.engines.words.token_words import words_of
from tui_nlp.language import Text
from tui_nlp.lessons.gpt import say
from tui_nlp.lessons.gpt.names import name_of, names_in_text
from tui_nlp.lessons.gpt.odds import Odds
from tui_nlp.lessons.gpt.passage import Passage
from tui_nlp.lessons.pretrained.choosing import Chosen
from tui_nlp.lessons.pretrained.heads.switching import Places
from tui_nlp.steps.formula import Fact

Ids = tuple[int, ...]


@lru_cache(maxsize=2)
def _inside(model: Gpt, ids: Ids, off: Places) -> Inside:
    with np.errstate(all="ignore"):
        return gpt_reading.look_inside(model, np.array(ids), switches(off, model.config))


@lru_cache(maxsize=8)
def _outcome(chosen: Chosen, model: Gpt, ids: Ids, off: Places, deep: bool) -> tuple[Array, list[Prediction]]:
    with np.errstate(all="ignore"):
        job = gpt_reading.last_stream(model, np.array(ids), switches(off, model.config))
        stream = _inside(model, ids, off).streams[-1].copy() if deep else finish(job)
        chosen.check_finite(stream)
        found = gpt_reading.predictions(model, stream, ids[1:])
    chosen.check_finite(np.array([prediction.log_total for prediction in found]))
    return stream, found


class ModelOdds(Odds):
    def __init__(self, model: Gpt, tag: str) -> None:
        self.model, self.tag = model, tag
        self.table = model.weights["words" if model.config.tied else "unembedding"].data

    def spelling(self, token: int) -> str:
        """A model may have more rows than its tokenizer has tokens."""
        tokens = self.model.tokenizer.tokens
        return tokens[token] if token < len(tokens) else f"<|{token}|>"

    def name(self, token: int) -> str:
        return name_of(self.spelling(token))

    def normalised(self, stream: Array, note: Text, *place: Any) -> Fact:
        vector = top(self.model.weights, constant(stream), self.model.config).data
        return Fact((self.tag, "vector", *place), "h", tuple(vector.tolist()), note=note)


class Reading(ModelOdds, Passage):
    """`deep` keeps what every layer did, as `inside`."""

    def __init__(
        self, chosen: Chosen, model: Gpt, text: str, off: Places, tag: str = "text", deep: bool = False
    ) -> None:
        super().__init__(model, tag)
        self.chosen, self.text, self.off, self.deep = chosen, text, off, deep
        self.heads_on = switches(off, model.config)
        self.ids: Ids = tuple(model.tokenizer.encode(text).tolist())
        chosen.check_length(len(self.ids), model.config.positions)
        self.tokens = [model.tokenizer.tokens[token] for token in self.ids]
        self.labels, self.words = names_in_text(self.tokens), words_of(text, self.tokens)

    @cached_property
    def inside(self) -> Inside:
        inside = _inside(self.model, self.ids, self.off)
        self.chosen.check_finite(inside.streams[-1])
        return inside

    @cached_property
    def outcome(self) -> tuple[Array, list[Prediction]]:
        return _outcome(self.chosen._replace(remarks=()), self.model, self.ids, self.off, self.deep)

    @property
    def predictions(self) -> Sequence[Prediction]:
        return self.outcome[1]

    def vector(self, *place: Any) -> Fact:
        note = say("why.vector", token=self.label(place[0]), layer=self.model.config.layers)
        return self.normalised(self.outcome[0][place[0]], note, *place)

    def word_at(self, at: int) -> int:
        """The number of the word that holds a token."""
        return next(number for number, word in enumerate(self.words) if at in word.tokens)
