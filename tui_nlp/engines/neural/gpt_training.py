"""Training a small GPT from nothing: its byte-level tokenizer, and then its weights, by predicting each next token."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from tui_nlp.engines.neural.functions import cross_entropy
from tui_nlp.engines.neural.gpt import Gpt, next_scores, read
from tui_nlp.engines.neural.tensor import Array, Tensor
from tui_nlp.engines.neural.training import Network, Schedule, Weights, batch_rows, train
from tui_nlp.engines.neural.transformer import Config
from tui_nlp.engines.neural.transformer_shapes import initial_weights
from tui_nlp.engines.words import bpe
from tui_nlp.engines.words.bpe_symbols import BYTE_VALUES
from tui_nlp.engines.words.byte_level import END_OF_TEXT, PLAIN, ByteLevel, in_bytes, split

BATCH = 16  # texts


def learn_tokenizer(texts: Sequence[str], merges: int) -> ByteLevel:
    """Every byte, then each merge, then the end of a text."""
    words = Counter(in_bytes(word) for text in texts for part in text.split(END_OF_TEXT) for word in split(part))
    learned = bpe.train(words, merges, PLAIN).merges
    return ByteLevel((*dict.fromkeys([*BYTE_VALUES, *map("".join, learned)]), END_OF_TEXT), learned)


class NextToken(Network):
    def __init__(self, tokenizer: ByteLevel, config: Config, texts: Sequence[str]) -> None:
        self.tokenizer, self.config = tokenizer, config
        rows = [ids[: config.positions + 1] for ids in tokenizer.encode_each([text + END_OF_TEXT for text in texts])]
        self.lengths = np.array([len(ids) for ids in rows])
        self.tokens = np.zeros((len(rows), self.lengths.max()), np.int32)
        self.tokens[np.arange(self.lengths.max()) < self.lengths[:, None]] = np.concatenate(rows)

    def parameters(self, random: np.random.Generator) -> dict[str, Array]:
        return initial_weights(self.config, random)

    def loss(self, weights: Weights, update: int, random: object = None) -> Tensor:
        """The mean surprisal of every token but each text's first."""
        chosen, model = batch_rows(len(self.tokens), BATCH, update), Gpt(self.tokenizer, weights, self.config)
        tokens = self.tokens[chosen, : self.lengths[chosen].max()]
        scored = np.arange(1, tokens.shape[1]) < self.lengths[chosen, None]
        *_, last = read(model, tokens[:, :-1])
        stream = last.output.reshape(-1, self.config.width)[np.flatnonzero(scored)]
        loss = cross_entropy(next_scores(model, stream), tokens[:, 1:][scored])
        return loss


def pretrain(texts: Sequence[str], merges: int, config: Config, schedule: Schedule) -> Gpt:
    if isinstance(texts, str) or not texts or not all(texts) or config.positions < 1:
        raise ValueError("training needs a list of texts, none of them empty, and a number of positions")
    tokenizer = learn_tokenizer(texts, merges)
    config = config._replace(vocabulary=len(tokenizer.tokens))
    return Gpt(tokenizer, train(NextToken(tokenizer, config, texts), schedule)[0], config)
