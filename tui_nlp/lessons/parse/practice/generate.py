"""Fresh sentences with their trees, from a small model-written grammar of each language."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

LENGTHS = {1: range(3, 6), 2: range(6, 8), 3: range(8, 11)}


class Phrase(NamedTuple):
    word: str
    label: str
    before: Sequence[Phrase] = ()
    after: Sequence[Phrase] = ()


def _pick(random: Random, words: str, label: str, chance: float = 1) -> list[Phrase]:
    return [Phrase(random.choice(words.split()), label)] if random.random() < chance else []


def _english(random: Random) -> Phrase:
    def noun(words: str, label: str, case: str = "", after: Sequence[Phrase] = ()) -> list[Phrase]:
        before = [*_pick(random, case, "case", bool(case)), *_pick(random, "the this my that", "det")]
        before = [part._replace(label="nmod") if part.word == "my" else part for part in before]
        return [
            Phrase(random.choice(words.split()), label, before + _pick(random, "old new small", "amod", 0.3), after)
        ]

    people = "teacher doctor student pilot"
    subject = noun(people, "nsubj") if random.random() < 0.5 else _pick(random, "she he we they", "nsubj")
    origin = noun("library market museum", "nmod", "from") if random.random() < 0.3 else []
    thing = noun("book letter map ticket photo", "obj", after=origin)
    place = noun("garden kitchen station", "obl", "in near") if random.random() < 0.3 else []
    verb = random.choice(("found", "lost", "sold", "wanted", "copied"))
    before = subject + _pick(random, "never finally", "advmod", 0.2)
    return Phrase(verb, "root", before, thing + place + _pick(random, "yesterday again", "advmod", 0.2))


def _chinese(random: Random) -> Phrase:
    def noun(words: str, label: str, before: list[Phrase]) -> list[Phrase]:
        return [Phrase(random.choice(words.split()), label, before)]

    owner = Phrase(random.choice(("朋友", "姐姐", "同学")), "nmod", (), [Phrase("的", "case")])
    modifiers = [owner] if random.random() < 0.4 else _pick(random, "那本 这本", "det", 0.7)
    thing = noun("书 小说 词典 杂志", "obj", modifiers + _pick(random, "新 旧", "amod", 0.3))
    subject = noun("老师 学生 医生 作家", "nsubj", _pick(random, "那位 这位", "det", 0.4))
    place = noun("学校 书店 北京", "obl", [Phrase("在", "case")]) if random.random() < 0.4 else []
    before = subject + _pick(random, "也 已经", "advmod", 0.3) + place
    return Phrase(random.choice(("买", "读", "借", "找到")), "root", before, _pick(random, "了", "aux", 0.5) + thing)


def _in_order(phrase: Phrase, head: Phrase | None) -> list[tuple[Phrase, Phrase | None]]:
    before, after = ([pair for part in side for pair in _in_order(part, phrase)] for side in phrase[2:])
    return [*before, (phrase, head), *after]


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    words: list[tuple[Phrase, Phrase | None]] = []
    while len(words) not in LENGTHS[level]:
        words = _in_order((_chinese if language == "zh" else _english)(random), None)
    numbers = {id(phrase): number for number, (phrase, _) in enumerate(words, 1)}
    return {
        "words": [phrase.word for phrase, _ in words],
        "heads": [numbers[id(head)] if head else 0 for _, head in words],
        "labels": [phrase.label for phrase, _ in words],
    }
