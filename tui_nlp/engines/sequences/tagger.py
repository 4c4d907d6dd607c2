"""A part-of-speech tagger: a bigram hidden Markov model, estimated by counting.

A word that was never seen is scored like the rare words that share its shape and its ending.
Left out: trigrams, an end-of-sentence state, and new tags for a known word.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.sequences.counting import Counts, add_k, count
from tui_nlp.engines.sequences.viterbi import Indices, Scores, best_paths, log

UNKNOWN = ("shape", "add-k", "none")  # ways to treat a word that was never seen
RARE = 3  # words seen this often at most stand in for unseen ones
LONGEST_SUFFIX = 4
ENOUGH = 10  # rare words that must share an ending for it to be trusted


class Numbered(NamedTuple):
    names: tuple[str, ...]  # distinct, in order of first appearance
    numbers: Indices  # (tokens,), sentence after sentence


class Lookalikes(NamedTuple):
    """The rare words that stand in for an unseen one."""

    shape: str
    suffix: str


def number(sentences: Sequence[Sequence[str]]) -> Numbered:
    """Give each distinct word, or tag, a number."""
    index: dict[str, int] = defaultdict()
    index.default_factory = index.__len__  # type: ignore[attr-defined]
    numbers = np.fromiter(map(index.__getitem__, chain.from_iterable(sentences)), np.intp)
    return Numbered(tuple(index), numbers)


def shape(word: str) -> str:
    if not any(map(str.isalpha, word)):
        return "number" if any(map(str.isdigit, word)) else "symbol"
    if not word.isalpha() and any(map(str.isdigit, word)):
        return "mixed"
    if word[0].isupper():
        return "capitals" if word.isupper() else "capitalised"
    return "lower" if word.lower() != word.upper() else "caseless"


def lookalikes_of(word: str) -> list[tuple[str, str]]:
    """The shape and ending of every group that a word belongs to, from the narrowest to the widest."""
    kind, lower = shape(word), word.lower()
    endings = [(kind, lower[-size:]) for size in range(min(LONGEST_SUFFIX, len(lower) - 1), 0, -1)]
    return [*endings, (kind, ""), ("any", "")]


@dataclass(frozen=True, eq=False)
class Tagger:
    """k is added to every start and transition count and, with `unknown="add-k"`, to every emission count too."""

    tags: tuple[str, ...]
    words: tuple[str, ...]
    counts: Counts
    k: float = 0.1
    unknown: str = "shape"

    def __post_init__(self) -> None:
        n, shapes = len(self.tags), [table.shape for table in self.counts]
        if not self.words or shapes != [(n,), (n, n), (n, len(self.words))] or self.unknown not in UNKNOWN:
            raise ValueError(f"the counts must match the tags and words, and `unknown` be one of {UNKNOWN}")

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: position for position, word in enumerate(self.words)}

    @cached_property
    def groups(self) -> dict[tuple[str, str], list[int]]:
        """The rare words of each shape and ending."""
        frequency = self.counts.emission.sum(axis=0)
        groups = defaultdict(list)
        for position in np.flatnonzero(frequency <= max(RARE, frequency.min())).tolist():
            for group in lookalikes_of(self.words[position]):
                groups[group].append(position)
        return dict(groups)

    def source(self, word: str) -> int | Lookalikes | None:
        """Whose counts score this word: its own, those of its lower-case form, its lookalikes', or nobody's."""
        if word in self.index or self.unknown != "shape":
            return self.index.get(word)
        if (plain := word.lower().replace("’", "'")) in self.index:
            return self.index[plain]
        groups = map(Lookalikes._make, lookalikes_of(word))
        return next(group for group in groups if len(self.groups.get(group, ())) >= (ENOUGH if group.suffix else 1))

    def emission_counts(self, words: Sequence[str]) -> Indices:
        """(words, tags): the counts behind each word's scores."""
        sources = [self.source(word) for word in words]
        counts = self.counts.emission.T[[source if isinstance(source, int) else 0 for source in sources]]
        pooled = {s: self.counts.emission[:, self.groups[s]].sum(axis=1) for s in set(sources) if isinstance(s, tuple)}
        for row, source in enumerate(sources):
            if not isinstance(source, int):
                counts[row] = 0 if source is None else pooled[source]
        return counts

    def emission(self, words: Sequence[str]) -> Scores:
        """(words, tags): P(word | tag). Add-k treats all unseen words as one more word of the vocabulary."""
        k = self.k if self.unknown == "add-k" else 0.0
        totals = self.counts.emission.sum(axis=1) + k * (len(self.words) + 1)  # (tags,)
        probabilities = (self.emission_counts(words) + k) / totals
        return probabilities

    @property
    def start(self) -> Scores:
        return add_k(self.counts.start, self.k)

    @property
    def transition(self) -> Scores:
        return add_k(self.counts.transition, self.k)

    def decode(self, words: Numbered, lengths: Sequence[int]) -> Indices:
        """(tokens,): the tags of the best paths; -1 throughout a sentence that has none."""
        emission = log(self.emission(words.names))
        return best_paths(log(self.start), log(self.transition), emission, lengths, observations=words.numbers).states

    def most_frequent(self, words: Numbered) -> Indices:
        """(tokens,): the baseline, which gives each word its commonest tag, and an unseen word the commonest of all."""
        by_word = np.append(self.counts.emission.argmax(axis=0), self.counts.emission.sum(axis=1).argmax())
        return by_word[[self.index.get(word, -1) for word in words.names]][words.numbers]

    def named(self, tags: Indices, lengths: Sequence[int]) -> list[tuple[str, ...]]:
        """Numbered tags as sentences of names, with "_" for -1."""
        names = iter(np.array([*self.tags, "_"], object)[tags].tolist())
        return [tuple(islice(names, length)) for length in lengths]

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[tuple[str, ...]]:
        lengths = [len(sentence) for sentence in sentences]
        return self.named(self.decode(number(sentences), lengths), lengths)


def alphabetical(tags: Numbered) -> Numbered:
    """The same tokens, numbered so that the order of the states, which breaks ties, is that of the alphabet."""
    names = tuple(sorted(tags.names))
    rank = {name: position for position, name in enumerate(names)}
    return Numbered(names, np.array([rank[name] for name in tags.names], np.intp)[tags.numbers])


def from_numbers(words: Numbered, tags: Numbered, lengths: Sequence[int]) -> Tagger:
    return Tagger(
        tags.names, words.names, count(tags.numbers, words.numbers, lengths, len(tags.names), len(words.names))
    )


def train(sentences: Sequence[Sequence[str]], tags: Sequence[Sequence[str]]) -> Tagger:
    """A tagger with the usual settings; `dataclasses.replace` changes them without counting again."""
    lengths = [len(sentence) for sentence in sentences]
    if lengths != [len(sentence) for sentence in tags]:
        raise ValueError("every word needs one tag")
    return from_numbers(number(sentences), alphabetical(number(tags)), lengths)
