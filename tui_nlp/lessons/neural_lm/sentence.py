"""The sentence that is watched, word by word, and what the counts make of it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from tui_nlp.engines.neural.language_model import FIRST_OUTCOME, contexts_at
from tui_nlp.engines.neural.tensor import Array
from tui_nlp.engines.words.ngram_counts import END, START, UNKNOWN, Gram, Vocabulary, occurrences, window
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.neural_lm import say
from tui_nlp.lessons.neural_lm.evaluation import LONGEST_SENTENCE
from tui_nlp.lessons.neural_lm.models import Corpus
from tui_nlp.steps.formula import Evidence
from tui_nlp.steps.views import Lazy

USUAL_LENGTH = 12  # of the held-out sentence that stands in for a text
NEIGHBOURS = 12  # words shown on each side of an n-gram in the corpus


class Sentence:
    """Position 0 is the first word, and the last is </s>."""

    def __init__(self, typed: Sequence[str], vocabulary: Vocabulary, context: int) -> None:
        self.stream = vocabulary.stream([typed[:LONGEST_SENTENCE]])
        self.words: list[int] = self.stream[1:].tolist()
        self.contexts: list[list[int]] = contexts_at(self.stream, np.arange(1, len(self.stream)), context).tolist()
        self.grams = [window(self.stream, at + 1, context + 1) for at in range(len(self.words))]
        unknown = [
            word for word, number in zip(typed, self.words, strict=False) if number == UNKNOWN and word != "<UNK>"
        ]
        self.remarks: list[Text] = [say("remark.unknown", words=tuple(dict.fromkeys(unknown))[:5])] * bool(unknown)
        self.remarks += [say("remark.long", limit=LONGEST_SENTENCE)] * (len(typed) > LONGEST_SENTENCE)

    def target(self, at: int) -> int:
        return self.words[at] - FIRST_OUTCOME

    def checked(self, position: int) -> int:
        if position > len(self.words):
            raise InputError(say("error.position", position=position, last=len(self.words)))
        return position - 1


def held_out_sentence(corpus: Corpus) -> list[str]:
    """A short one, with as few unknown words as can be."""
    parts = [part[1:][part[1:] != END] for part in np.split(corpus.held_out, np.flatnonzero(corpus.held_out == START))]
    best = min(filter(len, parts), key=lambda part: (len(part) < 4, (part == UNKNOWN).mean(), len(part) > USUAL_LENGTH))
    return [corpus.vocabulary.words[word] for word in best[:USUAL_LENGTH].tolist()]


@lru_cache(maxsize=256)
def places_of(corpus: Corpus, gram: Gram) -> Array:
    return occurrences(corpus.stream, gram)


def evidence_for(corpus: Corpus, gram: Gram) -> Sequence[Evidence]:
    places = places_of(corpus, gram)

    def line(index: int) -> Evidence:
        at = int(places[index])
        sentence = int(corpus.starts.searchsorted(at, "right")) - 1
        start = max(int(corpus.starts[sentence]), at - NEIGHBOURS)
        end = int(corpus.starts[sentence + 1]) if sentence + 1 < len(corpus.starts) else len(corpus.stream)
        words = corpus.stream[start : min(end, at + len(gram) + NEIGHBOURS)].tolist()
        hits = range(at - start, at - start + len(gram))
        return Evidence(int(corpus.lines[sentence]), [corpus.vocabulary.words[word] for word in words], hits)

    return Lazy(len(places), line)
