"""Finding the words that a reader types among those that have a vector, and what to ask about them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from tui_nlp.errors import InputError
from tui_nlp.lessons.text.prose import normal_form
from tui_nlp.lessons.word2vec import say

MOST_WATCHED, MOST_MAPPED, MOST_PAIRS = 4, 120, 24
# What the map shows unless it is told: those of these groups that the corpus has, or else its frequent words.
USUAL_GROUPS = (
    "king queen, man woman, father mother, two three four, red blue green, "
    "morning night, said asked, dog horse, "
    "国王 王后, 男人 女人, 父亲 母亲, 爸爸 妈妈, 二 三 四 五, 今天 明天 昨天, 中国 美国 日本, 我 你 他 她, 吃 喝"
)
USUAL_ANALOGIES = (("man", "king", "woman"), ("男人", "国王", "女人"), ("he", "his", "she"), ("他", "他们", "我"))
ENOUGH_USUAL, FREQUENT_MAPPED = 10, 20
SUMS = (r"(\S+)\s+[-−–]\s+(\S+?)\s*\+\s*(\S+)", r"([^\s+]+?)\s*[-−–]\s*([^\s+]+)\s*\+\s*(\S+)")


class Vocabulary:
    """The first `size` of `words` have vectors."""

    def __init__(self, words: Sequence[str], size: int) -> None:
        self.words, self.size = words, size
        self._numbers = {word: number for number, word in enumerate(words)}

    @cached_property
    def _folded(self) -> dict[str, int]:
        cased = reversed([(word, number) for word, number in self._numbers.items() if not word.islower()])
        return {word.lower(): number for word, number in cased}

    def number(self, typed: str) -> int | None:
        """Where a word is in `words`, whatever its letter case."""
        if typed in self._numbers:
            return self._numbers[typed]
        plain = normal_form(typed)
        return self._numbers[plain] if plain in self._numbers else self._folded.get(plain)

    def find(self, typed: str) -> int | None:
        """The row of a word's vector, if it has one."""
        number = self.number(typed)
        return number if number is not None and number < self.size else None

    def known(self, typed: Sequence[str]) -> tuple[int, ...]:
        return tuple(row for word in typed if (row := self.find(word)) is not None)


class Query(NamedTuple):
    """What the reader wants to see of the vectors. Words are rows, except those that have none."""

    watched: tuple[int, ...]  # whose neighbours to list
    unknown: tuple[str, ...]  # typed for that, in vain
    analogy: tuple[int, ...]  # a, b, c of b − a + c, or nothing
    unknown_in_analogy: tuple[str, ...]
    groups: tuple[tuple[int, ...], ...]  # on the map, a colour each
    pairs: tuple[tuple[int, ...], ...]  # every analogy between two of them is scored
    axes: str  # "pca" or "analogy"


def analogy_words(typed: str) -> tuple[str, ...]:
    """a, b, c from `b - a + c`, `a : b :: c : ?` or `a b c`."""
    text = typed.replace("＋", "+").replace("－", "-").strip(" =?？≈")
    for pattern in SUMS if len(text) < 200 else ():
        if found := re.fullmatch(pattern, text):
            return found[2], found[1], found[3]
    words = re.sub(r"[:：,，、]| is to | as ", " ", f"{text} ").split()
    if len(words) not in (0, 3) or {"+", "-"} & set(words):
        raise InputError(say("error.analogy", found=typed[:40]))
    return tuple(words)


def _groups(text: str, vocabulary: Vocabulary) -> list[tuple[int, ...]]:
    return [rows for group in re.split("[,，;；\n]", text) if (rows := vocabulary.known(group.split()))]


def make_query(vocabulary: Vocabulary, text: str, analogy: str, mapped: str, axes: str) -> Query:
    typed = [word for part in text.split() for word in _words_of(part, vocabulary)][:MOST_WATCHED]
    usual = (words for words in USUAL_ANALOGIES if len(vocabulary.known(words)) == 3)
    asked = analogy_words(analogy) or next(usual, ())
    missing = tuple(word for word in asked if vocabulary.find(word) is None)
    if len(mapped.split()) > MOST_MAPPED:
        raise InputError(say("error.map", limit=MOST_MAPPED))
    groups = _groups(mapped, vocabulary)
    pairs = [group for group in groups if len(group) == 2][:MOST_PAIRS]
    groups = groups or _groups(USUAL_GROUPS, vocabulary)
    if (not mapped.strip() and sum(map(len, groups)) < ENOUGH_USUAL) or not groups:
        groups = [(row,) for row in range(min(vocabulary.size, FREQUENT_MAPPED))]
    return Query(
        watched=vocabulary.known(typed) if typed else groups[0][:1],
        unknown=tuple(word for word in typed if vocabulary.find(word) is None),
        analogy=() if missing else vocabulary.known(asked),
        unknown_in_analogy=missing,
        groups=tuple(groups),
        pairs=tuple(pairs) if len(pairs) > 1 else (),
        axes=axes if asked and not missing else "pca",
    )


def _words_of(part: str, vocabulary: Vocabulary) -> list[str]:
    """`cat,dog` and `King.` are meant as plain words, unless the corpus has them as they are."""
    return (
        [part] if vocabulary.number(part) is not None else re.findall("[^,，、]+", part.rstrip(".。?？!！")) or [part]
    )
