"""Saving a trained translator, and the run of one that is loaded."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from tui_nlp.engines.neural.encoder_decoder import Design, parameters, word_scores
from tui_nlp.engines.neural.tensor import constant
from tui_nlp.engines.neural.translation import Model
from tui_nlp.engines.neural.translation_vocabulary import WORD_END, Subwords
from tui_nlp.engines.words.bpe import Tokenizer
from tui_nlp.engines.words.bpe_symbols import Scheme
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.model_file import Stored, model_bytes, read_model
from tui_nlp.lessons.translate import say
from tui_nlp.lessons.translate.corpus import pairs_in
from tui_nlp.lessons.translate.heading import heading_of
from tui_nlp.lessons.translate.one_sentence import Test, Watching
from tui_nlp.lessons.translate.watching import Look, look_at
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.training import work_slice
from tui_nlp.steps.views import Column, Extra

if TYPE_CHECKING:
    from tui_nlp.lessons.translate.lesson import Input

KIND, VERSION = "translator", 1
WIDEST, DEEPEST, LARGEST_WEIGHT = 512, 8, 1e6


def saved(model: Model) -> bytes:
    tokenizer = model.subwords.tokenizer
    header = {"design": model.design._asdict(), "alphabet": tokenizer.alphabet, "merges": tokenizer.merges}
    return model_bytes(Stored(KIND, VERSION, header, {name: weight.data for name, weight in model.weights.items()}))


def _restore(stored: Stored) -> Model:
    design, merges = Design(**stored.header["design"]), tuple((str(a), str(b)) for a, b in stored.header["merges"])
    subwords = Subwords(Tokenizer(Scheme(marker=WORD_END), tuple(map(str, stored.header["alphabet"])), merges))
    if (
        stored.arrays["words"].shape != (len(subwords.tokens), design.width)
        or design.width > WIDEST
        or design.layers > DEEPEST
    ):
        raise ValueError("the embeddings do not fit the vocabulary and the design")
    wanted = parameters(design, len(subwords.tokens), np.random.default_rng(0))
    arrays = {name: stored.arrays[name].astype(np.float32).reshape(array.shape) for name, array in wanted.items()}
    if not all(np.abs(array).max() < LARGEST_WEIGHT for array in arrays.values()):
        raise ValueError("a weight is out of range")
    model = Model(subwords, design, {name: constant(array) for name, array in arrays.items()})
    model.translate(["a"])  # anything else that is amiss shows here
    return model


@lru_cache(maxsize=1)
def load(data: Data) -> Model:
    return read_model(data.raw(), data.name, KIND, VERSION, _restore)


@lru_cache(maxsize=2)
def _test(data: Data, test: Data | None, swap: bool, width: int) -> Test:
    return Test(pairs_in(test, swap)[0] if test else (), lambda: load(data), width)


class LoadedRun(Watching):
    """One step shows the sentence, and a second, where there is a test file, adds its score."""

    pace = float("inf")
    idle_settings = ("model", "context")

    def __init__(self, data: Data, given: Input, forks: Sequence[Fork]) -> None:
        self.model, self.width = load(data), given.beam_width
        if forks or not (given.test or given.text.strip()):
            raise InputError(say("error.loaded_fork" if forks else "error.nothing_to_translate"))
        self.subwords, self.design = self.model.subwords, self.model.design
        self.heading, self.test = heading_of(self.design), _test(data, given.test, given.swap, self.width)
        self.remarks = pairs_in(given.test, given.swap)[1] if given.test else ()
        self.watch(given)

    def __len__(self) -> int:
        return 1 + bool(self.test.pairs)

    @property
    def ready(self) -> int:
        return 1 + bool(self.test.done)

    def work(self) -> None:
        work_slice(self.test.job)

    @cached_property
    def _look(self) -> Look:
        return self._translate()

    def _translate(self) -> Look:
        return look_at(self.model, self.source, self.reference, self.width)

    def look(self, index: int) -> Look:
        return self._look

    def step(self, index: int) -> Step:
        look, tested = self._look, self.test.done
        tables = [self._map(index, look)] if look.attention else []
        tables.append(self._forcing(index, look))
        narration = self._scored(tested) if index and tested else say("tell.loaded", width=self.width)
        picture = Column(tables[0], self._lines(look), *map(Extra, tables[1:]))
        return Step(picture, narration, anchor=Anchor(word_scores, "scores", self._translate))

    def saved(self) -> bytes:
        return saved(self.model)

    def result(self) -> dict[str, Any]:
        return self.outcome()

    def cost(self, original: Any, index: int) -> Cost:
        return Cost(say("error.loaded_fork"))
