"""Text as BERT takes it: WordPiece tokens between [CLS] and [SEP], each in the first or the second segment."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tui_nlp.engines.words import wordpiece
from tui_nlp.engines.words.wordpiece import WordPiece, as_bert_reads

CLS, SEP, MASK, PAD = "[CLS]", "[SEP]", "[MASK]", "[PAD]"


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

    def pack(self, first: str, second: str | None = None) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The ids of `[CLS] first [SEP]` and perhaps `second [SEP]`, and the segment of each: 0 or 1."""
        start, end = self.pieces.ids[CLS], self.pieces.ids[SEP]
        halves = [[start, *self.encode(first), end], [] if second is None else [*self.encode(second), end]]
        ids = np.array([*halves[0], *halves[1]], np.int32)
        segments = np.repeat(np.arange(2, dtype=np.int32), list(map(len, halves)))
        return ids, segments
