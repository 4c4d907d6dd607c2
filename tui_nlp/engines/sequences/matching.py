"""Maximum matching: take the longest dictionary word at one end of the text, and go on from there.

Left out: word frequencies, and so any way to undo a greedy mistake.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.sequences.units import Flags, Units, cut, read_units

LONGEST_WORD = 64  # characters; a longer entry is never matched


class Dictionary(NamedTuple):
    words: frozenset[str]
    longest_from: dict[str, int]  # the longest word with each first character, which spares most look-ups
    longest_to: dict[str, int]  # and with each last one


class Match(NamedTuple):
    """One word. Boundary i lies before unit i."""

    at: int  # the boundary it was looked for at
    goal: int  # the boundary that the search is heading for: a space, or an end of the line
    size: int  # in units

    @property
    def span(self) -> tuple[int, int]:
        return (self.at, self.at + self.size) if self.at < self.goal else (self.at - self.size, self.at)


def dictionary_of(words: Iterable[str], max_length: int = LONGEST_WORD) -> Dictionary:
    if isinstance(words, str) or max_length < 1:
        raise ValueError("expected a list of words, and a max_length of 1 or more")
    kept = sorted((word for word in set(words) if 0 < len(word) <= max_length), key=len)
    by_first, by_last = {word[0]: len(word) for word in kept}, {word[-1]: len(word) for word in kept}
    return Dictionary(frozenset(kept), by_first, by_last)


def candidates(pieces: Sequence[str], at: int, goal: int, window: int) -> Iterator[tuple[int, str]]:
    """The stretches from boundary `at` towards boundary `goal`, longest first, each with its number of units."""
    for size in range(min(window, abs(goal - at)), 0, -1):
        yield size, "".join(pieces[at : at + size] if at < goal else pieces[at - size : at])


def longest_match(pieces: Sequence[str], at: int, goal: int, dictionary: Dictionary) -> int:
    """How many units the next word takes. A unit that is part of no match stands alone."""
    window = dictionary.longest_from.get(pieces[at][0]) if at < goal else dictionary.longest_to.get(pieces[at - 1][-1])
    for size, candidate in candidates(pieces, at, goal, window or 0):
        if candidate in dictionary.words:
            return size
    return 1


def matches(
    units: Units, dictionary: Dictionary, backward: bool = False, forced: Mapping[int, int] | None = None
) -> Iterator[Match]:
    """The words in the order they are found. `forced` gives the size to take at some boundaries."""
    pieces, forced = units.pieces(), forced or {}
    gaps = [0, *(np.flatnonzero(units.closed) + 1).tolist()]  # no word reaches across a space
    for at, goal in pairwise(gaps[::-1] if backward else gaps):
        while at != goal:
            size = forced.get(at) or longest_match(pieces, at, goal, dictionary)
            if not 0 < size <= abs(goal - at):
                raise ValueError("a forced word reaches past a space or the end")
            yield Match(at, goal, size)
            at += -size if backward else size


def match_ends(units: Units, found: Iterable[Match]) -> Flags:
    """(units,): which units end a word."""
    last = np.zeros(len(units.starts), bool)
    last[[word.span[1] - 1 for word in found]] = True
    return last


def segment(dictionary: Dictionary, lines: Sequence[str], backward: bool = False, runs: bool = True) -> list[list[str]]:
    """The words of each line."""
    units = read_units(lines, runs)
    return cut(units, match_ends(units, matches(units, dictionary, backward)))
