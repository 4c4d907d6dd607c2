"""A classification task: a few labelled texts, held-out ones to be judged on, and text to pre-train on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from random import Random
from typing import NamedTuple

from tui_nlp.engines.classifying.features import PLAIN
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.labelled.columns import Hints
from tui_nlp.formats.labelled.lines import read_labelled
from tui_nlp.language import Text
from tui_nlp.lessons.bert import say
from tui_nlp.lessons.bert.texts import is_chinese
from tui_nlp.lessons.classifying.corpus import Scheme
from tui_nlp.lessons.classifying.testing import Unseen
from tui_nlp.lessons.pretrained.tiny_passages import verdicts

USUAL_LABELS, LABELS_OF_A_FILE = 24, 48
USUAL_HELD_OUT, MOST_HELD_OUT, MOST_TESTED = 120, 300, 50_000  # built in; set aside from a file; in a test file
MOST_BUILT_IN, MOST_CLASSES, MOST_UNLABELLED = 200, 50, 50_000
LONGEST_TEXT = 2_000  # characters; far more than the tokens that are read
MOODS = {False: ("positive", "negative"), True: ("正面", "负面")}


class Example(NamedTuple):
    text: str
    label: int  # -1 for a class that no labelled text has
    line: int


@dataclass(frozen=True, eq=False)
class Task:
    classes: Sequence[str]
    labelled: Sequence[Example]
    held_out: Sequence[Example]
    chinese: bool
    unlabelled: Sequence[str] = ()  # what the tiny model is pre-trained on; with none, it is the usual one
    remarks: Sequence[Text] = ()
    test: Unseen | None = None

    @property
    def labels(self) -> tuple[int, ...]:
        return tuple(example.label for example in self.labelled)


@lru_cache(maxsize=12)
def built_in(chinese: bool, count: int | None, seed: int) -> Task:
    if (count := count or USUAL_LABELS) > MOST_BUILT_IN:
        raise InputError(say("error.many_labels", limit=MOST_BUILT_IN))
    made = verdicts(chinese, USUAL_HELD_OUT + MOST_BUILT_IN)
    examples = [Example(text, mood, line) for line, (text, mood) in enumerate(made, 1)]
    labelled = _sample(examples[USUAL_HELD_OUT:], count, Random(seed))
    return Task(MOODS[chinese], labelled, examples[:USUAL_HELD_OUT], chinese, remarks=[say("remark.made_up")])


@lru_cache(maxsize=2)
def _whole(train: Data, test: Data | None, hints: Hints) -> Task:
    """With every label that could be learned from."""
    source = read_labelled(train, hints)
    classes = sorted(set(source.labels))
    if not 2 <= len(classes) <= MOST_CLASSES:
        raise InputError(say("error.classes", file=train.name, count=len(classes), limit=MOST_CLASSES))
    pool = _examples(source.texts, [*map(classes.index, source.labels)], source.lines)
    unseen, remarks = None, list(source.remarks)
    if test:
        unseen = Unseen(test, hints, Scheme(classes, (), PLAIN))
        if not 0 < len(unseen.gold) <= MOST_TESTED:
            raise InputError(say("error.test", file=test.name, limit=MOST_TESTED))
        held_out = _examples(unseen.source.texts, unseen.gold.tolist(), unseen.source.lines)
        remarks += unseen.remarks
    else:
        pool, held_out = _set_aside(pool, train.name)
    texts = [example.text for example in pool[:MOST_UNLABELLED]]
    return Task(classes, pool, held_out, is_chinese(*texts[:100]), texts, remarks, unseen)


@lru_cache(maxsize=12)
def from_files(train: Data, test: Data | None, hints: Hints, count: int | None, seed: int) -> Task:
    whole = _whole(train, test, hints)
    labelled = _sample(whole.labelled, count or LABELS_OF_A_FILE, Random(seed))
    some = say("remark.some_labels", count=len(labelled), total=len(whole.labelled))
    return replace(whole, labelled=labelled, remarks=[*whole.remarks, *[some] * (len(labelled) < len(whole.labelled))])


def _examples(texts: Sequence[str], labels: Sequence[int], lines: Sequence[int]) -> list[Example]:
    return [Example(text[:LONGEST_TEXT], label, line) for text, label, line in zip(texts, labels, lines, strict=True)]


def _set_aside(examples: list[Example], name: str) -> tuple[list[Example], list[Example]]:
    """A third is held out, the same whatever the seed. No copy of a held-out text is left to learn from."""
    held_out = sorted(Random(0).sample(examples, min(len(examples) // 3, MOST_HELD_OUT)), key=lambda each: each.line)
    hidden = {example.text for example in held_out}
    pool = [example for example in examples if example.text not in hidden]
    if not held_out or len(pool) < 2:
        raise InputError(say("error.few_texts", file=name))
    return pool, held_out


def _sample(pool: Sequence[Example], count: int, random: Random) -> list[Example]:
    """At random, but with one of each class first."""
    shuffled, met = random.sample(pool, len(pool)), Counter[int]()

    def is_repeat(example: Example) -> bool:
        met[example.label] += 1
        return met[example.label] > 1

    return sorted(sorted(shuffled, key=is_repeat)[:count], key=lambda example: (example.label, example.line))


def halves(text: str) -> list[str]:
    """A lone text as a passage: its second half is what follows its first."""
    words = text.split()
    parts, space = (words, " ") if len(words) > 1 else (list(text), "")
    return [space.join(parts[: len(parts) // 2]), space.join(parts[len(parts) // 2 :])]
