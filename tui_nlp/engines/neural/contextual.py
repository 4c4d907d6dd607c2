"""Contextual vectors: what BERT holds for each token or word after each layer. Layer 0 is the embeddings."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from itertools import chain, groupby, islice
from typing import TypeVar

import numpy as np

from tui_nlp.engines.neural.bert import Bert
from tui_nlp.engines.neural.tensor import Array, constant
from tui_nlp.engines.neural.transformer import block, embed
from tui_nlp.engines.words.bert_tokens import CLS, SEP, BertTokenizer

Outcome = TypeVar("Outcome")
Job = Generator[None, None, Outcome]  # long work, which yields wherever it can be paused
BATCH_NUMBERS = 96 * 768  # in the vectors of one batch: small enough to pause often


def finish(job: Job[Outcome]) -> Outcome:
    """Do a job without pausing."""
    while True:
        try:
            next(job)
        except StopIteration as end:
            outcome: Outcome = end.value
            return outcome


def blend(own: Array, neighbours: Array, own_weight: float) -> Array:
    """The simplest contextual vector: a word keeps a share of its own, and takes the rest from its neighbours' mean."""
    context = neighbours.mean(axis=0)
    mixed = own_weight * own + (1 - own_weight) * context
    return mixed


def streams(model: Bert, ids: Array, last: int | None = None) -> Iterator[Array]:
    """The tokens' vectors at layers 0 to `last`, each as (…, tokens, width) and computed when it is asked for."""
    stream = embed(model.weights, ids, model.config).data
    yield stream
    for layer in range(model.config.layers if last is None else last):
        stream = block(model.weights, str(layer), constant(stream), model.config).output.data
        yield stream


def cut_words(tokenizer: BertTokenizer, sentences: Sequence[Sequence[str]]) -> list[tuple[Array, Array]]:
    """For each, the ids of `[CLS] words [SEP]`, and the token at which each word starts, with that of [SEP] last."""
    known, cuts = tokenizer.pieces.ids, []
    distinct, unknown = list(dict.fromkeys(chain(*sentences))), [known[tokenizer.pieces.unknown]]
    spelling = {
        word: ids.tolist() or unknown for word, ids in zip(distinct, tokenizer.encode_each(distinct), strict=True)
    }
    for words in sentences:
        pieces = [spelling[word] for word in words]
        cuts.append((np.array([known[CLS], *chain(*pieces), known[SEP]]), np.cumsum([1, *map(len, pieces)])))
    return cuts


def pool(stream: Array, starts: Array) -> Array:
    """A word's vector is the mean of its pieces': (…, tokens, width) becomes (…, words, width)."""
    sums = np.add.reduceat(stream, starts, axis=-2)[..., :-1, :]
    vectors = sums / np.diff(starts).astype(stream.dtype)[:, None]
    return vectors


def word_vectors(model: Bert, words: Sequence[str]) -> Array:
    """(layers + 1, words, width)."""
    [(ids, starts)] = cut_words(model.tokenizer, [words])
    layers = np.stack([pool(stream, starts) for stream in streams(model, ids)])
    return layers


def batches(sentences: Sequence[Array], width: int) -> Iterator[list[int]]:
    """The sentences' numbers in groups of equal length, which need no padding."""
    ranked = sorted(range(len(sentences)), key=lambda number: len(sentences[number]))
    for length, equal in groupby(ranked, key=lambda number: len(sentences[number])):
        while batch := list(islice(equal, max(BATCH_NUMBERS // (length * width), 1))):
            yield batch


def encode(model: Bert, sentences: Sequence[Array], layer: int) -> Job[list[Array]]:
    """The (tokens, width) vectors of many sentences of ids, at one layer."""
    found: dict[int, Array] = {}
    for batch in batches(sentences, model.config.width):
        for stream in streams(model, np.stack([sentences[number] for number in batch]), layer):
            found |= zip(batch, stream, strict=True)
            yield
    return [found[number] for number in range(len(sentences))]
