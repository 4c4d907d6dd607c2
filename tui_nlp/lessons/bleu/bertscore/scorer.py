"""The model, layer and token weights under which a sentence or a file is scored."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.evaluation import bertscore
from tui_nlp.engines.neural.bert import Bert
from tui_nlp.engines.neural.contextual import encode, finish
from tui_nlp.errors import InputError
from tui_nlp.formats.pretrained import Source
from tui_nlp.lessons.bert.texts import model_for
from tui_nlp.lessons.bleu.bertscore import say
from tui_nlp.lessons.bleu.corpus import Counted
from tui_nlp.lessons.pretrained.choosing import Chosen


class Scorer(NamedTuple):
    model: Bert
    layer: int
    idf_from: Counted | None  # the files whose references weigh the tokens

    def ids(self, lines: Sequence[str]) -> list[np.ndarray]:
        known = self.model.tokenizer.pieces.ids
        return [np.r_[known["[CLS]"], ids, known["[SEP]"]] for ids in self.model.tokenizer.encode_each(lines)]

    def vectors(self, ids: np.ndarray) -> np.ndarray:
        return _vectors(self.model, tuple(ids.tolist()), self.layer)

    def rarity(self) -> np.ndarray | None:
        return _rarity(self) if self.idf_from else None

    def signature(self, name: str) -> str:
        return f"{name}|layer:{self.layer}|idf:{'yes' if self.idf_from else 'no'}"


@lru_cache(maxsize=32)
def _vectors(model: Bert, ids: tuple[int, ...], layer: int) -> np.ndarray:
    return finish(encode(model, [np.array(ids)], layer))[0].astype(float)


@lru_cache(maxsize=2)
def _rarity(scorer: Scorer) -> np.ndarray:
    assert scorer.idf_from
    references = [line for side in scorer.idf_from.sides[1:] for line in side]
    return bertscore.idf(scorer.ids(references), scorer.model.config.vocabulary)


def scorer_for(
    named: Source | None, chinese: bool, layer: int | None, idf_from: Counted | None
) -> tuple[Chosen, Scorer]:
    chosen, model = model_for(named, chinese)
    if layer is not None and layer > model.config.layers:
        raise InputError(say("error.layer", layer=layer, name=chosen.name, top=model.config.layers))
    scorer = Scorer(model, bertscore.usual_layer(model) if layer is None else layer, idf_from)
    chosen.check_finite(scorer.vectors(scorer.ids([""])[0]))
    return chosen, scorer
