"""What the learned parser sees of a configuration: Chen and Manning's (2014) words, tags and labels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.syntax.transitions import (
    ARC_EAGER,
    LEFT_ARC,
    MOVES,
    NONE,
    RIGHT_ARC,
    SHIFT,
    SWAP,
    Batch,
    Ints,
    Mask,
    legal_moves,
    padded,
)
from tui_nlp.engines.syntax.trees import ROOT

# The 18 places that are read: three on the stack, three in the buffer, and twelve below the two words of the pair.
PLACES, WITH_WORD, FIRST_DEPENDENT = 18, 10, 6
MARKS = PLACES + (PLACES - FIRST_DEPENDENT) + 2  # their tags; the dependents' labels; the top's label; the distance
ABSENT_ID, ROOT_ID, UNKNOWN_ID, FIRST_ID = range(4)
DISTANCES = np.array([-2, -1, 0, 1, 2, 3, 4, 5, 7, 10, 15])  # where each bucket after the first begins
ROOT_ARC = SWAP + 1  # RIGHT-ARC from ROOT is an action of its own, so that no other arc gets its label
MOST_WORDS = 100_000


class Features(NamedTuple):
    words: Ints  # (configurations, WITH_WORD): rows of the word embeddings
    marks: Ints  # (configurations, MARKS): rows of the table of tags, labels and distances


class Vocabulary:
    """Numbers for words, tags and labels. The first label is that of the arc from ROOT."""

    def __init__(self, words: Sequence[str], tags: Sequence[str], labels: Sequence[str]) -> None:
        self.words, self.tags, self.labels = tuple(words), tuple(tags), tuple(labels)
        self.word_ids = {word: number for number, word in enumerate(words, FIRST_ID)}
        self.tag_ids = {tag: number for number, tag in enumerate(tags, FIRST_ID)}
        self.first_label = FIRST_ID + len(tags) + 1  # the row before it stands for no label
        self.first_distance = self.first_label + len(labels)
        self.sizes = FIRST_ID + len(words), self.first_distance + len(DISTANCES) + 1

    @classmethod
    def of(cls, words: Counter[str], tags: Iterable[str], root_label: str, labels: Iterable[str]) -> Vocabulary:
        """A word seen once is left out, so that the unknown word is learned too."""
        known = [word for word, count in words.most_common(MOST_WORDS) if count > 1]
        return cls(known, sorted(set(tags)), [root_label, *(sorted(set(labels)) or ["dep"])])

    def encode(self, words: Sequence[Sequence[str]], tags: Sequence[Sequence[str]]) -> tuple[Ints, Ints]:
        word_id, tag_id = self.word_ids.get, self.tag_ids.get
        word_rows = [[word_id(word.lower(), UNKNOWN_ID) for word in sentence] for sentence in words]
        tag_rows = [[tag_id(tag, UNKNOWN_ID) for tag in sentence] for sentence in tags]
        return padded(word_rows, ABSENT_ID, ROOT_ID), padded(tag_rows, ABSENT_ID, ROOT_ID)


class Actions:
    """The network's outputs: each move, and each arc move with each label."""

    def __init__(self, system: str, label_count: int) -> None:
        plain = [(move, NONE) for move in (SHIFT, *MOVES[system][3:])]
        arcs = [(move, label) for move in (LEFT_ARC, RIGHT_ARC) for label in range(1, label_count)]
        self.kinds, self.labels = np.array(list(chain(plain, [(ROOT_ARC, 0)], arcs))).T
        self.moves = np.where(self.kinds == ROOT_ARC, RIGHT_ARC, self.kinds)
        self.index = np.zeros((ROOT_ARC + 1, label_count), int)  # [kind, label]; a plain move ignores the label
        for action, (kind, label) in enumerate(zip(self.kinds, self.labels, strict=True)):
            self.index[kind, slice(None) if label == NONE else label] = action


def legal_kinds(batch: Batch) -> Mask:
    legal, from_root = legal_moves(batch), batch.pair()[0] == ROOT
    root_arc = legal[:, RIGHT_ARC] & from_root
    legal[:, RIGHT_ARC] &= ~from_root
    return np.column_stack([legal, root_arc])  # (rows, kinds)


def places(batch: Batch) -> Ints:
    """The word in each place, or NONE. After s₁–s₃ and b₁–b₃, fours: left and right dependent of each of the pair."""
    rows, near = batch.rows[:, None], np.arange(1, 4)
    stack = batch.stack[rows, batch.depth[rows] - near]
    buffer = batch.buffer[rows, batch.waiting[rows] - near]
    pair = np.column_stack([stack[:, 0], buffer[:, 0]]) if batch.system == ARC_EAGER else stack[:, :2]
    dependents = batch.outermost[rows, pair].reshape(len(rows), 4, 2)
    outermost, second = dependents[..., 0], dependents[..., 1]
    below_outermost = batch.outermost[rows, outermost, [0, 1, 0, 1], 0]
    return np.hstack([stack, buffer, outermost, second, below_outermost])  # (rows, PLACES)


def features(batch: Batch, words: Ints, tags: Ints, vocabulary: Vocabulary) -> Features:
    """`words` and `tags` are encoded, with a row for each row of the batch."""
    rows, found, (left, right) = batch.rows[:, None], places(batch), batch.pair()
    labelled = np.column_stack([found[:, FIRST_DEPENDENT:], found[:, 0]])
    labels = vocabulary.first_label + batch.labels[rows, labelled]
    distance = vocabulary.first_distance + DISTANCES.searchsorted(np.where(left > ROOT, right - left, 0), "right")
    return Features(words[rows, found[:, :WITH_WORD]], np.column_stack([tags[rows, found], labels, distance]))
