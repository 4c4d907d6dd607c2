"""The n-gram model whose surprisal stands beside GPT's. It reads words in lower case, without punctuation."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.words import ngram_model
from tui_nlp.engines.words.byte_level import END_OF_TEXT
from tui_nlp.engines.words.ngram import Smoothing
from tui_nlp.engines.words.ngram_counts import END, START, UNKNOWN, Ints
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.gpt import say
from tui_nlp.lessons.ngram.facts import Facts
from tui_nlp.lessons.ngram.models import Recipe, learn
from tui_nlp.lessons.text.prose import read_prose
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.formula import Fact, apply
from tui_nlp.steps.views import Ref

CUT = "characters"  # words, but for Chinese, which is cut into characters
STOPS, CLOSERS = (".", "!", "?", "。", "！", "？"), "\"'”’)）"


class Counted(NamedTuple):
    """What the n-gram model makes of one word."""

    bits: float  # NaN for one that is all punctuation
    unknown: bool
    frequency: int  # in the training text; of its rarest part, if it has several
    grams: list[tuple[int, ...]]


class Baseline:
    def __init__(self, train: Data | None, chinese: bool, order: int) -> None:
        data = train or Data.starter("chinese" if chinese else "english")
        self.learned, self.order = learn(Recipe(data, CUT, order, 1, True, True), Smoothing("kneser-ney")), order
        assert self.learned.counted
        self.facts, self.vocabulary = Facts(self.learned), self.learned.model.vocabulary
        self.counts = np.bincount(self.learned.counted.stream, minlength=len(self.vocabulary.words))
        self.name = say("ngram", order=order)
        size, corpus = len(self.learned.counted.sentences.tokens), "gsdsimp-dev" if chinese else "ewt-train"
        key = "remark.starter" if data.is_starter else "remark.ngram"
        self.remarks: list[Text] = [say(key, words=size, corpus=corpus)]

    def _parts(self, words: Sequence[str]) -> list[Ints]:
        """Each word as the training text would have been cut."""
        written = ["" if word == END_OF_TEXT else " ".join(word.split()) for word in words]
        corpus, lines, _ = read_prose(Data.from_lines(written), CUT, 1)
        edges = lines[corpus.sentences].searchsorted(np.arange(2, len(words) + 1))
        numbers = np.maximum(self.vocabulary.number(corpus.words), UNKNOWN)  # a typed <s> is no marker
        return np.split(numbers[corpus.tokens], edges)

    def score(self, texts: Sequence[Sequence[str]]) -> list[list[Counted]]:
        distinct = list(dict.fromkeys(word for words in texts for word in words))
        parts_of = {word: parts.tolist() for word, parts in zip(distinct, self._parts(distinct), strict=True)}
        stream, spans = list[int](), []
        for words in texts:
            for place, word in enumerate(words):
                if not place or words[place - 1].rstrip(CLOSERS).endswith(STOPS):
                    stream += [END, START][not stream :]
                    opening = len(stream) - 1
                spans.append((opening, len(stream), len(stream) + len(parts_of[word])))
                stream += parts_of[word]
        numbers, bits = np.array([*stream, END], np.int32), np.zeros(len(stream) + 1)
        bits[numbers != START] = ngram_model.surprisal(ngram_model.probabilities(self.learned.model, numbers))
        all_bits, counts = bits.tolist(), self.counts[numbers].tolist()

        def counted(opening: int, start: int, end: int) -> Counted:
            grams = [tuple(stream[max(opening, at + 1 - self.order) : at + 1]) for at in range(start, end)]
            total = math.fsum(all_bits[start:end]) if grams else math.nan
            return Counted(total, UNKNOWN in stream[start:end], min(counts[start:end], default=0), grams)

        found = (counted(*span) for span in spans)
        return [[next(found) for _ in words] for words in texts]

    def surprisal(self, ref: Ref, word: str, found: Counted) -> Fact:
        total = apply("+", *(-apply("log₂", self.facts.p(*gram).term()) for gram in found.grams))
        name = say("name.ngram", model=self.name, word=short(word))
        return Fact(ref, name, found.bits, total, note=say("why.unknown" if found.unknown else "why.ngram"))

    def explain(self, ref: Ref) -> Fact:
        """The n-gram's parameters are forked in its own lesson."""
        return getattr(self.facts, str(ref[0]))(*ref[1:])._replace(knob=None)


baseline_of = lru_cache(maxsize=2)(Baseline)
