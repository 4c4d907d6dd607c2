"""The sentence to be parsed: typed in, or read from a treebank."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from tui_nlp.engines.syntax.trees import NotATree, check_tree
from tui_nlp.errors import InputError
from tui_nlp.formats.conllu import Sentence, is_conllu, parse_conllu
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.parse import say
from tui_nlp.lessons.text.chinese import HAN, is_chinese
from tui_nlp.lessons.text.width import short

MAX_WORDS = 300  # in one sentence
WIDEST_WORD = 18  # cells of a word that prose quotes


def quoted(word: str) -> str:
    return short(word, WIDEST_WORD)


class Task(NamedTuple):
    words: tuple[str, ...]
    heads: tuple[int, ...] | None = None  # the gold tree, if there is one
    labels: tuple[str, ...] = ()  # with `heads`, one for each word; "" where none was given
    tags: tuple[str, ...] = ()


def split_text(text: str, train: Data | None = None) -> tuple[str, ...]:
    """Typed text as treebank words. Chinese that has no spaces is segmented."""
    if not is_chinese(text):
        from tui_nlp.engines.words.split import split_words

        return tuple(split_words(text))
    if len(text.split()) > 1 and not re.search(f"[{HAN}]{{6}}", text):
        return tuple(re.sub("([，。、；：？！])", r" \1 ", text).split())
    from tui_nlp.lessons.segment.models import segment_text

    return tuple(segment_text(text, train))


def typed_task(words: tuple[str, ...], heads: Sequence[int], labels: tuple[str, ...], tags: tuple[str, ...]) -> Task:
    if not words or not all(word.strip() for word in words):
        raise InputError(say("error.no_words"))
    if len(words) > MAX_WORDS:
        raise InputError(say("error.too_long", found=len(words), limit=MAX_WORDS))
    for name, values in (("heads", heads), ("labels", labels), ("tags", tags)):
        if values and len(values) != len(words):
            shown = " ".join(map(quoted, words[:12])) + " …" * (len(words) > 12)
            raise InputError(say("error.count", name=name, found=len(values), count=len(words), words=shown))
    if labels and not heads:
        raise InputError(say("error.labels_alone"))
    if heads and (fault := tree_fault(words, heads)):
        raise InputError(fault)
    return Task(words, tuple(heads) or None, labels or ("",) * len(heads), tags)


def tree_fault(words: Sequence[str], heads: Sequence[int]) -> Text | None:
    try:
        check_tree(heads)
    except NotATree as error:
        names = tuple(f"{quoted(words[word - 1])} ({word})" for word in error.words[:8])
        return say(f"error.{error.fault}", words=names, head=heads[error.words[0] - 1], count=len(words))
    return None


def task_of(sentence: Sentence) -> Task:
    labels = tuple("" if label == "_" else label for label in sentence.labels)
    return Task(sentence.words, sentence.heads, labels, sentence.tags if is_tagged(sentence) else ())


def is_tagged(sentence: Sentence) -> bool:
    return any(tag not in ("_", "") for tag in sentence.tags)


@lru_cache(4)
def treebank(data: Data) -> list[Sentence]:
    """The sentences of a CoNLL-U file, in which whatever has heads is a tree."""
    text = data.text()
    if not is_conllu(text):
        raise InputError(say("error.not_conllu", file=data.name))
    sentences = parse_conllu(text, data.name)
    if not sentences:
        raise InputError(say("error.not_conllu", file=data.name))
    for sentence in sentences:
        if len(sentence.words) > MAX_WORDS:
            raise at_line(data, sentence, say("error.too_long", found=len(sentence.words), limit=MAX_WORDS))
        if sentence.heads and (fault := tree_fault(sentence.words, sentence.heads)):
            raise at_line(data, sentence, fault)
    return sentences


def trees(data: Data) -> list[Sentence]:
    """A treebank in which every sentence has its tree."""
    for sentence in treebank(data):
        if sentence.heads is None:
            raise at_line(data, sentence, say("error.no_tree"))
    return treebank(data)


def numbered(data: Data, number: int) -> Sentence:
    sentences = treebank(data)
    if number > len(sentences):
        raise InputError(say("error.no_sentence", file=data.name, number=number, count=len(sentences)))
    return sentences[number - 1]


def at_line(data: Data, sentence: Sentence, problem: Text) -> InputError:
    return InputError(say("error.at_line", file=data.name, line=sentence.line, problem=problem))
