"""The tiny BERT that stands in for a real one: the same tokenizer, blocks, heads and tasks, trained on the spot."""

from __future__ import annotations

import string
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain

from tui_nlp.engines.neural.bert import Bert
from tui_nlp.engines.neural.bert_pretraining import USUAL, Pretraining, Recipe, pretrain
from tui_nlp.engines.neural.tensor import constant
from tui_nlp.engines.neural.training import Schedule
from tui_nlp.engines.neural.transformer import Config
from tui_nlp.engines.words.bert_tokens import CLS, MASK, PAD, SEP, BertTokenizer
from tui_nlp.engines.words.wordpiece import CONTINUES, LONGEST_WORD, SPECIAL, UNKNOWN, WordPiece, as_bert_reads
from tui_nlp.formats.data import Data
from tui_nlp.formats.model_cache import CacheEntry
from tui_nlp.formats.model_file import Stored
from tui_nlp.lessons.pretrained.tiny_passages import language_of, passages

KIND, VERSION = "tiny-bert", 3
PASSAGES, HELD_OUT, MERGES = 600, 100, 800
SHAPE = Config(2, 48, 3, 32, positions=512, segments=2, norm="post", embedding_norm=True, pooler=True)
SCHEDULE = Schedule(updates=400, learning_rate=0.007, clip=1.0, decay=True, warm_up=40)
LETTERS = string.ascii_lowercase + string.digits
ALPHABET = (*LETTERS, *(CONTINUES + letter for letter in LETTERS), *string.punctuation, *"，。！？")
Passages = Sequence[Sequence[str]]


def tokenizer_for(texts: Passages) -> BertTokenizer:
    """WordPiece learned from these passages. Any English can be spelled, if only letter by letter."""
    from tui_nlp.engines.words import wordpiece_training

    words = as_bert_reads(" ".join(chain.from_iterable(texts))).split()
    counts = Counter(word for word in words if len(word) <= LONGEST_WORD and not SPECIAL.fullmatch(word))
    symbols = len({word[0] for word in counts}) + len(set("".join(word[1:] for word in counts)))
    learned = wordpiece_training.train(counts, symbols + MERGES).tokens if counts else ()
    return BertTokenizer(WordPiece(tuple(dict.fromkeys([PAD, UNKNOWN, CLS, SEP, MASK, *ALPHABET, *learned]))))


def pretraining_on(texts: Passages, held_out: Passages = (), recipe: Recipe = USUAL) -> Pretraining:
    tokenizer = tokenizer_for(texts)
    return Pretraining(tokenizer, _shape_for(tokenizer), texts, recipe, held_out)


def usual_pretraining(chinese: bool, recipe: Recipe = USUAL) -> Pretraining:
    """What makes `tiny_bert`. Its held-out passages are not among those that it learns from."""
    texts = passages(chinese, PASSAGES)
    return pretraining_on(texts, [made for made in passages(chinese, HELD_OUT, 1) if made not in texts], recipe)


@cache
def tiny_bert(chinese: bool) -> Bert:
    kept = KeptModel(repr((language_of(chinese), PASSAGES)), SCHEDULE)
    return kept.load() or kept.store(pretrain(usual_pretraining(chinese), SCHEDULE))


class KeptModel:
    """A tiny model's place in the cache. `source` is all that it was trained on."""

    def __init__(self, source: str, schedule: Schedule) -> None:
        self.entry = CacheEntry(KIND, VERSION, Data.from_lines([source]), (SHAPE, MERGES, schedule))

    def load(self) -> Bert | None:
        return self.entry.load(_restored)

    def store(self, model: Bert) -> Bert:
        arrays = {name: weight.data for name, weight in model.weights.items()}
        self.entry.store(Stored(KIND, VERSION, {"tokens": model.tokenizer.pieces.tokens}, arrays))
        return model


def _shape_for(tokenizer: BertTokenizer) -> Config:
    return SHAPE._replace(vocabulary=len(tokenizer.pieces.tokens))


def _restored(stored: Stored) -> Bert:
    tokenizer = BertTokenizer(WordPiece(tuple(stored.header["tokens"])))
    return Bert(tokenizer, {name: constant(array) for name, array in stored.arrays.items()}, _shape_for(tokenizer))
