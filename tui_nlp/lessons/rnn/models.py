"""A network for a task, and to and from a saved model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural.recurrent import Stack
from tui_nlp.engines.neural.recurrent_networks import Classifier, CrfTagger, Example, Shape, Tagger
from tui_nlp.engines.neural.tensor import Array
from tui_nlp.engines.neural.training import Weights
from tui_nlp.engines.words.ngram_counts import Vocabulary
from tui_nlp.formats.data import Data
from tui_nlp.formats.model_file import Stored, model_bytes, read_model
from tui_nlp.lessons.rnn.corpus import Corpus, Lexicon

KIND, VERSION = "rnn", 1
TASKS, CUTS = ("generate", "classify", "tag"), ("auto", "spaces", "words", "characters")


class Trained(NamedTuple):
    lexicon: Lexicon
    network: Tagger
    arrays: Mapping[str, Array]


def _network(
    lexicon: Lexicon, shape: Shape, crf: bool, examples: Sequence[Example] = (), held_out: Sequence[Example] = ()
) -> Tagger:
    kind = Classifier if lexicon.task == "classify" else CrfTagger if crf and lexicon.task == "tag" else Tagger
    return kind(shape, examples, held_out)


@lru_cache(maxsize=8)
def network_for(corpus: Corpus, stack: Stack, keep: float, crf: bool) -> Tagger:
    lexicon = corpus.lexicon
    shape = Shape(stack, len(lexicon.vocabulary.words), len(lexicon.outcomes), stack.width, keep)
    return _network(
        lexicon, shape, crf, [*map(lexicon.example, corpus.learned)], [*map(lexicon.example, corpus.held_out)]
    )


def saved(lexicon: Lexicon, network: Tagger, weights: Weights) -> bytes:
    stack = network.shape.stack
    header = {
        "task": lexicon.task,
        "words": lexicon.vocabulary.words,
        "outcomes": lexicon.outcomes,
        "tokens": lexicon.cut,
    }
    header |= {"cell": stack.kind, "hidden": stack.width, "layers": stack.layers, "directions": stack.directions}  # type: ignore[dict-item]
    return model_bytes(Stored(KIND, VERSION, header, {name: weight.data for name, weight in weights.items()}))


@lru_cache(maxsize=2)
def load(data: Data) -> Trained:
    return read_model(data.raw(), data.name, KIND, VERSION, _restore)


def _restore(stored: Stored) -> Trained:
    header, arrays = stored.header, {name: array.astype(np.float32) for name, array in stored.arrays.items()}
    stack = Stack(*(header[key] for key in ("cell", "hidden", "layers", "directions")))
    words, outcomes = Vocabulary(map(str, header["words"])), tuple(map(str, header["outcomes"]))
    if header["task"] not in TASKS or header["tokens"] not in CUTS or stack.width > 256 or stack.layers > 3:
        raise ValueError("not a model that this lesson makes")
    lexicon = Lexicon(header["task"], words, outcomes, header["tokens"])
    shape = Shape(stack, len(arrays["E"]), len(arrays["c"]), stack.width)
    network = _network(lexicon, shape, "A" in arrays)
    checks = (
        arrays["E"].shape == (len(words.words), stack.width) and list(words.words) == header["words"],
        len(outcomes) == shape.outcomes > 1,
        lexicon.task != "generate" or (outcomes == words.words and stack.directions == 1),
        all(np.isfinite(array).all() for array in arrays.values()),
    )
    if not all(checks) or _shapes(network.parameters(np.random.default_rng(0))) != _shapes(arrays):
        raise ValueError("the model's parts do not fit together")
    return Trained(lexicon, network, arrays)


def _shapes(arrays: Mapping[str, Array]) -> dict[str, tuple[int, ...]]:
    return {name: array.shape for name, array in arrays.items()}
