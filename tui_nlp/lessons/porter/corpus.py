"""A file to stem: running text, a list of words, or a treebank with lemmas."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import islice

from tui_nlp.engines.words import porter
from tui_nlp.engines.words.bpe_symbols import count_words
from tui_nlp.engines.words.conflation import usual_lemmas
from tui_nlp.errors import InputError
from tui_nlp.formats.conllu import is_conllu, parse_conllu, write_conllu
from tui_nlp.formats.data import Data
from tui_nlp.lessons.porter import say

WORD = re.compile(r"\w+(?:['’]\w+)*")
LISTED_WORD = re.compile(r"[\w']+")  # in a list of words, an apostrophe at either end is no quotation mark
TWO_ON_A_LINE = re.compile(r"\S[^\S\n]+\S")
PIECE = re.compile(r".{1,65536}\S*", re.DOTALL)


class Corpus:
    def __init__(self, data: Data) -> None:
        self.text = text = unicodedata.normalize("NFC", data.text())
        self.trees = parse_conllu(text, data.name) if is_conllu(text) else []
        self.pattern = WORD if TWO_ON_A_LINE.search(text) else LISTED_WORD
        self.counts = Counter[str]()
        if self.trees:
            self.counts.update(word.lower() for tree in self.trees for word in tree.words)
        else:
            for chunk, count in count_words(text).items():
                for word in self.pattern.findall(chunk):
                    self.counts[word.lower()] += count
        if not self.counts:
            raise InputError(say("error.empty", file=data.name))
        self.stems = {word: porter.stem(word) for word in self.counts}
        self.lemmas = usual_lemmas(
            (word.lower(), lemma.lower())
            for tree in self.trees
            for word, lemma in zip(tree.words, tree.lemmas, strict=True)
            if lemma != "_" and word.isalpha()
        )

    @cached_property
    def lines(self) -> Sequence[str]:
        """The sentences, or the lines that hold a word."""
        if self.trees:
            return [" ".join(tree.words) for tree in self.trees]
        return [*filter(self.pattern.search, self.text.split("\n"))]

    def words_of(self, number: int, most: int) -> list[str]:
        if number > len(self.lines):
            raise InputError(say("error.no_sentence", number=number, count=len(self.lines)))
        if self.trees:
            return [word.lower() for word in self.trees[number - 1].words[:most]]
        return [match[0].lower() for match in islice(self.pattern.finditer(self.lines[number - 1]), most)]

    def rewritten(self, forms: Mapping[str, str]) -> Iterator[str]:
        """The file with each word replaced by its stem or lemma; a treebank has them in the lemma column."""
        if self.trees:
            columns = ({"lemma": [forms[word.lower()] or "_" for word in tree.words]} for tree in self.trees)
            return write_conllu(self.trees, columns)
        return (self._replaced(piece[0], forms) for piece in PIECE.finditer(self.text))

    def _replaced(self, text: str, forms: Mapping[str, str]) -> str:
        parts = re.split(f"({self.pattern.pattern})", text)
        parts[1::2] = [forms[word.lower()] for word in parts[1::2]]
        return "".join(parts)


@lru_cache(maxsize=2)
def read_corpus(data: Data) -> Corpus:
    return Corpus(data)
