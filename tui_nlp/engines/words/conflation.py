"""Judging a stemmer by the pairs of words that it puts together, against those that share a lemma."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple


class Conflation(NamedTuple):
    same_stem: int  # pairs of distinct words
    same_lemma: int
    both: int
    merged: dict[str, dict[str, list[str]]]  # over-stemming: for a stem of several lemmas, its words by lemma
    split: dict[str, dict[str, list[str]]]  # under-stemming: for a lemma of several stems, its words by stem

    @property
    def over_stemming(self) -> float:
        """The share of pairs with one stem that have two lemmas."""
        return (self.same_stem - self.both) / (self.same_stem or 1)

    @property
    def under_stemming(self) -> float:
        """The share of pairs with one lemma that have two stems."""
        return (self.same_lemma - self.both) / (self.same_lemma or 1)


def usual_lemmas(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Each word's most frequent lemma, the first on a tie: a stemmer cannot tell one `saw` from another."""
    lemmas: dict[str, str] = {}
    for (word, lemma), _ in Counter(pairs).most_common():
        lemmas.setdefault(word, lemma)
    return lemmas


def conflation(stems: Mapping[str, str], lemmas: Mapping[str, str]) -> Conflation:
    """Over the words that have a lemma."""
    if missing := lemmas.keys() - stems.keys():
        raise ValueError(f"no stem for {min(missing)!r}")
    same_stem, same_lemma = _pairs(stems[word] for word in lemmas), _pairs(lemmas.values())
    both = _pairs((stems[word], lemma) for word, lemma in lemmas.items())
    return Conflation(same_stem, same_lemma, both, _mixed(lemmas, stems, lemmas), _mixed(lemmas, lemmas, stems))


def _pairs(keys: Iterable[Hashable]) -> int:
    return sum(size * (size - 1) // 2 for size in Counter(keys).values())


def _mixed(words: Iterable[str], outer: Mapping[str, str], inner: Mapping[str, str]) -> dict[str, dict[str, list[str]]]:
    groups: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for word in words:
        groups[outer[word]].setdefault(inner[word], []).append(word)
    return {key: parts for key, parts in groups.items() if len(parts) > 1}
