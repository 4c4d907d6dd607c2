"""The tiny BERT that stands in for a real one: the same tokenizer, blocks, heads and tasks, trained on the spot."""

from __future__ import annotations

import string
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain

from tui_nlp.engines.neural.bert import Bert
from tui_nlp.engines.neural.bert_pretraining import Pretraining, pretrain
from tui_nlp.engines.neural.tensor import constant
from tui_nlp.engines.neural.training import Schedule
from tui_nlp.engines.neural.transformer import Config
from tui_nlp.engines.words.bert_tokens import CLS, MASK, PAD, SEP, BertTokenizer
from tui_nlp.engines.words.wordpiece import CONTINUES, UNKNOWN, WordPiece, as_bert_reads
from tui_nlp.formats.data import Data
from tui_nlp.formats.model_cache import CacheEntry
from tui_nlp.formats.model_file import Stored
from tui_nlp.lessons.pretrained.tiny_passages import language_of, passages

KIND, VERSION = "tiny-bert", 1
PASSAGES, MOST_PIECES = 400, 600
SHAPE = Config(
    layers=2, width=32, heads=2, feed_forward=32, positions=512, segments=2, norm="post", embedding_norm=True, pooler=True
)  # fmt: skip
SCHEDULE = Schedule(updates=400, learning_rate=0.01, clip=1.0, decay=True, warm_up=20)
LETTERS = string.ascii_lowercase + string.digits
ALPHABET = (*LETTERS, *(CONTINUES + letter for letter in LETTERS), *string.punctuation, *"，。！？")


def tokenizer_for(texts: Sequence[Sequence[str]]) -> BertTokenizer:
    """WordPiece learned from these passages. Any English can be spelled, if only letter by letter."""
    from tui_nlp.engines.words import wordpiece_training

    counts = Counter(as_bert_reads(" ".join(chain.from_iterable(texts))).split())
    learned = wordpiece_training.train(counts, MOST_PIECES).tokens
    return BertTokenizer(WordPiece(tuple(dict.fromkeys([PAD, UNKNOWN, CLS, SEP, MASK, *ALPHABET, *learned]))))


def shape_for(tokenizer: BertTokenizer) -> Config:
    return SHAPE._replace(vocabulary=len(tokenizer.pieces.tokens))


@cache
def tiny_bert(chinese: bool) -> Bert:
    entry = CacheEntry(KIND, VERSION, Data.from_lines([repr(language_of(chinese))]), (SHAPE, SCHEDULE, PASSAGES))
    if model := entry.load(_restored):
        return model
    texts = passages(chinese, PASSAGES)
    tokenizer = tokenizer_for(texts)
    model = pretrain(Pretraining(tokenizer, shape_for(tokenizer), texts), SCHEDULE)
    arrays = {name: weight.data for name, weight in model.weights.items()}
    entry.store(Stored(KIND, VERSION, {"tokens": tokenizer.pieces.tokens}, arrays))
    return model


def _restored(stored: Stored) -> Bert:
    tokenizer = BertTokenizer(WordPiece(tuple(stored.header["tokens"])))
    return Bert(tokenizer, {name: constant(array) for name, array in stored.arrays.items()}, shape_for(tokenizer))
