"""Learning a WordPiece vocabulary (Schuster and Nakajima 2012): merge the pair that makes the corpus likeliest.

It is byte-pair encoding with another score, so the pairs and their history are BPE's. Left out: making several
merges at a time.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_nlp.engines.words.bpe import MOST_CHARACTERS, WATCH_EVERY, checked_words, find_pair
from tui_nlp.engines.words.bpe_history import History
from tui_nlp.engines.words.bpe_pairs import Pairs
from tui_nlp.engines.words.bpe_symbols import Scheme, Spelling, alphabet_of, count_symbols, spell
from tui_nlp.engines.words.wordpiece import CONTINUES, UNKNOWN, WordPiece

SCORES = ("likelihood", "ratio")
UNMARKED, FIRST_MET = Scheme("huggingface", ""), Scheme("textbook", "")  # how words are spelled, and ties broken
OPENS = " "  # in training it marks a word's first token, so that merged tokens are simply joined
TIED = 1e-12  # relative


def pair_score(both: Any, left: Any, right: Any, total: float, score: str = "likelihood") -> Any:
    """From the counts of pairs, of their two tokens, and of all tokens.

    ratio:       how tightly the two are bound, however rarely they occur.
    likelihood:  about what the corpus gains in log-likelihood: ln(P(ab) / (P(a) P(b))) at each occurrence.
    """
    ratio = both / (left * right)
    return ratio if score == "ratio" else both * np.log(ratio * total)


def train(
    word_counts: Mapping[str, int],
    size: int,
    score: str = "likelihood",
    forced: Mapping[int, tuple[str, str]] | None = None,
    watch: Callable[[float], None] | None = None,
) -> History:
    """Merge until there are `size` tokens. `forced` names the pairs to take at some steps, counted from 1."""
    if score not in SCORES:
        raise ValueError(f"the score must be one of {', '.join(SCORES)}")
    words, frequencies, _ = checked_words(word_counts, size, UNMARKED)
    spelling = _spell(words)
    pairs = Pairs(spelling, frequencies)
    contest, characters = Contest(pairs, count_symbols(spelling, frequencies), score), 0
    for step in range(1, size - len(spelling.tokens) + 1):
        if forced and step in forced:
            left, right = (_as_trained(token, pairs) for token in forced[step])
            best: int | None = find_pair(pairs, (left, right), step)
        else:
            best = contest.winner()  # the pair with the highest score
        if best is None or characters > MOST_CHARACTERS:
            break
        characters += len(contest.merge(best))
        if watch and step % WATCH_EVERY == 0:
            watch(len(pairs.tokens) / size)
    pairs.tokens[:] = [token[1:] if token[0] == OPENS else CONTINUES + token for token in pairs.tokens]
    return History(words, frequencies, FIRST_MET, spelling, pairs)


def vocabulary_of(history: History) -> WordPiece:
    return WordPiece(tuple(dict.fromkeys([*history.tokens, UNKNOWN])))


def token_counts(history: History, step: int) -> NDArray[np.int64]:
    """How often each token occurs after some merges."""
    counts = np.zeros(history.base + step, np.int64)
    counts[: history.base] = history.symbol_counts
    counts[history.base :] = joined = -np.diff(history.totals[: step + 1])
    for side in history.sides:
        np.subtract.at(counts, side[history.merged[:step]], joined)
    return counts


def merge_scores(history: History, score: str) -> list[float]:
    """Each merged pair's score when it was chosen."""
    counts, totals, scores = history.symbol_counts.tolist(), history.totals, []
    for step, (pair, both) in enumerate(zip(history.merged, history.merge_counts, strict=True)):
        left, right, joined = history.left[pair], history.right[pair], totals[step] - totals[step + 1]
        scores.append(float(pair_score(both, counts[left], counts[right], totals[step], score)))
        counts[left] -= joined
        counts[right] -= joined
        counts.append(joined)
    return scores


def leaders(history: History, step: int, score: str, most: int) -> list[int]:
    """The pairs with the highest scores after some merges, in the order in which they would be taken."""
    counts, tokens = history.counts(step), token_counts(history, step).astype(float)
    pairs = np.flatnonzero(counts > 0)
    left, right = (tokens[side[pairs]] for side in history.sides)
    scores = pair_score(counts[pairs], left, right, history.totals[step], score)
    top = scores.max(initial=-np.inf)
    scores[scores >= top - abs(top) * TIED] = top
    high = scores >= np.sort(scores)[-most:].min(initial=np.inf)
    return pairs[high][np.lexsort((history.tie_keys(pairs[high], step), -scores[high]))[:most]].tolist()


def _as_trained(token: str, pairs: Pairs) -> str:
    rest = token.removeprefix(CONTINUES)
    return rest if rest != token and rest in pairs.tokens else OPENS + token


def _spell(words: list[str]) -> Spelling:
    """A character that opens a word and one that continues it are different symbols."""
    letters, symbols, starts = spell(words, alphabet_of(words, UNMARKED), UNMARKED)
    symbols = symbols + len(letters)
    symbols[starts[:-1]] -= len(letters)
    used, names = np.bincount(symbols, minlength=1) > 0, [OPENS + letter for letter in letters] + letters
    return Spelling([names[at] for at in np.flatnonzero(used)], (used.cumsum(dtype=np.int32) - 1)[symbols], starts)


class Contest:
    """Finds the best pair. A merge changes the score of every pair that shares a token with it, so no heap will do.

    But a pair seen n times gains at most n ln(total / n), and its count can only fall. So only the pairs above some
    count are `watched`, and that bar is lowered whenever one below it might win.
    """

    def __init__(self, pairs: Pairs, symbol_counts: NDArray[np.int64], score: str) -> None:
        self.pairs, self.score, self.total = pairs, score, float(symbol_counts.sum())
        room = len(pairs.left) + 2 * len(pairs.position)  # closing a gap makes two new pairs at most
        self.tokens = np.concatenate([symbol_counts, np.zeros(len(pairs.position))])
        self.counts, self.first = np.zeros(room), np.zeros(room, np.int32)  # where each is first met, once known
        self.left, self.right = np.zeros(room, np.intp), np.zeros(room, np.intp)
        self.watched, self.least = np.zeros(0, np.intp), 1.0 if score == "ratio" else max(self.total // 200, 1.0)
        self._admit(range(len(pairs.left)))

    def winner(self) -> int | None:
        while True:
            counts = self.counts[self.watched]
            watched = self.watched = self.watched[kept := counts >= self.least]
            left, right = self.tokens[self.left[watched]], self.tokens[self.right[watched]]
            scores = pair_score(counts[kept], left, right, self.total, self.score)
            top = scores.max(initial=-np.inf)
            if self.least == 1 or top > (self.least - 1) * np.log(self.total / (self.least - 1)):
                return self._first_met(watched[scores >= top - abs(top) * TIED]) if len(watched) else None
            self.least = max(self.least * 7 // 8, 1)
            self.watched = np.flatnonzero(self.counts[: len(self.pairs.left)] >= self.least)

    def merge(self, pair: int) -> str:
        pairs = self.pairs
        joined = self.counts[pair]
        if pairs.left[pair] == pairs.right[pair]:
            joined = self._without_overlaps(pair)
        token, new = pairs.merge(pair)
        self.tokens[pairs.left[pair]] -= joined
        self.tokens[pairs.right[pair]] -= joined
        self.tokens[len(pairs.tokens) - 1], self.total = joined, self.total - joined
        self._recount([pair, *pairs.parent[new.start :]])
        self._admit(new)
        return token

    def _without_overlaps(self, pair: int) -> int:
        """In a a a, the pair is counted twice and joined once."""
        closed = set[int]()
        for gap in self.pairs.gaps(pair).tolist():
            if self.pairs.before[gap] not in closed:
                closed.add(gap)
        return int(self.pairs.weight[list(closed)].sum())

    def _recount(self, changed: list[int]) -> None:
        gained, lost, at = self.pairs.gained, self.pairs.lost, np.array(changed, np.intp)
        self.counts[at], self.first[at] = [gained[pair] - lost[pair] for pair in changed], 0

    def _admit(self, new: range) -> None:
        span = slice(new.start, new.stop)
        self.left[span], self.right[span] = self.pairs.left[span], self.pairs.right[span]
        self.counts[span] = np.subtract(self.pairs.gained[span], self.pairs.lost[span])
        self.watched = np.concatenate([self.watched, (self.counts[span] >= self.least).nonzero()[0] + new.start])

    def _first_met(self, tied: NDArray[np.intp]) -> int:
        if len(tied) > 1:
            for pair in tied[self.first[tied] == 0].tolist():
                self.first[pair] = self.pairs.first_position(pair)
        return int(tied[self.first[tied].argmin()])
