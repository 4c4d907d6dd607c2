"""The tiny BERT that stands in for a real one: the same tokenizer, blocks, heads and tasks, trained on the spot."""

from __future__ import annotations

import string
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import chain

from tui_nlp.engines.neural.bert import Bert
from tui_nlp.engines.neural.bert_pretraining import USUAL, Pretraining, Recipe
from tui_nlp.engines.neural.tensor import constant
from tui_nlp.engines.neural.training import Job, Learner, Schedule
from tui_nlp.engines.neural.transformer import Config
from tui_nlp.engines.words.bert_tokens import CLS, MASK, PAD, SEP, BertTokenizer
from tui_nlp.engines.words.wordpiece import CONTINUES, LONGEST_WORD, SPECIAL, UNKNOWN, WordPiece, as_bert_reads
from tui_nlp.formats.data import Data
from tui_nlp.formats.model_cache import CacheEntry
from tui_nlp.formats.model_file import Stored
from tui_nlp.lessons.pretrained.tiny_passages import language_of, passages

KIND, VERSION = "tiny-bert", 4
PASSAGES, HELD_OUT, MERGES = 600, 100, 800
SHAPE = Config(2, 48, 3, 32, positions=512, segments=2, norm="post", embedding_norm=True, pooler=True)
UPDATES, WARM_UP = 700, 200  # with fewer of either, it often fails to learn next-sentence prediction
LETTERS = string.ascii_lowercase + string.digits
ALPHABET = (*LETTERS, *(CONTINUES + letter for letter in LETTERS), *string.punctuation, *"，。！？")
Passages = Sequence[Sequence[str]]


def schedule_for(updates: int = UPDATES, seed: int = 0) -> Schedule:
    return Schedule(updates, 0.006, clip=1.0, decay=True, warm_up=min(WARM_UP, updates // 2), seed=seed)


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


class TinyTraining:
    """`model` is in the cache, or else is there after enough `work`. `source` names all that it learns from."""

    def __init__(self, source: str, network: Callable[[], Pretraining], updates: int = UPDATES) -> None:
        self.schedule, self.done = schedule_for(updates), 0
        self._entry = CacheEntry(KIND, VERSION, Data.from_lines([source]), (SHAPE, MERGES, self.schedule))
        self.model: Bert | None = self._entry.load(_restored)
        self._job = self._train(network)

    def work(self) -> None:
        next(self._job, None)

    def _train(self, make: Callable[[], Pretraining]) -> Job[None]:
        learner = Learner(network := make())
        state = learner.start()
        while self.done < self.schedule.updates:
            yield from learner.update(state, self.done, self.schedule)
            self.done += 1
        self._entry.store(Stored(KIND, VERSION, {"tokens": network.tokenizer.pieces.tokens}, learner.arrays(state[0])))
        self.model = network.model(learner.weights(state[0]))


def usual_training(chinese: bool) -> TinyTraining:
    return TinyTraining(repr((language_of(chinese), PASSAGES)), partial(usual_pretraining, chinese))


@cache
def tiny_bert(chinese: bool) -> Bert:
    training = usual_training(chinese)
    while not training.model:
        training.work()
    return training.model


def _shape_for(tokenizer: BertTokenizer) -> Config:
    return SHAPE._replace(vocabulary=len(tokenizer.pieces.tokens))


def _restored(stored: Stored) -> Bert:
    tokenizer = BertTokenizer(WordPiece(tuple(stored.header["tokens"])))
    return Bert(tokenizer, {name: constant(array) for name, array in stored.arrays.items()}, _shape_for(tokenizer))
