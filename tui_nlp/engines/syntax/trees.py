"""Dependency trees as lists of heads: `heads[i]` is the head of word i + 1, words count from 1, and 0 is ROOT."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

ROOT = 0


class NotATree(ValueError):
    def __init__(self, fault: str, words: Sequence[int]) -> None:
        super().__init__(f"not a tree ({fault}): see word {', '.join(map(str, words))}")
        self.fault, self.words = fault, tuple(words)


def check_tree(heads: Sequence[int]) -> None:
    """Raise `NotATree` for a head out of range, a cycle or a second root."""
    if outside := [word for word, head in enumerate(heads, 1) if not 0 <= head <= len(heads)]:
        raise NotATree("range", outside[:1])
    visitor = [-1] + [0] * len(heads)  # the word whose walk towards ROOT first passed here
    for start in range(1, len(heads) + 1):
        word = start
        while not visitor[word]:
            visitor[word], word = start, heads[word - 1]
        if visitor[word] == start:
            cycle = [word]
            while heads[cycle[-1] - 1] != word:
                cycle.append(heads[cycle[-1] - 1])
            raise NotATree("cycle", cycle)
    if len(roots := [word for word, head in enumerate(heads, 1) if head == ROOT]) != 1:
        raise NotATree("roots", roots)


def projective_order(heads: Sequence[int]) -> list[int]:
    """The words, ROOT first, reordered so that no arcs cross: each head between its left and right dependents."""
    family: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    family[ROOT].append(ROOT)
    for word, head in enumerate(heads, 1):
        family[word].append(word)
        family[head].append(word)
    order, agenda, opened = [], [ROOT], set()
    while agenda:
        word = agenda.pop()
        if word in opened:
            order.append(word)
        else:
            opened.add(word)
            agenda += reversed(family[word])
    return order


def is_projective(heads: Sequence[int]) -> bool:
    return projective_order(heads) == list(range(len(heads) + 1))


def crossings(heads: Sequence[int]) -> list[tuple[int, int]]:
    """The pairs of words whose incoming arcs cross."""
    spans = [(min(word, head), max(word, head), word) for word, head in enumerate(heads, 1)]
    return [(one, other) for a, b, one in spans for c, d, other in spans if a < c < b < d]


class Attachment(NamedTuple):
    words: int
    heads: int  # words with the right head
    labelled: int  # words with the right head and the right label

    @property
    def uas(self) -> float:
        return self.heads / max(self.words, 1)

    @property
    def las(self) -> float:
        return self.labelled / max(self.words, 1)


def total(scores: Iterable[Attachment]) -> Attachment:
    return Attachment(*map(sum, zip((0, 0, 0), *scores, strict=True)))


def relation(label: str) -> str:
    """A label without its subtype: `nmod:poss` is scored as `nmod`."""
    return label.partition(":")[0]


def attachment(
    heads: Sequence[int], labels: Sequence[str], gold_heads: Sequence[int], gold_labels: Sequence[str]
) -> Attachment:
    """Count every word, punctuation too, as the CoNLL 2018 shared task does."""
    right_head = [head == gold for head, gold in zip(heads, gold_heads, strict=True)]
    right_label = [relation(label) == relation(gold) for label, gold in zip(labels, gold_labels, strict=True)]
    both = [head and label for head, label in zip(right_head, right_label, strict=True)]
    return Attachment(len(gold_heads), sum(right_head), sum(both))
