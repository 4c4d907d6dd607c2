"""Matching two tokenisations of one text, word for word, by the rules of the CoNLL 2018 shared task."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

NO_MATCH = -1


class Word(NamedTuple):
    """`start` and `end` count the characters of the whole text, less its spaces."""

    form: str
    start: int
    end: int
    shared: bool  # it is part of a multiword token, whose characters all of its words share


def align(gold: Sequence[Word], system: Sequence[Word]) -> list[int]:
    """For each gold word, the system word that covers the same characters, or NO_MATCH."""
    matches = [NO_MATCH] * len(gold)
    g = s = 0
    while g < len(gold) and s < len(system):
        if gold[g].shared or system[s].shared:
            golds, systems = _multiword_stretch(gold, system, g, s)
            forms = [gold[at].form.lower() for at in golds], [system[at].form.lower() for at in systems]
            for i, j in _common_subsequence(*forms):
                matches[golds[i]] = systems[j]
            g, s = golds.stop, systems.stop
        elif gold[g][1:3] == system[s][1:3]:
            matches[g] = s
            g, s = g + 1, s + 1
        elif gold[g].start <= system[s].start:
            g += 1
        else:
            s += 1
    return matches


def _multiword_stretch(gold: Sequence[Word], system: Sequence[Word], g: int, s: int) -> tuple[range, range]:
    """The shortest stretch of both sides, from here, that cuts no multiword token."""
    if gold[g].shared:
        end = gold[g].end
        s += not system[s].shared and system[s].start < gold[g].start
    else:
        end = system[s].end
        g += gold[g].start < system[s].start
    first_g, first_s = g, s

    def inside(words: Sequence[Word], at: int) -> bool:
        return at < len(words) and (words[at].start < end if words[at].shared else words[at].end <= end)

    while inside(gold, g) or inside(system, s):
        if g < len(gold) and (s == len(system) or gold[g].start <= system[s].start):
            word, g = gold[g], g + 1
        else:
            word, s = system[s], s + 1
        end = max(end, word.end) if word.shared else end
    return range(first_g, g), range(first_s, s)


def _common_subsequence(a: Sequence[str], b: Sequence[str]) -> Iterator[tuple[int, int]]:
    longest = [[0] * (len(b) + 1) for _ in range(len(a) + 1)]  # of a[i:] and b[j:]
    for i in reversed(range(len(a))):
        for j in reversed(range(len(b))):
            longest[i][j] = longest[i + 1][j + 1] + 1 if a[i] == b[j] else max(longest[i + 1][j], longest[i][j + 1])
    i = j = 0
    while i < len(a) and j < len(b):
        if a[i] == b[j]:
            yield i, j
            i, j = i + 1, j + 1
        elif longest[i][j] == longest[i + 1][j]:
            i += 1
        else:
            j += 1


def right_heads(matches: Sequence[int], gold_heads: Sequence[int | None], heads: Sequence[int | None]) -> list[bool]:
    """For each gold word, whether it has a match whose head matches its own. Heads count from 0; None is ROOT."""
    wanted = [None if head is None else matches[head] for head in gold_heads]
    right = [match != NO_MATCH and heads[match] == head for match, head in zip(matches, wanted, strict=True)]
    return right


def f1(right: int, gold: int, system: int) -> float:
    return 2 * right / (gold + system) if gold + system else 0.0
