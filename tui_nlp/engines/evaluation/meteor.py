"""METEOR (Lavie and Agarwal 2007): align words one to one, then weigh recall, precision and word order.

Words match exactly, then by their Porter stems, and then as synonyms, if any are given. The alignment with fewest
chunks is too hard to find in general, so the longest runs are taken first. Left out: a thesaurus, and paraphrases.
"""

from __future__ import annotations

import heapq
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.evaluation.f1 import f_score, ratio
from tui_nlp.engines.evaluation.overlap import precision_and_recall
from tui_nlp.engines.words.porter import stems

BETA, GAMMA = 3.0, 0.5  # recall weighs 9 times precision, and bad order costs at most half the score
MOST_PLACES = 32
Synonyms = Sequence[Sequence[str]]  # groups of words that mean the same


class Meteor(NamedTuple):
    score: np.ndarray  # from 0 to 1
    mean: np.ndarray
    penalty: np.ndarray


def spellings(words: Iterable[str], synonyms: Synonyms = ()) -> list[dict[str, str]]:
    """What each word is taken for in the passes after the first: its stem, and then its group of synonyms."""
    distinct, group_of = list(set(words)), dict[str, str]()
    for group in map(stems, synonyms):  # groups that share a word become one
        joined = {group_of.get(stem, stem) for stem in group}
        group_of |= dict.fromkeys([*joined, *(stem for stem, name in group_of.items() if name in joined)], min(joined))
    by_stem = dict(zip(distinct, stems(distinct), strict=True))
    return [by_stem, {word: group_of.get(stem, stem) for word, stem in by_stem.items()}] if synonyms else [by_stem]


def align(candidate: Sequence[str], reference: Sequence[str], synonyms: Synonyms = ()) -> dict[int, int]:
    """The reference position of each matched candidate word, in the order the links were made."""
    return _align(candidate, reference, spellings([*candidate, *reference], synonyms))


def _align(candidate: Sequence[str], reference: Sequence[str], passes: Sequence[dict[str, str]]) -> dict[int, int]:
    links = link_runs(candidate, reference, {})
    for spelling in passes:
        links = link_runs([spelling[word] for word in candidate], [spelling[word] for word in reference], links)
    return links


def link_runs(candidate: Sequence[str], reference: Sequence[str], earlier: dict[int, int]) -> dict[int, int]:
    """Link equal words that are still free, longest run first; of equal runs, the one that moved least."""
    links, taken = dict(earlier), set(earlier.values())
    crowded = len(reference) > MOST_PLACES and max(Counter(reference).values()) > MOST_PLACES  # see `_nearest`
    waiting = _runs(candidate, reference, links, taken)
    while waiting or (crowded and (waiting := _runs(candidate, reference, links, taken))):
        negated_length, moved, start, shift = heapq.heappop(waiting)
        if negated_length == -1:  # most are single words
            if start not in links and start + shift not in taken:
                links[start] = start + shift
                taken.add(start + shift)
            continue
        run = range(start, start - negated_length)
        usable = [links[i] == i + shift if i in links else i + shift not in taken for i in run]
        if all(usable):
            links |= {i: i + shift for i in run}
            taken.update(range(run.start + shift, run.stop + shift))
        elif any(usable):  # a longer run has taken part of it, and the rest waits its turn
            for free, group in groupby(usable):
                length = len(list(group))
                if free:
                    heapq.heappush(waiting, (-length, moved, start, shift))
                start += length
    return links


def _runs(
    candidate: Sequence[str], reference: Sequence[str], links: dict[int, int], taken: set[int]
) -> list[tuple[int, int, int, int]]:
    """Each stretch of equal words that begins with or follows a free pair, as (-length, |shift|, start, shift)."""
    places: dict[str, list[int]] = {}
    for j, word in enumerate(reference):
        if j not in taken:
            places.setdefault(word, []).append(j)
    runs, reached = [], dict[int, int]()
    for i, word in enumerate(candidate):
        if i in links or word not in places:
            continue
        for j in _nearest(places[word], i):
            if reached.get(shift := j - i, 0) <= i:
                start, stop, last = i, i + 1, min(len(candidate), len(reference) - shift)
                while links.get(start - 1) == start - 1 + shift:
                    start -= 1
                while stop < last and candidate[stop] == reference[stop + shift]:
                    stop += 1
                reached[shift] = stop
                runs.append((start - stop, abs(shift), start, shift))
    return sorted(runs)


def _nearest(places: list[int], i: int) -> list[int]:
    """A word that repeats very often is tried only in nearby places, so that time does not grow with the square."""
    if len(places) <= MOST_PLACES:
        return places
    first = min(max(bisect(places, i) - MOST_PLACES // 2, 0), len(places) - MOST_PLACES)
    return places[first : first + MOST_PLACES]


def chunk_starts(links: dict[int, int]) -> list[int]:
    """A chunk is a run of words that are neighbours in both sentences."""
    starts = [i for i in sorted(links) if links.get(i - 1) != links[i] - 1]
    return starts


def statistics(
    candidates: Sequence[Sequence[str]], references: Sequence[Sequence[Sequence[str]]], synonyms: Synonyms = ()
) -> np.ndarray:
    """[reference, line, 4]: the matches, the candidate's length, the reference's, and the chunks."""
    passes = spellings(chain(*candidates, *chain(*references)), synonyms)
    rows = np.zeros((len(references), len(candidates), 4), int)
    for number, side in enumerate(references):
        for line, (candidate, reference) in enumerate(zip(candidates, side, strict=True)):
            links = _align(candidate, reference, passes)
            rows[number, line] = len(links), len(candidate), len(reference), len(chunk_starts(links))
    return rows


def meteor(rows: np.ndarray, gamma: float = GAMMA) -> Meteor:
    """Score statistics. A line takes its best reference, and a corpus the mean of its lines."""
    mean = f_score(*precision_and_recall(rows), BETA)
    penalty = gamma * ratio(rows[..., 3], rows[..., 0]) ** 3
    score = mean * (1 - penalty)
    return Meteor(score, mean, penalty)
