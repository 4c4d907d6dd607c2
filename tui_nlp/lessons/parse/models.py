"""The learned parser: training it while the screen watches, and keeping it in files and in the cache."""

from __future__ import annotations

import threading
from collections.abc import Generator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.sequences.tagger import Tagger
from tui_nlp.engines.syntax.features import Vocabulary
from tui_nlp.engines.syntax.network import Parser, Weights
from tui_nlp.engines.syntax.search import parsing
from tui_nlp.engines.syntax.training import Trainer
from tui_nlp.engines.syntax.transitions import MOVES
from tui_nlp.engines.syntax.trees import attachment, total
from tui_nlp.errors import InputError
from tui_nlp.formats.conllu import Sentence
from tui_nlp.formats.data import Data
from tui_nlp.formats.model_cache import CacheEntry
from tui_nlp.formats.model_file import Stored, model_bytes, read_model
from tui_nlp.lessons.parse import say
from tui_nlp.lessons.parse.sentence import trees
from tui_nlp.lessons.viterbi import models as taggers
from tui_nlp.steps.training import work_slice

KIND, VERSION = "parser", 1
CACHE_KIND, CACHE_VERSION = "parser-training", 2
CHECKS = 20  # times that training stops to be scored
HELD_OUT_EVERY, MOST_HELD_OUT = 20, 200
MAX_LABELS = 500
PREPARING_EPOCHS = 0.3  # collecting the examples takes about as long as this much training


class Plan(NamedTuple):
    """What is known of a training before it starts."""

    sentences: int
    held_out: int  # 0 in a tiny treebank, where the training sentences are scored instead
    epochs: float
    words: int  # in the vocabulary
    actions: int
    weights: int


class Check(NamedTuple):
    """How training stood after one more stretch of updates."""

    updates: int
    loss: float  # the mean over the stretch
    words: int  # held out
    heads: int
    labelled: int


def split(sentences: Sequence[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """The sentences to learn from, and those held out, which are spread evenly through the file."""
    stride = max(HELD_OUT_EVERY, -(-len(sentences) // MOST_HELD_OUT))
    return [found for at, found in enumerate(sentences, 1) if at % stride], list(sentences[stride - 1 :: stride])


class Learning:
    """One training, shared by every run that asks for the same one."""

    def __init__(self, data: Data, system: str, epochs: float | None, seed: int) -> None:
        self.data, self._lock = data, threading.Lock()
        self._entry = CacheEntry(CACHE_KIND, CACHE_VERSION, data, (system, epochs, seed))
        self._trainer: Trainer | None = None
        self.checks: list[Check] = []
        if found := self._entry.load(_restore_training):
            self.parser, self.plan, self.checks = found
            return
        sentences = trees(data)
        taggers.check_tagged(sentences, data.name)
        kinds = max(
            len({name for found in sentences for name in getattr(found, column)}) for column in ("tags", "labels")
        )
        if kinds > MAX_LABELS:
            raise InputError(say("error.many_labels", file=data.name, found=kinds, limit=MAX_LABELS))
        learned, held_out = split(sentences)
        self._trainer = trainer = Trainer(system, learned, epochs, seed)
        self.parser = parser = trainer.parser
        sizes = len(parser.vocabulary.words), len(parser.actions.kinds), sum(table.size for table in parser.weights)
        self.plan = Plan(len(learned), len(held_out), trainer.epochs, *sizes)
        self._job = self._train(trainer, held_out or learned)

    @property
    def finished(self) -> bool:
        return self._trainer is None

    @property
    def done(self) -> float:
        trainer = self._trainer
        if trainer is None:
            return 1.0
        epochs = PREPARING_EPOCHS * trainer.prepared + trainer.epochs * trainer.done / trainer.updates
        return epochs / (PREPARING_EPOCHS + trainer.epochs)

    def work(self) -> None:
        with self._lock:
            if not self.finished:
                work_slice(self._job)

    def finish(self) -> None:
        while not self.finished:
            self.work()

    def _train(self, trainer: Trainer, dev: Sequence[Sentence]) -> Generator[None, None, None]:
        yield from trainer.preparing()
        trainer.updates = max(trainer.updates, CHECKS)
        for check in range(1, CHECKS + 1):
            losses = []
            while trainer.done < trainer.updates * check // CHECKS:
                losses.append(trainer.update())
                yield
            parses = yield from parsing(self.parser, [found.words for found in dev], [found.tags for found in dev])
            pairs = zip(parses, dev, strict=True)
            score = total(attachment(*tree, gold.heads or (), gold.labels) for tree, gold in pairs)
            self.checks.append(Check(trainer.done, sum(losses) / len(losses), *score))
        stored = _stored(self.parser)
        header = {**stored.header, "plan": self.plan, "checks": self.checks}
        self._entry.store(Stored(CACHE_KIND, CACHE_VERSION, header, stored.arrays))
        self._trainer = None


learning = lru_cache(6)(Learning)


def _stored(parser: Parser) -> Stored:
    vocabulary = parser.vocabulary
    header = {"system": parser.system, "words": vocabulary.words, "tags": vocabulary.tags, "labels": vocabulary.labels}
    return Stored(KIND, VERSION, header, parser.weights._asdict())


def _restore_parser(stored: Stored) -> Parser:
    header, weights = stored.header, Weights(*(stored.arrays[name] for name in Weights._fields))
    lists = [list(header[name]) for name in ("words", "tags", "labels")]
    named = all(isinstance(name, str) for names in lists for name in names) and 2 <= len(lists[2]) <= MAX_LABELS + 1
    sound = all(table.dtype == np.float32 and np.abs(table).max() < 1e4 for table in weights)
    if not (named and sound and header["system"] in MOVES):
        raise ValueError("not the weights of a parser")
    return Parser(header["system"], Vocabulary(*lists), weights)


def _restore_training(stored: Stored) -> tuple[Parser, Plan, list[Check]]:
    return _restore_parser(stored), Plan(*stored.header["plan"]), [Check(*row) for row in stored.header["checks"]]


def saved(parser: Parser, tagger: Tagger) -> bytes:
    """The file holds the tagger too, so that a loaded parser can take a typed sentence."""
    stored = _stored(parser)
    return model_bytes(
        stored._replace(arrays={**stored.arrays, "tagger": np.frombuffer(taggers.saved(tagger), np.uint8)})
    )


@lru_cache(2)
def loaded(data: Data) -> tuple[Parser, Tagger]:
    def restore(stored: Stored) -> tuple[Parser, Tagger]:
        return _restore_parser(stored), taggers.from_bytes(stored.arrays["tagger"].tobytes(), data.name)

    return read_model(data.raw(), data.name, KIND, VERSION, restore)
