"""One vocabulary of subwords for both languages, so that a name or a number is the same token on both sides."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from tui_nlp.engines.neural.tensor import Array
from tui_nlp.engines.words import bpe
from tui_nlp.engines.words.bpe_symbols import Scheme, count_words
from tui_nlp.engines.words.ngram_counts import END, MARKERS

WORD_END = "▁"


class Subwords:
    """<s>, </s>, and then the tokens of a BPE tokenizer."""

    def __init__(self, tokenizer: bpe.Tokenizer) -> None:
        self.tokenizer, self.tokens = tokenizer, (*MARKERS[: END + 1], *tokenizer.vocabulary)
        self.ends_word = np.array([token.endswith(WORD_END) for token in self.tokens])

    @classmethod
    def learn(cls, lines: Iterable[str], merges: int) -> Subwords:
        counts = count_words(" ".join(map(_tidy, lines)))
        return cls(bpe.tokenizer_of(bpe.train(counts, merges, Scheme(marker=WORD_END))))

    def encode(self, lines: Sequence[str]) -> list[Array]:
        """Each line as token numbers, with </s> last. All are cut together, so each distinct word is cut once."""
        tidy = [_tidy(line) for line in lines]
        tokens = bpe.encode(self.tokenizer, " ".join(tidy)) + END + 1
        word_ends = np.append(0, np.flatnonzero(self.ends_word[tokens]) + 1)
        line_ends = word_ends[np.cumsum([len(line.split()) for line in tidy], dtype=int)]
        return np.split(np.insert(tokens, line_ends, END), line_ends + np.arange(len(tidy)) + 1)[:-1]

    def decode(self, tokens: Iterable[int]) -> str:
        return _tidy("".join(self.tokens[token] for token in tokens if token > END))


def _tidy(line: str) -> str:
    return " ".join(line.replace(WORD_END, " ").split())
