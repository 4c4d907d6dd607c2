"""A trained segmenter: where it comes from, how it is saved, and `segment_text` for the other lessons."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from tui_nlp.engines.sequences import bmes, combined, matching
from tui_nlp.engines.sequences.counting import Counts
from tui_nlp.engines.sequences.units import has_unspaced_script, read_units
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.model_file import Stored, model_bytes, read_model
from tui_nlp.formats.segmented.corpus import Segmented, read_segmented
from tui_nlp.formats.segmented.dictionary import read_dictionary
from tui_nlp.lessons.segment import say

KIND, VERSION = "segmenter", 1
METHODS = ("hmm", "forward", "backward")
USUAL_K, LARGEST_K = 0.1, 1000
BATCH = 5_000  # lines segmented at once, which bounds the memory of a long file


class Learned:
    """The counts of the hidden Markov model and the words for matching, with their sources where those are at hand."""

    def __init__(
        self, model: bmes.Model, corpus: Segmented | None, entries: dict[str, int] | None, k: float = USUAL_K
    ) -> None:
        self.model, self.corpus, self.k = model, corpus, k
        self.entries = entries  # a dictionary's words with their lines (0 if unknown); None to use the corpus's words

    @cached_property
    def word_counts(self) -> Counter[str]:
        """The words of the corpus, in the order they first occur."""
        return Counter(word for line in self.corpus.lines for word in line.split()) if self.corpus else Counter()

    @property
    def words(self) -> dict[str, int]:
        return self.word_counts if self.entries is None else self.entries


class Segmenter:
    """What was learned, with the settings that it is used with."""

    def __init__(self, learned: Learned, k: float, legal: bool = True, max_length: int = matching.LONGEST_WORD) -> None:
        self.learned, self.model, self.k, self.legal, self.max_length = learned, learned.model, k, legal, max_length

    @cached_property
    def dictionary(self) -> matching.Dictionary:
        return matching.dictionary_of(self.learned.words, self.max_length)

    @cached_property
    def window(self) -> int:
        """The longest word of the dictionary, in units."""
        return int(read_units(list(self.dictionary.words), self.model.runs).lengths.max(initial=1))

    @cached_property
    def tables(self) -> bmes.Tables:
        return bmes.estimate(self.model, self.k, self.legal)

    def segment(self, lines: Sequence[str], method: str) -> list[list[str]]:
        sentences = []
        for first in range(0, len(lines), BATCH):
            batch = lines[first : first + BATCH]
            if method == "hmm":
                sentences += bmes.segment(self.model, batch, self.k, self.legal)
            else:
                sentences += matching.segment(self.dictionary, batch, method == "backward", self.model.runs)
        return sentences

    def saved(self) -> bytes:
        header = {"words": list(self.learned.words), "runs": self.model.runs, "k": self.k}
        arrays = {"symbols": self.model.symbols, **self.model.counts._asdict()}
        return model_bytes(Stored(KIND, VERSION, header, arrays))


segmenter_of = lru_cache(4)(Segmenter)


@lru_cache(4)
def learn(train: Data | None, dictionary: Data | None = None, load: Data | None = None) -> Learned:
    """With a dictionary alone, the model counts its words as one-word sentences. With nothing, the starter corpus."""
    entries = None if dictionary is None else read_dictionary(dictionary)
    if load is not None:
        loaded = read_model(load.raw(), load.name, KIND, VERSION, _restore)
        return Learned(loaded.model, None, entries or loaded.entries, loaded.k)
    if train is None and entries:
        listed = sorted(entries, key=entries.__getitem__)
        corpus = Segmented(listed, [entries[word] for word in listed])
    else:
        train = train or Data.starter("chinese")
        corpus = read_segmented(train)
        if not corpus.is_cut:
            raise InputError(say("error.not_cut", file=train.name))
    runs = any(map(has_unspaced_script, corpus.lines))
    return Learned(bmes.train(corpus.lines, runs), corpus, entries)


def segment_text(text: str, train: Data | None = None) -> list[str]:
    """The words of typed Chinese, by the dictionary and the model together. `train` defaults to the starter corpus."""
    segmenter = segmenter_of(learn(train), USUAL_K)
    return combined.segment(segmenter.model, segmenter.dictionary, [text])[0]


def _restore(stored: Stored) -> Learned:
    symbols, words, k = stored.arrays["symbols"], stored.header["words"], float(stored.header["k"])
    counts, tags = Counts(*(stored.arrays[name] for name in Counts._fields)), len(bmes.TAGS)
    shapes = [(len(symbols),), (tags,), (tags, tags), (tags, len(symbols))]
    for table, shape in zip((symbols, *counts), shapes, strict=True):
        if table.shape != shape or table.dtype.kind not in "iu" or not 0 <= table.min() <= table.max() < 2**40:
            raise ValueError("a table is of the wrong shape or holds something other than counts")
    if symbols[-1] > 0x10FFFF or (symbols[1:] <= symbols[:-1]).any() or not 0 <= k <= LARGEST_K:
        raise ValueError("the characters are not sorted code points, or k is out of range")
    if not words or not all(isinstance(word, str) and word for word in words):
        raise ValueError("the dictionary is not a list of words")
    counts = Counts(*(table.astype(np.intp) for table in counts))
    model = bmes.Model(symbols.astype(np.uint32), counts, bool(stored.header["runs"]))
    return Learned(model, None, dict.fromkeys(words, 0), k)
