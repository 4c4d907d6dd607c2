"""One pass of the model over a text, with the reader's changes, and what is kept of it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from tui_nlp.engines.neural import bert
from tui_nlp.engines.neural.bert import Bert, Guess
from tui_nlp.engines.neural.functions import softmax
from tui_nlp.engines.neural.heads import keep, switches
from tui_nlp.engines.neural.tensor import Array, constant
from tui_nlp.engines.words.bert_tokens import MASK
from tui_nlp.errors import InputError
from tui_nlp.lessons.bert import say
from tui_nlp.lessons.bert.texts import named, place_of, with_masks
from tui_nlp.lessons.pretrained.heads.switching import Places
from tui_nlp.steps.forks import Fork

TOKEN, EMBEDDING = "token", "embedding"  # two kinds of fork
OPTIONAL_TABLES = ("segments", "positions")


class Pass:
    def __init__(
        self, model: Bert, ids: tuple[int, ...], segments: tuple[int, ...], left_out: frozenset[str], off: Places
    ) -> None:
        self.model, self.left_out, self.off = bert.without(model, left_out), left_out, off
        self.ids, self.segments = np.array(ids), np.array(segments)
        self.masks: list[int] = np.flatnonzero(self.ids == model.tokenizer.pieces.ids[MASK]).tolist()
        self.layers = []
        with np.errstate(all="ignore"):
            for block in bert.read(self.model, self.ids, self.segments, heads_on=switches(off, model.config)):
                self.layers.append(keep(block))
        self.top: Array = block.output.data  # (tokens, width)
        self.guesses = lru_cache(maxsize=4)(self._guesses)

    def _guesses(self, places: tuple[int, ...], lens: int | None = None) -> list[Guess]:
        """At these places and then, from the vector after each layer but the last, at the place `lens`."""
        earlier = [] if lens is None else [layer.inputs[lens] for layer in self.layers[1:]]
        with np.errstate(all="ignore"):
            return bert.guess(self.model, np.array([*self.top[list(places)], *earlier]))

    @cached_property
    def next_scores(self) -> Array:
        return bert.next_sentence_scores(self.model, constant(self.top)).data.astype(float)

    @cached_property
    def next_chances(self) -> Array:
        return softmax(self.next_scores).data


pass_of = lru_cache(maxsize=3)(Pass)


def changed_ids(model: Bert, ids: Array, forks: Sequence[Fork]) -> tuple[int, ...]:
    changed, known = ids.tolist(), model.tokenizer.pieces.ids
    for fork in (fork for fork in forks if fork.change == TOKEN):
        if (token := with_masks(str(fork.value))) not in known:
            raise InputError(say("error.token", token=named(token)))
        changed[place_of(fork, range(len(ids)))] = known[token]
    return tuple(changed)


def tables_left_out(forks: Sequence[Fork]) -> frozenset[str]:
    states = {}
    for fork in (fork for fork in forks if fork.change == EMBEDDING):
        if len(fork.target) != 1 or fork.target[0] not in OPTIONAL_TABLES or fork.value not in ("on", "off"):
            raise InputError(say("error.embedding"))
        states[str(fork.target[0])] = fork.value
    return frozenset(name for name, state in states.items() if state == "off")
