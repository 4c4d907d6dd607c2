"""A trained model in a file, and the run in which it writes, a word at a step."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from tui_nlp.engines.neural.tensor import constant
from tui_nlp.engines.neural.transformer import Config
from tui_nlp.engines.neural.transformer_lm import Model
from tui_nlp.engines.neural.transformer_shapes import shapes
from tui_nlp.engines.words.ngram_counts import Vocabulary
from tui_nlp.formats.data import Data
from tui_nlp.formats.model_file import Stored, model_bytes, read_model
from tui_nlp.lessons.attention import say
from tui_nlp.lessons.attention.probe import Probe, Probed, Reading, typed_history, unknown_remarks
from tui_nlp.lessons.attention.sizes import TRAINABLE
from tui_nlp.lessons.attention.testing import Tested
from tui_nlp.lessons.live.given import GivenRun
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Ref

KIND, VERSION = "transformer", 1
STORED = ("layers", "width", "heads", "feed_forward", "positions", "norm", "biases", "tied")  # of `Config`


class Saved(NamedTuple):
    model: Model
    cut: str  # how its text was cut into tokens
    summarises: bool
    opening: str  # what it continues when no text is given

    def to_bytes(self) -> bytes:
        vocabulary, weights, config = self.model
        header = {name: getattr(config, name) for name in STORED} | {"words": vocabulary.words}
        header |= {"tokens": self.cut, "summarises": self.summarises, "opening": self.opening}
        return model_bytes(Stored(KIND, VERSION, header, {name: weight.data for name, weight in weights.items()}))


@lru_cache(maxsize=2)
def load(data: Data) -> Saved:
    return read_model(data.raw(), data.name, KIND, VERSION, _restore)


def _restore(stored: Stored) -> Saved:
    header, vocabulary = stored.header, Vocabulary(map(str, stored.header["words"]))
    config = Config(**{name: header[name] for name in STORED}, vocabulary=len(header["words"]))
    sizes = zip((*config[:4], config.positions), TRAINABLE.values(), strict=True)
    if not (
        all(type(size) is int and 0 < size <= limit for size, limit in sizes)
        and {name: array.shape for name, array in stored.arrays.items()} == shapes(config)
        and list(vocabulary.words) == header["words"]
        and config.norm in ("pre", "post")
        and header["tokens"] in ("spaces", "words", "characters")
        and all(np.isfinite(array).all() for array in stored.arrays.values())
    ):
        raise ValueError("the model's parts do not fit together")
    model = Model(vocabulary, {name: constant(array) for name, array in stored.arrays.items()}, config)
    return Saved(model, header["tokens"], bool(header["summarises"]), str(header["opening"]))


class SavedRun(GivenRun, Probed, Tested):
    idle_settings = ("causal", "heads", "by")
    worst_word_step = 0

    def __init__(self, data: Data, text: str, test: Data | None, sentence: int | None, forks: Sequence[Fork]) -> None:
        self.stored = model, cut, summarises, opening = load(data)
        super().__init__({name: weight.data for name, weight in model.weights.items()}, forks)
        self.model, room = model._replace(weights=self.weights), model.config.positions
        chosen = self.take_test(test, sentence, cut, summarises, room)
        if text.strip() or chosen is None:
            chosen = typed_history(text.strip() or opening, model.vocabulary, cut, summarises, room)
        self.history = chosen
        self.written = self.model.complete(self.history, room - len(self.history))
        self.steps = min(len(self.written) + 1, room - len(self.history))
        self.heading = say("heading.summariser" if summarises else "heading.model")
        self.remarks, self._probes = unknown_remarks(self.history, model.vocabulary), lru_cache(maxsize=2)(self._probe)
        self._readings = lru_cache(maxsize=2)(lambda step: Reading.of(self.model, self._read_by(step), 0))

    def __len__(self) -> int:
        return self.steps

    def _read_by(self, step: int) -> list[str]:
        return [*self.history, *self.written[:step]]

    def _probe(self, step: int) -> Probe:
        return Probe(self.model, self._read_by(step), step, lambda *target: self.explain(("weight", 0, *target)))

    def tested_model(self) -> Model:
        return self.model

    def probe(self, step: int) -> Probe:
        return self._probes(step)

    def why_weight(self, ref: Ref, step: int, name: str, *place: int) -> Fact:
        fact = super().why_weight(ref, step, name, *place)
        return fact if (name, *place) in self.changed else fact._replace(note=say("why.saved"))

    def reading(self, step: int) -> Reading:
        return self._readings(step)._replace(written=self.written[: step + 1])

    def step(self, index: int) -> Step:
        reading = self.reading(index)
        anchor = Anchor(Model.next_word, "probabilities", partial(self.model.next_word, self._read_by(index)))
        formula = self.explain(("next", index, 0))
        return Step(reading.picture(index), reading.narration(), formula, anchor)

    def result(self) -> dict[str, Any]:
        written = {"words": self.history, "written": self.written}
        return Reading.of(self.model, self.history).result() | written | self.test_result()

    def cost(self, original: Any, index: int) -> Cost:
        return Cost(say("cost.written", ours=" ".join(self.written), theirs=" ".join(original.written)))

    def saved(self) -> bytes:
        return Saved(self.model, *self.stored[1:]).to_bytes()
