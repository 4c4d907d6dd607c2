"""Text as BERT takes it: WordPiece tokens between [CLS] and [SEP], each in the first or the second segment."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_nlp.engines.words import wordpiece
from tui_nlp.engines.words.wordpiece import WordPiece, as_bert_reads

CLS, SEP, MASK, PAD = "[CLS]", "[SEP]", "[MASK]", "[PAD]"


class Batch(NamedTuple):
    """Inputs of different lengths, filled up with [PAD]. Each array is (inputs, tokens)."""

    ids: NDArray[np.int32]
    segments: NDArray[np.int32]
    real: NDArray[np.bool_]  # false for the padding


@dataclass(frozen=True, eq=False)
class BertTokenizer:
    pieces: WordPiece
    lower_case: bool = True  # which drops accents too

    def __post_init__(self) -> None:
        if missing := [token for token in (CLS, SEP, MASK, PAD) if token not in self.pieces.ids]:
            raise ValueError(f"the vocabulary must hold {', '.join(missing)}")

    def encode(self, text: str) -> NDArray[np.int32]:
        """The text as ids, with nothing added. A [MASK] in it is one token."""
        ids = wordpiece.encode(self.pieces, as_bert_reads(text, self.lower_case))
        return ids

    def encode_each(self, texts: Sequence[str]) -> list[NDArray[np.int32]]:
        """The same for many texts, with each distinct word cut only once."""
        prepared = as_bert_reads("\n".join(text.replace(PAD, " ") + PAD for text in texts), self.lower_case)
        ids = wordpiece.encode(self.pieces, prepared)
        return [row[:-1] for row in np.split(ids, np.flatnonzero(ids == self.pieces.ids[PAD]) + 1)[:-1]]

    def pack(self, first: str, second: str | None = None) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The ids of `[CLS] first [SEP]` and perhaps `second [SEP]`, and the segment of each: 0 or 1."""
        sentences = [self.encode(text) for text in (first, second) if text is not None]
        ids, segments, _ = self.batch([sentences])
        return ids[0], segments[0]

    def batch(self, inputs: Sequence[Sequence[NDArray[np.int32]]]) -> Batch:
        """Each input is the ids of one sentence or of two. It opens with [CLS], and [SEP] closes each sentence."""
        lengths = np.array([1 + sum(len(sentence) + 1 for sentence in sentences) for sentences in inputs])
        real = np.arange(lengths.max(initial=1)) < lengths[:, None]
        ids = np.where(real, self.pieces.ids[SEP], self.pieces.ids[PAD]).astype(np.int32)
        ids[:, 0], segments = self.pieces.ids[CLS], np.zeros_like(ids)
        for row, sentences in enumerate(inputs):
            start = 1
            for segment, sentence in enumerate(sentences):
                end = start + len(sentence)
                ids[row, start:end], segments[row, start : end + 1], start = sentence, segment, end + 1
        return Batch(ids, segments, real)

    def are_words(self, ids: NDArray[np.int32]) -> NDArray[np.bool_]:
        """False for [CLS], [SEP] and [PAD]."""
        known = self.pieces.ids
        return (ids != known[CLS]) & (ids != known[SEP]) & (ids != known[PAD])
