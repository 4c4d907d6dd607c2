"""The words to learn from, and the lines of the corpus in which they were counted."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from tui_nlp.engines.words.bpe_symbols import WORD, count_words
from tui_nlp.errors import InputError
from tui_nlp.formats.conllu import Sentence, is_conllu, parse_conllu
from tui_nlp.formats.data import Data
from tui_nlp.formats.word_counts import read_word_counts, without_total
from tui_nlp.language import Text
from tui_nlp.lessons.bpe import say
from tui_nlp.steps.formula import Evidence

Source: TypeAlias = Data | tuple[tuple[str, int], ...]

MOST_LINES = 200  # shown as evidence for one word
CONTEXT = 120  # characters on each side of a word, where its line is longer
RAW_TEXT = re.compile(r"^# *text *= *(\S.*)", re.MULTILINE)


class Corpus(NamedTuple):
    counts: Mapping[str, int]
    name: str = "word_counts"
    text: str = ""  # empty where the counts were given
    lines: Sequence[int] = ()  # for a treebank, where each line of `text` stands in the file
    starter: bool = False
    remarks: Sequence[Text] = ()

    def evidence(self, word: str) -> list[Evidence]:
        """The first lines that hold a word."""
        text, found = self.text, list[Evidence]()
        line = counted = start = 0
        stem, letter = word[:CONTEXT], WORD.pattern[:-1]
        ending = f"(?!{letter})" * (stem == word)
        opening = re.compile(f"{re.escape(stem)}(?<!{letter}.{{{len(stem)}}}){ending}")  # a literal first is fast
        while len(found) < MOST_LINES and (match := opening.search(text, start)):
            at, start = match.span()
            end = at + len(word)
            if not text.startswith(word, at) or WORD.match(text[end : end + 1]):
                continue
            line, counted = line + text.count("\n", counted, at), at
            before = text[max(at - CONTEXT, 0) : at].rpartition("\n")[2]
            after = text[end : end + CONTEXT].partition("\n")[0]
            left, right = WORD.findall(before), WORD.findall(after)
            if len(before) == CONTEXT:
                left[:1] = ["…"]
            if len(after) == CONTEXT:
                right[-1:] = ["…"]
            else:
                start = end + len(after)
            tokens = [*left, word if stem == word else stem + "…", *right]
            hits = [position for position, token in enumerate(tokens) if token == tokens[len(left)]]
            found.append(Evidence(self.lines[line] if self.lines else line + 1, tokens, hits))
        return found


@lru_cache(maxsize=2)
def read_corpus(source: Source) -> Corpus:
    if not isinstance(source, Data):
        for word, _ in source:
            if not WORD.fullmatch(word):
                raise InputError(say("error.not_a_word", word=word[:30]))
        corpus = Corpus(dict(rows := without_total(source)), remarks=[say("remark.total")] * (len(rows) < len(source)))
    elif (counts := read_word_counts(source.text(), source.name)) is not None:
        corpus = Corpus(counts, source.name, remarks=[say("remark.table", file=source.name, words=len(counts))])
    else:
        text, lines = source.text(), list[int]()
        if is_conllu(text):
            sentences = parse_conllu(text, source.name)
            text, lines = "\n".join(map(_as_written, sentences)), [sentence.line for sentence in sentences]
        corpus = Corpus(count_words(text), source.name, text, lines, source.is_starter)
    if not corpus.counts:
        raise InputError(say("error.no_words", source=corpus.name))
    return corpus


def _as_written(sentence: Sentence) -> str:
    """A treebank's sentence before anyone split it into words, where the file keeps that."""
    raw = RAW_TEXT.search(sentence.block)
    return raw[1] if raw else " ".join(sentence.words)
